"""What is really in the database, read through a connection of its own with plain SQL."""

import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from receptionist.business import Business
from receptionist.evals.simulation.promises import Appointment, Change

_BOOKINGS = """
SELECT b.id, reference, status, service, staff, start_at, end_at, revision, coalesce(series_id, visit_id, b.id),
       b.name, source, phone, session_id, seats
FROM booking b LEFT JOIN customer c ON c.id = b.customer_id
"""

Stretch = tuple[datetime, datetime]


@lru_cache(maxsize=4096)
def instant(stored: str) -> datetime:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC)


def stored(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"


def overlap(one: Stretch, other: Stretch) -> bool:
    return one[0] < other[1] and other[0] < one[1]


class Ledger:
    def __init__(self, connection: sqlite3.Connection, business: Business) -> None:
        self.business = business
        self.services = {each.id: each for each in map(business.service, business.rules.services) if each}
        self.bookings: dict[str, Appointment] = {}
        self._connection = connection
        self._rows: set[tuple[Any, ...]] = set()
        self._seen = dict.fromkeys(("turn", "event"), 0)

    def rows(self, query: str, *values: object) -> list[Any]:
        return self._connection.execute(query, values).fetchall()

    def has(self, rows: str, *values: object) -> bool:
        return bool(self.rows(f"SELECT 1 FROM {rows} LIMIT 1", *values))  # noqa: S608

    def new_rows(self, table: str, columns: str) -> list[Any]:
        rows = self.rows(f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? ORDER BY 1", self._seen[table])  # noqa: S608
        self._seen[table] = rows[-1][0] if rows else self._seen[table]
        return [row[1:] for row in rows]

    def changes(self) -> list[Change]:
        """Since it was last asked, earliest appointment first."""
        rows = set(self.rows(_BOOKINGS))
        changed, self._rows = rows - self._rows, rows
        found = []
        for row in sorted(changed, key=lambda row: (row[5], row[0])):
            after = Appointment._make((*row[:5], instant(row[5]), instant(row[6]), *row[7:]))
            found.append(Change(self.bookings.get(after.id), after))
            self.bookings[after.id] = after
        return found

    def has_lost_a_booking(self) -> bool:
        return len(self._rows) != len(self.bookings)

    def live(self) -> list[Appointment]:
        return [booking for booking in self.bookings.values() if booking.is_live]

    def wall(self, moment: datetime) -> datetime:
        return moment.astimezone(self.business.zone)

    def whole_time(self, booking: Appointment) -> Stretch:
        return booking.start, booking.end + timedelta(minutes=self.services[booking.service].buffer_minutes)

    def working_time(self, booking: Appointment) -> Iterator[Stretch]:
        """From the business file, not from the spans that the calendar wrote."""
        service, (start, end) = self.services[booking.service], self.whole_time(booking)
        start -= self._travel_before(booking) if service.travel_minutes else timedelta()
        if service.gap_minutes:
            pause = booking.start + timedelta(minutes=service.gap_after_minutes or 0)
            yield start, pause
            start = pause + timedelta(minutes=service.gap_minutes)
        yield start, end

    def is_blocked(self, staff: str, stretch: Stretch) -> bool:
        return self.has("block WHERE resource = ? AND end_at > ? AND start_at < ?", staff, *map(stored, stretch))

    def _travel_before(self, booking: Appointment) -> timedelta:
        """A later part of a visit needs none."""
        is_there = self.has("booking WHERE id = ? AND visit_id IS NOT NULL AND travel_minutes = 0", booking.id)
        return timedelta(minutes=0 if is_there else self.services[booking.service].travel_minutes)
