"""The steps that lead to a business in force. Until the last of them, all that they change is the draft."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData, UploadFile

from receptionist import drafting
from receptionist.business import Business, validate_business
from receptionist.business.examples import KINDS
from receptionist.business.parts import Service, StaffMember
from receptionist.business.values import zone_names
from receptionist.first_run.progress import DRAFT_STEPS, STEPS_BY_KIND, Entry, Progress, country_of
from receptionist.store.business_versions import BusinessDraft, store_draft, stored_draft
from receptionist.tools.business import SaveBusiness, save_business
from receptionist.web.forms.revisions import Stale
from receptionist.web.pages import settings_fields as fields
from receptionist.web.pages.settings_fields import Control, Typed
from receptionist.web.pages.settings_forms import Fault, in_form_words
from receptionist.web.pages.shell import FormDep, OwnerPageDep, Page, PageError

router = APIRouter()


@dataclass(frozen=True)
class _Asks:
    """Which of the settings forms' fields a step has."""

    keys: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()  # as "services.name"


_ASKS = {
    "details": _Asks(("name", "address", "phone", "timezone", "country", "hours")),
    "services": _Asks(lists=("services.name", "services.minutes", "services.price", "services.description")),
    "classes": _Asks(lists=("services.seats", "services.sessions")),
    **{
        step: _Asks(("service_area",) * (step == "house_calls"), tuple(f"services.{key}" for key in keys))
        for step, (_, keys) in STEPS_BY_KIND.items()
    },
    "answers": _Asks(lists=("faq.question", "faq.answer", "urgent.phrases", "urgent.advice")),
    "alerts": _Asks(("transfer_to", "on_call", "alerts.phones", "alerts.emails", "online_booking.enabled")),
}


@router.get("/setup")
def resume(page: OwnerPageDep) -> Response:
    if not page.business.is_set_up:
        return page.redirect(f"/setup/{_progress(page)[1].next_step()}")
    with page.backend.database.read() as work:
        is_unfinished = stored_draft(work) is not None
    return page.redirect("/setup/phone" if is_unfinished else "/")


@router.get("/setup/{step}")
def show_step(page: OwnerPageDep, step: str) -> Response:
    if step == "try":
        return page.redirect("/try")
    if elsewhere := _out_of_turn(page, step):
        return elsewhere
    row, progress = _progress(page)
    keys, lists = _controls(page, step)
    typed = fields.shown(keys, progress.details) | {"kind": progress.kind, "staff": "\n".join(progress.staff)}
    for control in lists:
        entries = progress.lists[control.key]
        typed |= fields.shown([control], {control.key: [each.values for each in entries]})
        typed |= {f"{control.key}.{number}.use": "on" * each.use for number, each in enumerate(entries)}
    return _render(page, step, row, progress, typed, _problems(page, progress) if step == "approve" else [], 200)


@router.post("/setup/{step}")
def save_step(page: OwnerPageDep, step: str, posted: FormDep) -> Response:
    if elsewhere := _out_of_turn(page, step):
        return elsewhere
    (row, progress), typed, notice = _progress(page), fields.typed_in(posted), None
    problems: list[Fault] = []
    try:
        if step == "start":
            notice = _begin(page, progress, typed, posted)
        else:
            problems = _take(page, step, progress, typed)
    except drafting.DraftError as error:
        problems = [Fault(str(error))]
    if problems:
        return _render(page, step, row, Progress.model_validate(row.contents), typed, problems, 422)
    progress.done = list(dict.fromkeys([*progress.done, step]))
    order = list(progress.steps())
    with page.backend.writing(page.actor) as context:
        if step == "approve":
            saved = save_business(context, SaveBusiness(document=progress.document(), based_on=page.business.version))
            if not isinstance(saved, Business):
                raise Stale
            progress = Progress(kind=progress.kind)  # the business now holds the rest
        store_draft(context.work, progress.model_dump(mode="json"))
    return page.redirect(f"/setup/{order[order.index(step) + 1]}", notice)


def _out_of_turn(page: Page, step: str) -> Response | None:
    if step not in DRAFT_STEPS:
        raise PageError(404, "There is no such step.")
    if page.business.is_set_up:
        return page.redirect("/settings", "Your business is in force already, so it is changed here.")
    progress = _progress(page)[1]
    due = progress.next_step()
    is_reached = step in progress.steps() and DRAFT_STEPS.index(step) <= DRAFT_STEPS.index(due)
    return None if is_reached else page.redirect(f"/setup/{due}")


def _progress(page: Page) -> tuple[BusinessDraft, Progress]:
    with page.backend.database.read() as work:
        row = stored_draft(work)
    if row is None:
        with page.backend.database.write() as work:
            row = store_draft(work, {})
            work.commit()
    return row, Progress.model_validate(row.contents)


