"""Staff's changes to one visit: the time, person, service or length of any part, and a further part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pydantic import Field
from sqlmodel import col, select

from calendar_core.availability import Availability
from calendar_core.diary import Entry
from calendar_core.rules import Shape
from calendar_core.slots import Refusal, Slot, Want
from calendar_core.tables import Booking
from receptionist.events import Booked
from receptionist.tools.availability import MAX_VISIT_PARTS
from receptionist.tools.bookings import Before, record_moves, refused_by, tells_the_customer
from receptionist.tools.context import Arguments, Id, Instant, Refused, ServiceKey, ToolContext, tool
from receptionist.tools.notifying import is_owed
from receptionist.tools.particulars import check_particulars, fill_in, note_gaps

_TRIED_FOR_EACH = 4
_MOST_PLACED = 2 * MAX_VISIT_PARTS


class ChangeBooking(Arguments):
    """What is left out stays as it is."""

    booking_id: Id
    start: Instant | None = None
    staff: Id | None = None
    service: ServiceKey | None = None
    minutes: int | None = Field(None, ge=5, le=720)
    usual_length: bool = False  # in place of a length that staff had set
    alone: bool = False  # a new start is for this part only, not for the rest of its visit
    override: bool = False
    notify: bool = True


class Placing(Arguments):
    booking_id: Id
    start: Instant
    staff: Id


class PlaceParts(Arguments):
    placings: tuple[Placing, ...] = Field(min_length=1, max_length=_MOST_PLACED)
    notify: bool = True


class AddService(Arguments):
    booking_id: Id
    service: ServiceKey
    staff: Id | None = None
    override: bool = False
    notify: bool = True


@dataclass(frozen=True)
class Step:
    booking: Booking
    want: Want
    start: datetime


def visit_of(context: ToolContext, booking: Booking, statuses: Sequence[str] = ()) -> list[Booking]:
    """By start: the booking and its visit's other live parts. One that has moved to another day stands alone."""
    if booking.visit_id is None:
        return [booking]
    local_date = context.business.rules.local_date
    query = select(Booking).where(Booking.visit_id == booking.visit_id).order_by(col(Booking.start_at))
    return [
        part
        for part in context.work.session.exec(query)
        if part.id == booking.id
        or (
            (part.status in statuses if statuses else part.is_live)
            and local_date(part.start_at) == local_date(booking.start_at)
        )
    ]


@tool
def change_booking(context: ToolContext, arguments: ChangeBooking) -> list[Booking] | Refused:
    """The bookings that changed, which may be none. Later parts make way for one that has grown."""
    booking = _live(context, arguments.booking_id)
    steps = booking if isinstance(booking, Refused) else plan_change(context, booking, arguments)
    if isinstance(steps, Refused):
        return steps
    changed = take_steps(context, steps, arguments.override, arguments.notify)
    if isinstance(changed, Refused) or isinstance(booking, Refused):
        return changed
    if (arguments.minutes or arguments.usual_length) and not booking.session_id:
        usual = context.business.rules.usual_shape(booking.service, booking.staff)
        booking.length_is_set = bool(arguments.minutes) and (usual is None or usual.minutes != arguments.minutes)
    return changed


@tool
def place_parts(context: ToolContext, arguments: PlaceParts) -> list[Booking] | Refused:
    """Give each of a visit's parts its own start and person, whole or not at all."""
    steps = []
    for placing in arguments.placings:
        if isinstance(booking := _live(context, placing.booking_id), Refused):
            return booking
        steps.append(Step(booking, booking.want(placing.staff), placing.start))
    return take_steps(context, steps, override=False, notify=arguments.notify)


@tool
def add_service(context: ToolContext, arguments: AddService) -> list[Booking] | Refused:
    """It follows the last part. Left open, it goes to the same person if they are free."""
    if isinstance(booking := _live(context, arguments.booking_id), Refused):
        return booking
    visit = visit_of(context, booking)
    if len(visit) >= MAX_VISIT_PARTS:
        return Refused("not_allowed", detail=f"A visit can have up to {MAX_VISIT_PARTS} services.")
    last = max(visit, key=lambda part: part.end_at)
    able = sorted((each.id for each in context.business.staff_for(arguments.service)), key=last.staff.__ne__)
    want = Want(arguments.service, (arguments.staff,) if arguments.staff else tuple(able))
    address = next(filter(None, (part.address for part in visit)), None)
    if refused := check_particulars(context, [arguments.service], address, override=True):
        return refused
    calendar = context.diary.availability()
    if (
        last.address
        and context.business.is_away(last.service)
        and want.staff[:1] == (last.staff,)
        and not calendar.check_wants([want])
    ):
        want = calendar.without_travel(want, last.staff)
    entry = Entry(want, booking.name, booking.customer_id, booking.status)
    start = last.end_at + timedelta(minutes=last.buffer_minutes)
    made = context.diary.book([entry], start, source=context.actor.source, override=arguments.override)
    if isinstance(made, Refusal):
        return refused_by(context, made)
    booking.visit_id = booking.visit_id or booking.id  # reminders know a lone booking by its own id
    (added,) = made
    added.visit_id, added.series_id = booking.visit_id, booking.series_id
    fill_in(context.business, added, address)
    note_gaps(context, added, None)
    notify = tells_the_customer(context, arguments.notify)
    context.record(Booked(booking_id=added.id, revision=added.revision, notify=notify))
    return made


