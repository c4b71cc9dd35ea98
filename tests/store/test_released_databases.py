"""What any release has stored opens whole, where it is and after the move to PostgreSQL."""

from datetime import timedelta

import pytest
from fastapi.testclient import TestClient
from sqlalchemy.exc import IntegrityError
from sqlmodel import select

from calendar_core.tables import Booking, Span
from receptionist.agent.inputs import Said
from receptionist.app import build_core, create_app
from receptionist.clock import ManualClock
from receptionist.settings import Settings
from receptionist.staff_assistant.service import StaffAssistant
from receptionist.store import schema_versions
from receptionist.store.database import DatabaseError
from receptionist.store.restoring import move_to_postgres
from receptionist.store.retention import clear_out
from receptionist.store.schema import migrate
from tests.support.databases import RELEASED, contents, load, opened, run_sql
from tests.support.desk import NOW, Handset, at


def test_there_is_a_database_of_the_newest_schema():
    assert RELEASED[-1].stem == f"schema-{schema_versions.head()}", "run tests/fixtures/make_database.py"


@pytest.mark.parametrize("moved", [False, True], ids=["sqlite", "moved to postgres"])
@pytest.mark.parametrize("dump", RELEASED, ids=lambda dump: dump.stem)
def test_a_released_database_opens_whole_and_its_work_goes_on(dump, moved, tmp_path, request):
    url = load(dump, tmp_path / "released.db")
    stored = contents(url)
    assert all(stored.values())
    if moved:
        old_url, url = url, request.getfixturevalue("postgres_url") + "?options=-c%20timezone%3DAsia/Tokyo"
        with opened(old_url) as source, opened(url) as target:
            move_to_postgres(source, target)
        assert contents(old_url) == stored
    settings = Settings(database_url=url, voice_mode="gather", business=tmp_path / "none.toml")
    handset = Handset()
    core = build_core(settings, ManualClock(NOW + timedelta(minutes=13)), sms=handset)
    request.addfinalizer(core.database.close)
    clear_out(core.database, settings.transcript_days)

    now_there = contents(url)
    for table, rows in stored.items():
        assert [{key: row[key] for key in rows[0]} for row in now_there[table]] == rows, table

    (paused,) = stored["conversation"]
    assert core.conversations.take_turn(paused["id"], Said("Yes"), "the yes").wrote
    assert "Booked" in {row["kind"] for row in contents(url)["event"][len(stored["event"]) :]}
    core.worker.drain()
    assert sorted(to for to, _ in handset.texts) == ["+12025550134", "+12025550144"]  # the caller's; one that waited
    core.conversations.receive_text("+12025550143", "1", "SM1")  # takes the waitlist's offer
    expected = {"Jane Doe": at("01-19 15:00"), "Ana Ruiz": at("01-22 15:00"), "Zoë O'Neill": at("03-19 11:00")}
    for turn in stored.get("assistant_turn", []):
        StaffAssistant(core.database, core.business).decide(turn["proposal_id"], approved=True)
        expected["Dana Wu"] = at("01-15 14:00")
    with core.database.write() as work:
        booked = work.session.exec(select(Booking.name, Booking.start_at).order_by(Booking.start_at)).all()
        assert dict(booked).items() >= expected.items()
        work.session.add(Span(resource="maria", start_at=at("01-14 15:10"), end_at=at("01-14 15:20"), holder="rival"))
        with pytest.raises(IntegrityError, match="span_no_overlap"):
            work.commit()

    browser = TestClient(create_app(settings, core=core), base_url="https://testserver")
    browser.post("/login", data={"name": "owner", "password": "a long enough password"}, follow_redirects=False)
    assert "Is my scarf there? ☂" in browser.get("/inbox").text
    assert "a haircut on Tuesday at three" in browser.get(f"/calls/{paused['id']}").text


@pytest.fixture
def older_url(database_url, tmp_path):
    if database_url.startswith("sqlite"):
        return load(RELEASED[0], tmp_path / "older.db")
    with opened(database_url) as database, database.engine.begin() as connection:
        schema_versions.upgrade(connection, "0001")
    run_sql(database_url, "INSERT INTO account VALUES ('owner', 'owner', 'hash', now())")
    return database_url


def test_an_upgrade_is_backed_up_first_and_does_not_happen_otherwise(older_url, tmp_path):
    stored = contents(older_url)
    (tmp_path / "a file").touch()
    with opened(older_url) as database:
        with pytest.raises(DatabaseError, match="not upgraded"):
            migrate(database, tmp_path / "a file")
        assert contents(older_url) == stored
        for _ in range(2):
            migrate(database, tmp_path / "backups")
    (backup,) = (tmp_path / "backups").iterdir()
    assert contents(f"sqlite:///{backup}") == stored
    assert "mirror" in contents(older_url)


def test_a_move_never_writes_over_tables_and_a_failed_one_leaves_none(postgres_url, tmp_path):
    url = load(RELEASED[-1], tmp_path / "released.db")
    run_sql(url, "UPDATE customer SET notes = 'a' || char(0) || 'b'")  # PostgreSQL cannot hold it
    with opened(url) as source, opened(postgres_url) as target:
        with pytest.raises(DatabaseError, match="table customer"):
            move_to_postgres(source, target)
        assert contents(postgres_url) == {}
        run_sql(postgres_url, "CREATE TABLE theirs (id int)")
        with pytest.raises(DatabaseError, match="has tables already"):
            move_to_postgres(source, target)
