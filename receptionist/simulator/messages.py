"""Twilio's Messages API on loopback: create, fetch and list, with status callbacks and faults to order."""

import base64
import json
import random
import re
import threading
import time
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx
import phonenumbers

from receptionist.simulator.account_api import AccountApi, error_answer
from receptionist.simulator.restrictions_api import RestrictionsApi
from receptionist.simulator.tunnel import CarrierError, Tunnel, new_sid

_CREATE_FIELDS = {"To", "From", "Body", "StatusCallback", "SmartEncoded", "ValidityPeriod"}
_ROUTE = re.compile(r"/2010-04-01/Accounts/(\w+)/Messages(?:/(\w+))?\.json")

Answer = tuple[int, dict[str, Any]]


@dataclass
class Message:
    to: str
    body: str
    status: str = "queued"
    error_code: int | None = None
    callback: str | None = None
    sid: str = field(default_factory=lambda: new_sid("SM"))
    created: datetime = field(default_factory=lambda: datetime.now(UTC))
    sender: str | None = None  # of a text to the account's number


@dataclass(frozen=True)
class Fault:
    """What goes wrong with one attempt to send."""

    status: int | None = 500  # None drops the connection with no answer
    code: int = 20500
    sent_anyway: bool = False  # the text goes out, though the sender is not told so
    delay_seconds: float = 0


class Outage:
    """Spoils a share of all requests, look-ups included, and loses the status callbacks of a share of the texts."""

    def __init__(self, failing: float, stall_seconds: float, unreported: float = 0, seed: int = 0) -> None:
        self.counts: Counter[str] = Counter()
        self._failing = failing
        self._unreported = unreported
        self._random = random.Random(seed)  # noqa: S311 - repeatable on purpose
        self._report_random = random.Random(seed + 1)  # noqa: S311 - apart, so the faults keep one order
        self._faults = {
            "429": Fault(429, 20429),
            "503": Fault(503, 20503),
            "500 after accepting": Fault(500, sent_anyway=True),
            "time-out after accepting": Fault(None, sent_anyway=True, delay_seconds=stall_seconds),
        }

    def next_fault(self) -> Fault | None:
        name = self._random.choice(list(self._faults)) if self._random.random() < self._failing else "answered"
        self.counts[name] += 1
        return self._faults.get(name)

    def loses_reports(self) -> bool:
        return self._report_random.random() < self._unreported


