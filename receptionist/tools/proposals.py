"""Consent: a change is stored exactly as it was read back, and a yes runs it once."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

from pydantic_core import to_json
from sqlmodel import select

from calendar_core.tables import Booking
from receptionist.store.tables import Proposal
from receptionist.tools import blocks, bookings, classes, house_calls, series, visits, waitlist
from receptionist.tools.context import Arguments, Refused, ToolContext

LIFETIME = timedelta(hours=1)

_WRITES: dict[type[Arguments], Callable[[ToolContext, Any], Any]] = {
    bookings.BookAppointment: bookings.book_appointment,
    bookings.RescheduleBooking: bookings.reschedule_booking,
    bookings.CancelBooking: bookings.cancel_booking,
    series.BookSeries: series.book_series,
    series.MoveSeries: series.move_series,
    series.CancelSeries: series.cancel_series,
    classes.ChangeSession: classes.change_session,
    classes.CancelSession: classes.cancel_session,
    classes.ChangeSeats: classes.change_seats,
    visits.ChangeBooking: visits.change_booking,
    house_calls.ChangeAddress: house_calls.change_address,
    blocks.BlockTime: blocks.block_time,
    blocks.MoveBlock: blocks.move_block,
    blocks.RemoveBlock: blocks.remove_block,
    waitlist.JoinWaitlist: waitlist.join_waitlist,
    waitlist.LeaveWaitlist: waitlist.leave_waitlist,
}


def propose(context: ToolContext, arguments: Arguments, changes: Sequence[Booking] = ()) -> Proposal:
    if context.actor.conversation_id is None:
        raise ValueError("a proposal belongs to a conversation")
    proposal = Proposal(
        conversation_id=context.actor.conversation_id,
        tool=_WRITES[type(arguments)].__name__,
        arguments=arguments.model_dump(mode="json"),
        revisions={booking.id: booking.revision for booking in changes},
        expires_at=context.work.now + LIFETIME,
    )
    context.work.session.add(proposal)
    return proposal


def accept(context: ToolContext, proposal_id: str) -> list[Any] | Refused:
    """What the tool wrote, or a refusal if the proposal is spent, stale or no longer possible."""
    session, now = context.work.session, context.work.now
    _begin(context, proposal_id)
    proposal = session.get(Proposal, proposal_id)
    if proposal is None or proposal.conversation_id != context.actor.conversation_id:
        return Refused("out_of_date")
    if proposal.settled_at or proposal.expires_at <= now:
        return Refused("out_of_date")
    proposal.settled_at = now
    for booking_id, revision in proposal.revisions.items():
        booking = session.get(Booking, booking_id)
        if booking is None or booking.revision != revision:
            return Refused("out_of_date")
    arguments = arguments_of(proposal)
    result: list[Any] | Refused = _WRITES[type(arguments)](context, arguments)
    return result


def arguments_of(proposal: Proposal) -> Arguments:
    """Compare these, not what is stored: a proposal from before an upgrade lacks the newer arguments."""
    model = next(model for model, write in _WRITES.items() if write.__name__ == proposal.tool)
    return model.model_validate_json(to_json(proposal.arguments))


def _begin(context: ToolContext, proposal_id: str) -> None:
    """A known caller's one new visit waits only for its day and its numbers, whose bookings are capped."""
    is_a_visit = (Proposal.id == proposal_id, Proposal.tool == bookings.book_appointment.__name__)
    visit = context.actor.phone and context.work.session.exec(select(Proposal.arguments).where(*is_a_visit)).first()
    if not visit:
        context.diary.begin_write()
        return
    context.diary.begin_claim(datetime.fromisoformat(visit["start"]))
    for number in sorted(filter(None, {context.actor.phone, visit["customer"]["phone"]})):
        context.work.lock(f"booking-for:{number}")
