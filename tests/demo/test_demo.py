import os
import subprocess
import sys
import wave

import pytest

from receptionist.demo import DemoResult

RIGHT = {
    "status": "confirmed",
    "service": "haircut",
    "start": "2027-03-03T15:00:00-05:00",
    "customer": {"name": "David Miller", "phone": "+12025550134"},
}


@pytest.mark.speech
def test_the_demo_books_by_voice_whatever_the_users_own_settings_are(tmp_path):
    (tmp_path / ".env").write_text("RECEPTIONIST_BUSINESS=missing.toml\nRECEPTIONIST_VOICE_MODE=wrong\n")
    environment = os.environ | {"DATABASE_URL": f"sqlite:///{tmp_path}/mine.db", "TWILIO_PHONE_NUMBER": "wrong"}
    command = [sys.executable, "-m", "receptionist", "demo"]
    demo = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=900)

    assert demo.returncode == 0, demo.stdout + demo.stderr
    before_correction, after_correction = demo.stdout.split("make it Wednesday")
    assert "Tuesday" in before_correction.rpartition("Receptionist:")[2]
    assert "Text message" in after_correction and RIGHT["start"] in after_correction
    assert {path.name for path in tmp_path.iterdir()} == {".env", "demo-call.wav"}
    with wave.open(str(tmp_path / "demo-call.wav")) as recording:
        assert recording.getnframes() > 20 * recording.getframerate()


@pytest.mark.parametrize(
    ("bookings", "texts", "faults"),
    [
        ([RIGHT], ["Booked"], 0),
        ([], [], 1),
        ([RIGHT, RIGHT], ["Booked"], 1),
        ([RIGHT], [], 1),
        ([RIGHT | {"start": "2027-03-02T15:00:00-05:00"}], ["Booked"], 1),
        ([RIGHT | {"service": "color"}], ["Booked"], 1),
    ],
)
def test_only_the_wanted_booking_with_one_text_passes(bookings, texts, faults):
    assert len(DemoResult(bookings, texts, []).faults) == faults
