"""A booking's history: who changed it, from what to what, and whether its customer was told."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from calendar_core.tables import Booking
from receptionist.store import customers
from receptionist.store.bookings import events_of, notices_of
from receptionist.store.outbox import Delivery, OutboxRow
from receptionist.store.tables import Conversation, EventRecord
from receptionist.tools.context import ToolContext
from receptionist.web.pages.change_notices import in_a_sentence, when_in_words

_MAY_TELL = ("Booked", "Restored", "Moved", "MoveDeclined", "Cancelled", "Approved", "Declined", "Settled")
_WAYS = {"voice": "by phone", "sms": "by text", "chat": "in a chat", "link": "on their own page", "online": "online"}
_PROGRAMS = {"api": "the API", "assistant": "staff, through the assistant", "import": "an import"}
_PLAIN = {
    "Acknowledged": "Confirmed that they are coming",
    "Restored": "Cancellation undone",
    "Noted": "Notes changed",
    "completed": "Marked as completed",
    "no_show": "Marked as a no-show",
    "confirmed": "Attendance mark undone",
    "asked": "Asked to choose a new time",
    "rang": "Told by phone that the time cannot be kept",
    "kept": "Kept, although its time is blocked or closed",
}


@dataclass(frozen=True)
class Line:
    """One step of a booking's history."""

    at: datetime
    what: list[str]
    who: str
    told: str
    transcript: str | None


@dataclass(frozen=True)
class _Place:
    start: datetime
    staff: str
    service: str
    minutes: int
    seats: int


def history_of(context: ToolContext, booking: Booking) -> list[Line]:
    """The latest first. An event keeps what a booking changed from; what it changed to is the next one's "from"."""
    work, lines = context.work, []
    place = _Place(booking.start_at, booking.staff, booking.service, booking.shape.minutes, booking.seats)
    notices = notices_of(work, booking)
    for event in reversed(events_of(work, booking.id)):
        before = _before(event.data, place) if "old_start" in event.data else place
        # The staff assistant's conversations have no transcript among the calls.
        conversation = work.session.get(Conversation, event.conversation_id) if event.conversation_id else None
        rows = notices.get(event.data.get("revision", 0), [])
        rows = [row for row in rows if (row.payload["notice"] == "rebook") == (event.kind == "Settled")]
        what, who = _what(context, event, before, place), _who(event, conversation)
        transcript = conversation.id if conversation else None
        lines.append(Line(event.created_at, what, who, _fate(context, booking, event, rows), transcript))
        place = before
    return lines


def _before(data: dict[str, Any], after: _Place) -> _Place:
    before = replace(after, start=datetime.fromisoformat(data["old_start"]), staff=data["old_staff"])
    was = data.get("was")
    if not was:
        return before
    return replace(before, service=was["service"], minutes=was["shape"]["minutes"], seats=was.get("seats", 1))


def _what(context: ToolContext, event: EventRecord, old: _Place, new: _Place) -> list[str]:
    business = context.business
    staff, service = business.staff_name, business.service_name
    if event.kind == "Booked":
        return [f"Booked: {service(new.service)} with {staff(new.staff)}, {when_in_words(context, new.start)}"]
    if event.kind == "Settled" and event.data.get("is_undo"):
        return ["The last step was undone"]
    if "old_start" not in event.data:
        key = event.data.get("status") or event.data.get("displacement") or event.kind
        return [_PLAIN.get(key) or re.sub("(?<=[a-z])(?=[A-Z])", " ", event.kind).capitalize()]
    is_other_day = business.rules.local_date(old.start) != business.rules.local_date(new.start)
    changes = (
        ("Moved", when_in_words(context, old.start), when_in_words(context, new.start, is_other_day), "start"),
        ("Handed", staff(old.staff), staff(new.staff), "staff"),
        ("Changed", service(old.service), service(new.service), "service"),
        ("Length changed", str(old.minutes), f"{new.minutes} minutes", "minutes"),
        ("Seats changed", str(old.seats), str(new.seats), "seats"),
    )
    back = " back" * bool(event.data.get("is_undo") or event.kind == "MoveDeclined")
    return [f"{verb}{back} from {a} to {b}" for verb, a, b, key in changes if getattr(old, key) != getattr(new, key)]


def _who(event: EventRecord, conversation: Conversation | None) -> str:
    source = event.data.get("source") or (conversation.channel if conversation else event.actor)
    if event.actor in ("caller", "link"):
        return f"the customer, {_WAYS[source]}" if source in _WAYS else "the customer"
    usual = "the receptionist" if event.actor == "system" else "staff"
    return str(event.data.get("user") or _PROGRAMS.get(source, usual))


def _fate(context: ToolContext, booking: Booking, event: EventRecord, rows: Sequence[OutboxRow]) -> str:
    if event.kind not in _MAY_TELL or (event.kind == "Settled" and not event.data["notify"]):
        return ""
    if not event.data.get("notify"):
        return "Nothing was sent to the customer."
    if not rows:
        customer = customers.customer_of(context.work, booking)
        return "No text is on record." if customer and customer.phone else "No text: there is no phone number."
    return " ".join(_row_in_words(context, row) for row in rows)


def _row_in_words(context: ToolContext, row: OutboxRow) -> str:
    if row.state == "pending":
        return f"The {row.kind} is waiting to be sent."
    if row.state != "done":
        return f"The {row.kind} was not sent: {in_a_sentence(row.last_error or 'it failed')}."
    delivery = context.work.session.get(Delivery, row.id)
    return f"The {row.kind} was {'delivered' if delivery and delivery.status == 'delivered' else 'sent'}."
