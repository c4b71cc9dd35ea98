"""What the zone names in one calendar mean."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from io import StringIO
from zoneinfo import ZoneInfo, available_timezones

from dateutil.tz import tzical
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from receptionist.outside_calendars.ics_outline import Component

# Outlook writes these for "the zone of this mailbox", and often leaves out what they mean.
_NAMELESS = re.compile(r"customized time zone.*|tzone://microsoft/custom|", re.IGNORECASE)
_END_OF_DAY = r"\1T235959"
_SHOWN_OFFSET = re.compile(r"\((?:UTC|GMT)(?:([+-])(\d\d)[:.](\d\d))?\)")
_BARE_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-])([01]?\d):?([0-5]\d)?", re.IGNORECASE)  # iCloud writes GMT-0400


class UnknownZoneError(ValueError):
    pass


class Zones:
    def __init__(self, calendar: Component, business_zone: tzinfo) -> None:
        self._defined = {_plain(part.text("TZID")): part for part in calendar.parts if part.name == "VTIMEZONE"}
        self._found: dict[str, tzinfo] = {}
        self.declared = _listed(calendar.text("X-WR-TIMEZONE"))
        self.floating = self.declared or business_zone

    @property
    def has_own_rules(self) -> bool:
        return not all(map(_is_unmistakable, self._defined))

    def named(self, name: str) -> tzinfo:
        if name not in self._found:
            self._found[name] = self._find(_plain(name))
        return self._found[name]

    def _find(self, name: str) -> tzinfo:
        if name in self._defined and not _is_unmistakable(name):
            zone = tzical(StringIO("\n".join(_as_text(self._defined[name])))).get()
            if isinstance(zone, tzinfo):
                return zone
        if bare := _BARE_OFFSET.fullmatch(name):
            return timezone(timedelta(hours=int(bare[2]), minutes=int(bare[3] or 0)) * int(bare[1] + "1"))
        # Outlook numbers its copies of a zone, as in "Eastern Standard Time 1".
        if listed := _listed(name) or _listed(re.sub(r" \d$", "", name).replace("US-", "US/")):
            return listed
        if _NAMELESS.fullmatch(name) or self._shows_our_offset(name):
            return self.floating
        raise UnknownZoneError(name)

    def _shows_our_offset(self, name: str) -> bool:
        """As in "(UTC-05:00) Eastern Time (US & Canada)", which gives the winter's offset."""
        if not (shown := _SHOWN_OFFSET.match(name)):
            return False
        offset = timedelta(hours=int(shown[2] or 0), minutes=int(shown[3] or 0)) * (-1 if shown[1] == "-" else 1)
        seasons = (datetime(2026, month, 15, tzinfo=self.floating).utcoffset() or timedelta() for month in (1, 7))
        return offset == min(seasons)


def _plain(name: str) -> str:
    return name.replace("\\", "").strip('" ')


def _is_unmistakable(name: str) -> bool:
    """The zone database is newer than a feed's copy of it. But a feed's own "EST" may well have a summer time."""
    return _listed(name) is not None and ("/" in name or name in WINDOWS_TO_OLSON or name == "UTC")


def _listed(name: str) -> tzinfo | None:
    """An IANA or Windows name, perhaps behind a vendor's prefix such as /mozilla.org/20070129_1/."""
    steps = name.lower().split("/")[-4:]
    for first in range(len(steps)):
        if key := _keys().get("/".join(steps[first:])):
            return UTC if key in ("UTC", "Etc/UTC") else ZoneInfo(key)
    return None


@cache
def _keys() -> dict[str, str]:
    windows = {name.lower(): key for name, key in WINDOWS_TO_OLSON.items()}
    return windows | {key.lower(): key for key in available_timezones()}


def _as_text(component: Component) -> Iterator[str]:
    yield f"BEGIN:{component.name}"
    for name in ("TZID", "DTSTART", "RRULE", "RDATE", "TZOFFSETFROM", "TZOFFSETTO"):
        for line in component.all(name):
            # dateutil reads these rules in local time, and refuses an end in UTC.
            yield f"{name}:{re.sub('(UNTIL=[0-9]{8})T[0-9]{6}Z', _END_OF_DAY, line.value)}"
    for part in component.parts:
        yield from _as_text(part)
    yield f"END:{component.name}"
