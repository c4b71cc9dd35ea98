"""Ownership and caps: what each kind of actor may see and do."""

from collections.abc import Sequence
from datetime import timedelta

import jellyfish
from rapidfuzz import fuzz
from sqlalchemy import ColumnElement, bindparam, func, or_, true
from sqlmodel import col, select

from calendar_core.tables import LIVE_STATUSES, Booking
from receptionist.store import limits
from receptionist.store.database import UnitOfWork
from receptionist.store.name_search import fold
from receptionist.store.tables import Conversation, Customer, EventRecord, FormerDetails
from receptionist.tools.context import UNPROVEN, Arguments, Id, PersonName, Refused, ToolContext, tool

TRIES_FOR_A_BOOKING = 5
TRIES_FOR_A_CALLER = 10
_SECOND_THOUGHTS = timedelta(minutes=10)  # a booking just made can be undone, whatever the cut-off
_TRY_WINDOW = timedelta(days=1)

# Built once, since every turn of a booking asks.
_COMING = select(func.count(func.coalesce(Booking.series_id, Booking.visit_id, Booking.id).distinct())).where(
    or_(*(col(Booking.status) == status for status in LIVE_STATUSES)), Booking.start_at > bindparam("now")
)
_COMING_ON_A_NUMBER = _COMING.where(
    col(Booking.customer_id).in_(select(Customer.id).where(Customer.phone == bindparam("phone")))
)
_MADE_IN_CONVERSATIONS = (
    select(EventRecord.booking_id)
    .join(Conversation, col(Conversation.id) == EventRecord.conversation_id)
    .where(EventRecord.kind == "Booked")
)
_BY_WITHHELD_CALLERS = _MADE_IN_CONVERSATIONS.where(Conversation.channel == "voice", col(Conversation.phone).is_(None))
_IN_PRACTICE = _MADE_IN_CONVERSATIONS.where(col(Conversation.rehearsal))


def is_practice(work: UnitOfWork, booking_id: str) -> bool:
    return work.session.exec(_IN_PRACTICE.where(EventRecord.booking_id == booking_id)).first() is not None


def trusts_caller_id(context: ToolContext) -> bool:
    """Whether the number alone is enough to be told of its bookings."""
    actor, privacy = context.actor, context.business.privacy
    return actor.phone is not None and not privacy.discreet and (actor.vouched or not privacy.reference_unless_vouched)


def visible(context: ToolContext) -> ColumnElement[bool]:
    """A filter for the bookings that the actor may hear of and change."""
    actor = context.actor
    if not actor.is_customer:
        return true()
    theirs: ColumnElement[bool] = col(Booking.id).in_(actor.unlocked)
    if trusts_caller_id(context):
        theirs |= col(Booking.customer_id).in_(select(Customer.id).where(Customer.phone == actor.phone))
    return theirs & col(Booking.id).in_(_IN_PRACTICE) if actor.rehearsal else theirs


def own_bookings(context: ToolContext, ids: Sequence[str]) -> list[Booking] | Refused:
    """Somebody else's booking is refused just like one that does not exist."""
    query = select(Booking).where(col(Booking.id).in_(ids), visible(context)).order_by(col(Booking.start_at))
    bookings = list(context.work.session.exec(query))
    return bookings if len(bookings) == len(set(ids)) else Refused("not_found")


def check_change(context: ToolContext, bookings: Sequence[Booking]) -> Refused | None:
    if not all(booking.is_live for booking in bookings):
        return Refused("not_live")
    if context.actor.is_customer and any(booking.start_at <= context.work.now for booking in bookings):
        return Refused("not_live")
    if any(booking.displacement not in (None, "kept") for booking in bookings):
        return None  # it is the business that cannot keep the time
    cut_off = context.work.now + timedelta(hours=context.business.booking.cancel_cutoff_hours)
    too_close = any(b.start_at < cut_off and not _is_second_thoughts(context, b) for b in bookings)
    return Refused("cut_off") if context.actor.is_customer and too_close else None


def _is_second_thoughts(context: ToolContext, booking: Booking) -> bool:
    return booking.source == context.actor.source and booking.created_at > context.work.now - _SECOND_THOUGHTS


