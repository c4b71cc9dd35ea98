"""Finding free times. Offering and booking both go through `fit`, so they cannot disagree."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from itertools import islice, product

from calendar_core.classes import ClassSession
from calendar_core.constraints import ANY_DAY, ANY_TIME, Days, Times
from calendar_core.rules import LONGEST_CLAIM, Period, Rules, Service, Shape, Staff
from calendar_core.slots import Claim, Reason, Refusal, Slot, Visit, Want, seat_resource


@dataclass(frozen=True)
class Busy:
    """By resource: what bookings and holds claim, and what is blocked for other reasons."""

    claimed: Mapping[str, Sequence[Period]]
    blocked: Mapping[str, Sequence[Period]]
    sessions: Sequence[ClassSession] = ()


# When staff members refuse for different reasons, the last of these came closest to a booking.
_CLOSENESS: tuple[Reason, ...] = (
    *("no_session", "closed", "outside_hours", "staff_off"),
    *("off_grid", "blocked", "taken", "full"),
)
_JUST_BEGUN = timedelta(minutes=15)  # staff enter a walk-in once the customer is in the chair


class Availability:
    """A view of the calendar at one moment. It reads each day once, so make a new one after a write.

    `at_desk` is for staff who book by hand, whom the callers' notice, horizon and grid do not bind.
    `avoided` staff are given a time only when no colleague can take it.
    """

    def __init__(
        self,
        rules: Rules,
        now: datetime,
        read_busy: Callable[[Period], Busy],
        at_desk: bool = False,
        avoided: Collection[str] = (),
    ) -> None:
        self._at_desk = at_desk
        self._avoided = avoided
        self._reserved: dict[str, list[Period]] = {}
        self._leaves: dict[tuple[str | None, str], list[datetime]] = {}
        self._rules = rules
        self._now = now
        self._read_busy = read_busy
        self._busy: dict[tuple[date, bool], Busy] = {}
        self._shifts: dict[tuple[str, date], list[Period]] = {}

    def fit(
        self, wants: Sequence[Want], start: datetime, *, override: bool = False, any_distance: bool = False
    ) -> Visit | Refusal:
        """The visit that starts at `start`.

        `override` waives hours, notice, the grid and blocked time, but never another booking or hold.
        `any_distance` waives only the horizon, for the later dates of a series.
        """
        start = start.astimezone(UTC)
        if refusal := self.check_wants(wants):
            return refusal
        if not override and (refusal := self._check_distance(wants, start, any_distance)):
            return refusal
        return self._fit_from(wants, start, override, previous=None)

    def refit(self, want: Want, start: datetime, *, override: bool = False) -> Slot | Refusal:
        """For a booking that keeps its start, and so may have begun."""
        visit = self.check_wants([want]) or self._fit_from([want], start, override, previous=None)
        return visit if isinstance(visit, Refusal) else visit[0]

    def reserve(self, claims: Iterable[Claim]) -> None:
        """Count these as taken in this view only, so that several proposals can all come true."""
        for resource, start, end in claims:
            self._reserved.setdefault(resource, []).append(Period(start, end))

    def note_part(self, visit: str | None, slot: Slot) -> None:
        """A part of that visit is to be there, so one that follows it with the same person needs no travel."""
        self._leaves.setdefault((visit, slot.staff), []).append(slot.free_again)

    def on_day(self, wants: Sequence[Want], day: date, times: Times = ANY_TIME) -> Iterator[Visit]:
        """One visit for each free start time of the day, earliest first."""
        if self.check_wants(wants):
            return
        if self._is_a_class(wants[0]):
            starts = {session.start for session in self._sessions_for(wants[0], day)}
        else:
            starts = {start for staff in self._able_staff(wants[0]) for start in self._openings(wants[0], staff, day)}
        for start in sorted(start for start in starts if start >= self._now):
            wall = start.astimezone(self._rules.zone)
            if wall.date() == day and wall.time() in times and not isinstance(visit := self.fit(wants, start), Refusal):
                yield visit

    def sessions_on(self, day: date) -> list[ClassSession]:
        """Of every class, by start, the cancelled and the full among them."""
        return [each for each in self._busy_on(day).sessions if self._rules.local_date(each.start) == day]

    def obstacle_to(self, session: ClassSession, override: bool = False) -> Refusal | None:
        """Why it cannot be held as things stand, and so sells no seats."""
        teacher, day = self._rules.staff.get(session.staff), self._rules.local_date(session.start)
        if session.is_cancelled or teacher is None:
            return Refusal("no_session")
        busy, claims = self._busy_on(day, overnight=self._rules.local_date(session.end) != day), session.claims()
        for claim in () if session.is_stored else claims:
            others = list(busy.claimed[claim.resource])
            others.remove(Period(claim.start, claim.end))
            if _overlaps([claim], {claim.resource: others}):
                return Refusal("taken", claim.resource)
        if override:
            return None
        if session.any_hours:
            reason: Reason | None = "staff_off" if any(day in away for away in teacher.time_off) else None
        else:
            reason = self._check_hours(Slot(session.service, teacher.id, session.start, session.shape), teacher, False)
        if reason:
            return Refusal(reason, teacher.id)
        return next((Refusal("blocked", each.resource) for each in claims if _overlaps([each], busy.blocked)), None)

    def fit_session(self, session: ClassSession, override: bool = False) -> Slot | Refusal:
        """A place for the session itself, with its rooms. This view must leave that session out."""
        want = Want(session.service, (session.staff,), session.shape)
        teacher = self._rules.staff.get(session.staff)
        if teacher is None or not self._able_staff(want):
            return Refusal("not_offered", session.staff) if teacher else Refusal("unknown_staff")
        return self._place(want, teacher, session.start, override, on_grid=False)

    def bookable_days(self, wants: Sequence[Want], days: Days = ANY_DAY) -> Iterator[date]:
        """The wanted days from today to the horizon, whether or not they have room."""
        if self.check_wants(wants):
            return
        day = self._rules.local_date(self._now)
        last = min(self._rules.last_day_for(self._service(want), self._now) for want in wants)
        while day <= last:
            if day in days:
                yield day
            day += timedelta(days=1)

    def earliest(
        self, wants: Sequence[Want], days: Days = ANY_DAY, times: Times = ANY_TIME, limit: int = 3
    ) -> list[Visit]:
        visits = (visit for day in self.bookable_days(wants, days) for visit in self.on_day(wants, day, times))
        return list(islice(visits, limit))

    def nearest(
        self, wants: Sequence[Want], target: datetime, days: Days = ANY_DAY, times: Times = ANY_TIME, limit: int = 3
    ) -> list[Visit]:
        """Nearest day first (the later of two equally near), and within a day the nearest time of day."""
        wall = target.astimezone(self._rules.zone)
        found: list[Visit] = []
        for day in sorted(self.bookable_days(wants, days), key=lambda day: (abs(day - wall.date()), day < wall.date())):
            same_time = self._rules.at(day, wall.time())
            found += sorted(self.on_day(wants, day, times), key=lambda visit: abs(visit[0].start - same_time))
            if len(found) >= limit:
                break
        return found[:limit]

    def check_wants(self, wants: Sequence[Want]) -> Refusal | None:
        for want in wants:
            if want.service not in self._rules.services and want.shape is None:
                return Refusal("unknown_service")
            if not want.any_teacher and any(staff not in self._rules.staff for staff in want.staff):
                return Refusal("unknown_staff")
            if (want.seats or 1) > 1 and not self._is_a_class(want):
                return Refusal("not_a_class")
            if not self._able_staff(want):
                return Refusal("not_offered", want.staff[0] if len(want.staff) == 1 else None)
        return None

    def why_empty(self, wants: Sequence[Want], day: date) -> Reason:
        """The reason to give for a day on which `on_day` finds nothing."""
        if refusal := self.check_wants(wants):
            return refusal.reason
        if day < self._rules.local_date(self._now):
            return "past"
        if not self._at_desk and day not in self.bookable_days(wants, Days.on(day)):
            return "too_far"
        if self._is_a_class(wants[0]):
            fits = (self.fit(wants, session.start) for session in self._sessions_for(wants[0], day))
            reasons = {fit.reason for fit in fits if isinstance(fit, Refusal)}
            telling: tuple[Reason, ...] = ("full", "too_soon", "past")
            otherwise: Reason = "closed" if self._rules.is_closure(day) else "no_session"
            return next((reason for reason in telling if reason in reasons), otherwise)
        shifts = [shift for staff in self._able_staff(wants[0]) for shift in self._working(staff, day)]
        if not shifts:
            return "staff_off" if self._rules.open_shifts(day) else "closed"
        if self._at_desk:
            return "past" if all(shift.end <= self._now for shift in shifts) else "taken"
        soonest = self._now + max(self._rules.notice_for(self._service(want)) for want in wants)
        return "too_soon" if all(shift.end <= soonest for shift in shifts) else "taken"

    def _openings(self, want: Want, staff: Staff, day: date) -> Iterator[datetime]:
        """Grid times that leave the person free for the first stretch of work: a cheap sieve ahead of `fit`."""
        shifts = self._working(staff, day)
        if not shifts:
            return
        shape, busy = self.shape_for(want, staff.id), self._busy_on(day)
        needed = timedelta(minutes=shape.gap_after_minutes if shape.gap_minutes else shape.minutes)
        step = timedelta(minutes=self._rules.slot_minutes)
        taken = sorted([*busy.claimed.get(staff.id, ()), *busy.blocked.get(staff.id, ())])
        for shift in shifts:
            start = shift.start
            for busy_from, busy_until in [*taken, Period(shift.end, shift.end)]:
                while start + needed <= min(busy_from, shift.end):
                    yield start
                    start += step
                if start < busy_until:
                    start -= (start - busy_until) // step * step  # the next grid time at or after it

    def shape_for(self, want: Want, staff: str) -> Shape:
        if want.shape and want.shape_with in (None, staff):
            return want.shape
        theirs = self._rules.usual_shape(want.service, staff)
        if want.shape is None:
            return theirs or self._service(want).shape
        is_the_same = theirs == self._rules.usual_shape(want.service, want.shape_with or "")
        return want.shape if theirs is None or is_the_same else want.shape.lasting(theirs.minutes)

    def without_travel(self, want: Want, staff: str) -> Want:
        """For someone who is at the address already."""
        shape = self.shape_for(want, staff)
        return replace(want, shape=replace(shape, travel_minutes=0), shape_with=None) if shape.travel_minutes else want

    def _with_its_travel(self, want: Want, staff: str, start: datetime, previous: Slot | None) -> Want:
        if previous and previous.staff == staff:
            return self.without_travel(want, staff)
        if want.visit is None:
            return want
        shape = self.shape_for(want, staff)
        minutes = shape.travel_minutes or self._service(want).shape.travel_minutes
        sets_out = start - timedelta(minutes=minutes)
        if any(sets_out < leaves <= start for leaves in self._leaves.get((want.visit, staff), ())):
            return self.without_travel(want, staff)
        if minutes == shape.travel_minutes:
            return want
        return replace(want, shape=replace(shape, travel_minutes=minutes), shape_with=None)

    def _check_distance(self, wants: Sequence[Want], start: datetime, any_distance: bool) -> Refusal | None:
        if self._at_desk:
            return Refusal("past") if start < self._now - _JUST_BEGUN else None
        if start < self._now:
            return Refusal("past")
        for service in map(self._service, wants):
            if start < self._now + self._rules.notice_for(service):
                return Refusal("too_soon")
            if not any_distance and self._rules.local_date(start) > self._rules.last_day_for(service, self._now):
                return Refusal("too_far")
        return None

    def _fit_from(
        self, wants: Sequence[Want], start: datetime, override: bool, previous: Slot | None
    ) -> Visit | Refusal:
        want, rest = wants[0], wants[1:]
        refusals: list[Refusal] = []
        dead_ends: set[datetime] = set()
        # One person for the whole visit, where they can do it.
        able = sorted(self._able_staff(want), key=lambda staff: previous is None or staff.id != previous.staff)
        for staff in sorted(able, key=lambda staff: staff.id in self._avoided):
            theirs = self._with_its_travel(want, staff.id, start, previous)
            if self._is_a_class(want):
                slot = self._seat(want, staff, start, override)
            else:
                slot = self._place(theirs, staff, start, override, on_grid=previous is None and not self._at_desk)
            if isinstance(slot, Refusal):
                refusals.append(slot)
            elif not rest:
                return (slot,)
            elif slot.free_again not in dead_ends:
                following = self._fit_from(rest, slot.free_again, override, previous=slot)
                if not isinstance(following, Refusal):
                    return (slot, *following)
                refusals.append(following)
                dead_ends.add(slot.free_again)
        closest = max(refusals, key=lambda refusal: _CLOSENESS.index(refusal.reason))
        return closest if len({refusal.resource for refusal in refusals}) == 1 else Refusal(closest.reason)

    def _is_a_class(self, want: Want) -> bool:
        service = self._rules.services.get(want.service)
        return bool(service.seats if service else want.seats)

    def _sessions_for(self, want: Want, day: date) -> list[ClassSession]:
        teachers = {staff.id for staff in self._able_staff(want)}
        return [
            each
            for each in self.sessions_on(day)
            if each.service == want.service and each.staff in teachers and not each.is_cancelled
        ]

    def _seat(self, want: Want, staff: Staff, start: datetime, override: bool) -> Slot | Refusal:
        """No override makes a session, or a further seat."""
        sessions = self._sessions_for(want, self._rules.local_date(start))
        session = next((each for each in sessions if (each.start, each.staff) == (start, staff.id)), None)
        if session is None:
            return Refusal("no_session")
        reserved = (n for n in range(1, session.seats + 1) if seat_resource(session.id, n) in self._reserved)
        free = replace(session, taken=session.taken.union(reserved)).slot(want.seats or 1)
        return self.obstacle_to(session, override) or free or Refusal("full")

    def _place(self, want: Want, staff: Staff, start: datetime, override: bool, on_grid: bool) -> Slot | Refusal:
        service = self._service(want)
        slot = Slot(service.id, staff.id, start, self.shape_for(want, staff.id))
        if not override and (reason := self._check_hours(slot, staff, on_grid)):
            return Refusal(reason, staff.id)
        day = self._rules.local_date(start)
        first_day = self._rules.local_date(slot.sets_out) if slot.shape.travel_minutes else day
        busy = self._busy_on(first_day, overnight=self._rules.local_date(slot.free_again) != first_day)
        claims = slot.claims()
        if _overlaps(claims, busy.claimed) or _overlaps(claims, self._reserved):
            return Refusal("taken", staff.id)
        if not override and _overlaps(claims, busy.blocked):
            return Refusal("blocked", staff.id)

        def is_free(room: str) -> bool:
            claim = [Claim(room, start, slot.free_again)]
            is_taken = _overlaps(claim, busy.claimed) or _overlaps(claim, self._reserved)
            return not is_taken and (override or not _overlaps(claim, busy.blocked))

        for rooms in product(*(filter(is_free, group) for group in service.needs)):
            if len(set(rooms)) == len(rooms):
                return replace(slot, rooms=rooms)
        full = next((group for group in service.needs if not any(map(is_free, group))), service.needs[0])
        return Refusal("taken", next(iter(full), None))

    def _check_hours(self, slot: Slot, staff: Staff, on_grid: bool) -> Reason | None:
        """The appointment must lie in one shift, whose start anchors the grid. Its buffer may run past the end."""
        day, end = self._rules.local_date(slot.start), slot.end
        for shift in self._working(staff, day):
            if shift.start <= slot.start and end <= shift.end:
                off_grid = (slot.start - shift.start) % timedelta(minutes=self._rules.slot_minutes)
                return "off_grid" if on_grid and off_grid else None
        open_periods = self._rules.periods(day, self._rules.open_shifts(day))
        if not open_periods:
            return "closed"
        is_open = any(period.start <= slot.start and end <= period.end for period in open_periods)
        return "staff_off" if is_open else "outside_hours"

    def _service(self, want: Want) -> Service:
        if want.shape and want.service not in self._rules.services:
            return Service(want.service, want.shape)  # a booking outlives its service
        return self._rules.services[want.service]

    def _able_staff(self, want: Want) -> list[Staff]:
        retired = want.service not in self._rules.services
        people = (self._rules.staff[name] for name in (not want.any_teacher and want.staff) or self._rules.staff)
        return [staff for staff in people if retired or staff.does(want.service)]

    def _working(self, staff: Staff, day: date) -> list[Period]:
        if (staff.id, day) not in self._shifts:
            self._shifts[staff.id, day] = self._rules.periods(day, self._rules.working_shifts(staff, day))
        return self._shifts[staff.id, day]

    def _busy_on(self, day: date, overnight: bool = False) -> Busy:
        if (day, overnight) not in self._busy:
            start, end = self._rules.whole_days(day, day)
            self._busy[day, overnight] = self._read_busy(Period(start, end + LONGEST_CLAIM if overnight else end))
        return self._busy[day, overnight]


def _overlaps(claims: Sequence[Claim], busy: Mapping[str, Sequence[Period]]) -> bool:
    return any(
        period.start < claim.end and claim.start < period.end
        for claim in claims
        for period in busy.get(claim.resource, ())
    )
