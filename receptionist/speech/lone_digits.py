"""Hearing a lone digit when digits were asked for, without losing whatever else a caller may say."""

import re
from collections.abc import Sequence

DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
# For Whisper. Every digit once, so that none is favoured.
DIGITS_PROMPT = f"Digits: {', '.join(DIGIT_WORDS)}."

# A word that was really said leaves every digit far behind.
_LEAST_SHARE_OF_BEST = 0.08
_NEVER_A_DIGIT = re.compile(r"yes|yeah|no|help|stop|wait|what|repeat|person|human|agent|operator|cancel|u[mh]+")
_A_NUMBER = re.compile("|".join([*DIGIT_WORDS, r"\d+|ten|eleven|twelve|\w+teen|\w+ty"]))


def may_hide_a_digit(text: str) -> bool:
    """A few words, of which none is a number or a request."""
    words = re.findall(r"[\w']+", text.lower())
    return 0 < len(words) <= 3 and not any(
        _NEVER_A_DIGIT.fullmatch(word) or _A_NUMBER.fullmatch(word) for word in words
    )


def may_be_a_digit(text: str) -> bool:
    """A lone word such as "Kevin" or "Bye". "Oh" is a digit already."""
    return may_hide_a_digit(text) and re.fullmatch(r"(?i)(?!oh\b)[\w']+\W*", text) is not None


def with_lone_digit(text: str, digit_chances: Sequence[float]) -> str:
    """The digit, where Whisper's lone word only just beat it. Chances are shares of that word's own."""
    chance, digit = max(zip(digit_chances, DIGIT_WORDS, strict=True))
    return f"{digit.title()}." if may_be_a_digit(text) and chance >= _LEAST_SHARE_OF_BEST else text
