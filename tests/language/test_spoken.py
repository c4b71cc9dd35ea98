from datetime import date, time

import pytest

from receptionist.language.en import spoken


def test_days_and_times_are_spelled_out():
    assert spoken.spoken_day(date(2027, 1, 20), "US") == "Wednesday, January twentieth"
    assert spoken.spoken_day(date(2027, 1, 22), "GB") == "Friday, the twenty-second of January"
    times = [time(9, 5), time(12), time(15, 30)]
    assert list(map(spoken.spoken_time, times)) == ["nine oh five A-M", "noon", "three thirty PM"]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("from $120", "from 120 dollars"),
        ("$45.50-$60", "45 dollars 50 to 60 dollars"),
        ("Open 10:00 AM-5pm", "Open ten A-M to five PM"),
        ("Call 202-555-0100", "Call two zero two, five five five, zero one zero zero"),
    ],
)
def test_the_owners_words_are_made_speakable(typed, said):
    assert spoken.spoken_text(typed) == said
