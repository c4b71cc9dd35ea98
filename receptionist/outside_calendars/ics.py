"""Busy times from iCalendar text, without holding up a call.

Parsing holds the interpreter's lock, and a rule can take for ever to expand. So all but small, plain calendars are read
in a child process with limits, and the outcome is remembered until the calendar or the day changes.
"""

import hashlib
import json
import os
import re
import signal
import subprocess
import sys
import threading
from collections import OrderedDict
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from calendar_core.rules import Period
from receptionist.outside_calendars.ics_events import expand, has_rules
from receptionist.outside_calendars.ics_outline import calendars_in
from receptionist.outside_calendars.interface import CalendarError, Doubt, OutsideEvent

MOST_CPU_SECONDS = 20
MOST_WAIT_SECONDS = 120  # the child gives way to calls, so it can take far longer than it computes
_SMALL_BYTES = 32_000
_MOST_REMEMBERED_EVENTS = 60_000
_STAMP = re.compile(rb"\nDTSTAMP:\w+")
_TOO_SLOW = (
    f"The calendar takes too long to read (the limit is {MOST_CPU_SECONDS} seconds of processor time, and "
    f"{MOST_WAIT_SECONDS} in all). Look for an event with an unusual rule for repeats."
)

_Key = tuple[bytes, Period, str, tuple[str, ...]]
Outcome = list[OutsideEvent] | str  # or why it can never be read
_remembered: OrderedDict[_Key, Outcome] = OrderedDict()
_remembering = threading.Lock()
_children = threading.Semaphore(2)


def events_in(data: bytes, period: Period, zone: ZoneInfo, owners: tuple[str, ...] = ()) -> list[OutsideEvent]:
    """All that overlap the period, by start, from one calendar or several in a row. Raises unless the text is whole."""
    if len(data) <= _SMALL_BYTES:
        calendars = calendars_in(data)
        if not any(map(has_rules, calendars)):
            return expand(calendars, period, zone, owners)
    days = Period(_midnight(period.start), _midnight(period.end) + timedelta(days=1))
    key = (_fingerprint(data), days, zone.key, owners)
    with _remembering:
        outcome = _remembered.get(key)
    if outcome is None:
        outcome = _read_in_child(data, days, zone, owners)
    _remember(key, outcome)
    if isinstance(outcome, str):
        raise CalendarError(outcome, lasting=True)
    return [event for event in outcome if event.start < period.end and event.end > period.start]


def _midnight(moment: datetime) -> datetime:
    return datetime.combine(moment.astimezone(UTC), time(), UTC)


def _fingerprint(data: bytes) -> bytes:
    """Blind to what a server may change with every download: the events' stamps and their order."""
    head, *events = data.split(b"\nBEGIN:VEVENT")
    digests, frame = [], hashlib.sha256(head)
    for text in events:
        event, end, after = text.partition(b"\nEND:VEVENT")
        # What stands between events, such as the start of another calendar, keeps its place.
        frame.update(end + after)
        digests.append(hashlib.sha256(_STAMP.sub(b"", event)).digest())
    return hashlib.sha256(frame.digest() + b"".join(sorted(digests))).digest()


def _remember(key: _Key, outcome: Outcome) -> None:
    with _remembering:
        _remembered[key] = outcome
        _remembered.move_to_end(key)
        while sum(len(each) + 20 for each in _remembered.values()) > _MOST_REMEMBERED_EVENTS:
            _remembered.popitem(last=False)


def _read_in_child(data: bytes, period: Period, zone: ZoneInfo, owners: tuple[str, ...]) -> Outcome:
    command = [sys.executable, "-P", "-m", "receptionist.outside_calendars.ics_child"]
    command += [period.start.isoformat(), period.end.isoformat(), zone.key, str(MOST_CPU_SECONDS), *owners]
    # It reads a stranger's text, so it gets none of our secrets.
    environment = {name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "LD_", "SYSTEMR"))}
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    try:
        with _children:
            child = subprocess.run(  # noqa: S603 - our own interpreter and module
                command, input=data, capture_output=True, env=environment, timeout=MOST_WAIT_SECONDS, check=False
            )
    except subprocess.TimeoutExpired:
        raise CalendarError(_TOO_SLOW) from None
    except OSError as error:
        raise CalendarError(f"The process that reads calendars could not start: {error.strerror}.") from None
    if sys.platform != "win32" and child.returncode == -signal.SIGXCPU:
        return _TOO_SLOW
    if child.returncode:
        raise CalendarError(f"The process that reads calendars stopped early (status {child.returncode}).")
    if child.stdout.startswith(b"{"):
        error_fields = json.loads(child.stdout)
        if error_fields["lasting"]:
            return str(error_fields["message"])
        raise CalendarError(error_fields["message"])
    # Line by line, so that other threads get their turns.
    return [
        OutsideEvent(
            datetime.fromisoformat(start),
            datetime.fromisoformat(end),
            mirror_id,
            is_busy,
            Doubt(doubt) if doubt else None,
        )
        for start, end, mirror_id, is_busy, doubt in map(json.loads, child.stdout.splitlines())
    ]
