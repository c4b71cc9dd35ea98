"""Telling staff of messages, requests and changes to today's appointments."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.events import Booked, BookingEvent, Cancelled, Event, InboxItemAdded, Moved, Restored
from receptionist.jobs.staff_notices import StaffNotice, queue_for_staff
from receptionist.jobs.worker import Outcome
from receptionist.notifications.wording import what_and_who, written_when
from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import Conversation, InboxItem
from receptionist.tools import alerting
from receptionist.tools.alerting import is_urgent

# By kind of inbox item. "text_failed" must stay out: an alert that failed would raise another.
_TOPICS_AND_SUBJECTS = {
    "message": ("messages", "New message"),
    "lead": ("messages", "New lead"),
    "incomplete": ("messages", "A booking lacks a detail"),
    "gave_up": ("messages", "A caller needs a call back"),
    "urgent": ("messages", "Call"),
    "emergency": ("messages", "Emergency call"),
    "cancel_unclear": ("messages", "A customer may want to cancel"),
    "request": ("requests", "New request"),
    "running_late": ("same_day_changes", "Running late"),
}
# Trouble with the receptionist itself, which is sent whatever the topics.
_TROUBLE = {
    "calendar_stale": "A calendar cannot be read",
    "calendar_collision": "A booking clashes with a calendar",
    "backup_failed": "The backup failed",
    "reminder_held": "Ring customers who are booked in blocked time",
    "account_fault": "Sending is paused",
}
_CHANGES: dict[type[Event], str] = {
    Booked: "Booked for today",
    Moved: "Moved",
    Cancelled: "Cancelled today",
    Restored: "Booked again for today",
}
_WAIT_FOR_CONTACT = timedelta(minutes=2)
_STILL_TALKING, _LONGEST_WAIT = timedelta(minutes=1), timedelta(minutes=5)
_LOOK_AGAIN = timedelta(seconds=10)
_TIME_TO_ACT = timedelta(hours=1)


@dataclass(frozen=True)
class AlertStaff:
    """A subscriber."""

    business: Callable[[], Business]

    def __call__(self, work: UnitOfWork, event: Event) -> None:
        if isinstance(event, InboxItemAdded) and event.kind in _TOPICS_AND_SUBJECTS:
            _queue_item(work, self.business(), work.session.get_one(InboxItem, event.item_id))
        elif isinstance(event, InboxItemAdded) and event.kind in _TROUBLE:
            # A calendar's first read can find dozens of collisions. One alert a minute sends staff to the inbox.
            key = f"alert:{event.kind}:{int(work.now.timestamp()) // 60}"
            payload = {"notice": "staff_alert", "item_id": event.item_id}
            queue_for_staff(work, self.business(), key, payload, even_if_paused=event.kind != "account_fault")
        elif isinstance(event, BookingEvent) and event.notify and type(event) in _CHANGES:
            _queue_change(work, self.business(), event)


@dataclass(frozen=True)
class RaiseAgain:
    """An urgent matter is taken once staff mark it done, answer its text, or accept the call."""

    business: Callable[[], Business]

    def __call__(self, row: OutboxRow) -> Outcome:
        business, number = self.business(), row.payload["round"]

        def queue(work: UnitOfWork) -> None:
            item = alerting.open_item_of(work, row.payload["matter"])
            conversation = item and _conversation_of(work, item)
            if item and not (conversation and conversation.state.get("with_staff")):
                payload = {"notice": "staff_alert", "item_id": item.id, "round": number}
                queue_for_staff(work, business, f"alert:{item.id}:round-{number}", payload)
                alerting.raise_again_later(work, item, number + 1)

        return Outcome("done", then=queue)


def _queue_item(work: UnitOfWork, business: Business, item: InboxItem) -> None:
    conversation = _conversation_of(work, item)
    is_wanted = is_urgent(item) or _TOPICS_AND_SUBJECTS[item.kind][0] in business.alerts.on
    if is_wanted and not (conversation and conversation.rehearsal):
        queue_for_staff(work, business, f"alert:{item.id}", {"notice": "staff_alert", "item_id": item.id})
        if is_urgent(item) and alerting.next_round(work, item) is None:
            alerting.raise_again_later(work, item, 1)


def _queue_change(work: UnitOfWork, business: Business, event: BookingEvent) -> None:
    if "same_day_changes" not in business.alerts.on:
        return
    booking = work.session.get_one(Booking, event.booking_id)
    old_start = event.old_start if isinstance(event, Moved) else None
    days = {business.rules.local_date(start) for start in (booking.start_at, old_start) if start}
    is_alerted_as_request = booking.status == "requested" and isinstance(event, Booked)
    if business.rules.local_date(work.now) not in days or is_alerted_as_request:
        return
    payload = {
        "notice": "same_day_alert",
        "about": booking.id,
        "revision": event.revision,
        "change": _CHANGES[type(event)],
        "start": booking.start_at.isoformat(),
        "old_start": old_start and old_start.isoformat(),
    }
    queue_for_staff(work, business, f"alert:{booking.id}:{event.revision}", payload)


def write_item_alert(work: UnitOfWork, business: Business, payload: dict[str, Any]) -> StaffNotice | Outcome:
    item = work.session.get(InboxItem, payload["item_id"])
    if item is None or item.done_at:
        return Outcome("dropped", "It has been dealt with")
    if not is_urgent(item) and _more_may_follow(work, item):
        return Outcome("pending", until=work.now + _LOOK_AGAIN)
    booking = work.session.get(Booking, item.booking_id) if item.booking_id else None
    who = " ".join(filter(None, (item.name, item.phone, item.email))) or "an unknown caller"
    words = [] if item.kind in _TROUBLE else [f"Left by {who}."]  # a mail line that begins with "From " gains a ">"
    if booking:
        words.append(f"{what_and_who(business, booking)}, {written_when(business, booking.start_at)}.")
    if item.kind in _TROUBLE or not business.privacy.discreet:
        about = filter(None, (item.service and business.service_name(item.service), item.address))
        words += [*(f"{each}." for each in about), item.text]
    subject = _TROUBLE.get(item.kind) or _TOPICS_AND_SUBJECTS[item.kind][1]
    if is_urgent(item):
        again = ", still not taken" if payload.get("round") else ""
        return StaffNotice(f"URGENT {subject.lower()}{again}", " ".join(words), "/inbox", urgent=item)
    text_at = _text_at(work, business, [booking.start_at] if booking else [])
    return StaffNotice(subject, " ".join(words), "/inbox", text_at=text_at)


def write_change_alert(work: UnitOfWork, business: Business, payload: dict[str, Any]) -> StaffNotice | Outcome:
    booking = work.session.get_one(Booking, payload["about"])
    starts = [datetime.fromisoformat(payload[name]) for name in ("start", "old_start") if payload[name]]
    if not payload["old_start"] and booking.revision != payload["revision"]:
        return Outcome("dropped", "The booking has changed since")
    if business.rules.local_date(max(starts)) < business.rules.local_date(work.now):
        return Outcome("dropped", "The day is over")
    when = ", instead of ".join(written_when(business, start) for start in dict.fromkeys(starts))
    words = f"{what_and_who(business, booking)}, {when}."
    return StaffNotice(payload["change"], words, "/calendar", text_at=_text_at(work, business, starts))


def _text_at(work: UnitOfWork, business: Business, starts: list[datetime]) -> datetime:
    """The end of quiet hours, unless that would be too late to act on an appointment."""
    allowed = business.texts.outside_quiet_hours(work.now, business.zone)
    return work.now if any(work.now < start < allowed + _TIME_TO_ACT for start in starts) else allowed


def _more_may_follow(work: UnitOfWork, item: InboxItem) -> bool:
    """A message is saved with its first words. The caller may then go on, and is asked for a name and a number."""
    conversation = _conversation_of(work, item)
    if conversation is None or conversation.ended_at or work.now >= item.created_at + _LONGEST_WAIT:
        return False
    if item.kind in ("message", "lead") and work.now < conversation.updated_at + _STILL_TALKING:
        return True
    return not (item.phone or item.email) and work.now < item.created_at + _WAIT_FOR_CONTACT


def _conversation_of(work: UnitOfWork, item: InboxItem) -> Conversation | None:
    return work.session.get(Conversation, item.conversation_id) if item.conversation_id else None
