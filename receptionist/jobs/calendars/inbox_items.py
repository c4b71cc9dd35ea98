"""What staff are told about outside calendars."""

from datetime import datetime

from calendar_core.rules import Period
from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.notifications.wording import written_when
from receptionist.outside_calendars.interface import Mirror
from receptionist.store import customers
from receptionist.store.database import UnitOfWork
from receptionist.tools import inbox

_LONGEST_CAUSE = 500
_SESSION_GONE = "They no longer teach that session, but the copy was left in place."


def of_staleness(work: UnitOfWork, business: Business, calendar_id: str, read_at: datetime | None, cause: str) -> str:
    whose = _whose(business, calendar_id)
    if read_at:
        text = f"{whose} has not been read since {written_when(business, read_at)}. The busy times from then still "
        text += "block bookings. Until it is read, customers get a colleague, or their time is taken as a request."
    else:
        text = (
            f"{whose} has never been read. Until it is, customers get a colleague, or their time is taken as a request."
        )
    return _leave(work, "calendar_stale", f"{text} {cause[:_LONGEST_CAUSE]}")


def of_unwritten_mirrors(work: UnitOfWork, business: Business, calendar_id: str, cause: str) -> str:
    text = f"{_whose(business, calendar_id)} is missing changes to bookings, which will be tried again."
    return _leave(work, "mirror_failed", f"{text} {cause[:_LONGEST_CAUSE]}")


def of_doubts(work: UnitOfWork, business: Business, calendar_id: str, doubts: list[str]) -> str:
    more = " The calendar's page has more." if len(doubts) > 1 else ""
    return _leave(work, "calendar_doubt", f"{_whose(business, calendar_id)}: {doubts[0]}{more}")


def of_collision(work: UnitOfWork, business: Business, calendar_id: str, booking: Booking, event: Period) -> str:
    text = (
        f"{_whose(business, calendar_id)} has an event from {written_when(business, event.start)} to "
        f"{written_when(business, event.end)}, which overlaps this booking. The booking stands; move one of the two."
    )
    return _leave(work, "calendar_collision", text, booking)


def of_dispute(
    work: UnitOfWork,
    business: Business,
    calendar_id: str,
    booking: Booking | None,
    found: Mirror | None,
    wanted: Mirror | None,
) -> str:
    if found is None:
        outside = "was deleted"
    else:
        outside = f"was edited, and runs from {written_when(business, found.start)} "
        outside += f"to {written_when(business, found.end)}"
    if booking is None:
        here = f"The session stands for {written_when(business, wanted.start)}." if wanted else _SESSION_GONE
    elif wanted:
        here = f"The booking stands for {written_when(business, booking.start_at)}."
    elif booking.status == "cancelled":
        here = "The booking is cancelled, but the copy was left in place."
    else:
        here = f"The booking is now with {business.staff_name(booking.staff)}, but the copy was left in place."
    text = (
        f"In {_whose(business, calendar_id)}, the copy of {'this booking' if booking else 'a class'} {outside}. {here}"
    )
    return _leave(work, "mirror_changed", text, booking)


def _whose(business: Business, calendar_id: str) -> str:
    member, calendar = business.outside_calendars[calendar_id]
    return f"{business.staff_name(member.id)}'s calendar ({calendar.label})"


def _leave(work: UnitOfWork, kind: inbox.Kind, text: str, booking: Booking | None = None) -> str:
    customer = customers.customer_of(work, booking) if booking else None
    note = inbox.LeaveForStaff(
        kind=kind,
        text=text,
        name=booking.name if booking else None,
        phone=customer.phone if customer else None,
        booking_id=booking.id if booking else None,
    )
    return inbox.add_item(work, note).id
