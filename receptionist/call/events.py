"""What the floor is told, and what it asks for."""

from dataclasses import dataclass

from receptionist.agent.inputs import Input
from receptionist.call.transport import Closed, Key, Played
from receptionist.conversations.turns import Turn
from receptionist.language.meaning import Meaning
from receptionist.speech.detector import Frame
from receptionist.speech.engines import Pace, Transcript


@dataclass(frozen=True)
class Tick:
    """Time that passed without any audio."""

    seconds: float


@dataclass(frozen=True)
class Transcribed:
    job: int
    transcript: Transcript


@dataclass(frozen=True)
class Understood:
    text: str
    meaning: Meaning
    odds_of_more: float | None = None  # that the caller goes on, as a logarithm


@dataclass(frozen=True)
class Answered:
    turn: Turn


@dataclass(frozen=True)
class TurnFailed:
    pass


@dataclass(frozen=True)
class Synthesised:
    reply: int
    clause: int
    mulaw: bytes


@dataclass(frozen=True)
class SynthesisFailed:
    reply: int


Event = (
    Frame
    | Tick
    | Key
    | Played
    | Closed
    | Transcribed
    | Understood
    | Answered
    | TurnFailed
    | Synthesised
    | SynthesisFailed
)


@dataclass(frozen=True)
class Recognise:
    """Starts as a guess that the caller has finished, behind work that someone is waiting for."""

    job: int
    mulaw: bytes
    asked: str


@dataclass(frozen=True)
class Draft:
    """The speech so far. If there is time to recognise it, the whole will be recognised sooner. No answer comes."""

    mulaw: bytes
    asked: str


@dataclass(frozen=True)
class Hurry:
    """The caller is now waiting for this transcript."""

    job: int


@dataclass(frozen=True)
class Abandon:
    job: int


@dataclass(frozen=True)
class Understand:
    text: str
    asked: str


@dataclass(frozen=True)
class TakeTurn:
    input: Input
    waited_seconds: float | None = None  # since the end of the caller's speech
    needed_seconds: float = 0.0  # the silence that their words called for; the rest of the wait was for the words


@dataclass(frozen=True)
class Synthesise:
    """Replaces any synthesis still under way."""

    reply: int
    clauses: tuple[str, ...]
    pace: Pace


@dataclass(frozen=True)
class Play:
    mulaw: bytes


@dataclass(frozen=True)
class Acknowledge:
    """A word that claims nothing, for the second after a yes. It is said at once or not at all, and has no mark."""


@dataclass(frozen=True)
class Nod:
    """A soft word over long talk, which shows that the line is alive. It has no mark either."""

    number: int  # within this turn


@dataclass(frozen=True)
class Mark:
    name: str


@dataclass(frozen=True)
class Clear:
    pass


@dataclass(frozen=True)
class ReplyBegan:
    turn_number: int


@dataclass(frozen=True)
class Finish:
    pass


Action = (
    Recognise
    | Draft
    | Hurry
    | Abandon
    | Understand
    | TakeTurn
    | Synthesise
    | Play
    | Acknowledge
    | Nod
    | Mark
    | Clear
    | ReplyBegan
    | Finish
)
