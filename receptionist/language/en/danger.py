"""What words alone can say of danger: a floor under the model, and the owner's own phrases as callers say them."""

import re
from collections.abc import Sequence
from functools import lru_cache

from receptionist.language.en.text import phrases, plain, tidy, vocabulary

_EMERGENCY = phrases(
    r"(?:house|roof|wall|siding|deck|kitchen|garage|shed)(?:s| is) (?:burning|in flames)",
    r"(?:took|taken|swallowed) (?:all|a whole|the whole|a handful|a bottle|too many) ~ (?:pills|tablets|bottle"
    r"|pack\w*)",
    # A business that speaks only English can still give these callers the number.
    r"no (?:puede |puedo )?respira\w*|huele ~ gas|veneno|incendio|infarto|desmay\w+|mucha sangre|inconsciente",
    r"chest (?:pains?|hurts|is (?:\w+ )?(?:tight|hurting))|pains? in (?:my|his|her|the) chest|heart attack",
    r"(?:can not|not|trouble|difficulty|stopped|struggling to|hard to|barely|hardly|unable to) breath(?:e|ing)?",
    r"overdos\w+|suicid\w+|(?:kill|hurt|harm)(?:ing)? (?:my|him|her)self|end (?:my life|it all)|want to die",
    r"(?:i|he|she) (?:will not|not going to) be alive",
    r"(?:having|had|has) a (?:stroke|seizure)(?! last| of| \w+ years)|unconscious|unresponsive|(?:is|am) choking",
    r"(?:just|has|he|she|someone) (?:collapsed|passed out)|anaphyla\w+|throat is (?:closing|swelling)|ambulance",
    r"bleeding (?:\w+ )?(?:badly|heavily|a lot|out)|(?:not stop|severe|heavy) bleeding|bleeding ~ not stop",
    r"(?:is|are|caught) on fire|there is a fire|^fire(?: fire| help)*$|gas leak|smell gas"
    r"|been (?:shot|stabbed|poisoned)",
    r"(?:medical|life threatening) emergency|(?:this|it) is an emergency$|^emergency$|call 911|took too many pills",
    r"(?:severe|serious) allergic reaction|someone is dying",
    r"(?:cut|sawed|chopped|took) (?:\w+ )?(?:fingers?|thumb|hand|toes?) (?:clean )?off|severed|amputated",
)
# Signs whose danger lies in medicine or physics rather than in the words. They are worth the question at least.
_RED_FLAGS = phrases(
    r"(?:bleach|acid|cleaner|chemicals?|glue) in (?:my|his|her) eyes?|scorch\w*|(?:gave way|collapsed"
    r"|caved in) ~ (?:on|under|with)",
    r"(?:ate|eat|eaten|chewed|swallowed|got into|licked) ~ (?:lil(?:y|ies)|grapes|raisins|chocolate|antifreeze"
    r"|bait|poison"
    r"|xylitol|mushrooms?|batter(?:y|ies)|magnets?|pills|tablets)",
    r"gun|pistol|rifle|noose|pills saved|not be (?:around|here) (?:after|any ?more|much longer)|worst headache",
    r"(?:get|got|gave|gives|giving) ~ shocks?|(?:exhaust|fumes) ~ (?:inside|woozy|dizzy|sleepy)"
    r"|carbon monoxide alarm is",
    r"(?:out of|without) (?:\w+ )?(?:insulin|seizure|epipen|oxygen)|bitten by"
    r"|soak\w+ through ~ (?:towels?|bandages?|pads?)"
    r"|(?:rattle\w+|copperhead|snake|cottonmouth) (?:\w+ )?(?:got|bit)|snake ?bite|oil light is flashing",
    r"rotten eggs?|sul(?:ph|f)ur smell|end(?:ing)? (?:it|things)(?: all)?(?= this| to| on| soon|$)|worst ~ ever had",
    r"(?:arm|leg|face|side|hand)s? (?:is |has |just )*(?:(?:quit|stopped) working|gone (?:limp|dead)|went (?:limp|dead)"
    r"|droop\w*)|slurr\w+|(?:curtains?|towel|pan|bed|couch)(?:s| is| has| have) caught",
)
_ON_THE_ROAD = phrases(
    r"brakes?|steering|driv(?:e|ing)|t[iy]res?|wheel|(?:gas|clutch) pedal|engine|bonnet|motorway|highway"
)
_OF_AN_ANIMAL = phrases(r"(?:my|our) (?:dog|cat|puppy|kitten|horse|rabbit)s?(?! bit| attacked| mauled| scratched)")
_MOST_WORDS_BETWEEN = 5
_IGNORED = vocabulary("a an the my our your his her is are was were be been has have had of in on to do does will can")
_NEGATIVES = vocabulary("not no never without nothing")
_IRREGULAR = {
    "broke": "break", "broken": "break", "teeth": "tooth", "feet": "foot", "bled": "bleed", "froze": "freeze",
    "frozen": "freeze", "swollen": "swell", "blew": "blow", "blown": "blow", "fell": "fall", "fallen": "fall",
    "lost": "lose", "tore": "tear", "torn": "tear", "bitten": "bite", "burnt": "burn", "smelt": "smell",
    "stole": "steal", "stolen": "steal", "stung": "sting", "came": "come", "went": "go", "gone": "go",
    "ate": "eat", "eaten": "eat", "leaky": "leak", "painful": "pain", "children": "child",
}  # fmt: skip
# Only these may stand between a denial and what it denies: "I can't stop the bleeding" denies nothing.
_DENIAL = re.compile(
    r"\b(?:no|(?:not|never|without|nothing)(?: (?:a|an|any|have|having|had|got|need|feeling|really|is|been|like))*)$"
)
_ANSWERING_NO = re.compile(r"\b(?:no|nope)(?=\s*[,-]| (?:my|the|it|i|we|there)\b)", re.IGNORECASE)


