"""What an inbound text means before the agent sees it: the carrier's keywords, and which conversation it joins."""

from datetime import timedelta

from sqlmodel import col, select

from receptionist.business import Business
from receptionist.store import limits, people
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Conversation, PhoneLine
from receptionist.tools import inbox, notifying
from receptionist.tools.bookings import ListBookings, list_bookings
from receptionist.tools.context import Actor, ToolContext

_OPT_OUT = frozenset({"STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT"})
_OPT_IN = frozenset({"START", "UNSTOP"})
_HELP = frozenset({"HELP", "INFO"})
_CONVERSATION_RESTS_AFTER = timedelta(hours=24)


def needs_no_reply(work: UnitOfWork, business: Business, phone: str, body: str, message_id: str) -> bool:
    """Twilio answers its own keywords, and blocks whatever we send to someone who has opted out."""
    word = body.strip(" \t\r\n.!").upper()
    line = work.session.get(PhoneLine, phone)
    opted_out = line is not None and line.opted_out_at is not None
    is_opt_in = word in _OPT_IN or (word == "YES" and opted_out)
    if not (word in _OPT_OUT or word in _HELP or is_opt_in or opted_out):
        return False
    if not limits.spend(work, f"text:{message_id}", 1, timedelta(days=1)):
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


def conversation_with(work: UnitOfWork, phone: str) -> Conversation | None:
    """A number has one conversation by text at a time."""
    work.lock(f"texting:{phone}")
    recent = select(Conversation).where(
        Conversation.channel == "sms",
        Conversation.phone == phone,
        Conversation.updated_at > work.now - _CONVERSATION_RESTS_AFTER,
    )
    return work.session.exec(recent.order_by(col(Conversation.updated_at).desc())).first()


def _tell_staff(work: UnitOfWork, business: Business, phone: str, text: str) -> None:
    context = ToolContext(work, business, Actor("caller", "sms", phone=phone))
    coming = list_bookings(context, ListBookings(upcoming=True, limit=1))
    owner = people.owner_of(work, phone)
    note = inbox.LeaveForStaff(
        kind="opt_out",
        text=text.replace("\x00", "")[:2000],
        name=owner.name if owner else None,
        phone=phone,
        booking_id=coming[0].id if coming else None,
    )
    inbox.leave_for_staff(context, note)
