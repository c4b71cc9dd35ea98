"""After a turn has failed: making the transcript say what the caller heard, and owning up to a commit that came late.

A commit that is already under way when the caller's patience ends cannot be called back.
"""

import logging
import threading
import time
from dataclasses import dataclass

from sqlalchemy import ColumnElement
from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.language.phrasing import Words
from receptionist.store import customers
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.tables import Conversation, EventRecord, TurnRecord
from receptionist.tools import inbox
from receptionist.tools.card_numbers import without_cards

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_TRIES = (0, 1, 2, 5, 10, 30, 60, 120)


@dataclass(frozen=True)
class Apology:
    conversation: ColumnElement[bool]  # the newest that matches is meant
    request_key: str
    caller_text: str
    words: str


def spoken(language: str, in_doubt: bool) -> str:
    """`in_doubt` is for a change whose commit was under way, so that we claim neither success nor failure."""
    if in_doubt:
        return Words("written", "US", language=language)("text.change_in_doubt")
    return Words("spoken", "US", language=language)("trouble")


def on_call(call_sid: str, request_key: str, caller_text: str, words: str) -> Apology:
    return Apology(col(Conversation.external_id) == call_sid, request_key, caller_text, words)


def by_text(phone: str, message_id: str, caller_text: str, words: str) -> Apology:
    theirs = (col(Conversation.channel) == "sms") & (col(Conversation.phone) == phone)
    return Apology(theirs, message_id, caller_text, words)


def note_in_the_background(database: Database, apology: Apology) -> None:
    """It waits for the database, which is most likely what failed."""
    threading.Thread(target=_keep_trying, args=(database, apology), name="apology", daemon=True).start()


def _keep_trying(database: Database, apology: Apology) -> None:
    for seconds in _SECONDS_BETWEEN_TRIES:
        time.sleep(seconds)
        try:
            with database.write() as work:
                note(work, apology)
                work.commit()
        except SQLAlchemyError:
            continue
        return
    log.error("A caller's apology could not be put in the transcript.")


def note(work: UnitOfWork, apology: Apology) -> None:
    newest = select(Conversation).where(apology.conversation).order_by(col(Conversation.updated_at).desc())
    if (conversation := work.session.exec(newest.limit(1)).first()) is None:
        return
    work.lock(f"conversation:{conversation.id}")  # so a commit that was under way has ended, one way or the other
    work.session.refresh(conversation)
    same = (TurnRecord.conversation_id == conversation.id, TurnRecord.request_key == apology.request_key)
    late = work.session.exec(select(TurnRecord).where(*same)).first()
    if late is None:
        _add_turn(work, conversation, apology)
    elif late.reply_text != apology.words:
        if late.reply["wrote"]:
            _tell_staff(work, conversation, late)
        if late.number == conversation.revision and conversation.state.get("proposal_id"):
            conversation.state = conversation.state | {"proposal_id": None}  # they never heard it read back
        late.reply_text = apology.words


def _add_turn(work: UnitOfWork, conversation: Conversation, apology: Apology) -> None:
    """The open question stays as it was. The request's key is now spent, so a straggler cannot commit."""
    if (latest := work.session.get(TurnRecord, (conversation.id, conversation.revision))) is None:
        return
    number = conversation.revision = conversation.revision + 1
    conversation.earlier_state = {}
    work.session.add(
        TurnRecord(
            conversation_id=conversation.id,
            number=number,
            request_key=apology.request_key,
            caller_text=without_cards(apology.caller_text[:2000].replace("\x00", "")),
            reply_text=apology.words,
            reply=latest.reply | {"number": number, "wrote": False},
            created_at=work.now,
        )
    )


def _tell_staff(work: UnitOfWork, conversation: Conversation, late: TurnRecord) -> None:
    changed = select(Booking).join(EventRecord, col(EventRecord.booking_id) == Booking.id)
    changed = changed.where(EventRecord.conversation_id == conversation.id, EventRecord.created_at == late.created_at)
    booking = work.session.exec(changed).first()
    customer = customers.customer_of(work, booking) if booking else None
    text = "Was told that something had gone wrong, but the change went through. Make sure that they know. "
    details = inbox.LeaveForStaff(
        kind="gave_up",
        text=f'{text}They did not hear: "{late.reply_text}"'[:2000],
        name=booking.name if booking else None,
        phone=(customer.phone if customer else None) or conversation.phone,
        booking_id=booking.id if booking else None,
    )
    inbox.add_item(work, details, conversation_id=conversation.id)
