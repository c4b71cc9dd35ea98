import pytest

from receptionist.language.en.unfinished import trails_off
from receptionist.speech.whisper_endings import is_a_bare_day, with_trailing_off


def test_a_day_that_nearly_had_a_joining_word_is_unfinished():
    assert trails_off(with_trailing_off("March 9.", [0.0001, 0.012]), "date_time")


def test_a_day_that_ended_plainly_is_left_alone():
    assert with_trailing_off("March 9.", [0.0001, 0.0002]) == "March 9."


@pytest.mark.parametrize("text", ["", "Friday at 3.", "Friday 3:30", "Friday 3 p.m.", "Friday morning."])
def test_a_day_with_its_time_is_never_held_up(text):
    assert not is_a_bare_day(text)
