"""A real CalDAV server. One process serves a whole test run, and each `Radicale` is a new account on it."""

import atexit
import functools
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

import httpx
import icalendar

from receptionist.outside_calendars.interface import marker
from tests.support.calendars.loopback import CalendarServer

_CONFIG = """
[server]
hosts = 127.0.0.1:{port}
[auth]
type = htpasswd
htpasswd_filename = {folder}/users
htpasswd_encryption = plain
delay = 0
[rights]
type = owner_only
[storage]
filesystem_folder = {folder}
[logging]
level = error
"""
_TASK_LIST = """<mkcalendar xmlns="urn:ietf:params:xml:ns:caldav" xmlns:d="DAV:"><d:set><d:prop>
<supported-calendar-component-set><comp name="VTODO"/></supported-calendar-component-set>
</d:prop></d:set></mkcalendar>"""


@functools.cache
def _running_server():
    folder = Path(tempfile.mkdtemp(prefix="radicale-"))
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    (folder / "users").touch()
    (folder / "config").write_text(_CONFIG.format(port=port, folder=folder))
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-m", "radicale", "--config", str(folder / "config")]
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)

    @atexit.register
    def stop():
        process.kill()
        process.wait()
        shutil.rmtree(folder, ignore_errors=True)

    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return f"http://127.0.0.1:{port}", folder
        time.sleep(0.03)
    raise RuntimeError(f"Radicale did not start: {(folder / 'log').read_text()}")


class Radicale(CalendarServer):
    def __init__(self, secret="CALENDAR_CALDAV_PASSWORD"):  # noqa: S107 - a variable's name
        self.secret = secret
        self.username = f"staff{uuid.uuid4().hex[:8]}"
        self.password = f"sésame-{uuid.uuid4().hex}"
        self.path = f"/{self.username}/work/"

    def __enter__(self):
        self.url, folder = _running_server()
        with (folder / "users").open("a", encoding="utf-8") as users:
            users.write(f"{self.username}:{self.password}\n")
        self._files = folder / "collection-root" / self.username / "work"
        self.client = httpx.Client(
            base_url=self.url,
            auth=(self.username, self.password),
            trust_env=False,
            verify=False,  # noqa: S501 - plain HTTP, and loading certificates is slow
            timeout=30,
        )
        self.add_calendar("work")
        return self

    def __exit__(self, *_):
        self.client.close()

    def config_at(self, url):
        return {"kind": "caldav", "url": url + self.path, "username": self.username, "secret": self.secret}

    def environment_at(self, url):
        return {self.secret: self.password, "RECEPTIONIST_ALLOW_PRIVATE_URLS": "true"}

    def add_calendar(self, name, *, tasks_only=False):
        body = _TASK_LIST if tasks_only else None
        self.client.request("MKCALENDAR", f"/{self.username}/{name}/", content=body).raise_for_status()

    def events(self):
        found = [event for file in self._files.glob("*.ics") for event in _read(file).events]
        return [
            (str(event.get("SUMMARY", "")), event.start, event.end, str(event.get("DESCRIPTION", "")))
            for event in found
        ]

    def add(self, title, start, end):
        event = icalendar.Event()
        event.add("uid", uuid.uuid4().hex)
        event.add("dtstamp", datetime.now(UTC))
        event.add("summary", title)
        event.start, event.end = _utc(start), _utc(end)
        self.put(f"{event['UID']}.ics", event.to_ical().decode())

    def put(self, name, components):
        text = f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:tests\r\n{components.strip()}\r\nEND:VCALENDAR\r\n"
        self.client.put(self.path + name, content=text, headers={"Content-Type": "text/calendar"}).raise_for_status()

    def edit(self, mirror_id, start, end):
        def move(event):
            event.start, event.end = _utc(start), _utc(end)

        self.change(mirror_id, move)

    def annotate(self, mirror_id, note):
        self.change(mirror_id, lambda event: event.update(DESCRIPTION=f"{note}\n{event['DESCRIPTION']}"))

    def change(self, mirror_id, alter):
        file = self.file_of(mirror_id)
        (event,) = _read(file).events
        alter(event)
        self.put(file.name, event.to_ical().decode())

    def remove(self, mirror_id):
        self.client.delete(self.path + self.file_of(mirror_id).name).raise_for_status()

    def file_of(self, mirror_id):
        (file,) = [file for file in self._files.glob("*.ics") if f"UID:{marker(mirror_id)}" in file.read_text()]
        return file


def _read(file):
    return icalendar.Calendar.from_ical(file.read_bytes())


def _utc(moment):
    return moment.astimezone(UTC) if isinstance(moment, datetime) else moment
