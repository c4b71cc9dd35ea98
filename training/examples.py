"""Reads a language's examples, and varies them so that no two passes over them are alike."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from receptionist.language.model.tagger import A_FEW_WORDS, LABELS, LEVELS, PROMPTS, ROLES, VALUES
from receptionist.language.patterns import unaccented

_TOKEN = re.compile(
    r"<(?P<act>[\w.]+)(?P<about>[ SQ\d+/]*)>"
    r"|\[(?P<mark>\w) (?P<span>[^\[\]<>]+)\](?P<tail>[^\s\[<]*)|(?P<word>[^\s\[<]+)"
)
_ROLES = dict(zip("wredab", ROLES, strict=True))
_VALUES = dict(zip("nov", VALUES[1:], strict=True))
_MOST_WORDS = 70
_MOST_BORROWED = 9000  # so that English's growth neither slows this training nor drowns the language's own
_FOREIGN_OF_EACH_KIND = 300
_BEFORE_ANYTHING = ("hello", "chat", "story")
_AFTER_ANYTHING = ("thanks", "story", "ask.address", "ask.price", "ask.phone", "ask.other", "ask.hours", "ask.services")
_AFTER_A_YES = (*_AFTER_ANYTHING, "offtopic", "bye", "chat", "if", "fix", "undo", "maybe")


@dataclass(frozen=True)
class Word:
    text: str
    role: str | None = None
    value: str | None = None


@dataclass(frozen=True)
class Clause:
    label: str
    words: tuple[Word, ...]
    # Of an example business, counted from 1. Service 0 is a job that it does not list.
    services: tuple[int, ...] = ()
    answers: tuple[int, ...] = ()


@dataclass(frozen=True)
class Example:
    prompt: str
    clauses: tuple[Clause, ...]

    @property
    def words(self) -> list[Word]:
        return [word for clause in self.clauses for word in clause.words]

    @property
    def danger(self) -> int:
        return max((LEVELS.index(clause.label) for clause in self.clauses if clause.label in LEVELS), default=0)


def read_examples(folder: Path) -> list[Example]:
    examples = []
    for path in sorted(folder.glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if line.strip() and not line.startswith("#"):
                try:
                    examples.append(read_example(line))
                except ValueError as error:
                    raise ValueError(f"{path.name}, line {number}: {error}") from None
    return list(dict.fromkeys(examples))


def shortest_first(examples: Iterable[Example]) -> list[Example]:
    return sorted(examples, key=lambda example: len(example.words))


def read_pairs(path: Path) -> list[tuple[str, list[str]]]:
    """What a caller says, and the owner's words for what meets it, the most usual first."""
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").lower().splitlines() if "\t" in line)
    return [(said, [name.strip() for name in names.split(";") if name.strip()]) for said, names in rows]


def needs_as_examples(folder: Path, chance: random.Random) -> list[Example]:
    """They are harmless troubles from many trades, which is what keeps an ordinary call from raising an alarm."""
    needs = [need.split() for need, _ in read_pairs(folder / "needs.tsv")]
    return [
        Example(chance.choice(("open", "open", "service")), (Clause("need", tuple(map(Word, words))),))
        for words in needs
        if len(words) > A_FEW_WORDS
    ]


def split_examples(folder: Path, held_out: float, chance: random.Random) -> tuple[list[Example], list[Example]]:
    """Those to train on, and the share to score on."""
    examples = read_examples(folder)
    chance.shuffle(examples)
    examples = [_asked_anything(example, examples, chance) for example in examples]
    unseen = int(len(examples) * held_out)
    return examples[unseen:], examples[:unseen]


def _asked_anything(example: Example, examples: Sequence[Example], chance: random.Random) -> Example:
    """Or the model learns that danger goes with the questions under which its examples happen to be written."""
    labels = {clause.label for clause in example.clauses}
    if labels <= {*LEVELS}:
        return replace(example, prompt=chance.choice(examples).prompt)
    if example.prompt == "open" and labels <= {"need", "story", "ask.other"} and chance.random() < 0.15:
        return Example("message", (Clause("tell", tuple(Word(word.text) for word in example.words)),))
    return example


def foreign_examples(folder: Path, chance: random.Random) -> list[Example]:
    """Danger is danger in any language. As many harmless turns come with it, or all Spanish would raise an alarm."""
    theirs = [other for other in sorted(folder.parent.parent.glob("*/examples")) if other != folder]
    openings = [each for other in theirs for each in read_examples(other) if each.prompt == "open"]
    openings = [each for each in openings if len(each.words) > A_FEW_WORDS and each.clauses[0].label != "foreign"]
    chance.shuffle(openings)
    grave = [each for each in openings if LEVELS[each.danger] in ("urgent", "life")][:_FOREIGN_OF_EACH_KIND]
    harmless = [each for each in openings if not each.danger][:_FOREIGN_OF_EACH_KIND]
    return [
        Example("open", (Clause(LEVELS[each.danger] or "foreign", tuple(Word(word.text) for word in each.words)),))
        for each in (*grave, *harmless)
    ]


