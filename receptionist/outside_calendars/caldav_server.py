"""A calendar on a CalDAV server. Each mirror is one resource, named by us and written under a condition."""

import base64
import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from types import SimpleNamespace
from typing import Any, cast
from urllib.parse import urljoin, urlsplit
from zoneinfo import ZoneInfo

import icalendar
from caldav.davclient import DAVClient
from caldav.elements import cdav, dav
from caldav.response import DAVResponse
from lxml import etree

from calendar_core.rules import Period
from receptionist.outside_calendars.http import GuardedHttp, Reply, unexpected
from receptionist.outside_calendars.ics import events_in
from receptionist.outside_calendars.interface import CalendarError, Mirror, OutsideEvent, StoredMirror, marker

logging.getLogger("caldav").setLevel(logging.CRITICAL)  # below this it logs whole events

_NAMES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
_FOUND = "d:propstat[contains(d:status, ' 200')]/d:prop"
_MARGIN = timedelta(days=2)  # servers place all-day and floating events in a zone of their own
_NOT_CALDAV = "The server's answer is not a complete CalDAV reply."
_CHANGED = "The event was changed in the calendar in the meantime."


class _StatusError(CalendarError):
    def __init__(self, reply: Reply) -> None:
        worded = CalendarError(_CHANGED) if reply.status == 412 else unexpected(reply)
        super().__init__(str(worded), lasting=worded.lasting, wait_seconds=worded.wait_seconds)
        self.status = reply.status


