"""What tools record. Events are the audit trail, and subscribers turn them into outbox rows."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True, kw_only=True)
class BookingEvent:
    booking_id: str
    revision: int
    notify: bool = True  # whether the customer is told
    source: str = ""  # the actor's: voice, dashboard, api...
    user: str = ""  # the name under which a staff member signed in


@dataclass(frozen=True, kw_only=True)
class Booked(BookingEvent):
    pass


@dataclass(frozen=True, kw_only=True)
class Restored(Booked):
    """Its cancellation has been undone."""

    is_undo: bool = True


@dataclass(frozen=True, kw_only=True)
class Moved(BookingEvent):
    old_start: datetime
    old_staff: str
    was: dict[str, Any] = field(default_factory=dict)  # the booking's other fields that a change can touch
    is_undo: bool = False


@dataclass(frozen=True, kw_only=True)
class MoveDeclined(Moved):
    """It has gone back to its confirmed time, from the one that the customer asked for."""


@dataclass(frozen=True, kw_only=True)
class Cancelled(BookingEvent):
    was: dict[str, Any] = field(default_factory=dict)  # as for a move; empty if it cannot be undone


@dataclass(frozen=True, kw_only=True)
class Approved(BookingEvent):
    pass


@dataclass(frozen=True, kw_only=True)
class Declined(BookingEvent):
    pass


@dataclass(frozen=True, kw_only=True)
class Marked(BookingEvent):
    status: str


@dataclass(frozen=True, kw_only=True)
class Settled(BookingEvent):
    """What staff did about a booking in blocked or closed time. With `notify`, its customer is asked to rebook."""

    displacement: str
    was: str = ""  # its displacement until then
    is_undo: bool = False


@dataclass(frozen=True, kw_only=True)
class Acknowledged(BookingEvent):
    pass


@dataclass(frozen=True, kw_only=True)
class Noted(BookingEvent):
    pass


@dataclass(frozen=True, kw_only=True)
class BlocksChanged:
    session_id: str | None = None  # when it is a session of a class that was moved, covered, cancelled or put back on


@dataclass(frozen=True, kw_only=True)
class InboxItemAdded:
    item_id: str
    kind: str


@dataclass(frozen=True, kw_only=True)
class BusinessChanged:
    version: str


@dataclass(frozen=True, kw_only=True)
class CustomerChanged:
    customer_id: str
    change: str  # edited, merged or erased


Event = BlocksChanged | CustomerChanged | BookingEvent | BusinessChanged | InboxItemAdded
