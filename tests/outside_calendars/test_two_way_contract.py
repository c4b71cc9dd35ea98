"""The rules that CalDAV, Google and WebCalendar all keep."""

from dataclasses import replace
from datetime import date

import httpx
import pytest

from calendar_core.rules import Period
from receptionist.outside_calendars.interface import CalendarError, OutsideEvent, Target, marker
from tests.support.calendars.connected import HAIRCUT, HOUR, MARCH, MOVED, at, busy, connected
from tests.support.calendars.google import Google
from tests.support.calendars.loopback import LoopbackServer
from tests.support.calendars.radicale import Radicale
from tests.support.calendars.real_webcalendar import RealWebCalendar
from tests.support.calendars.webcalendar import WebCalendar


@pytest.fixture(params=[Radicale, Google, WebCalendar, RealWebCalendar])
def server(request):
    with request.param() as server:
        yield server


@pytest.fixture
def calendar(server):
    with connected(server) as calendar:
        yield calendar


def test_a_mirror_is_made_moved_and_deleted(server, calendar):
    assert isinstance(calendar, Target)
    assert calendar.find(HAIRCUT.id) is None and calendar.events(MARCH) == []
    calendar.create(HAIRCUT)
    assert server.events() == [(HAIRCUT.title, HAIRCUT.start, HAIRCUT.end, marker(HAIRCUT.id))]
    assert calendar.find(HAIRCUT.id).mirror == HAIRCUT

    calendar.update(calendar.find(HAIRCUT.id), MOVED)
    assert server.events() == [(MOVED.title, MOVED.start, MOVED.end, marker(HAIRCUT.id))]

    with connected(server) as restarted:
        stored = restarted.find(HAIRCUT.id)
        assert stored.mirror == MOVED
        restarted.delete(stored)
        restarted.delete(stored)
    assert server.events() == [] and calendar.find(HAIRCUT.id) is None


def test_a_second_create_neither_copies_nor_overwrites(server, calendar):
    calendar.create(HAIRCUT)
    with pytest.raises(CalendarError, match="already"):
        calendar.create(MOVED)
    assert [event[:3] for event in server.events()] == [(HAIRCUT.title, HAIRCUT.start, HAIRCUT.end)]


def test_a_booking_can_leave_a_calendar_and_come_back(server, calendar):
    calendar.create(HAIRCUT)
    calendar.delete(calendar.find(HAIRCUT.id))
    calendar.create(MOVED)
    assert server.events() == [(MOVED.title, MOVED.start, MOVED.end, marker(HAIRCUT.id))]


def test_an_outside_edit_is_neither_overwritten_nor_deleted(server, calendar):
    calendar.create(HAIRCUT)
    stale = calendar.find(HAIRCUT.id)
    server.edit(HAIRCUT.id, at(20, 9), at(20, 10))
    for write in (lambda: calendar.update(stale, MOVED), lambda: calendar.delete(stale)):
        with pytest.raises(CalendarError, match="changed") as caught:
            write()
        assert not caught.value.lasting
    assert calendar.find(HAIRCUT.id).mirror == replace(HAIRCUT, start=at(20, 9), end=at(20, 10))


def test_an_update_does_not_undo_an_outside_deletion(server, calendar):
    calendar.create(HAIRCUT)
    stale = calendar.find(HAIRCUT.id)
    server.remove(HAIRCUT.id)
    with pytest.raises(CalendarError):
        calendar.update(stale, MOVED)
    assert server.events() == []


def test_an_update_keeps_notes_and_restores_a_time_of_day(server, calendar):
    calendar.create(HAIRCUT)
    server.annotate(HAIRCUT.id, "Bring the photo")
    server.edit(HAIRCUT.id, date(2027, 3, 14), date(2027, 3, 15))
    stored = calendar.find(HAIRCUT.id)
    assert (stored.mirror.start, stored.mirror.end) == (at(14, 0), at(15, 0))
    calendar.update(stored, MOVED)
    assert server.events() == [(MOVED.title, MOVED.start, MOVED.end, f"Bring the photo\n{marker(HAIRCUT.id)}")]


def test_our_mirrors_are_told_from_other_events(server, calendar):
    calendar.create(HAIRCUT)
    server.add(HAIRCUT.title, HAIRCUT.start, HAIRCUT.end)
    found = sorted(calendar.events(MARCH), key=lambda event: event.mirror_id or "")
    assert found == [OutsideEvent(HAIRCUT.start, HAIRCUT.end), OutsideEvent(HAIRCUT.start, HAIRCUT.end, HAIRCUT.id)]


def test_exactly_what_overlaps_the_period_is_read(server, calendar):
    server.add("Holiday", at(10, 9, month=2), at(2, 9))
    server.add("Ends as it begins", MARCH.start - HOUR, MARCH.start)
    server.add("Begins as it ends", MARCH.end, MARCH.end + HOUR)
    server.add("The clocks change", date(2027, 3, 14), date(2027, 3, 15))
    assert busy(calendar) == [(at(10, 9, month=2), at(2, 9)), (at(14, 0), at(15, 0))]
    for edge in (at(14, 0), at(14, 23)):
        assert busy(calendar, Period(edge, edge + HOUR)) == [(at(14, 0), at(15, 0))]


class Spoiler(LoopbackServer):
    """Passes requests on, and spoils the answer to the nth."""

    def __init__(self, server, client):
        super().__init__()
        self.server, self.client, self.nth, self.spoil = server, client, 0, None

    def answer(self, request):
        headers = {name: value for name, value in request.headers.items() if name != "Host"}
        url = self.server.url + request.path
        real = self.client.request(request.method, url, params=request.query, headers=headers, content=request.body)
        self.nth -= 1
        status, body = self.spoil(real) if self.nth == 0 else (real.status_code, real.content)
        return status, {"Content-Type": real.headers.get("Content-Type", "text/plain")}, body


SPOILED = [
    lambda real: (real.status_code, real.content[: len(real.content) // 2]),
    lambda real: (real.status_code, b""),
    lambda real: (real.status_code, b"{}"),
    lambda real: (real.status_code, b"[]"),
    lambda real: (real.status_code, b"\xff\x00\xfe"),
    lambda real: (real.status_code, b"<html><body>Please log in</body></html>"),
    lambda real: (404, b"<html>Not Found</html>"),
]


def test_no_spoiled_answer_reads_as_missing_or_free(server, calendar):
    calendar.create(HAIRCUT)
    # A feed that we look for ourselves may be closed, which is no failure: test_webcalendar.py has that.
    feed = f"/publish.php?user={server.login}" if server.config["kind"] == "webcalendar" else None
    with (
        httpx.Client(trust_env=False) as client,
        Spoiler(server, client) as proxy,
        connected(
            server, server.environment_at(proxy.url), **server.config_at(proxy.url), feed_url=feed and proxy.url + feed
        ) as behind,
    ):

        def spoil(nth, read):
            for way in SPOILED:
                proxy.nth, proxy.spoil = nth, way
                with pytest.raises(CalendarError):
                    read()

        spoil(1, lambda: behind.find(HAIRCUT.id))  # signing in, or finding the calendar
        assert behind.find(HAIRCUT.id).mirror == HAIRCUT
        for read in (lambda: behind.find(HAIRCUT.id), lambda: behind.events(MARCH)):
            proxy.requests.clear()
            assert read()
            for nth in range(len(proxy.requests)):
                spoil(nth + 1, read)
