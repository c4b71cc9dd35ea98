"""Keeps the transfer that follows a failure from looping. It uses memory, since the database may be what failed."""

import threading
import time

_RINGS_FOR_SECONDS = 45.0


class LastResortDials:
    def __init__(self) -> None:
        self._ringing: dict[str | None, tuple[str, float]] = {}  # by caller ID: the call, and when it began
        self._lock = threading.Lock()

    def claim(self, call_sid: str, shown_caller_id: str | None) -> bool:
        """False while another call is being put through under this caller ID."""
        now = time.monotonic()
        with self._lock:
            self._ringing = {key: dial for key, dial in self._ringing.items() if now - dial[1] < _RINGS_FOR_SECONDS}
            return self._ringing.setdefault(shown_caller_id, (call_sid, now))[0] == call_sid

    def release(self, call_sid: str) -> None:
        with self._lock:
            self._ringing = {key: dial for key, dial in self._ringing.items() if dial[0] != call_sid}
