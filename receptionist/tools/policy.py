"""Who may book what. Staff are bound by none of it."""

from collections.abc import Sequence

from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.store.customers import customers_on
from receptionist.store.name_search import fold
from receptionist.tools.context import UNPROVEN, Refused, ToolContext


def is_returning(context: ToolContext, name: str | None = None) -> bool | None:
    """Whether the caller, or the person of that name on their phone, has been before. None when we cannot tell.

    Customers whom staff entered or imported count, since their history may predate this calendar.
    """
    work, phone = context.work, context.actor.phone
    customers = customers_on(work, phone) if phone else []
    for customer in customers:
        if name and fold(customer.name).split()[0] != fold(name).split()[0]:
            continue
        theirs = select(Booking).where(Booking.customer_id == customer.id).order_by(col(Booking.start_at)).limit(20)
        bookings = work.session.exec(theirs).all()
        if not bookings or any(b.end_at <= work.now and b.status in ("confirmed", "completed") for b in bookings):
            return True
    return None


def check_services(
    context: ToolContext, services: Sequence[str], name: str | None = None, says_returning: bool | None = None
) -> Refused | None:
    """Someone whom we have no record of is taken at their word."""
    if not context.actor.is_customer:
        return None
    if context.actor.phone in context.business.blocked_numbers:
        return Refused("not_allowed")
    for service in filter(None, map(context.business.service, services)):
        if service.staff_only:
            return Refused("staff_only")
        if service.customers != "anyone":
            returning = bool(is_returning(context, name) or says_returning)
            if returning != (service.customers == "returning"):
                return Refused(f"{service.customers}_only")
    return None


def needs_approval(context: ToolContext, services: Sequence[str]) -> bool:
    offered = filter(None, map(context.business.service, services))
    if context.actor.source == UNPROVEN:
        return True
    return context.actor.is_customer and any(service.request_only for service in offered)
