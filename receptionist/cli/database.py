"""`receptionist backup`, `restore` and `move-database`."""

import os
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from receptionist.clock import clock_starting_at, system_clock
from receptionist.settings import load_settings
from receptionist.store import backups, erased_ids, restoring
from receptionist.store.backups import backup_folder
from receptionist.store.business_versions import stored_business
from receptionist.store.database import Database, DatabaseError
from receptionist.store.restoring import move_to_postgres
from receptionist.tools.customer_records import erase_again

_FORM = "postgresql://user:password@host/name"


def backup(
    path: Annotated[str | None, typer.Argument(help="A new file, or a folder. By default, the backup folder.")] = None,
) -> None:
    """Copy the database to one file, and check the copy. The server may be running."""
    settings = load_settings()
    with closing(Database(settings.database_url, system_clock)) as database:
        target = Path(path) if path else backups.backup_folder(database, settings.backup_folder)
        if not path or path.endswith(("/", os.sep)) or os.path.isdir(path):
            target = backups.new_path(target, "manual")
        backups.back_up(database, target)
    print(f"Wrote {target} ({target.stat().st_size / 1e6:.1f} MB), and checked it.")


def restore(file: Annotated[Path, typer.Argument(help="A backup, of either kind of database.")]) -> None:
    """Put a backup in the database's place, keeping a copy of what was there. Stop the server first."""
    settings = load_settings()
    clock = clock_starting_at(settings.start_time) if settings.start_time else system_clock
    with closing(Database(settings.database_url, clock)) as database:
        restored = restoring.restore(database, file, settings.backup_folder)
        with database.read() as work:
            business = stored_business(work)
        folder = backup_folder(database, settings.backup_folder)
        erased = erase_again(database, business, folder) if business else 0
    print(f"Restored {restored.rows:,} rows from {file}.")
    if restored.kept:
        print(f"What was there before is in {restored.kept}.")
    if erased:
        print(f"Customers who were erased after the backup, and have been erased again: {erased}.")
    if restored.undone is None:
        print("What happened after the backup is unknown. Texts that are due will be looked for at Twilio first.")
        if not erased_ids.noted_in(folder):
            print(f"No erasure is known. If there were any, put erased.txt in {folder} before you start the server.")
    elif restored.undone.bookings:
        count = restored.undone.bookings
        print(f"Bookings made or changed after the backup, and now undone: {count}. The inbox lists whom to ring.")


def move_database(url: Annotated[str, typer.Argument(help=f"An empty database, as {_FORM}.")]) -> None:
    """Copy a SQLite installation to PostgreSQL. Stop the server first."""
    if not url.strip().startswith("postgres"):
        raise DatabaseError(f"The new address must look like {_FORM}")
    with (
        closing(Database(load_settings().database_url, system_clock)) as source,
        closing(Database(url.strip(), system_clock)) as target,
    ):
        rows = move_to_postgres(source, target)
    print(f"Copied {rows:,} rows, and counted them in each table. {source.url.database} is as it was.")
    print("Now set DATABASE_URL to the new address, and start the server.")
