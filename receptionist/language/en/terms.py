"""Services and staff, found by the names that the business gave them."""

import re
from dataclasses import dataclass
from functools import lru_cache

import jellyfish
from rapidfuzz.distance import OSA

from receptionist.language.en.ordinary_words import ORDINARY
from receptionist.language.en.text import plain, sources
from receptionist.language.meaning import Role, Term
from receptionist.language.model.tagger import SURE, Tagged

_SPELLINGS = (("colour", "color"), ("jewellery", "jewelry"), ("paed", "ped"), ("ise", "ize"), ("tre", "ter"))
_TITLES = frozenset({"dr", "doctor", "mr", "mrs", "ms", "miss", "nurse"})
_REFUSAL = re.compile(
    r"\b(?:not|except|without|instead of|rather than|other than|(?:anyone|anything) but|besides|never|forget|skip|from)"
    r"(?: (?:a|an|the|with|for|want|need|like|to|see|have|get|be|my|any|do|book|dr|doctor|me))* $"
)
_CORRECTION = re.compile(r"\b(?:no|actually|i meant?|sorry|wait|make (?:it|that)|or rather|scratch that)\b")
_ONLY = re.compile(r"^(?!.*\b(?:and|plus|with|also)\b).*\b(?:just|only|this time|now i)\b")
_ANY_VISIT = ("visit", "appointment", "service", "session", "consultation", "treatment", "call", "class")
_A_BARE_CHOICE = 3  # words
_JOINS = re.compile(r"(?:\w+ ){0,3}(?:and|plus|or|with|then)(?: \w+){0,3}")
_BOTH = re.compile(r"\b(?:also|too|both|as well|while)\b")
_OR = re.compile(r"(?:\w+ )?or(?: (?:maybe|perhaps|else|just|an?|the|some))*")


@dataclass(frozen=True)
class Mentions:
    wanted: tuple[str, ...]
    refused: tuple[str, ...]
    masked: str  # the words, with each mention replaced by a placeholder
    undecided: bool = False  # "a cut or a color"
    in_part: bool = False  # the last was named by only one word of its name


def find_terms(
    words: str,
    terms: tuple[Term, ...],
    placeholder: str,
    *,
    asked: bool,
    people: bool,
    turn: Tagged | None = None,
    in_any_role: bool = False,
) -> Mentions:
    """With the `turn` that the words are from, a mention counts as its role there says."""
    forms = _forms(terms, people, asked and not people and len(words.split()) <= _A_BARE_CHOICE)
    if not forms:
        return Mentions((), (), words)
    openings = {form[:length] for form in forms for length in (1, 2)}
    tokens = words.split()
    kept: list[str] = []
    wanted: list[str] = []
    refused: list[str] = []
    index = last_end = 0
    undecided = in_part = False
    while index < len(tokens):
        could_be_exact = _key(tokens[index])[:2] in openings or tokens[index][:2] in openings
        match = _exact(tokens, index, forms) if could_be_exact else None
        match = match or _alike(tokens, index, forms, asked=asked, people=people)
        role: Role = "wanted"
        if turn and match and not in_any_role:
            role = turn.role_of(places := sources(turn, words)[index : index + match[1]])
            role = "background" if role == "refused" and turn.only_tells(places) and not people else role
        if match and turn and not people and _only_describes(match, tokens, index, terms, turn, words):
            match = None
        if match is None or role not in ("wanted", "refused", "existing"):
            kept.append(tokens[index])
            index += 1
            continue
        term, length = match
        between = " ".join(tokens[last_end:index])
        is_refused = role == "refused" or _REFUSAL.search(f"{between[-60:]} ")
        if is_refused or (refused and not wanted and between in ("or", "nor")):
            refused.append(term)
        else:
            if wanted and in_part and not (people or _JOINS.fullmatch(between) or _BOTH.search(words)):
                wanted.pop()  # "a chimney inspection" is not also a chimney sweep
            if _CORRECTION.search(between) or (not people and _ONLY.search(between)):
                wanted.clear()
                undecided = False
            undecided |= bool(wanted and wanted[-1] != term and _OR.fullmatch(between))
            wanted.append(term)
        kept.append(placeholder)
        in_part = length == 1 and not _is_a_whole_name(tokens[index], term, terms)
        index = last_end = index + length
    unique = tuple(term for term in dict.fromkeys(wanted) if term not in refused)
    return Mentions(unique, tuple(dict.fromkeys(refused)), " ".join(kept), undecided, in_part)


