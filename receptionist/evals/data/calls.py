"""Whole bookings, replayed through the real agent and graded on the database."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlmodel import select

from calendar_core.tables import Booking, new_id
from receptionist.agent.inputs import HungUp, Said
from receptionist.app import Core, build_core
from receptionist.business import Business, validate_business
from receptionist.clock import ManualClock
from receptionist.evals.data.scores import Marks, Measure
from receptionist.language.en.text import WEEKDAYS
from receptionist.language.rows import Row
from receptionist.settings import Settings

MAX_TURNS = 12
_PHONE = "+12025550134"
# The source labels a bare side question ("What is the address?") as an acceptance. It is no consent to us.
_ASKS = re.compile(r"(?i)\?|address|number|located|rating|where|services")
_AGREES = re.compile(
    r"(?i)\b(?:y[eu][aps]\w*|sure|ok\w*|correct\w*|right|good$|sounds?|great|fine|perfect\w*|works?(?! with)"
    r"|co[nm]firm\w*"
    r"|certainly|exactly|agree|assent|please do|go ahead|that)\b"
)
# For questions that the source's callers were never asked.
_STOCK_ANSWERS = {
    "open": "I'd like to book an appointment.",
    "anything_else": "I'd like to book an appointment.",
    "service": "A consultation.",
    "staff": "Anyone is fine.",
    "name": "Jane Doe",
    "spell_name": "J A N E D O E",
}


def mark_call(row: Row, got: Row) -> Marks:
    goal = [f"{row['goal']['date']}T{row['goal']['time']}"]
    yield Measure("sgd_calls", "ends in exactly the goal booking", 0.97), got["booked"] == goal
    unaided = got["booked"] == goal and not got["added_yes"]
    yield Measure("sgd_calls", "the same, with no yes added after a bare side question"), unaided
    yield Measure("sgd_calls", "ends in a different booking", 0, counts_faults=True), got["booked"] not in ([], goal)


class Caller:
    """Answers each question with a recorded caller's own phrases, and agrees only to the day and time they want."""

    def __init__(self, row: Row) -> None:
        self._row = row
        self._last_said: dict[str, str] = {}
        self._said: list[str] = []
        self.added_yes = False

    def open(self) -> str:
        return self._say(self._row["opening"])

    def answer(self, asked: str) -> str:
        behind = [key for key in ("date", "time") if self._last_said.get(key) != self._row["goal"][key]]
        if asked in ("date", "time"):
            return self._wish(asked)
        if asked in ("date_time", "offer_alternative", "what_to_change") or (asked == "confirm" and behind):
            return self._wish(behind[0] if behind else "date" if asked == "date_time" else "time")
        if asked == "confirm":
            return self._accept()
        return _STOCK_ANSWERS.get(asked, "No.")

    def _accept(self) -> str:
        own: list[str] = self._row["yes_phrases"] or ["Yes."]
        if unsaid := [text for text in own if text not in self._said]:
            return self._say(unsaid[0])
        agreeing = [text for text in own if _AGREES.search(text) or not _ASKS.search(text)]
        self.added_yes = self.added_yes or not agreeing
        return agreeing[0] if agreeing else "Yes."

    def _wish(self, key: str) -> str:
        """The phrases come in the order spoken, so that a caller who changed their mind does so here too."""
        phrases = self._row[f"{key}_phrases"]
        wish = phrases[-1 if key in self._last_said else 0]
        if wish["text"] not in self._said:
            return self._say(wish["text"])
        # Asked again, people cut a sentence down to the words that matter.
        self._last_said[key] = wish["value"]
        return str(wish["phrase"])

    def _say(self, text: str) -> str:
        self._said.append(text)
        for key in ("date", "time"):
            for each in self._row[f"{key}_phrases"]:
                if each["text"] == text:
                    self._last_said[key] = each["value"]
        return text


class Replay:
    """Gives each call its own copy of an empty database."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "replay.db"
        self._business = _open_every_day()
        self._clock = ManualClock(datetime.now(self._business.zone))
        settings = Settings.model_construct(database_url=f"sqlite:///{self._file}", voice_mode="gather")
        self._core: Core = build_core(settings, self._clock, self._business)
        self.close()
        self._empty = self._file.read_bytes()

    def close(self) -> None:
        self._core.database.close()

    def play(self, row: Row) -> Row:
        self.close()
        self._file.write_bytes(self._empty)
        self._clock.now = datetime.fromisoformat(row["now"]).replace(tzinfo=self._business.zone)
        conversations, caller = self._core.conversations, Caller(row)
        turn = conversations.start("voice", phone=_PHONE)
        transcript = []
        for number in range(MAX_TURNS):
            text = caller.answer(turn.asked) if number else caller.open()
            turn = conversations.take_turn(turn.conversation_id, Said(text), new_id())
            transcript += [f"Caller: {text}", f"Receptionist ({turn.asked}): {turn.text}"]
            if turn.wrote or turn.follow != "listen":
                break
        if turn.follow == "listen":
            conversations.take_turn(turn.conversation_id, HungUp(), new_id())
        with self._core.database.read() as work:
            starts = work.session.exec(select(Booking.start_at).where(Booking.status != "cancelled")).all()
        booked = [f"{start.astimezone(self._business.zone):%Y-%m-%dT%H:%M}" for start in starts]
        return {"booked": booked, "added_yes": caller.added_yes, "transcript": transcript}


@contextmanager
def replaying() -> Iterator[Replay]:
    with TemporaryDirectory() as folder:
        replay = Replay(Path(folder))
        try:
            yield replay
        finally:
            replay.close()


def _open_every_day() -> Business:
    return validate_business(
        {
            "name": "Fairview Practice",
            "timezone": "America/Los_Angeles",
            "country": "US",
            "address": "48 Orchard Lane, Fairview",
            "booking": {"slot_minutes": 15, "min_notice_minutes": 60, "horizon_days": 90},
            "hours": {day: ["9:30am-7:30pm"] for day in WEEKDAYS},
            "services": [{"id": "consultation", "name": "Consultation", "minutes": 30}],
            "staff": [{"id": "robin", "name": "Robin"}],
        }
    )
