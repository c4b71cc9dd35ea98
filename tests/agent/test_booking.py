from itertools import permutations

import pytest

from calendar_core.tables import Span
from receptionist.agent.inputs import Said
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import Conversation
from tests.support.desk import CALLER, at


@pytest.mark.parametrize("order", list(permutations(["a haircut", "on Tuesday", "at 3pm", "my name is Jane Doe"]))[::4])
def test_details_come_in_any_order(call, order):
    assert call.say("I'd like to book", *order).asked == "confirm"
    call.say("Yes please")
    assert [(b.service, b.start_at, b.name) for b in call.bookings()] == [("haircut", at("01-19 15:00"), "Jane Doe")]


def test_a_known_caller_who_says_it_all_is_booked_in_two_turns(desk):
    desk.book("01-14 09:00", name="Jane Doe", phone=CALLER)
    call = desk.call()
    assert "Hi, Jane" in call.last.text
    assert "You're booked" in call.say("A trim with James next Wednesday at ten", "Yes").text
    assert (call.bookings()[1].staff, call.bookings()[1].name) == ("james", "Jane Doe")


@pytest.mark.parametrize("day", ["February 30th", "yesterday", "Monday the 19th"])
def test_a_date_that_cannot_be_is_asked_again(call, day):
    assert call.say(f"A haircut {day} at 3pm").asked == "date"
    assert call.say("Friday").asked == "name"


@pytest.mark.parametrize(("channel", "count"), [("voice", 3), ("chat", 5)])
def test_a_taken_slot_gets_real_alternatives(desk, channel, count):
    desk.book("01-18 15:00")
    call = desk.call(channel=channel)
    reply = call.say("A haircut on Monday at three")
    assert reply.asked == "offer_alternative" and reply.text.count("PM") == count and "3:00" not in reply.text
    assert "2:30 PM" in call.say("two thirty", "Jane Doe").text


def test_a_full_day_gets_the_nearest_free_one(desk, call):
    desk.book("01-16 09:00", "color")
    desk.book("01-16 10:45")
    desk.book("01-16 14:15")
    reply = call.say("Do you have anything on Saturday for a color?")
    assert reply.asked == "offer_alternative" and "nothing free on Saturday" in reply.text
    assert reply.text.count("Saturday") == 1 and "Monday, January 18" in reply.text


def test_after_three_rounds_there_is_a_way_out(desk, call):
    desk.book("01-18 15:00")
    assert call.say("A haircut on Monday at three", "None of those", "None of those").asked == "offer_alternative"
    assert call.say("None of those").asked == "way_out"
    assert call.say("Yes").follow == "transfer"


def test_the_slot_is_held_during_the_read_back(desk, call):
    call.reach_read_back(when="Monday at three")
    assert desk.call("+12025550199").say("A haircut on Monday at three").asked == "offer_alternative"


def test_a_lost_race_goes_back_to_negotiation(desk, call):
    call.reach_read_back(when="Monday at three")
    desk.clock.advance(minutes=6)
    desk.book("01-18 15:00")
    reply = call.say("Yes")
    assert reply.asked == "offer_alternative" and "just gone" in reply.text
    assert [booking.name for booking in desk.bookings()] == ["Pat Lee"]


def test_a_yes_with_a_new_day_is_a_correction(call):
    call.reach_read_back("haircut", "Tuesday at three")
    reply = call.say("Yes, but make it Wednesday")
    assert reply.asked == "confirm" and "Wednesday, January 20 at 3:00 PM" in reply.text
    assert call.bookings() == []


@pytest.mark.parametrize("line", ["Yes, cancel it", "Yes, with James", "Yes, a color", "Yes, for my son Leo"])
def test_a_yes_to_something_else_books_nothing(call, line):
    call.reach_read_back()
    call.say(line)
    assert call.bookings() == []


