"""What staff do to a customer's record: edit, merge, export and erase."""

from pathlib import Path
from typing import Any

from sqlalchemy import update
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.business.parts import Language
from receptionist.events import Cancelled, CustomerChanged
from receptionist.store import customers, erased_ids, erasure
from receptionist.store.customer_history import history_of, identifiers_of, turns_of
from receptionist.store.database import Database
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import Customer, FormerDetails, PhoneLine
from receptionist.store.waitlist import WaitlistEntry, entries_of
from receptionist.tools import customer_corrections, waitlist
from receptionist.tools.context import E164, Actor, Arguments, Email, Id, Note, PersonName, Refused, ToolContext, tool

_IDS_AT_ONCE = 1000


class OneCustomer(Arguments):
    customer_id: Id


class EditCustomer(OneCustomer):
    name: PersonName
    phone: E164 | None = None
    email: Email | None = None
    notes: Note = ""
    language: Language | None = None  # None leaves it as it is
    old_phone_was_theirs: bool = False  # otherwise it counts as a mistake, unless they once booked from it


class MergeCustomers(OneCustomer):
    duplicate_id: Id


@tool
def edit_customer(context: ToolContext, arguments: EditCustomer) -> Customer | Refused:
    context.diary.begin_write()
    customer = _for_staff(context, arguments.customer_id)
    if isinstance(customer, Refused):
        return customer
    before = (customer.name, customer.phone, customer.email)
    if any(
        old and old != new for old, new in zip(before, (arguments.name, arguments.phone, arguments.email), strict=True)
    ):
        former = _remember(context, customer, under=customer)
        if customer.phone not in (None, arguments.phone) and not (
            arguments.old_phone_was_theirs or customer_corrections.booked_from_it(context.work, customer)
        ):
            former.phone, former.wrong_phone = None, customer.phone
            customer_corrections.cut_ties(context.work, customer, arguments.phone)
    if arguments.phone and (arguments.name, arguments.phone) != (customer.name, customer.phone):
        customer.owns_phone = customers.owner_of(context.work, arguments.phone) in (None, customer)
    if arguments.phone != customer.phone:
        customer.recalls_agreed_at = None  # it was given for that number
    waiting = entries_of(context.work, customer)
    customer.sqlmodel_update(arguments.model_dump(exclude={"customer_id", "old_phone_was_theirs", "language"}))
    customer.language = arguments.language or customer.language
    waitlist.hand_over(context, waiting, to=customer)
    _hand_bookings(context, customer, to=customer)
    customer_corrections.follow_new_details(context, customer, old_phone=before[1], old_email=before[2])
    context.record(CustomerChanged(customer_id=customer.id, change="edited"))
    return customer


@tool
def merge_customers(context: ToolContext, arguments: MergeCustomers) -> Customer | Refused:
    """The duplicate's bookings and notes move over, and its details fill any gaps."""
    context.diary.begin_write()
    kept, duplicate = _for_staff(context, arguments.customer_id), _for_staff(context, arguments.duplicate_id)
    if isinstance(kept, Refused):
        return kept
    if isinstance(duplicate, Refused):
        return duplicate
    if kept is duplicate:
        return Refused("same_customer")
    if kept.phone is None:
        kept.phone, kept.owns_phone = duplicate.phone, duplicate.owns_phone
    elif kept.phone == duplicate.phone:
        kept.owns_phone |= duplicate.owns_phone
    kept.email, kept.language = kept.email or duplicate.email, kept.language or duplicate.language
    kept.notes = "\n".join(dict.fromkeys(filter(None, (kept.notes, duplicate.notes))))
    if kept.phone == duplicate.phone:
        kept.recalls_agreed_at = kept.recalls_agreed_at or duplicate.recalls_agreed_at
    kept.created_at = min(kept.created_at, duplicate.created_at)
    session = context.work.session
    session.exec(
        update(FormerDetails).where(col(FormerDetails.customer_id) == duplicate.id).values(customer_id=kept.id)
    )
    _remember(context, duplicate, under=kept)
    _hand_bookings(context, duplicate, to=kept)
    waitlist.hand_over(context, entries_of(context.work, duplicate), to=kept)
    session.delete(duplicate)
    context.record(CustomerChanged(customer_id=kept.id, change="merged"))
    return kept


