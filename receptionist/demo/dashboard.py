"""The dashboard of a sample salon, with no login, on a database that is thrown away."""

import socket
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from receptionist.app import build_core, create_app
from receptionist.demo.sample_week import fill_sample_week
from receptionist.settings import Settings
from receptionist.telephony.twilio import MAX_MESSAGE_BYTES


def serve_dashboard(port: int, on_ready: Callable[[str], None]) -> None:
    """Runs until it is interrupted. `on_ready` gets the address."""
    # The port is taken first, so that a busy one is reported before the models load.
    with socket.create_server(("127.0.0.1", port)) as listener, TemporaryDirectory(prefix="receptionist-") as folder:
        business = Path(folder, "business.toml")
        sample = (files("receptionist") / "templates" / "sample.toml").read_bytes()
        business.write_bytes(sample + b"\n[alerts]\nphones = []\n")  # a demo has nobody to alert
        # This reads neither the environment nor .env, so the demo cannot reach a real database or Twilio account.
        settings = Settings.model_construct(business=business, database_url=f"sqlite:///{Path(folder, 'demo.db')}")
        core = build_core(settings)
        fill_sample_week(core)
        app = create_app(settings, core=core, open_access=True)
        config = uvicorn.Config(app, ws_max_size=MAX_MESSAGE_BYTES, access_log=False, log_level="warning")
        on_ready(f"http://127.0.0.1:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])
