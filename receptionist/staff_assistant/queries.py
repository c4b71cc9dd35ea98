"""Questions about the calendar."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import groupby

from sqlmodel import col, select

from calendar_core.constraints import DayRange, Days
from calendar_core.tables import Block, Booking
from receptionist.language.en.spoken import written_time
from receptionist.language.staff_request import StaffRequest
from receptionist.staff_assistant import classes, finding, words
from receptionist.staff_assistant.answer import Ask, Occurrence, Outcome, Told
from receptionist.staff_assistant.booking import service_for
from receptionist.tools.availability import CheckAvailability, Part, check_availability
from receptionist.tools.blocks import blocks_in
from receptionist.tools.context import Refused, ToolContext

LONGEST_LOOK = timedelta(days=366)
_LINES, _SESSIONS = 40, 6


def agenda(context: ToolContext, request: StaffRequest) -> Outcome:
    first, last = _days(context, request, LONGEST_LOOK if request.customer else timedelta())
    if not timedelta() <= last - first <= LONGEST_LOOK:
        return Ask("day", "I can look at up to a year at a time. Which days?")
    entries = _entries(context, request, first, last)
    whose = request.customer or (words.people(context, request.staff) if request.staff else None)
    span = f"on {words.day(context, first)}"
    if last != first:
        span = f"from {words.day(context, first)} to {words.day(context, last)}"
    heading = f"{f'for {whose} ' if whose else ''}{span}"
    sessions = [] if request.customer else classes.sessions_of(context, request, first, last)
    sessions = [each for each in sessions if not request.staff or each.staff in request.staff]
    if not (entries or sessions):
        return Told(f"There is nothing {heading}.")
    shown = {each.id for each in sessions}
    rest, lines = [each for each in entries if isinstance(each, Block) or each.session_id not in shown], list[str]()
    for session in sessions:
        earlier = bisect_right(rest, session.start, key=lambda each: each.start_at)
        lines += [*describe_entries(context, rest[:earlier]), classes.line_for(context, session, first == last)]
        del rest[:earlier]
    lines += describe_entries(context, rest)
    if first == last:
        lines = [line.replace(f"- {words.day(context, first)}, ", "- ", 1) for line in lines]
    if len(lines) > _LINES:
        lines[_LINES:] = [f"- and {len(lines) - _LINES} more"]
    listed = [words.occurrence(context, each.start_at, each.end_at, person_of(each)) for each in entries]
    return Told("\n".join([f"The calendar {heading}:", *lines]), listed)


def free_times(context: ToolContext, request: StaffRequest) -> Outcome:
    shortest = min(context.business.services, key=lambda each: (bool(each.seats), each.minutes)).id
    service = service_for(context, request)
    service = shortest if isinstance(service, Ask) else service
    first, last = _days(context, request, LONGEST_LOOK)
    if classes.is_a_class(context, service):
        coming = [each for each in classes.sessions_of(context, request, first, last) if each.end > context.work.now]
        lines = [classes.line_for(context, each) for each in coming[:_SESSIONS]]
        return Told("\n".join(["Its sessions:", *lines]) if lines else "That class has no session then.")
    days, parts = Days((DayRange(first, last),)), (Part(service=service, staff=request.staff),)
    visits = check_availability(context, CheckAvailability(parts=parts, days=days, limit=200))
    heading = context.business.service_name(service)
    heading += f" with {words.joined(map(context.business.staff_name, request.staff), 'or')}" if request.staff else ""
    if isinstance(visits, Refused):
        why = "" if visits.reason == "taken" else f" {visits.message}"
        return Told(f"There is no free time then for {heading}.{why}")
    found = [words.occurrence(context, visit[0].start, visit[0].end, visit[0].staff) for visit in visits]
    by_day = [(day, list(each)) for day, each in groupby(found, lambda each: each.start.date())][:3]
    lines = [f"- {words.day(context, d)}: {_in_runs(context, each)}" for d, each in by_day]
    opening = "Free start times" if first == last else "The first days with free start times"
    return Told("\n".join([f"{opening} for {heading}:", *lines]), [o for _, each in by_day for o in each])


def describe_entries(context: ToolContext, entries: Sequence[Booking | Block]) -> list[str]:
    """A meeting is one line, however many people are in it."""
    together: dict[tuple[str, str], list[Booking | Block]] = {}
    for each in entries:
        key = words.period(context, each.start_at, each.end_at), finding.what_it_is(context, each)
        together.setdefault(key, []).append(each)
    return [f"- {when}: {what}{_detail(context, same)}" for (when, what), same in together.items()]


def person_of(entry: Booking | Block) -> str:
    return entry.resource if isinstance(entry, Block) else entry.staff


def _in_runs(context: ToolContext, free: Sequence[Occurrence]) -> str:
    """Such as "9:00 AM to 11:30 AM, 2:00 PM"."""
    step = timedelta(minutes=context.business.booking.slot_minutes)
    runs: list[list[datetime]] = []
    for start in sorted({each.start for each in free}):
        if not runs or start - runs[-1][-1] > step:
            runs.append([])
        runs[-1].append(start)
    return ", ".join(" to ".join(written_time(each.time()) for each in sorted({run[0], run[-1]})) for run in runs)


def _detail(context: ToolContext, same: Sequence[Booking | Block]) -> str:
    if isinstance(same[0], Block):
        return f" for {words.people(context, map(person_of, same))}"
    where = f", at {same[0].address}" if same[0].address and context.business.is_away(same[0].service) else ""
    return where + {"requested": " (waits for approval)", "no_show": " (did not come)"}.get(same[0].status, "")


def _days(context: ToolContext, request: StaffRequest, when_unsaid: timedelta) -> tuple[date, date]:
    first = request.day or context.business.rules.local_date(context.work.now)
    return first, request.last_day or request.day or first + when_unsaid


def _entries(context: ToolContext, request: StaffRequest, first: date, last: date) -> list[Booking | Block]:
    period = context.business.rules.whole_days(first, last)
    query = select(Booking).where(
        Booking.start_at >= period.start, Booking.start_at < period.end, Booking.status != "cancelled"
    )
    if request.customer:
        known = finding.customers_named(context, request.customer)
        query = query.where(col(Booking.customer_id).in_([each.id for each in known]))
    entries: list[Booking | Block] = [*context.work.session.exec(query)]
    name = (request.customer or "").casefold()
    blocks = blocks_in(context, period)
    entries += [each for each in blocks if not name or (each.source == "staff" and name in each.title.casefold())]
    theirs = (each for each in entries if not request.staff or person_of(each) in request.staff)
    return sorted(theirs, key=lambda each: (each.start_at, person_of(each)))
