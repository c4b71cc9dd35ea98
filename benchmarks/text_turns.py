"""How long understanding takes, and a whole text turn with its transaction. Exits 1 if a target is missed.

Run: python -m benchmarks.text_turns [ROUNDS]
"""

import statistics
import sys
import time
import tomllib
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from importlib.resources import files
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from calendar_core.tables import new_id
from receptionist.agent.inputs import Said
from receptionist.app import build_core
from receptionist.business import Business, validate_business
from receptionist.clock import ManualClock
from receptionist.conversations import MAX_TEXT_LENGTH
from receptionist.language.interface import language_for
from receptionist.language.meaning import Asked
from receptionist.language.model.sentences import SHARED_MODEL
from receptionist.language.reader import read, warm
from receptionist.settings import Settings
from receptionist.tools.vocabulary import language_context

READING_P95_MS = 30
TURN_P95_MS = 50

# One customer's three conversations, as (the question that is open, the reply). They leave the calendar empty.
CONVERSATIONS = [
    [
        ("open", "Hi there, I was hoping to get a haircut some time next week, if you have anything."),
        ("offer_alternative", "How much is that, by the way?"),
        ("offer_alternative", "Could we do Tuesday at half past two with Maria?"),
        ("name", "It's Priya Raman."),
        ("confirm", "Yes, but make it Wednesday, I forgot that I'm at the dentist."),
        ("confirm", "That's perfect, thank you. Where exactly are you?"),
        ("anything_else", "No, that's everything. Bye!"),
    ],
    [
        ("open", "When is my appointment?"),
        ("anything_else", "I need to move it to Friday at a quarter to four."),
        ("confirm", "Yes please."),
    ],
    [
        ("open", "Are you open on Saturday afternoon?"),
        (
            "open",
            "Well, something has come up at work, my manager wants all of us in the office that afternoon and there's "
            "no getting out of it, so I'm afraid I have to cancel my appointment. Sorry about that.",
        ),
        ("confirm", "Yes, cancel it."),
    ],
]
RAMBLE = "My sister says I should get a trim on Friday at three, or maybe not, with the wedding coming up. "


def timed(action: Callable[[], Any], milliseconds: list[float]) -> Any:
    began = time.perf_counter()
    result = action()
    milliseconds.append((time.perf_counter() - began) * 1000)
    return result


def time_understanding(business: Business, now: datetime, lines: list[tuple[str, str]], rounds: int) -> list[float]:
    milliseconds: list[float] = []
    for asked, text in lines * (rounds + 1):
        forget_earlier_turns(business, now)
        timed(partial(read, text, replace(language_context(business, now), asked=Asked(asked))), milliseconds)
    return milliseconds[len(lines) :]  # the first round warms up


def forget_earlier_turns(business: Business, now: datetime) -> None:
    """The reader remembers words that it has read, which would make every round but the first look free."""
    language_for("en").tagger.tag.cache_clear()
    if model := SHARED_MODEL.get():
        model.embed.cache_clear()
    warm(language_context(business, now))


def time_turns(business: Business, now: datetime, rounds: int) -> list[float]:
    milliseconds: list[float] = []
    with TemporaryDirectory() as folder:
        settings = Settings.model_construct(database_url=f"sqlite:///{folder}/benchmark.db", voice_mode="gather")
        core = build_core(settings, ManualClock(now), business)
        for customer in range(rounds + 1):
            writes = 0
            for lines in CONVERSATIONS:
                turn = core.conversations.start("chat", phone=f"+1202555{100 + customer:04}", vouched=True)
                for _, text in lines:
                    forget_earlier_turns(business, now)
                    take = partial(core.conversations.take_turn, turn.conversation_id, Said(text), new_id())
                    turn = timed(take, milliseconds)
                    writes += turn.wrote
            if writes != len(CONVERSATIONS):
                sys.exit(f"Only {writes} of the conversations changed the calendar, so the times would mislead.")
        core.database.close()
    return milliseconds[sum(map(len, CONVERSATIONS)) :]


def report(name: str, milliseconds: list[float], percentile: int, target: float | None = None) -> bool:
    high = statistics.quantiles(milliseconds, n=100, method="inclusive")[percentile - 1]
    met = target is None or high < target
    verdict = "" if target is None else f"; target {target} ms {'met' if met else 'MISSED'}"
    median = statistics.median(milliseconds)
    print(f"{name}: p50 {median:.1f} ms, p{percentile} {high:.1f} ms, {len(milliseconds)} samples{verdict}")
    return met


def main(rounds: int) -> bool:
    business = validate_business(tomllib.loads(files("receptionist").joinpath("templates/sample.toml").read_text()))
    now = datetime(2027, 1, 13, 10, tzinfo=business.zone)
    lines = [line for conversation in CONVERSATIONS for line in conversation]
    longest = [("open", (RAMBLE * 100)[:MAX_TEXT_LENGTH])]
    before = psutil.Process().memory_info().rss
    warm(language_context(business, now))
    print(f"The reader's models add {(psutil.Process().memory_info().rss - before) / 1e6:.0f} MB")
    met = [
        report("Understanding", time_understanding(business, now, lines, rounds * 3), 95, READING_P95_MS),
        report(f"Understanding {MAX_TEXT_LENGTH} characters", time_understanding(business, now, longest, rounds), 95),
        report("Whole text turn", time_turns(business, now, rounds), 95, TURN_P95_MS),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if len(sys.argv) > 1 else 30))
