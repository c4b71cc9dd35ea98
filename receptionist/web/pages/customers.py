"""Customers: search, history, editing, merging, export and erasure."""

from collections.abc import Iterable
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import Response
from pydantic import ValidationError
from pydantic_core import to_json
from sqlalchemy import func
from sqlmodel import select

from calendar_core.tables import Booking
from receptionist.business.parts import LANGUAGE_NAMES
from receptionist.business.values import to_e164
from receptionist.store import erasure
from receptionist.store.backups import backup_folder
from receptionist.store.customer_history import history_of, last_and_next_visits, likely_duplicates, search
from receptionist.store.customers import as_told_to, why_not_textable
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Customer
from receptionist.tools import customer_records as records
from receptionist.tools.context import Id, Refused
from receptionist.web.forms.revisions import Stale
from receptionist.web.pages.call_summaries import summarise
from receptionist.web.pages.calls import PAGE_SIZE, Offset
from receptionist.web.pages.shell import FormDep, OwnerPageDep, Page, PageDep, PageError, field

router = APIRouter()

Typed = Annotated[str, Query(max_length=200, pattern=r"^[^\x00]*$")]
_PROBLEMS = {
    "name": "Enter a name of up to 100 characters.",
    "phone": "That is not a whole phone number. Include the area code, or start with + for another country.",
    "email": "That is not an email address. It should look like name@example.com.",
    "notes": "Notes can be at most 4,000 characters long.",
}


@router.get("/customers")
def customers(page: PageDep, q: Typed = "", offset: Offset = 0) -> Response:
    with page.backend.database.read() as work:
        found = search(work, q.strip(), PAGE_SIZE + 1, offset)
        visits = last_and_next_visits(work, [each.id for each in found])
    return page.render("customers/list.html", found=found, visits=visits, q=q.strip(), offset=offset, size=PAGE_SIZE)


@router.get("/customers/{customer_id}")
def customer(page: PageDep, customer_id: Id, edit: bool = False) -> Response:
    return _record(page, customer_id, edit=edit)


@router.post("/customers/{customer_id}")
def edit(page: PageDep, customer_id: Id, form: FormDep) -> Response:
    typed = {name: field(form, name).replace("\r\n", "\n") for name in _PROBLEMS}
    phone = to_e164(typed["phone"], page.business.country)
    if typed["phone"] and phone is None:
        return _record(page, customer_id, typed, _PROBLEMS["phone"])
    try:
        arguments = records.EditCustomer(
            customer_id=customer_id,
            name=typed["name"],
            phone=phone,
            email=typed["email"] or None,
            notes=typed["notes"],
            language=next((each for each in page.business.languages if each == field(form, "language")), None),
            old_phone_was_theirs="old_phone_was_theirs" in form,
        )
    except ValidationError as error:
        return _record(page, customer_id, typed, _PROBLEMS[str(error.errors()[0]["loc"][0])])
    with page.backend.writing(page.actor) as context:
        _stop_if_refused(records.edit_customer(context, arguments))
    return page.redirect(f"/customers/{customer_id}", "Saved.")


@router.get("/customers/{customer_id}/merge")
def choose_duplicate(page: PageDep, customer_id: Id, q: Typed = "") -> Response:
    with page.backend.database.read() as work:
        kept = _get(work, customer_id)
        found = search(work, q.strip(), PAGE_SIZE) if q.strip() else likely_duplicates(work, kept)
    others = [other for other in found if other.id != kept.id]
    return page.render("customers/merge.html", customer=kept, found=others, q=q.strip())


@router.post("/customers/{customer_id}/merge/{duplicate_id}")
def merge(page: PageDep, customer_id: Id, duplicate_id: Id) -> Response:
    arguments = records.MergeCustomers(customer_id=customer_id, duplicate_id=duplicate_id)
    with page.backend.writing(page.actor) as context:
        _stop_if_refused(records.merge_customers(context, arguments))
    return page.redirect(f"/customers/{customer_id}", "The two records are now one.")


@router.get("/customers/{customer_id}/export")
def export(page: OwnerPageDep, customer_id: Id) -> Response:
    with page.backend.reading(page.actor) as context:
        data = records.export_customer(context, records.OneCustomer(customer_id=customer_id))
    _stop_if_refused(data)
    headers = {"Content-Disposition": 'attachment; filename="customer.json"', "Cache-Control": "no-store"}
    return Response(to_json(data, indent=2), media_type="application/json", headers=headers)


@router.get("/customers/{customer_id}/erase")
def confirm_erasure(page: OwnerPageDep, customer_id: Id) -> Response:
    with page.backend.database.read() as work:
        history = history_of(work, _get(work, customer_id), whole_household=True)
    return page.render("customers/erase.html", customer=history.customer, history=history)


@router.post("/customers/{customer_id}/erase")
def erase(page: OwnerPageDep, customer_id: Id, form: FormDep) -> Response:
    with page.backend.writing(page.actor) as context:
        theirs = select(func.count()).where(Booking.customer_id == customer_id)
        if field(form, "bookings") not in ("", str(context.work.session.exec(theirs).one())):
            raise Stale("They have booked since you opened the page, so nothing was erased.")
        _stop_if_refused(records.erase_customer(context, records.OneCustomer(customer_id=customer_id)))
    database = page.backend.database
    erasure.finish(database, backup_folder(database, page.backend.settings.backup_folder))
    return page.redirect("/customers", "The customer has been erased.")


def _record(
    page: Page, customer_id: str, typed: dict[str, str] | None = None, error: str = "", edit: bool = False
) -> Response:
    with page.backend.database.read() as work:
        found = _get(work, customer_id)
        history = history_of(work, found)
        no_texts = why_not_textable(work, found.phone) if found.phone else None
        language = as_told_to(work, page.business, found).language
        summaries = summarise(work, page.business, history.conversations)
    values = {"customer": found, "history": history, "no_texts": no_texts, "typed": typed, "error": error}
    return page.render(
        "customers/record.html",
        422 if error else 200,
        summaries=summaries,
        language=language,
        languages={code: LANGUAGE_NAMES[code] for code in page.business.languages},
        count_visits=_count_visits,
        edit=edit,
        **values,
    )


def _count_visits(bookings: Iterable[Booking]) -> int:
    return len({booking.visit_id or booking.id for booking in bookings})


def _get(work: UnitOfWork, customer_id: str) -> Customer:
    if found := work.session.get(Customer, customer_id):
        return found
    raise PageError(404, Refused("unknown_customer").message)


def _stop_if_refused(result: object) -> None:
    if isinstance(result, Refused):
        raise PageError(404 if result.reason == "unknown_customer" else 409, result.message)
