"""The voice that callers hear, and how it says the names that it would get wrong."""

import re
from typing import Annotated, Literal

from pydantic import Field

from receptionist.business.parts import AnySpelling
from receptionist.business.values import Name, Section

VoiceName = Literal["linda", "kristin", "john", "norman", "bryce"]
PIPER_VOICES: dict[VoiceName, str] = {
    "linda": "en_US-ljspeech-medium",
    "kristin": "en_US-kristin-medium",
    "john": "en_US-john-medium",
    "norman": "en_US-norman-medium",
    "bryce": "en_US-bryce-medium",
}


class Pronunciation(Section):
    word: Name
    say: Name


class VoiceChoice(Section):
    name: Annotated[VoiceName, AnySpelling] | None = None
    """The voice for English in `stream` mode. Without it, `RECEPTIONIST_VOICE` decides. A hosted voice overrules it."""
    pronunciations: tuple[Pronunciation, ...] = Field((), max_length=200)
    """They apply to every call, and never to texts or transcripts."""

    @property
    def piper_voice(self) -> str | None:
        return PIPER_VOICES[self.name] if self.name else None

    def aloud(self, text: str) -> str:
        """With each listed word respelled. It is for the ear only."""
        if not self.pronunciations:
            return text
        longest_first = sorted(self.pronunciations, key=lambda each: -len(each.word))
        words = "|".join(f"({re.escape(each.word)})" for each in longest_first)
        return re.sub(
            rf"(?i)(?<!\w)(?:{words})(?!\w)", lambda found: longest_first[(found.lastindex or 1) - 1].say, text
        )
