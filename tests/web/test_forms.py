"""The one mechanism behind every form, tried on a few of them. `test_every_form.py` walks the rest."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from receptionist.app import create_app
from receptionist.store import accounts
from receptionist.store.form_receipts import FormReceipt
from receptionist.store.retention import clear_out
from receptionist.store.tables import Customer, EventRecord
from receptionist.store.waitlist import WaitlistEntry
from receptionist.tools import customer_records, waitlist
from receptionist.web.forms import sending
from receptionist.web.pages.shell import Page
from tests.web.conftest import PASSWORD, Browserless
from tests.web.forms import form_on

WAITING = {"name": "Dana Lee", "phone": "415 555 0142", "service": "haircut"}


@pytest.fixture
def record(desk):
    with desk.database.write() as work:
        work.session.add(Customer(id="dana", name="Dana Lee", notes="Likes tea", created_at=work.now))
        work.commit()
    return "/customers/dana"


def test_a_copy_that_arrives_during_the_first_waits_for_its_answer(owner, monkeypatch):
    form, redirect, calls, waiting = form_on(owner, "/waitlist"), Page.redirect, [], threading.Event()
    find = sending.form_receipts.find
    monkeypatch.setattr(sending.form_receipts, "find", lambda *given: waiting.set() or find(*given))
    monkeypatch.setattr(Page, "redirect", lambda *given: calls.append(waiting.wait(20)) or redirect(*given))
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: form.send(follow_redirects=False, **WAITING), range(2))
    assert calls == [True]
    assert (first.status_code, first.headers) == (303, second.headers)


def test_two_processes_act_on_one_form_once(make_desk, postgres_url):
    desks = [make_desk(url=postgres_url) for _ in range(2)]
    accounts.add(desks[0].database, "owner", PASSWORD, is_owner=True)
    browsers = [Browserless(create_app(d.settings, core=d.core), base_url="https://testserver") for d in desks]
    record = f"/customers/{desks[0].book('01-19 15:00').customer_id}"
    form = form_on(browsers[0].sign_in("owner"), record)
    copies = [form, replace(form, client=browsers[1].sign_in("owner"))]
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(lambda each: each.send(name="Pat Leigh"), copies))
    assert [answer.status_code for answer in answers] == [200, 200]
    assert len(desks[0].rows(EventRecord, EventRecord.kind == "CustomerChanged")) == 1
    assert copies[1].send(name="Pat Li").status_code == 409


def test_a_double_click_on_a_slow_network_is_one_request(desk, page):
    def slowly(route):
        answer = route.fetch(max_redirects=0)
        sent.append(answer.status)
        if len(sent) > 1:
            route.fulfill(response=answer)

    sent = []
    page.goto("/waitlist")
    page.get_by_text("Add someone").click()
    page.get_by_label("Name").fill("Dana Lee")
    page.get_by_label("Mobile number").fill("202 555 0134")
    page.route("**/waitlist", lambda route: slowly(route) if route.request.method == "POST" else route.continue_())
    page.get_by_role("button", name="Add to the waitlist").evaluate(
        "(add) => { add.click(); setTimeout(() => add.click(), 500); }"
    )
    page.get_by_text("Added to the waitlist.").wait_for()
    assert sent == [303, 303] and len(desk.rows(FormReceipt)) == 2  # the other is the login's


def test_a_form_that_is_edited_and_sent_again_is_a_new_request(desk, owner):
    form = form_on(owner, "/waitlist")
    form.send(**WAITING)
    form.send(**WAITING | {"name": "Eli Park", "phone": "415 555 0143"})
    assert len(desk.rows(WaitlistEntry)) == 2


def test_a_secret_that_is_shown_once_is_shown_to_a_repeat_but_not_stored(desk, owner):
    form = form_on(owner, "/feeds")
    first, second = form.send(), form.send()
    assert ".ics" in first.text and second.text == first.text
    assert all("feeds" not in receipt.answer for receipt in desk.rows(FormReceipt))


def test_answers_are_cleared_out_after_a_day(desk, owner):
    form_on(owner, "/waitlist").send(**WAITING)
    for hours, kept in ((23, 1), (2, 0)):
        desk.clock.advance(hours=hours)
        clear_out(desk.database, None)
        assert len(desk.rows(FormReceipt)) == kept


def test_a_form_that_failed_unanswered_is_not_run_again(owner, monkeypatch):
    form = form_on(owner, "/waitlist")
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(waitlist, "join_waitlist", lambda *_: 1 / 0)
        form.send(**WAITING)
    again = form.send(**WAITING)
    assert again.status_code == 409 and "may or may not have been saved" in again.text
    assert form_on(owner, again, "/waitlist").fields["name"] == "Dana Lee"


def test_a_stale_form_keeps_the_typing_and_the_colleagues_change(desk, owner, employee, record):
    annas = form_on(owner, record)
    form_on(employee, record).send(notes="ALLERGIC to PPD")
    refused = annas.send(email="dana@example.com")
    assert refused.status_code == 409 and desk.rows(Customer)[0].email is None
    form_on(owner, refused, record).send()
    (saved,) = desk.rows(Customer)
    assert (saved.email, saved.notes) == ("dana@example.com", "ALLERGIC to PPD")


def test_when_both_typed_in_the_notes_both_are_kept(owner, employee, record):
    annas = form_on(owner, record)
    form_on(employee, record).send(notes="ALLERGIC to PPD")
    refused = annas.send(notes="Prefers <b>mornings</b>")
    assert '<dd class="words">ALLERGIC to PPD</dd>' in refused.text and "<b>" not in refused.text
    assert form_on(owner, refused, record).fields["notes"] == "ALLERGIC to PPD\nPrefers <b>mornings</b>"


def test_typing_outlives_a_mistake_and_then_a_colleagues_change(owner, employee, record):
    mistaken = form_on(owner, record).send(name="Dana Li", phone="12")
    form_on(employee, record).send(notes="ALLERGIC to PPD")
    fields = form_on(owner, form_on(owner, mistaken, record).send(phone=""), record).fields
    assert (fields["name"], fields["notes"]) == ("Dana Li", "ALLERGIC to PPD")


def test_a_change_just_before_the_transaction_is_seen(desk, owner, record, monkeypatch):
    form, arguments = form_on(owner, record), customer_records.EditCustomer

    def meanwhile(**typed):
        with desk.database.write() as work:
            work.session.get(Customer, "dana").notes = "ALLERGIC to PPD"
            work.commit()
        return arguments(**typed)

    monkeypatch.setattr(customer_records, "EditCustomer", meanwhile)
    assert form.send(notes="Mornings").status_code == 409
    assert desk.rows(Customer)[0].notes == "ALLERGIC to PPD"


def test_typing_is_shown_when_its_page_has_gone(owner, record):
    form = form_on(owner, record)
    owner.post(f"{record}/erase")
    refused = form.send(notes="Ring back on Friday")
    assert refused.status_code == 409 and "Ring back on Friday" in refused.text


def test_an_expired_login_keeps_the_typing(desk, owner, record):
    form = form_on(owner, record)
    del owner.headers["X-CSRF-Token"]
    desk.clock.advance(days=31)
    asked = form.send(notes="Ring back on Friday")
    mistyped = form_on(owner, asked, "/login").send(name="owner", password="wrong")
    offered = form_on(owner, mistyped, "/login").send(password=PASSWORD)
    assert desk.rows(Customer)[0].notes == "Likes tea"
    assert form_on(owner, offered, record).send().url.path == record
    assert desk.rows(Customer)[0].notes == "Ring back on Friday"


def test_a_form_from_an_earlier_login_is_offered_again(desk, owner, record):
    form = form_on(owner, record)
    del owner.headers["X-CSRF-Token"]
    form_on(owner, "/login").send(name="owner", password=PASSWORD)
    form_on(owner, form.send(notes="Ring back"), record).send()
    assert desk.rows(Customer)[0].notes == "Ring back"


def test_no_password_and_no_other_sites_form_is_kept(desk, owner, record):
    form, phone = form_on(owner, "/users", "/users"), form_on(owner, "/setup/phone")
    accounts.reset_password(desk.database, "owner", PASSWORD)
    assert "a secret phrase" not in form.send(name="ben", password="a secret phrase").text
    (token,) = json.loads(phone.fields["form_state"])["secret"]
    assert "a secret phrase" not in phone.send(**{token: "a secret phrase"}).text
    owner.headers["Sec-Fetch-Site"] = "cross-site"
    assert 'name="kept"' not in form.send(name="ben").text
