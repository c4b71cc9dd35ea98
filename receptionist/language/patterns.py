"""What every language's rules are written with. Nothing here loads a model."""

import re
import unicodedata


def phrases(*alternatives: str) -> re.Pattern[str]:
    """A pattern for any of the alternatives as whole words. In them, `~` stands for up to four other words."""
    joined = "|".join(alternatives).replace(" ~ ", r" (?:\w+ ){0,4}?")
    return re.compile(rf"(?<!\w)(?:{joined})(?!\w)")


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


def unaccented(text: str) -> str:
    """In lower case, as people type in a hurry: "Mañana" is "manana"."""
    return "".join(letter for letter in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(letter))
