"""Picks an entry by its words where they settle it, and else by meaning. A wrong answer is far worse than none."""

import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from receptionist.business import Business
from receptionist.faq.key_words import key_spellings, key_words
from receptionist.faq.model import SHARED_MODEL, LazyModel, SentenceModel, Vector
from receptionist.faq.synonyms import in_usual_words
from receptionist.language.en.text import plain

_WAIT_IN_A_TURN_SECONDS = 3.0
_WAIT_AT_START_SECONDS = 60.0

# A score is the cosine to an entry's nearest wording and to its answer, raised by how well the entry covers each key
# word of the question. The sentences alone would take "what is your refund policy?" for the cancellation policy.
_ANSWER_WEIGHT = 0.4
_WORD_WEIGHT = 0.3
_ENOUGH = 0.72
_STRONG = 0.8
_MARGIN = 0.08
_FINALISTS = 3
_MOST_KEY_WORDS = 8

_CALENDAR_WORDS = key_words(
    "today tomorrow tonight now late early until morning afternoon evening day week weekend next "
    "monday tuesday wednesday thursday friday saturday sunday"
)


@dataclass(frozen=True)
class _Entry:
    wordings: tuple[str, ...]
    answer: str
    keys: tuple[frozenset[str], ...]  # of each wording
    vocabulary: frozenset[str]  # of the wordings and the answer


class _Index:
    def __init__(self, business: Business) -> None:
        self.entries: list[_Entry] = []
        for entry in business.faq:
            wordings = tuple(in_usual_words(plain(text)) for text in (entry.question, *entry.also_asked_as))
            keys = tuple(map(key_words, wordings))
            self.entries.append(_Entry(wordings, entry.answer, keys, key_words(entry.answer).union(*keys)))
        names = [name for each in business.services for name in (each.name, *each.aliases)]
        names += [name for each in business.staff for name in (each.name, *each.aliases)]
        self.own_words = key_words(" ".join([business.name, *names])) | _CALENDAR_WORDS
        self._vectors: list[tuple[Vector, Vector]] = []
        self._word_vectors: dict[int, Vector] = {}
        self._lock = threading.Lock()

    def vectors(self, model: SentenceModel) -> list[tuple[Vector, Vector]]:
        """Of each entry's wordings, and of its answer."""
        with self._lock:
            if not self._vectors:
                self._vectors = [
                    (np.stack([model.embed(text) for text in entry.wordings]), model.embed(entry.answer))
                    for entry in self.entries
                ]
            return self._vectors

    def coverage(self, number: int, words: dict[str, Vector], model: SentenceModel) -> float:
        """How near the words, by stem, come to an entry's own: 1 when it has them all."""
        entry = self.entries[number]
        if number not in self._word_vectors:
            own = list(key_spellings(" ".join([*entry.wordings, entry.answer])).values()) or [entry.answer]
            self._word_vectors[number] = np.stack([model.embed(word) for word in own])
        nearness = [
            1.0 if stem in entry.vocabulary else float((self._word_vectors[number] @ vector).max())
            for stem, vector in words.items()
        ]
        return sum(nearness) / max(1, len(nearness))


@dataclass(frozen=True, eq=False)
class _ByVersion:
    business: Business

    def __hash__(self) -> int:
        return hash(self.business.version)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByVersion) and other.business.version == self.business.version


@lru_cache(maxsize=4)
def _index(key: _ByVersion) -> _Index:
    return _Index(key.business)


def warm(business: Business) -> None:
    if business.faq and (model := SHARED_MODEL.get(_WAIT_AT_START_SECONDS)):
        _index(_ByVersion(business)).vectors(model)


def find_answer(
    question: str, business: Business, *, strict: bool = False, model: LazyModel = SHARED_MODEL
) -> int | None:
    """An index into `business.faq`. With `strict`, something else could answer, so only a strong match counts."""
    index = _index(_ByVersion(business))
    said = in_usual_words(plain(question))
    keys = key_words(said)
    entries = list(enumerate(index.entries))
    if same := [number for number, entry in entries if said in entry.wordings]:
        return same[0]
    # "How much is a haircut on Friday?" holds nothing that the business's own facts do not cover.
    subject = keys - index.own_words
    if not entries or not (subject if strict else keys):
        return None
    if len(alike := [number for number, entry in entries if keys in entry.keys]) == 1:
        return alike[0]
    if loaded := model.get(_WAIT_IN_A_TURN_SECONDS):
        return _by_meaning(said, subject or keys, index, loaded, _STRONG if strict else _ENOUGH)
    covering = [number for number, entry in entries if _covers(entry, keys)]
    return covering[0] if len(covering) == 1 else None


def _covers(entry: _Entry, keys: frozenset[str]) -> bool:
    """Every key word is the entry's, and they make up more than half of one of its wordings."""
    return keys <= entry.vocabulary and any(2 * len(keys & each) > len(each) for each in entry.keys)


def _by_meaning(said: str, keys: frozenset[str], index: _Index, model: SentenceModel, enough: float) -> int | None:
    asked = model.embed(said)
    cosines = [
        (1 - _ANSWER_WEIGHT) * float((wordings @ asked).max()) + _ANSWER_WEIGHT * float(answer @ asked)
        for wordings, answer in index.vectors(model)
    ]
    if max(cosines) + _WORD_WEIGHT < enough:
        return None
    spellings = [(stem, word) for stem, word in key_spellings(said).items() if stem in keys][-_MOST_KEY_WORDS:]
    words = {stem: model.embed(word) for stem, word in spellings}
    scores = {
        number: cosines[number] + _WORD_WEIGHT * index.coverage(number, words, model)
        for number in sorted(range(len(cosines)), key=lambda number: -cosines[number])[:_FINALISTS]
    }
    best, runner_up = sorted([*scores.values(), 0.0], reverse=True)[:2]
    return max(scores, key=scores.__getitem__) if best >= enough and best - runner_up >= _MARGIN else None
