"""Today is Wednesday 13 January 2027, 10:00."""

import pytest

from receptionist.staff_assistant.service import StaffAssistant
from tests.support.desk import CALLER, at, studio


@pytest.fixture
def desk(make_desk):
    desk = make_desk(studio())
    desk.book("01-14 18:00", "vinyasa", "ana", "Jane Doe", CALLER, seats=2, notify=False)
    return desk


def done(desk, text):
    assistant = StaffAssistant(desk.database, desk.core.business)
    answer = assistant.ask(text)
    return assistant.decide(answer.proposal.id, approved=True).reply if answer.proposal else answer.reply


def test_the_day_shows_each_session_with_its_roll(desk):
    assert "2 of 12 seats booked (Jane Doe +1)" in done(desk, "what's on Thursday?")


@pytest.mark.parametrize(
    ("text", "when", "teacher"),
    [
        ("Ben is covering Thursday's vinyasa", "01-14 18:00", "ben"),
        ("give tomorrow's class to Ben", "01-14 18:00", "ben"),
        ("move Thursday's vinyasa class to 7pm", "01-14 19:00", "ana"),
        ("move Jane Doe to Saturday", "01-16 09:00", "ana"),
    ],
)
def test_a_session_or_a_seat_is_changed_and_the_customer_told(desk, text, when, teacher):
    done(desk, text)
    assert [(each.start_at, each.staff, each.seats) for each in desk.bookings()] == [(at(when), teacher, 2)]
    assert len(desk.texts()) == 1


def test_seats_are_booked_without_a_time(desk):
    assert "(3 seats)" in done(desk, "book Dana Wu into vinyasa on Saturday, 3 seats")


def test_an_empty_session_is_cancelled_and_a_vague_one_is_asked_about(desk):
    assert done(desk, "cancel Saturday's class").startswith("Cancelled")
    assert done(desk, "cancel the vinyasa class").startswith("Which session?")
    assert len(desk.bookings()) == 1
