"""The door through which every channel reaches the agent. Its methods block, so async code calls them in a thread."""

from collections.abc import Callable, Collection
from copy import copy
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Self

from sqlalchemy import bindparam
from sqlmodel import col, select

from receptionist.agent.context import context_for
from receptionist.agent.inputs import Input, Said
from receptionist.agent.state import State
from receptionist.business import Business
from receptionist.conversations import apologies, replies, texts
from receptionist.conversations.turn import Turn
from receptionist.conversations.turns import TurnTaker, as_text, get_conversation, latest_turn, state_for
from receptionist.language import reader
from receptionist.language.meaning import Meaning
from receptionist.llm.interface import Client
from receptionist.store import people, tokens
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.tables import Conversation, Customer, TurnRecord

_MOST_NAMES_TO_LEAN_ON = 5000
_STREAM_TOKEN_LIFETIME = timedelta(minutes=1)
# Built once, since every webhook of a call begins with it.
_LATEST_OF_CALL = select(TurnRecord.reply, Conversation.started_at).where(
    Conversation.external_id == bindparam("external_id"),
    TurnRecord.conversation_id == Conversation.id,
    TurnRecord.number == Conversation.revision,
)
_OF_CALL = select(Conversation).where(Conversation.external_id == bindparam("external_id"))


class Conversations:
    def __init__(
        self,
        database: Database,
        business: Callable[[], Business],
        texts_are_sent: bool,
        llm: Client | None = None,
    ) -> None:
        self.business = business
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
                if known := _by_external_id(work, external_id):
                    return latest_turn(work, known)
            conversation = self._new(work, channel, phone, vouched, rehearsal)
            conversation.external_id = external_id
            turn = self._turns.open(work, conversation)
            work.commit()
            return turn

    def start_silently(self, channel: str, phone: str | None = None, rehearsal: bool = False) -> str:
        """Open a conversation in which the customer writes first. The greeting comes with the first reply."""
        with self._database.write() as work:
            conversation = self._new(work, channel, phone, phone is not None, rehearsal)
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
        business = self.business()
        heard = texts.hear(self._database, business, phone, body)
        with self._database.write() as work:
            work.lock(f"texting:{phone}")
            if (earlier := texts.earlier_reply(work, phone, message_sid)) is not None:
                return earlier
            if texts.needs_no_reply(work, phone, heard, message_sid) or not texts.may_reply(
                work, business, phone, heard
            ):
                work.commit()
                return None
            conversation = texts.conversation_with(work, phone) or self._new(work, "sms", phone, vouched=True)
            routed = replies.route(work, self._turns, conversation, heard, message_sid)
            work.commit()
        return (self.take_turn(conversation.id, routed, message_sid) if isinstance(routed, Said) else routed).text

    def note_apology(self, conversation_id: str, did: Input, request_key: str, words: str) -> None:
        """The caller heard `words` in place of an answer. It does not block."""
        theirs = col(Conversation.id) == conversation_id
        apologies.note_in_the_background(self._database, apologies.Apology(theirs, request_key, as_text(did), words))

    def find(self, external_id: str) -> Turn | None:
        found = self.find_with_start(external_id)
        return found[0] if found else None

    def find_with_start(self, external_id: str) -> tuple[Turn, datetime] | None:
        """A call's latest turn, and when the call began."""
        with self._database.read() as work:
            row = work.session.connection().execute(_LATEST_OF_CALL, {"external_id": external_id}).first()
        return (replace(Turn(**row.reply), parts=tuple(row.reply["parts"])), row.started_at) if row else None

    def ended_among(self, external_ids: Collection[str]) -> list[str]:
        """The calls that are over, or in the hands of staff."""
        is_over = col(Conversation.ended_at).is_not(None) | col(Conversation.state)["with_staff"].as_boolean()
        ended = select(Conversation.external_id).where(col(Conversation.external_id).in_(external_ids), is_over)
        with self._database.read() as work:
            return [external_id for external_id in work.session.exec(ended) if external_id]

    def channel_of(self, conversation_id: str) -> str | None:
        with self._database.read() as work:
            return work.session.exec(select(Conversation.channel).where(Conversation.id == conversation_id)).first()

    def transcript(self, external_id: str) -> tuple[Conversation, list[TurnRecord]] | None:
        with self._database.read() as work:
            conversation = _by_external_id(work, external_id)
            if conversation is None:
                return None
            turns = select(TurnRecord).where(TurnRecord.conversation_id == conversation.id)
            return conversation, list(work.session.exec(turns.order_by(col(TurnRecord.number))))

    def record_timing(self, conversation_id: str, turn_number: int, stages: dict[str, float]) -> None:
        with self._database.write() as work:
            if record := work.session.get(TurnRecord, (conversation_id, turn_number)):
                record.timing = stages
                work.commit()

    def never_began(self, turn: Turn) -> bool:
        """Whether a stream died before it could answer the caller's words. Such an answer is timed as it begins."""
        with self._database.read() as work:
            record = work.session.get_one(TurnRecord, (turn.conversation_id, turn.number))
        return bool(record.caller_text) and not record.caller_text.startswith("(pressed") and not record.timing

    def note_transfer_accepted(self, conversation_id: str) -> None:
        with self._database.write() as work:
            work.lock(f"conversation:{conversation_id}")
            conversation = get_conversation(work, conversation_id)
            conversation.outcome = conversation.outcome if conversation.outcome in _CHANGES else "transferred"
            conversation.state = conversation.state | {
                "task": None,
                "outcome": conversation.outcome,
                "with_staff": True,
            }
            work.commit()

    def transfer_accepted(self, conversation_id: str) -> bool:
        with self._database.read() as work:
            return bool(get_conversation(work, conversation_id).state.get("with_staff"))

    def issue_stream_token(self, call_sid: str) -> str:
        with self._database.write() as work:
            token = tokens.issue(work, "stream", call_sid, _STREAM_TOKEN_LIFETIME)
            work.commit()
            return token

    def redeem_stream_token(self, token: str, call_sid: str) -> bool:
        with self._database.write() as work:
            redeemed = tokens.redeem(work, "stream", call_sid, token)
            work.commit()
            return redeemed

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

    def _new(
        self, work: UnitOfWork, channel: str, phone: str | None, vouched: bool, rehearsal: bool = False
    ) -> Conversation:
        conversation = Conversation(
            channel=channel,
            phone=phone,
            vouched=vouched,
            rehearsal=rehearsal,
            after_hours=not self.business().rules.is_open(work.now),
            started_at=work.now,
            updated_at=work.now,
        )
        if len((business := self.business()).languages) > 1:
            conversation.state = {"language": people.language_on(work, business, phone)}
        work.session.add(conversation)
        return conversation


_CHANGES = ("booked", "requested", "moved", "cancelled")


def _by_external_id(work: UnitOfWork, external_id: str) -> Conversation | None:
    return work.session.exec(_OF_CALL, params={"external_id": external_id}).first()
