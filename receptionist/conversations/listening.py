"""From words to meaning, before any transaction begins."""

from dataclasses import replace
from datetime import datetime

from receptionist.agent.hearing import Heard, context_for
from receptionist.agent.state import State
from receptionist.business import Business
from receptionist.faq import find_answer
from receptionist.language import understand
from receptionist.language.meaning import Understanding

_OPEN_QUESTIONS = ("open", "anything_else")
# Topics that the business's own facts answer, so that an entry must match strongly to be preferred.
_ANSWERED_FROM_FACTS = ("hours", "address", "phone", "price", "duration", "services", "staff", "abilities")
_BARE_AVAILABILITY = Understanding(intent="book", cues=frozenset({"availability"}))


def listen(words: str, business: Business, state: State, now: datetime) -> Heard:
    meaning = understand(words, context_for(business, state, now))
    if state.asked == "message":
        return Heard(meaning)
    # "Is towing available?" has the form of a request for free times.
    if meaning == _BARE_AVAILABILITY and (entry := find_answer(words, business, strict=True)) is not None:
        return Heard(Understanding(intent="question", topic="other", question=words), entry)
    return Heard(meaning, _faq_entry(words, meaning, business, state.asked))


def _faq_entry(words: str, meaning: Understanding, business: Business, asked: str) -> int | None:
    if meaning.topic:
        return find_answer(meaning.question or words, business, strict=meaning.topic in _ANSWERED_FROM_FACTS)
    if asked in _OPEN_QUESTIONS and _says_nothing_else(meaning):
        return find_answer(words, business)
    return None


def _says_nothing_else(meaning: Understanding) -> bool:
    if meaning.intent == "greeting":
        meaning = replace(meaning, intent=None)
    return replace(meaning, unsure=False, unfinished=False) == Understanding()
