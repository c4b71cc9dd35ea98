"""Queries about customers and their phone lines."""

from collections.abc import Sequence

from sqlalchemy import bindparam
from sqlmodel import col, select

from calendar_core.tables import LIVE_STATUSES, Booking
from receptionist.business import Business
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Conversation, Customer, PhoneLine
from receptionist.store.waitlist import WaitlistEntry

MAY_WANT_NO_TEXTS = "They may have asked us to stop texting, and have not said yet"

_ON_A_NUMBER = select(Customer).where(Customer.phone == bindparam("phone")).order_by(col(Customer.created_at))


def customers_on(work: UnitOfWork, phone: str) -> Sequence[Customer]:
    return work.session.exec(_ON_A_NUMBER, params={"phone": phone}).all()


def owner_of(work: UnitOfWork, phone: str) -> Customer | None:
    return next((customer for customer in customers_on(work, phone) if customer.owns_phone), None)


def language_on(work: UnitOfWork, business: Business, phone: str | None) -> str:
    """That of a number's customers, else of its waitlist entry or latest conversation, else the business's first."""
    if phone is None or len(business.languages) == 1:
        return business.languages[0]
    sharing = sorted(customers_on(work, phone), key=lambda customer: not customer.owns_phone)
    language = next((customer.language for customer in sharing if customer.language), None)
    if language is None:
        wishes = work.session.exec(select(WaitlistEntry.wish).where(WaitlistEntry.phone == phone))
        language = next(filter(None, (wish.get("language") for wish in wishes)), None)
    if language is None:
        spoken = select(Conversation.state).where(Conversation.phone == phone, col(Conversation.rehearsal).is_(False))
        state = work.session.exec(spoken.order_by(col(Conversation.updated_at).desc()).limit(1)).first()
        language = (state or {}).get("language")
    return business.speaking(language).language


def as_told_to(work: UnitOfWork, business: Business, customer: Customer) -> Business:
    return business.speaking(customer.language or language_on(work, business, customer.phone))


def customer_of(work: UnitOfWork, booking: Booking) -> Customer | None:
    return work.session.get(Customer, booking.customer_id) if booking.customer_id else None


def coming_bookings(work: UnitOfWork, phone: str) -> Sequence[Booking]:
    """Of everybody on the number, soonest first."""
    theirs = select(Booking).join(Customer, col(Customer.id) == Booking.customer_id).where(Customer.phone == phone)
    coming = theirs.where(col(Booking.status).in_(LIVE_STATUSES), Booking.end_at > work.now)
    return work.session.exec(coming.order_by(col(Booking.start_at))).all()


def line_for_update(work: UnitOfWork, number: str) -> PhoneLine:
    work.lock(f"line:{number}")
    line = work.session.get(PhoneLine, number) or PhoneLine(number=number)
    work.session.add(line)
    return line


def why_not_textable(work: UnitOfWork, number: str) -> str | None:
    line = work.session.get(PhoneLine, number)
    if line is None:
        return None
    if line.opted_out_at:
        return "They opted out of texts"
    return line.unreachable or (MAY_WANT_NO_TEXTS if line.stop_asked_at else None)
