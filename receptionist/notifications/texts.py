"""The words of a text about a booking."""

from collections.abc import Sequence

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.language.spoken import written_day, written_time

_TEMPLATES = {
    "confirmation": "{business}: {service} with {staff} is booked for {name} on {when}. Ref {reference}.",
    "change": "{business}: {service} with {staff} for {name} has moved to {when}. Ref {reference}.",
    "cancellation": "{business}: {service} for {name} on {when} is cancelled.",
}


def booking_text(business: Business, notice: str, bookings: Sequence[Booking]) -> str:
    start = bookings[0].start_at.astimezone(business.zone)
    words = _TEMPLATES[notice].format(
        business=business.name,
        service=" and ".join(dict.fromkeys(business.service_name(booking.service) for booking in bookings)),
        staff=" and ".join(dict.fromkeys(business.staff_name(booking.staff) for booking in bookings)),
        name=" and ".join(dict.fromkeys(booking.name for booking in bookings)),
        when=f"{written_day(start.date(), business.country)} at {written_time(start.time())}",
        reference=bookings[0].reference,
    )
    return f"{words} Reply STOP to opt out."
