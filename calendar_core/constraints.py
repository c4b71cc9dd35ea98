"""What someone will accept: days and times of day, in the business's zone."""

from dataclasses import dataclass
from datetime import date, time


@dataclass(frozen=True)
class DayRange:
    """Both ends are included; None leaves an end open."""

    first: date | None
    last: date | None

    def __contains__(self, day: date) -> bool:
        return (self.first is None or self.first <= day) and (self.last is None or day <= self.last)


@dataclass(frozen=True)
class TimeWindow:
    """Start times, both ends included; None leaves an end open. Equal ends name one time."""

    first: time | None
    last: time | None

    def __contains__(self, moment: time) -> bool:
        return (self.first is None or self.first <= moment) and (self.last is None or moment <= self.last)


@dataclass(frozen=True)
class Days:
    """Days in any of `ranges` that fall on one of `weekdays` (Monday is 0), less the exclusions. Empty means any."""

    ranges: tuple[DayRange, ...] = ()
    weekdays: tuple[int, ...] = ()
    not_ranges: tuple[DayRange, ...] = ()
    not_weekdays: tuple[int, ...] = ()

    @classmethod
    def on(cls, day: date) -> "Days":
        return cls(ranges=(DayRange(day, day),))

    @property
    def single(self) -> date | None:
        """The day, when exactly one is named."""
        if len(self.ranges) == 1 and self.ranges[0].first == self.ranges[0].last:
            return self.ranges[0].first
        return None

    def __contains__(self, day: date) -> bool:
        return (
            (not self.ranges or any(day in days for days in self.ranges))
            and (not self.weekdays or day.weekday() in self.weekdays)
            and not any(day in days for days in self.not_ranges)
            and day.weekday() not in self.not_weekdays
        )


@dataclass(frozen=True)
class Times:
    """Start times in any of `windows`, less the exclusions. Empty means any."""

    windows: tuple[TimeWindow, ...] = ()
    not_windows: tuple[TimeWindow, ...] = ()

    @classmethod
    def at(cls, moment: time) -> "Times":
        return cls(windows=(TimeWindow(moment, moment),))

    @property
    def single(self) -> time | None:
        """The time, when exactly one is named."""
        if len(self.windows) == 1 and self.windows[0].first == self.windows[0].last:
            return self.windows[0].first
        return None

    def __contains__(self, moment: time) -> bool:
        return (not self.windows or any(moment in window for window in self.windows)) and not any(
            moment in window for window in self.not_windows
        )


ANY_DAY = Days()
ANY_TIME = Times()
