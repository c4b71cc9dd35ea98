"""What each column of a file holds: by its heading, failing that by its values, unless the owner says otherwise."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from receptionist.data_transfer.matching import Vocabulary, is_a_real_number, key_of, status_named

IGNORED = "ignore"
FIELDS = {
    "name": "Name",
    "first_name": "First name",
    "last_name": "Last name",
    "phone": "Phone",
    "email": "Email",
    "address": "Address (kept in the notes)",
    "notes": "Notes",
    "service": "Service",
    "staff": "Staff member",
    "date": "Date, or date and time",
    "time": "Start time",
    "end": "End time",
    "minutes": "Length",
    "seats": "Seats in a class",
    "price": "Quoted price",
    "status": "Status",
    "cancelled": "Cancelled, yes or no",
    "no_show": "No-show, yes or no",
    "outside_id": "The appointment's id",
    IGNORED: "Not used",
}
NAME_FIELDS = {"name", "first_name", "last_name"}
_ONE_COLUMN_EACH = {"service", "staff", "date", "time", "end", "minutes", "seats", "price", "status", "outside_id"}
_APPOINTMENT_FIELDS = _ONE_COLUMN_EACH | {"cancelled", "no_show"}

# Best first. "Date scheduled" is left out on purpose: it is when the booking was made, whereas "scheduled date" is not.
_HEADINGS = {
    "name": "customer name, client name, patient name, pat name, invitee name, full name, name, customer, client, "
    "patient, contact name, guest name, guest, invitee, display name",
    "first_name": "first name, given name, forename, f name, first",
    "last_name": "last name, surname, family name, l name, last",
    "phone": "mobile, mobile phone, mobile number, cell, cell phone, wireless phone, sms number, text reminder number, "
    "phone, phone number, phone no, primary phone, telephone, telephone number, tel, contact number, home phone, "
    "hm phone, landline, day phone, work phone, wk phone, business phone",
    "email": "email, email address, mail",
    "address": "job address, address, address 1 formatted, address 1, address 2, address line 1, address line 2, "
    "street address, street address 1, street address 2, street, home street, city, home city, postcode, "
    "postal code, zip, zip code, home postal code",
    "notes": "notes, note, comments, comment, memo, meeting notes, notes on the client file, staff notes, alert",
    "service": "service, service name, services, treatment, treatment name, appointment type, event type name, "
    "event type, service type, class name, procedure, procedures, procedure name, proc descript, type, item, reason",
    "staff": "staff, staff name, staff member, staff member name, team member, team member name, employee, "
    "employee name, stylist, barber, groomer, provider, provider name, service provider, prov abbr, practitioner, "
    "clinician, dentist, doctor, therapist, technician, instructor, assigned to, with, calendar, host, user name",
    "date": "appointment date, appt date, scheduled date, start date, date of service, service date, class date, "
    "visit date, date, booking date, day",
    "time": "start time, appointment time, appt time, appt slot, start, starts, start at, starts at, start date time, "
    "start date and time, apt date time, appointment at, scheduled time, time, time slot, slot, date time, "
    "date and time, booking time, when",
    "end": "end time, end, ends, end at, ends at, end date time, end date and time, finish, finish time",
    "minutes": "minutes, duration, duration minutes, duration min, duration mins, length, length min, mins, pattern",
    "seats": "seats, number of seats, spots, places",
    "price": "price, quoted price, service price",
    "status": "status, apt status, attendance",
    "cancelled": "canceled, cancelled, is canceled, is cancelled, deleted",
    "no_show": "no show, marked as no show, did not arrive",
    "outside_id": "appointment id, appt id, appt ref, apt num, booking id, booking reference, event uuid, reference",
}
_KNOWN = {
    spelling.replace(" ", ""): (field, rank)
    for field, spellings in _HEADINGS.items()
    for rank, spelling in enumerate(spellings.split(", "))
}
_LAST = 100  # the rank of a column that is not known by its exact heading
_NUMBERED = re.compile(r"(phone|email|(?:home|business|other|mobile)phone)\d?(?:value|address)?")
_CANCELLED_ON = re.compile(r"cancell?(?:ed|ation)(?:date|at|on|time)|datecancell?ed")
# Words that make a column about somebody or something else, whatever its values look like.
_ELSEWHERE = re.compile(
    r"fax|emergency|assistant|company|staff|provider|user|host|referr|insur|account|card|ssn|\bid\b|id$|\bref|"
    r"creat|updat|modif|added|birth|dob|since|last|first|cancel|booked|made|\bby\b|scheduled$|paid|payment|label|type$"
)
_BOOKKEEPING = re.compile(r"creat|updat|modif|ed by$|stamp|^(first|last) visit|cancel\w* (date|at|on)$")
_CLOCK = re.compile(r"\b\d{1,2}:\d\d|\d ?[ap]\.?m\b", re.IGNORECASE)
_DATE = re.compile(r"\b\d{1,4}[/.-]\d{1,2}[/.-]\d{2,4}|\b[a-z]{3,9}\.? \d{1,2}\w*,? \d{4}|\d [a-z]{3,9},? \d{4}", re.I)
_HINTS = {
    "phone": re.compile(r"phone\b|mobile|\bcell|\btel\b"),
    "status": re.compile(r"status|cancell?ed\W*$|no.?show|outcome"),
    "staff": re.compile(r"staff|stylist|provider|employee|therapist|practitioner|team member|hygienist|technician"),
    "time": re.compile(r"\btime\b(?! ?zone)|\bstart|duration"),
}
_LOOKS = {"phone": "phone numbers", "email": "email addresses", "status": "a status", "staff": "staff members"}
_LOOKS |= {"service": "services", "time": "times", "date": "dates"}


@dataclass
class Column:
    index: int
    heading: str
    label: str  # how the owner names it: its heading or, where that would not do, its number
    values: list[str]  # different ones, from all through the file
    field: str = IGNORED
    guess: str = IGNORED
    rank: int = _LAST
    remark: str = ""  # what the owner should check

    @property
    def title(self) -> str:
        return self.heading[:60] or f"Column {self.index + 1}"


def field_headed(heading: str) -> tuple[str, int] | None:
    """The field and the heading's rank. "Client phone" is the phone, but "client status" is no appointment's."""
    key = key_of(heading)
    if key in _KNOWN:
        return _KNOWN[key]
    if numbered := _NUMBERED.fullmatch(key):
        return "email" if numbered[1] == "email" else "phone", _LAST - 1
    personal = _KNOWN.get(re.sub(r"^(customer|client|patient|invitee|guest|contact)", "", key))
    if personal and personal[0] not in _APPOINTMENT_FIELDS:
        return personal
    booked = _KNOWN.get(re.sub(r"^(appointment|appt|booking|event)", "", key))
    return booked if booked and booked[0] not in ("name", "address") else None


def guess_fields(columns: Sequence[Column], chosen: dict[int, str], vocabulary: Vocabulary) -> bool:
    """Sets each column's field and remark. True when the file holds appointments."""
    looks = {column.index: _look_of(column, vocabulary) for column in columns}
    for column in columns:
        column.field, column.rank = field_headed(column.heading) or (IGNORED, _LAST)
        if key_of(column.heading) == "day" and looks[column.index] == "phone":  # beside "Night"
            column.field = "phone"
    for field in _ONE_COLUMN_EACH:
        rivals = sorted((c for c in columns if c.field == field), key=lambda c: (not c.values, c.rank))
        for column in rivals[1:]:
            if column.label == column.heading or column.rank != rivals[0].rank:  # twins are for the owner to settle
                column.field = IGNORED
    _guess_from_values(columns, looks)
    if not _holds_appointments(columns, chosen):
        for column in columns:
            column.field = IGNORED if column.field in _APPOINTMENT_FIELDS else column.field
    for column in columns:
        column.guess = column.field
        if column.index in chosen:
            column.field, column.remark = chosen[column.index], ""
        elif column.field in _ONE_COLUMN_EACH and column.field in chosen.values():
            column.field = column.guess = IGNORED
    has_appointments = any(column.field in ("date", "time") for column in columns)
    for column in columns:
        if column.field == IGNORED and column.index not in chosen:
            column.remark = _doubt(column, looks[column.index], has_appointments)
    return has_appointments


