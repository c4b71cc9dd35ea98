"""Draining the outbox: claim under a lease, work outside any transaction, then record what happened."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement

from receptionist.clock import Clock
from receptionist.monitoring.logs import InConversation
from receptionist.store import outbox
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import Attempt, OutboxRow, conversation_behind
from receptionist.tools import account_faults, inbox

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 12
_POLL_SECONDS = 0.5  # for rows that come due, or that another process wrote
_THREADS = 3  # so that one slow provider does not hold up the rest

_USUAL_SECONDS = 0.5
_STEP_ASIDE = timedelta(seconds=5)


@dataclass(frozen=True)
class Outcome:
    state: Literal["done", "dropped", "not_sent", "dead", "pending"]  # "pending" asks for another try
    detail: str | None = None
    provider_id: str | None = None
    until: datetime | None = None  # with "pending": wait for this instant, and use up no try
    then: Callable[[UnitOfWork], None] | None = None  # commits together with the row's new state


Handler = Callable[[OutboxRow], Outcome]
OnDead = Callable[[UnitOfWork, OutboxRow], None]


class OneAtATime:
    """Keeps a server that hangs from taking every thread of the worker, which texts need too.

    A row waits behind a try of the usual length. Behind a longer one it goes back to the queue.
    """

    def __init__(self, handler: Handler, clock: Clock) -> None:
        self._handler = handler
        self._clock = clock
        self._turn = threading.Lock()
        self._usually_over_at = 0.0

    def __call__(self, row: OutboxRow) -> Outcome:
        if not self._turn.acquire(timeout=max(0, self._usually_over_at - time.monotonic())):
            return Outcome("pending", until=self._clock() + _STEP_ASIDE)
        self._usually_over_at = time.monotonic() + _USUAL_SECONDS
        try:
            return self._handler(row)
        finally:
            self._turn.release()


def back_off(attempts: int, first_seconds: float = 2) -> timedelta:
    """2, 6, 18... seconds, up to an hour: twelve tries span about five hours."""
    return timedelta(seconds=first_seconds * min(3 ** (attempts - 1), 1800))


def wait_for_the_account(work: UnitOfWork, row: OutboxRow, retry_seconds: float) -> Outcome | None:
    until = account_faults.must_wait_until(work, row, retry_seconds)
    return Outcome("pending", account_faults.waiting_note(row.kind), until=until) if until else None


def pause_sending(row: OutboxRow, cause: str, retry_seconds: float) -> Outcome:
    def note(work: UnitOfWork) -> None:
        account_faults.note_fault(work, work.session.get_one(OutboxRow, row.id), cause, retry_seconds)

    return Outcome("pending", until=row.due_at, then=note)  # which puts it off further


class OutboxWorker:
    def __init__(
        self,
        database: Database,
        handlers: Mapping[str, Handler],
        on_dead: OnDead,
        lease: timedelta,
        retry_seconds: float = 2,
        among: ColumnElement[bool] = outbox.EVERY_ROW,
    ) -> None:
        self._database = database
        self._handlers = handlers
        self._on_dead = on_dead
        self._lease = lease
        self._retry_seconds = retry_seconds
        self._among = among
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        self._threads = [threading.Thread(target=self._run, name="outbox", daemon=True) for _ in range(_THREADS)]
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        for thread in self._threads:
            thread.join()

    def wake(self) -> None:
        self._wake.set()

    def drain(self) -> None:
        """Run all that is due."""
        while not self._stopping.is_set() and self.run_one():
            pass

    def run_one(self) -> bool:
        with self._database.read() as work:
            if not outbox.has_due(work, self._among):
                return False
        with self._database.write() as work:
            row = outbox.claim(work, self._lease, self._among)
            origin = conversation_behind(work, row) if row and log.isEnabledFor(logging.INFO) else None
            work.commit()
        if row is None:
            return False
        with InConversation(origin):
            self._settle(row, self._handle(row))
        return True

    def _handle(self, row: OutboxRow) -> Outcome:
        try:
            return self._handlers[row.kind](row)
        except Exception as error:
            log.exception("Outbox row %s (%s) failed", row.id, row.kind)
            return Outcome("pending", f"Internal error ({type(error).__name__})")

    def _settle(self, claimed: OutboxRow, outcome: Outcome) -> None:
        with self._database.write() as work:
            row = work.session.get(OutboxRow, claimed.id, with_for_update=True)
            if row is None or row.attempts != claimed.attempts or row.state != "pending":
                return  # the lease ran out, and the row is someone else's now
            if outcome.until:
                row.attempts, row.due_at, row.lease_until = row.attempts - 1, outcome.until, None
                row.last_error = outcome.detail
                if outcome.then:
                    outcome.then(work)
                work.commit()
                return
            work.session.add(Attempt(outbox_id=row.id, state=outcome.state, detail=outcome.detail, created_at=work.now))
            row.state = "dead" if outcome.state == "pending" and row.attempts >= MAX_ATTEMPTS else outcome.state
            row.last_error, row.lease_until = outcome.detail, None
            row.provider_id = outcome.provider_id or row.provider_id
            if row.state == "pending":
                row.due_at = work.now + back_off(row.attempts, self._retry_seconds)
            else:
                row.finished_at = work.now
            if outcome.then:
                outcome.then(work)
            if row.state == "dead":
                self._on_dead(work, row)
            elif row.state in ("done", "dropped"):
                inbox.close_about_message(work, row)
            work.commit()
        cause = (outcome.detail or "").partition(": ")[0]  # what follows a colon may quote a provider
        log.info("Outbox row %s (%s), try %s: %s. %s", row.id, row.kind, row.attempts, row.state, cause)

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._wake.clear()
            try:
                self.drain()
            except Exception:
                log.exception("The outbox cannot be read")
            if not self._stopping.is_set():
                self._wake.wait(_POLL_SECONDS)
