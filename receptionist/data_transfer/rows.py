"""Turning a row's cells into the arguments of an import tool."""

import difflib
import re
from collections.abc import Sequence
from datetime import datetime, timedelta

import phonenumbers
from pydantic import ValidationError

from receptionist.business import Business
from receptionist.business.parts import Service, StaffMember
from receptionist.business.values import to_e164
from receptionist.data_transfer.moments import DateOrder, Moments, RowError
from receptionist.data_transfer.sheet import Row, Sheet
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.importing import ImportBooking, ImportCustomer, Status

_STATUSES: dict[Status, tuple[str, ...]] = {
    "confirmed": ("", "confirmed", "booked", "scheduled", "accepted", "new", "active", "upcoming"),
    "requested": ("requested", "pending"),
    "completed": ("completed", "complete", "done", "attended", "arrived", "finished", "paid"),
    "no_show": ("noshow", "missed", "didnotattend", "dna"),
    "cancelled": ("cancelled", "canceled", "declined"),
}
_ANYONE = ("", "any", "anyone", "nopreference", "unassigned")
_MISTAKES = {
    "name": "The name must have 1 to 100 characters, with a letter among them.",
    "phone": "The phone number is not a whole one.",
    "email": "The email address is not a whole one.",
    "notes": "The notes are over 4,000 characters.",
    "minutes": "An appointment must last from 5 minutes to 12 hours.",
    "start": "The year is out of range.",
}


class RowReader:
    def __init__(self, sheet: Sheet, business: Business, order: DateOrder | None) -> None:
        self._has_appointments = sheet.has_appointments
        self._business = business
        self._services = _Names("service", business.services)
        self._staff = _Names("staff member", business.staff)
        self.moments = Moments(business, {row[column] for row in sheet.rows for column in ("date", "time")}, order)

    def read(self, row: Row) -> ImportBooking | ImportCustomer:
        if row.overflows:
            raise RowError("The row has more cells than there are headings. Put quotes round text that has a comma.")
        if not name_in(row):
            raise RowError("The name is missing.")
        try:
            customer = CustomerDetails(name=name_in(row), phone=self._phone(row["phone"]), email=row["email"] or None)
            if row["date"] or row["time"] or row["service"]:
                return self._booking(row, customer)
            is_remark = self._has_appointments or re.match(r"#|(grand )?totals?\b", customer.name, re.IGNORECASE)
            if is_remark and not (customer.phone or customer.email):
                raise RowError("The row has no appointment, phone number or email address.")
            return ImportCustomer(customer=customer, notes=row["notes"])
        except ValidationError as error:
            raise RowError(_MISTAKES[str(error.errors()[0]["loc"][0])]) from None

    def _booking(self, row: Row, customer: CustomerDetails) -> ImportBooking:
        start, end = self.moments.period(row["date"], row["time"], row["end"])
        if not row["service"] and len(self._business.services) > 1:
            raise RowError("The service is missing.")
        status = next((status for status, words in _STATUSES.items() if _key(row["status"]) in words), None)
        if status is None:
            raise RowError(f'"{row["status"][:40]}" is not a status. Use confirmed, completed, no-show or cancelled.')
        return ImportBooking(
            customer=customer,
            service=self._services.find(row["service"]) if row["service"] else self._business.services[0].id,
            staff=None if _key(row["staff"]) in _ANYONE else self._staff.find(row["staff"]),
            start=start,
            minutes=_minutes(row["minutes"], start, end),
            status=status,
            notes=row["notes"],
        )

    def _phone(self, text: str) -> str | None:
        if not text:
            return None
        if re.fullmatch(r"[\d.,]+e\+?\d+", text, re.IGNORECASE):
            raise RowError(f'The spreadsheet shortened the phone number to "{text[:40]}". Format that column as text.')
        text = re.sub(r"[.,]00?$", "", text) if re.fullmatch(r"\+?\d+[.,]00?", text) else text
        number = to_e164(text, self._business.country)
        # A spreadsheet drops the + of a foreign number.
        if number is None and text.isdecimal() and (abroad := to_e164(f"+{text}", self._business.country)):
            number = abroad if len(text) > 10 and phonenumbers.is_valid_number(phonenumbers.parse(abroad)) else None
        if number is None:
            raise RowError(f'"{text[:40]}" is not a whole phone number.')
        return number


def name_in(row: Row) -> str:
    """Beside a surname column, "name" may hold the first name alone."""
    first, last = row["first_name"] or row["name"], row["last_name"]
    if row["name"] and (not last or last.casefold() in row["name"].casefold().split() or row["first_name"]):
        return row["name"]
    return f"{first} {last}".strip()


class _Names:
    """Finds an id by itself or the name, failing that by an alias, failing that by a person's first name."""

    def __init__(self, kind: str, things: Sequence[Service] | Sequence[StaffMember]) -> None:
        self._kind = kind
        self._names = [thing.name for thing in things]
        self._tiers = [
            [(_key(thing.name), thing.id) for thing in things],
            [(_key(thing.id), thing.id) for thing in things],
            [(_key(alias), thing.id) for thing in things for alias in thing.aliases],
            [(_key(thing.name.split()[0]), thing.id) for thing in things if isinstance(thing, StaffMember)],
        ]

    def find(self, text: str) -> str:
        text = text[:100]
        key = _key(text)
        for tier in self._tiers:
            if len(found := {identity for spelling, identity in tier if spelling == key}) == 1:
                return found.pop()
            if found:
                raise RowError(f'More than one {self._kind} is called "{text}". Write {" or ".join(sorted(found))}.')
        close = difflib.get_close_matches(text.capitalize(), self._names, n=1)
        cure = f'Did you mean "{close[0]}"?' if close else "Add it in Settings, or change the row."
        raise RowError(f'There is no {self._kind} called "{text}". {cure}')


def _key(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _minutes(text: str, start: datetime, end: datetime | None) -> int | None:
    if not text:
        return (end - start) // timedelta(minutes=1) if end else None
    found = re.fullmatch(r"(\d\d?):(\d\d)(?::00)?", text) or re.fullmatch(
        r"(?:(\d\d?(?:\.\d+)?) ?h[a-z]* ?)?(?:(\d{1,4})(?:[.,]0+)? ?(?:m[a-z]*\.?)?)?", text.lower()
    )
    if found is None:
        raise RowError(f'"{text[:40]}" is not a length. Write it in minutes, like 45.')
    return round(float(found[1] or 0) * 60) + int(found[2] or 0)
