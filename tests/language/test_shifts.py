from datetime import timedelta

import pytest

from receptionist.language.en.shifts import read_shift


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("Can I push it back an hour?", 60),
        ("bring it forward by half an hour", -30),
        ("forty-five minutes earlier", -45),
        ("two weeks later please", 20160),
        ("I'll ring back in an hour", None),
    ],
)
def test_an_amount_and_a_direction_make_a_shift(text, minutes):
    assert read_shift(text) == (minutes and timedelta(minutes=minutes))
