"""Everyday ways to name what a front desk is asked about. The small model does not know that a Visa is a card."""

import re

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
