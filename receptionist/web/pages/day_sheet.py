"""A day or a week of bookings, blocks and holds, laid out for `calendar/grid.html`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import chain, cycle

from sqlalchemy import select as select_columns
from sqlmodel import col, select

from calendar_core.rules import LONGEST_CLAIM, Period, Shift
from calendar_core.tables import Block, Booking, Span
from receptionist.business import Business
from receptionist.business.calendars import KIND_NAMES
from receptionist.business.parts import COLORS
from receptionist.business.variants import base_of
from receptionist.language.en.spoken import written_time
from receptionist.store import customers
from receptionist.store.database import UnitOfWork
from receptionist.store.tables import Conversation, Customer, OnlineAttempt
from receptionist.store.waitlist import WaitlistEntry, WaitlistOffer
from receptionist.tools.blocks import blocks_in
from receptionist.tools.context import ToolContext
from receptionist.tools.reminders import may_want_to_cancel
from receptionist.web.forms.revisions import revision_of

_DAY = 24 * 60
_SIDE_BY_SIDE = 3  # staff whom a week can show hour by hour
_OFF_DUTY_SHOWN = 4  # a larger team's day leaves out those who are off
_STATUS_TAGS = {"requested": "To approve", "completed": "Completed", "no_show": "No-show"}
_DISPLACEMENT_TAGS = {"open": "To move", "asked": "Rebooking", "rang": "Rung"}
_CHANNELS = {"voice": "on the phone", "sms": "by text", "chat": "in a chat"}
_DRAWN = (
    *("id", "revision", "status", "service", "staff", "start_at", "end_at", "buffer_minutes", "gap_after_minutes"),
    *("gap_minutes", "name", "visit_id", "series_id", "notes", "acknowledged_at", "displacement"),
    *("travel_minutes", "address"),
)


@dataclass(slots=True)
class Entry:
    kind: str  # a booking's status; "class"; "block"; "outside" for a busy time of an outside calendar; or "hold"
    resource: str
    title: str
    detail: str
    url: str = ""
    start: int = 0  # minutes after midnight on the wall clock
    end: int = 0
    clean_up: int = 0
    travel: int = 0
    gap: tuple[int, int] | None = None  # minutes from the start, and its length
    colour: str | None = None
    tag: str = ""
    is_unsettled: bool = False
    revision: int | str | None = None  # of one that can be dragged
    visit: str | None = None  # shared by those that move together
    repeats: bool = False
    phone: str | None = None
    notes: str = ""
    roll: str = ""  # of a class
    count: int = 1  # of the bookings that it stands for
    shares: bool = False  # its column with a no-show

    @property
    def is_all_day(self) -> bool:
        return (self.start, self.end) == (0, _DAY)

    @property
    def begins(self) -> str:
        return "All day" if self.is_all_day else clock(self.start)

    @property
    def ends(self) -> str:
        return "" if self.is_all_day else clock(self.end)


@dataclass(frozen=True)
class Column:
    day: date
    id: str
    name: str
    shifts: tuple[Shift, ...]
    entries: list[Entry]
    is_staff: bool

    @property
    def out_for(self) -> str:
        """The reason of a block that takes the whole day."""
        return next((entry.title for entry in self.entries if entry.kind == "block" and entry.is_all_day), "")

    @property
    def bookings(self) -> int:
        return sum(entry.count for entry in self.entries if entry.colour is not None)


@dataclass(frozen=True)
class Day:
    date: date
    columns: list[Column]
    is_closed: bool


@dataclass(frozen=True)
class Sheet:
    days: list[Day]
    first: int  # the minutes that the grid spans
    last: int
    now: int
    is_roster: bool  # a large team's week: a row for each person, with no hours
    off_duty: list[str]  # the names that were left out

    @property
    def hours(self) -> list[str]:
        return [clock(minute).replace(":00", "") for minute in range(self.first, self.last, 60)]

    @property
    def entries(self) -> list[Entry]:
        found = (entry for day in self.days for column in day.columns for entry in column.entries)
        return sorted(found, key=lambda entry: entry.start)


def sheet_of(context: ToolContext, first_day: date, length: int, staff: str = "") -> Sheet:
    business, rules = context.business, context.business.rules
    dates = [first_day + timedelta(days=offset) for offset in range(length)]
    period = rules.whole_days(dates[0], dates[-1])
    placed: dict[tuple[date, str], list[Entry]] = defaultdict(list)
    drawn = (
        _blocks(context, period),
        _bookings(context, period, staff),
        _sessions(context, period),
        _holds(context, period),
    )
    for start, end, entry in chain(*drawn):
        if staff in ("", entry.resource):
            for day, piece in _by_day(business, dates, start, end, entry):
                placed[day, entry.resource].append(piece)
    # A room that is blocked, or someone who has left, gets a column where it needs one.
    ids = [staff] if staff else list(dict.fromkeys([*rules.staff, *(resource for _, resource in placed)]))
    days = [_day(business, day, ids, placed) for day in dates]
    is_roster = length > 1 and not staff and len(rules.staff) > _SIDE_BY_SIDE
    off_duty = []
    if not is_roster and (length > 1 or len(ids) > _OFF_DUTY_SHOWN):
        for columns in (each.columns for each in days):
            busy = [column for column in columns if column.shifts or _has_own_entries(column)]
            off_duty = [column.name for column in columns if column not in busy] if busy and length == 1 else []
            columns[:] = busy or (columns[:1] if length > 1 else columns)
    first, last = _hours_drawn([column for day in days for column in day.columns])
    wall = context.work.now.astimezone(business.zone)
    return Sheet(days, first, last, wall.hour * 60 + wall.minute, is_roster, off_duty)


def colours(business: Business) -> dict[str, str]:
    """By service. Those for which the owner chose none share out, in the list's order, the colours that are left."""
    chosen = {service.color for service in business.services}
    left = cycle([each for each in COLORS if each not in chosen] or COLORS)
    return {service.id: service.color or next(left) for service in business.services}


