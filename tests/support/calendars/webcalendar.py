"""A double of WebCalendar 1.9.22's `mcp.php` and `publish.php`, with the real server's faults left in."""

import json
import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar

from receptionist.outside_calendars.interface import marker
from tests.support.calendars.loopback import LoopbackServer, as_json

_UNTIMED = -1
_SERVERS_ZONE = ZoneInfo("America/New_York")  # in which the tools list events, whatever the user's
_EVENT = ("name", "date", "time", "duration", "description", "location")
_TOOLS = {  # required arguments, then optional ones
    "list_events": (("start_date", "end_date"), ()),
    "get_user_info": ((), ()),
    "search_events": (("keyword",), ("limit",)),
    "add_event": (_EVENT[:2], _EVENT[2:]),
    "get_availability": (("start_date", "end_date"), ()),
    "check_conflicts": (("date", "time", "duration"), ()),
    "add_recurring_event": (("name", "date", "rrule"), _EVENT[2:]),
    "update_event": (("event_id",), _EVENT),
    "delete_event": (("event_id",), ()),
}
_INTEGERS = ("limit", "duration", "event_id")
_WRITES = ("add_event", "add_recurring_event", "update_event", "delete_event")
_FREQUENCIES = ("DAILY", "WEEKLY", "MONTHLY", "YEARLY")
_RULE_PARTS = ("FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST")
_RULE_PARTS += ("BYDAY", "BYMONTH", "BYMONTHDAY", "BYSETPOS", "BYWEEKNO", "BYYEARDAY")


class _ProtocolError(Exception):
    pass


class _ToolError(Exception):
    pass


