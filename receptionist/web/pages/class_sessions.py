"""One session of a class: its roll, who came, and moving, covering or cancelling it."""

from collections.abc import Callable, Sequence
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData

from calendar_core.classes import ClassSession
from calendar_core.tables import Booking
from receptionist.store import customers
from receptionist.tools import classes, waitlist
from receptionist.tools.attendance import DOORS_OPEN, MarkAttendance, mark_attendance
from receptionist.tools.bookings import refused_by
from receptionist.tools.context import Id, Refused, ToolContext
from receptionist.web.forms.revisions import Stale
from receptionist.web.pages import calendar_forms as forms
from receptionist.web.pages import change_notices
from receptionist.web.pages.calendar_forms import FormProblem, accepted
from receptionist.web.pages.shell import FormDep, Page, PageDep, PageError, field

router = APIRouter()

_MARKS = {"completed": "came", "no_show": "did not come"}


@router.get("/sessions/{session_id}")
def show(page: PageDep, session_id: Id) -> Response:
    return _show(page, session_id)


@router.post("/sessions/{session_id}/change")
def change(page: PageDep, session_id: Id, form: FormDep) -> Response:
    def change_it(context: ToolContext) -> str:
        old, (start, staff) = _as_seen(context, session_id, form), forms.chosen_time(page.business, form)
        asked = classes.ChangeSession(session_id=session_id, start=start, staff=staff, notify="notify" in form)
        told = classes.change_session(context, asked)
        if isinstance(told, Refused):  # as for a booking: tried with an override, and kept only if staff had agreed
            warning, token = told.message, forms.warning_token(start, staff, told.reason)
            told = accepted(classes.change_session(context, asked.model_copy(update={"override": True})))
            if field(form, "anyway") != token:
                raise FormProblem(warning, 409, anyway=token)
        done = ["It is back on."] * old.is_cancelled
        done += [f"Moved to {change_notices.when_in_words(context, start)}."] * (start != old.start)
        done += [f"{page.business.staff_name(staff or '')} now takes it."] * (staff not in (None, old.staff))
        return " ".join([*done, _who_is_told(page, context, told)]) if done else "Nothing was changed."

    return _apply(page, session_id, change_it, form=form)


@router.post("/sessions/{session_id}/cancel")
def cancel(page: PageDep, session_id: Id, form: FormDep) -> Response:
    def cancel_it(context: ToolContext) -> str:
        _as_seen(context, session_id, form)
        asked = classes.CancelSession(session_id=session_id, notify="notify" in form)
        told = accepted(classes.cancel_session(context, asked))
        return f"The session is cancelled. {_who_is_told(page, context, told)}"

    return _apply(page, session_id, cancel_it)


@router.post("/sessions/{session_id}/attendance")
def mark(page: PageDep, session_id: Id, form: FormDep) -> Response:
    """For one `booking`, or else for everyone who has no mark yet."""

    def mark_them(context: ToolContext) -> str:
        context.diary.begin_write()
        one, status = field(form, "booking"), field(form, "status")
        meant = [b for b in classes.roll_of(context, session_id) if (b.id == one if one else b.status == "confirmed")]
        for booking in meant:
            asked = MarkAttendance.model_validate({"booking_id": booking.id, "status": status})
            accepted(mark_attendance(context, asked))
        if not meant:
            raise FormProblem("There is nobody to mark.", 409)
        who = meant[0].name if one else "Everyone without a mark"
        return f"{who} {_MARKS[status]}." if status in _MARKS else "The mark is undone."

    return _apply(page, session_id, mark_them)


def _apply(page: Page, session_id: str, change: Callable[[ToolContext], str], **typed: Any) -> Response:
    try:
        with forms.in_plain_words(), page.backend.writing(page.actor) as context:
            notice = change(context)
    except FormProblem as problem:
        return _show(page, session_id, problem.status, **problem.values, **typed)
    return page.redirect(f"/sessions/{session_id}", notice)


def _found(context: ToolContext, session_id: str) -> classes.Listed:
    if isinstance(found := classes.find_session(context, session_id), Refused):
        raise PageError(404, "There is no such session. The timetable may have changed.")
    return found


def _token(session: ClassSession) -> str:
    """In place of a row's revision, since a session may have no row yet."""
    return forms.warning_token(session.start.timestamp(), session.staff, session.is_cancelled)


def _as_seen(context: ToolContext, session_id: str, form: FormData) -> ClassSession:
    context.diary.begin_write()
    session = _found(context, session_id).session
    if field(form, "revision_seen") != _token(session):
        raise Stale("Somebody has just changed this session, so it was left as they have it.")
    return session


def _who_is_told(page: Page, context: ToolContext, bookings: Sequence[Booking]) -> str:
    if not bookings:
        return "Nobody is booked on it."
    missed = [each for each in bookings if not change_notices.is_being_told(page, context, [each])]
    if not missed:
        return "Everyone on it will get a message."
    names = ", ".join(each.name for each in missed[:12]) + (" and others" if missed[12:] else "")
    return f"Not told: {names}." + " The others will get a message." * (len(missed) < len(bookings))


def _show(page: Page, session_id: str, status: int = 200, **values: Any) -> Response:
    with page.backend.reading(page.actor) as context:
        found = _found(context, session_id)
        session, roll = found.session, classes.roll_of(context, session_id)
        wall = session.start.astimezone(page.business.zone)
        wishes = ((entry, waitlist.wish_of(entry)) for entry in waitlist.waiting(context))
        facts = {
            "session": session,
            "seen": _token(session),
            "hindrance": found.obstacle and not session.is_cancelled and refused_by(context, found.obstacle).message,
            "roll": [(booking, customers.customer_of(context.work, booking)) for booking in roll],
            "booked": sum(booking.seats for booking in roll if booking.status != "no_show"),
            "waiting": [
                entry
                for entry, wish in wishes
                if wish.parts[0].service == session.service and wall.date() in wish.days and wall.time() in wish.times
            ],
            "doors_are_open": session.start - DOORS_OPEN <= context.work.now,
            "can_text": page.backend.texts_are_sent,
        }
    return page.render("calendar/session.html", status, **facts | values)
