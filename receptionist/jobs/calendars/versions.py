"""What a booking's mirror should be, and how its versions are told apart."""

import hashlib
from datetime import datetime

from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.outside_calendars.interface import Mirror
from receptionist.store.calendar_tables import ABSENT
from receptionist.store.database import UnitOfWork
from receptionist.store.erased_ids import ERASED_NAME

_LONGEST_TITLE = 80


def mirror_id_of(booking_id: str, staff_id: str) -> str:
    """The same every time, so that a calendar whose address was retyped gets no second copy."""
    return _digest(f"mirror\n{booking_id}\n{staff_id}")


def first_on_roll(work: UnitOfWork, session_id: str) -> str | None:
    """A session is one event, which follows this booking."""
    on_it = select(Booking.id).where(Booking.session_id == session_id, Booking.status != "cancelled")
    return work.session.exec(on_it.order_by(col(Booking.created_at), col(Booking.id))).first()


def wanted_mirror(work: UnitOfWork, business: Business, calendar_id: str, booking: Booking) -> Mirror | None:
    member, calendar = business.outside_calendars[calendar_id]
    if booking.staff != member.id or booking.status == "cancelled":
        return None
    if booking.session_id and first_on_roll(work, booking.session_id) != booking.id:
        return None
    what = "Appointment" if business.privacy.discreet else business.service_name(booking.service)
    title = what[:1].upper() + what[1:]
    if calendar.show_names and booking.name != ERASED_NAME and not booking.session_id:
        title += f": {booking.name}"
    if booking.status == "requested" and not booking.session_id:
        title = f"Requested: {title}"
    title = " ".join(title.split())[:_LONGEST_TITLE].rstrip()
    # No calendar keeps less than a second.
    start, end = (instant.replace(microsecond=0) for instant in (booking.start_at, booking.end_at))
    return Mirror(mirror_id_of(booking.id, member.id), title, start, end)


def fingerprint(mirror: Mirror | None) -> str:
    if mirror is None:
        return ABSENT
    return _digest(f"{mirror.id}\n{' '.join(mirror.title.split())}\n{times_key(mirror.start, mirror.end)}")


def times_key(start: datetime, end: datetime) -> str:
    return f"{int(start.timestamp())}/{int(end.timestamp())}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
