"""The carrier's end of a media stream: Twilio's messages on a WebSocket."""

import base64
import json
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection

from receptionist.simulator.call_audio import CallAudio
from receptionist.simulator.line import Line
from receptionist.simulator.tunnel import CarrierError, new_sid
from receptionist.speech.codec import SAMPLE_RATE

MOST_QUEUED_BYTES = 600 * SAMPLE_RATE


def start_messages(account_sid: str, call_sid: str, stream_sid: str, parameters: Mapping[str, str]) -> list[str]:
    start = {
        "streamSid": stream_sid,
        "accountSid": account_sid,
        "callSid": call_sid,
        "tracks": ["inbound"],
        "customParameters": dict(parameters),
        "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": SAMPLE_RATE, "channels": 1},
    }
    return [
        json.dumps({"event": "connected", "protocol": "Call", "version": "1.0.0"}),
        json.dumps({"event": "start", "sequenceNumber": "1", "streamSid": stream_sid, "start": start}),
    ]


def read_message(frame: str | bytes, stream_sid: str) -> tuple[str, bytes | str]:
    """The event and its audio or mark name. A missing or extra field is an error, as it is for Twilio."""
    if isinstance(frame, bytes):
        raise CarrierError("31950: a binary frame")
    with suppress(ValueError):
        match json.loads(frame):
            case {"event": "media", "streamSid": sid, "media": {"payload": str(payload), **inner}, **outer}:
                audio = base64.b64decode(payload, validate=True)
                if sid == stream_sid and not (inner or outer or audio.startswith(b"RIFF")):
                    return "media", audio
            case {"event": "mark", "streamSid": sid, "mark": {"name": str(name), **inner}, **outer}:
                if sid == stream_sid and not (inner or outer):
                    return "mark", name
            case {"event": "clear", "streamSid": sid, **outer}:
                if sid == stream_sid and not outer:
                    return "clear", ""
    raise CarrierError(f"31951: an invalid stream message: {frame[:120]}")


class MediaStream(CallAudio):
    def __init__(
        self,
        socket: ClientConnection,
        account_sid: str,
        call_sid: str,
        parameters: Mapping[str, str],
        gaps_in_silence: bool = False,
        line: Line | None = None,
    ) -> None:
        super().__init__(line)
        self.sid = new_sid("MZ")
        self.clears = 0
        self.cut_off_seconds = 0.0  # audio still queued when the socket closed
        self._socket = socket
        self._ids = {"accountSid": account_sid, "callSid": call_sid}
        self._gaps_in_silence = gaps_in_silence
        self._sequence = 1
        self._chunk = 0
        self._marks: deque[tuple[int, str]] = deque()  # each is due once this many bytes have been played
        for message in start_messages(account_sid, call_sid, self.sid, parameters):
            socket.send(message)
        self._start(self._receive)

    def press(self, key: str) -> None:
        with self._changed:
            self.expect_reply()
            self._send("dtmf", {"track": "inbound_track", "digit": key})

    def close(self, send_stop: bool = True) -> None:
        with self._changed:
            if send_stop:
                self._send("stop", self._ids)
            self.closed = True
        self._socket.close()
        for thread in self._threads:
            thread.join()

    def _receive(self) -> None:
        try:
            for frame in self._socket:
                with self._changed:
                    self._take(*read_message(frame, self.sid))
        except CarrierError as fault:
            self._fault = fault
        except ConnectionClosed:
            pass  # a dropped socket ends the stream just as a closed one does
        finally:
            with self._changed:
                self.closed = True
                self.cut_off_seconds = len(self._to_play) / SAMPLE_RATE
                self._changed.notify_all()

    def _take(self, event: str, content: bytes | str) -> None:
        if isinstance(content, bytes):
            if len(self._to_play) + len(content) > MOST_QUEUED_BYTES:
                raise CarrierError("31931: more than 10 minutes of audio are queued")
            self._queue(content)
        elif event == "mark":
            self._marks.append((self._played + len(self._to_play), content))
        else:
            self.clears += 1
            self._to_play.clear()
        self._return_marks()

    def _return_marks(self) -> None:
        # After a clear nothing is queued, so every mark comes back, looking just like a played one.
        while self._marks and (not self._to_play or self._marks[0][0] <= self._played):
            self._send("mark", {"name": self._marks.popleft()[1]})

    def _send_frame(self, frame: bytes | None, is_speech: bool, number: int) -> None:
        self._return_marks()
        if is_speech or not self._gaps_in_silence:
            self._chunk += 1
            media = {"track": "inbound", "chunk": str(self._chunk), "timestamp": str(number * 20)}
            if frame:
                self._send("media", media | {"payload": base64.b64encode(frame).decode()})

    def _send(self, event: str, content: Mapping[str, Any]) -> None:
        if self.closed:
            return
        self._sequence += 1
        message = {"event": event, "sequenceNumber": str(self._sequence), "streamSid": self.sid, event: content}
        with suppress(ConnectionClosed):  # the receiving thread notices
            self._socket.send(json.dumps(message))
