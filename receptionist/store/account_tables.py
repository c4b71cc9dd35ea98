"""Who may open the dashboard."""

from datetime import datetime

from sqlmodel import Field, SQLModel


class Account(SQLModel, table=True):
    name: str = Field(primary_key=True)  # in lower case
    role: str  # "owner" or "staff"
    password_hash: str
    created_at: datetime
