"""What a question is about, once the model has said that it is one."""

import re

from receptionist.language.en.ordinary_words import ORDINARY
from receptionist.language.en.terms import find_terms
from receptionist.language.en.text import MONTHS, phrases, plain
from receptionist.language.en.when import read_when
from receptionist.language.meaning import Context, Details, Question, Topic

# The facts are spoken only for a question that has some word of their topic.
_WORDS_OF: dict[Topic, re.Pattern[str]] = {
    "address": phrases(
        r"where\w*|add?res\w*|locat\w+|situated|based|directions?|find (?:you|the)|get (?:to|there)",
        r"(?:what|which) \w+|near|street|road|avenue|the one (?:on|by|in)",
    ),
    "hours": phrases(r"open\w*|clos\w+|shut|hours|times?|work\w*|late|early|there|in|\w+days?|weekends?|evenings?"),
    "phone": phrases(r"number|\w*phone|contact|reach|in touch|call|ring"),
    "price": phrases(
        r"much|total|comes? to|pric\w+|costs?|charges?|fees?|rates?|expensive|cheap\w*",
        r"dollars?|bucks|pay|damage|run|back|looking at|get for",
    ),
}
_NEXT_QUESTION = re.compile(
    r"(?i),? (?:(?:and|also|but)(?: also)? (?=(?:how|what|where|when|do|does|can|is|are) )|(?=is it go))"
)
_THEIR_ADDRESS = phrases(r"do you (?:need|want|have) (?:the|my|our|an) address|(?:my|our|his|her) address")
_KIND_OF_SERVICE = r"(?<=\bdo you _service_ )\w+|(?<!you )\b\w+(?= _service_)"
_ASKS = phrases(
    r"wh\w+|how|if|any|wonder\w*|check\w*|ask\w*|know|right$",
    r"(?<!it )(?<!that )(?<!i )(?:is|are|am|was|do|does|did|has|have|can|could|will|would|should|may)",
)
_CAN_I_HAVE = re.compile(
    r"(?:(?:and|so|also|oh) )*(?:can|could|may) (?:i|we) (?:also )?(?:get|have|book|add|make it) "
    r"(?:an? |the )?_service_"
)
_THING_WANTED = re.compile(
    r"\b(?:(?:can|could|may) (?:i|we) (?:get|have|book)|(?:like|want|need)(?: to (?:get|have|book|schedule))?|^book"
    r"|in for|looking for) (?:an?|some) ((?:\w+ )??\w+)"
    r"(?= (?:done|please|there|here|with|for|on|at|this|next|today|tomorrow|\w+day)\b|$)"
)
_COMPARES = phrases(r"difference|versus|vs|compared?|cheaper|or")
_RIGHT_NOW = phrases(r"now|still|at the moment|currently")
_FOLLOWS_ON = re.compile(r"(?:(?:okay|oh) )?(?:and|what about|how about)\b")
_MONEY = phrases(r"dollars?|bucks|pounds|quid|euros?|price|costs?|cheap\w*|expensive|(?:under|less than|more than) \w+")
_OF_NO_SERVICE = """regular standard normal basic simple usual typical full altogether total run roughly approximately
    usually typically average still else treatments procedures options things stuff list rates fee pay cost costs"""
VERDICT = phrases(r"yes|no|we (?:do|are|can)(?= not|$)|absolutely|of course|sorry|unfortunately")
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


def read_question(topic: Topic, text: str, context: Context) -> Question:
    services = find_terms(plain(text), context.services, "_service_", asked=False, people=False)
    staff = find_terms(services.masked, context.staff, "_staff_", asked=False, people=True)
    about = Details(when=read_when(text, context), services=services.wanted, staff=next(iter(staff.wanted), None))
    lacks_its_words = topic in _WORDS_OF and not _WORDS_OF[topic].search(plain(text or "price"))
    is_about_theirs = topic == "address" and _THEIR_ADDRESS.search(plain(text))
    if (lacks_its_words and not (topic == "price" and about.services)) or is_about_theirs:
        topic = "other"
    elif topic == "other" and about.services and re.search(r"\b(?:tak\w+|accept\w*) _service_$", staff.masked):
        topic = "services"  # "are you taking new patients?"
    elif topic == "other" and re.search(r"\b_service_ (?:for )?free$", staff.masked):
        topic = "price"
    # A beard trim is not the haircut that is also called a trim, but a koi pond is the pond of "Pond service".
    beside = re.findall(r"_service_ (\w+)" if services.in_part else _KIND_OF_SERVICE, staff.masked)
    unlisted = topic in ("services", "price", "duration") and any(map(unknown_words, beside))
    right_now, compares = (bool(each.search(plain(text))) for each in (_RIGHT_NOW, _COMPARES))
    return Question(topic, text, about, unlisted=unlisted, right_now=right_now, compares=compares)


def names_a_thing(text: str) -> bool:
    """Whether a request asks for something that could be a service, rather than for an appointment or a person."""
    wanted = _THING_WANTED.search(plain(text))
    return bool(wanted and unknown_words(wanted[1]))


def asks(text: str) -> bool:
    return bool(_ASKS.search(plain(text)))


def asks_for_a_service(text: str, context: Context) -> bool:
    masked = find_terms(plain(text), context.services, "_service_", asked=False, people=False).masked
    wish = _CAN_I_HAVE.match(masked)
    return bool(wish and not unknown_words(masked[wish.end() :]))


def split_questions(text: str) -> list[str]:
    """Two questions in one breath often pass for one clause."""
    parts = [part for part in _NEXT_QUESTION.split(text) if part]
    return parts if all(len(part.split()) > 2 for part in parts[1:]) else [text]


def implied_topic(text: str, condition: str, details: Details, context: Context) -> Topic | None:
    """Of a question that does not look like one: "and Saturday?", "as long as it's under fifty", "I want a massage"."""
    if _MONEY.search(plain(condition)):
        return "price"
    topic = context.last_topic
    subject = details.when.days or details.staff if topic in ("hours", "staff") else details.services
    if topic and subject and details.when.times is None and _FOLLOWS_ON.match(plain(text)):
        return topic
    return None


def key_words(text: str) -> frozenset[str]:
    """The stems of the words that say what a question is about."""
    stems = (_ENDING.sub("", word) for word in plain(text).split() if word not in _IGNORED and len(word) > 1)
    return frozenset(re.sub(r"(.)\1$", r"\1", stem) for stem in stems)


def unknown_words(words: str) -> list[str]:
    known = f"{_OF_NO_SERVICE} visit session slot spot consultation doctor dentist stylist barber vet service staff"
    unusual = (word for word in plain(words).split() if word not in ORDINARY | MONTHS | _IGNORED and len(word) > 1)
    return [word for word in unusual if word not in known.split() and word.isalpha()]
