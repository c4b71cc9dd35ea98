"""Booking, moving, cancelling and listing."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import date, datetime
from itertools import zip_longest
from typing import Self

from pydantic import Field
from sqlalchemy import or_
from sqlmodel import col, select

from calendar_core.diary import Entry
from calendar_core.rules import Shape
from calendar_core.slots import Refusal, Want
from calendar_core.tables import LIVE_STATUSES, Booking
from receptionist.business.places import StreetAddress
from receptionist.events import Booked, Cancelled, Moved
from receptionist.store import customers
from receptionist.store.tables import Customer
from receptionist.tools import requests
from receptionist.tools.access import check_caps, check_change, own_bookings, visible
from receptionist.tools.availability import MAX_VISIT_PARTS, Part, Seats, check_seats, wants_of
from receptionist.tools.context import (
    E164,
    Arguments,
    Id,
    Instant,
    Note,
    PersonName,
    Refused,
    ServiceKey,
    ToolContext,
    tool,
)
from receptionist.tools.customers import CustomerDetails, ensure_customer
from receptionist.tools.inbox import Kind, LeaveForStaff, leave_for_staff
from receptionist.tools.particulars import check_particulars, fill_in, note_gaps
from receptionist.tools.policy import check_services

ALTERNATIVES = 5
_NAMING = {
    "taken": "{} is not free then.",
    "blocked": "{}'s time is blocked then.",
    "staff_off": "{} is not working then.",
    "not_offered": "{} does not do this service.",
}


class NextPart(Arguments):
    """A further appointment of the same visit."""

    service: ServiceKey
    staff: Id | None = None
    name: PersonName | None = None  # when it is for someone else on the same phone


class BookAppointment(Arguments):
    service: ServiceKey
    start: Instant
    staff: Id | None = None
    seats: Seats = 1  # in a class
    customer: CustomerDetails
    then: tuple[NextPart, ...] = Field((), max_length=MAX_VISIT_PARTS - 1)
    notes: Note = ""
    answers: dict[PersonName, Note] = Field(default_factory=dict, max_length=50)  # to intake questions, by label
    says_returning: bool | None = None
    address: StreetAddress | None = None
    quoted: tuple[str | None, ...] = ()  # the price of each part, where the customer has been told it
    override: bool = False
    notify: bool = True


class _Change(Arguments):
    booking_id: Id
    along_with: tuple[Id, ...] = Field((), max_length=MAX_VISIT_PARTS - 1)  # the rest of its visit
    notify: bool = True

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.booking_id, *self.along_with)


class RescheduleBooking(_Change):
    start: Instant
    staff: tuple[Id, ...] = ()  # one for each booking; empty keeps their own
    service: ServiceKey | None = None  # for the first booking, in place of its own
    override: bool = False


class CancelBooking(_Change):
    pass


class ListBookings(Arguments):
    first_day: date | None = None
    last_day: date | None = None
    statuses: tuple[str, ...] = ()
    upcoming: bool = False  # live, and not over yet
    phone: E164 | None = None
    staff: Id | None = None
    after: tuple[Instant, str] | None = None  # the start and id of the previous page's last booking
    latest_first: bool = False
    limit: int = Field(100, ge=1, le=5000)


@dataclass(frozen=True)
class Before:
    """A booking as it was, for its history and for an undo."""

    start_at: datetime
    staff: str
    service: str
    shape: Shape
    length_is_set: bool
    series_start_at: datetime | None
    acknowledged_at: datetime | None
    displaced_by: str
    displacement: str | None
    price: str | None = None
    window_minutes: int = 0
    seats: int = 1
    session_id: str | None = None

    @classmethod
    def of(cls, booking: Booking) -> Self:
        return cls(*(getattr(booking, each.name) for each in fields(cls)))

    def restore(self, booking: Booking) -> None:
        """All but its place, which only the diary can give back."""
        for name in ("length_is_set", "series_start_at", "acknowledged_at", "displaced_by", "displacement"):
            setattr(booking, name, getattr(self, name))
        booking.price, booking.window_minutes = self.price, self.window_minutes

    def moved(self, booking: Booking, notify: bool, is_undo: bool = False) -> Moved:
        return Moved(
            booking_id=booking.id,
            revision=booking.revision,
            notify=notify,
            old_start=self.start_at,
            old_staff=self.staff,
            was=asdict(self),
            is_undo=is_undo,
        )


@tool
def book_appointment(context: ToolContext, arguments: BookAppointment) -> list[Booking] | Refused:
    """Book a visit whole, or not at all."""
    bookings = place_visit(context, arguments, arguments.start)
    if not isinstance(bookings, Refused):
        requests.review_new(context, bookings)
    return bookings


def place_visit(
    context: ToolContext,
    arguments: BookAppointment,
    start: datetime,
    *,
    series_id: str | None = None,
    later: bool = False,
) -> list[Booking] | Refused:
    """`later` marks a series' further dates, which the horizon and the caps do not bind. Call `review_new` next."""
    if arguments.override and context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()
    details = arguments.customer
    parts = [NextPart(service=arguments.service, staff=arguments.staff), *arguments.then]
    if not later and (refused := check_caps(context, details.phone) or _check_policy(context, arguments, parts)):
        return refused
    if refused := check_particulars(context, [part.service for part in parts], arguments.address, arguments.override):
        return refused
    wants = [Want(part.service, (part.staff,) if part.staff else ()) for part in parts]
    wants[0] = replace(wants[0], seats=arguments.seats if arguments.seats > 1 else None)
    entries = [Entry(want, part.name or details.name) for want, part in zip(wants, parts, strict=True)]
    source, notify = context.actor.source, tells_the_customer(context, arguments.notify)
    bookings = context.diary.book(entries, start, source=source, override=arguments.override, any_distance=later)
    if isinstance(bookings, Refusal):
        return _with_alternatives(context, bookings, wants, start)
    for booking, quoted in zip_longest(bookings, arguments.quoted[: len(bookings)]):
        fill_in(context.business, booking, arguments.address, quoted)
    for booking, part in zip(bookings, parts, strict=True):
        other = {"name": part.name, "dependant": True} if part.name else {}
        customer = ensure_customer(context, details.model_copy(update=other))
        booking.customer_id, booking.name, booking.series_id = customer.id, customer.name, series_id
        booking.notes, booking.answers = arguments.notes, dict(arguments.answers)
        context.record(Booked(booking_id=booking.id, revision=booking.revision, notify=notify))
    for booking in () if later else bookings:
        note_gaps(context, booking, details.phone)
    if details.name_unsure and not later:
        _leave(context, "unsure_name", "The name on this booking may have been misheard. Please check it.", bookings[0])
    return bookings


