import json
import re
import shutil

import pytest
from sqlalchemy import MetaData
from typer.testing import CliRunner

from receptionist.cli import app
from receptionist.store import accounts
from receptionist.store.backups import back_up
from receptionist.store.database import sqlite_file_of
from receptionist.tools import customer_records
from receptionist.tools.business import SaveBusiness, save_business
from receptionist.tools.card_numbers import MASK, without_cards
from tests.jobs.test_waitlist import ANA, cancel, wait
from tests.support.desk import CALLER, NOW, salon
from tests.support.listener import listening
from tests.support.mailbox import running_mailbox

OWNER, STRANGER = "+12025550177", "+12025550143"


def holding(desk, *words):
    """The tables and columns, as the database itself lists them, in which any of the words occurs."""
    tables, found = MetaData(), set()
    with desk.database.engine.connect() as connection:
        tables.reflect(connection)
        for table in tables.sorted_tables:
            for row in connection.execute(table.select()).mappings():
                found |= {
                    f"{table.name}.{name}"
                    for name, value in row.items()
                    if any(re.search(rf"(?i)(?<![a-z0-9]){word}", str(value)) for word in words)
                }
    return found


def test_the_database_and_its_side_files_are_private_and_older_ones_are_tightened(serve, tmp_path):
    file = tmp_path / "new" / "receptionist.db"
    for hour in (14, 15):
        serve(url=f"sqlite:///{file}").book(f"01-19 {hour}:00")
        assert len(modes := [path.stat().st_mode & 0o077 for path in file.parent.iterdir()]) >= 3 and not any(modes)
        for path in file.parent.iterdir():
            path.chmod(0o644)


@pytest.mark.parametrize(
    "card",
    [
        "4111 1111 1111 1111",
        "4111111111111111",
        "3782-822463-10005",
        "5555 5555 5555 4444 12/28",
        "4111, 1111, 1111, 1112",
        "4 0 1 2 8 8 8 8 8 8 8 8 1 8 8 1",
        "forty-two forty-two, forty two forty two, four two four two, um, 42 42",
        "four triple one, double one double one, eleven eleven, one one one one",
    ],
)
def test_a_card_is_masked_however_it_is_said(card):
    assert without_cards(f"Charge {card} please") == f"Charge {MASK} please"


@pytest.mark.parametrize(
    "words",
    [
        "Ring 202 555 0134 or 202-555-0177",
        "202 555 0134, 482913",
        "+49 3012 3456 7890",
        "2027-01-19 15:00, 2027-01-20 16:00",
        "Do you take card? My number is 202 555 0134",
        "my gift card 48213",
        "Can I pay by card, 120 is a lot in cash",
        "10, 11 and 12",
    ],
)
def test_other_numbers_are_left_alone(words):
    assert without_cards(words) == words


def test_a_card_number_is_neither_stored_nor_forwarded_and_the_caller_is_told(serve, caplog):
    with running_mailbox() as mailbox:
        desk = serve(salon(alerts={"phones": [OWNER], "emails": ["owner@example.com"]}), **mailbox.settings)
        call = desk.carrier.dial(CALLER)
        call.say("I'd like to leave a message")
        assert "card numbers" in call.say("Please charge the deposit to 4012 8888 8888 1881, security code 737").text
        call.say("My card number is 5105 1051")
        call.say("0510 5100")
        call.hang_up()
        desk.text("STOP")
        desk.text("Use 4012888888881881 for Friday")
        told = " ".join([*desk.sent(OWNER), mailbox.messages[0].get_content(), caplog.text])
    assert "deposit" in told and not re.search("8888|code 737", told)
    assert holding(desk, "4012 ?8888", "code 737", "5105 1051", "0510 5100") == set()


def test_callers_are_told_that_calls_are_transcribed_even_after_the_owners_own_greeting(serve):
    greeting = serve(salon(greeting="Willow, good day!")).carrier.dial(CALLER).heard.text
    assert greeting.startswith("Willow, good day!") and "transcribed" in greeting


