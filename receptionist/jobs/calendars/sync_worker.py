"""The background work. Each calendar gets a thread while it has any, so one that hangs holds up nothing else."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cache
from typing import cast

from sqlalchemy import update
from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import col

from calendar_core.tables import new_id
from receptionist.business import Business
from receptionist.jobs.calendars import mirror_queue
from receptionist.jobs.calendars.mirroring import MirrorHandler
from receptionist.jobs.calendars.refreshing import Refresh, is_due, lease_length
from receptionist.jobs.calendars.removed_calendars import clear_up
from receptionist.jobs.worker import OutboxWorker
from receptionist.outside_calendars.connecting import connect
from receptionist.outside_calendars.interface import Source, Target
from receptionist.settings import Settings
from receptionist.store import outbox
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outside_calendars import MIRROR, CalendarSync, mirror_rows, stored_grants
from receptionist.tools import inbox

log = logging.getLogger(__name__)

_POLL_SECONDS = 1.0
_GRACE_SECONDS = 1.0  # what is cut off at shutdown is taken up again when its lease runs out


class CalendarSyncWorker:
    def __init__(self, database: Database, business: Callable[[], Business], settings: Settings) -> None:
        self._database = database
        self._business = business
        self._settings = settings
        self._name = new_id()
        self._cleared_for: str | None = None  # a version of the business
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="calendars", daemon=True)
        self._threads: dict[str, threading.Thread] = {}

    def start(self) -> None:
        self._stopping.clear()
        with self._database.write() as work:
            work.session.exec(update(CalendarSync).values(due_at=None, paused_until=None))
            work.commit()
        self._watcher = threading.Thread(target=self._watch, name="calendars", daemon=True)
        self._watcher.start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in (self._watcher, *self._threads.values()):
            if thread.is_alive():
                thread.join(max(0, deadline - time.monotonic()))
        if any(thread.is_alive() for thread in list(self._threads.values())):
            self._give_up_reads()

    def wake(self) -> None:
        self._wake.set()

    def drain(self) -> None:
        """Run all that is due, in this thread."""
        for calendar_id in self._business().outside_calendars:
            self._serve(calendar_id)
        self._clear_up(self._business())

    def _watch(self) -> None:
        while not self._stopping.is_set():
            self._wake.clear()
            try:
                self._start_what_is_due()
            except Exception:
                log.exception("Outside calendars cannot be looked after")
            if not self._stopping.is_set():
                self._wake.wait(min(_POLL_SECONDS, self._settings.calendar_refresh_seconds))

    def _start_what_is_due(self) -> None:
        business = self._business()
        self._threads = {key: thread for key, thread in self._threads.items() if thread.is_alive()}
        for calendar_id in business.outside_calendars.keys() - self._threads.keys():
            with self._database.read() as work:
                has_work = any(_what_is_due(work, business, calendar_id))
            if has_work:
                thread = threading.Thread(target=self._serve_safely, args=(calendar_id,), name="calendar", daemon=True)
                self._threads = self._threads | {calendar_id: thread}
                thread.start()
        self._clear_up(business)

    def _clear_up(self, business: Business) -> None:
        if self._cleared_for != business.version and clear_up(self._database):
            self._cleared_for = business.version

    def _serve_safely(self, calendar_id: str) -> None:
        try:
            self._serve(calendar_id)
        except Exception:
            log.exception("Calendar %s cannot be looked after", calendar_id)

    def _serve(self, calendar_id: str) -> None:
        """Until nothing is due or the business changes. Reads and writes take turns, so neither starves."""
        business, settings, database = self._business(), self._settings, self._database
        if calendar_id not in business.outside_calendars:
            return
        with ExitStack() as stack:

            @cache
            def source() -> Source:
                calendar = business.outside_calendars[calendar_id][1]
                grant = stored_grants(database).get(calendar_id)
                return stack.enter_context(closing(connect(calendar, settings, business.zone, grant)))

            refresh = Refresh(database, business, settings, calendar_id, self._name)
            handler = MirrorHandler(database, business, calendar_id, lambda: cast(Target, source()))
            timing = (lease_length(settings), settings.outbox_retry_seconds)
            mirrors = OutboxWorker(
                database, {MIRROR: handler}, handler.tell_of_failure, *timing, mirror_rows(calendar_id)
            )
            while not self._stopping.is_set() and self._business().version == business.version:
                with database.read() as work:
                    must_read, must_write = _what_is_due(work, business, calendar_id)
                if must_read:
                    refresh.run(lambda window: source().events(window))
                elif not must_write:
                    break
                if must_write:
                    mirrors.run_one()
        self._note_recovery(calendar_id)
        if self._business().version != business.version:
            self._cleared_for = None  # a read may have begun just after its calendar was cleared away

    def _note_recovery(self, calendar_id: str) -> None:
        with self._database.read() as work:
            sync = work.session.get(CalendarSync, calendar_id)
        if sync and sync.unwritten_item_id:
            with self._database.write() as work:
                sync = work.session.get(CalendarSync, calendar_id, with_for_update=True)
                if sync and not mirror_queue.has_failures(work, calendar_id):
                    inbox.close_item(work, sync.unwritten_item_id)
                    sync.unwritten_item_id = None
                    work.commit()

    def _give_up_reads(self) -> None:
        """So that the next server need not wait for their leases."""
        ours = update(CalendarSync).where(col(CalendarSync.reader) == self._name)
        try:
            with self._database.write() as work:
                work.session.exec(ours.values(reader=None, lease_until=None))
                work.commit()
        except SQLAlchemyError as error:
            log.warning("Could not release the calendars' leases: %s", type(error).__name__)


def _what_is_due(work: UnitOfWork, business: Business, calendar_id: str) -> tuple[bool, bool]:
    """A read, and a mirror."""
    sync = work.session.get(CalendarSync, calendar_id)
    may_write = (
        business.outside_calendars[calendar_id][1].is_mirrored
        and sync is not None
        and not (sync.paused_until and sync.paused_until > work.now)
    )
    return is_due(sync, business, work.now), may_write and outbox.has_due(work, mirror_rows(calendar_id))
