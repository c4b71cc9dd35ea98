"""From a calendar in the business file, and its secret in the environment, to something that can be read or tried."""

import json
import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from dotenv import dotenv_values

from calendar_core.rules import Period
from receptionist.business import Business
from receptionist.business.calendars import OutsideCalendar, calendar_address
from receptionist.extras import MissingExtra, require_extra
from receptionist.outside_calendars.http import GuardedHttp
from receptionist.outside_calendars.interface import CalendarError, Source
from receptionist.settings import Settings


def require_calendar_extras(business: Business, settings: Settings) -> None:
    """For the start, since a calendar that cannot be read would let its busy times be booked."""
    if settings.has_google_client:
        require_extra("google", "GOOGLE_CLIENT_ID")
    for member, calendar in business.outside_calendars.values():
        _require_extra_for(calendar, f"{member.name}'s calendar")


def _require_extra_for(calendar: OutsideCalendar, needed_by: str) -> None:
    if calendar.kind in ("caldav", "google"):  # each extra is named after its kind
        require_extra(calendar.kind, needed_by)


def connect(calendar: OutsideCalendar, settings: Settings, zone: ZoneInfo, grant: str | None = None) -> Source:
    """A `Target` for the two-way kinds. Nothing is sent until it is used. `grant` is from a sign-in with Google."""
    try:
        _require_extra_for(calendar, "This calendar")
    except MissingExtra as error:
        raise CalendarError(str(error), lasting=True) from None
    name = calendar.secret or ""
    secret = _secret(name) if name else ""
    http = GuardedHttp(settings.allow_private_urls, settings.calendar_timeout_seconds)
    owners = (calendar.email,) if calendar.email else ()
    # Each is imported on first use, so that nobody pays for the libraries of a kind that they do not have.
    match calendar.kind:
        case "ics":
            from receptionist.outside_calendars.feed import IcsFeed

            return IcsFeed(http, calendar.url or _address(name, secret), zone, owners)
        case "caldav":
            from receptionist.outside_calendars.caldav_server import CalDav

            return CalDav(http, calendar.url or "", calendar.username or "", secret, zone, owners)
        case "google":
            from receptionist.outside_calendars.google import GoogleCalendar

            access = _google_key(name, secret) if name else grant or ""
            return GoogleCalendar(http, calendar.calendar_id or "", access, zone, settings)
        case "webcalendar":
            from receptionist.outside_calendars.webcalendar import WebCalendar

            return WebCalendar(http, calendar, secret, zone)


@dataclass(frozen=True)
class Check:
    name: str  # whose it is and its label: safe to print
    busy_count: int = 0  # as far ahead as customers can book
    fault: str | None = None
    doubts: tuple[str, ...] = ()  # but for guesses, which staff may have waved away


def check_calendars(business: Business, settings: Settings, now: datetime, grants: Mapping[str, str]) -> list[Check]:
    """Tries each, and changes nothing. `grants` are by its id. A calendar's fault is returned, not raised."""
    return [
        check_calendar(member.name, calendar, business, settings, now, grants.get(key))
        for key, (member, calendar) in business.outside_calendars.items()
    ]


def check_calendar(
    whose: str,
    calendar: OutsideCalendar,
    business: Business,
    settings: Settings,
    now: datetime,
    grant: str | None = None,
) -> Check:
    name = f"{whose}, {calendar.label}"
    try:
        with closing(connect(calendar, settings, business.zone, grant)) as source:
            events = source.events(Period(now, now + timedelta(days=business.booking.horizon_days + 1)))
    except CalendarError as error:
        return Check(name, fault=str(error))
    known = [event for event in events if not (event.doubt and event.doubt.is_guess)]
    doubts = tuple(dict.fromkeys(event.doubt.text for event in known if event.doubt))
    return Check(name, sum(event.is_busy and event.mirror_id is None for event in known), doubts=doubts)


def _secret(name: str) -> str:
    """`.env` is read afresh, so a new password needs no restart. Without interpolation, it may hold a `${`."""
    try:
        value = os.environ.get(name) or dotenv_values(".env", interpolate=False, encoding="utf-8-sig").get(name) or ""
    except (OSError, UnicodeDecodeError):
        raise CalendarError(f"{name} is not set, and .env cannot be read as UTF-8 text.", lasting=True) from None
    if not value.strip():
        raise CalendarError(f"{name} is not set. Add it to .env or to the environment.", lasting=True)
    return value.strip()


def _address(name: str, secret: str) -> str:
    try:
        return calendar_address(secret)
    except ValueError as error:
        raise CalendarError(f"{name} {error}.", lasting=True) from None


def _google_key(name: str, secret: str) -> dict[str, Any]:
    try:
        key = json.loads(secret if secret.startswith("{") else Path(secret).expanduser().read_bytes())
    except (OSError, RuntimeError):
        raise CalendarError(f"{name} names a key file that cannot be opened.", lasting=True) from None
    except ValueError:
        key = None
    if not isinstance(key, dict):
        raise CalendarError(f"{name} must be a service account's key in JSON, or the path of one.", lasting=True)
    return key