@cache
def clock(minute: int) -> str:
    return written_time(time(*divmod(minute % _DAY, 60)))


def _day(business: Business, day: date, ids: Sequence[str], placed: dict[tuple[date, str], list[Entry]]) -> Day:
    rules, columns = business.rules, []
    for each in ids:
        entries = sorted(placed.get((day, each), ()), key=lambda entry: (entry.start, -entry.end))
        for absent in (entry for entry in entries if entry.kind == "no_show"):
            for other in entries:
                other.shares |= other.colour is not None and other.start < absent.end and absent.start < other.end
        shifts = rules.working_shifts(rules.staff[each], day) if each in rules.staff else ()
        columns.append(Column(day, each, business.resource_name(each), shifts, entries, each in rules.staff))
    return Day(day, columns, not rules.open_shifts(day) and not any(column.shifts for column in columns))


def _has_own_entries(column: Column) -> bool:
    return any(entry.kind != "outside" for entry in column.entries)


def _hours_drawn(columns: Sequence[Column]) -> tuple[int, int]:
    edges = [minute for column in columns for shift in column.shifts for minute in shift] or [9 * 60, 17 * 60]
    for entry in (entry for column in columns for entry in column.entries if entry.kind != "outside"):
        # Time off that runs past midnight would stretch the grid over the whole night, and so would private evenings.
        edges += [
            m
            for m in (max(0, entry.start - entry.travel), entry.end + entry.clean_up)
            if entry.kind != "block" or 0 < m < _DAY
        ]
    return min(edges) // 60 * 60, min(_DAY, -(-max(edges) // 60) * 60)


def _by_day(
    business: Business, dates: Sequence[date], start: datetime, end: datetime, entry: Entry
) -> Iterator[tuple[date, Entry]]:
    """What runs past midnight is drawn on each of its days, and cannot be dragged."""
    began, ended = start.astimezone(business.zone), end.astimezone(business.zone)
    first, last = began.date(), ended.date()
    entry.start, entry.end = began.hour * 60 + began.minute, ended.hour * 60 + ended.minute
    if first == last:
        entry.end = max(entry.end, entry.start + 1)  # the clocks may have gone back meanwhile
        yield first, entry
        return
    for day in (each for each in dates if first <= each <= last and (each < last or entry.end)):
        minutes = entry.start if day == first else 0, entry.end if day == last else _DAY
        clean_up = entry.clean_up if day == last else 0
        revision = entry.revision if entry.kind == "block" and not entry.end and (last - first).days == 1 else None
        piece = replace(entry, start=minutes[0], end=minutes[1], clean_up=clean_up, travel=0, gap=None)
        yield day, replace(piece, revision=revision)


def _bookings(context: ToolContext, period: Period, staff: str) -> Iterator[tuple[datetime, datetime, Entry]]:
    """Plain rows, since a large team's week has hundreds."""
    business, colour = context.business, colours(context.business)
    name_of = cache(business.service_name)
    query = (
        select_columns(*(getattr(Booking, name) for name in _DRAWN), col(Customer.phone))
        .outerjoin(Customer, col(Customer.id) == Booking.customer_id)
        .where(col(Booking.start_at) > period.start - LONGEST_CLAIM, col(Booking.start_at) < period.end)
        .where(col(Booking.end_at) > period.start, col(Booking.status) != "cancelled")
        .where(col(Booking.session_id).is_(None))
    )
    rows = context.work.session.connection().execute(query.where(col(Booking.staff) == staff) if staff else query).all()
    doubtful = may_want_to_cancel(context.work, [row.id for row in rows])
    for row in rows:
        holds_time = row.status != "no_show"
        tag = _DISPLACEMENT_TAGS.get(row.displacement) or _STATUS_TAGS.get(row.status)
        entry = Entry(
            row.status,
            row.staff,
            row.name,
            " · ".join(filter(None, (name_of(row.service), row.address))),
            f"/bookings/{row.id}",
            clean_up=row.buffer_minutes * holds_time,
            gap=(row.gap_after_minutes, row.gap_minutes) if row.gap_minutes and holds_time else None,
            travel=row.travel_minutes * holds_time,
            colour=colour.get(base_of(row.service), "grey"),
            tag="May cancel: ring" if row.id in doubtful else tag or ("Coming" if row.acknowledged_at else ""),
            is_unsettled=row.displacement in _DISPLACEMENT_TAGS or row.id in doubtful,
            revision=row.revision if row.status in ("requested", "confirmed") else None,
            visit=row.visit_id,
            repeats=row.series_id is not None,
            phone=row.phone,
            notes=row.notes,
        )
        yield row.start_at, row.end_at, entry


