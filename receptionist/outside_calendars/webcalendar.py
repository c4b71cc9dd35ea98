"""A WebCalendar user's calendar, through `mcp.php`. It has no conditional writes, so each write looks first."""

import itertools
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from typing import Any, Literal, TypeVar
from urllib.parse import urlencode, urljoin, urlsplit
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ValidationError

from calendar_core.rules import Period
from receptionist.business.calendars import OutsideCalendar
from receptionist.outside_calendars.http import GuardedHttp, unexpected
from receptionist.outside_calendars.interface import (
    CalendarError,
    Mirror,
    OutsideEvent,
    StoredMirror,
    marker,
    mirror_id_in,
)
from receptionist.outside_calendars.webcalendar_busy import BusyTimes, Entry, whole_day
from receptionist.outside_calendars.webcalendar_repeats import rolled_over

_DAY = timedelta(days=1)
_LONG_AGO = datetime(1971, 1, 1, tzinfo=UTC)  # events are selected by their first date, and may repeat ever since
_RATE_LIMIT_WAIT_SECONDS = 600  # it counts the past hour's writes, and sends no hint
_UNREADABLE = "The answer is incomplete or not WebCalendar's. The url should end in mcp.php."
_CHANGED = "The event was changed in the calendar in the meantime."
_LASTING = {
    "MCP server is not enabled": "Turn on MCP_SERVER_ENABLED in WebCalendar's settings.",
    "MCP server is not available": "WebCalendar's MCP server lacks its PHP dependency.",
    "MCP write access is not enabled": "Turn on MCP_WRITE_ACCESS in WebCalendar's settings.",
    "Invalid API token": "WebCalendar refused the token.",
    "API token required": "The token did not reach WebCalendar. Check that the url does not redirect.",
    "Not authorized": "WebCalendar lets only an event's creator change it.",
    "Unknown tool": "WebCalendar 1.9.22 or later is needed.",
}


class _Row(BaseModel):
    """Numbers come as integers or as strings, by tool and by database."""

    id: int
    name: str
    date: int


class _Described(_Row):
    description: str | None
    location: str | None = None  # a search leaves it out


class _Timed(_Row):
    time: int
    duration: int


class _Listing(BaseModel):
    events: list[_Described]


class _Availability(BaseModel):
    busy: list[_Timed]
    all_day: list[_Row]
    timezone: Literal["GMT"]


class _User(BaseModel):
    login: str


class _Written(BaseModel):
    success: Literal[True]


class _Fault(BaseModel):
    message: str


class _Envelope(BaseModel):
    id: int | None = None
    result: dict[str, Any] = {}
    error: _Fault | str | None = None


_ResultT = TypeVar("_ResultT", bound=BaseModel)
_Key = tuple[int, str]  # id and name, since a deleted event's id is given to the next


