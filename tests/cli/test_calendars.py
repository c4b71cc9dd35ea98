from pathlib import Path

import pytest
import tomli_w
from typer.testing import CliRunner

from calendar_core.tables import Block
from receptionist.cli import app
from receptionist.store.outbox import OutboxRow
from receptionist.tools.business import SaveBusiness, save_business
from tests.support.calendars.published import SECRET_PATH, PublishedFeed, salon_with
from tests.support.calendars.webcalendar import WebCalendar
from tests.support.desk import CALLER, NOW, at


@pytest.fixture
def run(tmp_path, monkeypatch, sqlite_url):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", sqlite_url)
    monkeypatch.setenv("RECEPTIONIST_ALLOW_PRIVATE_URLS", "true")
    monkeypatch.setenv("RECEPTIONIST_START_TIME", NOW.isoformat())
    return lambda action: CliRunner().invoke(app, ["calendars", action], catch_exceptions=False)


@pytest.fixture
def feed():
    with PublishedFeed((at("01-19 15:00"), at("01-19 16:00"))) as server:
        yield server


def write_file(*calendars):
    Path("business.toml").write_text(tomli_w.dumps(salon_with(*calendars).as_document()))


def test_check_reports_every_calendar_and_creates_no_database(run, feed, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "sqlite:///new.db")
    write_file({"kind": "ics", "secret": "CALENDAR_UNSET"}, feed.config)
    result = run("check")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "FAILED Maria, ICS feed: CALENDAR_UNSET is not set. Add it to .env or to the environment.",
        "ok     Maria, ICS feed at 127.0.0.1: 1 busy time ahead.",
    ]
    assert not Path("new.db").exists()


def test_check_finds_a_calendar_added_on_the_dashboard_and_writes_nothing(run, feed, make_desk):
    write_file()
    assert "No outside calendar" in run("sync").stdout
    desk = make_desk()
    desk.run(
        save_business,
        SaveBusiness(document=salon_with(feed.config).as_document(), based_on=desk.core.business().version),
    )
    desk.database.close()
    before = Path("test.db").read_bytes()
    result = run("check")
    assert (result.exit_code, "1 busy time" in result.stdout) == (0, True)
    assert Path("test.db").read_bytes() == before


def test_sync_stores_busy_times_and_keeps_them_through_a_fault(run, feed, make_desk):
    desk = make_desk(salon_with(feed.config))
    assert run("sync").exit_code == 0
    feed.status = 503
    result = run("sync")
    assert result.exit_code == 1
    assert "still count" in result.stdout
    assert SECRET_PATH not in result.output
    assert [each.start_at for each in desk.rows(Block)] == [at("01-19 15:00")]


def test_sync_copies_bookings_or_says_why_not_and_leaves_texts_alone(run, make_desk, monkeypatch):
    with WebCalendar() as server:
        monkeypatch.setenv(server.secret, server.token)
        desk = make_desk(salon_with(server.config))
        desk.book("01-19 15:00", phone=CALLER)
        server.may_write = False
        result = run("sync")
        assert result.exit_code == 1
        assert "Bookings not copied yet: 1." in result.stdout
        server.may_write = True
        assert run("sync").exit_code == 0
        assert [start for _, start, _, _ in server.events()] == [at("01-19 15:00")]
    assert {(row.state, row.attempts) for row in desk.rows(OutboxRow, OutboxRow.kind == "text")} == {("pending", 0)}
