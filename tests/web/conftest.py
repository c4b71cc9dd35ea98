import re
import shutil
import socket
import threading
import time

import pytest
import uvicorn
from argon2 import PasswordHasher
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright
from starlette.routing import Mount

from receptionist.app import create_app
from receptionist.store import accounts
from tests.support.needs import missing

PASSWORD = "a long enough password"


class Browserless(TestClient):
    """Follows redirects, and adds the CSRF token to what it posts."""

    def sign_in(self, name):
        self.post("/login", data={"name": name, "password": PASSWORD}, follow_redirects=False)
        self.headers["X-CSRF-Token"] = re.search(r'name="csrf_token" value="(\w+)"', self.get("/inbox").text)[1]
        return self


def every_route(routes, prefix=""):
    for route in routes:
        if inner := getattr(route, "original_router", None):
            yield from every_route(inner.routes, prefix + route.include_context.prefix)
        elif isinstance(route, Mount):
            assert route.path == "/static"
        else:
            for method in getattr(route, "methods", None) or ["SOCKET"]:
                yield method, prefix + route.path


@pytest.fixture(autouse=True)
def _quick_hashing(monkeypatch):
    """The real cost is a tenth of a second for each account and each login."""
    monkeypatch.setattr(accounts, "_hasher", PasswordHasher(time_cost=1, memory_cost=64, parallelism=1))


@pytest.fixture
def app(desk):
    return create_app(desk.settings, core=desk.core)


@pytest.fixture
def visitor(app):
    return Browserless(app, base_url="https://testserver")


@pytest.fixture
def owner(desk, app):
    accounts.add(desk.database, "owner", PASSWORD, is_owner=True)
    return Browserless(app, base_url="https://testserver").sign_in("owner")


@pytest.fixture
def employee(desk, app, owner):
    accounts.add(desk.database, "employee", PASSWORD, is_owner=False)
    return Browserless(app, base_url="https://testserver").sign_in("employee")


@pytest.fixture
def site(app):
    """The address of `app`, served on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def browser_flags():
    """Override it for more, such as a fake microphone."""
    return []


@pytest.fixture
def browser(browser_flags):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        missing("Chromium is not on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=[*quiet, *browser_flags])
        yield launched
        launched.close()


@pytest.fixture
def page(desk, site, browser):
    """Signed in as the owner. A script error or a breach of the content security policy fails the test."""
    accounts.add(desk.database, "boss", PASSWORD, is_owner=True)
    opened = browser.new_page(base_url=site)
    faults = []
    opened.on("pageerror", lambda error: faults.append(str(error)))
    opened.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    opened.goto("/login?next=/inbox")
    opened.get_by_label("User name").fill("boss")
    opened.get_by_label("Password").fill(PASSWORD)
    opened.keyboard.press("Enter")
    opened.wait_for_url(f"{site}/inbox")
    yield opened
    opened.close()
    assert faults == []
