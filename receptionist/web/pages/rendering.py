"""Jinja, and the headers that every page carries."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup
from sqlmodel import SQLModel

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.business.places import map_link
from receptionist.business.variants import Key
from receptionist.language.phrasing import words_of, written_phone
from receptionist.notifications.wording import promised
from receptionist.web.forms import markup
from receptionist.web.forms.revisions import revision_of
from receptionist.web.pages.customer_language import explained, page_words

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "media-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "X-Robots-Tag": "noindex",
}


@pass_context
def _day(context: Context, value: date) -> str:
    return words_of(context["business"]).format_field(value, "day")


@pass_context
def _time(context: Context, instant: datetime) -> str:
    return words_of(context["business"]).format_field(instant, "clock")


@pass_context
def _when(context: Context, instant: datetime) -> str:
    return f"{_day(context, instant)}, {_time(context, instant)}"


@pass_context
def _promised(context: Context, booking: Booking, spec: str = "when") -> str:
    return words_of(context["business"]).format_field(promised(context["business"], booking), spec)


def short_day(business: Business, instant: datetime, now: datetime) -> str:
    """Tue, Jan 19; with the year if it is not this one."""
    day = business.rules.local_date(instant)
    words = (
        words_of(business).format_field(day, "day").replace(f"{day:%A}", f"{day:%a}").replace(f"{day:%B}", f"{day:%b}")
    )
    return words if day.year == business.rules.local_date(now).year else f"{words} {day.year}"


def short_when(business: Business, instant: datetime, now: datetime) -> str:
    return f"{short_day(business, instant, now)} at {words_of(business).format_field(instant, 'clock')}"


@pass_context
def _short_day(context: Context, instant: datetime) -> str:
    return short_day(context["business"], instant, context["now"])


@pass_context
def _recently(context: Context, instant: datetime) -> str:
    local_date = context["business"].rules.local_date
    day = {0: "Today", 1: "Yesterday"}.get((local_date(context["now"]) - local_date(instant)).days)
    return f"{day or _short_day(context, instant)}, {_time(context, instant)}"


@pass_context
def _local(context: Context, value: object) -> object:
    """An instant in a tool's arguments, on the business's clock. Anything else stays as it is."""
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)", value):
        with suppress(ValueError, OverflowError):
            return short_when(context["business"], datetime.fromisoformat(value), context["now"])
    return value


@pass_context
def _ago(context: Context, instant: datetime) -> str:
    seconds = (context["now"] - instant).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit}{'s' if count > 1 else ''} ago"
    return "just now"


@pass_context
def _phone(context: Context, number: str | None) -> str:
    return written_phone(number, context["business"].country) if number else ""


def _shows(*shown: SQLModel | Business | Iterable[SQLModel]) -> Markup:
    """Put inside a form, it has the form refused once any of these has changed."""
    things = [each for group in shown for each in ([group] if isinstance(group, SQLModel | Business) else group)]
    return markup.hidden("revision", " ".join(map(revision_of, things)))


def _address() -> str:
    """For a page that answers a form: where that form is shown, so that a reload sends nothing."""
    here = markup.origin.get(None)
    return here.page if here and here.posted else ""


templates = Environment(
    loader=PackageLoader("receptionist.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {"day": _day, "time": _time, "when": _when, "ago": _ago, "phone": _phone}
templates.filters |= {"short_day": _short_day, "recently": _recently, "local": _local}
templates.filters |= {"map_link": map_link, "promised": _promised, "key": Key.of}
templates.globals |= {
    "shows": _shows,
    "revision_of": revision_of,
    "address": _address,
    "t": page_words,
    "explained": explained,
}


def html(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """`values` must hold `business`, which the filters day, time, when and phone read."""
    page = templates.get_template(template).render(values)
    return HTMLResponse(markup.stamped(page, values.get("csrf_token"), is_refusal=status >= 400), status, _HEADERS)
