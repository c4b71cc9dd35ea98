"""The simulated carrier: one account with one number, whose webhooks point at a server on loopback."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from functools import cache, lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from receptionist.simulator.line import Line
from receptionist.simulator.messages import Message, MessagesApi
from receptionist.simulator.phone_call import PhoneCall, Staff
from receptionist.simulator.tunnel import Account, Tunnel, new_sid
from receptionist.simulator.twiml import TEXT_VERBS, read_verbs
from receptionist.speech.piper_voice import PiperVoice

CALLER_VOICE = "en_US-john-medium"
_OPT_OUT_WORDS = {"STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT"}
_OPT_IN_WORDS = {"START", "UNSTOP", "YES"}


@cache
def _load_voice(name: str) -> PiperVoice:
    return PiperVoice(name)


@lru_cache(maxsize=1024)
def _speak(text: str, voice: str) -> NDArray[np.float32]:
    return _load_voice(voice).speak(text)


def caller_speech(text: str, voice: str = CALLER_VOICE) -> NDArray[np.float32]:
    """A caller's line as audio. Ask for it before the call, and synthesis takes no CPU from the server."""
    return _speak(text, voice)


class Carrier:
    def __init__(self, phone_number: str = Account.phone_number) -> None:
        self.account = Account(phone_number=phone_number)
        self.tunnel = Tunnel(self.account)
        self.texts = MessagesApi(self.tunnel)
        self.account_api = self.texts.account_api
        self.restrictions = self.texts.restrictions
        self._calls = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with closing(self.tunnel), closing(self.texts):
            self.hang_up_all()

    def hang_up_all(self) -> None:
        self._calls.close()

    @property
    def environment(self) -> dict[str, str]:
        """The settings of a server that uses this carrier."""
        return {
            "RECEPTIONIST_PUBLIC_URL": self.tunnel.public_url,
            "RECEPTIONIST_API_TOKEN": self.tunnel.api_token,
            "TWILIO_ACCOUNT_SID": self.account.sid,
            "TWILIO_AUTH_TOKEN": self.account.auth_token,
            "TWILIO_PHONE_NUMBER": self.account.phone_number,
            "TWILIO_API_BASE_URL": self.texts.url,
        }

    def connect(self, server_url: str) -> None:
        self.tunnel.server_url = server_url

    def dial(
        self,
        caller_id: str,
        *,
        voice: str = CALLER_VOICE,
        staff: Staff = "accepts",
        gaps_in_silence: bool = False,
        status_callback: bool = True,
        fields: Mapping[str, str] | None = None,
        listen: bool = True,
        line: Line | None = None,
    ) -> PhoneCall:
        """Ring the number and hear the greeting. `staff` is how the business takes a transfer."""
        call = PhoneCall(
            self.tunnel,
            caller_id,
            lambda text: caller_speech(text, voice),
            staff,
            gaps_in_silence,
            status_callback,
            fields or {},
            line,
        )
        self._calls.enter_context(call)
        call.ring()
        if listen:
            call.listen()
        return call

    def text(self, sender: str, body: str, message_sid: str | None = None) -> list[str]:
        """Text the number. Returns those of the server's replies that reach the sender."""
        keyword = body.strip().upper()
        if keyword in _OPT_OUT_WORDS:
            self.texts.opted_out.add(sender)
        elif keyword in _OPT_IN_WORDS:
            self.texts.opted_out.discard(sender)
        message = Message(self.account.phone_number, body, "received", sid=message_sid or new_sid("SM"), sender=sender)
        self.texts.received.append(message)
        fields = {"MessageSid": message.sid, "From": sender, "To": self.account.phone_number}
        response = self.tunnel.post(self.tunnel.public_url + "/twilio/sms", fields | {"Body": body, "NumMedia": "0"})
        messages = [] if sender in self.texts.opted_out else read_verbs(response, TEXT_VERBS)
        replies = [self.texts.send_reply(sender, "".join(each.itertext()), each.get("action")) for each in messages]
        return [reply.body for reply in replies if not reply.error_code]
