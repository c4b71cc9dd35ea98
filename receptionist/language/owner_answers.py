"""Whether one of the owner's answers may be spoken, and how. A wrong answer is far worse than none."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from receptionist.language.interface import Language
from receptionist.language.meaning import Context, OwnerAnswer, Question
from receptionist.language.model.tagger import Tagged

_MAY_HELP, _MAY_HELP_ALL_THE_SAME, _ANSWERS, _BEYOND_DOUBT = 0.35, 0.5, 0.55, 0.85
_WORDS_TO_THE_VERB = 3  # "do you fix"
_NAME = re.compile(r"(?<=[\w,] )[A-ZÁÉÍÓÚÑ\d]\w+")


def with_its_answer(
    question: Question, turn: Tagged, places: Sequence[int], language: Language, context: Context
) -> Question:
    for number, entry in enumerate(context.faq):
        if language.plain(question.words) in map(language.plain, entry.wordings):
            return replace(question, faq=number)
    if question.topic != "other" and not own_words(question.words, language, context):
        return question  # the business's own facts cover all of it
    fit = language.matcher.answers(turn, places, context.faq)
    if fit.best is None or fit.chance < _MAY_HELP or is_near_miss(question.words, context.faq[fit.best], language):
        return question
    entry, keys = context.faq[fit.best], language.key_words(question.words)
    known, theirs = _vocabulary(entry, language), [*map(language.key_words, entry.wordings)]
    # A yes about dogs is no answer about cats, nor "No, only cats" an answer to "Do you see cats?".
    may_mislead = _gives_a_verdict(entry, language) and all(each - keys for each in theirs)
    has_a_rival = question.topic not in ("other", "services") and not question.unlisted  # the business's own facts
    if has_a_rival and question.about.services and not keys & known:
        return question
    is_doubtful = has_a_rival or not keys & known or (may_mislead and keys - known)
    if len(keys) == 2 and _is_another_kind(question.words, entry, keys - known, language):
        return question
    if may_mislead and keys - known and any(len(each) == len(keys) <= 2 for each in theirs):
        return replace(question, related=fit.best) if fit.chance >= _BEYOND_DOUBT else question
    if fit.chance < (_BEYOND_DOUBT if is_doubtful else _ANSWERS):
        return replace(question, related=fit.best) if keys & known or fit.chance >= _MAY_HELP_ALL_THE_SAME else question
    # "It is $69" says nothing of what is.
    names_its_subject = (keys | language.key_words(entry.answer)) & frozenset().union(*theirs)
    return replace(question, faq=fit.best, is_reworded=may_mislead or not names_its_subject)


def own_words(text: str, language: Language, context: Context) -> list[str]:
    """Those that are neither ordinary nor the name of a service or a person here. Without any, nothing is to match."""
    names = (language.plain(name) for each in (*context.services, *context.variants) for name in each.names)
    said = language.plain(text)
    known = " ".join((*filter(said.__contains__, names), *(name for each in context.staff for name in each.names)))
    return [word for word in language.unknown_words(said) if word.removesuffix("s") not in language.plain(known)]


def is_near_miss(words: str, entry: OwnerAnswer, language: Language) -> bool:
    """Medicare is as close to Medicaid as a paraphrase is, so the name that an entry asks about must have been said."""
    question, keys = entry.wordings[0], language.key_words(words)
    if any(keys == language.key_words(each) for each in entry.wordings):
        return False
    names = _NAME.findall(question)
    if not any(word.islower() and len(word) > 3 for word in question.split()) and not question.endswith("?"):
        names = [each for each in names if each.isupper()]  # a heading, such as "Cancellation Policy"
    is_unsaid = bool(language.key_words(" ".join(names)) - language.key_words(entry.answer) - keys)
    return is_unsaid and (bool(keys - _vocabulary(entry, language)) or _gives_a_verdict(entry, language))


def _is_another_kind(words: str, entry: OwnerAnswer, new: frozenset[str], language: Language) -> bool:
    """A loyalty card is very like a gift card, and has nothing to do with one."""
    asked = entry.wordings[0].split()
    past_its_verb = asked[_WORDS_TO_THE_VERB:] if len(asked) > _WORDS_TO_THE_VERB else asked
    ours, theirs = (pairwise(map(language.key_words, each)) for each in (words.split(), past_its_verb))
    things = {thing for kind, thing in theirs if kind and thing}
    return any(kind and kind <= new and thing in things for kind, thing in ours)


def _vocabulary(entry: OwnerAnswer, language: Language) -> frozenset[str]:
    return language.key_words(" ".join((*entry.wordings, entry.answer)))


def _gives_a_verdict(entry: OwnerAnswer, language: Language) -> bool:
    return bool(language.verdict.match(language.plain(entry.answer)))
