"""What has happened to a booking, and the texts and e-mails that were to tell its customer."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import or_
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.store.database import UnitOfWork
from receptionist.store.delivery_tables import Delivery
from receptionist.store.tables import EventRecord, OutboxRow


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
