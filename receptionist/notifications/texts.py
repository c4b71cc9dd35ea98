"""The words of a text. Each function takes the business as `Business.speaking` gives it for the customer."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import reduce

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.business.messaging import PLACEHOLDER
from receptionist.language.phrasing import Words, with_window, words_of
from receptionist.notifications.gsm import in_fewest_segments, plain_punctuation, segments
from receptionist.notifications.letters import promised

MAX_SEGMENTS = 2


def text_of(business: Business, key: str, /, **values: object) -> str:
    words = words_of(business)
    return _first_that_fits(words, [words(key, business=business.name, **values)])


def booking_text(business: Business, notice: str, bookings: Sequence[Booking], link: str = "") -> str:
    """The owner's wording if it fits two segments; else with shorter details; else only the business and the time."""
    words, start = words_of(business), promised(business, bookings[0])
    template = business.texts.own(notice) or words.template(f"texts.{notice}")
    more = len({business.rules.local_date(booking.start_at) for booking in bookings}) - 1

    def with_later_dates(when: str) -> str:
        return words("text.later_dates" if more > 1 else "text.one_later_date", when=when, count=more) if more else when

    full = {
        "business": business.name,
        "service": _what(business, [booking.service for booking in bookings]),
        "staff": _joined(words, (business.staff_name(booking.staff) for booking in bookings)),
        "name": _joined(words, (booking.name for booking in bookings)),
        "when": with_later_dates(words.format_field(start, "when")),
        "reference": bookings[0].reference,
        "link": link,
    }
    if (seats := bookings[0].seats) > 1:
        full["name"] = words("text.with_seats", what=full["name"], count=seats)
    short = full | {
        "service": words("text.an_appointment"),
        "name": bookings[0].name.split()[0] if len({each.name for each in bookings}) == 1 else words("text.you"),
        "when": with_later_dates(words("text.short_when", start=start)),
    }
    ending = words("text.reply_to_reminder" if notice == "reminder" else "text.opt_out")
    choices = [(template, full), (template, short), (words.template(f"brief.{notice}"), short)]
    return _first_that_fits(words, [_filled(f"{wording} {ending}", values) for wording, values in choices])


def offer_text(
    business: Business, name: str, services: Sequence[str], staff: Sequence[str], start: datetime, until: datetime
) -> str:
    """Of a time that the waitlist is holding for them."""
    words = words_of(business)
    values = {
        "business": business.name,
        "name": name,
        "start": promised_for(business, services[0], start),
        "until": until,
    }
    values |= {"service": _what(business, services), "staff": _joined(words, map(business.staff_name, staff))}
    return _first_that_fits(words, [words("offer.full", **values), words("offer.brief", **values)])


def promised_for(business: Business, service_id: str, start: datetime) -> datetime | str:
    """For a time that is not booked yet."""
    service = business.service(service_id)
    return with_window(start.astimezone(business.zone), service.arrival_window_minutes if service else 0)


def _first_that_fits(words: Words, choices: Sequence[str]) -> str:
    texts = [in_fewest_segments(plain_punctuation(text), words.phrasing.spare_accents) for text in choices]
    return next((text for text in texts if segments(text) <= MAX_SEGMENTS), texts[-1])


def _what(business: Business, services: Sequence[str]) -> str:
    words = words_of(business)
    is_discreet = business.privacy.discreet
    return words("text.an_appointment") if is_discreet else _joined(words, map(business.service_name, services))


def _joined(words: Words, names: Iterable[str]) -> str:
    return reduce(lambda first, second: words.phrasing.listed([first, second], "and"), dict.fromkeys(names))


def _filled(template: str, values: dict[str, str]) -> str:
    return " ".join(PLACEHOLDER.sub(lambda found: values[found[1].lower()], template).split())
