"""One booking: its details and history; changing, cancelling, deciding and marking it."""

from collections.abc import Callable, Sequence
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData

from calendar_core.tables import Booking
from receptionist.store import customers
from receptionist.store.tables import KeptTime
from receptionist.tools import visits
from receptionist.tools.attendance import MarkAttendance, SetNotes, mark_attendance, set_notes
from receptionist.tools.bookings import ALTERNATIVES, CancelBooking, cancel_booking
from receptionist.tools.classes import ChangeSeats, change_seats
from receptionist.tools.context import Id, Refused, ToolContext
from receptionist.tools.house_calls import OnMyWay, SetAddress, say_on_my_way, set_address
from receptionist.tools.reminders import may_want_to_cancel
from receptionist.tools.requests import DecideRequest, decide_request
from receptionist.tools.series import CancelSeries, MoveSeries, cancel_series, in_scope, move_series, plan_move
from receptionist.tools.undo import cancellation_of, leave_time_to_undo
from receptionist.tools.visits import AddService, ChangeBooking, visit_of
from receptionist.web.forms.revisions import Stale
from receptionist.web.pages import calendar_forms as forms
from receptionist.web.pages import change_notices, undo
from receptionist.web.pages.booking_history import history_of
from receptionist.web.pages.calendar_forms import FormProblem, accepted
from receptionist.web.pages.day_sheet import colours
from receptionist.web.pages.shell import FormDep, Page, PageDep, PageError, field

router = APIRouter()

_LENGTHS = (*range(5, 120, 5), *range(120, 721, 15))
_MARKS = {"completed": "Marked as completed.", "no_show": "Marked as a no-show. Its time is free again."}


@router.get("/bookings/{booking_id}")
def show(page: PageDep, booking_id: Id) -> Response:
    return _show(page, booking_id)


@router.post("/bookings/{booking_id}/move")
def change(page: PageDep, booking_id: Id, form: FormDep) -> Response:
    """From the booking's own form, or from a drag, which sends the revision that it had `seen`."""
    try:
        with forms.in_plain_words(), page.backend.writing(page.actor) as context:
            context.diary.begin_write()
            booking = _booking(context, booking_id)
            if field(form, "seen") not in ("", str(booking.revision)):
                raise Stale("Somebody has just changed this booking, so it was left as they have it.")
            asked = forms.read_change(page.business, booking, form)
            is_one = forms.read_scope(form) == "one"
            notice, query = (_change_one if is_one else _change_series)(page, context, booking, asked, form)
    except FormProblem as problem:
        return _show(page, booking_id, problem.status, form=form, **problem.values)
    return page.redirect(forms.day_url(page, booking.start_at, **query), notice)


@router.post("/bookings/{booking_id}/services")
def add_service(page: PageDep, booking_id: Id, form: FormDep) -> Response:
    def add(context: ToolContext) -> str:
        service, staff = field(form, "service"), field(form, "staff") or None
        asked = AddService(booking_id=booking_id, service=service, staff=staff, notify="notify" in form)
        added = _past_warnings(context, form, visits.add_service, asked)
        what = f"{page.business.service_name(service)} with {page.business.staff_name(added[0].staff)}"
        start = change_notices.when_in_words(context, added[0].start_at, with_day=False)
        return f"Added {what} at {start}. {change_notices.told(page, context, added)}"

    return _apply(page, booking_id, add, adding=form)


@router.post("/bookings/{booking_id}/seats")
def set_seats(page: PageDep, booking_id: Id, form: FormDep) -> Response:
    def save(context: ToolContext) -> str:
        asked = ChangeSeats(booking_id=booking_id, seats=forms.read_seats(form), notify="notify" in form)
        changed = accepted(change_seats(context, asked))
        return f"It has {asked.seats} seat{'s' * (asked.seats > 1)}. {change_notices.told(page, context, changed)}"

    return _apply(page, booking_id, save, seats=field(form, "seats"))


@router.post("/bookings/{booking_id}/cancel")
def cancel(page: PageDep, booking_id: Id, form: FormDep) -> Response:
    try:
        with forms.in_plain_words(), page.backend.writing(page.actor) as context:
            leave_time_to_undo(context)
            booking = _booking(context, booking_id)
            cancelled, done = _cancel_in_scope(context, booking, form)
            notice, query = (
                f"{done} {change_notices.told(page, context, cancelled)}",
                undo.query_for(page, context, cancelled),
            )
    except FormProblem as problem:
        return _show(page, booking_id, problem.status, **problem.values)
    return page.redirect(forms.day_url(page, booking.start_at, **query), notice)


