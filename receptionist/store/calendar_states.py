"""How each outside calendar is doing, for staff."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import ColumnElement, and_, func
from sqlalchemy.exc import DBAPIError
from sqlmodel import col, select

from calendar_core.tables import Block, Booking
from receptionist.business import Business
from receptionist.store.calendar_tables import CalendarSync, MirrorRecord
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.tables import OutboxRow

MIRROR = "mirror"  # the kind of outbox row
NOT_MIRRORS = col(OutboxRow.kind) != MIRROR  # mirrors have threads of their own, so that they never hold up a text


@dataclass(frozen=True)
class CalendarState:
    id: str
    staff_id: str
    label: str
    last_good_read: datetime | None
    last_error: str | None  # of the latest read
    is_stale: bool  # or never read
    busy_count: int  # that are not over yet
    mirrors_waiting: int  # the failed ones among them
    mirrors_in_dispute: int
    mirror_error: str | None = None
    doubts: tuple[str, ...] = ()
    guesses: tuple[str, ...] = ()


def states(work: UnitOfWork, business: Business) -> list[CalendarState]:
    return [state_of(work, business, calendar_id) for calendar_id in business.outside_calendars]


def unread_staff(work: UnitOfWork, business: Business) -> set[str]:
    """Those with an outside calendar that is stale or has never been read, and so may hold anything."""
    if not business.outside_calendars:
        return set()
    fresh = set(work.session.exec(select(CalendarSync.id).where(col(CalendarSync.stale_at) > work.now)))
    return {member.id for key, (member, _) in business.outside_calendars.items() if key not in fresh}


def state_of(work: UnitOfWork, business: Business, calendar_id: str) -> CalendarState:
    member, calendar = business.outside_calendars[calendar_id]
    run = work.session.exec
    sync = work.session.get(CalendarSync, calendar_id) or CalendarSync(id=calendar_id, staff=member.id)
    busy = select(func.count()).where(Block.source == calendar_id, Block.end_at > work.now)
    is_over = select(Booking.id).where(MirrorRecord.booking_id == Booking.id, Booking.end_at <= work.now).exists()
    disputed = select(MirrorRecord).where(
        MirrorRecord.calendar_id == calendar_id, col(MirrorRecord.disputed).is_not(None), ~is_over
    )
    rows = run(select(OutboxRow.lane, OutboxRow.last_error).where(unfinished(calendar_id))).all()
    is_paused = rows and sync.paused_until and sync.paused_until > work.now
    errors = ["The calendar's server has asked us to slow down."] if is_paused else [error for _, error in rows]
    return CalendarState(
        id=calendar_id,
        staff_id=member.id,
        label=calendar.label,
        last_good_read=sync.read_at,
        last_error=sync.last_error,
        is_stale=sync.stale_at is None or sync.stale_at <= work.now,
        busy_count=run(busy).one(),
        mirrors_waiting=len({lane for lane, _ in rows}),
        mirrors_in_dispute=sum(_still_matters(each, work.now) for each in run(disputed)),
        mirror_error=next(filter(None, errors), None),
        doubts=tuple(sync.doubts),
        guesses=tuple(sync.guesses),
    )


def _still_matters(record: MirrorRecord, now: datetime) -> bool:
    """A session may have no row, so its end is taken from the last copy that we wrote."""
    return "-" not in record.booking_id or any(int(each.split("/")[1]) > now.timestamp() for each in record.times[-1:])


def keep_grant(work: UnitOfWork, calendar_id: str, staff_id: str, grant: str) -> None:
    """It goes when the calendar is removed."""
    work.lock(f"calendar:{calendar_id}")
    sync = work.session.get(CalendarSync, calendar_id) or CalendarSync(id=calendar_id, staff=staff_id)
    sync.google_grant = grant
    work.session.add(sync)


def stored_grants(database: Database) -> dict[str, str]:
    """By calendar. A database that is missing or not migrated yet has none, and is left as it is."""
    if not (database.is_postgres or Path(str(database.url.database)).exists()):
        return {}
    with suppress(DBAPIError), database.read() as work:
        rows = work.session.exec(select(CalendarSync.id, CalendarSync.google_grant))
        return {calendar_id: grant for calendar_id, grant in rows if grant}
    return {}


def lane_of(calendar_id: str, booking_id: str) -> str:
    return f"{MIRROR}:{calendar_id}:{booking_id}"


def mirror_rows(calendar_id: str) -> ColumnElement[bool]:
    return col(OutboxRow.lane).startswith(lane_of(calendar_id, ""))


def unfinished(calendar_id: str) -> ColumnElement[bool]:
    return and_(col(OutboxRow.state).in_(("pending", "dead")), mirror_rows(calendar_id))
