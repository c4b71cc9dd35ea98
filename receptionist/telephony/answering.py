"""Who gets a new call: nobody, the staff or the receptionist."""

from collections.abc import Sequence
from datetime import datetime
from enum import Enum, auto

from receptionist.business import Business
from receptionist.store.dial_tables import Dial


class Route(Enum):
    BLOCKED = auto()
    CAME_BACK = auto()  # our own dial, forwarded to us
    STAFF_FIRST = auto()
    FORWARD = auto()
    CLOSED = auto()
    RECEPTIONIST = auto()


def staff_number(business: Business) -> str | None:
    return business.answering.ring or business.transfer_to


def route_call(business: Business, caller_id: str, has_number: bool, ringing: Sequence[Dial], now: datetime) -> Route:
    if caller_id in business.blocked_numbers:
        return Route.BLOCKED
    # A line that forwards shows either the caller ID that it was given or its own number.
    if any(caller_id in (dial.shown_caller_id, dial.number) for dial in ringing):
        return Route.CAME_BACK
    # A call with no number of its own may be our dial or a new customer. So it is answered, but rings nobody.
    may_ring = staff_number(business) is not None and (has_number or not ringing)
    mode = business.answering.mode
    if mode == "paused":
        return Route.FORWARD if may_ring else Route.CLOSED
    staff_come_first = mode == "ring_first" or (mode == "after_hours" and business.rules.is_open(now))
    return Route.STAFF_FIRST if staff_come_first and may_ring else Route.RECEPTIONIST
