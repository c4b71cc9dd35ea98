"""When a model is asked about a caller's words, and for how long. Always outside any transaction."""

import logging
import time
from datetime import datetime
from typing import Any

from receptionist.agent.hearing import Heard, context_for
from receptionist.agent.inputs import Said
from receptionist.agent.state import State
from receptionist.business import Business
from receptionist.conversations.guess import Guess, believable_part, request_for, with_guess
from receptionist.language.en.phrases import find_phrase
from receptionist.language.en.shifts import read_shift
from receptionist.language.en.waitlist_requests import read_waitlist_request
from receptionist.llm.interface import Client, ModelError, Request

log = logging.getLogger(__name__)

ON_CALL_SECONDS = 1.5
IN_WRITING_SECONDS = 6.0
SHORTEST_USEFUL_SECONDS = 0.4
# A guess counts as being understood, so a model that is always wrong would keep a caller from the keypad and a person.
MOST_GUESSES_IN_A_ROW = 3
# Their answers are personal, or are kept word for word, and a guess has no field for them.
_NOT_FOR_A_MODEL = ("name", "spell_name", "phone", "confirm_phone", "email", "reference", "message", "intake")


class SecondOpinion:
    """For one turn. However often that turn is tried again, the model is asked once, under one deadline."""

    def __init__(self, model: Client, said: Said, on_call: bool) -> None:
        self._model = model
        self._words = said.text
        self._on_call = on_call
        seconds = ON_CALL_SECONDS if on_call else IN_WRITING_SECONDS
        self._deadline = time.monotonic() + min(seconds, seconds if said.spare_seconds is None else said.spare_seconds)
        self._guess: Guess | None = None
        self._noted: dict[str, Any] = {}  # empty until the model has been asked
        self._rules_were_sure = False
        self._was_used = False

    def improve(self, heard: Heard, business: Business, state: State, now: datetime) -> Heard:
        self._rules_were_sure = not heard.meaning.unsure or heard.faq is not None
        self._was_used = False
        if self._rules_were_sure or not _is_for_a_model(self._words, business, state):
            return heard
        if not self._noted:
            self._ask(request_for(self._words, business, state, self._on_call))
        if self._guess is None:
            return heard
        guess = believable_part(self._guess, self._words, business)
        self._noted |= {name: value for name, value in guess.model_dump().items() if value not in (None, [])}
        better = with_guess(heard.meaning, guess, self._words, context_for(business, state, now))
        self._was_used = better is not None
        return better or heard

    def leave_trace(self, state: State, calls: list[dict[str, Any]]) -> None:
        """Count the guess, and show staff that a model was asked."""
        state.guesses = 0 if self._rules_were_sure else state.guesses + self._was_used
        if self._noted:
            result = "ok" if self._was_used else "not_used" if self._guess else "no_answer"
            calls.append({"tool": "ask_model", "arguments": self._noted, "result": result})

    def _ask(self, request: Request) -> None:
        began = time.monotonic()
        if self._deadline - began < SHORTEST_USEFUL_SECONDS:
            return
        self._noted["model"] = self._model.name
        try:
            parsed = self._model.complete(request, self._deadline - began).parsed
            self._guess = parsed if isinstance(parsed, Guess) else None
        except ModelError as error:
            self._noted["problem"] = str(error)
        except Exception as error:  # the rules can still answer; the message might quote the caller or a key
            log.error("Asking a model failed with %s", type(error).__name__)
            self._noted["problem"] = type(error).__name__
        self._noted["seconds"] = round(time.monotonic() - began, 2)


def _is_for_a_model(words: str, business: Business, state: State) -> bool:
    if state.asked in _NOT_FOR_A_MODEL or state.guesses >= MOST_GUESSES_IN_A_ROW or not any(map(str.isalpha, words)):
        return False
    # The dialogue reads these from the words themselves.
    is_urgent = any(find_phrase(words, urgent.phrases) is not None for urgent in business.urgent)
    return not (is_urgent or read_waitlist_request(words)[0] or read_shift(words))
