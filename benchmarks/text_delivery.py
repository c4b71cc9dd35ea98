"""Whether confirmations survive a failing carrier and a crashing server, and how soon they leave.

Run: python -m benchmarks.text_delivery [chaos|latency] [--bookings N] [--kills N] [--seed N]
Exits 1 if a target is missed.
"""

import argparse
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zoneinfo import ZoneInfo

import httpx
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.clock import system_clock
from receptionist.simulator import Carrier, Message, Outage, ServerProcess
from receptionist.store.database import Database
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import InboxItem

CONFIRMED_SHARE = 0.99
LATENCY_P95_SECONDS = 1
FAILING_SHARE = 0.3
UNREPORTED_SHARE = 0.5  # a callback would settle most unknown outcomes, and leave the look-up untested
BOOKINGS_PER_SECOND = 5
TIMEOUT_SECONDS = 1
# The same twelve tries as in production, in under a minute.
HURRIED = {
    "RECEPTIONIST_TWILIO_TIMEOUT_SECONDS": str(TIMEOUT_SECONDS),
    "RECEPTIONIST_OUTBOX_LEASE_SECONDS": "4",
    "RECEPTIONIST_OUTBOX_RETRY_SECONDS": "0.005",
}
ZONE = ZoneInfo("America/New_York")
STAFF, STARTS_PER_DAY = 10, 16
AREA_CODES = (202, 212, 312, 415, 617)
WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
BUSINESS = "\n".join(
    [
        f'name = "Willow Hair Studio"\ntimezone = "{ZONE}"\ncountry = "US"',
        "[texts]\nmax_per_day = 100000\n[hours]",
        *(f'{day} = ["9am-5pm"]' for day in WEEK),
        '[[services]]\nid = "haircut"\nname = "Haircut"\nminutes = 30',
        *(f'[[staff]]\nid = "chair{number}"\nname = "Chair {number}"' for number in range(STAFF)),
    ]
)


@dataclass(frozen=True)
class Tally:
    bookings: int
    confirmed: int  # the carrier took a text with the booking's reference, for the right number
    failed_visibly: int  # no text, but a dead row and a note in the inbox
    lost: int  # neither
    repeats: int  # texts beyond the one for each confirmed booking
    false_alarms: int  # staff were told of a failure, though the text went
    unsettled: int
    cut_short: int  # tries that were under way at a kill
    look_ups: int
    requests: Counter[str]

    @property
    def meets_target(self) -> bool:
        return self.confirmed >= CONFIRMED_SHARE * self.bookings and not (self.lost or self.repeats or self.unsettled)


class Rig:
    """The real server, the simulated carrier, and a view of the server's database."""

    def __init__(self, carrier: Carrier, server: ServerProcess, database: Database, http: httpx.Client) -> None:
        self.carrier, self.server, self._database, self._http = carrier, server, database, http
        opening = datetime.now(ZONE).replace(hour=9, minute=0, second=0, microsecond=0)
        self._first_start = opening + timedelta(days=5)  # too far off for a reminder to come due

    def book(self, index: int) -> dict[str, Any]:
        """Repeats the request, under one key, until the server is there to answer."""
        turn, chair = divmod(index, STAFF)
        day, half_hours = divmod(turn, STARTS_PER_DAY)
        body = {
            "service": "haircut",
            "staff": f"chair{chair}",
            "start": (self._first_start + timedelta(days=day, minutes=30 * half_hours)).isoformat(),
            "customer": {"name": "Dana Reed", "phone": phone_of(index)},
        }
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                answer = self._http.post("/api/bookings", json=body, headers={"Idempotency-Key": str(index)})
                if not answer.is_success:
                    raise RuntimeError(f"A booking was refused: {answer.text}")
                return answer.json()
            time.sleep(0.1)
        raise TimeoutError("The server did not come back")

    def texts_for(self, index: int, booking: dict[str, Any]) -> list[Message]:
        return [text for text in self.carrier.texts.sent_to(phone_of(index)) if booking["reference"] in text.body]

    def rows(self, table: Any, *where: Any) -> list[Any]:
        with self._database.read() as work:
            return list(work.session.exec(select(table).where(*where)))

    def confirmations(self, state: str) -> list[OutboxRow]:
        rows = self.rows(OutboxRow, OutboxRow.kind == "text", OutboxRow.state == state)
        return [row for row in rows if row.payload["notice"] == "confirmation"]


