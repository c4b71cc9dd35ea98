"""A fixed number of threads for model work, shared fairly between calls."""

import itertools
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")

_LATELY_SECONDS = 3.0


class Priority(IntEnum):
    WAITED_FOR = 0  # a caller hears silence until it is done
    AHEAD = 1  # will probably be needed soon
    SPARE = 2  # only makes later work quicker


class PoolFullError(Exception):
    """More work is waiting than could be done in time, or the pool is closed."""


@dataclass(eq=False)
class Job(Generic[Result]):
    """Its priority may be changed, and its future cancelled, for as long as it waits."""

    work: Callable[[], Result]
    owner: str
    priority: Priority
    future: Future[Result] = field(default_factory=Future)


def give_way() -> None:
    """Let other threads have the cores first. Only Linux keeps a priority for each thread."""
    if sys.platform == "linux":
        os.nice(10)


class Pool:
    def __init__(self, name: str, workers: int, most_waiting: int = 128, *, gives_way: bool = False) -> None:
        self._gives_way = gives_way
        self._most_waiting = most_waiting
        self._changed = threading.Condition()
        self._waiting: list[Job[Any]] = []
        self._last_served: dict[str, int] = {}  # only of owners with work waiting
        self._servings = itertools.count(1)
        self._running = 0
        self._busy_seconds, self._busy_at = 0.0, time.monotonic()  # of work that someone needed; it fades
        self._closed = False
        self._threads = [threading.Thread(target=self._serve, name=name, daemon=True) for _ in range(workers)]
        for thread in self._threads:
            thread.start()

    def submit(self, work: Callable[[], Result], owner: str, priority: Priority) -> Job[Result]:
        job = Job(work, owner, priority)
        with self._changed:
            self._waiting = [waiting for waiting in self._waiting if not waiting.future.cancelled()]
            if self._closed or len(self._waiting) >= self._most_waiting:
                job.future.set_exception(PoolFullError())
            else:
                self._waiting.append(job)
                self._changed.notify_all()
        return job

    @property
    def is_idle(self) -> bool:
        return not (self._waiting or self._running)

    @property
    def load(self) -> float:
        """How many threads have lately been busy, on average, with more than spare work."""
        return self._busy_seconds * math.exp((self._busy_at - time.monotonic()) / _LATELY_SECONDS) / _LATELY_SECONDS

    def wait_until_idle(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self.is_idle)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for job in self._waiting:
                if job.future.set_running_or_notify_cancel():
                    job.future.set_exception(PoolFullError())
            self._waiting.clear()
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _serve(self) -> None:
        if self._gives_way:
            give_way()
        while job := self._next():
            began, is_spare = time.monotonic(), job.priority is Priority.SPARE
            if job.future.set_running_or_notify_cancel():
                try:
                    job.future.set_result(job.work())
                except Exception as error:
                    job.future.set_exception(error)
            del job  # it holds a caller's audio, and the next may be long in coming
            with self._changed:
                now = time.monotonic()
                self._busy_seconds = self.load * _LATELY_SECONDS + (0 if is_spare else now - began)
                self._busy_at = now
                self._running -= 1
                self._changed.notify_all()

    def _next(self) -> Job[Any] | None:
        """The most urgent job; among equals, the oldest of the owner who has gone longest without a turn."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._waiting)
            if self._closed:
                return None
            job = min(self._waiting, key=lambda job: (job.priority, self._last_served.get(job.owner, 0)))
            self._waiting.remove(job)
            self._last_served[job.owner] = next(self._servings)
            self._last_served = {other.owner: self._last_served.get(other.owner, 0) for other in self._waiting}
            self._running += 1
            return job