class _GuardedClient(DAVClient):
    """The library's client with our transport. The library never holds the password."""

    def __init__(self, http: GuardedHttp, url: str, username: str, password: str) -> None:
        super().__init__(url=url, enable_rfc6764=False)
        self._http = http
        self._origin = _origin(url)
        self._login = {"Authorization": "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()}

    def request(
        self,
        url: str,
        method: str = "GET",
        body: str = "",
        headers: Mapping[str, str] | None = None,
        rate_limit_time_slept: float = 0,
    ) -> DAVResponse:
        if _origin(url) != self._origin:
            raise CalendarError(
                f"The server points to {url}, and the password is sent to no other host. "
                "If you trust that address, set it as the calendar's url.",
                lasting=True,
            )
        sent = {"Content-Type": "application/xml; charset=utf-8", **(headers or {})}
        reply = self._http.request(method, url, headers=sent, secret_headers=self._login, content=body.encode() or None)
        if not 200 <= reply.status < 300:
            raise _StatusError(reply)
        content = _multistatus(reply) if method in ("PROPFIND", "REPORT") else b""
        answer = SimpleNamespace(status_code=reply.status, headers={"Content-Type": "text/xml"}, content=content)
        return DAVResponse(cast(Any, answer), self)


@dataclass(frozen=True)
class _Resource:
    url: str
    etag: str
    calendar: icalendar.Calendar
    event: icalendar.Event

    @property
    def is_cancelled(self) -> bool:
        return str(self.event.get("STATUS")).upper() == "CANCELLED"


class CalDav:
    def __init__(
        self, http: GuardedHttp, url: str, username: str, password: str, zone: ZoneInfo, owners: tuple[str, ...] = ()
    ) -> None:
        self._http, self._url, self._zone, self._given_owners = http, url, zone, (*owners, username)
        self._client = _GuardedClient(http, url, username, password)

    def events(self, period: Period) -> list[OutsideEvent]:
        within = cdav.TimeRange(period.start - _MARGIN, period.end + _MARGIN)
        wanted = cdav.Filter() + (cdav.CompFilter("VCALENDAR") + (cdav.CompFilter("VEVENT") + within))
        entries = self._report(cdav.CalendarQuery() + [_etag_and_data(), wanted])  # noqa: RUF005 - not a list
        found = sorted(_data(entry) for entry in entries if not self._is_the_collection(entry))
        data = b"\n".join(found)
        owners = self._owners if b"DECLINED" in re.sub(rb"\r?\n[ \t]", b"", data).upper() else ()
        return events_in(data, period, self._zone, owners) if found else []

    def find(self, mirror_id: str) -> StoredMirror | None:
        resource = self._fetch(mirror_id)
        return None if resource is None or resource.is_cancelled else self._stored(mirror_id, resource)

    def create(self, mirror: Mirror) -> None:
        event = icalendar.Event(UID=marker(mirror.id), DESCRIPTION=marker(mirror.id))
        calendar = icalendar.Calendar(VERSION="2.0", PRODID="-//receptionist//mirror//EN")
        calendar.add_component(event)
        try:
            self._put(_Resource(self._address(mirror.id), "", calendar, event), mirror, {"If-None-Match": "*"})
        except _StatusError as error:
            if error.status != 412:
                raise
            existing = self._fetch(mirror.id)
            if existing is None or not existing.is_cancelled:
                raise CalendarError("The event is in the calendar already.") from None
            del existing.event["STATUS"]
            existing.event.pop("TRANSP", None)
            self._put(existing, mirror, _if_match(existing))

    def update(self, stored: StoredMirror, mirror: Mirror) -> None:
        resource = self._unchanged(stored)
        if resource is None:
            raise CalendarError(_CHANGED)
        if mirror.location != stored.mirror.location:
            resource.event.pop("LOCATION", None)
        self._put(resource, mirror, _if_match(resource))

    def delete(self, stored: StoredMirror) -> None:
        try:
            if resource := self._unchanged(stored):
                self._remove(resource, stored.mirror)
        except _StatusError as error:
            if error.status not in (404, 412) or self.find(stored.mirror.id):
                raise

    def close(self) -> None:
        self._client.close()
        self._http.close()

    def _remove(self, resource: _Resource, mirror: Mirror) -> None:
        try:
            self._client.delete(resource.url, _if_match(resource))
        except _StatusError as error:
            if error.status != 403:
                raise
            # Nextcloud refuses while an earlier file of this name lies in its trash. Cancelled counts as deleted.
            resource.event.update({"STATUS": "CANCELLED", "TRANSP": "TRANSPARENT"})
            resource.event.pop("LOCATION", None)
            self._put(resource, replace(mirror, title="Cancelled", location=""), _if_match(resource))

    @cached_property
    def _owners(self) -> tuple[str, ...]:
        """The addresses under which this account is invited, as far as the server tells."""
        told: list[str] = []
        with suppress(_StatusError):
            principal = _text(self._describe(self._collection)[0], f"{_FOUND}/d:current-user-principal/d:href")
            if principal and _origin(address := urljoin(self._url, principal)) == _origin(self._url):
                path = f"{_FOUND}/c:calendar-user-address-set/d:href/text()"
                told = self._describe(address)[0].xpath(path, namespaces=_NAMES)
        return (*self._given_owners, *(each.strip()[7:] for each in told if each.strip().lower().startswith("mailto:")))

    def _address(self, mirror_id: str) -> str:
        return f"{self._collection}{marker(mirror_id)}.ics"

    def _unchanged(self, stored: StoredMirror) -> _Resource | None:
        resource = self._fetch(stored.mirror.id)
        if resource is None or resource.is_cancelled:
            return None
        if not self._stored(stored.mirror.id, resource).is_as(stored):
            raise CalendarError(_CHANGED)
        return resource

    def _fetch(self, mirror_id: str) -> _Resource | None:
        # Not a GET, whose 404 could be any web server's, and whose ETag a compressing proxy rewrites.
        url = self._address(mirror_id)
        entries = self._report(cdav.CalendarMultiGet() + [_etag_and_data(), dav.Href(value=urlsplit(url).path)])  # noqa: RUF005
        if not entries:
            self._confirm_missing(url)  # some servers leave out what they do not have
            return None
        if len(entries) != 1 or not _text(entries[0], "d:href").endswith(f"{marker(mirror_id)}.ics"):
            raise CalendarError(_NOT_CALDAV)
        if " 404" in _text(entries[0], "d:status"):
            return None
        try:
            calendar = icalendar.Calendar.from_ical(_data(entries[0]))
            event = min(calendar.events, key=lambda event: "RECURRENCE-ID" in event)
        except (ValueError, AttributeError) as error:
            raise CalendarError("The server sent an event that cannot be read.") from error
        return _Resource(url, _text(entries[0], f"{_FOUND}/d:getetag"), calendar, event)

    def _confirm_missing(self, url: str) -> None:
        try:
            self._client.request(url)
        except _StatusError as error:
            if error.status in (404, 410):
                return
            raise
        raise CalendarError(_NOT_CALDAV)

    def _stored(self, mirror_id: str, resource: _Resource) -> StoredMirror:
        try:
            start, end = self._instant(resource.event.start), self._instant(resource.event.end)
        except (ValueError, OverflowError) as error:
            raise CalendarError("The server sent an event whose time cannot be read.") from error
        title, location = (str(resource.event.get(name, "")) for name in ("SUMMARY", "LOCATION"))
        return StoredMirror(Mirror(mirror_id, title, start, end, location), resource.url, resource.etag)

    def _instant(self, value: date) -> datetime:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return moment.replace(tzinfo=moment.tzinfo or self._zone).astimezone(UTC)

    def _put(self, resource: _Resource, mirror: Mirror, condition: dict[str, str]) -> None:
        """Sets only what is ours, so that notes and alarms stay."""
        event, now = resource.event, datetime.now(UTC)
        ours = {"SUMMARY": mirror.title, "DTSTART": mirror.start.astimezone(UTC), "DTEND": mirror.end.astimezone(UTC)}
        ours |= {"LOCATION": mirror.location} if mirror.location else {}
        sequence = event.sequence + 1 if "DTSTART" in event else 0
        event.pop("DURATION", None)
        for name, value in {**ours, "DTSTAMP": now, "LAST-MODIFIED": now, "SEQUENCE": sequence}.items():
            event.pop(name, None)
            event.add(name, value)
        headers = {"Content-Type": "text/calendar; charset=utf-8", **condition}
        self._client.put(resource.url, resource.calendar.to_ical().decode(), headers)

    def _report(self, query: Any) -> list[Any]:
        return _entries(self._client.report(self._collection, _xml(query), depth=1))

    def _is_the_collection(self, entry: Any) -> bool:
        """Some servers list it among the results. With a status of its own, it says that they were cut short."""
        address = urljoin(self._collection, _text(entry, "d:href"))
        return address.rstrip("/") == self._collection.rstrip("/") and not _text(entry, "d:status")

    @cached_property
    def _collection(self) -> str:
        """The address that the owner gave, if it is a calendar's, or else the account's only calendar."""
        try:
            entry = self._describe(self._url)[0]
        except _StatusError as error:
            if error.status not in (404, 405) or urlsplit(self._url).path.strip("/"):
                raise
            entry = self._describe(urljoin(self._url, "/.well-known/caldav"))[0]
        if _holds_events(entry):
            return self._folder(entry)  # as the server names it, which after a redirect is not as the owner did
        if _has(entry, "d:resourcetype/c:calendar"):
            raise CalendarError("This address is a list of tasks, which cannot hold events.", lasting=True)
        if not _has(entry, "c:calendar-home-set/d:href"):
            entry = self._describe(self._link(entry, "d:current-user-principal"))[0]
        members = self._describe(self._link(entry, "c:calendar-home-set"), depth=1)
        calendars = {
            self._folder(member): _text(member, f"{_FOUND}/d:displayname")
            for member in members
            if _holds_events(member)
        }
        if len(calendars) == 1:
            return next(iter(calendars))
        if not calendars:
            raise CalendarError("This account has no calendar. Make one on the server first.", lasting=True)
        choices = "; ".join(f"{url} ({name[:40] or 'unnamed'})" for url, name in sorted(calendars.items())[:20])
        raise CalendarError(f"This account has several calendars. Set the url to one of: {choices}", lasting=True)

    def _folder(self, entry: Any) -> str:
        return urljoin(self._url, _text(entry, "d:href")).rstrip("/") + "/"

    def _describe(self, url: str, depth: int = 0) -> list[Any]:
        wanted = [dav.ResourceType(), dav.DisplayName(), dav.CurrentUserPrincipal()]
        wanted += [cdav.CalendarHomeSet(), cdav.SupportedCalendarComponentSet(), cdav.CalendarUserAddressSet()]
        query = _xml(dav.Propfind() + (dav.Prop() + wanted))
        if entries := _entries(self._client.request(url, "PROPFIND", query, {"Depth": str(depth)})):
            return entries
        raise CalendarError(_NOT_CALDAV)

    def _link(self, entry: Any, name: str) -> str:
        if href := _text(entry, f"{_FOUND}/{name}/d:href"):
            return urljoin(self._url, href)
        raise CalendarError("No calendar was found at this address. Use the calendar's CalDAV address.", lasting=True)


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")


def _multistatus(reply: Reply) -> bytes:
    """The library would take an empty body or a login page for an empty list."""
    try:
        root = etree.fromstring(reply.body, etree.XMLParser(resolve_entities=False, no_network=True))
        for href in root.iter("{DAV:}href"):
            urlsplit((href.text or "").strip())
    except (etree.XMLSyntaxError, ValueError):
        raise CalendarError(_NOT_CALDAV) from None
    if reply.status != 207 or root.tag != "{DAV:}multistatus":
        raise CalendarError(_NOT_CALDAV)
    return reply.body


def _entries(response: DAVResponse) -> list[Any]:
    return list(cast(Any, response.tree).iterchildren("{DAV:}response"))


def _xml(query: Any) -> str:
    return str(etree.tostring(query.xmlelement(), encoding="unicode"))


def _etag_and_data() -> Any:
    return dav.Prop() + dav.GetEtag() + cdav.CalendarData()


def _text(entry: Any, path: str) -> str:
    return str(entry.xpath(f"string({path})", namespaces=_NAMES)).strip()


def _has(entry: Any, path: str) -> bool:
    return bool(entry.xpath(f"{_FOUND}/{path}", namespaces=_NAMES))


def _holds_events(entry: Any) -> bool:
    kinds = "c:supported-calendar-component-set/c:comp"
    return _has(entry, "d:resourcetype/c:calendar") and (
        _has(entry, f"{kinds}[@name='VEVENT']") or not _has(entry, kinds)
    )


def _data(entry: Any) -> bytes:
    data = _text(entry, f"{_FOUND}/c:calendar-data")
    if data.upper().endswith("END:VCALENDAR"):
        return data.encode()
    raise CalendarError("The server left out some of the calendar's events.")


def _if_match(resource: _Resource) -> dict[str, str]:
    return {"If-Match": resource.etag} if resource.etag else {}
