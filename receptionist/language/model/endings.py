"""The odds that a caller has more to say, from their words so far. A small head on the sentence model gives them."""

import re
import zlib
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from receptionist.language.meaning import Asked
from receptionist.language.model.sentences import SHARED_MODEL, SentenceModel, Vector
from receptionist.language.model.tagger import PROMPTS, prompt_for

HASHED_PHRASES = 1 << 16
_LAST_WORDS = 32
_WORD = re.compile(r"\w+(?:[':]\w+)*")


def odds_of_more(text: str, asked: str, language: str) -> float | None:
    """As a natural logarithm. None for a language without the head, and while the sentence model is missing."""
    words, head = spoken_words(text), _head(language)
    if not (words and head and (model := SHARED_MODEL.get(0))):
        return None
    hidden, hidden_bias, out, by_phrase = head
    inner = np.maximum(ending_features(words, prompt_for(Asked(asked)), model) @ hidden + hidden_bias, 0)
    return float(inner @ out + by_phrase[hashed_phrases(words)].sum())


def spoken_words(text: str) -> list[str]:
    """A recogniser's marks are left out: it ends half a sentence on a full stop as readily as a whole one."""
    return _WORD.findall(text.lower())


def ending_features(words: list[str], prompt: str, model: SentenceModel) -> Vector:
    states = model.states(" ".join(words[-_LAST_WORDS:]))
    known = [*(each == prompt for each in PROMPTS), np.log(len(words))]
    return np.concatenate([states[-1], states[-2], states[-3], 2 * states.mean(axis=0), known], dtype=np.float32)


def hashed_phrases(words: list[str]) -> list[int]:
    """How the words end and begin, and each word and pair among them: a "can I" anywhere shows that a request came."""
    lately = words[-_LAST_WORDS:]
    phrases = {f"{' '.join(['', '', *words][-count:])}$" for count in (1, 2, 3)}
    phrases |= {f"^{' '.join(words[:count])}" for count in (1, 2)} | {*lately, *map(" ".join, pairwise(lately))}
    return sorted(zlib.crc32(phrase.encode()) % HASHED_PHRASES for phrase in phrases)


@cache
def _head(language: str) -> list[Vector]:
    if not (path := Path(__file__).parents[1] / language / "endings.npz").exists():
        return []
    with np.load(path) as stored:
        return [stored[name].astype(np.float32) for name in ("hidden", "hidden_bias", "out", "by_phrase")]
