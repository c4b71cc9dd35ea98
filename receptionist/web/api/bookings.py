"""Bookings and availability."""

from datetime import UTC, datetime
from typing import Annotated, TypeVar

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from calendar_core.constraints import Days
from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.business.places import StreetAddress
from receptionist.business.variants import base_of
from receptionist.tools import bookings as tools
from receptionist.tools.availability import MAX_VISIT_PARTS, CheckAvailability, Part, Seats, check_availability
from receptionist.tools.classes import ChangeSeats, change_seats
from receptionist.tools.context import Email, Id, Note, PersonName, Refused, ToolContext
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.house_calls import ChangeAddress, OnMyWay, change_address, say_on_my_way
from receptionist.tools.requests import DecideRequest, decide_request
from receptionist.tools.visits import ChangeBooking, change_booking
from receptionist.web.api.access import API_ACTOR
from receptionist.web.api.errors import ApiError
from receptionist.web.api.idempotency import IdempotencyKey, made_earlier, remember
from receptionist.web.api.shapes import (
    Body,
    BookingOut,
    LocalDate,
    PhoneText,
    SlotOut,
    Start,
    Status,
    bookings_out,
    phone_in,
    service_in,
    slot_out,
)
from receptionist.web.backend import BackendDep

router = APIRouter()
T = TypeVar("T")

_STATUS_OF_REFUSAL = {"not_found": 404, "unknown_service": 422, "unknown_staff": 422, "not_a_class": 422}


class CustomerIn(Body):
    name: PersonName
    phone: PhoneText | None = None
    email: Email | None = None


class ServiceIn(Body):
    service: Id
    variant: Id | None = None
    add_ons: list[Id] = Field([], max_length=6)

    def key(self, business: Business) -> str:
        return service_in(business, self.service, self.variant, self.add_ons)


class NextPartIn(ServiceIn):
    staff: Id | None = None
    name: PersonName | None = None

    def part(self, business: Business) -> tools.NextPart:
        return tools.NextPart(service=self.key(business), staff=self.staff, name=self.name)


class Arrival(Body):
    minutes: int | None = Field(None, ge=1, le=240)


class Decision(Body):
    approved: bool


class SeatCount(Body):
    seats: Seats
    notify: bool = True


class Options(Body):
    variant: Id | None = None
    add_ons: list[Id] = Field([], max_length=6)
    override: bool = False
    notify: bool = True


class Address(Body):
    address: StreetAddress


class NewBooking(ServiceIn):
    start: Start
    staff: Id | None = None
    seats: Seats = Field(1, exclude_if=lambda seats: seats == 1)  # so that an earlier idempotency key still matches
    customer: CustomerIn
    address: StreetAddress | None = None
    then: list[NextPartIn] = Field([], max_length=MAX_VISIT_PARTS - 1)
    answers: dict[PersonName, Note] = Field({}, max_length=50)
    override: bool = False
    notify: bool = True


class Move(Body):
    start: Start
    staff: Id | None = None
    override: bool = False
    notify: bool = True


class BookingPage(BaseModel):
    bookings: list[BookingOut]
    next: str | None


class Slots(BaseModel):
    slots: list[SlotOut]


@router.get("/bookings")
def list_bookings(
    backend: BackendDep,
    first_day: Annotated[LocalDate | None, Query(alias="from")] = None,
    last_day: Annotated[LocalDate | None, Query(alias="to")] = None,
    status: Status | None = None,
    phone: PhoneText | None = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    cursor: Annotated[str | None, Query(pattern=r"^([1-6]?[0-9]{8,9}_[0-9a-f]{32})?$")] = None,
) -> BookingPage:
    """Lists bookings by their start. The dates are local and inclusive. For the next page, pass `next` as `cursor`."""
    seconds, _, last_id = (cursor or "").partition("_")
    with backend.reading(API_ACTOR) as context:
        asked = tools.ListBookings(
            first_day=first_day,
            last_day=last_day,
            statuses=(status,) if status else (),
            phone=phone_in(context.business, phone),
            after=(datetime.fromtimestamp(max(int(seconds), 4e7), UTC), last_id) if cursor else None,
            limit=limit + 1,
        )
        found = tools.list_bookings(context, asked)
        page = found[:limit]
        following = f"{page[-1].start_at.timestamp():.0f}_{page[-1].id}" if len(found) > limit else None
        return BookingPage(bookings=bookings_out(context, page), next=following)


@router.get("/bookings/{booking_id}")
def get_booking(backend: BackendDep, booking_id: Id) -> BookingOut:
    """Gives one booking."""
    with backend.reading(API_ACTOR) as context:
        booking = context.work.session.get(Booking, booking_id)
        return bookings_out(context, [unless_refused(context, booking or Refused("not_found"))])[0]


@router.post("/bookings", status_code=201)
def create_booking(backend: BackendDep, body: NewBooking, idempotency_key: IdempotencyKey = None) -> BookingOut:
    """Books, and texts the customer unless `notify` is false. `then` adds up to five appointments to the visit, and
    `answers` go by their label. A booking that lacks a needed variant or address is made, and staff are asked to
    complete it.
    """
    with backend.writing(API_ACTOR) as context:
        if earlier := made_earlier(context, idempotency_key, body):
            return bookings_out(context, [earlier])[0]
        customer = CustomerDetails(
            name=body.customer.name, phone=phone_in(context.business, body.customer.phone), email=body.customer.email
        )
        arguments = tools.BookAppointment(
            service=body.key(context.business),
            address=body.address,
            start=body.start,
            staff=body.staff,
            seats=body.seats,
            customer=customer,
            then=tuple(part.part(context.business) for part in body.then),
            answers=body.answers,
            override=body.override,
            notify=body.notify,
        )
        made = unless_refused(context, tools.book_appointment(context, arguments))
        remember(context, idempotency_key, body, made[0])
        return bookings_out(context, made)[0]


