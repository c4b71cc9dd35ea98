"""Every table but the calendar's own."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from calendar_core.tables import new_id


class Customer(SQLModel, table=True):
    """A person. Several may share a phone."""

    id: str = Field(default_factory=new_id, primary_key=True)
    name: str = Field(index=True)
    phone: str | None = Field(default=None, index=True)
    email: str | None = None
    # Whether they have rung from this number or staff entered them: only such a customer is greeted by name.
    owns_phone: bool = True
    notes: str = ""
    language: str | None = None  # the one that they last spoke, where the business has several
    recalls_agreed_at: datetime | None = None  # to texts that say when a service is due again
    created_at: datetime


class PhoneLine(SQLModel, table=True):
    """What is known about texting one number."""

    __tablename__ = "phone_line"

    number: str = Field(primary_key=True)
    consent: str | None = None  # how it agreed to texts
    consent_at: datetime | None = None
    opted_out_at: datetime | None = None
    stop_asked_at: datetime | None = None  # we asked whether they meant to opt out, and have no answer yet
    unreachable: str | None = None  # why the carrier cannot text it


class Conversation(SQLModel, table=True):
    id: str = Field(default_factory=new_id, primary_key=True)
    channel: str
    external_id: str | None = Field(default=None, unique=True)  # the carrier's id for a call
    phone: str | None = Field(default=None, index=True)
    vouched: bool = False  # the carrier attests to the caller ID
    rehearsal: bool = False  # nobody is texted about what happens in it
    revision: int = 0  # the number of its last turn
    state: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    earlier_state: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # for a caller who was not done
    outcome: str | None = None
    after_hours: bool = False
    started_at: datetime = Field(index=True)
    updated_at: datetime
    ended_at: datetime | None = None


class TurnRecord(SQLModel, table=True):
    __tablename__ = "turn"
    __table_args__ = (UniqueConstraint("conversation_id", "request_key", name="turn_is_taken_once"),)

    conversation_id: str = Field(foreign_key="conversation.id", primary_key=True)
    number: int = Field(primary_key=True)
    request_key: str
    caller_text: str = ""
    reply_text: str = ""
    reply: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    tool_calls: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)
    timing: dict[str, float] = Field(default_factory=dict, sa_type=JSON)
    created_at: datetime = Field(index=True)


class Proposal(SQLModel, table=True):
    """A change that has been read back, and waits for a yes."""

    id: str = Field(default_factory=new_id, primary_key=True)
    conversation_id: str = Field(index=True)
    tool: str
    arguments: dict[str, Any] = Field(sa_type=JSON)
    revisions: dict[str, int] = Field(default_factory=dict, sa_type=JSON)  # of the bookings that it changes
    expires_at: datetime
    settled_at: datetime | None = None


class EventRecord(SQLModel, table=True):
    __tablename__ = "event"

    id: int | None = Field(default=None, primary_key=True)
    kind: str
    actor: str
    booking_id: str | None = Field(default=None, index=True)
    conversation_id: str | None = Field(default=None, index=True)
    data: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    created_at: datetime


class InboxItem(SQLModel, table=True):
    """Something that needs a person."""

    __tablename__ = "inbox_item"

    id: str = Field(default_factory=new_id, primary_key=True)
    kind: str
    text: str
    name: str | None = None
    phone: str | None = None
    email: str | None = None
    service: str | None = None  # what a lead is about
    address: str | None = None
    urgent: bool = False
    booking_id: str | None = Field(default=None, index=True)
    conversation_id: str | None = Field(default=None, index=True)
    created_at: datetime
    done_at: datetime | None = Field(default=None, index=True)
    outbox_id: int | None = Field(default=None, index=True)  # the message that could not be sent
    closed_because: str | None = None  # for an item that closed by itself; fixed words, with nothing personal


class OutboxRow(SQLModel, table=True):
    """Work to do after a commit. It holds ids, not personal data."""

    __tablename__ = "outbox"
    __table_args__ = (Index("ix_outbox_due", "state", "due_at"),)

    id: int | None = Field(default=None, primary_key=True)
    kind: str
    key: str = Field(unique=True)  # enqueuing the same work twice does nothing
    lane: str | None = Field(default=None, index=True)  # rows of one lane run in order
    payload: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    state: str = "pending"  # then done, dropped (out of date), not_sent or dead
    due_at: datetime
    attempts: int = 0
    lease_until: datetime | None = None
    first_tried_at: datetime | None = None
    last_error: str | None = None
    provider_id: str | None = Field(default=None, index=True)
    created_at: datetime
    finished_at: datetime | None = None


class Token(SQLModel, table=True):
    """A secret that is kept only as its hash."""

    digest: str = Field(primary_key=True)
    purpose: str
    subject: str = Field(index=True)
    expires_at: datetime = Field(index=True)


class RequestRecord(SQLModel, table=True):
    """The answer to an API request that carried an Idempotency-Key."""

    __tablename__ = "request"

    key: str = Field(primary_key=True)
    fingerprint: str
    booking_id: str
    created_at: datetime = Field(index=True)


class Tally(SQLModel, table=True):
    """How often something limited has happened in its current window."""

    key: str = Field(primary_key=True)
    count: int
    expires_at: datetime = Field(index=True)
