"""Finds the phrases that a set of rules can read, left to right, among whatever else was said."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from receptionist.language.meaning import Context

Value = TypeVar("Value")
Match = re.Match[str]
Reader = Callable[[Match, Context], Value | None]

# Rules look no further than this around a phrase, which keeps the work linear in the length of the text.
_NEARBY_CHARACTERS = 90


@dataclass(frozen=True)
class Mention(Generic[Value]):
    """A phrase of the line; `end` is the start of the next token."""

    start: int
    end: int
    value: Value


class Rules(Generic[Value]):
    """Patterns over a token line, each ending after a space. The longest match wins, and then the first written."""

    def __init__(self) -> None:
        self._rules: list[tuple[re.Pattern[str], Reader[Value]]] = []

    def reads(self, pattern: str) -> Callable[[Reader[Value]], Reader[Value]]:
        """Registers a reader, which returns None when the words turn out to mean something else."""

        def register(reader: Reader[Value]) -> Reader[Value]:
            self._rules.append((re.compile(f"(?<= )(?:{pattern})"), reader))
            return reader

        return register

    def scan(self, line: str, context: Context) -> Iterator[Mention[Value]]:
        candidates = [(match, reader) for pattern, reader in self._rules for match in _overlapping(pattern, line)]
        candidates.sort(key=lambda candidate: (candidate[0].start(), -candidate[0].end()))
        position = 0
        for match, reader in candidates:
            if match.start() >= position and (value := reader(match, context)) is not None:
                position = match.end()
                yield Mention(match.start(), position, value)


def _overlapping(pattern: re.Pattern[str], line: str) -> Iterator[Match]:
    position = 0
    while match := pattern.search(line, position):
        yield match
        position = match.start() + 1


def before(line: str, position: int, pattern: str) -> Match | None:
    """Matches whole tokens that end at `position`. In the pattern, "^ " is the start of the utterance."""
    return re.compile(f"(?:(?<= )|^)(?:{pattern})$").search(line, max(0, position - _NEARBY_CHARACTERS), position)


def after(line: str, position: int, pattern: str) -> Match | None:
    return re.compile(pattern).match(line, position)


def follows(match: Match, pattern: str) -> bool:
    return before(match.string, match.start(), pattern) is not None


def precedes(match: Match, pattern: str) -> bool:
    return after(match.string, match.end(), pattern) is not None
