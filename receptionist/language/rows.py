"""An utterance as a row of JSON, and its meaning as another."""

from datetime import date, datetime, time
from typing import Any

from pydantic import BaseModel, ValidationError, field_validator

from receptionist.language.interface import language_for, readable_languages
from receptionist.language.meaning import Asked, Chat, Context, Danger, Meaning, Move, Question, When
from receptionist.language.reader import read

Row = dict[str, Any]

# Those that outrank a task come first, and the pleasantries that anything outranks come last.
_BEFORE_A_TASK: dict[Move, str] = {
    "human": "human",
    "are_you_a_bot": "are_you_a_bot",
    "slower": "change_speed",
    "faster": "change_speed",
}
_AFTER_A_TASK: tuple[Move, ...] = ("abandon", "repeat")
_PLEASANTRIES: tuple[Move, ...] = ("goodbye", "thank_you", "greeting")


class RowError(ValueError):
    """A row cannot be read. The message says why."""


class _Pending(BaseModel):
    date: str | None = None
    time: str | None = None


class _Utterance(BaseModel):
    now: str
    text: str
    asked: str | None = None
    pending: _Pending | None = None
    language: str | None = None

    @field_validator("text", mode="before")
    @classmethod
    def _without_broken_characters(cls, text: Any) -> Any:
        return text.encode(errors="ignore").decode() if isinstance(text, str) else text


def understand_row(row: Any) -> Row:
    """`{id?, now, text, asked?, pending?, language?}` in; out, the id and only what the utterance itself gives."""
    text, context = _read(row)
    heard = read(text, context)
    when, danger = heard.details.when, heard.one(Danger)
    if when == When(event=when.event):
        mentioned = [*(each.about.when for each in heard.all(Question)), *(each.when for each in heard.all(Chat))]
        if when.event and heard.task in (None, "message"):
            told = language_for(context.language).read_when(heard.words, context)
            mentioned.append(told)
        when = next((each for each in mentioned if each != When() and each.unclear != "past_date"), when)
    meaning = {
        "intent": intent_of(heard),
        "answer": heard.answer,
        **_describe(when),
        "name": heard.details.name,
        "danger": danger and danger.level,
    }
    given = {key: value for key, value in meaning.items() if value is not None}
    return {"id": row["id"], **given} if "id" in row else given


def intent_of(heard: Meaning) -> str | None:
    """The one act that says most about a turn."""
    intents = [
        *(["emergency"] if Danger("life") in (Danger(each.level) for each in heard.all(Danger)) else []),
        *(intent for move, intent in _BEFORE_A_TASK.items() if move in heard.moves),
        *([heard.task] if heard.task not in (None, "late") else []),
        *(move for move in _AFTER_A_TASK if move in heard.moves),
        *(["question"] if heard.one(Question) else []),
        *(move for move in _PLEASANTRIES if move in heard.moves),
        *(["greeting"] if "presence" in heard.moves else []),
    ]
    return next(iter(intents), None)


def _read(row: Any) -> tuple[str, Context]:
    if not isinstance(row, dict):
        raise RowError('a row must be an object, such as {"now": "2027-01-13T10:00", "text": "Friday at two"}')
    try:
        said = _Utterance.model_validate(row)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise RowError("; ".join(problems).replace(" or instance of _Pending", "")) from None
    pending, language = said.pending or _Pending(), said.language or "en"
    if language not in readable_languages():
        raise RowError(f"language: choose one of {', '.join(readable_languages())}")
    return said.text, Context(
        now=_parse(datetime, "now", said.now, "2027-01-13T10:00"),
        language=language,
        asked=next((each for each in Asked if each == said.asked), Asked.OPEN),
        pending_date=_parse(date, "pending.date", pending.date, "2027-01-13") if pending.date else None,
        pending_time=_parse(time, "pending.time", pending.time, "14:30") if pending.time else None,
    )


def _parse(kind: type[date] | type[time], key: str, text: str, example: str) -> Any:
    try:
        value = kind.fromisoformat(text.strip())
    except ValueError:
        raise RowError(f"{key}: write it like {example}") from None
    if isinstance(value, time):
        return value.replace(tzinfo=None)
    if not 1900 <= value.year <= 2200:
        raise RowError(f"{key}: the year must be from 1900 to 2200")
    return value


def _describe(when: When) -> Row:
    """Several choices ("Monday or Wednesday") are shown by their outer ends."""
    described: Row = {}
    if when.days and when.days.ranges:
        ends = [[day and day.isoformat() for day in (days.first, days.last)] for days in when.days.ranges]
        described |= _one_or_span("date", ends)
    if when.times and when.times.windows:
        edges = [[at and f"{at:%H:%M}" for at in (window.first, window.last)] for window in when.times.windows]
        described |= _one_or_span("time", edges)
    return described | {"unclear": when.unclear}


def _one_or_span(key: str, spans: list[list[Any]]) -> Row:
    firsts, lasts = zip(*spans, strict=True)
    first, last = None if None in firsts else min(firsts), None if None in lasts else max(lasts)
    return {key: first} if first == last else {f"{key}s": [first, last]}