def test_a_caller_id_that_failed_validation_counts_as_withheld(desk):
    desk.book("01-19 15:00", name="Pat Lee", phone=CALLER)
    for verdict, is_trusted in (
        ("TN-Validation-Failed-A", False),
        ("TN-Validation-Failed", False),
        ("No-TN-Validation", True),
    ):
        call = desk.carrier.dial(CALLER, fields={"StirVerstat": verdict})
        heard = call.heard.text + call.say("When is my appointment?").text
        assert ("Pat" in heard, "January" in heard) == (is_trusted, is_trusted)


@pytest.mark.parametrize(("asked_for", "service"), [({}, None), ({"webhook_names_service": True}, "haircut")])
def test_a_discreet_businesss_webhook_names_the_service_only_when_asked_to(serve, asked_for, service):
    with listening() as receiver:
        desk = serve(salon(privacy={"discreet": True} | asked_for), webhook_url=receiver.url)
        desk.book("01-19 15:00")
        desk.sent()
    assert [json.loads(request.body)["data"]["service"] for request in receiver.requests] == [service]


def test_correcting_a_wrong_number_shuts_the_stranger_out_and_tells_the_customer(serve, database_url):
    desk = serve(url=database_url)
    booking = desk.book("01-15 15:00", name="Pat Lee", phone=STRANGER)
    old_link = desk.link_in(desk.sent(STRANGER)[0])
    desk.sent(by="01-14 15:00")
    desk.text("1", STRANGER)
    desk.text("Is there parking for my van?", STRANGER)
    desk.post(f"/customers/{booking.customer_id}", name="Pat Lee", phone=CALLER)
    assert desk.web.get(old_link).status_code == 404
    assert "van" not in desk.page(f"/customers/{booking.customer_id}/export")
    for words in ("Cancel it", booking.reference, "Pat Lee", "Yes"):
        desk.text(words, STRANGER)
    assert [(each.status, each.acknowledged_at) for each in desk.bookings()] == [("confirmed", None)]
    (confirmation,) = desk.sent()
    assert booking.reference in confirmation and "Pat Lee" in desk.page(desk.link_in(confirmation))


def test_a_number_that_they_booked_from_stays_in_their_history(desk):
    desk.at_the_read_back().say("Yes")
    desk.carrier.dial(CALLER).say("Is there parking for my van?")
    customer_id = desk.bookings()[0].customer_id
    desk.post(f"/customers/{customer_id}", name="Jane Doe", phone=ANA)
    assert "van" in desk.page(f"/customers/{customer_id}/export")


def test_a_removed_persons_feed_stays_dead_when_a_namesake_is_added(desk):
    feeds = [re.search(r"/feeds/[\w-]+\.ics", desk.post("/feeds", staff=staff).text)[0] for staff in ("maria", "james")]
    whole = desk.core.business().as_document()
    for document in (whole | {"staff": [each for each in whole["staff"] if each["id"] != "james"]}, whole):
        desk.run(save_business, SaveBusiness(document=document, based_on=desk.core.business().version))
    assert [desk.web.get(feed).status_code for feed in feeds] == [200, 404]


