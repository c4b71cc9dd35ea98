"""Decides which bare numbers are times, and joins times into windows: "after 3", "between two and four"."""

import re
from dataclasses import replace

from calendar_core.constraints import TimeWindow
from receptionist.language.en.when.day_mentions import DayMention
from receptionist.language.en.when.scanner import Mention, after, before
from receptionist.language.en.when.time_phrase import Reading, TimePhrase, at, exactly
from receptionist.language.en.when.time_rules import TIME_RULES
from receptionist.language.en.when.vocabulary import (
    ASKING_FOR_A_TIME,
    ASKING_FOR_OTHER_WORDS,
    COUNTED,
    MOVE_VERB,
    PART_OF_DAY,
    PHRASE_END,
    UP_TO,
)
from receptionist.language.meaning import Asked, Context

TimeMention = Mention[TimePhrase]

_DIGIT_RUN = re.compile(r"(?<= )\d+ (?:(?:[-,.] )?\d+ )*")
_SHORTEST_PHONE_NUMBER = 7
_ROUGHLY = r"(?:(?:about|around|roughly|approximately) )?"
_CUE = rf"(?:at|after|before|until|by|(?:later|earlier|sooner) than) {_ROUGHLY}"
_LOOSE_CUE = (
    rf"(?:around|about|between|from|past|except|(?:@+|{PART_OF_DAY}) (?:, )?|make (?:it|that)|instead of|rather than) ?"
)
_ANSWER_CUE = (
    r"(?:^ |(?:[.,]|yes|yeah|no|ok|okay|fine|sure|maybe|say|do|try|take|prefer|like|want|the|for|to|not|mean|meant|"
    r"said|is|its|be|actually|sorry|then|probably|perhaps|with|have|got|just|think|guess|either|so|well|but|my|"
    r"wait|it) )"
)
_VERB_OR_PAUSE = r"^ |(?:[.,]|back|come|in|do|say|try|maybe|meet|is|be|prefer|like) "
_LINK = re.compile(
    r"(?:(?:[.,/]|or|maybe|even|no|not|sorry|wait|i|mean|meant|actually|make|it|that|rather|instead|of|than|at|oh) )+"
)
_FROM = (
    r"(?:(?:at or )?after|past|(?:no|not) (?:earlier|sooner) than|(?<!no )later than|(?:any time|starting) from|"
    rf"since|as early as) {_ROUGHLY}"
)
_TO = rf"(?:(?:at or )?before|by|until|up to|(?:no|not) later than|(?:earlier|sooner) than|as late as) {_ROUGHLY}"


def find_times(line: str, days: list[DayMention], context: Context) -> list[TimeMention]:
    line = _masked(line, days)
    mentions = _join_ranges(line, list(TIME_RULES.scan(line, context)), context)
    return [_with_open_end(line, mention) for mention in _only_times(line, mentions, context)]


def _masked(line: str, days: list[DayMention]) -> str:
    """Hides days and phone numbers, keeping every position."""
    characters = list(line)
    for day in days:
        characters[day.start : day.end - 1] = "@" * (day.end - 1 - day.start)
    return _DIGIT_RUN.sub(_hide_phone_number, "".join(characters))


