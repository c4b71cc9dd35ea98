"""The daily caps on texts. Each purpose has a budget of its own, so that chatter cannot starve confirmations."""

from datetime import timedelta
from typing import Literal

from receptionist.business import Business
from receptionist.store import limits
from receptionist.store.database import UnitOfWork

Purpose = Literal[
    "notice",  # about a booking or the waitlist
    "reply",  # to somebody who has a booking, or whom we have asked something
    "chatter",  # whatever else a member of the public can make us send
    "alert",
    "urgent",  # which no cap stops
]

_DAY = timedelta(days=1)
_NUMBER_IS_CAPPED = "This number has had as many texts as it may in a day"
_DAY_IS_CAPPED = "The day's limit on texts has been reached"


def spend(work: UnitOfWork, business: Business, purpose: Purpose, number: str) -> str | None:
    """Counts one text, or says which cap stops it."""
    caps = _caps(business, purpose, number)
    return next((reason for key, most, reason in caps if not limits.spend(work, key, most, _DAY)), None)


def has_room(work: UnitOfWork, business: Business, purpose: Purpose, number: str) -> bool:
    return all(limits.used(work, key) < most for key, most, _ in _caps(business, purpose, number))


def _caps(business: Business, purpose: Purpose, number: str) -> list[tuple[str, int, str]]:
    if purpose == "urgent":
        return []
    day = (f"texts:{purpose}", business.texts.max_per_day, _DAY_IS_CAPPED)
    if purpose == "alert":
        return [day]
    key = f"texts-to:{number}" if purpose == "notice" else f"replies-to:{number}"
    return [(key, business.texts.max_per_number_per_day, _NUMBER_IS_CAPPED), day]
