"""Carrying out a plan, in transactions so short that a caller does not notice them."""

import time
from collections import deque
from collections.abc import Callable

from receptionist.business import Business
from receptionist.data_transfer.planning import Line, Plan
from receptionist.store.database import Database
from receptionist.tools.context import Actor, Refused, ToolContext
from receptionist.tools.importing import ImportBooking, ImportCustomer, import_booking, import_customer

_IMPORTER = Actor("import", "import")
_TRANSACTION_SECONDS = 0.03
# Another process that waits for SQLite looks again every 25 ms at most, for its first eighth of a second.
_REST_SECONDS = 0.026


def run_import(
    database: Database, business: Business, plan: Plan, on_progress: Callable[[int], None] = lambda rows: None
) -> None:
    """Leaves each line's verdict as it turned out: a caller may have taken a time since the plan was made."""
    # Customers first, or an appointment would add its customer without their notes.
    waiting = deque(sorted(plan.having("new"), key=lambda line: isinstance(line.entry, ImportBooking)))
    while waiting:
        before = len(waiting)
        with database.write() as work:
            context, deadline = ToolContext(work, business, _IMPORTER), time.monotonic() + _TRANSACTION_SECONDS
            while waiting and (len(waiting) == before or time.monotonic() < deadline):
                _write(context, waiting.popleft())
            work.commit()
        on_progress(before - len(waiting))
        if waiting:
            time.sleep(_REST_SECONDS)


def _write(context: ToolContext, line: Line) -> None:
    result: object = None
    if isinstance(line.entry, ImportBooking):
        result = import_booking(context, line.entry)
    elif isinstance(line.entry, ImportCustomer):
        result = import_customer(context, line.entry)
    if isinstance(result, Refused):
        line.verdict, line.remark = (
            ("duplicate", "") if result.reason == "already_there" else ("refused", result.message)
        )


def describe(line: Line, business: Business) -> str:
    """A row as it was understood, with the month in words so that a misread date shows."""
    if line.entry is None:
        return line.name
    customer = line.entry.customer
    parts = [customer.name, customer.phone, customer.email]
    if isinstance(booking := line.entry, ImportBooking):
        start = booking.start.astimezone(business.zone)
        staff = f" with {business.staff_name(booking.staff)}" if booking.staff else ""
        parts += [business.service_name(booking.service) + staff, f"{start:%a} {start.day} {start:%b %Y at %H:%M}"]
        parts += [f"{booking.minutes} min" if booking.minutes else None]
        parts += [booking.status.replace("_", "-") if booking.status != "confirmed" else None]
    return ", ".join(filter(None, parts))
