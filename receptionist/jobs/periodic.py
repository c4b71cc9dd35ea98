"""Work that repeats for as long as the server runs."""

import logging
import threading
from collections.abc import Callable
from itertools import count

log = logging.getLogger(__name__)

_GRACE_SECONDS = 2.0

_MINUTE = 60


class Periodic:
    """Runs `work` at the start, and again `seconds` after each run ends, in a thread that outlives its failures."""

    def __init__(self, name: str, seconds: float, work: Callable[[], object], waits_first: bool = False) -> None:
        self.name = name
        self.seconds = seconds
        self.work = work
        self._waits_first = waits_first
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(self._stopping,), name=self.name, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Waits only briefly for a run under way, so `work` must bear being cut off when the process ends."""
        self._stopping.set()
        if self._thread:
            self._thread.join(_GRACE_SECONDS)

    def _run(self, stopping: threading.Event) -> None:
        if self._waits_first:
            stopping.wait(self.seconds)
        while not stopping.is_set():
            try:
                self.work()
            except Exception:
                log.exception("The %s job failed", self.name)
            stopping.wait(self.seconds)


def every(minutes: int, name: str, work: Callable[[], None]) -> Periodic:
    """The first run is a minute after the start, which has enough to do."""
    minutes_since_first = count(-1)

    def tick() -> None:
        if (minute := next(minutes_since_first)) >= 0 and minute % minutes == 0:
            work()

    return Periodic(name, _MINUTE, tick)