class WebCalendar(LoopbackServer):
    """`rate_limit` is 0, for none, until a test sets it. Setting `writes` to 0 lets an hour pass."""

    def __init__(self, secret="CALENDAR_WEBCALENDAR_TOKEN", zone="America/New_York"):  # noqa: S107 - a variable's name
        super().__init__()
        self.secret, self.zone = secret, ZoneInfo(zone)
        self.login, self.token = "frontdesk", "token-of-the-front-desk"
        self.logins = {self.token: self.login}
        self.is_enabled = self.may_write = True
        self.prefer()
        self.rate_limit = self.writes = 0
        self.rows = {}

    def config_at(self, url):
        return {"kind": "webcalendar", "url": f"{url}/mcp.php", "secret": self.secret}

    def environment_at(self, url):
        return {self.secret: self.token, "RECEPTIONIST_ALLOW_PRIVATE_URLS": "true"}

    def events(self):
        with self.lock:
            return [(row["name"], _start(row), _end(row), row["description"]) for row in self._of("frontdesk")]

    def add(self, title, start, end, access="P", **more):
        with self.lock:
            event_id = self._add_event("frontdesk", name=title, **_times(start, end), **more)["event_id"]
            self.rows[event_id]["access"] = access
            return event_id

    def prefer(self, USER_PUBLISH_ENABLED="Y", USER_REMOTE_ACCESS="0"):
        self._is_published = USER_PUBLISH_ENABLED == "Y"
        self._published = ("P", "PC", "PCR")[int(USER_REMOTE_ACCESS)]

    def edit(self, mirror_id, start, end):
        with self.lock:
            self._update_event("frontdesk", self._mirror(mirror_id)["id"], **_times(start, end))

    def annotate(self, mirror_id, note):
        with self.lock:
            row = self._mirror(mirror_id)
            row["description"] = f"{note}\n{row['description']}"

    def remove(self, mirror_id):
        with self.lock:
            del self.rows[self._mirror(mirror_id)["id"]]

    def _mirror(self, mirror_id):
        (row,) = [row for row in self.rows.values() if marker(mirror_id) in row["description"]]
        return row

    def answer(self, request):
        if request.path == "/mcp.php" and request.method == "POST":
            return self._rpc(request)
        if request.path == "/publish.php" and not self._is_published:
            return 200, {"Content-Type": "text/plain;charset=UTF-8"}, b"!!!You are not authorized.\n"
        if request.path == "/publish.php":
            return 200, {"Content-Type": "text/calendar;charset=UTF-8"}, self._feed(request.query.get("user"))
        page = {"Content-Type": "text/html; charset=UTF-8"}
        if request.path.startswith("/freebusy.php"):
            return 302, {**page, "Location": "/login.php"}, b"<html>Redirect</html>"
        return 200 if request.path in ("/", "/login.php") else 404, page, b"<html>WebCalendar</html>"

    def _rpc(self, request):
        if not self.is_enabled:
            return as_json({"error": "MCP server is not enabled"})
        call_id = None
        try:
            call = _parsed(request.body)
            call_id = call.get("id")
            outcome = {"result": self._dispatch(self._login(request.headers), call)}
        except _ProtocolError as error:
            outcome = {"error": dict(zip(("code", "message"), error.args, strict=True))}
        except _ToolError as error:
            outcome = {"result": {"error": str(error)}}
        except TypeError:
            return 500, {"Content-Type": "application/json"}, b""
        return as_json({"jsonrpc": "2.0", "id": call_id, **outcome})

    def _login(self, headers):
        token = headers.get("X-MCP-Token") or headers.get("Authorization", "").removeprefix("Bearer ")
        if not token:
            ways = "Authorization: Bearer <token> header, X-MCP-Token header, or MCP_TOKEN env var"
            raise _ProtocolError(-32600, f"API token required. Use {ways}")
        if token not in self.logins:
            raise _ProtocolError(-32600, "Invalid API token")
        if 0 < self.rate_limit <= self.writes:
            raise _ProtocolError(-32603, "Rate limit exceeded")
        return self.logins[token]

    def _dispatch(self, login, call):
        if call.get("method") == "initialize":
            return {
                "protocolVersion": "2024-11-05",
                "capabilities": {"tools": {"listChanged": True}},
                "serverInfo": {"name": "WebCalendar MCP Server", "version": "1.0.0"},
            }
        if call.get("method") == "tools/list":
            return {"tools": [{"name": name, "inputSchema": _schema(*_TOOLS[name])} for name in _TOOLS]}
        if call.get("method") != "tools/call":
            raise _ProtocolError(-32601, "Method not found")
        tool, arguments = call["params"]["name"], call["params"].get("arguments", {})
        if tool not in _TOOLS:
            raise _ProtocolError(-32603, f"Unknown tool: {tool}")
        if not all(isinstance(value, int if name in _INTEGERS else str) for name, value in arguments.items()):
            raise TypeError
        if tool in _WRITES and not self.may_write:
            raise _ToolError("MCP write access is not enabled")
        result = getattr(self, f"_{tool}")(login, **arguments)
        self.writes += tool in _WRITES
        return result

    def _of(self, login):
        return sorted((row for row in self.rows.values() if row["login"] == login), key=_start)

    def _local(self, row):
        if row["time"] == _UNTIMED:
            return {**row, "date": str(row["date"]), "time": "-1"}
        start = _start(row).astimezone(_SERVERS_ZONE)
        return {**row, "date": f"{start:%Y%m%d}", "time": f"{start:%H%M%S}"}

    def _get_user_info(self, login):
        return {"login": login, "firstname": login.title(), "lastname": "Example", "email": f"{login}@example.com"}

    def _list_events(self, login, start_date, end_date):
        rows = [row for row in map(self._local, self._of(login)) if _day(start_date) <= row["date"] <= _day(end_date)]
        return {"events": _only(rows, *_EVENT, "priority")}

    def _search_events(self, login, keyword, limit=50):
        rows = [row for row in self._of(login) if keyword.lower() in f"{row['name']}\n{row['description']}".lower()]
        rows = sorted(rows, key=_start, reverse=True)[: max(1, min(limit, 100))]
        return {"events": _only(map(self._local, rows), "name", "date", "time", "description"), "total": len(rows)}

    def _get_availability(self, login, start_date, end_date):
        rows = [row for row in self._of(login) if _day(start_date) <= str(row["date"]) <= _day(end_date)]
        return {
            "busy": _only([row for row in rows if row["time"] != _UNTIMED], *_EVENT[:4]),
            "all_day": _only([row for row in rows if row["time"] == _UNTIMED], "name", "date"),
            "timezone": "GMT",
        }

    def _check_conflicts(self, login, date, time, duration):
        asked = {"date": int(_day(date)), "time": int(time), "duration": duration}
        nearby = self._get_availability(login, f"{_start(asked) - timedelta(days=1):%Y%m%d}", f"{_end(asked):%Y%m%d}")
        found = [row for row in nearby["busy"] if _start(row) < _end(asked) and _start(asked) < _end(row)]
        return {"has_conflict": bool(found), "conflicts": found}

    def _add_event(self, login, name="", date="", time="-1", duration=0, description="", location="", rrule=""):
        if not name:
            raise _ToolError("Event name is required")
        event_id = max(self.rows, default=0) + 1  # so a deleted id comes back
        values = (name[:80], int(_day(date)), int(time), duration, description, location)
        self.rows[event_id] = dict(zip(_EVENT, values, strict=True), id=event_id, login=login, priority=5, rrule=rrule)
        return {"success": True, "event_id": event_id}

    def _add_recurring_event(self, login, rrule, **event):
        rrule = rrule.removeprefix("RRULE:")
        parts = dict(part.split("=") for part in rrule.split(";"))
        if fault := _rule_fault(parts):
            raise _ToolError(f"Invalid RRULE: {fault}")
        monthly = "monthlyBySetPos" if "BYSETPOS" in parts else "monthlyByDay"
        kind = monthly if parts["FREQ"] == "MONTHLY" else parts["FREQ"].lower()
        return {**self._add_event(login, rrule=rrule, **event), "cal_type": kind}

    def _own(self, login, event_id):
        if event_id not in self.rows:
            raise _ToolError("Event not found")
        if self.rows[event_id]["login"] != login:
            raise _ToolError("Not authorized to modify this event")
        return self.rows[event_id]

    def _update_event(self, login, event_id, **fields):
        row = self._own(login, event_id)
        if not fields.keys() & _EVENT:
            raise _ToolError("No fields to update")
        _day(fields.get("date", str(row["date"])))
        row.update({name: int(value) if name in ("date", "time") else value for name, value in fields.items()})
        return {"success": True, "event_id": event_id}

    def _delete_event(self, login, event_id):
        del self.rows[self._own(login, event_id)["id"]]
        return {"success": True, "event_id": event_id}

    def _feed(self, login):
        feed = icalendar.Calendar(PRODID="-//WebCalendar-ics-v1.9.22", VERSION="2.0", METHOD="PUBLISH")
        rows = [row for row in self._of(login) if row.get("access", "P") in self._published]
        for row in rows:
            event = icalendar.Event(UID=f"CALENDAR.EXAMPLE-{login.upper()}-{row['id']:010}", STATUS="CONFIRMED")
            texts = {"summary": row["name"], "description": row["description"], "location": row["location"]}
            for name, text in {**texts, "class": "PUBLIC"}.items():
                if text:
                    event.add(name, text)
            if row["time"] == _UNTIMED or (row["time"], row["duration"]) == (0, 1440):
                event.start, event.end = _start(row).date(), _start(row).date() + timedelta(days=1)
            elif row["time"] == 0:  # midnight in GMT becomes the user's, and loses its end
                event.start = _start(row).replace(tzinfo=self.zone).astimezone(UTC)
            else:
                event.start, event.end = _start(row), max(_start(row), _end(row))
            if row["rrule"]:
                event.add("rrule", icalendar.vRecur.from_ical(row["rrule"]))
            feed.add_component(event)
        return feed.to_ical() if rows else b""


