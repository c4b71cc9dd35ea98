import threading
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient

from calendar_core.tables import Block
from receptionist.app import create_app
from receptionist.data_transfer.feeds import staff_feed
from receptionist.jobs.calendars.refreshing import Refresh, refresh_now
from receptionist.outside_calendars.interface import OutsideEvent
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import EventRecord
from receptionist.tools.bookings import CancelBooking, RescheduleBooking, cancel_booking, reschedule_booking
from receptionist.tools.business import SaveBusiness, save_business
from tests.support.calendars.linked import mirrors_in, salon_with
from tests.support.calendars.loopback import LoopbackServer
from tests.support.desk import CALLER, at

HOUR = timedelta(hours=1)


class Feed(LoopbackServer):
    body = b""

    def answer(self, request):
        return 200, {"Content-Type": "text/calendar"}, self.body


def read(desk, events, index=0):
    """A refresh that finds these events."""
    business = desk.core.business()
    refresh = Refresh(desk.database, business, desk.settings, list(business.outside_calendars)[index], "test")
    refresh.run(events if callable(events) else lambda window: events, even_if_not_due=True)


def change_to(desk, business):
    desk.run(save_business, SaveBusiness(document=business.as_document(), based_on=desk.core.business().version))


def test_a_caller_is_not_offered_a_busy_time_and_an_unchanged_read_writes_nothing(server, link, database_url):
    server.add("Dentist", at("01-19 15:00"), at("01-19 16:00"))
    server.add("Next year", at("01-19 15:00") + timedelta(days=420), at("01-19 16:00") + timedelta(days=420))
    desk = link(server, url=database_url)
    desk.sync()
    assert desk.call().say("A haircut with Maria on Tuesday at three").asked not in ("name", "confirm")
    assert b"VEVENT" not in staff_feed(desk.database, desk.core.business(), "maria")

    def stored():
        return {block.id for block in desk.rows(Block)}, len(desk.rows(EventRecord)), len(desk.rows(OutboxRow))

    before = stored()
    desk.refresh()
    assert stored() == before and len(before[0]) == desk.states()[0].busy_count == 2


def test_a_failed_read_keeps_the_last_copy_and_staff_hear_once_when_it_is_stale(server, link):
    server.add("Dentist", at("01-19 15:00"), at("01-19 16:00"))
    desk = link(server)
    desk.sync()
    server.intercept = lambda request: (503, {}, b"")
    desk.refresh()
    assert desk.inbox() == [] and desk.states()[0].last_error
    desk.clock.advance(minutes=15)
    desk.refresh()
    desk.refresh()
    assert [item.kind for item in desk.inbox()] == ["calendar_stale"]
    assert desk.states()[0].is_stale and len(desk.rows(Block)) == 1
    server.intercept = lambda request: None
    state = refresh_now(desk.database, desk.core.business(), desk.settings, desk.states()[0].id)
    assert (state.is_stale, state.last_error, desk.open_items()) == (False, None, [])


def test_a_calendar_that_was_never_read_is_reported_until_it_is_removed(server, link):
    desk = link(server, salon_with(maria=[server.config | {"secret": "CALENDAR_UNSET"}]))
    desk.book("01-19 15:00")
    desk.sync()
    assert any("never been read" in item.text and "CALENDAR_UNSET" in item.text for item in desk.open_items())
    change_to(desk, salon_with())
    desk.sync()
    assert desk.open_items() == desk.rows(OutboxRow, OutboxRow.kind == "mirror") == []


def test_removing_a_calendar_frees_its_times_and_leaves_its_events(server, link, database_url):
    desk = link(server, url=database_url)
    desk.book("01-19 15:00")
    server.add("Dentist", at("01-19 15:00"), at("01-19 16:00"))
    desk.sync()
    assert len(desk.rows(Block)) == len(desk.open_items()) == 1
    change_to(desk, salon_with())
    desk.sync()
    assert (desk.rows(Block), desk.open_items(), len(server.events())) == ([], [], 2)


