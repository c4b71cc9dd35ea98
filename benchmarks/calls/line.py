"""A call that notes when each message of the server arrives."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from websockets.sync.client import ClientConnection

from receptionist.simulator.stream import MediaStream, read_message
from receptionist.simulator.tunnel import CarrierError, Tunnel, new_sid
from receptionist.simulator.twiml import CALL_VERBS, read_verbs
from receptionist.speech.codec import SAMPLE_RATE, decode_mulaw

TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Arrival:
    at: float
    event: str
    audio: bytes
    plays_at: float
    stall_seconds: float  # for which the queue had been empty


class _Tap:
    """Stands between the simulator's stream and its socket."""

    def __init__(self, socket: ClientConnection) -> None:
        self.send, self.close = socket.send, socket.close
        self.stream_sid = ""
        self.arrivals: list[Arrival] = []
        self.plays_until = 0.0
        self._socket = socket

    def __iter__(self) -> Iterator[str | bytes]:
        for frame in self._socket:
            now = time.monotonic()
            while not self.stream_sid:
                time.sleep(0.001)
            event, content = read_message(frame, self.stream_sid)
            audio = content if isinstance(content, bytes) else b""
            plays_at = now if event == "clear" else max(now, self.plays_until)
            stall, self.plays_until = max(now - self.plays_until, 0), plays_at + len(audio) / SAMPLE_RATE
            self.arrivals.append(Arrival(now, event, audio, plays_at, stall))
            yield frame


class TimedCall:
    def __init__(self, tunnel: Tunnel, phone: str) -> None:
        self.sid = new_sid("CA")
        self._tunnel = tunnel
        self._fields = {"CallSid": self.sid, "From": phone, "To": tunnel.account.phone_number, "Direction": "inbound"}
        stream = next((verb for verb in read_verbs(self._post("voice", "ringing"), CALL_VERBS) if len(verb)), None)
        if stream is None or stream.tag != "Connect":
            raise CarrierError("The call was not given a media stream")
        parameters = {element.attrib["name"]: element.attrib["value"] for element in stream.iter("Parameter")}
        self._tap = _Tap(tunnel.open_socket(stream[0].attrib["url"]))
        self.stream = MediaStream(self._tap, tunnel.account.sid, self.sid, parameters)
        self._tap.stream_sid = self.stream.sid

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stream.close()
        self._post("status", "completed")

    def say(self, mulaw: bytes) -> tuple[float, float]:
        """When the first and the last voiced samples were sent."""
        self.stream.speak(decode_mulaw(mulaw))
        if self.stream.closed:
            raise CarrierError("The server hung up on the caller")
        ended = self.stream.timings[-1].speech_ended
        return ended - (len(mulaw) - 1) // 160 * 0.02, ended

    def since(self, instant: float) -> list[Arrival]:
        return [arrival for arrival in self._tap.arrivals if arrival.at > instant]

    def await_reply(self, after: float, holding: frozenset[bytes] = frozenset()) -> None:
        """Until all of it has arrived. A pause follows the mark of every clause but the last."""

        def is_whole() -> bool:
            *_, audio, last = [None, None, *self.since(after)]
            ends_in_mark = audio and last.event == "mark" and audio.audio not in holding
            return bool(ends_in_mark and time.monotonic() - last.at > 0.1)

        if not self.stream.wait_until(is_whole, TIMEOUT_SECONDS):
            raise CarrierError(f"Dead air: no whole reply within {TIMEOUT_SECONDS} seconds")

    @property
    def seconds_queued(self) -> float:
        return self._tap.plays_until - time.monotonic()

    def hear_out(self, then_seconds: float) -> None:
        while self.seconds_queued + then_seconds > 0:
            time.sleep(max(self.seconds_queued + then_seconds, 0))

    def record(self) -> dict[str, Any]:
        """The server's transcript, which the caller reads in place of ears."""
        return self._tunnel.api(f"/api/calls/{self.sid}")

    def _post(self, path: str, status: str) -> Any:
        return self._tunnel.post(f"{self._tunnel.public_url}/twilio/{path}", self._fields | {"CallStatus": status})


def last_words(record: dict[str, Any], speaker: str) -> str:
    return next((turn["text"] for turn in reversed(record["turns"]) if turn["speaker"] == speaker), "")
