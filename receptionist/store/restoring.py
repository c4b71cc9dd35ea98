"""Putting a backup in the database's place, and moving from SQLite to PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from shutil import move

from sqlalchemy.exc import DBAPIError

from receptionist.store import backups, copying, erased_ids, restore_carry_over, schema_versions
from receptionist.store.database import Database, DatabaseError
from receptionist.store.in_use import sole_use
from receptionist.store.restore_carry_over import Undone


@dataclass(frozen=True)
class Restored:
    rows: int
    kept: Path | None  # what was there before
    undone: Undone | None  # None when what was there could not be read


def restore(database: Database, file: Path, folder: Path | None = None) -> Restored:
    """All is prepared in a scratch file, and the database then changes in one transaction."""
    folder = backups.backup_folder(database, folder)
    with _explained("Nothing was restored"):
        if not file.is_file():
            raise DatabaseError(f"There is no file {file}.")
        backups.check(file, str(file))
        backups.check_seal(file)
        with sole_use(database), backups.scratch_in(folder) as scratch:
            staged, undone = scratch / "staged.db", None
            rows = _rebuild(file, staged)
            kept = _keep_what_is_there(database, folder)
            with copying.opened(staged, writable=True) as restored:
                restore_carry_over.doubt_due_texts(restored, database.clock())
            if kept:
                with suppress(DatabaseError, DBAPIError, ValueError):  # its damage may be the reason for restoring
                    undone = _carry_over(kept, staged, database.clock())
            erased = _erased_since(file, folder)
            with copying.opened(staged, writable=True) as restored:
                restore_carry_over.queue_erasures(restored, erased, database.clock())
            if database.is_postgres:
                _fill_postgres(database, staged)
            else:
                _fill_sqlite(backups.file_of(database), staged)
    return Restored(rows, kept, undone)


def move_to_postgres(source: Database, target: Database) -> int:
    """Returns the number of rows. The SQLite file is left as it was."""
    if source.is_postgres:
        raise DatabaseError("DATABASE_URL names PostgreSQL already. To change servers, use `backup` and `restore`.")
    if not target.is_postgres:
        raise DatabaseError("The new address must look like postgresql://user:password@host/name")
    with _explained("Nothing was moved"), sole_use(source):
        with target.engine.connect() as connection:
            if copying.tables_in(connection).tables:
                raise DatabaseError("The PostgreSQL database has tables already. Create an empty one.")
        with backups.scratch_in(backups.file_of(source).parent) as scratch:
            backups.snapshot(source, scratch / "source.db")
            backups.check(scratch / "source.db", "The database")
            _upgrade(scratch / "source.db")
            return _fill_postgres(target, scratch / "source.db")


@contextmanager
def _explained(outcome: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error, DBAPIError) as error:
        raise DatabaseError(f"{outcome}: {copying.cause_of(error)}") from None


def _rebuild(file: Path, staged: Path) -> int:
    """Row by row into new tables, so that every constraint and the guard judge the data again."""
    with copying.opened(file) as source, copying.opened(staged, writable=True) as target:
        rows = copying.copy_database(source, target)
    _upgrade(staged)
    return rows


def _upgrade(path: Path) -> None:
    with copying.opened(path, writable=True) as connection:
        schema_versions.upgrade(connection)


def _keep_what_is_there(database: Database, folder: Path) -> Path | None:
    path = backups.new_path(folder, "before-restore")
    if database.is_postgres:
        with database.engine.connect() as connection:
            if not copying.tables_in(connection).tables:
                return None
            if not copying.is_ours(connection):
                raise DatabaseError("The database at DATABASE_URL holds another program's tables. Use an empty one.")
        return backups.back_up(database, path, checked=False)
    file = backups.file_of(database)
    if not file.exists():
        return None
    if _opens(file):
        return backups.back_up(database, path, checked=False)
    for suffix in ("", "-journal", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            Path(move(f"{file}{suffix}", f"{path}{suffix}")).chmod(0o600)
    return path


def _opens(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("SELECT count(*) FROM sqlite_master")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        return False
    return True


def _erased_since(file: Path, folder: Path) -> set[str]:
    """By the lists beside the backups, by the other backups, and by the copy of what is being replaced."""
    ids: set[str] = set()
    for place in {folder.resolve(), file.parent.resolve()}:
        ids |= erased_ids.noted_in(place)
        for other in (each for each in place.glob("*-*Z*.db") if not each.samefile(file)):
            with suppress(DBAPIError, ValueError, KeyError), copying.opened(other) as backup:
                ids |= erased_ids.stored_in(backup)
    return ids


def _carry_over(kept: Path, staged: Path, now: datetime) -> Undone | None:
    with copying.opened(kept) as replaced:
        if not copying.is_ours(replaced):
            return None
        with copying.opened(staged, writable=True) as restored:
            return restore_carry_over.carry_over(replaced, restored, now)


def _fill_sqlite(file: Path, staged: Path) -> None:
    if not file.exists():
        file.touch(0o600)
    with closing(sqlite3.connect(staged)) as source, closing(sqlite3.connect(file)) as target:
        source.backup(target)


def _fill_postgres(database: Database, staged: Path) -> int:
    with copying.opened(staged) as source, database.write() as work:
        work.lock("migration")  # a server that starts meanwhile waits here
        target = work.session.connection()
        copying.lift_time_limits(target)
        there = copying.tables_in(target)
        # Under a known schema, any other table is somebody else's and stays. A newer schema's are all its own.
        ours = (
            copying.tables_in(source).tables
            if schema_versions.current(target) in schema_versions.known()
            else there.tables
        )
        there.drop_all(target, [table for name, table in there.tables.items() if name in ours])
        rows = copying.copy_database(source, target)
        work.commit()
    return rows
