"""What importing a file would do. Nothing is written, and no lock is held."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Literal, NamedTuple

from sqlmodel import col, select

from calendar_core.availability import Availability, Busy
from calendar_core.rules import LONGEST_CLAIM, Period
from calendar_core.slots import Claim, Refusal
from calendar_core.tables import Block, Booking, Span
from receptionist.business import Business
from receptionist.data_transfer.moments import DateOrder, RowError
from receptionist.data_transfer.pacing import paced
from receptionist.data_transfer.rows import RowReader, name_in
from receptionist.data_transfer.sheet import read_sheet
from receptionist.store.database import Database
from receptionist.store.tables import Customer, EventRecord
from receptionist.tools.context import Refused
from receptionist.tools.importing import ImportBooking, ImportCustomer

Verdict = Literal["new", "duplicate", "refused"]
_LONG_AGO = datetime(1960, 1, 1, tzinfo=UTC)  # seen from here, no appointment is past or too soon


@dataclass
class Line:
    number: int
    name: str
    entry: ImportBooking | ImportCustomer | None = None
    verdict: Verdict = "new"
    remark: str = ""  # why it is refused, or what to check


@dataclass
class Plan:
    lines: list[Line]
    notes: list[str] = field(default_factory=list)

    def having(self, verdict: Verdict) -> list[Line]:
        return [line for line in self.lines if line.verdict == verdict]

    @property
    def additions(self) -> str:
        """Such as "3 appointments and 1 customer"."""
        new = self.having("new")
        bookings = sum(isinstance(line.entry, ImportBooking) for line in new)
        counts = ((bookings, "appointment"), (len(new) - bookings, "customer"))
        return " and ".join(f"{count:,} {noun}{'s' * (count != 1)}" for count, noun in counts if count) or "nothing"


def plan_import(database: Database, business: Business, data: bytes, order: DateOrder | None = None) -> Plan:
    sheet = read_sheet(data)
    reader = RowReader(sheet, business, order)
    plan = Plan([])
    for row in paced(sheet.rows):
        line = Line(row.line, " ".join(name_in(row)[:100].split()))
        try:
            line.entry = reader.read(row)
        except RowError as error:
            line.verdict, line.remark = "refused", str(error)
        plan.lines.append(line)
    plan.notes += reader.moments.assumptions.values()
    if sheet.unused:
        plan.notes.append(f"These columns are not used: {', '.join(sheet.unused)[:300]}.")
    _check_customers(database, [(line, line.entry) for line in plan.lines if isinstance(line.entry, ImportCustomer)])
    if bookings := [(line, line.entry) for line in plan.lines if isinstance(line.entry, ImportBooking)]:
        calendar = _Rehearsal(database, business, [entry.start for _, entry in bookings])
        # Rows that name someone go first, so that a row for anyone does not take their place.
        for line, entry in paced(sorted(bookings, key=lambda pair: pair[1].staff is None)):
            calendar.place(line, entry)
    return plan


def _check_customers(database: Database, lines: list[tuple[Line, ImportCustomer]]) -> None:
    if not lines:
        return
    with database.read() as work:
        on_file = work.session.exec(select(Customer.name, Customer.phone, Customer.email)).all()
    seen = {(name.casefold(), phone or email) for name, phone, email in on_file}
    for line, entry in lines:
        key = (entry.customer.name.casefold(), entry.customer.phone or entry.customer.email)
        if key in seen:
            line.verdict = "duplicate"
        seen.add(key)


class _Twin(NamedTuple):
    """A booking with a row's name, service and start."""

    staff: str
    phone: str | None
    cancelled: bool | None  # None for one on file, which stands for the row whatever has become of it


