"""`receptionist init`."""

import base64
import json
import re
import secrets
import sys
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from receptionist.business import BusinessError, parse_business

KINDS = ("salon", "clinic", "repair")

_TEMPLATES = files("receptionist") / "templates"
# The country comes before the numbers, which are read as that country writes them.
_QUESTIONS = {
    "name": "What is the business called?",
    "timezone": "Which time zone is it in?",
    "country": "Which country, in two letters?",
    "address": "What is its address?",
    "transfer_to": "Which number takes callers who ask for a person?",
    "on_call": "Which number takes urgent calls, at any hour?",
}


def init(
    *,
    kind: Annotated[str | None, typer.Option(help="The template: salon (the default), clinic or repair.")] = None,
    name: Annotated[str | None, typer.Option(help="What the business is called.")] = None,
    timezone: Annotated[str | None, typer.Option(help="Such as America/Chicago.")] = None,
    country: Annotated[str | None, typer.Option(help="Two letters, such as US or GB.")] = None,
    address: Annotated[str | None, typer.Option(help="Told to callers who ask.")] = None,
    transfer_to: Annotated[str | None, typer.Option(help="The number for callers who ask for a person.")] = None,
    on_call: Annotated[str | None, typer.Option(help="The number for urgent calls (clinic and repair).")] = None,
) -> None:
    """Write a commented business.toml and a .env with fresh secrets. Files that exist are left alone.

    On a terminal, it asks for what the options leave out.
    """
    business = Path("business.toml")
    if business.exists():
        print(f"{business} exists already; left as it is. Move it away to start again.")
    else:
        given = dict(zip(_QUESTIONS, (name, timezone, country, address, transfer_to, on_call), strict=True))
        _write_new(business, _business_text(kind, given, asking=sys.stdin.isatty()), mode=0o644)
    settings = (_TEMPLATES / "env").read_text(encoding="utf-8")
    settings = settings.replace("RECEPTIONIST_API_TOKEN=", f"RECEPTIONIST_API_TOKEN={secrets.token_urlsafe(32)}")
    signing = base64.b64encode(secrets.token_bytes(32)).decode()
    settings = settings.replace("NOTIFICATION_WEBHOOK_SECRET=", f"NOTIFICATION_WEBHOOK_SECRET=whsec_{signing}")
    _write_new(Path(".env"), settings, mode=0o600)
    print("Next: put your own hours, services and staff in business.toml, and try them with `receptionist chat`.")


def _business_text(kind: str | None, given: dict[str, str | None], asking: bool) -> str:
    text = _ask_kind() if kind is None and asking else _template(kind or KINDS[0])
    defaults = tomllib.loads(text)
    for key, answer in given.items():
        if answer is not None:
            text = _with_answer(text, key, answer)
        elif asking and _line_of(key).search(text):
            text = _ask(text, key, defaults.get(key, ""))
    return text


def _template(kind: str) -> str:
    chosen = kind.strip().lower().removesuffix(" shop")
    if chosen not in KINDS:
        raise BusinessError(f'kind: there is no template "{kind}"; choose from {", ".join(KINDS)}')
    return (_TEMPLATES / f"{chosen}.toml").read_text(encoding="utf-8")


def _ask_kind() -> str:
    while True:
        try:
            return _template(typer.prompt(f"Which is closest to your business: {', '.join(KINDS)}?", KINDS[0]))
        except BusinessError as error:
            print(error)


def _ask(text: str, key: str, default: str) -> str:
    question = _QUESTIONS[key] + ("" if default else " (Enter to skip)")
    while True:
        try:
            return _with_answer(text, key, typer.prompt(question, default, show_default=bool(default)))
        except BusinessError as error:
            print(error)


def _line_of(key: str) -> re.Pattern[str]:
    """The key's line in a template, where an optional one is commented out."""
    return re.compile(rf"^(?:# )?{key} = .*$", re.MULTILINE)


def _with_answer(text: str, key: str, answer: str) -> str:
    """Raises BusinessError unless the file is still valid."""
    words = " ".join(answer.split())
    if not words:
        return text
    if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", words):
        raise BusinessError(f"{key}: this holds a control character, or is not UTF-8; type it again")
    # Without control characters, a JSON string is also a TOML string.
    line = f"{key} = {json.dumps(words, ensure_ascii=False)}"
    text, found = _line_of(key).subn(lambda _: line, text, count=1)
    if not found:
        raise BusinessError(f"{key}: this template has no use for it; leave the option out")
    parse_business(text)
    return text


def _write_new(path: Path, text: str, mode: int) -> None:
    try:
        path.touch(mode, exist_ok=False)
    except FileExistsError:
        print(f"{path} exists already; left as it is.")
        return
    path.write_text(text, encoding="utf-8")
    print(f"Wrote {path}.")
