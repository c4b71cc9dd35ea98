"""Classes through the API, the dashboard, /book, files and the first run."""

import html
import re
from urllib.parse import urlencode

import pytest
from fastapi.testclient import TestClient

from calendar_core.tables import Booking
from receptionist.app import create_app
from receptionist.business.document import NOT_SET_UP
from receptionist.data_transfer.exporting import bookings_csv
from receptionist.data_transfer.feeds import staff_feed
from receptionist.first_run.claiming import first_link
from receptionist.store.tables import OnlineAttempt
from receptionist.store.waitlist import WaitlistEntry, WaitlistOffer
from receptionist.tools.bookings import CancelBooking, cancel_booking
from tests.support.desk import CALLER, at, studio
from tests.support.imports import imported, verdicts
from tests.web.conftest import PASSWORD
from tests.web.forms import form_on

THURSDAY, SESSION = "01-14 18:00", "/sessions/vinyasa-20270114-1800"


@pytest.fixture
def desk(make_desk):
    return make_desk(studio(seats=4, online_booking={"enabled": True}), public_url="https://studio.example")


def words(answer):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", answer.text)).split())


def seated(desk, name="Pat Lee", seats=1, phone=None):
    return desk.book(THURSDAY, "vinyasa", "ana", name, phone, seats=seats)


def test_the_api_lists_books_changes_and_cancels(api):
    body = {"service": "vinyasa", "start": at(THURSDAY).isoformat(), "seats": 3, "customer": {"name": "Pat Lee"}}
    made, refused = api.post("/api/bookings", json=body).json(), api.post("/api/bookings", json=body)
    assert (made["seats"], refused.status_code, refused.json()["error"]) == (3, 409, "full")
    assert refused.json()["alternatives"][0]["start"] == at("01-16 09:00").isoformat()
    assert api.get("/api/availability?service=vinyasa&date=2027-01-14&seats=2").json()["slots"] == []
    assert api.put(f"/api/bookings/{made['id']}/seats", json={"seats": 2}).json()["seats"] == 2
    listed = api.get("/api/sessions?from=2027-01-14&to=2027-01-16").json()["sessions"]
    assert [(each["id"], each["seats_left"]) for each in listed] == [
        (made["session_id"], 2),
        ("vinyasa-20270116-0900", 4),
    ]
    assert api.patch(f"/api{SESSION}", json={"staff": "ben"}).json()["bookings"][0]["staff"] == "ben"
    assert [api.delete(f"/api{SESSION}").json()["cancelled"] for _ in range(2)] == [True, True]
    assert api.get("/api/sessions/vinyasa-20270115-1800").status_code == api.get("/api/sessions/x").status_code == 404
    assert api.get("/api/sessions?from=2027-01-14&to=2028-01-14").status_code == 422


def test_the_calendar_draws_a_session_once_and_staff_tick_off_its_roll(desk, owner):
    seated(desk, seats=2), seated(desk, "Al Roy"), seated(desk, "Bo Kim")
    day = owner.get("/calendar?day=2027-01-14")
    assert "Vinyasa class Full" in words(day) and day.text.count(f'href="{SESSION}"') == 1
    assert "0 of 4 seats" in words(owner.get("/calendar?day=2027-01-16"))
    desk.clock.advance(hours=32)
    owner.post(
        f"{SESSION}/attendance",
        data={"booking": desk.rows(Booking, Booking.name == "Al Roy")[0].id, "status": "no_show"},
    )
    form_on(owner, SESSION, button="Everyone else came").send()
    assert sorted(each.status for each in desk.bookings()) == ["completed", "completed", "no_show"]


def test_a_session_goes_outside_hours_only_after_a_warning_and_says_who_was_not_told(desk, owner):
    seated(desk, phone=CALLER), seated(desk, "Al Roy")
    warned = form_on(owner, SESSION, button="Save").send(time="21:00")
    assert warned.status_code == 409 and desk.bookings()[0].start_at == at(THURSDAY)
    done = form_on(owner, warned, button="Save").send(press="Save anyway")
    assert "Not told: Al Roy. The others will get a message." in words(done)
    assert desk.book("01-14 21:00", "vinyasa", "ana", "Cy Fox").session_id == desk.bookings()[0].session_id


def test_the_booking_form_takes_seats_and_never_offers_to_overfill(desk, owner):
    typed = {"name": "Pat Lee", "service": "vinyasa", "day": "2027-01-14", "time": "18:00", "seats": "3"}
    assert "Booked" in words(form_on(owner, "/bookings/new").send(**typed))
    refused = words(form_on(owner, "/bookings/new").send(**typed))
    assert "not have enough seats" in refused and "anyway" not in refused


def test_a_customer_books_two_seats_online(desk, visitor):
    seated(desk)
    assert "6:00 PM · Ana · 3 left" in words(visitor.get("/book?service=vinyasa"))
    url = "/book/details?" + urlencode({"service": "vinyasa", "start": at(THURSDAY).isoformat()})
    assert "not have enough seats" in words(form_on(visitor, url).send(name="Al Roy", phone=CALLER, seats="4"))
    asked = form_on(visitor, url).send(name="Al Roy", phone=CALLER, seats="3")
    done = form_on(visitor, asked, button="Book it").send(code=desk.rows(OnlineAttempt)[0].code)
    assert "3 seats" in words(done) and "Al Roy (3 seats)" in desk.texts()[-1]
    assert "Full: join the waitlist Thursday" in words(visitor.get("/book?service=vinyasa"))


