"""One day's bookings and blocks, laid out for `calendar/day.html`."""

from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cache

from sqlmodel import col, select

from calendar_core.rules import LONGEST_CLAIM, Shift
from calendar_core.tables import Block, Booking
from receptionist.business import Business
from receptionist.business.calendars import KIND_NAMES
from receptionist.language.en.spoken import written_time
from receptionist.store.tables import Customer
from receptionist.tools.blocks import blocks_in
from receptionist.tools.context import ToolContext

_DAY = 24 * 60
_SHORTEST_DRAWN = 15  # minutes: room for one line of text


@dataclass
class Entry:
    url: str
    kind: str  # a booking's status, "block", or "outside" for a busy time of an outside calendar
    resource: str
    who: str
    title: str
    start: int  # minutes after midnight on the wall clock
    end: int
    service: str = ""
    phone: str | None = None
    notes: str = ""
    acknowledged: bool = False
    lane: int = 0
    lanes: int = 1
    origin: str = ""  # the kind of outside calendar

    @property
    def drawn_end(self) -> int:
        return max(self.end, self.start + _SHORTEST_DRAWN)

    @property
    def begins(self) -> str:
        return "All day" if (self.start, self.end) == (0, _DAY) else _clock(self.start)

    @property
    def ends(self) -> str:
        return "" if (self.start, self.end) == (0, _DAY) else _clock(self.end)


@dataclass(frozen=True)
class Column:
    id: str
    name: str
    shifts: tuple[Shift, ...]
    entries: list[Entry]


@dataclass(frozen=True)
class DaySheet:
    day: date
    entries: list[Entry]
    columns: list[Column]
    first: int  # the minutes that the grid spans
    last: int
    now: int | None
    is_closed: bool

    @property
    def hours(self) -> list[tuple[int, str]]:
        return [(minute, _clock(minute)) for minute in range(self.first, self.last, 60)]


def day_sheet(context: ToolContext, day: date, staff: str = "") -> DaySheet:
    business, rules = context.business, context.business.rules
    entries = [entry for entry in _entries(context, day) if staff in ("", entry.resource)]
    entries.sort(key=lambda entry: (entry.start, -entry.end, entry.who))
    # A room that is blocked, or someone who has left, gets a column on the days that need one.
    ids = [staff] if staff else dict.fromkeys([*rules.staff, *(entry.resource for entry in entries)])
    shifts = {each: rules.working_shifts(rules.staff[each], day) if each in rules.staff else () for each in ids}
    edges = [minute for own in shifts.values() for shift in own for minute in shift] or [9 * 60, 17 * 60]
    for entry in entries:
        # Time off that runs past midnight would stretch the grid over the whole night, and so would private evenings.
        if entry.kind != "outside":
            edges += [m for m in (entry.start, entry.drawn_end) if entry.kind != "block" or 0 < m < _DAY]
    first, last = min(edges) // 60 * 60, min(_DAY, -(-max(edges) // 60) * 60)
    drawn = [entry for entry in entries if entry.kind != "outside" or (entry.start < last and entry.end > first)]
    columns = [
        Column(each, resource_name(business, each), own, _side_by_side([e for e in drawn if e.resource == each]))
        for each, own in shifts.items()
    ]
    now = _minute(business, day, context.work.now)
    is_closed = not rules.open_shifts(day) and not any(column.shifts for column in columns)
    return DaySheet(day, entries, columns, first, last, now if first < now < last else None, is_closed)


def resource_name(business: Business, resource: str) -> str:
    kind, _, number = resource.partition("#")
    room = next((each for each in business.resources if number and each.id == kind), None)
    return f"{room.name} {number}" if room else business.staff_name(resource)


def _entries(context: ToolContext, day: date) -> list[Entry]:
    business = context.business
    period = business.rules.whole_days(day, day)
    query = (
        select(Booking, Customer.phone)
        .outerjoin(Customer, col(Customer.id) == Booking.customer_id)
        .where(Booking.start_at > period.start - LONGEST_CLAIM, Booking.start_at < period.end)
        .where(Booking.end_at > period.start, Booking.status != "cancelled")
    )
    bookings = [
        Entry(
            f"/bookings/{booking.id}",
            booking.status,
            booking.staff,
            business.staff_name(booking.staff),
            booking.name,
            _minute(business, day, booking.start_at),
            _minute(business, day, booking.end_at),
            business.service_name(booking.service),
            phone,
            booking.notes,
            booking.status == "confirmed" and booking.acknowledged_at is not None,
        )
        for booking, phone in context.work.session.exec(query)
    ]
    return bookings + [_block_entry(business, day, block) for block in blocks_in(context, period)]


def _block_entry(business: Business, day: date, block: Block) -> Entry:
    who = resource_name(business, block.resource)
    start, end = (_minute(business, day, instant) for instant in (block.start_at, block.end_at))
    if block.source == "staff":
        return Entry(f"/blocks/{block.id}", "block", block.resource, who, block.title or "Blocked", start, end)
    _, calendar = business.outside_calendars.get(block.source, (None, None))
    origin = KIND_NAMES[calendar.kind] if calendar else "Outside calendar"
    return Entry(
        f"/calendars#calendar-{block.source}", "outside", block.resource, who, "Busy", start, end, origin=origin
    )


def _side_by_side(entries: list[Entry]) -> list[Entry]:
    """Entries overlap when one sits in another's gap, or under a block. They must come in order of start."""
    cluster: list[Entry] = []
    for entry in entries:
        used = {other.lane for other in cluster if other.drawn_end > entry.start}
        cluster = [*cluster, entry] if used else [entry]
        entry.lane = min(set(range(len(used) + 1)) - used)
        lanes = max(other.lane for other in cluster) + 1
        for other in cluster:
            other.lanes = lanes
    return entries


def _minute(business: Business, day: date, instant: datetime) -> int:
    wall = instant.astimezone(business.zone)
    return max(0, min(_DAY, (wall.date() - day).days * _DAY + wall.hour * 60 + wall.minute))


@cache
def _clock(minute: int) -> str:
    return written_time(time(*divmod(minute % _DAY, 60)))
