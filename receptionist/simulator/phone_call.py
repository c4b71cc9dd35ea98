"""One inbound call. The carrier follows the server's TwiML until it is the caller's turn."""

import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, get_args
from urllib.parse import urljoin
from xml.etree.ElementTree import Element

import httpx
import numpy as np
from numpy.typing import NDArray
from websockets.exceptions import WebSocketException

from receptionist.simulator.call_audio import ReplyTiming
from receptionist.simulator.line import Line
from receptionist.simulator.stream import MediaStream
from receptionist.simulator.tunnel import CarrierError, Tunnel, new_sid
from receptionist.simulator.twiml import CALL_VERBS, WHISPER_VERBS, read_verbs, words_in

# A line that forwards to our number keeps the caller ID, shows its own, or shows none.
Forwarding = Literal["forwards_back", "forwards_back_as_itself", "forwards_back_withheld"]
Staff = Literal["accepts", "declines", "voicemail", "no_answer", "busy"] | Forwarding
Voice = Callable[[str], NDArray[np.float32]]

MOST_FETCHES_IN_A_TURN = 10
MOST_FORWARDS = 3


@dataclass(frozen=True)
class Heard:
    text: str
    asked: str | None
    ended: bool


@dataclass(frozen=True)
class Transfer:
    number: str
    caller_id: str
    whisper: str  # what the staff member was told
    bridged: bool


class SimulatedCall(ABC):
    """What a call has on any kind of line. Its caller reads our replies from the API."""

    def __init__(self, sid: str, tunnel: Tunnel, voice: Voice) -> None:
        self.sid = sid
        self.heard = Heard("", None, False)
        self.ended = False
        self.voice = voice
        self._tunnel = tunnel
        self._replies_heard = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.hang_up()

    @abstractmethod
    def hang_up(self) -> None: ...

    def _new_replies(self) -> list[str]:
        turns = self._tunnel.api(f"/api/calls/{self.sid}")["turns"]
        replies = [turn["text"] for turn in turns if turn["speaker"] == "receptionist"]
        new, self._replies_heard = replies[self._replies_heard :], len(replies)
        return new


