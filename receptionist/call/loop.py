"""Carries out what the floor asks for, and tells it what happens. No decision about turn-taking is made here."""

import asyncio
import logging
import time
import uuid
from collections.abc import Coroutine
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from receptionist.agent.inputs import HungUp, Input
from receptionist.business.parts import ENGLISH
from receptionist.call import events
from receptionist.call.floor import Floor, Phrases
from receptionist.call.hints import NamesBySound, by_sound, hint_for
from receptionist.call.patience import DatabaseDown, Patience
from receptionist.call.transport import Audio, Closed, Transport
from receptionist.call.tuning import Tuning
from receptionist.conversations import apologies
from receptionist.conversations.recent_changes import Change
from receptionist.conversations.turns import Turn
from receptionist.language.meaning import Asked, Meaning
from receptionist.language.model.endings import odds_of_more
from receptionist.language.phrasing import Words
from receptionist.monitoring import metrics
from receptionist.monitoring.logs import InConversation, log_failure
from receptionist.speech import Speech
from receptionist.speech.codec import softened
from receptionist.speech.engines import Hint, Transcript
from receptionist.speech.pool import Job, Priority

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.05
_JITTER_SECONDS = 0.2  # a shorter gap between frames is the network, not silence
_SEND_DEADLINE_SECONDS = 10


class Dialogue(Protocol):
    """What a call needs of `Conversations`. Every method may block."""

    def take_turn(self, conversation_id: str, input: Input, request_key: str, /) -> Turn: ...

    def understand(self, conversation_id: str, text: str, /) -> Meaning: ...

    def record_timing(self, conversation_id: str, turn_number: int, stages: dict[str, float], /) -> None: ...

    def change_made_by(self, request_key: str, /) -> Change[Turn] | None: ...

    def note_apology(self, conversation_id: str, did: Input, request_key: str, words: str, /) -> None: ...

    def vocabulary(self, language: str, /) -> tuple[str, ...]: ...

    def customer_names(self) -> list[str]: ...


async def run_call(
    transport: Transport,
    first_turn: Turn,
    conversations: Dialogue,
    speech: Speech,
    tuning: Tuning | None = None,
    patience: Patience | None = None,
) -> bool:
    """Talk until our last words have been played or the line closes. A turn under way is committed first.

    It also ends, with the turn unsaid, at one in a language that `speech` has no voice for.
    Tells whether it ended in an apology because the database is down.
    """
    if speech.speaking(first_turn.language) is None:
        return False
    call = _Call(transport, first_turn, conversations, speech, tuning or Tuning(), patience or Patience())
    with InConversation(first_turn.conversation_id), metrics.LIVE_STREAMS.track_inprogress():
        await call.run()
    return call.lost_the_database


