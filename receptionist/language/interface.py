"""What a language's folder gives the reader."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Literal

from receptionist.language.meaning import (
    Answer,
    Asked,
    Audience,
    ClassTalk,
    Context,
    Details,
    Meaning,
    Move,
    Question,
    Remark,
    Task,
    Topic,
    When,
)
from receptionist.language.model.known_pairs import KeyWords
from receptionist.language.model.matching import Matcher
from receptionist.language.model.sentences import SHARED_MODEL, LazyModel
from receptionist.language.model.tagger import Tagged, Tagger


@dataclass(frozen=True)
class Language:
    """Each function is described where English defines it, which `en/grammar.py` shows."""

    folder: Path
    tidy: Callable[[str], str]
    plain: Callable[[str], str]
    lift_waitlist: Callable[[str], tuple[Literal["join", "leave", "check", "refuse"] | None, str]]
    read_details: Callable[[Tagged, Context], tuple[Details, bool]]
    read_when: Callable[[str, Context], When]
    read_two_bookings: Callable[[Tagged, Context], tuple[Details, Details] | None]
    read_answer: Callable[[Tagged, Meaning, Context], Answer | None]
    read_question: Callable[[Topic, str, Context], Question]
    split_questions: Callable[[str], list[str]]
    implied_topic: Callable[[str, str, Details, Context], Topic | None]
    speaks_of_appointments: Callable[[str], bool]
    read_remarks: Callable[[str], frozenset[Remark]]
    named_task: Callable[[str], Task | None]
    names_a_thing: Callable[[str], bool]
    unknown_words: Callable[[str], list[str]]
    key_words: Callable[[str], frozenset[str]]
    verdict: re.Pattern[str]  # how an answer begins that is a yes or a no
    set_phrase: Callable[[str, Asked], Move | None]
    certain_moves: Callable[[str], list[Move]]
    points_at: Callable[[str], tuple[bool, bool]]
    names_an_emergency: Callable[[str], bool]
    find_phrase: Callable[[str, Sequence[str]], int | None]
    is_about_a_vehicle: Callable[[str], bool]
    speaks_of_people: Callable[[str], bool] = lambda _text: True
    lone_pleasantry: Callable[[str, Asked], Move | None] = lambda *_: None
    cannot_come: Callable[[str], bool] = lambda _text: False
    asks: Callable[[str], bool] = lambda _text: True
    asks_for_a_service: Callable[[str, Context], bool] = lambda *_: False
    names_a_warning_sign: Callable[[str], bool] = lambda _text: False
    is_about_an_animal: Callable[[str], bool] = lambda _text: False
    for_whom: Callable[[str], tuple[Audience, ...]] = lambda _text: ()
    audience_words: Mapping[Audience, frozenset[str]] = field(default_factory=dict)  # as in "Kids' cut"
    linking_words: frozenset[str] = frozenset()  # those that join such a word to the rest of a service's name
    danger_worth_asking: float = 0.14  # the chance of danger at which the caller is asked
    sentences: LazyModel = SHARED_MODEL
    kind_of_tagger: type[Tagger] = Tagger
    need_words: KeyWords | None = None
    read_class_talk: Callable[[str, Context], ClassTalk] | None = None

    @cached_property
    def tagger(self) -> Tagger:
        return self.kind_of_tagger(self.folder)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.folder, self.tagger, self.sentences, self.need_words)


@cache
def language_for(code: str) -> Language:
    language: Language = import_module(f"receptionist.language.{code}.grammar").LANGUAGE
    return language


@cache
def readable_languages() -> list[str]:
    return sorted(grammar.parent.name for grammar in Path(__file__).parent.glob("*/grammar.py"))
