"""What tools record. Events are the audit trail, and subscribers turn them into outbox rows."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class BookingEvent:
    booking_id: str
    revision: int
    notify: bool = True  # whether the customer is told


@dataclass(frozen=True, kw_only=True)
class Booked(BookingEvent):
    pass


@dataclass(frozen=True, kw_only=True)
class Moved(BookingEvent):
    old_start: datetime
    old_staff: str


@dataclass(frozen=True, kw_only=True)
class Cancelled(BookingEvent):
    pass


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
class Acknowledged(BookingEvent):
    pass


@dataclass(frozen=True, kw_only=True)
class Noted(BookingEvent):
    pass


@dataclass(frozen=True, kw_only=True)
class BlocksChanged:
    pass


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
