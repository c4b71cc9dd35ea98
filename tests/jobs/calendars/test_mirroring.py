from dataclasses import replace

import pytest

from benchmarks.calendar_faults import run_chaos
from calendar_core.tables import Block
from receptionist.data_transfer.feeds import staff_feed
from receptionist.jobs.calendars.busy_times import busy_events, window_of
from receptionist.outside_calendars.interface import OutsideEvent, mirror_id_in
from receptionist.store.outbox import OutboxRow
from receptionist.tools.bookings import (
    BookAppointment,
    CancelBooking,
    RescheduleBooking,
    cancel_booking,
    reschedule_booking,
)
from receptionist.tools.classes import CancelSession, ChangeSession, cancel_session, change_session
from receptionist.tools.context import Actor, Refused
from receptionist.tools.customer_records import EditCustomer, OneCustomer, edit_customer, erase_customer
from receptionist.tools.house_calls import SetAddress, set_address
from receptionist.tools.outside_calendars import RestoreMirror, restore_mirror
from receptionist.tools.requests import DecideRequest, decide_request
from receptionist.tools.series import BookSeries, book_series
from tests.support.calendars.connected import connected
from tests.support.calendars.faults import FAULTS, FaultyProxy
from tests.support.calendars.linked import SERVERS, mirrors_in, salon_with
from tests.support.calendars.webcalendar import WebCalendar
from tests.support.desk import at, salon, studio
from tests.support.imports import imported, undone
from tests.support.trades import plumber


def starts(server):
    return [mirror[0] for mirror in mirrors_in(server)]


def titles(server):
    return [mirror[2] for mirror in mirrors_in(server)]


def move(desk, booking, when, *staff):
    assert desk.run(reschedule_booking, RescheduleBooking(booking_id=booking.id, start=at(when), staff=staff))[0]


def restore(desk, booking):
    assert desk.run(restore_mirror, RestoreMirror(booking_id=booking.id)) is None
    desk.sync()


@pytest.mark.parametrize("kind", SERVERS)
def test_a_mirror_follows_its_booking_through_outside_edits_and_a_restart(kind, stack, link):
    server = stack.enter_context(SERVERS[kind]())
    desk = link(server)
    booking = desk.book("01-19 15:00", phone="+12025550134")
    desk.sync()
    ((start, end, title, mirror_id),) = mirrors_in(server)
    assert (start, end, title) == (booking.start_at, booking.end_at, "Haircut")
    assert not any(secret in str(server.events()) for secret in ("Pat", "5550134", booking.reference, booking.id))

    move(desk, booking, "01-20 11:00")
    desk.database.close()
    desk = link(server)
    desk.refresh()
    assert (starts(server), desk.rows(Block), desk.inbox()) == ([at("01-20 11:00")], [], [])

    server.edit(mirror_id, at("01-21 14:00"), at("01-21 15:00"))
    desk.refresh()
    desk.refresh()
    assert [(item.kind, item.booking_id) for item in desk.inbox()] == [("mirror_changed", booking.id)]
    assert starts(server) == [block.start_at for block in desk.rows(Block)] == [at("01-21 14:00")]
    assert desk.bookings()[0].start_at == at("01-20 11:00")
    restore(desk, booking)
    assert (starts(server), desk.open_items()) == ([at("01-20 11:00")], [])

    server.remove(mirror_id)
    desk.refresh()
    assert "was deleted" in desk.open_items()[0].text
    assert (starts(server), desk.rows(Block), desk.states()[0].mirrors_in_dispute) == ([], [], 1)
    restore(desk, booking)
    assert starts(server) == [at("01-20 11:00")]

    desk.run(cancel_booking, CancelBooking(booking_id=booking.id))
    desk.sync()
    assert (server.events(), desk.open_items()) == ([], [])


def test_a_cancellation_leaves_an_edited_mirror_until_staff_say_otherwise(server, link, database_url):
    desk = link(server, url=database_url)
    booking = desk.book("01-19 15:00")
    desk.sync()
    mirror_id = mirrors_in(server)[0][3]
    server.change(mirror_id, summary="Bring the blue dye")
    desk.run(cancel_booking, CancelBooking(booking_id=booking.id))
    desk.sync()
    assert titles(server) == ["Bring the blue dye"]
    assert "is cancelled" in desk.open_items()[0].text
    assert desk.run(restore_mirror, RestoreMirror(booking_id=booking.id), Actor("link", "web")).reason == "not_allowed"

    server.change(mirror_id, summary="Lunch instead")  # staff agreed to lose only the version that they saw
    restore(desk, booking)
    assert (titles(server), len(desk.open_items())) == (["Lunch instead"], 1)
    restore(desk, booking)
    assert (titles(server), desk.open_items()) == ([], [])