@router.post("/bookings/{booking_id}/decision")
def decide(page: PageDep, booking_id: Id, form: FormDep) -> Response:
    def answer(context: ToolContext) -> str:
        approved = field(form, "approved") == "yes"
        decided = accepted(decide_request(context, DecideRequest(booking_id=booking_id, approved=approved)))
        return change_notices.decision_in_words(page, context, decided, approved)

    return _apply(page, booking_id, answer)


@router.post("/bookings/{booking_id}/attendance")
def mark(page: PageDep, booking_id: Id, form: FormDep) -> Response:
    def mark_it(context: ToolContext) -> str:
        asked = MarkAttendance.model_validate({"booking_id": booking_id, "status": field(form, "status")})
        return _MARKS.get(accepted(mark_attendance(context, asked)).status, "The mark is undone.")

    return _apply(page, booking_id, mark_it)


@router.post("/bookings/{booking_id}/notes")
def note(page: PageDep, booking_id: Id, form: FormDep) -> Response:
    notes = field(form, "notes").replace("\r\n", "\n")

    def save(context: ToolContext) -> str:
        accepted(set_notes(context, SetNotes(booking_id=booking_id, notes=notes)))
        return "The notes are saved."

    return _apply(page, booking_id, save, notes=notes)


@router.post("/bookings/{booking_id}/address")
def correct_address(page: PageDep, booking_id: Id, form: FormDep) -> Response:
    def save(context: ToolContext) -> str:
        accepted(set_address(context, SetAddress(booking_id=booking_id, address=field(form, "address"))))
        return "The address is saved."

    return _apply(page, booking_id, save, typed_address=field(form, "address"))


@router.post("/bookings/{booking_id}/on-my-way")
def on_my_way(page: PageDep, booking_id: Id, form: FormDep) -> Response:
    def send(context: ToolContext) -> str:
        if not page.backend.texts_are_sent:
            raise FormProblem("Texts are not set up, so none can go.", 409)
        minutes = field(form, "away")
        asked = OnMyWay(
            booking_id=booking_id, minutes=int(minutes) if minutes.isdecimal() and len(minutes) < 4 else None
        )
        return f"{accepted(say_on_my_way(context, asked)).name} is being texted that you are on your way."

    return _apply(page, booking_id, send)


def _apply(page: Page, booking_id: str, change: Callable[[ToolContext], str], **typed: Any) -> Response:
    try:
        with forms.in_plain_words(), page.backend.writing(page.actor) as context:
            notice = change(context)
    except FormProblem as problem:
        return _show(page, booking_id, problem.status, **problem.values, **typed)
    return page.redirect(f"/bookings/{booking_id}", notice)


def _booking(context: ToolContext, booking_id: str) -> Booking:
    if (booking := context.work.session.get(Booking, booking_id)) is None:
        raise PageError(404, "There is no such booking.")
    return booking


def _cancel_in_scope(context: ToolContext, booking: Booking, form: FormData) -> tuple[list[Booking], str]:
    notify = "notify" in form
    if field(form, "scope") == "part":
        cancelled = accepted(cancel_booking(context, CancelBooking(booking_id=booking.id, notify=notify)))
        service = context.business.service_name(booking.service)
        return cancelled, f"{service} is cancelled, and the rest of the visit stands."
    if (scope := forms.read_scope(form)) == "one":
        others = tuple(part.id for part in visit_of(context, booking) if part is not booking)
        asked = CancelBooking(booking_id=booking.id, along_with=others, notify=notify)
        return accepted(cancel_booking(context, asked)), "Cancelled."
    cancelled = accepted(cancel_series(context, CancelSeries(booking_id=booking.id, scope=scope, notify=notify)))
    return cancelled, f"Cancelled {forms.dates_in(cancelled)}."


def _change_one(
    page: Page, context: ToolContext, booking: Booking, asked: ChangeBooking, form: FormData
) -> tuple[str, dict[str, str]]:
    """The notice, and what the calendar needs to offer an undo."""
    before = Booking(**booking.model_dump())
    leave_time_to_undo(context)
    try:
        changed = _past_warnings(context, form, visits.change_booking, asked)
    except FormProblem as problem:
        problem.values["alternatives"] = visits.free_starts(context, booking, asked, limit=ALTERNATIVES)
        raise
    if not changed:
        return "Nothing was changed.", {}
    words = [change_notices.changes_in_words(context, before, booking) or "Changed."]
    if len(changed) > 1:
        words.append("The rest of the visit moved with it.")
    if booking.series_id:
        words.append("The series' other dates stay as they are.")
    query = undo.query_for(page, context, changed)
    is_only_length = (booking.start_at, booking.staff, booking.service) == (
        before.start_at,
        before.staff,
        before.service,
    )
    if is_only_length and len(changed) == 1 and "telling" not in query:
        return " ".join([*words, "No text is sent about a length."]), query
    return " ".join([*words, change_notices.told(page, context, changed)]), query


