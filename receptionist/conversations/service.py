"""The door through which every channel reaches the agent. Its methods block, so async code calls them in a thread."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Self

from sqlmodel import col, select

from receptionist.agent.context import context_for
from receptionist.agent.inputs import Input
from receptionist.agent.state import State
from receptionist.business import Business
from receptionist.conversations import apologies, inbound_texts
from receptionist.conversations.calls import Calls, call_by_id
from receptionist.conversations.recent_changes import Change
from receptionist.conversations.turns import (
    Turn,
    TurnTaker,
    as_text,
    get_conversation,
    latest_turn,
    new_conversation,
    state_for,
)
from receptionist.language import reader
from receptionist.language.meaning import Meaning
from receptionist.llm.interface import Client
from receptionist.store.database import Database
from receptionist.store.tables import Conversation, Customer, TurnRecord

_MOST_NAMES_TO_LEAN_ON = 5000


class Conversations:
    def __init__(
        self,
        database: Database,
        business: Callable[[], Business],
        texts_are_sent: bool,
        llm: Client | None = None,
    ) -> None:
        self.business = business
        self.calls = Calls(database)
        self._database = database
        self._turns = TurnTaker(database, business, texts_are_sent, llm)

    def with_model(self, llm: Client) -> Self:
        """The same conversations, with this model in place of the configured one."""
        other = copy(self)
        other._turns = replace(self._turns, model=llm)
        return other

    def start(
        self,
        channel: str,
        external_id: str | None = None,
        phone: str | None = None,
        vouched: bool = False,
        rehearsal: bool = False,
    ) -> Turn:
        """Open a conversation with the greeting. For an `external_id` that is known, its latest turn."""
        with self._database.write() as work:
            if external_id:
                work.lock(f"call:{external_id}")
                if known := call_by_id(work, external_id):
                    return latest_turn(work, known)
            conversation = new_conversation(work, self.business(), channel, phone, vouched, rehearsal)
            conversation.external_id = external_id
            turn = self._turns.open(work, conversation)
            work.commit()
            return turn

    def start_silently(self, channel: str, phone: str | None = None, rehearsal: bool = False) -> str:
        """Open a conversation in which the customer writes first. The greeting comes with the first reply."""
        with self._database.write() as work:
            conversation = new_conversation(work, self.business(), channel, phone, phone is not None, rehearsal)
            work.commit()
            return conversation.id

    def take_turn(self, conversation_id: str, did: Input, request_key: str) -> Turn:
        """A repeated `request_key` repeats the answer and changes nothing."""
        return self._turns.take(conversation_id, did, request_key)

    def understand(self, conversation_id: str, text: str) -> Meaning:
        """What our own reader makes of the words. It has no side effects, so it may run before the turn is over."""
        with self._database.read() as work:
            state = state_for(get_conversation(work, conversation_id))
        return reader.read(text, context_for(self.business(), state or State(), work.now, text))

    def warm(self) -> None:
        """Makes the reader ready for the business as it now stands."""
        with self._database.read() as work:
            business = self.business()
        for language in business.languages:
            reader.warm(context_for(business, State(language=language), work.now))

    def receive_text(self, phone: str, body: str, message_sid: str) -> str | None:
        """The reply to an inbound text, if there is to be one."""
        return inbound_texts.receive(self._turns, phone, body, message_sid)

    def change_made_by(self, key: str) -> Change[Turn] | None:
        """What a request that has failed, or a call's latest turn, did to the calendar. It does not block."""
        return self._turns.changes.find(key)

    def note_apology(self, conversation_id: str, did: Input, request_key: str, words: str) -> None:
        """The caller heard `words` in place of an answer. It does not block."""
        theirs = col(Conversation.id) == conversation_id
        apologies.note_in_the_background(self._database, apologies.Apology(theirs, request_key, as_text(did), words))

    def channel_of(self, conversation_id: str) -> str | None:
        with self._database.read() as work:
            return work.session.exec(select(Conversation.channel).where(Conversation.id == conversation_id)).first()

    def record_timing(self, conversation_id: str, turn_number: int, stages: dict[str, float]) -> None:
        with self._database.write() as work:
            if record := work.session.get(TurnRecord, (conversation_id, turn_number)):
                record.timing = stages
                work.commit()

    def vocabulary(self, language: str | None = None) -> tuple[str, ...]:
        """The business's own words, as hints for a recogniser."""
        business = self.business().speaking(language)
        services = (name for service in business.services for name in (service.name, *service.aliases))
        variants = dict.fromkeys(n for s in business.services for v in s.variants for n in (v.name, *v.aliases[:2]))
        return (*services, *variants, *(member.name for member in business.staff))

    def customer_names(self) -> list[str]:
        """Of the newest customers, for a recogniser on this machine to lean on."""
        newest = select(Customer.name).order_by(col(Customer.created_at).desc()).limit(_MOST_NAMES_TO_LEAN_ON)
        with self._database.read() as work:
            return list(work.session.exec(newest))
