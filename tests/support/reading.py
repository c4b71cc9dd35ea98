"""A turn's acts side by side, so that a table of sentences can name the one value that it is about."""

from types import SimpleNamespace

from receptionist.language.meaning import Question
from receptionist.language.reader import read
from receptionist.language.rows import intent_of


def understand(text, context):
    meaning = read(text, context)
    question = meaning.one(Question)
    return SimpleNamespace(
        **vars(meaning.details) | {"cues": meaning.details.cues | meaning.moves},
        meaning=meaning,
        intent=intent_of(meaning),
        answer=meaning.answer,
        topic=question and question.topic,
        question=question and question.words,
        unfinished=meaning.unfinished,
    )
