"""Removing a person from every table. What was theirs is emptied; elsewhere, mentions of them are struck out."""

import re
from typing import Any

import phonenumbers
from sqlalchemy import Text, cast, delete, or_, update
from sqlmodel import SQLModel, col, select

from calendar_core.tables import Block, Booking
from receptionist.store.assistant_tables import AssistantTurn
from receptionist.store.customer_history import History, Identifiers, turns_of
from receptionist.store.database import UnitOfWork
from receptionist.store.delivery_tables import Delivery
from receptionist.store.dial_tables import Dial
from receptionist.store.online_tables import OnlineAttempt
from receptionist.store.question_tables import OpenQuestion
from receptionist.store.tables import (
    Conversation,
    Customer,
    InboxItem,
    OutboxRow,
    PhoneLine,
    Proposal,
    Tally,
    TurnRecord,
)

ERASED_NAME = "Erased customer"
ERASED_TURN = "erased"  # how the request key of the turn that marks an erasure begins
_STRUCK = "[erased]"
_FREE_TEXT: dict[type[SQLModel], tuple[str, ...]] = {
    Customer: ("notes",),
    Booking: ("notes", "answers"),
    Block: ("title",),
    InboxItem: ("text", "name", "phone", "email"),
    Conversation: ("state", "earlier_state"),
    TurnRecord: ("caller_text", "reply_text", "reply", "tool_calls"),
    Proposal: ("arguments",),
    AssistantTurn: ("text", "answer", "draft"),
    OnlineAttempt: ("wanted",),
    OpenQuestion: ("label",),
    Delivery: ("body",),
    OutboxRow: ("last_error",),
}


def erase(work: UnitOfWork, history: History) -> None:
    for booking in history.bookings:
        booking.name, booking.customer_id, booking.notes, booking.answers = ERASED_NAME, None, "", {}
    theirs = col(Delivery.booking_id).in_([booking.id for booking in history.bookings])
    work.session.exec(delete(Delivery).where(or_(theirs, col(Delivery.phone).in_(history.identifiers.phones))))
    for conversation in history.conversations:
        _empty(work, conversation)
    for row in (*history.inbox, *history.former, history.customer):
        work.session.delete(row)
    for number in history.identifiers.phones:
        _forget_number(work, number)
    _strike_mentions(work, history.identifiers)


def _empty(work: UnitOfWork, conversation: Conversation) -> None:
    """Its outcome and timings stay for the overview."""
    work.lock(f"conversation:{conversation.id}")
    work.session.refresh(conversation)
    turns = turns_of(work, conversation.id)
    for turn in turns:
        turn.caller_text, turn.reply_text, turn.tool_calls = "", "", []
        turn.reply = turn.reply | {"parts": [], "facts_parts": 0}
    conversation.phone, conversation.vouched, conversation.earlier_state = None, False, {}
    conversation.state = {key: value for key, value in conversation.state.items() if key in ("outcome", "with_staff")}
    work.session.exec(delete(Proposal).where(col(Proposal.conversation_id) == conversation.id))
    if turns:
        # A new revision stops a turn that is under way from saving the state that it read before.
        number = conversation.revision = conversation.revision + 1
        work.session.add(
            TurnRecord(
                conversation_id=conversation.id,
                number=number,
                request_key=f"{ERASED_TURN}:{number}",
                reply=turns[-1].reply | {"number": number},
                created_at=work.now,
            )
        )


def _forget_number(work: UnitOfWork, number: str) -> None:
    work.lock(f"line:{number}")
    work.session.exec(delete(Tally).where(col(Tally.key).endswith(number)))
    work.session.exec(delete(OpenQuestion).where(col(OpenQuestion.phone) == number))
    work.session.exec(delete(OnlineAttempt).where(col(OnlineAttempt.phone) == number))
    work.session.exec(update(Dial).where(col(Dial.shown_caller_id) == number).values(shown_caller_id=None))
    if line := work.session.get(PhoneLine, number):
        if line.opted_out_at:
            line.consent, line.consent_at, line.unreachable = None, None, None
        else:
            work.session.delete(line)


def _strike_mentions(work: UnitOfWork, known: Identifiers) -> None:
    words = sorted(known.names | known.emails, key=len, reverse=True)
    patterns = [r"\s+".join(map(re.escape, word.split())) for word in words] + list(map(_any_format, known.phones))
    if not patterns:
        return
    mention = re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)", re.IGNORECASE)
    # The database only narrows the rows down: JSON escapes some letters, and SQLite cannot fold their case.
    sieves = [re.sub(r"[^A-Za-z0-9]+", "%", word) for word in words] + ["%".join(p[-7:]) for p in known.phones]
    for table, fields in _FREE_TEXT.items():
        likely = (cast(getattr(table, name), Text).ilike(f"%{sieve}%") for name in fields for sieve in sieves)
        for row in work.session.exec(select(table).where(or_(*likely))).all():
            before = {name: getattr(row, name) for name in fields}
            if (after := _struck(before, mention)) == before:
                continue
            if isinstance(row, Proposal | OnlineAttempt):
                work.session.delete(row)  # it is no longer what was read back
            else:
                row.sqlmodel_update(after)


def _any_format(number: str) -> str:
    parsed, gap = phonenumbers.parse(number), r"[\s().-]{0,3}"
    national = gap.join(phonenumbers.national_significant_number(parsed))
    return rf"(?:(?:\+|00)?{parsed.country_code}{gap})?\(?0?{national}"


def _struck(value: Any, mention: re.Pattern[str]) -> Any:
    if isinstance(value, dict):
        return {key: _struck(each, mention) for key, each in value.items()}
    if isinstance(value, list):
        return [_struck(each, mention) for each in value]
    return mention.sub(_STRUCK, value) if isinstance(value, str) else value
