"""Turns that changed the calendar, kept in memory, so that a caller gets their news even if all that follows fails.

Without this, a failure after the commit would be answered by an apology, and the caller would think nothing was booked.
"""

import threading
from collections import OrderedDict
from dataclasses import dataclass
from typing import Generic, TypeVar

from sqlalchemy import event
from sqlalchemy.orm import Session, SessionTransaction

from receptionist.store.database import UnitOfWork

News = TypeVar("News")

_MOST_KEYS = 400  # far more than the changes that one process makes while a request lasts


@dataclass
class Change(Generic[News]):
    turn: News
    is_committed: bool = False
    is_in_doubt: bool = True

    def follow(self, work: UnitOfWork) -> None:
        @event.listens_for(work.session, "after_commit", once=True)
        def committed(_session: Session) -> None:
            self.is_committed, self.is_in_doubt = True, False

        @event.listens_for(work.session, "after_transaction_end")
        def ended(session: Session, transaction: SessionTransaction) -> None:
            # PostgreSQL may have made a commit whose answer was lost.
            if transaction.parent is None and session.get_bind().dialect.name == "sqlite":
                self.is_in_doubt = False


class RecentChanges(Generic[News]):
    def __init__(self) -> None:
        self._by_key: OrderedDict[str, Change[News]] = OrderedDict()
        self._lock = threading.Lock()

    def note(self, work: UnitOfWork, turn: News | None, request_key: str, call_sid: str | None) -> None:
        """Before each commit, with None if the turn changed nothing.

        A change is found by its request, and by its call until that call's next turn.
        """
        change = Change(turn) if turn else None
        if change:
            change.follow(work)
        with self._lock:
            for key in filter(None, (request_key, call_sid)):
                self._by_key.pop(key, None)
                if change:
                    self._by_key[key] = change
            while len(self._by_key) > _MOST_KEYS:
                self._by_key.popitem(last=False)

    def find(self, key: str) -> Change[News] | None:
        """It never touches the database, which may hang."""
        with self._lock:
            return self._by_key.get(key)
