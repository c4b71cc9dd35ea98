"""A double of Google Calendar v3 and its token endpoint, built from their documentation."""

import base64
import functools
import hashlib
import itertools
import json
import re
import time
import uuid
from datetime import UTC, date, datetime, timedelta
from urllib.parse import parse_qsl, unquote, urlencode
from zoneinfo import ZoneInfo

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from dateutil.rrule import rrulestr

from receptionist.outside_calendars.interface import marker
from tests.support.calendars.loopback import LoopbackServer, as_json

ACCOUNT = "receptionist@salon.iam.gserviceaccount.example"
_SCOPES = {"https://www.googleapis.com/auth/calendar", "https://www.googleapis.com/auth/calendar.events"}
_SCOPE = "https://www.googleapis.com/auth/calendar"
CLIENT = {"client_id": "1-salon.apps.example", "client_secret": "the-client's-secret"}
_ROUTE = re.compile(r"/calendar/v3/calendars/([^/]+)/events(?:/([^/]+))?")
_LIST_OPTIONS = {"timeMin", "timeMax", "singleEvents", "maxResults", "pageToken", "showDeleted", "fields"}


@functools.cache
def private_key(name="the account's"):
    return rsa.generate_private_key(65537, 2048)


class _ApiError(Exception):
    def __init__(self, status, reason, domain="global"):
        errors = [{"domain": domain, "reason": reason, "message": reason}]
        self.reply = as_json({"error": {"errors": errors, "code": status, "message": reason}}, status)


