"""Confirming a request that was made while a staff member's outside calendar was unread or stale."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import col, select

from calendar_core.class_rows import holder_of
from calendar_core.tables import Block, Booking, Span
from receptionist.business import Business
from receptionist.jobs.worker import Outcome
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.outside_calendars import unread_staff
from receptionist.tools import requests
from receptionist.tools.context import Actor, ToolContext

_LOOK_AGAIN = timedelta(minutes=10)  # a good read does not wait for this, but a calendar may also be removed


@dataclass(frozen=True)
class ConfirmAfterRead:
    """A request that clashes stays with staff, who are told of the clash. It is confirmed if the clash goes away."""

    database: Database
    business: Callable[[], Business]

    def __call__(self, row: OutboxRow) -> Outcome:
        business = self.business()
        with self.database.write() as work:
            context = ToolContext(work, business, Actor("system", "calendar"))
            context.diary.begin_write()
            outcome = _decide(context, row.payload["booking_ids"])
            work.commit()
        return outcome


def _decide(context: ToolContext, booking_ids: list[str]) -> Outcome:
    work, business = context.work, context.business
    waiting = select(Booking).where(col(Booking.id).in_(booking_ids), Booking.status == "requested")
    first = work.session.exec(waiting.where(Booking.start_at > work.now)).first()
    bookings = requests.requested_with(work, first) if first else []
    services = filter(None, (business.service(booking.service) for booking in bookings))
    if first is None or any(service.request_only for service in services):
        return Outcome("dropped", "It no longer waits for a calendar alone")
    if unread_staff(work, business) & {booking.staff for booking in bookings} or _is_blocked(work, bookings):
        return Outcome("pending", requests.WAITS_FOR_A_READ, until=work.now + _LOOK_AGAIN)
    requests.decide_request(context, requests.DecideRequest(booking_id=first.id, approved=True))
    return Outcome("done")


def _is_blocked(work: UnitOfWork, bookings: list[Booking]) -> bool:
    sessions = [holder_of(booking.session_id) for booking in bookings if booking.session_id]  # they have the teacher
    owned = col(Span.booking_id).in_([booking.id for booking in bookings]) | col(Span.holder).in_(sessions)
    theirs = (owned, col(Span.expires_at).is_(None))
    covered = (Block.resource == Span.resource, Block.start_at < Span.end_at, Block.end_at > Span.start_at)
    return work.session.exec(select(Span.id).where(*theirs, *covered)).first() is not None
