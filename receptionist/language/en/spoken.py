"""Values as words. A synthetic voice reads "10:00" as "ten zero zero" and a phone number as billions."""

import re
from datetime import date, time

from receptionist.business.values import MONTH_FIRST_COUNTRIES

_ONES = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDINGS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
    "y": "ieth",
    "": "th",
}
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}


def number(value: int) -> str:
    """Up to 99."""
    if value < 20:
        return _ONES[value]
    tens, ones = divmod(value, 10)
    return f"{_TENS[tens]}-{_ONES[ones]}" if ones else _TENS[tens]


def ordinal(value: int) -> str:
    words = number(value)
    ending = next(ending for ending in _ORDINAL_ENDINGS if words.endswith(ending))
    return words.removesuffix(ending) + _ORDINAL_ENDINGS[ending]


# The reader's number words are these, so whatever we can say we can also read.
CARDINALS = {number(value).replace("-", " "): value for value in range(100)}
ORDINALS = {ordinal(value).replace("-", " "): value for value in range(1, 32)}
DIGITS = {word: str(value) for word, value in CARDINALS.items() if value < 20} | {"oh": "0", "nought": "0"}
TENS = {word: str(CARDINALS[word]) for word in _TENS[2:]}


def spoken_time(moment: time) -> str:
    if moment.minute == 0 and moment.hour % 12 == 0:
        return "noon" if moment.hour else "midnight"
    minutes = "" if not moment.minute else f"{'oh ' if moment.minute < 10 else ''}{number(moment.minute)} "
    return f"{number(moment.hour % 12 or 12)} {minutes}{'PM' if moment.hour >= 12 else 'A-M'}"


def written_time(moment: time) -> str:
    return f"{moment.hour % 12 or 12}:{moment.minute:02} {'PM' if moment.hour >= 12 else 'AM'}"


def spoken_day(day: date, country: str) -> str:
    if country in MONTH_FIRST_COUNTRIES:
        return f"{day:%A}, {day:%B} {ordinal(day.day)}"
    return f"{day:%A}, the {ordinal(day.day)} of {day:%B}"


def written_day(day: date, country: str) -> str:
    return f"{day:%A}, {day:%B} {day.day}" if country in MONTH_FIRST_COUNTRIES else f"{day:%A} {day.day} {day:%B}"


def spoken_digits(digits: str) -> str:
    """Digit by digit, with a pause wherever the text has a separator, or else after every third."""
    groups = re.findall(r"[0-9]+", digits) if not digits.isdigit() else re.findall(r"[0-9]{1,3}", digits)
    return ", ".join(" ".join(_ONES[int(digit)] for digit in group) for group in groups)


def spoken_text(text: str) -> str:
    """The owner's own words, with prices, clock times and phone numbers spelled out."""

    def price(match: re.Match[str]) -> str:
        cents = f" {int(match[3])}" if match[3] and int(match[3]) else ""
        return f"{match[2]} {_CURRENCIES[match[1]]}{cents}"

    def clock(match: re.Match[str]) -> str:
        hour = int(match[1]) % 12 + (12 if match[3].lower() == "p" else 0)
        return spoken_time(time(hour, int(match[2] or 0)))

    text = re.sub(r"(?<=[0-9mM])\s?[-\u2013]\s?(?=[$£€]|[0-9]{1,2}(?::[0-9]{2})?\s?[apAP]\.?[mM])", " to ", text)
    text = re.sub(r"([$£€])([0-9]+(?:,[0-9]{3})*)(?:\.([0-9]{2}))?", price, text)
    text = re.sub(r"\b(1[0-2]|0?[1-9])(?::([0-5][0-9]))?\s?([ap])\.?m\b", clock, text, flags=re.IGNORECASE)
    text = re.sub(r"\b([01]?[0-9]|2[0-3]):([0-5][0-9])\b", lambda m: spoken_time(time(int(m[1]), int(m[2]))), text)
    text = re.sub(r"\+?\(?[0-9](?:[-. ()]{0,2}[0-9]){6,}", lambda match: spoken_digits(match[0]), text)
    return text.replace(" & ", " and ").replace(" + ", " plus ")


def in_mid_sentence(name: str) -> str:
    """Gives "haircut", but "MOT test"."""
    return " ".join(word.lower() if word.lstrip("(")[1:].islower() else word for word in name.split())
