"""The words of an e-mail about a booking."""

from collections.abc import Sequence
from datetime import datetime

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.language.phrasing import with_window, words_of
from receptionist.notifications.ics import booking_ics
from receptionist.notifications.mail import Mail


def booking_letter(business: Business, to: str, notice: str, bookings: Sequence[Booking], link: str) -> Mail:
    words = words_of(business)
    paragraphs = [
        words(f"letter.{notice}", business=business.name),
        *(
            f"{promised_when(business, each)}\n{what_and_who(business, each)}\n"
            + _particulars(business, each)
            + words("letter.reference", reference=each.reference)
            for each in bookings
        ),
        link and words("letter.link" if bookings[0].is_live else "letter.link_when_over", link=link),
        "\n".join(filter(None, (business.name, business.address, business.phone))),
    ]
    return Mail(
        to,
        f"{words(f'subject.{notice}')}: {business.name}, {promised_when(business, bookings[0])}",
        "\n\n".join(filter(None, paragraphs)),
        booking_ics(business, bookings),
    )


def written_when(business: Business, instant: datetime) -> str:
    return words_of(business).format_field(instant, "when")


def promised(business: Business, booking: Booking) -> datetime | str:
    """Its start or its arrival window, as a value for a wording."""
    return with_window(booking.start_at.astimezone(business.zone), booking.window_minutes)


def promised_when(business: Business, booking: Booking) -> str:
    return words_of(business).format_field(promised(business, booking), "when")


def _particulars(business: Business, booking: Booking) -> str:
    return (
        f"{words_of(business)('letter.at', address=booking.address)}\n"
        if booking.address and business.is_away(booking.service)
        else ""
    )


def what_and_who(business: Business, booking: Booking) -> str:
    words = words_of(business)
    what = words("letter.appointment") if business.privacy.discreet else business.service_name(booking.service)
    return words(
        "letter.what_and_who",
        service=what[:1].upper() + what[1:],
        staff=business.staff_name(booking.staff),
        name=words("text.with_seats", what=booking.name, count=booking.seats) if booking.seats > 1 else booking.name,
    )
