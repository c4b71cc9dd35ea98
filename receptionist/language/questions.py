"""Which questions a turn holds, and which of the owner's answers or services each is about."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from receptionist.language.interface import Language
from receptionist.language.meaning import Asked, Context, Details, Meaning, Need, Question, Topic
from receptionist.language.model.tagger import A_FEW_WORDS, CERTAIN, QUESTIONS, SURE, Clause, Tagged
from receptionist.language.needs import overrules, services_meeting
from receptionist.language.owner_answers import own_words, with_its_answer

_MOST_QUESTIONS = 3
_ENOUGH_TO_QUOTE = 0.65
_ABOUT_A_SERVICE = ("services", "price", "duration")


def with_plain_requests(turn: Tagged, language: Language, context: Context) -> Tagged:
    """ "Can I get a haircut?" has the form of a question, and the model sometimes takes it for one."""
    wishes = [each for each in turn.labelled(*QUESTIONS) if language.asks_for_a_service(each.text, context)]
    return turn.relabelled(wishes, "fix" if context.asked == Asked.CONFIRM else "book") if wishes else turn


def with_questions(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> Meaning:
    asked = list(_asked(turn, language))
    if not asked and (topic := language.implied_topic(turn.text, turn.text_of("if"), meaning.details, context)):
        asked = [(topic, turn.text if topic == context.last_topic else "", range(0))]
        meaning = meaning.without(Details) if topic == context.last_topic else meaning
    for topic, text, places in asked[:_MOST_QUESTIONS]:
        question = _with_its_service(language.read_question(topic, text, context), turn, places, language, context)
        if question.topic in ("price", "duration") and not (question.about.services or question.unlisted):
            # "And how long does it take?"
            earlier = tuple(service for each in meaning.all(Question) for service in each.about.services)
            question = replace(question, about=replace(question.about, services=earlier))
        question = with_its_answer(question, turn, places, language, context)
        if _is_worth_a_reply(question, meaning, language, context):
            meaning = meaning.plus(question)
    return meaning


def about_the_need(meaning: Meaning, language: Language, context: Context) -> Meaning:
    """In "my zip broke, do you do that, and how much?", both questions are about the one job."""
    need = meaning.one(Need)
    if need is None or len(need.services) != 1 or need.is_a_guess:
        return meaning
    questions = []
    for each in meaning.all(Question):
        is_named = language.read_question(each.topic, each.words, context).about.services
        if each.topic not in _ABOUT_A_SERVICE or each.faq is not None or is_named:
            questions.append(each)
        elif each.topic != "services":
            questions.append(replace(each, about=replace(each.about, services=need.services), unlisted=False))
        elif each.about.services not in ((), need.services) or (each.unlisted and not each.about.services):
            questions.append(each)
    return meaning.without(Question).plus(*questions)


def _is_worth_a_reply(question: Question, meaning: Meaning, language: Language, context: Context) -> bool:
    """Not the second half of a question that was answered, nor a few plain words that ask nothing."""
    answered = {each.faq for each in meaning.all(Question)} - {None}
    if question.faq is not None or question.topic != "other":
        return question.faq not in answered
    if question.related is not None:
        return question.related not in answered
    return _is_put_as_one(question.words, language) or bool(own_words(question.words, language, context))


def _asked(turn: Tagged, language: Language) -> Iterator[tuple[Topic, str, range]]:
    surest = max((each.confidence for each in turn.labelled(*QUESTIONS)), default=0)
    for clause in (each for each in turn.labelled(*QUESTIONS) if each.confidence >= min(surest, 0.5)):
        if clause.confidence < SURE and clause.label == "ask.other" and not _is_put_as_one(clause.text, language):
            continue
        parts = language.split_questions(clause.text)[:_MOST_QUESTIONS]
        for part in parts:
            yield _topic(clause.label if len(parts) == 1 else _label(part, language)), part, _places(part, clause)
    for clause in turn.labelled("give", "yes", "chat"):
        # "Seven thirty, and can somebody run me to work?"
        for part in language.split_questions(clause.text)[1:2]:
            if all(each.chance(*QUESTIONS) > 0.6 for each in language.tagger.tag(part, Asked.OPEN).clauses):
                yield _topic(_label(part, language)), part, _places(part, clause)


def _with_its_service(
    question: Question, turn: Tagged, places: range, language: Language, context: Context
) -> Question:
    if question.topic not in _ABOUT_A_SERVICE or not own_words(question.words, language, context):
        return question
    fit, named = language.matcher.services(turn, places, context.services), question.about.services
    if fit.unlisted > (0.7 if named else 0.5):
        return replace(question, unlisted=True)
    if named and not overrules(fit, named, context.services, question.words, language):
        return question
    if question.topic == context.last_topic != "services" and fit.chance < CERTAIN:
        return question  # "and how much for a corgi?" goes on with the service that was spoken of
    if (need := services_meeting(fit, context.services)) is None or (question.about.staff and need.is_a_guess):
        return replace(question, unlisted=question.topic == "services" and bool(context.services) and need is None)
    about = replace(question.about, services=need.services)
    # A price is a promise, so one that may be of another job is given as the nearest, and staff are asked too.
    chance = sum(each for at, each in fit.chances.items() if context.services[at].id in need.services)
    return replace(question, about=about, unlisted=chance < _ENOUGH_TO_QUOTE)


def _is_put_as_one(words: str, language: Language) -> bool:
    return words.endswith("?") or len(words.split()) > 2 * A_FEW_WORDS or language.asks(words)


def _places(part: str, clause: Clause) -> range:
    start = clause.start + clause.text[: clause.text.index(part)].count(" ")
    return range(start, start + len(part.split()))


def _topic(label: str) -> Topic:
    return cast(Topic, label.removeprefix("ask."))


def _label(text: str, language: Language) -> str:
    clauses = language.tagger.tag(text, Asked.OPEN).clauses
    return max(QUESTIONS, key=lambda label: sum(each.chance(label) * len(each.places) for each in clauses))
