"""What each webhook does: it reports to the call policy, and turns the next step into TwiML."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta

from sqlalchemy.exc import SQLAlchemyError
from twilio.twiml import TwiML

from receptionist.agent.inputs import Input, Pressed, Said, Silence
from receptionist.business.parts import ENGLISH
from receptionist.call.capacity import StreamPlaces
from receptionist.call.tuning import Tuning
from receptionist.conversations import Conversations, apologies
from receptionist.conversations.inbound_texts import note_reply
from receptionist.conversations.recent_changes import Change
from receptionist.conversations.turns import Turn
from receptionist.language.phrasing import Words
from receptionist.monitoring import metrics
from receptionist.monitoring.logs import log_failure
from receptionist.notifications.sms import status_callback_url
from receptionist.settings import Settings
from receptionist.store.database import Database
from receptionist.store.dialling import Dialling
from receptionist.telephony import steps
from receptionist.telephony.caller_id import caller_number
from receptionist.telephony.policy import CallPolicy, request_key
from receptionist.telephony.twilio import addresses
from receptionist.telephony.twilio.twiml import CallTwiml, nothing, pause_seconds, reject, text_reply

# Twilio's form fields, with those that we put in the address's query.
Fields = Mapping[str, str]

LONGEST_CALL = timedelta(seconds=Tuning().longest_call_seconds)
_CALL_IS_OVER = {"completed", "busy", "failed", "no-answer", "canceled"}


def call_is_over(fields: Fields) -> bool:
    return fields.get("CallStatus") in _CALL_IS_OVER


def _text_trouble(languages: tuple[str, ...], in_doubt: bool) -> str:
    """In each language, since the database that knows theirs may be what failed."""
    each = [Words("written", "US", language=language) for language in languages]
    return " ".join(
        [*(words("text.change_in_doubt" if in_doubt else "text.trouble") for words in each), each[0]("text.opt_out")]
    )


def _apology_for(path: str, fields: Fields, languages: tuple[str, ...], in_doubt: bool) -> apologies.Apology | None:
    """What the transcript is to show after a webhook that carried the caller's words has failed."""
    if path == addresses.SMS:
        return apologies.by_text(
            fields.get("From", ""), fields["MessageSid"], fields.get("Body", ""), _text_trouble(languages, in_doubt)
        )
    if path == addresses.GATHER and "turn" in fields:
        said = f"(pressed {fields['Digits']})" if fields.get("Digits") else fields.get("SpeechResult", "")
        words = apologies.spoken(_language_in(fields, languages), in_doubt)
        return apologies.on_call(fields["CallSid"], _request_key(fields), said, words)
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
    return request_key(fields["CallSid"], fields["turn"])


