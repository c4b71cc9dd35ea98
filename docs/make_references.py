"""Writes the manual's references from the models, the commands and the routes: python docs/make_references.py

A field's or a route's explanation is its docstring.
A key of the business that has none takes the words of its settings form.
"""

import json
import re
from collections.abc import Iterable, Iterator
from enum import EnumType
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from receptionist.business import Business
from receptionist.business.parts import LANGUAGE_NAMES
from receptionist.cli import app
from receptionist.settings import Settings
from receptionist.web.api.description import document
from receptionist.web.pages.settings_words import WORDS

FOLDER = Path(__file__).parent / "operator"
NOTICE = "<!-- Made by `python docs/make_references.py`. Edit the docstrings, and run it again. -->"

SETTINGS_OPENING = """\
# Settings and commands

Settings come from the environment, or from a `.env` file in the current folder. None is needed to start. A name that
looks like ours but is not one is reported, with the nearest real name, in the log and by `receptionist doctor`.

Two more are read by name. `CALENDAR_<anything>` holds a password, token, key or address that an
[outside calendar](calendars.md) names as its `secret`. `FORWARDED_ALLOW_IPS` is the address of
[a proxy on another machine](install.md#another-proxy), and is not read from `.env`."""

# By the field with which each part begins.
SETTINGS_HEADINGS = {
    "business": "The server",
    "backup_folder": "Backups and retention",
    "twilio_account_sid": "Twilio and the outbox",
    "sip_listen": "SIP",
    "webhook_url": "E-mail and the webhook",
    "allow_private_urls": "Outside calendars",
    "whisper_model": "Speech",
    "transcription_base_url": "Hosted speech",
    "llm": "Language models",
    "log_format": "Monitoring",
}

BUSINESS_OPENING = """\
# The business file

These are the keys of `business.toml`. Most owners set them under **Settings** on the dashboard instead;
[the business and its file](install.md#the-business-and-its-file) says how to start a file, and how the two are merged.

The file is UTF-8, and keys may be in any letter case. A mistake, an unknown key included, stops the start with a
message that names the key and the cure. This is a whole business:

```toml
name = "Willow Hair Studio"
timezone = "America/New_York"

[hours]
monday = ["9am-5:30pm"]
saturday = ["9am-12pm", "1pm-4pm"]

[[services]]
id = "haircut"
name = "Haircut"
minutes = 30
price = "$40"

[[staff]]
id = "maria"
name = "Maria"
```

A table within a list can also be written in line, as in `time_off = [{ from = 2027-08-02, to = 2027-08-13 }]`. Your own
words in Spanish go in an `es` table beside the English ones, as in `es = { name = "Tinte", aliases = ["color"] }`."""

ROUTES_OPENING = """\
# The API's routes

[The API](api.md) has the rules that all routes share. A name with `?` may be left out, `=` gives a default, and a name
in square brackets stands for a list. `GET /openapi.json` has the exact types and limits."""


def setting_name(key: str) -> str:
    return str(Settings.model_fields[key].validation_alias or f"RECEPTIONIST_{key.upper()}")


def settings_page() -> Iterator[str]:
    yield SETTINGS_OPENING
    parts: list[tuple[str, list[tuple[str, ...]]]] = []
    for key, field in Settings.model_fields.items():
        if key in SETTINGS_HEADINGS:
            parts.append((SETTINGS_HEADINGS[key], []))
        parts[-1][1].append(_row(setting_name(key), field, field.description, quoted=False))
    for heading, rows in parts:
        yield f"## {heading}"
        yield _table(("Name", "Default", "Meaning"), rows)
    yield "## Commands"
    group: Any = typer.main.get_command(app)
    for name in group.list_commands(None):
        yield from _command(name, group.get_command(None, name))


def _command(name: str, command: Any) -> Iterator[str]:
    yield f"### `receptionist {name}`"
    yield command.help
    rows = []
    for parameter in command.params:
        is_option = parameter.param_type_name == "option"
        choices = _one_of(_choices(parameter.type_descriptor.annotation))
        default = f"`{parameter.default}`" if parameter.default else "required" if parameter.required else ""
        written = parameter.opts[0] if is_option else parameter.opts[0].upper()
        rows.append((f"`{written}`", default, f"{parameter.help or ''} {choices}".strip()))
    if rows:
        yield _table(("Argument", "Default", "Meaning"), rows)


def business_page() -> Iterator[str]:
    yield BUSINESS_OPENING
    yield from _section(Business, "", "## The top level")


def _section(model: type[BaseModel], path: str, opening: str) -> Iterator[str]:
    rows: list[tuple[str, ...]] = []
    below: list[str] = []
    for name, field in model.model_fields.items():
        key = field.alias or name
        inner, words = _model_in(field.annotation), _words(model, key, field)
        if inner is None:
            rows.append(_row(key, field, words))
        elif key in LANGUAGE_NAMES:
            rows += [_row(f"{key}.{k}", each, _words(inner, k, each)) for k, each in inner.model_fields.items()]
        else:
            header = f"[[{path}{key}]]" if get_origin(field.annotation) is tuple else f"[{path}{key}]"
            heading = f"{'###' if path else '##'} `{header}`\n\n{words} {_limits(field)}".strip()
            below += _section(inner, f"{path}{key}.", heading)
    yield opening
    yield _table(("Key", "Default", "Meaning"), rows)
    yield from below