def test_only_one_process_reads_a_calendar_at_a_time(server, link, database_url):
    first, second = link(server, url=database_url), link(server, url=database_url)

    def while_the_second_tries(window):
        second.sync()
        return []

    read(first, while_the_second_tries)
    second.sync()
    assert server.requests == []
    second.refresh()
    assert server.requests


def test_a_slow_read_does_not_replace_a_newer_one(server, link):
    desk = link(server)
    server.add("Dentist", at("01-19 15:00"), at("01-19 16:00"))

    def overtaken(window):
        refresh_now(desk.database, desk.core.business(), desk.settings, desk.states()[0].id)
        return []

    read(desk, overtaken)
    assert len(desk.rows(Block)) == 1


def test_an_event_on_a_booking_is_reported_once_however_many_calendars_show_it(server, link):
    feed = {"kind": "ics", "url": f"{server.url}/feed.ics"}
    desk = link(server, salon_with(maria=[server.config, feed]))
    booking = desk.book("01-19 15:00")
    events = [OutsideEvent(at("01-19 14:30"), at("01-19 15:15")), OutsideEvent(booking.end_at, booking.end_at + HOUR)]
    for index in (0, 1, 0):
        read(desk, events, index)
    assert [(item.kind, item.booking_id) for item in desk.inbox()] == [("calendar_collision", booking.id)]
    assert desk.bookings()[0].revision == booking.revision
    read(desk, [], 0)
    assert desk.open_items()
    read(desk, [], 1)
    assert not desk.open_items()


@pytest.mark.parametrize("index", [0, 1], ids=["a read that raced the write", "a feed that lags"])
def test_an_earlier_version_of_our_mirror_is_neither_busy_nor_an_edit(server, link, index):
    desk = link(server, salon_with(maria=[server.config, {"kind": "ics", "url": f"{server.url}/feed.ics"}]))
    read(desk, [], 1)
    booking = desk.book("01-19 15:00")
    desk.sync()
    start, end, _, mirror_id = mirrors_in(server)[0]
    desk.run(reschedule_booking, RescheduleBooking(booking_id=booking.id, start=at("01-20 11:00")))
    desk.sync()
    read(desk, [OutsideEvent(start, end, mirror_id)], index)
    desk.sync()
    desk.run(cancel_booking, CancelBooking(booking_id=booking.id))
    desk.sync()
    read(desk, [OutsideEvent(start, end, mirror_id)], index)
    desk.sync()
    assert desk.rows(Block) == desk.inbox() == []


def test_our_staff_feed_is_not_busy_when_it_comes_back(server, stack, link):
    feed = stack.enter_context(Feed())
    desk = link(server, salon_with(maria=[{"kind": "ics", "url": feed.url}]))
    desk.book("01-19 15:00")
    feed.body = staff_feed(desk.database, desk.core.business(), "maria")
    desk.sync()
    assert desk.states()[0].last_good_read
    assert desk.rows(Block) == desk.inbox() == []


def test_a_hanging_calendar_holds_up_neither_texts_nor_shutdown(server, link):
    asked, released = threading.Event(), threading.Event()

    def hang(request):
        asked.set()
        released.wait(30)

    server.intercept = hang
    desk = link(server)
    with TestClient(create_app(desk.settings, core=desk.core)):
        assert asked.wait(20)  # at start-up, on a clock that stands still
        desk.core.worker.stop()
        for day in (19, 20, 21, 22):
            desk.book(f"01-{day} 15:00", phone=CALLER)
        while desk.core.worker.run_one():
            pass
        assert len(desk.handset.texts) == 4
    assert desk.states()[0].last_error is None  # the read has not even timed out yet
    hanging = [thread for thread in threading.enumerate() if thread.name == "calendar"]
    released.set()
    for thread in hanging:
        thread.join()
    assert hanging
