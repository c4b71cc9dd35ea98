"""Requests: when a customer's booking or move has to wait, what they keep meanwhile, and the decision."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime

from sqlmodel import col, select

from calendar_core.diary import uncovered
from calendar_core.rules import Shape
from calendar_core.slots import Claim, Want
from calendar_core.tables import Booking, Span
from receptionist.events import Approved, Cancelled, Declined, Event, Moved, MoveDeclined
from receptionist.notifications.wording import written_when
from receptionist.store import customers, outbox
from receptionist.store.database import UnitOfWork
from receptionist.store.outside_calendars import unread_staff
from receptionist.store.tables import InboxItem, KeptTime
from receptionist.tools import displacement
from receptionist.tools.access import has_too_many_appointments
from receptionist.tools.context import Arguments, Id, Refused, ToolContext, tool
from receptionist.tools.inbox import LeaveForStaff, leave_for_staff
from receptionist.tools.particulars import fill_in
from receptionist.tools.policy import needs_approval

AWAITED_READ = "awaited_read"  # the kind of outbox row that confirms a request once its calendars have been read
WAITS_FOR_A_READ = "An outside calendar has not been read"


class DecideRequest(Arguments):
    booking_id: Id
    approved: bool


def review_new(context: ToolContext, bookings: Sequence[Booking]) -> None:
    """Makes a request of a visit or a series that has just been booked, if it cannot be promised yet."""
    if needs_approval(context, [booking.service for booking in bookings]):
        _ask(context, bookings, "Asks for an appointment that needs your approval.")
    elif bookings[0].series_id and has_too_many_appointments(context, _phone_of(context, bookings[0])):
        _ask(context, bookings, f"Asks for a series of {len(bookings)}, which is more than one number may hold.")
    elif cause := _unread(context, bookings):
        _ask(context, bookings, f"Asks for an appointment. {cause}")
        _await_a_read(context.work, bookings)


def confirmed_places(context: ToolContext, bookings: Sequence[Booking]) -> list[KeptTime]:
    """Call it before a move, for `review_move`."""
    confirmed = [booking for booking in bookings if booking.status == "confirmed" and context.actor.is_customer]
    return [
        KeptTime(
            booking_id=booking.id,
            service=booking.service,
            staff=booking.staff,
            start_at=booking.start_at,
            shape=asdict(booking.shape),
            claims=[[s.resource, s.start_at.isoformat(), s.end_at.isoformat()] for s in _spans(context.work, booking)],
        )
        for booking in confirmed
    ]


def review_move(context: ToolContext, moved: Sequence[Booking], places: Sequence[KeptTime]) -> None:
    """Staff approved a time, not any time. The customer keeps that one until they decide."""
    work = context.work
    if not places:
        _settle_if_back(context, moved)
        return
    keeping = f"If you decline, it stays on {written_when(context.business, places[0].start_at)}."
    if needs_approval(context, [booking.service for booking in moved]):
        _ask(context, moved, f"Asks to move an appointment that needs your approval. {keeping}")
    elif cause := _unread(context, moved):
        _ask(context, moved, f"Asks to move an appointment. {cause} {keeping}")
        _await_a_read(work, moved)
    else:
        return
    for place in places:
        work.session.merge(place)


@tool
def decide_request(context: ToolContext, arguments: DecideRequest) -> list[Booking] | Refused:
    """Decides all that was requested together, a visit or a series. The customer is texted either way."""
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()
    first = context.work.session.get(Booking, arguments.booking_id)
    if first is None or first.status != "requested":
        return Refused("not_found" if first is None else "not_requested")
    bookings = requested_with(context.work, first)
    if arguments.approved:
        for booking in bookings:
            booking.status, booking.revision = "confirmed", booking.revision + 1
            context.record(Approved(booking_id=booking.id, revision=booking.revision))
    else:
        _decline(context, bookings)
    _close_items(context.work, bookings)
    return bookings


def requested_with(work: UnitOfWork, first: Booking) -> list[Booking]:
    column = Booking.series_id if first.series_id else Booking.visit_id if first.visit_id else Booking.id
    together = select(Booking).where(column == (first.series_id or first.visit_id or first.id))
    return list(work.session.exec(together.where(Booking.status == "requested").order_by(col(Booking.start_at))))


def look_again(work: UnitOfWork) -> None:
    """After a good read of an outside calendar."""
    outbox.reschedule(work, WAITS_FOR_A_READ, work.now)


def follow_kept_times(work: UnitOfWork, event: Event) -> None:
    """A subscriber, and the last that may ask for a kept time. Any move frees all of a booking's spans."""
    kept = (
        work.session.get(KeptTime, event.booking_id)
        if isinstance(event, Moved | Approved | Cancelled | Declined)
        else None
    )
    if kept is None:
        return
    booking = work.session.get_one(Booking, kept.booking_id)
    if booking.status == "requested":
        for resource, start, end in kept.claims:
            _keep(work, booking, Claim(resource, datetime.fromisoformat(start), datetime.fromisoformat(end)))
        return
    for span in _spans(work, booking):
        if span.expires_at:
            work.session.delete(span)
    work.session.delete(kept)


