"""Comparing replies, and the final database, with what a script expects."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from calendar_core.tables import Booking
from receptionist.evals.scripts.script import ANY, Expected, Script, Step
from receptionist.evals.scripts.setting_up import Before
from receptionist.evals.scripts.stage import Stage
from receptionist.store.tables import InboxItem

T = TypeVar("T")


@dataclass(frozen=True)
class Answer:
    text: str = ""
    asked: str = ""
    follow: str = "no_reply"
    pace: str = "normal"
    transfer_to: str | None = None


def mentions(text: str, words: str) -> bool:
    """Whole words in any letter case; "|" separates alternatives."""
    plain = " ".join(text.split())
    return any(re.search(rf"(?<!\w){re.escape(one.strip())}(?!\w)", plain, re.IGNORECASE) for one in words.split("|"))


def reply_problems(step: Step, answer: Answer) -> Iterator[str]:
    if step.asked and answer.asked not in step.asked:
        yield f"asked {answer.asked or 'nothing'}, not {' or '.join(step.asked)}"
    if step.follow and answer.follow != step.follow:
        yield f"went on to {answer.follow}, not {step.follow}"
    if step.to and answer.transfer_to != step.to:
        yield f"put through to {answer.transfer_to or 'nobody'}, not {step.to}"
    if step.pace and answer.pace != step.pace:
        yield f"the pace is {answer.pace}, not {step.pace}"
    yield from (f'the reply lacks "{words}"' for words in step.has if not mentions(answer.text, words))
    yield from (f'the reply has "{words}"' for words in step.lacks if mentions(answer.text, words))


def final_problems(stage: Stage, script: Script, before: Before) -> Iterator[str]:
    def row(booking: Booking) -> Expected:
        start = booking.start_at.astimezone(stage.business.zone).replace(tzinfo=None)
        return Expected.model_validate(booking.model_dump(include=set(Expected.model_fields)) | {"start": start})

    # A filler is left out only while it is untouched.
    fillers = {booking.id: row(booking) for booking in before.fillers}
    found = [row(booking) for booking in stage.rows(Booking) if fillers.get(booking.id) != row(booking)]
    live = [row(booking) for booking in before.existing] if script.bookings is None else script.bookings
    wanted = [
        *(one.model_copy(update={"status": one.status or "confirmed"}) for one in live),
        *(one.model_copy(update={"status": "cancelled"}) for one in script.cancelled),
    ]
    yield from _differences("booking", wanted, found, _is_booking)
    stored = [booking.answers for booking in stage.rows(Booking) if booking.answers]
    for label, words in script.answers.items():
        if not any(mentions(answers.get(label, ""), words) for answers in stored):
            yield f'missing answer: {label} with "{words}", among {stored}'
    notes = [
        " ".join(filter(None, (f"{item.kind}:", item.text, item.name, item.phone, item.email)))
        for item in stage.rows(InboxItem)
    ]
    yield from _differences("inbox item", script.inbox, notes, _is_note)
    yield from _differences("text", script.texts, [f"{to}: {body}" for to, body in stage.texts()], _mentions_all)


def _is_booking(wanted: Expected, found: Expected) -> bool:
    open_fields = {field for field in ("staff", "name") if getattr(wanted, field) == ANY}
    return wanted.model_dump(exclude=open_fields) == found.model_dump(exclude=open_fields)


def _is_note(wanted: str, found: str) -> bool:
    kind, _, words = wanted.partition(":")
    return found.startswith(f"{kind}:") and _mentions_all(words, found)


def _mentions_all(wanted: str, found: str) -> bool:
    return all(mentions(found, words) for words in wanted.split(",") if words.strip())


def _differences(what: str, wanted: Sequence[T], found: Sequence[T], fits: Callable[[T, T], bool]) -> Iterator[str]:
    left = list(found)
    # The most particular go first, so that a loose expectation does not take their match.
    for one in sorted(wanted, key=lambda one: sum(fits(one, other) for other in found)):
        match = next((other for other in left if fits(one, other)), None)
        if match is None:
            yield f"missing {what}: {one}"
        else:
            left.remove(match)
    yield from (f"unexpected {what}: {other}" for other in left)
