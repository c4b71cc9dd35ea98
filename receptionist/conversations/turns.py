"""Taking a turn: understand with no side effects, then decide, save and commit as one."""

import logging
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal
from weakref import WeakValueDictionary

from pydantic import ValidationError
from sqlalchemy import and_, bindparam
from sqlmodel import col, select

from receptionist.agent import dialogue, languages
from receptionist.agent.context import context_for
from receptionist.agent.inputs import HungUp, Input, Pressed, Said
from receptionist.agent.reply import Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import State
from receptionist.agent.wording import Renderer
from receptionist.business import Business
from receptionist.conversations.hosted_reader import HostedReader
from receptionist.conversations.recent_changes import RecentChanges
from receptionist.language.meaning import Meaning
from receptionist.language.reader import read
from receptionist.llm.interface import Client
from receptionist.monitoring.logs import InConversation
from receptionist.monitoring.tracing import Span, turn_span
from receptionist.notifications.wording import in_fewest_segments
from receptionist.store import customers
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.tables import Conversation, TurnRecord
from receptionist.tools.card_numbers import MASK, without_cards
from receptionist.tools.context import Actor, ToolContext

log = logging.getLogger(__name__)

MAX_TEXT_LENGTH = 2000
_UNSTORABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff]")

# A conversation, with the reply that this request has already had. Built once, since every turn begins with it.
_SAME_REQUEST = and_(
    col(TurnRecord.conversation_id) == Conversation.id, col(TurnRecord.request_key) == bindparam("key")
)
_WITH_EARLIER_REPLY = (
    select(Conversation, TurnRecord.reply)
    .outerjoin(TurnRecord, _SAME_REQUEST)
    .where(Conversation.id == bindparam("id"))
)


@dataclass(frozen=True)
class Turn:
    conversation_id: str
    number: int  # counts up from 0, the greeting
    parts: tuple[str, ...]  # a sentence or two each; on a call, numbers are already spelled out
    asked: str
    follow: Literal["listen", "transfer", "hang_up"] = "listen"
    facts_parts: int = 0  # at a read-back, how many parts must be heard before a yes counts
    transfer_to: str | None = None
    keypad_digits: int = 1  # the most keys that an answer can have; # ends a longer one early
    pace: Literal["normal", "slow"] = "normal"
    patient: bool = False  # the caller asked for a moment, or is leaving a message: allow long silences
    wrote: bool = False  # this turn changed the calendar, so the caller must get to hear it
    language: str = "en"  # of the parts, and of the answer that is expected
    offers: dict[str, str] = field(default_factory=dict, hash=False)  # on a call, each other language's, in its words

    @property
    def text(self) -> str:
        return " ".join(self.parts).replace(" \n", "\n").replace("\n ", "\n")

    @property
    def ended(self) -> bool:
        return self.follow == "hang_up"


class UnknownConversation(LookupError):
    pass


