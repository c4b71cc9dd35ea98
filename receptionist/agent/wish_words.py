"""Saying which days and times someone would take."""

from collections.abc import Sequence
from datetime import date

from calendar_core.constraints import DayRange, Days, Times, TimeWindow
from receptionist.agent.reply import Phrase, phrase


def describe(days: Days, times: Times) -> Phrase:
    """ "on Fridays, at 3:00 PM"."""
    weekdays = phrase("wish_weekdays", days=_plural(days.weekdays))
    ranges = phrase("wish_either", these=list(map(_range, days.ranges)))
    if days.weekdays and days.ranges:
        on = phrase("wish_both", first=weekdays, second=ranges)
    else:
        on = weekdays if days.weekdays else ranges if days.ranges else phrase("wish_any_day")
    not_on = list(map(_range, days.not_ranges))
    if days.not_weekdays:
        not_on.append(phrase("wish_weekdays", days=_plural(days.not_weekdays)))
    at = phrase("wish_either", these=list(map(_window, times.windows))) if times.windows else phrase("wish_any_time")
    return phrase("wish_both", first=_except(on, not_on), second=_except(at, list(map(_window, times.not_windows))))


def _plural(weekdays: Sequence[int]) -> list[Phrase]:
    return [phrase("weekdays", day=date.fromordinal(weekday + 1)) for weekday in weekdays]


def _except(wanted: Phrase, unwanted: list[Phrase]) -> Phrase:
    return phrase("wish_except", wanted=wanted, these=unwanted) if unwanted else wanted


def _range(days: DayRange) -> Phrase:
    if days.first and days.last:
        return phrase("wish_day" if days.first == days.last else "wish_days", first=days.first, last=days.last)
    if days.first:
        return phrase("wish_days_from", first=days.first)
    return phrase("wish_days_until", last=days.last) if days.last else phrase("wish_any_day")


def _window(times: TimeWindow) -> Phrase:
    first, last = times.first, times.last
    if first and last:
        return phrase("wish_time" if first == last else "wish_times", first=first, last=last)
    if first:
        return phrase("wish_times_from", first=first)
    return phrase("wish_times_until", last=last) if last else phrase("wish_any_time")
