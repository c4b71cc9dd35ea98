"""The calendar's tables. The guard against overlapping spans is in `guard.py`."""

import uuid
from datetime import datetime, timedelta

from sqlalchemy import JSON, CheckConstraint, Index
from sqlmodel import Field, SQLModel

from calendar_core.rules import Shape
from calendar_core.slots import Want

LIVE_STATUSES = ("requested", "confirmed")


def new_id() -> str:
    return uuid.uuid4().hex


class Booking(SQLModel, table=True):
    __table_args__ = (
        CheckConstraint("end_at > start_at", name="booking_runs_forward"),
        CheckConstraint("length(trim(name)) > 0", name="booking_has_a_name"),
        CheckConstraint(
            "status IN ('requested', 'confirmed', 'cancelled', 'completed', 'no_show')", name="booking_status_is_known"
        ),
        Index("ix_booking_start", "start_at", "id"),
    )

    id: str = Field(default_factory=new_id, primary_key=True)
    reference: str = Field(index=True)
    status: str = "confirmed"
    service: str
    staff: str
    start_at: datetime
    end_at: datetime
    buffer_minutes: int = 0
    gap_after_minutes: int = 0
    gap_minutes: int = 0
    travel_minutes: int = 0
    length_is_set: bool = False  # by staff or an import, so it stays whoever does the work
    name: str
    customer_id: str | None = Field(default=None, index=True)
    source: str = ""
    revision: int = 1
    visit_id: str | None = Field(default=None, index=True)
    series_id: str | None = Field(default=None, index=True)
    series_start_at: datetime | None = None  # where its series would have it, once it has been changed singly
    displaced_by: str = ""  # the blocks, closures or days off that cover it, separated by spaces
    displacement: str | None = Field(default=None, index=True)  # what staff have done about those
    price: str | None = None  # as it was quoted; in a class, for each seat
    address: str | None = None  # the customer's, for a job that is done there
    window_minutes: int = 0  # they were promised an arrival within this long of the start
    recalled_at: datetime | None = None  # when they were told that the service is due again
    session_id: str | None = Field(default=None, index=True)  # of a class
    seats: int = 1
    notes: str = ""
    answers: dict[str, str] = Field(default_factory=dict, sa_type=JSON)
    acknowledged_at: datetime | None = None
    created_at: datetime = Field(index=True)

    @property
    def is_live(self) -> bool:
        return self.status in LIVE_STATUSES

    @property
    def shape(self) -> Shape:
        minutes = int((self.end_at - self.start_at).total_seconds()) // 60
        return Shape(minutes, self.buffer_minutes, self.gap_after_minutes, self.gap_minutes, self.travel_minutes)

    @property
    def sets_out(self) -> datetime:
        return self.start_at - timedelta(minutes=self.travel_minutes)

    def want(self, *staff: str) -> Want:
        """This booking with one of `staff`, or with anyone."""
        if self.session_id:
            return Want(self.service, staff, self.shape, seats=self.seats, any_teacher=staff == (self.staff,))
        return Want(self.service, staff, self.shape, None if self.length_is_set else self.staff, visit=self.visit_id)


class SessionRow(SQLModel, table=True):
    """A session of a class that has had a seat taken, or been changed. See `classes.py`."""

    __tablename__ = "class_session"

    id: str = Field(primary_key=True)  # names its place in the timetable, wherever it has moved since
    service: str
    staff: str = ""
    start_at: datetime = Field(index=True)
    end_at: datetime
    shape: dict[str, int] = Field(default_factory=dict, sa_type=JSON)
    rooms: list[str] = Field(default_factory=list, sa_type=JSON)
    seats: int  # the guard refuses a seat with a higher number
    is_cancelled: bool = False
    by_hand: bool = False
    any_hours: bool = False


class Span(SQLModel, table=True):
    """Time on one resource, claimed by a booking or by a holder: a caller until it expires, or a class's session."""

    __table_args__ = (
        CheckConstraint("end_at > start_at", name="span_runs_forward"),
        CheckConstraint("(booking_id IS NULL) <> (holder IS NULL)", name="span_has_one_owner"),
        Index("ix_span_resource_end", "resource", "end_at"),
    )

    id: int | None = Field(default=None, primary_key=True)
    resource: str
    start_at: datetime
    end_at: datetime = Field(index=True)
    booking_id: str | None = Field(default=None, foreign_key="booking.id", index=True)
    holder: str | None = Field(default=None, index=True)
    expires_at: datetime | None = Field(default=None, index=True)


class Block(SQLModel, table=True):
    """Time off, a meeting or an outside event. It stops new bookings, but may cover existing ones."""

    __table_args__ = (CheckConstraint("end_at > start_at", name="block_runs_forward"),)

    id: str = Field(default_factory=new_id, primary_key=True)
    resource: str
    start_at: datetime
    end_at: datetime = Field(index=True)
    title: str = ""
    source: str = Field(default="staff", index=True)  # "staff", or the outside calendar that it came from
    series_id: str | None = Field(default=None, index=True)
