"""Turning phrases into words, for the ear or for the eye."""

import string
import tomllib
from dataclasses import dataclass
from datetime import date, datetime, time
from importlib.resources import files
from typing import Any, Literal

from receptionist.agent.reply import Phrase, phrase
from receptionist.business import Business
from receptionist.language import spoken

_TABLES = tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))
_WRITTEN: dict[str, str | list[str]] = _TABLES.pop("written")
_SPOKEN: dict[str, str | list[str]] = {key: text for table in _TABLES.values() for key, text in table.items()}

HOLDING_PHRASE = str(_SPOKEN["holding"])
TROUBLE_PHRASE = str(_SPOKEN["trouble"])
TOO_LONG_PHRASE = str(_SPOKEN["too_long"])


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
    return [*map(renderer.render, greeting), *whole_sentences, *map(renderer.render, answers)]
