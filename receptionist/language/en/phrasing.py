"""English, as it is said and written."""

import re
from collections.abc import Sequence
from datetime import time
from pathlib import Path

from receptionist.language.en import spoken
from receptionist.language.en.rule_words import describe_rule
from receptionist.language.phrasing import Phrasing

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_BRITISH, _AUSTRALIAN = ("en-GB", "Polly.Amy"), ("en-AU", "Polly.Nicole")


def _listed(items: Sequence[str], last: str) -> str:
    return f"{', '.join(items[:-1])}{',' if len(items) > 2 else ''} {last} {items[-1]}"


def _with_article(name: str) -> str:
    head = re.split(" (?:of|and|for|with) ", name)[0]
    if head.endswith("s") and not head.endswith(("ss", "is", "us")):
        return name  # "highlights", "hems and mending"
    is_vowel = name[:1].lower() in "aeio" or name.lower().startswith(("heir", "hour", "up", "ul", "und", "urg", "um"))
    return f"{'an' if is_vowel else 'a'} {name}"


def _clock(moment: time, _country: str) -> str:
    return spoken.written_time(moment)


PHRASING = Phrasing(
    folder=Path(__file__).parent,
    weekdays=_WEEKDAYS,
    on_weekdays=[f"{name}s" for name in _WEEKDAYS],
    short_weekdays=[name[:3] for name in _WEEKDAYS],
    short_months=("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    at="at",
    spoken_day=spoken.spoken_day,
    written_day=spoken.written_day,
    spoken_time=spoken.spoken_time,
    written_time=_clock,
    clock=_clock,
    spoken_digits=spoken.spoken_digits,
    spoken_text=lambda text, _country: spoken.spoken_text(text),
    listed=_listed,
    with_article=_with_article,
    in_mid_sentence=spoken.in_mid_sentence,
    describe_rule=describe_rule,
    carrier_voices={
        "": ("en-US", "Polly.Joanna"),
        "GB": _BRITISH,
        "IE": _BRITISH,
        "AU": _AUSTRALIAN,
        "NZ": _AUSTRALIAN,
        "IN": ("en-IN", "Polly.Raveena"),
    },
    spare_accents={},
)
