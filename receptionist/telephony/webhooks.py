"""What each webhook does. A call's state is in the database, so any process can answer any of them."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta

from sqlalchemy.exc import SQLAlchemyError
from twilio.twiml import TwiML

from receptionist.agent.inputs import HungUp, Input, Pressed, Said, Silence, TransferFailed
from receptionist.business import Business
from receptionist.business.parts import ENGLISH
from receptionist.call.capacity import StreamPlaces
from receptionist.call.tuning import Tuning
from receptionist.conversations import Conversations, apologies
from receptionist.conversations.dialling import Dialling
from receptionist.conversations.sent_replies import note_reply
from receptionist.conversations.staff_calls import log_call
from receptionist.conversations.turn import Turn
from receptionist.language.phrasing import Words
from receptionist.monitoring import metrics
from receptionist.monitoring.logs import log_failure
from receptionist.notifications.sms import status_callback_url
from receptionist.settings import Settings
from receptionist.store.business_versions import CurrentBusiness
from receptionist.store.database import Database
from receptionist.telephony import addresses
from receptionist.telephony.answering import Route, route_call, staff_number
from receptionist.telephony.caller_id import caller_number, customer_number, failed_validation, is_vouched_for
from receptionist.telephony.last_resort import LastResortDials
from receptionist.telephony.twiml import ACCEPT_KEY, RING_SECONDS, CallTwiml, nothing, pause_seconds, reject, text_reply

log = logging.getLogger(__name__)

# Twilio's form fields, with those that we put in the address's query.
Fields = Mapping[str, str]

LONGEST_CALL = timedelta(seconds=Tuning().longest_call_seconds)
_CALL_IS_OVER = {"completed", "busy", "failed", "no-answer", "canceled"}


def call_is_over(fields: Fields) -> bool:
    return fields.get("CallStatus") in _CALL_IS_OVER


def _text_trouble(languages: tuple[str, ...]) -> str:
    """In each language, since the database that knows theirs may be what failed."""
    each = [Words("written", "US", language=language) for language in languages]
    return " ".join([*(words("text.trouble") for words in each), each[0]("text.opt_out")])


def _apology_for(path: str, fields: Fields, languages: tuple[str, ...]) -> apologies.Apology | None:
    """What the transcript is to show after a webhook that carried the caller's words has failed."""
    if path == addresses.SMS:
        return apologies.by_text(
            fields.get("From", ""), fields["MessageSid"], fields.get("Body", ""), _text_trouble(languages)
        )
    if path == addresses.GATHER and "turn" in fields:
        said = f"(pressed {fields['Digits']})" if fields.get("Digits") else fields.get("SpeechResult", "")
        words = Words("spoken", "US", language=_language_in(fields, languages))
        return apologies.on_call(fields["CallSid"], _request_key(fields), said, words("trouble"))
    return None


def _language_in(fields: Fields, languages: tuple[str, ...]) -> str:
    """A <Gather>'s address names its language, so that an apology needs no database."""
    return (
        fields["lang"]
        if fields.get("lang") in languages
        else ENGLISH
        if "turn" in fields and ENGLISH in languages
        else languages[0]
    )


def _request_key(fields: Fields) -> str:
    return f"{fields['CallSid']}:after-turn:{fields['turn']}"


