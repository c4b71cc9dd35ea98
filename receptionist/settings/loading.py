"""Reading the settings, and naming what is wrong or misspelt."""

import os
from difflib import get_close_matches
from pathlib import Path

from dotenv import dotenv_values
from pydantic import (
    ValidationError,
)

from receptionist.settings.fields import PREFIX, Settings

_READ_ELSEWHERE = ("CALENDAR_", "OTEL_")
_CURLY_QUOTES = tuple("\u201c\u201d\u201e\u2018\u2019\u00ab")


class SettingsError(Exception):
    """A setting is wrong; the message names it."""


def load_settings() -> Settings:
    try:
        if quoted := [name for name, value in _given().items() if value.strip().startswith(_CURLY_QUOTES)]:
            cure = "its value is in curly quotes, which a word processor puts in. Remove them, or use straight ones"
            raise SettingsError("\n".join(f"{name}: {cure}" for name in quoted))
        return Settings()
    except ValidationError as error:
        raise SettingsError("\n".join(_explain(problem["loc"], problem["msg"]) for problem in error.errors())) from None
    except UnicodeDecodeError:
        raise SettingsError(".env is not UTF-8 text. Save it again with the encoding UTF-8.") from None


def unknown_settings() -> list[str]:
    """A sentence for each name that looks like ours but is not, and so is ignored."""
    fields = Settings.model_fields
    real = [str(field.validation_alias or f"{PREFIX}{name.upper()}") for name, field in fields.items()]
    understood = {*real, *(f"{PREFIX}{name.upper()}" for name in fields)}
    by_ending = {name.removeprefix(PREFIX): name for name in real}
    sentences = []
    for name in sorted(_given().keys() - understood):
        # A slip in the prefix itself, or a missing prefix, is only caught in .env: the environment is not ours alone.
        if name.startswith(PREFIX):
            nearest = get_close_matches(name.removeprefix(PREFIX), by_ending, 1, 0)[0]
            sentences.append(f"{name} is not a setting, and is ignored. Did you mean {by_ending[nearest]}?")
        elif not name.startswith(_READ_ELSEWHERE) and (close := get_close_matches(name, [*real, *by_ending], 1, 0.85)):
            sentences.append(
                f"{name} is not a setting, and is ignored. Did you mean {by_ending.get(close[0], close[0])}?"
            )
    return sentences


def _given() -> dict[str, str]:
    """All of .env, and what is meant for us in the environment."""
    aliases = {field.validation_alias for field in Settings.model_fields.values()}
    ours = {name: value for name, value in os.environ.items() if name.upper().startswith(PREFIX) or name in aliases}
    on_file = dotenv_values(".env", encoding="utf-8-sig") if Path(".env").is_file() else {}
    return {name.upper(): value or "" for name, value in {**on_file, **ours}.items()}


def _explain(location: tuple[int | str, ...], message: str) -> str:
    message = message.removeprefix("Value error, ")
    if not location:
        return message
    name = str(location[0])
    return f"{name if name.isupper() else 'RECEPTIONIST_' + name.upper()}: {message}"
