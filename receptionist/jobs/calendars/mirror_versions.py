"""What a booking's or a session's mirror should be, and how its versions are told apart."""

import hashlib
from datetime import datetime

from calendar_core.classes import ClassSession
from calendar_core.diary import Diary
from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.data_transfer.feeds import session_title, shown_to_staff
from receptionist.outside_calendars.interface import Mirror
from receptionist.store.database import UnitOfWork
from receptionist.store.erased_ids import ERASED_NAME
from receptionist.store.outside_calendars import ABSENT

_LONGEST_TITLE, _LONGEST_LOCATION = 80, 100  # WebCalendar keeps no more

Subject = Booking | ClassSession  # a class is one event, however many are on it


def mirror_id_of(subject_id: str, staff_id: str) -> str:
    """The same every time, so that a calendar whose address was retyped gets no second copy."""
    return _digest(f"mirror\n{subject_id}\n{staff_id}")


def subject_of(work: UnitOfWork, business: Business, subject_id: str) -> Subject | None:
    """None for a session that has left the timetable."""
    return work.session.get(Booking, subject_id) or Diary(work.session, business.rules, work.now).session(subject_id)


def wanted_mirror(business: Business, calendar_id: str, subject: Subject | None) -> Mirror | None:
    member, calendar = business.outside_calendars[calendar_id]
    if subject is None or subject.staff != member.id:
        return None
    mirror_id = mirror_id_of(subject.id, member.id)
    if isinstance(subject, ClassSession):
        title = _line(session_title(business, subject), _LONGEST_TITLE)
        return None if subject.is_cancelled else Mirror(mirror_id, title, subject.start, subject.end)
    if subject.status == "cancelled" or subject.session_id:
        return None
    what, start, address = shown_to_staff(business, subject)
    title = what[:1].upper() + what[1:]
    if calendar.show_names and subject.name != ERASED_NAME:
        title += f": {subject.name}"
    if subject.status == "requested":
        title = f"Requested: {title}"
    # No calendar keeps less than a second.
    start, end = (instant.replace(microsecond=0) for instant in (start, subject.end_at))
    location = _line(address, _LONGEST_LOCATION) if calendar.show_names else ""  # it tells who they are, as a name does
    return Mirror(mirror_id, _line(title, _LONGEST_TITLE), start, end, location)


def fingerprint(mirror: Mirror | None) -> str:
    if mirror is None:
        return ABSENT
    parts = [mirror.id, _line(mirror.title), times_key(mirror.start, mirror.end)]
    return _digest("\n".join(parts + [_line(mirror.location)] * bool(mirror.location)))


def times_key(start: datetime, end: datetime) -> str:
    return f"{int(start.timestamp())}/{int(end.timestamp())}"


def _line(text: str, longest: int | None = None) -> str:
    return " ".join(text.split())[:longest].rstrip()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
