"""Finding bookings for staff, and what has happened to one: its events, texts and e-mails."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import or_
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.store.database import UnitOfWork
from receptionist.store.name_search import customer_matches
from receptionist.store.outbox import Delivery, OutboxRow
from receptionist.store.tables import Customer, EventRecord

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


def events_of(work: UnitOfWork, booking_id: str) -> Sequence[EventRecord]:
    query = select(EventRecord).where(EventRecord.booking_id == booking_id)
    return work.session.exec(query.order_by(col(EventRecord.id))).all()


def notices_of(work: UnitOfWork, booking: Booking) -> dict[int, list[OutboxRow]]:
    """By the revision that each was about. One notice may cover a visit or a series, under the first of them."""
    ids = [booking.id]
    if booking.series_id or booking.visit_id:
        same = Booking.series_id == booking.series_id if booking.series_id else Booking.visit_id == booking.visit_id
        ids = list(work.session.exec(select(Booking.id).where(same)))
    resent = work.session.exec(select(Delivery.outbox_id).where(col(Delivery.booking_id).in_(ids))).all()  # no lane
    theirs = or_(col(OutboxRow.lane).in_([*ids, *(f"email:{each}" for each in ids)]), col(OutboxRow.id).in_(resent))
    found: dict[int, list[OutboxRow]] = defaultdict(list)
    for row in work.session.exec(select(OutboxRow).where(theirs).order_by(col(OutboxRow.id))):
        revisions = row.payload.get("revisions", {}) | {row.payload.get("booking_id"): row.payload.get("revision")}
        if revision := revisions.get(booking.id):
            found[revision].append(row)
    return found
