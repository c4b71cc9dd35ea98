"""A Google calendar whose owner has signed in, or that is shared with a service account."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta
from types import SimpleNamespace
from typing import Any, Literal, TypeVar
from urllib.parse import quote
from zoneinfo import ZoneInfo

from google.auth.exceptions import GoogleAuthError
from google.oauth2 import credentials, service_account
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from calendar_core.rules import Period
from receptionist.outside_calendars.google_sign_in import NO_CLIENT, SIGN_IN_AGAIN, refused_grant
from receptionist.outside_calendars.http import GuardedHttp, Reply, unexpected
from receptionist.outside_calendars.interface import CalendarError, Mirror, OutsideEvent, StoredMirror, marker
from receptionist.settings import Settings

_SCOPE = "https://www.googleapis.com/auth/calendar.events"
# An event's id outlasts any edit, and a copy that somebody makes gets another. Ids allow a-v and digits.
_ID_PREFIX = "receptionist"
_MIRROR_ID = re.compile(_ID_PREFIX + "([0-9a-f]{32})")
_NO_TITLES = "kind,nextPageToken,items(id,status,start,end,transparency,eventType,attendees(self,responseStatus))"
_MOST_PAGES = 40
_MARGIN = timedelta(days=2)  # all-day events are selected in the calendar's zone, but placed in the business's
_RATE_LIMITS = {"rateLimitExceeded", "userRateLimitExceeded", "quotaExceeded", "dailyLimitExceeded"}
_RATE_LIMIT_WAIT_SECONDS = 60
_UNREADABLE = "Google's answer is incomplete or cannot be read."
_CHANGED = "The event was changed in the calendar in the meantime."


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True)


class _Time(_Shape):
    day: date | None = Field(None, alias="date")
    date_time: AwareDatetime | None = None


class _Attendee(_Shape):
    is_this_calendar: bool = Field(False, alias="self")
    response_status: str = ""


class _Event(_Shape):
    id: str
    etag: str = ""
    status: str = "confirmed"
    summary: str = ""
    location: str = ""
    start: _Time = _Time()
    end: _Time = _Time()
    transparency: str = "opaque"
    event_type: str = "default"
    attendees: list[_Attendee] = []

    @property
    def is_busy(self) -> bool:
        is_declined = any(one.is_this_calendar and one.response_status == "declined" for one in self.attendees)
        return not (is_declined or self.transparency == "transparent" or self.event_type == "workingLocation")


class _Page(_Shape):
    kind: Literal["calendar#events"]
    items: list[_Event] = []
    next_page_token: str | None = None


class _Cause(_Shape):
    reason: str = ""


class _Fault(_Shape):
    errors: list[_Cause]


class _Failure(_Shape):
    error: _Fault


_ShapeT = TypeVar("_ShapeT", bound=_Shape)


class GoogleCalendar:
    def __init__(
        self, http: GuardedHttp, calendar_id: str, access: dict[str, Any] | str, zone: ZoneInfo, settings: Settings
    ) -> None:
        """`access` is a service account's key, or the grant from somebody's sign-in."""
        self._http, self._zone = http, zone
        self._events_url = f"{settings.google_calendar_base_url}/calendars/{quote(calendar_id, safe='')}/events"
        self._is_signed_in = isinstance(access, str)
        self._credentials = _from_grant(access, settings) if isinstance(access, str) else _from_key(access)
        self._token_uri = settings.google_token_url if isinstance(access, str) else access["token_uri"]

    def events(self, period: Period) -> list[OutsideEvent]:
        query = {"timeMin": _stamp(period.start - _MARGIN), "timeMax": _stamp(period.end + _MARGIN)}
        query |= {"singleEvents": "true", "maxResults": "2500", "fields": _NO_TITLES}
        found: list[OutsideEvent] = []
        for _ in range(_MOST_PAGES):
            page = self._read(_Page, self._send("GET", params=query))
            found += [self._occurrence(event) for event in page.items if event.status != "cancelled"]
            if not page.next_page_token:
                return [event for event in found if event.start < period.end and event.end > period.start]
            query["pageToken"] = page.next_page_token
        raise CalendarError(f"The calendar has too many events: more than {_MOST_PAGES} pages of them.")

    def find(self, mirror_id: str) -> StoredMirror | None:
        event = self._fetch(mirror_id)
        if event is None or event.status == "cancelled":
            return None
        mirror = Mirror(mirror_id, event.summary, self._instant(event.start), self._instant(event.end), event.location)
        return StoredMirror(mirror, event.id, event.etag)

    def create(self, mirror: Mirror) -> None:
        body = {"id": _ID_PREFIX + mirror.id, "description": marker(mirror.id), "status": "confirmed", **_ours(mirror)}
        reply = self._send("POST", json=body)
        if reply.status == 409:
            # A deleted event keeps its id, so a booking that comes back to this calendar has to revive it.
            existing = self._fetch(mirror.id)
            if existing is None or existing.status != "cancelled":
                raise CalendarError("The event is in the calendar already.")
            reply = self._send("PUT", existing.id, json=body, version=existing.etag)
        self._read(_Event, reply)

    def update(self, stored: StoredMirror, mirror: Mirror) -> None:
        ours = _ours(mirror, stored.mirror.location)
        for name in ("start", "end"):
            ours[name]["date"] = None  # a patch merges, and somebody may have made it an all-day event
        self._read(_Event, self._send("PATCH", stored.address, json=ours, version=stored.version))

    def delete(self, stored: StoredMirror) -> None:
        reply = self._send("DELETE", stored.address, version=stored.version)
        if reply.status == 204 or (reply.status in (200, 404, 410, 412) and self.find(stored.mirror.id) is None):
            return
        raise self._refusal(reply)

    def close(self) -> None:
        self._http.close()

    def _fetch(self, mirror_id: str) -> _Event | None:
        reply = self._send("GET", _ID_PREFIX + mirror_id)
        if reply.status in (404, 410) and _reasons(reply) & {"notFound", "deleted"}:
            # Google says the same of a calendar that is no longer shared.
            self._read(_Page, self._send("GET", params={"maxResults": "1", "fields": "kind"}))
            return None
        event = self._read(_Event, reply)
        if event.id != _ID_PREFIX + mirror_id or not event.etag:
            raise CalendarError(_UNREADABLE)
        return event

    def _occurrence(self, event: _Event) -> OutsideEvent:
        ours = _MIRROR_ID.fullmatch(event.id)
        return OutsideEvent(self._instant(event.start), self._instant(event.end), ours and ours[1], event.is_busy)

    def _instant(self, value: _Time) -> datetime:
        if value.date_time:
            return value.date_time.astimezone(UTC)
        if value.day:
            return datetime.combine(value.day, time(), self._zone).astimezone(UTC)
        raise CalendarError(_UNREADABLE)

    def _send(self, method: str, event_id: str = "", *, version: str = "", **content: Any) -> Reply:
        url = f"{self._events_url}/{event_id}" if event_id else self._events_url
        headers = {"If-Match": version} if version else {}

        def attempt() -> Reply:
            login = {"Authorization": f"Bearer {self._credentials.token}"}
            return self._http.request(method, url, headers=headers, secret_headers=login, **content)

        if self._credentials.valid and (reply := attempt()).status != 401:
            return reply
        self._sign_in()
        return attempt()

    def _sign_in(self) -> None:
        try:
            self._credentials.refresh(self._token_request)
        except (GoogleAuthError, ValueError, TypeError, AttributeError, OverflowError):
            raise CalendarError("Google's answer to our sign-in cannot be read.") from None

    def _token_request(
        self,
        url: str,
        method: str = "GET",
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        **_: Any,
    ) -> SimpleNamespace:
        """The transport of google-auth. It raises on any failure, or the library would sleep and retry."""
        if url != self._token_uri:
            raise CalendarError("The key asks for a kind of sign-in that is not supported.", lasting=True)
        reply = self._http.request(method, url, headers=dict(headers or {}), content=body)
        if reply.status != 200 and self._is_signed_in:
            raise refused_grant(reply)
        if reply.status in (400, 401):
            message = (
                "Google refused the service account's key. Check that it is still active, and this server's clock."
            )
            raise CalendarError(message, lasting=True)
        if reply.status != 200:
            raise unexpected(reply)
        return SimpleNamespace(status=reply.status, headers=reply.headers, data=reply.body)

    def _read(self, shape: type[_ShapeT], reply: Reply) -> _ShapeT:
        if reply.status != 200:
            raise self._refusal(reply)
        try:
            return shape.model_validate_json(reply.body)
        except ValidationError:
            raise CalendarError(_UNREADABLE) from None

    def _refusal(self, reply: Reply) -> CalendarError:
        reasons = _reasons(reply)
        if reply.status == 412:
            return CalendarError(_CHANGED)
        if reasons & _RATE_LIMITS:
            return CalendarError("Google is limiting our requests.", wait_seconds=_RATE_LIMIT_WAIT_SECONDS)
        if "accessNotConfigured" in reasons:
            return CalendarError("Enable the Google Calendar API in your Google Cloud project.", lasting=True)
        if self._is_signed_in and reasons & {"notFound", "requiredAccessLevel", "insufficientPermissions"}:
            return CalendarError(f"Google refused access, or the calendar is gone. {SIGN_IN_AGAIN}", lasting=True)
        if reasons & {"notFound", "requiredAccessLevel"}:
            return CalendarError(
                "Google refused access. Check the calendar_id, and share the calendar with "
                f"{self._credentials.service_account_email}, allowing it to make changes to events.",
                lasting=True,
            )
        if reply.status == 400 and reasons:
            return CalendarError("Google refused the request as invalid.", lasting=True)
        return unexpected(reply)


def _from_key(key: dict[str, Any]) -> Any:
    try:
        return service_account.Credentials.from_service_account_info(key, scopes=[_SCOPE])  # type: ignore[no-untyped-call]
    except (GoogleAuthError, ValueError, TypeError, AttributeError):
        message = "The key is not a service account's JSON key, as Google Cloud's console downloads it."
        raise CalendarError(message, lasting=True) from None


def _from_grant(grant: str, settings: Settings) -> Any:
    if not settings.has_google_client:
        raise CalendarError(NO_CLIENT, lasting=True)
    if not grant:
        raise CalendarError(f"Nobody is signed in with Google for this calendar. {SIGN_IN_AGAIN}", lasting=True)
    client = {"client_id": settings.google_client_id, "client_secret": settings.google_client_secret}
    return credentials.Credentials(None, refresh_token=grant, token_uri=settings.google_token_url, **client)  # type: ignore[no-untyped-call]


def _reasons(reply: Reply) -> set[str]:
    try:
        return {cause.reason for cause in _Failure.model_validate_json(reply.body).error.errors}
    except ValidationError:
        return set()


def _stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def _ours(mirror: Mirror, old_location: str = "") -> dict[str, Any]:
    return {
        "summary": mirror.title,
        "start": {"dateTime": _stamp(mirror.start)},
        "end": {"dateTime": _stamp(mirror.end)},
    } | ({"location": mirror.location} if mirror.location != old_location else {})
