import logging
import re

import lxml.html
import pytest

from calendar_core.tables import Block
from receptionist.jobs.calendars.sync_worker import CalendarSyncWorker
from receptionist.outside_calendars.interface import mirror_id_in
from receptionist.web.pages.outside_calendar_forms import FORMS
from tests.support.calendars.published import SECRET_PATH, PublishedFeed
from tests.support.calendars.webcalendar import WebCalendar
from tests.support.desk import at
from tests.web.forms import form_on

TUESDAY = "/calendar?day=2027-01-19"


@pytest.fixture
def desk(make_desk, request):
    return make_desk(allow_private_urls=getattr(request, "param", True))


@pytest.fixture
def feed():
    with PublishedFeed((at("01-19 15:00"), at("01-19 16:00")), (at("01-19 21:00"), at("01-19 22:00"))) as server:
        yield server


def connect(owner, config, **changes):
    return owner.post(f"/calendars/new/{config['kind']}", data={"staff": "maria"} | config | changes)


@pytest.fixture
def connected(desk, owner, feed):
    assert "Connected." in connect(owner, feed.config).text
    (calendar_id,) = desk.core.business().outside_calendars
    return calendar_id


def catch_up(desk):
    CalendarSyncWorker(desk.database, desk.core.business, desk.settings).drain()


def test_busy_times_are_shown_without_their_titles_and_cannot_be_changed(desk, owner, api, connected):
    day, week = owner.get(TUESDAY).text, owner.get(f"{TUESDAY}&view=week").text
    assert day.count('class="event is-outside"') == 1  # the evening does not stretch the grid
    assert week.count('class="event is-outside"') == 1
    assert not re.search("Dentist|is-block|may be missing", day + week)
    listed = api.get("/api/blocks?from=2027-01-19&to=2027-01-19").json()["blocks"]
    assert [each["source"] for each in listed] == [connected] * 2
    path = f"/blocks/{listed[0]['id']}"
    moved = owner.post(f"{path}/move", data={"day": "2027-01-20", "time": "10:00", "end": "11:00"})
    for refused in (owner.get(path), moved, owner.post(f"{path}/remove"), api.delete(f"/api{path}")):
        assert refused.status_code >= 400
        assert "outside calendar" in refused.text
    assert sorted(each.start_at for each in desk.rows(Block)) == [at("01-19 15:00"), at("01-19 21:00")]


def test_neither_a_caller_nor_the_api_gets_a_busy_time_and_the_assistant_names_it(desk, api, connected):
    reply = desk.call().say("I'd like a haircut with Maria on Tuesday at three")
    assert reply.asked == "offer_alternative"
    assert "calendar" not in reply.text
    booking = {"service": "haircut", "staff": "maria", "start": at("01-19 15:00").isoformat()}
    assert api.post("/api/bookings", json=booking | {"customer": {"name": "Pat Lee"}}).json()["error"] == "blocked"

    def ask(text):
        return api.post("/api/schedule", json={"text": text}).json()

    assert "Busy in an outside calendar for Maria" in ask("what's on Tuesday?")["reply"]
    assert "busy time in an outside calendar" in ask("block Tuesday 2pm to 4pm for Maria")["reply"]
    assert ask("remove Maria's block on Tuesday at 3pm")["proposal"] is None


def test_a_failing_calendar_keeps_its_busy_times_and_warns_until_it_is_read(desk, owner, employee, feed, connected):
    feed.status = 404
    assert "Last read failed" in owner.post(f"/calendars/{connected}/read").text
    mark = employee.get("/live").text
    desk.clock.advance(hours=2)
    assert employee.get("/live").text != mark
    catch_up(desk)
    day = employee.get(TUESDAY).text
    assert "was last read 2 hours ago" in day
    assert "is-outside" in day
    assert "was last read" not in employee.get(f"{TUESDAY}&staff=james").text
    assert "Out of date" in employee.get("/calendars").text
    assert "Outside calendar out of date" in employee.get("/inbox").text
    feed.status = 200
    assert "Up to date" in owner.post(f"/calendars/{connected}/read").text
    assert "was last read" not in employee.get(TUESDAY).text


def test_a_feeds_address_is_on_no_page_and_in_no_log(desk, owner, employee, feed, caplog):
    caplog.set_level(logging.DEBUG)
    pages = [connect(owner, feed.config)]
    feed.status = 500
    desk.clock.advance(hours=1)
    catch_up(desk)
    pages += [user.get(path) for user in (owner, employee) for path in ("/calendars", "/inbox", TUESDAY)]
    assert "could not be read" in caplog.text
    assert SECRET_PATH.split("/")[1] not in caplog.text + "".join(page.text for page in pages)


def test_only_an_owner_connects_reads_or_removes(desk, employee, feed, connected):
    feed.requests.clear()
    assert "Read now" not in employee.get("/calendars").text
    tries = [employee.post(f"/calendars/{connected}/{action}") for action in ("read", "remove")]
    tries += [employee.get("/calendars/new/ics"), connect(employee, feed.config, staff="james")]
    assert [each.status_code for each in tries] == [403] * 4
    assert (feed.requests, list(desk.core.business().outside_calendars)) == ([], [connected])


