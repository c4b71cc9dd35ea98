"""Knowing whether anybody has the database open, before it is replaced or left behind.

An idle SQLite connection holds no lock, so each user holds a shared one on an empty file beside the database. It is
taken through SQLite, which works on every system, and it ends with its process.
"""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from sqlalchemy import event, text

from receptionist.store.database import Database, DatabaseError, unwritable

_IN_USE = "The database is in use. Stop every server and command that has it open, then try again."
_OTHERS = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    " AND usename IS NOT NULL AND coalesce(backend_type, 'client backend') = 'client backend'"
)


def mark_in_use(database: Database) -> None:
    """Until the database is closed."""
    if database.is_postgres:
        return
    _make_private(Path(str(database.url.database)))
    mark = _lock_file(database, wait_seconds=30)
    try:
        mark.execute("BEGIN")
        mark.execute("SELECT count(*) FROM sqlite_master").fetchall()
    except sqlite3.OperationalError:
        mark.close()
        raise DatabaseError("The database is being restored or moved. Try again when that is done.") from None
    event.listen(database.engine, "engine_disposed", lambda _: mark.close())


@contextmanager
def sole_use(database: Database) -> Iterator[None]:
    if database.is_postgres:
        with database.engine.connect() as connection:
            if connection.scalar(_OTHERS):
                raise DatabaseError(_IN_USE)
        yield
        return
    with closing(_lock_file(database, wait_seconds=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise DatabaseError(_IN_USE) from None
        yield


def _make_private(file: Path) -> None:
    """Creates the file if need be. SQLite gives the side files that it makes later the same mode."""
    try:
        with TemporaryFile(dir=file.parent):  # for those side files
            pass
        for path in (file, Path(f"{file}-lock")):
            if not path.exists():  # closing a descriptor of it would drop this process's locks
                path.touch(0o600)
            elif not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, f"{path.name} is read-only")
    except OSError as error:
        raise unwritable(file.parent, error) from None
    for suffix in ("", "-lock", "-journal", "-wal", "-shm"):
        with suppress(FileNotFoundError, PermissionError):  # some disks have no modes
            Path(f"{file}{suffix}").chmod(0o600)


def _lock_file(database: Database, wait_seconds: float) -> sqlite3.Connection:
    path = f"{database.url.database}-lock"
    try:
        return sqlite3.connect(path, timeout=wait_seconds, isolation_level=None, check_same_thread=False)
    except sqlite3.OperationalError as error:
        raise DatabaseError(f"The database at DATABASE_URL cannot be used: {path}: {error}") from None
