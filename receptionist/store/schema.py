"""Bringing a database to this release's schema."""

import logging
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from calendar_core.guard import guard_is_installed
from receptionist.store import backups, copying, schema_versions
from receptionist.store.database import Database, DatabaseError
from receptionist.store.in_use import mark_in_use

log = logging.getLogger(__name__)


def migrate(database: Database, backup_folder: Path | None = None) -> None:
    """Backs up an older database first. Safe to run from several processes at once."""
    mark_in_use(database)
    try:
        with database.write() as work:
            connection = work.session.connection()
            if database.is_postgres:
                copying.lift_time_limits(connection)
            work.lock("migration")
            current = schema_versions.current(connection)
            if current and current not in schema_versions.known():
                raise DatabaseError("The database was written by a newer release. Upgrade, or restore a backup.")
            if current != schema_versions.head():
                if current:
                    _back_up(database, backups.backup_folder(database, backup_folder), current)
                schema_versions.upgrade(connection)
            if not guard_is_installed(connection):
                raise DatabaseError("The database has lost its guard against double booking. Restore a backup.")
            work.commit()
    except DBAPIError as error:
        raise DatabaseError(f"The database at DATABASE_URL cannot be used: {error.orig}") from None


def _back_up(database: Database, folder: Path, revision: str) -> None:
    try:
        path = backups.back_up(database, backups.new_path(folder, f"before-upgrade-from-{revision}"))
    except DatabaseError as error:
        cure = "RECEPTIONIST_BACKUP_FOLDER chooses the folder."
        raise DatabaseError(f"The database was not upgraded, since its backup failed. {cure}\n{error}") from None
    log.info("Upgrading the database. It was first backed up to %s", path)
