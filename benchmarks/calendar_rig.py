"""The real server, with one staff member's calendar published on loopback."""

import queue
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomli_w

from receptionist.simulator import Carrier, ServerProcess
from receptionist.store.outside_calendars import CalendarSync


class _Publisher(ThreadingHTTPServer):
    """Keeps a request waiting until there is a feed to give, so that the benchmark decides when a sync begins."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.feeds: queue.Queue[bytes] = queue.Queue()
        self.is_asked = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    server: _Publisher

    def do_GET(self) -> None:
        self.server.is_asked.set()
        feed = self.server.feeds.get()
        with suppress(OSError):
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(feed)))
            self.end_headers()
            self.wfile.write(feed)


@dataclass
class Rig:
    carrier: Carrier
    server: ServerProcess
    publisher: _Publisher

    def await_request(self) -> None:
        if not self.publisher.is_asked.wait(60):
            raise SystemExit("The server did not ask for the feed.")

    def sync(self, feed: bytes) -> float:
        """Seconds from the first byte of the feed until all of it is in force."""
        self.await_request()
        self.publisher.is_asked.clear()
        before, began = self._last_try(), time.monotonic()
        self.publisher.feeds.put(feed)
        while (latest := self._last_try()) == before:
            time.sleep(0.02)
        if latest[1]:
            raise SystemExit(f"The sync failed: {latest[1]}")
        return time.monotonic() - began

    def rows(self, query: str) -> list[Any]:
        with closing(sqlite3.connect(self.server.folder / "data" / "receptionist.db", timeout=30)) as database:
            return database.execute(query).fetchall()

    def _last_try(self) -> Any:
        return self.rows(f"SELECT tried_at, last_error FROM {CalendarSync.__tablename__}")[0]  # noqa: S608


@contextmanager
def running(business: dict[str, Any], settings: Mapping[str, str]) -> Iterator[Rig]:
    """The feed is that of the first staff member."""
    with (
        TemporaryDirectory(prefix="receptionist-benchmark-") as folder,
        Carrier() as carrier,
        _Publisher() as publisher,
    ):
        threading.Thread(target=publisher.serve_forever, daemon=True).start()
        business["staff"][0]["calendars"] = [{"kind": "ics", "url": f"http://127.0.0.1:{publisher.server_port}/"}]
        Path(folder, "business.toml").write_text(tomli_w.dumps(business))
        ours = {
            "RECEPTIONIST_ALLOW_PRIVATE_URLS": "true",
            "RECEPTIONIST_CALENDAR_REFRESH_SECONDS": "0.2",
            "RECEPTIONIST_CALENDAR_TIMEOUT_SECONDS": "600",
        }
        with ServerProcess(Path(folder), {**carrier.environment, **ours, **settings}) as server:
            carrier.connect(server.url)
            try:
                yield Rig(carrier, server, publisher)
            finally:
                carrier.hang_up_all()
                server.kill()  # it is waiting for a feed
                publisher.shutdown()
