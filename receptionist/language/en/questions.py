"""What a question is about, once the model has said that it is one."""

import re

from receptionist.language.en.faq import find_answer
from receptionist.language.en.key_words import key_spellings
from receptionist.language.en.ordinary_words import ORDINARY
from receptionist.language.en.terms import find_terms
from receptionist.language.en.text import MONTHS, phrases, plain
from receptionist.language.en.when import read_when
from receptionist.language.meaning import Context, Details, Question, Topic

# The facts are spoken only for a question that has some word of their topic.
_WORDS_OF: dict[Topic, re.Pattern[str]] = {
    "address": phrases(
        r"where\w*|add?res\w*|locat\w+|situated|based|directions?|find (?:you|the)|get (?:to|there)",
        r"(?:what|which) \w+|near",
    ),
    "hours": phrases(r"open\w*|clos\w+|shut|hours|times?|work\w*|late|early|there|in|\w+days?|weekends?|evenings?"),
    "phone": phrases(r"number|\w*phone|contact|reach|in touch|call|ring"),
    "price": phrases(
        r"much|pric\w+|costs?|charges?|fees?|rates?|expensive|cheap\w*",
        r"dollars?|bucks|pay|damage|run|back|looking at|get for",
    ),
}
_NEXT_QUESTION = re.compile(
    r"(?i),? (?:(?:and|also|but)(?: also)? (?=(?:how|what|where|when|do|does|can|is|are) )|(?=is it go))"
)
_A_JOB = phrases(
    r"(?:look at|fix|repair|see to) (?:my|our|the|his|her|an?)|looked (?:at|over)|check(?:ed)? (?:\w+ )?(?:out|over)",
    r"(?:my|his|her) hair (?:put|done|set|washed)|(?:full|new) set",
)
_THEIR_ADDRESS = phrases(r"do you (?:need|want|have) (?:the|my|our|an) address|(?:my|our|his|her) address")
_RIGHT_NOW = phrases(r"now|still|at the moment|currently")
_FOLLOWS_ON = re.compile(r"(?:(?:okay|oh) )?(?:and|what about|how about)\b")
_MONEY = phrases(r"dollars?|bucks|pounds|quid|euros?|price|costs?|cheap\w*|expensive|(?:under|less than|more than) \w+")
_OF_NO_SERVICE = """regular standard normal basic simple usual typical full altogether total run roughly approximately
    usually typically average still else treatments procedures options things stuff list rates fee pay cost costs"""
_THING_WANTED = re.compile(
    r"\b(?:(?:can|could|may) (?:i|we) (?:get|have|book)|(?:like|want|need)(?: to (?:get|have|book|schedule))?|^book"
    r"|in for|looking for) (?:an?|some) ((?:\w+ )??\w+)"
    r"(?= (?:done|please|there|here|with|for|on|at|this|next|today|tomorrow)\b|$)"
)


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
    unlisted = topic in ("services", "price", "duration") and _names_something_else(
        staff.masked, topic, services.in_part
    )
    # The business's own facts answer the other topics, so an entry must match strongly to be preferred.
    faq = find_answer(text, context, strict=topic != "other" and not unlisted)
    return Question(topic, text, about, faq, unlisted and bool(context.services), bool(_RIGHT_NOW.search(plain(text))))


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


def names_a_thing(text: str) -> bool:
    """Whether a request asks for something that could be a service, rather than for an appointment or a person."""
    wanted = _THING_WANTED.search(plain(text))
    return bool(wanted and unknown_words(wanted[1]))


def describes_a_job(text: str) -> bool:
    """Whether a request says what is to be done, as in "someone to look at my bunion"."""
    return bool(_A_JOB.search(plain(text)))


def unknown_words(words: str) -> list[str]:
    known = f"{_OF_NO_SERVICE} visit session slot spot consultation doctor dentist stylist barber vet _service_ _staff_"
    keys = key_spellings(words.replace("_service_", "").replace("_staff_", "")).values()
    return [word for word in keys if word not in ORDINARY | MONTHS and word not in known.split() and word.isalpha()]


def _names_something_else(masked: str, topic: Topic, in_part: bool) -> bool:
    """A beard trim is not the haircut that is also called a trim, and a perm is not on the list at all."""
    if in_part:  # a koi pond is the pond of "Pond service", but an electric scooter is no electric bike
        return any(map(unknown_words, re.findall(r"_service_ (\w+)", masked)))
    if "_service_" in masked:
        return any(map(unknown_words, re.findall(r"(?<=\bdo you _service_ )\w+|\w+(?= _service_)", masked)))
    return bool(unknown_words(masked)) and (
        topic == "services" or not re.search(r"\b(?:it|that|this|gonna|going)\b", masked)
    )
