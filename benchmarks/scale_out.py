"""Three processes on PostgreSQL behind nginx, under many gather calls at a human pace.

python -m benchmarks.scale_out [--calls 200] [--seconds 90] [--faults]

Every call books. With --faults, one process is killed a third of the way through, and PostgreSQL at two thirds.
"""

import argparse
import asyncio
import itertools
import random
import ssl
import statistics
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element, fromstring

import aiohttp
import psutil
import psycopg

from benchmarks.scale_rig import Cluster, nginx
from receptionist.language.phrasing import Words
from receptionist.notifications.sms import TEXT_STATUS_PATH
from receptionist.simulator import Carrier, ServerProcess
from receptionist.simulator.tunnel import WEBHOOK_TIMEOUT_SECONDS, new_sid

TARGET_P95_SECONDS = 0.3
WORDS_A_SECOND = 160 / 60
PAUSE_SECONDS = 1.0  # the silence by which Twilio knows that the caller has finished
RAMP_SECONDS = 30  # about one call, so that the lines do not march in step
MOST_TURNS = 10
LEASE_SECONDS = 8
STAFF = ("Anna", "Boris", "Carla", "Derek", "Elena", "Felix", "Greta", "Hugo", "Irene", "Jonas")
OVERLAPS = """SELECT count(*) FROM booking a JOIN booking b ON a.id < b.id AND a.staff = b.staff
    AND a.start_at < b.end_at AND b.start_at < a.end_at WHERE a.status <> 'cancelled' AND b.status <> 'cancelled'"""
BOOKED = "SELECT phone FROM booking JOIN customer ON customer.id = customer_id WHERE status = 'confirmed'"
UNSENT = "SELECT count(*) FROM outbox WHERE state = 'pending' AND due_at < now() + interval '1 hour'"


def business_file() -> str:
    salon = (files("receptionist") / "templates" / "sample.toml").read_text(encoding="utf-8")
    staff = "".join(f'[[staff]]\nid = "{name.lower()}"\nname = "{name}"\n' for name in STAFF)
    return f"{salon.replace('# transfer_to =', 'transfer_to =')}\n{staff}\n[texts]\nmax_per_day = 100000\n"


