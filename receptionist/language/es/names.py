"""People in a Spanish turn: the caller's name, said or spelled, and whoever else the booking is for.

Each reader takes the turn's words, and blanks those that it has read, so that Julio is no month and Luna no colleague.
"""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz

from receptionist.language.es.text import NUMBERS, ORDINARY, RELATIVES, plain
from receptionist.language.meaning import ASKING_A_NAME, Asked, Context, Guest
from receptionist.language.model.tagger import Tagged
from receptionist.language.patterns import phrases, unaccented, vocabulary

_PARTICLES = vocabulary("de del la las los y")
_TITLES = vocabulary("el la senor senora senorita don dona doctor doctora licenciado licenciada")
_ALSO_SURNAMES = vocabulary("bueno casa segundo nada vale")
_STATED = phrases(r"me llamo|(?:mi|el) nombre(?: completo)? (?:es|seria)|nombre de|my name is|(?<=^)nombre")
_SURNAME = phrases(r"me apellido|apellidos?(?: es| son)?")
_IMPLIED = phrases(r"soy|habla|llama|de parte de")
_LEAD_IN = vocabulary(
    """de si claro es seria soy pues bueno ok vale hola mire ponga pongalo pongala pongame pongale a con para este no
    que ver apunte apuntele apunteme anote anotele anoteme ay perdon disculpe como gusto yo misma mismo oiga"""
)
_AFTER_A_NAME = vocabulary("y por con gracias para se a mi servidor servidora es tiene senorita porfa asi")
_LETTER_NAMES = """a be ce de e efe ge hache i jota ka ele eme ene o pe cu erre ese te u uve _ equis ye zeta"""
_LETTERS = dict(zip(_LETTER_NAMES.split(), "abcdefghijklmnopqrstuvwxyz", strict=True))
_LETTERS |= {"ere": "r", "ve": "v", "ceta": "z", "seta": "z", "elle": "ll", "che": "ch", "ache": "h", "espacio": " "}
_LETTERS_IN_TWO_WORDS = (
    (r"doble (?:u|uve|ve)|(?:uve|ve|u) doble", "w"),
    (r"[iy] griega", "y"),
    (r"i latina", "i"),
    (r"eñe", "ñ"),
    (r"[bv]e? (?:grande|larga|alta)", "b"),
    (r"[bv]e? (?:chica|corta|baja|pequeña)", "v"),
)
_WITH_A_LETTER = phrases("(?:con|sin) (?:jota|hache|zeta|equis|uve|ka|acento|tilde)")
_FOR_A_RELATIVE = phrases(
    r"(?:para|cita de|a nombre de|es de|(?:llevar|traer|pelo|cabello|cita|vean|revisen|atiendan) a) (?:mi|nuestr[oa])"
    rf" ({RELATIVES})(?! (?:a la|al) (?:escuela|cole\w*|guarderia|trabajo|aeropuerto))",
    r"para (?:el|la) (nin[oa]|nen[ea])",
)
_WANTS_IT = phrases(
    rf"mi ({RELATIVES})(?: (?:de|(?:que )?tiene) \w+ an(?:it)?os(?: y)?)?"
    r" (?:necesita|quiere|ocupa|tiene (?:una )?cita)",
    rf"a mi ({RELATIVES}) (?:ya |se )?le (?:toca|duele|salio|cayo|rompio|quebro)",
)
_ME_AND_ANOTHER = phrases(
    rf"(?:para mi|yo) y (?:(?:otr[oa]|un[oa]) )?(?:para )?mi (?:{RELATIVES})",
    rf"para mi y ~ para mi (?:{RELATIVES})",
    rf"mi (?:{RELATIVES})(?: \w+)? y (?:(?:otr[oa]|un[oa]) )?(?:para mi|yo)(?! (?:{RELATIVES}))",
)
_SEVERAL = phrases(
    r"(?:para|a) mis (dos|tres|cuatro|[2-4]) \w+|(?:somos|seriamos) (dos|tres|cuatro|[2-4])",
    r"para (dos|tres|cuatro|[2-4]) personas",
)


@dataclass(frozen=True)
class Named:
    name: str | None = None
    spelled: bool = False
    unsure: bool = False
    relation: str | None = None


