from datetime import time

import pytest

from receptionist.agent.inputs import HungUp, Pressed, Said, Silence
from receptionist.call.tuning import Tuning
from receptionist.language.meaning import When
from receptionist.speech.detector import FRAME_SECONDS
from tests.call.timeline import PHRASES, Timeline, turn

FACTS, QUESTION = "A haircut on Tuesday at three with Sam.", "Shall I book it?"
READ_BACK = turn("Let me check.", FACTS, QUESTION, asked="confirm", facts_parts=2)
NEWS, ANYTHING_ELSE = "You are booked for Tuesday at three.", "Anything else?"
BOOKED = turn(f"{NEWS} {ANYTHING_ELSE}", asked="anything_else", wrote=True)
TIMES = ("I have ten in the morning,", "or one in the afternoon,", "or four in the afternoon.", "Which suits you?")
OFFER = turn(*TIMES, asked="offer_alternative")
WHAT_TIME = turn("What time?", asked="time")
AT_THREE = When(times=(time(15),))  # the floor looks only at whether a time was given


def after(question, *replies, **options):
    call = Timeline(question, *replies, **options)
    call.listen_to(question.parts[-1])
    call.wait(0.5)
    return call


def just_booked(*replies):
    call = after(READ_BACK, BOOKED, *replies)
    call.say("Yes.", answer="yes")
    call.wait_until(lambda: call.inputs)
    call.wait(0.2)
    return call


class TestEndOfTurn:
    def test_a_complete_answer_is_taken_as_soon_as_it_is_recognised(self):
        call = after(WHAT_TIME)
        call.say("At three.", when=AT_THREE)
        call.wait(0.42)
        assert call.inputs == [Said("At three.", heard=1)]

    @pytest.mark.parametrize(("line_noise", "frames"), [(0.0, 1), (0.03, 3)])
    def test_recognition_starts_sooner_when_the_voice_has_plainly_faded(self, line_noise, frames):
        call = after(WHAT_TIME)
        call.say("At three.", when=AT_THREE)
        call.wait((frames - 1) * FRAME_SECONDS, line_noise)
        assert not call.recognised_seconds
        call.wait(FRAME_SECONDS, line_noise)
        assert len(call.recognised_seconds) == 1

    @pytest.mark.parametrize("pause", [0.3, 0.6, 0.9])
    def test_an_unfinished_phrase_is_waited_for(self, pause):
        call = after(WHAT_TIME)
        call.say("Maybe at", unfinished=True)
        call.wait(pause)
        call.say("three.", when=AT_THREE)
        call.wait(1)
        assert call.inputs == [Said("Maybe at three.", heard=1)]

    def test_the_pause_after_a_hello_is_not_the_end_of_the_turn(self):
        call = after(turn("How can I help?"))
        call.say("Hello,", move="greeting")
        call.wait(0.7)
        call.say("a haircut please.", task="book")
        call.wait(1)
        assert call.inputs == [Said("Hello, a haircut please.", heard=1)]

    def test_a_number_in_three_groups_is_one_number(self):
        call = after(turn("Your number?", asked="phone"))
        for group in ("202", "555"):
            call.say(group)
            call.wait(0.9)
        call.say("0134", phone="+12025550134")
        assert call.sent == ["Your number?"]
        call.wait(0.5)
        assert call.inputs == [Said("202 555 0134", heard=1)]

    def test_a_caller_who_goes_on_is_heard_as_one_turn_and_then_given_longer(self):
        call = after(WHAT_TIME, READ_BACK, WHAT_TIME)
        call.say("At three.", when=AT_THREE)
        call.wait(0.7)
        call.say("thirty.")
        call.listen_to("What time?")
        call.wait_until(lambda: call.heard.count("What time?") == 2)
        assert call.inputs[1] == Said("At three thirty.", heard=1, continues=True)
        assert FACTS not in call.heard
        call.say("At four.", when=AT_THREE)
        call.wait(0.42)
        assert len(call.inputs) == 2
        call.wait(0.2)
        assert call.inputs[2] == Said("At four.", heard=1)

    def test_a_timer_ends_the_turn_when_frames_stop_in_mid_word(self):
        call = after(WHAT_TIME)
        call.say("At thr")
        call.stall(1)
        assert call.inputs == [Said("At thr", heard=1)]

    def test_long_speech_is_recognised_in_pieces_and_handed_over_whole(self):
        call = after(turn("Your message?", asked="message", patient=True))
        for number in range(8):
            call.say(f"Sentence {number}.", seconds=5)
            call.wait(0.4)
        call.wait(2)
        assert call.inputs == [Said(" ".join(f"Sentence {number}." for number in range(8)), heard=1)]
        assert max(call.recognised_seconds) < 12

    def test_speech_that_never_pauses_still_ends(self):
        call = after(turn("How can I help?"))
        call.say("And on", seconds=29)
        assert not call.inputs
        call.say("And on", seconds=2)
        assert len(call.inputs) == 1
        assert max(call.recognised_seconds) < 21


