import pytest

from receptionist.staff_assistant.service import StaffAssistant
from tests.support.desk import at, salon


@pytest.fixture
def assistant(desk):
    desk.book("01-19 10:00")
    return StaffAssistant(desk.database, desk.core.business)


def test_free_times_are_given_in_runs(assistant):
    assert assistant.ask("when is Maria free on Tuesday?").reply.endswith("9:00 AM to 9:30 AM, 10:30 AM to 5:30 PM")


def test_callers_notice_does_not_bind_staff(make_desk):
    desk = make_desk(salon(booking={"min_notice_minutes": 240}))
    assistant = StaffAssistant(desk.database, desk.core.business)
    assert "10:00 AM to" in assistant.ask("when is Maria free today?").reply
    assistant.ask("yes", assistant.ask("book Jane Doe a haircut with Maria today at 11").conversation_id)
    assistant.ask("yes", assistant.ask("move Jane Doe's haircut to today at 10:30am").conversation_id)
    assert [booking.start_at for booking in desk.bookings()] == [at("01-13 10:30")]


def test_a_clash_with_days_off_says_when_the_appointment_is(assistant):
    reply = assistant.ask("Maria is off next week").reply
    assert "Pat Lee on Tuesday, January 19 at 10:00 AM" in reply and "12:00 AM" not in reply


def test_a_yes_that_names_another_action_is_no_approval(desk, assistant):
    conversation_id = assistant.ask("cancel Pat Lee's haircut").conversation_id
    assistant.ask("yes, move it", conversation_id)
    assert len(desk.bookings()) == 1
    assistant.ask("yes, cancel it", assistant.ask("cancel Pat Lee's haircut").conversation_id)
    assert desk.bookings() == []
