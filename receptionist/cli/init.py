"""`receptionist init`."""

import json
import re
import sys
import tomllib
from pathlib import Path
from typing import Annotated

import typer

from receptionist.business import BusinessError, parse_business
from receptionist.business.examples import KINDS, template_text, with_examples_as_notes
from receptionist.business.hours import parse_shifts, written_clock
from receptionist.drafting.lines import clean_lines
from receptionist.drafting.opening_hours import hours_in
from receptionist.first_run.env_file import write_new_env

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
    kind: Annotated[
        str | None,
        typer.Option(help="The template: salon (the default), clinic, repair (for cars), studio, groomer or plumber."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="What the business is called.")] = None,
    timezone: Annotated[str | None, typer.Option(help="Such as America/Chicago.")] = None,
    country: Annotated[str | None, typer.Option(help="Two letters, such as US or GB.")] = None,
    address: Annotated[str | None, typer.Option(help="Told to callers who ask.")] = None,
    transfer_to: Annotated[str | None, typer.Option(help="The number for callers who ask for a person.")] = None,
    on_call: Annotated[str | None, typer.Option(help="The number for urgent calls (clinic, repair, plumber).")] = None,
    hours: Annotated[str | None, typer.Option(help='Such as "Mon-Fri 9am-5pm, Sat 10am-2pm".')] = None,
    env_only: Annotated[
        bool, typer.Option("--env-only", help="Leave the business to `serve` and the browser.")
    ] = False,
) -> None:
    """Write a commented business.toml and a .env with fresh secrets. Files that exist are left alone.

    On a terminal, it asks for what the options leave out.
    """
    if env_only:
        return _write_env()
    business = Path("business.toml")
    if business.exists():
        print(f"{business} exists already; left as it is. Move it away to start again.")
    else:
        given = dict(zip(_QUESTIONS, (name, timezone, country, address, transfer_to, on_call), strict=True))
        text = _business_text(kind, given, hours, asking=sys.stdin.isatty())
        business.touch(0o600)  # the address of a calendar in it is a password
        business.write_text(text, encoding="utf-8")
        print(f"Wrote {business}.")
    _write_env()
    print(
        "Next: put your own hours and services in business.toml, and try them with `receptionist chat`.\n"
        "Its example prices, people and answers are not told to callers until you remove the # before them."
    )


def _write_env() -> None:
    print("Wrote .env." if write_new_env() else ".env exists already; left as it is.")


def _business_text(kind: str | None, given: dict[str, str | None], hours: str | None, asking: bool) -> str:
    text = _ask_kind() if kind is None and asking else _template(kind or KINDS[0])
    defaults = tomllib.loads(text)
    for key, answer in given.items():
        if answer is not None:
            text = _with_answer(text, key, answer)
        elif asking and _line_of(key).search(text):
            text = _ask(text, key, defaults.get(key, ""))
    while hours is None and asking:
        try:
            return _with_hours(text, typer.prompt("When are you open?", "Mon-Fri 9am-5pm"))
        except BusinessError as error:
            print(error)
    return text if hours is None else _with_hours(text, hours)


def _with_hours(text: str, answer: str) -> str:
    if not (week := hours_in(clean_lines(answer))):
        raise BusinessError('hours: write them like "Mon-Fri 9am-5pm, Sat 10am-2pm"')
    lines = "".join(f"{day} = {json.dumps(shifts.split(', '))}\n" for day, shifts in week.items())
    text = re.sub(r"(?m)(?:^\w+day = .*\n)+", lines, text, count=1)
    try:
        parse_business(text)
    except BusinessError:
        text = _with_sessions_in(text, week)
        parse_business(text)
    return text


def _with_sessions_in(text: str, week: dict[str, str]) -> str:
    """The example classes must fit the owner's hours, so each gets one session that does."""
    shifts = [(day, shift) for day, hours in week.items() for shift in parse_shifts(hours)]
    times = ((day, a + later) for later in (0, 90, 180) for day, (a, b) in shifts if a + later + 60 <= b)

    def example(found: re.Match[str]) -> str:
        day, minute = next(times, ("", 0))
        return (
            f'sessions = [{{ days = ["{day}"], at = "{written_clock(minute)}", staff = "team" }}]' if day else found[0]
        )

    return re.sub(r"(?ms)^sessions = \[.*?\]$", example, text)


def _template(kind: str) -> str:
    chosen = kind.strip().lower().removesuffix(" shop")
    if chosen not in KINDS:
        raise BusinessError(f'kind: there is no template "{kind}"; choose from {", ".join(KINDS)}')
    return with_examples_as_notes(template_text(chosen))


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
