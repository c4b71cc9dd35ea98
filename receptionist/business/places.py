"""Customers' addresses: the postcode in one, whether it is in the service area, and its place on a map."""

import re
from collections.abc import Sequence
from typing import Annotated
from urllib.parse import urlencode

from pydantic import AfterValidator, Field

_FOUR_DIGITS, _FIVE_DIGITS, _SIX_DIGITS = r"\d{4}", r"\d{5}", r"\d{6}"
_POSTCODES = {
    "US": r"\d{5}(?=(?:-\d{4})?(?![\w-]))",
    "CA": r"[A-Z]\d[A-Z][ -]?\d[A-Z]\d",
    "GB": r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}",
    "IE": r"[A-Z]\d[\dW] ?[A-Z\d]{4}",
    "NL": r"\d{4} ?[A-Z]{2}",
    "PT": r"\d{4}-\d{3}",
    "PL": r"\d\d-\d{3}",
    "BR": r"\d{5}-?\d{3}",
    "JP": r"\d{3}-?\d{4}",
    "SE": r"\d{3} ?\d\d",
    **dict.fromkeys(("AU", "NZ", "ZA", "AT", "BE", "CH", "DK", "NO", "HU", "PH", "AR"), _FOUR_DIGITS),
    **dict.fromkeys(("IN", "SG", "CN", "CO", "RO"), _SIX_DIGITS),
}


def _area(entry: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9 -]{0,9}\*?", entry):
        raise ValueError(f'"{entry}" is not a postcode; write it like "20001", or "2001*" for all that begin so')
    return entry.upper()


Area = Annotated[str, AfterValidator(_area)]
StreetAddress = Annotated[
    str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$"), AfterValidator(lambda text: " ".join(text.split()))
]


def postcode_pattern(country: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![\w-])(?:{_POSTCODES.get(country, _FIVE_DIGITS)})(?!\w)")


def postcode_in(address: str, country: str) -> str | None:
    """The last one. A number that opens an address is the house's, as in "12345 Main Street"."""
    found = [each for each in postcode_pattern(country).finditer(address) if each.start() or each.end() == len(address)]
    return found[-1][0].upper() if found else None


def is_in_area(postcode: str, area: Sequence[str]) -> bool:
    """An entry may also be the first half of a code that has letters, such as "SW1A" or "K1A"."""
    code = _bare(postcode)
    halves = (code, code[:-3]) if not code.isdecimal() else (code,)
    return not area or any(
        code.startswith(_bare(entry)) if entry.endswith("*") else _bare(entry) in halves for entry in area
    )


def map_link(address: str) -> str:
    return f"https://www.google.com/maps/search/?{urlencode({'api': 1, 'query': address})}"


def _bare(postcode: str) -> str:
    return re.sub(r"[^A-Z0-9]", "", postcode.upper())
