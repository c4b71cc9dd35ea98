"""The morning summary. Each day's row queues the next day's, and its key lets a day have only one."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from sqlmodel import col, func, select

from calendar_core.tables import LIVE_STATUSES, Booking
from receptionist.business import Business
from receptionist.business.prices import total
from receptionist.events import BusinessChanged, Event
from receptionist.jobs.staff_notices import StaffNotice, queue_for_staff
from receptionist.jobs.worker import Outcome
from receptionist.language.phrasing import words_of
from receptionist.notifications.wording import what_and_who
from receptionist.store import outbox
from receptionist.store.business_versions import stored_business
from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import Conversation, InboxItem
from receptionist.tools.access import is_practice

_STILL_OF_USE = timedelta(hours=4)

_ITS_SOURCES = ("voice", "sms", "chat", "online", "online_unproven", "waitlist")
_LONGEST_LINE = 200


def schedule_summaries(work: UnitOfWork, business: Business) -> None:
    today = business.rules.local_date(work.now)
    for day in (today, today + timedelta(days=1)):
        if (due := _due(business, day)) and work.now < due + _STILL_OF_USE:
            work.lock("summary")
            outbox.enqueue(work, "summary", _key(due), {"day": day.isoformat()}, due=due)


def follow_summary_time(work: UnitOfWork, event: Event) -> None:
    """A subscriber."""
    if isinstance(event, BusinessChanged) and (business := stored_business(work)):
        schedule_summaries(work, business)


@dataclass(frozen=True)
class SummaryHandler:
    business: Callable[[], Business]

    def __call__(self, row: OutboxRow) -> Outcome:
        business, day = self.business(), row.payload["day"]
        due = _due(business, date.fromisoformat(day))

        def queue(work: UnitOfWork) -> None:
            schedule_summaries(work, business)
            if due and _key(due) == row.key and work.now < due + _STILL_OF_USE:
                queue_for_staff(work, business, f"summary:{day}", {"notice": "summary", "day": day})

        return Outcome("done", then=queue)


def write_summary(work: UnitOfWork, business: Business, payload: dict[str, Any]) -> StaffNotice | Outcome:
    day, rules = date.fromisoformat(payload["day"]), business.rules
    if day < rules.local_date(work.now):
        return Outcome("dropped", "The day is over")
    that_day = (Booking.start_at >= rules.instant(day), Booking.start_at < rules.instant(day, 24 * 60))
    live = select(Booking).where(*that_day, col(Booking.status).in_(LIVE_STATUSES))
    bookings = work.session.exec(live.order_by(col(Booking.start_at), col(Booking.staff))).all()
    waiting = work.session.exec(select(func.count()).where(col(InboxItem.done_at).is_(None))).one()
    until = _due(business, day) or work.now
    did = _review(work, business, _due(business, day - timedelta(days=1)) or until - timedelta(days=1), until)
    if not (bookings or waiting or did.words):
        return Outcome("dropped", "There is nothing to report")
    words = [f"{len(bookings) or 'No'} appointment{'s' * (len(bookings) != 1)}"]
    if bookings:
        words[0] += f", the first at {_clock_time(business, bookings[0])}"
    if waiting:
        words.append(f"{waiting} waiting in the inbox")
    if did.words:
        words.append(did.words)
    if bookings and len(business.staff) > 1:
        each = Counter(business.staff_name(booking.staff) for booking in bookings)
        words.append(", ".join(f"{name} {count}" for name, count in each.items()))
    lines = "\n".join(_line(business, booking) for booking in bookings)
    return StaffNotice(
        words_of(business).format_field(day, "day"),
        ". ".join(words) + ".",
        "/calendar",
        "\n\n".join(filter(None, (lines, did.more))),
    )


def _line(business: Business, booking: Booking) -> str:
    place = f", at {booking.address}" if booking.address and not business.privacy.discreet else ""
    note = " (needs approval)" if booking.status == "requested" else " (confirmed)" if booking.acknowledged_at else ""
    return f"{_clock_time(business, booking)}  {what_and_who(business, booking)}{place}{note}"


def _clock_time(business: Business, booking: Booking) -> str:
    return words_of(business).format_field(booking.start_at, "clock")


def _due(business: Business, day: date) -> datetime | None:
    at = business.alerts.summary_time
    return None if at is None else datetime.combine(day, at, business.zone).astimezone(UTC)


def _key(due: datetime) -> str:
    return f"summary-due:{due.isoformat()}"


@dataclass(frozen=True)
class _Review:
    words: str = ""  # empty when it did nothing
    more: str = ""


def _review(work: UnitOfWork, business: Business, since: datetime, until: datetime) -> _Review:
    """What the receptionist did. Rehearsals are left out, and so is what staff or programs booked."""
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
        return _Review()
    lists = [
        "\n".join([heading, *(f"- {_item_line(business, item)}" for item in listed)])
        for heading, listed in (("Leads:", leads), ("Questions that it could not answer:", questions))
        if listed and not business.privacy.discreet
    ]
    return _Review(f"Since yesterday morning: {', '.join(filter(None, counts))}", "\n\n".join(lists))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}" if count else ""


def _value(bookings: list[Booking]) -> str:
    """A price such as "from $60" is not guessed at."""
    priced = [each for each in bookings if total([each.price])]
    value = total([each.price for each in priced for _ in range(each.seats or 1)])
    unpriced = len(bookings) - len(priced)
    return f" worth {value}" + f" (not counting {unpriced} with no fixed price)" * bool(unpriced) if value else ""


def _item_line(business: Business, item: InboxItem) -> str:
    facts = (item.name, item.phone, item.service and business.service_name(item.service), item.address)
    return ": ".join(filter(None, (", ".join(filter(None, facts)), " ".join(item.text.split())[:_LONGEST_LINE])))
