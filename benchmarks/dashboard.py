"""How long the day view and a search take with 100,000 bookings and 20 staff. Exits 1 if p95 reaches 100 ms.

Run: python benchmarks/dashboard.py
"""

import random
import statistics
import sys
import time
from datetime import timedelta
from itertools import islice, product
from tempfile import TemporaryDirectory

from calendar_search import NOW, RULES, appointments
from fastapi.testclient import TestClient
from sqlalchemy import insert

from calendar_core.tables import Booking
from receptionist.app import build_core, create_app
from receptionist.business import validate_business
from receptionist.clock import ManualClock
from receptionist.settings import Settings
from receptionist.store import accounts
from receptionist.store.database import Database
from receptionist.store.tables import Customer

P95_MS = 100
BOOKINGS = 100_000
CUSTOMERS = 20_000
REQUESTS = 100
SYLLABLES = ["an", "bel", "cor", "da", "el", "fin", "go", "har", "is", "jo", "ka", "lee"]
WORDS = ["".join(parts).title() for parts in product(SYLLABLES, repeat=2)]
BUSINESS = {
    "name": "Benchmark Salon",
    "timezone": RULES.zone.key,
    "hours": dict.fromkeys(("mon", "tue", "wed", "thu", "fri", "sat"), "9am-5pm"),
    "services": [{"id": "cut", "name": "Haircut", "minutes": 60}],
    "staff": [{"id": staff, "name": staff.title()} for staff in RULES.staff],
}


def fill(database: Database, chance: random.Random) -> list[dict]:
    customers = [
        {"id": f"c{n}", "name": " ".join(chance.sample(WORDS, 2)), "phone": f"+1202{5_000_000 + n}", "created_at": NOW}
        for n in range(CUSTOMERS)
    ]
    bookings = []
    for number, (staff, start) in enumerate(islice(appointments(0), BOOKINGS)):
        customer = chance.choice(customers)
        bookings.append(
            {"id": str(number), "reference": str(100_000 + number), "service": "cut", "staff": staff, "answers": {}}
            | {"start_at": start, "end_at": start + timedelta(hours=1), "created_at": NOW}
            | {"name": customer["name"], "customer_id": customer["id"]}
        )
    with database.write() as work:
        work.session.connection().execute(insert(Customer), customers)
        work.session.connection().execute(insert(Booking), bookings)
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
        if response.status_code != 200 or 'href="/bookings/' not in response.text.replace("/bookings/new", ""):
            raise SystemExit(f"{url} showed no booking")
    return statistics.quantiles(times[1:], n=20)[-1], statistics.quantiles(work[1:], n=20)[-1]


def main() -> int:
    chance = random.Random(1)
    with TemporaryDirectory() as folder:
        settings = Settings(_env_file=None, database_url=f"sqlite:///{folder}/dashboard.db", voice_mode="gather")
        core = build_core(settings, ManualClock(NOW), validate_business(BUSINESS))
        sample = chance.sample(fill(core.database, chance), REQUESTS)
        login = {"name": "owner", "password": "only for this benchmark"}
        accounts.add(core.database, login["name"], login["password"], is_owner=True)
        days = [f"/calendar?day={RULES.local_date(each['start_at'])}" for each in sample]
        terms = [
            chance.choice([each["name"], each["name"][:3], each["reference"], f"{int(each['customer_id'][1:]):05}"[1:]])
            for each in sample
        ]
        with TestClient(create_app(settings, core=core), base_url="https://testserver") as client:
            client.post("/login", data=login)
            results = {"day view": p95_ms(client, days), "search": p95_ms(client, [f"/search?q={t}" for t in terms])}
    for name, (elapsed, work) in results.items():
        print(f"{name}: p95 {elapsed:.1f} ms (processor time {work:.1f} ms)")
    return int(max(elapsed for elapsed, _ in results.values()) >= P95_MS)


if __name__ == "__main__":
    sys.exit(main())
