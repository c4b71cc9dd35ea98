import errno
from importlib.resources import files

import pytest
from typer.testing import CliRunner

from receptionist.cli import app
from receptionist.settings import SettingsError, load_settings, unknown_settings
from receptionist.simulator import ServerProcess
from receptionist.store import in_use
from receptionist.store.database import DatabaseError
from tests.support.desk import Desk


@pytest.fixture
def dotenv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / ".env"


def test_an_unknown_setting_is_named_with_the_nearest_real_one(dotenv, monkeypatch):
    dotenv.write_text(files("receptionist").joinpath("templates/env").read_text() + "CALENDAR_MARIA=x\nDOMAIN=x\n")
    assert unknown_settings() == []
    dotenv.write_text("RECEPTIONIST_TRANSCRIPTS_DAYS=30\nTRANSCRIPT_DAYS=30\nTWILIO_AUTHTOKEN=x\n")
    monkeypatch.setenv("RECEPTIONIST_BACKUP_HOUR", "1")
    assert {line.split()[0]: line.split()[-1] for line in unknown_settings()} == {
        "RECEPTIONIST_TRANSCRIPTS_DAYS": "RECEPTIONIST_TRANSCRIPT_DAYS?",
        "TRANSCRIPT_DAYS": "RECEPTIONIST_TRANSCRIPT_DAYS?",
        "TWILIO_AUTHTOKEN": "TWILIO_AUTH_TOKEN?",
        "RECEPTIONIST_BACKUP_HOUR": "RECEPTIONIST_BACKUP_HOURS?",
    }


def test_the_doctor_and_the_server_both_say_so(dotenv, monkeypatch):
    dotenv.write_text("RECEPTIONIST_TRANSCRIPTS_DAYS=30\nRECEPTIONIST_VOICE_MODE=gather\n")
    (dotenv.parent / "business.toml").write_text(files("receptionist").joinpath("templates/sample.toml").read_text())
    said = CliRunner().invoke(app, ["doctor"]).output
    assert "Did you mean RECEPTIONIST_TRANSCRIPT_DAYS?" in " ".join(said.split()) and "Nobody is told" in said
    with ServerProcess(dotenv.parent, {}) as server:
        assert "Did you mean RECEPTIONIST_TRANSCRIPT_DAYS?" in server.log


@pytest.mark.parametrize(
    "line", ["TWILIO_AUTH_TOKEN=“s3cret”", "RECEPTIONIST_VOICE_MODE = ‘gather’", "CALENDAR_MARIA=„s3cret“"]
)
def test_curly_quotes_are_named_as_the_cause(dotenv, line):
    dotenv.write_text(line, encoding="utf-8")
    with pytest.raises(SettingsError, match=f"{line.split('=')[0].strip()}: .*curly quotes") as raised:
        load_settings()
    assert "s3cret" not in str(raised.value)


def test_a_data_folder_that_cannot_be_made_or_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    with pytest.raises(DatabaseError, match=r"data folder .* cannot be written to"):
        Desk(f"sqlite:///{tmp_path}/file/data/receptionist.db")

    def read_only(**_):  # modes do not bind root, as whom CI runs
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(in_use, "TemporaryFile", read_only)
    with pytest.raises(DatabaseError, match="cannot be written to: Read-only file system"):
        Desk(f"sqlite:///{tmp_path}/receptionist.db")
