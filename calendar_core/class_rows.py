"""Reading and writing the rows of class sessions. Write only after `Diary.begin_write`, and inside a savepoint."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, func, or_
from sqlmodel import Session, col, select

from calendar_core.classes import ClassSession, timetabled_as, timetabled_in, with_free_rooms, with_seats_taken
from calendar_core.rules import LONGEST_CLAIM, Period, Rules, Shape
from calendar_core.slots import Slot, seat_resource
from calendar_core.tables import LIVE_STATUSES, Booking, SessionRow, Span


def holder_of(session_id: str) -> str:
    """The name under which a session keeps its teacher and rooms. Those spans never expire."""
    return f"session:{session_id}"


def bookings_that_need(*spans: ColumnElement[bool] | bool) -> ColumnElement[bool]:
    """A filter for bookings with such a span: their own or, for live seats, their session's teacher's or room's."""
    of_sessions = select(func.substr(Span.holder, len(holder_of("")) + 1)).where(*spans, col(Span.expires_at).is_(None))
    is_seated = col(Booking.session_id).in_(of_sessions) & col(Booking.status).in_(LIVE_STATUSES)
    return col(Booking.id).in_(select(Span.booking_id).where(*spans)) | is_seated


def read_sessions(
    db: Session, rules: Rules, period: Period, claimed: dict[str, list[Period]], leaving_out: str | None = None
) -> list[ClassSession]:
    """By start. Those without a row have no spans, so their teachers and rooms are added to `claimed` here."""
    planned = timetabled_in(rules, period)
    is_near = (col(SessionRow.start_at) > period.start - LONGEST_CLAIM) & (col(SessionRow.start_at) < period.end)
    rows = db.exec(select(SessionRow).where(or_(is_near, col(SessionRow.id).in_([each.id for each in planned])))).all()
    stored = {row.id for row in rows}
    sessions = [with_seats_taken(_value_of(row, rules), claimed, row.seats) for row in rows]
    planned = [each for each in planned if each.id not in stored and each.id != leaving_out]
    usual = {each.id: each.claims() for each in planned}
    for each in planned:
        others = {room: list(claimed.get(room, ())) for kind in rules.services[each.service].needs for room in kind}
        for resource, start, end in (claim for name, claims in usual.items() if name != each.id for claim in claims):
            others.get(resource, []).append(Period(start, end))
        sessions.append(with_free_rooms(rules, each, others))
        usual[each.id] = sessions[-1].claims()
    for resource, start, end in (claim for claims in usual.values() for claim in claims):
        claimed.setdefault(resource, []).append(Period(start, end))
    return sorted((each for each in sessions if each.id != leaving_out), key=lambda each: (each.start, each.id))


def start_of(db: Session, rules: Rules, session_id: str) -> datetime | None:
    if row := db.get(SessionRow, session_id):
        return row.start_at
    planned = timetabled_as(rules, session_id)
    return planned.start if planned else None


def open_for(db: Session, rules: Rules, slot: Slot) -> None:
    """Before a slot's seats are claimed: give its session a row, with as many seats as the class now has."""
    if slot.session is None:
        return
    row, service = db.get(SessionRow, slot.session), rules.services.get(slot.service)
    seats = service.seats if service else 0
    if row is None:
        store(db, ClassSession(slot.session, slot.service, slot.staff, slot.start, slot.shape, seats, slot.rooms))
    elif seats and row.seats != seats:
        row.seats = max([seats, *(int(span.resource.split(":")[1]) for span in seat_spans(db, row))])
        db.flush()


def store(db: Session, session: ClassSession) -> SessionRow:
    """Write a session as it now is. Its bookings keep their seats, unless it is cancelled; held seats are let go."""
    row = db.get(SessionRow, session.id)
    seats = seat_spans(db, row) if row else []
    kept = [
        Span(
            resource=span.resource,
            start_at=session.start,
            end_at=session.end,
            booking_id=span.booking_id,
            expires_at=span.expires_at and session.end,
        )
        for span in seats
        if span.booking_id and not session.is_cancelled
    ]
    its_own = or_(col(Span.holder) == holder_of(session.id), col(Span.id).in_([span.id for span in seats]))
    db.exec(delete(Span).where(its_own).execution_options(synchronize_session="fetch"))
    row = row or SessionRow(
        id=session.id, service=session.service, seats=session.seats, start_at=session.start, end_at=session.end
    )
    row.staff, row.start_at, row.end_at = session.staff, session.start, session.end
    row.shape, row.rooms = asdict(session.shape), list(session.rooms)
    row.is_cancelled, row.by_hand, row.any_hours = session.is_cancelled, session.by_hand, session.any_hours
    db.add(row)
    db.flush()
    holder = holder_of(session.id)
    db.add_all(Span(resource=name, start_at=start, end_at=end, holder=holder) for name, start, end in session.claims())
    db.add_all(kept)
    db.flush()
    return row


def seat_spans(db: Session, row: SessionRow) -> Sequence[Span]:
    names = [seat_resource(row.id, number) for number in range(1, row.seats + 1)]
    return db.exec(select(Span).where(col(Span.resource).in_(names))).all()


def forget_outdated(db: Session, rules: Rules, now: datetime) -> None:
    """After a change of the timetable: coming sessions that nobody is booked on, or has changed, follow it again."""
    coming = select(SessionRow).where(SessionRow.start_at > now, ~col(SessionRow.is_cancelled))
    for row in db.exec(coming).all():
        session, planned = _value_of(row, rules), timetabled_as(rules, row.id)
        is_current = planned is not None and replace(session, is_stored=False) == planned
        is_a_class = any(service.id == row.service for service in rules.classes)
        if not (is_current or (row.by_hand and is_a_class) or any(span.booking_id for span in seat_spans(db, row))):
            db.delete(store(db, replace(session, is_cancelled=True)))


def shift_coming(db: Session, rules: Rules, now: datetime, by: Callable[[datetime], timedelta]) -> None:
    """For a corrected time zone. The caller shifts the bookings."""
    sessions = [_value_of(row, rules) for row in db.exec(select(SessionRow).where(SessionRow.start_at >= now))]
    db.exec(delete(Span).where(col(Span.holder).in_([holder_of(each.id) for each in sessions])))
    for each in sessions:
        store(db, replace(each, start=each.start + by(each.start)))


def _value_of(row: SessionRow, rules: Rules) -> ClassSession:
    service = rules.services.get(row.service)
    return ClassSession(
        id=row.id,
        service=row.service,
        staff=row.staff,
        start=row.start_at,
        shape=Shape(**row.shape),
        seats=service.seats if service and service.seats else row.seats,
        rooms=tuple(row.rooms),
        is_stored=True,
        is_cancelled=row.is_cancelled,
        by_hand=row.by_hand,
        any_hours=row.any_hours,
    )