class _RequestsUnderWay:
    """A repeat that arrives while its original waits for a model queues behind it, and so asks nothing itself."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[tuple[str, str], threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()

    def lock(self, conversation_id: str, request_key: str) -> threading.Lock:
        with self._guard:
            return self._locks.setdefault((conversation_id, request_key), threading.Lock())


@dataclass(frozen=True)
class TurnTaker:
    database: Database
    business: Callable[[], Business]
    texts_are_sent: bool
    model: Client | None = None
    under_way: _RequestsUnderWay = field(default_factory=_RequestsUnderWay)
    changes: RecentChanges[Turn] = field(default_factory=RecentChanges)

    def open(self, work: UnitOfWork, conversation: Conversation) -> Turn:
        scene = self._scene(work, conversation, self.business(), state_for(conversation) or State())
        return _save(scene, conversation, dialogue.open_conversation(scene), 0, "greeting", "")

    def take(self, conversation_id: str, did: Input, request_key: str) -> Turn:
        if isinstance(did, Said | HungUp):
            did = replace(did, text=_storable(did.text))
        elif isinstance(did, Pressed) and MASK in without_cards(did.digits):
            did = Said(MASK, did.heard)
        with (
            self.under_way.lock(conversation_id, request_key),
            InConversation(conversation_id),
            turn_span("turn") as span,
        ):
            return _reported(self._take(conversation_id, did, request_key, span), type(did).__name__, span)

    def _take(self, conversation_id: str, did: Input, request_key: str, span: Span) -> Turn:
        hosted: HostedReader | None = None
        while True:
            business = self.business()
            with self.database.read() as work:
                found = work.session.exec(
                    _WITH_EARLIER_REPLY, params={"id": conversation_id, "key": request_key}
                ).first()
                if found is None:
                    raise UnknownConversation(conversation_id)
                seen, earlier_reply = found
                if repeated := _repeated(work, seen, did, earlier_reply):
                    return repeated
                did = _without_the_rest_of_a_card(work, seen, did)
            span.given(partial(as_text, did))
            state = state_for(seen, did)
            words = did.text if isinstance(did, Said | HungUp) else ""
            if self.model and words and isinstance(did, Said):  # its deadline counts our own reader's time too
                hosted = hosted or HostedReader(self.model, did, on_call=seen.channel == "voice")
            context = context_for(business, state or State(), work.now, words)
            heard = read(words, context) if words else Meaning()
            if hosted:
                heard = hosted.improve(heard, business.speaking(context.language), state or State(), context)
            with self.database.write() as work:
                work.lock(f"conversation:{conversation_id}")
                conversation = get_conversation(work, conversation_id)
                if conversation.revision != seen.revision:
                    continue  # another turn got in first, so these words may now mean something else
                scene = self._scene(work, conversation, business, state or State())
                if state is None:
                    scene.say("lost_track")
                if _goes_on(conversation, did):
                    _strike_from_transcript(work, conversation)
                before = scene.state.model_dump(mode="json")
                languages.change_to(scene, context.language)
                if hosted:
                    hosted.leave_trace(scene.state, scene.tools.calls)
                reply = dialogue.respond(scene, did, heard)
                number = conversation.revision + 1  # read before any change, or reloading the row would write it twice
                # A turn that changed something cannot be wound back.
                conversation.earlier_state = {} if work.events else before
                turn = _save(scene, conversation, reply, number, request_key, as_text(did))
                self.changes.note(work, turn if turn.wrote else None, request_key, conversation.external_id)
                work.commit()
                return turn

    def take_aside(
        self, work: UnitOfWork, conversation: Conversation, words: str, key: str, respond: Callable[[Scene], Reply]
    ) -> Turn:
        """A turn that is answered outside the dialogue. The caller holds the conversation's lock, and commits."""
        scene = self._scene(work, conversation, self.business(), state_for(conversation) or State())
        conversation.earlier_state, words = {}, _storable(words)
        if len(scene.business.languages) > 1:
            languages.change_to(scene, context_for(scene.tools.business, scene.state, work.now, words).language)
            scene.phrases.clear()
        with InConversation(conversation.id), turn_span("turn") as span:
            span.given(lambda: words)
            turn = _save(scene, conversation, respond(scene), conversation.revision + 1, key, words)
            self.changes.note(work, turn if turn.wrote else None, key, conversation.external_id)
            return _reported(turn, "Said", span)

    def _scene(self, work: UnitOfWork, conversation: Conversation, business: Business, state: State) -> Scene:
        actor = Actor(
            "caller",
            conversation.channel,
            phone=conversation.phone,
            vouched=conversation.vouched,
            conversation_id=conversation.id,
            unlocked=frozenset(state.caller.unlocked),
            rehearsal=conversation.rehearsal,
        )
        return Scene(ToolContext(work, business, actor), state, conversation.channel, self.texts_are_sent)


def new_conversation(
    work: UnitOfWork, business: Business, channel: str, phone: str | None, vouched: bool, rehearsal: bool = False
) -> Conversation:
    conversation = Conversation(
        channel=channel,
        phone=phone,
        vouched=vouched,
        rehearsal=rehearsal,
        after_hours=not business.rules.is_open(work.now),
        started_at=work.now,
        updated_at=work.now,
    )
    if len(business.languages) > 1:
        conversation.state = {"language": customers.language_on(work, business, phone)}
    work.session.add(conversation)
    return conversation


def get_conversation(work: UnitOfWork, conversation_id: str) -> Conversation:
    conversation = work.session.get(Conversation, conversation_id)
    if conversation is None:
        raise UnknownConversation(conversation_id)
    return conversation


def state_for(conversation: Conversation, did: Input | None = None) -> State | None:
    """None when what is stored cannot be read."""
    try:
        return State.model_validate(conversation.earlier_state if _goes_on(conversation, did) else conversation.state)
    except ValidationError:
        return None


def latest_turn(work: UnitOfWork, conversation: Conversation) -> Turn:
    return turn_of(work.session.get_one(TurnRecord, (conversation.id, conversation.revision)).reply)


def _storable(text: str) -> str:
    return without_cards(_UNSTORABLE.sub(" ", text[:MAX_TEXT_LENGTH]))


