"""A job at the customer's address: correcting the address, and saying that somebody is on the way."""

from pydantic import Field

from calendar_core.tables import Booking
from receptionist.business.places import StreetAddress
from receptionist.events import Noted
from receptionist.store import customers, outbox
from receptionist.tools.access import booking_for_staff, check_change, own_bookings
from receptionist.tools.context import Arguments, Id, Refused, ToolContext, tool
from receptionist.tools.deliveries import why_not_textable
from receptionist.tools.inbox import LeaveForStaff, leave_for_staff
from receptionist.tools.particulars import check_particulars
from receptionist.tools.series import Scope, in_scope
from receptionist.tools.visits import visit_of

ON_MY_WAY = "on_my_way"
_SECONDS_BETWEEN_TEXTS = 300


class SetAddress(Arguments):
    booking_id: Id
    address: StreetAddress


class ChangeAddress(SetAddress):
    scope: Scope = "one"


class OnMyWay(Arguments):
    booking_id: Id
    minutes: int | None = Field(None, ge=1, le=240)  # until they arrive


@tool
def set_address(context: ToolContext, arguments: SetAddress) -> Booking | Refused:
    """For its whole visit. Staff are not bound by the service area."""
    booking = booking_for_staff(context, arguments.booking_id)
    if isinstance(booking, Refused):
        return booking
    if booking.customer_id is None:
        return Refused("unknown_customer")  # nothing could erase it again
    for part in visit_of(context, booking):
        part.address = arguments.address
        context.record(Noted(booking_id=part.id, revision=part.revision, notify=False))
    return booking


@tool
def change_address(context: ToolContext, arguments: ChangeAddress) -> list[Booking] | Refused:
    """For coming jobs, by whoever may move them. Staff hear of a customer's change, since they may know the old way."""
    context.diary.begin_write()
    named = own_bookings(context, [arguments.booking_id])
    if isinstance(named, Refused):
        return named
    jobs = [each for each in in_scope(context, named[0], arguments.scope) if context.business.is_away(each.service)]
    if not jobs or jobs[0].customer_id is None:
        return Refused("not_allowed", detail="That is not a coming job at a customer's address.")
    is_staff = not context.actor.is_customer
    if refused := check_change(context, jobs) or check_particulars(
        context, [jobs[0].service], arguments.address, is_staff
    ):
        return refused
    if not is_staff and any(job.address != arguments.address for job in jobs):
        text = f"The customer changed the address from {jobs[0].address or 'none'} to {arguments.address}."
        note = LeaveForStaff(
            kind="message", text=text, name=jobs[0].name, phone=context.actor.phone, booking_id=jobs[0].id
        )
        leave_for_staff(context, note)
    for job in jobs:
        job.address = arguments.address
        context.record(Noted(booking_id=job.id, revision=job.revision, notify=False))
    return jobs


@tool
def say_on_my_way(context: ToolContext, arguments: OnMyWay) -> Booking | Refused:
    """Only enqueues, and a second press within a few minutes adds nothing."""
    work, booking = context.work, booking_for_staff(context, arguments.booking_id)
    if isinstance(booking, Refused):
        return booking
    local_date = context.business.rules.local_date
    if booking.status != "confirmed" or local_date(booking.start_at) != local_date(work.now):
        return Refused("not_allowed", detail="Only a confirmed job of today can be told that you are on your way.")
    customer = customers.customer_of(work, booking)
    phone = customer.phone if customer else None
    if obstacle := why_not_textable(work, context.business, phone) if phone else "There is no number":
        return Refused("not_textable", detail=f"No text can go: {obstacle}.")
    key = f"{ON_MY_WAY}:{booking.id}:{arguments.minutes}:{int(work.now.timestamp()) // _SECONDS_BETWEEN_TEXTS}"
    outbox.enqueue(work, "text", key, {"notice": ON_MY_WAY, "job": booking.id, "minutes": arguments.minutes})
    return booking
