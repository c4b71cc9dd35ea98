"""The first run, and Settings."""

import tempfile
from pathlib import Path

import tomli_w
from sqlalchemy import delete

from receptionist.business.document import NOT_SET_UP
from receptionist.first_run.claiming import first_link
from receptionist.store.accounts import Account
from receptionist.store.business_versions import store_draft
from tests.support.desk import salon
from tests.web.conftest import PASSWORD
from tests.web.form_cases import Filled, case
from tests.web.forms import form_on

_FOLDER = tempfile.TemporaryDirectory()
FILE = Path(_FOLDER.name, "business.toml")


@case("/settings/{section}")
def _(desk, browser):
    return Filled(form_on(browser, "/settings/details"), {"name": "Birch"}, {"address": "1 Elm Row"})


@case("/settings/{section}/{item}")
def _(desk, browser):
    return Filled(
        form_on(browser, "/settings/faq/new"), {"question": "Dogs?", "answer": "Yes."}, {"answer": "Not big ones."}
    )


@case("/settings/file")
def _(desk, browser):
    FILE.write_text(tomli_w.dumps(salon(name="Birch").as_document()))
    object.__setattr__(desk.settings, "business", FILE)
    return Filled(form_on(browser, "/settings/file"))


@case("/setup/claim", NOT_SET_UP)
def _(desk, browser):
    with desk.database.write() as work:
        work.session.exec(delete(Account))
        work.commit()
    return Filled(form_on(browser, first_link(desk.database)), {"name": "sam", "password": PASSWORD})


@case("/setup/{step}", NOT_SET_UP)
def _(desk, browser):
    return Filled(form_on(browser, "/setup/start"), {"source": "Cut $30"}, {"source": "Dye $80"})


@case("/setup/phone", NOT_SET_UP)
def _(desk, browser):
    form = form_on(browser, "/setup/start")
    form.action = "/setup/phone"
    return Filled(form, writes_nothing="it changes .env or Twilio; tests/first_run sends it stale, to the simulator")


@case("/setup/checks")
def _(desk, browser):
    return Filled(form_on(browser, "/setup/checks"), writes_nothing="the checks only look")


@case("/setup/finish")
def _(desk, browser):
    with desk.database.write() as work:
        store_draft(work, {})
        work.commit()
    return Filled(form_on(browser, "/setup/checks", button="Finish"), never_stale="it only ends the reminder")
