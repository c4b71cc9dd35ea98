"""What an inbound text means before the agent sees it: the carrier's keywords, and which conversation it joins."""

from datetime import timedelta

from sqlmodel import col, select

from receptionist.business import Business
from receptionist.store import limits, people
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Conversation, PhoneLine, TurnRecord
from receptionist.tools import deliveries, inbox, notifying
from receptionist.tools.bookings import ListBookings, list_bookings
from receptionist.tools.context import Actor, ToolContext

_OPT_OUT = frozenset({"STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT"})
_OPT_IN = frozenset({"START", "UNSTOP"})
_HELP = frozenset({"HELP", "INFO"})
_DAY = timedelta(days=1)
_CONVERSATION_RESTS_AFTER = timedelta(hours=24)


def needs_no_reply(work: UnitOfWork, business: Business, phone: str, body: str, message_id: str) -> bool:
    """Twilio answers its own keywords, and blocks whatever we send to someone who has opted out."""
    word = body.strip(" \t\r\n.!").upper()
    line = work.session.get(PhoneLine, phone)
    opted_out = line is not None and line.opted_out_at is not None
    is_opt_in = word in _OPT_IN or (word == "YES" and opted_out)
    if not (word in _OPT_OUT or word in _HELP or is_opt_in or opted_out):
        return False
    if not limits.spend(work, f"text:{message_id}", 1, _DAY):
        return True
    if is_opt_in:
        notifying.record_opt_in(work, phone)
    elif word in _OPT_OUT:
        notifying.record_opt_out(work, phone)
        if word == "CANCEL":
            _tell_staff(work, business, phone, "Texted CANCEL, which stops all our texts. Nothing was cancelled.")
    elif word not in _HELP:
        _tell_staff(work, business, phone, f"Has opted out of texts, so could not be answered. They wrote: {body}")
    return True


def earlier_reply(work: UnitOfWork, phone: str, message_id: str) -> str | None:
    """What this message was told when it first came, even if that ended its conversation."""
    theirs = select(Conversation.id).where(Conversation.channel == "sms", Conversation.phone == phone)
    same = (col(TurnRecord.conversation_id).in_(theirs), TurnRecord.request_key == message_id)
    return work.session.exec(select(TurnRecord.reply_text).where(*same)).first()


def may_reply(work: UnitOfWork, business: Business, phone: str, body: str) -> bool:
    """Replies cost money like any text, and the other end may be a machine that answers every one."""
    if line := work.session.get(PhoneLine, phone):
        line.unreachable = None  # it has just sent one
    obstacle = deliveries.why_not_textable(work, business, phone)
    if obstacle is None and not limits.spend(work, f"texts-to:{phone}", business.texts.max_per_number_per_day, _DAY):
        obstacle = "This number has had as many texts as it may in a day"
    if obstacle is None and not limits.spend(work, "texts", business.texts.max_per_day, _DAY):
        obstacle = "The day's limit on texts has been reached"
    if obstacle and limits.spend(work, f"unanswered:{phone}", 1, _DAY):
        _tell_staff(work, business, phone, f"{obstacle}, so it was not answered. They wrote: {body}", "text_failed")
    return obstacle is None


def conversation_with(work: UnitOfWork, phone: str) -> Conversation | None:
    """A number has one conversation by text at a time. It comes locked."""
    recent = select(Conversation).where(
        Conversation.channel == "sms",
        Conversation.phone == phone,
        Conversation.updated_at > work.now - _CONVERSATION_RESTS_AFTER,
        col(Conversation.ended_at).is_(None),
    )
    conversation = work.session.exec(recent.order_by(col(Conversation.updated_at).desc())).first()
    if conversation:
        work.lock(f"conversation:{conversation.id}")
        work.session.refresh(conversation)
    return conversation


def _tell_staff(work: UnitOfWork, business: Business, phone: str, text: str, kind: inbox.Kind = "opt_out") -> None:
    context = ToolContext(work, business, Actor("caller", "sms", phone=phone))
    coming = list_bookings(context, ListBookings(upcoming=True, limit=1))
    owner = people.owner_of(work, phone)
    note = inbox.LeaveForStaff(
        kind=kind,
        text=text.replace("\x00", "")[:2000],
        name=owner.name if owner else None,
        phone=phone,
        booking_id=coming[0].id if coming else None,
    )
    inbox.leave_for_staff(context, note)
