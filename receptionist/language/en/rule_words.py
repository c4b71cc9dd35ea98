"""A recurrence rule in words that can be both spoken and written."""

import calendar
from collections.abc import Iterable

from receptionist.language.en.spoken import number, ordinal
from receptionist.language.phrasing import CODES, rule_parts

_UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}


def names_its_days(rule: str) -> bool:
    """If not, only its first date can say on which days the rule falls."""
    parts = rule_parts(rule)
    return parts.get("FREQ") == "DAILY" or bool(parts.keys() & {"BYDAY", "BYMONTHDAY", "BYYEARDAY"})


def describe_rule(rule: str) -> str:
    """How often a valid daily to yearly rule repeats. Its COUNT and UNTIL are left to the caller."""
    parts = rule_parts(rule)
    if parts.get("FREQ") not in _UNITS:
        raise ValueError(f"Only a daily, weekly, monthly or yearly rule can be described, not {rule!r}")
    words = _days(parts, _UNITS[parts["FREQ"]], int(parts.get("INTERVAL", 1)))
    if months := _numbers(parts, "BYMONTH"):
        words += f" in {_listed(calendar.month_name[month] for month in months)}"
    if weeks := _numbers(parts, "BYWEEKNO"):
        words += f" in the {_listed(map(_place, weeks))} week of the year"
    if hours := _numbers(parts, "BYHOUR"):
        minutes = _numbers(parts, "BYMINUTE") or [0]
        words += f" at {_listed(_clock(hour, minute) for hour in hours for minute in minutes)}"
    elif minutes := _numbers(parts, "BYMINUTE"):
        words += f" at {_listed(map(str, minutes))} minutes past the hour"
    return words


def _days(parts: dict[str, str], unit: str, interval: int) -> str:
    every = {1: "every", 2: "every other"}.get(interval)
    period = f"{every} {unit}" if every else f"every {number(interval) if interval < 100 else interval} {unit}s"
    codes = parts["BYDAY"].split(",") if "BYDAY" in parts else []
    names = [_weekday(code) for code in codes]
    if set(codes) == set(CODES[:5]):
        names = ["weekday"]
    dates = _numbers(parts, "BYMONTHDAY") or _numbers(parts, "BYYEARDAY")
    if positions := _numbers(parts, "BYSETPOS"):
        among = _listed(names, "or") or "day"
        among += f" among the {_listed(map(_place, dates))}" if dates else ""
        return f"{period} on the {_listed(map(_place, positions))} {among}"
    if dates:
        day = " day" if min(dates) < 0 or "BYYEARDAY" in parts else ""
        falling = f" when it is a {_listed(names, 'or')}" if names else ""
        return f"{period} on the {_listed(map(_place, dates))}{day}{falling}"
    if not codes:
        return period
    if any(code not in CODES for code in codes):
        return f"on the {_listed(names)} of {period}"
    if interval == 1 and unit in ("day", "week") and len(set(codes)) >= 6:
        return " but ".join(["every day", *(_weekday(code) for code in CODES if code not in codes)])
    if interval == 1 or (every and unit == "week"):
        return f"{every} {_listed(names)}"
    return f"{period} on {_listed(f'{name}s' for name in names)}"


def _numbers(parts: dict[str, str], key: str) -> list[int]:
    return [int(value) for value in parts[key].split(",")] if key in parts else []


def _weekday(code: str) -> str:
    name = calendar.day_name[CODES.index(code[-2:])]
    return f"{_place(int(code[:-2]))} {name}" if code[:-2] else name


def _place(position: int) -> str:
    if position < 0:
        return "last" if position == -1 else f"{_place(-position)} to last"
    hundreds, rest = divmod(position, 100)
    if not hundreds:
        return ordinal(rest)
    return f"{number(hundreds)} hundred{f' and {ordinal(rest)}' if rest else 'th'}"


def _clock(hour: int, minute: int) -> str:
    return f"{hour % 12 or 12}:{minute:02} {'PM' if hour >= 12 else 'AM'}"


def _listed(items: Iterable[str], last: str = "and") -> str:
    words = list(items)
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