def names_an_emergency(text: str) -> bool:
    words = plain(text)
    return any(not _DENIAL.search(words[: found.start()].rstrip()) for found in _EMERGENCY.finditer(words))


def names_a_warning_sign(text: str) -> bool:
    return bool(_RED_FLAGS.search(plain(text)))


def is_about_a_vehicle(text: str) -> bool:
    return bool(_ON_THE_ROAD.search(plain(text)))


def is_about_an_animal(text: str) -> bool:
    return bool(_OF_AN_ANIMAL.search(plain(text)))


def find_phrase(text: str, owners: Sequence[str]) -> int | None:
    """The index of the first phrase whose words stand close together in one sentence, and are not denied."""
    parts = re.split(r"[.!?;]+(?: |$)|\bbut\b", _ANSWERING_NO.sub("", tidy(text)))
    sentences = [plain(part).split() for part in parts]
    for index, phrase in enumerate(owners):
        words = plain(tidy(phrase)).split()
        wanted = {_stem(word) for word in [word for word in words if word not in _IGNORED] or words}
        if wanted and any(_holds(sentence, wanted) for sentence in sentences):
            return index
    return None


def _holds(words: list[str], wanted: set[str]) -> bool:
    stems = [_stem(word) for word in words]
    is_negative = "not" in wanted
    # In "no heat", the denial must be about the heat, so it has to stand nearer.
    reach = len(wanted) + (3 if is_negative else _MOST_WORDS_BETWEEN)
    for start, stem in enumerate(stems):
        window = stems[start : start + reach]
        if stem not in wanted or not wanted <= set(window):
            continue
        places = [start + window.index(each) for each in wanted]
        if is_negative or not any(_DENIAL.search(" ".join(words[max(0, place - 5) : place])) for place in places):
            return True
    return False


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    if word in _NEGATIVES:
        return "not"
    word = re.sub(r"(?<=\w\w)ie[sd]$", "y", _IRREGULAR.get(word, word))
    word = re.sub(r"(?<=\w{3})(?:ing|(?<!e)ed|(?<!s)s)$", "", word)
    return re.sub(r"(\w)\1$", r"\1", re.sub(r"(?<=\w{3})e$", "", word))
