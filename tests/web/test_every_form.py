"""Every form that writes is sent twice, and then stale. A route without a case in `form_cases/` fails."""

import importlib
import pkgutil
import re

import pytest
from sqlmodel import SQLModel

from receptionist.app import create_app
from receptionist.store import accounts
from tests.web import form_cases
from tests.web.conftest import PASSWORD, Browserless, every_route

for module in pkgutil.iter_modules(form_cases.__path__):
    importlib.import_module(f"{form_cases.__name__}.{module.name}")

NOT_FORMS = ("/api/", "/twilio/")
BOOKKEEPING = ("form_receipt", "tally")
SHARED_BY_ALL = ("span", "phone_line")  # a form that only adds something may touch these on its way
REPLACED_BY_A_NEW_ROW = ("business_version",)


def stored(desk):
    tables = [table for table in SQLModel.metadata.tables.values() if table.name not in BOOKKEEPING]
    with desk.database.engine.connect() as connection:
        return {(table.name, repr(row)) for table in tables for row in connection.execute(table.select())}


def test_every_route_that_takes_a_form_has_a_case(app):
    writing = {path for method, path in every_route(app.routes) if method not in ("GET", "HEAD", "SOCKET")}
    forms, walked = {path for path in writing if not path.startswith(NOT_FORMS)}, {each[0] for each in form_cases.CASES}
    assert forms == walked, f"in form_cases/, add {sorted(forms - walked)} and remove {sorted(walked - forms)}"


@pytest.mark.parametrize(
    ("route", "business", "settings", "fill_in"), form_cases.CASES, ids=[route for route, *_ in form_cases.CASES]
)
def test_a_form_acts_once_and_never_on_what_has_changed(make_desk, route, business, settings, fill_in):
    desk = make_desk(business, **settings)
    accounts.add(desk.database, "owner", PASSWORD, is_owner=True)
    browser = Browserless(create_app(desk.settings, core=desk.core), base_url="https://testserver").sign_in("owner")
    del browser.headers["X-CSRF-Token"]  # the form must carry its own
    filled = fill_in(desk, browser)
    form = filled.form
    address = re.split("[?#]", form.address(filled.typed.get("press")))[0]
    assert re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", route), address)
    assert form.fields["request_key"]

    before, first = stored(desk), form.send(follow_redirects=False, **filled.typed)
    after = stored(desk)
    assert first.status_code < 400, first.text
    assert (after == before) == bool(filled.writes_nothing)

    second = form.send(follow_redirects=False, **filled.typed)
    assert stored(desk) == after, "the repeat was acted on"
    if route != "/logout":  # which ends the login that a repeat would need
        assert (second.status_code, second.headers, second.text) == (first.status_code, first.headers, first.text)

    changed = {name for name, _ in before - after if name not in SHARED_BY_ALL}
    changed |= {name for name, _ in after - before if name in REPLACED_BY_A_NEW_ROW}
    late = form.send(**filled.typed | filled.late | {"request_key": "from a page that was opened earlier"})
    if filled.never_stale or not (changed or filled.own_check):
        return
    assert filled.own_check or form.fields.get("revision"), f"it changes {changed}, so it needs shows(...)"
    assert stored(desk) == after, "the stale form was acted on"
    assert filled.own_check or late.status_code == 409
    assert all(words in late.text for words in filled.late.values()), "the typing was lost"
