"""From a calendar's events to the times that it blocks, and to the bookings that they land on."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from typing import TypeVar

from sqlmodel import col, select

from calendar_core.classes import timetabled_in
from calendar_core.rules import Period, Rules
from calendar_core.tables import LIVE_STATUSES, Booking, SessionRow, Span
from receptionist.business import Business
from receptionist.data_transfer.feeds import feed_id_of
from receptionist.data_transfer.pacing import paced
from receptionist.jobs.calendars.mirror_versions import mirror_id_of, times_key
from receptionist.outside_calendars.interface import OutsideEvent
from receptionist.store.database import UnitOfWork
from receptionist.store.outside_calendars import MirrorRecord
from receptionist.tools.series import CALLER_BOUNDS

T = TypeVar("T")
_DAYS_BACK = 7  # so that this week's page stays whole
_BATCH = 250


def window_of(business: Business, now: datetime) -> Period:
    """To the last date of a series that a caller starts on the furthest day they can."""
    rules = business.rules
    horizon = max([rules.horizon_days, *(service.horizon_days or 0 for service in rules.services.values())])
    today = rules.local_date(now)
    return rules.whole_days(today - timedelta(_DAYS_BACK), today + timedelta(horizon + CALLER_BOUNDS.days + 1))


def busy_events(work: UnitOfWork, rules: Rules, events: Sequence[OutsideEvent], window: Period) -> list[OutsideEvent]:
    """Leaves out our mirrors where we put them, and our staff feeds' events, which are marked by what they show."""
    written: set[tuple[str | None, str]] = set()
    sessions = [*(each.id for each in timetabled_in(rules, window)), *work.session.exec(select(SessionRow.id))]
    from_feeds: set[str | None] = set(map(feed_id_of, sessions))
    for ids in batches(list({event.mirror_id for event in events if event.mirror_id})):
        from_feeds.update(work.session.exec(select(Booking.id).where(col(Booking.id).in_(ids))))
        records = work.session.exec(select(MirrorRecord).where(col(MirrorRecord.mirror_id).in_(ids))).all()
        written.update((record.mirror_id, times) for record in records for times in _our_times(record))
    return [
        event
        for event in paced(events)
        if event.is_busy
        and max(event.start, window.start) < min(event.end, window.end)
        and event.mirror_id not in from_feeds
        and not (event.mirror_id and (event.mirror_id, times_key(event.start, event.end)) in written)
    ]


def collisions(work: UnitOfWork, staff_id: str, busy: Sequence[OutsideEvent]) -> dict[tuple[str, str], Period]:
    """By booking and times. An event in a booking's buffer or gap is none, nor is the booking's own mirror."""
    events = sorted(busy, key=lambda event: event.start)
    starts, reach = [event.start for event in events], list(accumulate((event.end for event in events), max))
    spans = (
        select(Booking.id, Span.start_at, Span.end_at, Booking.end_at)
        .add_columns(col(Booking.session_id))
        .join(Span, col(Span.booking_id) == Booking.id)
        .where(
            (col(Span.resource) == staff_id) | (col(Booking.session_id).is_not(None) & (col(Booking.staff) == staff_id))
        )
        .where(col(Span.end_at) > work.now, col(Booking.status).in_(LIVE_STATUSES))
    )
    found = {}
    for booking_id, start, span_end, booking_end, session_id in paced(work.session.connection().execute(spans).all()):
        if session_id and _first_on_roll(work, session_id) != booking_id:
            continue  # staff hear once for the session
        end = min(span_end, booking_end)
        index = bisect_left(starts, end) - 1
        while index >= 0 and reach[index] > start:
            event, index = events[index], index - 1
            if event.end > start and event.mirror_id != mirror_id_of(session_id or booking_id, staff_id):
                found[booking_id, times_key(event.start, event.end)] = Period(event.start, event.end)
    return found


def batches(items: Sequence[T], size: int = _BATCH) -> Iterator[Sequence[T]]:
    return (items[index : index + size] for index in range(0, len(items), size))


def _first_on_roll(work: UnitOfWork, session_id: str) -> str | None:
    on_it = select(Booking.id).where(Booking.session_id == session_id, col(Booking.status).in_(LIVE_STATUSES))
    return work.session.exec(on_it.order_by(col(Booking.created_at), col(Booking.id))).first()


def _our_times(record: MirrorRecord) -> list[str]:
    """Somebody may have moved it back to a time that it once had."""
    if record.disputed and record.found_start and record.found_end:
        theirs = times_key(record.found_start, record.found_end)
        return [times for times in record.times[:-1] if times != theirs] + record.times[-1:]
    return record.times