def _words(model: type[BaseModel], key: str, field: FieldInfo) -> str | None:
    on_form = WORDS.get(model.__name__, {}).get(key)
    if field.description or on_form is None:
        return field.description
    hint = re.sub(r"\s*One on each line\.|, with commas between them", "", on_form.hint).replace(
        "Empty", "Leave it out"
    )
    says_no_more = on_form.label.lower() == key.replace("_", " ")
    return hint if hint and says_no_more else f"{on_form.label}. {hint}".strip()


def _row(name: str, field: FieldInfo, words: str | None, quoted: bool = True) -> tuple[str, ...]:
    if not words:
        raise ValueError(f"{name} has no explanation: give its field a docstring")
    return f"`{name}`", _default(field, quoted), f"{' '.join(words.split())} {_limits(field)}".strip()


def _default(field: FieldInfo, quoted: bool) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value in (None, "", (), {}):
        return ""
    return f"`{value if isinstance(value, Path | str) and not quoted else json.dumps(value)}`"


def _types_in(annotation: Any) -> Iterator[Any]:
    yield annotation
    for each in get_args(annotation):
        yield from _types_in(each)


def _model_in(annotation: Any) -> type[BaseModel] | None:
    return next(
        (each for each in _types_in(annotation) if isinstance(each, type) and issubclass(each, BaseModel)), None
    )


def _limits(field: FieldInfo) -> str:
    types = list(_types_in(field.annotation))
    is_list = any(get_origin(each) is tuple for each in types)
    rules = [*field.metadata, *(rule for each in types if isinstance(each, FieldInfo) for rule in each.metadata)]
    rules = field.metadata if is_list else rules
    least, most, longest = (
        next((getattr(rule, name) for rule in rules if hasattr(rule, name)), None)
        for name in ("ge", "le", "max_length")
    )
    sentences = [_one_of(_choices(field.annotation), is_list)]
    if most is not None:
        sentences.append(f"At most {most:,}." if least is None else f"From {least:,} to {most:,}.")
    if longest is not None:
        sentences.append(f"Up to {longest:,}." if is_list else f"Up to {longest:,} characters.")
    return " ".join(filter(None, sentences))


def _choices(annotation: Any) -> Iterator[str]:
    for each in _types_in(annotation):
        if get_origin(each) is Literal:
            yield from get_args(each)
        elif isinstance(each, EnumType):
            yield from (member.value for member in each)


def _one_of(choices: Iterable[str], several: bool = False) -> str:
    listed = ", ".join(f"`{choice}`" for choice in choices)
    return listed and f"{'Any' if several else 'One'} of {listed}."


def routes_page() -> Iterator[str]:
    yield ROUTES_OPENING
    rows = []
    for path, operations in document()["paths"].items():
        for method, route in operations.items():
            if "description" not in route:
                raise ValueError(f"{method} {path} has no explanation: give its function a docstring")
            query = [each for each in route.get("parameters", ()) if each["in"] == "query"]
            takes = [_member(each["name"], each["schema"], each["required"]) for each in query]
            takes += [_json_in(route["requestBody"])] if "requestBody" in route else []
            status = min(route["responses"])
            gives = f"{status} {_json_in(route['responses'][status])}"
            rows.append((f"`{method.upper()} {path}`", ", ".join(takes), gives, _described(route)))
    yield _table(("Route", "Query and body", "Answer", "What it does"), rows)
    yield "## Shapes"
    rows = []
    for name, shape in document()["components"]["schemas"].items():
        members = (_member(key, each, key in shape.get("required", ())) for key, each in shape["properties"].items())
        rows.append((name, ", ".join(members), _described(shape)))
    yield _table(("Shape", "Fields", "Notes"), rows)


def _described(part: dict[str, Any]) -> str:
    return " ".join(part.get("description", "").split())


def _json_in(message: dict[str, Any]) -> str:
    return _shape(message["content"]["application/json"]["schema"])


def _member(name: str, schema: dict[str, Any], is_required: bool) -> str:
    has_default = schema.get("default") not in (None, "", [], {})
    ending = f"={json.dumps(schema['default'])}" if has_default else "" if is_required else "?"
    shape = _shape(schema)
    return f"`{name}{ending}`" + (f" ({shape})" if shape else "")


def _shape(schema: dict[str, Any]) -> str:
    """Empty for a plain value."""
    if "anyOf" in schema:
        return _shape(schema["anyOf"][0])
    if "items" in schema:
        return f"[{_shape(schema['items']) or schema['items']['type']}]"
    return schema.get("$ref", "").rpartition("/")[2] or " or ".join(f"`{each}`" for each in schema.get("enum", ()))


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ("---",) * len(headings), *rows))


def references() -> dict[Path, str]:
    pages = {"settings.md": settings_page(), "business-file.md": business_page(), "api-routes.md": routes_page()}
    return {FOLDER / name: "\n\n".join((NOTICE, *parts)) + "\n" for name, parts in pages.items()}


if __name__ == "__main__":
    for path, text in references().items():
        path.write_text(text, encoding="utf-8")