class Callers:
    def __init__(self, carrier: Carrier, address: str, certificate: Path) -> None:
        self.timings: defaultdict[str, list[float]] = defaultdict(list)  # by webhook, while all lines are busy
        self.is_measuring = False
        self.endings: Counter[str] = Counter()
        self.told_of_a_booking: set[str] = set()
        self.said_yes: set[str] = set()
        self._carrier, self._address = carrier, address
        self._trust = ssl.create_default_context(cafile=certificate)
        self._numbers = itertools.count(2_000_000)
        self._random = random.Random(0)

    async def keep_calling(self, delay_seconds: float, until: float) -> None:
        await asyncio.sleep(delay_seconds)
        while time.monotonic() < until:
            timeout = aiohttp.ClientTimeout(WEBHOOK_TIMEOUT_SECONDS)
            async with aiohttp.ClientSession(timeout=timeout, raise_for_status=True) as http:
                try:
                    self.endings.update([await self._call(http)])
                except (aiohttp.ClientError, TimeoutError) as error:
                    self.endings[f"FAILED: {type(error).__name__}"] += 1
                    await asyncio.sleep(PAUSE_SECONDS)

    async def report_deliveries(self, until: float) -> None:
        """Twilio's two status callbacks for each text are part of the load."""
        messages, reported = self._carrier.texts.messages, 0
        async with aiohttp.ClientSession(raise_for_status=True) as http:
            while time.monotonic() < until:
                await asyncio.sleep(0.05)
                for message in messages[reported:]:
                    reported += 1
                    for status in ("sent", "delivered"):
                        fields = {"MessageSid": message.sid, "MessageStatus": status}
                        with suppress(aiohttp.ClientError):  # Twilio does not try again
                            await self._post(http, message.callback or "", fields)

    async def _call(self, http: aiohttp.ClientSession) -> str:
        phone, public = f"+1415{next(self._numbers)}", self._carrier.tunnel.public_url
        fields = {"CallSid": new_sid("CA"), "From": phone, "CallStatus": "in-progress"}
        twiml, ending = await self._post(http, public + "/twilio/voice", fields), "FAILED: went round in circles"
        for _ in range(MOST_TURNS):
            heard = " ".join("".join(say.itertext()) for say in twiml.iter("Say"))
            if "You're booked" in heard:
                self.told_of_a_booking.add(phone)
            if (gather := twiml.find("Gather")) is None:
                await asyncio.sleep(len(heard.split()) / WORDS_A_SECOND)
                ending = "booked" if phone in self.told_of_a_booking else "FAILED: ended with no booking"
                if Words("spoken", "US")("trouble") in heard:
                    ending = "apology and transfer" if twiml.find("Dial") is not None else "FAILED: stranded"
                break
            answer = self._answer(phone, heard, gather)
            await asyncio.sleep(len(f"{heard} {answer}".split()) / WORDS_A_SECOND + PAUSE_SECONDS)
            twiml = await self._post(http, gather.attrib["action"], fields | {"SpeechResult": answer})
        await self._post(http, public + "/twilio/status", fields | {"CallStatus": "completed"})
        return ending

    def _answer(self, phone: str, heard: str, gather: Element) -> str:
        if phone in self.told_of_a_booking:
            return "No, that's all, thank you."
        if gather.get("hints", "").startswith("yes,no"):
            self.said_yes.add(phone)
            return "Yes, that's right."
        if "name" in heard:
            return "Dana Reed."
        if "I have " in heard and "nothing" not in heard:
            return "The first one, please."
        days = [date.today() + timedelta(ahead) for ahead in range(4, 60)]  # noqa: DTZ011 - any zone will do
        day = self._random.choice([day for day in days if day.weekday() < 5])
        hour = self._random.choice(["9 am", "10 am", "11 am", "1 pm", "2 pm", "3 pm", "4 pm", "5 pm"])
        return f"I'd like a haircut with {self._random.choice(STAFF)} on {day:%B} {day.day} at {hour}."

    async def _post(self, http: aiohttp.ClientSession, url: str, fields: dict[str, str]) -> Element:
        path = url.removeprefix(self._carrier.tunnel.public_url)
        headers, began = {"X-Twilio-Signature": self._carrier.account.sign(url, fields)}, time.monotonic()
        try:
            async with http.post(self._address + path, data=fields, headers=headers, ssl=self._trust) as response:
                return fromstring(await response.read() or "<Empty/>")  # noqa: S314 - from our own server
        finally:
            if self.is_measuring:
                self.timings[path.partition("?")[0]].append(time.monotonic() - began)


def cpu_seconds(servers: list[ServerProcess]) -> float:
    return sum(sum(psutil.Process(server.pid).cpu_times()[:2]) for server in servers if server.pid)


async def load(callers: Callers, servers: list[ServerProcess], cluster: Cluster, options: argparse.Namespace) -> None:
    until = time.monotonic() + RAMP_SECONDS + options.seconds
    lines = [callers.keep_calling(RAMP_SECONDS * line / options.calls, until) for line in range(options.calls)]
    calling = asyncio.gather(*lines, callers.report_deliveries(until))
    await asyncio.sleep(RAMP_SECONDS)
    callers.is_measuring, theirs, ours = True, cpu_seconds(servers), time.process_time()
    if options.faults:
        await asyncio.sleep(options.seconds / 3)
        await asyncio.to_thread(servers[0].kill)
        await asyncio.sleep(options.seconds / 3)
        began = time.monotonic()
        await asyncio.to_thread(cluster.crash)
        await asyncio.sleep(options.down_seconds)
        await asyncio.to_thread(cluster.start)
        print(f"One process was killed, and PostgreSQL was away for {time.monotonic() - began:.1f} s.")
    await asyncio.sleep(until - time.monotonic())
    callers.is_measuring = False
    if not options.faults:
        each = (cpu_seconds(servers) - theirs) / sum(map(len, callers.timings.values()))
        print(f"The servers' CPU for each webhook, with its share of the outbox: {each * 1000:.1f} ms")
    print(f"The load generator used {(time.process_time() - ours) / options.seconds:.0%} of a core.")
    await calling


