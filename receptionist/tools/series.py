"""Repeating appointments. A series is stored as its bookings, and written whole or not at all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field
from sqlmodel import col, select

from calendar_core.availability import Availability
from calendar_core.recurrence import MAX_RULE_LENGTH, Bounds, RuleError, expand, follow
from calendar_core.slots import Refusal, Visit, Want
from calendar_core.tables import LIVE_STATUSES, Booking, new_id
from receptionist.tools import requests
from receptionist.tools.access import check_caps, check_change, has_too_many_appointments, own_bookings, visible
from receptionist.tools.bookings import (
    Before,
    BookAppointment,
    cancel_all,
    place_visit,
    record_moves,
    refused_by,
)
from receptionist.tools.context import Arguments, Id, Instant, Refused, ToolContext, tool
from receptionist.tools.particulars import check_particulars
from receptionist.tools.policy import check_services, needs_approval

CALLER_BOUNDS = Bounds(dates=26, days=366, endless_days=364)
STAFF_BOUNDS = Bounds(dates=260, days=5 * 366, endless_days=364)

Scope = Literal["one", "following", "all"]
Rule = Annotated[str, Field(min_length=1, max_length=MAX_RULE_LENGTH)]


class BookSeries(Arguments):
    first: BookAppointment
    rule: Rule
    skip: tuple[Instant, ...] = Field((), max_length=STAFF_BOUNDS.dates)


class CancelSeries(Arguments):
    booking_id: Id
    scope: Scope
    notify: bool = True


class MoveSeries(Arguments):
    booking_id: Id
    scope: Scope
    start: Instant  # of that booking's visit
    staff: Id | None = None  # for that booking, and the other parts that its person does
    part_only: bool = False  # not for those other parts
    changed_too: bool = False  # also move the dates that have been changed singly
    override: bool = False
    notify: bool = True


@dataclass(frozen=True)
class Occurrence:
    start: datetime
    end: datetime
    staff: str
    conflict: str | None = None  # the reason for which it would be refused
    why: str = ""  # the same in words


@dataclass(frozen=True)
class _Step:
    """One visit's part in a move."""

    bookings: list[Booking]
    wants: list[Want]
    occurrence: Occurrence


@tool
def plan_series(context: ToolContext, arguments: BookSeries) -> list[Occurrence] | Refused:
    """Each date that is not skipped, and what stands in its way. Writes nothing."""
    plan = _plan(context, arguments)
    return plan if isinstance(plan, Refused) else plan[1]


@tool
def book_series(context: ToolContext, arguments: BookSeries) -> list[Booking] | Refused:
    context.diary.begin_write()
    plan = _plan(context, arguments)
    if isinstance(plan, Refused):
        return plan
    first, occurrences = plan
    series_id = new_id()

    def write() -> list[Booking] | Refused:
        made: list[Booking] = []
        for occurrence in occurrences:
            visit = place_visit(context, first, occurrence.start, series_id=series_id, later=bool(made))
            if isinstance(visit, Refused):
                return Refused(visit.reason)
            made += visit
        requests.review_new(context, made)
        return made

    return _first_conflict(occurrences) or _whole_or_nothing(context, write)


@tool
def plan_move(context: ToolContext, arguments: MoveSeries) -> list[Occurrence] | Refused:
    """Where each visit in scope would go, and what stands in its way. Writes nothing."""
    steps = _plan_move(context, arguments)
    return steps if isinstance(steps, Refused) else [step.occurrence for step in steps]


@tool
def move_series(context: ToolContext, arguments: MoveSeries) -> list[Booking] | Refused:
    """If any date clashes, all of them keep their old times. Other dates that were changed singly stay as they are."""
    diary = context.diary
    diary.begin_write()
    steps = _plan_move(context, arguments)
    if isinstance(steps, Refused):
        return steps
    changing = [step for step in steps if not _stays(step.bookings, step.wants, step.occurrence.start)]
    moving = [booking for step in changing for booking in step.bookings]
    befores, places = [Before.of(booking) for booking in moving], requests.confirmed_places(context, moving)

    def write() -> list[Booking] | Refused:
        diary.vacate(moving)  # one may be moving to where another is now
        for step in changing:
            start = step.occurrence.start
            if refusal := diary.move(step.bookings, start, step.wants, override=arguments.override, any_distance=True):
                return Refused(refusal.reason)
        if moving:
            requests.review_move(context, moving, places)
        record_moves(context, moving, befores, arguments.notify, singly=arguments.scope == "one")
        for booking in (each for step in steps for each in step.bookings if arguments.scope != "one"):
            booking.series_start_at = None
        return [booking for step in steps for booking in step.bookings]

    return _first_conflict([step.occurrence for step in steps]) or _whole_or_nothing(context, write)


@tool
def cancel_series(context: ToolContext, arguments: CancelSeries) -> list[Booking] | Refused:
    context.diary.begin_write()
    bookings = _changeable(context, arguments.booking_id, arguments.scope)
    if isinstance(bookings, Refused):
        return bookings
    return cancel_all(context, bookings, arguments.notify)


