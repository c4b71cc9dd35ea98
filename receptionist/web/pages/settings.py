"""The owner's pages for the business, and for what the business file would change in it."""

import json
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from receptionist.business import Business, BusinessError, load_business
from receptionist.business.examples import examples_in
from receptionist.business.merging import Conflict, Merge, Place
from receptionist.business.parts import LANGUAGE_NAMES
from receptionist.business.translations import gaps
from receptionist.business.values import zone_names
from receptionist.store.business_versions import note_merged_file
from receptionist.tools.business import Invalid, SaveBusiness, Stranded, save_business
from receptionist.tools.business_file import FileChanges, file_changes
from receptionist.tools.business_zone import ZoneQuestion
from receptionist.tools.context import Refused
from receptionist.web.forms.revisions import Stale
from receptionist.web.pages import settings_fields as fields
from receptionist.web.pages import settings_forms as forms
from receptionist.web.pages.day_sheet import colours
from receptionist.web.pages.rendering import templates
from receptionist.web.pages.settings_fields import Table, Typed
from receptionist.web.pages.shell import FormDep, OwnerPageDep, Page, PageError

router = APIRouter()
templates.globals |= {"row_numbers": fields.row_numbers, "is_as_usual": fields.is_as_usual, "zone_names": zone_names}

_SAVED = "Saved. The receptionist uses it from now on."
Unsaved = ZoneQuestion | Stranded | Refused


@router.get("/settings")
def contents(page: OwnerPageDep) -> Response:
    changes, file_error = FileChanges(page.business), ""
    try:
        if page.backend.settings.business.exists():
            changes = _changes(page, load_business(page.backend.settings.business))
    except BusinessError as error:
        file_error = str(error)
    values = {"changes": changes, "file_error": file_error, "examples": examples_in(page.business)}
    values["untranslated"] = {LANGUAGE_NAMES[code]: list(gaps(page.business, code)) for code in page.business.languages}
    return page.render("settings/contents.html", 200, forms=forms.forms_for(page.business), **values)


@router.get("/settings/file")
def show_file(page: OwnerPageDep) -> Response:
    return _render_file(page, _on_file(page), {})


@router.post("/settings/file")
def follow_file(page: OwnerPageDep, posted: FormDep) -> Response:
    typed, on_file = fields.typed_in(posted), _on_file(page)
    if typed.get("file_version") != on_file.version:
        raise Stale("The file has changed since you opened this page, so nothing was saved.")
    places = [conflict.place for conflict in _changes(page, on_file).conflicts]
    changes = _changes(page, on_file, [place for place in places if typed.get(_name_of(place)) == "file"])
    whole = {"file": on_file, "stored": page.business}.get(typed.get("all", ""))
    if whole is None and (changes.mistake or not all(typed.get(_name_of(place)) for place in places)):
        mistake = f"Those choices do not fit together: {changes.mistake}" if changes.mistake else "Choose for each."
        return _render_file(page, on_file, typed, Refused("bad_business", detail=mistake))
    business = whole or changes.business
    arguments = _arguments(page, business.as_document(), typed).model_copy(update={"source": "merge"})
    with page.backend.writing(page.actor) as context:
        result = save_business(context, arguments)
        if isinstance(result, Business):
            note_merged_file(context.work, on_file, ())
    if isinstance(result, Business):
        return page.redirect("/settings", _SAVED)
    return _render_file(page, on_file, typed, result)


@router.get("/settings/{section}")
def show_section(page: OwnerPageDep, section: str) -> Response:
    form = forms.forms_for(page.business).get(section)
    if form and form.item:
        items = getattr(page.business, section)
        rows = [fields.shown(form.controls, table) for table in page.business.as_document().get(section, ())]
        values = {"section": section, "form": form, "items": items, "rows": rows, "colours": colours(page.business)}
        return page.render("settings/list.html", 200, **values)
    return show_item(page, section, "")


@router.get("/settings/{section}/{item}")
def show_item(page: OwnerPageDep, section: str, item: str) -> Response:
    form, index = _find(page, section, item)
    return _render(page, section, form, index, forms.shown(page.business, section, form, index))


@router.post("/settings/{section}")
def save_section(page: OwnerPageDep, section: str, posted: FormDep) -> Response:
    return save_item(page, section, "", posted)


@router.post("/settings/{section}/{item}")
def save_item(page: OwnerPageDep, section: str, item: str, posted: FormDep) -> Response:
    form, index = _find(page, section, item)
    typed = fields.typed_in(posted)
    root: tuple[str | int, ...] = ()
    if typed.get("remove") and index is not None:
        document = forms.without(page.business, section, index)
    else:
        document = forms.edited(page.business, section, form, index, typed)
        root = (section, len(document[section]) - 1 if index is None else index) if form.item else (section,)
    with page.backend.writing(page.actor) as context:
        result = save_business(context, _arguments(page, document, typed))
    if isinstance(result, Business):
        return page.redirect(
            _back(section, form), "Removed." if typed.get("remove") else _SAVED + _still_own(page.business, result)
        )
    problems = (
        forms.in_form_words(result.problems, page.business, document, root) if isinstance(result, Invalid) else []
    )
    return _render(page, section, form, index, typed, result, problems)


