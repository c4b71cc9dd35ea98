"""Carrying out a plan, and undoing it, in transactions so short that a caller does not notice them."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, groupby
from typing import TypeVar

from sqlalchemy import func
from sqlmodel import col, select

from receptionist.business import Business
from receptionist.data_transfer.files import SheetError
from receptionist.data_transfer.planning import Line, Plan, counted
from receptionist.events import BlocksChanged
from receptionist.store.database import Database
from receptionist.store.tables import ImportedRecord, ImportRun
from receptionist.tools.business import SaveBusiness, save_business
from receptionist.tools.context import Actor, Refused, ToolContext
from receptionist.tools.import_undoing import take_back
from receptionist.tools.importing import Addition, ImportBooking, import_rows, mirrored_calendars

T = TypeVar("T")

_IMPORTER = Actor("import", "import")
_PLAIN_ROWS_AT_ONCE = 150  # about 30 ms of work
_COST_OF_AN_EVENT = 20  # in plain rows, where the subscribers have to hear of one
# Another process that waits for SQLite looks again every 25 ms at most, for its first eighth of a second.
_REST_SECONDS = 0.026


@dataclass(frozen=True)
class PastImport:
    id: int
    created_at: datetime
    added: str


def run_import(database: Database, plan: Plan, on_progress: Callable[[int], None] = lambda rows: None) -> None:
    """Leaves each line's verdict as it turned out: a caller may have taken a time since the plan was made."""
    # Customers first, or an appointment would add its customer without their notes.
    lines = sorted(plan.having("new"), key=lambda line: line.slot is not None)
    if not lines:
        return
    with database.write() as work:
        if plan.business is not plan.based_on:
            arguments = SaveBusiness(document=plan.business.as_document(), based_on=plan.based_on.version)
            if isinstance(saved := save_business(ToolContext(work, plan.based_on, _IMPORTER), arguments), Refused):
                raise SheetError(saved.message)
        work.session.add(run := ImportRun(created_at=work.now))
        work.commit()
    plan.run_id = run.id

    def write(context: ToolContext, some: Sequence[Line]) -> None:
        additions = [Addition(line.entry, line.person, line.slot) for line in some if line.entry and line.person]
        for line, refused in zip(some, import_rows(context, run.id, additions), strict=True):
            if refused:
                is_there = refused.reason == "already_there"
                line.verdict, line.remark = ("duplicate", "") if is_there else ("refused", refused.message)
        on_progress(len(some))

    def cost(line: Line) -> int:
        if line.slot:
            is_heard = line.slot.end > run.created_at and mirrored_calendars(plan.business, line.slot.staff)
            return _COST_OF_AN_EVENT if is_heard else 1
        return _COST_OF_AN_EVENT // 2 if line.person and line.person.is_on_file else 1

    _in_short_transactions(database, plan.business, lines, write, cost)


def past_imports(database: Database, most: int = 10) -> list[PastImport]:
    """Those that can be undone, the latest first."""
    sizes = select(ImportedRecord.run_id, ImportedRecord.kind, func.count())
    runs = select(ImportRun).where(col(ImportRun.undone_at).is_(None))
    runs = runs.where(col(ImportRun.id).in_(select(ImportedRecord.run_id))).order_by(col(ImportRun.id).desc())
    with database.read() as work:
        latest = work.session.exec(runs.limit(most)).all()
        sizes = sizes.where(col(ImportedRecord.run_id).in_([run.id for run in latest]))
        counts = work.session.exec(sizes.group_by(col(ImportedRecord.run_id), col(ImportedRecord.kind))).all()
    return [
        PastImport(run.id or 0, run.created_at, _in_words(Counter({kind: n for of, kind, n in counts if of == run.id})))
        for run in latest
    ]


def undo_import(database: Database, business: Business, run_id: int) -> str:
    """Says what went and what stayed. An undo that was interrupted can be run again."""
    with database.read() as work:
        run = work.session.get(ImportRun, run_id)
        query = select(ImportedRecord.kind, ImportedRecord.record_id).where(ImportedRecord.run_id == run_id)
        records = work.session.exec(query).all()
    if run is None or run.undone_at:
        raise SheetError("That import has been undone already.")
    removed: Counter[str] = Counter()
    cost = _COST_OF_AN_EVENT if business.outside_calendars else 1
    for kind in ("booking", "phone", "email", "notes", "customer"):  # a customer who still has a booking stays

        def remove(context: ToolContext, ids: Sequence[str], kind: str = kind) -> None:
            removed[kind] += take_back(context, run, kind, ids)

        ids = [each for of, each in records if of == kind]
        _in_short_transactions(database, business, ids, remove, lambda _: cost)
    with database.write() as work:
        work.session.get_one(ImportRun, run_id).undone_at = work.now
        work.record(BlocksChanged(), _IMPORTER.kind)  # so that open calendars look again
        work.commit()
    kept = Counter(kind for kind, _ in records if kind != "withdrawn") - removed
    return f"Removed {_in_words(removed)}." + f" Kept {_in_words(kept)}, changed or used since." * bool(kept)


def describe(line: Line, business: Business) -> str:
    """A row as it was understood, with the month in words so that a misread date shows."""
    if line.entry is None:
        return line.name
    customer = line.entry.customer
    parts = [customer.name, customer.phone, customer.email]
    if isinstance(booking := line.entry, ImportBooking):
        start, staff = booking.start.astimezone(business.zone), line.slot.staff if line.slot else booking.staff
        with_whom = f" with {business.staff_name(staff)}" if staff else ""
        parts += [business.service_name(booking.service) + with_whom, f"{start:%a} {start.day} {start:%b %Y at %H:%M}"]
        parts += [f"{booking.minutes} min" if booking.minutes else None]
        parts += [booking.status.replace("_", "-") if booking.status != "confirmed" else None]
    return ", ".join(filter(None, parts))


def _in_words(kinds: Counter[str]) -> str:
    return counted(kinds["booking"], kinds["customer"], max(kinds["phone"], kinds["email"], kinds["notes"]))


def _in_short_transactions(
    database: Database,
    business: Business,
    items: Sequence[T],
    write: Callable[[ToolContext, Sequence[T]], None],
    cost: Callable[[T], int],
) -> None:
    """They are cut by cost, not by the clock: on a busy machine that would shrink them to little but overhead."""
    spent = accumulate(map(cost, items), initial=0)
    for number, some in groupby(zip(spent, items, strict=False), key=lambda pair: pair[0] // _PLAIN_ROWS_AT_ONCE):
        time.sleep(_REST_SECONDS if number else 0)
        with database.write() as work:
            write(ToolContext(work, business, _IMPORTER), [item for _, item in some])
            work.commit()
