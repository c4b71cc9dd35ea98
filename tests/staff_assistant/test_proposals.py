"""Today is Wednesday 13 January 2027, 10:00."""

import pytest

from calendar_core.tables import Block
from receptionist.staff_assistant.service import MAX_TEXT, StaffAssistant
from receptionist.store import erasure
from receptionist.store.tables import AssistantTurn, Customer
from receptionist.tools.bookings import CancelBooking, cancel_booking
from receptionist.tools.customer_records import OneCustomer, erase_customer
from tests.support.desk import at


@pytest.fixture
def assistant(desk):
    return StaffAssistant(desk.database, desk.core.business)


def starts(answer):
    return sorted({each.start for each in answer.proposal.occurrences})


def approve(assistant, answer):
    return assistant.decide(answer.proposal.id, approved=True)


def test_nothing_is_written_before_approval_and_approving_twice_writes_once(each_desk):
    assistant = StaffAssistant(each_desk.database, each_desk.core.business)
    answer = assistant.ask("book a haircut for Dana Wu at 2pm on Friday")
    assert each_desk.bookings() == []
    done = approve(assistant, answer)
    assert done.reply.startswith("Booked: Haircut for Dana Wu")
    assert "changed nothing" in approve(assistant, answer).reply
    assert [booking.start_at for booking in each_desk.bookings()] == [at("01-15 14:00")] == [done.listed[0].start]


def test_a_time_taken_since_the_proposal_is_not_booked(desk, assistant):
    answer = assistant.ask("book a haircut for Dana Wu with Maria at 2pm on Friday")
    desk.book("01-15 14:00")
    again = approve(assistant, answer)
    assert again.reply.startswith("Nothing was changed")
    assert again.proposal.occurrences[0].conflict and not again.proposal.can_be_approved
    assert approve(assistant, again).reply.startswith("Nothing was changed")
    assert [booking.name for booking in desk.bookings()] == ["Pat Lee"]


def test_a_block_that_has_gained_a_clash_is_shown_again_before_it_is_written(desk, assistant):
    answer = assistant.ask("block Maria on Friday from 2 to 4")
    desk.book("01-15 14:00")
    again = approve(assistant, answer)
    assert desk.rows(Block) == [] and "Haircut for Pat Lee" in again.reply
    approve(assistant, again)
    assert [(block.start_at, block.end_at) for block in desk.rows(Block)] == [(at("01-15 14:00"), at("01-15 16:00"))]
    assert len(desk.bookings()) == 1


def test_a_series_books_all_but_the_dates_shown_to_clash(desk, assistant):
    desk.book("01-26 10:00")
    answer = assistant.ask("book a haircut for Dana Wu with Maria every Tuesday at 10, 3 times")
    assert [each.conflict for each in answer.proposal.occurrences] == [False, True, False]
    approve(assistant, answer)
    assert [b.start_at for b in desk.bookings() if b.name == "Dana Wu"] == [at("01-19 10:00"), at("02-02 10:00")]


def test_every_other_week_begins_with_the_coming_date(assistant):
    answer = assistant.ask("team meeting every other Tuesday at 9am, 2 times")
    assert starts(answer) == [at("01-19 09:00"), at("02-02 09:00")]


def test_feedback_plans_again_and_retires_the_first_proposal(desk, assistant):
    first = assistant.ask("book a haircut for Dana Wu at 2pm on Friday")
    second = assistant.decide(first.proposal.id, approved=False, feedback="make it 3")
    assert starts(second) == [at("01-15 15:00")]
    approve(assistant, first)
    assert desk.bookings() == []


def test_an_approval_that_carries_a_change_writes_nothing(desk, assistant):
    first = assistant.ask("book a haircut for Dana Wu at 2pm on Friday")
    second = assistant.decide(first.proposal.id, approved=True, feedback="but make it 3")
    assert starts(second) == [at("01-15 15:00")] and desk.bookings() == []


