"""What planning a request comes to. Planning writes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from calendar_core.tables import Booking
from receptionist.language.staff_request import Question
from receptionist.staff_assistant.answer import Occurrence
from receptionist.tools.context import Arguments


@dataclass(frozen=True)
class Ask:
    question: Question
    text: str


@dataclass(frozen=True)
class Told:
    text: str
    listed: list[Occurrence] = field(default_factory=list)


@dataclass(frozen=True)
class Plan:
    text: str
    arguments: Arguments  # of the tool that approval runs
    occurrences: list[Occurrence]
    changes: Sequence[Booking] = ()
    is_possible: bool = True


Outcome = Ask | Told | Plan
