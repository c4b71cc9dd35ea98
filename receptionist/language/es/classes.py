"""How people speak of classes in Spanish: how many seats they want, and questions about the timetable."""

import re

from receptionist.language.es.questions import unknown_words
from receptionist.language.es.text import NUMBERS, RELATIVES, plain
from receptionist.language.meaning import ClassTalk, Context
from receptionist.language.patterns import phrases

_N = r"(?:dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|once|doce|\d{1,2})"
_SEATS = r"(?:plazas?|lugar(?:es)?|cupos?|puestos?|espacios?|sitios?)"
_ONE = rf"(?:(?:mis?|una?|otr[oa]|{_N}) ){{1,2}}(?:{RELATIVES}|companer[oa])s?\b"
_SOME = rf"(?P<who>{_ONE}(?:(?: y)? {_ONE}){{0,5}})"

# Each has what takes its place, what is added to its count, and whether that is beside the seats already meant.
_SEAT_PHRASES = [
    (re.compile(rf"\b{pattern}\b"), replacement, added, is_more)
    for pattern, replacement, added, is_more in (
        (rf"(?P<who>{_N}|una?) (?:{_SEATS}|personas?) mas", "un lugar", 0, True),
        (rf"(?P<who>otr[oa]) {_SEATS}", "un lugar", 0, True),
        (rf"(?P<who>{_N}|un[oa]) de (?:mis|l[oa]s) (?:{_N} )?{_SEATS}", "mi cita", 0, False),
        (rf"(?P<who>{_N}) {_SEATS}", "un lugar", 0, False),
        (rf"(?:para )?(?P<who>{_N}) personas", "", 0, False),
        (
            rf"(?:somos|seremos|seriamos|para(?: nosotr[oa]s| los)?) (?P<who>{_N})(?! (?:semanas|meses|dias|de))",
            "",
            0,
            False,
        ),
        (rf"(?:para mi|yo) y (?:para )?{_SOME}", "", 1, False),
        (rf"(?:para )?{_SOME} y (?:yo|para mi|mi$)", "", 1, False),
        (rf"(?:traer|llevar|anadir|agregar) a {_SOME}", "reservar un lugar", 0, True),
        (rf"(?:con|tambien viene|viene tambien) {_SOME}", "", 0, True),
        (rf"{_SOME} (?:tambien(?: vienen?)?|vienen?(?: tambien| conmigo))", "", 0, True),
    )
]
_ALONE = phrases(r"solo (?:yo|para mi)|yo sol[oa]")
_DROPS_OUT = re.compile(rf"\b{_SOME} (?:ya )?no (?:puede|podra|va a|viene)")
_TIMETABLE = phrases(
    r"que (?:clases?|hay|tienen)(?= hay| tienen| dan| el| hoy| manana| esta|$)|horarios? de (?:las? )?clases?",
    rf"(?:hay|quedan?|tienen?)(?: todavia| aun| algun| alguna| un)? "
    rf"(?:{_SEATS}(?! para (?:estacionar|aparcar))|clases?)",
    r"(?:cuando|a que hora) (?:es|son|hay)(?: la| las)?(?: proxima| siguiente)? clases?|(?:esta|estan) llenas?",
    rf"cuant[oa]s {_SEATS}",
)
_A_CLASS = re.compile(rf"\b(?:clases?|{_SEATS})\b(?: de (\w+))?")


def read_class_talk(text: str, context: Context) -> ClassTalk:
    seats, is_more, rest = _lift_seats(plain(text))
    generic = _A_CLASS.search(rest)
    names = " ".join([context.business_name, *(name for each in context.services for name in each.names)])
    is_ours = set(unknown_words(generic[1] or "") if generic else ()) <= set(plain(names).split())
    asks = is_ours and bool(_TIMETABLE.search(rest))
    return ClassTalk(text if rest == plain(text) else rest, seats, is_more, asks, is_ours and bool(generic))


def _lift_seats(words: str) -> tuple[int | None, bool, str]:
    if leaving := _DROPS_OUT.search(words):
        return -_count(leaving["who"]), True, words
    for pattern, replacement, added, is_more in _SEAT_PHRASES:
        if match := pattern.search(words):
            return _count(match["who"]) + added, is_more, " ".join(pattern.sub(replacement, words, 1).split())
    return 1 if _ALONE.search(words) else None, False, words


def _count(people: str) -> int:
    def size(words: list[str]) -> int:
        numbers = [int(word) if word.isdecimal() else NUMBERS.get(word, 0) for word in words]
        return max(numbers) or (2 if words[0] == "mis" else 1)

    return sum(size(each.split()) for each in re.findall(_ONE, people) or [people])