@tool
def erase_customer(context: ToolContext, arguments: OneCustomer) -> Refused | None:
    """Their coming bookings are cancelled without a text. Only an opt-out keeps their number.

    Call `erasure.finish` after the commit, or the worker will a minute later.
    """
    context.diary.begin_write()
    customer = _for_staff(context, arguments.customer_id)
    if isinstance(customer, Refused):
        return customer
    work = context.work
    for booking in work.session.exec(select(Booking).where(Booking.customer_id == customer.id)).all():
        if booking.is_live and booking.start_at > work.now:
            context.diary.cancel(booking)
            context.record(Cancelled(booking_id=booking.id, revision=booking.revision, notify=False))
    former = work.session.exec(select(FormerDetails).where(FormerDetails.customer_id == customer.id)).all()
    waiting = entries_of(work, customer, list(identifiers_of(work, customer, former).phones))
    waitlist.remove(context, waiting)
    erasure.begin(work, customer, [member.name for member in context.business.staff], [each.id for each in waiting])
    context.record(CustomerChanged(customer_id=arguments.customer_id, change="erased"))
    return None


def erase_again(database: Database, business: Business, backup_folder: Path) -> int:
    """Those whom a backup has brought back, however it was put in place. Run it before anything is sent."""
    with database.write() as work:
        context = ToolContext(work, business, Actor("system", "restore"))
        context.diary.begin_write()
        unfinished = work.session.exec(select(OutboxRow.payload).where(erased_ids.UNFINISHED))
        ids = erased_ids.noted_in(backup_folder).union(*(payload["ids"] for payload in unfinished))
        back: set[str] = set()
        for some in (sorted(ids)[start : start + _IDS_AT_ONCE] for start in range(0, len(ids), _IDS_AT_ONCE)):
            entries = work.session.exec(select(WaitlistEntry).where(col(WaitlistEntry.id).in_(some))).all()
            waitlist.remove(context, entries)
            # A record that was merged into theirs after the backup is known only by its bookings.
            holders = select(Booking.customer_id).where(col(Booking.id).in_(some))
            back.update(
                work.session.exec(select(Customer.id).where(col(Customer.id).in_(some) | col(Customer.id).in_(holders)))
            )
        for customer_id in back:
            erase_customer(context, OneCustomer(customer_id=customer_id))
        work.commit()
    erasure.finish(database, backup_folder)
    return len(back)


@tool
def export_customer(context: ToolContext, arguments: OneCustomer) -> dict[str, Any] | Refused:
    customer = _for_staff(context, arguments.customer_id)
    if isinstance(customer, Refused):
        return customer
    work, business = context.work, context.business
    history = history_of(work, customer)
    line = work.session.get(PhoneLine, customer.phone) if customer.phone else None
    booking_fields = {"reference", "status", "start_at", "end_at", "source", "notes", "answers", "created_at"}
    booking_fields |= {"price", "address"}
    turn_fields = {"caller_text", "reply_text", "created_at"}
    return {
        "business": business.name,
        "exported_at": work.now,
        "customer": customer.model_dump(exclude={"owns_phone"}),
        "former_details": [each.model_dump(include={"name", "phone", "email"}) for each in history.former],
        "texting": line.model_dump() if line else None,
        "bookings": [
            {"service": business.service_name(each.service), "staff": business.staff_name(each.staff)}
            | each.model_dump(include=booking_fields)
            for each in history.bookings
        ],
        "conversations": [
            each.model_dump(include={"channel", "started_at", "outcome"})
            | {"transcript": [turn.model_dump(include=turn_fields) for turn in turns_of(work, each.id)]}
            for each in history.conversations
        ],
        "waitlist": [each.model_dump(include={"wish", "created_at"}) for each in entries_of(work, customer)],
        "messages": [each.model_dump(include={"kind", "text", "address", "created_at"}) for each in history.inbox],
    }


def _for_staff(context: ToolContext, customer_id: str) -> Customer | Refused:
    if context.actor.is_customer:
        return Refused("not_allowed")
    return context.work.session.get(Customer, customer_id) or Refused("unknown_customer")


def _remember(context: ToolContext, record: Customer, under: Customer) -> FormerDetails:
    former = FormerDetails(customer_id=under.id, name=record.name, phone=record.phone, email=record.email)
    context.work.session.add(former)
    return former


def _hand_bookings(context: ToolContext, holder: Customer, to: Customer) -> None:
    theirs = update(Booking).where(col(Booking.customer_id) == holder.id)
    context.work.session.exec(theirs.values(customer_id=to.id, name=to.name))
