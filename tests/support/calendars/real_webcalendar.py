"""A real WebCalendar on PHP and SQLite. One process serves a whole test run, and each instance is a new user on it."""

import atexit
import functools
import hashlib
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import tarfile
import tempfile
import time
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import httpx
import pytest

from receptionist.outside_calendars.interface import marker
from tests.support.calendars.loopback import CalendarServer
from tests.support.needs import missing

_BESIDE_THE_PROJECT = Path(__file__).parents[4] / "shared" / "peers" / "webcalendar.tar.xz"
ARCHIVE = Path(os.environ.get("TEST_WEBCALENDAR_ARCHIVE") or _BESIDE_THE_PROJECT)
_PASSWORD = "Trial-pass-1"
_ENTRY = re.compile(r'<a title="View this event"[^>]*view_entry\.php\?id=(\d+)[^>]*>(?:<strong>)?(?:\[([^\]]*)\])?')


@functools.cache
def _running_server():
    folder = Path(tempfile.mkdtemp(prefix="webcalendar-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder)  # noqa: S202 - the developer's own file
    site, database = folder / "webcalendar", folder / "calendar.sqlite"
    install = ["wizard/headless.php", "--db-type=sqlite3", f"--db-database={database}", "--admin-login=first"]
    install += [f"--admin-password={_PASSWORD}", f"--install-password={_PASSWORD}"]
    subprocess.run([shutil.which("php"), *install], cwd=site, check=True, capture_output=True)
    settings = {"MCP_SERVER_ENABLED": "Y", "MCP_WRITE_ACCESS": "Y", "MCP_RATE_LIMIT": "0", "ALLOW_CONFLICTS": "Y"}
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.executemany("REPLACE INTO webcal_config VALUES (?, ?)", settings.items())
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = ["-d", "opcache.enable_cli=1", "-d", f"session.save_path={folder}", "-S", f"127.0.0.1:{port}"]
    process = subprocess.Popen([shutil.which("php"), *options], cwd=site, stderr=subprocess.DEVNULL)
    atexit.register(lambda: (process.kill(), process.wait()))
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return f"http://127.0.0.1:{port}", database
        time.sleep(0.03)
    raise RuntimeError("PHP did not start")


class RealWebCalendar(CalendarServer):
    """Events are added through its own form, and `day_page` is what its user sees."""

    def __init__(self, secret="CALENDAR_WEBCALENDAR_TOKEN", zone="America/New_York"):  # noqa: S107 - a variable's name
        if not ARCHIVE.exists():
            pytest.skip("TEST_WEBCALENDAR_ARCHIVE names no copy of WebCalendar")
        if not shutil.which("php"):
            missing("PHP is not installed")
        self.secret, self.zone = secret, ZoneInfo(zone)
        self.login, self.token = f"staff{uuid.uuid4().hex[:8]}", uuid.uuid4().hex * 2
        self._form_key = None

    def __enter__(self):
        self.url, self._database = _running_server()
        self.sql(
            "INSERT INTO webcal_user (cal_login, cal_passwd, cal_is_admin, cal_enabled, cal_api_token) "
            "SELECT ?, cal_passwd, 'N', 'Y', ? FROM webcal_user WHERE cal_login = 'first'",
            self.login,
            hashlib.sha256(self.token.encode()).hexdigest(),
        )
        self.prefer(TIMEZONE=self.zone.key, TIME_FORMAT="24", DISPLAY_END_TIMES="Y", TIMED_EVT_LEN="D")
        self._browser = httpx.Client(base_url=self.url, trust_env=False, verify=False, timeout=60)  # noqa: S501 - HTTP
        return self

    def __exit__(self, *_):
        self._browser.close()

    def config_at(self, url):
        return {"kind": "webcalendar", "url": f"{url}/mcp.php", "secret": self.secret}

    def environment_at(self, url):
        return {self.secret: self.token, "RECEPTIONIST_ALLOW_PRIVATE_URLS": "true"}

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self._database, timeout=30)) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def prefer(self, **preferences):
        for name, value in preferences.items():
            self.sql("REPLACE INTO webcal_user_pref VALUES (?, ?, ?)", self.login, name, value)

    def fill_in(self, **fields):
        """Sends the form for a new event, and gives its id."""
        if self._form_key is None:
            self._browser.post("/login.php", data={"login": self.login, "password": _PASSWORD, **self._key_on("login")})
            self._form_key = self._key_on("edit_entry")
        usual = {"name": "Event", "access": "P", "timetype": "T", "rpt_type": "none", "entry_ampm": 0, "rpt_ampm": 0}
        usual |= {"entry_hour": 0, "entry_minute": 0, "rpt_hour": 0, "rpt_minute": 0}
        newest = self._newest()
        reply = self._browser.post("/edit_entry_handler.php", data=usual | self._form_key | fields)
        assert self._newest() > newest, reply.text[-1000:]
        return self._newest()

    def day_page(self, day):
        """(id, what stands in the brackets before its name), such as (3, "09:00-10:00")."""
        page = self._browser.get("/day.php", params={"date": f"{day:%Y%m%d}"}).raise_for_status().text
        assert "</html>" in page
        return [(int(event_id), label) for event_id, label in _ENTRY.findall(page)]

    def show_only(self, event_id):
        """The others count as deleted."""
        status = "CASE cal_id WHEN ? THEN 'A' ELSE 'D' END"
        self.sql(f"UPDATE webcal_entry_user SET cal_status = {status} WHERE cal_login = ?", event_id, self.login)  # noqa: S608

    def add(self, title, start, end, rrule="", access="P"):
        if not isinstance(start, datetime):
            times = {"_YMD": start.isoformat(), "timetype": "A"}
        else:
            local = start.astimezone(self.zone)
            on_the_wall = end.astimezone(self.zone).replace(tzinfo=None) - local.replace(tzinfo=None)
            times = {"_YMD": f"{local:%Y-%m-%d}", "entry_hour": local.hour, "entry_minute": local.minute}
            times["duration_m"] = on_the_wall // timedelta(minutes=1)
        if parts := dict(part.split("=") for part in rrule.split(";") if part):
            times |= {"rpt_type": parts["FREQ"].lower(), "rpt_count": parts.get("COUNT", "")}
            times |= {"bydayAll[]": parts["BYDAY"].split(",")} if "BYDAY" in parts else {}
        return self.fill_in(name=title, access=access, **times)

    def events(self):
        found = []
        columns = "cal_name, cal_date, cal_time, cal_duration, cal_description"
        query = f"SELECT {columns} FROM webcal_entry WHERE cal_create_by = ? ORDER BY 2, 3"  # noqa: S608
        for name, day, clock, minutes, description in self.sql(query, self.login):
            start = datetime.strptime(f"{day}{max(clock, 0):06}", "%Y%m%d%H%M%S").replace(tzinfo=UTC)
            found.append((name, start, start + timedelta(minutes=minutes), description))
        return found

    def edit(self, mirror_id, start, end):
        if isinstance(start, datetime):
            times = (f"{start:%Y%m%d}", f"{start:%H%M%S}", (end - start) // timedelta(minutes=1))
        else:
            times = (f"{start:%Y%m%d}", 0, 1440)
        change = "UPDATE webcal_entry SET cal_date = ?, cal_time = ?, cal_duration = ? WHERE cal_id = ?"
        self.sql(change, *times, self._id_of(mirror_id))

    def annotate(self, mirror_id, note):
        change = "UPDATE webcal_entry SET cal_description = ? || cal_description WHERE cal_id = ?"
        self.sql(change, f"{note}\n", self._id_of(mirror_id))

    def remove(self, mirror_id):
        event_id = self._id_of(mirror_id)
        self.sql("DELETE FROM webcal_entry WHERE cal_id = ?", event_id)
        self.sql("DELETE FROM webcal_entry_user WHERE cal_id = ?", event_id)

    def _id_of(self, mirror_id):
        query = "SELECT cal_id FROM webcal_entry WHERE cal_create_by = ? AND instr(cal_description, ?)"
        ((event_id,),) = self.sql(query, self.login, marker(mirror_id))
        return event_id

    def _newest(self):
        return self.sql("SELECT coalesce(max(cal_id), 0) FROM webcal_entry")[0][0]

    def _key_on(self, page):
        found = re.search(r'name="csrf_form_key" value="([^"]+)"', self._browser.get(f"/{page}.php").text)
        return {"csrf_form_key": found[1]} if found else {}