@router.patch("/bookings/{booking_id}")
def move_booking(backend: BackendDep, booking_id: Id, body: Move) -> BookingOut:
    """Moves it, or hands it to a colleague."""
    arguments = tools.RescheduleBooking(
        booking_id=booking_id,
        start=body.start,
        staff=(body.staff,) if body.staff else (),
        override=body.override,
        notify=body.notify,
    )
    with backend.writing(API_ACTOR) as context:
        return bookings_out(context, unless_refused(context, tools.reschedule_booking(context, arguments)))[0]


@router.put("/bookings/{booking_id}/seats")
def set_seats(backend: BackendDep, booking_id: Id, body: SeatCount) -> BookingOut:
    """Changes its number of seats in a class."""
    with backend.writing(API_ACTOR) as context:
        changed = change_seats(context, ChangeSeats(booking_id=booking_id, **dict(body)))
        return bookings_out(context, unless_refused(context, changed))[0]


@router.put("/bookings/{booking_id}/options")
def set_options(backend: BackendDep, booking_id: Id, body: Options) -> BookingOut:
    """Replaces its variant and add-ons. It keeps its start, and takes their length and price."""
    with backend.writing(API_ACTOR) as context:
        context.diary.begin_write()
        booking = unless_refused(context, context.work.session.get(Booking, booking_id) or Refused("not_found"))
        key = service_in(context.business, base_of(booking.service), body.variant, body.add_ons)
        change = ChangeBooking(booking_id=booking_id, service=key, override=body.override, notify=body.notify)
        unless_refused(context, change_booking(context, change))
        return bookings_out(context, [booking])[0]


@router.put("/bookings/{booking_id}/address")
def set_address(backend: BackendDep, booking_id: Id, body: Address) -> BookingOut:
    """Sets the address of a coming job's whole visit, even outside the service area. Any other booking gets 409
    `not_allowed`.
    """
    with backend.writing(API_ACTOR) as context:
        jobs = unless_refused(
            context, change_address(context, ChangeAddress(booking_id=booking_id, address=body.address))
        )
        return bookings_out(context, sorted(jobs, key=lambda job: job.id != booking_id))[0]


@router.delete("/bookings/{booking_id}")
def cancel_booking(backend: BackendDep, booking_id: Id, notify: bool = True) -> BookingOut:
    """Cancels it. A second time gives the same answer."""
    with backend.writing(API_ACTOR) as context:
        result = tools.cancel_booking(context, tools.CancelBooking(booking_id=booking_id, notify=notify))
        booking = context.work.session.get(Booking, booking_id)
        is_cancelled = booking is not None and booking.status == "cancelled"
        return bookings_out(context, [booking] if booking and is_cancelled else unless_refused(context, result))[0]


@router.post("/bookings/{booking_id}/decision")
def decide(backend: BackendDep, booking_id: Id, body: Decision) -> BookingOut:
    """Approves or declines a request."""
    with backend.writing(API_ACTOR) as context:
        decided = decide_request(context, DecideRequest(booking_id=booking_id, approved=body.approved))
        return bookings_out(context, unless_refused(context, decided))[0]


@router.post("/bookings/{booking_id}/on-my-way", status_code=202)
def on_my_way(backend: BackendDep, booking_id: Id, body: Arrival) -> BookingOut:
    """Texts the customer of one of today's jobs that somebody has set out."""
    with backend.writing(API_ACTOR) as context:
        asked = OnMyWay(booking_id=booking_id, minutes=body.minutes)
        return bookings_out(context, [unless_refused(context, say_on_my_way(context, asked))])[0]


@router.get("/availability")
def availability(
    backend: BackendDep,
    service: Id,
    day: Annotated[LocalDate, Query(alias="date")],
    staff: Id | None = None,
    variant: Id | None = None,
    add_ons: Annotated[list[Id] | None, Query(max_length=6)] = None,
    seats: Annotated[int | None, Query(ge=1, le=500)] = None,
    then: Annotated[list[Id] | None, Query(max_length=MAX_VISIT_PARTS - 1)] = None,
) -> Slots:
    """Gives each free start, once for each staff member who could take it."""
    with backend.reading(API_ACTOR) as context:
        business, slots = context.business, []
        if business.service(service) is None:
            unless_refused(context, Refused("unknown_service"))
        service = service_in(business, service, variant, add_ons or ())
        for person in [staff] if staff else [member.id for member in business.staff_for(service)]:
            parts = (Part(service=service, staff=(person,), seats=seats), *(Part(service=each) for each in then or ()))
            asked = CheckAvailability(parts=parts, days=Days.on(day), limit=500)
            found = check_availability(context, asked)
            if not isinstance(found, Refused) or found.reason in _STATUS_OF_REFUSAL:
                slots += [slot_out(business, visit) for visit in unless_refused(context, found)]
        return Slots(slots=sorted(slots, key=lambda slot: slot.start.timestamp()))


def unless_refused(context: ToolContext, result: T | Refused) -> T:
    if not isinstance(result, Refused):
        return result
    alternatives = [slot_out(context.business, visit).model_dump() for visit in result.alternatives]
    raise ApiError(_STATUS_OF_REFUSAL.get(result.reason, 409), result.reason, result.message, alternatives=alternatives)
