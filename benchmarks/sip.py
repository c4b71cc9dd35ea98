"""The SIP line on loopback, with the real models: python -m benchmarks.sip

`soak` has SIPp make 200 calls over a lossy line, and looks for what they leave behind. It needs Debian's sip-tester.
`replies` has the same words said over SIP and over Twilio's WebSocket to one server, in turn, and times the replies.
"""

import argparse
import random
import re
import select
import socket
import sqlite3
import statistics
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.calls import report, sipp
from benchmarks.calls.callers import SALON_TIME, all_callers
from benchmarks.calls.clips import VOICES, clip
from receptionist.simulator import Carrier, ServerProcess
from receptionist.simulator.call_audio import CallAudio
from receptionist.simulator.sip_trunk import SipTrunk
from receptionist.speech.codec import SAMPLE_RATE, decode_mulaw, silence

LOST_SHARE = 0.02
AT_ONCE = 16
BOOKS_EVERY = 10  # the other callers hang up at some point of the greeting, the reply or the read-back
SETTLE_SECONDS = 45  # longer than SIP's repeats, and than a dead stream is waited for


@dataclass(frozen=True)
class Bench:
    folder: Path
    carrier: Carrier
    trunk: SipTrunk
    server: ServerProcess
    process: psutil.Process

    def count(self, query: str) -> int:
        with closing(sqlite3.connect(self.folder / "data" / "receptionist.db", timeout=30)) as database:
            return database.execute(f"SELECT count(*) FROM {query}").fetchone()[0]  # noqa: S608

    def metric(self, name: str) -> float:
        headers = {"Authorization": f"Bearer {self.carrier.tunnel.api_token}"}
        page = httpx.get(f"{self.server.url}/metrics", headers=headers, trust_env=False, timeout=60).text
        return sum(float(line.split()[-1]) for line in page.splitlines() if line.startswith(f"receptionist_{name}"))

    def held(self) -> Counter[str]:
        """Of what the stack takes for each call. Python's own pools of threads and connections only fill up."""
        names = [Path(f"/proc/{self.process.pid}/task/{each.id}/comm").read_text() for each in self.process.threads()]
        return Counter(
            {
                "UDP sockets": len(self.process.net_connections("udp")),
                "audio threads": sum(name.startswith("aumem") for name in names),
            }
        )


class LossyNetwork:
    """Stands between SIPp and the server, and loses a share of the packets: SIP both ways, and the callers' RTP."""

    def __init__(self, server: tuple[str, int]) -> None:
        self.sent: Counter[str] = Counter()
        self.lost: Counter[str] = Counter()
        self._chance = random.Random(22)
        self._server = server
        self._caller: tuple[str, int] | None = None
        self._sip = self._bound()
        self.port = self._sip.getsockname()[1]
        self._relays: dict[int, socket.socket] = {}  # by the server's RTP port
        self._targets: dict[socket.socket, int] = {}
        self._is_open = True
        self._thread = threading.Thread(target=self._carry)
        self._thread.start()

    def close(self) -> None:
        self._is_open = False
        self._thread.join()
        for each in (self._sip, *self._targets):
            each.close()

    def _bound(self) -> socket.socket:
        bound = socket.socket(type=socket.SOCK_DGRAM)
        bound.bind(("127.0.0.1", 0))
        return bound

    def _carry(self) -> None:
        while self._is_open:
            for ready in select.select([self._sip, *self._targets], [], [], 0.1)[0]:
                packet, source = ready.recvfrom(4096)
                kind = "SIP" if ready is self._sip else "RTP"
                self.sent[kind] += 1
                if self._chance.random() < LOST_SHARE:
                    self.lost[kind] += 1
                elif kind == "RTP":
                    ready.sendto(packet, ("127.0.0.1", self._targets[ready]))
                elif source != self._server:
                    self._caller = source
                    ready.sendto(packet, self._server)
                elif self._caller:
                    ready.sendto(re.sub(rb"(?<=m=audio )\d+", self._relay_for, packet), self._caller)

    def _relay_for(self, server_port: re.Match[bytes]) -> bytes:
        """Both ports have five digits, so the message keeps its length."""
        if (port := int(server_port[0])) not in self._relays:
            self._relays[port] = self._bound()
            self._targets[self._relays[port]] = port
        return b"%d" % self._relays[port].getsockname()[1]


