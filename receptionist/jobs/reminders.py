"""A reminder that has come due, and planning them all again when their times change."""

import time
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from sqlmodel import select

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.jobs.texts import Text
from receptionist.jobs.worker import Outcome
from receptionist.notifications.wording import booking_text
from receptionist.store import booking_links, customers, open_questions
from receptionist.store.business_versions import stored_business
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import InboxItem
from receptionist.tools import inbox, reminders

_LEAST_GAP = timedelta(hours=1)  # between two reminders of one visit
_LOOK_AGAIN = timedelta(minutes=15)
_PLANNED_AT_ONCE, _REST_SECONDS = 10, 0.026  # so that callers' writes get their turn


@dataclass(frozen=True)
class Reminders:
    public_url: str | None

    def __call__(self, work: UnitOfWork, business: Business, row: OutboxRow) -> Text | Outcome:
        visits = reminders.visits_with(work, business, work.session.get_one(Booking, row.payload["booking_id"]))
        visit = next((each for each in visits if each[0].start_at.timestamp() == row.payload["start"]), None)
        customer = customers.customer_of(work, visit[0]) if visit else None
        if visit is None or customer is None or customer.phone is None:
            return Outcome("dropped", "The booking has changed since")
        if any(part.displacement in ("asked", "rang") for part in visit):
            return Outcome("dropped", "The customer was told that this time cannot be kept")
        first, phone, revision = visit[0], customer.phone, visit[0].revision
        if held_back := _held_back(work, business, first, row.payload["hours"]):
            return held_back
        if any(part.displacement == "open" for part in visit):
            return Outcome(
                "pending", reminders.DISPLACED, until=work.now + _LOOK_AGAIN, then=partial(_ask_to_ring, first.id)
            )
        theirs = customers.as_told_to(work, business, customer)
        label = reminders.label_of(theirs, first)

        def await_the_reply(later: UnitOfWork) -> None:
            if later.session.get_one(Booking, first.id).revision == revision:
                open_questions.withdraw(later, reminders.ACKNOWLEDGED, first.id)
                open_questions.ask(later, phone, reminders.REMINDER, first.id, label, first.start_at)

        body = booking_text(theirs, "reminder", visit, booking_links.address_of(work, self.public_url, first.id))
        return Text(phone, body, first.id, on_sent=await_the_reply)


def _held_back(work: UnitOfWork, business: Business, first: Booking, hours: float) -> Outcome | None:
    """After downtime or retries, a row comes up later than it was planned for."""
    allowed = business.texts.outside_quiet_hours(work.now, business.zone)
    if hours not in business.texts.reminder_hours:
        return Outcome("dropped", "The reminder times have changed since")
    if allowed >= first.start_at:
        return Outcome("dropped", "It was too late for a reminder")
    nearer = (other for other in business.texts.reminder_hours if other < hours)
    if any(reminders.send_time(business, first.start_at, other) < allowed + _LEAST_GAP for other in nearer):
        return Outcome("dropped", "A later reminder takes its place")
    return Outcome("pending", until=allowed) if allowed > work.now else None


def _ask_to_ring(booking_id: str, work: UnitOfWork) -> None:
    """The time for a reminder has come, and the customer still does not know."""
    told = select(InboxItem.id).where(InboxItem.kind == "reminder_held", InboxItem.booking_id == booking_id)
    booking = work.session.get_one(Booking, booking_id)
    customer = customers.customer_of(work, booking)
    if customer and work.session.exec(told).first() is None:
        text = "Their appointment is in blocked or closed time, so their reminder waits. Ring them, or move it."
        note = inbox.LeaveForStaff(
            kind="reminder_held", text=text, name=booking.name, phone=customer.phone, booking_id=booking_id
        )
        inbox.add_item(work, note)


@dataclass(frozen=True)
class Replanning:
    database: Database

    def __call__(self, row: OutboxRow) -> Outcome:
        with self.database.read() as work:
            ids = row.payload.get("booking_ids") or [booking.id for booking in reminders.coming(work)]
        for offset in range(0, len(ids), _PLANNED_AT_ONCE):
            if offset:
                time.sleep(_REST_SECONDS)
            with self.database.write() as work:
                # Another process may have made the change a moment ago, before this one's copy has caught up.
                business = stored_business(work)
                for booking_id in ids[offset : offset + _PLANNED_AT_ONCE]:
                    booking = work.session.get(Booking, booking_id, with_for_update=True)  # an undo deletes
                    if booking and business:
                        reminders.plan(work, business, booking)
                work.commit()
        return Outcome("done")
