"""The scheduling rules of one business: who does what, for how long, and when."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from typing import NamedTuple
from zoneinfo import ZoneInfo

from calendar_core.constraints import DayRange

# Bounding one appointment with its buffer lets a search read a narrow stretch of an index.
LONGEST_CLAIM = timedelta(hours=16)


class Shift(NamedTuple):
    """A stretch of one day, in minutes after midnight on the wall clock."""

    start_minute: int
    end_minute: int


class Period(NamedTuple):
    """Half-open: one period may start at the instant that another ends."""

    start: datetime
    end: datetime


WeeklyHours = Mapping[int, tuple[Shift, ...]]  # Monday is 0


@dataclass(frozen=True)
class Shape:
    """How an appointment occupies time. During the gap its staff member, but not its room, is free."""

    minutes: int
    buffer_minutes: int = 0
    gap_after_minutes: int = 0
    gap_minutes: int = 0
    travel_minutes: int = 0  # its staff member is on the way, before the start

    def __post_init__(self) -> None:
        claimed = timedelta(minutes=self.travel_minutes + self.minutes + self.buffer_minutes)
        if self.minutes <= 0 or claimed > LONGEST_CLAIM:
            raise ValueError("an appointment with its travel and buffer must last from 1 minute to 16 hours")
        if self.gap_minutes and not 0 < self.gap_after_minutes < self.minutes - self.gap_minutes:
            raise ValueError("a gap must start after the appointment starts, and end before it ends")

    def lasting(self, minutes: int) -> "Shape":
        """The gap goes if the appointment would end inside it."""
        if minutes <= self.gap_after_minutes + self.gap_minutes:
            return replace(self, minutes=minutes, gap_after_minutes=0, gap_minutes=0)
        return replace(self, minutes=minutes)


class Meeting(NamedTuple):
    """One weekly session of a class."""

    weekday: int
    minute: int
    staff: str
    rooms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Service:
    id: str
    shape: Shape
    needs: tuple[tuple[str, ...], ...] = ()  # one room, chair or device from each group
    min_notice_minutes: int | None = None
    horizon_days: int | None = None
    seats: int = 0  # a class has some, and is booked only in the sessions of its timetable
    timetable: tuple[Meeting, ...] = ()


@dataclass(frozen=True)
class Staff:
    id: str
    services: frozenset[str] | None = None  # None: all of them
    hours: WeeklyHours | None = None  # None: the business's
    minutes: Mapping[str, int] = field(default_factory=dict)  # own length for a service
    special_hours: Mapping[date, tuple[Shift, ...]] = field(default_factory=dict)
    time_off: tuple[DayRange, ...] = ()

    def does(self, service: str) -> bool:
        return self.services is None or service in self.services


@dataclass(frozen=True)
class Rules:
    zone: ZoneInfo
    hours: WeeklyHours
    services: Mapping[str, Service]
    staff: Mapping[str, Staff]
    closures: tuple[DayRange, ...] = ()
    slot_minutes: int = 15
    min_notice_minutes: int = 0
    horizon_days: int = 90

    @cached_property
    def classes(self) -> tuple[Service, ...]:
        return tuple(service for service in self.services.values() if service.seats)

    def local_date(self, instant: datetime) -> date:
        return instant.astimezone(self.zone).date()

    def instant(self, day: date, minute: int = 0) -> datetime:
        """A skipped wall time counts on from before the change (2:30 is 3:30); a doubled one is the first."""
        wall = datetime.combine(day, time(), self.zone) + timedelta(minutes=minute)
        return wall.astimezone(UTC)

    def at(self, day: date, moment: time) -> datetime:
        return self.instant(day, moment.hour * 60 + moment.minute)

    def whole_days(self, first: date, last: date) -> Period:
        return Period(self.instant(first), self.instant(last + timedelta(days=1)))

    def is_closure(self, day: date) -> bool:
        return any(day in closure for closure in self.closures)

    def open_shifts(self, day: date) -> tuple[Shift, ...]:
        return () if self.is_closure(day) else self.hours.get(day.weekday(), ())

    def is_open(self, instant: datetime) -> bool:
        day = self.local_date(instant)
        return any(period.start <= instant < period.end for period in self.periods(day, self.open_shifts(day)))

    def working_shifts(self, staff: Staff, day: date) -> tuple[Shift, ...]:
        """Weekly hours count only while the business is open. Hours set for one date count as they are."""
        if self.is_closure(day) or any(day in away for away in staff.time_off):
            return ()
        if day in staff.special_hours:
            return staff.special_hours[day]
        if staff.hours is None:
            return self.open_shifts(day)
        overlaps = (
            Shift(max(own.start_minute, shared.start_minute), min(own.end_minute, shared.end_minute))
            for own in staff.hours.get(day.weekday(), ())
            for shared in self.open_shifts(day)
        )
        return tuple(shift for shift in overlaps if shift.start_minute < shift.end_minute)

    def periods(self, day: date, shifts: tuple[Shift, ...]) -> list[Period]:
        return [Period(self.instant(day, start), self.instant(day, end)) for start, end in shifts]

    def usual_shape(self, service: str, staff: str) -> Shape | None:
        """None for a service that is no longer offered."""
        if service not in self.services:
            return None
        shape = self.services[service].shape
        own = self.staff[staff].minutes.get(service) if staff in self.staff else None
        return shape.lasting(own) if own else shape

    def notice_for(self, service: Service) -> timedelta:
        own = service.min_notice_minutes
        return timedelta(minutes=self.min_notice_minutes if own is None else own)

    def last_day_for(self, service: Service, now: datetime) -> date:
        own = service.horizon_days
        return self.local_date(now) + timedelta(days=self.horizon_days if own is None else own)