def report_times(callers: Callers, seconds: float) -> float:
    # The reports on texts are quick and nobody waits for them, so they must not flatter the total.
    every = [each for path, times in callers.timings.items() if path != TEXT_STATUS_PATH for each in times]
    for name, times in [*sorted(callers.timings.items()), ("all of calls", every)]:
        cuts = statistics.quantiles(times, n=100, method="inclusive")
        figures = f"p50 {cuts[49] * 1000:.0f}, p95 {cuts[94] * 1000:.0f}, p99 {cuts[98] * 1000:.0f}"
        print(f"{name:20} {len(times):5} ({len(times) / seconds:4.1f}/s)  {figures}, most {max(times) * 1000:.0f} ms")
    return cuts[94]


def broken_promises(callers: Callers, carrier: Carrier, cluster: Cluster) -> dict[str, int]:
    with psycopg.connect(cluster.url, autocommit=True) as connection:
        deadline = time.monotonic() + 10 * LEASE_SECONDS
        while connection.execute(UNSENT).fetchall()[0][0] and time.monotonic() < deadline:
            time.sleep(0.5)
        booked = Counter(phone for (phone,) in connection.execute(BOOKED))
        overlaps = connection.execute(OVERLAPS).fetchall()[0][0]
    texts = Counter(message.to for message in carrier.texts.messages)
    untold = len(booked.keys() - callers.told_of_a_booking)
    print(f"{booked.total()} bookings and {texts.total()} texts. Booked, but told only by text: {untold}.")
    return {
        "told of a booking that does not exist": len(callers.told_of_a_booking - booked.keys()),
        "booked with no yes": len(booked.keys() - callers.said_yes),
        "booked twice": sum(count > 1 for count in booked.values()),
        "texts lost": (booked - texts).total(),
        "texts too many": (texts - booked).total(),
        "overlaps": overlaps,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=200, help="at once")
    parser.add_argument("--seconds", type=float, default=90, help="measured, once all lines are busy")
    parser.add_argument("--faults", action="store_true")
    parser.add_argument("--down-seconds", type=float, default=4, help="how long PostgreSQL stays down")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        (folder / "business.toml").write_text(business_file(), encoding="utf-8")
        cluster, carrier = stack.enter_context(Cluster(folder / "postgres")), stack.enter_context(Carrier())
        carrier.texts.reports_by_itself = False
        settings = carrier.environment | {
            "DATABASE_URL": cluster.url,
            "RECEPTIONIST_VOICE_MODE": "gather",
            "RECEPTIONIST_OUTBOX_LEASE_SECONDS": str(LEASE_SECONDS),
            "RECEPTIONIST_TWILIO_TIMEOUT_SECONDS": str(LEASE_SECONDS / 3),
        }
        servers = [ServerProcess(folder, settings) for _ in range(3)]
        for server in servers:
            stack.callback(server.stop)
        with ThreadPoolExecutor() as pool:
            list(pool.map(ServerProcess.start, servers))  # all at once, on an empty database
        callers = Callers(carrier, *stack.enter_context(nginx(folder / "nginx", [each.port for each in servers])))
        asyncio.run(load(callers, servers, cluster, options))
        p95 = report_times(callers, options.seconds)
        broken = broken_promises(callers, carrier, cluster)
    print("Calls:", dict(callers.endings))
    print("Broken promises:", broken)
    allowed = {"booked", "apology and transfer"} if options.faults else {"booked"}
    if any(broken.values()) or not callers.endings["booked"] or callers.endings.keys() - allowed:
        sys.exit("FAILED: a call went wrong or a promise was broken.")
    if not options.faults and p95 >= TARGET_P95_SECONDS:
        sys.exit(f"FAILED: the p95 is not under {TARGET_P95_SECONDS * 1000:.0f} ms.")


if __name__ == "__main__":
    main()
