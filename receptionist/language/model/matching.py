"""From a caller's words to the owner's: a need to a service, and a question to one of the owner's answers.

The encoder reads both sides. The owner's entries then compete with each other, and with "none of these", so that a
result is a chance that can be acted on. `training/matching.py` does the same sums on many turns at once.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from receptionist.language.meaning import Asked, OwnerAnswer, Term
from receptionist.language.model.known_pairs import KeyWords, KnownPairs
from receptionist.language.model.sentences import LazyModel, Vector
from receptionist.language.model.tagger import Chances, Tagged, Tagger, normalised
from receptionist.language.patterns import unaccented

KINDS = ("work", "note")  # what the encoder is told when it reads a service, and an answer
MOST_WORDS = 140  # of one of the owner's entries
# Fitted on the held-out businesses, where the two together find three in a hundred more than the encoder alone.
_BY_KNOWN_PAIRS, _USUAL_LIKENESS = 6.0, 0.31


@dataclass(frozen=True)
class Fit:
    chances: dict[int, float]  # by the place in the owner's list, the likeliest first
    unlisted: float = 0.0  # that the words ask for a job which is not on it

    @property
    def best(self) -> int | None:
        return next(iter(self.chances), None)

    @property
    def chance(self) -> float:
        return max(self.chances.values(), default=0.0)

    def of_some_job(self) -> "Fit":
        """The chances once it is known that the words ask for something."""
        total = sum(self.chances.values()) + self.unlisted or 1.0
        return Fit({at: chance / total for at, chance in self.chances.items()}, self.unlisted / total)


@dataclass(frozen=True)
class _Side:
    words: Vector  # a unit vector for each
    weights: Chances  # how much each word counts
    whole: Vector
    stems: NDArray[np.int64]
    neither: Vector  # the scores of "nothing in particular", and of "something else"


class Matcher:
    def __init__(self, folder: Path, tagger: Tagger, sentences: LazyModel, key_words: KeyWords | None) -> None:
        self._tagger = tagger
        files = zip(KINDS, (folder / "needs.npz", folder / "faq.npz"), strict=True)
        self._pairs = {kind: KnownPairs(path, sentences, key_words) for kind, path in files if path.exists()}
        with np.load(folder / "matching.npz") as stored:
            self._weights = {name: stored[name].astype(np.float32) for name in stored}
        self._entry = lru_cache(maxsize=1024)(self._read_entry)

    def services(self, turn: Tagged, places: Sequence[int], services: Sequence[Term]) -> Fit:
        """Which service the words at these places are about. The rest of the turn has already coloured them."""
        return self._fit("work", turn, places, services)

    def answers(self, turn: Tagged, places: Sequence[int], faq: Sequence[OwnerAnswer]) -> Fit:
        return self._fit("note", turn, places, faq)

    def warm(self, services: Sequence[Term], faq: Sequence[OwnerAnswer]) -> None:
        hello = self._tagger.tag("hello", Asked.OPEN)
        self.services(hello, [0], services)
        self.answers(hello, [0], faq)

    def _fit(self, kind: str, turn: Tagged, places: Sequence[int], owners: Sequence[Term | OwnerAnswer]) -> Fit:
        if not (owners and places and turn.states.any()):
            return Fit({})
        words = [turn.words[place] for place in places]
        said = self._side(kind, turn.states[list(places)], words)
        entries = [self._entry(kind, words_of(each)) for each in owners]
        shared = np.array([(said.stems[:, None] == entry.stems).any(axis=1) for entry in entries], np.float32)
        telling = shared / shared.sum(axis=0).clip(min=1)
        features = []
        for entry, its_own in zip(entries, telling, strict=True):
            alike = said.words @ entry.words.T
            covered = said.weights @ alike.max(axis=1), entry.weights @ alike.max(axis=0)
            features.append([said.whole @ entry.whole, *covered, said.weights @ its_own])
        scores = self._tagger.trust * np.concatenate([said.neither, features @ self._weights[f"{kind}.mix"]])
        if kind in self._pairs and (votes := self._pairs[kind].scores([" ".join(words)], [*map(_wordings, owners)])):
            scores[2:] += _BY_KNOWN_PAIRS * (np.array(votes) - _USUAL_LIKENESS)
        _, unlisted, *chances = normalised(scores)
        return Fit({int(at): float(chances[at]) for at in np.argsort(chances)[::-1]}, float(unlisted))

    def _read_entry(self, kind: str, words: tuple[str, ...]) -> _Side:
        return self._side(kind, self._tagger.states(kind, words), words)

    def _side(self, kind: str, states: Vector, words: Sequence[str]) -> _Side:
        stems = hashed_stems(words)
        if (learned := self._weights.get("stems")) is not None:  # what a frozen encoder could not be taught
            states = states + np.pad(learned[stems % len(learned)], ((0, 0), (0, states.shape[1] - learned.shape[1])))
        vectors = states + states @ self._weights[f"{kind}.down"] @ self._weights[f"{kind}.up"]
        marks = states @ self._weights[f"{kind}.marks"]
        weights = normalised(marks[:, 0])
        neither = weights @ marks[:, 1:] + self._weights[f"{kind}.neither"]
        return _Side(_unit(vectors), weights, _unit(weights @ vectors), stems, neither)


def words_of(entry: Term | OwnerAnswer) -> tuple[str, ...]:
    if isinstance(entry, Term):
        return tuple(f"{', '.join(entry.names)}. {entry.description}".split()[:MOST_WORDS])
    return tuple(" ".join((*entry.wordings, entry.answer)).split()[:MOST_WORDS])


def _wordings(entry: Term | OwnerAnswer) -> list[str]:
    if isinstance(entry, OwnerAnswer):
        return [*entry.wordings, f"{entry.wordings[0]} {entry.answer}"]
    # A description is often a list, and a need is like one thing on it.
    parts = (entry.description, *re.split(r"[;.,]", entry.description))
    return [*entry.names, *filter(None, map(str.strip, dict.fromkeys(parts)))]


def hashed_stems(words: Sequence[str]) -> NDArray[np.int64]:
    """A brand or a town means nothing to the encoder, but it can still be the same word on both sides."""
    stems = ("".join(filter(str.isalnum, unaccented(word.lower()))).removesuffix("s")[:6] for word in words)
    return np.array([zlib.crc32(stem.encode()) for stem in stems], np.int64)


def _unit(vectors: Vector) -> Vector:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9))