@tool
def reschedule_booking(context: ToolContext, arguments: RescheduleBooking) -> list[Booking] | Refused:
    """A refused move keeps the old time."""
    if arguments.override and context.actor.is_customer:
        return Refused("not_allowed")
    bookings = _changeable(context, arguments)
    if isinstance(bookings, Refused):
        return bookings
    befores = [Before.of(booking) for booking in bookings]
    people = arguments.staff or tuple(booking.staff for booking in bookings)
    if len(people) != len(bookings):
        return Refused("unknown_staff")
    services = [arguments.service or bookings[0].service, *(booking.service for booking in bookings[1:])]
    same_place = arguments.start == bookings[0].start_at and list(people) == [before.staff for before in befores]
    if same_place and services[0] == bookings[0].service:
        return bookings
    if arguments.service and (refused := check_services(context, [arguments.service], bookings[0].name)):
        return refused
    if services[0] != bookings[0].service and (
        refused := check_particulars(context, services[:1], bookings[0].address)
    ):
        return refused
    wants = wants_of([Part(service=s, staff=(staff,)) for s, staff in zip(services, people, strict=True)], bookings)
    if not arguments.staff:  # a seat goes to whoever teaches the new session
        classes = {each.id for each in context.business.rules.classes}
        wants = [replace(want, any_teacher=want.service in classes) for want in wants]
    places = requests.confirmed_places(context, bookings)
    if refusal := context.diary.move(bookings, arguments.start, wants, override=arguments.override):
        return _with_alternatives(context, refusal, wants, arguments.start, bookings)
    requests.review_move(context, bookings, places)
    record_moves(context, bookings, befores, arguments.notify)
    return bookings


@tool
def cancel_booking(context: ToolContext, arguments: CancelBooking) -> list[Booking] | Refused:
    bookings = _changeable(context, arguments)
    if isinstance(bookings, Refused):
        return bookings
    return cancel_all(context, bookings, arguments.notify)


