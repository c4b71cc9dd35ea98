"""Which words can be a name, and how a name is written."""

import re
import unicodedata
from dataclasses import dataclass

from receptionist.language.en.ordinary_words import ORDINARY
from receptionist.language.en.text import MONTHS, plain, vocabulary
from receptionist.language.meaning import Context

FOR_SOMEONE = re.compile(r"(?<!ing )(?<!ask )\bfor (?=[A-Z][a-z])(?!Dr\b|Doctor\b)")
_HOLIDAYS = vocabulary("christmas easter thanksgiving halloween memorial labor independence valentines")
_TITLES = vocabulary("mr mrs ms miss mx dr doctor mister")
_PARTICLES = vocabulary("de del la van von der den bin al da di du le")
# Everyday words that are also names, accepted when a name is all that was said.
ALSO_NAMES = vocabulary("an day do he so good early weeks case close friend child my son price free way")
_WORD = re.compile(r" ?([^\s\d,.;:!?()\"/@<>=\[\]{}]+)(\.?)")


@dataclass(frozen=True)
class Named:
    rest: str  # the text without the name, so that April is no month and James no colleague
    name: str | None = None
    spelled: bool = False
    unsure: bool = False
    relation: str | None = None


def take_name(text: str, start: int, context: Context, *, asked: bool = False) -> tuple[list[str], int]:
    """The words from `start` that could be a name, and where they end."""
    services = {word for term in context.services for name in term.names for word in plain(name).split()}
    words: list[str] = []
    end = position = start
    while len(words) < 5 and (found := _WORD.match(text, position)):
        word, simple = found[1], plain(found[1])
        if simple in _TITLES and not words:
            position = found.end()
            continue
        initial = (
            len(word) == 1
            and word.isupper()
            and (word not in "AI" or bool(found[2]))
            and (bool(words) or bool(found[2]))
        )
        everyday = (
            not simple or simple.split()[0] in ORDINARY or (simple in services and not (words and word.istitle()))
        )
        surname = bool(words) and word.istitle() and words[-1].istitle() and simple in ALSO_NAMES - {"my", "so", "do"}
        surname = surname or (simple == "price" and len(words) == 1 and ends_a_name(text, found.end(1)))
        dated = simple in MONTHS and re.match(r" (?:the )?\d", text[found.end(1) :])
        modal = simple in ("will", "may") and re.match(r"(?i) (?:you|i|it|that|be|do)\b", text[found.end(1) :])
        if (everyday and not initial and not surname) or dated or modal or not _is_letters(word):
            break
        if (
            words
            and not asked
            and words[0][0].isupper()
            and word.islower()
            and word not in _PARTICLES
            and not ends_a_name(text, found.end(1))
        ):
            break
        words.append(word)
        end = found.end(1)
        position = found.end() if initial else end
    return words, end


def ends_a_name(text: str, position: int) -> bool:
    return bool(
        re.match(
            r"(?i)\s*(?:$|[,.!;-]|(?:and|i|i'\w+|im|id|calling|here|speaking|please|from|again|is my)\b)",
            text[position:],
        )
    )


def _is_letters(word: str) -> bool:
    return word[0].isalpha() and len(word) <= 40 and all(unicodedata.category(c)[0] in "LM" or c in "'-" for c in word)


def is_a_client(words: list[str], context: Context) -> bool:
    staff = {plain(name) for term in context.staff for name in term.names}
    services = {plain(name).replace(" ", "") for term in context.services for name in term.names}
    return plain(" ".join(words)) not in staff | services | MONTHS and plain(words[0]) not in _HOLIDAYS


def named(words: list[str], rest: str, *, doubtful: bool = False) -> Named:
    words = words[1:] if len(words) > 2 and words[0].lower() == words[1].lower() else words  # "Mason, Mason Clark"
    words = words[1:] if len(words) == 3 and words[0].lower() == words[2].lower() else words  # "Bond, James Bond"
    words = words[:-1] if len(words) > 2 and words[-1].lower() == words[-2][0].lower() else words  # "Sam Wu, W U"
    name = " ".join(word if index and word in _PARTICLES else cased(word) for index, word in enumerate(words))
    mixed_case = words[0].istitle() and any(word.islower() and word not in _PARTICLES for word in words)
    voiceless = any(len(word) > 2 and word.isascii() and not re.search("(?i)[aeiouy]", word) for word in words)
    return Named(
        rest, name, unsure=doubtful or mixed_case or voiceless or sum(word not in _PARTICLES for word in words) > 4
    )


def cased(word: str) -> str:
    if not word.islower() and not (word.isupper() and len(word) > 2):
        return word
    return re.sub(
        r"^Mc(\w)",
        lambda found: f"Mc{found[1].upper()}",
        word.title().replace("'S", "'s") if word.endswith("'s") else word.title(),
    )
