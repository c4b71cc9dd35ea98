"""What importing a file would do. Nothing is written, and no lock is held."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from calendar_core.slots import Slot
from receptionist.business import Business
from receptionist.data_transfer.columns import IGNORED
from receptionist.data_transfer.matching import FORMER, Choices, Match, key_of
from receptionist.data_transfer.moments import RowError
from receptionist.data_transfer.on_file import People, Twin, Twins, name_key
from receptionist.data_transfer.pacing import paced
from receptionist.data_transfer.rehearsal import Rehearsal
from receptionist.data_transfer.rows import LeftOut, RowReader
from receptionist.data_transfer.sheet import Sheet, read_sheet
from receptionist.store.database import Database
from receptionist.tools.importing import ImportBooking, ImportCustomer, Person

Verdict = Literal["new", "duplicate", "refused", "skipped"]
_NO_CHOICES = Choices()
_MOST_AT_ONE_TIME = 200  # as many as there can be staff


@dataclass
class Line:
    number: int
    name: str
    entry: ImportBooking | ImportCustomer | None = None
    verdict: Verdict = "new"
    remark: str = ""  # why it is refused, or what to check
    person: Person | None = None
    slot: Slot | None = None


@dataclass
class Plan:
    sheet: Sheet
    based_on: Business
    business: Business  # with the services and staff that the owner chose to add
    lines: list[Line] = field(default_factory=list)  # none while the sheet has a problem
    matches: list[Match] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    run_id: int | None = None  # once it has been carried out

    def having(self, verdict: Verdict) -> list[Line]:
        return [line for line in self.lines if line.verdict == verdict]

    @property
    def additions(self) -> str:
        kinds = Counter(
            "appointment" if line.slot else "update" if line.person and line.person.is_on_file else "customer"
            for line in self.having("new")
        )
        return counted(kinds["appointment"], kinds["customer"], kinds["update"])


def counted(appointments: int, customers: int, updates: int = 0) -> str:
    """Such as "3 appointments and 1 customer"."""
    counts = ((appointments, "appointment"), (customers, "customer"), (updates, "customer"))
    parts = [f"{count:,} {noun}{'s' * (count != 1)}" if count else "" for count, noun in counts]
    parts[2] = parts[2] and f"missing details for {parts[2]}"
    *first, last = list(filter(None, parts)) or ["nothing"]
    return f"{', '.join(first)} and {last}" if first else last


def plan_import(database: Database, business: Business, data: bytes, choices: Choices = _NO_CHOICES) -> Plan:
    sheet = read_sheet(data, business, choices, database.clock())
    plan = Plan(sheet, business, business)
    if sheet.problem:
        return plan
    reader = RowReader(sheet, business, choices)
    for record in paced(sheet.records):
        line = Line(record.line, " ".join(reader.name(record)[:100].split()))
        try:
            line.entry = reader.read(record)
        except RowError as error:
            line.verdict, line.remark = "refused", str(error)
        except LeftOut:
            line.verdict = "skipped"
        plan.lines.append(line)
    bookings = [(line, line.entry) for line in plan.lines if isinstance(line.entry, ImportBooking)]
    plan.business = reader.matcher.widened((entry.service, entry.staff, entry.minutes) for _, entry in bookings)
    plan.matches = list(reader.matcher.matches.values())
    people = People(database, [line.entry.customer for line in plan.lines if line.entry])
    _check_customers(people, [(line, line.entry) for line in plan.lines if isinstance(line.entry, ImportCustomer)])
    if bookings:
        _check_bookings(database, plan.business, people, bookings)
    plan.notes = [*sheet.notes, *reader.assumptions, *reader.matcher.unused_choices(), *_notes(plan, reader, people)]
    return plan


def _check_customers(people: People, lines: list[tuple[Line, ImportCustomer]]) -> None:
    for line, entry in paced(lines):
        details = entry.customer
        if person := people.find(details, among_new=False):
            gaps = person.fill(details, entry.notes)
            line.person, line.verdict = person, "new" if gaps and person.is_on_file else "duplicate"
            if gaps and not person.is_on_file:
                line.remark = "An earlier row is the same customer, and only its details are imported."
            elif details.phone not in (None, person.phone):
                line.remark = "The customer has another number on file, which stays."
        elif person := people.lookalike(details):
            line.verdict = "refused"
            line.remark = (
                f"This looks like a correction of {', '.join(filter(None, (person.name, person.phone)))}, from an "
                "earlier import. Change that customer, or add this one by hand if they are someone else."
            )
        else:
            line.person = people.add(details)
            line.person.fill(details, entry.notes)


def _check_bookings(
    database: Database, business: Business, people: People, lines: list[tuple[Line, ImportBooking]]
) -> None:
    lines = _without_repeats(lines)
    entries = [entry for _, entry in lines]
    twins = Twins(database, business, people, min(e.start for e in entries), max(e.start for e in entries))
    pairs = twins.pair(entries)
    for index, twin in pairs.items():
        lines[index][0].verdict, lines[index][0].remark = "duplicate", _difference(entries[index], twin, business)
    fresh = [pair for index, pair in enumerate(lines) if index not in pairs]
    # Rows with a number go first, so that a row with only the name finds that customer.
    for line, entry in paced(sorted(fresh, key=lambda pair: pair[1].customer.phone is None)):
        line.person = people.find(entry.customer) or people.add(entry.customer)
    calendar = Rehearsal(database, business, entries)
    # Rows that name someone go first, so that a row for anyone does not take their place.
    for line, entry in paced(sorted(fresh, key=lambda pair: pair[1].staff is None)):
        try:
            if line.person and (earlier := twins.at_another_time(entry, line.person)):
                start = earlier.start.astimezone(business.zone)
                raise RowError(
                    f"An earlier import put this on {start.day} {start:%b %Y at %H:%M}. Move it on the calendar, or "
                    "undo that import. If it is a further appointment, book it by hand."
                )
            line.slot, line.remark = calendar.place(entry)
        except RowError as error:
            line.verdict, line.remark = "refused", str(error)


def _without_repeats(lines: list[tuple[Line, ImportBooking]]) -> list[tuple[Line, ImportBooking]]:
    seen: dict[object, list[ImportBooking]] = {}
    for line, entry in paced(lines):
        key = (name_key(entry.customer.name), entry.service, entry.start, entry.status == "cancelled")
        alike = seen.setdefault(key, [])
        if any(_repeats(entry, earlier) for earlier in alike[:_MOST_AT_ONE_TIME]):
            line.verdict = "duplicate"
        else:
            alike.append(entry)
    return [(line, entry) for line, entry in lines if line.verdict == "new"]


def _repeats(entry: ImportBooking, earlier: ImportBooking) -> bool:
    """Two walk-ins can have the same service at the same time, each with their own staff member."""
    if entry.staff and earlier.staff:
        return entry.staff == earlier.staff
    return entry.customer.phone in (None, earlier.customer.phone)


def _difference(entry: ImportBooking, twin: Twin, business: Business) -> str:
    """What is on file stays, but the owner should hear where the file says something else."""
    if entry.status == "cancelled" and not twin.is_cancelled:
        return "The file has it as cancelled, but it is still booked here."
    if entry.service not in twin.services:
        return f"It is on file as {' or '.join(map(business.service_name, filter(None, twin.services)))}, and stays so."
    if entry.staff and all(entry.staff != staff for _, staff in twin.places):
        return f"It is on file with {business.staff_name(twin.places[0][1])}, and stays so."
    return ""


def _notes(plan: Plan, reader: RowReader, people: People) -> list[str]:
    columns, business = plan.sheet.columns, plan.business
    notes = [column.remark for column in columns if column.remark]
    for column in columns:
        zones = [value for value in column.values if "/" in value and value != business.timezone]
        if key_of(column.heading) == "timezone" and zones and plan.sheet.has_appointments:
            notes.append(f'Times are read as {business.timezone}, though "{column.title}" has {zones[0][:40]}.')
    for match in reader.matcher.additions():
        if service := business.service(match.target or "") if match.kind == "service" else None:
            notes.append(
                f'The service "{service.name}" is added, at {service.minutes} minutes. Only staff can book it until '
                "you open it to callers in Settings."
            )
        else:
            hours = "no hours, so nobody is offered them" if match.choice == FORMER else "your opening hours"
            notes.append(f'"{match.word}" is added to the staff, with the services of their rows and {hours}.')
    if by_name := len(people.found_by_name & {line.person.id for line in plan.having("new") if line.person}):
        notes.append(f"The full name alone matched {counted(0, by_name)}, where one side has no number or email.")
    if unused := [
        column.title for column in columns if column.field == IGNORED and column.values and not column.remark
    ]:
        notes.append(f"These columns are not used: {', '.join(unused)[:600]}.")
    return notes
