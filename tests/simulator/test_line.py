import numpy as np
import pytest

from receptionist.simulator import Line
from receptionist.simulator.line import SPEECH_LEVEL
from receptionist.speech.codec import decode_mulaw, silence


def test_a_clean_line_changes_nothing():
    assert Line().carry(bytes(range(160))) == bytes(range(160))


def test_noise_lies_as_far_below_speech_as_asked():
    level = decode_mulaw(Line(noise_db=15).carry(silence(2))).std()
    assert 20 * np.log10(SPEECH_LEVEL / level) == pytest.approx(15, abs=0.3)


def test_the_same_seed_loses_the_same_frames():
    first, second = ([line.carry(b"\xff") for _ in range(5000)] for line in (Line(None, 0.02), Line(None, 0.02)))
    assert first == second
    assert 70 < first.count(None) < 130


def test_a_share_above_one_is_refused():
    with pytest.raises(ValueError, match="between 0 and 1"):
        Line(lost_share=2)
