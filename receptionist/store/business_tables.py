"""Every version of the business, and what is on its way to being one."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel


class BusinessVersion(SQLModel, table=True):
    """The row with the highest id is in force."""

    id: int | None = Field(default=None, primary_key=True)
    document: dict[str, Any] = Field(sa_type=JSON)
    source: str  # "file" when the business file says the same; else dashboard, import, merge or code
    created_at: datetime


class MergedFile(SQLModel, table=True):
    """The business file as it was when last merged with the dashboard's changes. One row, until the two agree again."""

    __tablename__ = "merged_file"

    id: int | None = Field(default=None, primary_key=True)
    document: dict[str, Any] = Field(sa_type=JSON)
    unsettled: list[list[str]] = Field(sa_type=JSON)  # the places about which the owner has still to choose


class BusinessDraft(SQLModel, table=True):
    """The first run's progress. One row; nothing in it is in force."""

    __tablename__ = "business_draft"

    id: int | None = Field(default=None, primary_key=True)
    contents: dict[str, Any] = Field(sa_type=JSON)
    revision: int
