"""Which mirrors need an outbox row: those of changed bookings at once, and any that a refresh finds behind."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import product

from sqlalchemy import and_, delete, or_, update
from sqlmodel import col, select

from calendar_core.rules import Period
from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.events import Approved, Booked, Cancelled, CustomerChanged, Declined, Event, Moved
from receptionist.jobs.calendars.versions import fingerprint, times_key, wanted_mirror
from receptionist.outside_calendars.interface import OutsideEvent
from receptionist.store.calendar_states import lane_of, mirror_rows, unfinished
from receptionist.store.calendar_tables import ABSENT, MirrorRecord
from receptionist.store.database import UnitOfWork
from receptionist.store.delivery_tables import Attempt
from receptionist.store.erased_ids import ERASED_NAME
from receptionist.store.tables import OutboxRow
from receptionist.tools.calendars import queue_mirror

_REVIVED_AT_ONCE = 50  # a calendar that can be read but not written would otherwise get them all at every refresh


@dataclass(frozen=True)
class MirrorChanges:
    """A subscriber."""

    business: Callable[[], Business]

    def __call__(self, work: UnitOfWork, event: Event) -> None:
        if isinstance(event, Booked | Moved | Cancelled | Approved | Declined):
            if mirrored := mirrored_staff(self.business()):
                _follow_booking(work, mirrored, event)
        elif isinstance(event, CustomerChanged):
            _follow_name(work, self.business(), event)


def mirrored_staff(business: Business) -> dict[str, str]:
    """By the id of each calendar that gets mirrors."""
    return {key: member.id for key, (member, calendar) in business.outside_calendars.items() if calendar.is_mirrored}


def behind(
    work: UnitOfWork, business: Business, calendar_id: str, events: Iterable[OutsideEvent], window: Period
) -> list[str]:
    """Bookings whose mirror is out of date or seems changed, soonest first.

    A read may have raced our own write, so it proves nothing: the row looks again with `find`.
    """
    seen: dict[str | None, set[str]] = {}
    for event in events:
        seen.setdefault(event.mirror_id, set()).add(times_key(event.start, event.end))
    staff_id = business.outside_calendars[calendar_id][0].id
    its_record = and_(col(MirrorRecord.booking_id) == Booking.id, col(MirrorRecord.calendar_id) == calendar_id)
    concerned = or_(col(Booking.staff) == staff_id, col(MirrorRecord.booking_id).is_not(None))
    coming = or_(col(Booking.end_at) > work.now, col(MirrorRecord.found_end) > work.now)
    query = select(Booking, MirrorRecord).outerjoin(MirrorRecord, its_record).where(concerned, coming)
    queued = set(work.session.exec(select(OutboxRow.lane).where(unfinished(calendar_id))))
    return [
        booking.id
        for booking, record in work.session.exec(query.order_by(col(Booking.start_at)))
        if lane_of(calendar_id, booking.id) not in queued
        and (
            _is_outdated(work, business, calendar_id, booking, record)
            or (record and _seems_changed(record, seen.get(record.mirror_id, set()), window))
        )
    ]


def revive(work: UnitOfWork, calendar_id: str) -> None:
    """Gives the rows that have been dead longest a fresh set of tries."""
    dead = select(OutboxRow.id).where(col(OutboxRow.state) == "dead", mirror_rows(calendar_id))
    ids = work.session.exec(dead.order_by(col(OutboxRow.finished_at)).limit(_REVIVED_AT_ONCE)).all()
    if ids:
        _forget_attempts(work, ids)
        fresh = {"state": "pending", "attempts": 0, "due_at": work.now, "finished_at": None}
        work.session.exec(update(OutboxRow).where(col(OutboxRow.id).in_(ids)).values(fresh))


def end_back_off(work: UnitOfWork, calendar_id: str) -> None:
    waiting = (col(OutboxRow.state) == "pending", mirror_rows(calendar_id), col(OutboxRow.due_at) > work.now)
    work.session.exec(update(OutboxRow).where(*waiting).values(due_at=work.now))


def has_failures(work: UnitOfWork, calendar_id: str) -> bool:
    failed = select(OutboxRow.id).where(unfinished(calendar_id), col(OutboxRow.last_error).is_not(None))
    return work.session.exec(failed.limit(1)).first() is not None


def delete_rows(work: UnitOfWork, calendar_id: str, done_before: datetime | None = None) -> None:
    query = select(OutboxRow.id).where(mirror_rows(calendar_id))
    if done_before:
        query = query.where(col(OutboxRow.state) == "done", col(OutboxRow.finished_at) < done_before)
    work.session.exec(delete(Attempt).where(col(Attempt.outbox_id).in_(query)))
    work.session.exec(delete(OutboxRow).where(col(OutboxRow.id).in_(query)))


def _forget_attempts(work: UnitOfWork, ids: Sequence[int | None]) -> None:
    work.session.exec(delete(Attempt).where(col(Attempt.outbox_id).in_(ids)))


def _follow_booking(
    work: UnitOfWork, mirrored: dict[str, str], event: Booked | Moved | Cancelled | Approved | Declined
) -> None:
    booking = work.session.get_one(Booking, event.booking_id)
    if isinstance(event, Booked) and booking.end_at <= work.now:
        return  # imported history
    people = (booking.staff, event.old_staff if isinstance(event, Moved) else None)
    for calendar_id, staff_id in mirrored.items():
        if staff_id in people:
            queue_mirror(work, calendar_id, booking.id)
    left = event.was.get("session_id") if isinstance(event, Moved) else None
    for session_id in filter(None, {booking.session_id, left}):  # its event may pass to another of its bookings
        roll = select(Booking).where(Booking.session_id == session_id, Booking.status != "cancelled")
        first_two = work.session.exec(roll.order_by(col(Booking.created_at), col(Booking.id)).limit(2)).all()
        for other, (calendar_id, staff_id) in product(first_two, mirrored.items()):
            record = work.session.get(MirrorRecord, (calendar_id, other.id))
            is_mirrored = record is not None and record.settled != ABSENT
            if other is not booking and other.staff == staff_id and is_mirrored != (other is first_two[0]):
                queue_mirror(work, calendar_id, other.id)


def _follow_name(work: UnitOfWork, business: Business, event: CustomerChanged) -> None:
    """Past bookings too, since their mirrors may carry the name."""
    if not (mirrored := mirrored_staff(business)):
        return
    theirs = Booking.name == ERASED_NAME if event.change == "erased" else Booking.customer_id == event.customer_id
    query = select(Booking, MirrorRecord).join(MirrorRecord, col(MirrorRecord.booking_id) == Booking.id)
    for booking, record in work.session.exec(query.where(theirs, col(MirrorRecord.calendar_id).in_(mirrored))).all():
        if _is_outdated(work, business, record.calendar_id, booking, record):
            queue_mirror(work, record.calendar_id, booking.id)


def _is_outdated(
    work: UnitOfWork, business: Business, calendar_id: str, booking: Booking, record: MirrorRecord | None
) -> bool:
    return fingerprint(wanted_mirror(work, business, calendar_id, booking)) != (record.settled if record else ABSENT)


def _seems_changed(record: MirrorRecord, seen: set[str], window: Period) -> bool:
    start, end = record.found_start, record.found_end
    if start and end and start < window.end and end > window.start:
        return times_key(start, end) not in seen
    return bool(seen)
