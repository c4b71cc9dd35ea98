"""Taking back a move, a cancellation, or what staff said of a displaced booking.

A change is named by the ids of its first and last event, and those events keep what it changed from.
"""

from collections.abc import Sequence
from datetime import timedelta

from pydantic import Field, TypeAdapter
from sqlmodel import col, select

from calendar_core.slots import Refusal, Want
from calendar_core.tables import Booking
from receptionist.events import Cancelled, Moved, Restored, Settled
from receptionist.store.bookings import events_of, notices_of
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import EventRecord, InboxItem
from receptionist.tools.bookings import Before, refused_by
from receptionist.tools.context import Arguments, Refused, ToolContext, tool
from receptionist.tools.notifying import KEPT_QUIET, UNDONE, has_heard, is_owed, told_together
from receptionist.tools.visits import Step, fit_steps

UNDO_WINDOW = timedelta(seconds=20)
_MOVED, _CANCELLED, _SETTLED = _UNDOABLE = (Moved.__name__, Cancelled.__name__, Settled.__name__)
_MOST_EVENTS = 2000
_NOTHING_TO_UNDO = Refused("out_of_date", detail="There is no change to undo.")

Changed = list[tuple[Booking, EventRecord]]


class LastChange(Arguments):
    first_event: int = Field(ge=1, lt=2**31)
    last_event: int = Field(ge=1, lt=2**31)


def leave_time_to_undo(context: ToolContext) -> None:
    """All that this transaction sends, and any offer to the waitlist, waits for `UNDO_WINDOW`."""
    context.work.outbox_waits_until = context.work.now + UNDO_WINDOW


def last_change(context: ToolContext, bookings: Sequence[Booking]) -> LastChange | None:
    """What last happened to these bookings, if all of it can be undone."""
    events = [_latest(context, booking) for booking in bookings]
    ids = [event.id for event in events if event and event.id and _can_be_undone(event)]
    return LastChange(first_event=min(ids), last_event=max(ids)) if ids and len(ids) == len(events) else None


def cancellation_of(context: ToolContext, booking: Booking) -> LastChange | None:
    """With the rest of its visit or series that was cancelled along with it."""
    event = _latest(context, booking) if booking.status == "cancelled" and booking.customer_id else None
    if event is None or booking.end_at <= context.work.now:
        return None
    column = Booking.series_id if booking.series_id else Booking.visit_id if booking.visit_id else Booking.id
    along = select(Booking).join(EventRecord, col(EventRecord.booking_id) == Booking.id)
    along = along.where(column == told_together(booking), Booking.status == "cancelled")
    along = along.where(EventRecord.kind == _CANCELLED, EventRecord.created_at == event.created_at)
    return last_change(context, context.work.session.exec(along).all())


def changed_by(context: ToolContext, change: LastChange) -> Changed:
    """Calendar writes take turns, so no other's events of these kinds lie in between."""
    query = select(Booking, EventRecord).where(
        EventRecord.booking_id == Booking.id,
        col(EventRecord.id).between(change.first_event, min(change.last_event, change.first_event + _MOST_EVENTS)),
        col(EventRecord.kind).in_(_UNDOABLE),
    )
    return list(context.work.session.exec(query.order_by(col(EventRecord.id))))


@tool
def undo_change(context: ToolContext, arguments: LastChange) -> list[Booking] | Refused:
    """Nobody hears of a change that is undone in time. A customer who has heard of it is told again."""
    changed = _as_left(context, arguments)
    if isinstance(changed, Refused):
        return changed
    if refused := _put_back(context, [(booking, event) for booking, event in changed if event.kind != _SETTLED]):
        return refused
    _unsettle(context, [(booking, event) for booking, event in changed if event.kind == _SETTLED])
    for booking, event in changed:
        closed = select(InboxItem).where(InboxItem.booking_id == booking.id, InboxItem.done_at == event.created_at)
        for item in context.work.session.exec(closed.where(InboxItem.kind != "reminder_held")):
            item.done_at = item.closed_because = None
    return [booking for booking, _ in changed]


