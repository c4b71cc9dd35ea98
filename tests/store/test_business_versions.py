import time
from importlib.resources import files

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from receptionist import cli
from receptionist.app import build_core, create_app
from receptionist.business import parse_business
from receptionist.settings import Settings
from receptionist.tools.business import AddFaq, add_faq
from receptionist.tools.context import Actor, ToolContext
from tests.support.desk import NOW, STAFF, salon

SALON = files("receptionist").joinpath("templates/salon.toml").read_text()
DOGS = AddFaq(question="Can I bring my dog?", answer="Dogs are welcome.")


@pytest.fixture
def file(tmp_path, monkeypatch, sqlite_url):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", sqlite_url)
    monkeypatch.setenv("RECEPTIONIST_START_TIME", NOW.isoformat())
    (tmp_path / "business.toml").write_text(SALON)
    return tmp_path / "business.toml"


def start(business=None):
    return build_core(Settings(voice_mode="gather"), business=business)


def add_dogs(core):
    with core.database.write() as work:
        add_faq(ToolContext(work, core.business(), STAFF), DOGS)
        work.commit()


def rename(file):
    file.write_text(file.read_text().replace("Willow", "Birch"))


def command(*words, typed=""):
    return CliRunner().invoke(cli.app, ["business", *words], input=typed)


def test_a_changed_file_is_applied_at_start(file):
    start()
    rename(file)
    assert start().business().name == "Birch Hair Studio"


def test_dashboard_changes_outlive_an_unchanged_or_missing_file(file):
    add_dogs(start())
    file.write_text(SALON + "# only a comment\n")
    assert start().business().faq[-1].answer == DOGS.answer
    file.unlink()
    assert start().business().faq[-1].answer == DOGS.answer


def test_when_both_changed_the_stored_one_is_kept_and_the_owner_is_told(file, caplog):
    add_dogs(start())
    rename(file)
    core = start()
    browser = TestClient(
        create_app(core.settings, core=core, open_access=True), "http://127.0.0.1", client=("127.0.0.1", 1)
    )
    assert core.business().name == "Willow Hair Studio"
    assert "NOT applied" in caplog.text
    assert "both been changed" in browser.get("/settings").text
    assert command("import").exit_code == 0
    assert "both been changed" not in browser.get("/settings").text
    assert start().business().name == "Birch Hair Studio"


def test_an_exported_file_can_be_edited_and_is_then_applied(file):
    add_dogs(start())
    assert parse_business(command("export").output) == start().business()
    command("export", str(file), "--yes")
    rename(file)
    business = start().business()
    assert (business.name, business.faq[-1].answer) == ("Birch Hair Studio", DOGS.answer)


@pytest.mark.parametrize(
    "template",
    sorted(each.name for each in files("receptionist").joinpath("templates").iterdir() if each.name.endswith(".toml")),
)
def test_an_export_loses_nothing(file, template):
    text = files("receptionist").joinpath("templates", template).read_text()
    file.write_text(text)
    command("import")
    file.unlink()
    assert parse_business(command("export").output) == parse_business(text)


def test_an_import_lists_stranded_bookings_and_asks_first(file, desk):
    desk.book("01-19 15:00")
    other = file.with_name("other.toml")
    other.write_text(SALON + "[[closures]]\nfrom = 2027-01-19\n")
    refused = command("import", str(other), typed="n\n")
    assert (refused.exit_code, "Pat Lee: Closed that day" in refused.output) == (1, True)
    assert not parse_business(command("export").output).closures
    command("import", str(other), typed="y\n")
    assert parse_business(command("export").output).closures


def test_a_business_that_is_given_wins_over_the_stored_one(file):
    add_dogs(start())
    assert start(salon(name="Given")).business() == salon(name="Given")


def test_another_process_follows_even_inside_its_own_write(database_url, make_desk):
    one, other = make_desk(url=database_url), make_desk(url=database_url)
    other.core.business()
    one.run(add_faq, DOGS)
    time.sleep(0.55)
    with other.database.write() as work:
        if not other.database.is_postgres:  # spilling the cache takes the lock that keeps all readers out
            connection = work.session.connection()
            connection.exec_driver_sql("CREATE TABLE filler AS SELECT zeroblob(8000000)")
        assert other.core.business().faq[-1].answer == DOGS.answer


def test_a_change_is_announced_only_once_it_is_committed(desk):
    told = []
    desk.core.business.listeners.append(told.append)
    with desk.database.write() as work:
        add_faq(ToolContext(work, salon(), STAFF), DOGS)
        assert desk.core.business() == salon()
    assert (desk.core.business(), told) == (salon(), [])
    desk.run(add_faq, DOGS)
    assert DOGS.answer in desk.call().say(DOGS.question).text
    assert told == [desk.core.business()]


def test_a_caller_cannot_change_the_business(desk):
    assert desk.run(add_faq, DOGS, Actor("caller", "voice")).reason == "not_allowed"
