"""Bringing one mirror to the state that its booking or session has now: find, write, and read back."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.jobs.calendars import inbox_items
from receptionist.jobs.calendars.mirror_versions import fingerprint, mirror_id_of, subject_of, times_key, wanted_mirror
from receptionist.jobs.worker import Outcome
from receptionist.outside_calendars.interface import CalendarError, Mirror, StoredMirror, Target
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.outside_calendars import CalendarSync, MirrorRecord
from receptionist.tools import inbox

_REMEMBERED = 20
_LONGEST_WAIT_SECONDS = 3600


@dataclass(frozen=True)
class MirrorHandler:
    """Runs one calendar's outbox rows."""

    database: Database
    business: Business
    calendar_id: str
    target: Callable[[], Target]

    def __call__(self, row: OutboxRow) -> Outcome:
        try:
            return self._converge(row.payload["booking_id"])
        except CalendarError as error:
            if error.wait_seconds is None:
                return Outcome("dead" if error.lasting else "pending", str(error))
            with self.database.write() as work:
                until = work.now + wait_for(error)
                if sync := work.session.get(CalendarSync, self.calendar_id):
                    sync.paused_until = until
                work.commit()
            return Outcome("pending", until=until)

    def tell_of_failure(self, work: UnitOfWork, row: OutboxRow) -> None:
        """One item for the calendar, however many of its rows die."""
        sync = work.session.get(CalendarSync, self.calendar_id, with_for_update=True)
        if sync and not sync.unwritten_item_id:
            sync.unwritten_item_id = inbox_items.of_unwritten_mirrors(
                work, self.business, sync.id, row.last_error or ""
            )

    def _converge(self, subject_id: str) -> Outcome:
        with self.database.read() as work:
            subject, record = subject_of(work, self.business, subject_id), self._record(work, subject_id)
            wanted = wanted_mirror(self.business, self.calendar_id, subject)
            is_over = wanted is not None and wanted.end <= work.now
        stored = self._find(record.mirror_id, [*record.ours, fingerprint(wanted)])
        found = stored.mirror if stored else None
        if fingerprint(found) == fingerprint(wanted) or (found is None and is_over):
            return Outcome("done", then=partial(self._settle, subject_id, found, wanted))
        if fingerprint(found) not in record.ours:
            return Outcome("done", "Changed outside", then=partial(self._dispute, subject_id, found, wanted))
        self._note_intent(subject_id, found, wanted)
        self._write(stored, wanted)
        stored = self._find(record.mirror_id, [fingerprint(wanted), fingerprint(found)])
        if fingerprint(stored.mirror if stored else None) != fingerprint(wanted):
            raise CalendarError("The calendar accepted a change, but does not show it.")
        return Outcome("done", then=partial(self._settle, subject_id, wanted, wanted))

    def _find(self, mirror_id: str, ours: list[str]) -> StoredMirror | None:
        """A location that somebody has added where we gave none is theirs, as a note is, and counts as no edit."""
        stored = self.target().find(mirror_id)
        if stored is None or fingerprint(stored.mirror) in ours:
            return stored
        bare = stored.without_location()
        return bare if fingerprint(bare.mirror) in ours else stored

    def _write(self, stored: StoredMirror | None, wanted: Mirror | None) -> None:
        if stored and wanted:
            self.target().update(stored, wanted)
        elif stored:
            self.target().delete(stored)
        elif wanted:
            self.target().create(wanted)

    def _note_intent(self, subject_id: str, found: Mirror | None, wanted: Mirror | None) -> None:
        """Committed before the write, whose reply may be lost."""
        with self.database.write() as work:
            record = self._keep(work, subject_id, found)
            _agree(work, record, found)
            record.ours = _ending_with(record.ours, fingerprint(wanted))
            _remember_times(record, wanted)
            work.commit()

    def _settle(self, subject_id: str, found: Mirror | None, wanted: Mirror | None, work: UnitOfWork) -> None:
        record = self._keep(work, subject_id, found)
        _agree(work, record, found)
        _remember_times(record, found)
        record.settled = fingerprint(wanted)

    def _dispute(self, subject_id: str, found: Mirror | None, wanted: Mirror | None, work: UnitOfWork) -> None:
        """Staff hear again only when one side changes."""
        record = self._keep(work, subject_id, found)
        sides = (fingerprint(found), fingerprint(wanted))
        if sides[0] in record.ours or sides == (record.disputed, record.settled):
            return  # if it is ours now, staff have just chosen to restore it
        inbox.close_item(work, record.item_id)
        booking = work.session.get(Booking, subject_id)
        record.disputed, record.settled = sides
        record.item_id = inbox_items.of_dispute(work, self.business, self.calendar_id, booking, found, wanted)

    def _record(self, work: UnitOfWork, subject_id: str, lock: bool = False) -> MirrorRecord:
        if record := work.session.get(MirrorRecord, (self.calendar_id, subject_id), with_for_update=lock or None):
            return record
        mirror_id = mirror_id_of(subject_id, self.business.outside_calendars[self.calendar_id][0].id)
        return MirrorRecord(calendar_id=self.calendar_id, booking_id=subject_id, mirror_id=mirror_id)

    def _keep(self, work: UnitOfWork, subject_id: str, found: Mirror | None) -> MirrorRecord:
        record = self._record(work, subject_id, lock=True)
        record.found_start, record.found_end = (found.start, found.end) if found else (None, None)
        work.session.add(record)
        return record


def wait_for(error: CalendarError) -> timedelta:
    return timedelta(seconds=min(max(error.wait_seconds or 0, 1), _LONGEST_WAIT_SECONDS))


def _agree(work: UnitOfWork, record: MirrorRecord, found: Mirror | None) -> None:
    """Versions from before the one that is there could only come back by somebody's edit."""
    version = fingerprint(found)
    record.ours = record.ours[record.ours.index(version) :] if version in record.ours else [version]
    inbox.close_item(work, record.item_id)
    record.disputed, record.item_id = None, None


def _remember_times(record: MirrorRecord, mirror: Mirror | None) -> None:
    if mirror:
        record.times = _ending_with(record.times, times_key(mirror.start, mirror.end))[-_REMEMBERED:]


def _ending_with(values: list[str], last: str) -> list[str]:
    return [*(value for value in values if value != last), last]
