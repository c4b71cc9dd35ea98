"""Several people to be booked together: "haircuts for Leo and Mia", "a cut for my son and a color for me"."""

import re
from dataclasses import dataclass, replace

from receptionist.language.en.name_words import is_a_client, named, take_name
from receptionist.language.en.other_people import RELATION
from receptionist.language.en.terms import find_terms
from receptionist.language.en.text import plain
from receptionist.language.meaning import ASKING_A_NAME, Asked, Context, Guest

_SIZES = {"both": 2, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "twins": 2, "twin": 2, "triplets": 3}
_SIZE = "(?:two|three|four|five|six|[2-6])"
_MANY = r"(?:(?:grand)?(?:kids|children|sons|daughters)|boys|girls|twins|triplets|friends|parents)"
_OWNED = r"(?:dogs|cats|puppies|kittens|horses|ponies|rabbits|pets|bikes|cars)"
# Each has an appointment of its own, in its owner's name.
_PETS = re.compile(
    rf"(?i)\b(?:(?:for|bring|book) (?:in )?(?:my |our )?(?=two|three|both)|(?=.{{0,20}}{_OWNED} (?:that |who |they )?"
    rf"(?:both|all|needs?|are due)))(both|two|three|four) (?:of )?(?:my |our )?{_OWNED}\b"
)
_SO_DOES = re.compile(rf"(?i)\bso (?:does|is) (?=my (?:{RELATION}))")
_YOUNG = re.compile(r"(?i)son|daughter|child|kid|boy|girl(?!f)|twin|triplet|toddler")
_GROUP = re.compile(
    rf"(?:(?:all |the )?{_SIZE}|both) (?:of us|people|adults)\b|us both\b"
    rf"|(?:(?<=there's )|(?<=there are )){_SIZE} of them"
    rf"|(?:both |all )?(?:{_SIZE} )?(?:of )?(?:(?:my|our|the) )?(?:{_SIZE} |twin )?(?:little )?{_MANY}\b",
    re.IGNORECASE,
)
_RELATIVE = re.compile(
    rf"(?:(?:my|our|his|her) )?(?:(?:little|young\w*|old\w*|other|\w+[- ]year[- ]old) )?(?:{RELATION})\b(?!')",
    re.IGNORECASE,
)
_CALLER = re.compile(r"(?:me|myself|i)\b", re.IGNORECASE)
_JOIN = re.compile(r"(?: too)?(?:,? (?:and|&|plus) (?:also |then )?(?:for )?|, )", re.IGNORECASE)
_LEAD = re.compile(
    r"(?P<object>\b(?:for|book|bring|bringing|get|fit|schedule|put)(?: in)? )"
    r"|^|[,.!?] (?:and |but )?|\b(?:and|hi|hello|so) ",
    re.IGNORECASE,
)
_NEEDS = re.compile(
    r"(?:,? (?:both|all|each|also|just))?(?:,? (?:needs?|wants?|would like|(?:are|is) due|will have)|'d like)\b", re.I
)
_THE_SAME = re.compile(r"\b(?:and|also|plus|then) (?:also |then )?(?:another one|one|another|the same) $", re.I)
_NAMES_FOLLOW = re.compile(
    r"(?:(?:yes|yeah|sure|okay|ok|it'?s|it is|they'?re|they are|their names are|for|i'?m|both of us),? )*", re.I
)
_INTRODUCES = re.compile(r"(?i)(?<=\band )(?:s?he|my \w+|his|hers|his name|her name)(?:'s| is) (?=\w+(?: \w+)?\.?$)")
_NOT_A_BOOKING = re.compile(r"(?i)\b(?:works?|good|fine|best|better|okay|ok|great|thanks|you|looking|ask|message) $")


@dataclass(frozen=True)
class _People:
    """One run of people, and where it stands in the text."""

    guests: list[Guest]
    start: int
    end: int
    lead: str  # "for", another verb, or "" for the subject of "needs"


def read_party(text: str, context: Context) -> tuple[tuple[Guest, ...], str]:
    """Two or more people, or none; and the text without them."""
    if context.asked in ASKING_A_NAME:
        text = _INTRODUCES.sub("", text)
        lead = _NAMES_FOLLOW.match(text)
        guests, end = _take_people(text, lead.end() if lead else 0, context, any_case=True)
        if len(guests) > 1 and not re.search(r"(?i)\bi$", text[:end]) and re.match(r"$|[,.!]| please", text[end:]):
            guests[0] = replace(guests[0], is_caller=guests[0].is_caller or text.lower().startswith(("i'm", "im ")))
            return _with_their_surname(guests), text[end:]
    if (pets := _PETS.search(text)) and not context.variants:
        return (Guest(is_caller=True),) * _SIZES[pets[1].lower()], text
    if too := _SO_DOES.search(text):
        return (Guest(is_caller=True), *_take_person(text, too.end(), context, any_case=False)[0]), text[: too.start()]
    runs = _find_runs(text, context)
    if sum(len(run.guests) for run in runs) < 2:
        return _counted(text, context), text
    party = _with_services(runs, text, context)
    if len(party) < 2:
        return (), text
    for run in reversed(runs):
        before = _THE_SAME.sub("", text[: run.start]) if run.lead == "for" else text[: run.start]
        text = before + {"for": "", "": "I"}.get(run.lead, f"{run.lead} us") + text[run.end :]
    return tuple(party), text


def _with_their_surname(guests: list[Guest]) -> tuple[Guest, ...]:
    """ "Eli and Max Porter" are both Porters."""
    surname = (guests[-1].name or "").partition(" ")[2]
    return tuple(
        replace(each, name=f"{each.name} {surname}") if surname and each.name and " " not in each.name else each
        for each in guests
    )