class TestConsent:
    def test_a_yes_waits_for_a_second_of_silence(self):
        call = after(READ_BACK)
        call.say("Yes.", answer="yes")
        call.wait(0.96)
        assert call.inputs == []
        call.wait(0.1)
        assert call.inputs == [Said("Yes.", heard=3)]

    def test_frames_that_come_late_do_not_shorten_that_second(self):
        call = after(READ_BACK)
        call.say("Yes.", answer="yes")
        call.stall(0.6)
        call.wait(0.6)
        assert call.inputs == []

    def test_a_yes_that_is_taken_back_is_never_handed_over_alone(self):
        call = after(READ_BACK)
        call.say("Yes.", answer="yes")
        call.wait(0.8)
        call.say("No, wait.", answer="no")
        call.wait(2)
        assert call.inputs == [Said("Yes. No, wait.", heard=3)]

    def test_a_yeah_in_the_middle_of_the_read_back_is_no_answer(self):
        call = Timeline(READ_BACK)
        call.wait(2)
        call.say("Yeah.", answer="yes")
        call.listen_to(QUESTION)
        assert call.heard == list(READ_BACK.parts)
        call.say("No, Thursday.", answer="no")
        call.wait(1)
        assert call.inputs == [Said("No, Thursday.", heard=3)]

    def test_a_yes_over_the_closing_question_counts(self):
        call = Timeline(READ_BACK)
        call.listen_to(FACTS)
        call.wait(0.5)
        call.say("Yes.", answer="yes")
        call.wait(1.1)
        assert call.inputs == [Said("Yes.", heard=2)]

    @pytest.mark.parametrize("start", [2, 6])
    def test_a_no_of_150_ms_is_acted_on(self, start):
        call = Timeline(READ_BACK)
        call.wait(start)
        call.say("No.", seconds=0.13, answer="no")
        call.wait(0.6)
        assert [said.text for said in call.inputs] == ["No."]

    def test_a_late_transcript_is_handled_once(self):
        call = after(READ_BACK, BOOKED)
        call.recognition_seconds = 1.5
        call.say("Yes.", answer="yes")
        call.listen_to(ANYTHING_ELSE)
        assert call.inputs == [Said("Yes.", heard=3)]

    def test_a_television_neither_stops_the_read_back_nor_agrees_to_it(self):
        call = after(WHAT_TIME, READ_BACK)
        call.say("At three.", when=AT_THREE)
        call.wait(2)
        call.say("Tonight at ten.", seconds=1.5, level=0.02)
        call.listen_to(QUESTION)
        call.wait(1)
        call.say("Yes!", level=0.02, answer="yes")
        call.wait(2)
        assert call.clears == []
        assert call.inputs[1:] == [Said("", heard=3)]

    def test_thanks_just_after_the_write_does_not_cost_the_news(self):
        call = just_booked()
        call.say("Oh, thanks.", move="thank_you")
        call.listen_to(ANYTHING_ELSE)
        assert call.heard.count(NEWS) == 1
        assert len(call.inputs) == 1

    def test_news_that_is_cut_off_opens_the_next_reply(self):
        call = just_booked(turn("Shall I undo it?"))
        call.say("No, wait.", move="retraction")
        call.listen_to("Shall I undo it?")
        assert call.inputs[1] == Said("No, wait.", heard=0, continues=False)
        assert call.heard[-2:] == [NEWS, "Shall I undo it?"]


