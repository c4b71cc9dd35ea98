"""`receptionist init`."""

import secrets
from importlib.resources import files
from pathlib import Path

_TEMPLATES = files("receptionist") / "templates"


def init() -> None:
    """Write a commented business.toml and a .env with fresh secrets. Files that exist are left alone."""
    settings = (_TEMPLATES / "env").read_text(encoding="utf-8")
    settings = settings.replace("RECEPTIONIST_API_TOKEN=", f"RECEPTIONIST_API_TOKEN={secrets.token_urlsafe(32)}")
    _write_new(Path("business.toml"), (_TEMPLATES / "sample.toml").read_text(encoding="utf-8"), mode=0o644)
    _write_new(Path(".env"), settings, mode=0o600)
    print("Next: put your own details in business.toml, and try them with `receptionist chat`.")


def _write_new(path: Path, text: str, mode: int) -> None:
    try:
        path.touch(mode, exist_ok=False)
    except FileExistsError:
        print(f"{path} exists already; left as it is.")
        return
    path.write_text(text, encoding="utf-8")
    print(f"Wrote {path}.")
