"""How long a pause may be, given the words before it."""

from dataclasses import replace

import pytest

from receptionist.agent.context import context_for
from receptionist.agent.inputs import Said
from receptionist.agent.state import State
from receptionist.call.end_of_turn import silence_needed
from receptionist.call.tuning import Tuning
from receptionist.language.meaning import Asked
from receptionist.language.model.endings import odds_of_more
from receptionist.language.phrasing import Words
from receptionist.language.reader import read
from tests.call.test_floor import AT_THREE, BOOKED, NEWS, READ_BACK, WHAT_TIME, after
from tests.call.timeline import turn
from tests.support.desk import NOW, salon


def meaning_of(text, asked):
    return read(text, replace(context_for(salon(), State(), NOW), asked=Asked(asked)))


def wait_after(text, asked):
    meaning = meaning_of(text, asked)
    return silence_needed(turn("?", asked=asked), meaning, odds_of_more(text, asked, "en"), Tuning())


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("So my sister is getting married next month.", "open"),
        ("Hello, this is Karen Mills.", "open"),
        ("My truck broke down on the way to work.", "open"),
        ("I'm booked in for Wednesday at five.", "open"),
        ("I've got a class until noon.", "date_time"),
        ("I wanted to see if I could get.", "open"),
        ("Do you guys do?", "open"),
        ("Let me check my calendar.", "date_time"),
        ("Can you tell me whether the?", "open"),
        ("I'd like to move my haircut from Monday too.", "open"),
        ("The earliest you.", "date_time"),
        ("Maria de la.", "name"),
        ("Tomasz Nowak, that's N, O, W.", "name"),
        ("My last name is Baker.", "name"),
        ("No, I said.", "confirm"),
        ("No, it ought to be.", "confirm"),
        ("I'd like to schedule.", "open"),
        ("I want to book, well.", "open"),
        ("Probably Wednesday.", "date_time"),
        ("Sure, it's.", "name"),
        ("Yeah.", "phone"),
    ],
)
def test_words_that_lead_up_to_something_are_waited_for(text, asked):
    assert wait_after(text, asked) > 0.9


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("How much is a haircut?", "open"),
        ("I'd like a haircut on Tuesday at three.", "open"),
        ("Can I speak to a person?", "open"),
        ("My sister is visiting and we have plans all week, so could I move my appointment to next Friday?", "open"),
        ("Friday at ten.", "date_time"),
        ("Any time in the second week of March.", "date_time"),
        ("What have you got?", "date_time"),
        ("Jane Doe.", "name"),
    ],
)
def test_words_that_have_come_to_the_point_are_not(text, asked):
    assert wait_after(text, asked) <= 0.25


@pytest.mark.parametrize("text", ["March eighteenth.", "I can come on Wednesday, Thursday."])
def test_days_that_sound_whole_still_leave_room_for_more(text):
    assert wait_after(text, "date_time") >= 0.6


@pytest.mark.parametrize("text", ["Appointment.", "Are you open on Sundays?", "I need a trim."])
def test_a_short_request_is_not_taken_for_the_beginning_of_a_long_one(text):
    assert wait_after(text, "open") < 0.45


def test_a_danger_is_not_waited_for_as_a_story_is():
    assert wait_after("There is a strong smell of gas in my kitchen.", "open") < 0.5


@pytest.mark.parametrize(
    ("text", "asked", "seconds"), [("I need a haircut.", "open", 0.8), ("Friday at ten.", "date_time", 0.5)]
)
def test_a_caller_who_was_cut_in_on_is_given_their_own_pause(text, asked, seconds):
    needed = silence_needed(turn("?", asked=asked), meaning_of(text, asked), -5, Tuning(), cut_pause_seconds=0.7)
    assert needed == pytest.approx(seconds)


def test_a_language_without_a_model_of_endings_waits_by_meaning_alone():
    assert odds_of_more("Quiero una cita.", "open", "es") is None
    waits = [
        silence_needed(turn("?"), meaning_of(text, "open"), None, Tuning())
        for text in ("How much is a haircut?", "I need a haircut.", "Hello.")
    ]
    assert waits == [0.22, 0.45, 1.1]


def test_long_speech_is_drafted_as_it_goes():
    call = after(WHAT_TIME)
    call.say("Some time after lunch.", seconds=2)
    assert len(call.drafted_seconds) == 3 and not call.recognised_seconds


def test_a_phrase_that_was_cut_in_two_is_recognised_again_as_one():
    call = after(WHAT_TIME, READ_BACK)
    call.recognition_seconds = 0.05
    call.say("At three", when=AT_THREE)
    call.wait(0.26)
    call.say("thirty.", when=AT_THREE)
    call.wait(1)
    assert call.inputs == [Said("At three", heard=1), Said("At three thirty.", heard=1, continues=True)]
    assert call.recognised_seconds[1] > 1.5


class TestTheSecondAfterAYes:
    def test_it_is_acknowledged_at_once_and_handed_over_after_the_second(self):
        call = after(READ_BACK, BOOKED)
        call.say("Yes.", answer="yes")
        ended = call.now
        call.wait_until(lambda: NEWS in call.heard)
        assert len(call.acknowledgements) == 1 and call.acknowledgements[0] - ended < 0.4
        assert call.input_times[0] - ended >= 1 and not call.clears

    def test_a_no_wait_stops_the_acknowledgement_and_is_part_of_the_answer(self):
        call = after(READ_BACK)
        call.say("Yes.", answer="yes")
        call.wait(0.5)
        call.say("No, wait.", answer="no")
        call.wait(2)
        assert call.inputs == [Said("Yes. No, wait.", heard=3)] and len(call.clears) == 1

    def test_a_no_is_not_acknowledged(self):
        call = after(READ_BACK)
        call.say("No.", answer="no")
        call.wait(2)
        assert not call.acknowledgements

    def test_its_echo_is_no_consent(self):
        assert meaning_of(Words("spoken", "US")("acknowledging"), "confirm").answer != "yes"