def would_be_a_request(context: ToolContext, visit: Visit, series: BookSeries | None) -> bool:
    """What `requests` will make of a customer's booking or move, so that they can be told before they agree."""
    if needs_approval(context, [slot.service for slot in visit]) or any(
        s.staff in context.diary.avoided for s in visit
    ):
        return True
    if series is None:
        return False
    dates = len(expand(series.rule, series.first.start, context.business.zone, CALLER_BOUNDS)) - len(series.skip)
    return has_too_many_appointments(context, series.first.customer.phone, more=dates * len(visit))


def in_scope(context: ToolContext, booking: Booking, scope: Scope) -> list[Booking]:
    """Live bookings, by start: this one's whole visit, and those of its series that are in scope and yet to begin."""
    live = select(Booking).where(col(Booking.status).in_(LIVE_STATUSES), visible(context))
    if booking.series_id and scope != "one":
        related = Booking.series_id == booking.series_id
    else:
        related = Booking.visit_id == booking.visit_id if booking.visit_id else Booking.id == booking.id
    visits = _by_visit(context.work.session.exec(live.where(related).order_by(col(Booking.start_at))).all())
    after = max(context.work.now, booking.start_at) if scope == "following" else context.work.now
    return [each for visit in visits if booking in visit or visit[0].start_at > after for each in visit]


def _plan(context: ToolContext, arguments: BookSeries) -> tuple[BookAppointment, list[Occurrence]] | Refused:
    """The first visit with its staff settled, and the dates. Left open, staff are those with the fewest clashes."""
    first, business = arguments.first, context.business
    if refused := _check_policy(context, first):
        return refused
    bounds = CALLER_BOUNDS if context.actor.is_customer else STAFF_BOUNDS
    try:
        starts = expand(arguments.rule, first.start, business.zone, bounds)
    except RuleError as error:
        return Refused(error.reason, detail=str(error))
    skip = {instant.timestamp() for instant in arguments.skip}
    if not skip <= {start.timestamp() for start in starts}:
        return Refused("bad_rule", detail="A time to skip is not one of the rule's times.")
    kept = [start for start in starts if start.timestamp() not in skip]
    if not kept:
        return Refused("no_dates")
    calendar = context.diary.availability()
    asked = [(first.service, first.staff), *((part.service, part.staff) for part in first.then)]
    wants = [Want(service, (staff,) if staff else ()) for service, staff in asked]
    if first.seats > 1:
        wants[0] = replace(wants[0], seats=first.seats)
    if refusal := calendar.check_wants(wants):
        return Refused(refusal.reason)

    def check(team: list[Want], dates: list[datetime]) -> list[Occurrence]:
        return _check_dates(context, calendar, team, dates, first.override)

    def clashes(team: list[Want]) -> list[tuple[bool, int]]:
        # Skipped dates break ties, so that agreeing to skip a plan's clashes does not change its staff.
        plans = (check(team, dates) for dates in ([kept, starts] if skip else [kept]))
        return [(bool(plan[0].conflict), sum(bool(each.conflict) for each in plan)) for plan in plans]

    if context.business.rules.services[first.service].seats and not first.then:
        return first.model_copy(update={"staff": None}), check([replace(wants[0], staff=())], kept)  # whoever teaches
    team = min(_teams(context, calendar, wants, starts, first.override), key=clashes)
    lead, *others = (want.staff[0] for want in team)
    then = tuple(part.model_copy(update={"staff": staff}) for part, staff in zip(first.then, others, strict=True))
    return first.model_copy(update={"staff": lead, "then": then}), check(team, kept)


def _check_policy(context: ToolContext, first: BookAppointment) -> Refused | None:
    if first.override and context.actor.is_customer:
        return Refused("not_allowed")
    for service, name in [(first.service, None), *((part.service, part.name) for part in first.then)]:
        if refused := check_services(context, [service], name or first.customer.name, first.says_returning):
            return refused
    services = [first.service, *(part.service for part in first.then)]
    return check_particulars(context, services, first.address, first.override) or check_caps(
        context, first.customer.phone
    )


def _teams(
    context: ToolContext, calendar: Availability, wants: list[Want], starts: list[datetime], override: bool
) -> list[list[Want]]:
    """Ways to give each part one person: for everyone who could begin the visit, each way that works on some date."""
    able = [want.staff or [member.id for member in context.business.staff_for(want.service)] for want in wants]
    able = [sorted(people, key=lambda person: person in context.diary.avoided) for people in able]
    teams: dict[tuple[str, ...], None] = {}
    for lead in able[0]:
        teams[tuple(lead if lead in people else people[0] for people in able)] = None
        led = [replace(wants[0], staff=(lead,)), *wants[1:]]
        for start in starts if wants[1:] else ():
            if not isinstance(visit := calendar.fit(led, start, override=override, any_distance=True), Refusal):
                teams[tuple(slot.staff for slot in visit)] = None
    return [[replace(want, staff=(staff,)) for want, staff in zip(wants, team, strict=True)] for team in teams]