@tool
def keep_quiet(context: ToolContext, arguments: LastChange) -> list[Booking] | Refused:
    """Let the change stand, without the text that is waiting to tell of it."""
    changed = _as_left(context, arguments)
    if isinstance(changed, Refused):
        return changed
    bookings = [booking for booking, _ in changed]
    if any(has_heard(context.work, booking) for booking in bookings):
        return Refused("out_of_date", detail="It is too late: the customer has been told.")
    for booking in bookings:
        _drop(context, notices_of(context.work, booking)[booking.revision], KEPT_QUIET)
    return bookings


def _put_back(context: ToolContext, changed: Changed) -> Refused | None:
    work, bookings = context.work, [booking for booking, _ in changed]
    befores = [TypeAdapter(Before).validate_python(event.data["was"]) for _, event in changed]
    steps = []
    for booking, before in zip(bookings, befores, strict=True):
        want = Want(before.service, (before.staff,), before.shape, seats=before.seats if before.seats > 1 else None)
        steps.append(Step(booking, want, before.start_at))
    slots = fit_steps(context.diary.availability(bookings), steps, override=True)
    places = [Before.of(booking) for booking in bookings]
    to_tell = {
        told_together(booking)
        for booking, event in changed
        if event.actor != "staff" or has_heard(work, booking) or is_owed(work, booking, booking.revision - 1)
    }
    if refusal := slots if isinstance(slots, Refusal) else context.diary.put(bookings, slots):
        return refused_by(context, refusal)
    for (booking, event), before, place in zip(changed, befores, places, strict=True):
        alerts = f"alert:{booking.id}:{booking.revision - 1}"
        query = select(OutboxRow).where(col(OutboxRow.key).between(alerts, f"{alerts}z")).with_for_update()
        _drop(context, [row for row in work.session.exec(query) if row.key.startswith(f"{alerts}:")], UNDONE)
        _drop(context, notices_of(work, booking)[booking.revision - 1], UNDONE)
        before.restore(booking)
        notify = told_together(booking) in to_tell
        if event.kind == _MOVED:
            context.record(place.moved(booking, notify, is_undo=True))
        else:
            booking.status = "confirmed"
            context.record(Restored(booking_id=booking.id, revision=booking.revision, notify=notify))
    return None


def _unsettle(context: ToolContext, changed: Changed) -> None:
    """A customer whom the request to choose again has reached stays asked."""
    for booking, event in changed:
        rows = notices_of(context.work, booking)[booking.revision] if event.data["notify"] else []
        rows = [row for row in rows if row.payload["notice"] == "rebook"]
        if any(row.first_tried_at for row in rows):
            continue
        for row in rows:
            context.work.session.delete(row)  # its key would keep them from being asked later
        booking.displacement = was = event.data["was"]
        context.record(
            Settled(booking_id=booking.id, revision=booking.revision, notify=False, displacement=was, is_undo=True)
        )


def _as_left(context: ToolContext, change: LastChange) -> Changed | Refused:
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()
    changed = changed_by(context, change)
    for booking, event in changed:
        is_as_left = booking.revision == event.data["revision"] and _latest(context, booking) is event
        if not is_as_left or booking.is_live == (event.kind == _CANCELLED):
            return Refused("out_of_date", detail="The booking has been changed again since.")
        if not _can_be_undone(event) or not (booking.is_live or booking.customer_id):
            return _NOTHING_TO_UNDO
    return changed or _NOTHING_TO_UNDO


def _latest(context: ToolContext, booking: Booking) -> EventRecord | None:
    return next((each for each in reversed(events_of(context.work, booking.id)) if each.kind in _UNDOABLE), None)


def _can_be_undone(event: EventRecord) -> bool:
    return bool(event.data.get("was"))


def _drop(context: ToolContext, rows: Sequence[OutboxRow], why: str) -> None:
    for row in rows:
        if row.state == "pending" and row.first_tried_at is None:
            row.state, row.last_error, row.finished_at = "dropped", why, context.work.now
