"""Playing seeds, one world after another."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from receptionist.evals.simulation import staff_and_outbox
from receptionist.evals.simulation.callers import Caller
from receptionist.evals.simulation.guards import GUARDS
from receptionist.evals.simulation.promises import Broken, Promise
from receptionist.evals.simulation.stage import TEMPLATES, Stage
from receptionist.evals.simulation.world import World

_MOST_CALLERS_AT_ONCE = 6


@dataclass(frozen=True)
class Result:
    seed: int
    counts: Counter[str]
    trace: list[str]
    broken: Broken | None


class Simulation:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stages: dict[str, Stage] = {}

    def stage_for(self, seed: int) -> Stage:
        template = TEMPLATES[seed % len(TEMPLATES)]
        if template not in self._stages:
            self._stages[template] = Stage(template, self._folder)
        return self._stages[template]

    def play(self, seed: int, without: Sequence[str] = ()) -> Result:
        """With guards switched off, only their own promises are watched."""
        stage, broken = self.stage_for(seed), None
        world = World(stage, seed, {GUARDS[name].promise for name in without} or set(Promise))
        with stage.directed_by(world, seed), ExitStack() as switches:
            for name in without:
                switches.enter_context(GUARDS[name].switch_off(stage))
            try:
                _live_a_day(world)
            except Broken as error:
                broken = error
                world.note(f"BROKEN. {error}")
        for outcome, number in world.ledger.rows("SELECT outcome, count(*) FROM conversation GROUP BY 1"):
            world.counts.update({"conversations": number, f"outcome: {outcome or 'none'}": number})
        world.counts.update(turns=world.ledger.rows("SELECT count(*) FROM turn")[0][0], texts=len(world.carrier.sent))
        return Result(seed, world.counts, world.trace, broken)

    def close(self) -> None:
        for stage in self._stages.values():
            stage.close()


@contextmanager
def simulation() -> Iterator[Simulation]:
    with TemporaryDirectory(prefix="receptionist-simulation-") as folder:
        opened, quiet_before = Simulation(Path(folder)), logging.root.manager.disable
        logging.disable(logging.CRITICAL)  # the product would report every fault
        try:
            yield opened
        finally:
            logging.disable(quiet_before)
            opened.close()


def _live_a_day(world: World) -> None:
    random = world.random
    if world.fault("unread calendar", 0.3):
        world.actors.append(staff_and_outbox.late_calendar_read(world))
    else:
        staff_and_outbox.read_calendar(world)
    callers, at_once = random.randint(25, 50), random.randint(2, _MOST_CALLERS_AT_ONCE)
    worker = staff_and_outbox.worker(world)
    world.actors.append(worker)
    while callers or len(world.actors) > 1:
        if callers and len(world.talking) < at_once:
            world.actors.append(Caller(world, callers).act())
            callers -= 1
        if world.chance(0.025):
            world.actors.append(staff_and_outbox.staff_member(world))
        if world.fault(
            "carrier back" if world.carrier.is_down else "carrier down", 0.02 if world.carrier.is_down else 0.001
        ):
            world.carrier.is_down = not world.carrier.is_down
        is_refused = world.carrier.refuses_credentials
        if world.fault("credentials mended" if is_refused else "credentials refused", 0.015 if is_refused else 0.003):
            world.carrier.refuses_credentials = not is_refused
        if world.fault("time jumps", 0.006):  # past holds, leases and proposals, or on to the reminders
            world.clock.advance(minutes=random.choice((6, 6, 20, 70, 400)))
        world.clock.advance(seconds=random.randrange(4))
        world.step()
    world.carrier.is_down &= world.chance(0.3)
    world.carrier.refuses_credentials = False
    staff_and_outbox.read_calendar(world)
    staff_and_outbox.settle_the_outbox(world)
