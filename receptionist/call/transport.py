"""The line that a call travels on: Twilio's media stream, or a browser."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Audio:
    mulaw: bytes  # G.711 mu-law, 8 kHz, mono, of any length


@dataclass(frozen=True)
class Key:
    digit: str


@dataclass(frozen=True)
class Played:
    """A mark came back: the audio sent before it has been played, or cleared."""

    name: str


@dataclass(frozen=True)
class Closed:
    """Nothing more will come. Without `hung_up` only the stream died, and the call may carry on elsewhere."""

    hung_up: bool = False


Received = Audio | Key | Played | Closed


class Transport(Protocol):
    """A closed line is reported by `receive` alone: sending on it does nothing, and raises nothing."""

    async def receive(self) -> Received:
        """Wait for what comes next. It is cancelled only when the call is over."""

    async def play(self, mulaw: bytes) -> None:
        """Queue audio of any length behind what is already queued, without waiting for it to be played."""

    async def mark(self, name: str) -> None:
        """Ask for `Played(name)` once everything queued so far has been played."""

    async def clear(self) -> None:
        """Drop the queued audio. Its marks still come back."""