@tool
def list_bookings(context: ToolContext, arguments: ListBookings) -> list[Booking]:
    """By start. Callers get only their own."""
    rules = context.business.rules
    query = select(Booking).where(visible(context)).limit(arguments.limit)
    if arguments.first_day:
        query = query.where(Booking.start_at >= rules.instant(arguments.first_day))
    if arguments.last_day:
        query = query.where(Booking.start_at < rules.instant(arguments.last_day, 24 * 60))
    if arguments.statuses:
        query = query.where(col(Booking.status).in_(arguments.statuses))
    if arguments.upcoming:
        query = query.where(col(Booking.status).in_(LIVE_STATUSES), Booking.end_at > context.work.now)
    if arguments.phone:
        query = query.where(col(Booking.customer_id).in_(select(Customer.id).where(Customer.phone == arguments.phone)))
    if arguments.staff:
        query = query.where(Booking.staff == arguments.staff)
    start, identity = col(Booking.start_at), col(Booking.id)
    if arguments.after:
        last_start, last_id = arguments.after
        query = query.where(start >= last_start, or_(start > last_start, identity > last_id))
    order = (start.desc(), identity.desc()) if arguments.latest_first else (start.asc(), identity.asc())
    return list(context.work.session.exec(query.order_by(*order)))


def record_moves(
    context: ToolContext, bookings: Sequence[Booking], befores: Sequence[Before], notify: bool, singly: bool = True
) -> None:
    """A date of a series that is moved `singly` is left alone when the rest move later."""
    for booking, before in zip(bookings, befores, strict=True):
        if booking.service != before.service:
            fill_in(context.business, booking, booking.address)
        if singly and booking.series_id and (booking.start_at, booking.staff) != (before.start_at, before.staff):
            booking.series_start_at = before.series_start_at or before.start_at
        context.record(before.moved(booking, tells_the_customer(context, notify)))


def cancel_all(context: ToolContext, bookings: list[Booking], notify: bool) -> list[Booking]:
    """A request cannot be restored, since what it asked of staff goes with it."""
    notify = tells_the_customer(context, notify)
    for booking in bookings:
        was = asdict(Before.of(booking)) if booking.status == "confirmed" else {}
        context.diary.cancel(booking)
        context.record(Cancelled(booking_id=booking.id, revision=booking.revision, notify=notify, was=was))
    return bookings


def refused_by(context: ToolContext, refusal: Refusal) -> Refused:
    """Staff at the desk are told who, or which room, is in the way."""
    words = _NAMING.get(refusal.reason) if refusal.resource and context.actor.source == "dashboard" else None
    detail = words.format(context.business.resource_name(refusal.resource or "", numbered=False)) if words else ""
    return Refused(refusal.reason, detail=detail)


def _changeable(context: ToolContext, change: _Change) -> list[Booking] | Refused:
    context.diary.begin_write()
    bookings = own_bookings(context, change.ids)
    if isinstance(bookings, Refused):
        return bookings
    return check_change(context, bookings) or bookings


def tells_the_customer(context: ToolContext, asked_to: bool) -> bool:
    """The number on file hears of every change that a customer makes, whoever they claimed to be."""
    return not context.actor.rehearsal and (asked_to or context.actor.is_customer)


def _with_alternatives(
    context: ToolContext, refusal: Refusal, wants: Sequence[Want], start: datetime, moving: Sequence[Booking] = ()
) -> Refused:
    nearest = context.diary.availability(moving).nearest(wants, start, limit=ALTERNATIVES)
    return replace(refused_by(context, refusal), alternatives=tuple(nearest))


def _check_policy(context: ToolContext, arguments: BookAppointment, parts: Sequence[NextPart]) -> Refused | None:
    refusals = (
        check_services(context, [part.service], part.name or arguments.customer.name, arguments.says_returning)
        for part in parts
    )
    return check_seats(context, arguments.seats) or next(filter(None, refusals), None)


def _leave(context: ToolContext, kind: Kind, text: str, booking: Booking) -> None:
    customer = customers.customer_of(context.work, booking)
    phone = customer.phone if customer else None
    leave_for_staff(context, LeaveForStaff(kind=kind, text=text, name=booking.name, phone=phone, booking_id=booking.id))
