"""Writing many bookings at once, whose slots have been worked out already. The guard still refuses any overlap."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, select
from sqlalchemy.exc import IntegrityError
from sqlmodel import col

from calendar_core.diary import placed, refusal_for
from calendar_core.rules import Rules
from calendar_core.slots import Slot
from calendar_core.tables import Booking, Span

TAKING_NO_TIME = ("cancelled", "no_show")


@dataclass(frozen=True)
class Adopted:
    slot: Slot
    values: Mapping[str, Any]  # the booking's other columns, with its id and status among them


def adopt(connection: Connection, rules: Rules, bookings: Sequence[Adopted]) -> set[str]:
    """Call it after `Diary.begin_write`. Returns the ids of those that were left out because their time is taken."""
    if not bookings:
        return set()
    rows = [
        {**placed(each.slot), **each.values, "reference": reference}
        | {"length_is_set": each.slot.shape != rules.usual_shape(each.slot.service, each.slot.staff)}
        for each, reference in zip(bookings, _references(connection, len(bookings)), strict=True)
    ]
    spans = [
        {"resource": resource, "start_at": start, "end_at": end, "booking_id": each.values["id"]}
        for each in bookings
        if each.values["status"] not in TAKING_NO_TIME
        for resource, start, end in each.slot.claims()
    ]
    try:
        with connection.begin_nested():
            connection.execute(insert(Booking), rows)
            if spans:
                connection.execute(insert(Span), spans)
    except IntegrityError as error:
        refusal_for(error)
        if len(bookings) == 1:
            return {bookings[0].values["id"]}
        half = len(bookings) // 2
        return adopt(connection, rules, bookings[:half]) | adopt(connection, rules, bookings[half:])
    return set()


def _references(connection: Connection, count: int) -> list[str]:
    """Six digits each, shared with no other booking."""
    found: set[str] = set()
    while len(found) < count:
        tried = {str(100_000 + secrets.randbelow(900_000)) for _ in range(count - len(found))}
        used = select(col(Booking.reference)).where(col(Booking.reference).in_(tried))
        found |= tried - set(connection.scalars(used))
    return list(found)
