import socket

import numpy as np
import pytest

from receptionist.settings import Settings
from receptionist.speech import SpeechError, load_speech
from receptionist.speech.codec import decode_mulaw, encode_mulaw, silence
from receptionist.speech.engines import Hint, tidy
from receptionist.speech.piper_voice import PiperVoice
from receptionist.speech.recogniser_files import WHISPER_FILES, converted_whisper

NAMES = Hint(("Haircut", "Balayage", "Priya", "Marcus"))


@pytest.mark.speech
class TestRealModels:
    @pytest.mark.parametrize("hint", [Hint(), NAMES])
    def test_what_the_voice_says_is_heard_over_a_phone_line(self, real_speech, hint):
        mulaw = silence(0.3) + encode_mulaw(real_speech.voice.speak("I would like a haircut on Tuesday morning."))
        assert "haircut on tuesday morning" in real_speech.recogniser.transcribe(decode_mulaw(mulaw), hint).text.lower()

    def test_the_voice_repeats_itself_exactly_starts_at_once_and_can_slow_down(self, real_speech):
        speak = real_speech.voice.speak
        audio = speak("What day would suit you?")
        assert np.array_equal(audio, speak("What day would suit you?"))
        assert np.abs(audio[:400]).max() > 0.005
        assert len(speak("What day would suit you?", "slow")) > 1.1 * len(audio)

    def test_the_detector_finds_speech_however_the_audio_is_cut(self, real_speech):
        mulaw = silence(0.5) + encode_mulaw(real_speech.voice.speak("Next Tuesday, please.")) + silence(0.5)
        detector = real_speech.new_detector()
        frames = [frame for start in range(0, len(mulaw), 160) for frame in detector.feed(mulaw[start : start + 160])]
        assert frames == real_speech.new_detector().feed(mulaw)
        assert frames[5].speech < 0.1 and frames[-1].speech < 0.35
        assert sum(frame.speech > 0.5 for frame in frames) > 20
        assert not any(frame.key_tone for frame in frames)

    @pytest.mark.parametrize("pitches", [(697, 1209), (770, 1336), (852, 1477), (941, 1336)])
    def test_a_key_tone_is_not_speech(self, real_speech, pitches):
        tone = sum(0.2 * np.sin(2 * np.pi * pitch * np.arange(2048) / 8000) for pitch in pitches)
        frames = real_speech.new_detector().feed(encode_mulaw(tone))
        assert [(frame.key_tone, frame.speech) for frame in frames] == [(True, 0)] * 8

    def test_cached_models_need_no_network(self, real_speech, monkeypatch):
        attempts = []
        monkeypatch.setattr(socket.socket, "connect", attempts.append)
        monkeypatch.setattr(socket.socket, "send", attempts.append)
        load_speech(Settings(_env_file=None)).close()
        assert attempts == []


def test_a_broken_model_is_named_and_leaves_nothing_behind(tmp_path):
    with pytest.raises(SpeechError, match=r"lacks config\.json"):
        converted_whisper(str(tmp_path), tmp_path / "cache")
    for name in WHISPER_FILES:
        (tmp_path / name).write_text("{}")
    with pytest.raises(SpeechError, match="Could not convert"):
        converted_whisper(str(tmp_path), tmp_path / "cache")
    assert list((tmp_path / "cache" / "whisper").iterdir()) == []


def test_a_misspelled_voice_gets_an_example():
    with pytest.raises(SpeechError, match="such as en_US"):
        PiperVoice("john")


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        (" [BLANK_AUDIO]", ""),
        ("(coughs) Yes.", "Yes."),
        ("...", ""),
        ("No. " * 30 + "N", "No."),
        ("five, five, five, five, oh, one", "five, five, five, five, oh, one"),
    ],
)
def test_transcripts_lose_notes_and_loops_but_not_digits(raw, clean):
    assert tidy(raw) == clean
