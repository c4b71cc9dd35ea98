"""What each import added, so that it can be undone and is not added twice. They hold no personal data."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from calendar_core.tables import new_id


class ImportRun(SQLModel, table=True):
    __tablename__ = "import_run"

    id: str = Field(default_factory=new_id, primary_key=True)
    created_at: datetime
    undone_at: datetime | None = None


class ImportedRecord(SQLModel, table=True):
    __tablename__ = "imported_record"

    id: str = Field(primary_key=True)  # the booking's or the customer's own
    kind: str  # "booking" or "customer"
    run_id: str = Field(index=True)
    outside_id: str | None = None  # the other system's id for the appointment
    service: str | None = None  # as it was imported, since staff may change it
