"""Which language a turn is in, by its common words. Counting them is quick enough to come before every turn."""

import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from receptionist.language.meaning import ASKING_A_NAME, Asked, Context
from receptionist.language.patterns import phrases, unaccented, vocabulary

_MOST_CHARACTERS = 600
# The answers to these are often names and addresses, which are in no language.
_ASKING_FOR_ANY_WORDS = (*ASKING_A_NAME, Asked.EMAIL, Asked.INTAKE, Asked.STAFF, Asked.MESSAGE)
_PARTICLES = vocabulary("de del la las los y")
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|[.!?¿¡]")


@dataclass(frozen=True)
class _Signs:
    """From `signs.toml` in a language's folder."""

    common: frozenset[str]
    openers: re.Pattern[str]
    asks_for_it: re.Pattern[str]
    cannot_speak_it: re.Pattern[str]
    around_a_request: frozenset[str]


@cache
def _signs(code: str) -> _Signs:
    table = tomllib.loads(files("receptionist.language").joinpath(code, "signs.toml").read_text(encoding="utf-8"))
    patterns = (phrases(*table[key]) for key in ("openers", "asks_for_it", "cannot_speak_it"))
    openers, asks_for_it, cannot_speak_it = patterns
    return _Signs(
        vocabulary(table["common"]), openers, asks_for_it, cannot_speak_it, vocabulary(table["around_a_request"])
    )


def language_of(
    text: str, context: Context, among: Sequence[str], is_foreign: Callable[[str, Context], bool] | None = None
) -> str:
    """`context.language`, unless the turn asks for another of `among` or is clearly in one.

    One word of another is enough where `is_foreign` says that the present language's reader can make nothing of it.
    """
    present, said = context.language, _plain(text)
    others = [code for code in among if code != present]
    if others and _signs(present).cannot_speak_it.search(said):
        return others[0]
    for code in others:
        if _signs(code).cannot_speak_it.search(said):
            return present
        if _signs(code).asks_for_it.search(said):
            return code
    words = _without_names(text, context)
    counts = {code: sum(word in _signs(code).common for word in words) for code in (present, *others)}
    best = max(counts, key=counts.__getitem__)
    if context.asked == Asked.OPEN and not counts[present]:
        best = next((code for code in others if _signs(code).openers.match(said)), best)
        if _signs(best).openers.match(said):
            return best
    # A language that the caller has spoken or chosen is not given up for "thank you" or "muchas gracias".
    enough = 2 if context.asked == Asked.OPEN else 4 if context.asked in _ASKING_FOR_ANY_WORDS else 3
    if counts[best] >= enough and counts[best] > 2 * counts[present]:
        return best
    is_hinted = not counts[present] and _signs(best).common.intersection(words) - _PARTICLES
    may_tell = is_hinted and context.asked not in _ASKING_FOR_ANY_WORDS
    return best if may_tell and is_foreign and is_foreign(text, context) else present


def only_asks_for_a_language(text: str) -> bool:
    """As in "Spanish, please" or "¿habla español?", where there is nothing else to answer."""
    said = _plain(text)
    known = [_signs(each.name) for each in files("receptionist.language").iterdir() if (each / "signs.toml").is_file()]
    is_request = any(each.asks_for_it.search(said) or each.cannot_speak_it.search(said) for each in known)
    return is_request and set(said.split()) <= set().union(*(each.around_a_request for each in known))


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", unaccented(text[:_MOST_CHARACTERS]))))


def _without_names(text: str, context: Context) -> list[str]:
    """The business's own names go, and so do capitalised words within a sentence, with any "de la" before them."""
    names = (context.business_name, *(name for term in (*context.services, *context.staff) for name in term.names))
    words = _WORD.findall(text[:_MOST_CHARACTERS].replace("\u2019", "'"))
    kept: list[str] = []
    for before, word in zip([".", *words], words, strict=False):
        if word.istitle() and len(word) > 1 and before not in ".!?¿¡" and not text.istitle():
            while kept and kept[-1] in _PARTICLES:
                kept.pop()
        else:
            kept.append(_plain(word))
    line = f" {' '.join(kept)} "
    for name in sorted(map(_plain, names), key=len, reverse=True):
        line = line.replace(f" {name} ", " ")
    return re.sub(r" de (?:la|los|las) ", " ", line).split()
