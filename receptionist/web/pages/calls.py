"""Calls, texts and chats, with their transcripts."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import Response
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.store import customers
from receptionist.store.customer_history import turns_of
from receptionist.store.database import UnitOfWork
from receptionist.store.erasure import ERASED_TURN
from receptionist.store.retention import EXPIRED
from receptionist.store.tables import Conversation, Customer, EventRecord, InboxItem
from receptionist.tools.context import Id
from receptionist.web.pages.call_summaries import summarise
from receptionist.web.pages.shell import PageDep, PageError

router = APIRouter()

PAGE_SIZE = 50
Offset = Annotated[int, Query(ge=0, le=10**9)]
_CHANNELS = {"": "All", "voice": "Calls", "sms": "Texts", "chat": "Chats"}


@router.get("/calls")
def calls(page: PageDep, channel: str = "", offset: Offset = 0) -> Response:
    if channel not in _CHANNELS:
        raise PageError(400, "Choose calls, texts or chats.")
    query = select(Conversation)
    query = query.order_by(col(Conversation.started_at).desc(), col(Conversation.id))
    if channel:
        query = query.where(Conversation.channel == channel)
    with page.backend.database.read() as work:
        found = work.session.exec(query.offset(offset).limit(PAGE_SIZE + 1)).all()
        values: dict[str, Any] = {
            "found": found,
            "names": _names(work, found),
            "summaries": summarise(work, page.business, found),
        }
    values["days_kept"] = page.backend.settings.transcript_days
    return page.render(
        "calls/list.html", 200, channel=channel, channels=_CHANNELS, offset=offset, size=PAGE_SIZE, **values
    )


@router.get("/calls/{conversation_id}")
def transcript(page: PageDep, conversation_id: Id) -> Response:
    with page.backend.database.read() as work:
        conversation = work.session.get(Conversation, conversation_id)
        if conversation is None:
            raise PageError(404, "There is no such conversation.")
        turns = turns_of(work, conversation_id)
        touched = select(EventRecord.booking_id).where(EventRecord.conversation_id == conversation_id)
        bookings = select(Booking).where(col(Booking.id).in_(touched)).order_by(col(Booking.start_at))
        values = {
            "name": _names(work, [conversation])[conversation_id],
            "summary": summarise(work, page.business, [conversation])[conversation_id],
            "customers": customers.customers_on(work, conversation.phone) if conversation.phone else [],
            "bookings": work.session.exec(bookings).all(),
            "items": work.session.exec(select(InboxItem).where(InboxItem.conversation_id == conversation_id)).all(),
            "has_expired": EXPIRED in conversation.state,
            "is_erased": any(turn.request_key == f"{ERASED_TURN}:{turn.number}" for turn in turns),
        }
    return page.render("calls/transcript.html", 200, conversation=conversation, turns=turns, **values)


def _names(work: UnitOfWork, conversations: Sequence[Conversation]) -> dict[str, str | None]:
    """The name that each caller gave, or else that of the number's owner."""
    numbers = {each.phone for each in conversations if each.phone}
    owners = select(Customer.phone, Customer.name).where(col(Customer.phone).in_(numbers), col(Customer.owns_phone))
    on_file = dict(work.session.exec(owners).all())
    return {each.id: each.state.get("caller", {}).get("name") or on_file.get(each.phone) for each in conversations}
