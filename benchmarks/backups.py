"""How long callers' writes wait while a backup, an erasure or the expiry of transcripts runs in the same process.

python -m benchmarks.backups [--conversations N] [--url EMPTY_POSTGRES_DATABASE]
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sqlalchemy import insert

from calendar_core.tables import new_id
from receptionist.clock import system_clock
from receptionist.store import backups, erasure, limits
from receptionist.store.customer_history import history_of
from receptionist.store.database import Database
from receptionist.store.retention import clear_out
from receptionist.store.schema import migrate
from receptionist.store.tables import Conversation, Customer, TurnRecord

TURNS = 8
WORDS = "That's a haircut with Maria, on Tuesday, January 19 at 3:00 PM, for Jane Doe. Shall I book it? " * 2


def fill(database, conversations):
    """A tenth of them are old enough to expire."""
    for first in range(0, conversations, 100):
        with database.write() as work:
            when = work.now - timedelta(days=100 if first < conversations / 10 else 1)
            calls = [Conversation(channel="voice", started_at=when, updated_at=when) for _ in range(100)]
            calls[0].phone = "+12025550134"
            said = {"caller_text": WORDS, "reply_text": WORDS, "reply": {"parts": [WORDS]}, "created_at": when}
            turns = [
                said
                | {"conversation_id": call.id, "number": n, "request_key": new_id(), "tool_calls": [], "timing": {}}
                for call in calls
                for n in range(TURNS)
            ]
            work.session.add_all(calls)
            work.session.flush()
            work.session.connection().execute(insert(TurnRecord), turns)
            work.commit()


def erase(database, folder):
    """Of a customer who is in every hundredth conversation."""
    customer = Customer(name="Zelda Quill", phone="+12025550134", created_at=system_clock())
    with database.read() as work:
        history_of(work, customer)  # for the page that asks first
    with database.write() as work:
        work.session.add(customer)
        work.session.flush()
        erasure.begin(work, customer, [], [])
        work.commit()
    erasure.finish(database, folder)


def report(name, database, job):
    waits, began = [], time.perf_counter()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(job)
        while not running.done():
            start = time.perf_counter()
            with database.write() as work:
                limits.spend(work, "benchmark", 1, timedelta(days=1))
                work.commit()
            waits.append(1000 * (time.perf_counter() - start))
            time.sleep(0.05)
        running.result()
    took = time.perf_counter() - began
    print(f"{name}: {took:.1f} s, {len(waits)} writes, median {median(waits):.0f} ms, longest {max(waits):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=10_000)
    parser.add_argument("--url")
    options = parser.parse_args()
    with (
        TemporaryDirectory() as folder,
        closing(Database(options.url or f"sqlite:///{folder}/live.db", system_clock)) as database,
    ):
        migrate(database)
        fill(database, options.conversations)
        backup = Path(folder) / "backup.db"
        report("Nothing else", database, lambda: time.sleep(2))
        report("A backup", database, lambda: backups.back_up(database, backup))
        report("An erasure", database, lambda: erase(database, Path(folder)))
        report("Expiry", database, lambda: clear_out(database, 90))
        print(f"The backup has {backup.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
