"""One seed's world: who acts next, and what goes wrong."""

import sqlite3
import traceback
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from datetime import date, datetime, timedelta
from random import Random
from typing import TypeVar

from sqlalchemy.exc import OperationalError

from receptionist.evals.simulation.ledger import Ledger
from receptionist.evals.simulation.oracles import Oracles
from receptionist.evals.simulation.promises import Promise, Request
from receptionist.evals.simulation.providers import Carrier, HostileModel
from receptionist.evals.simulation.stage import Process, Stage

# It does one thing each time that it is advanced.
Actor = Iterator[None]
T = TypeVar("T")

_PROCESSES = 3
# Ordinary weeks, both changes of the clocks, and the end of a month and of a year.
_FIRST_DAYS = (date(2027, 1, 11), date(2027, 3, 10), date(2027, 6, 28), date(2027, 11, 3), date(2027, 12, 27))


class Crash(BaseException):
    """The process dies, so no handler of the product may run on."""


class DiskFailure(OperationalError):
    def __init__(self) -> None:
        super().__init__("COMMIT", None, sqlite3.OperationalError("database or disk is full"))


class World:
    def __init__(self, stage: Stage, seed: int, watched: Collection[Promise]) -> None:
        self.stage, self.business, self.clock = stage, stage.business, stage.clock
        self.random = random = Random(seed)
        self.ledger = Ledger(stage.connection, stage.business)
        self.oracles = Oracles(self.ledger, watched)
        self.carrier = Carrier(random, self.oracles, self.fault)
        self.references_texted: dict[str, set[str]] = {}  # a number's texts may carry on its last conversation
        self.last_reply_texted: dict[str | None, str] = {}
        self.talking: set[str] = set()  # the numbers that are in a conversation, since each has one at a time
        self.trace: list[str] = []
        self.counts: Counter[str] = Counter()
        self.actors: list[Actor] = []
        self.roughness = random.choice((0.3, 1.0, 1.0, 2.5))  # multiplies the chance of each fault
        self.model = HostileModel(random, stage.business, self.fault) if random.random() < 0.4 else None
        self._processes = [stage.start_process(self.model) for _ in range(_PROCESSES)]
        self._under_way: list[Request] = []
        self._running: list[Actor] = []
        self.repeat_under_way: Callable[[], object] | None = None
        today = random.choice(_FIRST_DAYS) + timedelta(random.randrange(3))
        self.clock.now = self.business.rules.instant(today, 60 * random.choice((7, 9, 10, 11, 14, 17)))
        coming = [today + timedelta(ahead) for ahead in range(1, 7)]
        self.busy_days = random.sample([day for day in coming if day.weekday() < 5], 2)
        starts = (self.business.rules.instant(day, 60 * random.choice((9, 10, 14, 15))) for day in self.busy_days)
        self.oracles.outside_events = [(start, start + timedelta(hours=1)) for start in starts]

    @property
    def now(self) -> datetime:
        return self.clock()

    def note(self, line: str) -> None:
        self.trace.append(f"{self.ledger.wall(self.now):%a %H:%M:%S} {'    ' * len(self._under_way)}{line}")

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fault(self, name: str, probability: float) -> bool:
        if happens := self.chance(probability * self.roughness):
            self.counts[f"fault: {name}"] += 1
            self.note(f"! {name}")
        return happens

    def step(self) -> None:
        """Lets one actor, who is not in the middle of something, do one thing."""
        if idle := [actor for actor in self.actors if actor not in self._running]:
            actor = self.random.choice(idle)
            self._running.append(actor)
            try:
                next(actor)
            except StopIteration:
                self.actors.remove(actor)
            self._running.pop()
            self.counts["steps"] += 1

    def attempt(self, request: Request, act: Callable[[Process], T]) -> T | None:
        """None if the process crashed or, with `request.failed`, if the database did."""
        depth, request.failed = len(self._under_way), False
        self._under_way.append(request)
        try:
            return act(self._processes[depth])
        except Crash:
            self._processes[depth] = self.stage.start_process(self.model)
        except DiskFailure:
            request.failed = True
        except Exception:
            request.failed = True
            self.oracles.require(False, Promise.NO_CALLER_STRANDED, f"an error escaped:\n{traceback.format_exc()}")
        finally:
            self._under_way.pop()
        return None

    def insist(self, request: Request, act: Callable[[Process], T]) -> T | None:
        """Tries again after each crash. None if the database failed."""
        while (result := self.attempt(request, act)) is None and not request.failed:
            self.note(f"{request.label}, again")
        return result

    def before_write(self) -> None:
        """Whatever has been read so far may be out of date by the time that the write begins."""
        if len(self._under_way) == _PROCESSES:
            return
        repeat, self.repeat_under_way = self.repeat_under_way, None
        if repeat and self.fault("repeat overtakes its original", 0.015 * self._stakes):
            repeat()
        if self.fault("others get in before a write", 0.015 * self._stakes):
            for _ in range(self.random.randint(1, 4)):
                self.step()

    def around_commit(self, commit: Callable[[], None]) -> None:
        if self.fault("crash before a commit", 0.006 * self._stakes):
            raise Crash
        if self.fault("commit fails", 0.002 * self._stakes):
            raise DiskFailure
        commit()
        self.counts["commits"] += 1
        for change in self.oracles.after_commit(self._under_way[-1]):
            booking = change.after
            self.counts[f"change: {change.kind}"] += 1
            when = f"{self.ledger.wall(booking.start):%a %d %b %H:%M}"
            self.note(f"= {change.kind} {booking.reference}: {booking.service}, {booking.staff}, {when}")
        if self.fault("crash after a commit", 0.006 * self._stakes):
            raise Crash

    @property
    def _stakes(self) -> int:
        """Faults gather where the calendar is about to change."""
        return 6 if self._under_way[-1].agrees else 1
