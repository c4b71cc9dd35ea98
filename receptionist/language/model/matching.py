"""From a caller's words to the owner's: a need to a service, and a question to an entry of their list.

The two seldom share a word, so the way leads through the examples: those that are like what the caller said vote for
whatever is like the owner's words in them.
"""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from receptionist.language.meaning import Need, Term
from receptionist.language.model.sentences import LazyModel, SentenceModel, Vector

KeyWords = Callable[[str], Iterable[str]]

_FITS_A_NAME, _FITS, _FITS_IF_CLEARLY_BEST, _MAY_FIT = 0.52, 0.44, 0.36, 0.28
_FITS_AS_WELL, _CLEARLY_BEST = 0.035, 0.08  # how far behind the best another service is
_VOTERS, _SHARPNESS = 20, 15
_DIRECT, _BY_KIND, _BY_ITS_OWN_WORD = 1.22, 0.8, 0.05
_IN_PLACE_OF_DIRECT = 0.7  # a name as bare as "Checkup" is like nothing that a caller says
_HASHED_WORDS = 2048
_STEM = re.compile(r"\b(\w{4})\w*")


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

    def fitting(self, wordings: list[str], services: list[Term], is_a_name: bool = False) -> Need:
        """The service that meets a need, or two that are too close to call.

        What is asked for by a name, such as a pedicure, must be closer, since all of a trade is somewhat alike.
        """
        found = self.scores(wordings, [[*each.names, *described(each)] for each in services])
        if not found:
            return Need()
        stems = [set(_STEM.findall(" ".join(each.names).lower())) for each in services]
        owners = Counter(stem for each in stems for stem in each)
        telling = {stem for stem in _STEM.findall(" ".join(wordings).lower()) if owners[stem] == 1}
        scores = {
            service.id: score + _BY_ITS_OWN_WORD * len(own & telling)
            for service, score, own in zip(services, found, stems, strict=True)
        }
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
        is_clear = scores[best[0]] - scores[best[-1]] >= _CLEARLY_BEST
        is_a_guess = scores[best[0]] < (_FITS_A_NAME if is_a_name else _FITS_IF_CLEARLY_BEST if is_clear else _FITS)
        enough = max(_MAY_FIT, scores[best[0]] - _FITS_AS_WELL)
        fitting = tuple(each for each in best if scores[each] >= enough)
        return Need(fitting, is_a_guess and bool(fitting))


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


def described(service: Term) -> list[str]:
    """A description is often a list, and a need is like one thing on it."""
    parts = [service.description, *service.description.replace(";", ",").replace(".", ",").split(",")]
    return [part.strip().lower() for part in dict.fromkeys(parts) if part.strip()]
