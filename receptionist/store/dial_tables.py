"""Calls that we pass on to staff."""

from datetime import datetime

from sqlmodel import Field, SQLModel


class Dial(SQLModel, table=True):
    """A call's latest attempt to reach staff."""

    call_sid: str = Field(primary_key=True)
    number: str
    shown_caller_id: str | None  # forgotten when the ringing stops
    rings_until: datetime = Field(index=True)
    accepted: bool = False
