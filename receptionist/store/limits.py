"""Counting tries in the database, so that a limit holds across processes and restarts."""

from datetime import datetime, timedelta

from sqlmodel import Field, SQLModel

from receptionist.store.database import UnitOfWork


class Tally(SQLModel, table=True):
    """How often something limited has happened in its current window."""

    key: str = Field(primary_key=True)
    count: int
    expires_at: datetime = Field(index=True)


def used(work: UnitOfWork, key: str) -> int:
    tally = work.session.get(Tally, key)
    return tally.count if tally and tally.expires_at > work.now else 0


def spend(work: UnitOfWork, key: str, limit: int, window: timedelta) -> bool:
    """Count one use. False when the window, which starts at its first use, already had `limit`."""
    work.lock(f"tally:{key}")
    tally = work.session.get(Tally, key, populate_existing=True) or Tally(key=key, count=0, expires_at=work.now)
    if tally.expires_at <= work.now:
        tally.count, tally.expires_at = 0, work.now + window
    tally.count += 1
    work.session.add(tally)
    return tally.count <= limit
