"""The short-lived process that expands a calendar. It imports nothing of the server, so that it starts quickly."""

import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from calendar_core.rules import Period
from receptionist.outside_calendars.ics_events import expand
from receptionist.outside_calendars.ics_outline import calendars_in
from receptionist.outside_calendars.interface import CalendarError

if sys.platform != "win32":
    import resource

MOST_MEMORY_BYTES = 768 * 2**20


def _hold_back(cpu_seconds: int) -> None:
    if sys.platform != "win32":
        os.nice(5)  # a third of a call's share; much less, and a busy machine would never finish
        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: cpu_seconds, resource.RLIMIT_AS: MOST_MEMORY_BYTES}
        for kind, most in limits.items():
            with suppress(ValueError):  # it is lower already, or this system has no such limit
                resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


@contextmanager
def _at_most(cpu_seconds: float) -> Iterator[None]:
    """So that one endless rule does not use up the time of the whole calendar."""

    def stop(*_: object) -> None:
        raise CalendarError("its rule for repeats takes too long to work out")

    if sys.platform == "win32":
        yield
        return
    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds, 0.1)  # and again, should a library swallow the first
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def main(start: str, end: str, zone: str, cpu_seconds: str, *owners: str) -> None:
    """Reads the calendar from standard input. Writes a line of JSON for each event, or one for the error."""
    data = sys.stdin.buffer.read()
    _hold_back(int(cpu_seconds))
    period = Period(datetime.fromisoformat(start), datetime.fromisoformat(end))
    try:
        events = expand(calendars_in(data), period, ZoneInfo(zone), owners, partial(_at_most, int(cpu_seconds) / 8))
    except CalendarError as error:
        print(json.dumps({"message": str(error), "lasting": error.lasting}))
    except MemoryError:
        print(json.dumps({"message": "The calendar takes too much memory to read.", "lasting": True}))
    else:
        for event in events:
            times = [event.start.isoformat(), event.end.isoformat()]
            print(json.dumps([*times, event.mirror_id, event.is_busy, event.doubt and event.doubt.text]))


if __name__ == "__main__":
    main(*sys.argv[1:])
