from datetime import date, time, timedelta

import pytest
from sqlalchemy.exc import IntegrityError

from calendar_core.constraints import Days, Times, TimeWindow
from calendar_core.diary import Diary, Entry
from calendar_core.slots import Refusal, Want
from calendar_core.tables import Booking, Span
from tests.support.desk import at, salon

CUT, COLOR = Want("haircut", ("maria",)), Want("color")


@pytest.fixture
def work(each_desk):
    with each_desk.database.write() as work:
        yield work


def diary(work, holder=None, later=timedelta(), **changes):
    return Diary(work.session, salon(**changes).rules, work.now + later, holder)


def book(diary, want, when, **how):
    result = diary.book([Entry(want, "Pat")], at(when), **how)
    return result if isinstance(result, Refusal) else result[0]


def test_back_to_back_bookings_are_allowed(work):
    assert all(isinstance(book(diary(work), CUT, f"01-19 {t}"), Booking) for t in ("10:00", "10:30", "09:30"))


def test_a_buffer_blocks_the_next_start(work):
    book(diary(work), COLOR, "01-19 10:00")
    assert book(diary(work), CUT, "01-19 11:30") == Refusal("taken")
    assert isinstance(book(diary(work), CUT, "01-19 11:45"), Booking)


def test_each_refusal_names_its_reason(work):
    closed = diary(work, closures=[{"from": "2027-01-21"}])
    cases = {
        "past": (CUT, "01-12 10:00"),
        "too_soon": (CUT, "01-13 10:30"),
        "too_far": (CUT, "06-01 10:00"),
        "closed": (CUT, "01-21 10:00"),
        "outside_hours": (CUT, "01-16 11:45"),
        "staff_off": (Want("haircut", ("james",)), "01-19 09:00"),
        "off_grid": (CUT, "01-19 10:05"),
        "not_offered": (Want("color", ("james",)), "01-19 13:00"),
        "unknown_service": (Want("massage"), "01-19 13:00"),
        "unknown_staff": (Want("haircut", ("zed",)), "01-19 13:00"),
    }
    assert {reason: book(closed, *case).reason for reason, case in cases.items()} == {r: r for r in cases}
    assert diary(work).book([Entry(CUT, "  ")], at("01-19 10:00")) == Refusal("name_required")


def test_an_override_waives_hours_but_never_another_booking(work):
    assert isinstance(book(diary(work), CUT, "01-17 07:05", override=True), Booking)
    assert book(diary(work), CUT, "01-17 07:20", override=True) == Refusal("taken")


def test_a_failed_move_keeps_the_old_slot(work):
    first, _ = book(diary(work), CUT, "01-19 10:00"), book(diary(work), CUT, "01-19 11:00")
    assert diary(work).move([first], at("01-19 11:15")) == Refusal("taken")
    assert first.start_at == at("01-19 10:00")
    assert book(diary(work), CUT, "01-19 10:00") == Refusal("taken")


def test_a_booking_moves_within_its_own_time_and_keeps_its_length(work):
    booking = book(diary(work), CUT, "01-19 10:00")
    longer = [{"id": "haircut", "name": "Haircut", "minutes": 60}]
    assert diary(work, services=longer).move([booking], at("01-19 10:15")) is None
    assert booking.end_at == at("01-19 10:45")


def test_cancelling_frees_the_slot_once(work):
    booking = book(diary(work), CUT, "01-19 10:00")
    assert diary(work).cancel(booking) is None
    assert diary(work).cancel(booking) == Refusal("not_live")
    assert isinstance(book(diary(work), CUT, "01-19 10:00"), Booking)


def test_a_hold_blocks_others_until_it_expires_but_never_its_holder(work):
    diary(work, "one").hold([CUT], at("01-19 10:00"), work.now + timedelta(minutes=5))
    assert book(diary(work, "two"), CUT, "01-19 10:00") == Refusal("taken")
    assert not isinstance(diary(work, "one").availability().fit([CUT], at("01-19 10:00")), Refusal)
    assert isinstance(book(diary(work, "two", timedelta(minutes=5)), CUT, "01-19 10:00"), Booking)


def test_a_move_holds_only_what_its_booking_does_not_cover(work):
    booking = book(diary(work), CUT, "01-19 10:00")
    mover = diary(work, "one")
    assert not isinstance(mover.hold([CUT], at("01-19 10:15"), work.now + timedelta(minutes=5), [booking]), Refusal)
    assert book(diary(work), CUT, "01-19 10:30") == Refusal("taken")
    assert mover.move([booking], at("01-19 10:15")) is None


def test_a_search_obeys_windows_and_exclusions_nearest_first(work):
    calendar = diary(work).availability()
    after_five = Times((TimeWindow(time(17), None),))
    found = calendar.earliest([CUT], Days(not_weekdays=(2, 3)), after_five, limit=1)
    assert found[0][0].start == at("01-15 17:00")
    book(diary(work), CUT, "01-19 15:00")
    nearest = diary(work).availability().nearest([CUT], at("01-19 15:00"), Days.on(date(2027, 1, 19)), limit=2)
    assert [visit[0].start for visit in nearest] == [at("01-19 14:30"), at("01-19 15:30")]


@pytest.mark.parametrize(("start", "end"), [("10:15", "10:45"), ("09:00", "12:00"), ("13:00", "13:00")])
def test_the_database_itself_refuses_a_bad_span(work, start, end):
    book(diary(work), CUT, "01-19 10:00")
    work.session.add(Span(resource="maria", start_at=at(f"01-19 {start}"), end_at=at(f"01-19 {end}"), holder="x"))
    with pytest.raises(IntegrityError):
        work.session.flush()


def test_the_database_refuses_an_update_onto_another_span(work):
    book(diary(work), CUT, "01-19 10:00")
    span = Span(resource="maria", start_at=at("01-19 11:00"), end_at=at("01-19 11:30"), holder="x")
    work.session.add(span)
    work.session.flush()
    span.start_at = at("01-19 10:29")
    with pytest.raises(IntegrityError):
        work.session.flush()
