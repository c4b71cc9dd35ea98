"""Staff's part in a job at the customer's address: correcting the address, and saying that they are on their way."""

from pydantic import Field

from calendar_core.tables import Booking
from receptionist.business.places import StreetAddress
from receptionist.events import Noted
from receptionist.store import outbox, people
from receptionist.tools.context import Arguments, Id, Refused, ToolContext, tool
from receptionist.tools.deliveries import why_not_textable
from receptionist.tools.visits import visit_of

ON_MY_WAY = "on_my_way"
_SECONDS_BETWEEN_TEXTS = 300


class SetAddress(Arguments):
    booking_id: Id
    address: StreetAddress


class OnMyWay(Arguments):
    booking_id: Id
    minutes: int | None = Field(None, ge=1, le=240)  # until they arrive


@tool
def set_address(context: ToolContext, arguments: SetAddress) -> Booking | Refused:
    """For its whole visit. Staff are not bound by the service area."""
    booking = _for_staff(context, arguments.booking_id)
    if isinstance(booking, Refused):
        return booking
    if booking.customer_id is None:
        return Refused("unknown_customer")  # nothing could erase it again
    for part in visit_of(context, booking):
        part.address = arguments.address
        context.record(Noted(booking_id=part.id, revision=part.revision, notify=False))
    return booking


@tool
def say_on_my_way(context: ToolContext, arguments: OnMyWay) -> Booking | Refused:
    """Only enqueues, and a second press within a few minutes adds nothing."""
    work, booking = context.work, _for_staff(context, arguments.booking_id)
    if isinstance(booking, Refused):
        return booking
    local_date = context.business.rules.local_date
    if booking.status != "confirmed" or local_date(booking.start_at) != local_date(work.now):
        return Refused("not_allowed", detail="Only a confirmed job of today can be told that you are on your way.")
    customer = people.customer_of(work, booking)
    phone = customer.phone if customer else None
    if obstacle := why_not_textable(work, context.business, phone) if phone else "There is no number":
        return Refused("not_textable", detail=f"No text can go: {obstacle}.")
    key = f"{ON_MY_WAY}:{booking.id}:{arguments.minutes}:{int(work.now.timestamp()) // _SECONDS_BETWEEN_TEXTS}"
    outbox.enqueue(work, "text", key, {"notice": ON_MY_WAY, "job": booking.id, "minutes": arguments.minutes})
    return booking


def _for_staff(context: ToolContext, booking_id: str) -> Booking | Refused:
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()
    return context.work.session.get(Booking, booking_id) or Refused("not_found")
