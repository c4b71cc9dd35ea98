"""What became of each try at an outbox row, and the links in customers' texts."""

from datetime import datetime

from sqlmodel import Field, SQLModel


class Attempt(SQLModel, table=True):
    id: int | None = Field(default=None, primary_key=True)
    outbox_id: int | None = Field(index=True, nullable=False)
    state: str  # the row's state after a try, or the status that the carrier reported
    detail: str | None = None
    created_at: datetime


class Delivery(SQLModel, table=True):
    """One text, as it was handed to the carrier."""

    outbox_id: int = Field(primary_key=True)
    phone: str = Field(index=True)
    booking_id: str | None = Field(default=None, index=True)
    body: str  # kept so that a try with an unknown outcome can be found, even if the template changes meanwhile
    callback_key: str = Field(unique=True)  # new for each resend, so that an earlier message's reports are told apart
    status: str = "sending"
    error_code: int | None = None
    resends: int = 0
    updated_at: datetime = Field(index=True)


class SendingPause(SQLModel, table=True):
    """A fault of our account, for which all texts or all e-mails wait."""

    __tablename__ = "sending_pause"

    channel: str = Field(primary_key=True)  # the kind of outbox row
    cause: str
    is_reported_later: bool = False  # the carrier accepts each message, and then fails it
    retry_at: datetime
    probes: int = 0
    probe_id: int | None = None  # the outbox row that is trying the account
    probe_was_accepted: bool = False
    item_id: str | None = None


class BookingLink(SQLModel, table=True):
    """Kept as it is, not hashed, because every text about the booking carries the same link."""

    token: str = Field(primary_key=True)
    booking_id: str = Field(foreign_key="booking.id", unique=True)