def is_data(cells: Sequence[str]) -> bool:
    """Whether a row cannot be the headings."""
    return any("@" in cell or _DATE.search(cell) or len(re.findall(r"\d", cell)) > 6 for cell in cells)


def _holds_appointments(all_columns: Sequence[Column], chosen: dict[int, str]) -> bool:
    """A list of customers may have a date too, and a type or a status."""
    columns = [(chosen.get(column.index, column.field), column) for column in all_columns]
    fields = {field for field, _ in columns}
    has_clock = any(field == "date" and _share(column, _CLOCK.search) > 0.5 for field, column in columns)
    has_service = any(field == "service" and key_of(column.heading) != "type" for field, column in columns)
    if "time" in fields or "date" in chosen.values():
        return True
    return "date" in fields and (has_service or (has_clock and bool(fields & {"service", "staff", "minutes", "end"})))


def _guess_from_values(columns: Sequence[Column], looks: dict[int, str | None]) -> None:
    for wanted in ("phone", "email", "service", "staff", "status", "time", "date"):
        filled = {column.field for column in columns if column.values}
        fitting = [c for c in columns if c.field == IGNORED and looks[c.index] == wanted and not _is_elsewhere(c)]
        if wanted in ("time", "date"):  # several such columns could be the start, the end or the day it was booked
            has_a_day = any(c.field == "time" and _share(c, _DATE.search) for c in columns)
            is_clear = len(fitting) == 1 and bool(filled & {"service", "staff"}) and not has_a_day
            has_clock = any(c.field == "date" and _share(c, _CLOCK.search) for c in columns)
            fitting = fitting if is_clear and not (wanted == "time" and has_clock) else []
        for column in fitting if wanted == "phone" else [] if wanted in filled else fitting[:1]:
            column.field, column.rank = wanted, _LAST
            column.remark = f'"{column.title}" is read as {_LOOKS[wanted]}, judging by its values.'
    if not any(column.field == "status" and column.values for column in columns):
        for column in columns:
            if _CANCELLED_ON.fullmatch(key_of(column.heading)):
                column.field = "cancelled"


