"""What a caller can do in one turn.

`heard` is how many parts of the last reply had been played, and not cleared, when the caller began.
None means all of it, as on a written channel.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Said:
    text: str  # empty for speech in which no words were made out
    heard: int | None = None
    # The caller went on after a pause that was taken for the end of their turn. `text` holds both parts.
    continues: bool = False
    doubted: frozenset[str] = frozenset()  # words that the recogniser was unsure of
    drowned: bool = False  # the room is too loud for an answer to be made out
    # How much longer the caller can be kept waiting for a model. None where the channel does not know.
    spare_seconds: float | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Pressed:
    digits: str
    heard: int | None = None


@dataclass(frozen=True)
class Silence:
    heard: int | None = None


@dataclass(frozen=True)
class HungUp:
    text: str = ""  # last words that no turn has handled yet
    heard: int | None = None


@dataclass(frozen=True)
class TransferFailed:
    """Nobody took the call, and the caller is back with us."""

    heard: int | None = None


Input = Said | Pressed | Silence | HungUp | TransferFailed
