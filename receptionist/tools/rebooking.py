"""Proposing a colleague or a new time for each visit that cannot go ahead. Any choice among them can come true."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from calendar_core.availability import Availability
from calendar_core.constraints import DayRange, Days
from calendar_core.slots import Claim, Refusal, Slot, Visit, Want
from calendar_core.tables import Booking
from receptionist.tools.context import ToolContext
from receptionist.tools.visits import following, visit_of

Moves = list[tuple[Booking, Slot]]

_TIME_TO_HEAR = timedelta(hours=1)  # the least warning of a new time
_DAYS_SEARCHED = 21


@dataclass
class Case:
    visit: list[Booking]
    displaced: list[Booking]
    hand_over: Moves | None = None
    new_times: list[Moves] = field(default_factory=list)


def cases_of(context: ToolContext, displaced: Sequence[Booking]) -> list[Case]:
    """One for each visit, in the order given, less its parts that are over."""
    cases: list[Case] = []
    for booking in displaced:
        if case := next((each for each in cases if booking in each.visit), None):
            case.displaced.append(booking)
        else:
            parts = [each for each in visit_of(context, booking) if each.end_at > context.work.now or each in displaced]
            cases.append(Case(parts, [booking]))
    return cases


def propose(context: ToolContext, cases: Sequence[Case]) -> None:
    """Colleagues are shared out first, since a hand-over troubles the customer least."""
    coming = [case for case in cases if case.displaced[-1].end_at > context.work.now]
    proposed: list[Claim] = []
    for case in coming:
        own_time_free = context.diary.availability(case.visit)
        own_time_free.reserve(proposed)
        case.hand_over = _hand_over(context, own_time_free, case)
        proposed += (claim for _, slot in case.hand_over or () for claim in slot.claims())
    calendar = context.diary.availability()
    calendar.reserve(proposed)
    for with_anyone in (True, False):
        for case in coming:
            if visit := _new_time(context, calendar, case, with_anyone):
                case.new_times.append(list(zip(case.visit, visit, strict=True)))
                calendar.reserve(claim for slot in visit for claim in slot.claims())


def _hand_over(context: ToolContext, calendar: Availability, case: Case) -> Moves | None:
    """Each part keeps its start, unless the colleague before it needs longer. Those who need no longer come first."""
    moves: Moves = []
    before: list[Slot] = []
    for part in case.visit:
        people = [part.staff]
        if part in case.displaced:
            known = {slot.staff for _, slot in moves} | {each.staff for each in case.visit}
            people = sorted(
                (member.id for member in context.business.staff_for(part.service)),
                key=lambda staff: (calendar.shape_for(part.want(), staff).minutes, staff not in known),
            )
        earlier = [slot for slot, other in zip(before, case.visit, strict=False) if other.end_at <= part.start_at]
        starts = {staff: max([part.start_at, *(following(slot, staff) for slot in earlier)]) for staff in people}
        if part not in case.displaced and starts[part.staff] == part.start_at:
            before.append(Slot(part.service, part.staff, part.start_at, part.shape))
            continue
        fits = (calendar.refit(part.want(staff), start) for staff, start in starts.items())
        if (slot := next((fit for fit in fits if not isinstance(fit, Refusal)), None)) is None:
            return None
        moves.append((part, slot))
        before.append(slot)
        calendar.reserve(slot.claims())
    return moves


def _new_time(context: ToolContext, calendar: Availability, case: Case, with_anyone: bool) -> Visit | None:
    """The nearest later one: with whoever is free, or with the people whom it has."""
    first, rules = case.visit[0], context.business.rules
    wants: list[Want] = [
        part.want() if with_anyone and part in case.displaced else part.want(part.staff) for part in case.visit
    ]
    own_day = rules.local_date(first.start_at)
    days = Days(ranges=(DayRange(own_day, own_day + timedelta(days=_DAYS_SEARCHED)),))
    soonest, clock = context.work.now + _TIME_TO_HEAR, first.start_at.astimezone(rules.zone).time()
    for day in calendar.bookable_days(wants, days):
        later = [visit for visit in calendar.on_day(wants, day) if visit[0].start > max(soonest, first.start_at)]
        if later:
            return min(later, key=lambda visit: abs(visit[0].start - rules.at(day, clock)))
    return None
