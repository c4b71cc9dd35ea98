"""The words around a payment card's number."""

import re

from receptionist.language.en.digits import PAUSES

NAMES_A_CARD = re.compile(
    r"\b(?:(?<!gift )(?<!loyalty )(?<!insurance )(?<!by )card|visa|master ?card|amex|cv[vc]2?|csc|security code|"
    r"on the back|expir\w+(?: date)?|exp)"
    r"(?:'s|[\s,.:]+(?:number|no|is|it's|its|that's|reads|um|uh|starts with|begins with))*[\s,:#-]*$",
    re.IGNORECASE,
)
_AROUND_DIGITS = PAUSES | {"it", "s", "its", "is", "the", "last", "rest", "sorry"}


def says_more_than_digits(rest: str) -> bool:
    """`rest` is an utterance less its digits."""
    return not _AROUND_DIGITS.issuperset(re.findall(r"\w+", rest.casefold()))
