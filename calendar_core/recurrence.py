"""RFC 5545 recurrence rules: a checked subset, expanded on the wall clock within bounds."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import MAXYEAR, UTC, date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr

MAX_RULE_LENGTH = 500
_MAX_POSITIONS = 12
_FREQUENCIES = ("DAILY", "WEEKLY", "MONTHLY", "YEARLY")
_WEEKDAY = "MO|TU|WE|TH|FR|SA|SU"
# Where the range reaches below zero, values count from the end, and zero means nothing.
_RANGES = {
    "INTERVAL": (1, 1000),
    "COUNT": (1, 100_000),
    "BYMONTH": (1, 12),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYSETPOS": (-366, 366),
    "BYHOUR": (0, 23),
    "BYMINUTE": (0, 59),
}
_ONLY_WITH = {"BYWEEKNO": ("YEARLY",), "BYYEARDAY": ("YEARLY",), "BYMONTHDAY": ("DAILY", "MONTHLY", "YEARLY")}

Fault = Literal["bad_rule", "no_dates", "series_too_long"]


class RuleError(ValueError):
    """The message names the part of the rule, or the bound, that is at fault."""

    def __init__(self, message: str, reason: Fault = "bad_rule") -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True)
class Bounds:
    """A rule that ends beyond `dates` or `days` is refused. An endless one stops at `dates` or `endless_days`."""

    dates: int
    days: int
    endless_days: int


def expand(rule: str, start: datetime, zone: ZoneInfo, bounds: Bounds) -> list[datetime]:
    """The rule's instants from `start` on, in UTC. `start` is among them only if it fits the rule."""
    parts = _parse(rule)
    first = start.astimezone(zone).replace(tzinfo=None)
    count = int(parts.pop("COUNT", 0))
    until = _until(parts.pop("UNTIL"), zone) if "UNTIL" in parts else None
    endless = not count and until is None
    last_day = first.date() + timedelta(days=bounds.endless_days if endless else bounds.days)
    too_long = RuleError(f"A series may have at most {bounds.dates} dates in {bounds.days} days.", "series_too_long")
    found: set[datetime] = set()
    for wall in _wall_times(parts, first, last_day):
        instant = on_the_clock(wall, zone)
        if until and instant > until:
            break
        if wall.date() > last_day or len(found) == bounds.dates:
            if endless or not found:
                break
            raise too_long
        found.add(instant)
        if len(found) == count:
            break
    if not found:
        raise RuleError(f"The rule gives no date from {first.date()} to its end or {last_day}.", "no_dates")
    if len(found) < count:
        raise too_long
    return sorted(found)


def on_the_clock(wall: datetime, zone: ZoneInfo) -> datetime:
    """A skipped wall time counts on from before the change (2:30 is 3:30); a doubled one is the first."""
    return wall.replace(tzinfo=zone, fold=0).astimezone(UTC)


def follow(instant: datetime, old: datetime, new: datetime, zone: ZoneInfo) -> datetime:
    """Where `instant` goes when another of its series moves from `old` to `new`: as many days on, at the new time."""
    if instant == old:
        return new.astimezone(UTC)
    day = instant.astimezone(zone).date() + (new.astimezone(zone).date() - old.astimezone(zone).date())
    return on_the_clock(datetime.combine(day, new.astimezone(zone).time()), zone)


def _parse(rule: str) -> dict[str, str]:
    if len(rule) > MAX_RULE_LENGTH:
        raise RuleError(f"A rule may have at most {MAX_RULE_LENGTH} characters.")
    parts: dict[str, str] = {}
    for part in filter(None, "".join(rule.upper().split()).removeprefix("RRULE:").split(";")):
        name, _, value = part.partition("=")
        if name in parts:
            raise RuleError(f"{name} is given twice.")
        _check_value(name, value)
        parts[name] = value
    _check_together(parts)
    return parts


