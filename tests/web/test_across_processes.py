"""Two apps that share nothing but PostgreSQL."""

import pytest
from sqlalchemy import text

from receptionist.app import create_app
from receptionist.store import booking_links
from receptionist.store.business_versions import add_version
from receptionist.store.presence import Presence
from receptionist.store.tables import EventRecord
from receptionist.web.pages import customer_page_access
from tests.support.desk import CALLER, salon
from tests.web.conftest import Browserless


@pytest.fixture
def desk(make_desk, postgres_url):
    return make_desk(url=postgres_url)


@pytest.fixture
def other(make_desk, postgres_url, desk):
    return make_desk(url=postgres_url)


def test_the_live_mark_changes_when_an_earlier_transaction_commits_later(desk, other, owner):
    with other.database.write() as slow:
        slow.session.add(EventRecord(kind="Booked", actor="staff", created_at=slow.now))
        slow.session.flush()
        desk.book("01-19 15:00")
        before = owner.get("/live").text
        slow.commit()
    assert owner.get("/live").text != before


def test_a_page_shows_what_another_process_has_just_saved(desk, other, owner):
    assert "Fern Salon" not in owner.get("/inbox").text
    with other.database.write() as work:
        add_version(work, salon(name="Fern Salon"), "dashboard")
        work.commit()
    assert "Fern Salon" in owner.get("/inbox").text


def test_a_links_requests_are_counted_together(desk, other, visitor, monkeypatch):
    monkeypatch.setattr(customer_page_access, "REQUESTS_A_MINUTE", 3)
    monkeypatch.setattr(customer_page_access, "_requests", lambda *_: iter([0]))  # as in a process that has seen none
    booking = desk.book("01-19 15:00", phone=CALLER)
    with desk.database.write() as work:
        link = f"/b/{booking_links.link_for(work, booking.id)}"
        work.commit()
    elsewhere = Browserless(create_app(other.settings, core=other.core), base_url="https://testserver")
    assert [client.get(link).status_code for client in (visitor, elsewhere) * 2] == [200, 200, 200, 429]


def test_a_connection_that_the_server_ended_is_replaced_unnoticed(desk, other):
    desk.book("01-19 15:00")
    with other.database.read() as work:
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        work.session.exec(text(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}"))  # noqa: S608
    assert len(desk.bookings()) == 1


def test_a_presence_is_seen_elsewhere_until_it_is_left(desk, other):
    here, there = Presence(desk.database), Presence(other.database)
    here.enter("stream:a")
    assert there.is_anywhere("stream:a") and not there.is_anywhere("stream:b")
    here.leave("stream:a")
    there.enter("stream:a")  # it would wait for ever
    there.leave("stream:a")
