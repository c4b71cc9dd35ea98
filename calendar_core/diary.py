"""Guarded writes. They work inside the caller's transaction and never commit."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import Delete, Function, bindparam, delete, func, or_
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, select

from calendar_core import class_rows
from calendar_core.availability import Availability, Busy
from calendar_core.classes import ClassSession
from calendar_core.rules import LONGEST_CLAIM, Period, Rules, Service
from calendar_core.slots import SEAT, Claim, Refusal, Slot, Visit, Want
from calendar_core.tables import LIVE_STATUSES, Block, Booking, Span, new_id

_WRITE_LOCK = 0x43414C  # any number that no other user of the database takes as an advisory lock
_REFERENCE_REUSED_AFTER = timedelta(days=365)
_SAFELY_ALIVE = timedelta(minutes=2)  # a hold with this long to go is not about to be expired by another writer

# Nearly every turn runs these, and building a statement takes longer than running it.
_DELETE = delete(Span).execution_options(synchronize_session="fetch")
_DELETE_EXPIRED = _DELETE.where(col(Span.expires_at) <= bindparam("now"))
_DELETE_HELD = _DELETE.where(col(Span.holder) == bindparam("holder"))
_DELETE_BOOKED = _DELETE.where(col(Span.booking_id).in_(bindparam("bookings", expanding=True)))
_SPANS = select(Span.resource, Span.start_at, Span.end_at, Span.booking_id).where(
    Span.end_at > bindparam("start"),
    Span.end_at < bindparam("latest_end"),
    Span.start_at < bindparam("end"),
    or_(col(Span.expires_at).is_(None), col(Span.expires_at) > bindparam("now")),
)
_HELD = select(Span).where(col(Span.holder) == bindparam("holder"), col(Span.expires_at) > bindparam("past"))
_OTHERS_SPANS = _SPANS.where(col(Span.holder).is_distinct_from(bindparam("holder")))
_BLOCKS = select(Block.resource, Block.start_at, Block.end_at).where(
    Block.end_at > bindparam("start"), Block.start_at < bindparam("end")
)


@dataclass(frozen=True)
class Entry:
    """One appointment of a visit, and whose it is."""

    want: Want
    name: str
    customer_id: str | None = None
    status: str = "confirmed"


class Diary:
    """`holder` names whoever is asking: their own hold never blocks them.

    Nor does that of `offer`, a holder who keeps a time for them. `read_classes` gives the classes as they are
    saved now, if `rules` may be older. For the rest, see `Availability`.
    """

    def __init__(
        self,
        session: Session,
        rules: Rules,
        now: datetime,
        holder: str | None = None,
        at_desk: bool = False,
        avoided: Collection[str] = (),
        offer: str | None = None,
        read_classes: Callable[[], Sequence[Service]] = tuple,
    ) -> None:
        self._read_classes = read_classes
        self._offer = offer
        self._at_desk = at_desk
        self.avoided = avoided
        self._session = session
        self._rules = rules
        self._now = now
        self._holder = holder
        self._locked = False

    def availability(self, moving: Collection[Booking] = ()) -> Availability:
        """What is free, counting the time of the `moving` bookings as free."""
        staying = self._rest_of_house_calls(moving)
        read_busy = partial(self._read_busy, {booking.id for booking in moving}, staying=staying)
        calendar = Availability(self._rules, self._now, read_busy, self._at_desk, self.avoided)
        for part in staying:
            calendar.note_part(part.visit_id, Slot(part.service, part.staff, part.start_at, part.shape))
        return calendar

    def sessions_in(self, period: Period) -> list[ClassSession]:
        """Those that start in it."""
        return [each for each in self._read_busy(set(), period).sessions if period.start <= each.start < period.end]

    def session(self, session_id: str) -> ClassSession | None:
        start = class_rows.start_of(self._session, self._rules, session_id)
        sessions = self.availability().sessions_on(self._rules.local_date(start)) if start else []
        return next((each for each in sessions if each.id == session_id), None)

    def fit_session(self, session: ClassSession, override: bool = False) -> Slot | Refusal:
        read_busy = partial(self._read_busy, set(), without_session=session.id)
        return Availability(self._rules, self._now, read_busy).fit_session(session, override)

    def change_session(self, session: ClassSession, override: bool = False) -> Refusal | None:
        """Make it so: at another time, with another teacher, or cancelled. The caller brings its bookings in line."""
        self.begin_write()
        if not session.is_cancelled:
            slot = self.fit_session(session, override)
            if isinstance(slot, Refusal):
                return slot
            session = replace(session, rooms=slot.rooms, by_hand=True, any_hours=override)
        try:
            with self._session.begin_nested():
                class_rows.store(self._session, session)
        except IntegrityError as error:
            return refusal_for(error)
        return None

    def begin_write(self) -> None:
        """Wait for other writers, so that what is read next stays true until the commit, and expire stale holds.

        On SQLite the caller's transaction must have started with BEGIN IMMEDIATE.
        """
        self._lock(func.pg_advisory_xact_lock(_WRITE_LOCK))

    def begin_claim(self, start: datetime) -> None:
        """In place of `begin_write`, for work that only holds or books one new visit: other days' claims run beside it.

        The lock is never raised afterwards, which could deadlock. Beyond that day, the guard alone refuses an overlap.
        """
        day = self._rules.local_date(start).toordinal()
        self._lock(func.pg_advisory_xact_lock(_WRITE_LOCK, day), func.pg_advisory_xact_lock_shared(_WRITE_LOCK))

    def _lock(self, *locks: Function[Any]) -> None:
        if self._locked:
            return
        if self._session.get_bind().dialect.name == "postgresql":
            self._session.exec(select(*locks))
            self._session.flush()
            self._session.expire_all()
        self._locked = True
        if classes := self._read_classes():  # an empty session has no spans for the guard to see
            services = {**self._rules.services, **{each.id: each for each in classes}}
            self._rules = replace(self._rules, services=services)
        self._delete_spans(_DELETE_EXPIRED, now=self._now)

    def hold(
        self, wants: Sequence[Want], start: datetime, until: datetime, moving: Collection[Booking] = ()
    ) -> Visit | Refusal:
        """Replace the holder's one hold. A move holds only what its bookings do not already cover."""
        if self._holder is None:
            raise ValueError("only a Diary with a holder can hold")
        self.begin_write()
        self.release()
        visit = self.availability(moving).fit(wants, start)
        if isinstance(visit, Refusal):
            return visit
        ids = [booking.id for booking in (*moving, *self._rest_of_house_calls(moving))]
        own = self._session.exec(select(Span).where(col(Span.booking_id).in_(ids))).all() if ids else []
        claims = (part for slot in visit for claim in slot.claims() for part in uncovered(claim, own))
        try:
            with self._session.begin_nested():
                self._take_over_offer(visit)
                for slot in visit:
                    class_rows.open_for(self._session, self._rules, slot)
                self._session.add_all(_span(claim, holder=self._holder, expires_at=until) for claim in claims)
        except IntegrityError as error:
            return refusal_for(error)
        return visit

    def renew(self, wants: Sequence[Want], start: datetime, until: datetime) -> Visit | None:
        """Prolong a hold that is just as `hold` would make it. It claims nothing new, so it takes no lock."""
        spans = self._session.exec(_HELD, params={"holder": self._holder, "past": self._now + _SAFELY_ALIVE}).all()
        if not spans or min(span.start_at for span in spans) != start:
            return None
        visit = self.availability().fit(wants, start)
        held = {Claim(span.resource, span.start_at, span.end_at) for span in spans}
        if isinstance(visit, Refusal) or held != {claim for slot in visit for claim in slot.claims()}:
            return None
        for span in spans:
            span.expires_at = until
        return visit

    def release(self) -> None:
        if self._holder is not None:
            self._delete_spans(_DELETE_HELD, holder=self._holder)

    def holders(self) -> set[str]:
        return {h for h in self._session.exec(select(Span.holder).where(col(Span.expires_at) > self._now)) if h}

    def book(
        self,
        entries: Sequence[Entry],
        start: datetime,
        *,
        source: str = "",
        override: bool = False,
        any_distance: bool = False,
    ) -> list[Booking] | Refusal:
        """Book a whole visit, or none of it."""
        if not all(entry.name.strip() for entry in entries):
            return Refusal("name_required")
        self.begin_write()
        wants = [entry.want for entry in entries]
        visit = self.availability().fit(wants, start, override=override, any_distance=any_distance)
        if isinstance(visit, Refusal):
            return visit
        visit_id = new_id() if len(visit) > 1 else None
        bookings = []
        try:
            with self._session.begin_nested():
                self.release()
                for entry, slot in zip(entries, visit, strict=True):
                    booking = self._new_booking(entry, slot, source, visit_id)
                    self._claim(booking, slot)
                    bookings.append(booking)
        except IntegrityError as error:
            return refusal_for(error)
        return bookings

    def move(
        self,
        bookings: Sequence[Booking],
        start: datetime,
        wants: Sequence[Want] = (),
        *,
        override: bool = False,
        any_distance: bool = False,
    ) -> Refusal | None:
        """Move a visit, as it is or as `wants` (one for each booking). A refusal leaves it where it was."""
        self.begin_write()
        if not all(booking.is_live for booking in bookings):
            return Refusal("not_live")
        wants = wants or [booking.want(booking.staff) for booking in bookings]
        visit = self.availability(bookings).fit(wants, start, override=override, any_distance=any_distance)
        if isinstance(visit, Refusal):
            return visit
        return self.put(bookings, visit)

    def put(self, bookings: Sequence[Booking], slots: Sequence[Slot]) -> Refusal | None:
        """Give each booking its slot, which `availability` has found since `begin_write`. All of them move, or none."""
        staying = [part for part in self._rest_of_house_calls(bookings) if part.start_at > self._now]
        try:
            with self._session.begin_nested():
                self.release()
                self.vacate(bookings)
                for part in staying:
                    self._set_travel(part, 0)
                for booking, slot in zip(bookings, slots, strict=True):
                    if slot.start != booking.start_at:
                        booking.acknowledged_at = None
                    if slot.service != booking.service:
                        booking.length_is_set = False
                    booking.sqlmodel_update(placed(slot))
                    booking.revision += 1
                    self._claim(booking, slot)
        except IntegrityError as error:
            return refusal_for(error)
        self._settle_travel(staying)
        return None

    def takes_a_sessions_time(self, slots: Sequence[Slot]) -> list[bool]:
        """For slots that were found before `begin_write`. The guard sees to all but the sessions that have no row."""
        calendar = self.availability()

        def clashes(slot: Slot) -> bool:
            if not self._rules.classes or slot.session or slot.end <= self._now:
                return False
            days = {self._rules.local_date(slot.sets_out), self._rules.local_date(slot.free_again)}
            theirs = [c for day in days for each in calendar.sessions_on(day) for c in each.claims()]
            return any(
                a.resource == b.resource and a.start < b.end and b.start < a.end for a in slot.claims() for b in theirs
            )

        return list(map(clashes, slots))

    def vacate(self, bookings: Collection[Booking]) -> None:
        """Free their time, for bookings that move together. Move each of them next, or roll back."""
        self.begin_write()
        self._delete_spans(_DELETE_BOOKED, bookings=[booking.id for booking in bookings])

    def cancel(self, booking: Booking) -> Refusal | None:
        self.begin_write()
        if not booking.is_live:
            return Refusal("not_live")
        booking.status = "cancelled"
        booking.revision += 1
        self._delete_spans(_DELETE_BOOKED, bookings=[booking.id])
        self._settle_travel(self._rest_of_house_calls([booking]))
        return None

    def _rest_of_house_calls(self, bookings: Collection[Booking]) -> Sequence[Booking]:
        """The other parts of their visits. Which of them needs the travel may change when these do."""
        visits = {each.visit_id for each in bookings if each.visit_id and (each.address or each.travel_minutes)}
        if not visits:
            return ()
        others = (col(Booking.visit_id).in_(visits), col(Booking.id).not_in([each.id for each in bookings]))
        taking_time = col(Booking.status).in_((*LIVE_STATUSES, "completed"))
        return self._session.exec(select(Booking).where(*others, taking_time).order_by(col(Booking.start_at))).all()

    def _settle_travel(self, parts: Sequence[Booking]) -> None:
        """One that now leads its visit, or stands alone, gets its travel where that time is free."""
        for part in (each for each in parts if each.start_at > self._now):
            slot = self.availability([part]).refit(part.want(part.staff), part.start_at, override=True)
            if not isinstance(slot, Refusal):
                with suppress(IntegrityError), self._session.begin_nested():
                    self._set_travel(part, slot.shape.travel_minutes)

    def _set_travel(self, part: Booking, minutes: int) -> None:
        first = (Span.booking_id == part.id, Span.resource == part.staff, Span.start_at == part.sets_out)
        if minutes != part.travel_minutes and (span := self._session.exec(select(Span).where(*first)).first()):
            part.travel_minutes = minutes
            self._session.delete(span)
            self._session.flush()
            self._session.add(_span(Claim(part.staff, part.sets_out, span.end_at), booking_id=part.id))
            self._session.flush()

    def _new_booking(self, entry: Entry, slot: Slot, source: str, visit_id: str | None) -> Booking:
        return Booking(
            reference=self._new_reference(),
            status=entry.status,
            **placed(slot),
            length_is_set=not slot.session and slot.shape != self._rules.usual_shape(slot.service, slot.staff),
            name=entry.name.strip(),
            customer_id=entry.customer_id,
            source=source,
            visit_id=visit_id,
            created_at=self._now,
        )

    def _new_reference(self) -> str:
        """Six digits that a caller can say or key in, shared with no recent or coming booking."""
        while True:
            reference = str(100_000 + secrets.randbelow(900_000))
            ends = self._session.exec(select(Booking.end_at).where(Booking.reference == reference))
            if all(end < self._now - _REFERENCE_REUSED_AFTER for end in ends):
                return reference

    def _claim(self, booking: Booking, slot: Slot) -> None:
        self._take_over_offer([slot])
        class_rows.open_for(self._session, self._rules, slot)
        self._session.add(booking)
        self._session.flush()
        self._session.add_all(_span(claim, booking_id=booking.id) for claim in slot.claims())

    def _take_over_offer(self, slots: Sequence[Slot]) -> None:
        for resource, start, end in (claim for slot in slots for claim in slot.claims()) if self._offer else ():
            overlapping = (col(Span.resource) == resource, col(Span.start_at) < end, col(Span.end_at) > start)
            self._delete_spans(_DELETE_HELD.where(*overlapping), holder=self._offer)

    def _delete_spans(self, statement: Delete, **values: Any) -> None:
        self._session.exec(statement, params=values)

    def _read_busy(
        self, moving: set[str], period: Period, without_session: str | None = None, staying: Sequence[Booking] = ()
    ) -> Busy:
        arrivals = {(part.id, part.sets_out): part.start_at for part in staying if part.start_at > self._now}
        during = {"start": period.start, "end": period.end}
        values = during | {"latest_end": period.end + LONGEST_CLAIM, "now": self._now, "holder": self._holder}
        query = _SPANS if self._holder is None else _OTHERS_SPANS
        if self._offer:
            query = query.where(col(Span.holder).is_distinct_from(self._offer))
        if without_session:
            query = query.where(col(Span.holder).is_distinct_from(class_rows.holder_of(without_session)))
        spans = self._session.exec(query, params=values).all()
        claimed: dict[str, list[Period]] = defaultdict(list)
        blocked: dict[str, list[Period]] = defaultdict(list)
        for resource, start, end, booking_id in spans:
            if booking_id not in moving:
                claimed[resource].append(Period(arrivals.get((booking_id or "", start), start), end))
        for resource, start, end in self._session.exec(_BLOCKS, params=during):
            blocked[resource].append(Period(start, end))
        if not (self._rules.classes or any(span[0].startswith(SEAT) for span in spans)):
            return Busy(claimed, blocked)
        return Busy(
            claimed, blocked, class_rows.read_sessions(self._session, self._rules, period, claimed, without_session)
        )