def _sessions(context: ToolContext, period: Period) -> Iterator[tuple[datetime, datetime, Entry]]:
    """Each class is one entry, in place of its bookings."""
    business, colour, calendar = context.business, colours(context.business), context.diary.availability()
    seated = select(Booking).where(col(Booking.session_id).is_not(None), Booking.status != "cancelled")
    seated = seated.where(Booking.start_at >= period.start, Booking.start_at < period.end)
    rolls: dict[str | None, list[Booking]] = defaultdict(list)
    for booking in context.work.session.exec(seated.order_by(col(Booking.name))):
        rolls[booking.session_id].append(booking)
    for session in context.diary.sessions_in(period) if rolls or business.rules.classes else ():
        roll, name, url = rolls[session.id], business.service_name(session.service), f"/sessions/{session.id}"
        if session.is_cancelled:
            yield session.start, session.end, Entry("no_show", session.staff, name, "", url, tag="Cancelled")
            continue
        booked = sum(each.seats for each in roll if each.status != "no_show")
        is_hindered = session.end > context.work.now and calendar.obstacle_to(session) is not None
        tags = {"Needs cover": is_hindered, "To approve": any(each.status == "requested" for each in roll)}
        entry = Entry(
            "class",
            session.staff,
            name,
            f"{booked} of {session.seats} seats",
            url,
            clean_up=session.shape.buffer_minutes,
            colour=colour.get(session.service, "grey"),
            tag=next((tag for tag, holds in tags.items() if holds), "Full" if booked >= session.seats else ""),
            is_unsettled=is_hindered,
            roll=", ".join(each.name + f" +{each.seats - 1}" * (each.seats > 1) for each in roll),
            count=len(roll),
        )
        yield session.start, session.end, entry


def _blocks(context: ToolContext, period: Period) -> Iterator[tuple[datetime, datetime, Entry]]:
    for block in blocks_in(context, period):
        yield block.start_at, block.end_at, _block_entry(context.business, block)


def _block_entry(business: Business, block: Block) -> Entry:
    if block.source == "staff":
        entry = Entry("block", block.resource, block.title or "Blocked", "", f"/blocks/{block.id}")
        if block.resource in business.rules.staff:
            entry.revision, entry.visit = revision_of(block), block.series_id
        return entry
    _, calendar = business.outside_calendars.get(block.source, (None, None))
    origin = KIND_NAMES[calendar.kind] if calendar else "Outside calendar"
    return Entry("outside", block.resource, "Busy", origin, f"/calendars#calendar-{block.source}")


def _holds(context: ToolContext, period: Period) -> Iterator[tuple[datetime, datetime, Entry]]:
    work, zone = context.work, context.business.zone
    for span in work.session.exec(select(Span).where(col(Span.expires_at) > work.now)).all():
        is_shown = span.resource in context.business.rules.staff and period.start < span.end_at
        if not (is_shown and span.start_at < period.end and span.expires_at):
            continue
        if span.holder is None:
            booking = work.session.get_one(Booking, span.booking_id)
            title, url = f"Held for {booking.name}", f"/bookings/{booking.id}"
            yield span.start_at, span.end_at, Entry("hold", span.resource, title, "until you decide their move", url)
        else:
            whom, how = _held_for(work, span.holder)
            until = f"until {written_time(span.expires_at.astimezone(zone).time())}"
            yield span.start_at, span.end_at, Entry("hold", span.resource, f"Held for {whom}", f"{until}, {how}")


def _held_for(work: UnitOfWork, holder: str) -> tuple[str, str]:
    if offer := work.session.get(WaitlistOffer, holder):
        entry = work.session.get(WaitlistEntry, offer.entry_id)
        return entry.name if entry else "a customer", "from the waitlist"
    if attempt := work.session.get(OnlineAttempt, holder):
        phone, how = attempt.phone, "booking online"
    else:
        conversation = work.session.get(Conversation, holder)
        phone = (conversation and conversation.phone) or ""
        how = _CHANNELS.get(conversation.channel if conversation else "", "booking now")
    known = customers.owner_of(work, phone) if phone else None
    return known.name if known else f"…{phone[-4:]}" if phone else "a caller", how
