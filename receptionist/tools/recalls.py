"""Recalls: who is due for a service again and has nothing booked, and their own agreement to being told so."""

from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from sqlalchemy import or_
from sqlmodel import col, select

from calendar_core.tables import LIVE_STATUSES, Booking
from receptionist.business import Business
from receptionist.business.parts import Service
from receptionist.business.variants import is_part_of
from receptionist.events import CustomerChanged
from receptionist.store import outbox
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Customer
from receptionist.tools.access import trusts_caller_id
from receptionist.tools.context import Arguments, Id, Refused, ToolContext, tool

RECALL = "recall"  # of its text, and of the question that the text opens
LISTED_AHEAD, LISTED_FOR = timedelta(days=14), timedelta(days=365)
TEXTED_FOR = timedelta(days=60)  # so that switching texts on does not write to everybody who ever came
_TEXTS_AT_ONCE = 50


@dataclass(frozen=True)
class Due:
    customer: Customer
    service: Service
    last: Booking
    day: date


class AgreeToRecalls(Arguments):
    customer_id: Id
    agreed: bool


def interval_of(service: Service) -> relativedelta:
    return relativedelta(weeks=service.recall_weeks or 0, months=service.recall_months or 0)


def falls_due(business: Business, booking: Booking) -> bool:
    return any(interval_of(each) and is_part_of(booking.service, each.id) for each in business.services)


def due(work: UnitOfWork, business: Business, customer_id: str | None = None) -> list[Due]:
    """Soonest first. A visit counts once it is over, unless it was cancelled or missed."""
    today, found = business.rules.local_date(work.now), []
    for service in filter(interval_of, business.services):
        since = business.rules.instant(today - LISTED_FOR - interval_of(service))
        query = select(Booking, Customer).join(Customer, col(Customer.id) == Booking.customer_id)
        query = query.where(Booking.start_at > since, col(Booking.service).contains(service.id, autoescape=True))
        query = query.where(or_(col(Booking.status).in_(LIVE_STATUSES), col(Booking.status) == "completed"))
        query = query.where(Customer.id == customer_id) if customer_id else query
        rows = work.session.exec(query.order_by(col(Booking.start_at)))
        latest = {
            customer.id: (customer, booking)
            for booking, customer in rows
            if is_part_of(booking.service, service.id) and (booking.status != "requested" or booking.end_at > work.now)
        }
        for customer, last in latest.values():
            day = business.rules.local_date(last.start_at) + interval_of(service)
            if last.end_at <= work.now and day <= today + LISTED_AHEAD:
                found.append(Due(customer, service, last, day))
    return sorted(found, key=lambda each: (each.day, each.customer.name))


def may_be_texted(work: UnitOfWork, business: Business, each: Due) -> bool:
    today = business.rules.local_date(work.now)
    has_agreed = business.texts.recalls and each.customer.recalls_agreed_at and each.customer.phone
    return bool(has_agreed) and today - TEXTED_FOR <= each.day <= today and not each.service.staff_only


def queue_texts(work: UnitOfWork, business: Business, dues: list[Due]) -> None:
    """One for a visit, ever. The text checks everything again when its time comes."""
    untold = [each for each in dues if each.last.recalled_at is None and may_be_texted(work, business, each)]
    for each in untold[:_TEXTS_AT_ONCE]:
        if booking := work.session.get(Booking, each.last.id):
            booking.recalled_at = work.now
            payload = {"notice": RECALL, "after": booking.id, "service": each.service.id}
            outbox.enqueue(work, "text", f"{RECALL}:{booking.id}", payload)


@tool
def agree_to_recalls(context: ToolContext, arguments: AgreeToRecalls) -> Customer | Refused:
    """Staff note what the customer told them. A customer says it on their booking's page, or from their own number."""
    customer = context.work.session.get(Customer, arguments.customer_id)
    theirs = select(Booking.id).where(
        col(Booking.id).in_(context.actor.unlocked), Booking.customer_id == arguments.customer_id
    )
    is_their_number = customer and trusts_caller_id(context) and customer.phone == context.actor.phone
    is_allowed = not context.actor.is_customer or is_their_number or context.work.session.exec(theirs).first()
    if customer is None or not is_allowed or context.actor.rehearsal:
        return Refused("unknown_customer")
    customer.recalls_agreed_at = (customer.recalls_agreed_at or context.work.now) if arguments.agreed else None
    context.record(CustomerChanged(customer_id=customer.id, change="edited"))
    return customer