def _without_the_rest_of_a_card(work: UnitOfWork, conversation: Conversation, did: Input) -> Input:
    """People read a card out four digits at a time, and a pause ends their turn."""
    if not isinstance(did, Said | HungUp) or (masked := without_cards(did.text, goes_on=True)) == did.text:
        return did
    last = work.session.get(TurnRecord, (conversation.id, conversation.revision))
    if last is None or MASK not in last.caller_text or last.reply["asked"] in ("phone", "reference"):
        return did
    return replace(did, text=masked)


def _reported(turn: Turn, heard: str, span: Span) -> Turn:
    span.note(turn=turn.number, heard=heard, asked=turn.asked, follow=turn.follow, wrote=turn.wrote)
    span.answered(lambda: turn.text)
    level = logging.DEBUG if turn.follow == "listen" and not turn.wrote else logging.INFO
    change = ", changed the calendar" if turn.wrote else ""
    log.log(level, "Turn %s: %s%s, asked %s, then %s", turn.number, heard, change, turn.asked, turn.follow)
    return turn


def _goes_on(conversation: Conversation, did: Input | None) -> bool:
    return isinstance(did, Said) and did.continues and bool(conversation.earlier_state)


def _strike_from_transcript(work: UnitOfWork, conversation: Conversation) -> None:
    """The next turn holds both halves of what was said, and our answer to the first half was cut off."""
    record = work.session.get_one(TurnRecord, (conversation.id, conversation.revision))
    record.caller_text = record.reply_text = ""


def _repeated(
    work: UnitOfWork, conversation: Conversation, did: Input, earlier: Mapping[str, Any] | None
) -> Turn | None:
    if earlier:
        return turn_of(earlier)
    # A chat can be taken up again after its goodbye, and so can a call on which we said ours too soon.
    is_over = conversation.ended_at and (conversation.channel == "voice" or isinstance(did, HungUp))
    return latest_turn(work, conversation) if is_over and not (isinstance(did, Said) and did.continues) else None


def _save(
    scene: Scene, conversation: Conversation, reply: Reply, number: int, request_key: str, caller_text: str
) -> Turn:
    work, state = scene.tools.work, scene.state
    variant = number + int(conversation.id[:2], 16) * (number > 0)
    for_caller = Renderer(
        "spoken" if scene.on_call else "written", scene.business.country, variant, scene.business.language
    )
    for_staff = replace(for_caller, style="transcript") if scene.on_call else for_caller
    offers = {
        language: replace(for_caller, language=language).render(phrase("offer_language", key=key))
        for key, language in languages.others_by_key(scene).items()
        if (scene.on_call or number == 0) and languages.are_offered(scene, reply)
    }
    parts = tuple(map(for_caller.render, reply.phrases))
    parts = tuple(map(scene.business.voice.aloud, parts)) if scene.on_call else (*parts, *offers.values())
    whole, spare_accents = " ".join(parts), for_caller.phrasing.spare_accents
    if scene.channel == "sms" and in_fewest_segments(whole, spare_accents) != whole:
        parts = tuple(part.translate(spare_accents) for part in parts)
    for_transcript = (
        (*map(for_staff.render, reply.phrases), *(offers.values() if number == 0 else ())) if scene.on_call else parts
    )
    turn = Turn(
        conversation_id=conversation.id,
        number=number,
        parts=parts,
        asked=reply.asked,
        follow=reply.follow,
        facts_parts=reply.facts,
        transfer_to=reply.transfer_to,
        keypad_digits=reply.keypad_digits,
        pace="slow" if state.slow else "normal",
        patient=reply.patient,
        wrote=scene.wrote,
        language=scene.business.language,
        offers=offers if scene.on_call else {},
    )
    conversation.state, conversation.revision = state.model_dump(mode="json"), number
    conversation.outcome, conversation.updated_at = state.outcome, work.now
    conversation.ended_at = work.now if turn.ended else None
    if conversation in work.session.new:
        work.session.flush()  # a turn's row refers to it
    work.session.add(
        TurnRecord(
            conversation_id=conversation.id,
            number=number,
            request_key=request_key,
            caller_text=caller_text,
            reply_text=replace(turn, parts=for_transcript).text,
            reply=dict(vars(turn)),
            tool_calls=scene.tools.calls,
            created_at=work.now,
        )
    )
    return turn


def turn_of(reply: Mapping[str, Any]) -> Turn:
    return replace(Turn(**reply), parts=tuple(reply["parts"]))


def as_text(did: Input) -> str:
    if isinstance(did, Pressed):
        return f"(pressed {_UNSTORABLE.sub('', did.digits[:32])})"
    return did.text if isinstance(did, Said | HungUp) else ""