def placed(slot: Slot) -> dict[str, Any]:
    return {
        "service": slot.service,
        "staff": slot.staff,
        "start_at": slot.start,
        "end_at": slot.end,
        "buffer_minutes": slot.shape.buffer_minutes,
        "gap_after_minutes": slot.shape.gap_after_minutes,
        "gap_minutes": slot.shape.gap_minutes,
        "travel_minutes": slot.shape.travel_minutes,
        "session_id": slot.session,
        "seats": len(slot.seats) or 1,
    }


def _span(
    claim: Claim, booking_id: str | None = None, holder: str | None = None, expires_at: datetime | None = None
) -> Span:
    resource, start, end = claim
    return Span(
        resource=resource, start_at=start, end_at=end, booking_id=booking_id, holder=holder, expires_at=expires_at
    )


def uncovered(claim: Claim, own: Sequence[Span]) -> Iterator[Claim]:
    start = claim.start
    for span in sorted(own, key=lambda span: span.start_at):
        if span.resource == claim.resource and span.start_at < claim.end and start < span.end_at:
            if start < span.start_at:
                yield Claim(claim.resource, start, span.start_at)
            start = span.end_at
    if start < claim.end:
        yield Claim(claim.resource, start, claim.end)


def refusal_for(error: IntegrityError) -> Refusal:
    if "seat_is_in_session" in str(error.orig):
        return Refusal("full")
    if "span_no_overlap" not in str(error.orig):
        raise error
    return Refusal("taken")
