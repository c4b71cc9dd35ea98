"""The waitlist: joining it, leaving it, its order, and holding a freed time for one waiting person after another.

Each layer has one file of this name: `store` for the tables, `jobs` for the timers and the text, `agent` for the
dialogue, and `web/pages` for staff.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import product
from typing import Literal

from pydantic import BaseModel, Field
from pydantic_core import to_json
from sqlalchemy import func
from sqlmodel import col, select

from calendar_core.constraints import ANY_DAY, ANY_TIME, Days, Times
from calendar_core.diary import Diary
from calendar_core.slots import Refusal, Visit, Want
from calendar_core.tables import LIVE_STATUSES, Booking, new_id
from receptionist.business import Business
from receptionist.business.parts import Language
from receptionist.business.places import StreetAddress
from receptionist.events import (
    Approved,
    BlocksChanged,
    Booked,
    BookingEvent,
    BusinessChanged,
    Cancelled,
    Declined,
    Event,
    Moved,
)
from receptionist.notifications.wording import promised, text_of
from receptionist.store import customers, open_questions, outbox
from receptionist.store.business_versions import stored_business
from receptionist.store.database import UnitOfWork
from receptionist.store.name_search import fold
from receptionist.store.tables import Conversation, Customer, EventRecord, KeptTime
from receptionist.store.waitlist import WaitlistEntry, WaitlistOffer, offer_to, offers_to, open_offers
from receptionist.tools.access import check_caps, trusts_caller_id
from receptionist.tools.availability import MAX_VISIT_PARTS, Part, check_seats, wants_of
from receptionist.tools.bookings import BookAppointment, NextPart, book_appointment
from receptionist.tools.context import Actor, Arguments, Id, Note, PersonName, Refused, ToolContext, tool
from receptionist.tools.customers import CustomerDetails, find_customer
from receptionist.tools.deliveries import why_not_textable
from receptionist.tools.notifying import record_consent_of
from receptionist.tools.particulars import check_particulars
from receptionist.tools.policy import check_services

KIND = "waitlist"  # of its outbox rows and its open questions

OFFER_NOTICE = "waitlist_offer"
_LEAST_TIME_TO_ANSWER = timedelta(minutes=5)
_TIME_TO_TAKE_IT_BACK = timedelta(minutes=1)  # "no, wait" on a call must still find the time free


class Wish(Arguments):
    parts: tuple[Part, ...] = Field(min_length=1, max_length=MAX_VISIT_PARTS)
    days: Days = ANY_DAY
    times: Times = ANY_TIME
    answers: dict[PersonName, Note] = Field(default_factory=dict, max_length=50)
    says_returning: bool | None = None
    dependant: bool = False
    address: StreetAddress | None = None
    language: Language | None = None  # of somebody who joined online, and so has had no conversation to tell it by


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


def close_offer(context: ToolContext, offer: WaitlistOffer) -> None:
    """Free its time, and queue the search for whoever is next."""
    if offer.closed_at is None:
        offer.closed_at = context.work.now
        diary_of(context, offer.id).release()
        outbox.enqueue(context.work, KIND, f"waitlist:after:{offer.id}", {"opening": offer.opening})


def diary_of(context: ToolContext, offer_id: str) -> Diary:
    return Diary(context.work.session, context.business.rules, context.work.now, offer_id)


def note_freed_time(work: UnitOfWork, event: Event) -> None:
    """A subscriber."""
    frees_seats = isinstance(event, BusinessChanged) or (isinstance(event, BlocksChanged) and event.session_id)
    if not (frees_seats or isinstance(event, Approved | Cancelled | Declined | Moved)):
        return
    if work.session.exec(select(WaitlistEntry.id).limit(1)).first() is None:
        return
    if not isinstance(event, BookingEvent):
        if business := stored_business(work):
            note_free_seats(ToolContext(work, business, Actor("system", "waitlist")))
        return
    booking = work.session.get_one(Booking, event.booking_id)
    latest = select(EventRecord.conversation_id).where(EventRecord.booking_id == booking.id)
    conversation_id = work.session.exec(latest.order_by(col(EventRecord.id).desc())).first()
    conversation = work.session.get(Conversation, conversation_id) if conversation_id else None
    if conversation and conversation.rehearsal:
        return
    freed = {}
    if not isinstance(event, Approved):
        freed[""] = event.old_start if isinstance(event, Moved) else booking.start_at
    if booking.status != "requested" and (kept := work.session.get(KeptTime, booking.id)):
        freed[":kept"] = kept.start_at
    length = booking.end_at - booking.start_at + timedelta(minutes=booking.buffer_minutes)
    due = work.now + _TIME_TO_TAKE_IT_BACK if conversation and conversation.channel == "voice" else None
    seats = event.was.get("seats", booking.seats) if isinstance(event, Moved) else booking.seats
    for (which, start), seat in product(freed.items(), range(seats)):
        opening = Opening(start=start, end=start + length, booking_id=booking.id, seat=seat).model_dump(mode="json")
        key = f"waitlist:{booking.id}:{event.revision}{which}" + (f":{seat}" if seat else "")
        outbox.enqueue(work, KIND, key, {"opening": opening}, due=due)


def note_free_seats(context: ToolContext) -> None:
    """For seats that nobody gave up: a class has grown, has a new session, or has had one put back on."""
    work, calendar = context.work, context.diary.availability()
    classes, asking = {each.id for each in context.business.rules.classes}, Counter[str]()
    for wish in map(wish_of, waiting(context)):
        wants = wants_of(wish.parts)
        found = calendar.earliest(wants, wish.days, wish.times, limit=1) if wants[0].service in classes else []
        for slot in (visit[0] for visit in found):
            name = slot.session or ""
            opening = Opening(start=slot.start, end=slot.end, booking_id=name, seat=asking[name])
            asking[name] += 1
            outbox.enqueue(work, KIND, f"waitlist:{new_id()}", {"opening": opening.model_dump(mode="json")})


@dataclass(frozen=True)
class FollowTakenOffers:
    """A subscriber. Somebody who rings up and books the time that they were offered has stopped waiting."""

    business: Callable[[], Business]

    def __call__(self, work: UnitOfWork, event: Event) -> None:
        booking = work.session.get_one(Booking, event.booking_id) if isinstance(event, Booked | Moved) else None
        customer = customers.customer_of(work, booking) if booking else None
        offer_id = offer_to(work, customer.phone) if customer and customer.phone else None
        offer = work.session.get(WaitlistOffer, offer_id) if offer_id else None
        if booking and offer and offer.start_at == booking.start_at:
            context = ToolContext(work, self.business(), Actor("system", "waitlist"))
            remove(context, [work.session.get_one(WaitlistEntry, offer.entry_id)])


def offer_text_key(offer_id: str) -> str:
    return f"text:waitlist:{offer_id}"


def offer_to_next(context: ToolContext, opening: Opening) -> WaitlistOffer | datetime | None:
    """The new offer; or when to look again, if all whom it suits are deciding on another; or None."""
    work = context.work
    context.diary.begin_write()
    entries, offers = waiting(context), open_offers(work)
    if any(offer.opening == opening.model_dump(mode="json") for offer in offers.values()):
        return None
    deciding = {entry.phone: offers[entry.id].expires_at for entry in entries if entry.id in offers}
    look_again = []
    for entry in entries:
        for visit, expires_at in _suitable(context, entry, opening):
            if entry.phone in deciding:
                look_again.append(min(deciding[entry.phone], work.now + _LEAST_TIME_TO_ANSWER))
            elif offer := _hold_and_offer(context, entry, opening, visit, expires_at):
                return offer
    return min(look_again, default=None)


def answer_offer(context: ToolContext, offer_id: str, accepted: bool) -> str:
    """The reply to their text. A late yes still books a time that nobody else has."""
    work = context.work
    theirs = context.business.speaking(customers.language_on(work, context.business, context.actor.phone))
    context.diary.begin_write()
    offer = work.session.get(WaitlistOffer, offer_id)
    entry = work.session.get(WaitlistEntry, offer.entry_id) if offer else None
    if offer is None or entry is None:
        return text_of(theirs, "offer.ended")
    close_offer(context, offer)
    open_questions.withdraw(work, KIND, offer.id)
    if not accepted:
        return text_of(theirs, "offer.passed", start=offer.start_at)
    booked = book_appointment(_as_them(context, entry), _booking_for(entry, offer))
    if isinstance(booked, Refused):
        return text_of(theirs, "offer.gone", start=offer.start_at)
    remove(context, [entry])
    if booked[0].status == "requested":
        return text_of(theirs, "offer.requested", start=promised(theirs, booked[0]))
    return text_of(theirs, "offer.booked", start=promised(theirs, booked[0]), reference=booked[0].reference)


def _suitable(context: ToolContext, entry: WaitlistEntry, opening: Opening) -> Iterator[tuple[Visit, datetime]]:
    """Their visits that use the freed time, the closest first, each with how long it can be held."""
    work, business, wish = context.work, context.business, wish_of(entry)
    day = business.rules.local_date(opening.start)
    if day not in wish.days or not _may_be_offered(context, entry, opening):
        return
    wants, calendar = wants_of(wish.parts), context.diary.availability()
    for visit in calendar.nearest(wants, opening.start, Days.on(day), wish.times, limit=24 * 60):
        start, end = visit[0].start, visit[-1].end
        if start >= opening.end or end <= opening.start:
            continue
        notice = max(business.rules.notice_for(business.rules.services[want.service]) for want in wants)
        expires_at = min(work.now + timedelta(minutes=business.waitlist.offer_minutes), start - notice)
        if expires_at - work.now >= _LEAST_TIME_TO_ANSWER and not _is_booked(work, entry, start, end):
            yield visit, expires_at


def _may_be_offered(context: ToolContext, entry: WaitlistEntry, opening: Opening) -> bool:
    work, wish, them = context.work, wish_of(entry), _as_them(context, entry)
    freed_by = select(Customer.phone).join(Booking, col(Booking.customer_id) == Customer.id)
    earlier = (Opening.model_validate(offer.opening) for offer in offers_to(work, entry))
    return not (
        any(each.start < opening.end and opening.start < each.end for each in earlier)
        or work.session.exec(freed_by.where(Booking.id == opening.booking_id, Booking.name == entry.name)).first()
        == entry.phone
        or why_not_textable(work, context.business, entry.phone)
        or check_caps(them, entry.phone)
        or check_services(them, [part.service for part in wish.parts], entry.name, wish.says_returning)
    )


def _is_booked(work: UnitOfWork, entry: WaitlistEntry, start: datetime, end: datetime) -> bool:
    theirs = select(Booking.id).join(Customer, col(Customer.id) == Booking.customer_id)
    theirs = theirs.where(Customer.phone == entry.phone, Customer.name == entry.name)
    then = theirs.where(col(Booking.status).in_(LIVE_STATUSES), Booking.start_at < end, Booking.end_at > start)
    return work.session.exec(then).first() is not None


def _hold_and_offer(
    context: ToolContext, entry: WaitlistEntry, opening: Opening, visit: Visit, expires_at: datetime
) -> WaitlistOffer | None:
    work, offer_id = context.work, new_id()
    wants = [Want(slot.service, (slot.staff,), seats=len(slot.seats) or None) for slot in visit]
    if isinstance(diary_of(context, offer_id).hold(wants, visit[0].start, expires_at), Refusal):
        return None
    for earlier in offers_to(work, entry):
        open_questions.withdraw(work, KIND, earlier.id)
    offer = WaitlistOffer(
        id=offer_id,
        entry_id=entry.id,
        opening=opening.model_dump(mode="json"),
        start_at=visit[0].start,
        staff=[slot.staff for slot in visit],
        expires_at=expires_at,
    )
    work.session.add(offer)
    outbox.enqueue(work, "text", offer_text_key(offer_id), {"notice": OFFER_NOTICE, "offer_id": offer_id})
    outbox.enqueue(work, KIND, f"waitlist:lapse:{offer_id}", {"offer_id": offer_id}, due=expires_at)
    return offer


def _as_them(context: ToolContext, entry: WaitlistEntry) -> ToolContext:
    """Staff may wait-list anyone for anything; a caller stays bound by the rules for callers."""
    kind: Literal["staff", "caller"] = "staff" if entry.added_by_staff else "caller"
    actor = Actor(kind, "waitlist", phone=entry.phone, conversation_id=context.actor.conversation_id)
    return replace(context, actor=actor)


def _booking_for(entry: WaitlistEntry, offer: WaitlistOffer) -> BookAppointment:
    wish = wish_of(entry)
    first, *rest = (NextPart(service=p.service, staff=staff) for p, staff in zip(wish.parts, offer.staff, strict=True))
    return BookAppointment(
        service=first.service,
        staff=first.staff,
        start=offer.start_at,
        seats=wish.parts[0].seats or 1,
        then=tuple(rest),
        customer=CustomerDetails(name=entry.name, phone=entry.phone, dependant=wish.dependant, language=wish.language),
        answers=wish.answers,
        address=wish.address,
        says_returning=wish.says_returning,
    )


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
