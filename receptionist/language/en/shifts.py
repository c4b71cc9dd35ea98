"""Moving by an amount: "push it back an hour", "a week later"."""

import re
from datetime import timedelta

from receptionist.language.en.spoken import CARDINALS

_COUNTS = {word: count for word, count in CARDINALS.items() if count} | {"a": 1, "an": 1, "a couple of": 2}
_UNIT_MINUTES = {"minute": 1, "min": 1, "hour": 60, "day": 24 * 60, "week": 7 * 24 * 60}
_FRACTIONS = {"an hour and a half": "90 minutes", "half an hour": "30 minutes", "a half hour": "30 minutes"}
_AMOUNT = rf"(?P<count>[0-9]{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>{'|'.join(_UNIT_MINUTES)})s?\b"
_PATTERNS = (
    re.compile(rf"\b{_AMOUNT} (?P<way>later|earlier|sooner|back|forward)\b"),
    re.compile(rf"\b(?P<way>back|out|forward|up|later|earlier|delay(?: it)?|postpone(?: it)?) (?:by |for )?{_AMOUNT}"),
)
_EARLIER = ("earlier", "sooner", "forward", "up")


def read_shift(text: str) -> timedelta | None:
    text = " ".join(re.findall(r"\w+", text.lower()))
    for words, amount in _FRACTIONS.items():
        text = text.replace(words, amount)
    match = next(filter(None, (pattern.search(text) for pattern in _PATTERNS)), None)
    if match is None:
        return None
    minutes = (_COUNTS.get(match["count"]) or int(match["count"])) * _UNIT_MINUTES[match["unit"]]
    return timedelta(minutes=-minutes if match["way"] in _EARLIER else minutes)
