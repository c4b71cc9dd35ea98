"""What a language's folder gives for saying things. Only a language that is asked for is loaded."""

import logging
import string
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo

import phonenumbers

from receptionist.business import Business
from receptionist.business.parts import ENGLISH

log = logging.getLogger(__name__)

CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")  # of the weekdays, in a recurrence rule
Wordings = dict[str, str | list[str]]  # a list holds variants
_WINDOW_MARK = "/"  # as in ISO 8601
_WINDOWS = {"when": "day_and_window", "short_when": "short_day_and_window", "time": "window", "clock": "clock_window"}


@dataclass(frozen=True)
class Phrasing:
    """How values become words. A function that takes a country follows its customs."""

    folder: Path
    weekdays: Sequence[str]  # Monday first
    on_weekdays: Sequence[str]  # as in "on Mondays"
    short_weekdays: Sequence[str]
    short_months: Sequence[str]
    at: str  # between a day and its time
    spoken_day: Callable[[date, str], str]
    written_day: Callable[[date, str], str]
    spoken_time: Callable[[time], str]
    written_time: Callable[[time, str], str]  # in a sentence
    clock: Callable[[time, str], str]  # on its own, as on a button
    spoken_digits: Callable[[str], str]
    spoken_text: Callable[[str, str], str]  # the owner's words, with prices and the like spelled out
    listed: Callable[[Sequence[str], str], str]  # with "and" or "or"
    with_article: Callable[[str], str]
    in_mid_sentence: Callable[[str], str]
    describe_rule: Callable[[str], str]
    # By country, "" for any other: the carrier's code for its recogniser, and its voice.
    carrier_voices: dict[str, tuple[str, str]]
    spare_accents: dict[int, int]  # what a text may do without, to stay in the GSM-7 alphabet

    @cached_property
    def spoken(self) -> Wordings:
        tables = self._read("wording")
        return {key: text for name, table in tables.items() if name != "written" for key, text in table.items()}

    @cached_property
    def written(self) -> Wordings:
        """Beside the agent's phrases, each `table.key` of the notices and the pages."""
        tables = self._read("notices") | self._read("pages")
        others = {f"{name}.{key}": text for name, table in tables.items() for key, text in table.items()}
        return self.spoken | self._read("wording")["written"] | others

    def _read(self, name: str) -> dict[str, Wordings]:
        return tomllib.loads((self.folder / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def phrasing_for(language: str) -> Phrasing:
    phrasing: Phrasing = import_module(f"receptionist.language.{language}.phrasing").PHRASING
    return phrasing


@dataclass(frozen=True)
class Words(string.Formatter):
    """One language's wordings, filled in. `transcript` is a call's wording with its numbers in digits."""

    style: Literal["spoken", "transcript", "written"]
    country: str
    variant: int = 0  # picks among a key's wordings, so that a conversation does not repeat itself
    language: str = ENGLISH
    zone: ZoneInfo | None = None  # for instants; a date or time given as ISO text is on the wall clock already

    @property
    def phrasing(self) -> Phrasing:
        return phrasing_for(self.language)

    def __call__(self, key: str, /, **values: Any) -> str:
        return self.vformat(self.template(key), (), values)

    def template(self, key: str) -> str:
        template = self._wordings(self.language).get(key)
        if template is None:  # a test keeps this from happening; if it does, the caller is still answered
            template = self._wordings(ENGLISH)[key]
            log.error("The language %s has no wording for %s.", self.language, key)
        return template[self.variant % len(template)] if isinstance(template, list) else template

    def format_field(self, value: Any, format_spec: str) -> str:
        phrasing, aloud = self.phrasing, self.style == "spoken"
        if isinstance(value, list):
            items = [self.format_field(item, "") for item in value]
            return phrasing.listed(items, format_spec) if len(items) > 1 else "".join(items)
        if isinstance(value, date | time):
            value = (value.astimezone(self.zone) if isinstance(value, datetime) and self.zone else value).isoformat()
        if format_spec in _WINDOWS and _WINDOW_MARK in value:
            first, last = value.split(_WINDOW_MARK)
            return self(_WINDOWS[format_spec], first=first, last=last)
        match format_spec:
            case "when" | "short_when":
                day = self.format_field(value, format_spec.replace("when", "day"))
                return f"{day}{',' * aloud} {phrasing.at} {self.format_field(value, 'time')}"
            case "day":
                return (phrasing.spoken_day if aloud else phrasing.written_day)(_day(value), self.country)
            case "short_day":
                return f"{self.format_field(value, 'short_weekday')} {self.format_field(value, 'short_date')}"
            case "short_date":
                return f"{_day(value).day} {phrasing.short_months[_day(value).month - 1]}"
            case "short_weekday":
                return phrasing.short_weekdays[_day(value).weekday()]
            case "weekday":
                return phrasing.weekdays[_day(value).weekday()]
            case "weekdays":
                return phrasing.on_weekdays[_day(value).weekday()]
            case "time":
                return (
                    phrasing.spoken_time(_time(value)) if aloud else phrasing.written_time(_time(value), self.country)
                )
            case "clock":
                return phrasing.clock(_time(value), self.country)
            case "phone":
                return self.format_field(written_phone(value, self.country), "digits")
            case "digits":
                return phrasing.spoken_digits(value) if aloud else str(value)
            case "a":
                return phrasing.with_article(self.format_field(value, ""))
        return phrasing.spoken_text(str(value), self.country) if aloud else str(value)

    def _wordings(self, language: str) -> Wordings:
        return phrasing_for(language).written if self.style == "written" else phrasing_for(language).spoken


def words_of(business: Business) -> Words:
    """Written words in the language that `Business.speaking` chose; English, which staff read, if it did not."""
    return Words("written", business.country, language=business.language, zone=business.zone)


def with_window(start: datetime, minutes: int) -> datetime | str:
    """A value for `:when` and its kin that, given an arrival window, is worded as one. `start` is on the wall clock."""
    end = (start.astimezone(UTC) + timedelta(minutes=minutes)).astimezone(start.tzinfo)
    return f"{start.isoformat()}{_WINDOW_MARK}{end.isoformat()}" if minutes else start


def written_phone(e164: str, country: str) -> str:
    parsed = phonenumbers.parse(e164)
    is_local = parsed.country_code == phonenumbers.country_code_for_region(country)
    style = phonenumbers.PhoneNumberFormat.NATIONAL if is_local else phonenumbers.PhoneNumberFormat.INTERNATIONAL
    return phonenumbers.format_number(parsed, style)


def rule_parts(rule: str) -> dict[str, str]:
    pairs = (part.partition("=") for part in rule.strip().upper().removeprefix("RRULE:").split(";") if part)
    return {key: value for key, _, value in pairs}


def _day(value: str) -> date:
    return date.fromisoformat(value[:10])


def _time(value: str) -> time:
    return datetime.fromisoformat(value).time() if "T" in value else time.fromisoformat(value)
