"""A call on virtual time: the real detector, floor, recogniser and reader, with no socket and no agent.

Recognition takes no time here, so a turn ends as early as it ever could.
"""

from collections import deque
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, lru_cache
from importlib.resources import files

from receptionist.agent.context import context_for
from receptionist.agent.inputs import Input
from receptionist.agent.state import State
from receptionist.business import Business, parse_business
from receptionist.call import events
from receptionist.call.floor import Floor, Phrases
from receptionist.call.hints import hint_for
from receptionist.call.transport import Played
from receptionist.call.tuning import Tuning
from receptionist.conversations.turns import Turn
from receptionist.language.meaning import Asked, Context
from receptionist.language.model.endings import odds_of_more
from receptionist.language.phrasing import Words
from receptionist.language.reader import read
from receptionist.speech import Speech
from receptionist.speech.codec import SAMPLE_RATE, decode_mulaw, silence
from receptionist.speech.detector import FRAME_SECONDS, Frame
from receptionist.speech.engines import Transcript


@cache
def salon() -> Business:
    return parse_business((files("receptionist") / "templates" / "sample.toml").read_text(encoding="utf-8"))


def context_at(asked: str) -> Context:
    now = datetime.fromisoformat("2027-03-01T10:00:00-05:00")
    return replace(context_for(salon(), State(), now), asked=Asked(asked))


# The same audio is often heard again with other thresholds, which should cost nothing.
@lru_cache(maxsize=1)
def _frames(speech: Speech, mulaw: bytes) -> list[Frame]:
    return speech.new_detector().feed(mulaw)


@lru_cache(maxsize=64)
def _transcript(speech: Speech, mulaw: bytes, asked: str) -> Transcript:
    names = (*(service.name for service in salon().services), *(member.name for member in salon().staff))
    return speech.recogniser.transcribe(decode_mulaw(mulaw), hint_for(asked, names))


@cache
def _understood(text: str, asked: str) -> events.Understood:
    return events.Understood(text, read(text, context_at(asked)), odds_of_more(text, asked, "en"))


@cache
def _nod_seconds(speech: Speech, number: int) -> float:
    return len(speech.voice.speak(Words("spoken", "US", number)("listening"))) / SAMPLE_RATE


@dataclass
class VirtualCall:
    """Asks the same question after every turn. Times are in seconds of the caller's audio."""

    speech: Speech
    asked: str
    question_seconds: float = 0.02
    reply_seconds: float | None = None  # if its repeats are to last longer
    tuning: Tuning = field(default_factory=Tuning)
    turns: list[tuple[float, Input]] = field(default_factory=list)
    spoken: list[tuple[float, float]] = field(default_factory=list)  # when our audio played
    nods: list[tuple[float, float]] = field(default_factory=list)

    def hear(self, mulaw: bytes, most_turns: int = 1) -> None:
        self._now, self._marks, self._jobs = 0.0, deque[tuple[float, str]](), deque[events.Recognise]()
        self._question = Turn("call", 0, ("Go ahead?",), self.asked)
        self._floor = Floor(self._question, Phrases("Wait.", "Sorry.", "Goodbye."), self.tuning)
        self._perform(self._floor.start())
        frames = _frames(self.speech, mulaw)
        for index, frame in enumerate(frames):
            self._now += FRAME_SECONDS
            self._tell(frame)
            while self._marks and self._marks[0][0] <= self._now:
                self._tell(Played(self._marks.popleft()[1]))
            # A transcript that more speech is about to outdate would be abandoned, so it is not worked out yet.
            goes_on = frame.speech < 0.35 and any(each.speech >= 0.5 for each in frames[index + 1 : index + 3])
            while self._jobs and not goes_on:
                job = self._jobs.popleft()
                self._tell(events.Transcribed(job.job, _transcript(self.speech, job.mulaw, self.asked)))
            if len(self.turns) >= most_turns:
                return

    def _tell(self, event: events.Event) -> None:
        self._perform(self._floor.handle(event))

    def _perform(self, actions: list[events.Action]) -> None:
        for action in actions:
            match action:
                case events.Synthesise(reply, clauses):
                    seconds = self.reply_seconds if self.turns and self.reply_seconds else self.question_seconds
                    for index in range(len(clauses)):
                        self._tell(events.Synthesised(reply, index, silence(seconds)))
                case events.Nod(number):
                    self.nods.append((self._now, self._now + _nod_seconds(self.speech, number)))
                case events.Play(mulaw):
                    self.spoken.append((self._now, self._now + len(mulaw) / SAMPLE_RATE))
                case events.Mark(name):
                    self._marks.append((self.spoken[-1][1], name))
                case events.Clear():
                    self.spoken[-1] = (self.spoken[-1][0], min(self.spoken[-1][1], self._now))
                    self._marks.clear()
                case events.Recognise():
                    self._jobs.append(action)
                case events.Abandon(number):
                    self._jobs = deque(job for job in self._jobs if job.job != number)
                case events.Understand(text):
                    self._tell(_understood(text, self.asked))
                case events.TakeTurn(what):
                    self.turns.append((self._now, what))
                    self._tell(events.Answered(self._question))
