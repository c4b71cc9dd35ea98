"""What the receptionist did on each day. Rehearsals are left out."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from statistics import median

from sqlalchemy import ColumnElement, and_, func
from sqlmodel import col, select

from calendar_core.rules import Rules
from calendar_core.tables import Booking
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Conversation, EventRecord, TurnRecord

TAKEN_BY_STAFF, MISSED = "taken_by_staff", "missed"  # outcomes of calls that the receptionist never answered
_HANDLED = ("answered", "booked", "moved", "cancelled")


@dataclass
class Activity:
    calls: int = 0
    after_hours: int = 0
    bookings: int = 0
    concluded: int = 0  # conversations that came to some outcome
    handled: int = 0
    reply_seconds: list[float] = field(default_factory=list)

    @property
    def percent_handled(self) -> float | None:
        return 100 * self.handled / self.concluded if self.concluded else None

    @property
    def usual_reply(self) -> float | None:
        return median(self.reply_seconds) if self.reply_seconds else None


def activity(
    work: UnitOfWork, rules: Rules, first_day: date, days: int, step: int
) -> tuple[Activity, dict[date, Activity]]:
    """The total, and each period of `step` days by its first day. All counts on the day its conversation began."""
    periods = {first_day + timedelta(offset): Activity() for offset in range(0, days, step)}
    total, started = Activity(), col(Conversation.started_at)
    real: ColumnElement[bool] = and_(
        ~col(Conversation.rehearsal),
        started >= rules.instant(first_day),
        started < rules.instant(first_day + timedelta(days)),
    )

    def tallies(instant: datetime) -> tuple[Activity, Activity]:
        offset = (instant.astimezone(rules.zone).date() - first_day).days
        return total, periods[first_day + timedelta(offset - offset % step)]

    events: defaultdict[str, set[str]] = defaultdict(set)
    happened = (
        select(Conversation.id, EventRecord.kind)
        .join(EventRecord, col(EventRecord.conversation_id) == Conversation.id)
        .where(real)
    )
    for conversation_id, kind in work.session.exec(happened):
        events[conversation_id].add(kind)
    with_staff = col(Conversation.state)["with_staff"].as_boolean()
    transferred = set(work.session.exec(select(Conversation.id).where(real, with_staff)))
    calls = select(started, Conversation.after_hours).where(real, Conversation.channel == "voice")
    for instant, after_hours in work.session.exec(calls):
        for tally in tallies(instant):
            tally.calls += 1
            tally.after_hours += after_hours
    concluded = select(Conversation.id, started, Conversation.outcome).where(
        real, col(Conversation.outcome).is_not(None), col(Conversation.outcome).not_in((TAKEN_BY_STAFF, MISSED))
    )
    for conversation_id, instant, outcome in work.session.exec(concluded):
        needed_staff = "InboxItemAdded" in events[conversation_id] or conversation_id in transferred
        for tally in tallies(instant):
            tally.concluded += 1
            tally.handled += outcome in _HANDLED and not needed_staff
    won = (
        select(started, func.count(func.coalesce(Booking.series_id, Booking.visit_id, Booking.id).distinct()))
        .join(EventRecord, col(EventRecord.conversation_id) == Conversation.id)
        .join(Booking, col(Booking.id) == EventRecord.booking_id)
        .where(real, EventRecord.kind == "Booked", Booking.status != "cancelled")
        .group_by(col(Conversation.id), started)
    )
    for instant, count in work.session.exec(won):
        for tally in tallies(instant):
            tally.bookings += count
    reply = col(TurnRecord.timing)["reply"].as_float()
    timed = select(started, reply).join(TurnRecord, col(TurnRecord.conversation_id) == Conversation.id)
    for instant, seconds in work.session.exec(timed.where(real, reply.is_not(None))):
        for tally in tallies(instant):
            tally.reply_seconds.append(seconds)
    return total, periods
