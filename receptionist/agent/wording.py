"""Turning phrases into words, for the ear or for the eye."""

import re
import string
import tomllib
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from importlib.resources import files
from typing import Any, Literal

from receptionist.agent.reply import Phrase, phrase
from receptionist.business import Business
from receptionist.language.en import spoken

_TABLES = tomllib.loads(files("receptionist.language.en").joinpath("wording.toml").read_text(encoding="utf-8"))
_WRITTEN: dict[str, str | list[str]] = _TABLES.pop("written")
_SPOKEN: dict[str, str | list[str]] = {key: text for table in _TABLES.values() for key, text in table.items()}

HOLDING_PHRASE = str(_SPOKEN["holding"])
ACKNOWLEDGING_PHRASE = str(_SPOKEN["acknowledging"])
TROUBLE_PHRASE = str(_SPOKEN["trouble"])
TOO_LONG_PHRASE = str(_SPOKEN["too_long"])
_MOST_STOCK_PARTS = 200  # pairs of a service and a person; each takes a quarter of a second to synthesise


@dataclass(frozen=True)
class Renderer(string.Formatter):
    """`transcript` is a call's wording with its numbers in digits."""

    style: Literal["spoken", "transcript", "written"]
    country: str
    variant: int = 0  # picks among a key's wordings, so that a conversation does not repeat itself

    def render(self, said: Phrase) -> str:
        template = (_WRITTEN.get(said.key) if self.style == "written" else None) or _SPOKEN[said.key]
        if isinstance(template, list):
            template = template[self.variant % len(template)]
        return self.vformat(template, (), said.values)

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Phrase):
            return self.render(value)
        if isinstance(value, list):
            items = [self.format_field(item, "") for item in value]
            comma = "," if len(items) > 2 else ""
            return f"{', '.join(items[:-1])}{comma} {format_spec} {items[-1]}" if len(items) > 1 else "".join(items)
        aloud = self.style == "spoken"
        match format_spec:
            case "when":
                return f"{self.format_field(value, 'day')}{',' if aloud else ''} at {self.format_field(value, 'time')}"
            case "day":
                return (spoken.spoken_day if aloud else spoken.written_day)(
                    date.fromisoformat(value[:10]), self.country
                )
            case "weekday":
                return f"{date.fromisoformat(value[:10]):%A}"
            case "time":
                moment = datetime.fromisoformat(value).time() if "T" in value else time.fromisoformat(value)
                return (spoken.spoken_time if aloud else spoken.written_time)(moment)
            case "phone":
                return self.format_field(spoken.written_phone(value, self.country), "digits")
            case "digits":
                return spoken.spoken_digits(value) if aloud else str(value)
            case "a" if value.endswith("s") and not value.endswith(("ss", "is", "us")):
                return self.format_field(value, "")  # "highlights"
            case "a":
                return f"{'an' if value[:1].lower() in 'aeio' else 'a'} {self.format_field(value, '')}"
        return spoken.spoken_text(value) if aloud else str(value)


def fixed_spoken_phrases(business: Business) -> list[str]:
    """What can be synthesised before anyone rings, the greeting first."""
    renderer = Renderer("spoken", business.country)
    greeting = [phrase("greeting", business=business.name), phrase("disclosure")]
    if business.greeting:
        greeting[0] = phrase("owner_text", text=business.greeting)
    templates = (text for value in _SPOKEN.values() for text in ([value] if isinstance(value, str) else value))
    whole_sentences = [text for text in templates if "{" not in text and text[0].isupper()]
    answers = [phrase("owner_text", text=entry.answer) for entry in business.faq]
    return [
        *map(renderer.render, greeting),
        *whole_sentences,
        *map(renderer.render, answers),
        *_stock_clauses(business),
    ]


def _stock_clauses(business: Business) -> list[str]:
    """The clauses of offers and read-backs that hold no date and no caller's name. Those are made while these play."""
    week = [date(2001, 1, 1) + timedelta(days) for days in range(7)]
    moments = [datetime.combine(day, time(9)) for day in week]
    moments += [datetime.combine(week[0], time(hour, minute)) for hour in range(8, 20) for minute in (0, 15, 30, 45)]
    parts = [
        phrase("part", service=spoken.in_mid_sentence(service.name), staff=member.name)
        for service in business.services
        for member in business.staff
    ]
    samples = [phrase("read_booking_unnamed", parts=[part], start=moments[0]) for part in parts[:_MOST_STOCK_PARTS]]
    samples += [
        phrase("understood", services=[phrase("some_service", service=spoken.in_mid_sentence(service.name))])
        for service in business.services[:_MOST_STOCK_PARTS]
    ]
    if len(business.services) <= 3:  # a longer list is not read out
        services = [
            phrase("some_service", service=spoken.in_mid_sentence(service.name)) for service in business.services
        ]
        samples.append(phrase("ask_service_from", services=services))
    for start in moments:
        slots = [phrase("slot_full", start=start), phrase("slot_time", start=start)]
        samples += [phrase("on_day", day=start), phrase("now_at", start=start)]
        samples += [phrase(key, slot=slots[0]) for key in ("offer_first", "offer_only", "offer_earliest")]
        samples += [phrase(key, slot=slot) for key in ("offer_middle", "offer_last") for slot in slots]
        samples += [phrase("read_booking_unnamed", parts=parts[:1], start=start)]
    renderer = Renderer("spoken", business.country)
    clauses = dict.fromkeys(clause for sample in samples for clause in re.split("(?<=,) ", renderer.render(sample)))
    return [clause for clause in clauses if f"{week[0]:%B}" not in clause]