@pytest.mark.parametrize("taken", [3, 4])
def test_a_customer_waits_online_for_a_session_without_enough_seats(desk, visitor, api, taken):
    booking = seated(desk, seats=taken)
    url = "/book/details?" + urlencode({"service": "vinyasa", "start": at(THURSDAY).isoformat()})
    typed = {"name": "Al Roy", "phone": CALLER, "seats": "2"}
    if taken == 4:
        link = re.search(r'href="([^"]*wait=yes)"', visitor.get("/book?service=vinyasa").text)[1]
        asked = form_on(visitor, html.unescape(link)).send(**typed)
    else:
        refused = form_on(visitor, url).send(**typed)
        asked = form_on(visitor, refused).send(
            press=next(b for b in form_on(visitor, refused).buttons if "waitlist" in b)
        )
    assert desk.rows(WaitlistEntry) == []
    done = form_on(visitor, asked, button="Join the waitlist").send(code=desk.rows(OnlineAttempt)[0].code)
    assert "You are on the waitlist" in words(done) and len(desk.bookings()) == 1
    api.delete(f"/api/bookings/{booking.id}")
    desk.texts()
    assert [offer.start_at for offer in desk.rows(WaitlistOffer)] == [at(THURSDAY)]


def test_nobody_waits_online_for_a_session_that_is_not_on(desk, visitor):
    url = "/book/details?" + urlencode({"service": "vinyasa", "start": at("01-14 12:00").isoformat(), "wait": "yes"})
    assert form_on(visitor, url).send(name="Al Roy", phone=CALLER).status_code == 409
    assert desk.rows(OnlineAttempt) == []


def test_the_customers_page_names_who_teaches_each_session(desk, visitor, api):
    seated(desk, seats=2, phone=CALLER)
    api.patch("/api/sessions/vinyasa-20270116-0900", json={"staff": "ben"})
    link = re.search(r"/b/\w+", desk.texts()[0])[0]
    offered = re.findall(r'value="([^"]*(?:ana|ben)[^"]*)"', visitor.get(f"{link}/move?day=2027-01-16").text)
    assert offered and all("ben" in each and "ana" not in each for each in offered)


def test_an_import_fills_seats_and_brings_the_sessions_of_its_history(desk):
    rows = [
        *(
            f"{name},Vinyasa class,2027-01-14,18:00,{seats}"
            for name, seats in (("Al Roy", 3), ("Bo Kim", 2), ("Cy Fox", ""))
        ),
        *(f"{name},Vinyasa class,2026-11-02,07:00," for name in ("Al Roy", "Bo Kim")),
        "Di Poe,Vinyasa class,2027-01-14,12:00,",
        "Ed Yao,Private lesson,2027-01-16,09:00,",
    ]
    plan = imported(desk, "\n".join(["name,service,date,time,seats", *rows]))
    assert [each == "new" for each in verdicts(plan)] == [True, False, True, True, True, False, False]
    assert [each.session_id[8:16] for each in desk.bookings()] == ["20261102"] * 2 + ["20270114"] * 2
    exported = bookings_csv(desk.database, desk.core.business())
    assert b'"import","3"' in exported and "new" not in verdicts(imported(desk, exported))


def test_a_teachers_feed_has_one_event_for_each_session(desk):
    seated(desk), seated(desk, "Al Roy")
    feed = staff_feed(desk.database, desk.core.business(), "ana").decode()
    assert feed.count("DTSTART:20270114T230000Z") == 1 and "2 of 4" in feed and "0 of 4" in feed


def test_a_studio_gives_its_timetable_in_the_first_run(make_desk, tmp_path):
    desk = make_desk(NOT_SET_UP)
    browser = TestClient(create_app(desk.settings, core=desk.core), base_url="https://testserver")
    form_on(browser, first_link(desk.database)).send(name="sam", password=PASSWORD)

    def step(name, /, **typed):
        return form_on(browser, f"/setup/{name}").send(**typed)

    step("start", kind="studio")
    step("details", **{"name": "Ours", "timezone": "America/New_York", "hours.tuesday": "9am-8pm"})
    step("services", **{"services.0.use": "on", "services.2.use": "on"})
    assert step("staff", staff="Ana\nBen").url.path == "/setup/classes"
    session = {f"services.0.sessions.0.{key}": value for key, value in (("days", "tuesday"), ("staff", "ben"))}
    session["services.0.seats"] = "9"
    assert "does not fit" in words(step("classes", **session, **{"services.0.sessions.0.at": "8pm"}))
    step("classes", **session, **{"services.0.sessions.0.at": "6pm"})
    step("answers"), step("alerts")
    assert "Tuesday at 6pm, with Ben" in words(browser.get("/setup/approve"))
    step("approve")
    assert [(each.seats, len(each.sessions)) for each in desk.core.business().services] == [(9, 1), (None, 0)]


def test_somebody_who_waits_online_in_spanish_is_offered_the_seat_in_spanish(make_desk):
    desk = make_desk(studio(seats=1, online_booking={"enabled": True}, languages=["en", "es"]))
    booking, visitor = seated(desk), TestClient(create_app(desk.settings, core=desk.core))
    query = {"service": "vinyasa", "start": at(THURSDAY).isoformat(), "wait": "yes", "lang": "es"}
    asked = form_on(visitor, f"/book/details?{urlencode(query)}").send(name="Ana Ruiz", phone=CALLER)
    done = form_on(visitor, asked, button="Entrar en la lista de espera").send(code=desk.rows(OnlineAttempt)[0].code)
    assert "Está en la lista de espera" in words(done)
    desk.run(cancel_booking, CancelBooking(booking_id=booking.id))
    desk.texts()
    assert "Responda" in desk.handset.texts[-1][1]
