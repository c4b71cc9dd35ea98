"""A booking that was begun on the public page."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel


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
