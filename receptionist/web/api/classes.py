"""The sessions of classes. Their seats are booked like any appointment."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from receptionist.tools import classes
from receptionist.tools.context import Id, ToolContext
from receptionist.web.api.access import API_ACTOR
from receptionist.web.api.bookings import unless_refused
from receptionist.web.api.errors import ApiError
from receptionist.web.api.shapes import Body, BookingOut, LocalDate, Start, WithOffset, bookings_out
from receptionist.web.backend import BackendDep

router = APIRouter()


class SessionChange(Body):
    start: Start | None = None
    staff: Id | None = None
    override: bool = False
    notify: bool = True


class SessionOut(BaseModel):
    """Held seats count as taken. `obstacle` is why no seat is sold, such as `staff_off`."""

    id: str
    service: str
    staff: str
    start: WithOffset
    end: WithOffset
    seats: int
    seats_left: int
    cancelled: bool
    obstacle: str | None


class SessionWithRoll(SessionOut):
    bookings: list[BookingOut]


class Sessions(BaseModel):
    sessions: list[SessionOut]


@router.get("/sessions")
def list_sessions(
    backend: BackendDep,
    first_day: Annotated[LocalDate, Query(alias="from")],
    last_day: Annotated[LocalDate | None, Query(alias="to")] = None,
    service: Id | None = None,
) -> Sessions:
    """Lists the sessions of classes, for up to 92 days."""
    last_day = last_day or first_day
    if not 0 <= (last_day - first_day).days < classes.MOST_DAYS:
        raise ApiError(422, "malformed", f"to: must be on or after from, and cover at most {classes.MOST_DAYS} days")
    with backend.reading(API_ACTOR) as context:
        if service and context.business.service(service) is None:
            raise ApiError(422, "unknown_service", "There is no service with that id.")
        found = classes.list_sessions(
            context, classes.ListSessions(first_day=first_day, last_day=last_day, service=service)
        )
        return Sessions(sessions=[_session_out(context, each) for each in found])


@router.get("/sessions/{session_id}")
def get_session(backend: BackendDep, session_id: Id) -> SessionWithRoll:
    """Gives one session, with its bookings."""
    with backend.reading(API_ACTOR) as context:
        return _with_roll(context, session_id)


@router.patch("/sessions/{session_id}")
def change_session(backend: BackendDep, session_id: Id, body: SessionChange) -> SessionWithRoll:
    """Moves it, gives it to another teacher, or puts a cancelled one back on. Everyone on it is told."""
    with backend.writing(API_ACTOR) as context:
        unless_refused(
            context, classes.change_session(context, classes.ChangeSession(session_id=session_id, **dict(body)))
        )
        return _with_roll(context, session_id)


@router.delete("/sessions/{session_id}")
def cancel_session(backend: BackendDep, session_id: Id, notify: bool = True) -> SessionWithRoll:
    """Cancels it and its bookings. A second time is harmless."""
    with backend.writing(API_ACTOR) as context:
        unless_refused(
            context, classes.cancel_session(context, classes.CancelSession(session_id=session_id, notify=notify))
        )
        return _with_roll(context, session_id)


def _with_roll(context: ToolContext, session_id: str) -> SessionWithRoll:
    session = _session_out(context, unless_refused(context, classes.find_session(context, session_id)))
    return SessionWithRoll(**dict(session), bookings=bookings_out(context, classes.roll_of(context, session_id)))


def _session_out(context: ToolContext, listed: classes.Listed) -> SessionOut:
    session, zone = listed.session, context.business.zone
    return SessionOut(
        id=session.id,
        service=session.service,
        staff=session.staff,
        start=session.start.astimezone(zone),
        end=session.end.astimezone(zone),
        seats=session.seats,
        seats_left=0 if listed.obstacle else session.seats_left,
        cancelled=session.is_cancelled,
        obstacle=listed.obstacle.reason if listed.obstacle and not session.is_cancelled else None,
    )
