"""Reading conversations, and the business that each is held with."""

import tomllib
from importlib.resources import files
from pathlib import Path

from pydantic import ValidationError

from receptionist.business import Business, validate_business
from receptionist.evals.scripts.script import Script


class ScriptError(Exception):
    """A conversation is written wrongly; the message says where."""


def load_scripts(folder: Path | None = None) -> dict[str, Script]:
    """Every conversation in the folder, or else the shipped ones, by "file/table"."""
    source = folder or Path(str(files("receptionist.evals") / "conversations"))
    scripts = {}
    for path in sorted(source.glob("*.toml")):
        try:
            tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
            raise ScriptError(f"{path.name}: {error}") from None
        for name, table in tables.items():
            try:
                scripts[f"{path.stem}/{name}"] = Script.model_validate(table)
            except ValidationError as error:
                raise ScriptError(_explain(f"{path.name}, [{name}]", error)) from None
    if not scripts:
        raise ScriptError(f"{source} holds no .toml file with a conversation in it")
    return scripts


def business_for(script: Script) -> Business:
    template = files("receptionist") / "templates" / f"{script.template}.toml"
    if not template.is_file():
        raise ScriptError(f'there is no template "{script.template}"')
    unless_asked_for: dict[str, object] = {"alerts": {"phones": []}}  # a script lists the texts that it expects
    return validate_business(tomllib.loads(template.read_text(encoding="utf-8")) | unless_asked_for | script.business)


def _explain(where: str, error: ValidationError) -> str:
    lines = []
    for problem in error.errors():
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in problem["loc"])
        lines.append(f"{where} {place}".rstrip() + ": " + problem["msg"].removeprefix("Value error, "))
    return "\n".join(lines)