class TestInterruptions:
    def test_speech_stops_our_audio_and_cleared_parts_are_not_heard(self):
        call = Timeline(OFFER)
        call.listen_to(TIMES[1])
        began = call.now
        call.say("That one.")
        call.wait(1)
        assert call.clears[0] - began < 0.2
        assert call.inputs == [Said("That one.", heard=2)]

    @pytest.mark.parametrize(("sound", "cues"), [("", ()), ("Mm-hm.", ("backchannel",))])
    def test_the_reply_resumes_from_the_clause_that_a_cough_or_a_nod_cut_off(self, sound, cues):
        call = Timeline(OFFER)
        call.wait(2.5)
        call.say(sound, seconds=0.6, move=next(iter(cues), None))
        call.listen_to(TIMES[-1])
        assert len(call.clears) == 1
        assert call.heard == list(TIMES)
        assert call.inputs == []

    def test_a_cough_for_an_answer_gets_the_question_again(self):
        call = after(WHAT_TIME)
        call.cough()
        call.wait(1.2)
        assert call.inputs == [Said("", heard=1)]

    def test_steady_noise_cannot_keep_a_reply_from_its_end(self):
        call = Timeline(READ_BACK)
        for _ in range(8):
            call.cough(0.4)
            call.wait(1)
        assert call.heard == list(READ_BACK.parts)

    def test_our_echo_stops_us_only_once(self):
        call = Timeline(OFFER)
        call.wait(0.3)
        call.say("I have ten", level=0.04, when=AT_THREE)
        call.wait(0.8)
        call.say("I have ten in the morning", seconds=3, level=0.04, when=AT_THREE)
        call.listen_to(TIMES[-1])
        assert len(call.clears) == 1
        assert call.inputs == []

    def test_a_caller_who_repeats_our_words_is_no_echo(self):
        call = Timeline(OFFER)
        call.listen_to(TIMES[0])
        call.say("Ten in the morning.", when=AT_THREE)
        call.wait(1)
        assert call.inputs == [Said("Ten in the morning.", heard=1)]

    def test_audio_that_is_synthesised_after_a_clear_is_never_played(self):
        call = after(WHAT_TIME, OFFER)
        call.synthesis_seconds = 1.5
        call.say("At three.", when=AT_THREE)
        call.wait(2.6)
        call.say("Wait, stop.", seconds=1)
        call.wait(6)
        assert len(call.clears) == 1
        assert call.sent == ["What time?", TIMES[0], "Go on."]


class TestKeypad:
    def test_a_key_stops_the_reply_and_its_tone_is_not_speech(self):
        call = Timeline(READ_BACK)
        call.wait(2)
        call.say("Bye!", seconds=0.1, move="goodbye")
        call.press("1")
        call.wait(2)
        assert call.inputs == [Pressed("1", heard=1)]
        assert len(call.clears) == 1

    @pytest.mark.parametrize(("keys", "wait"), [("2025550134", 0), ("2025550134#", 0), ("5550134#", 0), ("202", 3)])
    def test_digits_end_when_complete_at_hash_or_after_a_pause(self, keys, wait):
        call = after(turn("Your number?", asked="phone", keypad_digits=10))
        call.press(keys)
        call.wait(wait)
        assert call.inputs == [Pressed(keys.rstrip("#"), heard=1)]


