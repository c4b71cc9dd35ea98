"""Judging classes, variants and house calls by the business file and the rows, with none of the product's code."""

import re
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from receptionist.business.hours import WEEKDAYS, parse_clock
from receptionist.evals.simulation.ledger import Ledger, Stretch, instant
from receptionist.evals.simulation.promises import Appointment

FEW_SEATS = 3  # so that callers fight over them

SERVICE_AREA = ["2001*"]
ADDRESSES = ("12 Oak Street, 20011", "7 Mill Road, 20012", "340 Park Avenue, 20017")
FAR_AWAY = "5 Elm Road, 22201"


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


def fault_in_seats(ledger: Ledger, booking: Appointment) -> str | None:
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


def fault_in_particulars(ledger: Ledger, booking: Appointment) -> str | None:
    """Something that is missing or wrong, of which staff have not been told."""
    listed = {each.id: each for each in ledger.business.services}
    base, *chosen = re.split("[:+]", booking.service)
    service, address = listed[base], _address(ledger, booking)
    variant = next((each for each in service.variants if f":{each.id}" in booking.service), None)
    if service.lead_only:
        return "work that is only a lead was booked"
    if (service.variants and not variant) or (service.at_customer and not address):
        is_noted = ledger.has("inbox_item WHERE kind = 'incomplete' AND booking_id = ?", booking.id)
        return None if is_noted else "a booking lacks its variant or its address, and nobody was told"
    if service.at_customer and not re.search(r"2001\d$", address):
        return f"{address} is outside the service area"
    extra = sum(listed[each].minutes for each in chosen if each in service.add_ons)
    length = timedelta(minutes=((variant and variant.minutes) or service.minutes) + extra)
    return f"{booking.service} was not given {length}" if chosen and booking.end - booking.start != length else None


def unheard(ledger: Ledger, booking: Appointment, read_back: str) -> str | None:
    street = _address(ledger, booking).rpartition(",")[0]
    return street if street not in read_back else None


def _address(ledger: Ledger, booking: Appointment) -> str:
    return str(ledger.rows("SELECT address FROM booking WHERE id = ?", booking.id)[0][0] or "")
