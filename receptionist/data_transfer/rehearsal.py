"""A copy of the calendar, to which a file's own rows are added one by one."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from sqlalchemy import select
from sqlmodel import col

from calendar_core.availability import Availability, Busy
from calendar_core.classes import ClassSession, session_id_of
from calendar_core.diary import Diary
from calendar_core.rules import LONGEST_CLAIM, Period, Shape
from calendar_core.slots import Claim, Refusal, Slot, Want
from calendar_core.tables import Block, Span
from receptionist.business import Business
from receptionist.data_transfer.moments import RowError
from receptionist.data_transfer.on_file import rows_of
from receptionist.data_transfer.pacing import paced
from receptionist.store.database import Database
from receptionist.tools.context import Refused
from receptionist.tools.importing import ImportBooking

_LONG_AGO = datetime(1960, 1, 1, tzinfo=UTC)  # seen from here, no appointment is past or too soon
_MINUTE = timedelta(minutes=1)


class Rehearsal:
    def __init__(self, database: Database, business: Business, entries: Sequence[ImportBooking]) -> None:
        self._business, self._rules, self._now = business, business.rules, database.clock()
        # `Availability` keeps what it has read of a day, so these are handed to it as they are, and grow in place.
        self._claimed: dict[date, dict[str, list[Period]]] = defaultdict(lambda: defaultdict(list))
        self._blocked: dict[str, list[Period]] = defaultdict(list)
        self._availability = Availability(self._rules, _LONG_AGO, self._busy, at_desk=True)
        self._starts: dict[str | None, list[datetime]] = defaultdict(list)
        for entry in sorted(entries, key=lambda entry: entry.start):
            if entry.takes_time:
                self._starts[entry.staff].append(entry.start)
        first, last = min(e.start for e in entries), max(e.start for e in entries) + LONGEST_CLAIM
        spans = select(col(Span.resource), col(Span.start_at), col(Span.end_at)).where(
            col(Span.end_at) > first, col(Span.start_at) < last, col(Span.booking_id).is_not(None)
        )
        blocks = select(col(Block.resource), col(Block.start_at), col(Block.end_at))
        for span in paced(rows_of(database, spans)):
            self._claim(Claim(*span))
        self._seating = Seating(database, business, entries)
        for claim in (claim for session in self._seating.sessions.values() for claim in session.claims()):
            self._claim(claim)
        for resource, start, end in rows_of(database, blocks.where(col(Block.end_at) > max(first, self._now))):
            self._blocked[resource].append(Period(start, end))

    def place(self, entry: ImportBooking) -> tuple[Slot, str]:
        """Its slot, and what is unusual about it. It was promised, so only another booking stands in its way."""
        if self._rules.services[entry.service].seats:
            return self._seat(entry), ""
        if entry.seats > 1:
            raise RowError("Only a class has seats. Give the service its seats and sessions in Settings.")
        if not entry.takes_time:
            staff = entry.staff or self._business.staff_for(entry.service)[0].id
            return Slot(entry.service, staff, entry.start.astimezone(UTC), self._shape(entry, staff)), ""
        people = [entry.staff] if entry.staff else [member.id for member in self._business.staff_for(entry.service)]
        wants = [Want(entry.service, (staff,), self._shape(entry, staff)) for staff in people]
        found: Slot | Refusal = Refusal("taken")
        remark = ""
        if entry.start > self._now or not entry.staff:  # nobody needs to hear that history was outside today's hours
            found = self._first_fit(wants, entry.start, override=False)
            remark = Refused(found.reason).message if isinstance(found, Refusal) and found.reason != "taken" else ""
        if isinstance(found, Refusal):
            found = self._first_fit(wants, entry.start, override=True)
        if isinstance(found, Refusal):  # the other book may have left no time for travel or cleaning up
            bare = [
                replace(want, shape=replace(want.shape, buffer_minutes=0, travel_minutes=0))
                for want in wants
                if want.shape
            ]
            found = self._first_fit(bare, entry.start, override=True)
        if isinstance(found, Refusal):
            raise RowError(_WHY.get(found.reason) or Refused(found.reason).message)
        for claim in found.claims():
            self._claim(claim)
        return found, remark or self._gap_in(entry) if entry.start > self._now else ""

    def _gap_in(self, entry: ImportBooking) -> str:
        service = self._business.service(entry.service)
        if service and service.variants and not entry.minutes:
            return f"It names no size or kind and has no length, so it is given {service.minutes} minutes."
        return (
            "It is at the customer's address, but has none."
            if service and service.at_customer and not entry.address
            else ""
        )

    def _seat(self, entry: ImportBooking) -> Slot:
        slot, new = self._seating.seat(entry)
        if new:
            theirs = self._claimed[self._rules.local_date(new.start)][new.staff]
            if any(each.start < new.end and new.start < each.end for each in theirs):
                self._seating.forget(new)
                raise RowError(_WHY["taken"])
            for claim in new.claims():
                self._claim(claim)
        return slot

    def _first_fit(self, wants: list[Want], start: datetime, override: bool) -> Slot | Refusal:
        refusal = Refusal("taken")
        for want in wants:
            visit = self._availability.fit([want], start, override=override, any_distance=True)
            if not isinstance(visit, Refusal):
                return visit[0]
            refusal = visit
        return refusal

    def _shape(self, entry: ImportBooking, staff: str) -> Shape:
        """Time for cleaning up gives way to the file's next appointment."""
        shape = self._rules.usual_shape(entry.service, staff) or self._rules.services[entry.service].shape
        if entry.minutes and entry.minutes != shape.minutes:
            shape = shape.lasting(entry.minutes)
        if shape.buffer_minutes:
            starts, end = self._starts[entry.staff], entry.start + shape.minutes * _MINUTE
            if (later := bisect_right(starts, end - _MINUTE)) < len(starts) and entry.staff:
                return replace(shape, buffer_minutes=min(shape.buffer_minutes, (starts[later] - end) // _MINUTE))
        return shape

    def _claim(self, claim: Claim) -> None:
        """Also under the day before, for an appointment that runs past midnight."""
        first, last = self._rules.local_date(claim.start - LONGEST_CLAIM), self._rules.local_date(claim.end)
        for days in range((last - first).days + 1):
            self._claimed[first + timedelta(days=days)][claim.resource].append(Period(claim.start, claim.end))

    def _busy(self, period: Period) -> Busy:
        return Busy(self._claimed[self._rules.local_date(period.start)], self._blocked)


_WHY = {
    "taken": "That time is taken, by a booking on the calendar or by another row.",
    "not_offered": "That staff member does not do this service. Give it to them in Settings.",
}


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
