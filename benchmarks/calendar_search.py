"""How long finding the next three slots takes with 20 staff. Exits 1 if a target is missed.

Run: python -m benchmarks.calendar_search [URL of an empty database; SQLite by default]
"""

import random
import statistics
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from sqlalchemy import delete, insert, text

from calendar_core.constraints import DayRange, Days
from calendar_core.diary import Diary
from calendar_core.rules import Rules, Service, Shape, Shift, Staff
from calendar_core.slots import Want
from calendar_core.tables import Booking, Span
from receptionist.clock import ManualClock
from receptionist.store.database import Database
from receptionist.store.schema import migrate

P95_MS = 50
GROWTH = 2
SEARCHES = 200
DAYS_AHEAD = 45
NOW = datetime(2027, 1, 13, 12, tzinfo=UTC)
RULES = Rules(
    ZoneInfo("America/New_York"),
    dict.fromkeys(range(6), (Shift(9 * 60, 17 * 60),)),
    {"cut": Service("cut", Shape(30)), "color": Service("color", Shape(90, 0, 30, 30))},
    {f"staff{number}": Staff(f"staff{number}") for number in range(20)},
)


def appointments(full_days: int) -> Iterator[tuple[str, datetime]]:
    """Hours, from `DAYS_AHEAD` back into the past. Four in five are taken, and all of the next `full_days`."""
    chance = random.Random(1)
    for offset in count(DAYS_AHEAD, -1):
        day = RULES.local_date(NOW) + timedelta(days=offset)
        for hour in range(9, 17) if RULES.open_shifts(day) else ():
            for staff in RULES.staff:
                if chance.random() < 0.8 or 0 <= offset < full_days:
                    yield staff, RULES.instant(day, hour * 60)


def fill(database: Database, size: int, full_days: int) -> None:
    bookings, spans = [], []
    for number, (staff, start) in enumerate(islice(appointments(full_days), size)):
        times = {"start_at": start, "end_at": start + timedelta(hours=1)}
        same = {"service": "cut", "name": "Pat Lee", "answers": {}, "created_at": NOW}
        bookings.append({"id": str(number), "reference": str(number), "staff": staff, **times, **same})
        spans.append({"resource": staff, "booking_id": str(number), **times})
    with database.write() as work:
        connection = work.session.connection()
        connection.execute(delete(Span))
        connection.execute(delete(Booking))
        connection.execute(insert(Booking), bookings)
        connection.execute(insert(Span), spans)
        connection.execute(text("ANALYZE" if database.is_postgres else "SELECT 1"))
        work.commit()


def p95_ms(database: Database, from_today: bool) -> float:
    """A mix of one service or two, with anyone or one person. Each search has a new transaction and no cache."""
    chance = random.Random(2)
    times = []
    for _ in range(SEARCHES):
        staff = chance.choice([(), (chance.choice(list(RULES.staff)),)])
        wants = [Want(service, staff) for service in chance.choice([["cut"], ["color"], ["cut", "color"]])]
        first = RULES.local_date(NOW) + timedelta(days=0 if from_today else chance.randrange(30))
        began = time.perf_counter()
        with database.read() as work:
            found = Diary(work.session, RULES, NOW).availability().earliest(wants, Days((DayRange(first, None),)))
        times.append((time.perf_counter() - began) * 1000)
        if len(found) != 3:
            raise SystemExit("a search did not find three slots")
    return statistics.quantiles(times, n=20)[-1]


def main() -> int:
    results = []
    with TemporaryDirectory() as folder:
        database = Database(sys.argv[1] if sys.argv[1:] else f"sqlite:///{folder}/calendar.db", ManualClock(NOW))
        migrate(database)
        with database.read() as work:
            if work.session.connection().scalar(text("SELECT count(*) FROM booking")):
                raise SystemExit("This database has bookings, which the benchmark would delete. Give an empty one.")
        for size, full_days in ((10_000, 0), (100_000, 0), (100_000, 14)):
            fill(database, size, full_days)
            results.append(p95_ms(database, from_today=full_days > 0))
            print(f"{size:>7,} bookings, next {full_days:>2} days full: p95 {results[-1]:.1f} ms", flush=True)
        database.close()
    small, large, full = results
    print(f"ten times the bookings take {large / small:.2f} times as long")
    return int(max(large, full) >= P95_MS or large > GROWTH * small)


if __name__ == "__main__":
    sys.exit(main())
