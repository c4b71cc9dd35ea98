"""What a message is to say, worked out when it is due from the booking as it then stands, and whether it may go."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.jobs.worker import Outcome
from receptionist.notifications.texts import booking_text, text_of
from receptionist.store import booking_links, people
from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import Delivery, OutboxRow
from receptionist.tools import account_faults, deliveries
from receptionist.tools.notifying import still_to_tell
from receptionist.tools.text_budgets import Purpose

_ON_MY_WAY_IS_FRESH_FOR = timedelta(minutes=10)
_REPLY_IS_FRESH_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class Text:
    to: str
    body: str
    booking_id: str | None = None
    purpose: Purpose = "notice"  # which budget it counts against
    on_sent: Callable[[UnitOfWork], None] | None = None  # commits together with the row


# It runs in a write that is committed before the text is sent, and again for each try.
Composer = Callable[[UnitOfWork, Business, OutboxRow], Text | Outcome]


@dataclass(frozen=True)
class BookingNotices:
    public_url: str | None

    def __call__(self, work: UnitOfWork, business: Business, row: OutboxRow) -> Text | Outcome:
        bookings = still_to_tell(work, row)
        customer = people.customer_of(work, bookings[0]) if bookings else None
        if customer is None or customer.phone is None:
            return Outcome("dropped", "The booking has changed since")
        first = bookings[0]
        if first.end_at <= work.now:
            return Outcome("dropped", "The appointment is over")
        link = booking_links.address_of(work, self.public_url, first.id)
        theirs = people.as_told_to(work, business, customer)
        return Text(customer.phone, booking_text(theirs, row.payload["notice"], bookings, link), first.id)


def on_my_way(work: UnitOfWork, business: Business, row: OutboxRow) -> Text | Outcome:
    booking, minutes = work.session.get_one(Booking, row.payload["job"]), row.payload["minutes"]
    customer = people.customer_of(work, booking)
    if customer is None or customer.phone is None or booking.status != "confirmed":
        return Outcome("dropped", "The booking has changed since")
    if work.now - row.created_at > _ON_MY_WAY_IS_FRESH_FOR:
        return Outcome("dead", "It is too late to say that you are on your way")
    theirs = people.as_told_to(work, business, customer)
    key = "text.on_my_way_in" if minutes else "text.on_my_way"
    return Text(
        customer.phone, text_of(theirs, key, staff=theirs.staff_name(booking.staff), minutes=minutes), booking.id
    )


def reply_again(work: UnitOfWork, business: Business, row: OutboxRow) -> Text | Outcome:
    """A reply that failed is worth another try only while it is the last word, and the question is fresh."""
    failed = work.session.get(Delivery, row.id)
    if failed is None or not failed.body:
        return Outcome("dropped", "Its words have been deleted")
    later = select(OutboxRow.id).join(Delivery, col(Delivery.outbox_id) == OutboxRow.id)
    later = later.where(Delivery.phone == failed.phone, Delivery.outbox_id > failed.outbox_id)
    if work.session.exec(later.where(col(OutboxRow.key).startswith(f"{deliveries.REPLY}:"))).first():
        return Outcome("dropped", "They have written again since")
    if work.now - row.created_at > _REPLY_IS_FRESH_FOR:
        return Outcome("dead", "It is too late to answer their text, so ring them")
    return Text(failed.phone, failed.body, purpose="reply")


def wait_for_the_account(work: UnitOfWork, row: OutboxRow, retry_seconds: float) -> Outcome | None:
    until = account_faults.must_wait_until(work, row, retry_seconds)
    return Outcome("pending", account_faults.waiting_note(row.kind), until=until) if until else None


def pause_sending(row: OutboxRow, cause: str, retry_seconds: float) -> Outcome:
    def note(work: UnitOfWork) -> None:
        account_faults.note_fault(work, work.session.get_one(OutboxRow, row.id), cause, retry_seconds)

    return Outcome("pending", until=row.due_at, then=note)  # which puts it off further
