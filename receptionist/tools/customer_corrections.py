"""Correcting a customer's details: what they may change themselves, and what follows a new number or address."""

from itertools import groupby

from sqlalchemy import delete, update
from sqlmodel import col, select

from calendar_core.tables import LIVE_STATUSES, Booking, new_id
from receptionist.events import CustomerChanged
from receptionist.store import customers
from receptionist.store.booking_links import BookingLink
from receptionist.store.database import UnitOfWork
from receptionist.store.open_questions import OpenQuestion
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import Conversation, Customer, EventRecord, FormerDetails, InboxItem
from receptionist.tools import inbox
from receptionist.tools.access import own_bookings
from receptionist.tools.context import Arguments, Email, Id, PersonName, Refused, ToolContext, tool
from receptionist.tools.notifying import Notice, enqueue_notice, record_consent_of
from receptionist.tools.reminders import was_made_quietly


class CorrectDetails(Arguments):
    booking_id: Id
    name: PersonName | None = None
    email: Email | None = None


@tool
def correct_details(context: ToolContext, arguments: CorrectDetails) -> Customer | Refused:
    """For one who has proved that a booking is theirs. What is left out stays as it is.

    A name that they typed needs no more checking by staff.
    """
    context.diary.begin_write()
    work, session = context.work, context.work.session
    bookings = own_bookings(context, [arguments.booking_id])
    if isinstance(bookings, Refused):
        return bookings
    if (customer := customers.customer_of(work, bookings[0])) is None:
        return Refused("unknown_customer")
    name, email = arguments.name or customer.name, arguments.email or customer.email
    if (name, email) != (customer.name, customer.email):
        # Erasure needs the old details, to find them in transcripts.
        session.add(FormerDetails(customer_id=customer.id, **customer.model_dump(include={"name", "phone", "email"})))
        customer.name, customer.email = name, email
        context.record(CustomerChanged(customer_id=customer.id, change="edited"))
    if arguments.name:
        theirs = session.exec(select(Booking).where(Booking.customer_id == customer.id)).all()
        for booking in theirs:
            booking.name = name
        doubts = select(InboxItem).where(InboxItem.kind == "unsure_name", col(InboxItem.done_at).is_(None))
        for item in session.exec(doubts.where(col(InboxItem.booking_id).in_([booking.id for booking in theirs]))):
            inbox.close_item(work, item.id, "The customer checked the name.")
    return customer


def booked_from_it(work: UnitOfWork, customer: Customer) -> bool:
    """Whether the number on file has been the caller ID of one of their bookings, and so was no slip."""
    made = select(EventRecord.id).join(Conversation, col(Conversation.id) == EventRecord.conversation_id)
    theirs = col(EventRecord.booking_id).in_(select(Booking.id).where(Booking.customer_id == customer.id))
    made = made.where(theirs, EventRecord.kind == "Booked", Conversation.phone == customer.phone)
    return work.session.exec(made).first() is not None


def cut_ties(work: UnitOfWork, customer: Customer, right_phone: str | None) -> None:
    """What came from the wrong number is no longer the customer's. Call it while that number is still on file."""
    run, theirs = work.session.exec, select(Booking.id).where(Booking.customer_id == customer.id)
    strangers = select(Conversation.id).where(Conversation.phone == customer.phone)
    events = (col(EventRecord.booking_id).in_(theirs), col(EventRecord.conversation_id).in_(strangers))
    for booking_id in run(select(EventRecord.booking_id).where(*events, EventRecord.kind == "Acknowledged")).all():
        work.session.get_one(Booking, booking_id).acknowledged_at = None
    run(update(EventRecord).where(*events).values(conversation_id=None))
    was_wrong = (col(FormerDetails.customer_id) == customer.id, col(FormerDetails.phone) == customer.phone)
    run(update(FormerDetails).where(*was_wrong).values(phone=None, wrong_phone=customer.phone))
    for item in run(select(InboxItem).where(InboxItem.phone == customer.phone, col(InboxItem.booking_id).in_(theirs))):
        if item.kind in ("opt_out", "cancel_unclear", "message", "running_late", "gave_up"):
            item.booking_id, item.name = None, None
        else:
            item.phone = right_phone


def follow_new_details(context: ToolContext, customer: Customer, old_phone: str | None, old_email: str | None) -> None:
    """Links that went to the old number or address die, and the new one is told of what is coming."""
    work = context.work
    has_new_phone, has_new_email = customer.phone != old_phone, customer.email != old_email
    links_die = bool((old_phone and has_new_phone) or (old_email and has_new_email))
    ids = set(work.session.exec(select(Booking.id).where(Booking.customer_id == customer.id)))
    if links_die:
        work.session.exec(delete(BookingLink).where(col(BookingLink.booking_id).in_(_booked_along(work, ids))))
    if old_phone and has_new_phone:
        _lock_out(work, old_phone, ids)
        own = (col(FormerDetails.customer_id) == customer.id, col(FormerDetails.wrong_phone) == customer.phone)
        work.session.exec(update(FormerDetails).where(*own).values(wrong_phone=None))  # a correction is taken back
    if has_new_phone or links_die:
        _confirm_again(work, customer, "text")
    if has_new_email and links_die:
        _confirm_again(work, customer, "email")


def _booked_along(work: UnitOfWork, ids: set[str]) -> set[str]:
    """A link opens its whole visit, of which another part may be a child's."""
    visits = select(Booking.visit_id).where(col(Booking.id).in_(ids))
    return ids | set(work.session.exec(select(Booking.id).where(col(Booking.visit_id).in_(visits))))


def _lock_out(work: UnitOfWork, phone: str, booking_ids: set[str]) -> None:
    """Answering a reminder opens its visit to that conversation, which may go on for days."""
    asked = (col(OpenQuestion.phone) == phone, col(OpenQuestion.subject_id).in_(booking_ids))
    work.session.exec(delete(OpenQuestion).where(*asked))
    open_ones = select(Conversation).where(Conversation.phone == phone, col(Conversation.ended_at).is_(None))
    for conversation in work.session.exec(open_ones).all():
        work.lock(f"conversation:{conversation.id}")
        work.session.refresh(conversation)
        conversation.state = {
            key: value for key, value in conversation.state.items() if key in ("outcome", "with_staff")
        }
        conversation.earlier_state = {}
        if conversation.channel == "sms":
            conversation.ended_at = work.now


def _confirm_again(work: UnitOfWork, customer: Customer, channel: str) -> None:
    """One message for each visit or series, unless one is about to go anyway."""
    coming = select(Booking).where(Booking.customer_id == customer.id, Booking.start_at > work.now)
    bookings = work.session.exec(coming.where(col(Booking.status).in_(LIVE_STATUSES)).order_by(col(Booking.start_at)))

    def group(booking: Booking) -> tuple[str, str]:
        return booking.series_id or booking.visit_id or booking.id, booking.status

    for _, together in groupby(sorted(bookings, key=group), key=group):
        first, *others = together
        lane = first.id if channel == "text" else f"{channel}:{first.id}"
        waiting = select(OutboxRow.id).where(OutboxRow.lane == lane, OutboxRow.state == "pending")
        if (
            work.session.exec(waiting).first()
            or was_made_quietly(work, first)
            or first.displacement not in (None, "kept")
        ):
            continue
        if channel == "text" and customer.phone:
            record_consent_of(work, customer.phone, "gave the number to staff")
        notice: Notice = "request" if first.status == "requested" else "confirmation"
        enqueue_notice(work, channel, first, notice, [each.id for each in others], again=f":{new_id()}")
