"""Splits a turn into clauses, and says what each does and what role each word would have as a mention.

Two models share the work. The fine-tuned encoder reads the whole turn, word by word. A small head on the untouched
sentence model then judges each clause alone: it knows less of the context but more of the world, and the two together
are right more often than either.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from tokenizers import Tokenizer

from receptionist.language.meaning import Asked, Level, Role
from receptionist.language.model.sentences import SHARED_MODEL, SentenceModel, Vector, open_session

# What each one means is in the README beside a language's examples.
Label = Literal[
    "book", "need", "give", "move", "cancel", "lookup", "late", "new", "returning",
    "yes", "no", "maybe", "if", "fix", "undo",
    "ask.price", "ask.duration", "ask.hours", "ask.address", "ask.phone", "ask.services", "ask.staff",
    "ask.abilities", "ask.other",
    "human", "message", "tell", "complain", "sales", "wrong", "foreign", "offtopic",
    "repeat", "slower", "faster", "wait", "there", "restart", "abandon", "keep", "bot", "hello", "thanks", "bye",
    "story", "chat", "life", "urgent", "possible",
]  # fmt: skip
Value = Literal["name", "other_name", "answer"]
LABELS: tuple[Label, ...] = get_args(Label)
ROLES: tuple[Role, ...] = get_args(Role)
VALUES: tuple[Value | None, ...] = (None, *get_args(Value))
LEVELS: tuple[Level | None, ...] = (None, *get_args(Level))
FAINT, SURE, CERTAIN = 0.4, 0.75, 0.9  # degrees of a clause's confidence
A_FEW_WORDS = 4
QUESTIONS: tuple[Label, ...] = tuple(label for label in LABELS if label.startswith("ask."))
PLEASANTRIES: tuple[Label, ...] = ("hello", "thanks", "bye")
ASKS_FOR_NO_VALUE: tuple[Label, ...] = (
    *QUESTIONS,
    "tell",
    "complain",
    "sales",
    "wrong",
    "offtopic",
    "foreign",
    "bot",
    "life",
    "urgent",
)
# What keeps a yes from being consent.
OBJECTS: tuple[Label, ...] = (
    "no",
    "maybe",
    "if",
    "fix",
    "undo",
    "wait",
    "repeat",
    "human",
    "abandon",
    "restart",
    "keep",
    "complain",
)
# "It's hard to start every morning" asks for no series, and "I rang earlier" for no earlier time.
ONLY_TELLS: tuple[Label, ...] = (
    *ASKS_FOR_NO_VALUE,
    "story",
    "need",
    "possible",
    "late",
    "wait",
    "bye",
    "thanks",
    "hello",
)
NO_BOOKING: tuple[Label, ...] = (
    *ASKS_FOR_NO_VALUE,
    "message",
    "human",
    "thanks",
    "bye",
    "there",
    "repeat",
    "late",
    "chat",
    "no",
)
MOST_PIECES = 128

# The model is told the kind of question that is open, in the examples' words. Any other is a yes or a no.
_PROMPTS = {
    "open": (Asked.OPEN, Asked.TRANSFER),
    "more": (Asked.ANYTHING_ELSE,),
    "service": (Asked.SERVICE, Asked.STAFF),
    "when": (Asked.DATE, Asked.TIME, Asked.DATE_TIME, Asked.REPEAT_UNTIL, Asked.WHAT_TO_CHANGE),
    "offer": (Asked.OFFER_ALTERNATIVE,),
    "name": (Asked.NAME, Asked.SPELL_NAME),
    "number": (Asked.PHONE, Asked.REFERENCE, Asked.EMAIL),
    "which": (Asked.WHICH_BOOKING, Asked.SCOPE),
    "confirm": (Asked.CONFIRM, Asked.CONFIRM_WAITLIST),
    "yesno": (),
    "intake": (Asked.INTAKE, Asked.VARIANT, Asked.ADDRESS, Asked.POSTCODE),
    "message": (Asked.MESSAGE,),
}
PROMPTS = tuple(_PROMPTS)
_DANGER_LABELS = [LABELS.index(level) for level in LEVELS if level]
WORDS_AT_ONCE = 70
_SHARE_OF_THE_SECOND_OPINION = 0.3  # in the danger of a turn
_ENOUGH_TO_BE_WANTED = 0.35
_COST_OF_A_NEW_ACT = 2.0  # in log odds; it keeps one odd word from breaking a clause in three

Chances = NDArray[np.float32]


@dataclass(frozen=True)
class Clause:
    """A stretch of words that does one thing. Speech has no punctuation to find it by."""

    label: Label
    start: int
    end: int
    text: str
    chances: Chances = field(compare=False)  # by label

    @property
    def confidence(self) -> float:
        return self.chance(self.label)

    @property
    def places(self) -> range:
        return range(self.start, self.end)

    def chance(self, *labels: Label) -> float:
        return float(sum(self.chances[LABELS.index(label)] for label in labels))


@dataclass(frozen=True, eq=False)
class Tagged:
    words: tuple[str, ...]
    clauses: tuple[Clause, ...]
    roles: Chances  # by word and role
    values: tuple[Value | None, ...]
    danger: Chances  # by level, for the whole turn
    states: Vector  # the encoder's, by word

    @property
    def text(self) -> str:
        return " ".join(self.words)

    def labelled(self, *labels: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.label in labels]

    def text_of(self, *labels: str) -> str:
        return " ".join(clause.text for clause in self.labelled(*labels))

    def clause_at(self, word: int) -> Clause:
        return next(clause for clause in self.clauses if word < clause.end)

    def role_of(self, words: Sequence[int]) -> Role:
        """In doubt a mention is wanted: the caller then hears it, and can say otherwise."""
        clauses = [self.clause_at(word) for word in words]
        if all(clause.chance(*ASKS_FOR_NO_VALUE, "hello", "repeat") > 0.6 for clause in clauses):
            return "background"
        chances = self.roles[list(words)].mean(axis=0)
        role = ROLES[int(chances.argmax())]
        if role == "existing" and all(
            clause.chance("move", "cancel", "lookup", "story", "keep", "late") < 0.1 for clause in self.clauses
        ):
            role = "refused" if self.labelled("book") else role  # nothing speaks of a booking that they have
        # A clause that asks or answers seldom holds a mere story.
        is_asking = role in ("background", "refused") and clauses[0].chance("book", "give", "yes") > 0.5
        is_an_event = role in ("deadline", "after")
        enough = 0.5 if is_an_event else _ENOUGH_TO_BE_WANTED * (0.3 if is_asking else 1)
        return "wanted" if chances[0] > enough else role

    def only_tells(self, words: Sequence[int]) -> bool:
        return self.clause_at(words[0]).chance("story", "need") > SURE

    def between(self, start: int, end: int) -> "Tagged":
        words = self.words[start:end]
        spans = [(each, max(each.start - start, 0), min(each.end, end) - start) for each in self.clauses]
        clauses = [replace(each, start=a, end=b, text=" ".join(words[a:b])) for each, a, b in spans if a < b]
        parts = self.roles[start:end], self.values[start:end]
        return Tagged(words, tuple(clauses), *parts, self.danger, self.states[start:end])

    def relabelled(self, clauses: Sequence[Clause], label: Label) -> "Tagged":
        """For where the grammar knows better. What the clauses mention is then wanted."""
        roles, sure = self.roles.copy(), np.eye(len(LABELS), dtype=np.float32)[LABELS.index(label)]
        roles[[at for each in clauses for at in each.places]] = np.eye(len(ROLES))[ROLES.index("wanted")]
        changed = (replace(each, label=label, chances=sure) if each in clauses else each for each in self.clauses)
        return replace(self, clauses=tuple(changed), roles=roles)

    def marked(self, value: Value) -> list[str]:
        runs = groupby(zip(self.words, self.values, strict=True), key=lambda pair: pair[1])
        return [" ".join(word for word, _ in run) for kind, run in runs if kind == value]

    def sources(self, tokens: Sequence[str], spell: Callable[[str], Sequence[str]]) -> list[int]:
        """The word that each token came from, after a grammar has respelled the turn or lifted parts out of it."""
        spelled = [(token, index) for index, word in enumerate(self.words) for token in spell(word)] or [("", 0)]
        found: list[int] = []
        for edit in Levenshtein.opcodes([token for token, _ in spelled], list(tokens)):
            theirs, ours = edit.src_end - edit.src_start, edit.dest_end - edit.dest_start
            places = (edit.src_start + theirs * step // ours for step in range(ours))
            found += [spelled[min(place, len(spelled) - 1)][1] for place in places]
        return found


class Pieces:
    """Words as the encoder's pieces. Training uses it too, so that the two cannot differ."""

    def __init__(self, tokenizer_json: str) -> None:
        tokenizer = Tokenizer.from_str(tokenizer_json)
        tokenizer.padding = None
        encode = tokenizer.compile().encode
        self._start, self._separator = encode("").ids
        self._of = lru_cache(maxsize=8192)(lambda word: list(encode(word[:40]).ids[1:-1][:6]) or [self._separator])

    def of_turn(self, prompt: str, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """The pieces, and the place of each word's first."""
        pieces, firsts = [self._start, *self._of(prompt), self._separator], []
        for index, word in enumerate(words):
            firsts.append(len(pieces))
            pieces += self._of(word)[: MOST_PIECES - len(pieces) - (len(words) - index)]
        return [*pieces, self._separator], firsts


class Tagger:
    trust = 0.85  # in matching: it is surer of unseen businesses than it has reason to be

    def __init__(self, folder: Path) -> None:
        self._load(folder)
        with np.load(folder / "clauses.npz") as head:
            self._head = [head[name].astype(np.float32) for name in ("hidden", "hidden_bias", "out", "out_bias")]
        # A call reads its draft while it waits for the silence, and the same words again for the turn.
        self.tag = lru_cache(maxsize=256)(self._tag)

    def _load(self, folder: Path) -> None:
        self._session = open_session(folder / "tagger.onnx")
        self._pieces = Pieces(self._session.get_modelmeta().custom_metadata_map["tokenizer"])

    def _sentences(self) -> SentenceModel | None:
        return SHARED_MODEL.get()

    def _tag(self, text: str, asked: Asked) -> Tagged:
        words = tuple(text.split())
        prompt = prompt_for(asked)
        runs = [self._run(prompt, window) for window in _windows(words)]
        acts, begins, roles, values, dangers, states = (np.concatenate(each) for each in zip(*runs, strict=True))
        clauses, danger = list(_clauses(words, acts, begins[:, 1])), dangers[dangers[:, 0].argmin()]
        if clauses and (model := self._sentences()):
            vectors = enumerate(model.embed(clause.text.lower()) for clause in clauses)
            alone = self._judge(np.stack([clause_features(each, prompt, at, len(clauses)) for at, each in vectors]))
            clauses = [_settled(clause, chances) for clause, chances in zip(clauses, alone, strict=True)]
            gravest = max(alone[:, _DANGER_LABELS], key=sum)
            danger += _SHARE_OF_THE_SECOND_OPINION * (np.array([1 - gravest.sum(), *gravest], np.float32) - danger)
        marked = tuple(VALUES[index] for index in values.argmax(axis=1))
        return Tagged(words, tuple(clauses), roles, marked, danger, states)

    def states(self, prompt: str, words: Sequence[str]) -> Vector:
        return np.concatenate([self._run(prompt, window)[-1] for window in _windows(words)])

    def _judge(self, features: Vector) -> Chances:
        hidden, hidden_bias, out, out_bias = self._head
        return normalised(np.maximum(features @ hidden + hidden_bias, 0) @ out + out_bias)

    def _run(self, prompt: str, words: Sequence[str]) -> list[Chances]:
        pieces, firsts = self._pieces.of_turn(prompt, words)
        *by_piece, danger, states = self._session.run(None, {"pieces": np.array([pieces], dtype=np.int64)})
        return [*(each[0, firsts] for each in by_piece), danger, word_means(firsts, len(pieces)) @ states[0]]


def word_means(firsts: Sequence[int], count: int) -> Vector:
    """The matrix that averages each word's pieces."""
    means = np.zeros((len(firsts), count), np.float32)
    for row, (first, end) in zip(means, pairwise([*firsts, count - 1]), strict=True):
        row[first:end] = 1 / max(end - first, 1)
    return means


def prompt_for(asked: Asked) -> str:
    return next((prompt for prompt, questions in _PROMPTS.items() if asked in questions), "yesno")


def clause_features(vector: Vector, prompt: str, place: int, count: int) -> Vector:
    asked = [each == prompt for each in PROMPTS]
    return np.concatenate([5 * vector, asked, [count == 1, place == 0]], dtype=np.float32)


def _settled(clause: Clause, alone: Chances) -> Clause:
    both = normalised(np.log(clause.chances**0.7 * alone**0.6, dtype=np.float32))
    return replace(clause, label=LABELS[int(both.argmax())], chances=both)


def normalised(scores: Chances) -> Chances:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True)) + 1e-9
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True), dtype=np.float32)


