"""Copying every row from one database to another, of either kind. Tables are reflected, so any revision will do."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import (
    JSON,
    URL,
    Column,
    Connection,
    DateTime,
    Integer,
    MetaData,
    NullPool,
    Table,
    Text,
    cast,
    column,
    create_engine,
    func,
    inspect,
    select,
    table,
)
from sqlalchemy.exc import DBAPIError

from receptionist.store import schema_versions
from receptionist.store.database import DatabaseError

_VERSION_TABLE = "alembic_version"
_ROWS_AT_ONCE = 200


def is_ours(connection: Connection) -> bool:
    return {_VERSION_TABLE, "booking", "span", "outbox"} <= set(inspect(connection).get_table_names())


def tables_in(connection: Connection) -> MetaData:
    tables = MetaData()
    tables.reflect(connection)
    return tables


def cause_of(error: Exception) -> str:
    """The first line alone, since PostgreSQL's further lines quote the row."""
    return str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]


def lift_time_limits(connection: Connection) -> None:
    """For this transaction, on PostgreSQL: limits that suit a call would cut a large copy short."""
    for limit in ("statement_timeout", "idle_in_transaction_session_timeout"):
        connection.execute(select(func.set_config(limit, "0", True)))


@contextmanager
def opened(path: Path, writable: bool = False) -> Iterator[Connection]:
    """A SQLite file that no server uses. A writable one is scratch: it is not synced to the disk."""
    options = {"uri": "true", "mode": "rwc" if writable else "ro"}
    engine = create_engine(
        URL.create("sqlite", database=path.resolve().as_uri(), query=options), poolclass=NullPool, hide_parameters=True
    )
    with engine.connect() as connection:
        if writable:
            connection.exec_driver_sql("PRAGMA synchronous = OFF")
            connection.exec_driver_sql("PRAGMA journal_mode = MEMORY")
        yield connection
        connection.commit()


def copy_database(source: Connection, target: Connection, pause_seconds: float = 0) -> int:
    """Builds the source's schema in an empty target, guard included, and fills it. Returns the number of rows."""
    revision = schema_versions.current(source)
    if revision and revision in schema_versions.known():
        schema_versions.upgrade(target, revision)
        tables = [each for each in tables_in(target).sorted_tables if each.name != _VERSION_TABLE]
    else:
        tables = _bare_tables_like(source, target)
    return sum(_copy_table(source, target, each, pause_seconds) for each in tables)


def _bare_tables_like(source: Connection, target: Connection) -> list[Table]:
    """For a newer release's schema. Its own `restore` puts the keys and the guard back."""
    bare = MetaData()
    for each in tables_in(source).sorted_tables:
        Table(each.name, bare, *(Column(field.name, field.type.as_generic()) for field in each.columns))
    bare.create_all(target)
    return bare.sorted_tables


def _copy_table(source: Connection, target: Connection, shape: Table, pause_seconds: float) -> int:
    # JSON travels as text, which keeps its order, its numbers and the difference between null and NULL.
    as_text = {field.name for field in shape.columns if isinstance(field.type, JSON)}
    instants = [field.name for field in shape.columns if isinstance(field.type, DateTime)]
    reading = select(*(cast(f, Text).label(f.name) if f.name in as_text else f for f in shape.columns))
    writing = table(shape.name, *(column(f.name, None if f.name in as_text else f.type) for f in shape.columns))
    counting = select(func.count()).select_from(shape)
    try:
        with source.execute(reading.execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
            for batch in rows.mappings().partitions():
                target.execute(writing.insert(), [{**row, **{n: _in_utc(row[n]) for n in instants}} for row in batch])
                time.sleep(pause_seconds)
        expected, copied = source.execute(counting).scalar_one(), target.execute(counting).scalar_one()
    except (DBAPIError, ValueError, TypeError) as error:
        raise DatabaseError(f"The table {shape.name} could not be copied: {cause_of(error)}") from None
    if copied != expected:
        raise DatabaseError(f"The table {shape.name} has {expected} rows, but its copy has {copied}.")
    if target.dialect.name == "postgresql":
        _continue_sequence(target, shape)
    return copied


def _in_utc(instant: datetime | None) -> datetime | None:
    """SQLite holds UTC without saying so; PostgreSQL answers in its session's zone."""
    if instant is None:
        return None
    return instant.astimezone(UTC) if instant.tzinfo else instant.replace(tzinfo=UTC)


def _continue_sequence(target: Connection, shape: Table) -> None:
    key: Column[Any] | None = shape.autoincrement_column
    if key is not None and isinstance(key.type, Integer):
        sequence = func.pg_get_serial_sequence(shape.name, key.name)
        target.execute(select(func.setval(sequence, func.coalesce(func.max(key), 0) + 1, False)))
