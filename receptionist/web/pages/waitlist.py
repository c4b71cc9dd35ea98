"""Who waits for a time, in the order in which they are offered one."""

from datetime import time

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData

from calendar_core.constraints import DayRange, Days, Times, TimeWindow
from receptionist.agent import wish_words
from receptionist.agent.wording import Renderer
from receptionist.business import Business
from receptionist.business.values import to_e164
from receptionist.store.waitlist import open_offers
from receptionist.tools import waitlist
from receptionist.tools.availability import Part
from receptionist.tools.context import Id
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.deliveries import why_not_textable
from receptionist.web.pages.calendar_forms import FormProblem, accepted, in_plain_words, read_day, read_seats
from receptionist.web.pages.shell import FormDep, Page, PageDep, field

router = APIRouter()


@router.get("/waitlist")
def show(page: PageDep) -> Response:
    return _render(page)


@router.post("/waitlist")
def add(page: PageDep, form: FormDep) -> Response:
    try:
        with in_plain_words(), page.backend.writing(page.actor) as context:
            accepted(waitlist.join_waitlist(context, _read_entry(page.business, form)))
    except FormProblem as error:
        return _render(page, error.status, form, str(error))
    return page.redirect("/waitlist", "Added to the waitlist.")


@router.post("/waitlist/{entry_id}/move")
def move(page: PageDep, entry_id: Id, form: FormDep) -> Response:
    step = waitlist.MoveEntry(entry_id=entry_id, direction="up" if field(form, "direction") == "up" else "down")
    with page.backend.writing(page.actor) as context:
        refused = waitlist.move_entry(context, step)
    return page.redirect("/waitlist", refused.message if refused else None)


@router.post("/waitlist/{entry_id}/remove")
def remove(page: PageDep, entry_id: Id) -> Response:
    with page.backend.writing(page.actor) as context:
        waitlist.leave_waitlist(context, waitlist.LeaveWaitlist(entry_ids=(entry_id,)))
    return page.redirect("/waitlist", "They are off the waitlist.")


def _render(page: Page, status: int = 200, form: FormData | None = None, error: str = "") -> Response:
    words, rows = Renderer("written", page.business.country), []
    with page.backend.reading(page.actor) as context:
        offers = open_offers(context.work)
        for entry in waitlist.waiting(context):
            wish = waitlist.wish_of(entry)
            when = words.render(wish_words.describe(wish.days, wish.times))
            obstacle = why_not_textable(context.work, page.business, entry.phone)
            rows.append((entry, wish.parts, when, offers.get(entry.id), obstacle))
    return page.render("waitlist.html", status, rows=rows, form=form or {}, error=error)


def _read_entry(business: Business, form: FormData) -> waitlist.JoinWaitlist:
    phone = to_e164(field(form, "phone"), business.country)
    if phone is None:
        raise FormProblem("Enter a mobile number with its area code.")
    first, last = (read_day(text) if (text := field(form, name)) else None for name in ("first_day", "last_day"))
    earliest, latest = (_read_time(field(form, name)) for name in ("earliest", "latest"))
    if (first and last and last < first) or (earliest and latest and latest < earliest):
        raise FormProblem("The last day or time comes before the first.")
    staff, seats = field(form, "staff"), read_seats(form)
    wish = waitlist.Wish(
        parts=(
            Part(service=field(form, "service"), staff=(staff,) if staff else (), seats=seats if seats > 1 else None),
        ),
        address=field(form, "address") or None,
        days=Days((DayRange(first, last),) if first or last else ()),
        times=Times((TimeWindow(earliest, latest),) if earliest or latest else ()),
    )
    return waitlist.JoinWaitlist(customer=CustomerDetails(name=field(form, "name"), phone=phone), wish=wish)


def _read_time(text: str) -> time | None:
    try:
        return time.fromisoformat(text).replace(tzinfo=None) if text else None
    except ValueError:
        raise FormProblem("Choose a time, such as 14:30.") from None