def read_caller(words: list[str], turn: Tagged, context: Context) -> Named:
    asked = context.asked in ASKING_A_NAME
    letters = _lift_spelling(words, context) if asked or re.search("escribe|deletre", plain(turn.text)) else ""
    for start, end in _places(_WITH_A_LETTER, words):
        words[start:end] = [","] * (end - start)
    name: list[str] = []
    for _, end in _places(_STATED, words):
        name = _lift_name(words, end, context) or name
    if not name and asked:
        start = next((at for at, word in enumerate(words) if plain(word) not in (*_LEAD_IN, "")), len(words))
        name = _lift_name(words, start, context, is_bare=True)
    for _, end in [] if name else _places(_IMPLIED, words):
        is_introduced = end < len(words) and (words[end][:1].isupper() or turn.values[end] == "name")
        is_another = plain(" ".join(words[max(0, end - 2) : end])) in ("se llama", "quien habla")
        if (is_introduced or plain(" ".join(words[end : end + 1])) in ("la", "el")) and not is_another:
            name = name or _lift_name(words, end, context, needs_capitals=not is_introduced)
    if (
        not name
        and not _places(_SURNAME, words)
        and "name" in turn.values
        and (asked or context.asked in (Asked.MESSAGE, Asked.CONFIRM, Asked.WHAT_TO_CHANGE))
    ):
        start = turn.values.index("name")
        while start and words[start - 1].isalpha() and plain(words[start - 1]) not in ORDINARY:
            start -= 1  # the model may mark only the surname
        name = _lift_name(words, start, context)
    for _, end in _places(_SURNAME, words):
        surname = _lift_name(words, end, context, may_open_with_de=True)
        # "No, el apellido es Soto" corrects only that part of the name that was read back.
        name = (name or (context.pending_name or "").split()[: bool(surname)]) + surname
    if letters:
        return Named(_written(_respelled(name, letters)), spelled=True)
    is_long = sum(word.lower() not in _PARTICLES for word in name) > 4
    return Named(_written(name), unsure=is_long) if name else Named()


def read_other_person(words: list[str], turn: Tagged, context: Context) -> Named:
    for start, end in (*_places(_FOR_A_RELATIVE, words), *_places(_WANTS_IT, words)):
        at = next(at for at in range(start, end) if re.fullmatch(RELATIVES, plain(words[at])))
        relation = words[at].lower().strip(".,?!")
        called = [after for _, after in _places(phrases("se llama"), words)]
        name = _lift_name(words, at + 1, context, needs_capitals=turn.values[at + 1 : at + 2] != ("other_name",))
        return Named(_written(name or (_lift_name(words, called[0], context) if called else [])), relation=relation)
    for _, end in _places(phrases("para|cita de"), words):
        if turn.values[end : end + 1] == ("other_name",) and not _is_staff(words[end], context):
            return Named(_written(_lift_name(words, end, context)))
    return Named()


def read_party(words: list[str], turn: Tagged, context: Context) -> tuple[Guest, ...]:
    said = plain(" ".join(words))
    starts = [at for at, value in enumerate(turn.values) if value == "other_name" and turn.values[at - 1] != value]
    together, several = _ME_AND_ANOTHER.search(said), _SEVERAL.search(said)
    if not (together or several or (len(starts) > 1 and " y " in said)):
        return ()
    guests = [Guest(_written(name)) for at in starts if (name := _lift_name(words, at, context, joins=False))]
    count = next(filter(None, several.groups())) if several else "2"
    with_caller = bool(together or (several and not several[1]))
    guests += [Guest()] * ((NUMBERS.get(count) or int(count)) - with_caller - len(guests))
    return (*[Guest(is_caller=True)] * with_caller, *guests)


def read_unknown_staff(words: list[str], context: Context) -> str | None:
    for _, end in _places(phrases("con"), words):
        if name := _lift_name(list(words), end, context, needs_capitals=True):
            return _written(name)
    return None


def _places(pattern: re.Pattern[str], words: list[str]) -> list[tuple[int, int]]:
    """Where a pattern stands, counted in words."""
    line = " ".join(plain(word).replace(" ", "_") or "_" for word in words)
    return [(line.count(" ", 0, at.start()), line.count(" ", 0, at.end()) + 1) for at in pattern.finditer(line)]


