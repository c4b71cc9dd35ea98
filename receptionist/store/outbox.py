"""The outbox's queue: enqueue inside the business transaction, then claim under a lease."""

from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from sqlalchemy import BindParameter, ColumnElement, bindparam, exists, or_, true, update
from sqlalchemy.orm import aliased
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from receptionist.store.database import UnitOfWork
from receptionist.store.tables import OutboxRow

EVERY_ROW = true()


def enqueue(
    work: UnitOfWork, kind: str, key: str, payload: dict[str, Any], lane: str | None = None, due: datetime | None = None
) -> None:
    if work.session.exec(select(OutboxRow.id).where(OutboxRow.key == key)).first() is None:
        due = due or work.outbox_waits_until
        work.session.add(OutboxRow(kind=kind, key=key, lane=lane, payload=payload, due_at=due, created_at=work.now))


def reschedule(work: UnitOfWork, waiting_for: str, due: datetime) -> None:
    """A new due time for the rows that wait with this as their last error."""
    waiting = select(OutboxRow.id).where(OutboxRow.state == "pending", OutboxRow.last_error == waiting_for)
    free = col(OutboxRow.id).in_(waiting.with_for_update(skip_locked=True))
    work.session.exec(update(OutboxRow).where(free).values(due_at=due))


def has_due(work: UnitOfWork, among: ColumnElement[bool] = EVERY_ROW) -> bool:
    """A look that takes no write lock."""
    return work.session.exec(_next_due(among, claiming=False), params={"now": work.now}).first() is not None


def claim(work: UnitOfWork, lease: timedelta, among: ColumnElement[bool] = EVERY_ROW) -> OutboxRow | None:
    """The next due row. If its worker dies, the lease runs out and another takes it."""
    row = work.session.exec(_next_due(among, claiming=True), params={"now": work.now}).first()
    if row:
        row.lease_until = work.now + lease
        row.first_tried_at = row.first_tried_at or work.now
        row.attempts += 1
    return row


def waits_its_turn() -> ColumnElement[bool]:
    earlier = aliased(OutboxRow)
    return exists().where(
        col(earlier.lane) == OutboxRow.lane, col(earlier.id) < OutboxRow.id, col(earlier.state) == "pending"
    )


@lru_cache(maxsize=16)  # building it takes longer than running it
def _next_due(among: ColumnElement[bool], claiming: bool) -> SelectOfScalar[OutboxRow]:
    now: BindParameter[datetime] = bindparam("now")
    query = (
        select(OutboxRow)
        .where(OutboxRow.state == "pending", OutboxRow.due_at <= now, ~waits_its_turn(), among)
        .where(or_(col(OutboxRow.lease_until).is_(None), col(OutboxRow.lease_until) <= now))
        .order_by(col(OutboxRow.due_at), col(OutboxRow.id))
        .limit(1)
    )
    return query.with_for_update(skip_locked=True) if claiming else query
