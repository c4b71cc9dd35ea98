"""The day, the week and the search."""

from datetime import timedelta

from fastapi import APIRouter
from fastapi.responses import Response

from receptionist.store.bookings import search_bookings
from receptionist.store.outside_calendars import states
from receptionist.tools.displacement import count_unsettled
from receptionist.tools.undo import UNDO_WINDOW
from receptionist.web.pages import undo
from receptionist.web.pages.calendar_forms import FormProblem, read_day
from receptionist.web.pages.change_notices import NOT_TOLD
from receptionist.web.pages.day_sheet import colours, sheet_of
from receptionist.web.pages.shell import PageDep, PageError

router = APIRouter()

_LONGEST_SEARCH = 100


@router.get("/")
@router.get("/calendar")
def calendar(page: PageDep, day: str = "", view: str = "day", staff: str = "") -> Response:
    if staff and not page.business.member(staff):
        raise PageError(404, "There is no such staff member.")
    view, length = ("week", 7) if view == "week" else ("day", 1)
    with page.backend.reading(page.actor) as context:
        work = context.work
        today = page.business.rules.local_date(work.now)
        try:
            shown = read_day(day) if day else today
        except FormProblem as problem:
            raise PageError(422, str(problem)) from None
        first = shown - timedelta(days=shown.weekday() if view == "week" else 0)
        facts = {
            "sheet": sheet_of(context, first, length, staff),
            "stale": [each for each in states(work, page.business) if each.is_stale and staff in ("", each.staff_id)],
            "unsettled": count_unsettled(work),
            **undo.offer(page, context),
        }
    where = {"day": shown, "today": today, "view": view, "staff": staff, "step": timedelta(days=length)}
    usual = {"colours": colours(page.business), "undo_seconds": UNDO_WINDOW.seconds, "not_told": NOT_TOLD}
    return page.render("calendar/index.html", 200, **usual | facts | where)


@router.get("/search")
def search(page: PageDep, q: str = "") -> Response:
    text = q.replace("\x00", "").strip()
    if len(text) > _LONGEST_SEARCH:
        raise PageError(422, f"A search can be up to {_LONGEST_SEARCH} characters long.")
    with page.backend.database.read() as work:
        found = search_bookings(work, text) if text else None
    return page.render("calendar/search.html", q=text, found=found)
