"""When classes meet: the `sessions` of a service, and the checks that a week of them can be taught."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from calendar_core.rules import Meeting, Rules
from receptionist.business.hours import WEEKDAYS, parse_clock, written_clock
from receptionist.business.values import Identifier, Mistake, Section

_DAY, _WEEK = 24 * 60, 7 * 24 * 60


def _days(value: Any) -> Any:
    typed = re.split(r"[,;&]|\band\b", value) if isinstance(value, str) else value
    if not isinstance(typed, list | tuple):
        return value
    days = set()
    for text in filter(None, (str(each).strip(" .").lower() for each in typed)):
        day = next((day for day in WEEKDAYS if len(text) >= 3 and f"{day}s".startswith(text)), None)
        if day is None:
            raise ValueError(f'"{text}" is not a day; list each one, like ["tuesday", "thursday"]')
        days.add(day)
    return sorted(days, key=WEEKDAYS.index)


def _clock(text: str) -> str:
    try:
        minute, is_sure = parse_clock(text)
    except ValueError:
        raise ValueError(f'"{text}" is not a time of day; write it like "6pm" or "18:00"') from None
    if not is_sure and (minute < 10 * 60 or ":" not in text):
        raise ValueError(f'"{text}" could be morning or evening; add am or pm')
    return written_clock(minute)


Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


class Session(Section):
    days: Annotated[tuple[Weekday, ...], BeforeValidator(_days)] = Field(min_length=1)
    """Such as `["monday", "wednesday"]`."""
    at: Annotated[str, AfterValidator(_clock)]
    staff: Identifier
    """The teacher's id."""


class _Use(NamedTuple):
    resource: str
    start: int  # in minutes after Monday began
    minutes: int
    by: str

    def meets(self, other: "_Use") -> bool:
        later, earlier = (other.start - self.start) % _WEEK, (self.start - other.start) % _WEEK
        return self.resource == other.resource and (later < self.minutes or earlier < other.minutes)


def with_timetables(rules: Rules, sessions: dict[str, tuple[Session, ...]]) -> Rules:
    """Gives each session its usual rooms. Raises `Mistake` for one that cannot be taught as it is written."""
    services, uses = dict(rules.services), list[_Use]()
    for index, (service, rows) in enumerate(sessions.items()):
        meetings: list[Meeting] = []
        for row, session in enumerate(rows):
            try:
                meetings += _meetings(rules, service, session, uses)
            except ValueError as error:
                place = ("services", index, "sessions", row, "at")
                raise Mistake(f'services "{service}", sessions: {error}', place, str(error)) from None
        services[service] = replace(services[service], timetable=tuple(meetings))
    return replace(rules, services=services)


def _meetings(rules: Rules, service: str, session: Session, uses: list[_Use]) -> Iterator[Meeting]:
    teacher, minute = rules.staff[session.staff], parse_clock(session.at)[0]
    shape = rules.usual_shape(service, teacher.id) or rules.services[service].shape
    if not teacher.does(service):
        raise ValueError(f"the teacher at {session.at} does not do this service; add it to theirs, or choose another")
    for weekday in map(WEEKDAYS.index, session.days):
        when = f"{WEEKDAYS[weekday].capitalize()} at {session.at}"
        for whose, week in (("the opening", rules.hours), ("its teacher's", teacher.hours)):
            if week is not None and not any(a <= minute <= b - shape.minutes for a, b in week.get(weekday, ())):
                raise ValueError(f"{when} does not fit in {whose} hours; move it, or widen those")
        use = _Use(teacher.id, weekday * _DAY + minute, shape.minutes + shape.buffer_minutes, when)
        itself = use._replace(resource=f"class {service}", minutes=1)
        if any(map(itself.meets, uses)):
            raise ValueError(f"{when} is there twice; remove one, or make it a class of its own")
        if clash := next(filter(use.meets, uses), None):
            raise ValueError(f"{when} overlaps its teacher's session on {clash.by}; move one, or change its teacher")
        uses += [use, itself]
        rooms = []
        for kind in rules.services[service].needs:
            free = (room for room in kind if not any(map(use._replace(resource=room).meets, uses)))
            if (room := next(free, None)) is None:
                raise ValueError(f"{when} needs a room that other classes have then; move it, or add a room")
            uses.append(use._replace(resource=room))
            rooms.append(room)
        yield Meeting(weekday, minute, teacher.id, tuple(rooms))
