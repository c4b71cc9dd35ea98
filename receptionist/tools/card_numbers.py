"""Payment cards. Their numbers are masked as they arrive, before anything can store, log or forward them."""

import re
from collections.abc import Iterator
from itertools import accumulate

from receptionist.language.en import cards
from receptionist.language.en.digits import PAUSES, REPEATS
from receptionist.language.en.spoken import DIGITS, TENS
from receptionist.language.es.text import NAMES_A_CARD, NUMBERS

MASK = "[card number removed]"

_LENGTHS = range(13, 20)
# A card is masked before the turn's language is known.
_SPANISH = {word: str(value) for word, value in NUMBERS.items() if value < 100}
_SPANISH |= {"dieciséis": "16", "veintidós": "22", "veintitrés": "23", "veintiséis": "26"}
_TENS = TENS | {word: value for word, value in _SPANISH.items() if int(value) >= 30}
_DIGITS = _SPANISH | DIGITS
_WORD = "|".join(sorted((*_DIGITS, *_TENS, *REPEATS), key=len, reverse=True))
_TOKEN = re.compile(rf"\d+|\b(?:{_WORD})\b", re.IGNORECASE)
_BETWEEN = re.compile(rf"(?:[\s,./\u2010-\u2015-]|\b(?:{'|'.join(sorted(PAUSES))}|y)\b)*", re.IGNORECASE)
_DATE_OR_PHONE = re.compile(r"\b\d{1,4}[/.-]\d\d?[/.-]\d{2,4}\b|\b\d{3}[.-]\d{3}[.-]\d{4}\b")
_NEAR = 40  # characters between a card's name and its digits


def without_cards(text: str, goes_on: bool = False) -> str:
    """With `goes_on`, a card was being read out just before, so any group of digits may be the rest of it."""
    kept, position = [], 0
    for start, end, groups in _runs(text):
        length, before = sum(map(len, groups)), text[max(position, start - _NEAR) : start]
        is_named = length >= 3 and (cards.NAMES_A_CARD.search(before) or NAMES_A_CARD.search(before))
        is_the_rest = length >= 3 and goes_on and not cards.says_more_than_digits(_TOKEN.sub("", text))
        if is_named or is_the_rest or (not before.endswith("+") and _is_a_card(groups, text[start:end])):
            kept += [text[position:start], MASK]
            position = end
    return "".join(kept) + text[position:]


def _runs(text: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each stretch of digits, typed or in words, as its start, its end and its groups."""
    run: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        if run and not _BETWEEN.fullmatch(text, run[-1].end(), token.start()):
            yield run[0].start(), run[-1].end(), _groups(run)
            run = []
        run.append(token)
    if run:
        yield run[0].start(), run[-1].end(), _groups(run)


def _groups(run: list[re.Match[str]]) -> list[str]:
    groups: list[str] = []
    previous = ""
    for word in (token[0].casefold() for token in run):
        digits = _DIGITS.get(word) or (word if word.isdecimal() else "")
        if word in _TENS:
            groups.append(_TENS[word])
        elif previous in _TENS and len(digits) == 1 and digits != "0":
            groups[-1] = groups[-1][0] + digits
        elif digits:
            groups.append(digits * REPEATS.get(previous, 1))
        previous = word
    return groups


def _is_a_card(groups: list[str], written: str) -> bool:
    """An expiry date may follow it. A misheard or mistyped one fails the check digit, but is still most of a card."""
    digits = "".join(groups)
    if len(digits) < _LENGTHS[0] or _DATE_OR_PHONE.search(written):
        return False
    if len(digits) in (15, 16) and digits[0] in "23456" and [len(group) for group in groups[:3]] != [3, 3, 4]:
        return True
    ends = list(accumulate(map(len, groups)))
    starts = [0, *(end for end, group in zip(ends, groups[1:], strict=False) if len(group) >= 4)]
    windows = (digits[start:end] for start in starts for end in ends if end - start in _LENGTHS)
    return any(window[0] in "23456" and _has_its_check_digit(window) for window in windows)


def _has_its_check_digit(digits: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value // 10 + value % 10 for value in doubled) % 10 == 0
