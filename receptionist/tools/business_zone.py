"""Keeping the calendar's clock times when the business's time zone is corrected."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlalchemy import delete
from sqlalchemy.exc import IntegrityError
from sqlmodel import col, select

from calendar_core import class_rows
from calendar_core.slots import SEAT
from calendar_core.tables import LIVE_STATUSES, Block, Booking, Span
from receptionist.business import Business
from receptionist.events import BlocksChanged, Moved
from receptionist.store.database import UnitOfWork
from receptionist.tools.context import Refused, ToolContext

Keep = Literal["clock", "moment"]  # 3pm stays 3pm; or it stays the same instant, which the new zone calls otherwise


@dataclass(frozen=True)
class ZoneQuestion:
    """A new zone would change the clock time of what is coming, and the owner has not said which they mean."""

    bookings: int
    blocks: int
    old_time: datetime  # of the first of them, in each zone
    new_time: datetime


def zone_question(work: UnitOfWork, before: Business, after: Business) -> ZoneQuestion | None:
    bookings, blocks = _affected(work, before, after)
    if not (bookings or blocks):
        return None
    first = (bookings or blocks)[0].start_at
    return ZoneQuestion(len(bookings), len(blocks), first.astimezone(before.zone), first.astimezone(after.zone))


def clock_shift(start: datetime, before: Business, after: Business) -> timedelta:
    """What to add for the new zone's clock to show what the old one's did."""
    return start.astimezone(before.zone).replace(tzinfo=after.zone).astimezone(UTC) - start.astimezone(UTC)


def keep_clock_times(context: ToolContext, before: Business, after: Business) -> Refused | None:
    """Nobody is texted, since the times that customers were told are the ones that stay."""
    session = context.work.session
    context.diary.begin_write()
    bookings, blocks = _affected(context.work, before, after)
    shifts = {booking.id: clock_shift(booking.start_at, before, after) for booking in bookings}
    old_starts = [booking.start_at for booking in bookings]
    claimed = session.exec(
        select(Span).where(col(Span.booking_id).is_not(None), Span.end_at > context.work.now - timedelta(days=1))
    )
    spans = [
        Span(
            resource=span.resource,
            booking_id=span.booking_id,
            start_at=span.start_at + shifts[span.booking_id],
            end_at=span.end_at + shifts[span.booking_id],
        )
        for span in claimed.all()
        if span.booking_id in shifts and not span.resource.startswith(SEAT)
    ]
    try:
        with session.begin_nested():
            session.exec(delete(Span).where(col(Span.holder).is_not(None), col(Span.expires_at).is_not(None)))
            context.diary.vacate([booking for booking in bookings if not booking.session_id])
            class_rows.shift_coming(session, before.rules, context.work.now, lambda at: clock_shift(at, before, after))
            session.add_all(spans)
    except IntegrityError:
        return Refused(
            "taken",
            detail="The appointments cannot keep their clock times: in the new zone, one of them would overlap another "
            "that has begun or is over. Change the zone after closing time, or move that appointment first.",
        )
    for booking, old_start in zip(bookings, old_starts, strict=True):
        booking.start_at += shifts[booking.id]
        booking.end_at += shifts[booking.id]
        booking.revision += 1
        context.record(
            Moved(
                booking_id=booking.id,
                revision=booking.revision,
                notify=False,
                old_start=old_start,
                old_staff=booking.staff,
            )
        )
    for block in blocks:
        start, end = (each + clock_shift(each, before, after) for each in (block.start_at, block.end_at))
        block.start_at, block.end_at = start, end if end > start else start + (block.end_at - block.start_at)
    if blocks:
        context.record(BlocksChanged())
    return None


def _affected(work: UnitOfWork, before: Business, after: Business) -> tuple[list[Booking], list[Block]]:
    """Busy times from outside calendars are left out: they have zones of their own."""
    if before.timezone == after.timezone:
        return [], []
    live = select(Booking).where(Booking.start_at >= work.now, col(Booking.status).in_(LIVE_STATUSES))
    own = select(Block).where(Block.end_at > work.now, Block.source == "staff")
    bookings = work.session.exec(live.order_by(col(Booking.start_at)))
    blocks = work.session.exec(own.order_by(col(Block.start_at)))
    return (
        [each for each in bookings if clock_shift(each.start_at, before, after)],
        [each for each in blocks if clock_shift(each.start_at, before, after)],
    )
