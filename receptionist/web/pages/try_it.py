"""Staff play the customer, by microphone or by chat. These conversations are rehearsals: nobody is texted."""

import asyncio
import json
import uuid
from datetime import date, datetime
from typing import Any

from fastapi import APIRouter, Response, WebSocket, status
from sqlmodel import col, select

from calendar_core.tables import LIVE_STATUSES, Booking
from receptionist.agent.inputs import HungUp, Said
from receptionist.business import Business
from receptionist.call import run_call
from receptionist.conversations import Conversations
from receptionist.conversations.turns import MAX_TEXT_LENGTH
from receptionist.llm.chain import Chain
from receptionist.llm.interface import ModelError
from receptionist.llm.providers import PROVIDERS_FOR_OWN_KEY, client_for_key
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Conversation, EventRecord, TurnRecord
from receptionist.tools.bookings import ListBookings, list_bookings
from receptionist.tools.context import ToolContext
from receptionist.web.backend import Backend, BackendDep
from receptionist.web.browser_line import BrowserTransport, Voice
from receptionist.web.pages.session import current_user, is_same_origin
from receptionist.web.pages.shell import FormDep, PageDep, PageError, field

router = APIRouter()

_FIRST_FRAME_SECONDS = 5
_LONGEST_FRAME = 2000


@router.get("/try")
def show(page: PageDep, conversation: str = "") -> Response:
    with page.backend.reading(page.actor) as context:
        rehearsal = _rehearsal(context.work, conversation) if conversation else None
        its_turns = select(TurnRecord).where(TurnRecord.conversation_id == conversation)
        turns = list(context.work.session.exec(its_turns.order_by(col(TurnRecord.number))))
        changed = _changed_bookings(context.work, conversation)
        day = _day_in_question(context, turns, changed)
        bookings = list_bookings(context, ListBookings(first_day=day, last_day=day, statuses=tuple(LIVE_STATUSES)))
    return page.render(
        "try_it/page.html",
        conversation=rehearsal,
        turns=turns,
        day=day,
        bookings=bookings,
        changed={booking.id for booking in changed},
        examples=_examples(page.business),
        has_voice=page.request.app.state.voice is not None,
        most_characters=MAX_TEXT_LENGTH,
        providers=PROVIDERS_FOR_OWN_KEY,
    )


@router.post("/try")
def say(page: PageDep, form: FormDep) -> Response:
    text, conversation_id = field(form, "example") or field(form, "text"), field(form, "conversation")
    if len(text) > MAX_TEXT_LENGTH:
        raise PageError(422, f"A message can have at most {MAX_TEXT_LENGTH} characters.")
    with page.backend.database.read() as work:
        is_chat = bool(conversation_id) and _rehearsal(work, conversation_id).channel == "chat"
    if text:
        try:
            own_key = field(form, "provider"), field(form, "model"), field(form, "model_key")
            conversations = conversations_with(page.backend, *own_key)
        except ModelError as error:
            raise PageError(422, str(error)) from None
        if not is_chat:
            conversation_id = conversations.start_silently("chat", rehearsal=True)
        conversations.take_turn(conversation_id, Said(text), uuid.uuid4().hex)
    return page.redirect(f"/try?conversation={conversation_id}" if conversation_id else "/try")


@router.websocket("/try/call")
async def call(socket: WebSocket, backend: BackendDep, own_key: bool = False) -> None:
    user = await asyncio.to_thread(current_user, socket, backend)
    if user is None or not is_same_origin(socket, backend):
        await socket.close(status.WS_1008_POLICY_VIOLATION)
        return
    await socket.accept()
    transport, place = BrowserTransport(socket), uuid.uuid4().hex
    voice: Voice | None = socket.app.state.voice
    if voice is None:
        await transport.close(status.WS_1008_POLICY_VIOLATION, "The microphone is off in gather mode.")
        return
    try:
        conversations = await conversations_for_call(socket, backend) if own_key else backend.conversations
    except ModelError as error:
        await transport.close(status.WS_1008_POLICY_VIOLATION, str(error))
        return
    if not voice.places.occupy(place):
        await transport.close(status.WS_1013_TRY_AGAIN_LATER, "Every line is busy. Try again in a moment.")
        return
    try:
        greeting = await asyncio.to_thread(conversations.start, "voice", rehearsal=True)
        await transport.tell(conversation=greeting.conversation_id)
        await run_call(transport, greeting, conversations, voice.speech)
        # No carrier will report the end of this call, and its hold must be let go.
        last = await asyncio.to_thread(conversations.take_turn, greeting.conversation_id, HungUp(), place)
    finally:
        voice.places.leave(place)
    no_voice = "This server has no voice for that language. Type here instead; on the phone, Twilio speaks it."
    await transport.close(reason="" if voice.speech.speaking(last.language) else no_voice)


def _rehearsal(work: UnitOfWork, conversation_id: str) -> Conversation:
    """A real customer's conversation cannot be taken over from here."""
    conversation = work.session.get(Conversation, conversation_id) if conversation_id.isalnum() else None
    if conversation is None or not conversation.rehearsal:
        raise PageError(404, "That practice conversation is no longer here. Open Try it to start another.")
    return conversation


def _changed_bookings(work: UnitOfWork, conversation_id: str) -> list[Booking]:
    """The latest change comes first."""
    changed = select(Booking).join(EventRecord, col(EventRecord.booking_id) == Booking.id)
    changed = changed.where(EventRecord.conversation_id == conversation_id)
    return list(work.session.exec(changed.order_by(col(EventRecord.id).desc())))


def _day_in_question(context: ToolContext, turns: list[TurnRecord], changed: list[Booking]) -> date:
    """The day of the last booking changed, or else of the last time that a tool was given, or else today."""
    zone = context.business.zone
    if changed:
        return changed[0].start_at.astimezone(zone).date()
    calls: list[dict[str, Any]] = [call for turn in turns for call in turn.tool_calls]
    starts = [start for call in calls if (start := call["arguments"].get("start"))]
    return (datetime.fromisoformat(starts[-1]) if starts else context.work.now).astimezone(zone).date()


def _examples(business: Business) -> list[str]:
    service = business.services[0].name
    return [
        f"{service} on Tuesday at 3 pm, please",
        "What's the earliest appointment you have?",
        "When are you open on Saturday?",
        *(entry.question for entry in business.faq[:1]),
        "I'd like to leave a message",
    ]


def conversations_with(backend: Backend, provider: str, model: str, key: str) -> Conversations:
    """With a user's own model key, which lasts for one request or one call and is written nowhere.

    Raises `ModelError`, whose message quotes nothing that was typed.
    """
    if not key:
        return backend.conversations
    if key.strip() in model:  # the model's name is recorded with the turn
        raise ModelError("The key is in the box for the model's name too. Take it out of there.")
    return backend.conversations.with_model(Chain([client_for_key(backend.settings, provider, model, key)]))


async def conversations_for_call(socket: WebSocket, backend: Backend) -> Conversations:
    """The key comes in the first frame, since an address would be logged."""
    try:
        async with asyncio.timeout(_FIRST_FRAME_SECONDS):
            text = (await socket.receive()).get("text") or ""
        sent = json.loads(text) if len(text) <= _LONGEST_FRAME else None
    except (TimeoutError, ValueError, RecursionError):
        sent = None
    match sent:
        case {"provider": str(provider), "model": str(model), "model_key": str(key)}:
            return await asyncio.to_thread(conversations_with, backend, provider, model, key)
    raise ModelError(
        f"The first message must give the provider, the model and the key, in {_LONGEST_FRAME:,} characters."
    )