def check_caps(context: ToolContext, phone: str | None) -> Refused | None:
    """Stops one number, or callers who hide theirs, from filling the calendar. A visit or a series counts once."""
    if not context.actor.is_customer:
        return None
    policy, now = context.business.booking, context.work.now
    if context.actor.source == UNPROVEN:  # a cap on the typed number would tell a stranger that it has bookings
        waiting = _COMING.where(Booking.source == UNPROVEN, Booking.status == "requested")
        count = context.work.session.exec(waiting, params={"now": now}).one()
        return Refused("too_many_requests") if count >= context.business.online_booking.max_unproven_requests else None
    for number in {phone, context.actor.phone} - {None}:
        theirs = context.work.session.exec(_COMING_ON_A_NUMBER, params={"now": now, "phone": number}).one()
        if theirs >= policy.max_bookings_per_number:
            return Refused("too_many_bookings")
    if context.actor.phone is None and context.actor.source == "voice":
        count = context.work.session.exec(
            _COMING.where(col(Booking.id).in_(_BY_WITHHELD_CALLERS)), params={"now": now}
        ).one()
        if count >= policy.max_withheld_bookings:
            return Refused("too_many_bookings")
    return None


def has_too_many_appointments(context: ToolContext, phone: str | None, more: int = 0) -> bool:
    """With `more` to come: on that number, from the caller's, or among all who hide theirs."""
    actor, policy = context.actor, context.business.booking
    if not actor.is_customer:
        return False
    on_their_numbers = col(Customer.phone).in_({actor.phone, phone} - {None})
    pools = [(col(Booking.customer_id).in_(select(Customer.id).where(on_their_numbers)), 0)]
    if actor.phone:
        pools.append((col(Booking.id).in_(_MADE_IN_CONVERSATIONS.where(Conversation.phone == actor.phone)), 0))
    elif actor.source == "voice":
        pools.append((col(Booking.id).in_(_BY_WITHHELD_CALLERS), policy.max_withheld_bookings))
    coming = select(func.count()).where(col(Booking.status).in_(LIVE_STATUSES), Booking.start_at > context.work.now)
    counts = (context.work.session.exec(coming.where(pool)).one() - spare for pool, spare in pools)
    return any(count + more > policy.max_appointments_per_number for count in counts)


class UnlockBooking(Arguments):
    reference: Id
    name: PersonName


@tool
def unlock_booking(context: ToolContext, arguments: UnlockBooking) -> list[Booking] | Refused:
    """The visit or series that a reference and its name point to. Wrong tries are limited by booking and by caller."""
    work = context.work
    keys = {
        f"{'practice-' * context.actor.rehearsal}unlock:{arguments.reference}": TRIES_FOR_A_BOOKING,
        f"unlocker:{context.actor.phone or context.actor.conversation_id}": TRIES_FOR_A_CALLER,
    }
    work.lock("unlock")
    if any(limits.used(work, key) >= limit for key, limit in keys.items()):
        return Refused("too_many_tries")
    coming = select(Booking).where(col(Booking.status).in_(LIVE_STATUSES), Booking.end_at > work.now)
    if context.actor.rehearsal:
        coming = coming.where(col(Booking.id).in_(_IN_PRACTICE))
    if context.actor.phone:  # a stranger who was texted by mistake knows both the reference and the name
        misled = select(FormerDetails.customer_id).where(FormerDetails.wrong_phone == context.actor.phone)
        coming = coming.where(func.coalesce(Booking.customer_id, "").not_in(misled))
    booking = work.session.exec(coming.where(Booking.reference == arguments.reference)).first()
    if booking is None or not _sounds_like(arguments.name, booking.name):
        for key, limit in keys.items():
            limits.spend(work, key, limit, _TRY_WINDOW)
        return Refused("not_found")
    if booking.visit_id is None and booking.series_id is None:
        return [booking]
    together = Booking.series_id == booking.series_id if booking.series_id else Booking.visit_id == booking.visit_id
    return list(work.session.exec(coming.where(together).order_by(col(Booking.start_at))))


def _sounds_like(said: str, on_file: str) -> bool:
    """Each word of the shorter name is in the longer, allowing for how a recogniser spells."""
    fewer, more = sorted((fold(said).split(), fold(on_file).split()), key=len)
    return len(more) <= len(fewer) + 2 and all(
        any(
            fuzz.ratio(word, other) >= 80 or (jellyfish.metaphone(word) or word) == jellyfish.metaphone(other)
            for other in more
        )
        for word in fewer
    )


def booking_for_staff(context: ToolContext, booking_id: str) -> Booking | Refused:
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()
    return context.work.session.get(Booking, booking_id) or Refused("not_found")
