"""Services and staff in Spanish, where "cortarme el pelo" asks for the "corte de pelo"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import OSA

from receptionist.language.es.text import ORDINARY, SMALL_WORDS, in_digits, plain, stem
from receptionist.language.meaning import Audience, Term
from receptionist.language.model.tagger import Tagged
from receptionist.language.patterns import phrases, vocabulary

_SAME_THING = {
    "cabell": "pel", "carr": "coch", "aut": "coch", "llant": "neumatic", "tenir": "tint", "limpiez": "limpi",
    "cheque": "revis", "revision": "revis", "revisione": "revis", "aparc": "estacion", "parking": "estacion",
    "balat": "fren", "camionet": "coch", "vehicul": "coch", "troc": "coch", "asegur": "segur", "aseguranz": "segur",
    "insuranc": "segur", "parque": "estacion", "parquear": "estacion", "abon": "plaz", "mensualidade": "plaz",
    "financi": "plaz", "plane": "plaz", "plan": "plaz", "remolc": "grua", "remolqu": "grua", "mied": "nervios",
    "panic": "nervios", "nervi": "nervios", "ansied": "nervios", "garantiz": "garanti", "certific": "tarjet",
    "raic": "raiz", "calz": "empast", "rellen": "empast",
}  # fmt: skip
_TITLES = ("doctor", "doctora", "senor", "senora", "senorita", "don", "dona")
_REFUSAL = re.compile(
    r"\b(?:no(?<!^no)|no (?:quiero|necesito|sea|es|con)|sin|menos|excepto|salvo|ni|en (?:vez|lugar) del?)"
    r"(?: (?:el|la|una?|con|a|de|doctora?|quiero|sea))*$"
)
_CORRECTION = re.compile(r"\b(?:no|mejor|digo|perdon|mas bien|quise decir)\b")
_MOST_WORDS = 5

AUDIENCE_WORDS: dict[Audience, frozenset[str]] = {
    "child": vocabulary("nino ninos nina ninas infantil infantiles pediatrico pediatrica"),
    "man": vocabulary("hombre hombres caballero caballeros masculino"),
    "woman": vocabulary("mujer mujeres dama damas senora senoras femenino"),
}
_LITTLE = r"(?:nin|nen|chiquit|chiquill|pequen|chamaquit|hijit|nietecit|cri)[oae]s?|peque|bebe"
_OF_ANY_AGE = r"(?:hij|niet|sobrin|chamac|chav|muchach|chic)"
_FOR = (
    r"(?:para|es de|^de|(?:pelo|cabello|dientes|ver|vean|revisen|atiendan|llevar|traer|cita) a)(?: mi| el| la| una?|l)?"
)
_WHOSE: tuple[tuple[tuple[Audience, ...], str], ...] = (
    (("child",), _LITTLE),
    (("man", "child"), f"{_OF_ANY_AGE}o"),
    (("woman", "child"), f"{_OF_ANY_AGE}a"),
    (("man",), "esposo|marido|novio|papa|padre|hermano|abuelo|abuelito|suegro|tio|hombre|caballero|varon|senor"),
    (("woman",), "esposa|mujer|novia|mama|madre|hermana|abuela|abuelita|suegra|tia|dama|senora"),
)
# Somebody who is only mentioned, as in "tengo que llevar a mi niña a la escuela", is not whom it is for.
_IS_FOR = [
    (
        audiences,
        phrases(
            rf"(?:{_FOR}|soy(?: una?)?) (?:{who})(?! (?:a la|al) (?:escuela|cole\w*|guarderia|trabajo))",
            rf"(?:mi|el|la) (?:{who}) ~ (?:necesita|ocupa|quiere|le toca)|^(?:{who})$",
        ),
    )
    for audiences, who in _WHOSE
]
_AGE = re.compile(
    rf"\b(?:(?:{_LITTLE}|{_OF_ANY_AGE}[oa]) (?:\w+ )?de (\d+) an(?:it)?os|(?:tiene|cumple|cumplio) (\d+)"
    r"(?: an(?:it)?os|$))(?! (?:sin|que no|de no|yendo|viniendo|con))"
)
_FOR_THEMSELVES = re.compile(r"(?i)\bpara (?:mí\b|mi(?:\W*$|,| (?:no|soy|el|la|por|y)\b))")
_OLDEST_CHILD = 12


@dataclass(frozen=True)
class Mentions:
    wanted: tuple[str, ...]
    refused: tuple[str, ...]
    masked: list[str]  # word for word, with each mention replaced by the placeholder
    undecided: bool = False  # "un corte o un tinte"


def find_terms(
    words: Sequence[str], terms: tuple[Term, ...], placeholder: str, *, asked: bool = False, turn: Tagged | None = None
) -> Mentions:
    """With the `turn` that the words are from, a mention counts as its role there says."""
    people = placeholder == "_staff_"
    forms, masked = _forms(terms, people), list(words)
    keyed = [(at, key) for at, word in enumerate(words) if word[:1] != "_" for key in _keys(word, people)]
    wanted: list[str] = []
    refused: list[str] = []
    index = last_end = 0
    undecided = False
    while forms and index < len(keyed):
        start = keyed[index][0]
        between = plain(" ".join(words[last_end:start]))
        expected = asked or (people and between.endswith(("con", *_TITLES)))
        term, length = _match([key for _, key in keyed[index : index + _MOST_WORDS]], forms, expected)
        end = keyed[index + length - 1][0] + 1
        index += length
        if term is None or (length == 1 and plain(words[start]) in ORDINARY and not _is_a_name(words[start], terms)):
            continue
        role = turn.role_of(range(start, end)) if turn else "wanted"
        if role not in ("wanted", "refused", "existing"):
            continue
        is_paused = start > 0 and words[start - 1].endswith(",")
        if (role == "refused" and not asked) or (_REFUSAL.search(between) and not is_paused):
            refused.append(term)
        else:
            wanted = [] if _CORRECTION.search(between) else wanted
            undecided = bool(wanted) and (undecided or (wanted[-1] != term and between.split()[:1] == ["o"]))
            wanted.append(term)
        masked[start:end], last_end = [placeholder, *[""] * (end - start - 1)], end
    unique = tuple(term for term in dict.fromkeys(wanted) if term not in refused)
    return Mentions(unique, tuple(dict.fromkeys(refused)), masked, undecided)


def find_family(words: Sequence[str], terms: tuple[Term, ...], turn: Tagged | None = None) -> str | None:
    """The first of the services, such as "corte de mujer" and "corte de niño", that a bare "corte" may mean."""
    marks = frozenset().union(*AUDIENCE_WORDS.values())
    heads = [(_keys(_head(name), False), term.id) for term in terms for name in term.names if _has(name, marks)]
    if not heads:
        return None
    wanted = (
        word
        for at, word in enumerate(words)
        if (not turn or turn.role_of([at]) == "wanted") and not _REFUSAL.search(plain(" ".join(words[:at])))
    )
    said = {_keys(word, False) for word in wanted if word[:1] != "_"}
    return next((term for head, term in heads if head and head in said), None)


def _has(name: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(plain(name).split())


def for_whom(text: str) -> tuple[Audience, ...]:
    """All that the words leave open: "para mi hijo" is for a man or a child."""
    words = plain(" ".join(in_digits(text.split())))
    told = next((audiences for audiences, pattern in _IS_FOR if pattern.search(words)), ())
    if _FOR_THEMSELVES.search(text):
        return told if told in (("man",), ("woman",)) else ("man", "woman")
    age = _AGE.search(words)
    if age is None or (not told and age[1] and "para" not in words.split()):
        return told
    if int(age[1] or age[2]) <= _OLDEST_CHILD:
        return ("child",) if not told or "child" in told else told
    return tuple(each for each in told if each != "child") or ("man", "woman")


def _is_a_name(word: str, terms: tuple[Term, ...]) -> bool:
    return any(plain(word) == plain(name) for term in terms for name in term.names)


def meaning_of(word: str) -> str:
    """One stem for a plain word in all its forms, and for the same thing in another country."""
    return _SAME_THING.get(stem(word), stem(word))


def _keys(text: str, people: bool) -> tuple[str, ...]:
    """Mario is not María, so people's names keep their endings."""
    words = [word for word in plain(text).split() if word not in SMALL_WORDS and word not in _TITLES]
    return tuple(_sounded(word if people else meaning_of(word)) for word in words)


