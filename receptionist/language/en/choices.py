"""Picking one of the times or bookings just listed, by position or description."""

import re

from receptionist.language.en.spoken import number, ordinal
from receptionist.language.en.text import MONTHS, WEEKDAYS, phrases
from receptionist.language.meaning import Asked, Context

_POSITIONS = {ordinal(place + 1): place for place in range(5)} | {"former": 0}
_POSITIONS |= {written: place for place, written in enumerate(("1st", "2nd", "3rd", "4th", "5th"))}
_NUMBERS = {word: place for place in range(5) for word in (number(place + 1), str(place + 1))}
_THING = r"(?:one|option|choice|slot|time|appointment|booking)"
_NOT_A_DATE = "".join(
    rf"(?<!{word} )(?<!{word} the )" for word in sorted(MONTHS | WEEKDAYS | {"on", "twenty", "thirty"})
)
_ORDINAL = re.compile(
    rf"\b(?<!a )(?<!one )(?<!my ){_NOT_A_DATE}({'|'.join(_POSITIONS)})\b(?: {_THING}\b)?"
    rf"(?! (?:of (?!th[eo]se|them)|thing|available|thought|name|week|at |{'|'.join(sorted(MONTHS | WEEKDAYS))}))"
)
_NUMBERED = re.compile(rf"\b(?:number|option|choice) ({'|'.join(_NUMBERS)})\b")
_EARLIEST = phrases(
    rf"the (?:earlier|earliest|sooner|soonest|early|next)(?: {_THING}| of|(?: please)?$)|^earliest$|earlier one",
    r"whichever (?:one )?is (?:earl|soon)\w+",
)
_LATEST = phrases(
    rf"the (?:later|latest|late)(?: {_THING}| of|(?: please)?$)|^latest$|later one", r"whichever (?:one )?is late\w+"
)
_LAST = phrases(
    rf"(?:the )?(?:last|final) (?:one|option|choice)|the (?:last|latter)(?: {_THING})?(?! week| \w+day| of)|^last$"
)
_PART_OF_DAY = re.compile(r"\b(?:the )?(morning|afternoon|evening) (?:one|slot|option|appointment)\b")
_HOURS = {"morning": range(12), "afternoon": range(12, 17), "evening": range(17, 24)}
_REFUSED = re.compile(r"\b(?:not|except|but|than|before|after)(?: (?:do|make|want|like|the))* ?$")


def read_choice(words: str, context: Context) -> tuple[int, str] | None:
    """The index chosen, and the words without those that chose it."""
    offered = context.offered
    if not offered:
        return None
    listing = context.asked in (Asked.OFFER_ALTERNATIVE, Asked.WHICH_BOOKING)
    if listing and words in _NUMBERS:
        index = _NUMBERS[words]
        is_hour = any(start.hour % 12 == index + 1 for start in offered)
        return (index, "") if index < len(offered) and not is_hour else None
    places = range(len(offered))
    candidates = [
        (found, _POSITIONS[found[1]]) for found in _ORDINAL.finditer(words) if listing or found[0] != found[1]
    ]
    candidates += [(found, _NUMBERS[found[1]]) for found in _NUMBERED.finditer(words)]
    if not re.search(r"\b(?:is there|do you have|any|an|what is|you have|not \w+ the next)\b", words):
        candidates += [(found, min(places, key=offered.__getitem__)) for found in _EARLIEST.finditer(words)]
        candidates += [(found, max(places, key=offered.__getitem__)) for found in _LATEST.finditer(words)]
    candidates += [(found, len(offered) - 1) for found in _LAST.finditer(words)]
    if len(offered) == 3:
        candidates += [(found, 1) for found in re.finditer(r"\bmiddle(?: one)?\b(?! of)", words)]
    if len(offered) == 1 and listing:
        candidates += [(found, 0) for found in re.finditer(r"\b(?:that|this) one\b", words)]
    for found in _PART_OF_DAY.finditer(words):
        fitting = [place for place in places if offered[place].hour in _HOURS[found[1]]]
        candidates += [(found, fitting[0])] if len(fitting) == 1 else []
    # The last one said wins: "the first, no, the second".
    for found, index in sorted(candidates, key=lambda candidate: -candidate[0].start()):
        refused = _REFUSED.search(words[: found.start()]) or re.match(
            r" (?:\w+ )?(?:not|too)\b(?! the)", words[found.end() :]
        )
        if index < len(offered) and not refused:
            spans = sorted((other.span() for other, _ in candidates), reverse=True)
            for start, end in spans:
                words = words[:start] + " " * (end - start) + words[end:]
            return index, " ".join(re.sub(r"\bthe  ", " ", words).split())
    return None


def points_at_an_option(words: str, context: Context) -> bool:
    """Whether an ordinal counts options even though none was chosen: "not the first one"."""
    return bool(context.offered) and any(found[0] != found[1] for found in _ORDINAL.finditer(words))