class Webhooks:
    def __init__(
        self,
        settings: Settings,
        conversations: Conversations,
        dialling: Dialling,
        places: StreamPlaces | None,
        database: Database | None = None,
        streams_speak: Callable[[str], bool] = ENGLISH.__eq__,
    ) -> None:
        """Without `places`, calls are in gather mode. Without `database`, replies and staff's calls go unlogged."""
        self._public_url = settings.public_url or ""  # without one, no request gets this far
        self._own_number = settings.twilio_phone_number
        self._conversations = conversations
        self._dialling = dialling
        self._last_resort = LastResortDials()
        self._places = places
        self._streams_speak = streams_speak
        self._database = database

    def incoming_call(self, fields: Fields) -> TwiML:
        business, call_sid = self._conversations.business(), fields["CallSid"]
        ringing = self._dialling.ringing_for_others(call_sid)
        has_number = self._customer_number(fields) is not None
        route = route_call(business, fields.get("From", ""), has_number, ringing, self._dialling.now())
        match route:
            case Route.BLOCKED:
                return reject("rejected")
            case Route.CAME_BACK:
                log.warning("A call to staff was forwarded back to us. Ring a line that does not forward here.")
                return reject("busy")  # the dial fails, and its caller is with us again
            case Route.STAFF_FIRST | Route.FORWARD if number := staff_number(business):
                seconds, shown = business.answering.ring_seconds, self._caller_id(fields)
                self._dialling.begin(call_sid, number, shown, seconds)
                if route is Route.FORWARD:
                    return self._twiml().forward(number, seconds, shown)
                return self._twiml().ring_staff(number, seconds, call_sid, shown)
            case Route.CLOSED if ringing and not has_number:
                return reject("busy")  # it may be our own dial, which would count as taken if we picked it up
            case Route.CLOSED:
                self._log_call(fields, was_taken=False)
                return self._twiml(business.languages[0]).closed(business.name)
        return self._answer(fields)

    def ring_offer(self, fields: Fields) -> TwiML:
        return self._twiml().ring_offer(self._conversations.business().name, fields["call"])

    def ring_answer(self, fields: Fields) -> TwiML:
        if fields.get("Digits") != ACCEPT_KEY:
            return self._twiml().goodbye()
        self._dialling.stop(fields["call"], accepted=True)
        return nothing()

    def after_ring(self, fields: Fields) -> TwiML:
        if (accepted := self._dialling.stop(fields["CallSid"])) or call_is_over(fields):
            self._log_call(fields, accepted)
            return self._twiml().goodbye()
        return self._answer(fields)

    def after_forward(self, fields: Fields) -> TwiML:
        self._dialling.stop(fields["CallSid"])
        was_taken = fields.get("DialCallStatus") == "completed"
        self._log_call(fields, was_taken)
        if was_taken:
            return self._twiml().goodbye()
        business = self._conversations.business()
        return self._twiml(business.languages[0]).closed(business.name)

    def _answer(self, fields: Fields) -> TwiML:
        phone = self._customer_number(fields)
        greeting = self._conversations.start(
            channel="voice",
            external_id=fields["CallSid"],
            phone=phone,
            vouched=phone is not None and is_vouched_for(fields.get("StirVerstat", "")),
        )
        if self._places and self._streams_speak(greeting.language):
            if self._places.reserve(fields["CallSid"]):
                return self._twiml().stream(self._conversations.issue_stream_token(fields["CallSid"]), greeting.offers)
            log.warning("A call gets gather mode, since RECEPTIONIST_MOST_STREAM_CALLS is reached.")
        return self._deliver(greeting, fields)

    def after_stream(self, fields: Fields) -> TwiML:
        """We closed the stream to hang up, to transfer or for want of a voice; or it died, and we ask again."""
        self._expect_no_stream(fields)
        turn = self._latest_turn(fields["CallSid"])
        if call_is_over(fields):
            return self.call_status(fields)
        already_spoken = (
            turn.follow != "listen" and self._streams_speak(turn.language) and not self._conversations.never_began(turn)
        )
        return self._deliver(turn, fields, already_spoken)

    def gathered(self, fields: Fields) -> TwiML:
        if (found := self._conversations.find_with_start(fields["CallSid"])) is None:
            raise LookupError("no conversation belongs to this call")
        latest, started_at = found
        # An answer to an earlier turn is a repeat, or raced with a dying stream. It is no yes to this one.
        heard = None if fields["turn"] == str(latest.number) else 0
        answer: Input
        if digits := fields.get("Digits"):
            answer = Pressed(digits, heard)
        elif words := fields.get("SpeechResult", "").strip():
            answer = Said(words, heard, spare_seconds=Tuning().guess_until_seconds - pause_seconds(latest))
        else:
            answer = Silence(heard)
        with metrics.REPLY_SECONDS.labels("gather", "agent").time():
            turn = self._take_turn(latest, answer, fields)
        # News of a change is never swallowed: the call then ends a turn later.
        is_too_long = turn.follow == "listen" and not turn.wrote and self._dialling.now() - started_at > LONGEST_CALL
        if is_too_long and (heard is None or latest.ended):  # nobody would hear the goodbye to a late repeat
            self._end(turn, fields)
            return self._twiml(turn.language).too_long(turn.pace)
        return self._deliver(turn, fields)

    def transfer_offer(self, fields: Fields) -> TwiML:
        return self._twiml().transfer_offer(self._conversations.business().name, fields["call"])

    def transfer_answer(self, fields: Fields) -> TwiML:
        if fields.get("Digits") != ACCEPT_KEY:
            return self._twiml().goodbye()
        self._conversations.note_transfer_accepted(self._latest_turn(fields["call"]).conversation_id)
        self._dialling.stop(fields["call"], accepted=True)
        return nothing()  # when this leg's TwiML runs out, the two are joined

    def after_transfer(self, fields: Fields) -> TwiML:
        self._dialling.stop(fields["CallSid"])
        latest = self._latest_turn(fields["CallSid"])
        # DialCallStatus cannot tell a person from a voicemail; only the key press can.
        if self._conversations.transfer_accepted(latest.conversation_id) or call_is_over(fields):
            self._end(latest, fields)
            return self._twiml().goodbye()
        # A call gets one two-way stream, so it goes on by <Gather>.
        return self._deliver(self._take_turn(latest, TransferFailed(), fields), fields)

    def call_status(self, fields: Fields) -> TwiML:
        if call_is_over(fields):
            self._expect_no_stream(fields)
            self._last_resort.release(fields["CallSid"])
            accepted = self._dialling.stop(fields["CallSid"])
            if latest := self._conversations.find(fields["CallSid"]):
                self._end(latest, fields)
            elif self._dialling.rang_for(fields["CallSid"]):
                self._log_call(fields, accepted)
        return nothing()

    def incoming_text(self, fields: Fields) -> TwiML:
        if not (sender := caller_number(fields.get("From", ""))):
            return nothing()  # a short code or a brand name: there is nobody to answer
        if sender == self._own_number or sender in self._conversations.business().blocked_numbers:
            return nothing()
        words = self._conversations.receive_text(sender, fields.get("Body", ""), fields["MessageSid"])
        if words and self._database:
            try:
                body, key = note_reply(
                    self._database, self._conversations.business(), sender, words, fields["MessageSid"]
                )
                return text_reply(body, status_callback_url(self._public_url, key))
            except SQLAlchemyError as error:  # the turn is committed, so its answer must still go
                log_failure(addresses.SMS, error)
        return text_reply(words)

    def call_trouble(self, fields: Fields, apologised: bool = False) -> TwiML:
        """It never touches the database, which may hang."""
        language = _language_in(fields, self._languages())
        with suppress(Exception):  # what failed may be the business itself
            business = self._last_known_business()
            shown = customer_number(fields.get("From", ""), business, self._own_number) or self._own_number
            if fields.get("From") in business.blocked_numbers:
                return reject("rejected")
            if self._last_resort.claim(fields["CallSid"], shown):
                return CallTwiml(self._public_url, business.country, language).trouble(
                    business.transfer_to, shown, apologised
                )
        return CallTwiml(self._public_url, language=language).trouble(None, None, apologised)

    def status_trouble(self, fields: Fields) -> TwiML:
        if call_is_over(fields):
            self._last_resort.release(fields["CallSid"])
        return nothing()

    def text_trouble(self, fields: Fields) -> TwiML:
        return text_reply(_text_trouble(self._languages()))

    def apology_for(self, path: str, fields: Fields) -> apologies.Apology | None:
        return _apology_for(path, fields, self._languages())

    def _last_known_business(self) -> Business:
        source = self._conversations.business
        return source.last_known if isinstance(source, CurrentBusiness) else source()

    def _languages(self) -> tuple[str, ...]:
        with suppress(Exception):  # what failed may be the business itself
            return self._last_known_business().languages
        return (ENGLISH,)

    def _log_call(self, fields: Fields, was_taken: bool) -> None:
        if self._database:
            length = fields.get("CallDuration") or fields.get("DialCallDuration", "")
            seconds = int(length) if length.isdecimal() and len(length) < 6 else 0
            business, phone = self._conversations.business(), self._customer_number(fields)
            log_call(self._database, business, fields["CallSid"], phone, was_taken, seconds)

    def _twiml(self, language: str = ENGLISH) -> CallTwiml:
        """Staff hear English."""
        return CallTwiml(self._public_url, self._conversations.business().country, language)

    def _expect_no_stream(self, fields: Fields) -> None:
        if self._places:
            self._places.cancel_reservation(fields["CallSid"])

    def _latest_turn(self, call_sid: str) -> Turn:
        if (turn := self._conversations.find(call_sid)) is None:
            raise LookupError("no conversation belongs to this call")
        return turn

    def _take_turn(self, latest: Turn, answer: Input, fields: Fields) -> Turn:
        return self._conversations.take_turn(latest.conversation_id, answer, _request_key(fields))

    def _end(self, latest: Turn, fields: Fields) -> None:
        if not latest.ended:
            self._conversations.take_turn(latest.conversation_id, HungUp(), f"{fields['CallSid']}:ended")

    def _deliver(self, turn: Turn, fields: Fields, already_spoken: bool = False) -> TwiML:
        parts = () if already_spoken else turn.parts
        match turn.follow:
            case "listen":
                return self._twiml(turn.language).question(turn, self._conversations.vocabulary(turn.language))
            case "transfer":
                shown = self._caller_id(fields)
                self._dialling.begin(fields["CallSid"], turn.transfer_to or "", shown, RING_SECONDS)
                return self._twiml(turn.language).transfer(turn, parts, fields["CallSid"], shown)
            case "hang_up":
                return self._twiml(turn.language).goodbye(parts, turn.pace)

    def _caller_id(self, fields: Fields) -> str | None:
        """Staff see who is calling. A withheld number cannot be passed on, so they see ours."""
        return self._customer_number(fields) or self._own_number

    def _customer_number(self, fields: Fields) -> str | None:
        if failed_validation(fields.get("StirVerstat", "")):
            return None
        return customer_number(fields.get("From", ""), self._conversations.business(), self._own_number)
