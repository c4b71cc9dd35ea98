import subprocess
import sys


def run(folder, *arguments, typed=""):
    command = [sys.executable, "-m", "receptionist", *arguments]
    return subprocess.run(command, cwd=folder, input=typed, capture_output=True, text=True, check=False, timeout=120)


def test_init_then_chat_books_and_init_never_overwrites(tmp_path):
    run(tmp_path, "init")
    secrets = (tmp_path / ".env").read_text()
    assert "RECEPTIONIST_API_TOKEN=\n" not in secrets
    assert "exists already" in run(tmp_path, "init").stdout and (tmp_path / ".env").read_text() == secrets
    chat = run(tmp_path, "chat", "--phone", "+12025550134", typed="The earliest haircut\nyes\nJane Doe\nyes\n")
    assert "You're booked" in chat.stdout


def test_a_missing_business_file_gets_the_cure_and_no_traceback(tmp_path):
    (tmp_path / ".env").write_text("RECEPTIONIST_BUSINESS=salon.toml\n")  # named, so this is no first run
    result = run(tmp_path, "serve")
    assert result.returncode == 1 and "receptionist init" in result.stderr and "Traceback" not in result.stderr