def soak(bench: Bench, calls: int, verbose: bool) -> bool:
    wishes, rows, chance = all_callers()[: max(calls // BOOKS_EVERY, 1) + 4], [], random.Random(2)
    for index, caller in enumerate(wishes):
        words = f"I'd like to book a haircut on {caller.date_words} at ten in the morning. My name is {caller.name}."
        wish, yes = clip(words, VOICES[0]), clip("Yes, that is right.", VOICES[0])
        recording = silence(1) + wish + silence(17.5 - len(wish) / SAMPLE_RATE) + yes + silence(10)
        (bench.folder / f"{index}.ulaw").write_bytes(recording)
    for number in range(calls):
        is_booking = number % BOOKS_EVERY == 0
        seconds = 23 if is_booking else chance.choice((0.05, 0.3, 0.5, 1, 1, 2, 2, 12))
        wish = number // BOOKS_EVERY if is_booking else len(wishes) - 1 - number % 4
        rows.append(f"+1415555{number:04};{wish};{round(seconds * 1000)}")

    before, memory = bench.held(), []
    with closing(LossyNetwork(bench.trunk.server)) as network:
        steps = [sipp.play([f"{index}.ulaw" for index in range(len(wishes))]), sipp.HANG_UP]
        options = ["-l", str(AT_ONCE), "-r", "2", "-default_behaviors", "bye"]
        callers = sipp.start_calls(bench.folder, network.port, "desk", rows, steps, *options)
        while callers.poll() is None:
            memory.append(bench.process.memory_info().rss / 1e6)
            time.sleep(1)
        deadline = time.monotonic() + SETTLE_SECONDS
        while (bench.metric("sip_live_calls") or bench.held() != before) and time.monotonic() < deadline:
            time.sleep(1)
    summary = (bench.folder / "sipp.log").read_text()
    succeeded = int(re.findall(r"Successful call +\| +\d+ +\| +(\d+)", summary)[-1])
    for kind, sent in network.sent.items():
        print(f"  {kind} packets lost: {network.lost[kind]} of {sent}")
    print(f"  conversations: {bench.count('conversation')}; bookings: {bench.count('booking')}")
    print(f"  callers who stayed to say yes: {len(rows[::BOOKS_EVERY])}; inbox items: {bench.count('inbox_item')}")
    print("  memory at each quarter, MB:", *(round(memory[(len(memory) - 1) * n // 4]) for n in range(5)))
    if verbose:
        _print_lost_bookings(bench, [row.partition(";")[0] for row in rows[::BOOKS_EVERY]])
    after = bench.held()
    leftovers = {
        f"calls that SIPp saw fail, of {calls}": calls - succeeded,
        "calls without exactly one conversation": abs(calls - bench.count("conversation")),
        "conversations left open": bench.count("conversation WHERE ended_at IS NULL"),
        "holds left": bench.count("span WHERE holder IS NOT NULL"),
        "SIP calls and streams left": bench.metric("sip_live_calls") + bench.metric("live_streams"),
        **{f"{name} left": after[name] - before[name] for name in before},
        "failures counted by the server": bench.metric("failures_total"),
    }
    for label, left in leftovers.items():
        report.target(label, left, 0)
    if callers.returncode:
        for errors in bench.folder.glob("*_errors.log"):
            print(errors.read_text()[-3000:])
    return not any(leftovers.values())


def _print_lost_bookings(bench: Bench, phones: list[str]) -> None:
    """A recording cannot answer a question that it did not expect."""
    with closing(sqlite3.connect(bench.folder / "data" / "receptionist.db")) as database:
        for phone, heard, said in database.execute(
            "SELECT phone, caller_text, reply_text FROM turn JOIN conversation ON id = conversation_id"
            " WHERE number > 0 AND outcome IS NOT 'booked' ORDER BY phone, number"
        ):
            if phone in phones:
                print(f"    {phone}: {heard} -> {said}")


def replies(bench: Bench, pairs: int) -> bool:
    """From the caller's last voiced sample to the first sound of the reply, where the caller sits."""
    seconds: dict[str, list[float]] = {"SIP": [], "WebSocket": []}
    for number, caller in enumerate(all_callers()[:pairs]):
        lines = [clip(caller.lines[key], caller.voice) for key in ("open", "service", "date")]
        # The second of a pair finds its replies' audio cached, so each kind is first equally often.
        for kind in sorted(seconds, reverse=number % 2 == 1):
            phone = f"+1415556{2 * number + (kind == 'SIP'):04}"
            with (bench.trunk if kind == "SIP" else bench.carrier).dial(phone, listen=False) as call:
                seconds[kind] += [_reply_to(call.stream, line) for line in lines]
    for kind, values in seconds.items():
        report.spread(f"reply over {kind}", values)
    medians = [statistics.median(values) for values in seconds.values()]
    report.target("SIP's median less the WebSocket's, ms", 1000 * (medians[0] - medians[1]), 50)
    differences = [ours - theirs for ours, theirs in zip(*seconds.values(), strict=True)]
    report.target("median of the differences for one turn, ms", 1000 * statistics.median(differences), 50)
    return medians[0] - medians[1] <= 0.05


def _reply_to(stream: CallAudio, mulaw: bytes) -> float:
    stream.wait_until(lambda: stream.reply_seconds > 0 and stream.quiet_seconds > 0.6, 60)
    stream.speak(decode_mulaw(mulaw))
    stream.wait_until(lambda: stream.timings[-1].seconds is not None, 60)
    return stream.timings[-1].seconds


@contextmanager
def serving() -> Iterator[Bench]:
    with TemporaryDirectory(prefix="receptionist-benchmark-") as name, Carrier() as carrier:
        folder = Path(name)
        (folder / "business.toml").write_bytes((files("receptionist") / "templates" / "sample.toml").read_bytes())
        with SipTrunk(carrier.tunnel) as trunk:
            settings = carrier.environment | trunk.environment | {"RECEPTIONIST_START_TIME": SALON_TIME.isoformat()}
            with ServerProcess(folder, settings) as server:
                carrier.connect(server.url)
                process = psutil.Process(server.pid)
                while process.cpu_percent(interval=1) > 5:  # it is warming its fixed phrases
                    pass
                yield Bench(folder, carrier, trunk, server, process)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=("soak", "replies"))
    parser.add_argument("--calls", type=int, default=200, help="for the soak")
    parser.add_argument("--pairs", type=int, default=6, help="of calls, for the replies")
    parser.add_argument("--verbose", action="store_true", help="print the calls that did not get their booking")
    options, met = parser.parse_args(), True
    sys.stdout.reconfigure(line_buffering=True)
    if options.only != "replies":
        print(f"{options.calls} calls by SIPp, with {LOST_SHARE:.0%} of packets lost")
        with serving() as bench:
            met &= soak(bench, options.calls, options.verbose)
    if options.only != "soak":
        print("Reply time")
        with serving() as bench:
            met &= replies(bench, options.pairs)
    sys.exit(not met)


if __name__ == "__main__":
    main()
