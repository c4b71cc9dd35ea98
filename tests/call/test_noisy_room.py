"""Talk and music behind the caller."""

import pytest

from receptionist.agent.inputs import HungUp, Said, Silence
from tests.call.test_floor import AT_THREE, OFFER, READ_BACK, TIMES, WHAT_TIME, after
from tests.call.timeline import Timeline


def chatter(call, seconds, level=0.05):
    call.say("and so on", seconds, level, steady=True, unsure=True)


def test_talk_behind_the_caller_neither_holds_their_turn_open_nor_joins_it():
    call = after(WHAT_TIME)
    call.say("At three.", when=AT_THREE)
    call.wait(0.064)
    ended = call.now
    chatter(call, 6)
    assert [said.text.removesuffix(" and so on") for said in call.inputs] == ["At three."]
    assert call.input_times[0] - ended < 3.2 and call.recognised_seconds[-1] < 1.3


def test_a_crowd_alone_says_nothing_and_is_not_waited_for():
    call = after(WHAT_TIME)
    chatter(call, 15, level=0.2)
    assert call.inputs == [Said("", heard=1, drowned=True), Silence(heard=1)]


def test_a_crowd_holds_up_a_reply_only_once():
    call = Timeline(OFFER)
    call.wait(1)
    chatter(call, 13)
    assert call.heard == list(TIMES) and len(call.clears) == 1 and not call.inputs


def test_music_with_a_beat_is_known_by_having_no_words():
    call = after(WHAT_TIME)
    call.say("", seconds=6)
    assert call.inputs == [Said("", heard=1, drowned=True)]


def test_a_long_soft_first_answer_is_the_callers():
    call = after(WHAT_TIME)
    call.say("Well, it is a long story.", seconds=12, level=0.02)
    call.wait(2)
    assert call.inputs == [Said("Well, it is a long story.", heard=1)]


@pytest.mark.parametrize("seconds", [4, 20])
def test_a_voice_that_sinks_after_a_loud_start_loses_no_word_and_is_not_waited_for_for_ever(seconds):
    call = after(WHAT_TIME)
    call.say("Four one two,", seconds=1, level=0.13)
    ended = call.now
    call.say("eight eight nine six.", seconds, level=0.05)
    call.wait(1)
    assert call.inputs[0] == Said("Four one two, eight eight nine six.", heard=1) and call.input_times[0] - ended < 8


def in_a_noisy_room_at_the_read_back():
    call = Timeline(READ_BACK)
    chatter(call, 11)
    assert call.heard == list(READ_BACK.parts)
    return call


def test_a_yes_is_no_consent_where_a_quiet_no_could_follow_unheard():
    call = in_a_noisy_room_at_the_read_back()
    call.say("Yes.", answer="yes")
    call.say("Yes.", 1.5, level=0.05, steady=True, answer="yes")
    assert call.inputs == [Said("", heard=3, drowned=True)] and not call.acknowledgements


def test_nor_is_it_when_the_caller_hangs_up():
    call = in_a_noisy_room_at_the_read_back()
    call.say("Yes.", answer="yes")
    chatter(call, 0.4)
    call.close(hung_up=True)
    call.stall(1)
    assert call.inputs == [HungUp("", heard=3)]


def test_a_room_that_falls_quiet_is_forgotten():
    call = after(WHAT_TIME, WHAT_TIME)
    chatter(call, 5, level=0.2)
    call.wait(3.5)
    call.say("At three.", level=0.1, when=AT_THREE)
    call.wait(0.5)
    assert call.inputs[-1].text == "At three."


def test_a_drowned_answer_brings_the_keypad_at_once_and_a_key_books(call):
    call.say("I'd like a haircut on Tuesday at three", "Jane Doe")
    reply = call.do(Said("", drowned=True))
    assert "a lot of noise" in reply.text and "press 1" in reply.text.lower() and not call.bookings()
    call.press("1")
    assert len(call.bookings()) == 1
