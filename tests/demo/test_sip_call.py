import subprocess
import sys

import pytest


@pytest.mark.speech
def test_a_client_on_another_sip_stack_books_by_voice(tmp_path):
    command = [sys.executable, "-m", "receptionist", "demo", "--sip"]
    demo = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert "over SIP" in demo.stdout and "2027-03-03T15:00:00-05:00" in demo.stdout
