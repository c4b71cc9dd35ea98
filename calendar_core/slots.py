"""What is asked of the calendar, and its two kinds of answer: slots or a refusal."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from calendar_core.rules import Shape

Reason = Literal[
    "unknown_service",
    "unknown_staff",
    "not_offered",  # nobody who was asked for does this service
    "past",
    "too_soon",
    "too_far",
    "closed",
    "outside_hours",
    "staff_off",
    "off_grid",
    "blocked",  # time off, a meeting or an outside calendar
    "taken",
    "no_session",  # of that class, then
    "full",
    "not_a_class",  # several seats were asked for
    "not_live",
    "name_required",
]


@dataclass(frozen=True)
class Refusal:
    reason: Reason
    resource: str | None = field(default=None, compare=False)  # the one person or room that it is about


@dataclass(frozen=True)
class Want:
    service: str
    staff: tuple[str, ...] = ()  # those who would do, best first; empty means anyone
    shape: Shape | None = None  # a booking that moves keeps its own
    shape_with: str | None = None  # whose usual length that is; a colleague who needs another takes theirs
    seats: int | None = None  # in a class, where None means one
    any_teacher: bool = False  # `staff` is only who has the class now
    visit: str | None = None  # of a part that is booked already, whose travel hangs on where the other parts are


SEAT = "seat:"


def seat_resource(session_id: str, number: int) -> str:
    """The guard reads the number and the session from this name."""
    return f"{SEAT}{number:03}:{session_id}"


class Claim(NamedTuple):
    resource: str
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Slot:
    service: str
    staff: str
    start: datetime
    shape: Shape
    rooms: tuple[str, ...] = ()
    session: str | None = None  # of a class, which has the teacher and the rooms already
    seats: tuple[int, ...] = ()  # their numbers

    @property
    def end(self) -> datetime:
        return self.start + timedelta(minutes=self.shape.minutes)

    @property
    def sets_out(self) -> datetime:
        return self.start - timedelta(minutes=self.shape.travel_minutes)

    @property
    def free_again(self) -> datetime:
        return self.end + timedelta(minutes=self.shape.buffer_minutes)

    def claims(self) -> list[Claim]:
        if self.session:
            return [Claim(seat_resource(self.session, number), self.start, self.end) for number in self.seats]
        rooms = [Claim(room, self.start, self.free_again) for room in self.rooms]
        if not self.shape.gap_minutes:
            return [Claim(self.staff, self.sets_out, self.free_again), *rooms]
        gap_start = self.start + timedelta(minutes=self.shape.gap_after_minutes)
        gap_end = gap_start + timedelta(minutes=self.shape.gap_minutes)
        return [Claim(self.staff, self.sets_out, gap_start), Claim(self.staff, gap_end, self.free_again), *rooms]


# One or more slots, each starting when the one before it and its buffer are over.
Visit = tuple[Slot, ...]
