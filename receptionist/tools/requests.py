"""Staff's decision on a request."""

from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.events import Approved, Declined
from receptionist.store.tables import InboxItem
from receptionist.tools.context import Arguments, Id, Refused, ToolContext, tool


class DecideRequest(Arguments):
    booking_id: Id
    approved: bool


@tool
def decide_request(context: ToolContext, arguments: DecideRequest) -> list[Booking] | Refused:
    """Decides all that was requested together, a visit or a series. The customer is texted either way."""
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()
    session = context.work.session
    first = session.get(Booking, arguments.booking_id)
    if first is None or first.status != "requested":
        return Refused("not_found" if first is None else "not_requested")
    column = Booking.series_id if first.series_id else Booking.visit_id if first.visit_id else Booking.id
    together = select(Booking).where(column == (first.series_id or first.visit_id or first.id))
    bookings = list(session.exec(together.where(Booking.status == "requested").order_by(col(Booking.start_at))))
    for booking in bookings:
        if arguments.approved:
            booking.status, booking.revision = "confirmed", booking.revision + 1
        else:
            context.diary.cancel(booking)
        context.record((Approved if arguments.approved else Declined)(booking_id=booking.id, revision=booking.revision))
    about_them = col(InboxItem.booking_id).in_([booking.id for booking in bookings])
    for item in session.exec(select(InboxItem).where(InboxItem.kind == "request", about_them)):
        item.done_at = item.done_at or context.work.now
    return bookings
