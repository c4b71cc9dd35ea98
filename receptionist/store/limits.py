"""Counting tries in the database, so that a limit holds across processes and restarts."""

from datetime import timedelta

from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Tally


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
