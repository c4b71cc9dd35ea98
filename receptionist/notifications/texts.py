"""The words of a text about a booking."""

from collections.abc import Iterable, Sequence

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.business.messaging import PLACEHOLDER
from receptionist.language.en.spoken import written_day, written_time
from receptionist.notifications.gsm import plain_punctuation, segments

MAX_SEGMENTS = 2
_FIXED = {
    "request": "{business}: {name} has requested {service} on {when}. We will text our answer. Ref {reference}. {link}",
    "move_request": "{business}: {name} has requested to move {service} to {when}. "
    "The earlier time is kept until we text our answer. {link}",
    "move_refusal": "{business}: sorry, the new time is not possible. "
    "{service} for {name} stays booked on {when}. {link}",
    "refusal": "{business}: sorry, we cannot offer {service} for {name} on {when}. Please call us for another time.",
    "rebook": "{business}: sorry, we can no longer do {service} for {name} on {when}. "
    "Please choose a new time or call us. {link}",
}
OPT_OUT = "Reply STOP to opt out."
# Never "reply CANCEL": that word unsubscribes the customer.
_ENDINGS = {"reminder": "Reply 1 to confirm, 2 to cancel or move."}
_BRIEF = {
    "confirmation": "{business}: booked {when}. Ref {reference} {link}",
    "change": "{business}: moved to {when}. Ref {reference} {link}",
    "cancellation": "{business}: {when} is cancelled. {link}",
    "reminder": "{business} reminder: {when}. {link}",
    "request": "{business}: {when} requested. We will text our answer. Ref {reference} {link}",
    "move_request": "{business}: {when} requested. The earlier time is kept until we answer. {link}",
    "move_refusal": "{business}: sorry, no move. It stays booked {when}. {link}",
    "refusal": "{business}: sorry, we cannot offer {when}.",
    "rebook": "{business}: sorry, we can no longer do {when}. Please choose a new time or call us. {link}",
}


def booking_text(business: Business, notice: str, bookings: Sequence[Booking], link: str = "") -> str:
    """The owner's wording if it fits two segments; else with shorter details; else only the business and the time."""
    template = _FIXED.get(notice) or getattr(business.texts, notice)
    full = _details(business, bookings) | {"link": link}
    start = bookings[0].start_at.astimezone(business.zone)
    short = full | {
        "service": "an appointment",
        "name": bookings[0].name.split()[0] if len({booking.name for booking in bookings}) == 1 else "you",
        "when": f"{start:%a} {start.day} {start:%b} {written_time(start.time())}{_later_dates(business, bookings)}",
    }
    choices = [(template, full), (template, short), (_BRIEF[notice], short)]
    texts = [_filled(f"{words} {_ENDINGS.get(notice, OPT_OUT)}", values) for words, values in choices]
    return next((text for text in texts if segments(text) <= MAX_SEGMENTS), texts[-1])


def _details(business: Business, bookings: Sequence[Booking]) -> dict[str, str]:
    start = bookings[0].start_at.astimezone(business.zone)
    services = _joined(business.service_name(booking.service) for booking in bookings)
    when = f"{written_day(start.date(), business.country)} at {written_time(start.time())}"
    return {
        "business": business.name,
        "service": "an appointment" if business.privacy.discreet else services,
        "staff": _joined(business.staff_name(booking.staff) for booking in bookings),
        "name": _joined(booking.name for booking in bookings),
        "when": when + _later_dates(business, bookings),
        "reference": bookings[0].reference,
    }


def _later_dates(business: Business, bookings: Sequence[Booking]) -> str:
    more = len({business.rules.local_date(booking.start_at) for booking in bookings}) - 1
    return f" and {more} later date{'s' * (more > 1)}" if more else ""


def _joined(names: Iterable[str]) -> str:
    return " and ".join(dict.fromkeys(names))


def _filled(template: str, values: dict[str, str]) -> str:
    return plain_punctuation(" ".join(PLACEHOLDER.sub(lambda found: values[found[1].lower()], template).split()))
