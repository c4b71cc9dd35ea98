"""Classes. A session takes its teacher and rooms; a booking or a hold takes its seats, each a resource of its own.

A session exists as soon as the timetable names it. It gets a row only once it has a seat taken, or is changed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from calendar_core.rules import LONGEST_CLAIM, Period, Rules, Shape
from calendar_core.slots import Claim, Slot, seat_resource


@dataclass(frozen=True)
class ClassSession:
    id: str
    service: str
    staff: str
    start: datetime
    shape: Shape
    seats: int
    rooms: tuple[str, ...] = ()
    taken: frozenset[int] = frozenset()  # the numbers of the seats that are booked or held
    is_stored: bool = False
    is_cancelled: bool = False
    by_hand: bool = False  # staff have moved it or changed its teacher
    any_hours: bool = False  # staff have put it outside its teacher's hours

    @property
    def end(self) -> datetime:
        return self.start + timedelta(minutes=self.shape.minutes)

    @property
    def seats_left(self) -> int:
        return max(0, self.seats - len(self.taken))

    def claims(self) -> list[Claim]:
        return [] if self.is_cancelled else Slot(self.service, self.staff, self.start, self.shape, self.rooms).claims()

    def slot(self, count: int) -> Slot | None:
        """Its first free seats, if it has as many."""
        free = tuple(number for number in range(1, self.seats + 1) if number not in self.taken)
        if count > self.seats_left:
            return None
        return Slot(self.service, self.staff, self.start, self.shape, self.rooms, self.id, free[:count])


def session_id_of(service: str, day: date, minute: int) -> str:
    return f"{service}-{day:%Y%m%d}-{minute // 60:02}{minute % 60:02}"


def timetabled(rules: Rules, day: date) -> Iterator[ClassSession]:
    for service in () if rules.is_closure(day) else rules.classes:
        for weekday, minute, staff, rooms in service.timetable:
            if weekday == day.weekday():
                name = session_id_of(service.id, day, minute)
                shape = rules.usual_shape(service.id, staff) or service.shape
                yield ClassSession(name, service.id, staff, rules.instant(day, minute), shape, service.seats, rooms)


def timetabled_in(rules: Rules, period: Period) -> list[ClassSession]:
    first, last = rules.local_date(period.start - LONGEST_CLAIM), rules.local_date(period.end)
    days = (first + timedelta(days=count) for count in range((last - first).days + 1))
    return [each for day in days for each in timetabled(rules, day) if each.start < period.end]


def timetabled_as(rules: Rules, session_id: str) -> ClassSession | None:
    try:
        day = date.fromisoformat(session_id[-13:-5])
    except ValueError:
        return None
    return next((each for each in timetabled(rules, day) if each.id == session_id), None)


def with_free_rooms(rules: Rules, session: ClassSession, claimed: Mapping[str, Sequence[Period]]) -> ClassSession:
    """A booking that is older than the timetable may have its usual room. Then it takes another of the kind."""
    end = session.end + timedelta(minutes=session.shape.buffer_minutes)
    rooms: list[str] = []
    for usual, kind in zip(session.rooms, rules.services[session.service].needs, strict=True):
        others = (room for room in kind if room not in (*session.rooms, *rooms))
        free = (
            room
            for room in (usual, *others)
            if not any(busy.start < end and session.start < busy.end for busy in claimed.get(room, ()))
        )
        rooms.append(next(free, usual))
    return replace(session, rooms=tuple(rooms))


def with_seats_taken(session: ClassSession, claimed: Mapping[str, Sequence[Period]], numbered: int) -> ClassSession:
    taken = (number for number in range(1, numbered + 1) if seat_resource(session.id, number) in claimed)
    return replace(session, taken=frozenset(taken))
