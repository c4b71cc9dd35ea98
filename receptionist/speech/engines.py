"""What a recogniser and a voice must do, wherever they run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, Protocol

from receptionist.speech.codec import Samples

Pace = Literal["normal", "slow"]

_OVER_AND_OVER = re.compile(r"(?i)\W*(?P<phrase>\w.*?)(?:\W+(?P=phrase)\b)+(?P<rest>.*)")
_MOST_REPEATS_A_SECOND, _MOST_WORDS_A_SECOND = 3, 4


@dataclass(frozen=True)
class Hint:
    """What the open question leads us to expect."""

    vocabulary: tuple[str, ...] = ()  # names that a recogniser would otherwise misspell
    expects: Literal["words", "digits", "letters", "day_and_time"] = "words"  # the caller may still say anything
    # Single first names and surnames, by their metaphone. They never go into a prompt, which a model could read out.
    customer_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    draft: str = ""  # the transcript of the beginning of the same audio


@dataclass(frozen=True)
class Transcript:
    text: str = ""  # empty if there are no words
    doubted: frozenset[str] = frozenset()  # those of its words that the recogniser was unsure of


class Recogniser(Protocol):
    uses_drafts: bool  # whether a draft makes it quicker

    def transcribe(self, samples: Samples, hint: Hint) -> Transcript:
        """The words in up to 29 seconds of 8 kHz audio. Safe to call from any thread."""


class Voice(Protocol):
    @property
    def identity(self) -> str:
        """Changes whenever the sound would. Audio kept on disk is filed under it."""

    def speak(self, text: str, pace: Pace = "normal") -> Samples:
        """8 kHz audio with no silence at its edges. Safe to call from any thread."""


def tidy(text: str) -> str:
    """Without a model's notes on sounds, and without the loops that it can fall into."""
    text = re.sub(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*|♪", " ", text)
    text = " ".join(text.split())
    text = re.sub(r"(?i)\b(to)-(?=(?:day|night|morrow)\b)", r"\1", text)  # it learned from old books
    # Only runs with letters, and long ones: "five, five, five" belongs to a phone number.
    text = re.sub(r"\b([^\W\d_].{1,60}?[ ,.!?]+)\1{7,}.*", r"\1", text + " ", flags=re.IGNORECASE).strip(" ,")
    return text if any(character.isalnum() for character in text) else ""


def said_once(text: str, seconds: float) -> str:
    """A model that is stuck writes a word or a phrase more often than would fit in the audio."""
    if not (loop := _OVER_AND_OVER.fullmatch(text)):
        return text
    phrase = loop["phrase"]
    rate = _MOST_WORDS_A_SECOND if " " in phrase else _MOST_REPEATS_A_SECOND
    is_all = phrase.lower().startswith(loop["rest"].lower().strip(" ,.?!"))  # it may break off in the last round
    return f"{phrase}." if is_all and len(text.split()) > 1 + rate * seconds else text


def repeats_prompt(text: str, prompt: str) -> bool:
    """Given a sound without words, a model may read its prompt back, or a part of it."""
    said, given = (" ".join(re.findall(r"\w+", each.lower())) for each in (text, prompt))
    # A caller may well name one of the list, but not several in its very order.
    several = [re.findall(r"\w+", each.lower()) for each in prompt.split(",")]
    pairs = (" ".join(first + second) for first, second in pairwise(several))
    return bool(said) and f" {said} " in f" {given} " and any(pair in said for pair in pairs)
