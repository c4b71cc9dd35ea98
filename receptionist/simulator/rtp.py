"""A far end's audio over RTP: G.711 in either law, and keys as telephone events (RFC 4733)."""

import secrets
import socket
import struct
from collections import deque
from contextlib import suppress

import numpy as np

from receptionist.simulator.call_audio import FRAME_BYTES, CallAudio
from receptionist.simulator.line import Line
from receptionist.speech.codec import decode_mulaw, encode_mulaw

PAYLOAD_TYPES = {"PCMU": 0, "PCMA": 8}
KEY_PAYLOAD_TYPE = 101
_KEYS = "0123456789*#"
_HEADER = struct.Struct("!BBHII")
_INAUDIBLE = 0.0005  # above A-law's smallest step, since it has no zero


def _alaw_tables() -> tuple[bytes, bytes]:
    """To mu-law and from it."""
    bits = np.arange(256) ^ 0x55
    segment, step = bits >> 4 & 7, (bits & 15) * 16 + 8
    magnitude = np.where(segment, (step + 256) << np.maximum(segment - 1, 0), step)
    levels = (np.where(bits & 128, magnitude, -magnitude) / 32768).astype(np.float32)
    nearest = np.abs(decode_mulaw(bytes(range(256)))[:, None] - levels).argmin(axis=1)
    return encode_mulaw(levels), bytes(nearest.astype(np.uint8))


_FROM_ALAW, _TO_ALAW = _alaw_tables()


class RtpStream(CallAudio):
    def __init__(self, host: str, codec: str = "PCMU", line: Line | None = None) -> None:
        super().__init__(line)
        self.codec = codec
        self.peer: tuple[str, int] | None = None  # nothing is sent while there is none
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind((host, 0))
        self._socket.settimeout(0.05)
        self.port: int = self._socket.getsockname()[1]
        self._source = secrets.randbits(32)
        self._key_packets: deque[tuple[int, bytes]] = deque()  # each with its place in its key's run
        self._start(self._receive)

    def press(self, key: str) -> None:
        """Returns once it has been let go. The packet that says so is sent three times."""
        run = [(False, 1), (False, 2), (False, 3), (True, 4), (True, 4), (True, 4)]
        with self._changed:
            for place, (is_end, frames) in enumerate(run):
                event = struct.pack("!BBH", _KEYS.index(key), is_end << 7 | 10, frames * FRAME_BYTES)
                self._key_packets.append((place, event))
            self.expect_reply()
        self.wait_until(lambda: not self._key_packets, 5)

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify_all()

    def _receive(self) -> None:
        while not self.closed:
            with suppress(TimeoutError):
                packet = self._socket.recv(2048)
                if packet[1] & 127 != PAYLOAD_TYPES[self.codec]:
                    continue
                audio = packet[_HEADER.size :]
                mulaw = audio.translate(_FROM_ALAW) if self.codec == "PCMA" else audio
                if mulaw and np.abs(decode_mulaw(mulaw)).max() > _INAUDIBLE:  # silence is sent too
                    with self._changed:
                        self._queue(mulaw)
        with self._changed:
            self._socket.close()

    def _send_frame(self, frame: bytes | None, is_speech: bool, number: int) -> None:
        kind, sampled_at = PAYLOAD_TYPES[self.codec], number
        payload = frame.translate(_TO_ALAW) if frame and self.codec == "PCMA" else frame
        if self._key_packets:
            place, event = self._key_packets.popleft()
            kind, sampled_at, payload = (place == 0) << 7 | KEY_PAYLOAD_TYPE, number - place, frame and event
        if payload and self.peer and not self.closed:
            header = _HEADER.pack(0x80, kind, number & 0xFFFF, sampled_at * FRAME_BYTES, self._source)
            self._socket.sendto(header + payload, self.peer)
