import pytest
from fastapi.testclient import TestClient

from calendar_core.tables import new_id
from receptionist.app import create_app
from receptionist.store.business_versions import BusinessVersion
from receptionist.store.open_questions import OpenQuestion
from receptionist.store.tables import Conversation
from receptionist.tools.bookings import (
    BookAppointment,
    CancelBooking,
    NextPart,
    RescheduleBooking,
    cancel_booking,
    reschedule_booking,
)
from receptionist.tools.business import SaveBusiness, save_business
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.series import BookSeries, book_series
from tests.support.desk import CALLER, at, salon
from tests.support.imports import imported


def reminders_at(desk, when):
    """The reminders that go out when the clock is put to `when`."""
    before = len(desk.handset.texts)
    desk.clock.advance(seconds=at(when).timestamp() - desk.clock().timestamp())
    return [body for body in desk.texts()[before:] if "reminder" in body]


def text(desk, body, sid=None, phone=CALLER):
    desk.clock.advance(seconds=20)
    reply = desk.core.conversations.receive_text(phone, body, sid or new_id())
    print(f"> {body}\n{reply}")
    return reply


def acknowledged(desk):
    return [booking.acknowledged_at is not None for booking in desk.bookings()]


@pytest.fixture
def reminded(desk):
    desk.book("01-20 15:00", phone=CALLER)
    assert reminders_at(desk, "01-19 15:00")
    return desk


@pytest.fixture
def twice_reminded(desk):
    desk.book("01-20 11:00", phone=CALLER)
    desk.book("01-20 15:00", phone=CALLER)
    assert len(reminders_at(desk, "01-19 15:00")) == 2
    return desk


def test_one_reminder_goes_a_day_before(each_desk):
    each_desk.book("01-20 15:00", phone=CALLER)
    assert reminders_at(each_desk, "01-19 14:59") == []
    (body,) = reminders_at(each_desk, "01-19 15:00")
    assert "Reply 1 to confirm, 2 to cancel or move" in body
    assert reminders_at(each_desk, "01-20 14:00") == []
    assert "is confirmed" in text(each_desk, "1")
    assert acknowledged(each_desk) == [True]


def test_hours_are_real_hours_across_a_clock_change(make_desk):
    desk = make_desk(salon(texts={"reminder_hours": 72}))
    reminders_at(desk, "03-01 10:00")
    desk.book("03-16 15:00", phone=CALLER)  # the clocks go forward on the 14th
    assert reminders_at(desk, "03-13 13:59") == []
    (body,) = reminders_at(desk, "03-13 14:00")
    assert "3" in body.split(" at ")[1][:2]


@pytest.mark.parametrize(
    ("quiet", "hours", "not_yet", "due"),
    [("9pm-8am", 12, "01-20 07:59", "01-20 08:00"), ("9pm-10am", 2, "01-19 20:29", "01-19 20:30")],
)
def test_quiet_hours_put_a_reminder_off_or_bring_it_forward(make_desk, quiet, hours, not_yet, due):
    desk = make_desk(salon(texts={"reminder_hours": hours, "quiet_hours": quiet}))
    desk.book("01-20 10:00", phone=CALLER)
    assert reminders_at(desk, not_yet) == []
    assert len(reminders_at(desk, due)) == 1


def test_a_reminder_follows_a_move_there_and_back(each_desk):
    booking = each_desk.book("01-20 15:00", phone=CALLER)
    for when in ("01-22 11:00", "01-21 11:00", "01-22 11:00"):
        each_desk.run(reschedule_booking, RescheduleBooking(booking_id=booking.id, start=at(when), notify=False))
    assert reminders_at(each_desk, "01-19 15:00") == reminders_at(each_desk, "01-21 10:59") == []
    (body,) = reminders_at(each_desk, "01-21 11:00")
    assert "Friday" in body


def test_a_cancellation_takes_its_reminder_with_it(desk):
    desk.run(cancel_booking, CancelBooking(booking_id=desk.book("01-20 15:00", phone=CALLER).id))
    assert reminders_at(desk, "01-19 15:00") == []


def test_after_a_day_of_downtime_only_what_is_still_of_use_goes(make_desk):
    desk = make_desk(salon(texts={"reminder_hours": [48, 24]}))
    desk.book("01-19 15:00", phone=CALLER)
    desk.book("01-20 15:00", phone=CALLER)
    assert reminders_at(desk, "01-19 23:00") == []
    (body,) = reminders_at(desk, "01-20 08:00")
    assert "Wednesday" in body


def test_an_opt_out_stops_reminders(desk):
    desk.book("01-20 15:00", phone=CALLER)
    text(desk, "STOP")
    assert reminders_at(desk, "01-19 15:00") == []
    assert desk.rows(OpenQuestion) == []


def test_late_and_silent_bookings_get_none(desk):
    desk.book("01-13 15:00", phone=CALLER)
    desk.book("01-20 15:00", phone=CALLER, notify=False)
    assert reminders_at(desk, "01-13 10:01") == reminders_at(desk, "01-19 15:00") == []


