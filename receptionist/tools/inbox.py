"""Leaving things for staff."""

from typing import Literal

from sqlalchemy import bindparam
from sqlmodel import col, select

from receptionist.business.places import StreetAddress
from receptionist.events import InboxItemAdded
from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.tables import InboxItem
from receptionist.tools.context import (
    E164,
    Arguments,
    Email,
    Id,
    Note,
    PersonName,
    Refused,
    ServiceKey,
    ToolContext,
    tool,
)

LONGEST_TEXT = 4000
Kind = Literal[
    "message",
    "request",
    "urgent",
    "question",
    "unsure_name",
    "gave_up",
    "missed_call",
    "running_late",
    "emergency",
    "opt_out",
    "cancel_unclear",
    "undone",
    "reminder_held",
    "account_fault",
    "text_failed",
    "calendar_stale",
    "calendar_doubt",
    "calendar_collision",
    "mirror_changed",
    "mirror_failed",
    "backup_failed",
    "displaced",
    "lead",
    "incomplete",
]

_ABOUT_A_MESSAGE = select(InboxItem.id).where(InboxItem.outbox_id == bindparam("outbox_id"))


class Contact(Arguments):
    name: PersonName | None = None
    phone: E164 | None = None
    email: Email | None = None


class LeaveForStaff(Contact):
    kind: Kind
    text: Note
    booking_id: Id | None = None
    service: ServiceKey | None = None
    address: StreetAddress | None = None
    urgent: bool = False


@tool
def leave_for_staff(context: ToolContext, arguments: LeaveForStaff) -> InboxItem:
    return add_item(context.work, arguments, context.actor.kind, context.actor.conversation_id)


def add_item(
    work: UnitOfWork, details: LeaveForStaff, actor: str = "system", conversation_id: str | None = None
) -> InboxItem:
    item = InboxItem(**details.model_dump(), conversation_id=conversation_id, created_at=work.now)
    work.session.add(item)
    work.record(InboxItemAdded(item_id=item.id, kind=item.kind), actor, conversation_id)
    return item


def add_to_item(work: UnitOfWork, item_id: str, words: str) -> bool:
    """The next part of a message. False when staff have dealt with it meanwhile, or it has no more room."""
    item = work.session.get(InboxItem, item_id)
    if item is None or item.done_at or len(item.text) + len(words) >= LONGEST_TEXT:
        return False
    item.text = f"{item.text}\n{words}"
    return True


def note_address(work: UnitOfWork, item_id: str, address: str | None) -> None:
    if item := work.session.get(InboxItem, item_id):
        item.address = address


def close_item(work: UnitOfWork, item_id: str | None, because: str = "Its cause has gone.") -> None:
    """For a matter that has settled itself."""
    if item_id and (item := work.session.get(InboxItem, item_id)) and item.done_at is None:
        item.done_at, item.closed_because = work.now, because


def close_about_message(work: UnitOfWork, row: OutboxRow) -> None:
    """For a message that had failed, once a later try has ended."""
    ends = {"done": "It was sent after all.", "dropped": "It no longer needs to be sent."}
    for item_id in work.session.exec(_ABOUT_A_MESSAGE, params={"outbox_id": row.id}).all():
        close_item(work, item_id, ends.get(row.state, "It failed again, and has a newer item."))


class MarkDone(Arguments):
    item_id: Id
    done: bool = True


@tool
def mark_done(context: ToolContext, arguments: MarkDone) -> InboxItem | Refused:
    item = None if context.actor.is_customer else context.work.session.get(InboxItem, arguments.item_id)
    if item is None:
        return Refused("not_found")
    item.done_at, item.closed_because = context.work.now if arguments.done else None, None
    return item


@tool
def add_contact(context: ToolContext, arguments: Contact) -> None:
    """Say how to reach the caller about all that this conversation has left for staff."""
    items = select(InboxItem).where(col(InboxItem.conversation_id) == (context.actor.conversation_id or ""))
    for item in context.work.session.exec(items):
        item.sqlmodel_update(arguments.model_dump(exclude_none=True))
