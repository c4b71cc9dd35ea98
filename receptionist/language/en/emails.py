"""E-mail addresses, typed or spoken."""

import re

from receptionist.language.en.spoken import number
from receptionist.language.meaning import Asked

_TYPED = re.compile(r"(?<![\w.+'-])[\w+-][\w.+'-]{0,63}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,4}\.[a-z]{2,24}\b", re.I)
_LEAD_IN = re.compile(
    r"(?i)\b(?:e-?mail(?: address)?(?: is|:| me at)?|address is|it'?s|it is|that'?s|yes|sure|use|no)[, ]+"
)
_SIGNS = {"dot": ".", "period": ".", "point": ".", "underscore": "_", "dash": "-", "hyphen": "-", "plus": "+"}
_DIGITS = {number(value): str(value) for value in range(10)}
_DOMAIN = re.compile(
    r"(?i)(?: at |\s?@\s?)((?:[a-z0-9-]+ ){0,2}?[a-z0-9-]+(?:(?: dot |\.)[a-z0-9-]+){0,3}(?: dot |\.)[a-z]{2,24})\b"
)


def read_email(text: str, asked: Asked) -> tuple[str | None, str]:
    """The address, and the text without it."""
    if typed := _TYPED.search(text):
        return typed[0].lower(), f"{text[: typed.start()]} {text[typed.end() :]}"
    domains = list(_DOMAIN.finditer(text))
    if not domains:
        return None, text
    domain = domains[-1]
    leads = list(_LEAD_IN.finditer(text, 0, domain.start()))
    familiar = re.search(r"(?i)(?:dot |\.)(?:com|org|net|edu|gov|uk)$", domain[1])
    if not (asked == Asked.EMAIL or "mail" in text.lower() or familiar):
        return None, text
    start = leads[-1].end() if leads else 0
    if (
        not leads
        and asked not in (Asked.EMAIL, Asked.PHONE)
        and (last := re.search(r"(?i)(?:\S+ (?:dot|underscore) )*\S+$", text[: domain.start()]))
    ):
        start = last.start()
    address = f"{_written(text[start : domain.start()])}@{_written(domain[1])}"
    if not _TYPED.fullmatch(address):
        return None, text
    return address, f"{text[:start]} {text[domain.end() :]}"


def _written(spoken: str) -> str:
    spoken = re.sub(r"\b(?:\w-){2,}\w\b", lambda letters: letters[0].replace("-", ""), spoken.lower())
    words = spoken.replace(",", " ").split()
    return "".join(_SIGNS.get(word) or _DIGITS.get(word) or word for word in words if word not in ("um", "uh"))
