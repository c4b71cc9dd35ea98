import time
from datetime import timedelta
from importlib.resources import files

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from calendar_core.tables import Span
from receptionist import cli
from receptionist.app import build_core, create_app
from receptionist.business import parse_business
from receptionist.settings import Settings
from receptionist.store.outbox import OutboxRow
from receptionist.tools.business import AddFaq, SaveBusiness, add_faq, save_business
from receptionist.tools.context import Actor, ToolContext
from tests.support.desk import CALLER, NOW, STAFF, at, salon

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


def change(core, edit, **more):
    document = core.business().as_document()
    edit(document)
    with core.database.write() as work:
        arguments = SaveBusiness(document=document, based_on=core.business().version, **more)
        result = save_business(ToolContext(work, core.business(), STAFF), arguments)
        work.commit()
    return result


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_changes_to_different_keys_are_merged_time_after_time(file, caplog):
    core = start()
    add_dogs(core)
    change(core, lambda document: document["services"][0].update(price="$44"))
    change(core, lambda document: document["services"].pop())
    rename(file)
    replace(file, 'aliases = ["cut", "trim"]', 'aliases = ["chop"]')
    replace(file, 'friday = ["9am-6pm"]\n', "")
    file.write_text(file.read_text() + '[[faq]]\nquestion = "Wifi?"\nanswer = "Yes."\n')
    business = start().business()
    assert (business.name, business.services[0].price, business.services[0].aliases) == (
        "Birch Hair Studio",
        "$44",
        ("chop",),
    )
    assert [entry.question for entry in business.faq[2:]] == [DOGS.question, "Wifi?"]
    assert "friday" not in business.hours and not business.service("bridal")
    replace(file, "Birch", "Willow")  # back to what it was before the first merge
    assert start().business() == business.model_copy(update={"name": "Willow Hair Studio"})
    assert "NOT applied" not in caplog.text


def test_changes_that_do_not_fit_together_leave_the_stored_business(file, caplog):
    core = start()
    change(core, lambda document: document["services"].pop())
    replace(file, 'services = ["haircut", "blowout"]', 'services = ["haircut", "blowout", "bridal"]')
    assert start().business() == core.business()
    assert "do not fit together" in caplog.text


def test_a_business_can_be_piped_in(file):
    piped = "\ufeff" + SALON.replace("Willow", "Birch").replace("\n", "\r\n")
    assert "Birch Hair Studio is up to date" in command("import", "-", "--yes", typed=piped).output
    assert start().business().name == "Birch Hair Studio"


def test_a_new_zone_in_the_file_waits_for_an_answer_about_the_bookings(file, desk):
    command("import")
    desk.book("01-19 15:00")
    rename(file)
    replace(file, "America/New_York", "America/Chicago")
    for _ in range(2):
        business = start().business()
        assert (business.name, business.timezone) == ("Birch Hair Studio", "America/New_York")
    assert "15:00 to stay at 15:00" in command("import", typed="y\n").output
    assert desk.bookings()[0].start_at == at("01-19 16:00")
    assert start().business().timezone == "America/Chicago"


def test_keeping_clock_times_moves_spans_and_reminders_and_texts_nobody(database_url, make_desk):
    desk = make_desk(url=database_url)
    for when in ("01-19 14:00", "01-19 15:00", "03-16 15:00"):  # Phoenix does not change its clocks in March
        desk.book(when, phone=CALLER)
    told = desk.texts()
    to_phoenix = lambda document: document.update(timezone="America/Phoenix")  # noqa: E731
    assert change(desk.core, to_phoenix).bookings == 3
    zone = change(desk.core, to_phoenix, keep="clock").zone
    assert [each.start_at.astimezone(zone).hour for each in desk.bookings()] == [14, 15, 15]
    assert sorted(span.start_at for span in desk.rows(Span)) == [each.start_at for each in desk.bookings()]
    assert desk.texts() == told
    due = sorted(row.due_at for row in desk.rows(OutboxRow) if row.key.startswith("reminder:"))
    assert due == [each.start_at - timedelta(hours=24) for each in desk.bookings()]


def test_a_released_file_with_two_services_of_one_name_opens_and_can_be_edited(file, caplog):
    replace(file, 'name = "Blowout"', 'name = "hair-cut"')
    core = start()
    assert "cannot tell them apart" in caplog.text
    assert change(core, lambda document: document.update(name="Oak")).name == "Oak"
    assert "already" in change(core, lambda document: document["services"][1].update(name="HAIRCUT")).message


def test_a_true_conflict_keeps_the_stored_value_and_the_owner_is_told(file, caplog):
    change(start(), lambda document: document.update(name="Oak Hair Studio"))
    rename(file)
    start()
    core = start()
    browser = TestClient(
        create_app(core.settings, core=core, open_access=True), "http://127.0.0.1", client=("127.0.0.1", 1)
    )
    assert core.business().name == "Oak Hair Studio"
    assert "NOT applied" in caplog.text
    assert "need your decision" in browser.get("/settings").text
    assert command("import").exit_code == 0
    assert "need your decision" not in browser.get("/settings").text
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
