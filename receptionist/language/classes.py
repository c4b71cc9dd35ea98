"""Reading a turn at a business with classes. The model knows nothing of seats or timetables, so the grammar does it."""

from collections.abc import Callable
from dataclasses import replace

from receptionist.language.interface import language_for
from receptionist.language.meaning import (
    NOTHING_IN_HAND,
    Answer,
    Asked,
    Chat,
    Context,
    Cue,
    Danger,
    Meaning,
    Message,
    Need,
    NotForUs,
    Question,
    Request,
)

_LONGEST = 600
_ABOUT_OTHER_THINGS = (
    *(Asked.MESSAGE, Asked.INTAKE, Asked.NAME, Asked.SPELL_NAME, Asked.EMAIL),
    *(Asked.TIME, Asked.PHONE, Asked.REFERENCE),
)
_STAND_ALONE = ("price", "duration", "address", "phone")


def with_classes(text: str, context: Context, read: Callable[[str, Context], Meaning]) -> Meaning:
    language, classes = language_for(context.language), tuple(each.id for each in context.services if each.is_a_class)
    if not (classes and language.read_class_talk) or context.asked in _ABOUT_OTHER_THINGS or len(text) > _LONGEST:
        return read(text, context)
    whole = language.tidy(text)
    talk = language.read_class_talk(whole, context)
    about = language.read_question("hours", talk.rest, context).about
    if set(about.services) - set(classes) and talk.seats and talk.rest != whole:
        return read(text, context)  # several people, one after the other
    meaning = replace(read(talk.rest if talk.seats else text, context), words=whole)
    cues: set[Cue] = {"more_seats"} if talk.is_more else set()
    questions = meaning.all(Question)
    is_about_ours = not set(about.services) - set(classes) and meaning.task not in ("cancel", "reschedule", "message")
    has_an_answer = any(each.faq is not None for each in questions) and not (about.when.is_named or about.services)
    if talk.asks_timetable and is_about_ours and not has_an_answer:
        kept = [each for each in questions if each.topic in _STAND_ALONE and each.words != talk.rest]
        meaning = meaning.without(Question, Request, Need, NotForUs, Chat).plus(Request("book"), *kept)
        meaning = meaning.giving(when=about.when, services=about.services, staff=about.staff, cues=frozenset())
        meaning = meaning.without(Answer) if meaning.answer != "no" else meaning
        cues.add("timetable")
    elif talk.names_a_class and not about.services:
        asks_to_book = meaning.one(Need) or any(each.unlisted and each.topic == "services" for each in questions)
        is_open = context.asked in NOTHING_IN_HAND and not meaning.task
        meaning = meaning.without(Need, Question).plus(*filter(None, (_of(classes, each) for each in questions)))
        meaning = meaning.plus(Request("book")) if is_open and asks_to_book else meaning
        if meaning.task == "book" or context.asked == Asked.SERVICE:
            cues.add("any_class")
    if talk.seats is None and not cues:
        return meaning
    if talk.seats and context.last_topic == "price" and whole.endswith("?") and len(talk.rest.split()) < 5:
        meaning = meaning.without(Request, Question).plus(Question("price", whole))  # "and for two people?"
    if talk.seats and (meaning.answer == "maybe" or (talk.is_more and context.asked == Asked.CONFIRM)):
        meaning = meaning.without(Answer)  # "yes, and my husband is coming too" is a correction
    if talk.seats:
        priced = [replace(each, about=replace(each.about, seats=talk.seats)) for each in meaning.all(Question)]
        meaning = meaning.without(NotForUs, Question).plus(*priced)
        if context.asked in NOTHING_IN_HAND and meaning.task is None:
            has_other_business = meaning.one(Message) or meaning.one(Danger) or meaning.moves - {"greeting"}
            if priced or has_other_business or (talk.seats == 1 and not talk.is_more):
                return meaning
            meaning = meaning.plus(Request("book" if talk.seats > 0 else "cancel"))
    return replace(meaning.giving(seats=talk.seats, cues=meaning.details.cues | cues), doubtful=False)


def _of(classes: tuple[str, ...], question: Question) -> Question | None:
    """ "How much is a class?" is about all of them."""
    if question.topic in ("price", "duration") and question.faq is None:
        return replace(question, about=replace(question.about, services=classes), unlisted=False)
    return None if question.unlisted and question.faq is None else question