def _check_value(name: str, value: str) -> None:
    if name == "FREQ":
        if value not in _FREQUENCIES:
            raise RuleError(f"FREQ={value} is not supported; use {', '.join(_FREQUENCIES)}.")
    elif name in _RANGES:
        low, high = _RANGES[name]
        for item in value.split(",") if name.startswith("BY") else [value]:
            if not re.fullmatch(r"[+-]?[0-9]+", item) or not low <= int(item) <= high or (low and not int(item)):
                raise RuleError(f"{name} takes whole numbers from {low} to {high}{', but not 0' if low < 0 else ''}.")
    elif name == "BYDAY":
        if not all(re.fullmatch(rf"([+-]?(0?[1-9]|[1-4][0-9]|5[0-3]))?({_WEEKDAY})", day) for day in value.split(",")):
            raise RuleError("BYDAY takes days such as TU, 1MO or -1FR.")
    elif name == "WKST":
        if not re.fullmatch(_WEEKDAY, value):
            raise RuleError("WKST takes a day such as MO.")
    elif name != "UNTIL":
        raise RuleError(f"{name} is not supported in a rule.")


def _check_together(parts: dict[str, str]) -> None:
    if "FREQ" not in parts:
        raise RuleError("FREQ is required.")
    frequency = parts["FREQ"]
    if "COUNT" in parts and "UNTIL" in parts:
        raise RuleError("Give COUNT or UNTIL, not both.")
    for name, frequencies in _ONLY_WITH.items():
        if name in parts and frequency not in frequencies:
            raise RuleError(f"{name} cannot be used with FREQ={frequency}.")
    if "BYSETPOS" in parts and sum(name.startswith("BY") for name in parts) == 1:
        raise RuleError("BYSETPOS needs another BY part to choose from.")
    if parts.get("BYSETPOS", "").count(",") >= _MAX_POSITIONS:
        raise RuleError(f"BYSETPOS takes at most {_MAX_POSITIONS} positions.")
    numbers = [int(day[:-2] or 0) for day in parts.get("BYDAY", "").split(",")]
    if not any(numbers):
        return
    if frequency in ("DAILY", "WEEKLY") or "BYWEEKNO" in parts:
        raise RuleError("A numbered BYDAY needs FREQ=MONTHLY, or FREQ=YEARLY without BYWEEKNO.")
    if not all(numbers):  # dateutil would take the days that fit both kinds, and the RFC those that fit either
        raise RuleError("BYDAY with both numbered and plain days is not supported.")
    if (frequency == "MONTHLY" or "BYMONTH" in parts) and max(map(abs, numbers)) > 5:
        raise RuleError("BYDAY counts to at most 5 within a month.")


def _until(text: str, zone: ZoneInfo) -> datetime:
    """A bare date includes that whole day, and a time without Z is local."""
    if re.fullmatch(r"[0-9]{8}(T[0-9]{6}Z?)?", text):
        with suppress(ValueError):
            moment = (
                datetime.fromisoformat(text) if "T" in text else datetime.combine(date.fromisoformat(text), time.max)
            )
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    raise RuleError("UNTIL takes a date such as 20270630, or a time such as 20270630T170000Z.")


def _wall_times(parts: dict[str, str], first: datetime, last_day: date) -> Iterator[datetime]:
    """Exact up to `last_day`; anything later says only that the rule goes on.

    dateutil hunts for a next match until the year 9999, whatever UNTIL says, which takes seconds for
    30 February. So the rule runs in the last stretch of years that has the same calendar as ours.
    """
    ahead = _years_to_last_twin(range(first.year - 1, last_day.year + 2))
    text = ";".join(f"{name}={value}" for name, value in parts.items())

    try:
        for wall in rrulestr(text, dtstart=first.replace(year=first.year + ahead)):
            year = wall.year - ahead
            yield wall.replace(year=year) if year <= last_day.year else datetime.combine(date(year, 1, 1), time())
    except ValueError:  # a week that ends after 9999
        return
    except IndexError:
        raise RuleError("BYDAY counts past the end of the year.") from None


def _years_to_last_twin(years: range) -> int:
    def layout(year: int) -> tuple[int, bool]:
        return date(year, 1, 1).weekday(), calendar.isleap(year)

    shifts = range(MAXYEAR - years[-1], -1, -1)
    return next(shift for shift in shifts if all(layout(year) == layout(year + shift) for year in years))
