from urllib.parse import parse_qs, urlsplit

import httpx
import pytest

from calendar_core.tables import Block
from receptionist.jobs.calendars.sync_worker import CalendarSyncWorker
from receptionist.store.outside_calendars import stored_grants
from tests.support.calendars.google import CLIENT, Google, as_json
from tests.support.desk import at
from tests.web.forms import form_on

SCOPE = "https://www.googleapis.com/auth/calendar"


@pytest.fixture
def google():
    with Google() as server:
        server.redirect_uris.add("https://testserver/calendars/google/back")
        server.add("Dentist", at("01-19 15:00"), at("01-19 16:00"))
        yield server


@pytest.fixture
def desk(make_desk, google):
    return make_desk(**google.client_settings, public_url=None)


def way_back(client, start="/calendars/google/start"):
    there = client.get(start, follow_redirects=False).headers["Location"]
    return httpx.get(there, trust_env=False, verify=False).headers["Location"]  # noqa: S501 - plain HTTP


def connect(client, google, start="/calendars/google/start", **typed):
    choice = client.get(way_back(client, start))
    return form_on(client, choice).send(calendar_id=google.calendar_id, staff="maria", **typed)


def catch_up(desk):
    desk.clock.advance(seconds=desk.settings.calendar_refresh_seconds)
    CalendarSyncWorker(desk.database, desk.core.business, desk.settings).drain()


def test_staff_sign_in_and_pick_one_of_their_own_calendars(desk, google, employee):
    choice = employee.get(way_back(employee)).text
    assert choice.index("Maria") < choice.index("Work &lt;b&gt;") and "Holidays" not in choice
    assert "Connected." in connect(employee, google, show_names="on").text
    assert [block.start_at for block in desk.rows(Block)] == [at("01-19 15:00")]
    desk.book("01-19 10:00")
    catch_up(desk)
    assert sorted(title for title, *_ in google.events()) == ["Dentist", "Haircut"]  # only an owner may add names
    assert all(
        scopes == {f"{SCOPE}.events.owned", f"{SCOPE}.calendarlist.readonly"} for scopes in google.grants.values()
    )
    (grant,) = stored_grants(desk.database).values()
    assert grant not in str(desk.core.business().as_document()) + employee.get("/calendars").text


def test_an_account_without_calendars_is_told_so_and_offered_another_sign_in(google, owner, monkeypatch):
    monkeypatch.setattr(google, "_calendar_list", lambda _query: as_json({"items": []}))
    page = owner.get(way_back(owner)).text
    assert "no calendar of its own" in page and "Use another account" in page and "Whose calendar" not in page


def test_only_reading_asks_for_no_right_to_write(desk, google, owner):
    assert "Not copied in" in connect(owner, google, "/calendars/google/start?only_read=true").text
    assert list(google.grants.values()) == [{f"{SCOPE}.events.owned.readonly", f"{SCOPE}.calendarlist.readonly"}]


def test_a_revoked_grant_keeps_the_busy_times_and_is_renewed_in_one_step(desk, google, employee):
    connect(employee, google)
    google.revoke()
    desk.book("01-19 10:00")
    catch_up(desk)
    (calendar_id,) = desk.core.business().outside_calendars
    again = f"/calendars/google/start?again={calendar_id}"
    page = employee.get("/calendars").text
    assert page.count("expired or was revoked") == 1 and "Bookings are not being copied." in page
    assert again in page and len(desk.rows(Block)) == 1
    google.role = None
    assert "does not own" in employee.get(way_back(employee, again)).text
    google.role = "writer"
    assert "Signed in again." in employee.get(way_back(employee, again)).text
    catch_up(desk)
    assert len(google.events()) == 2 and "Up to date" in employee.get("/calendars").text


def test_removing_the_calendar_forgets_the_grant(desk, google, owner):
    form_on(owner, connect(owner, google), button="Remove").send()
    catch_up(desk)
    assert stored_grants(desk.database) == {}


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [("is_denied", True, "gave no access"), ("withheld", {f"{SCOPE}.events.owned"}, "both")],
)
def test_a_refusal_on_googles_page_is_explained(desk, google, owner, name, value, advice):
    setattr(google, name, value)
    answer = owner.get(way_back(owner))
    assert answer.status_code == 422 and advice in answer.text and not desk.core.business().outside_calendars


def test_a_sign_in_counts_only_for_the_login_that_began_it(google, owner, employee):
    back = way_back(owner)
    way_back(employee)
    assert "not started here" in employee.get(back).text
    assert "Work" in owner.get(back).text
    employee.cookies.clear()
    employee.sign_in("employee").cookies.set("google_sign_in", owner.cookies["google_sign_in"])
    assert "not started here" in employee.get("/calendars/google/choose").text


def test_the_secret_stays_on_the_server(owner):
    there = owner.get("/calendars/google/start", follow_redirects=False).headers["Location"]
    assert CLIENT["client_secret"] not in str(parse_qs(urlsplit(there).query))


class TestWithoutAClient:
    @pytest.fixture
    def desk(self, make_desk):
        return make_desk(public_url="https://desk.example.com")

    def test_the_owner_is_shown_what_to_register(self, owner, employee):
        assert "https://desk.example.com/calendars/google/back" in owner.get("/calendars/google/start").text
        assert "An owner has to set this up" in employee.get("/calendars/google").text