def _hide_phone_number(run: re.Match[str]) -> str:
    groups = re.findall(r"\d+", run[0])
    digits = len("".join(groups))
    said_twice = groups[: len(groups) // 2] == groups[len(groups) // 2 :] and digits <= 8
    is_window = re.fullmatch(r"\d\d? ?[03]0 - \d\d? ?[03]0 ", run[0])
    if (digits >= _SHORTEST_PHONE_NUMBER or len(groups) > 3) and not said_twice and not is_window:
        return "#" * (len(run[0]) - 1) + " "
    return run[0]


def _join_ranges(line: str, mentions: list[TimeMention], context: Context) -> list[TimeMention]:
    joined: list[TimeMention] = []
    for mention in mentions:
        if joined and (phrase := _range(line, joined[-1], mention, context)):
            joined[-1] = Mention(joined[-1].start, mention.end, phrase)
        else:
            joined.append(mention)
    return joined


def _range(line: str, left: TimeMention, right: TimeMention, context: Context) -> TimePhrase | None:
    gap = re.sub("(?:, |on )?@+ |about |around |the ", "", line[left.end : right.start])
    if gap == "and ":
        if not before(line, left.start, rf"between (?:@+ )?(?:at )?{_ROUGHLY}"):
            return None
    elif not re.fullmatch(f"{UP_TO} ", gap) or (gap == "to " and before(line, left.start, f"{MOVE_VERB} .*")):
        return None
    if left.value.window and right.value.window:
        return TimePhrase(window=TimeWindow(left.value.window.first, right.value.window.last))
    first, last = left.value.point, right.value.point
    if first and gap != "and " and right.value.window and right.value.window.last:
        last = exactly(right.value.window.last)  # "from three until the evening"
    if last and last.sure and left.value.window and left.value.window.first:
        first = exactly(left.value.window.first)
    if first is None or last is None:
        return None
    if first.sure or last.sure:
        first, last = replace(first, sure=True), replace(last, sure=True)
    return TimePhrase(first, last)


def _only_times(line: str, mentions: list[TimeMention], context: Context) -> list[TimeMention]:
    kept = [_is_a_time(line, mention, context) for mention in mentions]
    # A bare number is a time if its partner is: "two or three o'clock", "at three, sorry, four".
    pairs = [(index, index + 1) for index in range(len(mentions) - 1)]
    for known, bare in pairs + [(right, left) for left, right in reversed(pairs)]:
        left, right = mentions[min(known, bare)], mentions[max(known, bare)]
        gap = line[left.end : right.start]
        is_move = bare > known and gap.endswith("to ") and before(line, left.start, f"{MOVE_VERB} .*")
        is_linked = (_LINK.fullmatch(gap) and (bare > known or "or " in gap or " of " in gap)) or is_move
        if kept[known] and not kept[bare] and is_linked and not mentions[known].value.window:
            kept[bare] = _could_be_a_time(line, mentions[bare])
    times = [mention for mention, keep in zip(mentions, kept, strict=True) if keep]
    for index in range(len(times) - 2, -1, -1):
        times[index] = _sharing_half(line, times[index], times[index + 1])
    return times


def _sharing_half(line: str, left: TimeMention, right: TimeMention) -> TimeMention:
    """In "seven or eight pm", both are in the evening."""
    first, second = left.value.point, right.value.point
    if first and second and not first.half and first.hour < second.hour < 12 and line[left.end : right.start] == "or ":
        return replace(left, value=at(replace(first, half=second.half)))
    return left


def _could_be_a_time(line: str, mention: TimeMention) -> bool:
    first = mention.value.first
    is_hour = first is not None and first.hour > 0 and mention.value.possible
    return is_hour and bool(after(line, mention.end, rf"{PHRASE_END}|1 ")) and not _starts_a_count(line, mention)


def _starts_a_count(line: str, mention: TimeMention) -> bool:
    return bool(
        after(line, mention.end, rf"(?:(?:or|to|-) \d+|and a half) {COUNTED}|in (?:my|our|the) (?:party|group)")
    )


def _is_a_time(line: str, mention: TimeMention, context: Context) -> bool:
    reading = mention.value.first
    if reading is None:
        return True
    words = line[mention.start : mention.end]
    if context.asked in ASKING_FOR_OTHER_WORDS and not re.search("[a-z:]", words):
        leads_to_it = "(?:^ no (?:, )?|time is |make it |@+ )"
        replaces_one = reading.sure and context.pending_time
        corrects = context.asked == Asked.NAME and (replaces_one or before(line, mention.start, leads_to_it))
        return bool(corrects or before(line, mention.start, "@+ at ")) and mention.value.possible
    if reading.sure:
        return True
    if before(line, mention.start, r"(?:reach|call|text|phone|live|located) (?:me |us )?at "):
        return False
    if before(line, mention.start, f"(?:{_CUE})"):
        is_named_hour = before(line, mention.start, "at ") and not after(line, mention.end, r"of |a time|\d")
        return bool(is_named_hour and mention.value.possible and reading.hour) or _could_be_a_time(line, mention)
    return _could_be_a_time(line, mention) and _fits_the_talk(line, mention, reading, context)


def _fits_the_talk(line: str, mention: TimeMention, reading: Reading, context: Context) -> bool:
    start, is_range = mention.start, mention.value.point is None
    has_minutes = len(line[start : mention.end]) > 3 and not is_range
    counting = (
        r"(?:table|party|room|seats?|space|group|dinner|lunch|number|option|press|age|aged|hes|shes|code|reference)"
    )
    if before(line, start, rf"{counting} (?:\w+ )?(?:for |of |is |to )?"):
        return False
    if line[start : mention.end] == "1 " and not before(
        line, start, r"^ |(?:around|about|do|say|make it|no ,|maybe|afternoon) "
    ):
        return False  # "the later one", "that one"
    if before(line, start, _LOOSE_CUE) or (
        is_range and (after(line, mention.end, "(?:on )?@") or before(line, start, "work "))
    ):
        return True
    if context.asked in ASKING_FOR_A_TIME and before(line, start, _ANSWER_CUE):
        is_party = (
            before(line, start, r"(?:book|booking|reservation|yes|yeah|its|just|only) (?:, )?for ")
            and context.asked != Asked.TIME
        )
        return has_minutes or (not is_party and (reading.hour <= 12 or context.asked == Asked.TIME))
    if has_minutes and reading.minute % 5 == 0 and reading.hour < 19:
        return bool(before(line, start, _ANSWER_CUE)) and not before(line, start, "is |its |be ")
    if before(line, start, rf"{MOVE_VERB} (?:my |the |(?:it|that|(?:my|the) appointment|.*@(?: appointment)?) to )"):
        return reading.hour <= 12
    if before(line, start, r"(?:^ |[.,] |do |have |got )") and after(line, mention.end, r"(?:on |, )?@"):
        return True
    if after(line, mention.end, rf"(?:, )?@+ {PART_OF_DAY} ") and before(line, start, _VERB_OR_PAUSE):
        return True  # "ten tonight"
    is_proposed = after(line, mention.end, r"(?:would be|is|sounds) (?:good|fine|great|perfect|best|better)|works ")
    return bool(is_proposed and before(line, start, r"^ |[.,] "))


def _with_open_end(line: str, mention: TimeMention) -> TimeMention:
    reading = mention.value.point
    if reading is None:
        return mention
    if before(line, mention.start, "from ") and (length := _stated_length(line, mention)):
        hour = reading.minutes_in(reading.half) // 60 + int(length[1])
        end = Reading(min(hour, 24), reading.minute, "am" if reading.half and hour < 12 else None)
        if reading.minute >= 0:
            return replace(mention, value=TimePhrase(reading, end))
    if found := before(line, mention.start, _FROM):
        return Mention(found.start(), mention.end, replace(mention.value, last=None))
    if (found := before(line, mention.start, _TO)) and not before(line, found.start(), r"(?:come|stop|drop|swing) "):
        return Mention(found.start(), mention.end, replace(mention.value, first=None))
    if found := after(
        line, mention.end, r"(?:onwards?|on(?= $| [.,])|(?:or|and) (?:later|after)|at the earliest) (?!\d)"
    ):
        return Mention(mention.start, found.end(), replace(mention.value, last=None))
    if found := after(line, mention.end, r"(?:or (?:earlier|before|sooner)|at the latest) (?!\d)"):
        return Mention(mention.start, found.end(), replace(mention.value, first=None))
    if before(line, mention.start, "(?:free|available) from "):
        return replace(mention, value=replace(mention.value, last=None))
    return mention


def _stated_length(line: str, mention: TimeMention) -> re.Match[str] | None:
    length = r"for ([1-9]) hours "
    return after(line, mention.end, f"(?:@+ )?{length}") or before(line, mention.start, f"{length}from ")
