"""Opening hours as people type them."""

import re
from itertools import pairwise
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer, PlainValidator

from calendar_core.rules import Shift, WeeklyHours

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_CLOCK = re.compile(r"(\d{1,2})(?:[:.h]?(\d{2})(?::00)?)?\s*(?:([ap])\.?\s*(?:m\.?)?)?")
_DASH = re.compile(r"\s*(?:[-\u2010-\u2015\u2212]+|\bto\b|\buntil\b|\btill\b)\s*")
_NAMED = {"noon": "12pm", "midday": "12pm", "midnight": "12am"}
_EXAMPLE = 'write hours like "9am-5:30pm" or "09:00-17:30"'
_NOON, _MIDNIGHT = 12 * 60, 24 * 60


def parse_clock(text: str) -> tuple[int, bool]:
    """Minutes after midnight, and whether the text says which half of the day it means."""
    text = " ".join(text.lower().split())
    match = _CLOCK.fullmatch(_NAMED.get(text, text))
    if match is None:
        raise ValueError(f'"{text}" is not a time of day; {_EXAMPLE}')
    hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
    if minute > 59 or hour * 60 + minute > _MIDNIGHT or (half and not 1 <= hour <= 12):
        raise ValueError(f'"{text}" is not a time of day; {_EXAMPLE}')
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    return hour * 60 + minute, bool(half) or hour > 12 or match[1].startswith("0")


def split_range(text: str) -> list[str]:
    text = " ".join(text.split())  # a long run of spaces would make the pattern slow
    ends = _DASH.split(text.lower())
    if len(ends) != 2:
        raise ValueError(f'"{text}" needs a start and an end; {_EXAMPLE}')
    return ends


def parse_shift(text: str) -> Shift:
    ends = split_range(text)
    (start, start_is_sure), (end, end_is_sure) = parse_clock(ends[0]), parse_clock(ends[1])
    end = end or _MIDNIGHT
    if not end_is_sure and end <= start and end < _NOON:
        end += _NOON  # "9-5"
    if not start_is_sure and start < 7 * 60 and start + _NOON < end and "m" in ends[1]:
        if start >= 5 * 60:
            raise ValueError(f'"{text}" could start in the morning or the evening; add am or pm')
        start += _NOON  # "1-5pm"
    if not start_is_sure and not end_is_sure and start < 7 * 60 and end < _NOON:
        raise ValueError(f'"{text}" could be morning or afternoon; add am or pm')
    if not start_is_sure and not end_is_sure and end - start < 120 and end < 10 * 60:
        raise ValueError(f'"{text}" could end in the morning or the evening; add am or pm')
    if end <= start:
        raise ValueError(f'"{text}" closes before it opens; for a night shift, end at midnight and go on the next day')
    return Shift(start, end)


def parse_shifts(value: Any) -> tuple[Shift, ...]:
    """One day's hours: a list of ranges, or one text with commas between them. Touching ranges are joined."""
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f"hours go in quotes; {_EXAMPLE}")
    ranges = [part.strip() for text in texts for part in re.split(r"[,;&]|\band\b", text)]
    shifts = sorted(parse_shift(text) for text in ranges if text.lower() not in ("", "closed", "off"))
    if any(later.start_minute < earlier.end_minute for earlier, later in pairwise(shifts)):
        raise ValueError("two ranges overlap; make them one range")
    joined: list[Shift] = []
    for shift in shifts:
        touches = joined and joined[-1].end_minute == shift.start_minute
        joined.append(Shift(joined.pop().start_minute, shift.end_minute) if touches else shift)
    return tuple(joined)


def format_shifts(shifts: tuple[Shift, ...]) -> list[str]:
    return ["-".join(f"{minute // 60:02}:{minute % 60:02}" for minute in shift) for shift in shifts]


def written_shifts(shifts: tuple[Shift, ...]) -> str:
    """As an owner would type them: 9am-12pm, 1pm-5:30pm."""
    return ", ".join("-".join(map(written_clock, shift)) for shift in shifts)


def written_clock(minutes: int) -> str:
    hour, minute = divmod(minutes % _MIDNIGHT, 60)
    return f"{hour % 12 or 12}{f':{minute:02}' if minute else ''}{'am' if hour < 12 else 'pm'}"


def _name_days_in_full(week: Any) -> Any:
    if not isinstance(week, dict):
        return week
    named = {}
    for key, shifts in week.items():
        typed = str(key).strip().lower()
        day = next((day for day in WEEKDAYS if len(typed) >= 3 and day.startswith(typed)), None)
        if day is None:
            raise ValueError(f'"{key}" is not a day; use one line for each of {", ".join(WEEKDAYS)}')
        if day in named:
            raise ValueError(f"{day} is there twice; put all its hours on one line")
        named[day] = shifts
    return named


Shifts = Annotated[tuple[Shift, ...], PlainValidator(parse_shifts), PlainSerializer(format_shifts)]
Week = Annotated[dict[str, Shifts], BeforeValidator(_name_days_in_full)]


def by_weekday(week: Week) -> WeeklyHours:
    return {WEEKDAYS.index(day): shifts for day, shifts in week.items()}
