"""People other than the caller: whom a booking is for, and a colleague whom nobody here knows."""

import re

from receptionist.language.en.name_words import (
    FOR_SOMEONE,
    Named,
    is_a_client,
    named,
    take_name,
)
from receptionist.language.en.names import read_bare_name
from receptionist.language.en.ordinary_words import ORDINARY
from receptionist.language.en.text import plain
from receptionist.language.meaning import Asked, Context

RELATION = (
    r"(?:grand|step)?(?:son|daughter|child|mother|father)|kid|boy|girl|baby|toddler|teenager|wife|husband|partner|mom|mum|dad"
    r"|sister|brother|friend|boyfriend|girlfriend|niece|nephew|aunt|uncle|cousin|grandma|grandpa|dog|cat|kids|children"
)
_FOR_RELATION = re.compile(
    rf"\b(?:my|our) (?:(?:little|young\w*|old\w*|eldest|teenage|\w+[- ]year[- ]old) )?({RELATION})(?:'?s)?\b"
    r"(?:[,.]? (?:(?:his |her |whose )?name(?: is|'s)|named|called))?[, ]*",
    re.IGNORECASE,
)
_HAS_THE_VISIT = re.compile(
    r"(?i),? ?(?:s?he )?(?:have|needs?|wants?|would like"
    r"|has an?(?! (?:\w+ )?(?:recital|game|party|wedding|concert))|can'?t|is due"
    r"|(?:come|get) in)\b"
)
_OWNER = re.compile(r"\b((?:[A-Z][\w-]+ )?[^\W\d_][\w-]+)'s (?=(\w+)(?: (\w+))?)")
# In "my sister's getting married" or "my father's old clock", the visit is not theirs.
_NOTHING_TO_BOOK = re.compile(
    r"(?i)(?:getting|having|coming|going|been|visiting|got|in|at|away|driving|off|old|house|place|school"
    r"|(?:\w+ )?(?:birthday|wedding|recital|party|graduation|game|funeral|anniversary|concert|shower|play|surgery"
    r"|gown|dress|suit|bike|truck|dog|cat|horse|car|clock|watch|piano))\b"
)
_THEIR_NAME = re.compile(r"\b(?:his|her|their) name(?: is|'s) ", re.IGNORECASE)


def read_other_person(text: str, context: Context) -> Named:
    """ "For my son Leo", "Leo's haircut", "a trim for Leo". An animal is booked under its owner."""
    other = _other(text, context)
    return Named(other.rest) if other.relation in ("dog", "cat") else other


def _other(text: str, context: Context) -> Named:
    staff = {word for term in context.staff for name in term.names for word in plain(name).split()}
    relation = None
    if found := _FOR_RELATION.search(text):
        words, end = take_name(text, found.end(), context)
        booked_for = re.search(
            r"(?i)\b(?:for|add|book|bring|get|schedule|bringing|put|fit|cancel|move) $", text[: found.start()]
        )
        needs = _HAS_THE_VISIT.match(text, end)
        is_aside = "'s" in found[0] and _NOTHING_TO_BOOK.match(text, found.end())
        if (booked_for or needs or re.search(r"(?i)'s\b", text[found.start() : end])) and not is_aside:
            relation = found[1].lower()
            is_a_name = words and text[1:].islower() and not re.fullmatch(r"\w{4,}(?:ed|ing)", words[0])
            if words and "'s" not in found[0].partition("name")[0] and (words[0].istitle() or is_a_name):
                name = named([*words[:-1], words[-1].removesuffix("'s")], "").name
                return Named(f"{text[: found.end(1)]} {text[end:]}", name, relation=relation)
    if lead := _THEIR_NAME.search(text):
        words, end = take_name(text, lead.end(), context)
        if words and context.asked not in (Asked.NAME, Asked.SPELL_NAME):
            return Named(text[: lead.start()] + text[end:], named(words, "").name, relation=relation)
    owned = {"appointment", "appointments", "appt", "booking", "reservation", "visit"}
    owned |= {word for term in context.services for name in term.names for word in plain(name).split()}
    for owner in _OWNER.finditer(text):
        words = [word for word in owner[1].split() if plain(word) not in ORDINARY]
        is_owned = owner[2].lower() in owned or (owner[3] or "").lower() in owned
        generic = not words or re.fullmatch(
            rf"{RELATION}|men|women|lady|man|woman|gentleman|doctor|dentist|let", words[-1].lower()
        )
        if is_owned and not generic and plain(words[-1]) not in staff | owned and owner[1].endswith(words[-1]):
            start = owner.end(1) - len(" ".join(words))
            return Named(f"{text[:start]}my {text[owner.end() :]}", named(words, "").name, relation=relation)
    if context.asked not in (Asked.NAME, Asked.SPELL_NAME):
        for lead in FOR_SOMEONE.finditer(text):
            words, end = take_name(text, lead.end(), context)
            is_own = re.search(r"(?i)\bit(?:'s| is) $", text[: lead.start()])
            if len(words) == 1 and not is_own and is_a_client(words, context):
                name = named([words[0].removesuffix("'s")], "").name
                return Named(text[: lead.start()] + text[end:], name, relation=relation)
    return Named(text, relation=relation)


def read_unknown_staff(text: str, context: Context) -> str | None:
    """A name in a colleague's place, to be called once no colleague has matched."""
    for lead in re.finditer(r"(?i)\b(?:with|(?:speak|talk) to|to see) ", text):
        words, _ = take_name(text, lead.end(), context)
        if words and (
            words[0].istitle() or (text.islower() and len(words) == 1 and _follows_booking(text, lead.start(), context))
        ):
            return named(words, "").name
    answered = read_bare_name(text, context) if context.asked == Asked.STAFF else None
    return answered.name if answered else None


def _follows_booking(text: str, position: int, context: Context) -> bool:
    nouns = ["appointment", "book", *(name.lower() for term in context.services for name in term.names)]
    return text[:position].rstrip().endswith(tuple(nouns))
