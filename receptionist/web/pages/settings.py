"""The owner's forms for the business."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData

from receptionist.business import BusinessError, load_business
from receptionist.tools.business import SaveBusiness, Stranded, save_business
from receptionist.tools.business_file import file_changes
from receptionist.tools.context import Refused
from receptionist.web.pages import settings_edits as edits
from receptionist.web.pages.settings_forms import FORMS, Form
from receptionist.web.pages.shell import FormDep, OwnerPageDep, Page, PageError, field

router = APIRouter()


@router.get("/settings")
def contents(page: OwnerPageDep) -> Response:
    path, has_conflict, file_error = page.backend.settings.business, False, ""
    try:
        if path.exists():
            on_file = load_business(path)
            with page.backend.database.read() as work:
                has_conflict = bool(file_changes(work, page.business, on_file).conflicts)
    except BusinessError as error:
        file_error = str(error)
    return page.render("settings/contents.html", forms=FORMS, has_conflict=has_conflict, file_error=file_error)


@router.get("/settings/{section}")
def show_section(page: OwnerPageDep, section: str) -> Response:
    if section in FORMS and FORMS[section].item:
        items = getattr(page.business, section)
        return page.render("settings/list.html", section=section, form=FORMS[section], items=items)
    return show_item(page, section, "")


@router.get("/settings/{section}/{item}")
def show_item(page: OwnerPageDep, section: str, item: str) -> Response:
    return _render(page, section, *_find(page, section, item))


@router.post("/settings/{section}")
def save_section(page: OwnerPageDep, section: str, posted: FormDep) -> Response:
    return save_item(page, section, "", posted)


@router.post("/settings/{section}/{item}")
def save_item(page: OwnerPageDep, section: str, item: str, posted: FormDep) -> Response:
    form, index = _find(page, section, item)
    typed = {entry.key: field(posted, entry.key).replace("\r\n", "\n") for entry in form.entries}
    typed |= {e.key: ", ".join(map(str, posted.getlist(e.key))) for e in form.entries if e.kind == "ticks"}
    links = [str(link) for link in posted.getlist("links")]
    is_removal = bool(field(posted, "remove"))
    if is_removal and index is not None:
        document = edits.without(page.business, section, index)
    else:
        document = edits.edited(page.business, section, form, index, typed, links)
    arguments = SaveBusiness(document=document, based_on=field(posted, "version"), accepted=field(posted, "accepted"))
    with page.backend.writing(page.actor) as context:
        result = save_business(context, arguments)
    again = {} if is_removal else _as_posted(page, section, index, typed, posted)
    again["version"] = arguments.based_on
    if isinstance(result, Stranded):
        return _render(page, section, form, index, 409, stranded=result, is_removal=is_removal, **again)
    if isinstance(result, Refused):
        is_stale = result.reason == "out_of_date"
        problems = edits.in_plain_words(result.message, form)
        return _render(page, section, form, index, 409 if is_stale else 422, problems=problems, **again)
    return page.redirect(_back(section), "Removed." if is_removal else "Saved. The receptionist uses it from now on.")


def _find(page: Page, section: str, item: str) -> tuple[Form, int | None]:
    """Items go by position; the version that a form carries shows whether positions have shifted."""
    if form := FORMS.get(section):
        if item == ("new" if form.item else ""):
            return form, None
        if form.item and item in map(str, range(len(getattr(page.business, section)))):
            return form, int(item)
    raise PageError(404, "There is no such setting. It may have been removed.")


def _as_posted(page: Page, section: str, index: int | None, typed: dict[str, str], posted: FormData) -> dict[str, Any]:
    ticked, offered = posted.getlist("links"), edits.shown_links(page.business, section, index)
    return {"typed": typed, "links": [(key, name, key in ticked) for key, name, _ in offered]}


def _back(section: str) -> str:
    return f"/settings/{section}" if FORMS[section].item else "/settings"


def _render(page: Page, section: str, form: Form, index: int | None, status: int = 200, **values: Any) -> Response:
    usual = {
        "section": section,
        "form": form,
        "index": index,
        "back": _back(section),
        "version": page.business.version,
        "typed": edits.shown_values(page.business, section, form, index),
        "links": edits.shown_links(page.business, section, index),
        "problems": [],
        "stranded": None,
        "is_removal": False,
    }
    return page.render("settings/form.html", status, **usual | values)