def test_a_write_whose_reply_was_lost_is_no_outside_edit(stack, link):
    server = stack.enter_context(WebCalendar())
    desk = link(server)
    booking = desk.book("01-19 15:00")
    desk.sync()

    def lose_the_reply(request):
        if b"update_event" in request.body:
            server.answer(request)
            return 500, {}, b""

    server.intercept = lose_the_reply
    move(desk, booking, "01-20 11:00")
    desk.sync()
    assert (starts(server), desk.states()[0].mirrors_waiting) == ([at("01-20 11:00")], 1)
    server.intercept = lambda request: None
    move(desk, booking, "01-21 11:00")
    desk.refresh()
    assert (starts(server), desk.inbox(), desk.rows(Block)) == ([at("01-21 11:00")], [], [])


def test_a_mirror_goes_with_its_booking_to_a_colleague_and_back(server, stack, link):
    other = stack.enter_context(WebCalendar())
    link(other)  # for its secret
    desk = link(server, salon_with(maria=[server.config], james=[other.config]))
    booking = desk.book("01-19 15:00")
    desk.sync()
    move(desk, booking, "01-19 15:00", "james")
    desk.sync()
    assert (starts(server), starts(other)) == ([], [at("01-19 15:00")])
    move(desk, booking, "01-19 15:00", "maria")
    desk.sync()
    assert (starts(server), starts(other), desk.inbox()) == ([at("01-19 15:00")], [], [])


def test_a_new_calendar_gets_each_date_of_an_existing_series(server, link):
    before = link(server, salon())
    first = BookAppointment(service="haircut", staff="maria", start=at("03-09 15:00"), customer={"name": "Pat Lee"})
    before.run(book_series, BookSeries(first=first, rule="FREQ=WEEKLY;COUNT=2"))
    assert before.rows(OutboxRow, OutboxRow.kind == "mirror") == []
    link(server).sync()
    assert starts(server) == [at("03-09 15:00"), at("03-16 15:00")]  # the clocks change between them


def test_a_name_that_is_shown_is_corrected_and_erased_even_in_the_past(server, link):
    desk = link(server, salon_with(maria=[server.config | {"show_names": True}]))
    booking = desk.book("01-14 15:00")
    desk.sync()
    desk.run(edit_customer, EditCustomer(customer_id=booking.customer_id, name="Pat Leigh"))
    desk.sync()
    assert titles(server) == ["Haircut: Pat Leigh"]
    desk.clock.advance(days=30)
    desk.run(erase_customer, OneCustomer(customer_id=booking.customer_id))
    desk.sync()
    assert titles(server) == ["Haircut"]


def test_a_rate_limit_pauses_the_whole_calendar_and_uses_up_no_try(server, stack, link):
    proxy = stack.enter_context(FaultyProxy(server.url, faults=("429",)))
    desk = link(server, via=proxy)
    desk.sync()
    proxy.rate = 1
    desk.book("01-19 15:00"), desk.book("01-20 15:00")
    desk.sync()
    assert proxy.tally["429"] == 1
    assert [row.attempts for row in desk.rows(OutboxRow, OutboxRow.kind == "mirror")] == [0, 0]
    proxy.rate = 0
    desk.clock.advance(seconds=5)
    desk.sync()
    assert len(starts(server)) == 2


def test_mirrors_that_cannot_be_written_are_reported_once_and_heal(server, link):
    server.role = "reader"
    desk = link(server)
    desk.book("01-19 15:00"), desk.book("01-20 15:00")
    desk.sync()
    desk.refresh()
    assert ([item.kind for item in desk.inbox()], desk.states()[0].mirrors_waiting) == (["mirror_failed"], 2)
    assert len({row.lane for row in desk.rows(OutboxRow, OutboxRow.kind == "mirror") if row.state == "dead"}) == 2
    server.role = "writer"
    desk.refresh()
    assert (len(starts(server)), desk.open_items()) == (2, [])
    desk.clock.advance(days=2)
    desk.refresh()
    assert desk.rows(OutboxRow, OutboxRow.kind == "mirror") == []


@pytest.mark.parametrize("kind", SERVERS)
def test_changes_converge_through_every_kind_of_fault(kind):
    tally = run_chaos(kind, changes=10, seed=3, timeout_seconds=0.3)
    assert tally.faults == {}
    assert tally.requests.keys() == {"answered", *FAULTS}
    assert tally.mirrors and tally.foreign


def test_an_undone_import_leaves_the_calendar_and_can_be_made_again(server, link):
    desk, text = link(server), "name,service,staff,start\nPat Lee,haircut,maria,2027-01-19 15:00"
    imported(desk, text)
    desk.sync()
    undone(desk)
    desk.sync()
    assert titles(server) == desk.bookings() == []
    imported(desk, text)
    desk.sync()
    assert titles(server) == ["Haircut"]