def _still_own(before: Business, after: Business) -> str:
    """A service's new price or length does not reach those who have their own, which is easy to overlook."""
    told = []
    for service in after.services:
        old = before.service(service.id) or service
        for member in after.staff_for(service.id):
            if old.price != service.price and service.id in member.prices:
                told.append(f" With {member.name} it still costs {member.prices[service.id]}.")
            if old.minutes != service.minutes and service.id in member.minutes:
                told.append(f" With {member.name} it still takes {member.minutes[service.id]} minutes.")
    return "".join(told)


def _arguments(page: Page, document: Table, typed: Typed) -> SaveBusiness:
    keep: Any = typed.get("keep") if typed.get("keep") in ("clock", "moment") else None
    return SaveBusiness(
        document=document, based_on=page.business.version, accepted=typed.get("accepted", ""), keep=keep
    )


def _find(page: Page, section: str, item: str) -> tuple[forms.Form, int | None]:
    """Entries go by their id, or else by position, which the revision in their form guards."""
    if form := forms.forms_for(page.business).get(section):
        if item == ("new" if form.item else ""):
            return form, None
        for index, entry in enumerate(getattr(page.business, section) if form.item else ()):
            if item == (f"id-{entry.id}" if hasattr(entry, "id") else str(index)):
                return form, index
    raise PageError(404, "There is no such setting. It may have been removed.")


def _back(section: str, form: forms.Form) -> str:
    return f"/settings/{section}" if form.item else "/settings"


def _render(
    page: Page,
    section: str,
    form: forms.Form,
    index: int | None,
    typed: Typed,
    result: Unsaved | None = None,
    problems: list[forms.Fault] | None = None,
) -> Response:
    values = {"section": section, "form": form, "index": index, "back": _back(section, form)}
    pairings = forms.pairings(page.business, section)
    return _answer(page, "settings/form.html", typed, result, problems, pairings=pairings, **values)


def _answer(
    page: Page,
    template: str,
    typed: Typed,
    result: Unsaved | None,
    problems: list[forms.Fault] | None = None,
    /,
    **values: Any,
) -> Response:
    if isinstance(result, Refused) and result.reason == "out_of_date":
        raise Stale
    return page.render(
        template,
        200 if result is None else 422 if isinstance(result, Refused) else 409,
        typed=typed,
        problems=problems or ([result.message] if isinstance(result, Refused) else []),
        stranded=result if isinstance(result, Stranded) else None,
        zone=result if isinstance(result, ZoneQuestion) else None,
        **values,
    )


def _on_file(page: Page) -> Business:
    try:
        return load_business(page.backend.settings.business)
    except BusinessError as error:
        raise PageError(409, str(error)) from None


def _changes(page: Page, on_file: Business, from_file: list[Place] | None = None) -> FileChanges:
    with page.backend.database.read() as work:
        return file_changes(work, page.business, on_file, from_file or ())


def _name_of(place: Place) -> str:
    return f"use{json.dumps(place)}"


def _render_file(page: Page, on_file: Business, typed: Typed, result: Unsaved | None = None) -> Response:
    changes, differences = _changes(page, on_file), Merge()
    differences.of(None, page.business, changes.business)
    values = {
        "conflicts": [_described(page.business, on_file, each) for each in changes.conflicts],
        "others": [_described(page.business, on_file, each) for each in differences.conflicts],
    }
    return _answer(page, "settings/file.html", typed, result, None, on_file=on_file, mistake=changes.mistake, **values)


def _described(stored: Business, on_file: Business, conflict: Conflict) -> dict[str, str]:
    steps = forms.steps_to(conflict.place, stored, (on_file if conflict.stored is None else stored).as_document())
    return {
        "name": _name_of(conflict.place),
        "label": ", ".join(label for label, _ in steps),
        "stored": _in_words(conflict.stored, steps[-1][1]),
        "on_file": _in_words(conflict.on_file, steps[-1][1]),
    }


def _in_words(value: Any, control: fields.Control | None = None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict) and control and control.kind == "week":
        return "; ".join(f"{day.label} {_in_words(value[day.key], day)}" for day in control.parts if value.get(day.key))
    if isinstance(value, dict):
        return "; ".join(_in_words(each) for key, each in value.items() if key != "id" and each and each is not True)
    if value is None or value == []:
        return "not set" if value is None else "none"
    if control and control.kind == "shifts":
        return fields.as_text(control, value)
    if isinstance(value, list):
        return ", ".join(_in_words(each, control) for each in value)
    return dict(control.choices if control else ()).get(value, str(value))
