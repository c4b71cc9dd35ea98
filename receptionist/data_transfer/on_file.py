"""Which of a file's customers and appointments we have already, though either side may have been corrected since."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from rapidfuzz.distance import OSA
from sqlalchemy import Executable, and_, func, or_, select
from sqlmodel import col

from calendar_core.tables import Booking, new_id
from receptionist.business import Business
from receptionist.data_transfer.matching import key_of
from receptionist.data_transfer.pacing import paced
from receptionist.store.database import Database
from receptionist.store.tables import Customer, EventRecord, FormerDetails, ImportedRecord
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.importing import ImportBooking, Person

_DAY = timedelta(days=1)


def name_key(name: str) -> str:
    last, _, first = name.partition(",")
    return key_of(f"{first} {last}")


class People:
    """The customers on file under every name and number that they have had, and those whom the file adds."""

    def __init__(self, database: Database, in_file: Sequence[CustomerDetails]) -> None:
        self.by_id: dict[str, Person] = {}
        self.found_by_name: set[str] = set()
        self._by_name: dict[str, list[tuple[Person, str | None, str | None]]] = defaultdict(list)
        self._by_phone: dict[str | None, list[Person]] = defaultdict(list)
        self._numbers: dict[str, set[str | None]] = defaultdict(set)  # the file's, by name
        for details in in_file:
            self._numbers[name_key(details.name)].add(details.phone)
        details_on_file = (col(Customer.id), col(Customer.name), col(Customer.phone), col(Customer.email))
        customers = select(*details_on_file, col(Customer.notes) != "", col(ImportedRecord.record_id))
        customers = customers.outerjoin(ImportedRecord, _imported(Customer.id, "customer"))
        old_phone = func.coalesce(FormerDetails.phone, FormerDetails.wrong_phone)
        former = select(col(FormerDetails.customer_id), col(FormerDetails.name), old_phone, col(FormerDetails.email))
        self._imported: set[str] = set()
        for identity, name, phone, email, has_notes, imported in paced(rows_of(database, customers)):
            self.by_id[identity] = person = Person(identity, name, phone, email, has_notes, is_on_file=True)
            self.also_known_as(person, name, phone, email)
            self._imported.add(imported)
        for identity, name, phone, email in rows_of(database, former):
            if identity in self.by_id:
                self.also_known_as(self.by_id[identity], name, phone, email)
                self.by_id[identity].outdated |= {phone, email}

    def also_known_as(self, person: Person, name: str, phone: str | None, email: str | None) -> None:
        self._by_name[name_key(name)].append((person, phone, email and email.casefold()))
        self._by_phone[phone].append(person)

    def add(self, details: CustomerDetails) -> Person:
        person = Person(new_id(), details.name, details.phone, details.email)
        self.also_known_as(person, details.name, details.phone, details.email)
        return person

    def find(self, details: CustomerDetails, among_new: bool = True) -> Person | None:
        """By name and number or email. A full name is enough where only one person has it and nothing disagrees."""
        key, phone, email = name_key(details.name), details.phone, details.email and details.email.casefold()
        if not (namesakes := self._by_name.get(key)):
            return None
        same = [person for person, theirs, _ in namesakes if phone and theirs == phone]
        same = same or [person for person, _, theirs in namesakes if email and theirs == email]
        same = same or [person for person, *theirs in namesakes if theirs == [phone, email]]
        if same:
            return same[0]
        person = namesakes[0][0]
        is_alone = all(each is person for each, _, _ in namesakes) and len(self._numbers[key] - {None}) <= 1
        disagrees = (phone and person.phone) or (email and person.email)
        if not is_alone or disagrees or " " not in details.name or not (among_new or person.is_on_file):
            return None
        self.found_by_name.add(person.id)
        return person

    def lookalike(self, details: CustomerDetails) -> Person | None:
        """Someone from an earlier import who is not in this file, and differs from this row by a slip of the pen."""
        near: list[Person] = [*self._by_phone.get(details.phone or "", ())]
        near += [person for person, _, _ in self._by_name.get(name_key(details.name), ())]
        for person in near:
            is_in_file = person.phone in self._numbers.get(name_key(person.name), ())
            if person.id in self._imported and not is_in_file and is_a_slip(details, person):
                return person
        return None


def is_a_slip(details: CustomerDetails, person: Person) -> bool:
    names = OSA.distance(name_key(details.name), name_key(person.name))
    return names + OSA.distance(details.phone or "", person.phone or "") <= 2


@dataclass(eq=False)
class Twin:
    """A booking on file, which may be what a row means."""

    person: Person | None
    start: datetime
    services: set[str]
    is_cancelled: bool
    run_id: int | None  # of the import that made it
    outside_id: str | None
    places: list[tuple[datetime, str]] = field(default_factory=list)  # each start and staff member that it has had


class Twins:
    """Pairs rows with bookings, one to one, from the surest likeness to the least."""

    def __init__(self, database: Database, business: Business, people: People, first: datetime, last: datetime) -> None:
        self._people, self._business = people, business
        self._local_date = lru_cache(maxsize=None)(business.rules.local_date)
        self._days = (self._local_date(first), self._local_date(last))
        self._at: dict[datetime, list[tuple[Twin, str]]] = defaultdict(list)
        self._imported_for: dict[str, list[Twin]] = defaultdict(list)
        self._paired: set[Twin] = set()
        self._runs: set[int | None] = set()  # the imports that this file repeats
        moves = select(col(EventRecord.booking_id), col(EventRecord.data)).where(col(EventRecord.kind) == "Moved")
        wanted = or_(
            col(Booking.start_at).between(first - _DAY, last + _DAY),
            col(Booking.id).in_(moves.with_only_columns(col(EventRecord.booking_id))),
            and_(col(ImportedRecord.outside_id).is_not(None), col(Booking.start_at) > database.clock()),
        )
        withdrawn = select(col(ImportedRecord.record_id)).where(col(ImportedRecord.kind) == "withdrawn")
        facts = (Booking.id, Booking.customer_id, Booking.start_at, Booking.staff, Booking.service, Booking.status)
        query = select(*map(col, (*facts, ImportedRecord.run_id, ImportedRecord.service, ImportedRecord.outside_id)))
        query = query.outerjoin(ImportedRecord, _imported(Booking.id, "booking"))
        twins = {}
        for row in paced(rows_of(database, query.where(wanted, col(Booking.id).not_in(withdrawn)))):
            identity, customer_id, start, staff, service, status, run_id, first_service, outside_id = row
            person, services = people.by_id.get(customer_id), {service, first_service}
            twins[identity] = twin = Twin(person, start, services, status == "cancelled", run_id, outside_id)
            self._place(twin, start, staff)
            if run_id and person:
                self._imported_for[person.id].append(twin)
        for identity, move in rows_of(database, moves):  # an old file must not put a moved booking back
            if identity in twins:
                self._place(twins[identity], datetime.fromisoformat(move["old_start"]), move["old_staff"])

    def pair(self, entries: Sequence[ImportBooking]) -> dict[int, Twin]:
        """By the entry's index."""
        pairs: dict[int, Twin] = {}
        waiting = {index: self._people.find(e.customer) for index, e in enumerate(entries) if e.start in self._at}
        tests: tuple[Callable[[ImportBooking, Person | None, Twin, str], bool], ...] = (_same, _changed, _corrected)
        for test in tests:
            for index, person in paced(list(waiting.items())):
                entry = entries[index]
                for twin, staff in self._at[entry.start]:
                    if twin not in self._paired and test(entry, person, twin, staff):
                        pairs[index] = twin
                        self._paired.add(twin)
                        del waiting[index]
                        if twin.person and person is None and is_a_slip(entry.customer, twin.person):
                            details = entry.customer
                            self._people.also_known_as(twin.person, details.name, details.phone, details.email)
                        break
        self._runs = {twin.run_id for twin in self._paired}
        return pairs

    def at_another_time(self, entry: ImportBooking, person: Person) -> Twin | None:
        """Call it after `pair`. A booking that an earlier import made of what is now this row."""
        for twin in self._left_over(entry, person):
            if entry.outside_id and twin.outside_id:
                is_it = entry.outside_id == twin.outside_id
            else:
                day = self._local_date(twin.start)
                is_missing = twin.run_id in self._runs and self._days[0] <= day <= self._days[1]
                is_it = entry.staff in (None, twin.places[0][1]) and (
                    is_missing or day == self._local_date(entry.start)
                )
            if is_it:
                self._paired.add(twin)
                return twin
        return None

    def _left_over(self, entry: ImportBooking, person: Person) -> Iterator[Twin]:
        for twin in self._imported_for.get(person.id, ()):
            is_open = twin not in self._paired and not twin.is_cancelled and entry.status != "cancelled"
            if is_open and entry.service in twin.services:
                yield twin

    def _place(self, twin: Twin, start: datetime, staff: str) -> None:
        twin.places.append((start, staff))
        self._at[start].append((twin, staff))


