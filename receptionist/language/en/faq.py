"""Picks an entry by its words where they settle it, and else by meaning. A wrong answer is far worse than none."""

import re
import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from receptionist.language.en.key_words import in_usual_words, key_spellings, key_words
from receptionist.language.en.text import plain
from receptionist.language.meaning import Context, OwnerAnswer
from receptionist.language.model.sentences import SHARED_MODEL, LazyModel, SentenceModel, Vector

# A score is the cosine to an entry's nearest wording and to its answer, raised by how well the entry covers each key
# word of the question. The sentences alone would take "what is your refund policy?" for the cancellation policy.
_ANSWER_WEIGHT = 0.4
_WORD_WEIGHT = 0.3
_ENOUGH = 0.72
_STRONG = 0.8
_MARGIN = 0.08
_FINALISTS = 3
_MOST_KEY_WORDS = 8

_NAME = re.compile(r"(?<=[\w,] )(?:[A-Z]|\d)\w+")
_VERDICT = re.compile(r"(?:yes|no|we do|we are|we can|absolutely|of course|sorry|unfortunately)\b")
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
    names: frozenset[str]  # what its question writes with a capital or a digit, and its answer leaves unsaid
    says_yes_or_no: bool


class _Index:
    def __init__(self, faq: tuple[OwnerAnswer, ...]) -> None:
        self.entries: list[_Entry] = []
        for entry in faq:
            wordings = tuple(in_usual_words(plain(text)) for text in entry.wordings)
            keys, answered = tuple(map(key_words, wordings)), key_words(entry.answer)
            names = key_words(" ".join(_NAME.findall(entry.wordings[0]))) - answered
            is_verdict = bool(_VERDICT.match(plain(entry.answer)))
            self.entries.append(_Entry(wordings, entry.answer, keys, answered.union(*keys), names, is_verdict))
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


_index = lru_cache(maxsize=4)(_Index)


def warm(context: Context, model: SentenceModel) -> None:
    _index(context.faq).vectors(model)


def find_answer(
    question: str, context: Context, *, strict: bool = False, model: LazyModel = SHARED_MODEL
) -> int | None:
    """An index into `context.faq`. With `strict`, something else could answer, so only a strong match counts."""
    index = _index(context.faq)
    said = in_usual_words(plain(question))
    keys = key_words(said)
    entries = list(enumerate(index.entries))
    if same := [number for number, entry in entries if said in entry.wordings]:
        return same[0]
    # "How much is a haircut on Friday?" holds nothing that the business's own facts do not cover.
    names = (name for term in (*context.services, *context.staff) for name in term.names)
    subject = keys - key_words(" ".join([context.business_name, *names])) - _CALENDAR_WORDS
    if not entries or not (subject if strict else keys):
        return None
    if len(alike := [number for number, entry in entries if keys in entry.keys]) == 1:
        return alike[0]
    # "Do you take Cigna?" is answered by the one entry whose answer names it.
    naming = [number for number, entry in entries if subject & key_words(" ".join(_NAME.findall(entry.answer)))]
    if len(naming) == 1 and subject <= index.entries[naming[0]].vocabulary and not index.entries[naming[0]].names:
        return naming[0]
    if loaded := model.get():
        found = _by_meaning(said, subject or keys, index, loaded, _STRONG if strict else _ENOUGH)
    else:
        covering = [number for number, entry in entries if _covers(entry, keys)]
        found = covering[0] if len(covering) == 1 else None
    return None if found is None or is_near_miss(question, context.faq, found) else found


def is_near_miss(question: str, faq: tuple[OwnerAnswer, ...], number: int, by_name_only: bool = False) -> bool:
    """Medicare is as close to Medicaid as a paraphrase is, so likeness cannot tell. What was swapped for what can."""
    entry, keys = _index(faq).entries[number], key_words(in_usual_words(plain(question)))
    if any(keys == each for each in entry.keys):
        return False
    theirs_alone = keys - entry.vocabulary
    if entry.names - keys:
        return bool(theirs_alone) or entry.says_yes_or_no
    if by_name_only:
        return False
    if key_words(" ".join(_NAME.findall(question))) & theirs_alone - _CALENDAR_WORDS:
        return entry.says_yes_or_no
    answered = key_words(entry.answer)
    unsaid = min(len(each - keys) for each in entry.keys)
    in_its_own_words = bool(keys & answered - frozenset().union(*entry.keys))
    return entry.says_yes_or_no and bool(theirs_alone and unsaid) and not in_its_own_words


def swaps_a_word(question: str, faq: tuple[OwnerAnswer, ...], number: int) -> bool:
    """A loyalty card is very like a gift card, and has nothing to do with one."""
    entry, keys = _index(faq).entries[number], key_words(in_usual_words(plain(question)))
    return len(keys) == 2 and bool(keys - entry.vocabulary) and any(keys & each and each - keys for each in entry.keys)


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
