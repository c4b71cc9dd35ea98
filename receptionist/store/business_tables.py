"""Every version of the business."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel


class BusinessVersion(SQLModel, table=True):
    """The row with the highest id is in force."""

    id: int | None = Field(default=None, primary_key=True)
    document: dict[str, Any] = Field(sa_type=JSON)
    source: str  # "file" when the business file says the same; else dashboard, import or code
    created_at: datetime
