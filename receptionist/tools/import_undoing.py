"""Taking back what an import added. Whatever somebody has changed, been told of or used since then stays."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, exists, or_, update
from sqlmodel import col, select

from calendar_core.tables import Booking, Span
from receptionist.events import Booked, CustomerChanged
from receptionist.store.booking_links import BookingLink
from receptionist.store.outbox import Attempt, Delivery, OutboxRow
from receptionist.store.outside_calendars import MirrorRecord
from receptionist.store.tables import (
    Customer,
    EventRecord,
    FormerDetails,
    ImportedRecord,
    ImportRun,
    InboxItem,
    PhoneLine,
)
from receptionist.store.waitlist import WaitlistEntry
from receptionist.tools.context import ToolContext
from receptionist.tools.importing import CONSENT, mirrored_calendars
from receptionist.tools.outside_calendars import queue_mirror
from receptionist.tools.reminders import REMINDER


def take_back(context: ToolContext, run: ImportRun, kind: str, ids: Sequence[str]) -> int:
    """How many of these records of one kind it took back."""
    if context.actor.is_customer:
        return 0
    context.diary.begin_write()
    gone = _bookings(context, run, ids) if kind == "booking" else _customers(context, run, kind, ids)
    records = (col(ImportedRecord.run_id) == run.id, col(ImportedRecord.kind) == kind)
    _delete(context, ImportedRecord, *records, col(ImportedRecord.record_id).in_(gone))
    return len(gone)


def _bookings(context: ToolContext, run: ImportRun, ids: Sequence[str]) -> list[str]:
    session = context.work.session
    by_people = (col(EventRecord.kind) != Booked.__name__, col(EventRecord.actor) != "system")
    untouched = select(Booking.id, Booking.staff, Booking.end_at).where(
        col(Booking.id).in_(ids),
        col(Booking.revision) == 1,
        col(Booking.visit_id).is_(None),
        ~exists().where(col(EventRecord.booking_id) == Booking.id, *by_people),
        ~exists().where(col(Delivery.booking_id) == Booking.id),
    )
    found = session.exec(untouched).all()
    coming = {identity: staff for identity, staff, end in found if end > run.created_at}
    if coming:
        keys = (col(OutboxRow.key).between(f"{REMINDER}:{each}", f"{REMINDER}:{each}z") for each in coming)
        reminders = session.exec(select(OutboxRow.id).where(or_(*keys))).all()
        _delete(context, Attempt, col(Attempt.outbox_id).in_(reminders))
        _delete(context, OutboxRow, col(OutboxRow.id).in_(reminders))
    # An outside calendar loses its copy only by following the booking, so that booking is cancelled and kept.
    mirrored = set(session.exec(select(MirrorRecord.booking_id).where(col(MirrorRecord.booking_id).in_(coming))))
    mirrored |= {identity for identity, staff in coming.items() if mirrored_calendars(context.business, staff)}
    for identity in mirrored:
        context.diary.cancel(session.get_one(Booking, identity))
        session.add(ImportedRecord(run_id=run.id or 0, kind="withdrawn", record_id=identity))
        for calendar_id in mirrored_calendars(context.business, coming[identity]):
            queue_mirror(context.work, calendar_id, identity)
    everything = [identity for identity, _, _ in found]
    about_them = update(InboxItem).where(col(InboxItem.booking_id).in_(everything))
    session.exec(about_them.values(booking_id=None, done_at=context.work.now))
    gone = set(everything) - mirrored
    for table in (Span, BookingLink, EventRecord):
        _delete(context, table, col(table.booking_id).in_(gone))
    _delete(context, Booking, col(Booking.id).in_(gone))
    return everything


def _customers(context: ToolContext, run: ImportRun, kind: str, ids: Sequence[str]) -> list[str]:
    """`kind` is "customer", or the one field that the import filled in."""
    session = context.work.session
    edited = select(col(EventRecord.data)["customer_id"].as_string()).where(
        col(EventRecord.booking_id).is_(None),
        EventRecord.kind == CustomerChanged.__name__,
        EventRecord.actor != "import",
        EventRecord.created_at >= run.created_at,
    )
    untouched = select(Customer.id, Customer.phone).where(col(Customer.id).in_(ids), col(Customer.id).not_in(edited))
    if kind == "customer":
        for table in (Booking, WaitlistEntry, FormerDetails):
            untouched = untouched.where(~exists().where(col(table.customer_id) == Customer.id))
        by_another = (col(ImportedRecord.record_id) == Customer.id, col(ImportedRecord.run_id) != run.id)
        untouched = untouched.where(~exists().where(*by_another))
    elif kind != "notes":  # a booking made since relies on the number or address
        since = (col(Booking.created_at) > run.created_at, col(Booking.source) != "import")
        untouched = untouched.where(~exists().where(col(Booking.customer_id) == Customer.id, *since))
    found = dict(session.exec(untouched).all())
    if kind == "customer":
        _delete(context, Customer, col(Customer.id).in_(found))
    else:
        session.exec(
            update(Customer).where(col(Customer.id).in_(found)).values({kind: "" if kind == "notes" else None})
        )
    only_ours = (col(PhoneLine.consent) == CONSENT, col(PhoneLine.opted_out_at).is_(None))
    unused = ~exists().where(col(Customer.phone) == PhoneLine.number)
    _delete(context, PhoneLine, col(PhoneLine.number).in_(set(filter(None, found.values()))), unused, *only_ours)
    return list(found)


def _delete(context: ToolContext, table: Any, *where: Any) -> None:
    context.work.session.exec(delete(table).where(*where).execution_options(synchronize_session=False))
