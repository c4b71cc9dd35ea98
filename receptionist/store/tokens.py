"""Short-lived secrets, kept in the database so that any process can check them."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import delete
from sqlmodel import col

from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Token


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