def plan_change(context: ToolContext, booking: Booking, change: ChangeBooking) -> list[Step] | Refused:
    """Where each part that changes would go. Nothing is checked against the calendar yet."""
    calendar, staff = context.diary.availability(), change.staff or booking.staff
    service = change.service or booking.service
    usual = context.business.rules.usual_shape(service, staff)
    if usual is None and service != booking.service:
        return Refused("unknown_service")
    if service != booking.service and (refused := check_particulars(context, [service], booking.address, True)):
        return refused
    if change.minutes and (service != booking.service or change.minutes != booking.shape.minutes):
        wanted = Want(service, (staff,), (usual or booking.shape).lasting(change.minutes))
    elif change.minutes:
        wanted = Want(service, (staff,), booking.shape)
    elif usual and (service != booking.service or (change.usual_length and booking.length_is_set)):
        wanted = Want(service, (staff,))
    else:
        wanted = booking.want(staff)
    if booking.session_id and service == booking.service:
        if change.minutes not in (None, booking.shape.minutes):
            return Refused("not_allowed", detail="A seat in a class lasts as long as its session.")
        if staff != booking.staff and change.start in (None, booking.start_at):
            return Refused("not_allowed", detail="To change the teacher of a class, open its session.")
        wanted = booking.want(staff)
    wanted = replace(wanted, seats=booking.want().seats, visit=booking.visit_id)
    if refusal := calendar.check_wants([wanted]):
        return refused_by(context, refusal)
    shift = (change.start or booking.start_at) - booking.start_at
    steps: list[Step] = []
    previous: tuple[Booking, Slot] | None = None
    parts = [booking] if change.alone and shift else visit_of(context, booking)
    if booking.start_at > context.work.now:
        parts = [part for part in parts if part.start_at > context.work.now]  # what is under way stays
    for part in parts:
        want, start = wanted if part is booking else part.want(part.staff), part.start_at + shift
        if previous and previous[0].end_at <= part.start_at:
            start = max(start, following(previous[1], want.staff[0]))
        shape = calendar.shape_for(want, staff) if part is booking else part.shape
        previous = part, Slot(want.service, want.staff[0], start, shape)
        if previous[1] != Slot(part.service, part.staff, part.start_at, part.shape):
            steps.append(Step(part, want, start))
    return steps


def free_starts(
    context: ToolContext, booking: Booking, change: ChangeBooking, limit: int | None = None
) -> list[tuple[datetime, str]]:
    """Starts on the change's day at which all of it would fit. With a `limit`, the nearest, on any day."""
    wanted, staff = change.start or booking.start_at, change.staff or booking.staff
    an_hour_on = change.model_copy(update={"start": booking.start_at + timedelta(hours=1)})
    steps = plan_change(context, booking, an_hour_on)
    if isinstance(steps, Refused) or not booking.is_live:
        return []
    own = next(step for step in steps if step.booking is booking)
    calendar = context.diary.availability([step.booking for step in steps])
    if limit:
        candidates = calendar.nearest([own.want], wanted, limit=_TRIED_FOR_EACH * limit)
    else:
        candidates = list(calendar.on_day([own.want], context.business.rules.local_date(wanted)))

    def rest_fits(start: datetime) -> bool:
        fits = (calendar.fit([step.want], step.start + (start - own.start)) for step in steps if step is not own)
        return not any(isinstance(fit, Refusal) for fit in fits)

    return [(visit[0].start, staff) for visit in candidates if rest_fits(visit[0].start)][:limit]


def following(slot: Slot, staff: str) -> datetime:
    """The soonest that `staff` can begin the next part: a colleague need not wait for the clean-up."""
    return slot.free_again if staff == slot.staff else slot.end


def fit_steps(calendar: Availability, steps: Sequence[Step], override: bool = False) -> list[Slot] | Refusal:
    """`calendar` must count the steps' bookings as moving. What fits is reserved in it."""
    slots = []
    for step in steps:
        if step.start == step.booking.start_at:
            fit = calendar.refit(step.want, step.start, override=override or _takes_no_more(calendar, step))
        else:
            visit = calendar.fit([step.want], step.start, override=override)
            fit = visit if isinstance(visit, Refusal) else visit[0]
        if isinstance(fit, Refusal):
            return fit
        calendar.reserve(fit.claims())
        calendar.note_part(step.want.visit, fit)
        slots.append(fit)
    return slots


def _takes_no_more(calendar: Availability, step: Step) -> bool:
    """Shortening a booking needs no new leave to be where it is."""
    shape: Shape = step.booking.shape
    is_same_person = step.want.staff == (step.booking.staff,)
    if not is_same_person or calendar.check_wants([step.want]):
        return False
    return calendar.shape_for(step.want, step.booking.staff).minutes <= shape.minutes


def take_steps(context: ToolContext, steps: Sequence[Step], override: bool, notify: bool) -> list[Booking] | Refused:
    bookings = [step.booking for step in steps]
    befores = [Before.of(booking) for booking in bookings]
    has_text_waiting = any(is_owed(context.work, booking, booking.revision) for booking in bookings)
    slots = fit_steps(context.diary.availability(bookings), steps, override)
    if refusal := slots if isinstance(slots, Refusal) else context.diary.put(bookings, slots):
        return refused_by(context, refusal)
    is_only_length = all(
        (booking.start_at, booking.staff, booking.service, booking.seats)
        == (before.start_at, before.staff, before.service, before.seats)
        for booking, before in zip(bookings, befores, strict=True)
    )
    # A length is in no text. But the new revision drops a text that is still waiting, so another takes its place.
    record_moves(context, bookings, befores, has_text_waiting if is_only_length else notify)
    return bookings


def _live(context: ToolContext, booking_id: str) -> Booking | Refused:
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()
    booking = context.work.session.get(Booking, booking_id)
    return Refused("not_found") if booking is None else booking if booking.is_live else Refused("not_live")