def test_imported_requests_are_mirrored_until_declined_and_history_is_not(server, link):
    desk = link(server)
    rows = (("01-05", "completed"), ("01-19", "requested"), ("01-20", "requested"))
    lines = "".join(f"Pat Lee,haircut,maria,2027-{day} 15:00,{status}\n" for day, status in rows)
    imported(desk, f"name,service,staff,start,status\n{lines}")
    _, first, second = desk.bookings()
    desk.sync()
    assert titles(server) == ["Requested: Haircut"] * 2
    desk.run(decide_request, DecideRequest(booking_id=first.id, approved=True))
    desk.run(decide_request, DecideRequest(booking_id=second.id, approved=False))
    desk.sync()
    assert (starts(server), titles(server)) == ([first.start_at], ["Haircut"])


def test_each_session_is_one_event_even_while_it_is_empty(server, link):
    staff = [{"id": "ana", "name": "Ana", "calendars": [server.config_at(server.url)]}, {"id": "ben", "name": "Ben"}]
    desk = link(server, studio(staff=staff, booking={"horizon_days": 4}))
    desk.sync()
    assert starts(server) == [at("01-14 18:00"), at("01-16 09:00")]
    first, _ = (desk.book("01-14 18:00", "vinyasa", "ana", name) for name in ("Al Roy", "Bo Kim"))
    move(desk, first, "01-16 09:00")
    desk.refresh()
    assert (titles(server), desk.rows(Block), desk.inbox()) == (["Vinyasa class"] * 2, [], [])

    server.remove(mirrors_in(server)[0][3])
    desk.refresh()
    (item,) = desk.open_items()
    assert "copy of a class was deleted" in item.text and desk.states()[0].mirrors_in_dispute == 1
    assert desk.run(restore_mirror, RestoreMirror(item_id=item.id)) is None
    desk.run(change_session, ChangeSession(session_id="vinyasa-20270114-1800", start=at("01-14 19:00")))
    desk.run(change_session, ChangeSession(session_id="vinyasa-20270116-0900", staff="ben"))
    desk.sync()
    assert starts(server) == [at("01-14 19:00")]
    desk.run(cancel_session, CancelSession(session_id="vinyasa-20270114-1800"))
    desk.sync()
    assert starts(server) == []


def test_a_session_that_comes_back_from_our_own_feed_blocks_nothing(make_desk):
    desk = make_desk(studio())
    marked = mirror_id_in(staff_feed(desk.database, studio(), "ana").decode().replace("\r\n ", ""))
    event = OutsideEvent(at("01-14 18:00"), at("01-14 19:00"), marked)
    with desk.database.read() as work:
        assert busy_events(work, studio().rules, [event], window_of(studio(), work.now)) == []


@pytest.mark.parametrize("kind", SERVERS)
def test_a_house_call_is_copied_with_its_travel_and_its_address_until_that_is_erased(kind, stack, link):
    server = stack.enter_context(SERVERS[kind]())
    calendar = server.config_at(server.url) | {"show_names": True}
    desk = link(server, plumber(staff=[{"id": "sam", "name": "Sam", "calendars": [calendar]}]))
    booking = desk.book("01-19 10:00", "repair", "sam", address="12 Oak Street, 20001")
    desk.refresh()
    ((start, end, title, mirror_id),) = mirrors_in(server)
    assert (start, end, title) == (at("01-19 09:30"), at("01-19 11:30"), "Repair visit (10:00 AM-12:00 PM): Pat Lee")
    with connected(server) as outside:
        assert outside.find(mirror_id).mirror.location == "12 Oak Street, 20001"
        desk.run(set_address, SetAddress(booking_id=booking.id, address="9 Elm Road, 20011"))
        desk.sync()
        assert outside.find(mirror_id).mirror.location == "9 Elm Road, 20011"
        desk.clock.advance(days=7)
        assert not isinstance(desk.run(erase_customer, OneCustomer(customer_id=booking.customer_id)), Refused)
        desk.sync()
        assert outside.find(mirror_id).mirror.location == ""
    assert desk.open_items() == []


@pytest.mark.parametrize("kind", SERVERS)
def test_an_address_goes_only_where_names_do_and_a_location_typed_outside_stays(kind, stack, link):
    server = stack.enter_context(SERVERS[kind]())
    desk = link(server, plumber(staff=[{"id": "sam", "name": "Sam", "calendars": [server.config_at(server.url)]}]))
    booking = desk.book("01-19 10:00", "repair", "sam", address="12 Oak Street, 20001")
    desk.sync()
    with connected(server) as outside:
        stored = outside.find(mirrors_in(server)[0][3])
        assert stored.mirror.location == ""
        outside.update(stored, replace(stored.mirror, location="Van 2"))
        move(desk, booking, "01-20 11:00")
        desk.sync()
        assert (starts(server), outside.find(stored.mirror.id).mirror.location) == ([at("01-20 10:30")], "Van 2")
    assert desk.inbox() == []
