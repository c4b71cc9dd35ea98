"""One reply on its way to the caller's ear, and how much of it got there."""

import re
from dataclasses import dataclass

from receptionist.call.events import Action, Clear, Mark, Play
from receptionist.conversations.turns import Turn
from receptionist.speech.clauses import pause_after, split_clauses
from receptionist.speech.codec import SAMPLE_RATE, silence


@dataclass(frozen=True)
class Clause:
    text: str
    part: int = -1  # its index in the turn's parts; -1 for words from elsewhere
    news: bool = False  # tells of a change to the calendar


def clauses_of(turn: Turn) -> list[Clause]:
    return [
        Clause(text, index, news=turn.wrote and not _is_in_a_question(text, part))
        for index, part in enumerate(turn.parts)
        for text in split_clauses(part)
    ]


def _is_in_a_question(clause: str, part: str) -> bool:
    return re.match(r"[^.!]*\?", part[part.find(clause) :]) is not None


class Playback:
    """Each clause is followed by a mark. Clauses before `_played` were heard; from there to `_sent` they are queued."""

    def __init__(self, number: int, clauses: list[Clause], parts: int = 0) -> None:
        self.number = number
        self.clauses = clauses
        self.stops = 0
        self.overdue_seconds = 0.0  # how long the queue should have been empty; negative while it plays
        self._parts = parts
        self._audio: dict[int, bytes] = {}
        self._played = 0
        self._sent = 0

    @property
    def audible(self) -> bool:
        return self._played < self._sent

    @property
    def finished(self) -> bool:
        return self._played == len(self.clauses)

    @property
    def starved(self) -> bool:
        """Waiting for synthesis, with nothing left to play."""
        return not self.audible and not self.finished and self._sent not in self._audio

    @property
    def parts_heard(self) -> int:
        return self._parts if self.finished else max(self.clauses[self._played].part, 0)

    @property
    def unheard_news(self) -> list[Clause]:
        """All of the news, if any of it was missed: half a sentence would tell nothing."""
        if not any(clause.news for clause in self.clauses[self._played :]):
            return []
        return [Clause(clause.text, news=True) for clause in self.clauses if clause.news]

    @property
    def reached_question(self) -> bool:
        return self.finished or any(clause.text.endswith("?") for clause in self.clauses[: self._played + self.audible])

    @property
    def words_in_the_air(self) -> list[str]:
        """What an echo could be made of just now."""
        return [clause.text for clause in self.clauses[max(self._played - 1, 0) : self._played + self.audible]]

    def add_audio(self, clause: int, mulaw: bytes) -> None:
        self._audio[clause] = mulaw

    def send(self) -> list[Action]:
        actions: list[Action] = []
        while (mulaw := self._audio.get(self._sent)) is not None:
            is_last = self._sent + 1 == len(self.clauses)
            pause = b"" if is_last else silence(pause_after(self.clauses[self._sent].text))
            # The mark precedes the pause: a clause is heard once its last word is.
            steps: list[Action] = [Play(mulaw), Mark(self._mark(self._sent)), Play(pause)]
            actions += [step for step in steps if step != Play(b"")]
            self.overdue_seconds = min(self.overdue_seconds, 0) - (len(mulaw) + len(pause)) / SAMPLE_RATE
            self._sent += 1
        return actions

    def mark_returned(self, name: str) -> None:
        for clause in range(self._played, self._sent):
            if name == self._mark(clause):
                self._played = clause + 1

    def assume_played(self) -> None:
        self._played = self._sent

    def stop(self) -> list[Action]:
        """The next `send` starts again from the clause that was cut off."""
        if not self.audible:
            return []
        self.stops += 1  # renames the marks, so those that the clear sends back count for nothing
        self._sent = self._played
        self.overdue_seconds = 0.0
        return [Clear()]

    def _mark(self, clause: int) -> str:
        return f"reply{self.number}-try{self.stops}-clause{clause}"
