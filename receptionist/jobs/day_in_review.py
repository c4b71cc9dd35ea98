"""What the receptionist did since the last morning summary."""

from dataclasses import dataclass
from datetime import datetime

from sqlmodel import col, func, select

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.business.prices import total
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Conversation, InboxItem
from receptionist.tools.access import is_practice

_ITS_SOURCES = ("voice", "sms", "chat", "online", "online_unproven", "waitlist")
_LONGEST_LINE = 200


@dataclass(frozen=True)
class Review:
    words: str = ""  # empty when it did nothing
    more: str = ""


def review(work: UnitOfWork, business: Business, since: datetime, until: datetime) -> Review:
    """Rehearsals are left out, and so is what staff or programs booked."""
    run = work.session.exec
    real = (Conversation.started_at >= since, Conversation.started_at < until, ~col(Conversation.rehearsal))
    talks = dict(run(select(Conversation.channel, func.count()).where(*real).group_by(Conversation.channel)).all())
    made = select(Booking).where(Booking.created_at >= since, Booking.created_at < until, Booking.status != "cancelled")
    bookings = [
        each for each in run(made.where(col(Booking.source).in_(_ITS_SOURCES))) if not is_practice(work, each.id)
    ]
    left = select(InboxItem).where(InboxItem.created_at >= since, InboxItem.created_at < until)
    left = left.outerjoin(Conversation, col(Conversation.id) == InboxItem.conversation_id)
    left = left.where(col(Conversation.rehearsal).is_not(True), col(InboxItem.kind).in_(("lead", "question")))
    items = run(left.order_by(col(InboxItem.created_at))).all()
    leads, questions = ([item for item in items if item.kind == kind] for kind in ("lead", "question"))
    counts = [
        _counted(talks.get("voice", 0), "call"),
        _counted(talks.get("sms", 0) + talks.get("chat", 0), "text conversation"),
        _counted(len(bookings), "booking") + _value(bookings),
        _counted(len(leads), "lead"),
        _counted(len(questions), "unanswered question"),
    ]
    if not any(counts):
        return Review()
    lists = [
        "\n".join([heading, *(f"- {_line(business, item)}" for item in listed)])
        for heading, listed in (("Leads:", leads), ("Questions that it could not answer:", questions))
        if listed and not business.privacy.discreet
    ]
    return Review(f"Since yesterday morning: {', '.join(filter(None, counts))}", "\n\n".join(lists))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}" if count else ""


def _value(bookings: list[Booking]) -> str:
    """A price such as "from $60" is not guessed at."""
    priced = [each for each in bookings if total([each.price])]
    value = total([each.price for each in priced for _ in range(each.seats or 1)])
    unpriced = len(bookings) - len(priced)
    return f" worth {value}" + f" (not counting {unpriced} with no fixed price)" * bool(unpriced) if value else ""


def _line(business: Business, item: InboxItem) -> str:
    facts = (item.name, item.phone, item.service and business.service_name(item.service), item.address)
    return ": ".join(filter(None, (", ".join(filter(None, facts)), " ".join(item.text.split())[:_LONGEST_LINE])))
