"""Sending the text for an outbox row, once."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.jobs.worker import Outcome
from receptionist.notifications.sms import SmsError, SmsSender
from receptionist.notifications.texts import booking_text
from receptionist.store import people
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.tables import OutboxRow
from receptionist.tools import inbox, notifying

_OPTED_OUT = 21610


@dataclass(frozen=True)
class TextHandler:
    database: Database
    business: Callable[[], Business]
    sender: SmsSender | None

    def __call__(self, row: OutboxRow) -> Outcome:
        with self.database.read() as work:
            bookings = [
                work.session.get_one(Booking, each) for each in (row.payload["booking_id"], *row.payload["others"])
            ]
            customer = people.customer_of(work, bookings[0])
            phone = customer.phone if customer else None
            if phone is None or bookings[0].revision != row.payload["revision"]:
                return Outcome("dropped", "The booking has changed since")
            obstacle = people.why_not_textable(work, phone)
        if self.sender is None or obstacle:
            return Outcome("not_sent", obstacle or "Twilio is not set up")
        body = booking_text(self.business(), row.payload["notice"], bookings)
        try:
            earlier = self._sent_already(self.sender, phone, body) if row.attempts > 1 else None
            return Outcome("done", provider_id=earlier or self.sender.send(phone, body))
        except SmsError as error:
            if error.code == _OPTED_OUT:
                return Outcome("dead", str(error), then=lambda work: notifying.record_opt_out(work, phone))
            return Outcome("dead" if error.permanent else "pending", str(error))

    def _sent_already(self, sender: SmsSender, phone: str, body: str) -> str | None:
        """Creating a message has no idempotency key, so a try with an unknown outcome is looked up."""
        found = sender.find(phone, body)
        with self.database.read() as work:
            claimed = work.session.exec(
                select(OutboxRow.provider_id).where(col(OutboxRow.provider_id).in_(found))
            ).all()
        return next((message_id for message_id in found if message_id not in claimed), None)


def tell_staff_of_failure(work: UnitOfWork, row: OutboxRow) -> None:
    booking = work.session.get_one(Booking, row.payload["booking_id"])
    customer = people.customer_of(work, booking)
    note = inbox.LeaveForStaff(
        kind="text_failed",
        text=f"The {row.payload['notice']} text could not be sent. {row.last_error}.",
        name=booking.name,
        phone=customer.phone if customer else None,
        booking_id=booking.id,
    )
    inbox.add_item(work, note)
