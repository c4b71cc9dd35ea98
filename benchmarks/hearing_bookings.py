"""Spoken bookings over a noisy line, through the real server and socket. Exits 1 if a target is missed.

Run: python -m benchmarks.hearing_bookings [--calls 60] [--at-once 8] [--seed 1] [--transcripts FILE]
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.hearing_callers import SALON_TIME, VOICES, Caller, Goal, draw_goals
from receptionist.business.loading import parse_business
from receptionist.simulator import Carrier, CarrierError, Line, ServerProcess
from receptionist.simulator.carrier import caller_speech

NOISE_DB = 15
LOST_SHARE = 0.02
MOST_TURNS = 10
TARGET = 0.95


@dataclass(frozen=True)
class Result:
    outcome: str  # "goal", "no booking" or "another booking"
    turns: int
    transcript: str


def place_call(carrier: Carrier, seed: int, caller: Caller) -> Result:
    def booked() -> list[Goal]:
        bookings = carrier.tunnel.api(f"/api/bookings?phone=%2B{caller.phone[1:]}")["bookings"]
        return [Goal(each["service"], each["staff"], datetime.fromisoformat(each["start"])) for each in bookings]

    said: list[str] = []
    line = Line(NOISE_DB, LOST_SHARE, seed=seed + int(caller.phone))
    with carrier.dial(caller.phone, voice=caller.voice, line=line, listen=False) as call:
        try:
            call.listen()
            # Without a stream the words would reach the server as text, and nothing would have been heard.
            while call.stream and not call.stream.closed and len(said) < MOST_TURNS and not booked():
                said.append(caller.answer(call.heard.asked or "", call.heard.text))
                call.say(said[-1])
        except CarrierError as error:
            said.append(f"({error})")
    bookings = booked()
    outcome = "goal" if bookings == [caller.goal] else "another booking" if bookings else "no booking"
    turns = carrier.tunnel.api(f"/api/calls/{call.sid}")["turns"]
    lines = [f"{outcome}: {caller.voice} {caller.goal}", *(f"  said: {words}" for words in said)]
    lines += [f"  {turn['speaker']}: {turn['text']}" for turn in turns]
    return Result(outcome, len(said), "\n".join(lines))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=60, choices=range(1, 81), metavar="1-80")
    parser.add_argument("--at-once", type=int, default=8, choices=range(1, 33), metavar="1-32")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--transcripts", type=argparse.FileType("w", encoding="utf-8"))
    options = parser.parse_args()
    salon = (files("receptionist") / "templates" / "sample.toml").read_text(encoding="utf-8")
    business = parse_business(salon)
    goals = draw_goals(business, options.calls, options.seed)
    callers = [Caller(goal, business, index) for index, goal in enumerate(goals)]
    for voice in VOICES:
        caller_speech("Hello.", voice)  # loads the voice before a call waits for it
    results = []
    with TemporaryDirectory() as folder, Carrier() as carrier:
        Path(folder, "business.toml").write_text(salon, encoding="utf-8")
        settings = carrier.environment | {"RECEPTIONIST_START_TIME": SALON_TIME.isoformat()}
        # A call that has just ended may still hold its place when the next one rings.
        settings["RECEPTIONIST_MOST_STREAM_CALLS"] = str(2 * options.at_once)
        with ServerProcess(Path(folder), settings) as server, ThreadPoolExecutor(options.at_once) as pool:
            carrier.connect(server.url)
            for result in pool.map(partial(place_call, carrier, options.seed), callers):
                results.append(result)
                if options.transcripts:
                    print(result.transcript, file=options.transcripts, flush=True)
    outcomes = Counter(result.outcome for result in results)
    for outcome in ("goal", "no booking", "another booking"):
        print(f"{outcome}: {outcomes[outcome]} of {len(results)}")
    turns = [result.turns for result in results]
    print(f"caller turns: mean {sum(turns) / len(turns):.1f}, most {max(turns)}")
    return int(outcomes["goal"] < TARGET * len(results) or outcomes["another booking"] > 0)


if __name__ == "__main__":
    sys.exit(main())
