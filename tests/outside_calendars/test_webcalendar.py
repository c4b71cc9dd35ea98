import json
import re
from datetime import date

import pytest

from receptionist.outside_calendars.interface import CalendarError, marker
from tests.support.calendars.connected import HAIRCUT, MARCH, MOVED, at, busy, connected
from tests.support.calendars.real_webcalendar import RealWebCalendar
from tests.support.calendars.webcalendar import WebCalendar
from tests.support.calendars.webcalendar_kinds import BLOCKS_MORE, ZONES, compare


@pytest.fixture
def server():
    with WebCalendar() as server:
        yield server


@pytest.fixture
def calendar(server):
    with connected(server) as calendar:
        yield calendar


@pytest.fixture(params=[WebCalendar, RealWebCalendar])
def either(request):
    with request.param() as server:
        yield server


def read(server, **config):
    with connected(server, **config) as calendar:
        return busy(calendar), {event.doubt for event in calendar.events(MARCH) if event.doubt}


def weekly(hour, days=(2, 9, 16, 23, 30)):
    return [(at(day, hour), at(day, hour + 1)) for day in days]


@pytest.mark.parametrize(("hour", "rule"), [(9, "FREQ=WEEKLY"), (21, "FREQ=WEEKLY;BYDAY=TU"), (19, "FREQ=WEEKLY")])
def test_a_series_keeps_its_local_day_and_hour(either, hour, rule):
    either.add("Class", at(2, hour), at(2, hour + 1), rrule=rule)
    assert read(either) == (weekly(hour), set())


def test_an_all_day_event_leaves_the_evening_before_free(either):
    either.add("Away", date(2027, 3, 2), date(2027, 3, 3))
    assert read(either) == ([(at(2, 0), at(3, 0))], set())


def test_a_calendar_without_events_is_free(either):
    assert read(either) == ([], set())


def test_a_private_event_is_taken_to_be_weekly_until_the_feed_shows_it(either):
    either.add("Therapy", at(2, 9), at(2, 10), rrule="FREQ=WEEKLY;COUNT=2", access="R")
    times, doubts = read(either)
    (guess,) = [doubt.text for doubt in doubts if doubt.is_guess]
    assert times == weekly(9) and "2 March 2027" in guess and "Therapy" not in guess
    times, (doubt,) = read(either, assume_repeats=False)
    assert times == weekly(9, [2]) and not doubt.is_guess
    either.prefer(USER_REMOTE_ACCESS="2")
    assert read(either) == (weekly(9, [2, 9]), set())


def test_a_closed_feed_hides_every_repeat_and_says_so(either):
    either.add("Class", at(2, 9), at(2, 10), rrule="FREQ=WEEKLY")
    either.prefer(USER_PUBLISH_ENABLED="N")
    times, doubts = read(either)
    assert times == weekly(9) and any("Allow remote subscriptions" in doubt.text for doubt in doubts)
    with pytest.raises(CalendarError, match="feed_url"):
        read(either, feed_url=f"{either.url}/publish.php?user={either.login}")


@pytest.mark.parametrize("kind", [WebCalendar, RealWebCalendar])
def test_a_user_in_another_zone_is_noticed_and_can_be_named(kind):
    with kind(zone="Europe/London") as server:
        server.add("Class", at(2, 19), at(2, 20), rrule="FREQ=WEEKLY")
        assert ["time zone" in doubt.text for doubt in read(server)[1]] == [True]
        later = weekly(19, [2, 9]) + weekly(20, [16, 23]) + weekly(19, [30])  # London's clocks change on the 28th
        assert read(server, timezone="Europe/London") == (later, set())


def test_an_imported_series_is_matched_without_its_id(server):
    server.add("Class", at(2, 21), at(2, 22), rrule="FREQ=WEEKLY;BYDAY=TU")

    def with_its_own_uid(request):
        status, headers, body = server.answer(request)
        return status, headers, re.sub(rb"UID:.*", b"UID:abc@elsewhere", body)

    server.intercept = with_its_own_uid
    assert read(server) == (weekly(21), set())