class WebCalendar:
    def __init__(self, http: GuardedHttp, calendar: OutsideCalendar, token: str, zone: ZoneInfo) -> None:
        self._http, self._calendar, self._token, self._zone = http, calendar, token, zone
        self._url = calendar.url or ""
        self._call_ids = itertools.count(1)

    def events(self, period: Period) -> list[OutsideEvent]:
        # One tool has the descriptions, in a zone that it does not name. Another has the times, in GMT.
        first, last = _LONG_AGO, period.end + _DAY
        mirror_ids = self._mirror_ids(first, last)
        entries = self._entries(first, last)
        if entries.keys() - mirror_ids.keys():  # written between the two reads
            mirror_ids |= self._mirror_ids(first, last)
        marked = [replace(entry, mirror_id=mirror_ids.get(key)) for key, entry in entries.items()]
        user_zone = ZoneInfo(self._calendar.timezone) if self._calendar.timezone else self._zone
        return BusyTimes(period, self._zone, user_zone, self._calendar.assume_repeats).of(marked, self._feed())

    def find(self, mirror_id: str) -> StoredMirror | None:
        return next(iter(self._copies(mirror_id)), None)

    def create(self, mirror: Mirror) -> None:
        if self._search(mirror.id):
            raise CalendarError("The event is in the calendar already.")
        self._call("add_event", _Written, description=marker(mirror.id), **_ours(mirror))

    def update(self, stored: StoredMirror, mirror: Mirror) -> None:
        if not self._prepare_to_write(stored):
            raise CalendarError(_CHANGED)
        self._call("update_event", _Written, event_id=int(stored.address), **_ours(mirror, stored.mirror.location))

    def delete(self, stored: StoredMirror) -> None:
        if self._prepare_to_write(stored):
            self._call("delete_event", _Written, event_id=int(stored.address))

    def close(self) -> None:
        self._http.close()

    def _prepare_to_write(self, stored: StoredMirror) -> bool:
        """Whether the event is still there. Removes exact twins, which a write that arrived very late leaves."""
        copies = self._copies(stored.mirror.id)
        if copies and not any(copy.is_as(stored) for copy in copies):
            raise CalendarError(_CHANGED)
        for copy in copies:
            if copy.address != stored.address and replace(copy, address=stored.address) == stored:
                self._call("delete_event", _Written, event_id=int(copy.address))
        return bool(copies)

    def _search(self, mirror_id: str) -> list[_Described]:
        rows = self._call("search_events", _Listing, keyword=marker(mirror_id), limit=100).events
        return sorted(rows, key=lambda row: row.id)

    def _copies(self, mirror_id: str) -> list[StoredMirror]:
        """Every event that carries the marker, oldest first."""
        rows = self._search(mirror_id)
        if not rows:
            return []
        days = [datetime.combine(_day(row.date), time(), UTC) for row in rows]
        entries = self._entries(min(days) - _DAY, max(days) + _DAY)
        spans = {key: entry.span for key, entry in entries.items()}
        places = {(row.id, row.name): row.location or "" for row in self._listed(min(days), max(days))}
        keys = [(row.id, row.name) for row in rows]
        if any(key not in spans or key not in places for key in keys):
            raise CalendarError(_CHANGED)
        return [StoredMirror(Mirror(mirror_id, key[1], *spans[key], places[key]), str(key[0])) for key in keys]

    def _listed(self, first: datetime, last: datetime) -> list[_Described]:
        return self._call("list_events", _Listing, **_days(first - _DAY, last + _DAY)).events

    def _mirror_ids(self, first: datetime, last: datetime) -> dict[_Key, str | None]:
        return {(row.id, row.name): mirror_id_in(row.description or "") for row in self._listed(first, last)}

    def _entries(self, first: datetime, last: datetime) -> dict[_Key, Entry]:
        found = self._call("get_availability", _Availability, **_days(first, last))
        return {(row.id, row.name): self._entry(row) for row in (*found.busy, *found.all_day)}

    def _entry(self, row: _Row) -> Entry:
        day = _day(row.date)
        if isinstance(row, _Timed) and row.time >= 0 and (row.time, row.duration) != (0, 1440):  # that is "all day"
            with suppress(OverflowError):
                clock = timedelta(hours=row.time // 10000, minutes=row.time // 100 % 100, seconds=row.time % 100)
                start = datetime.combine(day, time(), UTC) + clock
                return Entry(row.id, Period(start, start + timedelta(minutes=max(row.duration, 0))))
        return Entry(row.id, whole_day(day, self._zone), day)

    @cached_property
    def _feed_url(self) -> str:
        if self._calendar.feed_url:
            return self._calendar.feed_url
        return urljoin(self._url, "publish.php?" + urlencode({"user": self._call("get_user_info", _User).login}))

    def _feed(self) -> bytes | None:
        """None when it is closed to us, which is a failure only where the owner gave its address."""
        url = self._feed_url
        try:
            reply = self._http.request("GET", url)
            if reply.status != 200:
                raise unexpected(reply)
            if "calendar" not in reply.headers.get("Content-Type", "") and b"BEGIN:VCALENDAR" not in reply.body:
                # Its own refusal, or a login. Anything else may be a passing fault, and must not hide the repeats.
                is_refusal = b"!!!" in reply.body[:20] or urlsplit(reply.url).path != urlsplit(url).path
                raise CalendarError("WebCalendar did not give this user's calendar.", lasting=is_refusal)
        except CalendarError as error:
            if error.lasting and not self._calendar.feed_url:
                return None
            message = f"The {'feed_url' if self._calendar.feed_url else 'feed'} cannot be read. {error}"
            raise CalendarError(message, lasting=error.lasting, wait_seconds=error.wait_seconds) from None
        return reply.body

    def _call(self, tool: str, shape: type[_ResultT], **arguments: str | int) -> _ResultT:
        call_id = next(self._call_ids)
        call = {
            "jsonrpc": "2.0",
            "id": call_id,
            "method": "tools/call",
            "params": {"name": tool, "arguments": arguments},
        }
        reply = self._http.request("POST", self._url, secret_headers={"X-MCP-Token": self._token}, json=call)
        if reply.status != 200:
            raise unexpected(reply)
        try:
            answer = _Envelope.model_validate_json(reply.body)
            if fault := answer.error or answer.result.get("error"):
                raise _refusal(fault.message if isinstance(fault, _Fault) else str(fault))
            if answer.id != call_id:
                raise CalendarError(_UNREADABLE)
            return shape.model_validate(answer.result)
        except ValidationError:
            raise CalendarError(_UNREADABLE) from None


def _refusal(text: str) -> CalendarError:
    if text.startswith("Rate limit"):
        message = "WebCalendar's hourly limit on writes is used up. Raise MCP_RATE_LIMIT in its settings."
        return CalendarError(message, wait_seconds=_RATE_LIMIT_WAIT_SECONDS)
    for beginning, message in _LASTING.items():
        if text.startswith(beginning):
            return CalendarError(message, lasting=True)
    return CalendarError(_CHANGED if text == "Event not found" else "WebCalendar could not carry out the request.")


def _day(number: int) -> date:
    """WebCalendar stores dates such as 30 February. They roll over, so that one does not spoil the whole read."""
    if not 1900 <= number // 10000 <= 9000:
        raise CalendarError(_UNREADABLE)
    return rolled_over(number // 10000, number // 100 % 100, number % 100)


def _days(first: datetime, last: datetime) -> dict[str, str]:
    return {"start_date": f"{first.astimezone(UTC):%Y%m%d}", "end_date": f"{last.astimezone(UTC):%Y%m%d}"}


def _ours(mirror: Mirror, old_location: str = "") -> dict[str, str | int]:
    start = mirror.start.astimezone(UTC)
    minutes = (mirror.end - start) // timedelta(minutes=1)
    place = {"location": mirror.location} if mirror.location != old_location else {}
    return {
        **place,
        "name": mirror.title[:80],
        "date": f"{start:%Y%m%d}",
        "time": f"{start:%H%M%S}",
        "duration": minutes,
    }
