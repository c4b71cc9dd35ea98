"""Seats for a file's rows that name a class."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from calendar_core.classes import ClassSession, session_id_of
from calendar_core.diary import Diary
from calendar_core.slots import Slot
from receptionist.business import Business
from receptionist.data_transfer.moments import RowError
from receptionist.data_transfer.pacing import paced
from receptionist.store.database import Database
from receptionist.tools.importing import ImportBooking


class Seating:
    """A copy of the sessions on the file's days. History may follow an older timetable, and so brings its own."""

    def __init__(self, database: Database, business: Business, entries: Sequence[ImportBooking]) -> None:
        self._business, self._rules, self._now = business, business.rules, database.clock()
        self.sessions: dict[tuple[str, datetime], ClassSession] = {}
        days = {self._rules.local_date(entry.start) for entry in entries} if self._rules.classes else set()
        for day in paced(sorted(days)):
            with database.read() as work:
                found = Diary(work.session, self._rules, work.now).availability().sessions_on(day)
            kept = (each for each in found if not each.is_cancelled and (each.is_stored or each.start > self._now))
            self.sessions |= {(each.service, each.start): each for each in kept}

    def seat(self, entry: ImportBooking) -> tuple[Slot, ClassSession | None]:
        """Its seats, and the session if that is a new one, whose teacher's time is still to be claimed."""
        start = entry.start.astimezone(UTC)
        known = self.sessions.get((entry.service, start))
        session = known or self._bygone(entry, start)
        if not entry.takes_time:
            return replace(session, taken=frozenset(), seats=entry.seats).slot(entry.seats) or _too_many(session), None
        if known is None and start > self._now:
            raise RowError("The class has no session then. Add it to the timetable in Settings.")
        if entry.staff not in (None, session.staff):
            raise RowError(f"That session is taught by {self._business.staff_name(session.staff)}.")
        slot = session.slot(entry.seats) or _too_many(session)
        self.sessions[entry.service, start] = replace(session, taken=session.taken.union(slot.seats))
        return slot, None if known else session

    def forget(self, session: ClassSession) -> None:
        del self.sessions[session.service, session.start]

    def _bygone(self, entry: ImportBooking, start: datetime) -> ClassSession:
        service, wall = self._rules.services[entry.service], start.astimezone(self._rules.zone)
        minute = wall.hour * 60 + wall.minute
        usual = min(service.timetable, key=lambda each: (each.weekday, each.minute) != (wall.weekday(), minute))
        shape = replace(service.shape, minutes=entry.minutes or service.shape.minutes, buffer_minutes=0)
        name = session_id_of(service.id, wall.date(), minute)
        return ClassSession(name, service.id, entry.staff or usual.staff, start, shape, service.seats)


def _too_many(session: ClassSession) -> Slot:
    raise RowError(f"That session has only {session.seats} seats. Give the class more in Settings.")
