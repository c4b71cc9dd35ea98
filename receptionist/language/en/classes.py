"""How people speak of classes: how many seats they want, and questions about the timetable."""

import re

from receptionist.language.en.other_people import RELATION
from receptionist.language.en.questions import unknown_words
from receptionist.language.en.terms import find_terms
from receptionist.language.en.text import MONTHS, WEEKDAYS, phrases, plain
from receptionist.language.meaning import ClassTalk, Context

_WORDS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty""".split()  # noqa: SIM905
_COUNTS = {word: index + 1 for index, word in enumerate(_WORDS)} | {"couple": 2, "both": 2, "pair": 2, "twins": 2}
_N = rf"(?:{'|'.join(_WORDS)}|\d{{1,2}}|a couple(?: of)?)"
_SEATS = r"(?:seats?|spots?|spaces?|places?|tickets?|mats?)"
_KIN = rf"(?:(?:{RELATION}|friend|guest|colleague|co-?worker|room ?mate|mate|buddy|kid|other)s?|children|people|twins)"
_NAME = r"(?-i:(?!I\b)[A-Z][a-z]+)"
_WHICH = r"(?:of my|best|little|good|more|old\w*|young\w*)"
_KNOWN = rf"(?:(?:my|our|an?|another|his|her|{_N}) ){{1,2}}(?:{_WHICH} )?{_KIN}\b(?!')"
_ONE = rf"(?:{_KNOWN}(?: {_NAME})?|{_NAME})"
_SOME = rf"(?P<who>{_ONE}(?:(?:,| and|, and) {_ONE}){{0,5}})"
_RELATIVES = rf"(?P<who>{_KNOWN}(?: {_NAME})?(?:(?:,| and|, and) {_KNOWN}){{0,5}})"
_NOT_A_TIME = r"\b(?! ?(?:[:.]\d|o'?clock|[ap]\.?m\b|thirty|fifteen|forty|weeks?|months?|days?|classes|in the))"

# Each has what takes its place, what is added to its count, and whether that is beside the seats already meant.
_SEAT_PHRASES = [
    (re.compile(rf"(?i)\b{pattern}"), replacement, added, is_more)
    for pattern, replacement, added, is_more in (
        (
            rf"(?:(?P<who>{_N}) (?:more|extra)|an extra|another|a second) (?:{_SEATS}|person|people)\b",
            "a spot",
            0,
            True,
        ),
        (rf"(?P<who>{_N}) of (?:my|our|the) (?:{_N} )?{_SEATS}\b", "my spot", 0, False),
        (rf"(?P<who>{_N}) {_SEATS}\b", "a spot", 0, False),
        (rf"number of (?:people|{_SEATS}),?(?: is| should be| to)? (?P<who>{_N}){_NOT_A_TIME}", "a spot", 0, False),
        (rf"we(?:'re| are) down to (?P<who>{_N}){_NOT_A_TIME}(?: people)?(?: now)?", "change my booking", 0, False),
        (rf"(?:(?:all|the) )?(?P<who>{_N}|both|pair) (?:of us|people|persons|adults)\b|us both\b", "me", 0, False),
        (rf"(?:be|are) (?:like |about )?(?P<who>{_N}) (?:girls|guys|ladies|friends)\b", "be there", 0, False),
        (rf"(?:me|myself) (?:plus|and) (?P<who>{_N})(?: more| others?)?(?! {_KIN}| of){_NOT_A_TIME}", "me", 1, False),
        (rf"(?:me|myself)(?:,| and| &| plus) (?:for )?{_RELATIVES}", "me", 1, False),
        (rf"(?:me|myself) (?:and|&|plus) (?:for )?{_SOME}", "me", 1, False),
        (rf"{_RELATIVES},? and (?:I|me|myself)\b", "I", 1, False),
        (rf"(?P<who>{_NAME}) and (?:I|me)(?= (?:would|want|need|are|both)\b|'d)", "I", 1, False),
        (rf"(?:(?<=room )|(?<=space )|(?<=booking )|(?<=reservation ))for (?P<who>{_N}){_NOT_A_TIME}", "", 0, False),
        (rf"for (?P<who>two|three|four|[234])(?! {_KIN}){_NOT_A_TIME}", "", 0, False),
        (r"(?:take|book|reserve|need|get) (?P<who>two|three|four)(?=$|[,.!?]| please)", "book a spot", 0, False),
        (rf"(?:bring|bringing|add|adding)(?: along)? {_RELATIVES}(?: along| too| as well)?", "book a spot", 0, True),
        (rf"for (?P<who>(?:my|our) (?:{_N} {_KIN}|twins))\b", "for me", 0, False),
        (rf"with {_RELATIVES}", "", 0, True),
        (
            rf"(?:for )?{_RELATIVES}(?: (?:is |are |will be |wants? to |can )?(?:com|join)\w+)?,? (?:too|as well)",
            "",
            0,
            True,
        ),
        (rf"{_RELATIVES}(?:'s| is| are| will be| wants? to) (?:com|join)\w+(?: me| along| with me)?", "", 0, True),
    )
]
_AMID_THE_OTHERS = re.compile(rf"(?i)\b({_KNOWN}),? (?:and )?(?:I|me|myself),? and ({_KNOWN})")
_IN_THE_PAST = re.compile(r"(?i)\b(?:came|went|was|were|been) (?:(?:here|there|in|to \w+|last \w+) )*$")
_ALONE = phrases(r"(?:just|only)(?: for)? (?:me|myself)|on my own|by myself")
_DROPS_OUT = re.compile(
    rf"(?i)\b{_RELATIVES} (?:can'?t|cannot|can no longer|won'?t|isn'?t|is not|aren'?t)(?: be)? (?:com|mak|join)"
)
_CLASS = r"(?:class(?:es)?|sessions?|_service_)"
_TIMETABLE = phrases(
    r"what(?:s| is| else is| have you got| do you have| you have| have you) (?:going )?(?:on|happening|running)",
    r"(?:what|which)(?: \w+){0,2} (?:class(?:es)?|sessions)|(?:what|which) _service_ (?:do|are|have)",
    r"time ?table|(?:class|your|the|\w+days?) schedule",
    rf"(?:there|have|got|any|many|anything)(?: still| any| a| some| enough| more| free| open| available){{0,3}} "
    rf"(?:room|{_SEATS})(?! do (?:i|we) have)"
    r"(?! to (?!join|come|book|sign)| for (?:my|a|the) (?:car|bike|bag))(?<!mat)(?<!mats)",
    rf"(?:is|are)(?: \w+){{1,6}} (?:full|fully booked|sold out|booked up)|(?:room|{_SEATS}) (?:left|available|open)",
    rf"(?:when|what times?|what days?)(?:s| is| are| does| do)(?: you (?:have|run|do|hold))?"
    rf"(?: (?!my|our|i)\w+){{0,3}} {_CLASS}",
    rf"(?:is there|are there|do you (?:have|run|do|offer)|have you got|any)(?: \w+){{0,2}} {_CLASS}",
    r"who(?:s| is)? teach\w+",
)
_A_CLASS = re.compile(r"(?:(\w+) )?\b(?:class(?:es)?|seats?|spots?|drop[ -]?ins?)\b")


def read_class_talk(text: str, context: Context) -> ClassTalk:
    seats, is_more, rest = _lift_seats(text)
    services = find_terms(plain(rest), context.services, "_service_", asked=False, people=False)
    words = find_terms(services.masked, context.staff, "_staff_", asked=False, people=True).masked.replace("'", "")
    ours = plain(context.business_name).split()  # at Stillwater Yoga, "yoga" is any class
    names = plain(" ".join(name for each in context.services for name in each.names)).split()
    staff = plain(" ".join(name for each in context.staff for name in each.names)).split()
    generic = _A_CLASS.search(plain(rest))
    kinds = unknown_words(generic[1] or "") if generic and "class" in generic[0] else []
    is_ours = all(word in (*ours, *names, *staff, "group", "next", "evening", "morning", "drop") for word in kinds)
    names_a_class = bool(generic or any(word in words.split() for word in unknown_words(" ".join(ours[-1:]))))
    return ClassTalk(rest, seats, is_more, is_ours and bool(_TIMETABLE.search(words)), is_ours and names_a_class)


def _lift_seats(text: str) -> tuple[int | None, bool, str]:
    if leaving := _DROPS_OUT.search(text):
        return -_count(leaving["who"]), True, text
    text = _AMID_THE_OTHERS.sub(r"\1 and \2 and I", text)
    found: list[tuple[int, bool]] = []
    for pattern, replacement, added, is_more in _SEAT_PHRASES:
        match = pattern.search(text)
        if (
            match
            and not _IN_THE_PAST.search(text[: match.start()])
            and plain(match["who"] or "") not in (*WEEKDAYS, *MONTHS)
        ):
            who = match["who"] or ("both" if "both" in match[0] else "one")
            found.append((_count(who) + added, is_more))
            text = " ".join(f"{text[: match.start()]}{replacement} {text[match.end() :]}".split())
    if not found:
        return 1 if _ALONE.search(plain(text)) else None, False, text
    # In "one spot for me and my sister" the people outrank the seats, and any total outranks an addition.
    seats, is_more = max(found, key=lambda each: (not each[1] and each[0] > 1, each[1], each[0]))
    return seats, is_more, re.sub(r" ([,.?!'])", r"\1", text)


def _count(people: str) -> int:
    def size(words: list[str]) -> int:
        numbers = [int(word) if word.isdecimal() else _COUNTS.get(word, 0) for word in words]
        return max(numbers) or (2 if re.fullmatch(r"\w+[^s]s|children", words[-1]) and len(words) > 1 else 1)

    named = (re.sub(rf"(?<=\w) {_NAME}$", "", each.strip()) for each in re.split(r",? and |, ", people))
    return sum(size(each.lower().split()) for each in named)
