"""Classes, as the oracles see them: from the business file and the rows, with no code of the calendar's."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from receptionist.business.hours import WEEKDAYS, parse_clock
from receptionist.evals.simulation.ledger import Ledger, Stretch, instant
from receptionist.evals.simulation.promises import Appointment

FEW_SEATS = 3  # so that callers fight over them


class Meeting(NamedTuple):
    id: str
    service: str
    staff: str
    time: Stretch  # with its buffer


def crowd_the_classes(document: dict[str, Any]) -> None:
    """Every weekday, at times that the callers ask for."""
    classes = [each for each in document["services"] if "seats" in each]
    for service, times in zip(classes, (("9am", "3pm"), ("10:30am",)), strict=False):
        teacher = service["sessions"][0]["staff"]
        service |= {
            "seats": FEW_SEATS,
            "sessions": [{"days": WEEKDAYS[:5], "at": at, "staff": teacher} for at in times],
        }


def meetings_near(ledger: Ledger, moment: datetime) -> Iterator[Meeting]:
    """Those of that day's timetable that have no row, and all rows that are not cancelled."""
    classes = [each for each in ledger.business.services if each.seats]
    rows = ledger.rows("SELECT id, service, staff, start_at, is_cancelled FROM class_session") if classes else []
    day, known = ledger.wall(moment).date(), {row[0] for row in rows}
    found = [(row[0], row[1], row[2], instant(row[3])) for row in rows if not row[4]]
    for service in classes:
        for session in (each for each in service.sessions if WEEKDAYS[day.weekday()] in each.days):
            start = ledger.business.rules.instant(day, parse_clock(session.at)[0])
            name = f"{service.id}-{ledger.wall(start):%Y%m%d-%H%M}"
            found += [(name, service.id, session.staff, start)] * (name not in known)
    for name, service_id, staff, start in found:
        service = ledger.services[service_id]
        yield Meeting(
            name, service_id, staff, (start, start + timedelta(minutes=service.minutes + service.buffer_minutes))
        )


def fault_in(ledger: Ledger, booking: Appointment) -> str | None:
    meetings, seats = list(meetings_near(ledger, booking.start)), ledger.services[booking.service].seats
    start, end = ledger.whole_time(booking)
    if not seats:
        rooms = set(ledger.services[booking.service].needs)  # the studio has one of each
        during = [each for each in meetings if each.time[0] < end and start < each.time[1]]
        is_in_the_way = any(e.staff == booking.staff or rooms & set(ledger.services[e.service].needs) for e in during)
        return "an appointment has a class's teacher or room" if is_in_the_way else None
    if (booking.session, booking.service, booking.staff, (start, end)) not in meetings:
        return "a seat was booked in no session"
    taken = sum(each.seats for each in ledger.live() if each.session == booking.session)
    return f"{taken} people have {seats} seats" if taken > seats else None


def has_room(ledger: Ledger, service: str, start: datetime, moving: Collection[str]) -> bool:
    ids = [each.id for each in meetings_near(ledger, start) if (each.service, each.time[0]) == (service, start)]
    taken = sum(each.seats for each in ledger.live() if each.session in ids and each.id not in moving)
    return bool(ids) and taken < (ledger.services[service].seats or 0)
