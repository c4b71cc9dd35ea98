"""Planning to move, amend or cancel an appointment, a meeting or a series of either."""

from dataclasses import replace
from datetime import datetime, timedelta

from calendar_core.recurrence import on_the_clock
from calendar_core.slots import Refusal
from calendar_core.tables import Block, Booking
from receptionist.language.en.staff import day_counted_from
from receptionist.language.staff_request import StaffRequest
from receptionist.staff_assistant import blocking, booking, classes, finding, particulars, words
from receptionist.staff_assistant.answer import Ask, Outcome, Plan, Told
from receptionist.tools import blocks, series, visits
from receptionist.tools.classes import ChangeSeats
from receptionist.tools.context import Refused, ToolContext
from receptionist.tools.house_calls import ChangeAddress
from receptionist.tools.vocabulary import language_context


def plan_cancelling(context: ToolContext, request: StaffRequest) -> Outcome:
    if classes.is_about_a_session(context, request):
        return classes.plan_cancelling(context, request)
    entry, scope = finding.existing(context, request), request.scope or "one"
    if isinstance(entry, Ask):
        return entry
    what = finding.what_it_is(context, entry)
    if isinstance(entry, Block):
        going = blocks.in_scope(context, entry, scope)
        found = [words.occurrence(context, each.start_at, each.end_at, each.resource) for each in going]
        lines = [f"Remove {what} for {words.people(context, (each.resource for each in going))}:"]
        return Plan(
            "\n".join(lines + words.dates(context, found)), blocks.RemoveBlock(block_id=entry.id, scope=scope), found
        )
    bookings = series.in_scope(context, entry, scope)
    found = [words.occurrence(context, each.start_at, each.end_at, each.staff) for each in bookings]
    lines = [f"Cancel {_visit(context, bookings)}:", *words.dates(context, found), *booking.special_terms(request)]
    arguments = series.CancelSeries(booking_id=entry.id, scope=scope, notify=request.notify)
    return Plan("\n".join(lines), arguments, found, bookings)


def plan_moving(context: ToolContext, request: StaffRequest) -> Outcome:
    if classes.is_about_a_session(context, request):
        if isinstance(session := classes.find(context, request), Ask):
            return session
        return classes.plan_moving(context, request, session, _target(context, request, session.start))
    entry = finding.existing(context, request)
    if isinstance(entry, Ask):
        return entry
    if request.rule:
        return Told("I cannot change how often something repeats. Cancel the series, and set it up again.")
    if isinstance(entry, Block):
        return _move_block(context, request, entry)
    return _amend(context, request, entry) or _move_booking(context, request, entry)


def _amend(context: ToolContext, request: StaffRequest, named: Booking) -> Outcome | None:
    """Its size, add-ons, seats or address, where the request changes one of those."""
    business, what = context.business, finding.what_it_is(context, named)
    key, start = particulars.amended_key(business, named.service, request), _target(context, request, named.start_at)
    staff = next(iter(request.staff), named.staff)
    seats = request.seats if named.session_id and request.seats != named.seats else None
    stays = (start, staff) == (named.start_at, named.staff)
    if key == named.service and not (request.address or seats):
        is_asked = stays and (request.variant or request.add_ons or request.dropped or request.seats)
        return Told(f"That would change nothing about {finding.describe_entry(context, named)}.") if is_asked else None
    if (request.address or seats) and not (stays and key == named.service):
        return Told("Please change the address or the seats on their own, and then the rest.")
    if request.address:
        jobs = [
            each for each in series.in_scope(context, named, request.scope or "one") if business.is_away(each.service)
        ]
        found = [words.occurrence(context, each.start_at, each.end_at, each.staff) for each in jobs]
        lines = [f"Change the address of {what} to {request.address}:", *words.dates(context, found)]
        change = ChangeAddress(booking_id=named.id, address=request.address, scope=request.scope or "one")
        return Plan("\n".join(lines), change, found, jobs) if jobs else Told("That is not at a customer's address.")
    if request.scope in ("all", "following"):
        return Told("I change the size, add-ons or seats of one date at a time.")
    arguments: ChangeSeats | visits.ChangeBooking
    if seats:
        arguments, becomes = (
            ChangeSeats(booking_id=named.id, seats=seats, notify=request.notify),
            words.count(seats, "seat"),
        )
        steps: list[visits.Step] | Refused = [visits.Step(named, replace(named.want(staff), seats=seats), start)]
    else:
        arguments = visits.ChangeBooking(
            booking_id=named.id, service=key, start=start, staff=staff, override=request.override, notify=request.notify
        )
        price = business.price_of(key, staff)
        steps, becomes = (
            visits.plan_change(context, named, arguments),
            business.service_name(key) + f", at {price}" * bool(price),
        )
    if isinstance(steps, Refused):
        return Told(steps.message)
    moving = [step.booking for step in steps]
    slots = visits.fit_steps(context.diary.availability(moving), steps, request.override or bool(seats))
    if isinstance(slots, Refusal):
        clash = series.Occurrence(start, named.end_at + (start - named.start_at), staff, slots.reason)
        found = booking.shown(context, [clash])
        ending = words.clashes(context, found) + booking.ways_out(context, clash, steps[0].want, moving)
    else:
        found = [words.occurrence(context, slot.start, slot.end, slot.staff) for slot in slots]
        ending = booking.special_terms(request)
    lines = [f"Change {what} to {becomes}:", *words.dates(context, found), *ending]
    return Plan("\n".join(lines), arguments, found, moving, is_possible=not isinstance(slots, Refusal))


