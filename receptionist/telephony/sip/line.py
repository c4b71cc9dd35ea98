"""The SIP line: each call that rings is reported to the call policy, and the steps that it gives are carried out."""

import asyncio
import time
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import baresip

from receptionist.business.parts import ENGLISH
from receptionist.call import run_call
from receptionist.call.capacity import StreamPlaces
from receptionist.call.patience import Patience
from receptionist.call.tuning import Tuning
from receptionist.conversations import Conversations
from receptionist.conversations.calls import sip_call_sid
from receptionist.conversations.turns import Turn
from receptionist.language.phrasing import Words
from receptionist.monitoring import metrics
from receptionist.monitoring.logs import log_failure
from receptionist.settings import Endpoint, Settings
from receptionist.speech import Speech
from receptionist.speech.clauses import pause_after, split_clauses
from receptionist.speech.codec import silence
from receptionist.speech.engines import Pace
from receptionist.speech.pool import Priority
from receptionist.store.database import Database
from receptionist.store.dialling import Dialling
from receptionist.telephony import steps
from receptionist.telephony.draining import LiveCalls
from receptionist.telephony.policy import CallPolicy
from receptionist.telephony.sip import staff
from receptionist.telephony.sip.caller_id import as_dialled, read_caller
from receptionist.telephony.sip.leg import Leg
from receptionist.telephony.sip.stack import Stack

LONGEST_HOLD_SECONDS = 600.0  # no audio is expected on hold, so only this ends a held call whose BYE is lost
_DECISION_SECONDS = 12.0
_MOST_TRIES_AT_A_TURN = 2
_REFER_SLACK_SECONDS = 15  # the far end decides for how long it rings
_LAST_RESORT_RING_SECONDS = 30
_LAST_PACKETS_SECONDS = 0.2  # a BYE would overtake the end of our last word


class SipLine:
    def __init__(
        self,
        settings: Settings,
        conversations: Conversations,
        speech: Speech,
        places: StreamPlaces,
        database: Database,
        live_calls: LiveCalls,
    ) -> None:
        user = settings.sip_user or conversations.business().phone or "receptionist"
        own_numbers = [f"+{user}" if user.isdecimal() and len(user) > 10 else user, settings.twilio_phone_number]

        def speaks(language: str) -> bool:
            return speech.speaking(language) is not None

        policy = CallPolicy(
            conversations, Dialling(database), places, own_numbers, database, speaks, carrier_speaks=False
        )
        self._stack = Stack(settings, user, self._take, lambda: live_calls.draining)
        self._shared = _Shared(settings, self._stack, policy, conversations, speech, places, Patience(database.probe))
        self._live_calls = live_calls
        self._calls: dict[asyncio.Task[None], Leg] = {}
        live_calls.before_draining.append(self._stack.unregister)

    @property
    def obstacle(self) -> str | None:
        """Why no call could come just now."""
        return self._stack.obstacle

    async def start(self) -> None:
        await self._stack.start()

    async def stop(self) -> None:
        """Calls that outlasted the draining are hung up on, and what they held is freed."""
        self._live_calls.draining = True
        await asyncio.gather(*(leg.hang_up() for leg in self._calls.values()))
        if self._calls:
            await asyncio.wait(self._calls, timeout=_DECISION_SECONDS)
        await self._stack.stop()

    def _take(self, call: baresip.Call, source: Endpoint | None) -> None:
        leg = Leg(call)
        task = asyncio.create_task(_SipCall(self._shared, leg, source).run() if source else leg.hang_up())
        self._calls[task] = leg
        task.add_done_callback(self._calls.pop)
        self._live_calls.wait_for(task)


@dataclass(frozen=True)
class _Shared:
    settings: Settings
    stack: Stack
    policy: CallPolicy
    conversations: Conversations
    speech: Speech
    places: StreamPlaces
    patience: Patience


