"""Dashboard accounts and their sessions. Hashing is slow on purpose, so it never runs inside a transaction."""

import re
import threading
from datetime import datetime, timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete
from sqlmodel import Field, SQLModel, col, select

from receptionist.store import limits, tokens
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.limits import Tally
from receptionist.store.tokens import Token

SESSION_LIFETIME = timedelta(days=30)
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 200
TRIES_FOR_A_NAME, TRIES_FOR_AN_ADDRESS = 5, 30
TRY_WINDOW = timedelta(minutes=15)
_FROM_AN_ADDRESS = "login-from:"

_hasher = PasswordHasher(parallelism=1)
_one_at_a_time = threading.Lock()  # each hash takes 64 MB and a core that calls may need


class Account(SQLModel, table=True):
    name: str = Field(primary_key=True)  # in lower case
    role: str  # "owner" or "staff"
    password_hash: str
    created_at: datetime


class AccountError(Exception):
    """The message is fit to show."""


def all_accounts(work: UnitOfWork) -> list[Account]:
    return list(work.session.exec(select(Account).order_by(col(Account.name))))


def add(database: Database, name: str, password: str, is_owner: bool, only_as_first: bool = False) -> Account:
    """The first account is always an owner."""
    name = name.strip().lower()
    if not re.fullmatch(r"[\w.@+-]{1,64}", name):
        raise AccountError("A user name has up to 64 letters, digits and . @ + - _, with no spaces.")
    hashed = _hash(password)
    with database.write() as work:
        work.lock("accounts")
        if only_as_first and all_accounts(work):
            raise AccountError("This receptionist has an owner already. Sign in instead.")
        if work.session.get(Account, name):
            raise AccountError(f"There is already a user called {name}.")
        role = "owner" if is_owner or not all_accounts(work) else "staff"
        account = Account(name=name, role=role, password_hash=hashed, created_at=work.now)
        work.session.add(account)
        work.commit()
    return account


def reset_password(database: Database, name: str, password: str, keep_session: str = "") -> None:
    """Also ends a lock-out, and signs them out everywhere but in the session with the secret `keep_session`."""
    hashed = _hash(password)
    with database.write() as work:
        account = _existing(work, name)
        account.password_hash = hashed
        _end_sessions(work, account, keep_session)
        _forget_tries(work, account.name)
        if not keep_session:  # where they tried from is not known, so every address starts afresh
            work.session.exec(delete(Tally).where(col(Tally.key).startswith(_FROM_AN_ADDRESS)))
        work.commit()


def set_role(database: Database, name: str, is_owner: bool) -> None:
    with database.write() as work:
        work.lock("accounts")
        account = _existing(work, name)
        if not is_owner:
            _keep_an_owner(work, account, "cannot become staff")
        account.role = "owner" if is_owner else "staff"
        work.commit()


def remove(database: Database, name: str) -> None:
    with database.write() as work:
        work.lock("accounts")
        account = _existing(work, name)
        _keep_an_owner(work, account, "cannot be removed")
        _end_sessions(work, account)
        work.session.delete(account)
        work.commit()


def may_try(database: Database, name: str, address: str) -> bool:
    """Counts one try at a password."""
    with database.write() as work:
        allowed = limits.spend(work, _FROM_AN_ADDRESS + tokens.digest(address), TRIES_FOR_AN_ADDRESS, TRY_WINDOW)
        allowed = allowed and limits.spend(work, _tries_key(name), TRIES_FOR_A_NAME, TRY_WINDOW)
        work.commit()
    return allowed


def is_locked_out(work: UnitOfWork, name: str) -> bool:
    return limits.used(work, _tries_key(name)) >= TRIES_FOR_A_NAME


def has_password(database: Database, name: str, password: str) -> bool:
    """An unknown name takes as long as a wrong password."""
    with database.read() as work:
        account = work.session.get(Account, name.strip().lower())
    try:
        with _one_at_a_time:
            _hasher.verify(account.password_hash if account else _nobodys_hash(), password[:LONGEST_PASSWORD])
    except VerificationError:
        return False
    return account is not None


def sign_in(database: Database, name: str, password: str) -> str | None:
    """A session's secret."""
    if not has_password(database, name, password):
        return None
    with database.write() as work:
        secret = tokens.issue(work, "session", name.strip().lower(), SESSION_LIFETIME)
        _forget_tries(work, name)
        work.commit()
    return secret


def signed_in(work: UnitOfWork, secret: str) -> Account | None:
    session = work.session.get(Token, tokens.digest(secret))
    is_live = session is not None and session.purpose == "session" and session.expires_at > work.now
    return work.session.get(Account, session.subject) if session and is_live else None


def _hash(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise AccountError(f"A password has from {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")
    with _one_at_a_time:
        return _hasher.hash(password)


@cache
def _nobodys_hash() -> str:
    return _hasher.hash("nobody")


def _existing(work: UnitOfWork, name: str) -> Account:
    if (account := work.session.get(Account, name.strip().lower())) is None:
        raise AccountError(f"There is no user called {name}.")
    return account


def _keep_an_owner(work: UnitOfWork, leaving: Account, otherwise: str) -> None:
    if [each for each in all_accounts(work) if each.role == "owner"] == [leaving]:
        raise AccountError(f"The last owner {otherwise}. Make somebody else an owner first.")


def _end_sessions(work: UnitOfWork, account: Account, but_for: str = "") -> None:
    theirs = delete(Token).where(col(Token.purpose) == "session", col(Token.subject) == account.name)
    work.session.exec(theirs.where(col(Token.digest) != tokens.digest(but_for)))


def _tries_key(name: str) -> str:
    return f"login:{tokens.digest(name.strip().lower())}"


def _forget_tries(work: UnitOfWork, name: str) -> None:
    work.session.exec(delete(Tally).where(col(Tally.key) == _tries_key(name)))
