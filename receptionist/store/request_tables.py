"""What a customer keeps while staff decide on their move."""

from datetime import datetime

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel


class KeptTime(SQLModel, table=True):
    """Where a booking stood when it was last confirmed. It goes back there if the move is declined."""

    __tablename__ = "kept_time"

    booking_id: str = Field(primary_key=True)
    service: str
    staff: str
    start_at: datetime
    shape: dict[str, int] = Field(sa_type=JSON)
    claims: list[list[str]] = Field(sa_type=JSON)  # each span's resource, start and end
