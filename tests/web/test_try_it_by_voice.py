import wave

import numpy as np
import pytest
from playwright.sync_api import expect

from receptionist.simulator.carrier import caller_speech
from receptionist.speech.codec import SAMPLE_RATE
from receptionist.store.tables import Conversation
from tests.support.desk import CALLER, at

pytestmark = pytest.mark.speech
PATIENCE = 25_000


@pytest.fixture
def desk(make_desk):
    return make_desk(voice_mode="stream", most_stream_calls=1)


@pytest.fixture
def microphone(tmp_path):
    record(tmp_path / "microphone.wav", [])
    return tmp_path / "microphone.wav"


@pytest.fixture
def browser_flags(microphone):
    fakes = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    return [*fakes, f"--use-file-for-fake-audio-capture={microphone}%noloop"]


def record(path, samples):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((np.pad(samples, SAMPLE_RATE // 2) * 32767).astype("<i2").tobytes())


def test_a_booking_is_made_through_the_microphone_and_the_keypad(desk, page, microphone):
    def hear(words):
        expect(page.locator(".said:not(.mine)").last).to_contain_text(words, timeout=PATIENCE)

    def say(words):
        # Chromium plays the file from its start whenever the microphone is opened.
        page.get_by_role("button", name="Mute", exact=True).click()
        record(microphone, caller_speech(words))
        page.get_by_role("button", name="Unmute").click()

    def wait_until_it_has_spoken():
        for status in ("Speaking", "Your turn"):
            expect(page.locator("#call-status")).to_have_text(status, timeout=PATIENCE)

    caller_speech("Hello.")  # loads the voice before the call
    page.goto("/try")
    page.get_by_role("button", name="Call with your microphone").click()
    wait_until_it_has_spoken()
    say("I would like to book a haircut on Tuesday at three in the afternoon.")
    wait_until_it_has_spoken()
    hear("name")
    say("My name is David Miller.")
    hear("number")
    for key in CALLER[2:] + "#":
        page.get_by_role("button", name=key, exact=True).click()
    hear("3:00 PM")
    wait_until_it_has_spoken()
    say("Yes, that is right.")
    expect(page.locator("#day .changed")).to_contain_text("David Miller", timeout=PATIENCE)
    page.get_by_role("button", name="Hang up").click()
    expect(page.locator("#call-status")).to_have_text("The call has ended.")
    assert [(booking.start_at, booking.source) for booking in desk.bookings()] == [(at("01-19 15:00"), "voice")]
    assert desk.texts() == []


def test_a_call_takes_a_phone_line_and_a_bad_message_ends_it(desk, app, owner):
    with owner.websocket_connect("wss://testserver/try/call") as first:
        assert "conversation" in first.receive_json()
        assert not app.state.voice.places.reserve("CA1")
        with owner.websocket_connect("wss://testserver/try/call") as second:
            assert "busy" in second.receive()["reason"]
        first.send_json({"key": "x"})
        while (frame := first.receive())["type"] != "websocket.close":
            pass
        assert "malformed" in frame["reason"]
    assert len(desk.rows(Conversation)) == 1
    app.state.voice.speech.close()
