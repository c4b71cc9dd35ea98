"""Makes one answer of all the days and times in an utterance."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import TypeVar, get_args

from calendar_core.constraints import DayRange, Days, Times, TimeWindow
from receptionist.language.en.when.day_mentions import DayMention, find_days, place_weekdays
from receptionist.language.en.when.day_phrase import DAY, WEEK, DayPhrase, day_in_talk
from receptionist.language.en.when.roles import CORRECTION, Group, assign_roles
from receptionist.language.en.when.scanner import Mention, after
from receptionist.language.en.when.time_mentions import TimeMention, find_times
from receptionist.language.en.when.time_phrase import Half, settle
from receptionist.language.en.when.time_zones import names_another_zone
from receptionist.language.en.when.tokens import tokenise
from receptionist.language.en.when.vocabulary import BOOKING
from receptionist.language.meaning import Asked, Context, Role, Step, Unclear, When
from receptionist.language.model.tagger import Tagged

Value = TypeVar("Value")

_TO_BE_DONE_BY_THEN = timedelta(minutes=90)
_CLOSE_AT_HAND = 3 * WEEK
_RESTART = re.compile(r"\b(\w+),? (?:u[hm]+|erm?),? (?=\1\b)", re.IGNORECASE)  # "two, uh, two thirty"
_FROM_NOW = re.compile(r"\bbetween now and(?= (?:\d\d?|\w+) ?(?:[ap]\.?m|o'clock|:\d))", re.IGNORECASE)
_ON_THE_DAY = re.compile(
    r" (?:that (?:same )?(?:morning|afternoon|day)|on the day|the (?:morning|day) of) (?!before|after)"
    r"|(?<!before)(?<!by)(?<!until)(?<!after) then (?:\. )?$"
)
_HAS_ONE = re.compile(rf" (?:already|have|got|other|existing|old|(?:my|our) (?:\w+ )?{BOOKING}) ")
_PAST_THE_28TH = re.compile(r"\b(?:29|3\d)(?=th | )")
_ALTERNATIVE = re.compile(
    r"\b(?:or|otherwise|else|if not|failing that|also|alternatively) |^(?:(?:and|[,/]|on|the) )*$"
)


def read_when(text: str, context: Context, turn: Tagged | None = None) -> When:
    """The days and times that `text` asks for, as of `context.now`. `turn` is what the model made of it."""
    text = _FROM_NOW.sub("today before", _RESTART.sub("", text))
    line = tokenise(text, time_was_asked=context.asked in (Asked.TIME, Asked.DATE_TIME, Asked.OFFER_ALTERNATIVE))
    found = _by_role(line, context, turn)
    if context.pending_change == "book" and not _HAS_ONE.search(line):
        # At its read-back, the booking that they would change is the one that is being made.
        found |= {"existing": [], "refused": found["existing"] + found["refused"]}
    booking, deadline, after_it, background = (
        _read(line, found[role], [], context) for role in ("existing", "deadline", "after", "background")
    )
    event = _day_of(deadline) or _day_of(after_it) or _day_of(background)
    # "The following Monday" counts from their booking, and "the week before" from the wedding.
    anchored = replace(
        context,
        pending_date=_day_of(booking) or context.pending_date,
        pending_time=(booking.times and booking.times.single) or context.pending_time,
        event=event or context.event,
    )
    if anchored != context:
        again = _by_role(line, anchored, turn)
        found |= {"wanted": again["wanted"], "refused": again["refused"]}
    wanted, refused, existing = found["wanted"], found["refused"], found["existing"]
    says_when = wanted or any(line.startswith("until ", each.start) for each in refused)
    asked_for = _read(line, wanted, refused, anchored) if says_when or not existing else booking
    is_an_hour = deadline.days and asked_for.times and asked_for.times.single and " before " not in line
    if event and not asked_for.days and (is_an_hour or _ON_THE_DAY.search(line)):
        asked_for = replace(asked_for, days=Days.on(event))
    asked_for = _fitted(replace(asked_for, event=event), _bare_weekdays(wanted), deadline, after_it, context.now.date())
    if not (day_in_talk(context) or context.pending_days):
        is_free = not (deadline.days or after_it.days)
        asked_for = replace(asked_for, steps=_steps(line, wanted, _day_of(booking), is_free))
    if asked_for.times and names_another_zone(line, context.now):
        asked_for = replace(asked_for, unclear="other_time_zone")
    if wanted and existing and existing[0].start > wanted[-1].start and not (asked_for.times or booking.days):
        # "On Friday my booking is at three" is all about that booking.
        asked_for = booking = replace(asked_for, times=booking.times)
    if asked_for.unclear == "impossible_date":
        months_end = (day.value.single for day in find_days(_PAST_THE_28TH.sub("28", line), context))
        asked_for = replace(asked_for, near=next(filter(None, months_end), None))
    others = (day.value.single for role, groups in found.items() if role != "wanted" for g in groups for day in g.days)
    return replace(
        asked_for,
        from_days=_bare_weekdays(existing) or booking.days,
        from_times=booking.times,
        other_days=tuple(filter(None, others)),
    )


def _steps(line: str, wanted: list[Group], booked: date | None, is_free: bool) -> tuple[Step, ...]:
    """What the wanted days would be for someone who is moving a booking, which only the agent can look up."""
    phrases = [each.value for each in _standing(line, [day for group in wanted for day in group.days], narrowing=False)]
    if all(each.step and each.base in (None, booked) for each in phrases):
        return _unique(each.step for each in phrases if each.step)
    if is_free and (weekdays := _bare_weekdays(wanted)) and not (booked and booked in weekdays):
        return _unique(Step(-4, -4, weekday=each.weekdays[0]) for each in phrases)  # the Thursday near that booking
    return ()


def _by_role(line: str, context: Context, turn: Tagged | None) -> dict[Role, list[Group]]:
    days = find_days(line, context)
    groups = assign_roles(
        line, days, find_times(line, days, context), turn, context.asked in (Asked.DATE, Asked.TIME, Asked.DATE_TIME)
    )
    return {role: [group for group in groups if group.role == role] for role in get_args(Role)}


def _day_of(when: When) -> date | None:
    spans = when.days.ranges if when.days else ()
    return next((day for span in spans for day in (span.first, span.last) if day), None)


def _time_of(when: When) -> time | None:
    windows = when.times.windows if when.times else ()
    return next((edge for window in windows for edge in (window.first, window.last) if edge), None)


def _fitted(wanted: When, weekdays: Days | None, deadline: When, after_it: When, today: date) -> When:
    """What the caller did not ask for outright follows from the events that the visit must fit between."""
    last, by, start = _day_of(deadline), _time_of(deadline), _time_of(after_it)
    first = after_it.days.ranges[-1].last or _day_of(after_it) if after_it.days and after_it.days.ranges else None
    if last and wanted.times and any(window.first is None for window in wanted.times.windows):
        by = by or wanted.times.windows[0].last  # "the wedding is on the sixth, and we must be there by one"
    is_that_day = not (last and wanted.days) or (wanted.days or Days()).single == last
    latest = None
    if by and is_that_day:
        latest = max(datetime.combine(today, by) - _TO_BE_DONE_BY_THEN, datetime.combine(today, time())).time()
    between = TimeWindow(start, latest if latest and latest > (start or time()) else None)
    if between != TimeWindow(None, None):
        windows = wanted.times.windows if wanted.times else ()
        fitting = tuple(_overlap(each, between) or each for each in windows) or (between,)
        wanted = replace(wanted, times=replace(wanted.times or Times(), windows=fitting))
    if wanted.unclear or not (first or last):
        return wanted
    opens = first + DAY * (start is None) if first else None
    closes = last - DAY * (by is None and last > today) if last else None
    if wanted.days and (wanted.days.ranges or wanted.days.weekdays):
        if weekdays is None or len(weekdays.weekdays) > 1:
            return wanted
        near = [(closes - DAY * count) if closes else (opens or today) + DAY * count for count in range(7)]
        day = next(day for day in near if day in weekdays)
        return replace(wanted, days=Days.on(day)) if day >= today else wanted
    if closes and not opens:
        if closes - today > _CLOSE_AT_HAND:
            return wanted  # a dress is fitted months ahead and hair is cut days ahead, so the caller is asked
        opens = closes if by else max(today, closes - WEEK + DAY)
    span = DayRange(opens, opens if start and not closes else closes)
    return replace(wanted, days=replace(wanted.days or Days(), ranges=(span,)))


def _bare_weekdays(groups: list[Group]) -> Days | None:
    """A booking called "my Tuesday appointment" may be today, or on any Tuesday to come."""
    phrases = [day.value for group in groups for day in group.days]
    if phrases and all(phrase.weekdays and phrase.single for phrase in phrases):
        return Days(weekdays=_unique(weekday for phrase in phrases for weekday in phrase.weekdays))
    return None


def _avoids(wanted: list[TimeMention], refused: list[TimeMention], line: str, context: Context) -> bool:
    """Whether the times that are asked for already keep clear of the refused ones."""
    times = _times(line, wanted, [], None, context) if all(each.value.possible for each in wanted + refused) else None
    if times is None:
        return False
    return not any(
        _overlap(window, settle(each.value, None, None, context)) for window in times.windows for each in refused
    )


def _read(line: str, wanted: list[Group], refused: list[Group], context: Context) -> When:
    wanted_days = [day for group in wanted for day in group.days if not day.value.step or day.value.first]
    wanted_times = [moment for group in wanted for moment in group.times]
    refused_days: list[DayMention] = []
    refused_times: list[TimeMention] = []
    for group in refused:
        # "Not Monday morning" cannot be held as a pair, so keep the half that the caller is turning down.
        if not (group.days and group.times):
            refused_days += group.days
            refused_times += group.times
        elif wanted_times and not wanted_days:
            wanted_days += group.days
        elif (
            not wanted_days
            and group.times[0].value.first
            and group.times[0].value.last
            and not group.times[0].value.point
        ):
            wanted_days += group.days  # "I'm busy from two to four on Friday" leaves the rest of Friday
            refused_times += group.times
        elif _avoids(wanted_times, group.times, line, context):
            continue  # "next week after two, not Monday morning"
        elif group.times[0].value.point or _is_the_day_in_hand(group, wanted_days, context):
            refused_times += group.times
        else:
            refused_days += group.days

    known = [day.value for day in refused_days if day.value.base or not day.value.step]
    days, unclear = _days(line, wanted_days, known, context.now.date())
    standing = _standing(line, wanted_times, narrowing=True)
    if days is None and unclear is None:
        days = next((Days.on(moment.value.day) for moment in standing if moment.value.day), None)
    if not all(moment.value.possible for moment in standing):
        return When(days, None, unclear or "impossible_time")
    return When(days, _times(line, standing, refused_times, days.single if days else None, context), unclear)


def _is_the_day_in_hand(refused: Group, wanted: list[DayMention], context: Context) -> bool:
    """As in "Monday, but not Monday morning", or when all that was offered is on that day."""
    in_hand = {day.value.single for day in wanted} or {start.date() for start in context.offered}
    day = refused.days[0].value.single
    return day is not None and (in_hand == {day} or (not wanted and day == context.pending_date))


def _standing(line: str, mentions: list[Mention[Value]], *, narrowing: bool) -> list[Mention[Value]]:
    """Drops what the caller went on to correct. With `narrowing`, an unmarked later mention adds to the earlier."""
    standing: list[Mention[Value]] = []
    for mention in mentions:
        if standing:
            gap = line[standing[-1].end : mention.start]
            if CORRECTION.search(gap) or after(line, mention.end, "instead (?!of)"):
                standing = standing[:-1] if narrowing and _is_hint(standing[0], mention) else []
            elif not narrowing and not _adds_a_choice(line, gap, standing[-1], mention):
                standing = []
        standing.append(mention)
    return standing


def _is_hint(first: Mention[Value], correction: Mention[Value]) -> bool:
    """In "evening at seven, no, eight", the eight is still in the evening."""
    return bool(getattr(first.value, "window", None)) and not getattr(correction.value, "window", None)


def _adds_a_choice(line: str, gap: str, earlier: Mention[Value], mention: Mention[Value]) -> bool:
    also = after(line, mention.end, r"(?:\w+ ){0,3}(?:too|as well|also) ")
    return bool(_ALTERNATIVE.search(gap) or also) or earlier.value == mention.value


def _days(
    line: str, mentions: list[DayMention], refused: list[DayPhrase], today: date
) -> tuple[Days | None, Unclear | None]:
    # A past day beside a future one is only background: "I came last week, and I'd like Friday".
    mentions = [day for day in mentions if not (day.value.last and day.value.last < today)] or mentions
    if len(mentions) == 2 and mentions[1].value.base and not _ALTERNATIVE.search(line, mentions[0].end):
        # "Monday, as I fly on Tuesday and want it done before that" only gives its reason.
        day, limit = mentions[0].value.single, mentions[1].value
        mentions = mentions[:1] if day and day in DayRange(limit.first, limit.last) and not limit.single else mentions
    edges = [day.value for day in mentions if (day.value.first is None) != (day.value.last is None)]
    wanted = [day.value for day in _standing(line, mentions, narrowing=False)]
    if len(wanted) == 2 and wanted[0].first is None and wanted[0].last and wanted[1].single and " or " not in line:
        wanted = wanted[1:]  # a day that is named outright narrows "by the end of the month"
    periods = [day.value for day in mentions[:-1] if day.value.unit != "day" and not day.value.weekdays]
    if periods and len(wanted) == 1 and wanted[0].weekdays and not CORRECTION.search(line, mentions[-2].end):
        wanted = [place_weekdays(wanted[0], periods[-1], "") or wanted[0]]  # "in February, the Thursday perhaps"
    if len(mentions) == 2 and len(edges) == 2 and edges[0].first and edges[1].last and edges[0].first <= edges[1].last:
        wanted = [DayPhrase(edges[0].first, edges[1].last)]
    for phrase in wanted:
        if phrase.unclear or (phrase.last and phrase.last < today):
            return None, phrase.unclear or "past_date"

    not_weekdays = _unique(weekday for phrase in refused for weekday in phrase.weekdays)
    dated = [phrase for phrase in refused if not phrase.weekdays and (phrase.first or phrase.last)]
    if not wanted and len(dated) == 1 and dated[0].first is None and dated[0].last:
        wanted, dated = [DayPhrase(dated[0].last + DAY, None)], []  # "not before Thursday"
    exclusions = Days(not_ranges=_unique(DayRange(each.first, each.last) for each in dated), not_weekdays=not_weekdays)
    if wanted and all(phrase.single for phrase in wanted):
        # A day that is named outranks a refused weekday: "not Tuesday, next Tuesday".
        kept = [each for each in wanted if each.single and (each.single in exclusions or not each.weekdays)]
        if kept:
            return Days(ranges=_unique(DayRange(each.first, each.last) for each in kept)), None
        wanted = []
    if not wanted:
        return (exclusions if exclusions != Days() else None), None
    if all(phrase.weekdays for phrase in wanted):
        exclusions = replace(exclusions, weekdays=_unique(day for phrase in wanted for day in phrase.weekdays))
        if any(phrase.first is None for phrase in wanted):
            return exclusions, None
    ranges = _unique(DayRange(phrase.first, phrase.last) for phrase in wanted if phrase.first or phrase.last)
    return replace(exclusions, ranges=ranges), None


def _times(
    line: str, wanted: list[TimeMention], refused: list[TimeMention], day: date | None, context: Context
) -> Times | None:
    windows: list[TimeWindow] = []
    for choice in _choices(line, wanted):
        hint: Half | None = next((moment.value.half for moment in choice if moment.value.half), None)
        windows.append(_narrowed([(settle(each.value, hint, day, context), each) for each in choice]))
    excluded = _unique(settle(each.value, None, day, context) for each in refused if each.value.possible)
    if windows and all(window.first == window.last for window in windows):
        kept = [window for window in windows if window not in excluded]
        if kept:
            return Times(windows=_unique(kept))
        windows = []
    # Refusing "before three" asks for "from three", which leaves three itself free.
    for window in excluded:
        if (window.first is None) != (window.last is None):
            rest = TimeWindow(window.last, window.first)
            windows = [_overlap(each, rest) or rest for each in windows] or [rest]
    closed = tuple(window for window in excluded if window.first is not None and window.last is not None)
    return Times(_unique(windows), closed) if windows or closed else None


def _choices(line: str, mentions: list[TimeMention]) -> list[list[TimeMention]]:
    """Splits alternatives. The mentions within one choice narrow each other: "in the morning, after ten"."""
    choices: list[list[TimeMention]] = []
    for mention in mentions:
        previous = choices[-1][-1] if choices else None
        gap = line[previous.end : mention.start] if previous else ""
        alike = previous and (
            (previous.value.point and mention.value.point) or (previous.value.window and mention.value.window)
        )
        if previous is None or re.search(r"\b(?:or|otherwise|if not) ", gap) or (alike and gap in (", ", "and ", "/ ")):
            choices.append([mention])
        else:
            choices[-1].append(mention)
    return choices


def _narrowed(settled: list[tuple[TimeWindow, TimeMention]]) -> TimeWindow:
    points = [window for window, mention in settled if mention.value.point]
    if points:
        return points[-1]
    explicit = [window for window, mention in settled if mention.value.first and mention.value.last]
    if explicit:
        return explicit[-1]
    narrowed = settled[0][0]
    for window, mention in settled[1:]:
        narrowed = _overlap(narrowed, window) or (narrowed if mention.value.window else window)
    return narrowed


def _overlap(one: TimeWindow, other: TimeWindow) -> TimeWindow | None:
    first: time | None = max((edge for edge in (one.first, other.first) if edge is not None), default=None)
    last: time | None = min((edge for edge in (one.last, other.last) if edge is not None), default=None)
    return None if first is not None and last is not None and first > last else TimeWindow(first, last)


def _unique(values: Iterable[Value]) -> tuple[Value, ...]:
    return tuple(dict.fromkeys(values))
