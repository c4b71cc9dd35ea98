"""Answers to the owner's own questions: given when asked, offered before they are asked, or disputed."""

import re
from itertools import takewhile

from receptionist.language.en.text import NUMBERS, phrases, plain, vocabulary
from receptionist.language.meaning import NOTHING_IN_HAND, Asked, Context
from receptionist.language.model.sentences import SHARED_MODEL
from receptionist.language.model.tagger import QUESTIONS, Tagged

_LONGEST_ANSWER = 500
_SHORT_ANSWER_WORDS, _WHOLE_ANSWER_WORDS = 6, 9
# Also keeps a word of consent out of the read-back.
_LEAD_IN = re.compile(r"^(?:(?:yes|yeah|yep|sure|ok|okay|so|well|oh|u+[mh]+|it'?s|it is)\b[,. ]*)+", re.IGNORECASE)
_TO_US = (
    "undo",
    "human",
    "repeat",
    "slower",
    "faster",
    "wait",
    "there",
    "restart",
    "abandon",
    "bot",
    "hello",
    "thanks",
    "bye",
)
_ASKS_WHAT_IS_WRONG = phrases(
    r"problem|wrong|symptoms?|reason|issue|trouble|fault|concern|describe|brings you|going on"
)
# What an offered fact may be like, and the words by which a question asks for that kind.
_KINDS = {
    "a 2015 toyota corolla car, a ford pickup truck": phrases(r"make|model|vehicle|car"),
    "a labrador, poodle or terrier dog breed": phrases(r"breed"),
    "aetna or blue cross health insurance plan": phrases(r"insur\w+"),
    "12 high street, a home address": phrases(r"address"),
}
_IS_OF_A_KIND = 0.3
_TAKES_NO_FACTS = (Asked.INTAKE, Asked.MESSAGE, Asked.ADDRESS, Asked.POSTCODE, Asked.SPELL_NAME, Asked.EMAIL)


def read_intake(turn: Tagged, context: Context) -> tuple[tuple[str, str], ...]:
    if context.asked == Asked.INTAKE and (question := context.open_intake):
        answer = "" if question.yes_no else _answer(turn)
        return ((question.label, answer),) if answer else ()
    is_opening = context.asked in NOTHING_IN_HAND or context.asked == Asked.SERVICE
    questions = [question for question in context.intake if not question.yes_no]
    if not questions or context.asked in _TAKES_NO_FACTS or (context.asked == Asked.CONFIRM and turn.labelled("yes")):
        return ()
    need = turn.text_of("need") if is_opening else ""
    offered = [(_ASKS_WHAT_IS_WRONG, need)] if len(need.split()) > _SHORT_ANSWER_WORDS else []
    if (facts := turn.marked("answer")) and (model := SHARED_MODEL.get()):
        for fact in facts:
            likeness, kind = max((float(model.embed(kind) @ model.embed(fact)), kind) for kind in _KINDS)
            offered += [(_KINDS[kind], _with_its_number(fact, turn))] if likeness > _IS_OF_A_KIND else []
    answers = {}
    for question in questions:
        asking = plain(f"{question.label} {question.ask}")
        kinds = [_ASKS_WHAT_IS_WRONG] if _ASKS_WHAT_IS_WRONG.search(asking) else [*_KINDS.values()]
        if fitting := [text for kind, text in offered if kind in kinds and kind.search(asking)]:
            answers[question.label] = _tidied(fitting[0])
    return tuple(answers.items())


def _with_its_number(fact: str, turn: Tagged) -> str:
    """The model may leave the house number or the year out of what it marks."""
    before = turn.text.partition(fact)[0].split()
    numbers = takewhile(lambda word: word.isdigit() or word.lower() in NUMBERS, reversed(before))
    return " ".join([*reversed(list(numbers)), fact])


def read_disputed(turn: Tagged, context: Context) -> tuple[str, ...]:
    """ "The address is wrong" has that question asked again."""
    if context.asked != Asked.WHAT_TO_CHANGE and not (context.asked == Asked.CONFIRM and turn.labelled("no", "fix")):
        return ()
    said = {word for word in plain(turn.text).split() if len(word) > 2} - vocabulary("the what your time name wrong")
    said |= (
        {"year"}
        if re.search(r"\b(?:20\d\d|twenty \w+teen)\b", plain(turn.text)) and not turn.marked("answer")
        else set()
    )
    parts = {"year", "model", "breed", "street"}
    return tuple(
        each.label
        for each in context.intake
        if said & {*plain(each.label).split(), *parts & set(plain(each.ask).split())}
    )


def _answer(turn: Tagged) -> str:
    whole = " ".join(each.text for each in turn.clauses if each.label not in (*QUESTIONS, *_TO_US, "chat", "fix"))
    if not whole and not turn.text.endswith("?") and all(each.confidence < 0.7 for each in turn.clauses):
        whole = turn.text
    marked = [at for at, value in enumerate(turn.values) if value == "answer"]
    if marked and len(whole.split()) > _WHOLE_ANSWER_WORDS:
        return _tidied(" ".join(turn.words[marked[0] : marked[-1] + 1]))
    return "" if turn.labelled(*QUESTIONS) and not marked and len(whole.split()) < 2 else _tidied(whole)


def _tidied(answer: str) -> str:
    return (_LEAD_IN.sub("", answer) or answer).rstrip(".,")[:_LONGEST_ANSWER]
