"""What the recogniser is told about the open question."""

from collections.abc import Iterable, Mapping

from jellyfish import metaphone

from receptionist.language.meaning import Asked
from receptionist.speech.engines import Hint

NamesBySound = Mapping[str, tuple[str, ...]]

# Elsewhere the names would only bend what is heard: a caller's own name, digits, and above all consent.
_ASKS_FOR_NAMES = (Asked.OPEN, Asked.SERVICE, Asked.VARIANT, Asked.STAFF, Asked.ANYTHING_ELSE)
_ASKS_FOR_DIGITS = (Asked.PHONE, Asked.REFERENCE)
_ASKS_FOR_A_DAY = (Asked.DATE, Asked.DATE_TIME)
# All seven, and no time: a single example would leak into transcripts.
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def hint_for(asked: str, vocabulary: tuple[str, ...], customer_names: NamesBySound | None = None) -> Hint:
    """A read-back, like every question that asks for a yes, gets no hint of any kind."""
    if asked in _ASKS_FOR_DIGITS:
        return Hint(expects="digits")
    if asked == Asked.SPELL_NAME:
        return Hint(expects="letters")
    if asked == Asked.NAME:
        return Hint(customer_names=customer_names or {})
    if asked in _ASKS_FOR_A_DAY:
        return Hint(_WEEKDAYS, "day_and_time" if asked == Asked.DATE_TIME else "words")
    return Hint(vocabulary if asked in _ASKS_FOR_NAMES else ())


def by_sound(names: Iterable[str]) -> NamesBySound:
    """Word by word, so that a caller can only be given back one that sounds like what they said, and never a person."""
    found: dict[str, tuple[str, ...]] = {}
    for word in {word for name in names for word in name.split() if len(word) > 2 and word.istitle()}:
        sound = metaphone(word)
        found[sound] = (*found.get(sound, ()), word)
    return found
