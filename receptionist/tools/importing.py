"""Taking over customers and appointments from another book, many at a time. Nobody is texted.

Subscribers take many times as long as the insert, so they hear only of a booking that is mirrored. For the rest, this
writes the event, the consent and the mark of closed time itself, and leaves the reminders to the worker.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import insert, or_, select, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import IntegrityError
from sqlmodel import SQLModel, col

from calendar_core.adopting import TAKING_NO_TIME, Adopted, adopt
from calendar_core.class_rows import open_for
from calendar_core.diary import refusal_for
from calendar_core.slots import Slot
from calendar_core.tables import Booking, new_id
from receptionist.business import Business
from receptionist.business.places import StreetAddress
from receptionist.business.values import Name
from receptionist.events import Booked, CustomerChanged
from receptionist.store import outbox
from receptionist.store.tables import Customer, EventRecord, ImportedRecord, PhoneLine
from receptionist.tools.context import Arguments, Id, Instant, Note, Refused, ServiceKey, ToolContext
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.displacement import count_as_kept
from receptionist.tools.reminders import REPLAN

Status = Literal["requested", "confirmed", "cancelled", "completed", "no_show"]
CONSENT = "was imported from earlier records"


class ImportCustomer(Arguments):
    customer: CustomerDetails
    notes: Note = ""


class ImportBooking(Arguments):
    customer: CustomerDetails
    service: ServiceKey
    staff: Id | None = None
    start: Instant
    minutes: int | None = Field(None, ge=5, le=720)  # in place of the service's own length
    seats: int = Field(1, ge=1, le=500)
    status: Status = "confirmed"
    notes: Note = ""
    address: StreetAddress | None = None
    price: Name | None = None  # as it was quoted
    outside_id: str | None = None

    @property
    def takes_time(self) -> bool:
        return self.status not in TAKING_NO_TIME


@dataclass(eq=False)
class Person:
    """The customer whom one or more rows mean."""

    id: str
    name: str
    phone: str | None
    email: str | None
    has_notes: bool = False
    is_on_file: bool = False
    outdated: set[str | None] = field(default_factory=set)  # numbers and addresses that were taken off their record

    def fill(self, details: CustomerDetails, notes: str) -> bool:
        """Whether these would fill a gap. What is on file is newer than what another system exported, and stays."""
        before = (self.phone, self.email, self.has_notes)
        phone, email = (None if each in self.outdated else each for each in (details.phone, details.email))
        self.phone, self.email = self.phone or phone, self.email or email
        self.has_notes = self.has_notes or bool(notes)
        return before != (self.phone, self.email, self.has_notes)


@dataclass(frozen=True)
class Addition:
    entry: ImportBooking | ImportCustomer
    person: Person
    slot: Slot | None  # for a booking


def import_rows(context: ToolContext, run_id: int | None, rows: Sequence[Addition]) -> list[Refused | None]:
    """The rows were planned without a lock, so whatever may have changed since is checked again."""
    if context.actor.is_customer:
        return [Refused("not_allowed")] * len(rows)
    context.diary.begin_write()  # two imports at once take turns
    batch = _Batch(context, run_id, rows)
    booking_ids = [new_id() for _ in rows]
    results = [batch.check(row) for row in rows]
    placed = [index for index, row in enumerate(rows) if row.slot and getattr(row.entry, "takes_time", False)]
    slots = [slot for index in placed if (slot := rows[index].slot)]
    for index in compress(placed, context.diary.takes_a_sessions_time(slots)):
        results[index] = results[index] or Refused("taken")
    results = [refused or _open_session(context, row) for row, refused in zip(rows, results, strict=True)]
    bookings = [
        Adopted(row.slot, batch.booking_values(row, row.entry, identity))
        for row, identity, refused in zip(rows, booking_ids, results, strict=True)
        if row.slot and isinstance(row.entry, ImportBooking) and not refused
    ]
    taken = adopt(batch.connection, context.business.rules, bookings)
    for index, (row, identity) in enumerate(zip(rows, booking_ids, strict=True)):
        if identity in taken:
            results[index] = Refused("taken")
        elif results[index] is None:
            batch.keep(row, identity)
    batch.write()
    return results


def _open_session(context: ToolContext, row: Addition) -> Refused | None:
    if not (row.slot and row.slot.session and isinstance(row.entry, ImportBooking) and row.entry.takes_time):
        return None
    try:
        with context.work.session.begin_nested():
            open_for(context.work.session, context.business.rules, row.slot)
    except IntegrityError as error:
        return Refused(refusal_for(error).reason)
    return None


def mirrored_calendars(business: Business, staff: str) -> list[str]:
    calendars = business.outside_calendars.items()
    return [key for key, (member, calendar) in calendars if member.id == staff and calendar.is_mirrored]


class _Batch:
    def __init__(self, context: ToolContext, run_id: int | None, rows: Sequence[Addition]) -> None:
        self._context, self._now, self._run_id = context, context.work.now, run_id
        self.connection = context.work.session.connection()
        self._inserts: dict[type[SQLModel], list[dict[str, Any]]] = {Customer: [], EventRecord: [], ImportedRecord: []}
        self._to_text: set[str] = set()
        self._coming: list[str] = []
        numbers = {number for row in rows for number in (row.person.phone, row.entry.customer.phone) if number}
        related = or_(
            col(Customer.id).in_({row.person.id for row in rows}),
            col(Customer.phone).in_(numbers),
            col(Customer.name).in_({row.person.name for row in rows if not row.person.phone}),
        )
        self._customers = {
            each["id"]: dict(each) for each in self.connection.execute(select(Customer).where(related)).mappings()
        }
        self._by_details = {(each["name"], each["phone"] or each["email"]): each for each in self._customers.values()}
        self._owned = {each["phone"] for each in self._customers.values() if each["owns_phone"]}
        facts = map(col, (Booking.customer_id, Booking.start_at, Booking.service, Booking.staff, Booking.status))
        theirs = select(*facts).where(
            col(Booking.customer_id).in_(self._customers),
            col(Booking.start_at).in_({r.slot.start for r in rows if r.slot}),
        )
        self._booked = {(*each[:4], each[4] == "cancelled") for each in self.connection.execute(theirs)}

    def check(self, row: Addition) -> Refused | None:
        customer = self._customer(row.person)
        if customer is None:
            return Refused("unknown_customer") if row.person.is_on_file else None
        if row.slot is None or isinstance(row.entry, ImportCustomer):
            return None if self._gaps(row, customer) else Refused("already_there")
        same = (customer["id"], row.slot.start, row.slot.service, row.slot.staff, row.entry.status == "cancelled")
        return Refused("already_there") if same in self._booked else None

    def booking_values(self, row: Addition, entry: ImportBooking, identity: str) -> dict[str, Any]:
        customer = self._customer(row.person) or {"id": row.person.id, "name": row.person.name}
        values = {"id": identity, "status": entry.status, "notes": entry.notes, "created_at": self._now}
        service = self._context.business.service(entry.service)
        values |= {
            "price": entry.price,
            "address": entry.address,
            "window_minutes": service.arrival_window_minutes if service else 0,
        }
        return values | {"customer_id": customer["id"], "name": customer["name"], "source": self._context.actor.source}

    def keep(self, row: Addition, booking_id: str) -> None:
        if customer := self._customer(row.person):
            self._fill(customer, self._gaps(row, customer))
        else:
            customer = self._add(row)
        if row.slot is None or isinstance(row.entry, ImportCustomer):
            return
        self._note("booking", booking_id, row.entry.outside_id, row.slot.service)
        is_coming = row.entry.takes_time and row.slot.end > self._now
        if is_coming and mirrored_calendars(self._context.business, row.slot.staff):
            self._context.record(Booked(booking_id=booking_id, revision=1, notify=False))
        elif row.entry.status != "cancelled":
            event = {"kind": Booked.__name__, "actor": "import", "booking_id": booking_id, "created_at": self._now}
            self._inserts[EventRecord].append(event | {"data": {"revision": 1, "notify": False, "source": "import"}})
            self._to_text.add(customer["phone"])
            self._coming += [booking_id] * is_coming

    def write(self) -> None:
        for table, rows in self._inserts.items():
            if rows:
                self.connection.execute(insert(table), rows)
        if numbers := sorted(filter(None, self._to_text)):
            consent = {"consent": CONSENT, "consent_at": self._now}
            lines = (postgresql if self.connection.dialect.name == "postgresql" else sqlite).insert(PhoneLine)
            lines = lines.on_conflict_do_update(
                index_elements=["number"], set_=consent, where=col(PhoneLine.consent).is_(None)
            )
            self.connection.execute(lines, [{"number": number} | consent for number in numbers])
        if self._coming:
            count_as_kept(self._context.work, self._context.business, self._coming)
            # In one lane, which leaves the worker's other threads for texts.
            outbox.enqueue(
                self._context.work, REPLAN, f"{REPLAN}:{new_id()}", {"booking_ids": self._coming}, lane=REPLAN
            )

    def _customer(self, person: Person) -> dict[str, Any] | None:
        """Someone whom the plan would add may have been added meanwhile."""
        twin = None if person.is_on_file else self._by_details.get((person.name, person.phone or person.email))
        return self._customers.get(person.id) or twin

    def _gaps(self, row: Addition, customer: dict[str, Any]) -> dict[str, str]:
        details, notes = row.entry.customer, "" if row.slot else row.entry.notes
        given = {"phone": details.phone, "email": details.email, "notes": notes}
        return {key: new for key, new in given.items() if new and not customer[key] and new not in row.person.outdated}

    def _add(self, row: Addition) -> dict[str, Any]:
        person, details = row.person, row.entry.customer
        phone = person.phone or details.phone
        customer = {"id": person.id, "name": person.name, "phone": phone, "email": person.email or details.email}
        added = customer | {"notes": "" if row.slot else row.entry.notes, "created_at": self._now}
        self._customers[person.id] = added | {"owns_phone": self._takes_over(phone)}
        self._inserts[Customer].append(self._customers[person.id])
        self._note("customer", person.id)
        return self._customers[person.id]

    def _fill(self, customer: dict[str, Any], gaps: dict[str, str]) -> None:
        if not gaps:
            return
        values = gaps | ({"owns_phone": self._takes_over(gaps["phone"])} if "phone" in gaps else {})
        customer.update(values)
        if any(customer is added for added in self._inserts[Customer]):
            return
        self.connection.execute(update(Customer).where(col(Customer.id) == customer["id"]).values(values))
        for kind in gaps:
            self._note(kind, customer["id"])
        if "phone" in gaps:
            self._to_text.add(gaps["phone"])
            self._context.record(CustomerChanged(customer_id=customer["id"], change="edited"))

    def _takes_over(self, phone: str | None) -> bool:
        """The first customer on a number is the one who is greeted by name."""
        is_free = phone is None or phone not in self._owned
        self._owned.add(phone)
        return is_free

    def _note(self, kind: str, record_id: str, outside_id: str | None = None, service: str | None = None) -> None:
        record = {"run_id": self._run_id, "kind": kind, "record_id": record_id}
        self._inserts[ImportedRecord].append(record | {"outside_id": outside_id, "service": service})