class MessagesApi:
    def __init__(self, tunnel: Tunnel) -> None:
        self.messages: list[Message] = []
        self.attempts = 0
        self.faults: deque[Fault] = deque()  # each spoils one attempt, in order
        self.outage: Outage | None = None
        self.look_ups = 0
        self.reports_by_itself = True  # otherwise a text stays queued until `report` is called
        self.undeliverable: dict[str, int] = {}  # number: the error code of its status callback
        self.opted_out: set[str] = set()
        self.account_api = AccountApi(tunnel.account)  # served on the same port
        self.restrictions = RestrictionsApi(tunnel.account, self.account_api)
        self.replies: list[Message] = []  # sent as <Message>
        self.received: list[Message] = []  # whether or not the webhook took them
        self._tunnel = tunnel
        self._account = tunnel.account
        self._changed = threading.Condition()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def sent_to(self, number: str) -> list[Message]:
        return [message for message in self.messages if message.to == number]

    def wait_for(self, number: str, count: int = 1, timeout_seconds: float = 20) -> list[Message]:
        """The texts to a number, once there are `count` of them or the time is up."""
        with self._changed:
            self._changed.wait_for(lambda: len(self.sent_to(number)) >= count, timeout_seconds)
        return self.sent_to(number)

    def report(self, message: Message, status: str, error_code: int | None = None) -> httpx.Response:
        """Send one status callback."""
        if message.callback is None:
            raise CarrierError("The text was sent with no StatusCallback")
        fields = {"MessageSid": message.sid, "MessageStatus": status, "To": message.to}
        failure = {"ErrorCode": str(error_code)} if error_code else {}
        return self._tunnel.post(message.callback, fields | {"From": self._account.phone_number} | failure)

    def send_reply(self, to: str, body: str, callback: str | None) -> Message:
        """For a <Message>. Its reports are made before this returns."""
        self.replies.append(message := Message(to, body, callback=callback))
        if self.reports_by_itself:
            self._deliver(message, is_reported=True)
        return message

    def answer(self, method: str, target: str, authorization: str, form: dict[str, str]) -> Answer | None:
        url = urlsplit(target)
        route = _ROUTE.fullmatch(url.path)
        credentials = base64.b64encode(f"{self._account.sid}:{self._account.auth_token}".encode()).decode()
        if authorization != f"Basic {credentials}":
            return error_answer(401, 20003, "Authentication failed")
        if route and route[1] == self._account.sid:
            if not route[2]:
                return self._create(form) if method == "POST" else self._look_up(url.path, dict(parse_qsl(url.query)))
            for message in self.messages:
                if method == "GET" and message.sid == route[2]:
                    return 200, self._resource(message)
        return self.restrictions.answer(method, self.url + target, form) or self.account_api.answer(
            method, target, form
        )

    def _create(self, form: dict[str, str]) -> Answer | None:
        with self._changed:
            self.attempts += 1
            if refusal := self._refusal(form):
                return refusal
            fault = self.faults.popleft() if self.faults else self._outage_fault()
            message = Message(form["To"], form["Body"], callback=form.get("StatusCallback"))
            resource = self._resource(message)
            if fault is None or fault.sent_anyway:
                self.messages.append(message)
                self._changed.notify_all()
                if self.reports_by_itself:
                    is_reported = not (self.outage and self.outage.loses_reports())
                    threading.Thread(target=self._deliver, args=(message, is_reported), daemon=True).start()
        return _spoil(fault) if fault else (201, resource)

    def _look_up(self, path: str, query: dict[str, str]) -> Answer | None:
        with self._changed:
            self.look_ups += 1
            fault = self._outage_fault()
        return _spoil(fault) if fault else self._list(path, query)

    def _outage_fault(self) -> Fault | None:
        return self.outage.next_fault() if self.outage else None

    def _refusal(self, form: dict[str, str]) -> Answer | None:
        rules = [
            (form.keys() <= _CREATE_FIELDS, 20001, "Unknown parameter"),
            ("To" in form, 21604, "To is missing"),
            (_is_number(form.get("To", "")), 21211, "To is not a valid number"),
            ("From" in form, 21603, "From is missing"),
            (form.get("From") == self._account.phone_number, 21606, "From is not a number of this account"),
            (bool(form.get("Body")), 21602, "Body is missing"),
            (len(form.get("Body", "")) <= 1600, 21617, "Body is over 1600 characters"),
            (form.get("StatusCallback", "https://").startswith(("https://", "http://")), 21609, "Bad StatusCallback"),
            (form.get("To") not in self.opted_out, 21610, "The recipient has opted out"),
            (not self.restrictions.refusal_of_texts, 21608, "The recipient is not verified"),
        ]
        return next((error_answer(400, code, message) for holds, code, message in rules if not holds), None)

    def _list(self, path: str, query: dict[str, str]) -> Answer:
        ours = query.get("From", self._account.phone_number) == self._account.phone_number
        found = [message for message in reversed(self.messages) if ours and query.get("To", message.to) == message.to]
        if query.get("To") == self._account.phone_number:
            since = datetime.fromisoformat(query.get("DateSent>", "1970-01-01T00:00:00Z"))
            found = [message for message in reversed(self.received) if message.created >= since]
        page, size = int(query.get("Page", 0)), int(query.get("PageSize", 50))
        more = len(found) > (page + 1) * size
        return 200, {
            "messages": [self._resource(message) for message in found[page * size : (page + 1) * size]],
            "page": page,
            "page_size": size,
            "uri": path,
            "next_page_uri": str(httpx.URL(path, params=query | {"Page": str(page + 1)})) if more else None,
        }

    def _deliver(self, message: Message, is_reported: bool) -> None:
        message.error_code = self.undeliverable.get(message.to) or self.restrictions.failure_of_texts
        message.status = "undelivered" if message.error_code else "delivered"
        if not (message.callback and is_reported):
            return
        # Twilio promises no order, so use the awkward one. A callback that fails is not tried again.
        for status, error_code in ((message.status, message.error_code), ("sent", None)):
            with suppress(httpx.TransportError, CarrierError, RuntimeError):
                self.report(message, status, error_code)

    def _resource(self, message: Message) -> dict[str, Any]:
        created = format_datetime(message.created)
        return {
            "sid": message.sid,
            "account_sid": self._account.sid,
            "to": message.to,
            "from": message.sender or self._account.phone_number,
            "body": message.body,
            "status": message.status,
            "error_code": message.error_code,
            "direction": "inbound" if message.sender else "outbound-api",
            "date_created": created,
            "date_sent": None if message.status == "queued" else created,
        }


def _spoil(fault: Fault) -> Answer | None:
    time.sleep(fault.delay_seconds)
    return None if fault.status is None else error_answer(fault.status, fault.code, "A simulated fault")


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"\+[1-9]\d{6,14}", text)) and phonenumbers.is_possible_number_string(text, "US")


class _Server(ThreadingHTTPServer):
    api: MessagesApi


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        self._serve({})

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) == length:  # otherwise the sender died in mid-request
            is_form = self.headers.get_content_type() == "application/x-www-form-urlencoded"
            self._serve(dict(parse_qsl(body.decode(), keep_blank_values=True)) if is_form else {})

    def _serve(self, form: dict[str, str]) -> None:
        answer = self.server.api.answer(self.command, self.path, self.headers.get("Authorization", ""), form)
        if answer is None:
            return
        body = json.dumps(answer[1]).encode()
        with suppress(ConnectionError):  # the sender gave up waiting
            self.send_response(answer[0])
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: request lines hold phone numbers."""
