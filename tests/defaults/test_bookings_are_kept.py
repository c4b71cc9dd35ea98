import re
import sqlite3
from contextlib import closing

import pytest

from calendar_core.tables import Span
from receptionist.call import patience
from receptionist.language.phrasing import Words
from receptionist.store.database import UnitOfWork, sqlite_file_of
from receptionist.store.tables import KeptTime
from receptionist.tools.bookings import BookAppointment
from receptionist.tools.context import Actor
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.series import BookSeries, book_series
from tests.jobs.test_waitlist import ANA, cancel, wait
from tests.support.calendars.published import PublishedFeed, salon_with
from tests.support.desk import CALLER, at, salon
from tests.support.listener import eventually


@pytest.fixture
def feed():
    with PublishedFeed() as feed:
        feed.status = 500
        yield feed


@pytest.fixture
def linked(serve, feed):
    desk = serve(salon_with(feed.config_at(feed.url)), allow_private_urls=True)
    desk.core.calendars.drain()
    return desk


def read_well(desk, feed):
    feed.status = 200
    desk.clock.advance(minutes=3)
    desk.core.calendars.drain()
    desk.sent()


def test_with_an_unread_calendar_a_colleague_is_preferred(linked):
    linked.at_the_read_back("A haircut on Tuesday at 3 pm").say("Yes")
    assert [(each.staff, each.status) for each in linked.bookings()] == [("james", "confirmed")]


def test_otherwise_it_is_a_request_that_a_good_read_confirms_unless_it_clashes(linked, feed):
    feed.periods = [(at("01-19 11:00"), at("01-19 12:00"))]
    assert "request" in linked.at_the_read_back().say("Yes").text
    linked.at_the_read_back("A haircut with Maria on Tuesday at 11 am", ANA).say("Yes")
    assert ["requested" in text for text in linked.sent()] == [True]
    read_well(linked, feed)
    assert [each.status for each in linked.bookings()] == ["requested", "confirmed"]
    assert "is booked" in linked.sent()[1] and len(linked.sent(ANA)) == 1
    assert {item.phone for item in linked.open_items()} == {ANA}


def test_a_move_into_a_stale_calendar_keeps_the_old_time_until_it_is_read(linked, feed):
    read_well(linked, feed)
    linked.at_the_read_back().say("Yes")
    link = linked.link_in(linked.sent()[0])
    linked.clock.advance(hours=1)
    move_by_link(linked, link, "01-20 11:00")
    assert linked.bookings()[0].status == "requested" and not is_free(linked, "01-19 15:00")
    read_well(linked, feed)
    assert linked.bookings()[0].status == "confirmed" and is_free(linked, "01-19 15:00")


def approving():
    services = [service | {"request_only": True} for service in salon().as_document()["services"]]
    return salon(services=services)


def move_by_link(desk, link, when):
    desk.web.post(f"{link}/move", data={"time": f"{at(when).isoformat()} maria"}).raise_for_status()


def is_free(desk, when):
    slots = desk.web.get(f"/api/availability?service=haircut&staff=maria&date={at(when).date()}").json()["slots"]
    return at(when).isoformat() in [slot["start"] for slot in slots]


def decide(desk, approved):
    (item,) = desk.open_items("request")
    desk.post(f"/inbox/{item.id}/decision", approved=approved)


def test_the_approved_time_is_kept_until_staff_decide_on_a_move(serve, database_url):
    desk = serve(approving(), database_url)
    desk.book("01-19 15:00", name="Jane Doe", phone=CALLER)
    wait(desk, "Ana Ruiz", ANA)
    link = desk.link_in(desk.sent()[0])
    move_by_link(desk, link, "01-19 15:15")
    move_by_link(desk, link, "01-20 11:00")
    assert not is_free(desk, "01-19 15:00") and not is_free(desk, "01-20 11:00") and desk.sent(ANA) == []
    assert "earlier time is kept" in desk.sent()[-1]
    decide(desk, "no")
    assert [(each.start_at, each.status) for each in desk.bookings()] == [(at("01-19 15:00"), "confirmed")]
    assert "stays booked on Tuesday, January 19 at 3:00 PM" in desk.sent()[-1] and is_free(desk, "01-20 11:00")

    assert "time is kept" in desk.at_the_read_back("Can I move my appointment to Thursday at 2 pm").say("Yes").text
    assert not is_free(desk, "01-19 15:00")
    decide(desk, "yes")
    assert "has come free" in desk.sent(ANA)[0]
    assert desk.rows(KeptTime) == [] and len(desk.rows(Span, Span.booking_id == desk.bookings()[0].id)) == 1


