"""What planning a request comes to, and what staff are answered."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import BaseModel

from calendar_core.tables import Booking
from receptionist.language.staff_request import Action, Question
from receptionist.tools.context import Arguments


class AssistantError(Exception):
    """There is no such conversation or proposal."""


class Occurrence(BaseModel):
    """One date, for one staff member."""

    start: datetime
    end: datetime
    staff: str
    conflict: bool = False
    reason: str | None = None  # of the conflict, as a sentence


class Proposed(BaseModel):
    id: str
    action: Action
    occurrences: list[Occurrence]
    can_be_approved: bool  # False when the calendar would refuse it; approval then only plans it again


class Answer(BaseModel):
    conversation_id: str
    reply: str  # plain text, in lines
    proposal: Proposed | None = None
    asked: Question | None = None
    listed: list[Occurrence] = []  # what a query found, or what an approval wrote and then read back


class Exchange(BaseModel):
    text: str  # what staff wrote
    answer: Answer
    is_pending: bool  # its proposal still waits for a decision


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
