"""Forgetting what people said once it is old, and clearing out rows that have done their job."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, and_, delete, exists, func, or_, update
from sqlalchemy.orm import Mapped, aliased
from sqlmodel import SQLModel, col, select

from calendar_core.tables import Booking
from receptionist.store.batches import Change, in_batches
from receptionist.store.customer_history import turns_of
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.form_receipts import KEPT_FOR, FormReceipt
from receptionist.store.limits import Tally
from receptionist.store.open_questions import OpenQuestion
from receptionist.store.outbox import Attempt, Delivery, OutboxRow
from receptionist.store.tables import AssistantTurn, Conversation, InboxItem, OnlineAttempt, Proposal, RequestRecord
from receptionist.store.tokens import Token

EXPIRED = "expired"  # in the state of a conversation whose words are gone

_REPEATS_COME_WITHIN = timedelta(days=30)
# The other kinds: a mirror's rows are cleared by their own job, and a reminder plan's key is asked for at each start.
_KINDS_TO_CLEAR = (
    "text",
    "email",
    "webhook",
    "summary",
    "waitlist",
    "questions",
    "urgent",
    "alert_again",
    "awaited_read",
)


def clear_out(database: Database, transcript_days: int | None) -> None:
    """Without `transcript_days`, nothing that anybody could see or use is touched."""
    now = database.clock()
    _delete(database, Token, col(Token.digest), col(Token.expires_at) <= now)
    _delete(database, FormReceipt, col(FormReceipt.digest), col(FormReceipt.created_at) < now - KEPT_FOR)
    in_batches(database, col(Tally.key), col(Tally.expires_at) <= now, _delete_tallies(database))
    _delete(database, OnlineAttempt, col(OnlineAttempt.id), col(OnlineAttempt.expires_at) <= now - timedelta(days=1))
    if transcript_days is not None:
        cutoff = now - timedelta(days=transcript_days)
        _forget_words(database, now, cutoff)
        _forget_finished_work(database, now, min(cutoff, now - _REPEATS_COME_WITHIN))


def _forget_words(database: Database, now: datetime, cutoff: datetime) -> None:
    has_words = col(Conversation.state)[EXPIRED].as_boolean().is_(None)
    in_batches(database, col(Conversation.id), and_(col(Conversation.updated_at) < cutoff, has_words), _empty)

    other = aliased(AssistantTurn)
    is_open = exists().where(col(Proposal.id) == other.proposal_id, col(Proposal.expires_at) > now)
    is_open = is_open.where(col(Proposal.settled_at).is_(None)).correlate(other)
    goes_on = exists().where(
        col(other.conversation_id) == AssistantTurn.conversation_id, or_(col(other.created_at) >= cutoff, is_open)
    )
    _delete(database, AssistantTurn, col(AssistantTurn.conversation_id), ~goes_on)
    _delete(database, Proposal, col(Proposal.id), func.coalesce(Proposal.settled_at, Proposal.expires_at) < cutoff)
    _delete(database, InboxItem, col(InboxItem.id), col(InboxItem.done_at) < cutoff)
    _delete(database, OpenQuestion, col(OpenQuestion.subject_id), col(OpenQuestion.expires_at) < cutoff)

    is_finished = exists().where(col(OutboxRow.id) == Delivery.outbox_id, col(OutboxRow.state) != "pending")
    old_text = and_(col(Delivery.updated_at) < cutoff, col(Delivery.body) != "", is_finished)
    in_batches(database, col(Delivery.outbox_id), old_text, _blank_texts)


def _forget_finished_work(database: Database, now: datetime, cutoff: datetime) -> None:
    """A key stays while its booking is still to come, since only the key stops a repeat."""

    def is_to_come(booking_id: Any) -> ColumnElement[bool]:
        return exists().where(col(Booking.id) == booking_id, col(Booking.end_at) > now)

    old_request = and_(col(RequestRecord.created_at) < cutoff, ~is_to_come(RequestRecord.booking_id))
    _delete(database, RequestRecord, col(RequestRecord.key), old_request)
    old_row = and_(
        col(OutboxRow.kind).in_(_KINDS_TO_CLEAR),
        col(OutboxRow.state) != "pending",
        col(OutboxRow.finished_at) < cutoff,
        ~is_to_come(col(OutboxRow.payload)["booking_id"].as_string()),
    )
    in_batches(database, col(OutboxRow.id), old_row, _delete_outbox_rows)


def _empty(work: UnitOfWork, chosen: ColumnElement[bool]) -> None:
    """The number, the outcome and the timings stay, for the list of calls and the overview."""
    for conversation_id in work.session.exec(select(Conversation.id).where(chosen)).all():
        work.lock(f"conversation:{conversation_id}")
    for conversation in work.session.exec(select(Conversation).where(chosen)).all():
        for turn in turns_of(work, conversation.id):
            turn.caller_text, turn.reply_text, turn.tool_calls = "", "", []
            turn.reply = turn.reply | {"parts": [], "facts_parts": 0}
        kept = {key: value for key, value in conversation.state.items() if key in ("outcome", "with_staff")}
        conversation.state, conversation.earlier_state = kept | {EXPIRED: True}, {}


def _blank_texts(work: UnitOfWork, chosen: ColumnElement[bool]) -> None:
    work.session.exec(update(Delivery).where(chosen).values(body=""))


def _delete_outbox_rows(work: UnitOfWork, chosen: ColumnElement[bool]) -> None:
    ids = work.session.exec(select(OutboxRow.id).where(chosen).with_for_update(skip_locked=True)).all()
    work.session.exec(delete(Attempt).where(col(Attempt.outbox_id).in_(ids)))
    work.session.exec(delete(Delivery).where(col(Delivery.outbox_id).in_(ids)))
    work.session.exec(delete(OutboxRow).where(col(OutboxRow.id).in_(ids)))


def _delete_tallies(database: Database) -> Change:
    def change(work: UnitOfWork, chosen: ColumnElement[bool]) -> None:
        keys: Sequence[str] = work.session.exec(select(Tally.key).where(chosen)).all()
        if database.is_postgres:  # leave one that `limits.spend` is starting again; waiting for it could deadlock
            locks = {key: func.pg_try_advisory_xact_lock(func.hashtextextended(f"tally:{key}", 0)) for key in keys}
            keys = [key for key, lock in locks.items() if work.session.exec(select(lock)).one()]
        work.session.exec(delete(Tally).where(chosen, col(Tally.key).in_(keys)))

    return change


def _delete(database: Database, table: type[SQLModel], key: Mapped[Any], due: ColumnElement[bool]) -> None:
    in_batches(database, key, due, lambda work, chosen: work.session.exec(delete(table).where(chosen)))