def _check_dates(
    context: ToolContext, calendar: Availability, wants: list[Want], starts: list[datetime], override: bool
) -> list[Occurrence]:
    """The horizon binds only the first date that can be booked."""
    placed: list[Visit] = []
    return [
        _occurrence(
            context, wants, start, calendar.fit(wants, start, override=override, any_distance=bool(placed)), placed
        )
        for start in starts
    ]


def _occurrence(
    context: ToolContext, wants: list[Want], start: datetime, fit: Visit | Refusal, placed: list[Visit]
) -> Occurrence:
    """Adds a visit that fits to `placed`, since the dates of a series can also clash with each other."""
    staff = next(iter(wants[0].staff), "") if isinstance(fit, Refusal) else fit[0].staff
    if isinstance(fit, Refusal):
        return Occurrence(start, start + _length(context, wants), staff, fit.reason, refused_by(context, fit).message)
    if any(start < other[-1].free_again and other[0].start < fit[-1].free_again for other in placed):
        return Occurrence(start, fit[-1].end, staff, "taken", Refused("taken").message)
    placed.append(fit)
    return Occurrence(start, fit[-1].end, staff)


def _length(context: ToolContext, wants: list[Want]) -> timedelta:
    rules, minutes, buffer = context.business.rules, 0, 0
    for want in wants:
        shape = want.shape or rules.services[want.service].shape
        own = None if want.shape or not want.staff else rules.staff[want.staff[0]].minutes.get(want.service)
        minutes, buffer = minutes + buffer + (own or shape.minutes), shape.buffer_minutes
    return timedelta(minutes=minutes)


def _plan_move(context: ToolContext, move: MoveSeries) -> list[_Step] | Refused:
    if move.override and context.actor.is_customer:
        return Refused("not_allowed")
    bookings = _changeable(context, move.booking_id, move.scope)
    if isinstance(bookings, Refused):
        return bookings
    rules, visits = context.business.rules, _by_visit(bookings)
    if move.staff and move.staff not in rules.staff:
        return Refused("unknown_staff")
    named = next(booking for booking in bookings if booking.id == move.booking_id)
    own = next(visit for visit in visits if named in visit)
    anchor, place = own[0], own.index(named)
    visits = [visit for visit in visits if visit is own or move.changed_too or not is_changed_singly(visit)]
    calendar = context.diary.availability([booking for visit in visits for booking in visit])
    # A series outruns the horizon, so a caller's dates are bound by the furthest that they could have booked.
    furthest = context.work.now + timedelta(days=rules.horizon_days + CALLER_BOUNDS.days)
    placed: list[Visit] = []
    steps = []
    for visit in visits:
        start = follow(_in_series(visit[0]), _in_series(anchor), move.start, rules.zone)
        twin = visit[min(place, len(visit) - 1)]
        handed = [twin] if move.part_only else [part for part in visit if part.staff == twin.staff]
        wants = [part.want((move.staff if part in handed else None) or part.staff) for part in visit]
        any_distance = anchor.series_id is not None and (start <= furthest or not context.actor.is_customer)
        override = move.override or _stays(visit, wants, start)
        fit = calendar.fit(wants, start, override=override, any_distance=any_distance)
        steps.append(_Step(visit, wants, _occurrence(context, wants, start, fit, placed)))
    return steps


def is_changed_singly(visit: Sequence[Booking]) -> bool:
    return any(booking.series_start_at for booking in visit)


def _in_series(booking: Booking) -> datetime:
    return booking.series_start_at or booking.start_at


def _stays(visit: list[Booking], wants: list[Want], start: datetime) -> bool:
    return visit[0].start_at == start and [want.staff[0] for want in wants] == [booking.staff for booking in visit]


def _changeable(context: ToolContext, booking_id: str, scope: Scope) -> list[Booking] | Refused:
    named = own_bookings(context, [booking_id])
    if isinstance(named, Refused):
        return named
    bookings = in_scope(context, named[0], scope)
    return check_change(context, [*named, *bookings]) or bookings


def _by_visit(bookings: Sequence[Booking]) -> list[list[Booking]]:
    visits: dict[str, list[Booking]] = {}
    for booking in bookings:
        visits.setdefault(booking.visit_id or booking.id, []).append(booking)
    return list(visits.values())


def _first_conflict(occurrences: Sequence[Occurrence]) -> Refused | None:
    return next((Refused(each.conflict) for each in occurrences if each.conflict), None)


def _whole_or_nothing(context: ToolContext, write: Callable[[], list[Booking] | Refused]) -> list[Booking] | Refused:
    recorded = len(context.work.events)
    with context.work.session.begin_nested() as savepoint:
        result = write()
        if isinstance(result, Refused):
            savepoint.rollback()
            del context.work.events[recorded:]
    return result
