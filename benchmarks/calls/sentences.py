"""Given sentences, each said at the question that it answers, with the reply timed."""

import json
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.calls.bookings import HOLDING_PHRASE, Reply, audio_of, nods, timed
from benchmarks.calls.callers import Caller
from benchmarks.calls.clips import clip, fluent_clip
from benchmarks.calls.line import TimedCall
from receptionist.simulator.tunnel import Tunnel
from receptionist.speech.codec import SAMPLE_RATE

_OPEN_CALLS = 8
_SECONDS_BETWEEN_ENDS = 1.2

Script = tuple[Caller, str, list[bytes]]  # the question, and the clips that lead to it and then answer it


def scripts(file: Path, callers: Sequence[Caller], most: int) -> list[Script]:
    rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    count = min(most, len(rows), len(callers))
    found = []
    for index, caller in enumerate(callers[:count]):
        row = rows[index * len(rows) // count]
        whole = f"I'd like to book a haircut on {caller.date_words} at ten in the morning."
        name = "My name is David Miller."
        leads = {
            "open": [],
            "service": ["I'd like to make an appointment."],
            "date_time": ["I'd like to book a haircut."],
            "offer_alternative": [f"I'd like to book a haircut on {caller.date_words} in the afternoon."],
            "name": [whole],
            "phone": [whole, name],
            "confirm": [whole, name],
            "message": ["I'd like to leave a message."],
        }
        clips = [clip(text, caller.voice) for text in leads[row["asked"]]]
        found.append((caller, row["asked"], [*clips, fluent_clip(row["text"], caller.voice)]))
    return found


def say_all(tunnel: Tunnel, all_scripts: Sequence[Script]) -> list[Reply]:
    """Several calls are open to save time, but their turns end so far apart that each reply has the cores to itself."""
    ends: list[float] = []
    lock, holding = threading.Lock(), audio_of(HOLDING_PHRASE) | nods()

    def await_own_moment(seconds: float) -> None:
        with lock:
            end = time.monotonic() + seconds
            for other in sorted(ends):
                end = other + _SECONDS_BETWEEN_ENDS if abs(end - other) < _SECONDS_BETWEEN_ENDS else end
            ends.append(end)
        time.sleep(max(end - seconds - time.monotonic(), 0))

    def ring(index: int, script: Script) -> Reply | None:
        caller, asked, clips = script
        time.sleep(index * 1.3 if index < _OPEN_CALLS else 0)
        with TimedCall(tunnel, "anonymous" if asked == "phone" else caller.phone) as line:
            line.await_reply(0)
            for mulaw in clips:
                question = line.record()["asked"]
                line.hear_out(0.2)
                await_own_moment(len(mulaw) / SAMPLE_RATE)
                is_over_us = line.seconds_queued > 0
                began, ended = line.say(mulaw)
                line.await_reply(ended, holding)
            return (
                timed(line, asked, mulaw, line.record(), began, ended) if question == asked and not is_over_us else None
            )

    with ThreadPoolExecutor(_OPEN_CALLS) as threads:
        return [reply for reply in threads.map(ring, range(len(all_scripts)), all_scripts) if reply]
