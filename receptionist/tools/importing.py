"""Taking over customers and appointments from another book. Nobody is texted."""

from datetime import timedelta
from typing import Literal

from pydantic import Field
from sqlmodel import select

from calendar_core.diary import Entry
from calendar_core.rules import Shape
from calendar_core.slots import Refusal, Want
from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.events import Booked
from receptionist.store.tables import Customer
from receptionist.tools.context import Arguments, Id, Instant, Note, Refused, ToolContext, tool
from receptionist.tools.customers import CustomerDetails, ensure_customer, find_customer

Status = Literal["requested", "confirmed", "cancelled", "completed", "no_show"]


class ImportCustomer(Arguments):
    customer: CustomerDetails
    notes: Note = ""


class ImportBooking(Arguments):
    customer: CustomerDetails
    service: Id
    staff: Id | None = None
    start: Instant
    minutes: int | None = Field(None, ge=5, le=720)  # in place of the service's own length
    status: Status = "confirmed"
    notes: Note = ""

    def want(self, business: Business) -> Want:
        shape: Shape | None = None
        if self.minutes and (service := business.service(self.service)):
            shape = service.shape().lasting(self.minutes)
        return Want(self.service, (self.staff,) if self.staff else (), shape)


@tool
def import_customer(context: ToolContext, arguments: ImportCustomer) -> Customer | Refused:
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()  # two imports at once take turns
    if find_customer(context, arguments.customer):
        return Refused("already_there")
    customer = ensure_customer(context, arguments.customer)
    customer.notes = arguments.notes
    return customer


@tool
def import_booking(context: ToolContext, arguments: ImportBooking) -> Booking | Refused:
    """The appointment was promised already, so only another booking stands in its way."""
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()
    if _is_there(context, arguments):
        return Refused("already_there")
    booking = _cancelled(context, arguments) if arguments.status == "cancelled" else _placed(context, arguments)
    if isinstance(booking, Refused):
        return booking
    # What is on file is newer than what another system exported.
    customer = find_customer(context, arguments.customer) or ensure_customer(context, arguments.customer)
    customer.email = customer.email or arguments.customer.email
    booking.customer_id, booking.name, booking.notes = customer.id, customer.name, arguments.notes
    if booking.status != "cancelled":
        context.record(Booked(booking_id=booking.id, revision=booking.revision, notify=False))
    return booking


def _is_there(context: ToolContext, row: ImportBooking) -> bool:
    same = select(Booking.name, Booking.status).where(
        Booking.start_at == row.start, Booking.service == row.service, Booking.staff == row.staff
    )
    return any(
        name.casefold() == row.customer.name.casefold() and (status == "cancelled") == (row.status == "cancelled")
        for name, status in context.work.session.exec(same)
    )


def _placed(context: ToolContext, row: ImportBooking) -> Booking | Refused:
    entry = Entry(row.want(context.business), row.customer.name, status=row.status)
    booked = context.diary.book([entry], row.start, source=context.actor.source, override=True)
    return Refused(booked.reason) if isinstance(booked, Refusal) else booked[0]


def _cancelled(context: ToolContext, row: ImportBooking) -> Booking | Refused:
    """History only: it claims no time, and nobody needs a reference for it."""
    service = context.business.service(row.service)
    if service is None or row.staff is None:
        return Refused("unknown_service" if service is None else "unknown_staff")
    booking = Booking(
        reference="",
        status="cancelled",
        service=row.service,
        staff=row.staff,
        start_at=row.start,
        end_at=row.start + timedelta(minutes=row.minutes or service.minutes),
        name=row.customer.name,
        source=context.actor.source,
        created_at=context.work.now,
    )
    context.work.session.add(booking)
    return booking
