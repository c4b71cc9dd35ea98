"""The wired app on a real socket in this process, so that a test can also make a part of it fail."""

import itertools
import os
import socket
import sqlite3
import threading
import time
from contextlib import closing, contextmanager
from importlib.resources import files
from unittest.mock import patch

import pytest
import uvicorn

from receptionist.app import create_app
from receptionist.settings import Settings
from receptionist.simulator import Carrier

MONDAY_MORNING = "2027-03-01T10:00:00-05:00"
_numbers = itertools.count(10)


@contextmanager
def served(folder, top="", tables="", **changes):
    salon = (files("receptionist") / "templates" / "sample.toml").read_text(encoding="utf-8")
    business = "\n".join([top, salon.replace("# transfer_to =", "transfer_to ="), tables])
    (folder / "business.toml").write_text(business, encoding="utf-8")
    with Carrier() as carrier, socket.create_server(("127.0.0.1", 0)) as listener:
        environment = carrier.environment | {
            "RECEPTIONIST_BUSINESS": str(folder / "business.toml"),
            "RECEPTIONIST_START_TIME": MONDAY_MORNING,
            "DATABASE_URL": f"sqlite:///{folder}/test.db",
        }
        with patch.dict(os.environ, environment | changes, clear=True):
            settings = Settings(_env_file=None)
        server = uvicorn.Server(uvicorn.Config(create_app(settings), log_config=None, access_log=False))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started:
            assert thread.is_alive(), "the server did not start"
            time.sleep(0.02)
        carrier.connect(f"http://127.0.0.1:{listener.getsockname()[1]}")
        try:
            yield carrier
        finally:
            carrier.hang_up_all()
            server.should_exit = True
            thread.join(20)


@pytest.fixture
def serve(tmp_path):
    return lambda **changes: served(tmp_path, **{"RECEPTIONIST_VOICE_MODE": "gather"} | changes)


@pytest.fixture(scope="module")
def carrier(tmp_path_factory):
    with served(tmp_path_factory.mktemp("gather"), RECEPTIONIST_VOICE_MODE="gather") as carrier:
        yield carrier


@pytest.fixture(scope="module")
def streaming_carrier(tmp_path_factory):
    with served(tmp_path_factory.mktemp("stream")) as carrier:
        yield carrier


@pytest.fixture
def phone():
    """A number that no other test has called from."""
    return f"+141555501{next(_numbers)}"


@pytest.fixture
def bookings_of():
    return lambda carrier, phone: carrier.tunnel.api(f"/api/bookings?phone=%2B{phone[1:]}")["bookings"]


def stored(folder, query):
    with closing(sqlite3.connect(folder / "test.db", timeout=30)) as database:
        return database.execute(query).fetchall()
