"""The words of an e-mail about a booking."""

from collections.abc import Sequence
from datetime import datetime

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.language.en.spoken import written_day, written_time
from receptionist.notifications.ics import booking_ics
from receptionist.notifications.mail import Mail

_SUBJECTS_AND_OPENINGS = {
    "confirmation": ("Booked", "Your appointment at {} is booked."),
    "change": ("Moved", "Your appointment at {} has moved. It is now:"),
    "cancellation": ("Cancelled", "Your appointment at {} is cancelled."),
    "request": ("Requested", "{} has your request. It is not confirmed yet; we will write with our answer."),
    "move_request": (
        "Requested",
        "{} has your request to move to this time. Your earlier one is kept until we answer.",
    ),
    "move_refusal": ("Not moved", "Sorry, {} cannot offer the new time. Your appointment stays as it was:"),
    "refusal": ("Not available", "Sorry, {} cannot offer this appointment. Please call us for another time."),
    "rebook": ("Please choose a new time", "Sorry, {} can no longer keep this appointment. Please choose a new time."),
}


def booking_letter(business: Business, to: str, notice: str, bookings: Sequence[Booking], link: str) -> Mail:
    subject, opening = _SUBJECTS_AND_OPENINGS[notice]
    paragraphs = [
        opening.format(business.name),
        *(
            f"{written_when(business, each.start_at)}\n{what_and_who(business, each)}\nReference {each.reference}"
            for each in bookings
        ),
        link and f"{'See, move or cancel it' if bookings[0].is_live else 'Details'}: {link}",
        "\n".join(filter(None, (business.name, business.address, business.phone))),
    ]
    return Mail(
        to,
        f"{subject}: {business.name}, {written_when(business, bookings[0].start_at)}",
        "\n\n".join(filter(None, paragraphs)),
        booking_ics(business, bookings),
    )


def written_when(business: Business, instant: datetime) -> str:
    local = instant.astimezone(business.zone)
    return f"{written_day(local.date(), business.country)} at {written_time(local.time())}"


def what_and_who(business: Business, booking: Booking) -> str:
    what = "Appointment" if business.privacy.discreet else business.service_name(booking.service)
    return f"{what[:1].upper()}{what[1:]} with {business.staff_name(booking.staff)} for {booking.name}"
