"""The matcher's memory: the examples that are like what a caller said vote for what is like the owner's words in them.

It knows a trade's rarer words from one example, which the encoder needs many for.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from receptionist.language.model.sentences import LazyModel, SentenceModel, Vector

KeyWords = Callable[[str], Iterable[str]]

_VOTERS, _SHARPNESS = 20, 15
_DIRECT, _BY_KIND = 1.22, 0.8
_IN_PLACE_OF_DIRECT = 0.7  # a name as bare as "Checkup" is like nothing that a caller says
_HASHED_WORDS = 2048


class KnownPairs:
    """Callers' words from the examples, each with the owner's words for it. `training/pairs.py` writes the file."""

    def __init__(self, path: Path, model: LazyModel, key_words: KeyWords | None) -> None:
        self._model, self._key_words = model, key_words
        with np.load(path) as stored:
            self._said, self._names = (stored[key].astype(np.float32) for key in ("needs", "names"))
            self._met_by = stored["met_by"]  # each row holds indexes of names, the most fitting first
        self._said /= np.linalg.norm(self._said, axis=1, keepdims=True)
        self._names /= np.linalg.norm(self._names, axis=1, keepdims=True)
        # A caller may also use another owner's word, such as "a fade" where this one says "haircut".
        self._said = np.concatenate([self._said, self._names])
        self._met_by = np.concatenate([self._met_by, _listed_beside(self._met_by, len(self._names))])

    def scores(self, wordings: Sequence[str], candidates: Sequence[Sequence[str]]) -> list[float]:
        """How well each candidate, by the best of its names, meets what was said. Empty while there is no model."""
        if (model := self._model.get()) is None or not candidates:
            return []
        said = vectors_of([words.lower() for words in wordings], model, self._key_words)
        likeness = (self._said @ said.T).max(axis=1)
        nearest = likeness.argsort()[::-1][:_VOTERS]
        weights = np.exp(_SHARPNESS * likeness[nearest])
        weights *= likeness[nearest[0]] / weights.sum()
        # "Teeth cleaned" is like anything that is said of a tooth, so the closer an example is, the less that counts.
        direct = _DIRECT - float(likeness[nearest[0]])
        their_names, rank = self._names[self._met_by[nearest]], 0.95 ** np.arange(self._met_by.shape[1])
        owns = [vectors_of([name.lower() for name in names], model, self._key_words) for names in candidates]
        by_kind = [float(weights @ ((their_names @ own.T).max(axis=2) * rank).max(axis=1)) for own in owns]
        return [
            direct * max(float((said @ own.T).max()), _IN_PLACE_OF_DIRECT * votes) + _BY_KIND * votes
            for own, votes in zip(owns, by_kind, strict=True)
        ]


def _listed_beside(met_by: NDArray[np.int16], count: int) -> NDArray[np.int16]:
    """For each name, itself and then those that most often stand beside it."""
    beside = [Counter[int]() for _ in range(count)]
    for row in met_by.tolist():
        for name in set(row):
            beside[name].update(set(row) - {name})
    width = met_by.shape[1]
    rows = ([name, *(other for other, _ in others.most_common(2))] for name, others in enumerate(beside))
    return np.array([(row * width)[:width] for row in rows], np.int16)


def vectors_of(texts: list[str], model: SentenceModel, key_words: KeyWords | None) -> Vector:
    """With `key_words`, half of a likeness is by shared words, for a model that takes "tinte" to be like "corte"."""
    vectors = np.stack([*map(model.embed, texts)])
    if key_words is None:
        return vectors
    hashed = np.zeros((len(texts), _HASHED_WORDS), np.float32)
    for row, text in zip(hashed, texts, strict=True):
        places = list({zlib.crc32(word.encode()) % _HASHED_WORDS for word in key_words(text)})
        row[places] = max(1, len(places)) ** -0.5
    return np.concatenate([vectors, hashed], axis=1) * np.float32(0.5**0.5)