def test_a_visit_gets_one_reminder_and_one_reply_confirms_it_all(desk):
    desk.book("01-20 11:00", phone=CALLER, then=(NextPart(service="haircut", staff="maria"),))
    assert len(reminders_at(desk, "01-19 15:00")) == 1
    text(desk, "Yes!")
    assert acknowledged(desk) == [True, True]


def test_each_date_of_a_series_is_reminded_of(desk):
    first = BookAppointment(
        service="haircut", staff="maria", start=at("01-20 15:00"), customer=CustomerDetails(name="Pat", phone=CALLER)
    )
    desk.run(book_series, BookSeries(first=first, rule="FREQ=WEEKLY;COUNT=2"))
    assert [len(reminders_at(desk, when)) for when in ("01-19 15:00", "01-26 15:00")] == [1, 1]


def test_an_imported_booking_is_reminded_of(desk):
    imported(desk, f"name,phone,service,start\nPat Lee,{CALLER},haircut,2027-01-20 15:00")
    desk.core.worker.drain()
    assert len(reminders_at(desk, "01-19 15:00")) == 1


def test_new_reminder_times_apply_to_bookings_that_exist(desk):
    desk.book("01-20 15:00", phone=CALLER)
    business = desk.core.business()
    document = desk.rows(BusinessVersion)[-1].document | {"texts": {"reminder_hours": [48]}}
    desk.run(save_business, SaveBusiness(document=document, based_on=business.version))
    desk.texts()
    assert len(reminders_at(desk, "01-18 15:00")) == 1
    assert reminders_at(desk, "01-19 15:00") == []


def test_two_then_a_yes_cancels_even_after_a_one(reminded):
    text(reminded, "1")
    assert "1 to move it" in text(reminded, "2")
    assert acknowledged(reminded) == [False]
    text(reminded, "2")
    assert reminded.bookings()
    text(reminded, "1")
    assert reminded.bookings() == []


@pytest.mark.parametrize("lines", [("1", "Friday at 11am"), ("Friday at 11am",)])
def test_two_starts_a_move(reminded, lines):
    for line in ("2", *lines, "yes"):
        text(reminded, line)
    assert [booking.start_at for booking in reminded.bookings()] == [at("01-22 11:00")]


@pytest.mark.parametrize(("letter", "expected"), [("B", [False, True]), ("all", [True, True])])
def test_a_customer_with_two_appointments_is_asked_which(twice_reminded, letter, expected):
    assert "Which" in text(twice_reminded, "1")
    assert acknowledged(twice_reminded) == [False, False]
    text(twice_reminded, letter)
    assert acknowledged(twice_reminded) == expected


def test_only_the_chosen_one_of_two_is_cancelled(twice_reminded):
    for line in ("2", "a", "2", "yes"):
        text(twice_reminded, line)
    assert [booking.start_at for booking in twice_reminded.bookings()] == [at("01-20 15:00")]


@pytest.mark.parametrize(("letter", "expected"), [("a", [True]), ("b", [False, False])])
def test_a_reminder_that_interrupts_a_read_back_makes_a_one_doubtful(desk, letter, expected):
    desk.book("01-20 15:00", phone=CALLER)
    reminders_at(desk, "01-19 14:58")
    text(desk, "I'd like another haircut with Maria on Friday at 11am")
    assert reminders_at(desk, "01-19 15:00")
    assert "my last question" in text(desk, "1")
    assert "Friday" in text(desk, letter)
    assert acknowledged(desk) == expected


def test_a_reply_to_a_reminder_of_a_moved_booking_confirms_nothing(reminded):
    move = RescheduleBooking(booking_id=reminded.bookings()[0].id, start=at("01-22 11:00"))
    reminded.run(reschedule_booking, move)
    text(reminded, "1")
    assert acknowledged(reminded) == [False]


def test_a_repeated_message_repeats_the_answer(reminded):
    assert text(reminded, "2", "SM1") == text(reminded, "2", "SM1")
    assert text(reminded, "goodbye", "SM2") == text(reminded, "goodbye", "SM2")
    assert len(reminded.rows(Conversation)) == 1
    assert "automated assistant" in text(reminded, "When are you open?")
    assert len(reminded.rows(Conversation)) == 2


def test_two_machines_cannot_text_for_ever(make_desk):
    desk = make_desk(salon(texts={"max_per_number_per_day": 3}))
    assert [text(desk, "When are you open?") is None for _ in range(6)] == [False] * 3 + [True] * 3
    assert len(desk.inbox()) == 1


def test_a_text_from_another_country_goes_to_staff_unanswered(desk):
    assert text(desk, "Hello", phone="+442079460123") is None
    assert "Hello" in desk.inbox()[0].text


def test_staff_see_who_is_coming(reminded):
    client = TestClient(create_app(reminded.settings, core=reminded.core, open_access=True), "http://localhost")
    pages = ("/calendar?day=2027-01-20", f"/bookings/{reminded.bookings()[0].id}")
    assert not any("Coming" in client.get(page).text for page in pages)
    text(reminded, "1")
    assert all("Coming" in client.get(page).text for page in pages)
