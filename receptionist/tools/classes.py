"""Classes: what is on, who is on a session's roll, and staff's changes to a whole session or to a booking's seats."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

from sqlmodel import col, select

from calendar_core.classes import ClassSession
from calendar_core.slots import Refusal
from calendar_core.tables import Booking
from receptionist.events import BlocksChanged, Cancelled
from receptionist.store.tables import KeptTime
from receptionist.tools import displacement
from receptionist.tools.access import check_change, own_bookings
from receptionist.tools.availability import Seats
from receptionist.tools.bookings import Before, record_moves, refused_by, tells_the_customer
from receptionist.tools.context import Arguments, Id, Instant, Refused, ToolContext, tool
from receptionist.tools.visits import Step, take_steps

MOST_DAYS = 92
_NO_SUCH = Refused("not_found", detail="There is no such session.")


class ListSessions(Arguments):
    first_day: date
    last_day: date
    service: Id | None = None


class CancelSession(Arguments):
    session_id: Id
    notify: bool = True


class ChangeSession(CancelSession):
    """What is left out stays as it is. A cancelled session is put back on, without its bookings."""

    start: Instant | None = None
    staff: Id | None = None
    override: bool = False


class ChangeSeats(Arguments):
    booking_id: Id
    seats: Seats
    notify: bool = True


@dataclass(frozen=True)
class Listed:
    session: ClassSession
    obstacle: Refusal | None  # why it cannot be held as things stand


@tool
def list_sessions(context: ToolContext, arguments: ListSessions) -> list[Listed]:
    """By start, for up to `MOST_DAYS`. A seat that is held for somebody else counts as taken."""
    calendar, count = context.diary.availability(), (arguments.last_day - arguments.first_day).days + 1
    days = (arguments.first_day + timedelta(days=each) for each in range(min(count, MOST_DAYS)))
    return [
        Listed(session, calendar.obstacle_to(session))
        for day in days
        for session in calendar.sessions_on(day)
        if arguments.service in (None, session.service)
    ]


def find_session(context: ToolContext, session_id: str) -> Listed | Refused:
    session = context.diary.session(session_id)
    return Listed(session, context.diary.availability().obstacle_to(session)) if session else _NO_SUCH


def roll_of(context: ToolContext, session_id: str) -> list[Booking]:
    """For staff: all but the cancelled, in the order in which they booked."""
    on_it = select(Booking).where(Booking.session_id == session_id, Booking.status != "cancelled")
    return list(context.work.session.exec(on_it.order_by(col(Booking.created_at), col(Booking.name))))


@tool
def change_session(context: ToolContext, arguments: ChangeSession) -> list[Booking] | Refused:
    """Move it, or give it to a colleague. Everyone on it keeps their seats, and is told."""
    old = _changeable(context, arguments.session_id)
    if isinstance(old, Refused):
        return old
    start = (arguments.start or old.start).astimezone(UTC)
    new = replace(old, start=start, staff=arguments.staff or old.staff, is_cancelled=False)
    if new == old:
        return []
    if refused := _too_late(context, old, start):
        return refused
    calendar = context.diary.availability()
    others = (each for each in calendar.sessions_on(context.business.rules.local_date(start)) if each.id != old.id)
    twin = next((e for e in others if (e.service, e.start) == (new.service, start) and not e.is_cancelled), None)
    if twin and (twin.taken or roll_of(context, twin.id)):
        return Refused("taken", detail="This class has another session then, with people on it.")
    with context.work.session.begin_nested() as attempt:
        if twin:  # as after a change of the timetable: it takes the place of the empty one
            context.diary.change_session(replace(twin, is_cancelled=True))
        if refusal := context.diary.change_session(new, arguments.override):
            attempt.rollback()
            return refused_by(context, refusal)
    for kept in _kept_in(context, old):
        kept.start_at, kept.staff = new.start, new.staff
        kept.claims = [[name, new.start.isoformat(), new.end.isoformat()] for name, _, _ in kept.claims]
    roll = roll_of(context, old.id)
    live = [booking for booking in roll if booking.is_live]
    befores = [Before.of(booking) for booking in live]
    for booking in roll:
        if booking.start_at != new.start:
            booking.acknowledged_at = None
        booking.start_at, booking.end_at, booking.staff = new.start, new.end, new.staff
        booking.revision += 1
    record_moves(context, live, befores, arguments.notify)
    for session in filter(None, (twin, old)):
        context.record(BlocksChanged(session_id=session.id))
    return live


def obstacle_to_change(context: ToolContext, old: ClassSession, change: ChangeSession) -> Refused | None:
    """Writes nothing."""
    new = replace(old, start=(change.start or old.start).astimezone(UTC), staff=change.staff or old.staff)
    fit = context.diary.fit_session(new, change.override)
    return _too_late(context, old, new.start) or (refused_by(context, fit) if isinstance(fit, Refusal) else None)


@tool
def cancel_session(context: ToolContext, arguments: CancelSession) -> list[Booking] | Refused:
    """Everyone on it is cancelled and told, and its teacher and room come free."""
    session = _changeable(context, arguments.session_id)
    if isinstance(session, Refused):
        return session
    roll = roll_of(context, session.id)
    if any(booking.status == "completed" for booking in roll):
        return Refused("not_live", detail="People are marked as having come to it. Undo those marks first.")
    live = [booking for booking in roll if booking.is_live]
    for booking in live:
        context.diary.cancel(booking)
        notify = tells_the_customer(context, arguments.notify)
        context.record(Cancelled(booking_id=booking.id, revision=booking.revision, notify=notify))
    for kept in _kept_in(context, session):
        context.work.session.delete(kept)
    context.diary.change_session(replace(session, is_cancelled=True))
    context.record(BlocksChanged(session_id=session.id))
    displacement.review_all(context.work, context.business)
    return live


@tool
def change_seats(context: ToolContext, arguments: ChangeSeats) -> list[Booking] | Refused:
    """Customers may only give some up. For more, they book again."""
    context.diary.begin_write()
    found = own_bookings(context, [arguments.booking_id])
    if isinstance(found, Refused):
        return found
    (booking,) = found
    if refused := check_change(context, found):
        return refused
    if context.actor.is_customer and arguments.seats > booking.seats:
        return Refused("not_allowed")
    if booking.session_id is None:
        return Refused("not_a_class")
    if booking.seats == arguments.seats:
        return [booking]
    step = Step(booking, replace(booking.want(booking.staff), seats=arguments.seats), booking.start_at)
    return take_steps(context, [step], override=True, notify=arguments.notify)


def _too_late(context: ToolContext, session: ClassSession, start: datetime) -> Refused | None:
    if start == session.start or min(session.start, start) > context.work.now:
        return None
    return Refused("past", detail="It has begun." if session.start <= context.work.now else "")


def _changeable(context: ToolContext, session_id: str) -> ClassSession | Refused:
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()
    session = context.diary.session(session_id)
    if session and session.end <= context.work.now:
        return Refused("not_live", detail="This session is over.")
    return session or _NO_SUCH


def _kept_in(context: ToolContext, session: ClassSession) -> Sequence[KeptTime]:
    """The seats of people who have asked to move out of it, and wait for an answer."""
    then = select(KeptTime).where(KeptTime.service == session.service, KeptTime.start_at == session.start)
    return context.work.session.exec(then).all()
