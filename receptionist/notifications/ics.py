"""A customer's appointments as an iCalendar file."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from icalendar import Calendar, Event

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.language.phrasing import with_window, words_of

_STATUSES = {"requested": "TENTATIVE", "cancelled": "CANCELLED"}


def booking_ics(business: Business, bookings: Sequence[Booking]) -> bytes:
    """A booking keeps its UID and raises its SEQUENCE, so that a later file replaces the earlier entry."""
    calendar, words = Calendar(), words_of(business)
    calendar.add("prodid", "-//Receptionist//Appointment//EN")
    calendar.add("version", "2.0")
    calendar.add("method", "PUBLISH")
    for booking in bookings:
        what = words("letter.appointment") if business.privacy.discreet else business.service_name(booking.service)
        event = Event()
        event.add("uid", f"{booking.id}@receptionist")
        event.add("sequence", booking.revision)
        event.add("dtstamp", datetime.now(UTC))
        event.add("dtstart", booking.start_at.astimezone(UTC))
        event.add("dtend", (booking.end_at + timedelta(minutes=booking.window_minutes)).astimezone(UTC))
        event.add("summary", words("letter.event", service=what, business=business.name))
        details = words("letter.event_details", name=booking.name, reference=booking.reference)
        arrival = with_window(booking.start_at.astimezone(business.zone), booking.window_minutes)
        event.add(
            "description", f"{words('letter.arrival', start=arrival)} {details}" if booking.window_minutes else details
        )
        event.add("status", _STATUSES.get(booking.status, "CONFIRMED"))
        event.add("class", "PRIVATE")
        if place := (booking.address if business.is_away(booking.service) else None) or business.address:
            event.add("location", place)
        calendar.add_component(event)
    return bytes(calendar.to_ical())
