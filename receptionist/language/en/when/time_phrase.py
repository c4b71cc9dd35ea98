"""What one mention of a time says, and how its half of the day is settled."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time
from typing import Literal

from calendar_core.constraints import TimeWindow
from receptionist.language.meaning import Context

Half = Literal["am", "pm", "night"]
_NOON = 12 * 60
_MINUTES_A_DAY = 24 * 60


@dataclass(frozen=True)
class Reading:
    """A clock reading as it was said. "Quarter to five" is hour 5, minute -15."""

    hour: int
    minute: int = 0
    half: Half | None = None
    sure: bool = True  # False for a bare number, which needs its neighbours to show that it is a time

    @property
    def possible(self) -> bool:
        return self.hour <= 24 and self.minute < 60

    @property
    def is_open_to_either_half(self) -> bool:
        return self.half is None and 1 <= self.hour <= 12

    def minutes_in(self, half: Half | None) -> int:
        hour = self.hour
        if 1 <= hour <= 12:
            is_pm = half == "pm" or (half == "night" and 4 < hour < 12)
            hour = hour % 12 + (12 if is_pm else 0)
        return (hour * 60 + self.minute) % _MINUTES_A_DAY


@dataclass(frozen=True)
class TimePhrase:
    """One time (`first` is `last`), a window between readings, or a named `window` such as the morning."""

    first: Reading | None = None
    last: Reading | None = None
    window: TimeWindow | None = None
    half: Half | None = None  # what a named window implies for the bare hours near it
    day: date | None = None  # "in an hour" also says which day

    @property
    def point(self) -> Reading | None:
        return self.first if self.first is self.last else None

    @property
    def possible(self) -> bool:
        return all(reading.possible for reading in (self.first, self.last) if reading)


def at(reading: Reading) -> TimePhrase:
    return TimePhrase(reading, reading)


def exactly(moment: time) -> Reading:
    return Reading(moment.hour, moment.minute, "pm" if moment.hour >= 12 else "am")


def settle(phrase: TimePhrase, hint: Half | None, day: date | None, context: Context) -> TimeWindow:
    if phrase.window:
        return phrase.window
    first, last = phrase.first, phrase.last
    if first and last and first is not last:
        start, end = _settle_range(first, last, hint, day, context)
        return TimeWindow(_clock(start), _clock(end) if end >= start else None)
    start_at, end_at = (_clock(_minutes(each, hint, day, context)) if each else None for each in (first, last))
    return TimeWindow(start_at, end_at)


def _settle_range(
    first: Reading, last: Reading, hint: Half | None, day: date | None, context: Context
) -> tuple[int, int]:
    """An end that lacks its am or pm takes the one that makes the shortest window."""
    if first.is_open_to_either_half and not last.is_open_to_either_half:
        end = last.minutes_in(last.half)
        return min(_both(first), key=lambda start: (end - start) % _MINUTES_A_DAY), end
    start = _minutes(first, hint, day, context)
    if not last.is_open_to_either_half:
        return start, last.minutes_in(last.half)
    if first.is_open_to_either_half and start >= _NOON and max(_both(last)) < start and hint != "night":
        start -= _NOON  # "seven to three"
    return start, min(_both(last), key=lambda end: (end - start) % _MINUTES_A_DAY)


def _both(reading: Reading) -> tuple[int, int]:
    return reading.minutes_in("am"), reading.minutes_in("pm")


def _minutes(reading: Reading, hint: Half | None, day: date | None, context: Context) -> int:
    if reading.half is None and reading.hour == 12 and hint == "am":
        hint = "pm"  # "in the morning, about twelve thirty"
    if not reading.is_open_to_either_half or hint:
        return reading.minutes_in(reading.half or hint)
    morning, afternoon = _both(reading)
    usual = morning if 8 <= reading.hour <= 11 else afternoon
    other = morning + afternoon - usual
    offered = {start.hour * 60 + start.minute for start in context.offered}
    if usual in offered or other in offered:
        return usual if usual in offered else other
    day = day or context.pending_date
    hours = context.hours.get(day.weekday(), ()) if day else ()
    hours = hours or tuple(period for periods in context.hours.values() for period in periods)
    is_open = _is_open(usual, hours), _is_open(other, hours)
    if is_open[0] != is_open[1]:
        return usual if is_open[0] else other
    if day == context.now.date() and all(is_open) and usual < context.now.hour * 60 + context.now.minute < other:
        return other
    return usual


def _is_open(minutes: int, hours: Sequence[tuple[time, time]]) -> bool:
    moment = _clock(minutes)
    return any(opens <= moment and (moment <= closes or closes <= opens) for opens, closes in hours)


def _clock(minutes: int) -> time:
    return time(*divmod(minutes, 60))
