"""Calls that the receptionist never answered: staff took them, or nobody did. Each is logged as a conversation."""

from datetime import timedelta

from sqlmodel import col, select

from receptionist.business import Business
from receptionist.conversations.turn import Turn
from receptionist.store import people
from receptionist.store.activity import MISSED, TAKEN_BY_STAFF
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.tables import Conversation, InboxItem, TurnRecord
from receptionist.tools import inbox


def log_call(
    database: Database, business: Business, call_sid: str, phone: str | None, was_taken: bool, seconds: int
) -> None:
    """Several webhooks report the same call, in any order, and only one of them may know that it was taken."""
    with database.write() as work:
        work.lock(f"call:{call_sid}")
        call = work.session.exec(select(Conversation).where(Conversation.external_id == call_sid)).first()
        if call is None:
            call = _new(work, business, call_sid, phone, seconds)
            call.outcome = TAKEN_BY_STAFF if was_taken else MISSED
            if not was_taken:
                _tell_staff(work, call)
        elif call.outcome == MISSED and was_taken:
            call.outcome = TAKEN_BY_STAFF
            for item_id in work.session.exec(select(InboxItem.id).where(InboxItem.conversation_id == call.id)).all():
                inbox.close_item(work, item_id)
        work.commit()


def _new(work: UnitOfWork, business: Business, call_sid: str, phone: str | None, seconds: int) -> Conversation:
    began = work.now - timedelta(seconds=seconds)
    call = Conversation(channel="voice", external_id=call_sid, phone=phone, started_at=began, updated_at=work.now)
    call.ended_at, call.after_hours = work.now, not business.rules.is_open(began)
    work.session.add(call)
    work.session.flush()
    ending = dict(vars(Turn(call.id, 0, (), "open", "hang_up")))  # every conversation has a turn
    work.session.add(TurnRecord(conversation_id=call.id, number=0, request_key="end", reply=ending, created_at=began))
    return call


def _tell_staff(work: UnitOfWork, call: Conversation) -> None:
    """Somebody who keeps trying needs only one call back."""
    waiting = select(InboxItem.id).where(InboxItem.kind == "missed_call", col(InboxItem.done_at).is_(None))
    if work.session.exec(waiting.where(InboxItem.phone == call.phone)).first():
        return
    owner = people.owner_of(work, call.phone) if call.phone else None
    text = "Rang, and nobody answered." if call.phone else "Rang with no number to show, and nobody answered."
    note = inbox.LeaveForStaff(kind="missed_call", text=text, name=owner.name if owner else None, phone=call.phone)
    inbox.add_item(work, note, conversation_id=call.id)
