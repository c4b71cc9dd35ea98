"""Which mirrors need an outbox row: those of changed bookings at once, and any that a refresh finds behind."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import and_, delete, or_, update
from sqlmodel import col, select

from calendar_core.diary import Diary
from calendar_core.rules import Period
from calendar_core.tables import Booking, SessionRow
from receptionist.business import Business
from receptionist.events import (
    Approved,
    BlocksChanged,
    Booked,
    Cancelled,
    CustomerChanged,
    Declined,
    Event,
    Moved,
    Noted,
)
from receptionist.jobs.calendars.mirror_versions import Subject, fingerprint, subject_of, times_key, wanted_mirror
from receptionist.outside_calendars.interface import OutsideEvent
from receptionist.store.database import UnitOfWork
from receptionist.store.erased_ids import ERASED_NAME
from receptionist.store.outbox import Attempt, OutboxRow
from receptionist.store.outside_calendars import ABSENT, MirrorRecord, lane_of, mirror_rows, unfinished
from receptionist.tools.outside_calendars import queue_mirror

_REVIVED_AT_ONCE = 50  # a calendar that can be read but not written would otherwise get them all at every refresh


@dataclass(frozen=True)
class MirrorChanges:
    """A subscriber."""

    business: Callable[[], Business]

    def __call__(self, work: UnitOfWork, event: Event) -> None:
        if isinstance(event, Booked | Moved | Cancelled | Approved | Declined):
            if mirrored_staff(business := self.business()):
                _follow_booking(work, business, event)
        elif isinstance(event, Noted) and mirrored_staff(self.business()):
            _follow(work, self.business(), event.booking_id)  # its address may have changed
        elif isinstance(event, BlocksChanged) and event.session_id:
            for calendar_id in mirrored_staff(self.business()):
                queue_mirror(work, calendar_id, event.session_id)
        elif isinstance(event, CustomerChanged):
            _follow_name(work, self.business(), event)


def mirrored_staff(business: Business) -> dict[str, str]:
    """By the id of each calendar that gets mirrors."""
    return {key: member.id for key, (member, calendar) in business.outside_calendars.items() if calendar.is_mirrored}


def behind(
    work: UnitOfWork, business: Business, calendar_id: str, events: Iterable[OutsideEvent], window: Period
) -> list[str]:
    """Bookings and sessions whose mirror is out of date or seems changed, soonest first.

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
    bookings = [(each.id, each, record) for each, record in work.session.exec(query.order_by(col(Booking.start_at)))]
    queued = set(work.session.exec(select(OutboxRow.lane).where(unfinished(calendar_id))))
    return [
        subject_id
        for subject_id, subject, record in [*bookings, *_sessions(work, business, calendar_id)]
        if lane_of(calendar_id, subject_id) not in queued
        and (
            _is_outdated(business, calendar_id, subject, record)
            or (record and _seems_changed(record, seen.get(record.mirror_id, set()), window))
        )
    ]


def _sessions(
    work: UnitOfWork, business: Business, calendar_id: str
) -> Iterator[tuple[str, Subject | None, MirrorRecord | None]]:
    """Those up to the horizon, the later ones that have a row, and any other that still has a copy."""
    rules = business.rules
    horizon = max((rules.last_day_for(each, work.now) for each in rules.classes), default=None)
    period = Period(work.now, rules.instant(horizon, 24 * 60)) if horizon else None
    near = {each.id: each for each in Diary(work.session, rules, work.now).sessions_in(period)} if period else {}
    stored = work.session.exec(select(SessionRow.id).where(SessionRow.end_at > work.now)).all()
    of_sessions = (MirrorRecord.calendar_id == calendar_id, col(MirrorRecord.booking_id).contains("-"))
    records = {each.booking_id: each for each in work.session.exec(select(MirrorRecord).where(*of_sessions))}
    copied = (key for key, each in records.items() if each.found_end and each.found_end > work.now)
    for session_id in dict.fromkeys([*near, *stored, *copied]):
        yield session_id, near.get(session_id) or subject_of(work, business, session_id), records.get(session_id)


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
    work: UnitOfWork, business: Business, event: Booked | Moved | Cancelled | Approved | Declined
) -> None:
    booking = work.session.get_one(Booking, event.booking_id)
    if isinstance(event, Booked) and booking.end_at <= work.now:
        return  # imported history
    people = (booking.staff, event.old_staff if isinstance(event, Moved) else None)
    for calendar_id, staff_id in mirrored_staff(business).items():
        if staff_id in people and not (booking.session_id and isinstance(event, Booked)):
            queue_mirror(work, calendar_id, booking.id)
    if booking.session_id:  # a series may reach a session beyond the horizon
        _follow(work, business, booking.session_id)
    others = select(Booking.id).where(Booking.visit_id == booking.visit_id, Booking.id != booking.id)
    for other in work.session.exec(others).all() if booking.visit_id and not isinstance(event, Booked) else ():
        _follow(work, business, other)  # the travel may have passed to it


def _follow(work: UnitOfWork, business: Business, subject_id: str) -> None:
    subject = subject_of(work, business, subject_id)
    for calendar_id in mirrored_staff(business):
        if _is_outdated(business, calendar_id, subject, work.session.get(MirrorRecord, (calendar_id, subject_id))):
            queue_mirror(work, calendar_id, subject_id)


def _follow_name(work: UnitOfWork, business: Business, event: CustomerChanged) -> None:
    """Past bookings too, since their mirrors may carry the name and the address."""
    if not (mirrored := mirrored_staff(business)):
        return
    theirs = Booking.name == ERASED_NAME if event.change == "erased" else Booking.customer_id == event.customer_id
    query = select(Booking, MirrorRecord).join(MirrorRecord, col(MirrorRecord.booking_id) == Booking.id)
    for booking, record in work.session.exec(query.where(theirs, col(MirrorRecord.calendar_id).in_(mirrored))).all():
        if not booking.session_id and _is_outdated(business, record.calendar_id, booking, record):
            queue_mirror(work, record.calendar_id, booking.id)


def _is_outdated(business: Business, calendar_id: str, subject: Subject | None, record: MirrorRecord | None) -> bool:
    return fingerprint(wanted_mirror(business, calendar_id, subject)) != (record.settled if record else ABSENT)


def _seems_changed(record: MirrorRecord, seen: set[str], window: Period) -> bool:
    start, end = record.found_start, record.found_end
    if start and end and start < window.end and end > window.start:
        return times_key(start, end) not in seen
    return bool(seen)
