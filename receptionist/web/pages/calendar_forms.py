"""What the booking and block forms share: reading dates and repeats, and tying a yes to its warning."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from itertools import zip_longest
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode

from pydantic import ValidationError
from starlette.datastructures import FormData

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.business.variants import Key
from receptionist.tools.availability import MAX_VISIT_PARTS
from receptionist.tools.bookings import NextPart
from receptionist.tools.context import Refused
from receptionist.tools.series import Scope
from receptionist.tools.visits import ChangeBooking
from receptionist.web.pages.shell import Page, field

T = TypeVar("T")

REPEATS = {
    "": "Does not repeat",
    "FREQ=DAILY": "Every day",
    "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR": "Monday to Friday",
    "FREQ=WEEKLY": "Every week",
    **{f"FREQ=WEEKLY;INTERVAL={weeks}": f"Every {weeks} weeks" for weeks in (2, 3, 4, 5, 6, 8)},
    "FREQ=MONTHLY": "Every month, on this date",
}
SCOPES: dict[Scope, str] = {"one": "Only this date", "following": "This and later dates", "all": "All coming dates"}
_CURES = {
    "minutes": "Choose a length from 5 to 720 minutes.",
    "name": "Enter a name of up to 100 characters.",
    "title": "Give a reason in words, of up to 100 characters.",
    "email": "That email address is not complete.",
    "notes": "Notes can be up to 4,000 characters long.",
    "resources": "Choose whose time to block: from 1 to 50 people or rooms.",
    "address": "Enter an address of up to 200 characters.",
    "service": "Choose a service.",
    "staff": "Choose a staff member from the list.",
}


class FormProblem(Exception):
    """Rolls the change back. The form is shown again with the message, and `values` for its template."""

    def __init__(self, message: str, status: int = 422, **values: Any) -> None:
        super().__init__(message)
        self.status = status
        self.values = {"message": message, **values}


@contextmanager
def in_plain_words() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        raise FormProblem(_CURES.get(name, f"Check the {name}: {fault['msg']}.")) from None


def accepted(result: T | Refused) -> T:
    if isinstance(result, Refused):
        raise FormProblem(result.message, 409)
    return result


def read_day(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise FormProblem("Choose a date.") from None
    if not 1971 < day.year < 2199:
        raise FormProblem("Check the year of that date.")
    return day


def read_instant(business: Business, day: str, clock: str) -> datetime:
    try:
        moment = time.fromisoformat(clock)
    except ValueError:
        raise FormProblem("Choose a time.") from None
    instant = business.rules.at(read_day(day), moment)
    wall = instant.astimezone(business.zone)
    if (wall.hour, wall.minute) != (moment.hour, moment.minute):
        raise FormProblem("The clocks skip that time on that day. Choose another.")
    return instant


def chosen_time(business: Business, form: FormData) -> tuple[datetime, str | None]:
    """The start and staff member: of the free time that was picked, or else as typed."""
    if picked := field(form, "pick"):
        day, clock, staff = [*picked.split(" "), "", ""][:3]
    else:
        day, clock, staff = field(form, "day"), field(form, "time"), field(form, "staff")
    return read_instant(business, day, clock), staff or None


def read_parts(business: Business, form: FormData) -> list[NextPart]:
    """Each service that is chosen, with the staff member beside it."""
    pairs = zip_longest(form.getlist("service"), form.getlist("staff"), fillvalue="")
    parts = [NextPart(service=str(service), staff=str(staff) or None) for service, staff in pairs if service]
    if not 0 < len(parts) <= MAX_VISIT_PARTS:
        raise FormProblem(f"Choose from 1 to {MAX_VISIT_PARTS} services.")
    keys = _with_add_ons(business, [part.service for part in parts], form)
    return [part.model_copy(update={"service": key}) for part, key in zip(parts, keys, strict=True)]


def _with_add_ons(business: Business, services: Sequence[str], form: FormData) -> list[str]:
    """Each one that is ticked joins the first service that it goes with."""
    left, keys = list(map(str, form.getlist("add_on"))), []
    for key in map(Key.of, services):
        service = business.service(key.service)
        own = [each for each in left if service and each in service.add_ons]
        left = [each for each in left if each not in own]
        keys.append(str(key._replace(add_ons=(*key.add_ons, *own))))
    if left:
        raise FormProblem(f"{business.service_name(left[0])} is not an add-on of that service. Untick it.")
    return keys


def read_seats(form: FormData) -> int:
    seats = field(form, "seats") or "1"
    if not (seats.isdecimal() and len(seats) < 4 and 1 <= int(seats) <= 500):
        raise FormProblem("Enter the seats as a number from 1 to 500.")
    return int(seats)


def read_change(business: Business, booking: Booking, form: FormData) -> ChangeBooking:
    start, staff = chosen_time(business, form)
    minutes = field(form, "minutes")
    if minutes not in ("", "usual") and not (minutes.isdecimal() and len(minutes) < 5):
        raise FormProblem("Choose a length from 5 to 720 minutes.")
    return ChangeBooking(
        booking_id=booking.id,
        start=start,
        staff=staff,
        service=_with_add_ons(business, [field(form, "service")], form)[0] if field(form, "service") else None,
        minutes=int(minutes) if minutes.isdecimal() else None,
        usual_length=minutes == "usual",
        alone="alone" in form,
        notify="notify" in form,
    )


def read_rule(form: FormData) -> str | None:
    repeat, until = field(form, "repeat"), field(form, "until")
    if repeat not in REPEATS or (until and not repeat):
        raise FormProblem("Choose how often it repeats, or clear the last date.")
    return f"{repeat};UNTIL={read_day(until):%Y%m%d}" if until else repeat or None


def read_scope(form: FormData) -> Scope:
    for scope in SCOPES:
        if scope == (field(form, "scope") or "one"):
            return scope
    raise FormProblem("Choose which dates to change.")


def warning_token(*facts: object) -> str:
    """Sent back by the button under a warning, so that a yes does not carry over to facts that have changed."""
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def dates_in(bookings: Sequence[Booking]) -> str:
    count = len({booking.visit_id or booking.id for booking in bookings})
    return f"{count} date{'s' * (count != 1)}"


def day_url(page: Page, instant: datetime, **more: str) -> str:
    """A form that was sent from the calendar leads back to the same view of it."""
    sender, _, query = page.request.headers.get("referer", "").partition("?")
    view = dict(parse_qsl(query)) if sender.endswith(("/", "/calendar")) else {}
    kept: dict[str, str] = {name: view[name] for name in ("view", "staff") if name in view}
    day = str(page.business.rules.local_date(instant))
    return f"/calendar?{urlencode({'day': day} | kept | more)}"
