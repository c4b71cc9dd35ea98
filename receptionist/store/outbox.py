"""The outbox: its rows, what became of each, and its queue. Enqueue in the change's transaction, then claim."""

from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    JSON,
    BindParameter,
    ColumnElement,
    Index,
    bindparam,
    exists,
    or_,
    true,
    update,
)
from sqlalchemy.orm import aliased
from sqlmodel import Field, SQLModel, col, select
from sqlmodel.sql.expression import SelectOfScalar

from receptionist.store.database import UnitOfWork
from receptionist.store.tables import EventRecord, InboxItem

EVERY_ROW = true()

MAY_HAVE_GONE = "may_have_gone"  # in a text's payload: look for it at the carrier before sending it


class OutboxRow(SQLModel, table=True):
    """Work to do after a commit. It holds ids, not personal data."""

    __tablename__ = "outbox"
    __table_args__ = (Index("ix_outbox_due", "state", "due_at"),)

    id: int | None = Field(default=None, primary_key=True)
    kind: str
    key: str = Field(unique=True)  # enqueuing the same work twice does nothing
    lane: str | None = Field(default=None, index=True)  # rows of one lane run in order
    payload: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    state: str = "pending"  # then done, dropped (out of date), not_sent or dead
    due_at: datetime
    attempts: int = 0
    lease_until: datetime | None = None
    first_tried_at: datetime | None = None
    last_error: str | None = None
    provider_id: str | None = Field(default=None, index=True)
    created_at: datetime
    finished_at: datetime | None = None


class Attempt(SQLModel, table=True):
    id: int | None = Field(default=None, primary_key=True)
    outbox_id: int | None = Field(index=True, nullable=False)
    state: str  # the row's state after a try, or the status that the carrier reported
    detail: str | None = None
    created_at: datetime


class Delivery(SQLModel, table=True):
    """One text, as it was handed to the carrier."""

    outbox_id: int = Field(primary_key=True)
    phone: str = Field(index=True)
    booking_id: str | None = Field(default=None, index=True)
    body: str  # kept so that a try with an unknown outcome can be found, even if the template changes meanwhile
    callback_key: str = Field(unique=True)  # new for each resend, so that an earlier message's reports are told apart
    status: str = "sending"
    error_code: int | None = None
    resends: int = 0
    updated_at: datetime = Field(index=True)


class SendingPause(SQLModel, table=True):
    """A fault of our account, for which all texts or all e-mails wait."""

    __tablename__ = "sending_pause"

    channel: str = Field(primary_key=True)  # the kind of outbox row
    cause: str
    is_reported_later: bool = False  # the carrier accepts each message, and then fails it
    retry_at: datetime
    probes: int = 0
    probe_id: int | None = None  # the outbox row that is trying the account
    probe_was_accepted: bool = False
    item_id: str | None = None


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


def conversation_behind(work: UnitOfWork, row: OutboxRow) -> str | None:
    if item_id := row.payload.get("item_id"):
        return work.session.exec(select(InboxItem.conversation_id).where(InboxItem.id == item_id)).first()
    booking_id = row.payload.get("booking_id") or row.payload.get("about") or row.payload.get("data", {}).get("id")
    if not booking_id:
        return None
    # A row is queued in the transaction of its event, so the two have the same instant.
    same = (col(EventRecord.booking_id) == booking_id, col(EventRecord.created_at) == row.created_at)
    return work.session.exec(select(EventRecord.conversation_id).where(*same)).first()
