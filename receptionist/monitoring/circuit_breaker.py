"""Skipping a hosted provider that keeps failing."""

import threading
from collections.abc import Callable

FAILURES_BEFORE_REST = 3
REST_SECONDS = 30


class CircuitBreaker:
    """How a provider has been doing. After each rest, one request finds out whether it is back."""

    def __init__(self, seconds_now: Callable[[], float]) -> None:
        self._seconds_now = seconds_now
        self._failures = 0
        self._rests_until = 0.0
        self._lock = threading.Lock()

    def allows_a_try(self) -> bool:
        with self._lock:
            if self._failures < FAILURES_BEFORE_REST:
                return True
            if self._seconds_now() < self._rests_until:
                return False
            self._rests_until = self._seconds_now() + REST_SECONDS
            return True

    def note(self, answered: bool) -> None:
        with self._lock:
            self._failures = 0 if answered else self._failures + 1
            self._rests_until = self._seconds_now() + REST_SECONDS
