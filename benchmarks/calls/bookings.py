"""Whole bookings, with every reply timed."""

import random
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cache

from benchmarks.calls.callers import Caller
from benchmarks.calls.clips import clip, spoken
from benchmarks.calls.line import TimedCall, last_words
from receptionist.language.phrasing import Words
from receptionist.settings import Settings
from receptionist.simulator.tunnel import CarrierError, Tunnel
from receptionist.speech.clauses import split_clauses
from receptionist.speech.codec import SAMPLE_RATE, softened
from receptionist.speech.local_models import local_models

MOST_TURNS = 12
HOLDING_PHRASE = Words("spoken", "US")("holding")


@dataclass(frozen=True)
class Reply:
    """Seconds count from the caller's last voiced sample."""

    call_sid: str
    line: str  # its key in `Caller.lines`
    clip: bytes = field(repr=False)
    heard: str
    text: str
    began: float
    ended: float
    seconds: float  # to the first audio that is not the holding phrase, and at least to the end of a nod
    all_arrived_seconds: float
    stall_seconds: float  # the longest
    cut_in: bool  # any sound of ours came before their last word
    only_nodded: bool

    @property
    def is_consent(self) -> bool:
        return self.line == "confirm"


@dataclass
class Run:
    replies: list[Reply] = field(default_factory=list)
    spans: list[tuple[float, float]] = field(default_factory=list)  # of each call
    faults: list[str] = field(default_factory=list)


@cache
def audio_of(*phrases: str) -> frozenset[bytes]:
    """The server's voice is deterministic, so a clause can be told by its bytes."""
    voice = local_models(Settings.model_construct()).voice
    return frozenset(spoken(clause, voice) for text in phrases for clause in split_clauses(text))


@cache
def nods() -> frozenset[bytes]:
    return frozenset(map(softened, audio_of(*(Words("spoken", "US", each)("listening") for each in range(4)))))


def prepare(callers: Sequence[Caller]) -> None:
    audio_of(HOLDING_PHRASE)
    nods()
    for caller in callers:
        for text in caller.lines.values():
            clip(text, caller.voice)


def book(tunnel: Tunnel, callers: Sequence[Caller], open_calls: int, *, take_turns: bool) -> Run:
    """With `take_turns`, nobody speaks or dials until the last speaker's whole reply has arrived."""
    run = Run()
    floor = threading.Lock() if take_turns else nullcontext()

    def ring(index: int, caller: Caller) -> None:
        time.sleep(index * 1.1 if index < open_calls else 0)  # real calls are not in step
        began = time.monotonic()
        try:
            _converse(tunnel, caller, floor, run.replies)
        except CarrierError as error:
            run.faults.append(f"caller {caller.number}: {error}")
        run.spans.append((began, time.monotonic()))

    with ThreadPoolExecutor(open_calls) as threads:
        list(threads.map(ring, range(len(callers)), callers))
    return run


def _converse(tunnel: Tunnel, caller: Caller, floor: AbstractContextManager[object], replies: list[Reply]) -> None:
    chance = random.Random(caller.number)
    with floor:
        line = TimedCall(tunnel, caller.phone)
        line.await_reply(0)
        record = line.record()
    with line:
        for _ in range(MOST_TURNS):
            line.hear_out(chance.uniform(0.2, 0.6))
            if line.stream.closed:
                return
            with floor:
                if line.seconds_queued > 0:  # kept waiting for so long that the server asked again
                    continue
                key = caller.answer(record["asked"], last_words(record, "receptionist"))
                mulaw = clip(caller.lines[key], caller.voice)
                began, ended = line.say(mulaw)
                line.await_reply(ended, audio_of(HOLDING_PHRASE))
                record = line.record()
            replies.append(timed(line, key, mulaw, record, began, ended))
        raise CarrierError(f"The call was not over after {MOST_TURNS} turns")


def timed(line: TimedCall, key: str, mulaw: bytes, record: dict[str, object], began: float, ended: float) -> Reply:
    audio = [arrival for arrival in line.since(ended) if arrival.audio.strip(b"\xff")]
    answer = [arrival for arrival in audio if arrival.audio not in audio_of(HOLDING_PHRASE) | nods()]
    if not answer:
        raise CarrierError("The stream ended with no reply")
    text = last_words(record, "receptionist")
    over_them = [arrival for arrival in line.since(began) if arrival.audio and arrival.at < ended]
    nod_ends = [each.plays_at + len(each.audio) / SAMPLE_RATE for each in line.since(began) if each.audio in nods()]
    return Reply(
        line.sid,
        key,
        mulaw,
        last_words(record, "caller"),
        text,
        began,
        ended,
        seconds=max([answer[0].at, *nod_ends]) - ended,
        all_arrived_seconds=answer[-1].at - ended,
        stall_seconds=max((arrival.stall_seconds for arrival in answer[1 + (key == "confirm") :]), default=0),
        cut_in=bool(over_them),
        only_nodded=bool(over_them) and all(arrival.audio in nods() for arrival in over_them),
    )
