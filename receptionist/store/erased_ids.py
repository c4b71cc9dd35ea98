"""Knowing who was erased, when an older backup brings them back. Only the ids of rows are kept, which name nobody."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, and_
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import EventRecord

ERASED_NAME = "Erased customer"
ERASURE = "erasure"  # the kind of outbox row, whose payload has the `ids`
UNFINISHED = and_(col(OutboxRow.state).in_(("pending", "dead")), col(OutboxRow.kind) == ERASURE)
_FILE = "erased.txt"


def note(folder: Path, ids: Iterable[str]) -> None:
    """In a file beside the backups, which outlives the database."""
    if new := sorted(set(ids) - noted_in(folder)):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with open(
            folder / _FILE, "a", encoding="ascii", opener=lambda path, flags: os.open(path, flags, 0o600)
        ) as file:
            file.write("\n" + "\n".join(new))  # the break first, in case the last write was cut short
            file.flush()
            os.fsync(file.fileno())


def noted_in(folder: Path) -> set[str]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return set((folder / _FILE).read_text(encoding="ascii", errors="replace").split())
    return set()


def stored_in(database: Connection) -> set[str]:
    """It reads only columns that every release has had."""
    changes = database.execute(select(EventRecord.data).where(EventRecord.kind == "CustomerChanged")).scalars()
    ids = {change["customer_id"] for change in changes if change["change"] == "erased"}
    ids.update(
        database.execute(
            select(Booking.id).where(Booking.name == ERASED_NAME, col(Booking.customer_id).is_(None))
        ).scalars()
    )
    for payload in database.execute(select(OutboxRow.payload).where(OutboxRow.kind == ERASURE)).scalars():
        ids.update(payload["ids"])
    return ids