def _counted(text: str, context: Context) -> tuple[Guest, ...]:
    """As in "I've got two boys who both need a cut", where no "for" leads to them."""
    group = _GROUP.search(text)
    is_all_of_them = group and re.search(r"(?i)\b(?:both|each|them|they|all)\b", text[group.start() :])
    return tuple(_take_person(text, group.start(), context, any_case=False)[0]) if group and is_all_of_them else ()


def _find_runs(text: str, context: Context) -> list[_People]:
    runs: list[_People] = []
    for lead in _LEAD.finditer(text):
        if runs and lead.start() < runs[-1].end:
            continue
        before = text[: lead.start()]
        # In a text with no capitals, only the place of a word shows that it is a name.
        any_case = text[1:].islower() and bool(
            _services(before[-30:], context) or re.search(r"(?i)book|appointment", text[: lead.end()])
        )
        guests, end = _take_people(text, lead.end(), context, any_case=any_case)
        if not guests:
            continue
        if lead["object"]:
            if not _NOT_A_BOOKING.search(before) and not (_NEEDS.match(text, end) and text[end - 2 : end] == " I"):
                runs.append(_People(guests, lead.start(), end, lead["object"].split()[0].lower()))
        elif _NEEDS.match(text, end) and not (context.asked == Asked.NAME and guests[0].name):
            runs.append(_People(guests, lead.end(), end, ""))
    return runs


def _take_people(text: str, start: int, context: Context, *, any_case: bool) -> tuple[list[Guest], int]:
    """A list of people. It ends with its last "and": a comma alone may only be a breath."""
    guests: list[Guest] = []
    complete: tuple[list[Guest], int] = ([], start)
    position, joined = start, True
    while len(guests) < 8:
        more, end = _take_person(text, position, context, any_case=any_case)
        # In "for Leo and I need it by Friday", a new sentence has begun.
        begins_anew = (
            guests
            and text[position:end].lower() == "i"
            and (not _NEEDS.match(text, end) or " " in (guests[-1].name or "") or text[:position].endswith(", and "))
        )
        if not more or begins_anew:
            break
        guests = guests + more
        complete = (guests, end) if joined else complete
        if not (join := _JOIN.match(text, end)):
            break
        position, joined = join.end(), join[0] != ", "
    strangers = [guest for guest in complete[0] if not guest.name or is_a_client([guest.name], context)]
    return complete if strangers else ([], start)


def _take_person(text: str, start: int, context: Context, *, any_case: bool) -> tuple[list[Guest], int]:
    if caller := _CALLER.match(text, start):
        return [Guest(is_caller=True)], caller.end()
    if (group := _GROUP.match(text, start)) and not _services(group[0], context):
        after = re.match(r"[,:]? ", text[group.end() :])
        names, end = _take_people(text, group.end() + after.end(), context, any_case=any_case) if after else ([], 0)
        is_young = bool(_YOUNG.search(group[0]))
        if len(names) > 1 and all(guest.name for guest in names):
            return [replace(guest, is_young=is_young) for guest in names], end
        words = group[0].lower().split()
        size = max(int(word) if word.isdigit() else _SIZES.get(word, 0) for word in words)
        return [Guest(is_caller=index == 0 and "us" in words, is_young=is_young) for index in range(size)], group.end()
    if relative := _RELATIVE.match(text, start):
        comma = text[relative.end() : relative.end() + 1] == ","
        name, end = _take_first_name(text, relative.end() + comma, context, any_case=any_case)
        return [Guest(name, is_young=bool(_YOUNG.search(relative[0])))], end if name else relative.end()
    name, end = _take_first_name(text, start, context, any_case=any_case)
    return [Guest(name)] if name else [], end


def _take_first_name(text: str, start: int, context: Context, *, any_case: bool) -> tuple[str | None, int]:
    words, end = take_name(text, start, context)
    if not words or "'" in words[-1][2:] or not (any_case or words[0][0].isupper()) or _services(words[0], context):
        return None, start
    return named(words, "").name, end


def _with_services(runs: list[_People], text: str, context: Context) -> list[Guest]:
    """Services stand before "for Leo" and after "Leo needs". A run with none of its own is nobody's booking."""
    party: list[Guest] = []
    services: tuple[str, ...] = ()
    for index, run in enumerate(runs):
        following = runs[index + 1] if index + 1 < len(runs) else None
        before = text[runs[index - 1].end if index else 0 : run.start]
        after = text[run.end : following.start if following else len(text)]
        if run.lead == "for":
            own = () if _THE_SAME.search(before) else _services(before, context)
            shares = bool(_THE_SAME.search(before))
        elif following and following.lead and not _THE_SAME.search(after):
            continue  # "I need a cut for Leo"
        else:
            own, shares = _services(after, context), bool(re.search(r"(?i)\b(?:one|the same)\b", after))
        if len(run.guests) > 1:
            own = own or _services(text, context)
        elif not own and not shares and not (following and _THE_SAME.search(after)):
            continue
        services = own or services
        for guest in run.guests:
            known = [
                other for other in party if (guest.name or guest.is_caller) and guest == replace(other, services=())
            ]
            if known:
                party[party.index(known[0])] = replace(guest, services=services)
            else:
                party.append(replace(guest, services=services))
    return party


def _services(text: str, context: Context) -> tuple[str, ...]:
    return find_terms(plain(text), context.services, "_service_", asked=False, people=False).wanted
