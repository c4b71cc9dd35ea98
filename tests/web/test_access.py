import re

import pytest
from starlette.websockets import WebSocketDisconnect

from receptionist.app import create_app
from receptionist.store import accounts
from receptionist.store.accounts import TRIES_FOR_A_NAME
from tests.web.conftest import PASSWORD, Browserless, every_route
from tests.web.forms import form_on

OPEN = {("GET", "/healthz"), ("GET", "/readyz"), ("GET", "/openapi.json"), ("GET", "/login"), ("POST", "/login")}
# The address itself is the credential, so one that was made up must be unknown.
SECRET_IN_THE_PATH = re.compile(r"\{(?:token|secret)\}")
ONLINE_BOOKING = re.compile(r"^/book(/|$)")  # public, but not there until the owner switches it on


def filled(path):
    return re.sub(r"\{[^}]+\}", "1", path)


def test_no_route_is_open_without_its_credential(app, visitor):
    routes = set(every_route(app.routes))
    assert {("POST", "/api/bookings"), ("POST", "/twilio/voice"), ("GET", "/inbox"), *OPEN} <= routes
    for method, path in sorted(routes - OPEN):
        if method == "SOCKET":
            with pytest.raises(WebSocketDisconnect), visitor.websocket_connect(filled(path)):
                pytest.fail(f"{path} accepts anyone")
            continue
        answer = visitor.request(method, filled(path), follow_redirects=False)
        to_login = answer.status_code == 303 and answer.headers["location"].startswith("/login")
        unknown = answer.status_code == 404 and (SECRET_IN_THE_PATH.search(path) or ONLINE_BOOKING.search(path))
        assert to_login or unknown or answer.status_code in (401, 403), (method, path, answer.status_code)


def test_no_form_is_taken_without_its_csrf_token(app, owner):
    del owner.headers["X-CSRF-Token"]
    for method, path in set(every_route(app.routes)) - OPEN:
        if method == "POST" and not SECRET_IN_THE_PATH.search(path) and not ONLINE_BOOKING.search(path):
            assert owner.post(filled(path), follow_redirects=False).status_code in (401, 403), path


def test_a_session_cookie_is_secure_and_ends_with_a_new_password(desk, owner, visitor):
    answer = visitor.post(
        "/login", data={"name": "Owner", "password": PASSWORD, "next": "//elsewhere.example"}, follow_redirects=False
    )
    assert answer.headers["location"] == "/"
    assert all(flag in answer.headers["set-cookie"] for flag in ("Secure", "HttpOnly", "SameSite=lax"))
    assert "script-src 'self';" in owner.get("/inbox").headers["content-security-policy"]
    accounts.reset_password(desk.database, "owner", PASSWORD + "!")
    assert owner.get("/inbox").url.path == "/login"


def test_wrong_passwords_lock_a_name_for_a_while(desk, owner, visitor):
    def attempt(password):
        return visitor.post("/login", data={"name": "owner", "password": password}, follow_redirects=False).status_code

    assert {attempt("wrong") for _ in range(TRIES_FOR_A_NAME)} == {401}
    assert attempt(PASSWORD) == 429
    desk.clock.advance(minutes=16)
    assert attempt(PASSWORD) == 303


def test_a_reset_ends_a_lock_out_of_the_name_and_of_the_address(owner, employee, visitor):
    for _ in range(accounts.TRIES_FOR_AN_ADDRESS):
        refused = visitor.post("/login", data={"name": "employee", "password": "wrong"})
    assert refused.status_code == 429 and "Locked out" in owner.get("/users").text
    form_on(owner, "/users", "/users/password").send(password="a fresh password")
    assert visitor.post("/login", data={"name": "employee", "password": "a fresh password"}).url.path == "/"


def test_staff_change_their_own_password_and_stay_signed_in_only_there(app, employee, visitor):
    elsewhere = Browserless(app, base_url="https://testserver").sign_in("employee")
    form, new = form_on(employee, "/account"), {"password": "a fresh password", "password_again": "a fresh password"}
    assert "not your current password" in form.send(current_password="wrong", **new).text
    assert "not the same" in form.send(current_password=PASSWORD, **new | {"password_again": "a slip"}).text
    assert "Your password is changed" in form.send(current_password=PASSWORD, **new).text
    assert elsewhere.get("/inbox").url.path == "/login"
    assert visitor.post("/login", data={"name": "employee", "password": "a fresh password"}).url.path == "/"


def test_an_owner_changes_a_role_but_one_owner_stays(owner, employee):
    assert employee.post("/users/role", data={"name": "employee", "role": "owner"}).status_code == 403
    assert "last owner" in form_on(owner, "/users", button="Change owner to staff").send().text
    form_on(owner, "/users", button="Change employee to owner").send()
    assert employee.get("/users").status_code == 200
    assert "owner is now staff" in form_on(owner, "/users", button="Change owner to staff").send().text
    assert owner.get("/users").status_code == 403


def test_another_site_cannot_sign_someone_in(owner, visitor):
    form = {"name": "owner", "password": PASSWORD}
    assert visitor.post("/login", data=form, headers={"Origin": "https://elsewhere.example"}).status_code == 403


def test_only_an_owner_manages_users_and_the_last_one_stays(owner, employee):
    assert employee.get("/users").status_code == 403
    assert "last owner" in owner.post("/users/remove", data={"name": "owner"}).text
    owner.post("/users/remove", data={"name": "employee"})
    assert employee.get("/inbox").url.path == "/login"


def test_the_open_demo_answers_only_to_loopback_names(desk):
    demo = create_app(desk.settings, core=desk.core, open_access=True)
    assert Browserless(demo, base_url="http://127.0.0.1").get("/inbox").url.path == "/inbox"
    assert Browserless(demo, base_url="http://elsewhere.example").get("/inbox").url.path == "/login"
