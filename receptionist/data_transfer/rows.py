"""Turning a row's cells into a customer or an appointment."""

import re
from collections import defaultdict
from datetime import datetime
from functools import lru_cache

import phonenumbers
from pydantic import ValidationError

from receptionist.business import Business
from receptionist.business.prices import with_currency
from receptionist.business.values import to_e164
from receptionist.data_transfer.columns import Column
from receptionist.data_transfer.files import Record
from receptionist.data_transfer.matching import ANYONE, SKIP, Choices, Matcher, key_of, status_named
from receptionist.data_transfer.moments import Moments, RowError
from receptionist.data_transfer.sheet import Sheet, cell_of
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.importing import ImportBooking, ImportCustomer

_MISTAKES = {
    "name": "The name must have 1 to 100 characters, with a letter among them.",
    "phone": "The phone number is not a whole one.",
    "email": "The email address is not a whole one.",
    "notes": "The notes are over 4,000 characters.",
    "minutes": "An appointment must last from 5 minutes to 12 hours.",
    "seats": "The seats must be a whole number from 1 to 500.",
    "price": "The price is over 100 characters.",
    "start": "The year is out of range.",
}
_YES, _NO = ("yes", "y", "true", "t", "1", "10", "x"), ("no", "n", "false", "f", "0", "00")  # "1.0" has the key "10"
_SEVERAL = re.compile(r":::|[;\n|]|,(?!0+$)| / | or ")
_SURNAME_FIRST = re.compile(r"([^,]+), ?(?!(?:jr|sr|i+|iv|md|dds|phd|esq|inc|llc|ltd)\b)([^,]+)", re.IGNORECASE)
_MOBILE = re.compile("mobile|cell|iphone", re.IGNORECASE)


class LeftOut(Exception):
    """The owner chose not to import rows like this one."""


class RowReader:
    def __init__(self, sheet: Sheet, business: Business, choices: Choices) -> None:
        self._sheet, self._country = sheet, business.country
        self._prices = [each.price for each in business.services]
        self._prices += [each.price for service in business.services for each in service.variants]
        self._columns: dict[str, list[Column]] = defaultdict(list)
        for column in sorted(sheet.columns, key=lambda column: (column.field == column.guess, column.rank)):
            self._columns[column.field].append(column)
        # Google gives "Phone 1 - Value" a neighbour that says which kind of number it is.
        by_key = {key_of(column.heading): column for column in sheet.columns}
        self._kinds = {
            column.index: by_key[key]
            for column in self._columns["phone"]
            for key in (key_of(column.heading).removesuffix("value") + word for word in ("label", "type"))
            if key in by_key
        }
        names = [value for column in self._columns["name"][:1] for value in column.values]
        self._surname_is_first = sum(bool(_SURNAME_FIRST.fullmatch(name)) for name in names) > 0.7 * len(names)
        self.matcher = Matcher(business, choices)
        cells = {self._cell(record, field) for record in sheet.records for field in ("date", "time")}
        self.moments = Moments(business, cells, choices.dates)

    @property
    def assumptions(self) -> list[str]:
        turned = ['Names are read surname first: "Lee, Pat" is Pat Lee.'] * self._surname_is_first
        return [*self.moments.assumptions.values(), *turned]

    def name(self, record: Record) -> str:
        """Beside a surname column, "name" may hold the first name alone."""
        whole, first, last = (self._cell(record, field) for field in ("name", "first_name", "last_name"))
        if self._surname_is_first and (turned := _SURNAME_FIRST.fullmatch(whole)):
            whole = f"{turned[2]} {turned[1]}"
        if whole and (not last or first or last.casefold() in whole.casefold()):
            return whole
        return f"{first or whole} {last}".strip()

    def read(self, record: Record) -> ImportBooking | ImportCustomer:
        if any(record.cells[self._sheet.width :]):
            raise RowError("The row has more cells than there are headings. Put quotes round text that has a comma.")
        if not (name := self.name(record)):
            raise RowError("The name is missing.")
        try:
            is_booking = any(self._cell(record, field) for field in ("date", "time", "service"))
            if is_booking and self._sheet.has_appointments:
                return self._booking(record, name)
            customer, notes = self._customer(record, name)
            is_remark = self._sheet.has_appointments or re.match(r"#|(grand )?totals?\b", name, re.IGNORECASE)
            if is_remark and not (customer.phone or customer.email):
                raise RowError("The row has no appointment, phone number or email address.")
            return ImportCustomer(customer=customer, notes=notes)
        except ValidationError as error:
            raise RowError(_MISTAKES[str(error.errors()[0]["loc"][0])]) from None

    def _booking(self, record: Record, name: str) -> ImportBooking:
        words = {"service": self._cell(record, "service"), "staff": self._cell(record, "staff")}
        service, staff, status = matches = [
            self.matcher.match(kind, word) for kind, word in (words | {"status": self._status(record)}).items()
        ]
        if any(match.target == SKIP for match in matches):
            raise LeftOut
        start, end = self.moments.period(*(self._cell(record, field) for field in ("date", "time", "end")))
        if problem := next((match.problem for match in matches if match.problem), None):
            raise RowError(problem)
        customer, notes = self._customer(record, name)
        seats = self._cell(record, "seats").removesuffix(".0") or "1"
        facts = {"service": service.target, "staff": None if staff.target == ANYONE else staff.target}
        return ImportBooking.model_validate(
            facts
            | {"customer": customer, "notes": notes, "start": start, "status": status.target}
            | {"minutes": _minutes(self._cell(record, "minutes"), start, end)}
            | {"seats": int(seats) if len(seats) < 5 and seats.isdecimal() else seats}
            | {"price": with_currency(self._cell(record, "price"), self._prices)}
            | {"address": self._job_address(record, service.target)}
            | {"outside_id": self._cell(record, "outside_id")[:100] or None}
        )

    def _job_address(self, record: Record, service_id: str | None) -> str | None:
        service = self.matcher.service(service_id or "")
        lines = (line for cell in self._cells(record, "address") for line in cell.splitlines())
        return (", ".join(lines)[:200] or None) if service and service.at_customer else None

    def _status(self, record: Record) -> str:
        """A yes-or-no column outranks the status. Any other word in it is left for the owner to match."""
        for field in ("cancelled", "no_show"):
            for column in self._columns[field]:
                if not (cell := cell_of(record, column)) or key_of(cell) in _NO or re.match("000[01]-", cell):
                    continue
                if key_of(cell) in _YES or re.search(r"\d\d[/.:-]\d| \d{4}", cell):
                    return "Cancelled" if field == "cancelled" else "No-show"
                return cell if status_named(cell) in ("cancelled", "no_show") else f"{column.title}: {cell}"
        return self._cell(record, "status")

    def _customer(self, record: Record, name: str) -> tuple[CustomerDetails, str]:
        """A customer has one number and one address. Any others are kept in the notes."""
        phone, other_phones = self._phones(record)
        emails = [each for cell in self._cells(record, "email") for each in _each(cell)]
        email = next((each for each in emails if "@" in each), emails[0] if emails else None)
        extras = {
            "Other numbers": other_phones,
            "Other email": [each for each in dict.fromkeys(emails) if each != email],
            "Address": [", ".join(cell.splitlines()) for cell in self._cells(record, "address")],
        }
        notes = [
            cell if column.guess == "notes" else f"{column.title}: {cell}"
            for column in self._columns["notes"]
            if (cell := cell_of(record, column))
        ]
        notes += [f"{label}: {', '.join(values)}" for label, values in extras.items() if values]
        return CustomerDetails(name=name, phone=phone, email=email), "\n".join(notes)

    def _phones(self, record: Record) -> tuple[str | None, list[str]]:
        written: list[tuple[str, str]] = []
        for column in self._columns["phone"]:
            kind = cell_of(record, self._kinds[column.index]) if column.index in self._kinds else ""
            if "fax" not in kind.lower() and (cell := cell_of(record, column)):
                written += [(text, kind) for text in _each(cell)]
        texts = [text for text, _ in sorted(written, key=lambda pair: not _MOBILE.search(pair[1]))]
        numbers = [_number(text, self._country) for text in texts]
        if texts and not any(numbers):
            cell = self._cell(record, "phone")[:40]
            if re.fullmatch(r"[\d.,]+e\+?\d+", cell, re.IGNORECASE):
                raise RowError(f'The spreadsheet shortened the phone number to "{cell}". Format that column as text.')
            raise RowError(f'"{cell}" is not a whole phone number.')
        first = next(filter(None, numbers), None)
        others = (number or text for number, text in zip(numbers, texts, strict=True) if number != first)
        return first, list(dict.fromkeys(others))

    def _cells(self, record: Record, field: str) -> list[str]:
        return [cell for column in self._columns[field] if (cell := cell_of(record, column))]

    def _cell(self, record: Record, field: str) -> str:
        for column in self._columns[field]:
            if cell := cell_of(record, column):
                return cell
        return ""


