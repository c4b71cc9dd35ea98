import pytest

from receptionist.tools import waitlist
from tests.web.conftest import Browserless
from tests.web.test_customer_page import address


@pytest.mark.parametrize(
    ("path", "status"), [("/nowhere", 404), ("/calls?offset=x", 422), ("/texts?view=x", 422), ("/customers/a%20b", 422)]
)
def test_a_wrong_address_gets_a_page_with_the_tabs(owner, path, status):
    answer = owner.get(path)
    assert answer.status_code == status and 'id="problem"' in answer.text and 'aria-label="Main"' in answer.text


def test_a_last_slash_and_a_reloaded_form_lead_to_the_page(desk, owner, visitor):
    booking = desk.book("01-19 15:00")
    link = address(desk, booking)
    assert owner.get("/inbox/?done=true").url == "https://testserver/inbox?done=true"
    assert owner.get(f"/bookings/{booking.id}/notes").url.path == f"/bookings/{booking.id}"
    assert owner.get("/waitlist/1/remove").url.path == "/waitlist"
    assert owner.get("/logout").url.path == "/"
    assert visitor.get(f"{link}/").url.path == visitor.get(f"{link}/details").url.path == link
    assert visitor.get("https://testserver//elsewhere.example/", follow_redirects=False).status_code == 404


def test_a_customer_is_not_sent_to_the_staff_calendar(visitor):
    answer = visitor.get("/b/abc/def")
    assert answer.status_code == 404 and "<h1>" in answer.text and 'href="/"' not in answer.text


def test_programs_still_get_json(visitor):
    assert visitor.get("/api/bookings/").json()["error"] == "not_found"
    assert visitor.post("/twilio/voice/", follow_redirects=False).json() == {"detail": "Not Found"}


def test_too_much_typing_and_a_crash_get_pages(app, owner, monkeypatch):
    too_much = owner.post("/waitlist", data={"name": "a" * 70_000})
    assert too_much.status_code == 413 and 'id="problem"' in too_much.text
    monkeypatch.setattr(waitlist, "waiting", lambda *_: 1 / 0)
    browser = Browserless(app, base_url="https://testserver", raise_server_exceptions=False).sign_in("owner")
    crashed = browser.get("/waitlist")
    assert crashed.status_code == 500 and "on our side" in crashed.text