def rows_of(database: Database, query: Executable) -> Sequence[Any]:
    with database.read() as work:
        return work.session.connection().execute(query).all()


def _imported(identity: Any, kind: str) -> Any:
    return and_(col(ImportedRecord.record_id) == identity, col(ImportedRecord.kind) == kind)


def _same(entry: ImportBooking, person: Person | None, twin: Twin, staff: str) -> bool:
    is_alike = twin.is_cancelled == (entry.status == "cancelled") and entry.staff in (None, staff)
    return is_alike and _changed(entry, person, twin, staff)


def _changed(entry: ImportBooking, person: Person | None, twin: Twin, staff: str) -> bool:
    """One on file stands for the row whatever has become of it."""
    if twin.person is None or entry.service not in twin.services:
        return False
    is_namesake = name_key(twin.person.name) == name_key(entry.customer.name)
    return twin.person is person or (is_namesake and entry.staff == staff)


def _corrected(entry: ImportBooking, person: Person | None, twin: Twin, staff: str) -> bool:
    """The row's service, name or number differs, but it is the same place in the same person's day."""
    if twin.person is None or twin.is_cancelled != (entry.status == "cancelled") or entry.staff not in (None, staff):
        return False
    if twin.person is person:
        return bool(twin.run_id or entry.staff)
    return bool(twin.run_id) and entry.service in twin.services and is_a_slip(entry.customer, twin.person)
