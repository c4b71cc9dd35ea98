"""The words of a text about a booking."""

from collections.abc import Sequence

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.language.spoken import written_day, written_time

_TEMPLATES = {
    "confirmation": "{business}: {service} with {staff} is booked for {name} on {when}. Ref {reference}.",
    "change": "{business}: {service} with {staff} for {name} has moved to {when}. Ref {reference}.",
    "cancellation": "{business}: {service} for {name} on {when} is cancelled.",
    "request": "{business}: {name} has requested {service} on {when}. We will text our answer. Ref {reference}.",
    "refusal": "{business}: sorry, we cannot offer {service} for {name} on {when}. Please call us for another time.",
}


def booking_text(business: Business, notice: str, bookings: Sequence[Booking]) -> str:
    start = bookings[0].start_at.astimezone(business.zone)
    services = dict.fromkeys(business.service_name(booking.service) for booking in bookings)
    more_dates = len({business.rules.local_date(booking.start_at) for booking in bookings}) - 1
    words = _TEMPLATES[notice].format(
        business=business.name,
        service="an appointment" if business.privacy.discreet else " and ".join(services),
        staff=" and ".join(dict.fromkeys(business.staff_name(booking.staff) for booking in bookings)),
        name=" and ".join(dict.fromkeys(booking.name for booking in bookings)),
        when=f"{written_day(start.date(), business.country)} at {written_time(start.time())}"
        + (f" and {more_dates} later date{'s' * (more_dates > 1)}" if more_dates else ""),
        reference=bookings[0].reference,
    )
    return f"{words} Reply STOP to opt out."
