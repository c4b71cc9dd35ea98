"""Bounds the work on a long text by reading only the sentences that can matter."""

import re

from receptionist.language.en.text import MONTHS, TIME_WORDS, WEEKDAYS, vocabulary
from receptionist.language.meaning import Context

MAX_READ_CHARACTERS = 700
_PIECE = re.compile(r"\S.{0,198}?(?:[.!?](?<![DM]r\.)(?<![ap]\.m\.)(?= )|$)|\S.{0,198}(?= )|\S{1,200}")
_TELLING = (WEEKDAYS | MONTHS | TIME_WORDS) | vocabulary(
    """book booking appointment schedule reschedule cancel move change name number call person message speak instead
    actually wait late available open price address"""
)


def gist(text: str, context: Context) -> str:
    """`text` itself when it is short. Otherwise its most telling sentences, in order; later ones win a tie."""
    if len(text) <= MAX_READ_CHARACTERS:
        return text
    names = {word for term in (*context.services, *context.staff) for name in term.names for word in _words(name)}
    telling = _TELLING | names
    pieces: list[str] = _PIECE.findall(text)

    def weight(index: int) -> tuple[int, int]:
        found = sum(word in telling or word[0].isdigit() for word in _words(pieces[index]))
        return min(found, 3) + 3 * (index in (0, len(pieces) - 1)), index

    kept, room = [], MAX_READ_CHARACTERS
    for index in sorted(range(len(pieces)), key=weight, reverse=True):
        if len(pieces[index]) < room:
            kept.append(index)
            room -= len(pieces[index]) + 1
    return " ".join(pieces[index] for index in sorted(kept))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
