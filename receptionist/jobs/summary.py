"""The morning summary. Each day's row queues the next day's, and its key lets a day have only one."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from sqlmodel import col, func, select

from calendar_core.tables import LIVE_STATUSES, Booking
from receptionist.business import Business
from receptionist.events import BusinessChanged, Event
from receptionist.jobs.day_in_review import review
from receptionist.jobs.staff_notices import StaffNotice, queue_for_staff
from receptionist.jobs.worker import Outcome
from receptionist.language.phrasing import words_of
from receptionist.notifications.letters import what_and_who
from receptionist.store import outbox
from receptionist.store.business_versions import stored_business
from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import InboxItem

_STILL_OF_USE = timedelta(hours=4)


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
    did = review(work, business, _due(business, day - timedelta(days=1)) or until - timedelta(days=1), until)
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
