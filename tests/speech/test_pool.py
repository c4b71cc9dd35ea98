import threading
from functools import partial

import pytest

from receptionist.speech.pool import Pool, PoolFullError, Priority


class HeldPool:
    """A pool whose one worker is busy until `finish`."""

    def __init__(self):
        self.pool = Pool("test", workers=1, most_waiting=4)
        self.done = []
        self.release, started = threading.Event(), threading.Event()
        self.pool.submit(lambda: (started.set(), self.release.wait()), "holder", Priority.AHEAD)
        started.wait()

    def submit(self, name, priority=Priority.AHEAD):
        return self.pool.submit(partial(self.done.append, name), name[0], priority)

    def finish(self):
        self.release.set()
        self.pool.wait_until_idle()
        return self.done


@pytest.fixture
def held():
    held = HeldPool()
    yield held
    held.release.set()
    held.pool.close()


def test_calls_take_turns(held):
    for name in ("a1", "a2", "a3", "b1"):
        held.submit(name)
    assert held.finish() == ["a1", "b1", "a2", "a3"]


def test_work_that_a_caller_waits_for_goes_first(held):
    held.submit("a")
    held.submit("b").priority = Priority.WAITED_FOR
    held.submit("c", Priority.WAITED_FOR)
    assert held.finish() == ["b", "c", "a"]


def test_a_full_pool_refuses_at_once_and_cancelled_work_makes_room(held):
    jobs = [held.submit(name) for name in "abcde"]
    assert isinstance(jobs[4].future.exception(0), PoolFullError)
    jobs[0].future.cancel()
    held.submit("f")
    assert held.finish() == list("bcdf")


def test_a_failure_reaches_its_owner_and_spares_the_worker(held):
    failing = held.pool.submit(lambda: 1 / 0, "a", Priority.AHEAD)
    held.submit("b")
    assert held.finish() == ["b"]
    assert isinstance(failing.future.exception(), ZeroDivisionError)
