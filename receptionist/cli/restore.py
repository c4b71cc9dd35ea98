"""`receptionist restore`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from receptionist.clock import clock_starting_at, system_clock
from receptionist.settings import load_settings
from receptionist.store import erased_ids, restoring
from receptionist.store.backups import backup_folder
from receptionist.store.business_versions import stored_business
from receptionist.store.database import Database
from receptionist.tools.customer_records import erase_again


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
