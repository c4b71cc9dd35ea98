import pytest

from receptionist.call.hints import hint_for
from receptionist.speech.codec import decode_mulaw, encode_mulaw, silence
from receptionist.speech.engines import Hint
from receptionist.speech.lone_digits import with_lone_digit


def chances(digit, chance):
    return [chance if value == digit else 0.001 for value in range(10)]


def test_a_word_that_only_just_beat_a_digit_is_that_digit():
    assert with_lone_digit("Heaven.", chances(7, 0.4)) == "Seven."


def test_a_word_that_was_clearly_said_is_kept():
    assert with_lone_digit("Heaven.", chances(7, 0.01)) == "Heaven."


@pytest.mark.parametrize("text", ["A person, please.", "Operator!", "No.", "Stop.", "Fifteen.", "Four.", "415", "Oh."])
def test_requests_and_numbers_are_not_replaced(text):
    assert with_lone_digit(text, chances(9, 0.9)) == text


@pytest.mark.parametrize("asked", ["confirm", "confirm_phone", "offer_alternative", "way_out", "which_booking"])
def test_a_question_that_takes_a_yes_is_heard_without_any_hint(asked):
    assert hint_for(asked, ("Haircut", "Jess")) == Hint()


@pytest.mark.speech
@pytest.mark.parametrize(
    ("said", "heard"),
    [("A person, please.", "person"), ("I don't have it.", "have it"), ("Seven.", "seven"), ("Goodbye.", "bye")],
)
def test_a_caller_who_is_asked_for_digits_may_say_anything(real_speech, said, heard):
    mulaw = silence(0.3) + encode_mulaw(real_speech.voice.speak(said)) + silence(0.2)
    assert heard in real_speech.recogniser.transcribe(decode_mulaw(mulaw), hint_for("phone", ())).text.lower()