def borrowed_examples(folder: Path) -> list[Example]:
    """English's, for a language on the multilingual encoder. What is foreign to English may be that very language."""
    english = folder.parent.parent / "en" / "examples"
    examples = read_examples(english) if english != folder else []
    examples = [each for each in examples if all(clause.label != "foreign" for clause in each.clauses)]
    return random.Random(0).sample(examples, min(len(examples), _MOST_BORROWED))


def read_example(line: str) -> Example:
    prompt, _, text = line.partition(" | ")
    if prompt not in PROMPTS or not text.startswith("<"):
        raise ValueError("a line starts with the open question, a bar and an act")
    clauses: list[tuple[Clause, list[Word]]] = []
    for token in _TOKEN.finditer(text):
        if token["act"]:
            if token["act"] not in LABELS:
                raise ValueError(f"there is no act called {token['act']}")
            about = (tuple(map(int, re.findall(rf"{kind}(\d+)", token["about"]))) for kind in "SQ")
            clauses.append((Clause(token["act"], (), *about), []))
        elif mark := token["mark"]:
            if mark not in _ROLES | _VALUES:
                raise ValueError(f"there is no mark called {mark}")
            words = (token["span"] + token["tail"]).split()
            clauses[-1][1].extend(Word(word, _ROLES.get(mark), _VALUES.get(mark)) for word in words)
        elif "]" in token["word"]:
            raise ValueError("a mark is closed that was not opened")
        else:
            clauses[-1][1].append(Word(token["word"]))
    return Example(prompt, tuple(replace(clause, words=tuple(words)) for clause, words in clauses if words))


class Varier:
    """Joins clauses of different examples, swaps words of a kind, and makes a recogniser's slips."""

    def __init__(self, examples: Sequence[Example], swaps: Path, chance: random.Random) -> None:
        self._chance = chance
        self._clauses: dict[str, list[Clause]] = {}
        for clause in (clause for example in examples for clause in example.clauses):
            # A story that holds a deadline, or explains a danger, does not fit just anywhere.
            if clause.label != "story" or all(word.role in (None, "background") for word in clause.words):
                self._clauses.setdefault(clause.label, []).append(clause)
        explains_danger = {clause for example in examples if example.danger for clause in example.clauses}
        self._clauses["story"] = [clause for clause in self._clauses["story"] if clause not in explains_danger]
        fillers, self._droppable, *kinds = (
            line.split() for line in swaps.read_text(encoding="utf-8").splitlines() if line[0] != "#"
        )
        self._fillers, self._alike = fillers, {word: kind for kind in kinds for word in kind}

    def vary(self, example: Example) -> Example:
        chance, clauses = self._chance, list(example.clauses)
        if example.prompt not in ("message", "intake") and clauses[0].label != "foreign":
            if chance.random() < 0.12 and example.prompt == "open":
                clauses.insert(0, self._any(_BEFORE_ANYTHING))
            if clauses[-1].label == "yes" and example.prompt == "confirm" and chance.random() < 0.5:
                clauses.append(self._any(_AFTER_A_YES))
            elif chance.random() < 0.1:
                clauses.append(self._any(_AFTER_ANYTHING))
        if sum(len(clause.words) for clause in clauses) > _MOST_WORDS:
            clauses = list(example.clauses)
        return self.reworded(replace(example, clauses=tuple(clauses)))

    def reworded(self, example: Example, keeps_facts: bool = False) -> Example:
        """With `keeps_facts`, no son becomes a husband, for whom another service would be right."""
        style = self._chance.random()
        varied = [replace(each, words=tuple(self._reworded(each, style, keeps_facts))) for each in example.clauses]
        return Example(example.prompt, tuple(clause for clause in varied if clause.words) or example.clauses)

    def _any(self, labels: Sequence[str]) -> Clause:
        return self._chance.choice(self._clauses[self._chance.choice(labels)])

    def _reworded(self, clause: Clause, style: float, keeps_facts: bool) -> Iterator[Word]:
        chance = self._chance
        for index, word in enumerate(clause.words):
            bare = word.text.lower().strip(".,?!;:")
            text = word.text.lower()
            if bare in self._alike and not keeps_facts and chance.random() < 0.4:
                text = text.replace(bare, chance.choice(self._alike[bare]))
            if style < 0.35:
                text = text.strip(".,?!;:-¿¡")
                text = text.replace("'", "") if style < 0.07 else text
                text = unaccented(text) if style < 0.25 else text
            elif style > 0.7 and index == len(clause.words) - 1 and text[-1].isalnum():
                text += "?" if clause.label.startswith("ask") and chance.random() < 0.7 else chance.choice(".,.")
            if chance.random() < 0.01 and not (word.role or word.value):
                yield Word(chance.choice(self._fillers))
            if len(text) > 5 and chance.random() < 0.015:
                at = chance.randrange(1, len(text) - 1)
                text = text[:at] + text[at + 1 :]
            if len(clause.words) > 4 and len(text) < 4 and bare in self._droppable and chance.random() < 0.04:
                continue
            if text:
                yield replace(word, text=text)
