"""Questions that went out by text, and so what a 1 or a 2 from a number could be the answer to."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Field, SQLModel, col, delete, select

from receptionist.store.database import UnitOfWork


class OpenQuestion(SQLModel, table=True):
    kind: str = Field(primary_key=True)
    subject_id: str = Field(primary_key=True)
    phone: str = Field(index=True)
    label: str  # what it is about, in words that tell it from the number's other questions
    asked_at: datetime
    expires_at: datetime


def ask(work: UnitOfWork, phone: str, kind: str, subject_id: str, label: str, expires_at: datetime) -> None:
    """Asking again about the same subject replaces the earlier question."""
    work.session.exec(delete(OpenQuestion).where(col(OpenQuestion.expires_at) <= work.now))
    work.session.merge(
        OpenQuestion(
            kind=kind, subject_id=subject_id, phone=phone, label=label, asked_at=work.now, expires_at=expires_at
        )
    )


def withdraw(work: UnitOfWork, kind: str, subject_id: str) -> None:
    work.session.exec(
        delete(OpenQuestion).where(col(OpenQuestion.kind) == kind, col(OpenQuestion.subject_id) == subject_id)
    )


def open_for(work: UnitOfWork, phone: str) -> Sequence[OpenQuestion]:
    """The most pressing first."""
    waiting = select(OpenQuestion).where(OpenQuestion.phone == phone, OpenQuestion.expires_at > work.now)
    return work.session.exec(waiting.order_by(col(OpenQuestion.expires_at), col(OpenQuestion.subject_id))).all()