def test_a_rejected_proposal_cannot_be_approved(desk, assistant):
    answer = assistant.ask("book a haircut for Dana Wu at 2pm on Friday")
    assistant.decide(answer.proposal.id, approved=False)
    approve(assistant, answer)
    assistant.ask("yes", answer.conversation_id)
    assert desk.bookings() == []


def test_an_expired_proposal_is_put_again(desk, assistant):
    answer = assistant.ask("book a haircut for Dana Wu at 2pm on February 5")
    desk.clock.advance(days=8)
    again = approve(assistant, answer)
    assert desk.bookings() == [] and starts(again) == starts(answer)


def test_a_name_that_fits_two_appointments_is_asked_about(desk, assistant):
    desk.book("01-15 10:00", name="Ann Bell")
    desk.book("01-18 11:00", name="Ann Cole")
    desk.book("01-19 11:00", name="Joanna Day")
    question = assistant.ask("move Ann to 3")
    assert question.asked == "which" and "Joanna" not in question.reply
    answer = assistant.ask("2", question.conversation_id)
    assistant.ask("yes", answer.conversation_id)
    assert [b.start_at for b in desk.bookings()] == [at("01-15 10:00"), at("01-18 15:00"), at("01-19 11:00")]


def test_a_booking_cancelled_since_the_proposal_is_not_moved(desk, assistant):
    booking = desk.book("01-15 10:00")
    answer = assistant.ask("move Pat Lee to 3")
    desk.run(cancel_booking, CancelBooking(booking_id=booking.id))
    assert approve(assistant, answer).reply.startswith("Nothing was changed")
    assert desk.bookings() == []


def test_a_customer_on_file_is_reused_and_texted(desk, assistant):
    desk.book("01-14 10:00", phone="+12025550134", notify=False)
    approve(assistant, assistant.ask("book a haircut for pat lee at 2pm on Friday"))
    assert len(desk.rows(Customer)) == 1 and len(desk.texts()) == 1


def test_a_meeting_can_be_moved_for_one_date_and_then_removed_whole(desk, assistant):
    approve(assistant, assistant.ask("set up a standup every Tuesday at 9am, 3 times"))
    approve(assistant, assistant.ask("move the standup on January 26 to 11am"))
    assert {block.start_at for block in desk.rows(Block)} == {at("01-19 09:00"), at("01-26 11:00"), at("02-02 09:00")}
    question = assistant.ask("cancel the standup")
    done = approve(assistant, assistant.ask("all of them", question.conversation_id))
    assert done.reply.startswith("Cancelled") and desk.rows(Block) == []


def test_the_agenda_lists_that_day_alone(desk, assistant):
    desk.book("01-19 10:00", name="Ann Bell")
    desk.book("01-20 10:00", name="Ben Cole")
    answer = assistant.ask("what's on Tuesday?")
    assert "Ann Bell" in answer.reply and "Ben Cole" not in answer.reply and answer.proposal is None


def test_an_overlong_request_is_refused(assistant):
    assert "1,000 characters" in assistant.ask("x" * (MAX_TEXT + 1)).reply


def test_erasing_a_customer_strikes_them_from_the_conversation_and_voids_its_proposal(desk, assistant, tmp_path):
    booking = desk.book("01-15 10:00", name="Ann Bell")
    desk.run(cancel_booking, CancelBooking(booking_id=booking.id))
    answer = assistant.ask("book a haircut for Ann Bell at 2pm on Friday")
    desk.run(erase_customer, OneCustomer(customer_id=booking.customer_id))
    erasure.finish(desk.database, tmp_path)
    assert "Ann Bell" not in repr([turn.model_dump() for turn in desk.rows(AssistantTurn)])
    approve(assistant, answer)
    assert desk.bookings() == []


def test_a_vague_day_lists_the_appointments_to_choose_from(desk, assistant):
    desk.book("01-19 10:00", name="Ann Bell")
    question = assistant.ask("cancel Ann Bell's appointment next week")
    assert question.proposal is None and "1. Haircut for Ann Bell" in question.reply
    assert starts(assistant.ask("1", question.conversation_id)) == [at("01-19 10:00")]
