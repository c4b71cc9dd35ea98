"""What becomes of a call, whichever carrier brings it. An adapter reports what has happened, and is given a step.

A call's state is in the database, so any process can be asked for its next step. Every method but `trouble` blocks.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from enum import Enum, auto

from receptionist.agent.inputs import HungUp, TransferFailed
from receptionist.business import Business
from receptionist.business.parts import ENGLISH
from receptionist.call.capacity import StreamPlaces
from receptionist.conversations import Conversations, apologies
from receptionist.conversations.calls import log_call
from receptionist.conversations.turns import Turn
from receptionist.language.phrasing import Words
from receptionist.store.business_versions import CurrentBusiness
from receptionist.store.database import Database
from receptionist.store.dialling import Dial, Dialling
from receptionist.telephony.caller_id import customer_number, failed_validation, is_vouched_for
from receptionist.telephony.steps import (
    TRANSFER_RING_SECONDS,
    Ask,
    Call,
    Forward,
    Goodbye,
    LastResort,
    Refuse,
    RingStaff,
    Step,
    Stream,
    Transfer,
)

log = logging.getLogger(__name__)

_LAST_RESORT_RINGS_FOR_SECONDS = 45.0


class Route(Enum):
    BLOCKED = auto()
    CAME_BACK = auto()  # our own dial, forwarded to us
    STAFF_FIRST = auto()
    FORWARD = auto()
    CLOSED = auto()
    RECEPTIONIST = auto()


def route_call(business: Business, caller_id: str, has_number: bool, ringing: Sequence[Dial], now: datetime) -> Route:
    if caller_id in business.blocked_numbers:
        return Route.BLOCKED
    # A line that forwards shows either the caller ID that it was given or its own number. We go by that,
    # since not every carrier sends ForwardedFrom.
    if any(caller_id in (dial.shown_caller_id, dial.number) for dial in ringing):
        return Route.CAME_BACK
    may_ring = _staff_to_ring(business, has_number, ringing) is not None
    mode = business.answering.mode
    if mode == "paused":
        return Route.FORWARD if may_ring else Route.CLOSED
    staff_come_first = mode == "ring_first" or (mode == "after_hours" and business.rules.is_open(now))
    return Route.STAFF_FIRST if staff_come_first and may_ring else Route.RECEPTIONIST


def _staff_to_ring(business: Business, has_number: bool, ringing: Sequence[Dial]) -> str | None:
    """A call with no number of its own may be our dial or a new customer. So it is answered, but rings nobody."""
    return (business.answering.ring or business.transfer_to) if has_number or not ringing else None


class CallPolicy:
    def __init__(
        self,
        conversations: Conversations,
        dialling: Dialling,
        places: StreamPlaces | None,
        own_numbers: Sequence[str | None],
        database: Database | None = None,
        streams_speak: Callable[[str], bool] = ENGLISH.__eq__,
        carrier_speaks: bool = True,
    ) -> None:
        """The first of `own_numbers` is this line's. Without `database`, the calls that staff take go unlogged.

        A carrier that speaks and listens by itself gets the calls for which `places` has no room.
        """
        self._conversations = conversations
        self._dialling = dialling
        self._places = places
        self._own_numbers = own_numbers
        self._database = database
        self._streams_speak = streams_speak
        self._carrier_speaks = carrier_speaks
        self._last_resort = _LastResortDials()

    def incoming(self, call: Call) -> Step:
        business, ringing = self._conversations.business(), self._dialling.ringing_for_others(call.sid)
        has_number = self._customer_number(call, business) is not None
        staff = _staff_to_ring(business, has_number, ringing)
        match route_call(business, call.caller_id, has_number, ringing, self._dialling.now()):
            case Route.BLOCKED:
                return Refuse("rejected")
            case Route.CAME_BACK:
                log.warning("A call to staff was forwarded back to us. Ring a line that does not forward here.")
                return Refuse("busy")  # the dial fails, and its caller is with us again
            case Route.STAFF_FIRST if staff:
                return RingStaff(staff, *self._begin_ringing(call, staff, business.answering.ring_seconds))
            case Route.FORWARD if staff:
                return Forward(staff, *self._begin_ringing(call, staff, business.answering.ring_seconds))
            case Route.CLOSED if ringing and not has_number:
                return Refuse("busy")  # it may be our own dial, which would count as taken if we picked it up
            case Route.CLOSED:
                self._log(call, was_taken=False)
                return self._cannot_take_calls()
        return self._answer(call, staff)

    def staff_accepted(self, call_sid: str) -> None:
        self._dialling.stop(call_sid, accepted=True)

    def after_ring(self, call: Call) -> Step:
        if (accepted := self._dialling.stop(call.sid)) or call.is_over:
            self._log(call, accepted)
            return Goodbye()
        return self._answer(call, staff=None)

    def after_forward(self, call: Call, was_taken: bool, we_are_full: bool = False) -> Step:
        self._dialling.stop(call.sid)
        self._log(call, was_taken)
        if was_taken:
            return Goodbye()
        return Refuse("busy") if we_are_full else self._cannot_take_calls()

    def after_stream(self, call: Call) -> Step:
        """We closed the stream to hang up, to transfer or for want of a voice; or it died, and we ask again."""
        self._expect_no_stream(call)
        turn = self.latest_turn(call.sid)
        already_spoken = (
            turn.follow != "listen"
            and self._streams_speak(turn.language)
            and not self._conversations.calls.never_began(turn)
        )
        return self.deliver(call, turn, already_spoken)

    def deliver(self, call: Call, turn: Turn, already_spoken: bool = False) -> Step:
        parts = () if already_spoken else turn.parts
        match turn.follow:
            case "listen":
                return Ask(turn)
            case "transfer":
                number = turn.transfer_to or ""
                return Transfer(number, *self._begin_ringing(call, number, TRANSFER_RING_SECONDS), turn, parts)
            case "hang_up":
                return Goodbye(parts, turn.language, turn.pace)

    def transfer_accepted(self, call_sid: str) -> None:
        self._conversations.calls.note_transfer_accepted(self.latest_turn(call_sid).conversation_id)
        self.staff_accepted(call_sid)

    def after_transfer(self, call: Call, turn_number: int | str) -> Step:
        self._dialling.stop(call.sid)
        latest = self.latest_turn(call.sid)
        if self._conversations.calls.transfer_accepted(latest.conversation_id) or call.is_over:
            self.end_conversation(call, latest)
            return Goodbye()
        key = request_key(call.sid, turn_number)
        return self.deliver(call, self._conversations.take_turn(latest.conversation_id, TransferFailed(), key))

    def ended(self, call: Call) -> None:
        self._expect_no_stream(call)
        self.forget_last_resort(call.sid)
        accepted = self._dialling.stop(call.sid)
        if latest := self._conversations.calls.find(call.sid):
            self.end_conversation(call, latest)
        elif self._dialling.rang_for(call.sid):
            self._log(call, accepted)

    def end_conversation(self, call: Call, latest: Turn) -> None:
        if not latest.ended:
            self._conversations.take_turn(latest.conversation_id, HungUp(), f"{call.sid}:ended")

    def trouble(self, call: Call, language: str, apologised: bool = False, in_doubt: bool = False) -> Step:
        """It never touches the database, which may hang."""
        words = Words("spoken", "US", language=language)
        apology = () if apologised else (apologies.spoken(language, in_doubt),)
        with suppress(Exception):  # what failed may be the business itself
            business = self.last_known_business()
            shown = customer_number(call.caller_id, business, self._own_numbers) or self._own_numbers[0]
            if call.caller_id in business.blocked_numbers:
                return Refuse("rejected")
            if self._last_resort.claim(call.sid, shown) and business.transfer_to:
                return LastResort(business.transfer_to, shown, apology, language)
        return Goodbye((*apology, words("ring_again")), language)

    def forget_last_resort(self, call_sid: str) -> None:
        self._last_resort.release(call_sid)

    def latest_turn(self, call_sid: str) -> Turn:
        if (turn := self._conversations.calls.find(call_sid)) is None:
            raise LookupError("no conversation belongs to this call")
        return turn

    def last_known_business(self) -> Business:
        """It does not ask the database."""
        source = self._conversations.business
        return source.last_known if isinstance(source, CurrentBusiness) else source()

    def _answer(self, call: Call, staff: str | None) -> Step:
        """`staff` may be rung if there is no room for the call."""
        business = self._conversations.business()
        if not self._carrier_speaks and not (self._places and self._places.reserve(call.sid)):
            log.warning("The receptionist cannot take a call, since RECEPTIONIST_MOST_STREAM_CALLS is reached.")
            if staff:
                ringing = self._begin_ringing(call, staff, business.answering.ring_seconds)
                return Forward(staff, *ringing, we_are_full=True)
            self._log(call, was_taken=False)
            return Refuse("busy")
        phone = self._customer_number(call, business)
        vouched = phone is not None and is_vouched_for(call.verstat)
        greeting = self._conversations.start(channel="voice", external_id=call.sid, phone=phone, vouched=vouched)
        if self._places and self._streams_speak(greeting.language):
            if self._places.reserve(call.sid):
                return Stream(greeting)
            log.warning("A call gets gather mode, since RECEPTIONIST_MOST_STREAM_CALLS is reached.")
        return self.deliver(call, greeting)

    def _begin_ringing(self, call: Call, number: str, seconds: int) -> tuple[str | None, int]:
        """Staff see who is calling. A withheld number cannot be passed on, so they see ours."""
        shown = self._customer_number(call, self._conversations.business()) or self._own_numbers[0]
        self._dialling.begin(call.sid, number, shown, seconds)
        return shown, seconds

    def _cannot_take_calls(self) -> Goodbye:
        business = self._conversations.business()
        words = Words("spoken", business.country, language=business.languages[0])
        return Goodbye((words("cannot_take_calls", business=business.name),), business.languages[0])

    def _log(self, call: Call, was_taken: bool) -> None:
        if self._database:
            business = self._conversations.business()
            log_call(self._database, business, call.sid, self._customer_number(call, business), was_taken, call.seconds)

    def _expect_no_stream(self, call: Call) -> None:
        if self._places:
            self._places.cancel_reservation(call.sid)

    def _customer_number(self, call: Call, business: Business) -> str | None:
        if failed_validation(call.verstat):
            return None
        return customer_number(call.caller_id, business, self._own_numbers)


def request_key(call_sid: str, turn_number: int | str) -> str:
    return f"{call_sid}:after-turn:{turn_number}"


class _LastResortDials:
    """Keeps the transfer that follows a failure from looping. It uses memory, since the database may be what failed."""

    def __init__(self) -> None:
        self._ringing: dict[str | None, tuple[str, float]] = {}  # by caller ID: the call, and when it began
        self._lock = threading.Lock()

    def claim(self, call_sid: str, shown_caller_id: str | None) -> bool:
        """False while another call is being put through under this caller ID."""
        now = time.monotonic()
        with self._lock:
            oldest = now - _LAST_RESORT_RINGS_FOR_SECONDS
            self._ringing = {key: dial for key, dial in self._ringing.items() if dial[1] > oldest}
            return self._ringing.setdefault(shown_caller_id, (call_sid, now))[0] == call_sid

    def release(self, call_sid: str) -> None:
        with self._lock:
            self._ringing = {key: dial for key, dial in self._ringing.items() if dial[0] != call_sid}
