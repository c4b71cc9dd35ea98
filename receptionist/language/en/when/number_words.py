"""Number words become digits. Every ordinal ends in "th", so that rules need one pattern: "first" is "1th"."""

import re

from receptionist.language.en.spoken import CARDINALS, ORDINALS, TENS

_COMPOUNDS = (
    (re.compile(r"(?<=\d )(?:oh|o|0) ([1-9]) (?!\d)"), r"0\1 "),
    (re.compile(r" (?:oh|0) (\d) (hundred|\d\d) (?!\d)"), r" 0\1 \2 "),
    (re.compile(r" (\d\d) hundred (?:hours )?"), r" \1:00 "),
    (re.compile(r" 2 thousand (?:and )?(\d\d) "), r" 20\1 "),
    (re.compile(r" ([23])0 ([1-9]th) "), r" \1\2 "),
)
# What a recogniser writes for a number when it has too few words to go by.
_SOUND_ALIKES = {"for": "4", "fore": "4", "to": "2", "too": "2", "ate": "8", "won": "1"}
_ALIKE = f"({'|'.join(_SOUND_ALIKES)})"
_AFTER_CUE = re.compile(
    rf"(?:(?<= at )|(?<= past )|(?<= half )|(?<=quarter to )){_ALIKE}(?= (?:[.,]|$|15 |30 |45 |on |please ))"
)
_BEFORE_UNIT = re.compile(rf"(?<= ){_ALIKE}(?= (?:oclock|pm) )")
_AS_ANSWER = re.compile(
    rf"(^ (?:(?:,|\.|yes|yeah|no|ok|okay|maybe|what|how|about|around|after|before|say) ){{0,4}}){_ALIKE}"
    rf"(?: [.,] \2)?(?= (?:(?:15|30|45) )?(?:[.,] )?(?:please |am |in the (?:morning|afternoon) )?(?:\. )?$)"
)


def to_digits(words: list[str]) -> list[str]:
    written: list[str] = []
    previous = ""
    for word in words:
        value = CARDINALS.get(word, ORDINALS.get(word))
        suffix = "th" if word in ORDINALS else ""
        if value is None:
            written.append(word)
        elif previous in TENS and 0 < value < 10:
            written[-1] = f"{CARDINALS[previous] + value}{suffix}"
        else:
            written.append(f"{value}{suffix}")
        previous = word
    return written


def join_compounds(line: str) -> str:
    for pattern, replacement in _COMPOUNDS:
        line = pattern.sub(replacement, line)
    return line


def restore_misheard(line: str, *, time_was_asked: bool) -> str:
    """Reads "for" as four and "to" as two where nothing but a number would fit."""
    for pattern in (_AFTER_CUE, _BEFORE_UNIT):
        line = pattern.sub(lambda match: _SOUND_ALIKES[match[1]], line)
    if time_was_asked:
        line = _AS_ANSWER.sub(lambda match: match[1] + _SOUND_ALIKES[match[2]], line)
    return line