def _past_warnings(
    context: ToolContext,
    form: FormData,
    tool: Callable[[ToolContext, Any], list[Booking] | Refused],
    asked: ChangeBooking | AddService,
) -> list[Booking]:
    """What only a rule stands in the way of is tried with an override, and rolled back unless staff had agreed."""
    result = tool(context, asked)
    if not isinstance(result, Refused):
        return result
    forced = accepted(tool(context, asked.model_copy(update={"override": True})))
    token = forms.warning_token([(each.service, each.staff, each.start_at, each.end_at) for each in forced])
    if field(form, "anyway") != token:
        raise FormProblem(result.message, 409, anyway=token)
    return forced


def _change_series(
    page: Page, context: ToolContext, booking: Booking, asked: ChangeBooking, form: FormData
) -> tuple[str, dict[str, str]]:
    is_other_length = (
        booking.length_is_set if asked.usual_length else asked.minutes not in (None, booking.shape.minutes)
    )
    if asked.service not in (None, booking.service) or is_other_length:
        raise FormProblem("A service or a length changes for one date at a time. Choose “Only this date”.")
    scope, lead = forms.read_scope(form), in_scope(context, booking, "one")[:1] or [booking]
    move = MoveSeries(
        booking_id=booking.id,
        scope=scope,
        start=lead[0].start_at + ((asked.start or booking.start_at) - booking.start_at),
        staff=asked.staff if asked.staff != booking.staff or "changed_too" in form else None,
        part_only=True,
        changed_too="changed_too" in form,
        notify=asked.notify,
    )
    revisions = {each.id: each.revision for each in in_scope(context, booking, scope)}
    planned = accepted(move_series(context, _past_series_warnings(context, move, form)))
    moved = [each for each in planned if each.revision != revisions.get(each.id)]
    words = [f"Moved {forms.dates_in(moved)}." if moved else "Nothing was changed."]
    if left := [context.work.session.get_one(Booking, each) for each in revisions.keys() - {b.id for b in planned}]:
        words.append(f"{forms.dates_in(left).capitalize()} that had been changed singly stayed put.")
    return " ".join([*words, change_notices.told(page, context, moved)] if moved else words), {}


def _past_series_warnings(context: ToolContext, move: MoveSeries, form: FormData) -> MoveSeries:
    plan = accepted(plan_move(context, move))
    if not any(each.conflict for each in plan):
        return move
    forced = move.model_copy(update={"override": True})
    taken = [each for each in accepted(plan_move(context, forced)) if each.conflict]
    token = None if taken else forms.warning_token(plan)
    if field(form, "anyway") == token:
        return forced
    reasons = {each.start: each.why for each in taken or plan if each.conflict}
    message = f"Nothing was moved: {len(reasons)} of the {len(plan)} dates cannot move as usual."
    raise FormProblem(message, 409, clashes=reasons, anyway=token)


def _lengths(booking: Booking) -> Sequence[int]:
    return sorted({*_LENGTHS, booking.shape.minutes})


def _show(page: Page, booking_id: str, status: int = 200, **values: Any) -> Response:
    with page.backend.reading(page.actor) as context:
        booking = _booking(context, booking_id)
        visit = visit_of(context, booking, ("requested", "confirmed", "completed", "no_show"))
        facts = {
            "booking": booking,
            "customer": customers.customer_of(context.work, booking),
            "reach": change_notices.reach_of(page, context, booking, if_moved=True),
            "visit": visit,
            "series": in_scope(context, booking, "all") if booking.series_id else [],
            "kept": context.work.session.get(KeptTime, booking.id),
            "may_cancel": may_want_to_cancel(context.work, [part.id for part in visit]),
            "cancellation": undo.name_of(cancellation_of(context, booking)),
            "history": history_of(context, booking),
        }
    usual = {"scopes": forms.SCOPES, "lengths": _lengths(booking), "colours": colours(page.business)}
    return page.render("calendar/booking.html", status, **usual | facts | values)
