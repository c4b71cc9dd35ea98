"""How long the day, the week and a search take with twelve staff and 100,000 bookings. Exits 1 if a p95 reaches 100 ms.

Run: python -m benchmarks.dashboard
"""

import random
import statistics
import sys
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count, islice, product
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient
from sqlalchemy import insert

from benchmarks.calendar_search import DAYS_AHEAD, NOW
from calendar_core.slots import Slot
from calendar_core.tables import Booking, Span
from receptionist.app import build_core, create_app
from receptionist.business import validate_business
from receptionist.clock import ManualClock
from receptionist.settings import Settings
from receptionist.store import accounts
from receptionist.store.database import Database
from receptionist.store.tables import Customer

P95_MS = 100
STAFF = 12
BOOKINGS = 100_000
CUSTOMERS = 20_000
REQUESTS = 100
SYLLABLES = ["an", "bel", "cor", "da", "el", "fin", "go", "har", "is", "jo", "ka", "lee"]
WORDS = ["".join(parts).title() for parts in product(SYLLABLES, repeat=2)]
BUSINESS = validate_business(
    {
        "name": "Benchmark Salon",
        "timezone": "America/New_York",
        "hours": dict.fromkeys(("mon", "tue", "wed", "thu", "fri", "sat"), "9am-6pm"),
        "services": [
            {"id": "cut", "name": "Haircut", "minutes": 30},
            {"id": "dry", "name": "Blowout", "minutes": 45},
            {"id": "dye", "name": "Color", "minutes": 90, "buffer_minutes": 15}
            | {"gap_after_minutes": 30, "gap_minutes": 30},
        ],
        "staff": [{"id": f"staff{number}", "name": WORDS[number]} for number in range(STAFF)],
    }
)


def appointments(chance: random.Random) -> Iterator[Slot]:
    """From `DAYS_AHEAD` back into the past. Everyone has about nine a day."""
    rules = BUSINESS.rules
    for offset in count(DAYS_AHEAD, -1):
        day = rules.local_date(NOW) + timedelta(days=offset)
        for staff, (start, closing) in product(rules.staff, rules.periods(day, rules.open_shifts(day))):
            while True:
                service = rules.services[chance.choice(["cut", "cut", "dry", "dye"])]
                slot = Slot(service.id, staff, start, service.shape)
                if slot.end > closing:
                    break
                yield slot
                start = slot.free_again + timedelta(minutes=chance.choice([0, 0, 0, 15]))


def fill(database: Database, chance: random.Random) -> list[dict]:
    customers = [
        {"id": f"c{n}", "name": " ".join(chance.sample(WORDS, 2)), "phone": f"+1202{5_000_000 + n}", "created_at": NOW}
        for n in range(CUSTOMERS)
    ]
    bookings, spans = [], []
    for number, slot in enumerate(islice(appointments(chance), BOOKINGS)):
        customer = chance.choice(customers)
        bookings.append(
            {"id": f"{number:032x}", "reference": str(100_000 + number), "service": slot.service, "staff": slot.staff}
            | {"start_at": slot.start, "end_at": slot.end, "created_at": NOW, "answers": {}}
            | {key: getattr(slot.shape, key) for key in ("buffer_minutes", "gap_after_minutes", "gap_minutes")}
            | {"name": customer["name"], "customer_id": customer["id"]}
        )
        spans += (
            {"resource": resource, "start_at": start, "end_at": end, "booking_id": bookings[-1]["id"]}
            for resource, start, end in slot.claims()
        )
    with database.write() as work:
        for table, rows in ((Customer, customers), (Booking, bookings), (Span, spans)):
            work.session.connection().execute(insert(table), rows)
        work.commit()
    return bookings


def p95_ms(client: TestClient, urls: list[str]) -> tuple[float, float]:
    """Elapsed and processor time of whole requests. The first compiles templates and is not counted."""
    times, work = [], []
    for url in [urls[0], *urls]:
        began, used = time.perf_counter(), time.process_time()
        response = client.get(url)
        times.append((time.perf_counter() - began) * 1000)
        work.append((time.process_time() - used) * 1000)
        if response.status_code != 200 or 'href="/bookings/0' not in response.text:
            raise SystemExit(f"{url} showed no booking")
    return statistics.quantiles(times[1:], n=20)[-1], statistics.quantiles(work[1:], n=20)[-1]


def day_of(start: datetime) -> str:
    return f"/calendar?day={BUSINESS.rules.local_date(start)}"


def main() -> int:
    chance = random.Random(1)
    with TemporaryDirectory() as folder:
        settings = Settings(_env_file=None, database_url=f"sqlite:///{folder}/dashboard.db", voice_mode="gather")
        core = build_core(settings, ManualClock(NOW), BUSINESS)
        sample = chance.sample(fill(core.database, chance), REQUESTS)
        login = {"name": "owner", "password": "only for this benchmark"}
        accounts.add(core.database, login["name"], login["password"], is_owner=True)
        terms = [
            chance.choice([each["name"], each["name"][:3], each["reference"], f"{int(each['customer_id'][1:]):05}"[1:]])
            for each in sample
        ]
        pages = {
            "day": [day_of(each["start_at"]) for each in sample],
            "week, everyone": [f"{day_of(each['start_at'])}&view=week" for each in sample],
            "week, one person": [f"{day_of(each['start_at'])}&view=week&staff={each['staff']}" for each in sample],
            "search": [f"/search?q={term}" for term in terms],
        }
        with TestClient(create_app(settings, core=core), base_url="https://testserver") as client:
            client.post("/login", data=login)
            results = {name: p95_ms(client, urls) for name, urls in pages.items()}
    for name, (elapsed, work) in results.items():
        print(f"{name}: p95 {elapsed:.1f} ms (processor time {work:.1f} ms)")
    return int(max(elapsed for elapsed, _ in results.values()) >= P95_MS)


if __name__ == "__main__":
    sys.exit(main())
