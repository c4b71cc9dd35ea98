import html
from pathlib import Path

import pytest
from dotenv import dotenv_values
from fastapi.testclient import TestClient

from receptionist.app import create_app
from receptionist.business.document import NOT_SET_UP
from receptionist.first_run.claiming import first_link
from receptionist.settings import Settings
from receptionist.store.accounts import Account
from receptionist.store.business_versions import BusinessVersion
from tests.support.desk import TOKEN
from tests.web.conftest import PASSWORD
from tests.web.forms import form_on

LOGIN = {"name": "sam", "password": PASSWORD}
DETAILS = {"name": "Ours", "timezone": "America/New_York", "hours.tuesday": "9-5"}


@pytest.fixture
def desk(make_desk):
    return make_desk(NOT_SET_UP)


@pytest.fixture
def new_browser(desk):
    app = create_app(desk.settings, core=desk.core)
    return lambda: TestClient(app, base_url="https://testserver")


@pytest.fixture
def owner(desk, new_browser):
    browser = new_browser()
    form_on(browser, first_link(desk.database)).send(**LOGIN)
    return browser


def step(browser, name, /, **typed):
    return form_on(browser, f"/setup/{name}").send(**typed)


def test_only_the_link_claims_the_installation_and_only_once(desk, new_browser):
    stranger, browser, old_link = new_browser(), new_browser(), first_link(desk.database)
    desk.clock.advance(hours=25)
    form = form_on(browser, first_link(desk.database))
    for address in ("/", "/settings", "/setup/claim?key=guess", old_link):
        assert "open the link that the server printed" in stranger.get(address).text
    assert stranger.post("/setup/claim", data=LOGIN | {"key": "guess"}).status_code == 403
    assert stranger.get("/setup/start").url.path == "/login"
    assert form.send(name="sam", password="short").status_code == 422
    assert desk.rows(Account) == []
    assert form.send(**LOGIN).url.path == "/setup/start"
    assert stranger.post("/setup/claim", data=form.fields | LOGIN | {"name": "eve"}).status_code == 403
    assert [(each.name, each.role) for each in desk.rows(Account)] == [("sam", "owner")]


