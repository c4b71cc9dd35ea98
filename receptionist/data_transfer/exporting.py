"""CSV that a spreadsheet opens safely, and that the import reads back."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

from sqlalchemy import tuple_
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.data_transfer.files import FORMULA_STARTS
from receptionist.data_transfer.pacing import paced
from receptionist.store.database import Database
from receptionist.store.tables import Customer

_PAGE = 500  # read at a time, since a long read can hold up SQLite's writers


def customers_csv(database: Database) -> bytes:
    people = sorted(_customers(database), key=lambda row: (row[0] or "").casefold())
    return _csv(("name", "phone", "email", "notes"), people)


def bookings_csv(database: Database, business: Business) -> bytes:
    header = "name phone email service staff date time minutes status notes reference source seats".split()  # noqa: SIM905
    header += ["price", "job address"]
    return _csv(header, _bookings(database, business))


def _customers(database: Database) -> Iterator[Sequence[str | None]]:
    query = select(Customer).order_by(col(Customer.id)).limit(_PAGE)
    after = ""
    while True:
        with database.read() as work:
            page = work.session.exec(query.where(Customer.id > after)).all()
        if not page:
            return
        yield from ((each.name, each.phone, each.email, each.notes) for each in paced(page))
        after = page[-1].id


def _bookings(database: Database, business: Business) -> Iterator[Sequence[str | None]]:
    order = (col(Booking.start_at), col(Booking.id))
    everything = (
        select(Booking, Customer.phone, Customer.email)
        .outerjoin(Customer, col(Customer.id) == Booking.customer_id)
        .order_by(*order)
        .limit(_PAGE)
    )
    query = everything
    while True:
        with database.read() as work:
            page = work.session.exec(query).all()
        if not page:
            return
        for booking, phone, email in page:
            start = booking.start_at.astimezone(business.zone)
            happens_twice = start.replace(fold=0).utcoffset() != start.replace(fold=1).utcoffset()
            yield (
                *(booking.name, phone, email),
                *(business.service_name(booking.service), business.staff_name(booking.staff)),
                *(f"{start:%Y-%m-%d}", f"{start:%H:%M:%S%z}" if happens_twice else f"{start:%H:%M}"),
                str((booking.end_at - booking.start_at) // timedelta(minutes=1)),
                *(booking.status, booking.notes, booking.reference, booking.source),
                str(booking.seats) if booking.session_id else None,
                *(booking.price, booking.address),
            )
        query = everything.where(tuple_(*order) > (page[-1][0].start_at, page[-1][0].id))


def _csv(header: Sequence[str], rows: Iterable[Sequence[str | None]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    writer.writerows([_inert(cell or "") for cell in row] for row in paced(rows))
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read accents


def _inert(cell: str) -> str:
    cell = cell.strip()
    return f"'{cell}" if cell.startswith((*FORMULA_STARTS, "'")) else cell
