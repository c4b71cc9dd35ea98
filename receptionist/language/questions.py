"""Which questions a turn holds, and which of the owner's answers or services each is about."""

from dataclasses import replace
from typing import cast

from receptionist.language.interface import Language
from receptionist.language.meaning import Asked, Context, Details, Meaning, Need, Question, Topic
from receptionist.language.model.tagger import QUESTIONS, Tagged
from receptionist.language.requests import need_in, related_answer

_MOST_QUESTIONS = 3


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
            earlier = tuple(service for each in meaning.all(Question) for service in each.about.services)
            unknown = language.unknown_words(language.plain(text))
            need = [each.text for each in turn.labelled("need")]
            describes_it = question.unlisted or (not earlier and len(unknown) > 1)
            found = (
                need_in([text, *need], language, context, is_a_name=len(unknown) < 2 and not need)
                if describes_it
                else Need(earlier)
            )
            if found.services and (question.unlisted or not found.is_a_guess):
                about = replace(question.about, services=found.services)
                question = replace(question, about=about, unlisted=found.is_a_guess)
        if question.faq is None and (question.topic == "other" or question.unlisted):
            reason = turn.text_of("story", "need")
            question = replace(question, related=related_answer([text, f"{reason} {text}".strip()], language, context))
        meaning = meaning.plus(question)
    return meaning


def _question_label(text: str, language: Language) -> str:
    clauses = language.tagger.tag(text, Asked.OPEN).clauses
    return max(QUESTIONS, key=lambda label: sum(each.chance(label) * (each.end - each.start) for each in clauses))
