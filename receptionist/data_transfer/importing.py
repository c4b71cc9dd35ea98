"""Carrying out a plan, and undoing it, in transactions so short that a caller does not notice them."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from sqlalchemy import func
from sqlmodel import col, select

from receptionist.business import Business
from receptionist.data_transfer.files import SheetError
from receptionist.data_transfer.planning import Line, Plan, counted
from receptionist.events import BlocksChanged
from receptionist.store.database import Database
from receptionist.store.import_tables import ImportedRecord, ImportRun
from receptionist.tools.business import SaveBusiness, save_business
from receptionist.tools.context import Actor, Refused, ToolContext
from receptionist.tools.import_undoing import take_back
from receptionist.tools.importing import Addition, ImportBooking, import_rows

T = TypeVar("T")

_IMPORTER = Actor("import", "import")
_TRANSACTION_SECONDS = 0.03
# Another process that waits for SQLite looks again every 25 ms at most, for its first eighth of a second.
_REST_SECONDS = 0.026
_FEWEST_AT_ONCE, _MOST_AT_ONCE = 25, 400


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
        additions = [
            Addition(line.entry, line.person, line.slot, bool(line.remark))
            for line in some
            if line.entry and line.person
        ]
        for line, refused in zip(some, import_rows(context, run.id, additions), strict=True):
            if refused:
                is_there = refused.reason == "already_there"
                line.verdict, line.remark = ("duplicate", "") if is_there else ("refused", refused.message)
        on_progress(len(some))

    _in_short_transactions(database, plan.business, lines, write)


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
    for kind in ("booking", "phone", "email", "notes", "customer"):  # a customer who still has a booking stays

        def remove(context: ToolContext, ids: Sequence[str], kind: str = kind) -> None:
            removed[kind] += take_back(context, run, kind, ids)

        _in_short_transactions(database, business, [each for of, each in records if of == kind], remove)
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
    database: Database, business: Business, items: Sequence[T], write: Callable[[ToolContext, Sequence[T]], None]
) -> None:
    """Each takes as many items as the one before could have done in its time."""
    done, size = 0, _FEWEST_AT_ONCE
    while done < len(items):
        with database.write() as work:
            began = time.monotonic()
            write(ToolContext(work, business, _IMPORTER), items[done : done + size])
            work.commit()
            took = time.monotonic() - began
        done += size
        size = max(_FEWEST_AT_ONCE, min(_MOST_AT_ONCE, 2 * size, int(size * _TRANSACTION_SECONDS / (took or 1e-6))))
        if done < len(items):
            time.sleep(_REST_SECONDS)