def _call(fields: Fields) -> steps.Call:
    length = fields.get("CallDuration") or fields.get("DialCallDuration", "")
    seconds = int(length) if length.isdecimal() and len(length) < 6 else 0
    caller_id, verstat = fields.get("From", ""), fields.get("StirVerstat", "")
    return steps.Call(fields["CallSid"], caller_id, verstat, call_is_over(fields), seconds)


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
        self._now = dialling.now
        self._database = database
        self._policy = CallPolicy(conversations, dialling, places, [self._own_number], database, streams_speak)

    def incoming_call(self, fields: Fields) -> TwiML:
        return self._as_twiml(self._policy.incoming(_call(fields)), fields)

    def ring_offer(self, fields: Fields) -> TwiML:
        words = steps.ring_offer(self._conversations.business().name)
        return self._twiml().offer(words, addresses.RING_ANSWER, fields["call"])

    def ring_answer(self, fields: Fields) -> TwiML:
        if fields.get("Digits") != steps.ACCEPT_KEY:
            return self._twiml().goodbye()
        self._policy.staff_accepted(fields["call"])
        return nothing()

    def after_ring(self, fields: Fields) -> TwiML:
        return self._as_twiml(self._policy.after_ring(_call(fields)), fields)

    def after_forward(self, fields: Fields) -> TwiML:
        was_taken = fields.get("DialCallStatus") == "completed"
        return self._as_twiml(self._policy.after_forward(_call(fields), was_taken), fields)

    def after_stream(self, fields: Fields) -> TwiML:
        if call_is_over(fields):
            return self.call_status(fields)
        return self._as_twiml(self._policy.after_stream(_call(fields)), fields)

    def gathered(self, fields: Fields) -> TwiML:
        if (found := self._conversations.calls.find_with_start(fields["CallSid"])) is None:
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
            turn = self._conversations.take_turn(latest.conversation_id, answer, _request_key(fields))
        # News of a change is never swallowed: the call then ends a turn later.
        is_too_long = turn.follow == "listen" and not turn.wrote and self._now() - started_at > LONGEST_CALL
        if is_too_long and (heard is None or latest.ended):  # nobody would hear the goodbye to a late repeat
            self._policy.end_conversation(_call(fields), turn)
            return self._twiml(turn.language).too_long(turn.pace)
        return self._as_twiml(self._policy.deliver(_call(fields), turn), fields)

    def transfer_offer(self, fields: Fields) -> TwiML:
        words = steps.transfer_offer(self._conversations.business().name)
        return self._twiml().offer(words, addresses.TRANSFER_ANSWER, fields["call"])

    def transfer_answer(self, fields: Fields) -> TwiML:
        """DialCallStatus cannot tell a person from a voicemail; only the key press can."""
        if fields.get("Digits") != steps.ACCEPT_KEY:
            return self._twiml().goodbye()
        self._policy.transfer_accepted(fields["call"])
        return nothing()  # when this leg's TwiML runs out, the two are joined

    def after_transfer(self, fields: Fields) -> TwiML:
        return self._as_twiml(self._policy.after_transfer(_call(fields), fields.get("turn", "")), fields)

    def call_status(self, fields: Fields) -> TwiML:
        if call_is_over(fields):
            self._policy.ended(_call(fields))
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
        language, in_doubt = _language_in(fields, self._languages()), self.is_in_doubt(fields)
        step = self._policy.trouble(_call(fields), language, apologised, in_doubt)
        return self._as_twiml(step, fields)

    def status_trouble(self, fields: Fields) -> TwiML:
        if call_is_over(fields):
            self._policy.forget_last_resort(fields["CallSid"])
        return nothing()

    def text_trouble(self, fields: Fields) -> TwiML:
        return text_reply(_text_trouble(self._languages(), self.is_in_doubt(fields)))

    def news_despite_failure(self, path: str, fields: Fields) -> TwiML | None:
        """If the calendar was changed before the webhook failed, the caller hears that instead of an apology."""
        if path not in (addresses.SMS, addresses.GATHER, addresses.AFTER_STREAM) or call_is_over(fields):
            return None
        if not ((change := self._change_for(fields)) and change.is_committed):
            return None
        turn, twiml = change.turn, self._twiml(change.turn.language)
        if path == addresses.SMS:
            return text_reply(turn.text)
        return twiml.goodbye(turn.parts, turn.pace) if turn.ended else twiml.question(turn, ())

    def apology_for(self, path: str, fields: Fields) -> apologies.Apology | None:
        return _apology_for(path, fields, self._languages(), self.is_in_doubt(fields))

    def _change_for(self, fields: Fields) -> Change[Turn] | None:
        key = fields.get("MessageSid") or (_request_key(fields) if "turn" in fields else fields["CallSid"])
        return self._conversations.change_made_by(key)

    def is_in_doubt(self, fields: Fields) -> bool:
        return (change := self._change_for(fields)) is not None and change.is_in_doubt

    def _as_twiml(self, step: steps.Step, fields: Fields) -> TwiML:
        call_sid = fields["CallSid"]
        match step:
            case steps.Refuse(reason):
                return reject(reason)
            case steps.RingStaff():
                return self._twiml().ring_staff(step, call_sid)
            case steps.Forward():
                return self._twiml().forward(step)
            case steps.Stream(greeting):
                return self._twiml().stream(self._conversations.calls.issue_stream_token(call_sid), greeting.offers)
            case steps.Ask(turn):  # a call gets one two-way stream, so it goes on by <Gather>
                return self._twiml(turn.language).question(turn, self._conversations.vocabulary(turn.language))
            case steps.Transfer(turn=turn):
                return self._twiml(turn.language).transfer(step, call_sid)
            case steps.LastResort(language=language):
                return self._twiml(language).last_resort(step)
            case steps.Goodbye(parts, language, pace):
                return self._twiml(language).goodbye(parts, pace)

    def _languages(self) -> tuple[str, ...]:
        with suppress(Exception):  # what failed may be the business itself
            return self._policy.last_known_business().languages
        return (ENGLISH,)

    def _twiml(self, language: str = ENGLISH) -> CallTwiml:
        """Staff hear English."""
        with suppress(Exception):
            return CallTwiml(self._public_url, self._policy.last_known_business().country, language)
        return CallTwiml(self._public_url, language=language)
