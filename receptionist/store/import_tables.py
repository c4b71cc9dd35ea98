"""What each import added, so that it can be undone and is not added twice."""

from datetime import datetime

from sqlmodel import Field, SQLModel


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
