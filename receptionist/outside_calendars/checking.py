"""Trying calendars without changing them, or anything of ours."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta

from calendar_core.rules import Period
from receptionist.business import Business
from receptionist.business.calendars import OutsideCalendar
from receptionist.outside_calendars.connecting import connect
from receptionist.outside_calendars.interface import CalendarError
from receptionist.settings import Settings


@dataclass(frozen=True)
class Check:
    name: str  # whose it is and its label: safe to print
    busy_count: int = 0  # as far ahead as customers can book
    fault: str | None = None
    doubts: tuple[str, ...] = ()  # but for guesses, which staff may have waved away


def check_calendars(business: Business, settings: Settings, now: datetime, grants: Mapping[str, str]) -> list[Check]:
    """One for each calendar. `grants` are by its id. A calendar's fault is returned, not raised."""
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
