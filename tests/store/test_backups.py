import sqlite3
import time
from contextlib import closing

import pytest
from typer.testing import CliRunner

from receptionist.cli import app
from receptionist.store.backups import back_up
from receptionist.store.database import DatabaseError
from receptionist.store.restoring import restore
from receptionist.store.tables import PhoneLine
from receptionist.tools.notifying import record_opt_out
from tests.support.databases import RELEASED, contents, load, opened, run_sql
from tests.support.desk import CALLER


def restore_into(url, file, desk=None):
    for _ in range(20):  # PostgreSQL takes a moment to notice that a connection has closed
        try:
            with opened(url, *([desk.clock] if desk else [])) as database:
                return restore(database, file, file.parent / "kept")
        except DatabaseError as error:
            if "in use" not in str(error):
                raise
            time.sleep(0.05)
    raise AssertionError("the database stayed in use")


@pytest.fixture
def backup(desk, tmp_path):
    desk.book("01-19 15:00", name="Pat Lee")
    made = back_up(desk.database, tmp_path / "backup 100% #1?.db")
    desk.database.close()
    return made


def test_a_backup_is_private_and_overwrites_nothing(desk, backup):
    assert backup.stat().st_mode & 0o777 == 0o600
    with pytest.raises(DatabaseError, match="exists already"):
        back_up(desk.database, backup)


def edited(statement):
    def edit(path):
        with closing(sqlite3.connect(path)) as file:
            file.executescript(statement)

    return edit


_OVERLAP = """DROP TRIGGER span_no_overlap_insert;
INSERT INTO span (resource, start_at, end_at, holder) SELECT resource, start_at, end_at, 'x' FROM span"""
SPOILED = {
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:-5000]), "damaged"),
    "one letter": (lambda path: path.write_bytes(path.read_bytes().replace(b"haircut", b"haircat", 1)), "damaged"),
    "text": (lambda path: path.write_text("name,phone\n" * 100), "no backup"),
    "empty": (lambda path: path.write_bytes(b""), "does not hold"),
    "missing": (lambda path: path.unlink(), "no file"),
    "foreign": (edited("DROP TABLE outbox"), "does not hold"),
    "newer": (edited("UPDATE alembic_version SET version_num = '9999'"), "newer release"),
    "overlap": (edited(_OVERLAP), "span_no_overlap"),
}


def test_a_bad_file_is_refused_and_nothing_changes(sqlite_url, backup):
    whole, before = backup.read_bytes(), contents(sqlite_url)
    for spoil, message in SPOILED.values():
        backup.write_bytes(whole)
        spoil(backup)
        with pytest.raises(DatabaseError, match=message):
            restore_into(sqlite_url, backup)
    assert contents(sqlite_url) == before


def test_a_restore_waits_for_the_server_to_stop_and_repeats_no_text(database_url, make_desk, tmp_path):
    desk = make_desk(url=database_url, public_url="https://desk.example.com")
    desk.book("01-15 15:00", phone=CALLER)
    backup = back_up(desk.database, tmp_path / "backup.db")
    desk.texts()
    desk.clock.advance(hours=30)
    assert len(desk.texts()) == 2  # the confirmation and the reminder
    desk.book("01-20 15:00", name="Too Late")
    with desk.database.write() as work:
        record_opt_out(work, "+12025550199")
        work.commit()
    with opened(database_url) as database, pytest.raises(DatabaseError, match="in use"):
        restore(database, backup, tmp_path)
    desk.database.close()
    before = contents(database_url)

    restored = restore_into(database_url, backup, desk)
    assert restored.undone.bookings == 1
    assert contents(f"sqlite:///{restored.kept}") == before
    assert contents(database_url)["bookinglink"] == before["bookinglink"]
    again = make_desk(url=database_url, public_url="https://desk.example.com")
    assert "removed this booking. Before that it was confirmed: Haircut with Maria" in again.inbox()[-1].text
    again.clock.advance(hours=30)
    assert again.texts() == []
    assert again.rows(PhoneLine, PhoneLine.number == "+12025550199")[0].opted_out_at
    again.core.conversations.receive_text(CALLER, "1", "SM1")
    assert [(each.name, bool(each.acknowledged_at)) for each in again.bookings()] == [("Pat Lee", True)]


def test_with_the_database_ruined_due_texts_are_looked_for_at_the_carrier(desk, make_desk, sqlite_url, tmp_path):
    desk.book("01-19 15:00", phone=CALLER)
    desk.book("01-20 15:00", name="Kim Cho", phone="+12025550144")
    backup = back_up(desk.database, tmp_path / "backup.db")
    desk.core.worker.run_one()
    desk.database.close()
    (tmp_path / "test.db").write_bytes(b"ruined" * 1000)

    restored = restore_into(sqlite_url, backup, desk)
    assert (restored.kept.read_bytes(), restored.undone) == (b"ruined" * 1000, None)
    again = make_desk()
    again.handset.texts = desk.handset.texts
    again.texts()
    assert [to for to, _ in again.handset.texts] == [CALLER, "+12025550144"]


def test_an_older_backup_replaces_a_newer_releases_database_which_is_kept(each_desk, database_url, tmp_path):
    each_desk.book("01-19 15:00")
    each_desk.database.close()
    newer = ("CREATE TABLE later (id int PRIMARY KEY)", "INSERT INTO later VALUES (7)")
    run_sql(database_url, *newer, "UPDATE alembic_version SET version_num = '9999'")
    stored = contents(load(RELEASED[0], tmp_path / "old.db"))
    kept = contents(f"sqlite:///{restore_into(database_url, tmp_path / 'old.db').kept}")
    assert (kept["later"], len(kept["booking"])) == ([{"id": 7}], 1)
    now_there = contents(database_url)
    assert [{key: row[key] for key in stored["booking"][0]} for row in now_there["booking"]] == stored["booking"]
    assert "later" not in now_there and "mirror" in now_there


def test_the_commands_say_what_they_did(backup, sqlite_url, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", sqlite_url)
    assert "checked it" in CliRunner().invoke(app, ["backup"]).output
    (made,) = (tmp_path / "backups").glob("manual-*.db")
    assert "before-restore-" in CliRunner().invoke(app, ["restore", str(made)]).output
    assert "postgresql://" in str(CliRunner().invoke(app, ["move-database", "other.db"]).exception)
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path}/mistyped.db")
    assert "no receptionist's database" in str(CliRunner().invoke(app, ["backup"]).exception)
