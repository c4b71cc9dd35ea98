"""Joins neighbouring day phrases: "a week from Friday", "Monday to Wednesday", "Friday next week"."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from receptionist.language.en.when.day_periods import DAY_RULES
from receptionist.language.en.when.day_phrase import (
    DAY,
    IMPOSSIBLE,
    WEEK,
    DayPhrase,
    monday_of,
    next_day_of_month,
    on,
    on_or_after,
    real_date,
    shifted,
    span,
    week_of,
    weekend_of,
)
from receptionist.language.en.when.day_rules import AMOUNT, amount
from receptionist.language.en.when.day_steps import STRETCH, counted, step_of, with_its_base
from receptionist.language.en.when.scanner import Mention, after, before
from receptionist.language.en.when.tokens import MONTH, WEEKDAY, WEEKDAYS
from receptionist.language.en.when.vocabulary import MOVE_VERB, PART_OF_DAY, UP_TO
from receptionist.language.meaning import Context, Step

DayMention = Mention[DayPhrase]
_Join = Callable[[str, DayMention, DayMention, Context], DayPhrase | None]

_SAME_DAY_GAP = re.compile(r"(?:(?:[,.-]|on|of|in|the|is|its|thats|which|that|for|some|any|time|maybe|preferably) )*")
_TIME_WORDS = re.compile(
    rf"(?:(?:[\d:.]+|[ap]m|oclock|at|noon|in|the|early|late|around|after|{PART_OF_DAY}|,|on|of) )+"
)
_MISMATCH = DayPhrase(unclear="weekday_mismatch")
_MOST_WORDS_BETWEEN = 8
_ITS = r"(?:(?<=after |efore )(?:the|my|our) (?:\w+ ){1,2}on )?"  # "the week before my wedding on the 30th"
_AT_AN_HOUR = rf"at (?:{PART_OF_DAY} )?\d"
_DROPS_IN = r"(?:only|come|coming|stop|drop|swing|pop|(?:bring|run|drop) \w+) "


def find_days(line: str, context: Context) -> list[DayMention]:
    mentions = _with_prefixes(line, list(DAY_RULES.scan(line, context)), context)
    mentions = _joined(line, _joined(line, mentions, _same_day, context), _range, context)
    mentions = _share_period(line, _share_next(line, _share_month(line, mentions)))
    return [_with_open_end(line, _doubted_if_partly_read(line, mention), context) for mention in mentions]


def _doubted_if_partly_read(line: str, mention: DayMention) -> DayMention:
    """Words left over, as in "the second Tuesday" or "the 40th day of next year", would change the value."""
    ranked = before(line, mention.start, "the (?:[2-5]th|final) ") and after(
        line, mention.start, f"(?:{WEEKDAY}|weekend) "
    )
    part_of = r"(?:\d+th|last) (?:\d+ )?(?:(?:working|business) )?(?:days?|weekday|weeks?|months?|quarter) of "
    if ranked or before(line, mention.start, part_of):
        return replace(mention, value=DayPhrase(unclear="ambiguous_date"))
    return mention


def _share_next(line: str, mentions: list[DayMention]) -> list[DayMention]:
    """In "next Wednesday or Thursday", the Thursday is the one after that Wednesday."""
    shared = list(mentions)
    for index, (first, second) in enumerate(pairwise(mentions), 1):
        is_a_pair = re.fullmatch(rf"next {WEEKDAY} or {WEEKDAY} ", line[first.start : second.end])
        if is_a_pair and (one := first.value.single) and (other := second.value.single) and other < one:
            shared[index] = replace(second, value=replace(second.value, first=other + WEEK, last=other + WEEK))
    return shared


def _share_month(line: str, mentions: list[DayMention]) -> list[DayMention]:
    """In "March 3rd or 4th" and "the 3rd or 4th of March", both days are in March."""
    shared = list(mentions)
    pairs = [(index, index + 1) for index in range(len(mentions) - 1)]
    for known, bare in pairs + [(right, left) for left, right in reversed(pairs)]:
        dated, day_of_month = shared[known].value, shared[bare].value.day_of_month
        gap = line[shared[min(known, bare)].end : shared[max(known, bare)].start]
        is_partner = re.fullmatch(r"(?:(?:,|or|and|maybe|no|sorry|wait|i|mean|actually) )+", gap)
        if day_of_month and dated.single and not dated.day_of_month and is_partner:
            names_a_month = re.search(f"{MONTH}|month", line[shared[known].start : shared[known].end])
            day = real_date(dated.single.year, dated.single.month, day_of_month)
            wraps = gap == "or " and abs(day_of_month - dated.single.day) > 20  # "March 31st or the 1st"
            if names_a_month and day:
                shared[bare] = replace(shared[bare], value=on(shifted(day, (bare - known) * wraps, "month")))
    return shared


def _with_prefixes(line: str, mentions: list[DayMention], context: Context) -> list[DayMention]:
    """Reads what counts from another day, such as "two days after ..." and "the week of ..."."""
    extended: list[DayMention] = []
    for mention in _joined(line, mentions, _weekday_and_date, context):
        for _ in range(2):  # "a week from the day after tomorrow" counts twice
            mention = _prefixed(line, mention, context)
        while extended and extended[-1].end > mention.start:
            mention = replace(mention, start=min(mention.start, extended.pop().start))
        extended.append(mention)
    return extended


def _prefixed(line: str, mention: DayMention, context: Context) -> DayMention:
    day = mention.value.single
    if day is None or (mention.value.step and not mention.value.base):
        return mention
    if (length := after(line, mention.end, f"for {AMOUNT}")) and before(
        line, mention.start, "(?:from|starting) (?:on )?"
    ):
        return Mention(mention.start, length.end(), span(day, shifted(day, amount(length), length["unit"]) - DAY))
    if found := before(line, mention.start, rf"(?:for )?{AMOUNT}(?:starting|beginning) (?:from |on )?"):
        phrase = span(day, shifted(day, amount(found), found["unit"]) - DAY)
    elif found := before(
        line,
        mention.start,
        rf"(?P<bound>(?:less|more) than |within )?{AMOUNT}(?P<way>from |after |before |on |of |){_ITS}",
    ):
        if found["way"] in ("on ", "") and not re.fullmatch("(?:a|1|2) (?:weeks?|fortnight) (?:on )?", found[0]):
            return mention
        if found["way"] == "of " and not found["bound"]:
            return mention
        moved = shifted(day, -amount(found) if found["way"] == "before " else amount(found), found["unit"])
        phrase = on(moved)
        if found["bound"]:
            phrase = span(moved, None) if found["bound"] == "more than " else span(min(day, moved), max(day, moved))
    elif found := before(line, mention.start, rf"(?:the |a )?{STRETCH}(?P<way>after|before|following) {_ITS}"):
        phrase = replace(counted(step_of(found["what"], found["way"]), day, context), step=None)
    elif found := before(
        line, mention.start, r"(?:the )?(week|weekend) (?:of|beginning|starting|commencing|ending) (?:on )?"
    ):
        phrase = week_of(day) if found[1] == "week" else weekend_of(day if day.weekday() else day - DAY)
    else:
        return mention
    return Mention(found.start(), mention.end, phrase)


def _joined(line: str, mentions: list[DayMention], join: _Join, context: Context) -> list[DayMention]:
    joined: list[DayMention] = []
    for found in mentions:
        # Ranges are joined last, and a step may end one or count from one.
        if (value := with_its_base(line, found, joined, context) if join is _range else found.value) is None:
            continue
        mention = replace(found, value=value)
        if joined and (phrase := join(line, joined[-1], mention, context)):
            joined[-1] = Mention(joined[-1].start, mention.end, phrase)
        else:
            joined.append(mention)
    return joined


def _weekday_and_date(line: str, left: DayMention, right: DayMention, context: Context) -> DayPhrase | None:
    """A phrase like "Friday the 15th" names one day twice, and the two must agree."""
    if line[left.end : right.start] not in ("", ", ", ". ", "- ", "on ", ", on "):
        return None
    for named, dated in ((left, right), (right, left)):
        words, other = line[named.start : named.end], line[dated.start : dated.end]
        if re.fullmatch(rf"(?:(?:this|next|coming) ){{0,2}}{WEEKDAY} ", words) and named.value.single:
            is_date = re.search(r"\d", other) and not re.search(rf"day|week|fortnight|months|{WEEKDAY}", other)
            if is_date and dated.value.unit == "day":
                return _agreeing(named.value.single.weekday(), dated.value)
    return None


def _agreeing(weekday: int, dated: DayPhrase) -> DayPhrase:
    day = dated.single
    if day is None or day.weekday() == weekday:
        return replace(dated, day_of_month=None)
    if dated.day_of_month:
        month_later = next_day_of_month(day + DAY, dated.day_of_month).single
        if month_later and month_later.weekday() == weekday:
            return on(month_later)
    return _MISMATCH


def _same_day(line: str, left: DayMention, right: DayMention, context: Context) -> DayPhrase | None:
    if not _SAME_DAY_GAP.fullmatch(line, left.end, right.start):
        return None
    if line[left.start : right.start] in ("today , ", "tomorrow , ") and re.search(
        MONTH, line[right.start : right.end]
    ):
        return left.value if left.value == right.value else DayPhrase(unclear="ambiguous_date")
    pair = {line[each.start : each.end]: each.value for each in (left, right)}
    if "today " in pair and (weekday := next((name for name in pair if name.strip() in WEEKDAYS), None)):
        # One day, named twice. If they have lost track of the week, the read-back names the date.
        return pair["today "] if WEEKDAYS.index(weekday.strip()) == context.now.weekday() else pair[weekday]
    for narrow, wide in ((left.value, right.value), (right.value, left.value)):
        if narrow.day_of_month and wide.unit == "month" and wide.first:
            day = real_date(wide.first.year, wide.first.month, narrow.day_of_month)
            return on(day) if day else IMPOSSIBLE
        if narrow.day_of_month and wide.unit == "week" and wide.first and wide.last:
            day = next_day_of_month(wide.first, narrow.day_of_month).single
            return on(day) if day and day <= wide.last else DayPhrase(unclear="ambiguous_date")
    return None


def _range(line: str, left: DayMention, right: DayMention, context: Context) -> DayPhrase | None:
    gap, start, end = line[left.end : right.start], left.value, right.value
    is_between = gap == "and " and before(line, left.start, "between ")
    is_move = gap == "to " and before(line, left.start, rf"{MOVE_VERB} .*")
    if is_move or not (is_between or re.fullmatch(f"(?:up )?{UP_TO} (?:to )?", gap)):
        return None
    if start.unclear or end.unclear:
        return DayPhrase(unclear=start.unclear or end.unclear)
    if start.first is None or end.first is None or end.last is None:
        return None
    first, last = start.first, end.last
    if start.weekdays and end.weekdays:
        if start.weekdays[0] == context.now.weekday():
            first = context.now.date()
        last = on_or_after(first + DAY, end.weekdays[0])
        weekdays = tuple((first.weekday() + ahead) % 7 for ahead in range((last - first).days + 1))
        return DayPhrase(first, last, weekdays=weekdays, unit="span")
    if end.weekdays:
        last = on_or_after(first, end.weekdays[0])
    elif end.day_of_month:
        last = next_day_of_month(first, end.day_of_month).single or last
    elif start.day_of_month:
        first = min(first, last) if start.day_of_month > last.day else last.replace(day=start.day_of_month)
    if last < first:  # it has begun already, so its start was read a year ahead
        first = min(shifted(first, -1, "year"), last)
    return span(first, last)


def _share_period(line: str, mentions: list[DayMention]) -> list[DayMention]:
    """Places weekdays in the week or month named beside them: "Thursday or Friday morning next week"."""
    values = [mention.value for mention in mentions]
    used = set()
    for index, mention in enumerate(mentions):
        if mention.value.weekdays or not (mention.value.first or mention.value.step):
            continue
        # In "by the end of the month, Tuesday would be good", the Tuesday need only come before that.
        for step in (-1,) if before(line, mention.start, "(?:by|before) ") else (-1, 1):
            at = index + step
            while 0 <= at < len(mentions) and values[at].weekdays and values[at] is mentions[at].value:
                pair = sorted((mentions[at], mentions[at - step]), key=lambda each: each.start)
                gap = line[pair[0].end : pair[1].start]
                words = line[mention.start : mention.end]
                if not _is_tied(gap, is_first=at == index + step) or not (
                    placed := place_weekdays(values[at], mention.value, words)
                ):
                    break
                values[at] = placed
                used.add(index)
                at += step
    # A period that was used stays as a copy of its neighbour, so that its words are still spoken for.
    for index in used:
        neighbour = index - 1 if index and values[index - 1] is not mentions[index - 1].value else index + 1
        values[index] = values[neighbour]
    return [replace(mention, value=value) for mention, value in zip(mentions, values, strict=True)]


def _is_tied(gap: str, *, is_first: bool) -> bool:
    if gap.count(" ") > _MOST_WORDS_BETWEEN:
        return False
    if not is_first:
        gap = re.sub(r"\b(?:or|and) ", "", gap)
    gap = re.sub(r"\b(?:between|from|either|ideally|say|like) ", "", gap)
    return bool(_SAME_DAY_GAP.fullmatch(gap) or _TIME_WORDS.fullmatch(gap))


def place_weekdays(named: DayPhrase, period: DayPhrase, period_words: str) -> DayPhrase | None:
    if (step := period.step) and step.from_monday and len(named.weekdays) == 1:
        placed = place_weekdays(named, replace(period, step=None), "") or DayPhrase()
        monday = (step.first or 0) // 7 * 7
        return replace(placed, step=Step(monday, monday, True, named.weekdays[0]), base=period.base)
    if period.first is None or period.last is None:
        return None
    if period.single:
        if re.search("week|fortnight|month", period_words):  # "Monday, two weeks from now"
            return place_weekdays(named, week_of(period.first), "")
        if len(named.weekdays) == 1 and "th " in period_words:
            return _agreeing(named.weekdays[0], period)
        return period if period.first.weekday() in named.weekdays else None
    if period.last - period.first >= WEEK or (named.first is None and len(named.weekdays) > 1):
        return replace(period, weekdays=named.weekdays, unit="span")
    start = monday_of(period.first) if period.unit == "week" else period.first
    days = [on_or_after(start, weekday) for weekday in named.weekdays]
    return on(days[0]) if len(days) == 1 else span(min(days), max(days))


def _with_open_end(line: str, mention: DayMention, context: Context) -> DayMention:
    first, last = mention.value.first, mention.value.last
    if first is None or last is None:
        return mention
    edge = r"(on or after|on or before|no later than|no earlier than|no sooner than|after|later than|before|by|until) "
    if found := before(line, mention.start, rf"{edge}(?:the )?"):
        if found[1] == "until" and before(line, found.start(), rf"{MOVE_VERB} .*"):
            return mention  # "postpone it until Friday"
        if found[1] == "by" and (before(line, found.start(), _DROPS_IN) or after(line, mention.end, _AT_AN_HOUR)):
            return mention
        phrase = {
            "after": span(last + DAY, None),
            "later than": span(last + DAY, None),
            "before": span(None, first - DAY),
            "by": span(None, last),
            "no later than": span(None, last),
            "on or before": span(None, last),
            "until": span(None, last),
        }.get(found[1], span(first, None))
        if found[1] == "until" and before(line, found.start(), r"(?:not|cant|wont|nothing|wait) (?:\w+ ){0,4}"):
            phrase = span(None, first - DAY)  # refusing these leaves the day itself
            if before(line, found.start(), "wait "):
                phrase = span(first, None)
        return Mention(found.start(), mention.end, phrase)
    if mention.value.unit != "span" and (found := before(line, mention.start, "(?:starting|any time|any day) from ")):
        return Mention(found.start(), mention.end, span(first, None))
    if found := after(
        line, mention.end, r"(?:onwards?|or later|or after|at the earliest) (?=$|[.,]|please |is |would )"
    ):
        return Mention(mention.start, found.end(), span(first, None))
    if found := after(line, mention.end, r"(?:or earlier|or sooner|or before|at the latest) (?=$|[.,]|please |is )"):
        return Mention(mention.start, found.end(), span(None, last))
    return mention
