"""The days on which WebCalendar's own pages show a series.

Its feed writes each rule as an RRULE, but its pages do not follow RFC 5545. They count in the user's zone; their weeks
start from the Sunday before; the 31st of a short month runs over into the next; and a count often leaves out the first
date. Staff trust those pages, so this follows them.
"""

import calendar
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")

Round = tuple[date, list[date]]  # a day, week, month or year: the date that is compared with the end, and its days


@dataclass(frozen=True)
class Rule:
    frequency: str
    interval: int
    count: int | None
    week_start: int  # days after Sunday
    weekdays: list[tuple[int, int]]  # which of the month's (0 for all), and the weekday
    months: list[int]
    month_days: list[int]
    weeks: list[int]
    positions: list[int]

    @classmethod
    def parse(cls, parts: dict[str, str]) -> "Rule":
        """Raises `ValueError`."""

        def numbers(name: str) -> list[int]:
            return [int(each) for each in parts.get(name, "").split(",") if each]

        rule = cls(
            parts.get("FREQ", ""),
            int(parts.get("INTERVAL", 1)),
            int(parts["COUNT"]) if "COUNT" in parts else None,
            (_WEEKDAYS.index(parts.get("WKST", "MO")) + 1) % 7,
            [(int(day[:-2] or 0), _WEEKDAYS.index(day[-2:])) for day in parts.get("BYDAY", "").split(",") if day],
            *map(numbers, ("BYMONTH", "BYMONTHDAY", "BYWEEKNO", "BYSETPOS")),
        )
        if rule.frequency not in _ROUNDS or not 0 < rule.interval < 1000:
            raise ValueError(rule.frequency)
        return rule


def days_of(rule: Rule, first: date, until: date | None, horizon: date) -> Iterator[date]:
    """At least all up to the horizon. Some rules run to the end of the week or month in which `until` lies."""
    shown = 0
    for anchor, days in _ROUNDS[rule.frequency](rule, first):
        if (until and anchor > until) or anchor.year > horizon.year + 1 or (rule.count and shown >= rule.count):
            return
        if until and rule.frequency == "WEEKLY" and rule.weekdays:
            days = [day for day in days if day <= until]
        if rule.count and rule.frequency == "WEEKLY":
            days = days[: rule.count - shown]
        shown += len(days)
        yield from days


def _daily(rule: Rule, first: date) -> Iterator[Round]:
    for day in (first + timedelta(days) for days in itertools.count(0, rule.interval)):
        fits = (
            (not rule.months or day.month in rule.months)
            and (not rule.weeks or day.isocalendar().week in rule.weeks)
            and (not rule.month_days or _is_month_day(rule, day))
            and (not rule.weekdays or (day > first and (0, day.weekday()) in rule.weekdays))
        )
        yield day, [day] if fits else []


def _weekly(rule: Rule, first: date) -> Iterator[Round]:
    for day in (first + timedelta(weeks=weeks) for weeks in itertools.count(0, rule.interval)):
        sunday = day - timedelta(day.isoweekday() % 7)
        week = (sunday + timedelta(rule.week_start + number) for number in range(7))
        ticked = [each for each in week if each >= first and (0, each.weekday()) in rule.weekdays]
        yield sunday, ticked if rule.weekdays else [day]


def _monthly(rule: Rule, first: date) -> Iterator[Round]:
    for month in itertools.count(first.month, rule.interval):
        anchor = rolled_over(first.year, month, first.day)
        is_wanted = not rule.months or anchor.month in rule.months
        yield anchor, _at_positions(rule, _in_month(rule, first, first.year, month)) if is_wanted else []


def _yearly(rule: Rule, first: date) -> Iterator[Round]:
    for year in itertools.count(first.year, rule.interval):
        anchor = rolled_over(year, first.month, first.day)
        if rule.months:
            days = [day for month in sorted(rule.months) for day in _in_month(rule, first, year, month)]
        elif rule.weekdays:
            whole = [date(year, 1, 1) + timedelta(number) for number in range(365 + calendar.isleap(year))]
            days = [day for day in whole if day > first and _is_weekday(rule, day, whole)]
        else:
            days = [anchor]
        if rule.weeks and not rule.months:
            days = [day for day in days if day.isocalendar().week == anchor.isocalendar().week in rule.weeks]
        yield anchor, _at_positions(rule, days)


_ROUNDS = {"DAILY": _daily, "WEEKLY": _weekly, "MONTHLY": _monthly, "YEARLY": _yearly}


def rolled_over(year: int, month: int, day: int) -> date:
    """The 30th of February is a day in March, and the 13th month is next January."""
    return date(year + (month - 1) // 12, (month - 1) % 12 + 1, 1) + timedelta(day - 1)


def _in_month(rule: Rule, first: date, year: int, month: int) -> list[date]:
    if not (rule.weekdays or rule.month_days):
        return [rolled_over(year, month, first.day)]
    start = rolled_over(year, month, 1)
    whole = [start + timedelta(number) for number in range(calendar.monthrange(start.year, start.month)[1])]
    return [
        day
        for day in whole
        if day > first
        and (not rule.weekdays or _is_weekday(rule, day, whole))
        and (not rule.month_days or _is_month_day(rule, day))
    ]


def _is_weekday(rule: Rule, day: date, among: list[date]) -> bool:
    places = (0, (day - among[0]).days // 7 + 1, -((among[-1] - day).days // 7) - 1)
    return any((place, day.weekday()) in rule.weekdays for place in places)


def _is_month_day(rule: Rule, day: date) -> bool:
    return day.day in rule.month_days or day.day - calendar.monthrange(day.year, day.month)[1] - 1 in rule.month_days


def _at_positions(rule: Rule, days: list[date]) -> list[date]:
    if not rule.positions:
        return days
    return [days[place - 1 if place > 0 else place] for place in rule.positions if 0 < abs(place) <= len(days)]
