"""Reads the example businesses: an owner's services and answers, and which of them each caller's words are about."""

import random
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from receptionist.language.meaning import OwnerAnswer, Term
from receptionist.language.model.tagger import QUESTIONS
from training.examples import Clause, Example, Varier, Word, read_example, read_pairs, shortest_first

_OWNERS_LINE = re.compile(r"[SQ]\d+ ")
_PAIRS = 40
_ASKED_LATER = ("more", "more", "when", "offer", "confirm", "name", "service")


@dataclass
class Business:
    trade: str
    services: list[Term] = field(default_factory=list)
    answers: list[OwnerAnswer] = field(default_factory=list)
    turns: list[Example] = field(default_factory=list)
    has_acts: bool = True  # False where the turns' acts are only a guess


def read_businesses(folder: Path) -> list[Business]:
    """`examples/businesses` is trained on, and `examples/held_out` is only scored."""
    businesses: list[Business] = []
    for path in sorted(folder.glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            try:
                if line.startswith("="):
                    businesses.append(Business(line.strip("= ")))
                elif line.strip() and not line.startswith("#"):
                    _add(businesses[-1], line)
            except (ValueError, IndexError) as error:
                raise ValueError(f"{path.name}, line {number}: {error}") from None
    return businesses


def pairs_as_businesses(examples: Path, chance: random.Random) -> list[Business]:
    """A handful of pairs from any trades, each with the others' entries as its wrong choices."""
    businesses = []
    for path, label in ((examples / "needs.tsv", "need"), (examples / "faq.tsv", "ask.other")):
        rows = read_pairs(path) if path.exists() else []
        chance.shuffle(rows)
        businesses += [_of_pairs(rows[at : at + _PAIRS], label, chance) for at in range(0, len(rows), _PAIRS)]
    return businesses


def _of_pairs(rows: list[tuple[str, list[str]]], label: str, chance: random.Random) -> Business:
    # The last few go without their entry, so that some entry is not always right.
    listed = list(dict.fromkeys(chance.choice(names) for _, names in rows[: -(-len(rows) * 9 // 10)]))
    business = Business("any", has_acts=label == "need")
    for said, names in rows:
        words = tuple(map(Word, said.split()))
        right = tuple(number for number, name in enumerate(listed, 1) if name in names)
        clause = Clause(label, words, services=right or (0,)) if label == "need" else Clause(label, words, (), right)
        business.turns.append(Example("open", (clause,)))
    if label == "need":
        return replace(business, services=[Term(name, (name,)) for name in listed])
    return replace(business, answers=[OwnerAnswer((name,), "") for name in listed])


def _add(business: Business, line: str) -> None:
    if not _OWNERS_LINE.match(line):
        turn = read_example(f"open | {line}" if line.startswith("<") else line)
        for each in turn.clauses:
            if max((0, *each.services)) > len(business.services) or max((0, *each.answers)) > len(business.answers):
                raise ValueError("the business has no such service or answer")
        business.turns.append(turn)
        return
    key, _, rest = line.partition(" ")
    parts = [part.strip() for part in rest.split("|")]
    if key.startswith("S"):
        name, aliases, description = parts
        business.services.append(Term(key, (name, *filter(None, map(str.strip, aliases.split(";")))), description))
    else:
        question, answer = parts
        business.answers.append(OwnerAnswer((question,), answer))


def varied(business: Business, varier: Varier, chance: random.Random) -> Business:
    """Many owners give bare names, and callers ask their questions at any point of a call."""
    is_bare = chance.random() < 0.25
    services = [Term(each.id, each.names[:1]) if is_bare else each for each in business.services]
    turns = [varier.reworded(_at_any_point(each, chance), keeps_facts=True) for each in business.turns]
    return replace(business, services=services, turns=shortest_first(turns))


def _at_any_point(turn: Example, chance: random.Random) -> Example:
    labels = {clause.label for clause in turn.clauses}
    if turn.prompt == "open" and labels <= {*QUESTIONS, "story"} and chance.random() < 0.3:
        return replace(turn, prompt=chance.choice(_ASKED_LATER))
    if turn.prompt == "open" and labels <= {"need", "story"} and chance.random() < 0.2:
        return replace(turn, prompt="service")
    return turn
