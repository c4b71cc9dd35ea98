"""The real app behind TLS on loopback, the simulated carrier, and the commands run from the server's folder."""

import socket
import threading
from contextlib import ExitStack
from pathlib import Path

import huggingface_hub.constants
import pytest
import tomli_w
import uvicorn
from typer.testing import CliRunner

from receptionist.app import build_core, create_app
from receptionist.cli import app as commands
from receptionist.settings import Settings
from receptionist.simulator import Carrier
from tests.support.desk import salon


class Site:
    """Its port is bound from the start, and refuses connections until `serve`."""

    def __init__(self, stack, certificate):
        self.carrier = stack.enter_context(Carrier())
        self.twilio = self.carrier.account_api
        self._stack, self._certificate = stack, certificate
        self._socket = stack.enter_context(socket.socket())
        self._socket.bind(("127.0.0.1", 0))
        self.url = f"https://127.0.0.1:{self._socket.getsockname()[1]}"

    def serve(self, app=None, **changes):
        if app is None:
            settings = Settings(**changes)
            core = build_core(settings)
            self._stack.callback(core.database.close)
            app = create_app(settings, core=core)
        tls = {"ssl_certfile": self._certificate, "ssl_keyfile": self._certificate.with_suffix(".key")}
        server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_config=None, **tls))
        self._socket.listen()
        thread = threading.Thread(target=server.run, args=([self._socket],), daemon=True)
        thread.start()
        self._stack.callback(thread.join, 5)
        self._stack.callback(setattr, server, "should_exit", True)

    def run(self, *arguments, typed=None):
        return CliRunner().invoke(commands, arguments, input=typed, catch_exceptions=False)

    def write_business(self, business):
        Path("business.toml").write_text(tomli_w.dumps(business.as_document()))


@pytest.fixture
def site(tmp_path, monkeypatch, sqlite_url, certificate):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    with ExitStack() as stack:
        site = Site(stack, certificate)
        own = {
            "RECEPTIONIST_PUBLIC_URL": site.url,
            "RECEPTIONIST_VOICE_MODE": "gather",
            "RECEPTIONIST_CACHE_FOLDER": str(tmp_path / "cache"),
            "DATABASE_URL": sqlite_url,
            "SSL_CERT_FILE": str(certificate),
            "SSL_CERT_DIR": str(tmp_path),
            "no_proxy": "127.0.0.1",
        }
        for name, value in (site.carrier.environment | own).items():
            monkeypatch.setenv(name, value)
        site.write_business(salon())
        yield site
