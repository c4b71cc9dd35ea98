"""Connecting to SQLite or PostgreSQL, and the unit of work."""

import selectors
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, cast

from pydantic_core import to_jsonable_python
from sqlalchemy import URL, Connection, Engine, Select, bindparam, create_engine, event, func, inspect, make_url
from sqlalchemy.exc import ArgumentError, DisconnectionError, OperationalError
from sqlmodel import Session, select

from calendar_core.tables import Booking
from receptionist.clock import Clock
from receptionist.events import BookingEvent, Event
from receptionist.extras import require_extra
from receptionist.store.tables import Conversation, Customer, EventRecord


class DatabaseError(Exception):
    """The database cannot be used as it is set up; the message gives the cure."""


class GivenUp(Exception):
    """Whoever asked for this work has been told that it failed, so it must not commit."""


# Set around work in a thread by whoever may stop waiting for it.
given_up: ContextVar[threading.Event | None] = ContextVar("given_up", default=None)

_SQLITE_WAIT_SECONDS = 30

Subscriber = Callable[["UnitOfWork", Event], None]


class _PreparedSession(Session):
    """`Session.get` builds its query afresh each time, which takes longer than running it."""

    def get(self, entity: Any, ident: Any, **options: Any) -> Any:
        is_plain = isinstance(ident, str | int) and not any(options.values())
        if not is_plain or inspect(entity).identity_key_from_primary_key((ident,)) in self.identity_map:
            return super().get(entity, ident, **options)
        return self.scalars(_by_key(entity), {"key": ident}).one_or_none()


@cache
def _by_key(entity: Any) -> Select[Any]:
    (key,) = inspect(entity).primary_key
    return select(entity).where(key == bindparam("key"))


class UnitOfWork:
    """One transaction. It rolls back unless `commit` is called."""

    def __init__(self, session: Session, database: "Database") -> None:
        self.session = session
        self.now: datetime = database.clock()
        self.events: list[Event] = []
        self.outbox_waits_until = self.now  # later for a change that staff may yet undo
        self._database = database
        self._loaded: list[object] = []

    def record(self, happened: Event, actor: str, conversation_id: str | None = None) -> None:
        self.events.append(happened)
        data = to_jsonable_python(happened)
        self.session.add(
            EventRecord(
                kind=type(happened).__name__,
                actor=actor,
                booking_id=data.pop("booking_id", None),
                conversation_id=conversation_id,
                data=data,
                created_at=self.now,
            )
        )

    def lock(self, name: str) -> None:
        """Wait for others who hold `name`, until the commit. SQLite has one writer at a time already."""
        if self._database.is_postgres:
            self.session.exec(select(func.pg_advisory_xact_lock(func.hashtextextended(name, 0))))

    def commit(self) -> None:
        for happened in self.events:  # a subscriber may add to the list
            self._keep_loaded(happened)
            for subscriber in self._database.subscribers:
                subscriber(self, happened)
        if nobody_waits := given_up.get():
            self.session.flush()  # which may wait for a lock
            if nobody_waits.is_set():
                raise GivenUp
        self.session.commit()
        if self.events:
            for listener in self._database.commit_listeners:
                listener()

    def _keep_loaded(self, happened: Event) -> None:
        """The session forgets a row that nothing refers to, and each subscriber would read these again."""
        if isinstance(happened, BookingEvent) and (booking := self.session.get(Booking, happened.booking_id)):
            self._loaded += [booking, booking.customer_id and self.session.get(Customer, booking.customer_id)]


class _OpenWork(threading.local):
    def __init__(self) -> None:
        self.units: list[UnitOfWork] = []


