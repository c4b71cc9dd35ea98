import io
import wave

import pytest

from tests.web.forms import form_on


def test_the_owner_chooses_a_voice_and_says_how_a_name_sounds(owner, desk):
    typed = {"voice.name": "john", "voice.pronunciations.0.word": "Maria", "voice.pronunciations.0.say": "Mariah"}
    form_on(owner, "/settings/voice").send(**typed)
    voice = desk.core.business().voice
    assert voice.piper_voice == "en_US-john-medium" and voice.aloud("Maria's, not Marian") == "Mariah's, not Marian"
    page = owner.get("/settings/voice")
    assert "/voice-samples/john" in page.text and "media-src 'self'" in page.headers["content-security-policy"]


def test_only_a_listed_voice_has_a_sample(owner):
    assert owner.get("/voice-samples/en_US-other-medium").status_code == 404


@pytest.mark.speech
def test_a_sample_is_seconds_of_phone_audio(owner):
    with wave.open(io.BytesIO(owner.get("/voice-samples/linda").content)) as sample:
        assert sample.getframerate() == 8000 and sample.getnframes() > 16000
