"""Talk and music behind the caller."""

from itertools import pairwise

import pytest

from receptionist.agent.inputs import HungUp, Said, Silence
from receptionist.language.meaning import Need
from receptionist.language.phrasing import Words
from tests.call.test_end_of_turn import meaning_of
from tests.call.test_floor import AT_THREE, OFFER, READ_BACK, TIMES, WHAT_TIME, after
from tests.call.timeline import Timeline, turn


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


class TestLongTalk:
    """It may be a story, or a talker who sounds like the caller."""

    def test_it_gets_a_nod_every_few_seconds_and_is_heard_out(self):
        call = after(turn("How can I help?"))
        began = call.now
        call.say("It is a long story.", seconds=19)
        call.wait(1)
        assert call.inputs == [Said("It is a long story.", heard=1)] and not call.clears
        assert max(later - sooner for sooner, later in pairwise([began, *call.nods, call.input_times[0]])) < 7

    def test_a_nod_does_not_come_between_the_last_word_and_the_reply(self):
        call = after(turn("How can I help?"))
        call.say("It is a long story and", seconds=6.2, unfinished=True)
        call.wait(2)
        assert call.inputs and not call.nods

    def test_a_yes_is_no_consent_where_a_nod_may_have_cut_the_speakerphone_off(self):
        call = after(READ_BACK)
        call._floor._listener._line.echo_ceiling = 0.01
        call.say("Yes, and thank you for everything.", seconds=7, answer="yes")
        call.wait(2)
        assert call.inputs == [Said("", heard=3, drowned=True)]

    @pytest.mark.parametrize("variant", [0, 1])
    def test_the_echo_of_a_nod_is_no_consent(self, variant):
        assert meaning_of(Words("spoken", "US", variant)("listening"), "confirm").answer != "yes"


class TestOneTalkerAsLoudAsTheCaller:
    MAN, WOMAN = 82.0, 92.0

    def test_another_pitch_ends_the_turn_and_keeps_the_callers_words(self):
        call = after(WHAT_TIME, OFFER)
        call.say("At three,", seconds=2, pitch=self.MAN, when=AT_THREE)
        ended = call.now
        call.say("in other news", seconds=20, pitch=self.WOMAN, when=AT_THREE)
        assert call.inputs[0].text.startswith("At three") and call.input_times[0] - ended < 7
        assert call.heard[1:5] == list(TIMES) and not call.clears

    def test_the_callers_pitch_is_known_from_an_earlier_turn(self):
        call = after(WHAT_TIME, WHAT_TIME)
        call.say("At three.", seconds=1, pitch=self.WOMAN, when=AT_THREE)
        call.wait(2)
        call.say("in other news", seconds=7.5, pitch=self.MAN, unsure=True)
        assert call.inputs[1] == Said("", heard=1, drowned=True)

    def test_a_story_whose_pitch_only_sinks_is_heard_out(self):
        call = after(turn("How can I help?"))
        call.say("Well,", seconds=2, pitch=self.WOMAN)
        call.say("it is a long story.", seconds=20, pitch=self.WOMAN - 4)
        assert not call.inputs

    def test_so_is_a_slow_spelling(self):
        call = after(turn("Spell it?", asked="spell_name"))
        for _ in range(20):
            call.say("B as in boy,", seconds=1)
            call.wait(1.1)
        assert not call.inputs

    def test_one_who_was_there_as_we_picked_up_is_not_waited_for(self):
        call = Timeline(WHAT_TIME)
        call.say("in other news", seconds=7.5, unsure=True)
        assert call.inputs == [Said("", heard=0, drowned=True)]

    @pytest.mark.parametrize(("services", "text"), [((), ""), (("haircut",), "it all went wrong")])
    def test_their_troubles_start_a_booking_only_if_a_service_fits(self, services, text):
        call = Timeline(WHAT_TIME)
        call.say("it all went wrong", seconds=7.5, task="book", need=Need(services))
        assert call.inputs == [Said(text, heard=0, drowned=not text)]

    def test_one_who_sounds_the_same_holds_a_short_answer_for_a_bounded_time_and_only_once(self):
        call = after(WHAT_TIME, OFFER)
        call.say("in other news", seconds=26, unsure=True)
        assert call.inputs == [Said("", heard=1, drowned=True)] and call.heard[-4:] == list(TIMES)

    def test_a_caller_who_was_taken_for_one_is_heard_again_after_a_moment(self):
        call = after(WHAT_TIME, WHAT_TIME)
        call.say("And on", seconds=15.5)
        call.wait(1.5)
        call.say("At three.", when=AT_THREE)
        call.wait(0.5)
        assert call.inputs[-1].text == "At three."

    def test_a_yes_that_it_follows_is_no_consent(self):
        call = after(READ_BACK)
        call.say("Yes.", seconds=2, pitch=self.MAN, answer="yes")
        call.say("Yes.", seconds=9, pitch=self.WOMAN, answer="yes")
        assert call.inputs == [Said("", heard=3, drowned=True)]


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
