"""The kinds of value that the business file holds."""

import difflib
import re
import unicodedata
import zoneinfo
from collections.abc import Collection, Iterable
from datetime import date, datetime
from functools import cache
from typing import Annotated, Any

import phonenumbers
from dateutil import parser
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

# Where 3/4 is the fourth of March.
MONTH_FIRST_COUNTRIES = frozenset({"US", "CA", "PH", "PR", "GU", "VI", "AS", "MP", "FM", "MH", "PW", "BZ"})


class Mistake(ValueError):
    """A validator's message for the business file, with where it belongs on a form and how a form says it."""

    def __init__(self, message: str, at: tuple[str | int, ...], on_form: str) -> None:
        super().__init__(message)
        self.at, self.on_form = at, on_form


def name_key(name: str) -> str:
    """The same for names that sound the same: letter case, accents, spaces and punctuation do not count."""
    plain = unicodedata.normalize("NFKD", name.casefold().replace("&", "and").replace("+", "plus"))
    return re.sub(r"[\W_]", "", plain) or name


def new_identifier(name: str, taken: Collection[str]) -> str:
    stem = "_".join(re.findall(r"\w+", name.lower()))[:34] or "new"
    return next(each for each in (stem, *(f"{stem}_{n}" for n in range(2, len(taken) + 3))) if each not in taken)


def suggestion(typed: str, known: Iterable[str]) -> str:
    known = sorted(known)
    close = difflib.get_close_matches(typed.lower(), known, n=1)
    return f'did you mean "{close[0]}"?' if close else f"choose from {', '.join(known) or 'nothing: none is defined'}"


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,  # they go into the manual
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        known = {field.alias or name for name, field in cls.model_fields.items()}
        lowered = {str(key).lower(): value for key, value in table.items()}
        if len(lowered) < len(table):
            raise ValueError("a key is there twice, in different letter case; remove one")
        if unknown := [key for key in lowered if key not in known]:
            raise ValueError("; ".join(f'unknown key "{key}": {suggestion(key, known)}' for key in unknown))
        return lowered


def to_e164(number: str, country: str) -> str | None:
    """None unless it is a whole phone number."""
    try:
        parsed = phonenumbers.parse(number, country)
    except phonenumbers.NumberParseException:
        return None
    if phonenumbers.is_possible_number_with_reason(parsed) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    return phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in zoneinfo.available_timezones()}


def zone_names() -> list[str]:
    """Those worth offering: a continent and a city."""
    return sorted(name for name in _zones().values() if "/" in name and not name.startswith("Etc/"))


def _zone(name: str) -> str:
    key = name.lower().replace(" ", "_")
    if key in ("est", "mst"):
        raise ValueError(f'"{name}" never changes its clocks; name a city, such as "America/New_York"')
    if key not in _zones():
        close = difflib.get_close_matches(key, _zones(), n=1, cutoff=0.5)
        raise ValueError(
            f'"{name}" is not a time zone; write it like "{_zones()[close[0]] if close else "Europe/London"}"'
        )
    return _zones()[key]


def _country(code: str) -> str:
    if code.upper() not in phonenumbers.SUPPORTED_REGIONS:
        raise ValueError(f'"{code}" is not a country code; use two letters, such as "US" or "GB"')
    return code.upper()


def _identifier(text: str) -> str:
    if not re.fullmatch(r"[\w-]{1,40}", text):
        raise ValueError(f'"{text}" cannot be an id; use up to 40 letters, digits, - and _, with no spaces')
    return text


def _day(value: Any) -> Any:
    """Any spelling that can only mean one date."""
    if not isinstance(value, str):
        return value
    year_first = re.match(r"\s*\d{4}", value) is not None
    try:
        readings = {
            parser.parse(value, default=default, dayfirst=day_first and not year_first).date()
            for default, day_first in ((datetime.min, False), (datetime.min.replace(2, 3, 2), True))  # noqa: DTZ901
        }
    except (ValueError, OverflowError):
        readings = set()
    if len(readings) != 1:
        raise ValueError(f'"{value}" is not one clear date; write it as year-month-day, like 2027-07-05')
    return readings.pop()


def _listed(value: Any) -> Any:
    return [part for part in re.split(r"[,;]", value) if part.strip()] if isinstance(value, str) else value


def _one_line(text: str) -> str:
    if not text.isprintable() and any(ord(character) < 32 and not character.isspace() for character in text):
        raise ValueError("control characters are not allowed")
    return " ".join(text.split())


Id = Annotated[str, Field(min_length=1, max_length=64, pattern=r"^[\w-]+$")]
ServiceKey = Annotated[str, Field(min_length=1, max_length=330, pattern=r"^[\w-]+(:[\w-]+)?(\+[\w-]+)*$")]
PersonName = Annotated[str, Field(min_length=1, max_length=100, pattern=r"\w"), AfterValidator(_one_line)]
E164 = Annotated[str, Field(pattern=r"^\+[1-9][0-9]{6,14}$")]
Name = Annotated[str, Field(min_length=1, max_length=100)]
Sentence = Annotated[str, Field(min_length=1, max_length=600)]
Identifier = Annotated[str, AfterValidator(_identifier)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed)]
Day = Annotated[date, BeforeValidator(_day)]
ZoneName = Annotated[str, AfterValidator(_zone)]
Country = Annotated[str, AfterValidator(_country)]
