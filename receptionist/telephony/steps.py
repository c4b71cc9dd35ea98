"""What the call policy and a carrier's adapter say to each other: a call, and the next thing to do with it."""

from dataclasses import dataclass
from typing import Literal

from receptionist.business.parts import ENGLISH
from receptionist.conversations.turns import Turn

TRANSFER_RING_SECONDS = 20
# Whoever picks up hears an offer, and must press this key. A voicemail presses none, and is hung up on.
ACCEPT_KEY = "1"
ACCEPT_SECONDS = 6


def ring_offer(business_name: str) -> str:
    return f"A call for {business_name}. Press {ACCEPT_KEY} to accept."


def transfer_offer(business_name: str) -> str:
    return f"A caller to {business_name} would like a person. Press {ACCEPT_KEY} to accept."


@dataclass(frozen=True)
class Call:
    sid: str
    caller_id: str = ""  # as the carrier gives it: a number in E.164, or anything else
    verstat: str = ""  # the carrier's SHAKEN/STIR verdict on it
    is_over: bool = False
    seconds: int = 0


@dataclass(frozen=True)
class Refuse:
    """Never pick up, so that the call is not billed."""

    reason: Literal["rejected", "busy"]


@dataclass(frozen=True)
class RingStaff:
    """Before picking up, offer the call to staff. Then report `after_ring`."""

    number: str
    shown_caller_id: str | None
    seconds: int


@dataclass(frozen=True)
class Forward:
    """With no key to press, so that the line's own voicemail can take the call. Then report `after_forward`."""

    number: str
    shown_caller_id: str | None
    seconds: int
    we_are_full: bool = False


@dataclass(frozen=True)
class Stream:
    """Pick up and talk with our own speech; a place is reserved. Then report `after_stream`."""

    greeting: Turn


@dataclass(frozen=True)
class Ask:
    """Put this question, by whatever means the line has left."""

    turn: Turn


@dataclass(frozen=True)
class Transfer:
    """Say `parts`, and put the caller through. Then report `after_transfer`."""

    number: str
    shown_caller_id: str | None
    seconds: int
    turn: Turn
    parts: tuple[str, ...]


@dataclass(frozen=True)
class LastResort:
    """Say `parts`, and put the caller through. Nothing is reported, since that may fail too."""

    number: str
    shown_caller_id: str | None
    parts: tuple[str, ...]
    language: str


@dataclass(frozen=True)
class Goodbye:
    parts: tuple[str, ...] = ()
    language: str = ENGLISH
    pace: Literal["normal", "slow"] = "normal"


Step = Refuse | RingStaff | Forward | Stream | Ask | Transfer | LastResort | Goodbye