def test_an_erased_customer_is_in_no_column_of_any_table(serve, database_url, tmp_path):
    desk = serve(salon(alerts={"phones": [OWNER]}), database_url, backup_folder=tmp_path / "backups")
    booking = desk.book("01-13 15:00", name="Zelda O’Quill", phone=CALLER)
    desk.book("01-19 11:00", name="Pat Lee", phone=ANA, notes="Sent by Zelda O'Quill")
    call = desk.carrier.dial(CALLER)
    call.say("I'd like to leave a message")
    call.say("It's Zelda, and my rash is back")
    call.hang_up()
    wait(desk, "Zelda O’Quill", CALLER)
    for request in ("When is Zelda next in?", "Move zelda to Friday at 2pm", "What is on today?"):
        desk.web.post("/api/schedule", json={"text": request}).raise_for_status()
    desk.sent()
    traces = ("zelda", "o.{0,6}quill", r"\+12025550134", "my rash")
    assert holding(desk, *traces) >= {
        "delivery.body",
        "assistant_turn.text",
        "assistant_turn.answer",
        "turn.caller_text",
    }
    desk.post(f"/customers/{booking.customer_id}/erase")
    desk.sent()
    assert holding(desk, *traces) == set()
    assert "Pat Lee" in desk.page("/customers") and desk.page("/assistant")


def test_an_erasure_that_is_cut_short_is_finished_by_the_worker_in_short_writes(desk, monkeypatch):
    desk.at_the_read_back().say("Yes")
    jane = customer_records.OneCustomer(customer_id=desk.bookings()[0].customer_id)
    with monkeypatch.context() as patch:  # the transaction that removes the record reads no transcript
        statements = []
        patch.setattr(
            desk.database.engine.dialect,
            "do_execute",
            lambda cursor, sql, values, *_: (statements.append(sql), cursor.execute(sql, values)),
        )
        desk.run(customer_records.erase_customer, jane)
    assert statements and not [sql for sql in statements if re.search(r"FROM (turn|conversation)\b", sql)]
    assert holding(desk, "jane")
    desk.sent(by="01-13 10:01")
    assert holding(desk, "jane") == set()


@pytest.mark.parametrize("how", ["restored", "restored after the database was lost", "copied over it"])
def test_an_older_backup_does_not_bring_an_erased_customer_back(serve, sqlite_url, tmp_path, monkeypatch, how):
    desk = serve()
    jane = desk.book("01-15 15:00", name="Jane Doe", phone=CALLER).customer_id
    twin = desk.book("01-15 16:00", name="Janie Doe", phone=STRANGER).customer_id
    desk.book("01-15 11:00", name="Pat Lee", phone=ANA)
    backup = back_up(desk.database, tmp_path / "elsewhere" / "backup.db")
    desk.post(f"/customers/{jane}/merge/{twin}")
    desk.post(f"/customers/{jane}/erase")
    desk.database.close()
    file = sqlite_file_of(sqlite_url)
    if how == "copied over it":
        shutil.copy(backup, file)
    else:
        (file if "lost" in how else tmp_path / "backups" / "erased.txt").unlink()
        monkeypatch.setenv("DATABASE_URL", sqlite_url)
        assert "erased again: 2" in CliRunner().invoke(app, ["restore", str(backup)]).output
    again = serve()
    assert holding(again, "jane", "janie") == set()
    again.sent(by="01-14 17:00")
    assert {message.to for message in again.carrier.texts.messages} == {ANA}


def test_a_restore_keeps_leavers_out_and_says_whose_bookings_it_undid(serve, sqlite_url, tmp_path, monkeypatch):
    desk = serve()
    for name in ("owner", "leaver"):
        accounts.add(desk.database, name, "a long enough password", is_owner=True)
    booking = desk.book("01-15 15:00", name="Jane Doe", phone=CALLER)
    backup = back_up(desk.database, tmp_path / "backup.db")
    accounts.remove(desk.database, "leaver")
    cancel(desk, booking)
    desk.book("01-15 11:00", name="Pat Lee", phone=ANA)
    desk.database.close()
    monkeypatch.setenv("DATABASE_URL", sqlite_url)
    monkeypatch.setenv("RECEPTIONIST_START_TIME", NOW.isoformat())
    assert CliRunner().invoke(app, ["restore", str(backup)]).exit_code == 0
    again = serve()
    assert holding(again, "leaver") == set()
    assert {(item.phone, "cancelled" in item.text) for item in again.inbox()} == {(CALLER, True), (ANA, False)}
