"""The words of texts and e-mails. Functions take the business as `Business.speaking` gives it for the customer."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import reduce

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.business.messaging import PLACEHOLDER
from receptionist.language.phrasing import Words, with_window, words_of
from receptionist.notifications.ics import booking_ics
from receptionist.notifications.mail import Mail

MAX_SEGMENTS = 2

# One character outside the GSM-7 alphabet more than doubles what a text costs.
_GSM_BASIC = frozenset(
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
_GSM_DOUBLE = frozenset("^{}[]~|\\€")
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014\u00a0\u202f", "''\"\"----  ") | {0x2026: "..."}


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


def booking_email(business: Business, to: str, notice: str, bookings: Sequence[Booking], link: str) -> Mail:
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


def promised_for(business: Business, service_id: str, start: datetime) -> datetime | str:
    """For a time that is not booked yet."""
    service = business.service(service_id)
    return with_window(start.astimezone(business.zone), service.arrival_window_minutes if service else 0)


def plain_punctuation(text: str) -> str:
    """Letters are left alone: a name is spelled as its owner spells it."""
    return text.translate(_PLAIN)


def in_fewest_segments(text: str, spare_accents: dict[int, int]) -> str:
    """Without the accents that the language can spare, if that saves a segment."""
    return min(text, text.translate(spare_accents), key=segments) if spare_accents else text


def segments(text: str) -> int:
    if set(text) <= _GSM_BASIC | _GSM_DOUBLE:
        length, alone, split = len(text) + sum(character in _GSM_DOUBLE for character in text), 160, 153
    else:
        length, alone, split = len(text.encode("utf-16-le")) // 2, 70, 67
    return 1 if length <= alone else -(-length // split)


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