def test_moving_back_needs_no_approval_and_cancelling_frees_both_times(serve):
    desk = serve(approving())
    booking = desk.book("01-19 15:00", phone=CALLER)
    link = desk.link_in(desk.sent()[0])
    for when in ("01-20 11:00", "01-19 15:00"):
        move_by_link(desk, link, when)
    assert desk.bookings()[0].status == "confirmed" and desk.open_items() == []
    move_by_link(desk, link, "01-20 11:00")
    cancel(desk, booking)
    assert desk.rows(Span) == desk.rows(KeptTime) == []


def transcript(desk, call):
    return [turn["text"] for turn in desk.web.get(f"/api/calls/{call.sid}").json()["turns"]]


@pytest.mark.parametrize("lock", ["BEGIN IMMEDIATE", "BEGIN; SELECT count(*) FROM booking"], ids=["writer", "reader"])
def test_a_yes_that_got_an_apology_does_not_commit_and_the_transcript_has_the_apology(
    desk, sqlite_url, lock, monkeypatch
):
    call = desk.at_the_read_back(status_callback=False)
    monkeypatch.setattr(call, "_new_replies", list)  # it reads them from the API, which has to wait too
    with (
        closing(sqlite3.connect(sqlite_file_of(sqlite_url), isolation_level=None)) as other,
        monkeypatch.context() as patch,
    ):
        if "SELECT" in lock and other.execute("PRAGMA journal_mode").fetchone() == ("wal",):
            pytest.skip("with WAL a reader holds nobody up")
        patch.setattr(patience, "LOOK_AFTER_SECONDS", 0.3)
        for statement in lock.split(";"):
            other.execute(statement).fetchall()
        assert call.say("Yes").text == Words("spoken", "US")("trouble")
    eventually(lambda: transcript(desk, call)[-2:] == ["Yes", Words("spoken", "US")("trouble")])
    assert desk.bookings() == desk.sent() == []


def test_a_commit_whose_answer_was_lost_is_told_as_a_booking(desk, monkeypatch):
    call, commit = desk.at_the_read_back(status_callback=False), UnitOfWork.commit

    def answer_is_lost(work):
        commit(work)
        monkeypatch.undo()
        raise TimeoutError

    monkeypatch.setattr(UnitOfWork, "commit", answer_is_lost)
    assert "You're booked" in call.say("Yes").text and len(desk.bookings()) == 1
    assert "You're booked" in transcript(desk, call)[-1] and "is booked" in desk.sent()[0]


def test_past_the_cap_on_appointments_a_series_becomes_a_request(desk):
    def series(when, phone):
        first = BookAppointment(
            service="haircut", start=at(when), customer=CustomerDetails(name="Jane Doe", phone=phone)
        )
        arguments = BookSeries(first=first, rule="FREQ=WEEKLY;COUNT=26")
        return {each.status for each in desk.run(book_series, arguments, Actor("caller", "voice", CALLER))}

    assert series("01-19 10:00", CALLER) == {"confirmed"}
    assert series("01-19 11:00", ANA) == {"requested"}  # whichever number they give
    call = desk.at_the_read_back("A haircut with Maria every Thursday at 2 pm for 8 weeks")
    assert "request" in call.heard.text and "request" in call.say("Yes").text
    assert sum(each.status == "confirmed" for each in desk.bookings()) == 26 and len(desk.open_items("request")) == 2


def test_practice_changes_only_practice_bookings(desk):
    real = desk.book("01-19 15:00", name="Pat Lee", phone=CALLER)

    def practise(*lines):
        conversation = ""
        for line in lines:
            conversation = re.search(
                r"conversation=(\w+)", str(desk.post("/try", text=line, conversation=conversation).url)
            )[1]

    practise("I need to cancel my appointment", real.reference, "Pat Lee", "Yes")
    assert desk.bookings() == [real]
    practise("A haircut with Maria on Thursday at 2 pm", "Sam Ito", "202 555 0188", "Yes")
    practice = desk.bookings()[0]
    desk.web.patch(f"/api/bookings/{practice.id}", json={"start": at("01-21 15:00").isoformat()}).raise_for_status()
    assert desk.sent("+12025550188") == []
    practise("I need to cancel my appointment", practice.reference, "Sam Ito", "Yes")
    assert desk.bookings() == [real]
