"""What a form showed, and whether that is still so."""

import hashlib
from collections.abc import Iterable
from contextvars import ContextVar
from datetime import datetime
from functools import cache

from pydantic_core import to_json
from sqlalchemy import Table, inspect, select
from sqlmodel import SQLModel

from receptionist.business import Business
from receptionist.tools.context import ToolContext

_MOST_CHECKED = 500

# The revisions that the form now being handled carries, until one of its transactions commits.
unchecked: ContextVar[list[str]] = ContextVar("unchecked_revisions")


class Stale(Exception):
    """Refuses a form. Its page is shown as it now is, with this message and with what was typed."""

    def __init__(self, message: str = "This has changed since you opened the page, so nothing was saved.") -> None:
        super().__init__(message)


def revision_of(shown: SQLModel | Business) -> str:
    """For the business, or for any row with a one-column key. Every column counts."""
    if isinstance(shown, Business):
        return f"business::{shown.version}"
    table: Table = inspect(type(shown), raiseerr=True).local_table
    (key,) = table.primary_key
    return f"{table.name}:{getattr(shown, key.name)}:{_digest(getattr(shown, each.name) for each in table.columns)}"


def check_shown(context: ToolContext, revisions: Iterable[str]) -> None:
    """Raises `Stale`. What it finds unchanged stays so until the transaction ends."""
    for count, revision in enumerate(sorted(revisions)):
        name, _, rest = revision.partition(":")
        key, _, digest = rest.rpartition(":")
        if count >= _MOST_CHECKED or digest != _current(context, name, key):
            raise Stale


def _current(context: ToolContext, name: str, key: str) -> str | None:
    if name == "business":
        return context.business.version
    if (table := _tables().get(name)) is None or "\x00" in key:
        return None
    (column,) = table.primary_key
    is_numbered = column.type.__visit_name__ == "integer"
    if is_numbered and not (key.isdecimal() and len(key) < 10):
        return None
    context.diary.begin_write()  # first, as in every tool, so that locks are always taken in one order
    query = select(table).where(column == (int(key) if is_numbered else key)).with_for_update()
    row = context.work.session.connection().execute(query).first()
    return _digest(row) if row else None


@cache
def _tables() -> dict[str, Table]:
    return {name: table for name, table in SQLModel.metadata.tables.items() if len(table.primary_key) == 1}


def _digest(values: Iterable[object]) -> str:
    plain = [each.timestamp() if isinstance(each, datetime) else each for each in values]
    return hashlib.sha256(to_json(plain, bytes_mode="hex")).hexdigest()[:16]