def _move_booking(context: ToolContext, request: StaffRequest, named: Booking) -> Outcome:
    own = series.in_scope(context, named, "one")
    first = own[0]
    start, scope = _target(context, request, first.start_at), request.scope or "one"
    if request.time is None and not request.shift_minutes:
        start = classes.only_start_on(context, first.service, start) or start
    if len(request.staff) > 1:
        return Ask("staff", "An appointment is with one person. With whom?")
    staff = next(iter(request.staff), first.staff)
    if start == first.start_at and staff == first.staff:
        return Ask("time", f"That is now {finding.describe_entry(context, first)}. Move it to when?")
    arguments = series.MoveSeries(
        booking_id=first.id, scope=scope, start=start, staff=staff, override=request.override, notify=request.notify
    )
    planned = series.plan_move(context, arguments)
    if isinstance(planned, Refused):
        return Told(planned.message)
    bookings, found = series.in_scope(context, first, scope), booking.shown(context, planned)
    whom = "" if staff == first.staff else f" this time with {context.business.staff_name(staff)}"
    moving = [each for each in bookings if each in own or not series.is_changed_singly([each])]
    lines = [f"Move {_visit(context, moving)} from {words.moment(context, moving[0].start_at)} to{whom}:"]
    lines += words.dates(context, found) + words.clashes(context, found)
    if staying := len({each.visit_id or each.id for each in bookings}) - len(planned):
        lines.append(f"This leaves alone {words.count(staying, 'date')} that had been changed singly.")
    clash = next((each for each in planned if each.conflict), None)
    lines += booking.ways_out(context, clash, first.want(staff), moving) if clash else booking.special_terms(request)
    return Plan("\n".join(lines), arguments, found, bookings, is_possible=clash is None)


def _move_block(context: ToolContext, request: StaffRequest, named: Block) -> Outcome:
    start, scope = _target(context, request, named.start_at), request.scope or "one"
    end = blocking.end_of(context, request, start, named.end_at - named.start_at)
    if isinstance(end, Ask):
        return end
    if (start, end) == (named.start_at, named.end_at):
        return Ask("time", f"That is now {finding.describe_entry(context, named)}. Move it to when?")
    if end <= context.work.now:
        return Ask("day", "That time has passed. Which day do you mean?")
    arguments = blocks.MoveBlock(block_id=named.id, scope=scope, start=start, end=end, cover_bookings=True)
    moving = blocks.in_scope(context, named, scope)
    staff = list(dict.fromkeys(each.resource for each in moving))
    times = list(blocks.new_times(context, named, moving, arguments).values())
    found = blocking.occurrences_of(context, times, staff, {each.id for each in moving})
    what = f"{finding.what_it_is(context, named)} for {words.people(context, staff)}"
    lines = [f"Move {what} from {words.moment(context, moving[0].start_at)} to:", *words.dates(context, found)]
    lines += words.clashes(context, found) + [blocking.KEEPS_BOOKINGS] * any(each.conflict for each in found)
    return Plan("\n".join(lines), arguments, found)


def _target(context: ToolContext, request: StaffRequest, current: datetime) -> datetime:
    zone = context.business.zone
    old = current.astimezone(zone)
    day = request.day or old.date()
    if request.day_words:
        day = day_counted_from(day, request.day_words, language_context(context.business, context.work.now))
    wall = datetime.combine(day, request.time or old.time())
    return on_the_clock(wall + timedelta(minutes=request.shift_minutes or 0), zone)


def _visit(context: ToolContext, bookings: list[Booking]) -> str:
    return words.joined(finding.what_it_is(context, each) for each in bookings)
