from typer.testing import CliRunner

from receptionist.cli import app, chat

BOOK = "book a haircut for Jane Doe on Tuesday at 2pm"


def test_only_a_yes_in_the_same_run_approves_piped_requests(desk, monkeypatch):
    monkeypatch.setattr(chat, "load_settings", lambda: desk.settings)
    monkeypatch.setattr(chat, "build_core", lambda settings: desk.core)

    def run(*lines):
        return CliRunner().invoke(app, ["assistant"], input="\n".join(lines), catch_exceptions=False).stdout

    assert "until you approve" in run(BOOK)
    run("yes")
    assert desk.bookings() == []
    assert "Booked: Haircut for Jane Doe" in run(BOOK, "", "yes")
    assert [each.name for each in desk.bookings()] == ["Jane Doe"]
