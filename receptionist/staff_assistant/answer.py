"""What the assistant gives back. Every word of it is rendered from the calendar, none by a model."""

from datetime import datetime

from pydantic import BaseModel

from receptionist.language.staff_request import Action, Question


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
