"""One SIP call as a `Transport`. The stack has no marks, so we count what has really left."""

import asyncio
import copy
import time
from collections import deque
from contextlib import suppress

import baresip
import numpy as np
from baresip import AudioNotActive, AudioRestarted, BaresipError, CallState, Event, StackEvent

from receptionist.call.transport import Audio, Closed, Key, Played, Received
from receptionist.speech.codec import SAMPLE_RATE, decode_mulaw, encode_mulaw

_POLL_SECONDS = 0.01
_HELD_AFTER_SECONDS = 0.2  # with no way to send; a shorter break is the stream being set up again
_SAMPLE_BYTES = 2  # the stack takes and gives 16-bit samples, in either law
_FULL_SCALE = 32768
_LEAD_SAMPLES = SAMPLE_RATE  # left with the stack, so that a busy moment here is no gap on the line


class Leg:
    """Being put on hold reads as a stream that has died, so nothing counts as heard while nobody could hear it."""

    def __init__(self, call: baresip.Call) -> None:
        self.call = call
        self.closed = asyncio.Event()
        self.holds = 0
        self._audible = asyncio.Event()  # also set once it is closed
        self._audio = call.audio
        # Looking at the counters hides a restart from the object that looks, so another one reads and writes.
        self._counters = copy.copy(call.audio)
        self._received: asyncio.Queue[Received] | None = None
        self._unplayed = bytearray()
        self._handed_over = 0  # how much of that is with the stack
        self._played = 0
        self._marks: deque[tuple[int, str]] = deque()  # each is due once this much has been played
        self._must_flush = False
        self._flushed_by_frame = 0
        self._could_send_at = 0.0
        call.on(self._on_event)
        call.on_dtmf(lambda key: self._report(Key(key.digit)))
        self._polling = asyncio.create_task(self._poll())
        if call.state is CallState.CLOSED:
            self._close()

    @property
    def queued_seconds(self) -> float:
        return len(self._unplayed) / SAMPLE_RATE

    async def pick_up(self) -> None:
        if self.call.state is CallState.INCOMING:
            try:
                await self.call.answer()
                await self.call.wait_established()
            except BaresipError:
                await self.hang_up()

    async def hang_up(self) -> None:
        """A call that was never picked up gets a busy signal."""
        if not self.closed.is_set():
            with suppress(BaresipError):
                await (self.call.reject() if self.call.state is CallState.INCOMING else self.call.hangup())
            self._close()

    async def wait_until_audible(self, seconds: float) -> bool:
        """False if it closes first, or is still on hold."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._audible.wait()
        return self._audible.is_set() and not self.closed.is_set()

    def listen(self) -> None:
        """Start afresh: `receive` gives what comes from now on."""
        self._drop_unplayed()
        self._marks.clear()
        self._received = asyncio.Queue()
        if self.closed.is_set() or not self._audible.is_set():
            self._report(Closed(hung_up=self.closed.is_set()))

    def stop_listening(self) -> None:
        self._drop_unplayed()
        self._received = None

    async def receive(self) -> Received:
        return await self._received.get() if self._received else Closed(hung_up=self.closed.is_set())

    async def play(self, mulaw: bytes) -> None:
        if self._audible.is_set() and not self.closed.is_set():
            self._unplayed += mulaw
            self._exchange()

    async def mark(self, name: str) -> None:
        if self._audible.is_set() and not self.closed.is_set():
            self._marks.append((self._played + len(self._unplayed), name))

    async def clear(self) -> None:
        self._drop_unplayed()
        while self._marks:
            self._report(Played(self._marks.popleft()[1]))
        self._exchange()

    def _on_event(self, event: StackEvent) -> None:
        if event.event is Event.CALL_CLOSED:
            self._close()

    def _close(self) -> None:
        if not self.closed.is_set():
            self._polling.cancel()
            self.closed.set()
            self._audible.set()
            self._report(Closed(hung_up=True))

    async def _poll(self) -> None:
        while True:
            self._exchange()
            await asyncio.sleep(_POLL_SECONDS)

    def _exchange(self) -> None:
        if self.closed.is_set():
            return
        can_send = False
        try:
            counters, is_ready = self._counters.stats(), self._counters.info().tx_ready
            # After the counters, since this is what fails if they belong to a new stream.
            if pcm := self._audio.read(_LEAD_SAMPLES * _SAMPLE_BYTES):
                self._report(Audio(encode_mulaw((np.frombuffer(pcm, np.int16) / _FULL_SCALE).astype(np.float32))))
            if can_send := is_ready and self.call.state is CallState.ESTABLISHED and not self.call.remote_on_hold:
                self._send(counters)
        except (AudioNotActive, AudioRestarted):  # what the stack held may be lost, so it is sent again
            self._handed_over, self._must_flush, self._flushed_by_frame = 0, True, 0
        self._follow_hold(can_send)

    def _send(self, counters: baresip.AudioStats) -> None:
        if self._must_flush and counters.tx_buffered:
            self._audio.flush_tx()
            # The stack flushes at its next frame, and would take new audio with the old.
            self._flushed_by_frame = counters.tx_silence_frames + 2
        self._must_flush = False
        if counters.tx_silence_frames < self._flushed_by_frame:
            return
        gone = max(self._handed_over - counters.tx_buffered // _SAMPLE_BYTES, 0)
        del self._unplayed[:gone]
        self._handed_over, self._played = self._handed_over - gone, self._played + gone
        while self._marks and self._marks[0][0] <= self._played:
            self._report(Played(self._marks.popleft()[1]))
        if more := bytes(self._unplayed[self._handed_over : _LEAD_SAMPLES]):
            pcm = (decode_mulaw(more) * _FULL_SCALE).astype(np.int16).tobytes()
            self._handed_over += self._audio.write(pcm) // _SAMPLE_BYTES

    def _follow_hold(self, can_send: bool) -> None:
        if can_send:
            self._could_send_at = time.monotonic()
            self._audible.set()
        elif self._audible.is_set() and (
            self.call.remote_on_hold or time.monotonic() - self._could_send_at >= _HELD_AFTER_SECONDS
        ):
            self._audible.clear()
            self.holds += 1
            self._drop_unplayed()
            self._marks.clear()
            self._report(Closed())

    def _drop_unplayed(self) -> None:
        self._must_flush |= self._handed_over > 0
        self._unplayed.clear()
        self._handed_over = 0

    def _report(self, received: Received) -> None:
        if self._received:
            self._received.put_nowait(received)
