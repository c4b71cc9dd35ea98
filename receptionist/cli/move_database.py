"""`receptionist move-database`."""

from contextlib import closing
from typing import Annotated

import typer

from receptionist.clock import system_clock
from receptionist.settings import load_settings
from receptionist.store.database import Database, DatabaseError
from receptionist.store.restoring import move_to_postgres

_FORM = "postgresql://user:password@host/name"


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