def test_nothing_is_in_force_before_approval_and_the_draft_can_be_left_and_resumed(desk, owner, new_browser):
    step(owner, "start", source="Cut, 30 min: $30\nDye $80\nPerm $90")
    step(owner, "details", **DETAILS)
    refused = step(owner, "services", **{"services.3.name": "cut", "services.3.minutes": "20"})
    assert "These have no length yet: Dye, Perm." in refused.text
    refused = form_on(owner, refused).send(usual_minutes="60")
    assert 'another is called "cut" already' in html.unescape(refused.text)
    form_on(owner, refused).send(**{"services.3.name": "Trim", "services.2.use": None})

    later = new_browser()
    assert form_on(later, later.get("/")).send(**LOGIN).url.path == "/setup/staff"
    assert later.post("/setup/approve", data=form_on(later, "/setup/staff").fields).url.path == "/setup/staff"
    for name in ("staff", "answers", "alerts"):
        step(later, name)
    for address in ("/api/chat", "/twilio/voice", "/book"):
        assert later.post(address, json={"text": "hi"}, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 503
    assert desk.rows(BusinessVersion) == []

    assert "a trial call" in step(later, "approve").text
    services = [(each.name, each.minutes, each.price) for each in desk.core.business().services]
    assert services == [("Cut", 30, "$30"), ("Dye", 60, "$80"), ("Trim", 20, None)]
    assert later.get("/setup/services").url.path == "/settings"
    assert "not finished setting up" in later.get("/inbox").text
    assert "not finished setting up" not in form_on(later, "/setup/checks", button="Finish").send().text


def test_a_templates_examples_are_said_only_if_they_are_ticked(desk, owner):
    step(owner, "start", kind="clinic")
    assert "Opening hours: open on at least one day" in step(owner, "details", name="Ours", timezone="UTC").text
    step(owner, "details", **DETAILS)
    assert "Tick or add at least one" in step(owner, "services").text
    step(owner, "services", **{"services.2.use": "on", "services.2.price": "$95"})
    step(owner, "staff")
    assert "We take most dental plans" in owner.get("/setup/answers").text
    step(owner, "answers", **{"faq.1.use": "on"})
    step(owner, "alerts")
    step(owner, "approve")
    business = desk.core.business()
    assert [(each.name, each.price) for each in business.services] == [("Cleaning", "$95")]
    assert ([each.name for each in business.staff], business.urgent, len(business.faq)) == (["our team"], (), 1)
    assert business.privacy.discreet
    assert "dental plans" not in desk.call().say("Do you take insurance?").text


def test_a_spreadsheet_is_a_source_and_one_that_cannot_be_read_is_explained(owner):
    form = form_on(owner, "/setup/start")
    refused = form.send(source="Dye $80", files={"file": ("prices.pdf", b"%PDF-1.7")})
    assert refused.status_code == 422 and "copy its text" in refused.text and "Dye $80" in refused.text
    sheet = b"Service;Price\nCut;$30\n" + b"\n" * 100_000
    assert "We found 1 service, no open days" in form.send(files={"file": ("prices.csv", sheet)}).text


def test_the_twilio_account_is_tried_then_kept_and_the_number_is_connected_and_checked(site, make_desk, monkeypatch):
    account = site.carrier.account
    for name in ("TWILIO_ACCOUNT_SID", "TWILIO_AUTH_TOKEN", "TWILIO_PHONE_NUMBER", "RECEPTIONIST_PUBLIC_URL"):
        monkeypatch.delenv(name)

    def start():
        desk = make_desk(**Settings().model_dump(exclude_defaults=True, exclude={"database_url"}))
        app = create_app(desk.settings, core=desk.core, open_access=True)
        return app, TestClient(app, "http://127.0.0.1", client=("127.0.0.1", 1))

    _, browser = start()
    typed = {
        "account": account.sid,
        "password": account.auth_token,
        "number": account.phone_number,
        "address": site.url,
    }
    for wrong, words in (
        ({"password": "0" * 32}, "Twilio refuses the Account SID"),
        ({"address": "desk"}, "The public address must be"),
    ):
        refused = step(browser, "phone", **typed | wrong)
        assert words in refused.text and account.auth_token not in refused.text and not Path(".env").exists()
    assert "Restart the server" in step(browser, "phone", **typed).text
    assert dotenv_values(".env")["TWILIO_AUTH_TOKEN"] == account.auth_token

    app, browser = start()
    form = form_on(browser, "/setup/phone")
    assert browser.post("/setup/phone", data=typed | {"csrf_token": form.fields["csrf_token"]}).status_code == 403
    assert "does not answer" in form.send().text
    site.serve(app)
    connected = form.send()
    assert f"now points at {site.url}" in connected.text
    assert form.send(request_key="from an earlier page").status_code == 409
    findings = form_on(browser, connected).send().text
    assert "Twilio passes its calls and texts here" in findings and "no fallback" in findings


@pytest.mark.parametrize(("kind", "own_step"), [("groomer", "sizes"), ("plumber", "house_calls")])
def test_a_trade_is_shown_what_its_examples_would_put_in_force(desk, owner, kind, own_step):
    step(owner, "start", kind=kind)
    step(owner, "details", **DETAILS)
    step(owner, "services", **{"services.0.use": "on", "services.2.use": "on"})
    assert step(owner, "staff").url.path == f"/setup/{own_step}"
    step(owner, own_step, **{"services.0.variants.2.price": "$120"} if kind == "groomer" else {"service_area": "2001*"})
    for name in ("answers", "alerts", "approve"):
        step(owner, name)
    business = desk.core.business()
    if kind == "groomer":
        assert business.price_of("full_groom:large+nail_trim") == "$138"
    else:
        assert business.service_area == ("2001*",) and business.services[0].travel_minutes == 30
        assert business.services[1].lead_only
