"""What is known of outside calendars, and how each is doing. Busy times are `Block` rows whose source is its id."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import JSON, ColumnElement, and_, func
from sqlalchemy.exc import DBAPIError
from sqlmodel import Field, SQLModel, col, select

from calendar_core.tables import Block, Booking
from receptionist.business import Business
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import OutboxRow

MIRROR = "mirror"  # the kind of outbox row
NOT_MIRRORS = col(OutboxRow.kind) != MIRROR  # mirrors have threads of their own, so that they never hold up a text

ABSENT = ""  # the fingerprint of a mirror that is not there


class CalendarSync(SQLModel, table=True):
    __tablename__ = "calendar_sync"

    id: str = Field(primary_key=True)
    staff: str
    business_version: str = ""  # under which it was last tried
    due_at: datetime | None = None  # None: at once
    reader: str | None = None  # who holds the lease
    lease_until: datetime | None = None
    tried_at: datetime | None = None
    read_at: datetime | None = None
    stale_at: datetime | None = None
    last_error: str | None = None
    paused_until: datetime | None = None  # the server is limiting us, so no mirror is written
    stale_item_id: str | None = None
    unwritten_item_id: str | None = None
    # What the last good read could not be sure of, in the words that staff see.
    doubts: list[str] = Field(default_factory=list, sa_type=JSON)
    guesses: list[str] = Field(default_factory=list, sa_type=JSON)
    wrong_guesses: list[str] = Field(default_factory=list, sa_type=JSON)  # as staff have said
    doubt_item_id: str | None = None
    google_grant: str | None = Field(default=None, repr=False)  # a refresh token; useless without the client's secret


class MirrorRecord(SQLModel, table=True):
    """A booking's or session's copy in one calendar. A title may hold a name, so versions are kept as fingerprints."""

    __tablename__ = "mirror"

    calendar_id: str = Field(primary_key=True)
    booking_id: str = Field(primary_key=True, index=True)  # or the session's, which alone has a "-" in it
    mirror_id: str = Field(index=True)
    settled: str = ABSENT  # our version when it was last verified or disputed
    # What we may replace: the version that we last read back, then those sent since, whose fate is unknown.
    ours: list[str] = Field(default_factory=lambda: [ABSENT], sa_type=JSON)
    # The latest times that we wrote. A feed of the same calendar may show them for hours afterwards.
    times: list[str] = Field(default_factory=list, sa_type=JSON)
    found_start: datetime | None = None
    found_end: datetime | None = None
    disputed: str | None = None  # somebody else's version
    item_id: str | None = None


class Collision(SQLModel, table=True):
    """An outside event on a booking, of which staff have been told."""

    __tablename__ = "calendar_collision"

    calendar_id: str = Field(primary_key=True)
    booking_id: str = Field(primary_key=True, index=True)
    times: str = Field(primary_key=True)  # the outside event's
    item_id: str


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
