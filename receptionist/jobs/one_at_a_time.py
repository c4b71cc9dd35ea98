"""Keeping a server that hangs from taking every thread of the worker, which texts need too."""

import threading
import time
from datetime import timedelta

from receptionist.clock import Clock
from receptionist.jobs.worker import Handler, Outcome
from receptionist.store.outbox import OutboxRow

_USUAL_SECONDS = 0.5
_STEP_ASIDE = timedelta(seconds=5)


class OneAtATime:
    """A row waits behind a try of the usual length. Behind a longer one it goes back to the queue."""

    def __init__(self, handler: Handler, clock: Clock) -> None:
        self._handler = handler
        self._clock = clock
        self._turn = threading.Lock()
        self._usually_over_at = 0.0

    def __call__(self, row: OutboxRow) -> Outcome:
        if not self._turn.acquire(timeout=max(0, self._usually_over_at - time.monotonic())):
            return Outcome("pending", until=self._clock() + _STEP_ASIDE)
        self._usually_over_at = time.monotonic() + _USUAL_SECONDS
        try:
            return self._handler(row)
        finally:
            self._turn.release()
