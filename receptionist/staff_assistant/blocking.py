"""Planning meetings and time off."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, time, timedelta

from calendar_core.rules import Period
from calendar_core.tables import Block, Booking
from receptionist.language.en.spoken import written_time
from receptionist.language.staff_request import USUAL_MINUTES, StaffRequest
from receptionist.staff_assistant import timing, words
from receptionist.staff_assistant.answer import Ask, Occurrence, Outcome, Plan, Told
from receptionist.tools import blocks
from receptionist.tools.context import Refused, ToolContext

KEEPS_BOOKINGS = "Approving blocks the time all the same; the appointments stay, and nobody is texted."


def plan_blocking(context: ToolContext, request: StaffRequest) -> Outcome:
    clock = time() if request.all_day else request.time
    if clock is None:
        return Ask("time", 'At what time? Or say "all day".')
    start = timing.first_start(context, request, clock)
    if isinstance(start, Ask):
        return start
    end = end_of(context, request, start, timedelta(minutes=USUAL_MINUTES))
    if isinstance(end, Ask):
        return end
    if end <= context.work.now:
        return Ask("day", "That time has passed. Which day do you mean?")
    staff = request.staff or tuple(member.id for member in context.business.staff)
    rule = request.rule
    if request.last_day and not rule and not request.all_day:
        rule = f"FREQ=DAILY;UNTIL={request.last_day:%Y%m%d}"
    arguments = blocks.BlockTime(
        resources=staff, start=start, end=end, title=request.title, rule=rule, cover_bookings=True
    )
    times = blocks.plan_block(context, arguments)
    if isinstance(times, Refused):
        return timing.ask_how_often(times.message) if rule else Told(times.message)
    found = occurrences_of(context, times, staff)
    skip = {
        each.start.astimezone(UTC)
        for each in found
        if timing.is_left_out(context, request, each.start) or (request.skip_clashes and each.conflict)
    }
    kept = [each for each in found if each.start.astimezone(UTC) not in skip]
    if not kept:
        return Ask("day", "That leaves no dates. Which day do you mean?")
    title = f' "{request.title}"' if request.title else ""
    is_a_list_of_days = bool(skip) and str(rule).startswith("FREQ=DAILY;UNTIL")
    lines = [f"Block{title} for {words.people(context, staff)}{words.how_often(None if is_a_list_of_days else rule)}:"]
    lines += words.dates(context, kept) + words.clashes(context, kept)
    if any(each.conflict for each in kept):
        lines.append(KEEPS_BOOKINGS + (' Or say "skip the clashes".' if rule else ""))
    return Plan("\n".join(lines), arguments.model_copy(update={"skip": tuple(sorted(skip))}), kept)


def end_of(context: ToolContext, request: StaffRequest, start: datetime, usual: timedelta) -> datetime | Ask:
    rules = context.business.rules
    first = rules.local_date(start)
    if request.last_day and request.last_day < first:
        return Ask("day", "The last day is before the first. Which days do you mean?")
    if request.all_day:
        return rules.instant(first if request.rule else request.last_day or first, 24 * 60)
    if request.end_time is None:
        return start + (timedelta(minutes=request.minutes) if request.minutes else usual)
    end = rules.instant(first, 24 * 60) if request.end_time == time() else rules.at(first, request.end_time)
    return end if end > start else Ask("time", "That ends before it starts. From when to when?")


def occurrences_of(
    context: ToolContext, times: Sequence[blocks.BlockedTime], staff: Sequence[str], moving: Collection[str] = ()
) -> list[Occurrence]:
    """Each date for each person, with the appointments and other blocks that it would cover."""
    others = [
        each for each in blocks.blocks_in(context, Period(times[0].start, times[-1].end)) if each.id not in moving
    ]
    found = []
    for when in times:
        during = [each for each in others if each.start_at < when.end and each.end_at > when.start]
        for person in staff:
            covered = [
                *(_appointment(context, b, when) for b in when.covers if b.staff == person),
                *(_blocked_time(each) for each in during if each.resource == person),
            ]
            clash = f"Overlaps {words.joined(covered)}." if covered else None
            found.append(words.occurrence(context, when.start, when.end, person, clash))
    return found


def _blocked_time(block: Block) -> str:
    return (block.title or "blocked time") if block.source == "staff" else "busy time in an outside calendar"


def _appointment(context: ToolContext, booking: Booking, under: blocks.BlockedTime) -> str:
    start, rules = booking.start_at.astimezone(context.business.zone), context.business.rules
    is_one_day = rules.local_date(under.start) == rules.local_date(under.end - timedelta(minutes=1))
    when = f"at {written_time(start.time())}" if is_one_day else f"on {words.moment(context, start)}"
    return f"{context.business.service_name(booking.service)} for {booking.name} {when}"
