"""What the booking and block forms share: reading dates and repeats, and tying a yes to its warning."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import Any, TypeVar

from pydantic import ValidationError
from starlette.datastructures import FormData

from receptionist.business import Business
from receptionist.tools.context import Refused
from receptionist.tools.series import Scope
from receptionist.web.pages.shell import field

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
    "name": "Enter a name of up to 100 characters.",
    "title": "Give a reason in words, of up to 100 characters.",
    "email": "That email address is not complete.",
    "notes": "Notes can be up to 4,000 characters long.",
    "resources": "Choose whose time to block: from 1 to 50 people or rooms.",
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
        raise FormProblem("Choose a date, such as 2027-01-19.") from None
    if not 1971 < day.year < 2199:
        raise FormProblem("Check the year of that date.")
    return day


def read_instant(business: Business, day: str, clock: str) -> datetime:
    try:
        moment = time.fromisoformat(clock)
    except ValueError:
        raise FormProblem("Choose a time, such as 14:30.") from None
    instant = business.rules.at(read_day(day), moment)
    wall = instant.astimezone(business.zone)
    if (wall.hour, wall.minute) != (moment.hour, moment.minute):
        raise FormProblem("The clocks skip that time on that day. Choose another.")
    return instant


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


def day_url(business: Business, instant: datetime) -> str:
    return f"/calendar?day={business.rules.local_date(instant)}"
