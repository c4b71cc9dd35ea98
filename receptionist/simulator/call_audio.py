"""The caller's end of a call's audio, on any kind of line: it moves both ways in real time, 20 ms at a time."""

import threading
import time
import wave
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from receptionist.simulator.line import Line
from receptionist.simulator.tunnel import CarrierError
from receptionist.speech.codec import SAMPLE_RATE, decode_mulaw, encode_mulaw

FRAME_BYTES = 160
FRAME_SECONDS = FRAME_BYTES / SAMPLE_RATE
SILENCE = b"\xff"
VOICED_LEVEL = 0.01  # -40 dB of full scale
REPLY_TIMEOUT_SECONDS = 60
TURN_GAP_SECONDS = 0.5
# No voice is faster than this, so a reply that stops sooner is waiting for its next sentence.
LEAST_SECONDS_PER_CHARACTER = 0.045
STALL_SECONDS = 3.0


@dataclass
class ReplyTiming:
    """Instants on `time.monotonic`."""

    speech_ended: float  # the caller's last voiced sample was sent
    first_audio: float | None = None  # the first reply audio arrived

    @property
    def seconds(self) -> float | None:
        return None if self.first_audio is None else self.first_audio - self.speech_ended


class CallAudio(ABC):
    def __init__(self, line: Line | None) -> None:
        self.timings: list[ReplyTiming] = []
        self.closed = False
        self._line = line or Line()
        self._changed = threading.Condition()  # guards everything below
        self._fault: CarrierError | None = None
        self._to_say = bytearray()
        self._to_play = bytearray()
        self._played = 0
        self._played_before_reply = 0
        self._quiet_frames = 0
        self._caller_track = bytearray()
        self._receptionist_track = bytearray()
        self._threads: list[threading.Thread] = []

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

    def wait_until(self, holds: Callable[[], bool], timeout_seconds: float) -> bool:
        """Wait for a condition or for the stream to close. False if neither came in time."""
        with self._changed:
            came = self._changed.wait_for(lambda: bool(self._fault) or self.closed or holds(), timeout_seconds)
        if self._fault:
            raise self._fault
        return came

    def hear_reply(self, new_replies: Callable[[], list[str]]) -> list[str]:
        """Wait until the receptionist has finished. `new_replies` reads the transcript, in place of ears."""

        def has_paused() -> bool:
            return self.reply_seconds > 0 and self.quiet_seconds >= TURN_GAP_SECONDS

        def has_finished() -> bool:
            whole = self.reply_seconds >= LEAST_SECONDS_PER_CHARACTER * sum(map(len, replies))
            return self.quiet_seconds >= (TURN_GAP_SECONDS if replies and whole else STALL_SECONDS)

        if not self.wait_until(has_paused, REPLY_TIMEOUT_SECONDS):
            raise CarrierError(f"Dead air: no whole reply within {REPLY_TIMEOUT_SECONDS} seconds")
        replies = new_replies()
        self.wait_until(has_finished, REPLY_TIMEOUT_SECONDS)
        return replies + new_replies() if self.reply_seconds > 0 else []

    def save_wav(self, path: Path) -> None:
        """Both sides mixed, as a listener on the line would have heard them."""
        with self._changed:
            mixed = decode_mulaw(bytes(self._caller_track)) + decode_mulaw(bytes(self._receptionist_track))
        with path.open("wb") as file, wave.open(file, "wb") as recording:
            recording.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            recording.writeframes((np.clip(mixed, -1, 1) * 32767).astype("<i2").tobytes())

    @abstractmethod
    def _send_frame(self, frame: bytes | None, is_speech: bool, number: int) -> None:
        """`frame` is None if the line has lost it."""

    def _start(self, receive: Callable[[], None]) -> None:
        self._threads = [threading.Thread(target=work, daemon=True) for work in (receive, self._keep_time)]
        for thread in self._threads:
            thread.start()

    def _queue(self, mulaw: bytes) -> None:
        if self.timings and self.timings[-1].first_audio is None:
            self.timings[-1].first_audio = time.monotonic()
        self._to_play += mulaw
        self._quiet_frames = 0

    def _keep_time(self) -> None:
        began = time.monotonic()
        frames = 0
        while not self.closed:
            frames += 1
            time.sleep(max(0.0, began + frames * FRAME_SECONDS - time.monotonic()))
            with self._changed:
                self._play_frame()
                self._say_frame(frames)
                self._changed.notify_all()

    def _play_frame(self) -> None:
        frame = _take_frame(self._to_play)
        self._played += len(frame)
        self._quiet_frames = 0 if frame else self._quiet_frames + 1
        self._receptionist_track += frame.ljust(FRAME_BYTES, SILENCE)

    def _say_frame(self, number: int) -> None:
        speech = _take_frame(self._to_say)
        frame = self._line.carry(speech.ljust(FRAME_BYTES, SILENCE))
        self._caller_track += frame or SILENCE * FRAME_BYTES
        self._send_frame(frame, bool(speech), number)
        if speech and not self._to_say:
            self.timings.append(ReplyTiming(speech_ended=time.monotonic()))
            self.expect_reply()


def _take_frame(audio: bytearray) -> bytes:
    frame = bytes(audio[:FRAME_BYTES])
    del audio[:FRAME_BYTES]
    return frame
