"""Which forms have been sent lately, and what each was answered."""

from datetime import datetime, timedelta

from sqlalchemy import delete, update
from sqlmodel import Field, SQLModel, col

from receptionist.store.database import Database, UnitOfWork

KEPT_FOR = timedelta(days=1)


class FormReceipt(SQLModel, table=True):
    __tablename__ = "form_receipt"

    digest: str = Field(primary_key=True)
    # None while the form is being worked on. It is encrypted with the request, which is not stored, so it gives
    # away no name or secret link.
    answer: str | None = None
    created_at: datetime = Field(index=True)


def claim(work: UnitOfWork, digest: str) -> bool:
    """True for the first to ask."""
    work.lock(f"form:{digest}")
    if work.session.get(FormReceipt, digest):
        return False
    work.session.add(FormReceipt(digest=digest, created_at=work.now))
    return True


def find(database: Database, digest: str) -> FormReceipt | None:
    with database.read() as work:
        return work.session.get(FormReceipt, digest)


def settle(database: Database, digest: str, answer: str) -> None:
    with database.write() as work:
        work.session.exec(update(FormReceipt).where(col(FormReceipt.digest) == digest).values(answer=answer))
        work.commit()


def release(database: Database, digest: str) -> None:
    """For a form that was refused, and may be sent again."""
    with database.write() as work:
        work.session.exec(delete(FormReceipt).where(col(FormReceipt.digest) == digest))
        work.commit()