def _parsed(body):
    try:
        call = json.loads(body)
    except ValueError:
        raise _ProtocolError(-32700, "Invalid JSON: Syntax error") from None
    if not isinstance(call, dict) or call.get("jsonrpc") != "2.0":
        raise _ProtocolError(-32700, "Invalid JSON-RPC version")
    return call


def _schema(required, optional):
    types = {name: {"type": "integer" if name in _INTEGERS else "string"} for name in required + optional}
    return {"type": "object", "properties": types or [], **({"required": required} if required else {})}


def _rule_fault(parts):
    for name in parts:
        if name in ("BYHOUR", "BYMINUTE", "BYSECOND"):
            return f"Unsupported RRULE part: {name} (WebCalendar cannot expand it)"
        if name not in _RULE_PARTS:
            return f"Unknown RRULE part: {name}"
    if parts.get("FREQ") not in _FREQUENCIES:
        return f"Unsupported FREQ: {parts.get('FREQ')} (allowed: {', '.join(_FREQUENCIES)})"
    if "COUNT" in parts and "UNTIL" in parts:
        return "RRULE may not set both COUNT and UNTIL"
    if parts.get("COUNT") == "999":
        return "COUNT=999 is reserved by WebCalendar as the infinite sentinel"
    return None


def _day(text):
    if not re.fullmatch(r"\d{8}", text):
        raise _ToolError("Date must be in YYYYMMDD format")
    return text


def _only(rows, *names):
    return [{name: row[name] for name in ("id", *names)} for row in rows]


def _start(row):
    day, time = row["date"], max(row["time"], 0)
    month = datetime(day // 10000, day // 100 % 100, 1, tzinfo=UTC)
    return month + timedelta(days=day % 100 - 1, hours=time // 10000, minutes=time // 100 % 100, seconds=time % 100)


def _end(row):
    return _start(row) + timedelta(minutes=row["duration"])


def _times(start, end):
    if not isinstance(start, datetime):
        return {"date": f"{start:%Y%m%d}", "time": "000000", "duration": 1440}
    start = start.astimezone(UTC)
    return {"date": f"{start:%Y%m%d}", "time": f"{start:%H%M%S}", "duration": (end - start) // timedelta(minutes=1)}