class _Rehearsal:
    """A copy of the calendar, to which the file's own rows are added one by one."""

    def __init__(self, database: Database, business: Business, starts: list[datetime]) -> None:
        self._business = business
        self._now = database.clock()
        self._claims: dict[date, list[Claim]] = defaultdict(list)
        self._blocked: dict[str, list[Period]] = defaultdict(list)
        self._twins: dict[tuple[str, str, datetime], list[_Twin]] = defaultdict(list)
        first, last = min(starts), max(starts) + LONGEST_CLAIM
        spans = select(Span.resource, Span.start_at, Span.end_at).where(
            Span.end_at > first, Span.start_at < last, col(Span.booking_id).is_not(None)
        )
        blocks = select(Block.resource, Block.start_at, Block.end_at).where(Block.end_at > max(first, self._now))
        booked = (
            select(Booking.name, Booking.service, Booking.staff, Customer.phone)
            .select_from(Booking)
            .outerjoin(Customer, col(Customer.id) == Booking.customer_id)
        )
        placed = booked.add_columns(col(Booking.start_at)).where(col(Booking.start_at).between(first, last))
        moves = booked.add_columns(col(EventRecord.data)).join(EventRecord, col(EventRecord.booking_id) == Booking.id)
        with database.read() as work:
            connection = work.session.connection()
            queries = (spans, blocks, placed, moves.where(col(EventRecord.kind) == "Moved"))
            claimed, blocked, standing, moved = (connection.execute(query).all() for query in queries)
        for span in paced(claimed):
            self._claim(Claim(*span))
        for resource, start, end in blocked:
            self._blocked[resource].append(Period(start, end))
        for name, service, staff, phone, start in paced(standing):
            self._twins[name.casefold(), service, start].append(_Twin(staff, phone, None))
        for name, service, _, phone, move in moved:  # an old file must not put a moved booking back
            was = datetime.fromisoformat(move["old_start"])
            self._twins[name.casefold(), service, was].append(_Twin(move["old_staff"], phone, None))

    def place(self, line: Line, entry: ImportBooking) -> None:
        phone, cancelled = entry.customer.phone, entry.status == "cancelled"
        twins = self._twins[entry.customer.name.casefold(), entry.service, entry.start.astimezone(UTC)]
        for twin in twins:
            same_person = twin.staff == entry.staff or twin.phone == phone or not (phone or entry.staff)
            if same_person and twin.cancelled in (None, cancelled):
                line.verdict = "duplicate"
                return
        if cancelled:
            staff = entry.staff or self._business.staff_for(entry.service)[0].id
        elif (found := self._find_room(line, entry)) is None:
            return
        else:
            staff = found
        line.entry = entry.model_copy(update={"staff": staff})
        twins.append(_Twin(staff, phone, cancelled))

    def _find_room(self, line: Line, entry: ImportBooking) -> str | None:
        availability = Availability(self._business.rules, _LONG_AGO, self._busy)
        wants = [entry.want(self._business)]
        usual = availability.fit(wants, entry.start, any_distance=True)
        visit = availability.fit(wants, entry.start, override=True) if isinstance(usual, Refusal) else usual
        if isinstance(visit, Refusal):
            line.verdict, line.remark = "refused", Refused(visit.reason).message
            if visit.reason == "taken":
                line.remark = "That time is taken, by a booking on the calendar or by another row."
            return None
        if isinstance(usual, Refusal) and usual.reason not in ("off_grid", "taken") and entry.start > self._now:
            line.remark = Refused(usual.reason).message
        for claim in visit[0].claims():
            self._claim(claim)
        return visit[0].staff

    def _claim(self, claim: Claim) -> None:
        for day in self._days(claim.start, claim.end):
            self._claims[day].append(claim)

    def _busy(self, period: Period) -> Busy:
        claimed: dict[str, list[Period]] = defaultdict(list)
        for day in self._days(period.start, period.end):
            for resource, start, end in self._claims.get(day, ()):
                claimed[resource].append(Period(start, end))
        return Busy(claimed, self._blocked)

    def _days(self, start: datetime, end: datetime) -> list[date]:
        first, last = map(self._business.rules.local_date, (start, end - timedelta(seconds=1)))
        return [first + timedelta(days=days) for days in range((last - first).days + 1)]
