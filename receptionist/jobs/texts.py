"""Sending the text for an outbox row, once. Its words are worked out when it is due, from things as they stand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlmodel import col, select

from calendar_core.tables import Booking, new_id
from receptionist.business import Business
from receptionist.jobs.worker import Outcome, pause_sending, wait_for_the_account
from receptionist.notifications.sms import SmsError, SmsSender, status_callback_url
from receptionist.notifications.wording import booking_text, text_of
from receptionist.store import booking_links, customers
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import MAY_HAVE_GONE, Delivery, OutboxRow
from receptionist.tools import account_faults, deliveries, text_budgets
from receptionist.tools.notifying import still_to_tell
from receptionist.tools.text_budgets import Purpose

_ASK_AGAIN_AFTER = timedelta(hours=1)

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
        customer = customers.customer_of(work, bookings[0]) if bookings else None
        if customer is None or customer.phone is None:
            return Outcome("dropped", "The booking has changed since")
        first = bookings[0]
        if first.end_at <= work.now:
            return Outcome("dropped", "The appointment is over")
        link = booking_links.address_of(work, self.public_url, first.id)
        theirs = customers.as_told_to(work, business, customer)
        return Text(customer.phone, booking_text(theirs, row.payload["notice"], bookings, link), first.id)


def on_my_way(work: UnitOfWork, business: Business, row: OutboxRow) -> Text | Outcome:
    booking, minutes = work.session.get_one(Booking, row.payload["job"]), row.payload["minutes"]
    customer = customers.customer_of(work, booking)
    if customer is None or customer.phone is None or booking.status != "confirmed":
        return Outcome("dropped", "The booking has changed since")
    if work.now - row.created_at > _ON_MY_WAY_IS_FRESH_FOR:
        return Outcome("dead", "It is too late to say that you are on your way")
    theirs = customers.as_told_to(work, business, customer)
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


@dataclass(frozen=True)
class TextHandler:
    database: Database
    business: Callable[[], Business]
    sender: SmsSender | None
    composers: Mapping[str, Composer]  # by notice
    public_url: str | None = None
    retry_seconds: float = 2

    def __call__(self, row: OutboxRow) -> Outcome:
        business = self.business()
        with self.database.write() as work:
            text = self.composers[row.payload["notice"]](work, business, row)
            earlier = work.session.get(Delivery, row.id)
            may_have_gone = earlier.status != "unsent" if earlier else MAY_HAVE_GONE in row.payload
            prepared = text if isinstance(text, Outcome) else self._prepare(work, business, row, text, earlier)
            work.commit()
        if isinstance(prepared, Outcome) or isinstance(text, Outcome) or self.sender is None:
            return prepared if isinstance(prepared, Outcome) else Outcome("dropped")
        try:
            message_id = self._find_earlier(self.sender, row, prepared) if may_have_gone else None
            callback = self.public_url and status_callback_url(self.public_url, prepared.callback_key)
            message_id = message_id or self.sender.send(prepared.phone, prepared.body, callback)
        except SmsError as error:
            if cause := account_faults.cause_of(error.code):
                return self._paused(row, cause, may_have_gone)
            return _failed(error, prepared)

        def sent(work: UnitOfWork) -> None:
            deliveries.note_status(work, prepared.callback_key, "queued")
            account_faults.note_success(work, row)
            if text.on_sent:
                text.on_sent(work)

        return Outcome("done", provider_id=message_id, then=sent)

    def _prepare(
        self, work: UnitOfWork, business: Business, row: OutboxRow, text: Text, delivery: Delivery | None
    ) -> Delivery | Outcome:
        """Notes that the text is about to go, so that a crash from here on leads to a look-up, not to a second text."""
        if self.sender is None:
            return Outcome("not_sent", "Twilio is not set up")
        obstacle = deliveries.why_not_textable(work, business, text.to)
        if obstacle == customers.MAY_WANT_NO_TEXTS:
            return Outcome("pending", obstacle, until=work.now + _ASK_AGAIN_AFTER)
        if obstacle:
            return Outcome("not_sent", obstacle, then=lambda later: deliveries.note_unsendable(later, row.id))
        if text.purpose != "urgent" and (waits := wait_for_the_account(work, row, self.retry_seconds)):
            return waits
        if delivery and delivery.status != "unsent" and delivery.phone == text.to:
            delivery.body = delivery.body or text.body  # its words may have expired before staff tried it again
            return delivery
        if delivery is None and (over := text_budgets.spend(work, business, text.purpose, text.to)):
            return Outcome("dead", over)
        values = {"phone": text.to, "body": text.body, "booking_id": text.booking_id, "callback_key": new_id()}
        delivery = delivery or Delivery.model_validate(values | {"outbox_id": row.id, "updated_at": work.now})
        delivery.sqlmodel_update(values | {"status": "sending", "error_code": None, "updated_at": work.now})
        work.session.add(delivery)
        return delivery

    def _paused(self, row: OutboxRow, cause: str, may_have_gone: bool) -> Outcome:
        paused = pause_sending(row, cause, self.retry_seconds)

        def note(work: UnitOfWork) -> None:
            if not may_have_gone and (delivery := work.session.get(Delivery, row.id)):
                delivery.status = "unsent"
            if paused.then:
                paused.then(work)

        return replace(paused, then=note)

    def _find_earlier(self, sender: SmsSender, row: OutboxRow, delivery: Delivery) -> str | None:
        """Creating a message has no idempotency key, so a try with an unknown outcome is looked up."""
        if row.provider_id and delivery.status != "sending":
            return row.provider_id  # its status callback got here first
        found = sender.find(delivery.phone, delivery.body)
        with self.database.read() as work:
            spoken_for = select(OutboxRow.provider_id).where(col(OutboxRow.provider_id).in_(found))
            claimed = work.session.exec(spoken_for.where(OutboxRow.id != row.id)).all()
        return next((message_id for message_id in found if message_id not in claimed), None)


def _failed(error: SmsError, delivery: Delivery) -> Outcome:
    if not error.permanent:
        return Outcome("pending", str(error), then=lambda work: deliveries.spare_if_reported(work, delivery.outbox_id))
    code = error.code
    return Outcome(
        "dead", deliveries.explain(code, str(error)), then=lambda work: deliveries.note_refusal(work, delivery, code)
    )
