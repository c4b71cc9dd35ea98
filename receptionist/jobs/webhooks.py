"""Booking events for another program."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus

import httpx

from calendar_core.tables import Booking, new_id
from receptionist.business import Business
from receptionist.business.variants import Key
from receptionist.events import (
    Approved,
    Booked,
    BookingEvent,
    Cancelled,
    Declined,
    Event,
    Marked,
    Moved,
    MoveDeclined,
    Restored,
)
from receptionist.jobs.worker import Outcome
from receptionist.notifications.webhooks import WebhookSender
from receptionist.store import customers, outbox
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import OutboxRow

_TYPES: dict[type[Event], str] = {
    Booked: "booking.created",
    Restored: "booking.created",  # so that a program which dropped it at its cancellation has it again
    Moved: "booking.moved",
    MoveDeclined: "booking.moved",
    Cancelled: "booking.cancelled",
    Approved: "booking.approved",
    Declined: "booking.declined",
    Marked: "booking.marked",
}


@dataclass(frozen=True)
class Webhooks:
    database: Database
    business: Callable[[], Business]
    sender: WebhookSender | None

    def queue(self, work: UnitOfWork, event: Event) -> None:
        """A subscriber. The row keeps the booking as it is now, less its personal data."""
        if not (self.sender and isinstance(event, BookingEvent) and type(event) in _TYPES):
            return
        booking = work.session.get_one(Booking, event.booking_id)
        if type(event) is Booked and booking.source == "import":
            return
        data = booking.model_dump(include={"id", "reference", "status", "service", "staff", "source", "revision"})
        data |= {"start": self._local(booking.start_at), "end": self._local(booking.end_at)}
        data |= {"visit_id": booking.visit_id, "series_id": booking.series_id}
        data |= {"session_id": booking.session_id, "seats": booking.seats}
        key = Key.of(booking.service)
        data |= {"service": key.service, "variant": key.variant, "add_ons": list(key.add_ons), "price": booking.price}
        data["arrival_window_minutes"] = booking.window_minutes
        if isinstance(event, Moved):
            data["previous"] = {"start": self._local(event.old_start), "staff": event.old_staff}
        payload = {"type": _TYPES[type(event)], "timestamp": self._local(work.now), "data": data}
        outbox.enqueue(work, "webhook", f"evt_{new_id()}", payload, lane=f"webhook:{booking.id}")

    def send(self, row: OutboxRow) -> Outcome:
        if self.sender is None:
            return Outcome("not_sent", "NOTIFICATION_WEBHOOK_URL is not set")
        try:
            status = self.sender.post(row.key, self._body(row))
        except httpx.HTTPError as error:
            return Outcome("pending", f"The webhook's address could not be reached ({type(error).__name__})")
        if httpx.codes.is_success(status):
            return Outcome("done")
        return Outcome("dead" if status == HTTPStatus.GONE else "pending", f"The webhook's address answered {status}")

    def _body(self, row: OutboxRow) -> str:
        with self.database.read() as work:
            booking = work.session.get_one(Booking, row.payload["data"]["id"])
            customer = customers.customer_of(work, booking)
        who = {"name": booking.name, "phone": customer and customer.phone, "email": customer and customer.email}
        data, privacy = row.payload["data"] | {"customer": who, "address": booking.address}, self.business().privacy
        if privacy.discreet and not privacy.webhook_names_service:
            data |= {"service": None, "variant": None, "add_ons": [], "price": None}
        return json.dumps(row.payload | {"data": data}, separators=(",", ":"))

    def _local(self, instant: datetime) -> str:
        return instant.astimezone(self.business().zone).isoformat(timespec="seconds")
