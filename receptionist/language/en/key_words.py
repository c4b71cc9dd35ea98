"""The words that say what a question is about."""

import re

from receptionist.language.en.text import plain

_GRAMMAR = """
    a an the i me my we us our you your they their them it its he she his her this that these those there here am is
    are was were be been do does did have has had can could will would shall should may might must of to in on at for
    with from by about as into and or but if so than then not no any some what which where when who why how whether
"""
_TALK = """
    hi hello hey yes yeah okay oh um uh well also just please thanks thank sorry actually guys like want need know
    wonder wondering ask asking tell let question quick one thing way get got take takes accept offer provide use
    available possible allowed allow anywhere somewhere nearby around all go going come exactly kind sort again
"""
# These pick one of the built-in topics, and say nothing of which entry is meant.
_TOPIC = """
    much cost costs price prices charge long time times hours open opening close closed closing address located
    location find phone number services work working salon shop office store clinic place business appointment
"""
_IGNORED = frozenset(f"{_GRAMMAR} {_TALK} {_TOPIC}".split())
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ments?|ings?|ed|ies|ys|es|(?<!s)s|y|e)$")
# Everyday ways to name what a front desk is asked about. The small model does not know that a Visa is a card.
_USUAL_WORDS = {
    "parking": r"(?:(?:leave|put) (?:my|the|our|a) (?:car|van|vehicle)|(?:space|spot|room|place) for (?:my|the|a) car"
    r"|car ?park|parking (?:lot|garage|spaces?|spots?)|\bpark\b(?: (?:my|the) car)?)",
    "credit cards": r"(?:pay (?:with|by|using|on) )?(?:(?:my|a) )?"
    r"(?:visa|master ?card|amex|american express|(?:debit|credit|bank) cards?|plastic)"
    r"|pay (?:with|by) (?:a |my )?cards?|payment (?:methods|options)|forms of payment|cash only",
    "walk ins": r"(?:come|turn up|show up|drop in|stop by|walk in)(?: \w+)? without (?:an appointment|(?:a )?booking)"
    r"|just (?:turn up|show up|drop in|walk in)|drop ins?",
    "wheelchair accessible": r"step free(?: access)?|(?:disabled|handicap(?:ped)?) access(?:ible)?|mobility scooter",
    "gift cards": r"gift (?:vouchers?|certificates?)|vouchers?",
    "children": r"kids?|toddlers?|little ones",
    "cancellation policy": r"rules (?:on|for|about) cancell?\w+|(?:charged?|fee|penalty|pay) (?:if i|for|to) cancel\w*",
}
_PATTERNS = [(re.compile(rf"\b(?:{wordings})\b"), usual) for usual, wordings in _USUAL_WORDS.items()]


def in_usual_words(plain_text: str) -> str:
    for pattern, usual in _PATTERNS:
        plain_text = pattern.sub(usual, plain_text)
    return plain_text


def key_words(text: str) -> frozenset[str]:
    return frozenset(key_spellings(text))


def key_spellings(text: str) -> dict[str, str]:
    """Each key word's stem, and the word as it was written."""
    return {_stem(word): word for word in plain(text).split() if word not in _IGNORED and len(word) > 1}


def _stem(word: str) -> str:
    return re.sub(r"(.)\1$", r"\1", _ENDING.sub("", word))
