"""Writing `.env`."""

import base64
import secrets
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from dotenv import set_key

ENV = Path(".env")


def write_new_env() -> bool:
    """With fresh secrets. False if there is one already, which is left alone."""
    text = (files("receptionist") / "templates" / "env").read_text(encoding="utf-8")
    text = text.replace("RECEPTIONIST_API_TOKEN=", f"RECEPTIONIST_API_TOKEN={secrets.token_urlsafe(32)}")
    signing = base64.b64encode(secrets.token_bytes(32)).decode()
    text = text.replace("NOTIFICATION_WEBHOOK_SECRET=", f"NOTIFICATION_WEBHOOK_SECRET=whsec_{signing}")
    try:
        ENV.touch(0o600, exist_ok=False)
    except FileExistsError:
        return False
    ENV.write_text(text, encoding="utf-8")
    return True


def set_in_env(values: Mapping[str, str]) -> None:
    """Its other lines stay as they are. Afterwards only its owner can read it, since it holds a secret."""
    ENV.touch(0o600)
    ENV.chmod(0o600)
    for name, value in values.items():
        set_key(ENV.resolve(), name, value, quote_mode="auto")