def _ask(context: ToolContext, bookings: Sequence[Booking], text: str) -> None:
    for booking in bookings:
        booking.status = "requested"
    first, phone = bookings[0], _phone_of(context, bookings[0])
    leave_for_staff(
        context, LeaveForStaff(kind="request", text=text, name=first.name, phone=phone, booking_id=first.id)
    )


def _phone_of(context: ToolContext, booking: Booking) -> str | None:
    customer = customers.customer_of(context.work, booking)
    return customer.phone if customer else None


def _unread(context: ToolContext, bookings: Sequence[Booking]) -> str | None:
    unread = unread_staff(context.work, context.business) if context.actor.is_customer else set()
    whose = next((booking.staff for booking in bookings if booking.staff in unread), None)
    return whose and (
        f"{context.business.staff_name(whose)}'s outside calendar could not be checked. "
        "It will be confirmed by itself once that calendar is read and shows the time as free."
    )


def _await_a_read(work: UnitOfWork, bookings: Sequence[Booking]) -> None:
    key = f"{AWAITED_READ}:{bookings[0].id}:{bookings[0].revision}"
    outbox.enqueue(work, AWAITED_READ, key, {"booking_ids": [booking.id for booking in bookings]})


def _settle_if_back(context: ToolContext, moved: Sequence[Booking]) -> None:
    """A customer who takes their move back needs no approval for the time that they had."""
    if not (context.actor.is_customer and moved[0].status == "requested"):
        return
    look_again(context.work)  # it may now be with somebody whose calendar is known
    kept = ((booking, context.work.session.get(KeptTime, booking.id)) for booking in moved)
    if all(k and (k.start_at, k.staff, k.service) == (b.start_at, b.staff, b.service) for b, k in kept):
        for booking in moved:
            booking.status = "confirmed"
        _close_items(context.work, moved)


def _decline(context: ToolContext, bookings: Sequence[Booking]) -> None:
    work, diary = context.work, context.diary
    diary.vacate(bookings)  # one may be going back to where another is now
    is_any_back = False
    for booking in bookings:
        kept, start, staff = work.session.get(KeptTime, booking.id), booking.start_at, booking.staff
        if kept and kept.start_at > work.now and _put_back(context, booking, kept):
            is_any_back = True
            context.record(
                MoveDeclined(booking_id=booking.id, revision=booking.revision, old_start=start, old_staff=staff)
            )
        else:
            diary.cancel(booking)
            context.record(Declined(booking_id=booking.id, revision=booking.revision))
    if is_any_back:
        displacement.review_all(work, context.business)  # that time may have been blocked meanwhile


def _put_back(context: ToolContext, booking: Booking, kept: KeptTime) -> bool:
    asked_for = booking.service
    want = Want(kept.service, (kept.staff,), Shape(**kept.shape), seats=booking.want().seats)
    if context.diary.move([booking], kept.start_at, [want], override=True):
        return False
    if kept.service != asked_for:
        fill_in(context.business, booking, booking.address)
    booking.status = "confirmed"
    return True


def _keep(work: UnitOfWork, booking: Booking, claim: Claim) -> None:
    """Claims what nothing covers yet, such as the booking's own new time. The spans lapse when the time has passed."""
    covering = select(Span).where(Span.resource == claim.resource, Span.end_at > claim.start, Span.start_at < claim.end)
    for resource, start, end in uncovered(claim, work.session.exec(covering).all()):
        work.session.add(Span(resource=resource, start_at=start, end_at=end, booking_id=booking.id, expires_at=end))


def _spans(work: UnitOfWork, booking: Booking) -> Sequence[Span]:
    return work.session.exec(select(Span).where(Span.booking_id == booking.id)).all()


def _close_items(work: UnitOfWork, bookings: Sequence[Booking]) -> None:
    about_them = col(InboxItem.booking_id).in_([booking.id for booking in bookings])
    for item in work.session.exec(select(InboxItem).where(InboxItem.kind == "request", about_them)):
        item.done_at = item.done_at or work.now
