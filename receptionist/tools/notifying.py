"""Queueing texts to customers, and keeping track of who may be texted."""

from collections.abc import Sequence
from typing import Literal

from calendar_core.tables import Booking
from receptionist.events import (
    Approved,
    Booked,
    BookingEvent,
    Cancelled,
    Declined,
    Event,
    Moved,
    MoveDeclined,
    Restored,
    Settled,
)
from receptionist.store import customers, outbox
from receptionist.store.bookings import notices_of
from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import KeptTime
from receptionist.tools.access import is_practice
from receptionist.tools.context import ONLINE, UNPROVEN

Notice = Literal[
    "confirmation",
    "change",
    "amendment",
    "cancellation",
    "request",
    "refusal",
    "rebook",
    "move_request",
    "move_refusal",
]
_NOTICES: dict[type[Event], Notice] = {
    Booked: "confirmation",
    Restored: "confirmation",
    Moved: "change",
    MoveDeclined: "move_refusal",
    Cancelled: "cancellation",
    Approved: "confirmation",
    Declined: "refusal",
    Settled: "rebook",
}

KEPT_QUIET, UNDONE = "Staff chose not to send it", "The change was undone"  # why a notice was dropped
BY_START = "texted START"
_CONSENT = {
    "voice": "booked by phone",
    "sms": "booked by text",
    "chat": "booked in a chat",
    ONLINE: "booked online, and proved the number with a code",
    UNPROVEN: "typed the number on the booking page",
    "import": "was imported from earlier records",
}


def text_the_customer(work: UnitOfWork, event: Event) -> None:
    """A subscriber."""
    if owed := notice_for(work, event):
        enqueue_notice(work, "text", *owed)


def notice_for(work: UnitOfWork, event: Event) -> tuple[Booking, Notice, list[str]] | None:
    """Bookings that change together get one notice, under the first of them, with the ids of the others."""
    if not (isinstance(event, BookingEvent) and event.notify and type(event) in _NOTICES):
        return None
    booking = work.session.get_one(Booking, event.booking_id)
    alike = (peer for peer in work.events if isinstance(peer, type(event)) and peer.notify)
    peers = (work.session.get_one(Booking, peer.booking_id) for peer in alike)
    first, *others = (peer for peer in peers if told_together(peer) == told_together(booking))
    if first is not booking:
        return None
    if type(event) is not Booked and is_practice(work, booking.id):
        return None  # its number was made up, and may be anybody's
    notice = _NOTICES[type(event)]
    if notice == "change" and isinstance(event, Moved) and _only_what_it_is_changed(booking, event):
        notice = "amendment"
    if booking.status == "requested" and not isinstance(event, Settled):
        notice = "move_request" if work.session.get(KeptTime, booking.id) else "request"
    return booking, notice, [peer.id for peer in others]


def _only_what_it_is_changed(booking: Booking, event: Moved) -> bool:
    """Its service, size, add-ons or seats, so that to say that it has moved would be untrue."""
    was = event.was.get("service", booking.service), event.was.get("seats", booking.seats)
    return event.old_start == booking.start_at and was != (booking.service, booking.seats)


def record_consent(work: UnitOfWork, event: Event) -> None:
    """A subscriber. Keeps how a number first came to be texted, which carriers may ask to see."""
    booking = work.session.get_one(Booking, event.booking_id) if isinstance(event, Booked) else None
    customer = customers.customer_of(work, booking) if booking else None
    if booking and customer and customer.phone:
        record_consent_of(work, customer.phone, _CONSENT.get(booking.source, "gave the number to staff"))


def record_consent_of(work: UnitOfWork, number: str, how: str) -> None:
    line = customers.line_for_update(work, number)
    if line.consent is None:
        line.consent, line.consent_at = how, work.now


def record_opt_out(work: UnitOfWork, number: str) -> None:
    customers.line_for_update(work, number).opted_out_at = work.now
    resume_texts(work, number)  # those that waited are now settled as not sent


def resume_texts(work: UnitOfWork, number: str) -> None:
    """They have answered our question whether to stop."""
    line = customers.line_for_update(work, number)
    if line.stop_asked_at:
        line.stop_asked_at = None
        outbox.reschedule(work, customers.MAY_WANT_NO_TEXTS, work.now)


def record_opt_in(work: UnitOfWork, number: str) -> None:
    line = customers.line_for_update(work, number)
    line.opted_out_at, line.unreachable = None, None
    line.consent, line.consent_at = BY_START, work.now
    resume_texts(work, number)


def enqueue_notice(
    work: UnitOfWork, channel: str, booking: Booking, notice: Notice, others: Sequence[str] = (), again: str = ""
) -> None:
    """`channel` is "text" or "email". A customer who cannot be reached by it is passed over.

    `again` tells a deliberate repeat from the first.
    """
    customer = customers.customer_of(work, booking)
    if customer and (customer.phone if channel == "text" else customer.email):
        payload = {"booking_id": booking.id, "revision": booking.revision, "notice": notice, "others": list(others)}
        if others:
            payload["revisions"] = {other: work.session.get_one(Booking, other).revision for other in others}
        lane = booking.id if channel == "text" else f"{channel}:{booking.id}"
        outbox.enqueue(work, channel, f"{channel}:{booking.id}:{booking.revision}:{notice}{again}", payload, lane=lane)


def still_to_tell(work: UnitOfWork, row: OutboxRow) -> list[Booking]:
    """A notice's bookings that have not changed since. If its first has, the rest get a notice of their own instead."""
    first = work.session.get_one(Booking, row.payload["booking_id"])
    revisions = row.payload.get("revisions", {})
    others = [work.session.get_one(Booking, each) for each in row.payload["others"]]
    others = [other for other in others if revisions.get(other.id, other.revision) == other.revision]
    if first.revision == row.payload["revision"]:
        return [first, *others]
    if revisions and others:
        enqueue_notice(work, row.kind, others[0], row.payload["notice"], [other.id for other in others[1:]])
    return []


def is_owed(work: UnitOfWork, booking: Booking, revision: int) -> bool:
    """Whether a text about that revision has not gone, only because it is waiting or a later change overtook it."""
    rows = notices_of(work, booking)[revision]
    return any(row.state in ("pending", "dropped") and row.last_error not in (KEPT_QUIET, UNDONE) for row in rows)


def has_heard(work: UnitOfWork, booking: Booking) -> bool:
    rows = notices_of(work, booking)[booking.revision]
    return any(row.first_tried_at and row.state in ("pending", "done") for row in rows)


def told_together(booking: Booking) -> str:
    """The same for all bookings that share a notice."""
    return booking.series_id or booking.visit_id or booking.id
