"""Turns as TwiML. The SDK builds the XML, so that words stay words."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal

from twilio.twiml import TwiML
from twilio.twiml.messaging_response import MessagingResponse
from twilio.twiml.voice_response import Gather, VoiceResponse

from receptionist.business.parts import ENGLISH
from receptionist.conversations.inbound_texts import LONGEST_TEXT
from receptionist.conversations.turns import Turn
from receptionist.language.phrasing import Words, phrasing_for
from receptionist.telephony import steps
from receptionist.telephony.twilio import addresses
from receptionist.telephony.twilio.addresses import media_url, webhook_url

SILENCE_SECONDS = 6
PATIENT_SILENCE_SECONDS = 20
MAX_HINTS = 500
MAX_HINT_CHARACTERS = 100

_HINTS_BY_QUESTION = {
    "phone": ("$OOV_CLASS_DIGIT_SEQUENCE",),
    "reference": ("$OOV_CLASS_DIGIT_SEQUENCE",),
}
_USUAL_HINTS = ("$TIME", "$DAY", "$MONTH")
# People pause between the groups of a number and between letters.
_ANSWERED_IN_PIECES = {"phone", "reference", "spell_name", "email", "message"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class CallTwiml:
    def __init__(self, public_url: str, country: str = "US", language: str = ENGLISH) -> None:
        self._public_url = public_url
        self._words = Words("spoken", country, language=language)
        self._language, self._voice = self._accent(language)

    def stream(self, token: str, offers: Mapping[str, str] | None = None) -> TwiML:
        """The stream's voice speaks one language, so the others are offered before it."""
        response = VoiceResponse()
        self._offer_languages(response, offers or {})
        response.connect().stream(url=media_url(self._public_url)).parameter(name="token", value=token)
        response.redirect(webhook_url(self._public_url, addresses.AFTER_STREAM))
        return response

    def question(self, turn: Turn, vocabulary: Iterable[str]) -> TwiML:
        # Nothing before the <Gather> can be interrupted or answered: so a yes follows the facts, and news is heard.
        protected = max(turn.facts_parts, max(len(turn.parts) - 1, 1) if turn.wrote else 0)
        response = VoiceResponse()
        self._say(response, turn.parts[:protected], turn.pace)
        gather = response.gather(
            input="dtmf speech",
            action=webhook_url(self._public_url, addresses.GATHER, **_where(turn)),
            action_on_empty_result=True,
            timeout=PATIENT_SILENCE_SECONDS if turn.patient else SILENCE_SECONDS,
            speech_timeout=_pause_that_ends(turn),
            num_digits=turn.keypad_digits,
            language=self._language,
            hints=_hints([*self._expected(turn), *vocabulary]),
            profanity_filter=False,  # it would mask some surnames
        )
        self._say(gather, turn.parts[protected:], turn.pace)
        self._offer_languages(gather, turn.offers)
        return response

    def goodbye(self, parts: Iterable[str] = (), pace: str = "normal") -> TwiML:
        response = VoiceResponse()
        self._say(response, parts, pace)
        response.hangup()
        return response

    def transfer(self, step: steps.Transfer, call_sid: str) -> TwiML:
        response = VoiceResponse()
        self._say(response, step.parts, step.turn.pace)
        after = webhook_url(self._public_url, addresses.AFTER_TRANSFER, **_where(step.turn))
        dial = response.dial(action=after, timeout=step.seconds, caller_id=step.shown_caller_id)
        dial.number(step.number, url=webhook_url(self._public_url, addresses.TRANSFER_OFFER, call=call_sid))
        return response

    def ring_staff(self, step: steps.RingStaff, call_sid: str) -> TwiML:
        response = VoiceResponse()
        after = webhook_url(self._public_url, addresses.AFTER_RING)
        dial = response.dial(action=after, timeout=step.seconds, caller_id=step.shown_caller_id, answer_on_bridge=True)
        dial.number(step.number, url=webhook_url(self._public_url, addresses.RING_OFFER, call=call_sid))
        return response

    def forward(self, step: steps.Forward) -> TwiML:
        response = VoiceResponse()
        after = webhook_url(self._public_url, addresses.AFTER_FORWARD)
        dial = response.dial(action=after, timeout=step.seconds, caller_id=step.shown_caller_id, answer_on_bridge=True)
        dial.number(step.number)
        return response

    def offer(self, words: str, answer_path: str, call_sid: str) -> TwiML:
        response = VoiceResponse()
        answer = webhook_url(self._public_url, answer_path, call=call_sid)
        self._say(response.gather(input="dtmf", action=answer, num_digits=1, timeout=steps.ACCEPT_SECONDS), [words])
        response.hangup()
        return response

    def too_long(self, pace: str) -> TwiML:
        return self.goodbye([self._words("too_long")], pace)

    def last_resort(self, step: steps.LastResort) -> TwiML:
        response = VoiceResponse()
        self._say(response, step.parts)
        response.dial(caller_id=step.shown_caller_id).number(step.number)
        return response

    def _accent(self, language: str) -> tuple[str, str]:
        """The recogniser's language and a voice to match. Twilio's basic voices cannot slow down."""
        voices = phrasing_for(language).carrier_voices
        return voices.get(self._words.country, voices[""])

    def _expected(self, turn: Turn) -> list[str]:
        written = self._words.phrasing.written
        if turn.asked == "confirm":
            return [str(written["reply.yes"]), str(written["reply.no"])]
        offered = (str(phrasing_for(language).written["page.language_name"]) for language in turn.offers)
        return [*_HINTS_BY_QUESTION.get(turn.asked, _USUAL_HINTS), *offered]

    def _offer_languages(self, parent: VoiceResponse | Gather, offers: Mapping[str, str]) -> None:
        for language, words in offers.items():
            code, voice = self._accent(language)
            parent.say(words, voice=voice, language=code)

    def _say(self, parent: VoiceResponse | Gather, parts: Iterable[str], pace: str = "normal") -> None:
        if not (words := _NOT_IN_XML.sub(" ", " ".join(parts)).strip()):
            return
        language = None if self._words.language == ENGLISH else self._language  # Twilio assumes English
        if pace == "slow":
            parent.say(voice=self._voice, language=language).prosody(words, rate="80%")
        else:
            parent.say(words, voice=self._voice, language=language)


