"""The tables that several layers query for themselves. Any other stands in the module that has its queries."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, UniqueConstraint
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


class FormerDetails(SQLModel, table=True):
    """Kept so that a merge loses nothing, and an erasure finds what was said under an old name or number."""

    __tablename__ = "former_details"

    id: int | None = Field(default=None, primary_key=True)
    customer_id: str = Field(index=True)
    name: str
    phone: str | None = None
    email: str | None = None
    wrong_phone: str | None = None  # it was on file by mistake, so it is a stranger's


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


class RequestRecord(SQLModel, table=True):
    """The answer to an API request that carried an Idempotency-Key."""

    __tablename__ = "request"

    key: str = Field(primary_key=True)
    fingerprint: str
    booking_id: str
    created_at: datetime = Field(index=True)


class AssistantTurn(SQLModel, table=True):
    __tablename__ = "assistant_turn"

    conversation_id: str = Field(primary_key=True)
    number: int = Field(primary_key=True)
    text: str
    answer: dict[str, Any] = Field(sa_type=JSON)
    draft: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # empty once nothing is open
    proposal_id: str | None = Field(default=None, index=True)
    created_at: datetime = Field(index=True)


class ImportRun(SQLModel, table=True):
    __tablename__ = "import_run"

    id: int | None = Field(default=None, primary_key=True)
    created_at: datetime
    undone_at: datetime | None = None


class ImportedRecord(SQLModel, table=True):
    __tablename__ = "imported_record"

    record_id: str = Field(primary_key=True)  # of the booking or the customer
    # "booking" or "customer"; a customer's "phone", "email" or "notes" that was filled in; or "withdrawn", for a
    # booking that an undo could only cancel.
    kind: str = Field(primary_key=True)
    run_id: int = Field(primary_key=True, index=True)
    outside_id: str | None = None  # the other system's id for the appointment
    service: str | None = None  # as it was imported, since staff may change it


class OnlineAttempt(SQLModel, table=True):
    """What a visitor asked for, while they type their code. It is deleted a day after it expires."""

    __tablename__ = "online_attempt"

    id: str = Field(primary_key=True)  # the hash of a secret in their browser; also the holder of their time
    phone: str = Field(index=True)
    visitor: str  # the hash of their network address
    wanted: dict[str, Any] = Field(sa_type=JSON)
    code: str  # not hashed, because the outbox has to text it
    wrong_codes: int = 0
    booking_id: str | None = None
    expires_at: datetime = Field(index=True)


class KeptTime(SQLModel, table=True):
    """Where a booking stood when it was last confirmed. It goes back there if the move is declined."""

    __tablename__ = "kept_time"

    booking_id: str = Field(primary_key=True)
    service: str
    staff: str
    start_at: datetime
    shape: dict[str, int] = Field(sa_type=JSON)
    claims: list[list[str]] = Field(sa_type=JSON)  # each span's resource, start and end
