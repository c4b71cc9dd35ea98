"""The GSM-7 alphabet. One character outside it more than doubles what a text costs."""

_BASIC = frozenset(
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
_DOUBLE = frozenset("^{}[]~|\\€")
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014\u00a0\u202f", "''\"\"----  ") | {0x2026: "..."}


def plain_punctuation(text: str) -> str:
    """Letters are left alone: a name is spelled as its owner spells it."""
    return text.translate(_PLAIN)


def in_fewest_segments(text: str, spare_accents: dict[int, int]) -> str:
    """Without the accents that the language can spare, if that saves a segment."""
    return min(text, text.translate(spare_accents), key=segments) if spare_accents else text


def segments(text: str) -> int:
    if set(text) <= _BASIC | _DOUBLE:
        length, alone, split = len(text) + sum(character in _DOUBLE for character in text), 160, 153
    else:
        length, alone, split = len(text.encode("utf-16-le")) // 2, 70, 67
    return 1 if length <= alone else -(-length // split)
