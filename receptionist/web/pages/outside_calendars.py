"""How each outside calendar is doing and, for the owner, connecting, changing and removing one."""

from functools import partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData

from receptionist.business import Business, BusinessError, validate_business
from receptionist.business.calendars import KIND_NAMES, OutsideCalendar
from receptionist.business.loading import Problem
from receptionist.business.parts import StaffMember
from receptionist.jobs.calendars.refreshing import refresh_now
from receptionist.outside_calendars.connecting import check_calendar
from receptionist.store.outside_calendars import states
from receptionist.tools.business import SaveBusiness, save_business
from receptionist.tools.context import Refused
from receptionist.tools.outside_calendars import DropGuesses, drop_guesses
from receptionist.web.pages.outside_calendar_forms import FORMS, Form
from receptionist.web.pages.shell import FormDep, OwnerPageDep, Page, PageDep, PageError, field

router = APIRouter()


@router.get("/calendars")
def show_states(page: PageDep) -> Response:
    with page.backend.database.read() as work:
        found = states(work, page.business)
    return page.render("outside_calendars/list.html", states=found, forms=FORMS)


@router.get("/calendars/new/{kind}")
def show_form(page: OwnerPageDep, kind: str) -> Response:
    return _render_form(page, _known(kind), FormData(mirror="on", assume_repeats="on"))


@router.post("/calendars/new/{kind}")
def add(page: OwnerPageDep, kind: str, posted: FormDep) -> Response:
    return _connect(page, _known(kind), page.business.member(field(posted, "staff")), posted)


@router.get("/calendars/{calendar_id}/change")
def show_change(page: OwnerPageDep, calendar_id: str) -> Response:
    _, calendar = _changeable(page, calendar_id)
    values = {entry.key: getattr(calendar, entry.key) for entry in FORMS[calendar.kind].entries}
    typed = FormData({key: "on" if value is True else str(value) for key, value in values.items() if value})
    return _render_form(page, calendar.kind, typed, is_change=True)


@router.post("/calendars/{calendar_id}/change")
def change(page: OwnerPageDep, calendar_id: str, posted: FormDep) -> Response:
    member, calendar = _changeable(page, calendar_id)
    return _connect(page, calendar.kind, member, posted, member.calendars.index(calendar))


def _connect(page: Page, kind: str, member: StaffMember | None, posted: FormData, index: int | None = None) -> Response:
    """Only a calendar that can be read is saved, so that a mistake shows while the owner is there to mend it.

    It replaces that member's calendar at `index`, if one is given.
    """
    form, backend = FORMS[kind], page.backend
    refuse = partial(_render_form, page, kind, posted, is_change=index is not None)
    if member is None:
        return refuse(["Choose whose calendar it is."])
    if empty := [entry.label for entry in form.entries if entry.required and not field(posted, entry.key)]:
        return refuse([f"{label}: fill this in" for label in empty])
    table: dict[str, Any] = {"kind": kind}
    for entry in form.entries:
        if (typed := field(posted, entry.key)) or entry.kind == "tick":
            table[entry.key] = bool(typed) if entry.kind == "tick" else typed
    document = page.business.as_document()
    place, index = page.business.staff.index(member), len(member.calendars) if index is None else index
    document["staff"][place].setdefault("calendars", [])[index : index + 1] = [table]
    try:
        after = validate_business(document)
    except BusinessError as error:
        return refuse([_in_form_words(problem, form) for problem in error.problems])
    calendar = after.staff[place].calendars[index]
    check = check_calendar(member.name, calendar, after, backend.settings, backend.database.clock())
    if check.fault:
        return refuse([check.fault])
    notice = f"Connected. Callers are no longer offered {member.name}'s busy times."
    return read_and_show(page, _save(page, document), calendar.id_for(member.id), notice)


@router.post("/calendars/{calendar_id}/read")
def read_now(page: OwnerPageDep, calendar_id: str) -> Response:
    _require(page, calendar_id)
    return read_and_show(page, page.business, calendar_id, "The calendar has been read.")


@router.post("/calendars/{calendar_id}/single")
def say_they_do_not_repeat(page: PageDep, calendar_id: str, posted: FormDep) -> Response:
    _require(page, calendar_id)
    guesses = [text for text in posted.getlist("all" if field(posted, "every") else "guess") if isinstance(text, str)]
    with page.backend.writing(page.actor) as context:
        if refusal := drop_guesses(context, DropGuesses(calendar_id=calendar_id, guesses=guesses)):
            raise PageError(409, refusal.message)
    return read_and_show(page, page.business, calendar_id, "Those times are no longer blocked in later weeks.")


@router.post("/calendars/{calendar_id}/remove")
def remove(page: OwnerPageDep, calendar_id: str) -> Response:
    _require(page, calendar_id)
    member, calendar = page.business.outside_calendars[calendar_id]
    document = page.business.as_document()
    del document["staff"][page.business.staff.index(member)]["calendars"][member.calendars.index(calendar)]
    _save(page, document)
    return page.redirect("/calendars", "Removed. Nothing in the calendar itself was changed.")


def read_and_show(page: Page, business: Business, calendar_id: str, notice: str) -> Response:
    if refresh_now(page.backend.database, business, page.backend.settings, calendar_id).last_error:
        return page.redirect(f"/calendars#calendar-{calendar_id}")
    return page.redirect("/calendars", notice)


def _known(kind: str) -> str:
    if kind not in KIND_NAMES:
        raise PageError(404, "There is no such kind of calendar.")
    return kind


def _require(page: Page, calendar_id: str) -> None:
    if calendar_id not in page.business.outside_calendars:
        raise PageError(404, "There is no such calendar. It may have been removed.")


def _changeable(page: Page, calendar_id: str) -> tuple[StaffMember, OutsideCalendar]:
    _require(page, calendar_id)
    member, calendar = page.business.outside_calendars[calendar_id]
    if calendar.needs_sign_in:
        raise PageError(404, "This calendar has nothing to fill in. Sign in with Google again instead.")
    return member, calendar


def _save(page: Page, document: dict[str, Any]) -> Business:
    with page.backend.writing(page.actor) as context:
        result = save_business(context, SaveBusiness(document=document, based_on=page.business.version))
        if isinstance(result, Refused):
            raise PageError(409, result.message)
    return page.backend.business()


def _in_form_words(problem: Problem, form: Form) -> str:
    label = next((entry.label for entry in form.entries if problem.at[-1:] == (entry.key,)), None)
    return f"{label}: {problem.cure}" if label else problem.cure[:1].upper() + problem.cure[1:]


def _render_form(
    page: Page, kind: str, typed: FormData, problems: list[str] | None = None, is_change: bool = False
) -> Response:
    values = {"form": FORMS[kind], "typed": typed, "problems": problems, "is_change": is_change}
    return page.render("outside_calendars/new.html", 422 if problems else 200, **values)
