"""A phone call's record, by the carrier's id for it: its latest turn, its transfer, its stream's token, its end."""

import hashlib
from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import bindparam
from sqlmodel import col, select

from receptionist.business import Business
from receptionist.conversations.turns import Turn, get_conversation, turn_of
from receptionist.store import customers, tokens
from receptionist.store.activity import MISSED, TAKEN_BY_STAFF
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.tables import Conversation, InboxItem, TurnRecord
from receptionist.tools import inbox

SIP_PREFIX = "sip-"
_STREAM_TOKEN_LIFETIME = timedelta(minutes=1)
# Built once, since every webhook of a call begins with it.
_LATEST_OF_CALL = select(TurnRecord.reply, Conversation.started_at).where(
    Conversation.external_id == bindparam("external_id"),
    TurnRecord.conversation_id == Conversation.id,
    TurnRecord.number == Conversation.revision,
)
_OF_CALL = select(Conversation).where(Conversation.external_id == bindparam("external_id"))
_CHANGES = ("booked", "requested", "moved", "cancelled")


class Calls:
    """Its methods block, so async code calls them in a thread."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, external_id: str) -> Turn | None:
        found = self.find_with_start(external_id)
        return found[0] if found else None

    def find_with_start(self, external_id: str) -> tuple[Turn, datetime] | None:
        """A call's latest turn, and when the call began."""
        with self._database.read() as work:
            row = work.session.connection().execute(_LATEST_OF_CALL, {"external_id": external_id}).first()
        return (turn_of(row.reply), row.started_at) if row else None

    def ended_among(self, external_ids: Collection[str]) -> list[str]:
        """The calls that are over, or in the hands of staff."""
        is_over = col(Conversation.ended_at).is_not(None) | col(Conversation.state)["with_staff"].as_boolean()
        ended = select(Conversation.external_id).where(col(Conversation.external_id).in_(external_ids), is_over)
        with self._database.read() as work:
            return [external_id for external_id in work.session.exec(ended) if external_id]

    def transcript(self, external_id: str) -> tuple[Conversation, list[TurnRecord]] | None:
        with self._database.read() as work:
            conversation = call_by_id(work, external_id) or call_by_id(work, sip_call_sid(external_id))
            if conversation is None:
                return None
            turns = select(TurnRecord).where(TurnRecord.conversation_id == conversation.id)
            return conversation, list(work.session.exec(turns.order_by(col(TurnRecord.number))))

    def never_began(self, turn: Turn) -> bool:
        """Whether a stream died before it could answer the caller's words. Such an answer is timed as it begins."""
        with self._database.read() as work:
            record = work.session.get_one(TurnRecord, (turn.conversation_id, turn.number))
        return bool(record.caller_text) and not record.caller_text.startswith("(pressed") and not record.timing

    def note_transfer_accepted(self, conversation_id: str) -> None:
        with self._database.write() as work:
            work.lock(f"conversation:{conversation_id}")
            conversation = get_conversation(work, conversation_id)
            conversation.outcome = conversation.outcome if conversation.outcome in _CHANGES else "transferred"
            conversation.state = conversation.state | {
                "task": None,
                "outcome": conversation.outcome,
                "with_staff": True,
            }
            work.commit()

    def transfer_accepted(self, conversation_id: str) -> bool:
        with self._database.read() as work:
            return bool(get_conversation(work, conversation_id).state.get("with_staff"))

    def issue_stream_token(self, call_sid: str) -> str:
        with self._database.write() as work:
            token = tokens.issue(work, "stream", call_sid, _STREAM_TOKEN_LIFETIME)
            work.commit()
            return token

    def redeem_stream_token(self, token: str, call_sid: str) -> bool:
        with self._database.write() as work:
            redeemed = tokens.redeem(work, "stream", call_sid, token)
            work.commit()
            return redeemed


def sip_call_sid(call_id: str) -> str:
    """A Call-ID is the far end's own text: of any length, perhaps with a number in it, or another call's id."""
    return SIP_PREFIX + hashlib.sha256(call_id.encode()).hexdigest()[:32]


def call_by_id(work: UnitOfWork, external_id: str) -> Conversation | None:
    return work.session.exec(_OF_CALL, params={"external_id": external_id}).first()


def log_call(
    database: Database, business: Business, call_sid: str, phone: str | None, was_taken: bool, seconds: int
) -> None:
    """A call that the receptionist never answered: staff took it, or nobody did.

    Several webhooks report the same call, in any order, and only one of them may know that it was taken.
    """
    with database.write() as work:
        work.lock(f"call:{call_sid}")
        call = call_by_id(work, call_sid)
        if call is None:
            call = _new_unanswered(work, business, call_sid, phone, seconds)
            call.outcome = TAKEN_BY_STAFF if was_taken else MISSED
            if not was_taken:
                _ask_to_ring_back(work, call)
        elif call.outcome == MISSED and was_taken:
            call.outcome = TAKEN_BY_STAFF
            for item_id in work.session.exec(select(InboxItem.id).where(InboxItem.conversation_id == call.id)).all():
                inbox.close_item(work, item_id)
        work.commit()


def _new_unanswered(
    work: UnitOfWork, business: Business, call_sid: str, phone: str | None, seconds: int
) -> Conversation:
    began = work.now - timedelta(seconds=seconds)
    call = Conversation(channel="voice", external_id=call_sid, phone=phone, started_at=began, updated_at=work.now)
    call.ended_at, call.after_hours = work.now, not business.rules.is_open(began)
    work.session.add(call)
    work.session.flush()
    ending = dict(vars(Turn(call.id, 0, (), "open", "hang_up")))  # every conversation has a turn
    work.session.add(TurnRecord(conversation_id=call.id, number=0, request_key="end", reply=ending, created_at=began))
    return call


def _ask_to_ring_back(work: UnitOfWork, call: Conversation) -> None:
    """Somebody who keeps trying needs only one call back."""
    waiting = select(InboxItem.id).where(InboxItem.kind == "missed_call", col(InboxItem.done_at).is_(None))
    if work.session.exec(waiting.where(InboxItem.phone == call.phone)).first():
        return
    owner = customers.owner_of(work, call.phone) if call.phone else None
    text = "Rang, and nobody answered." if call.phone else "Rang with no number to show, and nobody answered."
    note = inbox.LeaveForStaff(kind="missed_call", text=text, name=owner.name if owner else None, phone=call.phone)
    inbox.add_item(work, note, conversation_id=call.id)