class TestNobodyIsStranded:
    def test_a_slow_turn_gets_a_holding_phrase_and_a_hello_does_not_derail_it(self):
        call = after(WHAT_TIME, READ_BACK)
        call.agent_seconds = 4
        call.say("At three.", when=AT_THREE)
        call.wait(2.4)
        call.say("Hello?", move="presence")
        call.listen_to(QUESTION)
        assert call.heard == ["What time?", PHRASES.holding, *READ_BACK.parts]
        assert len(call.inputs) == 1

    @pytest.mark.parametrize(("patient", "seconds"), [(False, 7), (True, 30)])
    def test_silence_is_timed_from_the_end_of_the_question(self, patient, seconds):
        call = after(turn(*TIMES, patient=patient))
        call.wait(seconds - 1)
        assert call.inputs == []
        call.wait(1)
        assert call.inputs == [Silence(heard=4)]

    @pytest.mark.parametrize(("reply", "agent_seconds"), [(None, 0), (READ_BACK, 60)])
    def test_a_turn_that_fails_or_hangs_ends_in_an_apology(self, reply, agent_seconds):
        call = after(WHAT_TIME, reply)
        call.agent_seconds = agent_seconds
        call.say("At three.")
        call.wait_until(lambda: call.finished_at)
        assert call.heard[-1] == PHRASES.trouble

    def test_a_broken_voice_ends_the_stream(self):
        call = after(WHAT_TIME)
        call.voice_works = False
        call.say("At three.")
        call.wait(1)
        assert call.finished_at

    def test_a_transcript_that_never_comes_is_asked_for_again(self):
        call = after(WHAT_TIME)
        call.recognition_seconds = 1000
        call.say("At three.")
        call.wait(9)
        assert call.inputs == [Said("", heard=1)]

    def test_a_call_has_a_longest_length(self):
        call = Timeline(WHAT_TIME, tuning=Tuning(longest_call_seconds=20))
        call.wait_until(lambda: call.finished_at)
        assert call.heard[-1] == PHRASES.too_long
        assert isinstance(call.inputs[-1], HungUp)


class TestTheEnd:
    GOODBYE = "Thank you for calling and have a very good day."

    @pytest.mark.parametrize("follow", ["hang_up", "transfer"])
    def test_the_end_waits_for_the_last_mark(self, follow):
        call = after(turn(ANYTHING_ELSE, asked="anything_else"), turn(self.GOODBYE, follow=follow))
        call.say("That's all, bye.", move="goodbye")
        call.wait(1)
        call.say("Bye.", move="goodbye")
        assert call.finished_at is None
        call.listen_to(self.GOODBYE)
        assert call.finished_at == call.now
        assert len(call.inputs) == 1

    def test_a_lost_mark_does_not_hold_the_line_for_ever(self):
        call = Timeline(turn(self.GOODBYE, follow="hang_up"))
        call.marks_return = False
        call.wait(7)
        assert call.finished_at > 3

    def test_last_words_go_with_the_hang_up(self):
        call = after(READ_BACK)
        call.say("Yes.", answer="yes")
        call.close(hung_up=True)
        call.stall(1)
        assert call.inputs == [HungUp("Yes.", heard=3)]
        assert call.finished_at

    def test_a_hang_up_waits_for_the_turn_under_way(self):
        call = after(WHAT_TIME, READ_BACK)
        call.agent_seconds = 1
        call.say("At three.", when=AT_THREE)
        call.wait(0.5)
        call.close(hung_up=True)
        call.stall(2)
        assert call.inputs[1] == HungUp("", heard=0)
        assert call.input_times[1] - call.input_times[0] >= 1

    def test_a_stream_that_dies_is_no_hang_up(self):
        call = after(READ_BACK)
        call.say("Yes.", answer="yes")
        call.close(hung_up=False)
        call.stall(2)
        assert call.inputs == []
        assert call.finished_at
