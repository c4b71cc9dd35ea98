"""Short-lived secrets, kept in the database so that any process can check them."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import delete
from sqlmodel import Field, SQLModel, col

from receptionist.store.database import UnitOfWork

FEED, FEED_SUBJECT = "feed", "staff:"  # the purpose of a staff member's calendar feed, and what precedes their id


class Token(SQLModel, table=True):
    """A secret that is kept only as its hash."""

    digest: str = Field(primary_key=True)
    purpose: str
    subject: str = Field(index=True)
    expires_at: datetime = Field(index=True)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(work: UnitOfWork, purpose: str, subject: str, lifetime: timedelta) -> str:
    work.session.exec(delete(Token).where(col(Token.expires_at) <= work.now))
    secret = secrets.token_urlsafe(24)
    work.session.add(Token(digest=digest(secret), purpose=purpose, subject=subject, expires_at=work.now + lifetime))
    return secret


def redeem(work: UnitOfWork, purpose: str, subject: str, secret: str) -> bool:
    """True once."""
    used = work.session.exec(
        delete(Token).where(
            col(Token.digest) == digest(secret),
            col(Token.purpose) == purpose,
            col(Token.subject) == subject,
            col(Token.expires_at) > work.now,
        )
    )
    return used.rowcount == 1


def end_feeds_except(work: UnitOfWork, staff: Collection[str]) -> None:
    """An id can be given out again, and whoever left must not see the newcomer's customers."""
    others = col(Token.subject).not_in([FEED_SUBJECT + each for each in staff])
    work.session.exec(delete(Token).where(col(Token.purpose) == FEED, others))
