"""Whether a text says yes or no to a reminder, an offer or an alert. It runs the reader, so never in a transaction."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime

from receptionist.agent.context import context_for
from receptionist.agent.state import State
from receptionist.business import Business
from receptionist.language.meaning import Asked, Danger, Meaning, Waitlist
from receptionist.language.phrasing import Words, words_of
from receptionist.language.reader import read
from receptionist.language.text_replies import TextReplies

_KEY = re.compile(r"\W*([12])(?![\w:/]|[.-]\d)[\s\W]*?(?=\w|$)")


@dataclass(frozen=True)
class Answer:
    accepts: bool | None = None
    is_key: bool = False  # the 1 or 2 that we asked for, perhaps with a word of thanks
    meaning: Meaning = field(default_factory=Meaning)


def bare_key(words: str) -> Answer:
    found = _KEY.fullmatch(words)
    return Answer(found[1] == "1", is_key=True) if found else Answer()


def key_in_words(wording: Words, key: str) -> str:
    return wording("reply.yes" if key == "1" else "reply.no")


def read_answer(words: str, business: Business, language: str, now: datetime, about: datetime | None) -> Answer:
    """A yes may repeat `about`, the time that was put to them."""
    context = replace(context_for(business, State(language=language), now, words), asked=Asked.YES_NO)
    wording = words_of(business.speaking(context.language))
    keys = dict.fromkeys((*wording("reply.one").split(", "), "✅", "👌"), "1")
    keys |= dict.fromkeys(wording("reply.two").split(", "), "2")
    if (bare := bare_key(keys.get(words.strip(" .!").casefold(), words))).is_key:
        return bare
    if about:
        wall = about.astimezone(business.zone)
        context = replace(context, pending_date=wall.date(), pending_time=wall.time())
    key = _KEY.match(words)
    if key and TextReplies(business.languages).makes_a_time_or_count(words[key.end() :]):
        key = None
    # "1, thanks" is read as "yes, thanks", so that a condition after it counts as it does anywhere.
    meaning = read(f"{key_in_words(wording, key[1])}, {words[key.end() :]}" if key else words, context)
    wants_more = meaning.one(Danger) or meaning.one(Waitlist) or "human" in meaning.moves
    if meaning.answer == "yes" and meaning.task in (None, "book") and not wants_more:
        return Answer(True, bool(key), meaning)
    # "No, move it to Friday" says what to do, and the dialogue does it.
    if meaning.answer == "no" and (meaning.task is None or key) and not (wants_more or meaning.details.services):
        return Answer(False, bool(key), meaning)
    return Answer(meaning=meaning)