def _only_describes(
    match: tuple[str, int], tokens: list[str], index: int, terms: tuple[Term, ...], turn: Tagged, words: str
) -> bool:
    """In a trouble, one word of a name proves little: "my toenails need cutting" asks for no ingrown toenail care."""
    is_whole = match[1] > 1 or _is_a_whole_name(tokens[index], match[0], terms)
    return not is_whole and turn.clause_at(sources(turn, words)[index]).chance("need") > SURE


def _is_a_whole_name(word: str, term_id: str, terms: tuple[Term, ...]) -> bool:
    names = (_key(plain(name)) for term in terms if term.id == term_id for name in term.names)
    return any(_key(word).startswith(name[:-1]) for name in names)


def added_by_a_shared_word(masked: str, terms: tuple[Term, ...], beside: tuple[str, ...]) -> tuple[str, ...]:
    """ "And a cut" is not dropped because there are three kinds of cut. The first is taken, and the reply names it."""
    for word in re.findall(r"(?:\b(?:and|plus|add) (?:an? |the )?|\b(?=\w+ and (?:an? )?_service_))(\w+)", masked):
        sharing = [term.id for term in terms if any(plain(name).endswith(word) for name in term.names)]
        if len(sharing) > 1 and len(word) > 2 and word not in _ANY_VISIT and not set(sharing) & set(beside):
            return (sharing[0],)
    return ()


@lru_cache(maxsize=4096)
def _key(words: str) -> str:
    key = words.replace(" ", "")
    for variant, standard in _SPELLINGS:
        key = key.replace(variant, standard)
    return key


@lru_cache(maxsize=32)
def _forms(terms: tuple[Term, ...], people: bool, is_a_choice: bool) -> dict[str, str]:
    """Each name in full, then every single word that belongs to one term alone ("color", "Patel").

    An ordinary word ("private") counts only where the turn is no more than a choice.
    """
    forms = {_key(plain(name)): term.id for term in reversed(terms) for name in term.names if plain(name)}
    owners: dict[str, set[str]] = {}
    for term in terms:
        for name in term.names:
            for word in plain(name).split()[-1 if term.by_last_word and not is_a_choice else 0 :]:
                owners.setdefault(_key(word), set()).add(term.id)
    for word, own in owners.items():
        ids = own | owners.get(f"{word}s", set()) | owners.get(word.removesuffix("s"), set())
        telling = (is_a_choice or word not in ORDINARY) and word not in _TITLES and not word.isdigit()
        if len(ids) == 1 and telling and len(word) >= (2 if people else 4):
            forms.setdefault(word, next(iter(ids)))
    return forms


def _exact(tokens: list[str], index: int, forms: dict[str, str]) -> tuple[str, int] | None:
    for length in range(min(5, len(tokens) - index) if forms else 0, 0, -1):
        key = _key("".join(tokens[index : index + length]))
        stems = [key[: -len(ending)] for ending in ("s", "es", "d", "ed", "ing", "med", "ming") if key.endswith(ending)]
        for form in (key, *stems, f"{key}s"):
            if form in forms and (length > 1 or _is_meant(tokens, index, exact=form == key)):
                return forms[form], length
    return None


def _is_meant(tokens: list[str], index: int, *, exact: bool) -> bool:
    """A colleague called Will or May is not meant by "will you" or "may I"."""
    if tokens[index] not in ("will", "may", "mark", "bill", "april", "june"):
        return exact or tokens[index] not in ORDINARY
    return len(tokens) <= 2 or (index > 0 and tokens[index - 1] in ("with", "see", "to", "is", "prefer", "for"))


def _alike(
    tokens: list[str], index: int, forms: dict[str, str], *, asked: bool, people: bool
) -> tuple[str, int] | None:
    """A misspelling or mishearing, where exactly one term is near."""
    expected = asked or (people and index > 0 and tokens[index - 1] in ("with", "see", "dr", "doctor"))
    for length in (2, 1):
        said = tokens[index : index + length]
        if len(said) < length or all(word in ORDINARY for word in said):
            continue
        if length == 2 and (people or _exact(tokens, index + 1, forms) or min(map(len, said)) < 3):
            continue
        key = _key("".join(said))
        near = {term for form, term in forms.items() if _is_near(key, form, expected=expected)}
        if len(near) == 1:
            return near.pop(), length
    return None


def _is_near(heard: str, form: str, *, expected: bool) -> bool:
    if abs(len(heard) - len(form)) > 2 or len(heard) < 3:
        return False
    distance = OSA.distance(heard, form, score_cutoff=3)
    if distance > 3:
        return False
    if distance == 1 and len(form) >= (5 if expected else 7):
        return True
    sounds_the_same = heard.isascii() and jellyfish.metaphone(heard) == jellyfish.metaphone(form)
    return sounds_the_same and (expected or (len(form) >= 7 and distance <= 2))
