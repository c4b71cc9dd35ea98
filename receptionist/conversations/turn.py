"""A reply in words, ready for a channel to deliver."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Turn:
    conversation_id: str
    number: int  # counts up from 0, the greeting
    parts: tuple[str, ...]  # a sentence or two each; on a call, numbers are already spelled out
    asked: str
    follow: Literal["listen", "transfer", "hang_up"] = "listen"
    facts_parts: int = 0  # at a read-back, how many parts must be heard before a yes counts
    transfer_to: str | None = None
    keypad_digits: int = 1  # the most keys that an answer can have; # ends a longer one early
    pace: Literal["normal", "slow"] = "normal"
    patient: bool = False  # the caller asked for a moment, or is leaving a message: allow long silences
    wrote: bool = False  # this turn changed the calendar, so the caller must get to hear it
    language: str = "en"  # of the parts, and of the answer that is expected
    offers: dict[str, str] = field(default_factory=dict, hash=False)  # on a call, each other language's, in its words

    @property
    def text(self) -> str:
        return " ".join(self.parts).replace(" \n", "\n").replace("\n ", "\n")

    @property
    def ended(self) -> bool:
        return self.follow == "hang_up"