@pytest.mark.parametrize("desk", [False], indirect=True)
def test_a_private_address_is_refused_with_the_cure_and_never_asked(desk, owner, feed):
    for url in (feed.config["url"], feed.config["url"].replace("http:", "https:")):
        refused = connect(owner, feed.config, url=url)
        assert refused.status_code == 422
        assert "RECEPTIONIST_ALLOW_PRIVATE_URLS" in refused.text
    assert (feed.requests, desk.core.business().outside_calendars) == ([], {})


def test_a_mistake_is_explained_and_nothing_is_saved(desk, owner, feed, connected):
    caldav = {"kind": "caldav", "url": feed.url, "username": "maria"}
    for config, explanation in [
        (feed.config | {"url": "my calendar"}, "Link: must be a whole address"),
        (feed.config | {"url": f"{feed.url}/other.ics"}, "404"),
        (feed.config | {"staff": "nobody"}, "Choose whose"),
        (feed.config, "This calendar is connected already"),
        (caldav | {"secret": "hunter2"}, "Name of the secret: must be the name of a variable"),
        (caldav | {"secret": "CALENDAR_UNSET"}, "CALENDAR_UNSET is not set"),
    ]:
        refused = connect(owner, config)
        assert refused.status_code == 422
        assert explanation in refused.text
        assert f'value="{config["url"]}"' in refused.text
    assert list(desk.core.business().outside_calendars) == [connected]


def test_a_calendar_outlasts_an_edit_of_its_staff_member_and_frees_its_times_when_removed(desk, owner, connected):
    assert "Saved." in form_on(owner, "/settings/staff/id-maria").send(name="Mia").text
    assert desk.core.business().outside_calendars[connected][0].name == "Mia"
    assert "No calendar is connected" in owner.post(f"/calendars/{connected}/remove").text
    catch_up(desk)
    assert desk.rows(Block) == []
    assert owner.post(f"/calendars/{connected}/remove").status_code == 404


def test_staff_can_put_back_a_copy_that_was_deleted_outside(desk, owner, employee, monkeypatch):
    with WebCalendar() as server:
        monkeypatch.setenv(server.secret, server.token)
        desk.book("01-19 15:00")
        connect(owner, server.config, mirror="on")
        catch_up(desk)
        (copy,) = server.events()
        server.remove(mirror_id_in(copy[3]))
        desk.clock.advance(minutes=5)
        catch_up(desk)
        assert "1 changed there" in employee.get("/calendars").text
        button = re.search(r'action="(/inbox/\w+/restore)"', employee.get("/inbox").text)[1]
        assert "Nothing needs you" in employee.post(button).text
        catch_up(desk)
        assert server.events() == [copy]
        assert employee.post(button).status_code == 409


def test_staff_say_which_private_events_do_not_repeat(desk, owner, employee, monkeypatch):
    def blocked_a_week_later():
        return sorted(
            each.start_at for each in desk.rows(Block) if at("01-26 00:00") < each.start_at < at("01-27 00:00")
        )

    def open_items():
        return [item.kind for item in desk.inbox() if item.done_at is None]

    with WebCalendar() as server:
        monkeypatch.setenv(server.secret, server.token)
        for hour in (10, 12, 14):
            server.add("Therapy", at(f"01-19 {hour}:00"), at(f"01-19 {hour}:30"), access="R")
        desk.book("01-26 10:00")
        page = connect(owner, server.config, assume_repeats="on").text
        assert "does not tell whether a private event repeats" in page and "Therapy" not in page
        assert len(blocked_a_week_later()) == 3 and open_items() == ["calendar_doubt"]

        form_on(employee, "/calendars", button="It does not repeat").send(press="It does not repeat")
        assert blocked_a_week_later() == [at("01-26 10:00"), at("01-26 12:00")]
        form_on(employee, "/calendars", button="None of these repeats").send(press="None of these repeats")
        desk.clock.advance(minutes=5)
        catch_up(desk)
        assert blocked_a_week_later() == [] and len(desk.rows(Block)) == 3 and open_items() == []


@pytest.mark.parametrize("kind", FORMS)
def test_an_empty_form_names_its_fields_as_it_labels_them(owner, kind):
    refused = lxml.html.fromstring(form_on(owner, f"/calendars/new/{kind}").send().text)
    asked = [f"{entry.label}: fill this in" for entry in FORMS[kind].entries if entry.required]
    assert refused.xpath("//*[@role='alert']/p/text()") == ["Not connected.", *asked]


def test_a_calendar_is_changed_in_place_and_only_to_one_that_can_be_read(desk, owner, feed, connected):
    assert f'href="/calendars/{connected}/change"' in owner.get("/calendars").text
    form = form_on(owner, f"/calendars/{connected}/change")
    assert form.fields["url"] == feed.config["url"]
    assert "Not changed." in form.send(url=feed.config["url"].replace(SECRET_PATH, "/gone")).text
    assert list(desk.core.business().outside_calendars) == [connected]
    with PublishedFeed((at("01-19 10:00"), at("01-19 11:00"))) as moved:
        assert "Connected." in form_on(owner, f"/calendars/{connected}/change").send(url=moved.config["url"]).text
        catch_up(desk)
        assert [each.url for _, each in desk.core.business().outside_calendars.values()] == [moved.config["url"]]
    assert [block.start_at for block in desk.rows(Block)] == [at("01-19 10:00")]