def _each(cell: str) -> list[str]:
    is_one_number = re.fullmatch(r"\d{1,3}(,\d{3})+", cell)  # with a spreadsheet's thousands separators
    return [cell.replace(",", "")] if is_one_number else [part.strip() for part in _SEVERAL.split(cell) if part.strip()]


@lru_cache(maxsize=1024)
def _number(text: str, country: str) -> str | None:
    if re.fullmatch(r"[\d.,]+e\+?\d+", text, re.IGNORECASE):
        return None
    text = re.sub(r"[.,]00?$", "", text) if re.fullmatch(r"\+?\d+[.,]00?", text) else text
    text = re.sub(r"\s*\(?\b[a-z]{1,8}\)?$", "", text[:100], flags=re.IGNORECASE)  # "(home)" is no part of the number
    number = to_e164(text, country)
    digits = re.sub(r"[ ().-]", "", text)
    if len(digits) <= 10 or not digits.isdecimal() or (number and _is_valid(number)):
        return number
    abroad = to_e164(f"+{digits.removeprefix('00')}", country)  # a spreadsheet drops the + of a foreign number
    return abroad if abroad and _is_valid(abroad) else number


def _is_valid(number: str) -> bool:
    return phonenumbers.is_valid_number(phonenumbers.parse(number))


def _minutes(text: str, start: datetime, end: datetime | None) -> int | None:
    if not text:
        return round((end.timestamp() - start.timestamp()) / 60) if end else None
    if re.fullmatch(r"\d(\.\d+)?e\+?0?[012]", text, re.IGNORECASE):
        return round(float(text))
    if re.fullmatch(r"[/X]+", text):  # Open Dental's pattern has a mark for every five minutes
        return 5 * len(text)
    found = re.fullmatch(r"(\d\d?):(\d\d)(?::00)?", text) or re.fullmatch(
        r"(?:(\d\d?(?:\.\d+)?) ?h[a-z]*,? ?)?(?:(\d{1,4})(?:[.,]0+)? ?(?:m[a-z]*\.?)?)?", text.lower()
    )
    if found is None:
        raise RowError(f'"{text[:40]}" is not a length. Write it in minutes, like 45.')
    return round(float(found[1] or 0) * 60) + int(found[2] or 0)
