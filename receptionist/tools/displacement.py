"""Bookings that a block, a closure or a day off has come to cover. They stay marked until staff settle them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from typing import Literal

from pydantic import Field
from sqlalchemy import func, or_
from sqlmodel import col, select

from calendar_core import class_rows
from calendar_core.diary import Diary
from calendar_core.rules import Period, Rules
from calendar_core.tables import LIVE_STATUSES, Block, Booking, SessionRow, Span
from receptionist.business import Business, validate_business
from receptionist.events import Booked, BusinessChanged, Cancelled, Declined, Event, Marked, Moved, Settled
from receptionist.language.en.spoken import written_day
from receptionist.store.business_versions import BusinessVersion
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import InboxItem
from receptionist.tools import inbox
from receptionist.tools.context import Arguments, Id, Refused, ToolContext, tool

# A booking's `displacement` is "open" at first; "asked" once its customer has a link to choose again; "rang" once
# staff have told them; and "kept" if it goes ahead all the same.
UNSETTLED = ("open", "asked")
_CANNOT_OVERRIDE = ("voice", "sms", "chat")
_ALL_PASSED_BY_ID = 500


class Settle(Arguments):
    booking_ids: tuple[Id, ...] = Field(min_length=1)
    displacement: Literal["asked", "rang", "kept"]


@tool
def settle(context: ToolContext, arguments: Settle) -> list[Booking] | Refused:
    """The revision stays, since the booking itself has not changed."""
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()
    query = select(Booking).where(col(Booking.id).in_(arguments.booking_ids), col(Booking.displacement).is_not(None))
    bookings = list(context.work.session.exec(query.order_by(col(Booking.start_at))))
    if not bookings:
        return Refused("out_of_date", detail="This booking is no longer in blocked or closed time.")
    for booking in bookings:
        answer, was = arguments.displacement, booking.displacement or ""
        booking.displacement, notify = answer, answer == "asked"
        context.record(
            Settled(booking_id=booking.id, revision=booking.revision, notify=notify, displacement=answer, was=was)
        )
    _keep_the_inbox_current(context.work, context.business)
    return bookings


def marked(work: UnitOfWork, states: Collection[str] = UNSETTLED) -> Sequence[Booking]:
    """One that is over counts only while it is unsettled."""
    state = col(Booking.displacement)
    query = select(Booking).where(state.in_(states), or_(state.in_(UNSETTLED), col(Booking.end_at) > work.now))
    return work.session.exec(query.order_by(col(Booking.start_at), col(Booking.id))).all()


def count_unsettled(work: UnitOfWork) -> int:
    return work.session.exec(select(func.count()).where(col(Booking.displacement).in_(UNSETTLED))).one()


def review_under_new_rules(work: UnitOfWork, business: Business) -> None:
    Diary(work.session, business.rules, work.now).begin_write()
    class_rows.forget_outdated(work.session, business.rules, work.now)
    review_all(work, business)


def review_all(work: UnitOfWork, business: Business) -> None:
    """Call it after `begin_write`. A new cause opens a matter again, whatever staff said of an earlier one."""
    causes = _causes(work, business.rules)
    bookings = {booking.id: booking for booking in marked(work, (*UNSETTLED, "rang", "kept"))}
    bookings |= {each: work.session.get_one(Booking, each) for each in causes.keys() - bookings.keys()}
    for booking in bookings.values():
        if booking.end_at > work.now:
            _mark(booking, causes.get(booking.id, set()), "open")
    _keep_the_inbox_current(work, business)


def count_as_kept(work: UnitOfWork, business: Business, booking_ids: Collection[str]) -> None:
    """For new bookings of which no subscriber hears."""
    causes = _causes(work, business.rules, booking_ids)
    for booking in work.session.exec(select(Booking).where(col(Booking.id).in_(causes.keys() & set(booking_ids)))):
        _mark(booking, causes[booking.id], "kept")


@dataclass(frozen=True)
class FollowBookings:
    """A subscriber. A booking gets into such a time by an override, and then counts as kept, or by an undo."""

    business: Callable[[], Business]

    def __call__(self, work: UnitOfWork, event: Event) -> None:
        if isinstance(event, BusinessChanged):
            newest = select(BusinessVersion).order_by(col(BusinessVersion.id).desc()).limit(1)
            review_under_new_rules(work, validate_business(work.session.exec(newest).one().document))
        elif event is next(filter(_may_matter, work.events), None):  # once for all that the transaction did
            ids = {getattr(each, "booking_id", "") for each in filter(_may_matter, work.events)}
            bookings = [work.session.get_one(Booking, each) for each in ids]
            causes = _causes(work, self.business().rules, ids) if any(each.is_live for each in bookings) else {}
            before = [booking.displacement for booking in bookings]
            is_undo = any(getattr(each, "is_undo", False) for each in work.events)
            for booking in bookings:
                _mark(booking, causes.get(booking.id, set()), "open" if is_undo else "kept")
            if is_undo or any(state in UNSETTLED for state in before):
                _keep_the_inbox_current(work, self.business())


def _may_matter(event: Event) -> bool:
    if isinstance(event, Booked):
        return event.source not in _CANNOT_OVERRIDE
    return isinstance(event, Moved | Cancelled | Declined | Marked) or (isinstance(event, Settled) and event.is_undo)


def _mark(booking: Booking, causes: set[str], if_new: str) -> None:
    if not causes:
        booking.displacement = None
    elif not causes <= set(booking.displaced_by.split()):
        booking.displacement = if_new
    booking.displaced_by = " ".join(sorted(causes))


def _causes(work: UnitOfWork, rules: Rules, among: Collection[str] | None = None) -> dict[str, set[str]]:
    """By coming booking: the ids of staff's blocks over it, and "closed", "away", "hours" or "unable"."""
    query = (
        select(Span.resource, Span.start_at, Span.end_at, Span.booking_id)
        .add_columns(col(Booking.service), col(Booking.staff), col(Booking.start_at), col(Booking.end_at))
        .add_columns(col(SessionRow.rooms), col(SessionRow.any_hours))
        .join(Booking, col(Booking.id) == Span.booking_id)
        .outerjoin(SessionRow, col(SessionRow.id) == Booking.session_id)
        .where(col(Span.end_at) > work.now, col(Span.expires_at).is_(None), col(Booking.status).in_(LIVE_STATUSES))
    )
    if among is not None and len(among) <= _ALL_PASSED_BY_ID:
        query = query.where(col(Span.booking_id).in_(among))

    @cache
    def working(staff: str, day: date) -> list[Period]:
        return rules.periods(day, rules.working_shifts(rules.staff[staff], day)) if staff in rules.staff else []

    causes: dict[str, set[str]] = defaultdict(set)
    spans: dict[str, list[tuple[datetime, datetime, str]]] = defaultdict(list)
    work.session.flush()
    rows = work.session.connection().execute(query)
    for resource, span_start, span_end, booking_id, service, staff, start, end, rooms, any_hours in rows:
        if end <= work.now:
            continue
        for each in (resource,) if rooms is None else (staff, *rooms):  # a seat needs what its session has
            spans[each].append((min(span_end, end), span_start, booking_id))  # clean-up may run into a block
        day = rules.local_date(start)
        if not working(staff, day):
            causes[booking_id].add("away" if rules.open_shifts(day) else "closed")
        elif not any_hours and not any(shift.start <= start and end <= shift.end for shift in working(staff, day)):
            causes[booking_id].add("hours")
        if service in rules.services and staff in rules.staff and not rules.staff[staff].does(service):
            causes[booking_id].add("unable")
    if not spans:
        return causes
    for own in spans.values():
        own.sort()
    earliest, latest = min(own[0][1] for own in spans.values()), max(own[-1][0] for own in spans.values())
    blocks = select(Block.id, Block.resource, Block.start_at, Block.end_at).where(
        Block.source == "staff", Block.end_at > earliest, Block.start_at < latest, col(Block.resource).in_(spans)
    )
    for block_id, resource, start, end in work.session.exec(blocks):
        own = spans[resource]  # they overlap only as the seats of one session do, so their starts are in order too
        for _, span_start, booking_id in own[bisect_right(own, start, key=lambda span: span[0]) :]:
            if span_start >= end:
                break
            causes[booking_id].add(block_id)
    return causes


def _keep_the_inbox_current(work: UnitOfWork, business: Business) -> None:
    """One item stands for all of them, and closes with the last."""
    waiting = marked(work)
    is_open = select(InboxItem).where(InboxItem.kind == "displaced", col(InboxItem.done_at).is_(None))
    item = work.session.exec(is_open).first()
    if not waiting:
        inbox.close_item(work, item.id if item else None)
        return
    people = ", ".join(dict.fromkeys(business.staff_name(booking.staff) for booking in waiting))
    first_day = written_day(business.rules.local_date(waiting[0].start_at), business.country)
    count = "1 booking" if len(waiting) == 1 else f"{len(waiting)} bookings"
    text = f"{count} with {people} cannot go ahead as planned. The first is on {first_day}."
    if asked := sum(booking.displacement == "asked" for booking in waiting):
        text += f" For {asked}, the customer has been asked to choose a new time."
    if item:
        item.text = text
    else:
        inbox.add_item(work, inbox.LeaveForStaff(kind="displaced", text=text[:4000]))
