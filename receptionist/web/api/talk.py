"""Chatting with the agent, and reading a call's transcript."""

from typing import Annotated, Literal

from fastapi import APIRouter, Header, Path
from pydantic import BaseModel, Field

from calendar_core.tables import new_id
from receptionist.agent.inputs import Said
from receptionist.conversations import MAX_TEXT_LENGTH
from receptionist.store import tokens
from receptionist.tools.context import Id
from receptionist.web.api.errors import ApiError
from receptionist.web.api.shapes import Body, PhoneText, phone_in
from receptionist.web.backend import BackendDep

router = APIRouter()


class ChatIn(Body):
    text: str = Field(max_length=MAX_TEXT_LENGTH)
    conversation_id: Id | None = None
    phone: PhoneText | None = None


class ChatOut(BaseModel):
    conversation_id: str
    reply: str
    asked: str
    ended: bool


class Line(BaseModel):
    speaker: Literal["caller", "receptionist"]
    text: str


class CallOut(BaseModel):
    asked: str
    outcome: str | None
    turns: list[Line]


@router.post("/chat")
def chat(
    backend: BackendDep, body: ChatIn, idempotency_key: Annotated[str | None, Header(max_length=255)] = None
) -> ChatOut:
    """Takes a customer's turn. `phone` stands for caller ID, and counts on a conversation's first message."""
    conversations = backend.conversations
    phone = phone_in(backend.business(), body.phone)
    conversation_id = body.conversation_id or conversations.start_silently("chat", phone)
    if conversations.channel_of(conversation_id) != "chat":
        raise ApiError(404, "not_found", "There is no chat with that conversation_id.")
    key = tokens.digest(idempotency_key) if idempotency_key else new_id()
    turn = conversations.take_turn(conversation_id, Said(body.text), key)
    return ChatOut(conversation_id=conversation_id, reply=turn.text, asked=turn.asked, ended=turn.ended)


@router.get("/calls/{call_sid}")
def call(backend: BackendDep, call_sid: Annotated[str, Path(max_length=256, pattern=r"^[!-~]+$")]) -> CallOut:
    """Gives a call's transcript, during and after the call, by its CallSid or its SIP Call-ID. One that the
    receptionist never answered has the outcome `taken_by_staff` or `missed`.
    """
    found = backend.conversations.calls.transcript(call_sid)
    if found is None:
        raise ApiError(404, "not_found", "There is no call with that CallSid.")
    conversation, records = found
    lines = [
        line
        for record in records
        for line in (
            Line(speaker="caller", text=record.caller_text),
            Line(speaker="receptionist", text=record.reply_text),
        )
        if line.text
    ]
    return CallOut(asked=records[-1].reply["asked"], outcome=conversation.outcome, turns=lines)
