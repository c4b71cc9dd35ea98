"""Requests to the staff assistant, and decisions on what it proposes."""

from collections.abc import Sequence

from fastapi import APIRouter
from pydantic import BaseModel, Field, StrictBool

from receptionist.business import Business
from receptionist.staff_assistant.answer import Answer, AssistantError, Occurrence
from receptionist.staff_assistant.service import MAX_TEXT
from receptionist.tools.context import Id
from receptionist.web.api.errors import ApiError
from receptionist.web.api.shapes import Body, SlotOut
from receptionist.web.backend import BackendDep

router = APIRouter()

_WITHOUT_NUL = r"^[^\x00]*$"


class ScheduleIn(Body):
    text: str = Field(min_length=1, max_length=MAX_TEXT, pattern=_WITHOUT_NUL)
    conversation_id: Id | None = None


class ApproveIn(Body):
    proposal_id: Id
    approved: StrictBool
    feedback: str | None = Field(None, max_length=MAX_TEXT, pattern=_WITHOUT_NUL)


class ProposedTimeOut(SlotOut):
    conflict: bool
    reason: str | None


class ProposalOut(BaseModel):
    """`action` is `block`, `book`, `move` or `cancel`."""

    id: str
    action: str
    occurrences: list[ProposedTimeOut]
    can_be_approved: bool


class AnswerOut(BaseModel):
    """After a question `proposal` is null, and the earlier id still holds. `listed` has the occurrences that a question
    found or an approval wrote, so an approval has written only if it is not empty. `asked` is null, `action`,
    `service`, `customer`, `staff`, `day`, `time`, `rule`, `which` or `change`.
    """

    conversation_id: str
    reply: str
    proposal: ProposalOut | None
    asked: str | None
    listed: list[ProposedTimeOut]


@router.post("/schedule")
def schedule(backend: BackendDep, body: ScheduleIn) -> AnswerOut:
    """Plans a staff request, and changes nothing."""
    try:
        answer = backend.assistant.ask(body.text, body.conversation_id)
    except AssistantError as error:
        raise ApiError(404, "not_found", str(error)) from None
    return _answer_out(backend.business(), answer)


@router.post("/approve")
def approve(backend: BackendDep, body: ApproveIn) -> AnswerOut:
    """Decides a proposal. Any `feedback` but a plain yes plans again and writes nothing. An unknown id gets 404."""
    try:
        answer = backend.assistant.decide(body.proposal_id, body.approved, body.feedback or None)
    except AssistantError as error:
        raise ApiError(404, "not_found", str(error)) from None
    return _answer_out(backend.business(), answer)


def _answer_out(business: Business, answer: Answer) -> AnswerOut:
    proposal = None
    if proposed := answer.proposal:
        proposal = ProposalOut(
            id=proposed.id,
            action=proposed.action,
            occurrences=_occurrences_out(business, proposed.occurrences),
            can_be_approved=proposed.can_be_approved,
        )
    return AnswerOut(
        conversation_id=answer.conversation_id,
        reply=answer.reply,
        proposal=proposal,
        asked=answer.asked,
        listed=_occurrences_out(business, answer.listed),
    )


def _occurrences_out(business: Business, occurrences: Sequence[Occurrence]) -> list[ProposedTimeOut]:
    return [
        ProposedTimeOut(
            start=each.start.astimezone(business.zone),
            end=each.end.astimezone(business.zone),
            staff=each.staff,
            conflict=each.conflict,
            reason=each.reason,
        )
        for each in occurrences
    ]