class Database:
    def __init__(self, url: str, clock: Clock) -> None:
        self.clock = clock
        self.subscribers: list[Subscriber] = []
        self.commit_listeners: list[Callable[[], None]] = []  # called after a commit that recorded events
        self.url = _parse_url(url)
        self.is_postgres = self.url.get_backend_name() == "postgresql"
        self.engine = _postgres_engine(self.url) if self.is_postgres else _sqlite_engine(self.url)
        self.write_engine = self.engine.execution_options(writes=True)
        # SQLite's own wait polls with growing sleeps, so this process's writers queue here instead.
        self._one_writer: AbstractContextManager[Any] = nullcontext() if self.is_postgres else threading.Lock()
        self._open = _OpenWork()

    @contextmanager
    def write(self) -> Iterator[UnitOfWork]:
        """Never keep it open across a network or model call."""
        with self._one_writer, _PreparedSession(self.write_engine, expire_on_commit=False) as session:
            session.connection()
            yield from self._track(UnitOfWork(session, self))

    @contextmanager
    def read(self) -> Iterator[UnitOfWork]:
        with _PreparedSession(self.engine, expire_on_commit=False) as session:
            yield from self._track(UnitOfWork(session, self))

    def probe(self) -> None:
        """Returns once a turn could be written. It writes nothing."""
        with self.write() as work:
            work.session.exec(select(Conversation.id).limit(1)).first()

    def open_work(self) -> UnitOfWork | None:
        """The innermost unit of work that this thread is in."""
        return self._open.units[-1] if self._open.units else None

    def _track(self, work: UnitOfWork) -> Iterator[UnitOfWork]:
        units = self._open.units
        units.append(work)
        try:
            yield work
        finally:
            units.remove(work)

    def close(self) -> None:
        self.engine.dispose()


def sqlite_wal_is_safe(version: tuple[int, int, int] = sqlite3.sqlite_version_info) -> bool:
    """Older versions have a race that can corrupt a WAL database with several writing connections."""
    return version >= (3, 51, 3) or (3, 50, 7) <= version < (3, 51, 0) or (3, 44, 6) <= version < (3, 45, 0)


def sqlite_file_of(url: str) -> Path | None:
    """None for PostgreSQL."""
    parsed = _parse_url(url)
    return Path(str(parsed.database)) if parsed.get_backend_name() == "sqlite" else None


def _parse_url(text: str) -> URL:
    cure = "DATABASE_URL must look like sqlite:///data/receptionist.db or postgresql://user:password@host/name"
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise DatabaseError(cure) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise DatabaseError(cure)
    return url


# Without the last four, a connection to a host that has vanished would be waited on for a quarter of an hour or more.
_POSTGRES_TIMEOUTS = {
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}


def _postgres_engine(url: URL) -> Engine:
    require_extra("postgres", "A PostgreSQL database")
    engine = create_engine(url, pool_size=10, max_overflow=10, hide_parameters=True, connect_args=_POSTGRES_TIMEOUTS)

    @event.listens_for(engine, "checkout")
    def replace_if_lost(connection: Any, _record: object, _proxy: object) -> None:
        # An idle connection has nothing to read unless it has been ended. Unlike a ping, this costs no round trip.
        with selectors.DefaultSelector() as selector:
            selector.register(connection.fileno(), selectors.EVENT_READ)
            if selector.select(0):
                raise DisconnectionError

    return engine


def _sqlite_engine(url: URL) -> Engine:
    folder = Path(str(url.database)).parent
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error) from None
    engine = create_engine(
        url, pool_size=10, max_overflow=40, hide_parameters=True, connect_args={"timeout": _SQLITE_WAIT_SECONDS}
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.isolation_level = None  # the driver would not begin before a SELECT
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = ON")  # or what is erased would stay in the file's free space
        connection.execute(f"PRAGMA journal_mode = {'WAL' if sqlite_wal_is_safe() else 'TRUNCATE'}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer that starts as a reader fails at once when it meets another, whatever the time-out.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")

    @event.listens_for(engine, "commit")
    def commit(connection: Connection) -> None:
        if nobody_waits := given_up.get():
            _commit_unless(nobody_waits, cast(sqlite3.Connection, connection.connection.driver_connection))

    return engine


def _commit_unless(nobody_waits: threading.Event, connection: sqlite3.Connection) -> None:
    """Without WAL a commit waits for readers, perhaps past the caller's patience. So the waiting is done here."""
    deadline = time.monotonic() + _SQLITE_WAIT_SECONDS
    connection.execute("PRAGMA busy_timeout = 0")
    try:
        while connection.in_transaction and time.monotonic() < deadline:
            if nobody_waits.is_set():
                connection.rollback()
                raise GivenUp
            try:
                connection.commit()
            except sqlite3.Error as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    connection.rollback()
                    raise OperationalError("COMMIT", None, error) from None
                nobody_waits.wait(0.002)  # no new reader gets in meanwhile
    finally:
        connection.execute(f"PRAGMA busy_timeout = {1000 * _SQLITE_WAIT_SECONDS}")


def unwritable(folder: Path, error: OSError) -> DatabaseError:
    return DatabaseError(
        f"The data folder {folder.resolve()} cannot be written to: {error.strerror}. Give the folder and its files to "
        "the user who runs the server, or choose another place with DATABASE_URL."
    )
