"""Which questions a turn holds, and which of the owner's answers or services each is about."""

from dataclasses import replace
from typing import cast

from receptionist.language.interface import Language
from receptionist.language.meaning import Asked, Context, Details, Meaning, Need, Question, Topic
from receptionist.language.model.tagger import QUESTIONS, Tagged
from receptionist.language.requests import need_in

_MOST_QUESTIONS = 3
_IS_RELATED, _AHEAD_OF_THE_NEXT = 0.47, 0.15
_KEY_WORDS_OF_A_DIRECT_QUESTION = 2


def with_questions(meaning: Meaning, turn: Tagged, language: Language, context: Context) -> Meaning:
    asked = []
    surest = max((each.confidence for each in turn.labelled(*QUESTIONS)), default=0)
    for clause in (each for each in turn.labelled(*QUESTIONS) if each.confidence >= min(surest, 0.5)):
        parts = language.split_questions(clause.text)[:_MOST_QUESTIONS]
        labels = [clause.label] if len(parts) == 1 else [_question_label(part, language) for part in parts]
        asked += [(cast(Topic, label.removeprefix("ask.")), part) for label, part in zip(labels, parts, strict=True)]
    for clause in turn.labelled("give", "yes", "chat"):
        # "Seven thirty, and can somebody run me to work?"
        for part in language.split_questions(clause.text)[1:2]:
            if all(each.chance(*QUESTIONS) > 0.6 for each in language.tagger.tag(part, Asked.OPEN).clauses):
                asked.append((cast(Topic, _question_label(part, language).removeprefix("ask.")), part))
    if not asked and (topic := language.implied_topic(turn.text, turn.text_of("if"), meaning.details, context)):
        asked = [(topic, turn.text if topic == context.last_topic else "")]
        meaning = meaning.without(Details) if topic == context.last_topic else meaning
    for topic, text in asked[:_MOST_QUESTIONS]:
        question = language.read_question(topic, text, context)
        if question.topic in ("price", "duration") and not question.about.services:
            # "How much to get a cat fixed?", or "and how long does it take?"
            found = need_in([text], language, context) if question.unlisted else Need()
            earlier = [service for each in meaning.all(Question) for service in each.about.services]
            if services := found.services if question.unlisted else tuple(earlier):
                question = replace(
                    question, about=replace(question.about, services=services), unlisted=found.is_a_guess
                )
        if question.faq is None and (question.topic == "other" or question.unlisted):
            question = replace(question, related=_related_answer(question, turn, language, context))
        meaning = meaning.plus(question)
    return meaning


def _question_label(text: str, language: Language) -> str:
    clauses = language.tagger.tag(text, Asked.OPEN).clauses
    return max(QUESTIONS, key=lambda label: sum(each.chance(label) * (each.end - each.start) for each in clauses))


def _related_answer(question: Question, turn: Tagged, language: Language, context: Context) -> int | None:
    """The entry that a roundabout question is probably after. A direct one that missed is about something else."""
    model, words = language.sentences.get(), question.words
    with_its_reason = f"{turn.text_of('story', 'need')} {words}".strip()
    is_direct = len(language.unknown_words(language.plain(with_its_reason))) <= _KEY_WORDS_OF_A_DIRECT_QUESTION
    if model is None or not context.faq or (is_direct and len(with_its_reason.split()) < 8):
        return None
    said = [model.embed(each.lower()) for each in (words, with_its_reason)]
    likeness = [
        max(float(model.embed(text.lower()) @ each) for text in entry.ways_to_put_it for each in said)
        for entry in context.faq
    ]
    best, runner_up = sorted([*likeness, 0.0], reverse=True)[:2]
    number = likeness.index(best) if best >= _IS_RELATED + model.stricter_by else None
    if number is None or best - runner_up < _AHEAD_OF_THE_NEXT:
        return None
    return None if language.is_near_miss(words, context.faq, number, True) else number