def _windows(words: Sequence[str]) -> Iterator[Sequence[str]]:
    while len(words) > WORDS_AT_ONCE:
        stops = (end for end in range(WORDS_AT_ONCE, WORDS_AT_ONCE // 2, -1) if words[end - 1][-1] in ".?!")
        end = next(stops, min(WORDS_AT_ONCE, len(words) // 2 + 1))
        yield words[:end]
        words = words[end:]
    yield words


def _clauses(words: Sequence[str], acts: Chances, begins: Chances) -> Iterator[Clause]:
    if not words:
        return
    path = _likeliest_path(np.log(acts + 1e-6), begins)
    starts = [at for at in range(len(words)) if at == 0 or path[at] != path[at - 1] or begins[at] > 0.8]
    for start, end in zip(starts, [*starts[1:], len(words)], strict=True):
        yield Clause(LABELS[path[start]], start, end, " ".join(words[start:end]), acts[start:end].mean(axis=0))


def _likeliest_path(scores: Chances, begins: Chances) -> list[int]:
    """Viterbi's algorithm. Changing act is cheap only where the model sees a clause begin."""
    best, came_from = scores[0], []
    for score, begin in zip(scores[1:], begins[1:], strict=True):
        changing = best.max() - _COST_OF_A_NEW_ACT * (1 - begin) + np.log(begin + 0.05)
        came_from.append(np.where(best >= changing, np.arange(len(best)), best.argmax()))
        best = np.maximum(best, changing) + score
    path = [int(best.argmax())]
    for earlier in reversed(came_from):
        path.append(int(earlier[path[-1]]))
    return path[::-1]
