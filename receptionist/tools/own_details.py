"""What customers may correct about themselves, having proved that a booking is theirs."""

from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.events import CustomerChanged
from receptionist.store import people
from receptionist.store.tables import Customer, FormerDetails, InboxItem
from receptionist.tools import inbox
from receptionist.tools.access import own_bookings
from receptionist.tools.context import Arguments, Email, Id, PersonName, Refused, ToolContext, tool


class CorrectDetails(Arguments):
    booking_id: Id
    name: PersonName | None = None
    email: Email | None = None


@tool
def correct_details(context: ToolContext, arguments: CorrectDetails) -> Customer | Refused:
    """What is left out stays as it is. A name that they typed needs no more checking by staff."""
    context.diary.begin_write()
    work, session = context.work, context.work.session
    bookings = own_bookings(context, [arguments.booking_id])
    if isinstance(bookings, Refused):
        return bookings
    if (customer := people.customer_of(work, bookings[0])) is None:
        return Refused("unknown_customer")
    name, email = arguments.name or customer.name, arguments.email or customer.email
    if (name, email) != (customer.name, customer.email):
        # Erasure needs the old details, to find them in transcripts.
        session.add(FormerDetails(customer_id=customer.id, **customer.model_dump(include={"name", "phone", "email"})))
        customer.name, customer.email = name, email
        context.record(CustomerChanged(customer_id=customer.id, change="edited"))
    if arguments.name:
        theirs = session.exec(select(Booking).where(Booking.customer_id == customer.id)).all()
        for booking in theirs:
            booking.name = name
        doubts = select(InboxItem).where(InboxItem.kind == "unsure_name", col(InboxItem.done_at).is_(None))
        for item in session.exec(doubts.where(col(InboxItem.booking_id).in_([booking.id for booking in theirs]))):
            inbox.close_item(work, item.id, "The customer checked the name.")
    return customer
