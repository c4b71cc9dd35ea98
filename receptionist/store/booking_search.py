"""Finding bookings by a customer's name or number, or by reference."""

import re
from dataclasses import dataclass

from sqlalchemy import or_
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.store.database import UnitOfWork
from receptionist.store.name_search import customer_matches
from receptionist.store.tables import Customer

MAX_CUSTOMERS = 100
MAX_SHOWN = 50


@dataclass(frozen=True)
class Found:
    coming: list[Booking]  # soonest first
    earlier: list[Booking]  # latest first
    is_cut_short: bool


def search_bookings(work: UnitOfWork, text: str) -> Found:
    """Scans customers, who are far fewer than bookings, and reaches their bookings by index."""
    digits = re.sub(r"[\s().+#-]", "", text)
    customers = work.session.exec(select(Customer.id).where(customer_matches(text)).limit(MAX_CUSTOMERS + 1)).all()
    theirs = or_(col(Booking.customer_id).in_(customers), col(Booking.reference) == digits)
    query = select(Booking).where(theirs).limit(MAX_SHOWN + 1)
    coming = list(work.session.exec(query.where(Booking.end_at > work.now).order_by(col(Booking.end_at))))
    earlier = list(work.session.exec(query.where(Booking.end_at <= work.now).order_by(col(Booking.end_at).desc())))
    is_cut_short = len(customers) > MAX_CUSTOMERS or max(len(coming), len(earlier)) > MAX_SHOWN
    return Found(coming[:MAX_SHOWN], earlier[:MAX_SHOWN], is_cut_short)
