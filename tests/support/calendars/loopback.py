"""What the calendar doubles share: an HTTP server on loopback that answers one request at a time."""

import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes


def as_json(value, status=200):
    return status, {"Content-Type": "application/json"}, json.dumps(value).encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        address = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, address.path, dict(parse_qsl(address.query)), self.headers, sent)
        owner = self.server.owner
        with owner.lock:
            owner.requests.append(request)
            status, headers, body = owner.intercept(request) or owner.answer(request)
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_PROPFIND = do_REPORT = _serve

    def log_message(self, *_):
        pass


class CalendarServer:
    """Its place in the business file and its secrets, for its own `url`."""

    @property
    def config(self):
        return self.config_at(self.url)

    @property
    def environment(self):
        return self.environment_at(self.url)


class LoopbackServer(CalendarServer):
    """`answer(request)` gives (status, headers, body). A test may set `intercept` to answer in its place."""

    def __init__(self):
        self.lock = threading.RLock()
        self.requests = []
        self.intercept = lambda request: None

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