@pytest.mark.parametrize("line", ["Yes, with Maria", "Yes, Tuesday at three", "Yes. How much is a color?"])
def test_a_yes_that_changes_nothing_books(call, line):
    call.reach_read_back()
    call.say(line)
    assert [booking.service for booking in call.bookings()] == ["haircut"]


def test_a_yes_before_the_facts_were_heard_is_asked_for_again(call):
    facts = call.reach_read_back().facts_parts
    reply = call.say("Yes", heard=facts - 1)
    assert reply.asked == "confirm" and call.bookings() == []
    assert call.say("Yes", heard=reply.facts_parts).wrote


def test_the_echo_of_a_read_back_agrees_to_nothing(desk, call):
    words = " ".join(call.reach_read_back().parts).split()
    echoes = [" ".join(words[first:last]) for first in range(len(words)) for last in range(first + 1, len(words) + 1)]
    conversations = desk.core.conversations
    assert [e for e in echoes if conversations.understand(call.last.conversation_id, e).answer == "yes"] == []


def test_a_repeated_request_changes_nothing(desk, call):
    call.reach_read_back()
    assert call.do(Said("Yes"), "same").turn == call.do(Said("Yes"), "same").turn
    assert len(desk.bookings()) == len(desk.texts()) == 1


def test_nothing_is_left_of_a_turn_that_fails_at_its_commit(desk, call):
    call.reach_read_back()
    desk.database.subscribers.append(lambda work, event: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        call.say("Yes")
    assert desk.bookings() == desk.rows(OutboxRow) == []
    desk.database.subscribers.pop()
    assert call.say("Yes").wrote


def test_hanging_up_on_a_plain_yes_still_books_and_texts(desk, call):
    call.reach_read_back()
    call.hang_up("Yes, thanks")
    assert len(desk.bookings()) == len(desk.texts()) == 1 and desk.inbox() == []


def test_hanging_up_on_anything_else_frees_the_hold_and_tells_staff(desk, call):
    call.reach_read_back()
    call.hang_up("Yes but hang on")
    assert desk.bookings() == desk.rows(Span) == []
    assert [(item.kind, item.phone) for item in desk.inbox()] == [("gave_up", CALLER)]


def test_a_late_retraction_is_offered_an_undo(call):
    call.reach_read_back()
    assert call.say("Yes", "No, wait").asked == "confirm"
    assert len(call.bookings()) == 1
    call.say("Yes")
    assert call.bookings() == []


def test_a_caller_who_was_not_done_is_heard_as_one_turn(call):
    call.say("A haircut on Tuesday", "at three")
    assert call.say("at three thirty", continues=True).asked == "name"
    assert "3:30 PM" in call.say("Jane Doe").text


def test_a_state_that_cannot_be_read_restarts_with_an_apology(desk, call):
    call.reach_read_back()
    with desk.database.write() as work:
        work.session.get(Conversation, call.last.conversation_id).state = {"version": 99}
        work.commit()
    reply = call.say("Yes")
    assert "lost track" in reply.text and reply.asked == "open" and call.bookings() == []


def test_a_whole_booking_on_each_database(each_desk):
    call = each_desk.call()
    call.reach_read_back()
    call.say("Yes", "Can you move it to four?", "Yes")
    assert [booking.start_at for booking in call.bookings()] == [at("01-19 16:00")]
    assert len(each_desk.texts()) == 1  # the confirmation was out of date before it could leave


def test_asking_to_have_something_on_a_day_is_not_wishing_a_nice_one(call):
    assert call.say("Could I have a trim Friday at two?").asked == "name"


def test_a_correction_that_is_heard_as_the_same_day_has_the_day_asked_alone(call):
    call.reach_read_back("haircut", "January 22nd at three")
    assert call.say("No, make it January 22nd at three").asked == "date"
    assert "January 25 at 3:00 PM" in call.say("January 25th").text


def test_asking_for_a_repeat_does_not_keep_a_caller_who_is_not_understood_from_a_person(call):
    replies = [call.say(words) for words in ("purple monkey", "Pardon?") * 3]
    assert "transfer" in [reply.follow for reply in replies]
