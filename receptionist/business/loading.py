"""Reading the business file, with messages that name the key and the cure."""

import re
import sys
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from receptionist.business.document import Business
from receptionist.business.values import Mistake

MAX_FILE_BYTES = 1_000_000
_MOST_KEY_PARTS = 20  # tomllib's time and memory grow with the square of their number
_DEEP_KEY = re.compile(
    rf"""(?m)(?:^|[{{,])[ \t\[]{{0,80}}(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{_MOST_KEY_PARTS}}}"""
)

_CURES = {
    "missing": "this key is missing; add it",
    "int_parsing": "write a whole number, with no unit",
    "int_from_float": "write a whole number",
    "int_type": "write a whole number",
    "string_type": "write text in quotes",
    "string_too_short": "this is empty; fill it in or remove the line",
    "bool_parsing": "write true or false",
    "tuple_type": "write a list in [brackets], or start each entry with a [[double-bracket]] heading",
    "model_type": "write a table: a [heading] with keys under it",
    "dict_type": "write a table: a [heading] with keys under it",
}


_CURES_ON_FORMS = {
    "missing": "fill this in",
    "string_too_short": "fill this in",
    "string_too_long": "use at most {max_length} characters",
    "string_pattern_mismatch": '"{input}" is not written as it should be',
    "too_short": "keep at least one",
    "too_long": "there can be at most {max_length}",
    "greater_than": "write a number above {gt:g}",
    "greater_than_equal": "write {ge:g} or more",
    "less_than_equal": "write {le:g} or less",
    "float_parsing": "write a number, with no unit",
    "literal_error": "choose one",
}


@dataclass(frozen=True)
class Problem:
    """A mistake as a form shows it: at which field, and in words that name no key."""

    at: tuple[str | int, ...]
    cure: str


class BusinessError(Exception):
    """One line for each mistake."""

    def __init__(self, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = tuple(problems)


def load_business(path: Path) -> Business:
    """The path "-" is standard input, which /dev/stdin cannot open when another user made the pipe."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise BusinessError("the file is over 1 MB")
        return parse_business(TextIOWrapper(BytesIO(content), "utf-8-sig").read())
    except FileNotFoundError:
        raise BusinessError(
            f"{path} does not exist. Set up with `receptionist serve` or `receptionist init`, "
            "or correct RECEPTIONIST_BUSINESS."
        ) from None
    except UnicodeDecodeError:
        raise BusinessError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except OSError as error:
        raise BusinessError(f"{path} cannot be read: {error.strerror}") from None
    except BusinessError as error:
        raise BusinessError("\n".join(f"{path}: {line}" for line in str(error).splitlines())) from None


def parse_business(text: str) -> Business:
    text = text.replace("\u00a0", " ")  # as pasted from a web page
    if _DEEP_KEY.search(text):
        raise BusinessError(f"a key is nested too deeply: it has more than {_MOST_KEY_PARTS} parts")
    try:
        return validate_business(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        curly = "\u201c" in text or "\u201d" in text
        cure = (
            'replace curly quotes with straight ones (")' if curly else 'text goes in "quotes", dates like 2027-07-05'
        )
        raise BusinessError(f"not valid TOML: {error}; {cure}") from None
    except RecursionError:
        raise BusinessError("not valid TOML: lists or tables are nested too deeply") from None
    except ValueError:
        raise BusinessError("not valid TOML: a number has too many digits") from None


def validate_business(document: Mapping[str, Any]) -> Business:
    country = next((str(value) for key, value in document.items() if key.lower() == "country"), "US")
    try:
        return Business.model_validate(document, context={"country": country.strip().upper()})
    except ValidationError as error:
        problems = error.errors()
        # A list whose only entry is wrong is also reported as too short.
        real = [problem for problem in problems if problem["type"] != "too_short"] or problems
        lines = "\n".join(_explain(problem, document) for problem in real)
        raise BusinessError(lines, [_for_a_form(problem) for problem in real]) from None


def _for_a_form(problem: Mapping[str, Any]) -> Problem:
    facts = problem.get("ctx", {})
    if isinstance(mistake := facts.get("error"), Mistake):
        return Problem((*problem["loc"], *mistake.at), mistake.on_form)
    if cure := _CURES_ON_FORMS.get(problem["type"]):
        return Problem(problem["loc"], cure.format(input=problem["input"], **facts))
    return Problem(problem["loc"], _cure(problem))


def _cure(problem: Mapping[str, Any]) -> str:
    return _CURES.get(problem["type"]) or problem["msg"].removeprefix("Value error, ").replace("Input should", "must")


def _explain(problem: Mapping[str, Any], document: Any) -> str:
    place = ""
    for step in problem["loc"]:
        document = _child(document, step)
        if isinstance(step, int):
            label = document.get("id") if isinstance(document, dict) else None
            place += f' "{label}"' if label else f" (entry {step + 1})"
        else:
            place += f".{step}" if place else step
    return f"{place}: {_cure(problem)}" if place else _cure(problem)


def _child(node: Any, step: int | str) -> Any:
    if isinstance(node, list) and isinstance(step, int):
        return node[step]
    return node.get(step) if isinstance(node, dict) else None
