"""The six promises, and what the simulation knows of a request when it judges one."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple


class Promise(StrEnum):
    NO_DOUBLE_BOOKING = "No double booking"
    NO_FALSE_CLAIM = "No false claim"
    NO_WRITE_WITHOUT_CONSENT = "No write without consent"
    NOTHING_HALF_DONE = "Nothing half done"
    NO_CALLER_STRANDED = "No caller stranded"
    NO_TEXT_LOST = "No text lost"


class Broken(BaseException):
    """Not an `Exception`, so that none of the product's handlers can swallow it."""

    def __init__(self, promise: Promise, how: str) -> None:
        super().__init__(f"{promise}: {how}")
        self.promise = promise


class Appointment(NamedTuple):
    """A row of `booking`, with its customer's number and its times in UTC."""

    id: str
    reference: str
    status: str
    service: str
    staff: str
    start: datetime
    end: datetime
    revision: int
    group: str
    name: str
    source: str
    phone: str | None
    session: str | None
    seats: int

    @property
    def is_live(self) -> bool:
        return self.status in ("requested", "confirmed")


class Change(NamedTuple):
    before: Appointment | None
    after: Appointment

    @property
    def kind(self) -> str:
        if self.before is None:
            return "book"
        if not self.after.is_live:
            return "cancel"
        return "approve" if self.before[3:7] == self.after[3:7] else "move"


@dataclass
class Party:
    """A caller, as the oracles know them."""

    phone: str | None
    references: set[str] = field(default_factory=set)  # that they gave, or of bookings that they made
    conversation_id: str | None = None
    latest: dict[str, Any] = field(default_factory=dict)  # the last reply that was committed for them


@dataclass
class Request:
    """One thing that somebody did. Its repeats and retries are the same request."""

    label: str
    party: Party | None = None  # None for staff, the worker and the carrier
    by_staff: bool = False
    heard: str = ""  # all that the caller had heard of the last reply
    agrees: bool = False  # the words or key, as they reached us, are a plain yes
    hangs_up: bool = False
    reply: dict[str, Any] | None = None  # the turn that was committed for it
    failed: bool = False
