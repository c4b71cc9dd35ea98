"""What staff record about an appointment: whether the customer came, and notes."""

from datetime import timedelta
from typing import Literal

from calendar_core.slots import Refusal
from calendar_core.tables import Booking
from receptionist.events import Marked, Noted
from receptionist.tools.access import booking_for_staff
from receptionist.tools.bookings import refused_by
from receptionist.tools.context import Arguments, Id, Note, Refused, ToolContext, tool
from receptionist.tools.visits import Step, fit_steps, visit_of

DOORS_OPEN = timedelta(minutes=30)  # people are ticked off a class's roll as they arrive


class MarkAttendance(Arguments):
    booking_id: Id
    status: Literal["completed", "no_show", "confirmed"]  # "confirmed" undoes a mark


class SetNotes(Arguments):
    booking_id: Id
    notes: Note


@tool
def mark_attendance(context: ToolContext, arguments: MarkAttendance) -> Booking | Refused:
    """A no-show frees the whole visit for a walk-in, so undoing one has to win that time back."""
    booking = booking_for_staff(context, arguments.booking_id)
    if isinstance(booking, Refused) or booking.status == arguments.status:
        return booking
    if booking.status in ("cancelled", "requested"):
        return Refused("not_live", detail="Only a confirmed booking can be marked.")
    parts, now = visit_of(context, booking, [booking.status]), context.work.now
    early = DOORS_OPEN if booking.session_id and arguments.status != "no_show" else timedelta()
    if visit_of(context, booking, ["confirmed", "completed", "no_show"])[0].start_at > now + early:
        return Refused("not_live", detail="This appointment has not begun yet.")
    if booking.status == "no_show":
        steps = [Step(part, part.want(part.staff), part.start_at) for part in parts]
        slots = fit_steps(context.diary.availability(parts), steps, override=True)
        if refusal := slots if isinstance(slots, Refusal) else context.diary.put(parts, slots):
            return refused_by(context, refusal)
    elif arguments.status == "no_show":
        context.diary.vacate(parts)
    elif arguments.status == "completed":
        parts = [part for part in parts if part.start_at <= booking.start_at or part.end_at <= now]
    for part in parts:
        part.status = arguments.status
        context.record(Marked(booking_id=part.id, revision=part.revision, notify=False, status=part.status))
    return booking


@tool
def set_notes(context: ToolContext, arguments: SetNotes) -> Booking | Refused:
    """The revision stays, since a new one would drop a confirmation that is waiting to be sent."""
    booking = booking_for_staff(context, arguments.booking_id)
    if not isinstance(booking, Refused):
        booking.notes = arguments.notes
        context.record(Noted(booking_id=booking.id, revision=booking.revision, notify=False))
    return booking