def _controls(page: Page, step: str) -> tuple[tuple[Control, ...], tuple[Control, ...]]:
    business = page.business
    if step == "classes":  # its teachers are the draft's
        staff = tuple(StaffMember.model_construct(**each) for each in _progress(page)[1].document()["staff"])
        business = business.model_copy(update={"staff": staff})
    if step in STEPS_BY_KIND:  # and so are its add-ons
        drafted = _progress(page)[1].document()["services"]
        services = tuple(
            Service.model_construct(id=each["id"], name=each.get("name", ""), minutes=0) for each in drafted
        )
        business = business.model_copy(update={"services": services})
    every, asks = fields.controls_of(Business, business), _ASKS.get(step, _Asks())
    return fields.only(every, *asks.keys), fields.only(every, *asks.lists)


def _begin(page: Page, progress: Progress, typed: Typed, posted: FormData) -> str | None:
    """Returns what to tell the owner of their source."""
    zone = typed.get("timezone", "") if typed.get("timezone") in zone_names() else ""
    source, upload, reading = typed.get("source", ""), posted.get("file"), (country_of(zone), page.backend.llm)
    drafts = []
    if isinstance(upload, UploadFile) and upload.filename:
        drafts.append(drafting.draft_from_file(upload.filename, upload.file.read(), *reading))
    if drafting.is_address(source):
        drafts.append(drafting.draft_from_address(source, page.backend.settings.allow_private_urls, *reading))
    elif source:
        drafts.append(drafting.draft_from_text(source, *reading))
    draft = drafts[0].filled_from(drafts[-1]) if drafts else drafting.Draft()
    progress.begin_from(draft, typed.get("kind", "") if typed.get("kind") in KINDS else "other", zone)
    if not drafts:
        return None
    counts = (("service", len(draft.services)), ("open day", len(draft.hours)), ("answer", len(draft.answers)))
    services, days, answers = (f"{count or 'no'} {thing}{'s' * (count != 1)}" for thing, count in counts)
    return f"We found {services}, {days} and {answers}. Check each step: nothing is in force until you approve it."


def _take(page: Page, step: str, progress: Progress, typed: Typed) -> list[Fault]:
    """Puts what was typed into the draft, and returns its mistakes."""
    keys, lists = _controls(page, step)
    fields.apply(keys, progress.details, typed)
    if step == "classes" or step in STEPS_BY_KIND:
        for number, entry in enumerate(progress.lists["services"]):
            if entry.use:
                fields.apply(lists[0].parts, entry.values, typed, f"services.{number}.")
        return _problems(page, progress, "services", "staff", "hours", *(control.key for control in keys))
    for control in lists:
        progress.lists[control.key] = _entries(control, progress.lists[control.key], typed)
    if step == "staff":
        progress.staff = [" ".join(name.split()) for name in typed.get("staff", "").split("\n") if name.strip()]
        return _problems(page, progress, "staff")
    if step == "services":
        for entry in progress.lists["services"]:
            if entry.use and typed.get("usual_minutes"):
                entry.values.setdefault("minutes", typed["usual_minutes"])
        chosen = [entry.values for entry in progress.lists["services"] if entry.use]
        if not chosen:
            return [Fault("Tick or add at least one service.")]
        if lacking := [each["name"] for each in chosen if "name" in each and "minutes" not in each]:
            return [Fault(f"These have no length yet: {', '.join(lacking)}.")]
    return _problems(page, progress, *(control.key for control in (*keys, *lists)))


def _entries(control: Control, old: list[Entry], typed: Typed) -> list[Entry]:
    """An entry that is unticked stays in the draft, and one that is emptied goes."""
    entries = []
    for number in sorted({*range(len(old)), *fields.row_numbers(typed, control.key)}):
        entry = old[number] if number < len(old) else Entry(values={})
        fields.apply(control.parts, entry.values, typed, f"{control.key}.{number}.")
        entry.use = number >= len(old) or bool(typed.get(f"{control.key}.{number}.use"))
        if any(entry.values.get(part.key) for part in control.parts):
            entries.append(entry)
    return entries


def _problems(page: Page, progress: Progress, *keys: str) -> list[Fault]:
    root = keys[:1] if len(keys) == 1 or keys[:1] == ("services",) else ()  # what the step is about
    return in_form_words(progress.problems(keys), page.business, progress.document(), root)


def _render(
    page: Page, step: str, row: BusinessDraft, progress: Progress, typed: Typed, problems: list[Fault], status: int
) -> Response:
    keys, lists = _controls(page, step)
    values: dict[str, Any] = {"row": row, "progress": progress, "typed": typed, "problems": problems}
    values |= {"keys": keys, "lists": {control.key: control for control in lists}, "reached": progress.next_step()}
    if step == "approve":
        values["drafted"] = drafted = None if problems else validate_business(progress.document())
        values["hours"] = fields.shown(_controls(page, "details")[0], drafted.as_document()) if drafted else {}
    return page.render(f"setup/{step}.html", status, step=step, steps=progress.steps(), **values)
