"""Someone is out: the bookings of a blocked or closed time, each with what could be done about it."""

from datetime import datetime
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from sqlmodel import col, select
from starlette.datastructures import FormData

from calendar_core.tables import Booking
from receptionist.tools import displacement, rebooking
from receptionist.tools.bookings import CancelBooking, cancel_booking
from receptionist.tools.context import Refused, ToolContext
from receptionist.tools.displacement import Settle, settle
from receptionist.tools.rebooking import Case, Moves
from receptionist.tools.undo import UNDO_WINDOW, last_change, leave_time_to_undo
from receptionist.tools.visits import PlaceParts, Placing, place_parts
from receptionist.web.forms.revisions import Stale
from receptionist.web.pages import change_notices, undo
from receptionist.web.pages.calendar_forms import FormProblem, in_plain_words
from receptionist.web.pages.day_sheet import colours
from receptionist.web.pages.shell import FormDep, Page, PageDep, field

router = APIRouter()

_AT_ONCE = 25  # visits on the page
_STATES = (*displacement.UNSETTLED, "rang")


@router.get("/out")
def show(page: PageDep, done: str = "") -> Response:
    """`done` lists the bookings that were settled a moment ago, so that staff see who is still to be rung."""
    with page.backend.reading(page.actor) as context:
        work = context.work
        marked = sorted(displacement.marked(work, _STATES), key=lambda booking: booking.displacement != "open")
        cases = rebooking.cases_of(context, marked[: 2 * _AT_ONCE])[:_AT_ONCE]
        rebooking.propose(context, cases)
        ids = [each for each in done.split(",")[:_AT_ONCE] if each.isalnum()]
        settled = work.session.exec(select(Booking).where(col(Booking.id).in_(ids)).order_by(col(Booking.start_at)))
        facts: dict[str, Any] = {
            "cases": [(case, change_notices.reach_of(page, context, case.displaced[0])) for case in cases],
            "more": len(marked) - sum(len(case.displaced) for case in cases),
            "done": [(booking, change_notices.reach_of(page, context, booking)) for booking in settled],
            "undo_seconds": UNDO_WINDOW.seconds,
            **undo.offer(page, context),
        }
    usual = {"colours": colours(page.business), "choice_of": _choice_of, "has_links": page.backend.settings.public_url}
    return page.render("calendar/out.html", 200, today=page.business.rules.local_date(work.now), **usual | facts)


@router.post("/out")
def settle_all(page: PageDep, form: FormDep) -> Response:
    """All of the choices come true, or none."""
    try:
        with in_plain_words(), page.backend.writing(page.actor) as context:
            context.diary.begin_write()
            leave_time_to_undo(context)
            done = [_settle(context, case, choice) for case, choice in _chosen(context, form)]
            notice = _summary(page, context, done)
            changed = undo.name_of(last_change(context, [each for _, bookings in done for each in bookings]))
    except FormProblem as problem:
        raise Stale(f"{problem} Nothing was changed.") from None
    return page.redirect(f"/out?done={','.join(bookings[0].id for _, bookings in done)}&changed={changed}", notice)


def _choice_of(moves: Moves) -> str:
    return " ".join(f"{booking.id},{slot.start.isoformat()},{slot.staff}" for booking, slot in moves)


def _chosen(context: ToolContext, form: FormData) -> list[tuple[Case, str]]:
    choices = {name.removeprefix("for-"): field(form, name) for name in form if name.startswith("for-")}
    choices = {booking_id: choice for booking_id, choice in choices.items() if choice not in ("", "later")}
    marked = displacement.marked(context.work, _STATES)
    chosen = []
    for booking_id, choice in choices.items():
        if (named := next((booking for booking in marked if booking.id == booking_id), None)) is None:
            raise FormProblem("One of these bookings has been settled meanwhile.")
        same_visit = [each for each in marked if named.visit_id and each.visit_id == named.visit_id]
        chosen.append((rebooking.cases_of(context, list({b.id: b for b in [named, *same_visit]}.values()))[0], choice))
    if not chosen:
        raise FormProblem("Choose what to do about at least one booking.")
    return chosen


def _settle(context: ToolContext, case: Case, choice: str) -> tuple[str, list[Booking]]:
    first, *others = ids = tuple(booking.id for booking in case.displaced)
    if choice == "cancel":
        result = cancel_booking(context, CancelBooking(booking_id=first, along_with=tuple(others)))
    elif choice in ("asked", "rang", "kept"):
        result = settle(context, Settle.model_validate({"booking_ids": ids, "displacement": choice}))
    else:
        choice, result = "move", place_parts(context, PlaceParts(placings=tuple(map(_placing, choice.split()))))
    if isinstance(result, Refused):
        raise FormProblem(f"For {case.displaced[0].name}: {result.message}")
    return choice, result


def _placing(text: str) -> Placing:
    try:
        booking_id, start, staff = text.split(",")
        return Placing(booking_id=booking_id, start=datetime.fromisoformat(start), staff=staff)
    except ValueError:
        raise FormProblem("Choose one of the proposals.") from None


def _summary(page: Page, context: ToolContext, done: list[tuple[str, list[Booking]]]) -> str:
    verbs = {"move": "moved", "asked": "asked to choose again", "rang": "rung", "cancel": "cancelled", "kept": "kept"}
    choices = [choice for choice, _ in done]
    words = [", ".join(f"{choices.count(key)} {verb}" for key, verb in verbs.items() if key in choices) + "."]
    owed = [
        change_notices.is_being_told(page, context, each) for choice, each in done if choice not in ("rang", "kept")
    ]
    if told := sum(owed):
        words.append(f"{told} customer{'s' * (told > 1)} will get a message.")
    if untold := len(owed) - told:
        words.append(f"{untold} could not be told, so please tell them yourself.")
    return " ".join(words)