class _SipCall:
    def __init__(self, shared: _Shared, leg: Leg, source: Endpoint) -> None:
        self._shared = shared
        self._policy = shared.policy
        self._leg = leg
        self._source = source
        self._business = shared.policy.last_known_business()
        self._language = str(self._business.languages[0])
        self._began = time.monotonic()
        self._tries = (-1, 0)  # a turn's number, and how often it has been begun
        self._is_in_trouble = False
        trusts_verstat = shared.settings.sip_trust_verstat
        caller = read_caller(leg.call.peer or "", leg.call.headers, self._business.country, trusts_verstat)
        self._call = steps.Call(sip_call_sid(leg.call.call_id or ""), *caller)

    async def run(self) -> None:
        with metrics.SIP_LIVE_CALLS.labels("in").track_inprogress():
            try:
                first = await self._decide(self._incoming)
                metrics.SIP_CALLS.labels(_kind_of(first)).inc()
                step: steps.Step | None = first
                while step and not self._leg.closed.is_set():
                    try:
                        step = await self._carry_out(step)
                    except Exception as error:
                        log_failure("A SIP call", error)
                        step = None if self._is_in_trouble else self._trouble()
            finally:
                await self._leg.hang_up()
                self._shared.places.leave(self._call.sid)
                self._policy.forget_last_resort(self._call.sid)
                await self._record(partial(self._policy.ended, self._as_it_stands()))

    def _incoming(self, call: steps.Call) -> steps.Step:
        # A far end may try again under the same Call-ID, and must not be let into the earlier conversation.
        if self._shared.conversations.calls.find(call.sid):
            self._call = call = replace(call, sid=sip_call_sid(uuid.uuid4().hex))
        return self._policy.incoming(call)

    async def _carry_out(self, step: steps.Step) -> steps.Step | None:
        policy, sid = self._policy, self._call.sid
        match step:
            case steps.Refuse():
                pass
            case steps.RingStaff(number, shown, seconds):
                offer = steps.ring_offer(self._business.name)
                await self._ring_and_join(number, shown, seconds, offer, partial(policy.staff_accepted, sid))
                return await self._decide(policy.after_ring)
            case steps.Forward(number, shown, seconds, we_are_full):
                was_taken = await self._ring_and_join(number, shown, seconds, None, partial(policy.staff_accepted, sid))
                return await self._decide(partial(policy.after_forward, was_taken=was_taken, we_are_full=we_are_full))
            case steps.Stream(greeting):
                return await self._talk(greeting, greeting.offers)
            case steps.Ask(turn):
                return await self._talk(turn, {})
            case steps.Transfer(number, shown, seconds, turn, parts):
                await self._say(parts, turn.language, turn.pace)
                offer = steps.transfer_offer(self._business.name)
                await self._put_through(number, shown, seconds, offer, partial(policy.transfer_accepted, sid))
                return await self._decide(partial(policy.after_transfer, turn_number=turn.number))
            case steps.LastResort(number, shown, parts, language):
                await self._say(parts, language)
                if not await self._put_through(number, shown, _LAST_RESORT_RING_SECONDS, None, None):
                    return steps.Goodbye((Words("spoken", "", language=language)("ring_again"),), language)
            case steps.Goodbye(parts, language, pace):
                await self._say(parts, language, pace)
                await asyncio.sleep(_LAST_PACKETS_SECONDS)
        return None

    # Talking

    async def _talk(self, turn: Turn, offers: dict[str, str]) -> steps.Step | None:
        """A hold ends the stream. Afterwards the turn is said again from its start, a read-back's facts included."""
        shared, leg, self._language = self._shared, self._leg, turn.language
        self._tries = (turn.number, self._tries[1] + 1 if self._tries[0] == turn.number else 1)
        has_failed = self._tries[1] > _MOST_TRIES_AT_A_TURN or not shared.speech.speaking(turn.language)
        if has_failed or not shared.places.occupy(self._call.sid):
            return self._trouble(apologised=self._tries[1] > 1)
        # The stream's voice speaks one language, so the others are offered before it.
        offered = b"".join([await self._audio_of([words], language) for language, words in offers.items()])
        await leg.pick_up()
        if not await leg.wait_until_audible(LONGEST_HOLD_SECONDS):
            return None
        holds, longest = leg.holds, Tuning().longest_call_seconds
        tuning = Tuning(longest_call_seconds=max(longest - (time.monotonic() - self._began), 0))
        leg.listen()
        try:
            await leg.play(offered + silence(0.3) if offered else b"")
            apologised = await run_call(leg, turn, shared.conversations, shared.speech, tuning, shared.patience)
        finally:
            leg.stop_listening()
        if leg.closed.is_set():
            return None
        if apologised:
            return self._trouble(apologised=True)
        if leg.holds > holds:
            self._tries = (-1, 0)
            return await self._decide(lambda call: steps.Ask(self._policy.latest_turn(call.sid)))
        return await self._decide(self._policy.after_stream)

    async def _say(self, parts: Iterable[str], language: str, pace: Pace = "normal") -> None:
        if mulaw := await self._audio_of(parts, language, pace):
            await self._leg.pick_up()
            if await self._leg.wait_until_audible(_DECISION_SECONDS):
                await staff.play_out(self._leg, mulaw)

    async def _audio_of(self, parts: Iterable[str], language: str, pace: Pace = "normal") -> bytes:
        """Empty if it cannot be spoken, which must not keep the caller from a person."""
        if (speech := self._shared.speech.speaking(language)) is None:
            return b""
        audio = b""
        try:
            async with asyncio.timeout(Tuning().synthesis_deadline_seconds):
                for clause in split_clauses(" ".join(parts)):
                    spoken = speech.synthesise(clause, pace, self._call.sid, Priority.WAITED_FOR)
                    audio += await asyncio.wrap_future(spoken) + silence(pause_after(clause))
        except Exception as error:
            log_failure("Synthesis", error)
            return b""
        return audio

    # Reaching staff

    async def _put_through(
        self, number: str, shown: str | None, seconds: int, offer: str | None, on_taken: Callable[[], None] | None
    ) -> bool:
        """For a caller whom we have picked up."""
        await self._leg.pick_up()
        if self._shared.settings.sip_transfer == "refer":
            address = self._shared.stack.address_of(self._dialled(number), self._source)
            async with staff.ringing_tone(self._leg, self._business.country):
                referral = await staff.refer(self._leg, address, seconds + _REFER_SLACK_SECONDS)
            if referral is staff.Referral.TAKEN and on_taken:
                await self._record(on_taken)
            if referral is not staff.Referral.REFUSED:
                return referral is staff.Referral.TAKEN
        return await self._ring_and_join(number, shown, seconds, offer, on_taken)

    async def _ring_and_join(
        self, number: str, shown: str | None, seconds: int, offer: str | None, on_taken: Callable[[], None] | None
    ) -> bool:
        """Returns when staff have not taken the call, or have finished with it."""
        if self._leg.closed.is_set():
            return False
        try:
            leg = Leg(await self._shared.stack.dial(self._dialled(number), self._source, shown))
        except baresip.BaresipError as error:
            log_failure("Dialling", error)
            return False
        taken = asyncio.Event()

        async def reach() -> None:
            words = await self._audio_of([offer], ENGLISH) if offer else b""  # staff hear English
            if await leg.wait_until_audible(seconds) and await staff.accepts(leg, words):
                taken.set()

        try:
            with metrics.SIP_LIVE_CALLS.labels("out").track_inprogress():
                async with staff.ringing_tone(self._leg, self._business.country):
                    await staff.first_of(reach(), self._leg.closed.wait())
                if taken.is_set():
                    self._shared.places.leave(self._call.sid)  # passing audio along costs little
                    await self._leg.pick_up()
                    await asyncio.gather(staff.join(self._leg, leg), self._record(on_taken or (lambda: None)))
        finally:
            await leg.hang_up()
        return taken.is_set()

    def _dialled(self, number: str) -> str:
        return as_dialled(number, self._shared.settings.sip_dial_format, self._business.country)

    # Asking the policy

    async def _decide(self, question: Callable[[steps.Call], steps.Step]) -> steps.Step:
        try:
            async with asyncio.timeout(_DECISION_SECONDS):
                return await self._shared.patience.run(partial(question, self._as_it_stands()))
        except Exception as error:
            log_failure("A SIP call", error)
            return self._trouble()

    async def _record(self, work: Callable[[], Any]) -> None:
        """Nobody is told if it fails."""
        try:
            async with asyncio.timeout(_DECISION_SECONDS):
                await self._shared.patience.run(work, may_commit_late=True)
        except Exception as error:
            log_failure("A SIP call", error)

    def _trouble(self, apologised: bool = False) -> steps.Step:
        self._is_in_trouble = True
        language = self._language if self._shared.speech.speaking(self._language) else ENGLISH
        return self._policy.trouble(self._call, language, apologised)

    def _as_it_stands(self) -> steps.Call:
        return replace(self._call, is_over=self._leg.closed.is_set(), seconds=round(time.monotonic() - self._began))


def _kind_of(first: steps.Step) -> str:
    match first:
        case steps.Stream() | steps.Ask():
            return "receptionist"
        case steps.Refuse(reason):
            return "blocked" if reason == "rejected" else "busy"
        case steps.Goodbye():
            return "turned_away"
    return "staff"