@lru_cache(maxsize=4096)
def _sounded(word: str) -> str:
    """One spelling for the letters that sound alike."""
    word = re.sub(r"c(?=[ei])|z", "s", re.sub(r"g(?=[ei])", "j", word))
    word = re.sub(r"qu|c(?!h)", "k", word).replace("v", "b").replace("ll", "y")
    return re.sub(r"(?<!c)h", "", word)


@lru_cache(maxsize=32)
def _forms(terms: tuple[Term, ...], people: bool) -> dict[tuple[str, ...], str]:
    """Each name in full, then every single word that belongs to one term alone."""
    forms = {keys: term.id for term in reversed(terms) for name in term.names if (keys := _keys(name, people))}
    owners: dict[tuple[str, ...], set[str]] = {}
    for term in terms:
        # What a service is done to does not name it: "me duele el pie", "mi carro".
        for word in (word for name in term.names for word in plain(name if people else _head(name)).split()):
            if word not in ORDINARY and len(word) >= (2 if people else 4):
                owners.setdefault(_keys(word, people), set()).add(term.id)
    return {keys: min(ids) for keys, ids in owners.items() if keys and len(ids) == 1} | forms


def _head(name: str) -> str:
    first, *rest = re.split(r" del? ", plain(name), maxsplit=1)
    return rest[0] if rest and first in (*ORDINARY, "arreglo", "sesion") else first


def _match(keys: list[str], forms: dict[tuple[str, ...], str], expected: bool) -> tuple[str | None, int]:
    for length in range(len(keys), 0, -1):
        if term := forms.get(tuple(keys[:length])) or forms.get(("".join(keys[:length]),)):
            return term, length
    shortest = 5 if expected else 7
    near = {
        term
        for form, term in forms.items()
        if len(form) == 1 and len(form[0]) >= shortest and OSA.distance(keys[0], form[0], score_cutoff=1) == 1
    }
    return near.pop() if len(near) == 1 else None, 1