def phone_of(index: int) -> str:
    """Neighbours share a number, so that a look-up has another booking's text to mistake for its own."""
    area, line = divmod(index // 2, 100)
    return f"+1{AREA_CODES[area % len(AREA_CODES)]}55501{line:02}"


@contextmanager
def running(settings: dict[str, str]) -> Iterator[Rig]:
    with TemporaryDirectory() as name, Carrier() as carrier:
        folder = Path(name)
        (folder / "business.toml").write_text(BUSINESS)
        url = f"sqlite:///{folder / 'benchmark.db'}"
        own = {"RECEPTIONIST_VOICE_MODE": "gather", "DATABASE_URL": url}
        headers = {"Authorization": f"Bearer {carrier.tunnel.api_token}"}
        with (
            ServerProcess(folder, carrier.environment | own | settings) as server,
            closing(Database(url, system_clock)) as database,
            httpx.Client(base_url=server.url, headers=headers, timeout=30, trust_env=False) as http,
        ):
            carrier.connect(server.url)
            yield Rig(carrier, server, database, http)


def wait_until(holds: Callable[[], bool], seconds: float, every: float) -> None:
    deadline = time.monotonic() + seconds
    while not holds() and time.monotonic() < deadline:
        time.sleep(every)


def kill_at_random(rig: Rig, bookings: int, kills: int, chance: random.Random) -> int:
    """Kills are spread over the texts, not over time, so that each finds the server at work."""
    cut_short = 0
    for attempts in sorted(chance.sample(range(1, bookings), kills)):
        wait_until(lambda attempts=attempts: rig.carrier.texts.attempts >= attempts, 60, every=0.002)
        time.sleep(chance.uniform(0, 0.05))
        rig.server.kill()
        now = datetime.now(UTC)
        cut_short += len(rig.rows(OutboxRow, OutboxRow.state == "pending", col(OutboxRow.lease_until) > now))
        rig.server.start()
    return cut_short


def run_chaos(bookings: int, kills: int, seed: int) -> Tally:
    with running(HURRIED) as rig, ThreadPoolExecutor(1) as pool:
        texts = rig.carrier.texts
        outage = texts.outage = Outage(FAILING_SHARE, TIMEOUT_SECONDS + 0.5, UNREPORTED_SHARE, seed)
        killing = pool.submit(kill_at_random, rig, bookings, kills, random.Random(seed))
        made = [rig.book(index) for index in range(bookings)]
        cut_short = killing.result()
        wait_until(lambda: not rig.confirmations("pending"), 60 + bookings / 5, every=0.5)
        rig.server.stop()

        everyone = {booking.id for booking in rig.rows(Booking)} | {booking["id"] for booking in made}
        confirmed = {booking["id"] for index, booking in enumerate(made) if rig.texts_for(index, booking)}
        noted = {item.booking_id for item in rig.rows(InboxItem, InboxItem.kind == "text_failed")}
        visible = noted & {row.payload["booking_id"] for row in rig.confirmations("dead")}
        return Tally(
            bookings=len(everyone),
            confirmed=len(confirmed),
            failed_visibly=len(visible - confirmed),
            lost=len(everyone - confirmed - visible),
            repeats=len(texts.messages) - len(confirmed),
            false_alarms=len(noted & confirmed),
            unsettled=len(rig.confirmations("pending")),
            cut_short=cut_short,
            look_ups=texts.look_ups,
            requests=outage.counts,
        )


def report_chaos(bookings: int, kills: int, seed: int) -> bool:
    began = time.monotonic()
    tally = run_chaos(bookings, kills, seed)
    total = tally.requests.total()
    print(f"Carrier: {total} requests, {tally.look_ups} of them look-ups; {dict(tally.requests)}")
    print(f"Failed requests: {1 - tally.requests['answered'] / total:.1%}")
    print(f"Kills: {kills}, which cut {tally.cut_short} tries short; {time.monotonic() - began:.0f} s in all")
    print(
        f"Of {tally.bookings} bookings: {tally.confirmed} confirmed, {tally.failed_visibly} failed visibly, "
        f"{tally.lost} lost, {tally.repeats} repeats, {tally.false_alarms} false alarms, {tally.unsettled} unsettled; "
        f"target {'met' if tally.meets_target else 'MISSED'}"
    )
    return tally.meets_target


def report_latency(bookings: int) -> bool:
    """Timed from before the booking request, which is earlier than its commit. The settings are the defaults."""
    with running({}) as rig:
        made = []
        for index in range(bookings):
            asked = datetime.now(UTC)
            made.append((asked, rig.book(index)))
            time.sleep(max(0, 1 / BOOKINGS_PER_SECOND - (datetime.now(UTC) - asked).total_seconds()))
        wait_until(lambda: len(rig.carrier.texts.messages) >= bookings, 60, every=0.1)
        found = [(asked, rig.texts_for(index, booking)) for index, (asked, booking) in enumerate(made)]
    seconds = [(texts[0].created - asked).total_seconds() for asked, texts in found if texts]
    p95 = statistics.quantiles(seconds, n=100, method="inclusive")[94]
    met = len(seconds) == bookings and p95 < LATENCY_P95_SECONDS
    print(
        f"Booking request to carrier: p50 {statistics.median(seconds) * 1000:.0f} ms, p95 {p95 * 1000:.0f} ms, "
        f"slowest {max(seconds) * 1000:.0f} ms, {len(seconds)} of {bookings} texts; target {'met' if met else 'MISSED'}"
    )
    return met


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("chaos", "latency"), help="both, if left out")
    parser.add_argument("--bookings", type=int, help="1000 for chaos and 200 for latency, if left out")
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    is_quick = asked.part == "chaos" or report_latency(asked.bookings or 200)
    is_sure = asked.part == "latency" or report_chaos(asked.bookings or 1000, asked.kills, asked.seed)
    return is_quick and is_sure


if __name__ == "__main__":
    sys.exit(not main())
