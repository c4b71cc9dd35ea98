"""What every kind of outside calendar can do. Methods block, and raise nothing but `CalendarError`."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol, runtime_checkable

from calendar_core.rules import Period

_MARKER = re.compile(r"receptionist-([0-9a-f]{32})")


class CalendarError(Exception):
    """Any fault of transport or protocol. The message is for staff, and holds no password or secret address."""

    def __init__(self, message: str, *, lasting: bool = False, wait_seconds: float | None = None) -> None:
        super().__init__(message)
        self.lasting = lasting  # trying again will not help until somebody changes something
        self.wait_seconds = wait_seconds  # the server is limiting us


@dataclass(frozen=True)
class Doubt:
    """What a calendar hides or garbles, and what we do about it. The text is for staff, and holds no title."""

    text: str
    is_guess: bool = False  # its events are our own invention, which staff may wave away


@dataclass(frozen=True)
class OutsideEvent:
    """One occurrence, in UTC. Its title is not read: staff's own calendars are private."""

    start: datetime
    end: datetime
    mirror_id: str | None = None
    is_busy: bool = True  # false when it is transparent or declined. Cancelled events are left out
    doubt: Doubt | None = None


@dataclass(frozen=True)
class Mirror:
    """Our copy of one booking, or of one session of a class."""

    id: str  # 32 hex digits, which tell nothing of the booking
    title: str  # at most 80 characters, on one line
    start: datetime
    end: datetime
    location: str = ""  # at most 100 characters, on one line


@dataclass(frozen=True)
class StoredMirror:
    """A mirror as the server has it now, which somebody may have edited."""

    mirror: Mirror
    address: str  # the server's name for it
    version: str = ""  # its ETag, where there is one

    def without_location(self) -> "StoredMirror":
        return replace(self, mirror=replace(self.mirror, location=""))

    def is_as(self, expected: "StoredMirror") -> bool:
        """Where no location is expected, one that somebody else gave it is no difference."""
        return expected in (self, self.without_location())


class Source(Protocol):
    def events(self, period: Period) -> list[OutsideEvent]:
        """All that overlap the period, our mirrors among them. A partial read raises."""

    def close(self) -> None: ...


@runtime_checkable
class Target(Source, Protocol):
    """After any error the write may or may not have happened, so `find` comes before the next try."""

    def find(self, mirror_id: str) -> StoredMirror | None:
        """None only when the server plainly says that it is not there."""

    def create(self, mirror: Mirror) -> None:
        """Never overwrites, and never makes a second copy."""

    def update(self, stored: StoredMirror, mirror: Mirror) -> None:
        """Raises, and changes nothing, if the event is no longer as `stored` has it.

        The location is written only where the two differ in it.
        """

    def delete(self, stored: StoredMirror) -> None:
        """Likewise, though an event that is gone already is no fault."""


def only_a_doubt(period: Period, text: str) -> OutsideEvent:
    """For a doubt that blocks nothing."""
    return OutsideEvent(*period, is_busy=False, doubt=Doubt(text))


def marker(mirror_id: str) -> str:
    """Written in an event's description, and as its UID where we may choose one, so that any feed of it shows it."""
    return f"receptionist-{mirror_id}"


def mirror_id_in(text: str) -> str | None:
    found = _MARKER.search(text)
    return found[1] if found else None
