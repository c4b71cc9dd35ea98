"""Questions that went out by text and wait for a 1 or a 2."""

from datetime import datetime

from sqlmodel import Field, SQLModel


class OpenQuestion(SQLModel, table=True):
    kind: str = Field(primary_key=True)
    subject_id: str = Field(primary_key=True)
    phone: str = Field(index=True)
    label: str  # what it is about, in words that tell it from the number's other questions
    asked_at: datetime
    expires_at: datetime
