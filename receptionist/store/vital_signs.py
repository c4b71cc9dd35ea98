"""Figures about the whole installation, which every process reads alike."""

from datetime import datetime, timedelta

from sqlalchemy import func
from sqlmodel import col, select

from receptionist.store import limits, outbox
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import Attempt, OutboxRow
from receptionist.store.tables import Conversation, InboxItem

_DAY = timedelta(days=1)
_CALL_GOES_QUIET = timedelta(minutes=3)  # the carrier's word that a call has ended can be lost


def prove_writable(database: Database) -> None:
    """Raises unless a write commits. A full disk can still be read."""
    with database.write() as work:
        limits.spend(work, "write-probes", 0, _DAY)
        work.commit()


def outbox_ages(work: UnitOfWork) -> dict[str, float]:
    """By kind, the most seconds that a row has been due, or failing. One that waits for its hour has no age."""
    pending = select(OutboxRow.kind).where(OutboxRow.state == "pending").group_by(col(OutboxRow.kind))
    due = pending.add_columns(func.min(OutboxRow.due_at)).where(
        col(OutboxRow.due_at) <= work.now, ~outbox.waits_its_turn()
    )
    failing = pending.add_columns(func.min(Attempt.created_at)).where(
        col(Attempt.outbox_id) == OutboxRow.id, col(Attempt.state) == "pending", col(OutboxRow.attempts) > 0
    )
    earliest: dict[str, datetime] = {}
    for query in (due, failing):
        for kind, since in work.session.connection().execute(query):
            earliest[kind] = min(since, earliest.get(kind, since))
    return {kind: (work.now - since).total_seconds() for kind, since in earliest.items()}


def outbox_counts(work: UnitOfWork, state: str) -> dict[str, int]:
    counts = select(OutboxRow.kind, func.count()).where(OutboxRow.state == state).group_by(col(OutboxRow.kind))
    return dict(work.session.exec(counts).all())


def outcomes_of_last_day(work: UnitOfWork) -> dict[tuple[str, str], int]:
    """By channel and outcome."""
    counts = select(Conversation.channel, Conversation.outcome, func.count()).where(
        Conversation.started_at > work.now - _DAY, ~col(Conversation.rehearsal)
    )
    rows = work.session.exec(counts.group_by(col(Conversation.channel), col(Conversation.outcome)))
    return {(channel, outcome or "none"): count for channel, outcome, count in rows}


def live_calls(work: UnitOfWork) -> int:
    calls = select(func.count()).where(
        Conversation.started_at > work.now - _DAY,
        Conversation.updated_at > work.now - _CALL_GOES_QUIET,
        Conversation.channel == "voice",
        col(Conversation.ended_at).is_(None),
        ~col(Conversation.rehearsal),
    )
    return work.session.exec(calls).one()


def open_inbox_items(work: UnitOfWork) -> dict[str, int]:
    counts = select(InboxItem.kind, func.count()).where(col(InboxItem.done_at).is_(None))
    return dict(work.session.exec(counts.group_by(col(InboxItem.kind))).all())