class PhoneCall(SimulatedCall):
    """`say`, `press` and `stay_silent` act, then listen, and return what was heard."""

    def __init__(
        self,
        tunnel: Tunnel,
        caller_id: str,
        voice: Voice,
        staff: Staff,
        gaps_in_silence: bool,
        status_callback: bool,
        fields: Mapping[str, str],
        line: Line | None = None,
    ) -> None:
        super().__init__(new_sid("CA"), tunnel, voice)
        self.stream: MediaStream | None = None
        self.gather: Element | None = None  # the <Gather> that is waiting for the caller
        self.transfers: list[Transfer] = []
        self.rejected: str | None = None  # the reason, if the call was never picked up
        self.came_back: list[PhoneCall] = []  # the new calls that this one's dials were forwarded as
        self._times_forwarded = 0
        self._staff = staff
        self._gaps_in_silence = gaps_in_silence
        self._line = line
        self._status_callback = status_callback
        number = tunnel.account.phone_number
        self._fields = {"CallSid": self.sid, "From": caller_id, "To": number, "Direction": "inbound", "FromCity": ""}
        self._fields.update(fields)
        self._began = time.monotonic()
        self._url = tunnel.public_url + "/twilio/voice"
        self._last_request: dict[str, str] = {}
        self._verbs: deque[Element] = deque()
        self._connect: Element | None = None  # the <Connect> that is running
        self._words: list[str] = []
        self._fetches = 0

    @property
    def timings(self) -> list[ReplyTiming]:
        return self.stream.timings if self.stream else []

    def ring(self) -> None:
        self._fetch(self._url, {"CallStatus": "ringing"})
        self._run_verbs()

    def say(self, text: str) -> Heard:
        self.speak(text)
        return self.listen()

    def speak(self, text: str) -> None:
        """Say something and return without listening, so as to interrupt or to hang up."""
        if self._connect is not None and self.stream:
            self.stream.speak(self.voice(text))
        else:
            self._answer_gather("speech", {"SpeechResult": text})

    def press(self, keys: str) -> Heard:
        if self._connect is not None and self.stream:
            for key in keys:
                self.stream.press(key)
                time.sleep(0.1)
        else:
            gather = self._open_gather()
            digits = keys.partition(gather.get("finishOnKey", "#"))[0]
            self._answer_gather("dtmf", {"Digits": digits[: int(gather.get("numDigits", len(digits)))]})
        return self.listen()

    def stay_silent(self) -> Heard:
        if self._connect is not None and self.stream:
            self.stream.expect_reply()
        else:
            gather, self.gather = self._open_gather(), None
            if gather.get("actionOnEmptyResult") == "true":
                self._fetch(gather.get("action", ""), {})
        return self.listen()

    def repeat_last_webhook(self) -> Heard:
        """Send the last request again, as Twilio does when an answer is lost."""
        self.gather = None
        self._fetch(self._url, self._last_request)
        return self.listen()

    def lose_stream(self) -> Heard:
        """The socket closes with no `stop`, and the caller stays on the line."""
        if self.stream is None:
            raise CarrierError("This call has no stream")
        self.stream.close(send_stop=False)
        return self.listen()

    def hang_up(self, send_stop: bool = True) -> None:
        if self.ended:
            return
        self.ended = True
        self.gather = self._connect = None
        if self.stream:
            self.stream.close(send_stop)
        if self._status_callback:
            with suppress(httpx.TransportError):  # callbacks are best-effort
                self.send_status_callback()

    def send_status_callback(self) -> None:
        duration = str(round(time.monotonic() - self._began))
        fields = self._fields | {"CallStatus": "completed", "CallDuration": duration}
        response = self._tunnel.post(self._tunnel.public_url + "/twilio/status", fields)
        if not response.is_success:
            raise CarrierError(f"15003: the status callback answered {response.status_code}")

    def save_wav(self, path: Path) -> None:
        if self.stream is None:
            raise CarrierError("This call had no stream, so there is no audio to save")
        self.stream.save_wav(path)

    def listen(self) -> Heard:
        """Wait until the receptionist has finished speaking, or the call is over."""
        self._run_verbs()
        while self._connect is not None and self.stream:
            self._words += self.stream.hear_reply(self._new_replies)
            if not self.stream.closed:
                break
            self.stream.close(send_stop=False)
            self._leave_stream(self._connect)
            self._run_verbs()
        asked = None if self.ended else self._tunnel.api(f"/api/calls/{self.sid}")["asked"]
        self.heard = Heard(" ".join(self._words), asked, self.ended)
        self._words, self._fetches = [], 0
        return self.heard

    def _open_gather(self) -> Element:
        if self.gather is None:
            raise CarrierError("Nobody is listening: the call has ended, or its last reply was not listened to")
        return self.gather

    def _answer_gather(self, kind: str, fields: dict[str, str]) -> None:
        gather = self._open_gather()
        if kind not in gather.get("input", "dtmf").split():
            raise CarrierError(f"This <Gather> does not take {kind}")
        self.gather = None
        self._fetch(gather.get("action", ""), fields)

    def _fetch(self, url: str, fields: dict[str, str]) -> None:
        self._count_fetch()
        self._url, self._last_request = urljoin(self._url, url), fields
        response = self._tunnel.post(self._url, self._fields | {"CallStatus": "in-progress"} | fields)
        self._verbs = deque(read_verbs(response, CALL_VERBS))

    def _count_fetch(self) -> None:
        self._fetches += 1
        if self._fetches > MOST_FETCHES_IN_A_TURN:
            raise CarrierError("The TwiML goes round in a loop")

    def _run_verbs(self) -> None:
        while not self.ended and self.gather is None and self._connect is None:
            verb = self._verbs.popleft() if self._verbs else Element("Hangup")
            match verb.tag:
                case "Say":
                    self._words.append(words_in(verb))
                case "Gather":
                    self._words += map(words_in, verb.iter("Say"))
                    self.gather = verb
                case "Redirect":
                    self._fetch(words_in(verb), {})
                case "Connect":
                    self._open_stream(verb)
                case "Dial":
                    self._dial(verb)
                case "Reject":
                    self.rejected = verb.get("reason", "rejected")
                    self.hang_up()
                case "Hangup":
                    self.hang_up()
                case "Pause":
                    pass  # only a stream runs in real time

    def _open_stream(self, connect: Element) -> None:
        if self.stream:
            raise CarrierError("A call can have only one two-way stream")
        parameters = {element.get("name", ""): element.get("value", "") for element in connect.iter("Parameter")}
        try:
            socket = self._tunnel.open_socket(connect[0].attrib["url"])
            self.stream = MediaStream(
                socket, self._tunnel.account.sid, self.sid, parameters, self._gaps_in_silence, self._line
            )
            self._connect = connect
        except (OSError, WebSocketException):
            self._leave_stream(connect)

    def _leave_stream(self, connect: Element) -> None:
        self._connect = None
        if action := connect.get("action"):
            self._fetch(action, {})

    def _dial(self, dial: Element) -> None:
        number, leg_sid = words_in(dial), new_sid("CA")
        caller_id = dial.get("callerId", self._fields["From"])
        if caller_id not in (self._fields["From"], self._fields["To"]) or not caller_id.startswith("+"):
            raise CarrierError("13214: <Dial> has an invalid callerId")
        answered = self._staff not in ("no_answer", "busy")
        unanswered_status = "no-answer" if self._staff == "no_answer" else "busy"
        if self._staff in get_args(Forwarding):
            answered = self._forward_back(number, caller_id)
        bridged, whisper = answered, ""
        if answered and len(dial) and (url := dial[0].get("url")):
            leg = {"CallSid": leg_sid, "ParentCallSid": self.sid, "From": caller_id, "To": number}
            leg |= {"Direction": "outbound-dial", "CallStatus": "in-progress"}
            bridged, whisper = self._whisper(urljoin(self._url, url), leg)
        self.transfers.append(Transfer(number, caller_id, whisper, bridged))
        if action := dial.get("action"):
            # A voicemail that picks up counts as completed, just as a person does.
            status = "completed" if answered else unanswered_status
            self._fetch(action, {"DialCallStatus": status, "DialCallSid": leg_sid, "DialBridged": str(bridged).lower()})

    def _forward_back(self, number: str, caller_id: str) -> bool:
        """The dialled line forwards to our number, where it is a new call. Tells whether that was picked up."""
        if self._times_forwarded == MOST_FORWARDS:
            raise CarrierError("The call is forwarded round in a loop")
        shown = {"forwards_back_as_itself": number, "forwards_back_withheld": "anonymous"}.get(self._staff, caller_id)
        with PhoneCall(self._tunnel, shown, self.voice, self._staff, False, self._status_callback, {}) as call:
            call._times_forwarded = self._times_forwarded + 1
            self.came_back.append(call)
            call.ring()
        return call.rejected is None

    def _whisper(self, url: str, leg: dict[str, str], digits: str = "") -> tuple[bool, str]:
        """Run TwiML on the dialled leg. The two calls are joined if it runs out without hanging up."""
        self._count_fetch()
        key = {"accepts": "1", "declines": "2"}.get(self._staff, "")
        words: list[str] = []
        for verb in read_verbs(self._tunnel.post(url, leg | ({"Digits": digits} if digits else {})), WHISPER_VERBS):
            words += map(words_in, verb.iter("Say"))
            if verb.tag == "Hangup":
                return False, " ".join(words)
            if verb.tag == "Redirect":
                bridged, more = self._whisper(urljoin(url, words_in(verb)), leg)
            elif verb.tag == "Gather" and (key or verb.get("actionOnEmptyResult") == "true"):
                bridged, more = self._whisper(urljoin(url, verb.get("action", "")), leg, key)
            else:
                continue
            return bridged, " ".join([*words, more]).strip()
        return True, " ".join(words)
