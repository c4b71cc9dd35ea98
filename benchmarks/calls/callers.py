"""Who rings and what they want. No two share a name, a number or a date."""

import random
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from benchmarks.calls.clips import VOICES
from receptionist.language.en import spoken

SALON_TIME = datetime.fromisoformat("2027-03-01T10:00:00-05:00")
_FIRST = ("Anna", "Peter", "Laura", "Robert", "Susan", "Daniel", "Emily", "Thomas", "Rachel", "Kevin", "Olivia")
_LAST = ("Baker", "Wilson", "Turner", "Parker", "Johnson", "Cooper", "Morgan", "Roberts", "Taylor", "Anderson")


@dataclass(frozen=True)
class Caller:
    number: int
    name: str
    day: date
    start: time | None  # None takes the first time offered in the afternoon
    service: str

    @property
    def phone(self) -> str:
        return f"+1202555{100 + self.number:04}"

    @property
    def voice(self) -> str:
        return VOICES[self.number % len(VOICES)]

    @property
    def date_words(self) -> str:
        return f"{self.day:%B} {spoken.ordinal(self.day.day)}"

    @property
    def time_words(self) -> str:
        return f"at {spoken.spoken_time(self.start)}" if self.start else "in the afternoon"

    @property
    def service_words(self) -> str:
        return "haircut" if self.service == "haircut" else "hair color"

    @property
    def lines(self) -> dict[str, str]:
        """By the question asked."""
        when, service = f"{self.date_words} {self.time_words}", self.service_words
        first, last = self.name.split()
        openings = ("I'd like to make an appointment.", f"I'd like to book a {service}.", "I need an appointment.")
        return {
            "open": openings[self.number % 3],
            "service": f"A {service} please.",
            "date_time": f"{self.date_words}." if self.number % 5 == 0 else f"{when}.",
            "date": f"On {self.date_words}.",
            "time": f"{self.time_words.capitalize()}.",
            "offer_alternative": "The first one please.",
            "name": f"My name is {self.name}." if self.number % 4 else f"{self.name}.",
            "spell_first": _spelled(first),
            "spell_last": _spelled(last),
            "spell_name": f"{_spelled(first)} Last name, {_spelled(last)}",
            "confirm": "Yes please.",
            "anything_else": "No that's all.",
            "wrong_time": f"No, make it {when}.",
            "wrong_service": f"No, I want a {service}.",
        }

    def answer(self, asked: str, heard: str) -> str:
        """The key of the line to say."""
        has_day = f"{self.day:%B} {self.day.day}" in heard
        has_time = (spoken.written_time(self.start) if self.start else "PM") in heard
        if asked == "spell_name" and (part := re.search("(first|last) name", heard)):
            return f"spell_{part[1]}"
        if asked == "confirm" and self.service_words not in heard.lower():
            return "wrong_service"
        if asked == "confirm" and not (has_day and has_time):
            return "wrong_time"
        if asked == "offer_alternative" and (self.start or not has_day):
            return "wrong_time"
        return asked if asked in self.lines else "wrong_time"

    def got(self, bookings: list[dict[str, Any]]) -> bool:
        """Exactly one booking, with the service, day and time wanted."""
        own = [booking for booking in bookings if booking["customer"]["phone"] == self.phone]
        if len(own) != 1 or (own[0]["status"], own[0]["service"]) != ("confirmed", self.service):
            return False
        start = datetime.fromisoformat(own[0]["start"])
        return start.date() == self.day and (start.time() == self.start if self.start else start.hour >= 12)


def _spelled(word: str) -> str:
    return f"{', '.join(word.upper())}."


def all_callers() -> list[Caller]:
    chance = random.Random(4)
    days = [day for ahead in range(2, 89) if (day := SALON_TIME.date() + timedelta(ahead)).weekday() < 6]
    names = chance.sample([f"{first} {last}" for first in _FIRST for last in _LAST], len(days))
    chance.shuffle(days)
    return [
        Caller(
            number,
            name,
            day,
            None if number % 4 == 1 else time(chance.choice((9, 10, 13, 14)), chance.choice((0, 0, 15, 30))),
            chance.choice(("haircut", "haircut", "color")),
        )
        for number, (name, day) in enumerate(zip(names, days, strict=True))
    ]
