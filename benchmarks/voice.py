"""Reply time and turn-taking, measured over the real socket in real time: python -m benchmarks.voice"""

import argparse
import itertools
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import psutil

from benchmarks import peers
from benchmarks.calls import bookings, report, sentences, turn_taking
from benchmarks.calls.bookings import Reply, Run
from benchmarks.calls.callers import SALON_TIME, Caller, all_callers
from benchmarks.calls.report import percentile
from receptionist.simulator import Carrier, ServerProcess
from receptionist.simulator.tunnel import Tunnel

Result = TypeVar("Result")

FULL = {"one": 23, "full": 40, "pauses": 16, "barge-in": 8}  # calls in each part
QUICK = {"one": 4, "full": 20, "pauses": 8, "barge-in": 4}
PEER_TURNS = 20
FULL_LINE = 20  # calls at once


@dataclass(frozen=True)
class Bench:
    tunnel: Tunnel
    server: psutil.Process
    database: Path
    verbose: bool

    def book(self, callers: Sequence[Caller], open_calls: int, *, take_turns: bool) -> Run:
        cpu_before = sum(self.server.cpu_times()[:2])
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(bookings.book, self.tunnel, callers, open_calls, take_turns=take_turns)
            memory = 0
            while not running.done():
                memory = max(memory, self.server.memory_info().rss)
                time.sleep(0.25)
        run = running.result()
        made = self.tunnel.api("/api/bookings?limit=200")["bookings"]
        names = {(booking["customer"]["phone"], booking["customer"]["name"]) for booking in made}
        wrong = [caller for caller in callers if not caller.got(made)]
        report.target(f"bookings wrong or missing, of {len(callers)}", len(wrong), 0)
        print(f"  names exactly right: {sum((caller.phone, caller.name) in names for caller in callers)}")
        print(f"  server CPU a turn: {(sum(self.server.cpu_times()[:2]) - cpu_before) / len(run.replies):.2f} s")
        report.target("server memory, MB", round(memory / 1e6), 1000)
        for fault in (*run.faults, *wrong):
            print(f"    {fault}")
        return run

    def one_call(self, callers: Sequence[Caller]) -> list[Reply]:
        replies = sorted(self.book(callers, 3, take_turns=True).replies, key=lambda reply: reply.began)
        overlaps = sum(b.began < a.ended + a.all_arrived_seconds for a, b in itertools.pairwise(replies))
        report.target("turns that overlapped another", overlaps, 0)
        report.replies(replies, self.verbose)
        report.stages(self.database, replies)
        plain = [reply for reply in replies if not reply.is_consent]
        return plain

    def full_line(self, callers: Sequence[Caller], alone: Sequence[Reply]) -> None:
        run = self.book(callers, FULL_LINE, take_turns=False)
        at_full_load = [
            r for r in run.replies if sum(began <= r.ended <= ended for began, ended in run.spans) >= FULL_LINE - 2
        ]
        report.replies(at_full_load, self.verbose)
        report.stages(self.database, at_full_load)
        if alone:
            plain = [reply for reply in at_full_load if not reply.is_consent]
            report.target("median / median of one call", _reply_time(plain, 0.5) / _reply_time(alone, 0.5), 1.5)

    def given_sentences(self, scripts: Sequence[sentences.Script]) -> list[Reply]:
        replies = sentences.say_all(self.tunnel, scripts)
        report.replies(replies, self.verbose)
        report.stages(self.database, replies)
        for asked in dict.fromkeys(reply.line for reply in replies):
            report.spread(f"when asked: {asked}", (reply.seconds for reply in replies if reply.line == asked))
        return [reply for reply in replies if not reply.is_consent]

    def four_at_once(self, call: Callable[[Tunnel, Caller], list[Result]], callers: Sequence[Caller]) -> list[Result]:
        def ring(index: int, caller: Caller) -> list[Result]:
            time.sleep(index * 1.1 if index < 4 else 0)
            return call(self.tunnel, caller)

        with ThreadPoolExecutor(4) as threads:
            return list(itertools.chain.from_iterable(threads.map(ring, itertools.count(), callers)))


