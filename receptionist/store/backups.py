"""Making and checking backups. Each is one SQLite file, whichever database it came from."""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy.exc import DBAPIError

from receptionist.clock import system_clock
from receptionist.store import copying, schema_versions
from receptionist.store.database import Database, DatabaseError

UNFINISHED = ".unfinished-"  # how the name of a folder with a copy under way begins

_PAGES_AT_ONCE = 1024
_MOST_RESTARTS = 3
_PAUSE_SECONDS = 0.005  # between batches, for the calls that share the process
# Places in SQLite's header: the count of writes, and the two fields that it leaves to applications.
_HEADER_BYTES, _WRITES, _CHECKSUM, _SEALED_AT = 100, slice(24, 28), slice(60, 64), slice(68, 72)


class _KeepsChanging(Exception):
    pass


def backup_folder(database: Database, chosen: Path | None = None) -> Path:
    return chosen or (Path("data") if database.is_postgres else file_of(database).parent) / "backups"


def file_of(database: Database) -> Path:
    return Path(str(database.url.database))


def new_path(folder: Path, occasion: str) -> Path:
    stem = f"{occasion}-{system_clock():%Y%m%dT%H%M%SZ}"
    paths = (folder / f"{name}.db" for name in chain([stem], (f"{stem}-{number}" for number in count(2))))
    return next(path for path in paths if not os.path.exists(path))


def back_up(database: Database, path: Path, checked: bool = True) -> Path:
    """One moment of the database, while others write. The file appears whole or not at all."""
    try:
        if path.exists():
            raise DatabaseError(f"{path} exists already. Choose another name.")
        with scratch_in(path.parent) as scratch:
            draft = scratch / "backup.db"
            draft.touch(0o600)
            snapshot(database, draft)
            if checked:
                check(draft, "The database")
            _seal(draft)
            draft.replace(path)
        _sync_folder(path.parent)
    except (OSError, sqlite3.Error, DBAPIError) as error:
        raise DatabaseError(f"No backup could be written to {path.parent}: {copying.cause_of(error)}") from None
    return path


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=UNFINISHED, dir=folder) as scratch:
        yield Path(scratch)


def snapshot(database: Database, path: Path) -> None:
    nothing = DatabaseError("There is no receptionist's database at DATABASE_URL.")
    if not database.is_postgres:
        if not file_of(database).is_file():
            raise nothing
        _copy_pages(file_of(database), path)
        return
    with database.engine.connect().execution_options(isolation_level="REPEATABLE READ") as source:
        copying.lift_time_limits(source)
        if not copying.is_ours(source):
            raise nothing
        with copying.opened(path, writable=True) as target:
            copying.copy_database(source, target, _PAUSE_SECONDS)


def check(path: Path, name: str) -> None:
    """Raises DatabaseError, which calls the file `name`, unless it is whole and this release can open it."""
    try:
        with copying.opened(path) as file:
            if not copying.is_ours(file):
                raise DatabaseError(f"{name} does not hold a receptionist's data.")
            if file.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok":
                raise DatabaseError(f"{name} is damaged: it fails SQLite's integrity check.")
            if file.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise DatabaseError(f"{name} is damaged: a row refers to one that is missing.")
            if schema_versions.current(file) not in schema_versions.known():
                raise DatabaseError(f"{name} was written by a newer release. Upgrade first.")
    except DBAPIError as error:
        raise DatabaseError(f"{name} is damaged, or is no backup: {copying.cause_of(error)}.") from None


def check_seal(path: Path) -> None:
    """Finds a changed byte inside a value, which SQLite cannot. A file that SQLite has since written has no seal."""
    header, checksum = _header_and_checksum(path)
    if header[_SEALED_AT] == header[_WRITES] and header[_CHECKSUM] != checksum:
        raise DatabaseError(f"{path} is damaged: it is not as it was written.")


def _copy_pages(source_path: Path, path: Path) -> None:
    """Without WAL, writers wait while a step reads, and each write restarts the copy. So go in short steps, and on a
    database that is never quiet, in one. That step only fills the system's cache: the disk is waited for later."""
    restarts, least_left = 0, float("inf")

    def between_steps(status: int, left: int, _total: int) -> None:
        nonlocal restarts, least_left
        restarts, least_left = restarts + (left >= least_left or status == sqlite3.SQLITE_BUSY), left
        if restarts >= _MOST_RESTARTS:
            raise _KeepsChanging
        time.sleep(_PAUSE_SECONDS)

    with closing(sqlite3.connect(source_path, timeout=30)) as source, closing(sqlite3.connect(path)) as target:
        target.execute("PRAGMA synchronous = OFF")
        try:
            source.backup(target, pages=_PAGES_AT_ONCE, progress=between_steps)
        except _KeepsChanging:
            source.execute("BEGIN")
            source.execute("SELECT count(*) FROM sqlite_master")  # unlike `backup`, this gives up on a lasting lock
            source.backup(target)
            source.rollback()
        target.execute("PRAGMA journal_mode = DELETE")  # so that the file stands alone


def _header_and_checksum(path: Path) -> tuple[bytearray, bytes]:
    with path.open("rb") as file:
        header, checksum = bytearray(file.read(_HEADER_BYTES)), 0
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return header, checksum.to_bytes(4)


def _seal(path: Path) -> None:
    header, checksum = _header_and_checksum(path)
    header[_CHECKSUM], header[_SEALED_AT] = checksum, header[_WRITES]
    with path.open("r+b") as file:
        file.write(header)
        file.flush()
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network disks cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
