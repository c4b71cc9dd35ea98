"""Phone numbers and booking references, typed or spoken."""

import re
from dataclasses import dataclass

import phonenumbers

from receptionist.language.en.spoken import DIGITS, TENS
from receptionist.language.meaning import Asked, Context

REFERENCE_LENGTH = 6
ASKS_FOR_DIGITS = frozenset({Asked.PHONE, Asked.REFERENCE, Asked.CONFIRM_PHONE})

_UNITS = DIGITS | {"o": "0"}
_SOUND_ALIKES = {
    "won": "one", "to": "two", "too": "two", "tree": "three", "free": "three", "for": "four",
    "fore": "four", "fife": "five", "sex": "six", "sicks": "six", "ate": "eight", "niner": "nine", "owe": "oh",
}  # fmt: skip
REPEATS = {"double": 2, "triple": 3, "treble": 3}
_ZEROS = {"hundred": "00", "thousand": "000"}
PAUSES = frozenset({"um", "uh", "er", "dash", "hyphen", "then", "and"})
_TOKEN = re.compile(r"[0-9]+|[^\W\d_]+(?:'\w+)?|[+/]")
_NAMES_A_DAY = re.compile(r"(?i)day\b|tomorrow")
_REFERENCE_LEAD = re.compile(r"(?i)(?:\b(?:reference|ref|confirmation|code|booking number)\b[^0-9]{0,16}|#)$")


@dataclass(frozen=True)
class Numbers:
    rest: str  # the text without the number, so that it is not read as a time
    phone: str | None = None
    reference: str | None = None
    digits: str | None = None
    partial: bool = False


@dataclass(frozen=True)
class _Run:
    digits: str
    start: int
    end: int


def read_numbers(text: str, context: Context) -> Numbers:
    asked = context.asked in ASKS_FOR_DIGITS
    runs = _runs(text, sound_alikes=asked)
    for run in reversed(runs):
        rest = f"{text[: run.start]} {text[run.end :]}"
        digits = run.digits.lstrip("+")
        labelled = context.asked == Asked.REFERENCE or _REFERENCE_LEAD.search(text[: run.start])
        if len(digits) == REFERENCE_LENGTH and (labelled or (text.strip(" .") == digits and not asked)):
            return Numbers(rest, reference=digits, digits=digits)
        is_date = re.search(r"\b(?:\d{4}-\d\d?-\d\d?|\d\d?[-.]\d\d?[-.]\d{4})\b", text[run.start : run.end])
        is_times = not asked and len(re.findall(r"\d[:,]|and", text[run.start : run.end])) > 1 and "number" not in text
        if not is_date and not is_times and (phone := to_phone(run.digits, context.country)):
            return Numbers(rest, phone=phone, digits=digits if asked else None)
    runs = [
        run for run in runs if not re.match(r"(?i) ?(?:sec|moment|minute|more|[ap]\.?m\b|o'?clock)", text[run.end :])
    ]
    digits = "".join(run.digits for run in runs)
    if not asked or not digits.strip("+") or (len(digits) < 3 and len(text.split()) > 3):
        return Numbers(text)
    if (context.asked == Asked.CONFIRM_PHONE and len(digits) < 3) or (len(digits) <= 4 and _NAMES_A_DAY.search(text)):
        return Numbers(text)
    rest = f"{text[: runs[0].start]} {text[runs[-1].end :]}"
    if context.asked == Asked.REFERENCE:
        whole = digits if len(digits) == REFERENCE_LENGTH else None
        return Numbers(rest, reference=whole, digits=digits.lstrip("+"), partial=len(digits) < REFERENCE_LENGTH)
    half = digits[: len(digits) // 2]  # a recogniser sometimes writes the whole utterance twice
    phone = to_phone(half if half * 2 == digits and len(half) > 8 else digits, context.country)
    return Numbers(rest, phone=phone, digits=digits.lstrip("+"), partial=phone is None and len(digits) < 11)


def to_phone(digits: str, country: str) -> str | None:
    """E.164, if the digits are a whole number, area code included."""
    if not 7 <= len(digits) <= 17:
        return None
    try:
        number = phonenumbers.parse(digits, country)
    except phonenumbers.NumberParseException:
        return None
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    # Some countries have a few very short numbers, which would make half of a usual one look whole.
    if not phonenumbers.is_valid_number(number) and len(str(number.national_number)) < _usual_length(number):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def _usual_length(number: phonenumbers.PhoneNumber) -> int:
    region = phonenumbers.region_code_for_country_code(number.country_code or 0)
    example = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
    return len(str(example.national_number)) if example else 0


def _runs(text: str, *, sound_alikes: bool) -> list[_Run]:
    groups: list[list[tuple[str, re.Match[str]]]] = [[]]
    for token in _TOKEN.finditer(text):
        word = token[0].lower()
        word = _SOUND_ALIKES.get(word, word) if sound_alikes else word
        if word.isdecimal() or word in _UNITS or word in TENS or word in REPEATS or word in _ZEROS:
            groups[-1].append((word, token))
        elif word in ("+", "plus"):
            groups.append([("+", token)])
        elif word not in PAUSES and groups[-1]:
            groups.append([])
    runs = []
    for group in groups:
        # "Oh, it's..." and "to book" hold no digit; nor does the "oh" of "oh, 202...".
        if len(group) > 1 and group[0][0] == "oh" and text[group[0][1].end()] == "," and group[1][0].isdecimal():
            group = group[1:]
        doubtful = all(token[0].lower() in (*_SOUND_ALIKES, "oh", "o", "+", "plus") for _, token in group)
        if group and (not doubtful or len(group) > 2 or len(text.split()) == 1):
            runs.append(_Run(_join([word for word, _ in group]), group[0][1].start(), group[-1][1].end()))
    return runs


def _join(words: list[str]) -> str:
    digits = ""
    for index, word in enumerate(words):
        following = words[index + 1] if index + 1 < len(words) else ""
        value = _UNITS.get(word, word)
        if word in TENS:
            takes_unit = _UNITS.get(following, "") in tuple("123456789")
            digits += TENS[word][0] + ("" if takes_unit else "0")
        elif word in _ZEROS:
            # "Two hundred twelve" is 212, while "eight hundred five five five" is 800 555.
            fills = word == "hundred" and (following in TENS or len(_UNITS.get(following, "")) == 2)
            digits += "" if fills else _ZEROS[word]
        elif word not in REPEATS:
            digits += value[0] * REPEATS.get(words[index - 1] if index else "", 1) + value[1:]
    return digits