def test_a_passing_fault_of_the_feed_fails_the_read_and_is_not_taken_for_a_closed_one(server, calendar):
    server.intercept = lambda request: request.method == "GET" and (200, {}, b"<html>Back in a minute</html>")
    with pytest.raises(CalendarError, match="feed cannot be read"):
        calendar.events(MARCH)


def test_the_feed_is_not_sent_the_token(server, calendar):
    calendar.events(MARCH)
    assert [request.headers["X-MCP-Token"] for request in server.requests if request.method == "GET"] == [None]


@pytest.mark.parametrize("zone", ZONES)
def test_our_busy_times_agree_with_the_real_day_page(zone):
    with RealWebCalendar(zone=zone) as server:
        differences = compare(server, date(2027, 3, 1), date(2027, 4, 12))
    assert {kind for kind, (missed, _) in differences.items() if missed} == set()
    assert {kind for kind, (_, extra) in differences.items() if extra} == BLOCKS_MORE


def test_an_event_that_inherits_a_mirrors_id_is_left_alone(server, calendar):
    calendar.create(HAIRCUT)
    stored = calendar.find(HAIRCUT.id)
    server.remove(HAIRCUT.id)
    assert server.add(HAIRCUT.title, HAIRCUT.start, HAIRCUT.end) == int(stored.address)
    calendar.delete(stored)
    with pytest.raises(CalendarError):
        calendar.update(stored, MOVED)
    assert server.events() == [(HAIRCUT.title, HAIRCUT.start, HAIRCUT.end, "")]


def test_the_twin_left_by_a_late_write_goes_with_the_next_change(server, calendar):
    calendar.create(HAIRCUT)
    server.add(HAIRCUT.title, HAIRCUT.start, HAIRCUT.end, description=marker(HAIRCUT.id))
    server.add("A copy made by staff", at(25, 9), at(25, 10), description=marker(HAIRCUT.id))
    calendar.update(calendar.find(HAIRCUT.id), MOVED)
    assert [event[0] for event in server.events()] == [MOVED.title, "A copy made by staff"]


def test_a_mirror_written_during_a_read_is_still_ours(server, calendar):
    def write_meanwhile(request):
        if b"get_availability" in request.body:
            server.add(HAIRCUT.title, HAIRCUT.start, HAIRCUT.end, description=marker(HAIRCUT.id))

    server.intercept = write_meanwhile
    assert [event.mirror_id for event in calendar.events(MARCH)] == [HAIRCUT.id]


def test_numbers_may_come_as_strings(server, calendar):
    def as_strings(request):
        status, headers, body = server.answer(request)
        return status, headers, json.dumps(json.loads(body, parse_int=str)).encode()

    server.intercept = as_strings
    calendar.create(HAIRCUT)
    assert calendar.find(HAIRCUT.id).mirror == HAIRCUT


def test_an_impossible_event_does_not_spoil_the_read(server):
    server.rows[server.add("Nonsense", at(1, 9), at(1, 10))].update(date=20270230, time=256100, duration=-5)
    server.add("Dentist", at(5, 9), at(5, 10))
    assert read(server)[0] == [(at(5, 9), at(5, 10))]


def test_the_rate_limit_asks_for_a_wait_and_is_not_an_empty_calendar(server, calendar):
    server.rate_limit = 1
    calendar.create(HAIRCUT)
    with pytest.raises(CalendarError, match="MCP_RATE_LIMIT") as caught:
        calendar.find(HAIRCUT.id)
    assert caught.value.wait_seconds and not caught.value.lasting


@pytest.mark.parametrize(
    ("switch", "value", "advice"),
    [("is_enabled", False, "MCP_SERVER_ENABLED"), ("may_write", False, "MCP_WRITE_ACCESS"), ("logins", {}, "token")],
)
def test_a_refusal_says_what_to_change(server, calendar, switch, value, advice):
    setattr(server, switch, value)
    with pytest.raises(CalendarError, match=advice) as caught:
        calendar.create(HAIRCUT)
    assert caught.value.lasting and server.events() == []