class _Call:
    def __init__(
        self,
        transport: Transport,
        first_turn: Turn,
        conversations: Dialogue,
        speech: Speech,
        tuning: Tuning,
        patience: Patience,
    ) -> None:
        self.lost_the_database = False
        self._patience = patience
        self._transport = transport
        self._conversations = conversations
        self._all_speech = speech
        self._language = first_turn.language
        self._speech = speech.speaking(self._language) or speech
        self._id = first_turn.conversation_id
        self._floor = Floor(first_turn, _phrases_in(self._language), tuning)
        self._commit_deadline_seconds = 0.95 * tuning.turn_deadline_seconds  # before the floor gives up
        self._events: asyncio.Queue[events.Event] = asyncio.Queue()
        self._tasks: set[asyncio.Task[None]] = set()  # cancelled when the call ends
        self._writes: set[asyncio.Task[None]] = set()  # waited for
        self._synthesis: asyncio.Task[None] | None = None
        self._recognitions: dict[int, Job[Transcript]] = {}
        self._draft = (b"", "")  # the latest audio to be recognised, and its words
        self._customer_names: NamesBySound | None = None
        self._vocabulary: tuple[str, ...] = ()
        self._time_counted_until = time.monotonic()
        self._recognition_seconds = 0.0
        self._stages: dict[str, float] = {}
        self._answered_at = 0.0

    async def run(self) -> None:
        for work in (self._receive(), self._tick(), self._load_vocabulary()):
            _spawn(work, self._tasks)
        try:
            actions = self._floor.start()
            while await self._perform_all(actions):
                actions = self._floor.handle(await self._events.get())
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            if self._writes:
                await asyncio.wait(self._writes, timeout=self._commit_deadline_seconds)

    async def _perform_all(self, actions: list[events.Action]) -> bool:
        """Whether the call goes on."""
        try:
            for action in actions:
                async with asyncio.timeout(_SEND_DEADLINE_SECONDS):
                    await self._perform(action)
        except TimeoutError:
            log.warning("The line stopped taking audio")
            return False
        return events.Finish() not in actions

    async def _perform(self, action: events.Action) -> None:
        match action:
            case events.Play(mulaw):
                await self._transport.play(mulaw)
            case events.Mark(name):
                await self._transport.mark(name)
            case events.Clear():
                await self._transport.clear()
            case events.Recognise(number, mulaw, asked):
                job = self._recognise(mulaw, asked)
                job.future.add_done_callback(partial(self._keep_as_draft, mulaw))
                self._recognitions[number] = job
                _spawn(self._await_transcript(number), self._tasks)
            case events.Draft(mulaw, asked):
                if draft := self._speech.draft(mulaw, self._hint(mulaw, asked), self._id):
                    draft.future.add_done_callback(partial(self._keep_as_draft, mulaw))
            case events.Acknowledge():
                if ready := self._ready_audio("acknowledging"):
                    await self._transport.play(ready)
            case events.Nod(number):
                if ready := self._ready_audio("listening", number):
                    await self._transport.play(softened(ready))
            case events.Hurry(number) if number in self._recognitions:
                self._recognitions[number].priority = Priority.WAITED_FOR
            case events.Abandon(number) if number in self._recognitions:
                self._recognitions[number].future.cancel()
            case events.Understand(text, asked):
                _spawn(self._understand(text, asked), self._tasks)
            case events.TakeTurn():
                _spawn(self._take_turn(action), self._writes)
            case events.Synthesise():
                if self._synthesis:
                    self._synthesis.cancel()
                self._synthesis = _spawn(self._synthesise(action), self._tasks)
            case events.ReplyBegan(turn_number) if self._stages:
                stages, self._stages = self._stages | {"voice": time.monotonic() - self._answered_at}, {}
                stages["reply"] = stages["end_of_turn"] + stages["agent"] + stages["voice"]
                metrics.note_reply("stream", stages)
                _spawn(self._record_timing(turn_number, stages), self._writes)

    def _ready_audio(self, key: str, variant: int = 0) -> bytes | None:
        """Of a fixed phrase that would be out of place a moment later."""
        audio = self._speech.synthesise(_say(self._language, key, variant), "normal", self._id, Priority.AHEAD)
        return audio.result() if audio.done() and not audio.exception() else None

    def _recognise(self, mulaw: bytes, asked: str) -> Job[Transcript]:
        hint = self._hint(mulaw, asked)
        if asked == Asked.OPEN and self._all_speech.others:
            return self._all_speech.recognise_any(mulaw, hint, self._language, self._id, Priority.AHEAD)
        return self._speech.recognise(mulaw, hint, self._id, Priority.AHEAD)

    def _hint(self, mulaw: bytes, asked: str) -> Hint:
        drafted, words = self._draft
        hint = hint_for(asked, self._vocabulary, self._customer_names)
        if self._language != ENGLISH and hint.vocabulary != self._vocabulary:  # the other hints are English
            return Hint()
        return replace(hint, draft=words) if mulaw.startswith(drafted) else hint

    def _keep_as_draft(self, mulaw: bytes, done: Future[Transcript]) -> None:
        if not done.cancelled() and not done.exception():
            self._draft = (mulaw, done.result().text)

    async def _receive(self) -> None:
        detector = self._speech.new_detector()
        try:
            while not isinstance(received := await self._transport.receive(), Closed):
                if not isinstance(received, Audio):
                    self._events.put_nowait(received)
                    continue
                self._time_counted_until = time.monotonic()
                for frame in detector.feed(received.mulaw):
                    self._events.put_nowait(frame)
                    await asyncio.sleep(0)  # a flood of audio must not starve other calls
        except Exception as error:
            log_failure("Receiving", error)
            received = Closed()
        self._events.put_nowait(received)

    async def _tick(self) -> None:
        ticked_until = None
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            gap = time.monotonic() - self._time_counted_until
            if gap >= _JITTER_SECONDS or ticked_until == self._time_counted_until:
                ticked_until = self._time_counted_until = self._time_counted_until + gap
                self._events.put_nowait(events.Tick(gap))

    async def _load_vocabulary(self) -> None:
        try:
            self._vocabulary = await asyncio.to_thread(self._conversations.vocabulary, self._language)
        except Exception as error:
            log_failure("Loading the vocabulary", error)

    async def _load_customer_names(self) -> None:
        try:
            self._customer_names = await asyncio.to_thread(lambda: by_sound(self._conversations.customer_names()))
        except Exception as error:
            log_failure("Loading customers' names", error)

    async def _await_transcript(self, number: int) -> None:
        started = time.monotonic()
        try:
            transcript = await asyncio.wrap_future(self._recognitions[number].future)
        except Exception as error:
            log_failure("Recognition", error)
            transcript = Transcript()
        finally:
            del self._recognitions[number]
        self._recognition_seconds = time.monotonic() - started
        self._events.put_nowait(events.Transcribed(number, transcript))

    async def _understand(self, text: str, asked: str) -> None:
        def understand() -> events.Understood:
            meaning = self._conversations.understand(self._id, text)
            return events.Understood(text, meaning, odds_of_more(text, asked, self._language))

        try:
            understood = await self._patience.run(understand)
        except Exception as error:
            log_failure("Understanding", error)
            understood = events.Understood(text, Meaning())
        self._events.put_nowait(understood)

    async def _answer(self, did: Input) -> Turn | None:
        """None calls for an apology, which a change that was made before the failure must never get."""
        key = uuid.uuid4().hex
        try:
            take = partial(self._conversations.take_turn, self._id, did, key)
            async with asyncio.timeout(self._commit_deadline_seconds):
                # Who has hung up hears no apology, so their last "yes" still counts if it is late.
                return await self._patience.run(take, may_commit_late=isinstance(did, HungUp))
        except Exception as error:
            log_failure("A turn", error)
            change = self._conversations.change_made_by(key)
            if change and change.is_committed:
                return change.turn
            if change and change.is_in_doubt:
                self._floor.phrases = replace(self._floor.phrases, trouble=apologies.spoken(self._language, True))
            self.lost_the_database = isinstance(error, DatabaseDown)
            if (self.lost_the_database or change) and not isinstance(did, HungUp):
                self._conversations.note_apology(self._id, did, key, self._floor.phrases.trouble)
            return None

    async def _take_turn(self, action: events.TakeTurn) -> None:
        started, self._stages = time.monotonic(), {}
        if (turn := await self._answer(action.input)) is None:
            self._events.put_nowait(events.TurnFailed())
            return
        self._answered_at = time.monotonic()
        if turn.language != self._language:
            if (speech := self._all_speech.speaking(turn.language)) is None:
                self._events.put_nowait(Closed())  # the carrier's voice goes on
                return
            self._speech, self._language, self._floor.phrases = speech, turn.language, _phrases_in(turn.language)
            _spawn(self._load_vocabulary(), self._tasks)
        if turn.asked == Asked.NAME and self._customer_names is None:
            _spawn(self._load_customer_names(), self._tasks)
        if action.waited_seconds is not None:
            self._stages = {
                "end_of_turn": action.waited_seconds,
                "silence_needed": action.needed_seconds,  # this and recognition run within end_of_turn
                "recognition": self._recognition_seconds,
                "agent": self._answered_at - started,
            }
        self._events.put_nowait(events.Answered(turn))

    async def _synthesise(self, action: events.Synthesise) -> None:
        """One clause at a time, so that calls take turns and an interrupted reply wastes little."""
        try:
            for index, clause in enumerate(action.clauses):
                priority = Priority.AHEAD if index else Priority.WAITED_FOR
                audio = self._speech.synthesise(clause, action.pace, self._id, priority)
                mulaw = audio.result() if audio.done() else await asyncio.wrap_future(audio)
                self._events.put_nowait(events.Synthesised(action.reply, index, mulaw))
        except Exception as error:
            log_failure("Synthesis", error)
            self._events.put_nowait(events.SynthesisFailed(action.reply) if self._language == ENGLISH else Closed())

    async def _record_timing(self, turn_number: int, stages: dict[str, float]) -> None:
        try:
            await asyncio.to_thread(self._conversations.record_timing, self._id, turn_number, stages)
        except Exception as error:
            log_failure("Recording a reply's timing", error)


def _say(language: str, key: str, variant: int = 0) -> str:
    return Words("spoken", "", variant, language)(key)


def _phrases_in(language: str) -> Phrases:
    return Phrases(_say(language, "holding"), _say(language, "trouble"), _say(language, "too_long"))


def _spawn(work: Coroutine[Any, Any, None], tasks: set[asyncio.Task[None]]) -> asyncio.Task[None]:
    task = asyncio.create_task(work)
    tasks.add(task)
    task.add_done_callback(tasks.discard)
    return task
