"""An adapter on a test server, made the way the product makes it, and a booking to mirror."""

import os
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from unittest.mock import patch
from zoneinfo import ZoneInfo

from calendar_core.rules import Period
from receptionist.business.calendars import OutsideCalendar
from receptionist.outside_calendars.connecting import connect
from receptionist.outside_calendars.interface import Mirror
from receptionist.settings import Settings

ZONE = ZoneInfo("America/New_York")
HOUR = timedelta(hours=1)


def at(day, hour, month=3):
    return datetime(2027, month, day, hour, tzinfo=ZONE).astimezone(UTC)


MARCH = Period(at(1, 0), at(1, 0, month=4))
HAIRCUT = Mirror("0123456789abcdef" * 2, "Cut, wash; Zoë's <b> & co", at(9, 21), at(9, 22))  # the next day in UTC
MOVED = replace(HAIRCUT, title="Colour", start=at(16, 9), end=at(16, 11))


def connected(server, environment=None, zone=ZONE, **config):
    with patch.dict(os.environ, {**server.environment, **(environment or {})}):
        return closing(connect(OutsideCalendar(**{**server.config, **config}), Settings(), zone))


def busy(calendar, period=MARCH):
    return sorted((event.start, event.end) for event in calendar.events(period) if event.is_busy)
