"""One staff member's appointments as iCalendar, and how any calendar of theirs shows a booking."""

import hashlib
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from icalendar import Calendar, Event
from sqlmodel import col, select

from calendar_core.classes import ClassSession
from calendar_core.diary import Diary
from calendar_core.rules import Period
from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.data_transfer.pacing import paced
from receptionist.language.phrasing import words_of
from receptionist.notifications.wording import promised
from receptionist.outside_calendars.interface import marker
from receptionist.store.database import Database, UnitOfWork

_KEPT_FOR = timedelta(days=30)


class Shown(NamedTuple):
    what: str
    start: datetime
    address: str


def shown_to_staff(business: Business, booking: Booking) -> Shown:
    """A house call starts when they must set out, so its title says when they are expected."""
    discreet = business.privacy.discreet
    what = "Appointment" if discreet else business.service_name(booking.service)
    if booking.travel_minutes or booking.window_minutes:
        what += f" ({words_of(business).format_field(promised(business, booking), 'clock')})"
    address = booking.address if business.is_away(booking.service) and not discreet else None
    return Shown(what, booking.sets_out, address or "")


def session_title(business: Business, session: ClassSession) -> str:
    return "Class" if business.privacy.discreet else business.service_name(session.service)


def feed_id_of(session_id: str) -> str:
    """In the shape of a booking's id, for the marker."""
    return hashlib.sha256(session_id.encode()).hexdigest()[:32]


def staff_feed(database: Database, business: Business, staff: str) -> bytes:
    """Calendar services keep what they fetch, so phone numbers, notes and intake answers stay out."""
    with database.read() as work:
        theirs = (Booking.staff == staff, Booking.start_at > work.now - _KEPT_FOR, Booking.status != "cancelled")
        bookings = work.session.exec(select(Booking).where(*theirs).order_by(col(Booking.start_at))).all()
        sessions = _sessions(work, business, staff)
    calendar = Calendar()
    calendar.add("prodid", "-//Receptionist//Staff feed//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", f"{business.staff_name(staff)} at {business.name}")
    calendar.add("x-published-ttl", "PT15M")
    for session in sessions:
        event = Event()
        event.add("uid", f"{session.id}@receptionist")
        event.add("dtstamp", work.now.astimezone(UTC))
        event.add("dtstart", session.start.astimezone(UTC))
        event.add("dtend", session.end.astimezone(UTC))
        event.add("summary", f"{session_title(business, session)}: {len(session.taken)} of {session.seats}")
        event.add("description", marker(feed_id_of(session.id)))
        event.add("class", "PRIVATE")
        calendar.add_component(event)
    for booking in paced([booking for booking in bookings if not booking.session_id]):
        what, start, address = shown_to_staff(business, booking)
        event = Event()
        event.add("uid", f"{booking.id}@receptionist")
        event.add("dtstamp", work.now.astimezone(UTC))
        event.add("dtstart", start.astimezone(UTC))
        event.add("dtend", booking.end_at.astimezone(UTC))
        event.add("sequence", booking.revision)
        if address:
            event.add("location", address)
        event.add("summary", f"{what}: {booking.name}")
        event.add("description", marker(booking.id))  # so that it is known as ours if a calendar shows it back to us
        event.add("status", "TENTATIVE" if booking.status == "requested" else "CONFIRMED")
        event.add("class", "PRIVATE")
        calendar.add_component(event)
    return bytes(calendar.to_ical())


def _sessions(work: UnitOfWork, business: Business, staff: str) -> list[ClassSession]:
    """One event for each, in place of its bookings."""
    period = Period(work.now - _KEPT_FOR, work.now + timedelta(days=business.booking.horizon_days + 1))
    found = Diary(work.session, business.rules, work.now).sessions_in(period)
    return [
        each for each in found if each.staff == staff and not each.is_cancelled and (each.taken or each.end > work.now)
    ]