def _where(turn: Turn) -> dict[str, str]:
    return {"turn": str(turn.number)} | ({} if turn.language == ENGLISH else {"lang": turn.language})


def leads_to_a_webhook(response: TwiML) -> bool:
    return any(verb.name == "Redirect" or "action" in verb.attrs for verb in response.verbs)


def nothing() -> TwiML:
    return VoiceResponse()


def reject(reason: Literal["rejected", "busy"]) -> TwiML:
    """The call is never picked up, so it is not billed."""
    response = VoiceResponse()
    response.reject(reason=reason)
    return response


def text_reply(body: str | None, callback: str | None = None) -> TwiML:
    """Twilio documents both attributes for the status callback, and is reported to have ignored the second."""
    response = MessagingResponse()
    if body:
        response.message(_NOT_IN_XML.sub(" ", body)[:LONGEST_TEXT], action=callback, status_callback=callback)
    return response


def pause_seconds(turn: Turn) -> float:
    """The silence that has passed when Twilio sends the answer. It states none for "auto", so a second is assumed."""
    pause = _pause_that_ends(turn)
    return pause if isinstance(pause, int) else 1


def _pause_that_ends(turn: Turn) -> int | str:
    if turn.patient or turn.asked in _ANSWERED_IN_PIECES:
        return 2
    # A whole second at a read-back, so that "yes... no, wait" arrives as one answer.
    return 1 if turn.facts_parts else "auto"


def _hints(phrases: Iterable[str]) -> str:
    cleaned = (" ".join(_NOT_IN_XML.sub(" ", phrase).replace(",", " ").split()) for phrase in phrases)
    return ",".join([hint for hint in dict.fromkeys(cleaned) if 0 < len(hint) <= MAX_HINT_CHARACTERS][:MAX_HINTS])
