"""The waitlist itself: joining it, leaving it and its order."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field
from pydantic_core import to_json
from sqlalchemy import and_, func, or_
from sqlmodel import col, select

from calendar_core.constraints import ANY_DAY, ANY_TIME, Days, Times
from calendar_core.diary import Diary
from receptionist.business.places import StreetAddress
from receptionist.store import open_questions, outbox
from receptionist.store.database import UnitOfWork
from receptionist.store.name_search import fold
from receptionist.store.tables import Customer
from receptionist.store.waitlist import WaitlistEntry, WaitlistOffer
from receptionist.tools.access import trusts_caller_id
from receptionist.tools.availability import MAX_VISIT_PARTS, Part, check_seats, wants_of
from receptionist.tools.context import Arguments, Id, Note, PersonName, Refused, ToolContext, tool
from receptionist.tools.customers import CustomerDetails, find_customer
from receptionist.tools.deliveries import why_not_textable
from receptionist.tools.notifying import record_consent_of
from receptionist.tools.particulars import check_particulars
from receptionist.tools.policy import check_services

KIND = "waitlist"  # of its outbox rows and its open questions


class Wish(Arguments):
    parts: tuple[Part, ...] = Field(min_length=1, max_length=MAX_VISIT_PARTS)
    days: Days = ANY_DAY
    times: Times = ANY_TIME
    answers: dict[PersonName, Note] = Field(default_factory=dict, max_length=50)
    says_returning: bool | None = None
    dependant: bool = False
    address: StreetAddress | None = None


class JoinWaitlist(Arguments):
    customer: CustomerDetails
    wish: Wish


class LeaveWaitlist(Arguments):
    entry_ids: tuple[Id, ...] = Field(min_length=1)


class MoveEntry(Arguments):
    entry_id: Id
    direction: Literal["up", "down"]


class Opening(BaseModel):
    """Time that a cancellation or a move has freed."""

    start: datetime
    end: datetime
    booking_id: str  # or the session's, for seats that were never booked
    seat: int = Field(0, exclude_if=lambda seat: not seat)  # each freed seat of a class is an opening of its own


def wish_of(entry: WaitlistEntry) -> Wish:
    return Wish.model_validate_json(to_json(entry.wish))


def waiting(context: ToolContext) -> list[WaitlistEntry]:
    """In order. Callers get only their own."""
    query = select(WaitlistEntry).where(WaitlistEntry.last_day >= context.business.rules.local_date(context.work.now))
    if context.actor.is_customer:
        if not trusts_caller_id(context):
            return []
        query = query.where(WaitlistEntry.phone == context.actor.phone)
    return list(context.work.session.exec(query.order_by(col(WaitlistEntry.position))))


def open_offers(work: UnitOfWork) -> dict[str, WaitlistOffer]:
    """By entry."""
    live = select(WaitlistOffer).where(col(WaitlistOffer.closed_at).is_(None), WaitlistOffer.expires_at > work.now)
    return {offer.entry_id: offer for offer in work.session.exec(live)}


@tool
def join_waitlist(context: ToolContext, arguments: JoinWaitlist) -> list[WaitlistEntry] | Refused:
    """The same wish twice keeps its first place."""
    work, actor, details = context.work, context.actor, arguments.customer
    context.diary.begin_write()
    if not context.business.waitlist.enabled:
        return Refused("not_allowed", detail="The waitlist is switched off.")
    obstacle = why_not_textable(work, context.business, details.phone) if details.phone else "A number is needed"
    if obstacle or details.phone is None:
        return Refused("not_allowed", detail=f"{obstacle}, and offers go by text.")
    wish = arguments.wish
    last_day = _last_day(context, wish)
    if isinstance(last_day, Refused):
        return last_day
    if refused := check_services(context, [part.service for part in wish.parts], details.name, wish.says_returning):
        return refused
    if refused := check_seats(context, wish.parts[0].seats):
        return refused
    if refused := check_particulars(context, [part.service for part in wish.parts], wish.address):
        return refused
    today = context.business.rules.local_date(work.now)
    remove(context, work.session.exec(select(WaitlistEntry).where(WaitlistEntry.last_day < today)).all())
    theirs = work.session.exec(select(WaitlistEntry).where(WaitlistEntry.phone == details.phone)).all()
    if same := [each for each in theirs if fold(each.name) == fold(details.name) and wish_of(each) == wish]:
        return same
    if actor.is_customer and len(theirs) >= context.business.booking.max_bookings_per_number:
        return Refused("too_many_bookings")
    known = find_customer(context, details)
    entry = WaitlistEntry(
        position=(work.session.exec(select(func.max(WaitlistEntry.position))).one() or 0) + 1,
        name=known.name if known else details.name,
        phone=details.phone,
        customer_id=known.id if known else None,
        wish=wish.model_dump(mode="json"),
        added_by_staff=not actor.is_customer,
        last_day=last_day,
        created_at=work.now,
    )
    work.session.add(entry)
    record_consent_of(work, details.phone, "asked to join the waitlist")
    return [entry]


@tool
def leave_waitlist(context: ToolContext, arguments: LeaveWaitlist) -> list[WaitlistEntry] | Refused:
    context.diary.begin_write()
    entries = [entry for entry in waiting(context) if entry.id in arguments.entry_ids]
    remove(context, entries)
    return entries or Refused("not_found", detail="They are no longer on the waitlist.")


@tool
def move_entry(context: ToolContext, arguments: MoveEntry) -> Refused | None:
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()
    entries = waiting(context)[:: -1 if arguments.direction == "up" else 1]
    place = next((index for index, entry in enumerate(entries) if entry.id == arguments.entry_id), None)
    if place is None:
        return Refused("not_found", detail="They are no longer on the waitlist.")
    entry, neighbour = entries[place], entries[min(place + 1, len(entries) - 1)]
    entry.position, neighbour.position = neighbour.position, entry.position
    return None


def entries_of(work: UnitOfWork, customer: Customer, phones: Sequence[str] = ()) -> Sequence[WaitlistEntry]:
    """With those made before they became a customer, and any on `phones`."""
    by_name = and_(
        col(WaitlistEntry.phone) == customer.phone, func.lower(WaitlistEntry.name) == func.lower(customer.name)
    )
    theirs = or_(col(WaitlistEntry.customer_id) == customer.id, by_name, col(WaitlistEntry.phone).in_(phones))
    return work.session.exec(select(WaitlistEntry).where(theirs)).all()


def hand_over(context: ToolContext, entries: Sequence[WaitlistEntry], to: Customer) -> None:
    """Entries follow a record that is edited or merged. An offer that went to another number ends."""
    for entry in entries:
        if to.phone and to.phone != entry.phone:
            _withdraw_offers(context, entry)
        entry.customer_id, entry.name, entry.phone = to.id, to.name, to.phone or entry.phone


def remove(context: ToolContext, entries: Sequence[WaitlistEntry]) -> None:
    for entry in entries:
        for offer in _withdraw_offers(context, entry):
            context.work.session.delete(offer)
        context.work.session.delete(entry)


def offers_to(work: UnitOfWork, entry: WaitlistEntry) -> Sequence[WaitlistOffer]:
    return work.session.exec(select(WaitlistOffer).where(WaitlistOffer.entry_id == entry.id)).all()


def close_offer(context: ToolContext, offer: WaitlistOffer) -> None:
    """Free its time, and queue the search for whoever is next."""
    if offer.closed_at is None:
        offer.closed_at = context.work.now
        diary_of(context, offer.id).release()
        outbox.enqueue(context.work, KIND, f"waitlist:after:{offer.id}", {"opening": offer.opening})


def diary_of(context: ToolContext, offer_id: str) -> Diary:
    return Diary(context.work.session, context.business.rules, context.work.now, offer_id)


def _withdraw_offers(context: ToolContext, entry: WaitlistEntry) -> Sequence[WaitlistOffer]:
    offers = offers_to(context.work, entry)
    for offer in offers:
        close_offer(context, offer)
        open_questions.withdraw(context.work, KIND, offer.id)
    return offers


def _last_day(context: ToolContext, wish: Wish) -> date | Refused:
    """The last wanted day that can be booked today."""
    calendar, wants = context.diary.availability(), wants_of(wish.parts)
    if refusal := calendar.check_wants(wants):
        return Refused(refusal.reason)
    days = list(calendar.bookable_days(wants, wish.days))
    return days[-1] if days else Refused("too_far", detail="Those days are past, or further ahead than bookings go.")