class Google(LoopbackServer):
    """Pages hold at most `page_size` events and the first is empty, both of which the contract allows."""

    def __init__(self, secret="CALENDAR_GOOGLE_KEY"):  # noqa: S107 - a variable's name
        super().__init__()
        self.secret = secret
        self.calendar_id = "front#desk@group.calendar.example"
        self.zone = ZoneInfo("America/Los_Angeles")
        self.role = "writer"  # or "reader", or None when the calendar is not shared with the account
        self.page_size = 100
        self.is_rate_limited = False
        self.tokens = {}  # access tokens, with their scopes
        self.redirect_uris = set()  # that the OAuth client has registered
        self.withheld = set()  # scopes that the person unticks
        self.is_denied = False
        self.grants = {}  # refresh tokens, with their scopes
        self._codes = {}
        self.items = {}
        self._versions = itertools.count(1)
        self._pages = {}

    def key_at(self, url, signer=None):
        form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        pem = (signer or private_key()).private_bytes(*form).decode()
        return {"type": "service_account", "client_email": ACCOUNT, "private_key": pem, "token_uri": f"{url}/token"}

    def config_at(self, url):
        return {"kind": "google", "calendar_id": self.calendar_id, "secret": self.secret}

    def environment_at(self, url):
        return {
            self.secret: json.dumps(self.key_at(url)),
            "RECEPTIONIST_GOOGLE_CALENDAR_BASE_URL": f"{url}/calendar/v3",
            "RECEPTIONIST_GOOGLE_SIGN_IN_URL": f"{url}/auth",
            "RECEPTIONIST_GOOGLE_TOKEN_URL": f"{url}/token",
            "RECEPTIONIST_ALLOW_PRIVATE_URLS": "true",
        }

    @property
    def client_settings(self):
        addresses = {
            "google_sign_in_url": "auth",
            "google_token_url": "token",
            "google_calendar_base_url": "calendar/v3",
        }
        settings = {name: f"{self.url}/{path}" for name, path in addresses.items()}
        return settings | {f"google_{name}": value for name, value in CLIENT.items()} | {"allow_private_urls": True}

    def events(self):
        with self.lock:
            live = [item for item in self.items.values() if item["status"] != "cancelled"]
            return [(item.get("summary", ""), *self._span(item), item.get("description", "")) for item in live]

    def add(self, title, start, end, **more):
        with self.lock:
            return self._save({"id": uuid.uuid4().hex, "summary": title, **_times(start, end), **more})

    def edit(self, mirror_id, start, end):
        self.change(mirror_id, **_times(start, end))

    def annotate(self, mirror_id, note):
        self.change(mirror_id, description=f"{note}\n{self.mirror(mirror_id)['description']}")

    def remove(self, mirror_id):
        self.change(mirror_id, status="cancelled")

    def change(self, mirror_id, **fields):
        with self.lock:
            self._save({**self.mirror(mirror_id), **fields})

    def mirror(self, mirror_id):
        with self.lock:
            (item,) = [item for item in self.items.values() if marker(mirror_id) in item.get("description", "")]
            return item

    def answer(self, request):
        if (request.method, request.path) == ("POST", "/token"):
            return self._grant(request)
        if request.path == "/auth":
            return self._consent(request.query)
        try:
            return self._route(request)
        except _ApiError as error:
            return error.reply

    def revoke(self):
        self.grants.clear()
        self.tokens.clear()

    def _consent(self, query):
        if query["client_id"] != CLIENT["client_id"] or query["redirect_uri"] not in self.redirect_uris:
            return 400, {}, b"Error 400: redirect_uri_mismatch"
        assert query["response_type"] == "code" and query["code_challenge_method"] == "S256"
        self._codes[code := f"4/{uuid.uuid4().hex}"] = query
        answer = {"state": query["state"]} | ({"error": "access_denied"} if self.is_denied else {"code": code})
        return 302, {"Location": f"{query['redirect_uri']}?{urlencode(answer)}"}, b""

    def _grant_to_a_client(self, form):
        if any(form.get(name) != value for name, value in CLIENT.items()):
            return as_json({"error": "invalid_client"}, 401)
        more, scopes = {}, self.grants.get(form.get("refresh_token"))
        if asked := self._codes.pop(form.get("code"), None):
            proof = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
            if proof == _decoded(asked["code_challenge"]) and form.get("redirect_uri") == asked["redirect_uri"]:
                scopes = set(asked["scope"].split()) - self.withheld
                if asked.get("access_type") == "offline" and "consent" in asked.get("prompt", ""):
                    more = {"refresh_token": f"1//{uuid.uuid4().hex}"}
                    self.grants[more["refresh_token"]] = scopes
        if scopes is None:
            return as_json({"error": "invalid_grant", "error_description": "Token has been expired or revoked."}, 400)
        self.tokens[token := uuid.uuid4().hex] = scopes
        return as_json({"access_token": token, "expires_in": 3599, "scope": " ".join(scopes), **more})

    def _calendar_list(self, query):
        items = [{"id": "holidays@group.example", "summary": "Holidays", "accessRole": "reader"}]
        items += [{"id": self.calendar_id, "summary": "Work <b>", "accessRole": "owner"}] if self.role else []
        items += [{"id": "maria@gmail.example", "summary": "Maria", "accessRole": "owner", "primary": True}]
        items = [item for item in items if query.get("minAccessRole") != "owner" or item["accessRole"] == "owner"]
        place = int(query.get("pageToken", 0))
        more = {"nextPageToken": str(place + 1)} if items[place + 1 :] else {}
        return as_json(_selected({"items": items[place : place + 1], **more}, query["fields"]))

    def _grant(self, request):
        form = dict(parse_qsl(request.body.decode()))
        if form.get("grant_type") in ("authorization_code", "refresh_token"):
            return self._grant_to_a_client(form)
        if form.get("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer":
            return as_json({"error": "unsupported_grant_type"}, 400)
        signed, _, signature = form["assertion"].rpartition(".")
        header, claims = (json.loads(_decoded(part)) for part in signed.split("."))
        try:
            private_key().public_key().verify(_decoded(signature), signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        except InvalidSignature:
            return as_json({"error": "invalid_grant", "error_description": "Invalid JWT Signature."}, 400)
        is_current = claims["iat"] - 60 <= time.time() < claims["exp"] <= claims["iat"] + 3600
        parties = (header["alg"], claims["iss"], claims["aud"])
        if not is_current or parties != ("RS256", ACCOUNT, "https://oauth2.googleapis.com/token"):
            return as_json({"error": "invalid_grant", "error_description": "Invalid JWT."}, 400)
        if not _SCOPES & set(claims.get("scope", "").split()):
            return as_json({"error": "invalid_scope"}, 400)
        self.tokens[token := uuid.uuid4().hex] = set(claims["scope"].split())
        return as_json({"access_token": token, "expires_in": 3599, "token_type": "Bearer"})

    def _route(self, request):
        route = _ROUTE.fullmatch(request.path)
        if not route and request.path != "/calendar/v3/users/me/calendarList":
            return 404, {"Content-Type": "text/html"}, b"Not Found"
        scopes = self.tokens.get(request.headers.get("Authorization", "").removeprefix("Bearer "))
        if scopes is None:
            raise _ApiError(401, "authError")
        on_events = [".events", ".events.owned", *([".events.owned.readonly"] if request.method == "GET" else [])]
        if not scopes & {_SCOPE + ending for ending in ("", *(on_events if route else [".calendarlist.readonly"]))}:
            raise _ApiError(403, "insufficientPermissions")
        if not route:
            return self._calendar_list(request.query)
        if self.is_rate_limited:
            raise _ApiError(403, "rateLimitExceeded", "usageLimits")
        if unquote(route[1]) != self.calendar_id or self.role is None:
            raise _ApiError(404, "notFound")
        if request.method != "GET" and self.role != "writer":
            raise _ApiError(403, "requiredAccessLevel", "calendar")
        if route[2]:
            return self._on_event(request, route[2])
        return as_json(self._list(request.query) if request.method == "GET" else self._insert(_body(request)))

    def _insert(self, item):
        item = {"id": uuid.uuid4().hex, **item}
        if not re.fullmatch(r"[a-v0-9]{5,1024}", item["id"]) or "iCalUID" in item:
            raise _ApiError(400, "invalid")
        if item.get("attendees"):
            raise _ApiError(403, "forbiddenForServiceAccounts", "calendar")
        if item["id"] in self.items:  # a deleted event keeps its id
            raise _ApiError(409, "duplicate")
        return self._save(item)

    def _on_event(self, request, event_id):
        if event_id not in self.items:
            raise _ApiError(404, "notFound")
        item = self.items[event_id]
        if request.method == "GET":
            return as_json(_shown(item))
        if request.method == "DELETE" and item["status"] == "cancelled":
            raise _ApiError(410, "deleted")
        if request.headers.get("If-Match", item["etag"]) != item["etag"]:
            raise _ApiError(412, "conditionNotMet")
        if request.method == "DELETE":
            self._save({**item, "status": "cancelled"})
            return 204, {}, b""
        return as_json(self._save(_patched(item if request.method == "PATCH" else {"id": event_id}, _body(request))))

    def _save(self, item):
        start, end = self._span(item)
        if end < start:
            raise _ApiError(400, "timeRangeEmpty", "calendar")
        item = {"kind": "calendar#event", "status": "confirmed", "eventType": "default", **item}
        for name, moment in (("start", start), ("end", end)):
            if "dateTime" in item[name]:  # answers are in the calendar's zone, whatever was sent
                item[name] = {**item[name], "dateTime": moment.astimezone(self.zone).isoformat()}
        self.items[item["id"]] = {**item, "etag": f'"{next(self._versions)}"'}
        return self.items[item["id"]]

    def _span(self, item):
        kinds = [item.get(name, {}).keys() & {"date", "dateTime"} for name in ("start", "end")]
        if kinds[0] != kinds[1] or len(kinds[0]) != 1:
            raise _ApiError(400, "invalid")
        if "date" in kinds[0]:
            return [datetime.fromisoformat(item[name]["date"]).replace(tzinfo=self.zone) for name in ("start", "end")]
        return [_instant(item[name]["dateTime"]) for name in ("start", "end")]

    def _list(self, query):
        if query.keys() - _LIST_OPTIONS or not 1 <= int(query.get("maxResults", 250)) <= 2500:
            raise _ApiError(400, "invalid")
        token = query.pop("pageToken", None)
        if token is None:
            page, rest = [], self._matching(query)
        elif token in self._pages and self._pages[token][0] == query:
            size = min(self.page_size, int(query.get("maxResults", 250)))
            page, rest = self._pages[token][1][:size], self._pages[token][1][size:]
        else:
            raise _ApiError(400, "invalid")
        reply = {"kind": "calendar#events", "accessRole": self.role, "items": page}
        if rest:
            reply["nextPageToken"] = uuid.uuid4().hex
            self._pages[reply["nextPageToken"]] = (query, rest)
        return _selected(reply, query["fields"]) if "fields" in query else reply

    def _matching(self, query):
        after = _instant(query.get("timeMin", "1970-01-01T00:00:00Z"))
        before = _instant(query.get("timeMax", "2040-01-01T00:00:00Z"))
        items = [item for item in self.items.values() if item["status"] != "cancelled" or "showDeleted" in query]
        if query.get("singleEvents") == "true":
            items = [one for item in items for one in self._occurrences(item, before)]
        return [_shown(item) for item in items if self._span(item)[1] > after and self._span(item)[0] < before]

    def _occurrences(self, item, before):
        if "recurrence" not in item:
            return [item]
        start, end = self._span(item)
        rule = rrulestr("\n".join(item["recurrence"]), dtstart=start.astimezone(ZoneInfo(item["start"]["timeZone"])))
        single = {name: value for name, value in item.items() if name != "recurrence"}
        return [
            {**single, "id": f"{item['id']}_{at.astimezone(UTC):%Y%m%dT%H%M%SZ}", **_times(at, at + (end - start))}
            for at in rule.between(start - timedelta(seconds=1), before)
        ]


def _shown(item):
    """Of a deleted event, little is promised."""
    return {name: item[name] for name in ("kind", "id", "etag", "status")} if item["status"] == "cancelled" else item


def _selected(value, fields):
    if isinstance(value, list):
        return [_selected(one, fields) for one in value]
    wanted = re.findall(r"(\w+)(?:\(((?:[^()]|\([^()]*\))*)\))?", fields)
    return {name: _selected(value[name], inner) if inner else value[name] for name, inner in wanted if name in value}


def _patched(old, changes):
    """Objects merge, and null removes a field."""
    new = {name: _patched(old.get(name, {}), to) if isinstance(to, dict) else to for name, to in changes.items()}
    return {name: value for name, value in {**old, **new}.items() if value is not None}


def _body(request):
    if request.headers.get_content_type() != "application/json":
        raise _ApiError(400, "parseError")
    return _patched({}, json.loads(request.body)) if request.method != "PATCH" else json.loads(request.body)


def _instant(text):
    if not re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)", text):
        raise _ApiError(400, "badRequest")
    return datetime.fromisoformat(text).astimezone(UTC)


def _times(start, end):
    if type(start) is date:
        return {"start": {"date": start.isoformat()}, "end": {"date": end.isoformat()}}
    zone = getattr(start.tzinfo, "key", "UTC")
    return {name: {"dateTime": at.isoformat(), "timeZone": zone} for name, at in (("start", start), ("end", end))}


def _decoded(part):
    return base64.urlsafe_b64decode(part + "==")