def _is_staff(word: str, context: Context) -> bool:
    return any(plain(word) == plain(name) for term in context.staff for name in term.names)


def _lift_name(
    words: list[str],
    start: int,
    context: Context,
    *,
    is_bare: bool = False,
    needs_capitals: bool = False,
    joins: bool = True,
    may_open_with_de: bool = False,
) -> list[str]:
    """The words from `start` that could be a name, as in "María de la Luz García y Ortega"."""
    services = {plain(name) for term in context.services for name in term.names}
    while start < len(words) and plain(words[start]) in _TITLES:
        start += 1
    name: list[str] = []
    end = start
    for at in range(start, min(len(words), start + 9)):
        word, simple = words[at].strip(".,;:!?¿¡\"'"), plain(words[at])
        is_surname = bool(name) and word.istitle() and simple in _ALSO_SURNAMES and words[at - 1][-1].isalpha()
        if (
            simple in _PARTICLES
            and words[at][-1].isalpha()
            and (name or is_bare or may_open_with_de)
            and (simple != "y" or (joins and is_bare))
        ):
            name.append(word.lower())
            continue
        is_common = (simple in ORDINARY or simple in services or re.fullmatch(RELATIVES, simple)) and not is_surname
        is_lower = word.islower() and (needs_capitals or (bool(name) and name[0].istitle() and not is_bare))
        if not re.fullmatch(r"[^\W\d_]+(?:['-][^\W\d_]+)*", word) or not simple or is_common or is_lower:
            break
        name.append(word)
        end = at + 1
        # A recogniser puts a comma wherever the caller draws breath.
        if not words[at][-1].isalpha() and not (is_bare and len(name) == 1):
            break
    name = name[: end - start]
    following = plain(" ".join(words[end : end + 1]))
    runs_on = name and words[end - 1][-1].isalpha() and following not in ("", *_AFTER_A_NAME)
    if is_bare and runs_on and not name[-1].istitle():
        return []
    words[start:end] = [","] * (end - start)
    return name[1:] if len(name) > 2 and name[0] == name[1] else name


def _written(name: list[str]) -> str | None:
    cased = (word if word in _PARTICLES or not (word.islower() or word.isupper()) else word.title() for word in name)
    whole = " ".join(cased)
    return whole[:1].upper() + whole[1:] or None


def _lift_spelling(words: list[str], context: Context) -> str:
    """Letters as "G-A-R", "ge, a, erre" or "be de burro". It leaves in `words` what was said before them."""
    line = " ".join(re.findall(r"[^\W\d_]+", " ".join(words).lower()))
    for said, written in _LETTERS_IN_TWO_WORDS:
        line = re.sub(rf"\b(?:{said})\b", written, line)
    line = re.sub(r"\b(?:con (?:acento|tilde)|mayúscula|acentuada)\b", "", line)
    tokens = line.split()
    runs: list[tuple[int, list[str]]] = [(0, [])]
    at = 0
    while at < len(tokens):
        token, times = (tokens[at + 1], 2) if tokens[at] == "doble" and tokens[at + 1 :] else (tokens[at], 1)
        letter = token if len(token) == 1 else _LETTERS.get(unaccented(token))
        at += times
        if letter is None:
            runs.append((at, []))
            continue
        link, example = [*tokens[at : at + 2], "", ""][:2]
        if link in ("de", "como") and len(example) > 2 and unaccented(example) not in _LETTERS:
            letter, at = example[0] if letter in "bv" else letter, at + 2
        runs[-1][1].append(letter * times)
    start, letters = max(runs, key=lambda run: len(run[1]))
    if len(letters) < (2 if context.asked == Asked.SPELL_NAME else 3):
        return ""
    words[start:] = [","] * len(words[start:])
    return "".join(letters).strip()


def _respelled(heard: list[str], letters: str) -> list[str]:
    """The letters win over the word that they spell, and the name's other words are kept."""
    if not heard or " " in letters:
        return letters.split()
    if unaccented("".join(heard)) == unaccented(letters):
        return heard
    likeness, at = max((fuzz.ratio(unaccented(word), unaccented(letters)), at) for at, word in enumerate(heard))
    if likeness < 50:
        return [*heard, letters]
    return heard if likeness == 100 else [*heard[:at], letters, *heard[at + 1 :]]