def compare_with_peers(ours: Sequence[Reply], python: Path, quick: bool) -> None:
    count = min(PEER_TURNS // (1 + quick), len(ours))
    sample = [ours[index * len(ours) // count] for index in range(count)]
    report.spread("ours, on the peers' turns", (reply.seconds for reply in sample))
    for variant, most in (("tuned", 0.3), ("shipped", 0.15))[: 1 if quick else 2]:
        seconds = peers.measure(variant, [(reply.clip, reply.text) for reply in sample], python)
        report.spread(f"Pipecat, {variant}", seconds)
        report.target("our median / theirs", _reply_time(sample, 0.5) / percentile(seconds, 0.5), most)


def _reply_time(replies: Sequence[Reply], share: float) -> float:
    return percentile((reply.seconds for reply in replies), share)


@contextmanager
def serving(checkout: Path, verbose: bool) -> Iterator[Bench]:
    with TemporaryDirectory(prefix="receptionist-benchmark-") as folder, Carrier() as carrier:
        Path(folder, "business.toml").write_bytes((checkout / "receptionist/templates/sample.toml").read_bytes())
        settings = carrier.environment | {
            "PYTHONPATH": str(checkout.resolve()),
            "RECEPTIONIST_START_TIME": SALON_TIME.isoformat(),
            "RECEPTIONIST_MOST_STREAM_CALLS": str(2 * FULL_LINE),
        }
        with ServerProcess(Path(folder), settings) as server:
            carrier.connect(server.url)
            process = psutil.Process(server.pid)
            while process.cpu_percent(interval=1) > 5:  # it is warming its fixed phrases
                pass
            yield Bench(carrier.tunnel, process, Path(folder, "data", "receptionist.db"), verbose)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few calls, for tuning")
    parser.add_argument("--only", nargs="*", choices=list(FULL), default=list(FULL), help="the parts to run")
    parser.add_argument("--sentences", type=Path, metavar="FILE", help='lines of {"asked": ..., "text": ...} to time')
    parser.add_argument("--checkout", type=Path, nargs="+", default=[Path(__file__).parents[1]], help="servers to run")
    parser.add_argument("--peers", type=Path, metavar="PYTHON", help="the interpreter of Pipecat's environment")
    parser.add_argument("--verbose", action="store_true", help="print every turn")
    options = parser.parse_args()
    if options.peers and not (("one" in options.only or options.sentences) and options.peers.exists()):
        parser.error("--peers needs an interpreter that exists, and --sentences or the part 'one'")
    sys.stdout.reconfigure(line_buffering=True)

    everyone = itertools.cycle(all_callers())  # the parts that book come first, and share no caller
    counts = QUICK if options.quick else FULL
    callers = {part: list(itertools.islice(everyone, FULL[part]))[: counts[part]] for part in FULL}
    for part in options.only:
        (bookings if part in ("one", "full") else turn_taking).prepare(callers[part])
    scripts = (
        sentences.scripts(options.sentences, all_callers(), 45 if options.quick else 75) if options.sentences else []
    )

    alone: list[Reply] = []
    for checkout in options.checkout:
        print(f"The server in {checkout}")
        if options.only:
            with serving(checkout, options.verbose) as bench:
                alone = run_parts(bench, {part: callers[part] for part in options.only})
        if scripts:
            with serving(checkout, options.verbose) as bench:
                print("Given sentences")
                alone = bench.given_sentences(scripts)
    if options.peers:
        print("Peers, against the last server")
        compare_with_peers(alone, options.peers, options.quick)


def run_parts(bench: Bench, callers: dict[str, list[Caller]]) -> list[Reply]:
    alone: list[Reply] = []
    if "one" in callers:
        print("One call")
        alone = bench.one_call(callers["one"])
    if "full" in callers:
        print(f"{FULL_LINE} calls at once")
        bench.full_line(callers["full"], alone)
    if "pauses" in callers:
        print("Pauses of 300 to 900 ms after an unfinished phrase")
        report.pauses(bench.four_at_once(turn_taking.pause_in_phrases, callers["pauses"]), bench.verbose)
    if "barge-in" in callers:
        print("The caller speaks over us")
        report.barge_ins(bench.four_at_once(turn_taking.speak_over_replies, callers["barge-in"]), bench.verbose)
    return alone


if __name__ == "__main__":
    main()
