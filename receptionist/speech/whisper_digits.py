"""Hearing digits when they were asked for, without losing whatever else a caller may say."""

import re
from collections.abc import Sequence

DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
# Every digit once, so that none is favoured.
DIGITS_PROMPT = f"Digits: {', '.join(DIGIT_WORDS)}."

# A word that was really said leaves every digit far behind.
_LEAST_SHARE_OF_BEST = 0.08
_NEVER_A_DIGIT = re.compile(r"(?i)yes|yeah|no|help|stop|wait|what|repeat|person|human|agent|operator|cancel")


def with_lone_digit(text: str, digit_chances: Sequence[float]) -> str:
    """The digit, where a lone word ("Kevin", "Bye") only just beat it. Chances are shares of that word's own."""
    words = re.findall(r"[\w']+", text.lower())
    if words == list(DIGIT_WORDS) or words[:1] == ["digits"]:
        return ""  # the prompt, given back for a sound without words
    if len(words) != 1 or words[0] in DIGIT_WORDS or words[0].isdecimal() or _NEVER_A_DIGIT.fullmatch(words[0]):
        return text
    chance, digit = max(zip(digit_chances, DIGIT_WORDS, strict=True))
    is_number = words[0] in ("ten", "eleven", "twelve", "oh") or words[0].endswith(("teen", "ty"))
    return f"{digit.title()}." if chance >= (1 if is_number else _LEAST_SHARE_OF_BEST) else text
