"""Closing inbox items whose cause has gone. Those about texts, calendars and backups are closed by their own jobs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement
from sqlmodel import col, select

from calendar_core.tables import Booking, new_id
from receptionist.agent.context import context_for
from receptionist.agent.state import State
from receptionist.business import Business
from receptionist.events import (
    Booked,
    BusinessChanged,
    Cancelled,
    CustomerChanged,
    Event,
    InboxItemAdded,
    Marked,
    Moved,
)
from receptionist.jobs.worker import Outcome
from receptionist.language import reader
from receptionist.language.meaning import Question
from receptionist.store import customers, outbox
from receptionist.store.business_versions import stored_business
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import InboxItem
from receptionist.tools.inbox import close_item
from receptionist.tools.requests import requested_with

QUESTIONS = "questions"  # the kind of outbox row that looks for answers to open questions

_KIND = col(InboxItem.kind)
_MOVED, _CANCELLED = "The booking has been moved since.", "The booking has been cancelled since."
# What has to happen to an item's booking for it to close, and the words for that.
_CLOSED_BY: dict[str, dict[type[Event], str]] = {
    "gave_up": {Moved: _MOVED, Cancelled: _CANCELLED},
    "running_late": {Moved: _MOVED, Cancelled: _CANCELLED, Marked: "Their attendance has been marked."},
    "unsure_name": {Cancelled: _CANCELLED},
    "calendar_collision": {Cancelled: _CANCELLED},
}


def close_settled_items(work: UnitOfWork, event: Event) -> None:
    """A subscriber. A message, an urgent call and anything else that holds a person's words waits for staff."""
    if isinstance(event, Moved | Cancelled | Marked):
        _after_a_change(work, event)
    elif isinstance(event, Booked) and event.source != "import":
        _after_a_booking(work, work.session.get_one(Booking, event.booking_id))
    elif isinstance(event, CustomerChanged):
        for item in _open(work, _KIND == "unsure_name"):
            if (booking := work.session.get(Booking, item.booking_id or "")) and booking.name != item.name:
                close_item(work, item.id, "The name has been corrected.")
    elif isinstance(event, BusinessChanged):
        look_for_answers(work)


def look_for_answers(work: UnitOfWork) -> None:
    """Matching by meaning runs a model, which no transaction waits for."""
    if _open(work, _KIND == "question"):
        outbox.enqueue(work, QUESTIONS, f"{QUESTIONS}:{new_id()}", {})


@dataclass(frozen=True)
class CloseAnsweredQuestions:
    database: Database
    business: Callable[[], Business]

    def __call__(self, _row: OutboxRow) -> Outcome:
        with self.database.read() as work:
            business, items = stored_business(work) or self.business(), _open(work, _KIND == "question")
        answered = [item.id for item in items if _is_answered(business, item.text, work.now)]

        def close(work: UnitOfWork) -> None:
            for item_id in answered:
                close_item(work, item_id, "The FAQ now answers this. Whoever asked has not been told.")

        return Outcome("done", then=close)


def _is_answered(business: Business, words: str, now: datetime) -> bool:
    """In the language in which it was asked."""
    context = context_for(business, State(), now, words)
    faq = business.speaking(context.language).faq
    return any(each.faq is not None and faq[each.faq].answer for each in reader.read(words, context).all(Question))


def _after_a_change(work: UnitOfWork, event: Moved | Cancelled | Marked) -> None:
    for item in _open(work, col(InboxItem.booking_id) == event.booking_id):
        if item.kind == "request" and isinstance(event, Cancelled):
            if rest := requested_with(work, work.session.get_one(Booking, event.booking_id)):
                item.booking_id = rest[0].id
            else:
                close_item(work, item.id, "The request was withdrawn.")
        elif because := _CLOSED_BY.get(item.kind, {}).get(type(event)):
            close_item(work, item.id, because)


def _after_a_booking(work: UnitOfWork, booking: Booking) -> None:
    customer = customers.customer_of(work, booking)
    if customer and customer.phone:
        for item in _open(work, _KIND == "gave_up", col(InboxItem.phone) == customer.phone):
            if item.text.startswith("Left while booking"):  # somebody who asked for a person may still want one
                close_item(work, item.id, "They have booked since.")


def _open(work: UnitOfWork, *which: ColumnElement[bool]) -> Sequence[InboxItem]:
    """An item is not settled by the change that came with it."""
    items = work.session.exec(select(InboxItem).where(col(InboxItem.done_at).is_(None), *which)).all()
    new = {event.item_id for event in work.events if isinstance(event, InboxItemAdded)} if items else set()
    return [item for item in items if item.id not in new]
