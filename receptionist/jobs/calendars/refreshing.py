"""One read of one calendar, under a lease in the database, and all that follows from it."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, insert
from sqlmodel import col, select

from calendar_core.rules import Period
from calendar_core.tables import Block, Booking, new_id
from receptionist.business import Business
from receptionist.data_transfer.pacing import paced
from receptionist.events import BlocksChanged
from receptionist.jobs.calendars import inbox_items, mirror_queue
from receptionist.jobs.calendars.busy_times import batches, busy_events, collisions, window_of
from receptionist.jobs.calendars.mirroring import wait_for
from receptionist.outside_calendars.connecting import connect
from receptionist.outside_calendars.interface import CalendarError, Doubt, OutsideEvent, Source
from receptionist.settings import Settings
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outside_calendars import CalendarState, CalendarSync, Collision, state_of, stored_grants
from receptionist.tools import inbox, requests
from receptionist.tools.outside_calendars import queue_mirror

log = logging.getLogger(__name__)

_STALE_AFTER = timedelta(minutes=15)  # or three refreshes, if that is longer
_ROWS_KEPT_FOR = timedelta(days=1)
_REQUESTS_IN_A_LEASE = 10
_ITEMS_AT_ONCE = 20
_MOST_DOUBTS = 50
_REST_SECONDS = 0.005  # between transactions, so that a caller's turn gets the write lock


class _LeaseLostError(Exception):
    """A newer read has begun, or the calendar was removed."""


def lease_length(settings: Settings) -> timedelta:
    return timedelta(
        seconds=max(settings.outbox_lease_seconds, settings.calendar_timeout_seconds * _REQUESTS_IN_A_LEASE)
    )


def is_due(sync: CalendarSync | None, business: Business, now: datetime) -> bool:
    if sync is None:
        return True
    if sync.lease_until and sync.lease_until > now:
        return False
    return sync.due_at is None or sync.due_at <= now or sync.business_version != business.version


def refresh_now(database: Database, business: Business, settings: Settings, calendar_id: str) -> CalendarState:
    """Takes over from any read that is under way. A failure is in the state, and is not raised."""
    calendar = business.outside_calendars[calendar_id][1]

    def read(window: Period) -> list[OutsideEvent]:
        source: Source = connect(calendar, settings, business.zone, stored_grants(database).get(calendar_id))
        with closing(source):
            return source.events(window)

    Refresh(database, business, settings, calendar_id, new_id()).run(read, even_if_not_due=True)
    with database.read() as work:
        return state_of(work, business, calendar_id)


def forget_collision(work: UnitOfWork, collision: Collision) -> None:
    """Two calendars may show the same event, and then share its item."""
    work.session.delete(collision)
    others = select(Collision).where(Collision.booking_id == collision.booking_id, Collision.times == collision.times)
    if work.session.exec(others).first() is None:
        inbox.close_item(work, collision.item_id)


@dataclass(frozen=True)
class Refresh:
    database: Database
    business: Business
    settings: Settings
    calendar_id: str
    reader: str

    def run(self, read: Callable[[Period], list[OutsideEvent]], even_if_not_due: bool = False) -> None:
        if not self._take_lease(even_if_not_due):
            return
        try:
            self._try(read)
        except _LeaseLostError:
            log.info("A refresh of calendar %s gave way", self.calendar_id)

    @property
    def _staff_id(self) -> str:
        return self.business.outside_calendars[self.calendar_id][0].id

    @property
    def _interval(self) -> timedelta:
        return timedelta(seconds=self.settings.calendar_refresh_seconds)

    def _try(self, read: Callable[[Period], list[OutsideEvent]]) -> None:
        window = window_of(self.business, self.database.clock())
        try:
            events = read(window)
        except CalendarError as error:
            return self._note_failure(error)
        except Exception as error:  # its message might hold a secret address
            return self._note_failure(CalendarError(f"Internal error ({type(error).__name__})."))
        with self.database.read() as work:
            sync = work.session.get(CalendarSync, self.calendar_id)
            wrong = set(sync.wrong_guesses if sync else ())
            events = [event for event in events if not (event.doubt and event.doubt.text in wrong)]
            busy = busy_events(work, self.business.rules, events, window)
        self._store_blocks(busy, window)
        self._store_collisions([event for event in busy if not event.doubt])
        if self.calendar_id in mirror_queue.mirrored_staff(self.business):
            self._queue_mirrors(events, window)
        self._note_success(list(dict.fromkeys(event.doubt for event in events if event.doubt)))

    def _take_lease(self, even_if_not_due: bool) -> bool:
        with self.database.write() as work:
            work.lock(f"calendar:{self.calendar_id}")
            sync = work.session.get(CalendarSync, self.calendar_id)
            if not (even_if_not_due or is_due(sync, self.business, work.now)):
                return False
            sync = sync or CalendarSync(id=self.calendar_id, staff=self._staff_id)
            sync.reader, sync.lease_until = self.reader, work.now + lease_length(self.settings)
            work.session.add(sync)
            work.commit()
        return True

    @contextmanager
    def _writing(self) -> Iterator[tuple[UnitOfWork, CalendarSync]]:
        with self.database.write() as work:
            work.lock(f"calendar:{self.calendar_id}")
            sync = work.session.get(CalendarSync, self.calendar_id)
            if sync is None or sync.reader != self.reader:
                raise _LeaseLostError
            yield work, sync
            work.commit()
        time.sleep(_REST_SECONDS)

    def _store_blocks(self, busy: Sequence[OutsideEvent], window: Period) -> None:
        """New times go in before old ones go out, so that no busy time is free for a moment."""
        wanted = {(max(event.start, window.start), min(event.end, window.end)) for event in paced(busy)}
        with self.database.read() as work:
            query = select(Block.id, Block.start_at, Block.end_at).where(Block.source == self.calendar_id)
            rows = work.session.exec(query).all()
        stored = {(start, end): block_id for block_id, start, end in paced(rows)}
        common = {"resource": self._staff_id, "source": self.calendar_id, "title": ""}
        added = [
            common | {"id": new_id(), "start_at": start, "end_at": end}
            for start, end in paced(sorted(wanted - stored.keys()))
        ]
        gone = [block_id for times, block_id in stored.items() if times not in wanted]
        for batch in batches(added):
            with self._writing() as (work, _):
                work.session.connection().execute(insert(Block), batch)
        for ids in batches(gone):
            with self._writing() as (work, _):
                work.session.exec(delete(Block).where(col(Block.id).in_(ids)))
        if added or gone:
            with self._writing() as (work, _):
                work.record(BlocksChanged(), "system")

    def _store_collisions(self, busy: Sequence[OutsideEvent]) -> None:
        with self.database.read() as work:
            found = collisions(work, self._staff_id, busy)
            told = select(Collision.booking_id, Collision.times).where(Collision.calendar_id == self.calendar_id)
            known = {(booking_id, times) for booking_id, times in work.session.exec(told)}
        for keys in batches(list(found.keys() ^ known), _ITEMS_AT_ONCE):
            with self._writing() as (work, _):
                work.lock("collisions")
                for booking_id, times in keys:
                    if event := found.get((booking_id, times)):
                        self._add_collision(work, booking_id, times, event)
                    else:
                        forget_collision(work, work.session.get_one(Collision, (self.calendar_id, booking_id, times)))

    def _add_collision(self, work: UnitOfWork, booking_id: str, times: str, event: Period) -> None:
        same = select(Collision.item_id).where(Collision.booking_id == booking_id, Collision.times == times)
        item_id = work.session.exec(same).first() or inbox_items.of_collision(
            work, self.business, self.calendar_id, work.session.get_one(Booking, booking_id), event
        )
        work.session.add(Collision(calendar_id=self.calendar_id, booking_id=booking_id, times=times, item_id=item_id))

    def _queue_mirrors(self, events: Sequence[OutsideEvent], window: Period) -> None:
        with self.database.read() as work:
            behind = mirror_queue.behind(work, self.business, self.calendar_id, events, window)
        for ids in batches(behind, _ITEMS_AT_ONCE):
            with self._writing() as (work, _):
                for booking_id in ids:
                    queue_mirror(work, self.calendar_id, booking_id)

    def _note_doubts(self, work: UnitOfWork, sync: CalendarSync, doubts: list[Doubt]) -> None:
        """One item for the calendar, which comes back only for a new doubt."""
        known = {*sync.doubts, *sync.guesses, *sync.wrong_guesses}
        sync.doubts = [doubt.text for doubt in doubts if not doubt.is_guess][:_MOST_DOUBTS]
        sync.guesses = [doubt.text for doubt in doubts if doubt.is_guess]
        new = [text for text in sync.guesses + sync.doubts if text not in known]
        if new or not doubts:
            inbox.close_item(work, sync.doubt_item_id)
            sync.doubt_item_id = inbox_items.of_doubts(work, self.business, sync.id, new) if new else None

    def _note_success(self, doubts: list[Doubt]) -> None:
        with self._writing() as (work, sync):
            self._note_doubts(work, sync, doubts)
            if sync.last_error:
                mirror_queue.end_back_off(work, sync.id)
            mirror_queue.revive(work, sync.id)
            mirror_queue.delete_rows(work, sync.id, done_before=work.now - _ROWS_KEPT_FOR)
            inbox.close_item(work, sync.stale_item_id)
            sync.read_at, sync.stale_at = work.now, work.now + max(_STALE_AFTER, 3 * self._interval)
            sync.last_error, sync.stale_item_id = None, None
            self._release(work, sync, self._interval)
            requests.look_again(work)

    def _note_failure(self, error: CalendarError) -> None:
        # What follows a colon is the server's, such as the names of an account's calendars.
        log.warning("Calendar %s could not be read: %s", self.calendar_id, str(error).partition(": ")[0])
        with self._writing() as (work, sync):
            sync.last_error = str(error)
            if not sync.stale_item_id and (sync.stale_at is None or sync.stale_at <= work.now):
                sync.stale_item_id = inbox_items.of_staleness(work, self.business, sync.id, sync.read_at, str(error))
            self._release(work, sync, max(self._interval, wait_for(error)) if error.wait_seconds else self._interval)

    def _release(self, work: UnitOfWork, sync: CalendarSync, wait: timedelta) -> None:
        sync.reader, sync.lease_until, sync.business_version = None, None, self.business.version
        sync.tried_at, sync.due_at = work.now, work.now + wait
