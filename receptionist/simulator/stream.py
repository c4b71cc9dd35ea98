"""The carrier's end of a media stream: audio moves both ways in real time, 20 ms at a time."""

import base64
import json
import threading
import time
import wave
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection

from receptionist.simulator.line import Line
from receptionist.simulator.tunnel import CarrierError, new_sid
from receptionist.speech.codec import decode_mulaw, encode_mulaw

SAMPLE_RATE = 8000
FRAME_BYTES = 160
FRAME_SECONDS = FRAME_BYTES / SAMPLE_RATE
SILENCE = b"\xff"
VOICED_LEVEL = 0.01  # -40 dB of full scale
MOST_QUEUED_BYTES = 600 * SAMPLE_RATE


@dataclass
class ReplyTiming:
    """Instants on `time.monotonic`."""

    speech_ended: float  # the caller's last voiced sample was sent
    first_audio: float | None = None  # the first reply audio arrived

    @property
    def seconds(self) -> float | None:
        return None if self.first_audio is None else self.first_audio - self.speech_ended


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


class MediaStream:
    def __init__(
        self,
        socket: ClientConnection,
        account_sid: str,
        call_sid: str,
        parameters: Mapping[str, str],
        gaps_in_silence: bool = False,
        line: Line | None = None,
    ) -> None:
        self.sid = new_sid("MZ")
        self.timings: list[ReplyTiming] = []
        self.clears = 0
        self.closed = False
        self.cut_off_seconds = 0.0  # audio still queued when the socket closed
        self._socket = socket
        self._ids = {"accountSid": account_sid, "callSid": call_sid}
        self._gaps_in_silence = gaps_in_silence
        self._line = line or Line()
        self._changed = threading.Condition()  # guards everything below
        self._fault: CarrierError | None = None
        self._sequence = 1
        self._chunk = 0
        self._to_say = bytearray()
        self._to_play = bytearray()
        self._marks: deque[tuple[int, str]] = deque()  # each is due once this many bytes have been played
        self._played = 0
        self._played_before_reply = 0
        self._quiet_frames = 0
        self._caller_track = bytearray()
        self._receptionist_track = bytearray()
        for message in start_messages(account_sid, call_sid, self.sid, parameters):
            socket.send(message)
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._receive, self._keep_time)]
        for thread in self._threads:
            thread.start()

    @property
    def reply_seconds(self) -> float:
        """How much audio has been played since the caller last spoke or pressed a key."""
        return (self._played - self._played_before_reply) / SAMPLE_RATE

    @property
    def quiet_seconds(self) -> float:
        return self._quiet_frames * FRAME_SECONDS

    def expect_reply(self) -> None:
        with self._changed:
            self._played_before_reply = self._played

    def speak(self, samples: NDArray[np.float32]) -> None:
        """Returns once the last voiced sample has been sent."""
        voiced = np.flatnonzero(np.abs(samples) > VOICED_LEVEL)
        with self._changed:
            self._to_say += encode_mulaw(samples[: voiced[-1] + 1] if voiced.size else samples)
        self.wait_until(lambda: not self._to_say, len(samples) / SAMPLE_RATE + 30)

    def press(self, key: str) -> None:
        with self._changed:
            self.expect_reply()
            self._send("dtmf", {"track": "inbound_track", "digit": key})

    def wait_until(self, holds: Callable[[], bool], timeout_seconds: float) -> bool:
        """Wait for a condition or for the stream to close. False if neither came in time."""
        with self._changed:
            came = self._changed.wait_for(lambda: bool(self._fault) or self.closed or holds(), timeout_seconds)
        if self._fault:
            raise self._fault
        return came

    def close(self, send_stop: bool = True) -> None:
        with self._changed:
            if send_stop:
                self._send("stop", self._ids)
            self.closed = True
        self._socket.close()
        for thread in self._threads:
            thread.join()

    def save_wav(self, path: Path) -> None:
        """Both sides mixed, as a listener on the line would have heard them."""
        with self._changed:
            mixed = decode_mulaw(bytes(self._caller_track)) + decode_mulaw(bytes(self._receptionist_track))
        with path.open("wb") as file, wave.open(file, "wb") as recording:
            recording.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            recording.writeframes((np.clip(mixed, -1, 1) * 32767).astype("<i2").tobytes())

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
            if self.timings and self.timings[-1].first_audio is None:
                self.timings[-1].first_audio = time.monotonic()
            self._to_play += content
            self._quiet_frames = 0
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

    def _keep_time(self) -> None:
        began = time.monotonic()
        frames = 0
        while not self.closed:
            frames += 1
            time.sleep(max(0.0, began + frames * FRAME_SECONDS - time.monotonic()))
            with self._changed:
                self._play_frame()
                self._send_frame(timestamp_ms=frames * 20)
                self._changed.notify_all()

    def _play_frame(self) -> None:
        frame = _take_frame(self._to_play)
        self._played += len(frame)
        self._quiet_frames = 0 if frame else self._quiet_frames + 1
        self._receptionist_track += frame.ljust(FRAME_BYTES, SILENCE)
        self._return_marks()

    def _send_frame(self, timestamp_ms: int) -> None:
        speech = _take_frame(self._to_say)
        frame = self._line.carry(speech.ljust(FRAME_BYTES, SILENCE))
        self._caller_track += frame or SILENCE * FRAME_BYTES
        if speech or not self._gaps_in_silence:
            self._chunk += 1
            media = {"track": "inbound", "chunk": str(self._chunk), "timestamp": str(timestamp_ms)}
            if frame:
                self._send("media", media | {"payload": base64.b64encode(frame).decode()})
        if speech and not self._to_say:
            self.timings.append(ReplyTiming(speech_ended=time.monotonic()))
            self.expect_reply()

    def _send(self, event: str, content: Mapping[str, Any]) -> None:
        if self.closed:
            return
        self._sequence += 1
        message = {"event": event, "sequenceNumber": str(self._sequence), "streamSid": self.sid, event: content}
        with suppress(ConnectionClosed):  # the receiving thread notices
            self._socket.send(json.dumps(message))


def _take_frame(audio: bytearray) -> bytes:
    frame = bytes(audio[:FRAME_BYTES])
    del audio[:FRAME_BYTES]
    return frame
