"""Callers who each want one booking at the sample salon, and who check what is read back to them."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from receptionist.business import Business
from receptionist.language.en.spoken import number, ordinal, written_day, written_time

SALON_TIME = datetime.fromisoformat("2027-03-01T10:00:00-05:00")  # a Monday
VOICES = ("en_US-john-medium", "en_US-kristin-medium", "en_US-ljspeech-medium")
NAMES = ("David Miller", "Sarah Johnson", "Karen White", "Michael Brown", "Laura Garcia", "Peter Wilson", "Emily Chen")
SERVICE_WORDS = {"haircut": ("a haircut", "a haircut", "a trim"), "color": ("a hair color", "highlights")}
OPENINGS = (
    "Hello, I would like to book {service} with {staff} on {day} at {time}.",
    "Can I get {service} with {staff} on {day}?",
    "I need an appointment for {service} with {staff}.",
    "Hi, I'd like to make an appointment.",
    "Do you have time for {service} on {day} at {time}?",
)
# A question that comes again is answered in other words, as people do.
ANSWERS = {
    "service": ("{service}, please.", "I would like {service}."),
    "staff": ("With {staff}, please.", "I would like to see {staff}."),
    "date": ("On {day}, please.", "I would like to come on {date}."),
    "time": ("At {time}.", "I would like {long_time}."),
    "date_time": ("{day} at {time}.", "On {date}, at {long_time}."),
    "name": ("My name is {name}.", "It's {name}."),
    "spell_name": ("{letters}.",),
    "confirm_phone": ("Yes, that's right.",),
    "way_out": ("No, I would like to book {service} on {date}.",),
}
OCLOCK = "o'clock"
AGREEMENTS = ("Yes, that's right.", "Yes, please.", "That sounds good.", "Yes.")


@dataclass(frozen=True)
class Goal:
    service: str
    staff: str
    start: datetime


def draw_goals(business: Business, count: int, seed: int) -> list[Goal]:
    """Goals that fit the opening hours and one another, many of them within the week."""
    chance, goals = random.Random(seed), list[Goal]()
    while len(goals) < count:
        day = SALON_TIME.date() + timedelta(chance.randint(1, 5) if chance.random() < 0.4 else chance.randint(7, 29))
        staff = "james" if day.weekday() in (1, 2) and chance.random() < 0.7 else "maria"
        service = "color" if staff == "maria" and chance.random() < 0.4 else "haircut"
        hours = (9, 10) if day.weekday() == 5 else range(12 if staff == "james" else 9, 16)
        start = datetime.combine(day, time(chance.choice(hours), chance.choice((0, 0, 15, 30, 30, 45))), business.zone)
        taken = any(goal.staff == staff and abs(goal.start - start) < timedelta(minutes=105) for goal in goals)
        if day.weekday() < 6 and not taken and (start.weekday(), start.hour) != (5, 10):
            goals.append(Goal(service, staff, start))
    return goals


class Caller:
    def __init__(self, goal: Goal, business: Business, index: int) -> None:
        chance = random.Random(f"{index} {goal}")
        self.goal = goal
        self.voice = VOICES[index % len(VOICES)]
        self.phone = f"+1202555{100 + index:04}"
        self._index = index
        self._service_name = next(each.name for each in business.services if each.id == goal.service).lower()
        self._times_asked: Counter[str] = Counter()
        self._corrections = 0
        self._wrong: list[str] = []
        name, day, start = chance.choice(NAMES), goal.start.date(), goal.start
        clock = f"{number(start.hour % 12 or 12)} {number(start.minute) if start.minute else OCLOCK}"
        self._words = {
            "service": chance.choice(SERVICE_WORDS[goal.service]),
            "staff": goal.staff.title(),
            "day": _day_words(day),
            "date": f"{day:%A}, the {ordinal(day.day)} of {day:%B}",
            "time": clock,
            "long_time": f"{clock} in the {'morning' if start.hour < 12 else 'afternoon'}",
            "name": name,
            "letters": ", ".join(name.split()[0].upper()),
        }

    def answer(self, asked: str, reply: str) -> str:
        times = self._times_asked[asked]
        self._times_asked[asked] += 1
        if asked == "confirm":
            wrong = self._wrong_in(reply)
            line = self._correction(wrong) if wrong else AGREEMENTS[(self._index + times) % len(AGREEMENTS)]
        elif asked == "open" and not times:
            line = OPENINGS[self._index % len(OPENINGS)]
        elif asked == "offer_alternative":
            line = ("I would like {day} at {time}.", "No, on {date}, at {long_time}.")[times % 2]
        elif asked == "time" and written_day(self.goal.start.date(), "US") not in reply and "March" in reply:
            line = "No, on {date}, at {time}."
        elif asked in ANSWERS:
            line = ANSWERS[asked][times % len(ANSWERS[asked])]
        else:
            line = "I would like to book {service} with {staff} on {date}, at {time}."
        return line.format_map(self._words)

    def _wrong_in(self, read_back: str) -> list[str]:
        """A question that only asks again for a yes names no facts, and has none wrong."""
        if "That's " in read_back:
            facts = {
                "service": self._service_name,
                "staff": f"with {self._words['staff']}",
                "day": written_day(self.goal.start.date(), "US") + " at",
                "time": f"at {written_time(self.goal.start.time())}",
            }
            self._wrong = [field for field, words in facts.items() if words not in read_back]
        return self._wrong

    def _correction(self, wrong: list[str]) -> str:
        first = {"service": "{service}", "staff": "with {staff}", "day": "on {day}", "time": "at {time}"}
        again = first | {"day": "on {date}", "time": "at {long_time}"}
        lead, words = (("No, I wanted", first), ("No, make it", again))[self._corrections % 2]
        self._corrections += 1
        return f"{lead} {' '.join(words[field] for field in wrong)}."


def _day_words(day: date) -> str:
    return f"{day:%A}" if (day - SALON_TIME.date()).days < 7 else f"{day:%B} {ordinal(day.day)}"
