"""The odds that a caller has more to say, from their words so far. A small head on the sentence model gives them."""

import re
import zlib
from functools import cache
from pathlib import Path

import numpy as np

from receptionist.language.meaning import Asked
from receptionist.language.model.sentences import SHARED_MODEL, SentenceModel, Vector
from receptionist.language.model.tagger import PROMPTS, prompt_for

HASHED_ENDINGS = 1 << 15
_LAST_WORDS = 20
_WORD = re.compile(r"\w+(?:[':]\w+)*")


def odds_of_more(text: str, asked: str, language: str) -> float | None:
    """As a natural logarithm. None for a language without the head, and while the sentence model is missing."""
    words, head = spoken_words(text), _head(language)
    if not (words and head and (model := SHARED_MODEL.get(0))):
        return None
    hidden, hidden_bias, out, by_ending = head
    inner = np.maximum(ending_features(words, prompt_for(Asked(asked)), model) @ hidden + hidden_bias, 0)
    return float(inner @ out + by_ending[hashed_endings(words)].sum())


def spoken_words(text: str) -> list[str]:
    """A recogniser's marks are left out: it ends half a sentence on a full stop as readily as a whole one."""
    return _WORD.findall(text.lower())


def ending_features(words: list[str], prompt: str, model: SentenceModel) -> Vector:
    states = model.states(" ".join(words[-_LAST_WORDS:]))
    known = [*(each == prompt for each in PROMPTS), np.log(len(words))]
    return np.concatenate([states[-1], states[-2], states[-3], 2 * states.mean(axis=0), known], dtype=np.float32)


def hashed_endings(words: list[str]) -> list[int]:
    """The last word, the last two and the last three."""
    return [zlib.crc32(" ".join(["", "", *words][-count:]).encode()) % HASHED_ENDINGS for count in (1, 2, 3)]


@cache
def _head(language: str) -> list[Vector]:
    if not (path := Path(__file__).parents[1] / language / "endings.npz").exists():
        return []
    with np.load(path) as stored:
        return [stored[name].astype(np.float32) for name in ("hidden", "hidden_bias", "out", "by_ending")]