def _look_of(column: Column, vocabulary: Vocabulary) -> str | None:
    tests: dict[str, Callable[[str], object]] = {
        "email": re.compile(r"^[^@\s]+@[\w-]+\.").search,
        "time": _CLOCK.search,
        "date": _DATE.search,
        "phone": lambda value: is_a_real_number(value, vocabulary.country),
        "status": status_named,
        "staff": vocabulary.staff.candidates,
        "service": vocabulary.services.candidates,
    }
    look = next((look for look, test in tests.items() if _share(column, test) >= 0.5), None)
    statuses = Counter(map(status_named, column.values))
    says_it_is_off = statuses["cancelled"] or statuses["no_show"]
    return look or ("status" if says_it_is_off and len(column.values) <= 12 else None)


def _doubt(column: Column, look: str | None, has_appointments: bool) -> str:
    if not column.values or _BOOKKEEPING.search(_in_words(column)):
        return ""  # it is still listed among those that are not used
    hint = next((each for each, words in _HINTS.items() if words.search(_in_words(column))), None)
    if re.search(r"label|type$", _in_words(column)):
        hint = None
    if not look and _share(
        column, lambda value: len(re.findall(r"\d", value)) > 8 and re.fullmatch(r"[\d ()+.-]+", value)
    ):
        look = None if _is_elsewhere(column) else "phone"
    look = look or hint
    if look in (None, "email") or (look == "date" and (not has_appointments or _is_elsewhere(column))):
        return ""
    return f'"{column.title}" looks like {_LOOKS[str(look)]}, but is not used. If it matters, say what it holds.'


def _in_words(column: Column) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", column.heading[:100]).lower()


def _is_elsewhere(column: Column) -> bool:
    return bool(_ELSEWHERE.search(_in_words(column)))


def _share(column: Column, test: Callable[[str], object]) -> float:
    return sum(bool(test(value)) for value in column.values) / (len(column.values) or 1)
