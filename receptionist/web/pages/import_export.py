"""Importing a file, undoing an import, and exporting CSV."""

import hashlib
import secrets
from base64 import b64decode, b64encode
from urllib.parse import unquote

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.datastructures import FormData, UploadFile

from receptionist.data_transfer.columns import FIELDS
from receptionist.data_transfer.exporting import bookings_csv, customers_csv
from receptionist.data_transfer.files import MAX_FILE_BYTES, MAX_ROWS, SheetError
from receptionist.data_transfer.importing import describe, past_imports, run_import, undo_import
from receptionist.data_transfer.matching import KINDS, Choices
from receptionist.data_transfer.moments import DateOrder
from receptionist.data_transfer.planning import Plan, plan_import
from receptionist.web.pages.shell import FormDep, OwnerPageDep, Page, PageError, field

_PART_BYTES = 600_000  # in base64, under the form parser's limit for one field
_MOST_MATCHES = 200  # of one kind, so that the form stays under the parser's limit on fields
LARGER_BODIES = {"/import": 2 * MAX_FILE_BYTES}  # none of it is read before the login is checked

router = APIRouter()


@router.get("/import")
def choose_file(page: OwnerPageDep) -> Response:
    return _start(page)


@router.post("/import")
def preview_or_import(page: OwnerPageDep, form: FormDep) -> Response:
    """The preview carries the file in its form, so the server keeps no copy of it."""
    data, choices, message = _file_in(form), _choices_in(form), ""
    database, is_done = page.backend.database, False
    try:
        plan = plan_import(database, page.business, data, choices)
        if "confirm" in form and field(form, "previewed") != _mark(plan, choices):
            message = "The choices or the settings have changed, so nothing was imported. Check this new preview."
        elif is_done := "confirm" in form:
            run_import(database, plan)
    except SheetError as error:
        if not choices.values:
            return _start(page, 422, str(error))
        message, is_done = str(error), False
        choices = Choices(choices.dates, choices.sheet, choices.columns)
        plan = _plan_or_error(page, data, choices)
    parts = (
        [] if is_done else [b64encode(data[at : at + _PART_BYTES]).decode() for at in range(0, len(data), _PART_BYTES)]
    )
    return page.render(
        "import_export/done.html" if is_done else "import_export/plan.html",
        409 if message else 200,
        plan=plan,
        describe=describe,
        choices=choices,
        previewed=_mark(plan, choices),
        message=message or plan.sheet.problem,
        parts=parts,
        request_key=secrets.token_hex(16),
        fields=FIELDS,
        services=[(each.id, each.name) for each in page.business.services],
        staff=[(each.id, each.name) for each in page.business.staff],
        most_matches=_MOST_MATCHES,
    )


@router.post("/import/undo")
def undo(page: OwnerPageDep, form: FormDep) -> Response:
    run = field(form, "run")
    try:
        outcome = undo_import(page.backend.database, page.business, int(run) if run.isdecimal() and len(run) < 9 else 0)
    except SheetError as error:
        return _start(page, 409, str(error))
    return page.redirect("/import", outcome)


@router.get("/export/customers.csv")
def export_customers(page: OwnerPageDep) -> Response:
    return _download("customers.csv", customers_csv(page.backend.database))


@router.get("/export/bookings.csv")
def export_bookings(page: OwnerPageDep) -> Response:
    return _download("bookings.csv", bookings_csv(page.backend.database, page.business))


def _start(page: Page, status: int = 200, error: str = "") -> Response:
    limit = f"{MAX_ROWS:,} rows and {MAX_FILE_BYTES // 1_000_000} MB"
    return page.render(
        "import_export/start.html", status, error=error, limit=limit, past=past_imports(page.backend.database)
    )


def _plan_or_error(page: Page, data: bytes, choices: Choices) -> Plan:
    try:
        return plan_import(page.backend.database, page.business, data, choices)
    except SheetError as error:
        raise PageError(422, str(error)) from None


def _choices_in(form: FormData) -> Choices:
    """A field is named for its kind and the file's own word. One that is left as it was guessed is empty."""
    order, sheet = (
        next((each for each in DateOrder if each == field(form, "dates")), None),
        field(form, "sheet") or None,
    )
    chosen: dict[str, dict[str, str]] = {}
    for name in form if sheet == (field(form, "sheet_shown") or None) else ():
        kind, colon, word = name.partition(":")
        if colon and kind in ("column", *KINDS) and field(form, name):
            chosen.setdefault(kind, {})[unquote(word)] = field(form, name)
    return Choices(order, sheet, chosen.pop("column", {}), chosen)


def _mark(plan: Plan, choices: Choices) -> str:
    """Stands for how the file is read, so that what is imported is what was previewed."""
    columns, matches = [each.field for each in plan.sheet.columns], [each.target for each in plan.matches]
    facts = (choices.dates, plan.sheet.titles, columns, matches, plan.business.version)
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _file_in(form: FormData) -> bytes:
    if isinstance(upload := form.get("file"), UploadFile):
        return upload.file.read(MAX_FILE_BYTES + 1)
    try:
        return b"".join(b64decode(str(part), validate=True) for part in form.getlist("part"))
    except ValueError:
        raise PageError(422, "The file did not arrive whole. Choose it again.") from None


def _download(name: str, content: bytes) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    return Response(content, media_type="text/csv", headers=headers | {"X-Content-Type-Options": "nosniff"})
