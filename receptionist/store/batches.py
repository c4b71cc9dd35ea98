"""Finding and changing rows all over a large table in steps so short that no call notices."""

import time
from collections.abc import Callable
from typing import Any

from sqlalchemy import ColumnElement, and_, true
from sqlalchemy.orm import Mapped
from sqlmodel import select

from receptionist.store.database import Database, UnitOfWork

_LOOKED_AT_ONCE, _CHANGED_AT_ONCE = 500, 10
_REST_PER_WORK = 3  # so that callers' writes have most of the time

Change = Callable[[UnitOfWork, ColumnElement[bool]], object]


def find(work: UnitOfWork, key: Mapped[Any], wanted: ColumnElement[bool]) -> list[Any]:
    """For a read only. It ends its transaction after each page, since without WAL a reader holds up writers."""
    found: list[Any] = []
    after: ColumnElement[bool] = true()
    while True:
        last = work.session.exec(select(key).where(after).order_by(key).offset(_LOOKED_AT_ONCE).limit(1)).first()
        page = after if last is None else and_(after, key <= last)
        # Asked as a column, or the database might go by another index, through the whole table.
        found += [each for each, is_wanted in work.session.exec(select(key, wanted).where(page)) if is_wanted]
        if last is None:
            return list(dict.fromkeys(found))
        work.session.commit()
        after = key > last


def in_batches(database: Database, key: Mapped[Any], due: ColumnElement[bool], change: Change) -> None:
    with database.read() as work:
        keys = find(work, key, due)
    for start in range(0, len(keys), _CHANGED_AT_ONCE):
        began = time.monotonic()
        with database.write() as work:
            work.lock("batches")
            change(work, and_(key.in_(keys[start : start + _CHANGED_AT_ONCE]), due))
            work.commit()
        time.sleep(_REST_PER_WORK * (time.monotonic() - began))
