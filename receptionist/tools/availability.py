"""Looking for free times, and holding one during a read-back."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import chain, islice, repeat
from typing import Annotated, Literal

from pydantic import Field

from calendar_core.availability import Availability
from calendar_core.constraints import ANY_DAY, ANY_TIME, Days, Times
from calendar_core.slots import Refusal, Visit, Want
from calendar_core.tables import Booking
from receptionist.tools.access import own_bookings
from receptionist.tools.context import Arguments, Id, Instant, Refused, ServiceKey, ToolContext, tool

MAX_VISIT_PARTS = 6
MAX_CUSTOMER_SEATS = 6
Seats = Annotated[int, Field(ge=1, le=500)]


class Part(Arguments):
    """One appointment of a visit."""

    service: ServiceKey
    staff: tuple[Id, ...] = ()  # those who would do; empty means anyone
    seats: Seats | None = Field(None, exclude_if=lambda seats: seats is None)  # in a class; one, or as many as it has


class _ForVisit(Arguments):
    parts: tuple[Part, ...] = Field(min_length=1, max_length=MAX_VISIT_PARTS)
    moving: tuple[Id, ...] = ()  # the bookings, one for each part, that would move


class CheckAvailability(_ForVisit):
    days: Days = ANY_DAY
    times: Times = ANY_TIME
    # "spread" samples from morning to evening, over several days if it may; "daily" takes each day's first.
    order: Literal["earliest", "latest", "spread", "daily"] = "earliest"
    near: Instant | None = None  # nearest to this first, in place of `order`
    skip: tuple[Instant, ...] = ()
    limit: int = Field(3, ge=1, le=500)


class HoldSlot(_ForVisit):
    start: Instant
    minutes: int = Field(5, ge=1, le=24 * 60)


@tool
def check_availability(context: ToolContext, arguments: CheckAvailability) -> list[Visit] | Refused:
    """Free times. When there are none, the refusal says why."""
    moving = own_bookings(context, arguments.moving) if arguments.moving else []
    if isinstance(moving, Refused):
        return moving
    wants = wants_of(arguments.parts, moving)
    calendar = context.diary.availability(moving)
    if refusal := calendar.check_wants(wants):
        return Refused(refusal.reason)
    if visits := _search(calendar, wants, arguments):
        return visits
    day = arguments.days.single
    return Refused(calendar.why_empty(wants, day) if day else "taken")


@tool
def hold_slot(context: ToolContext, arguments: HoldSlot) -> Visit | Refused:
    """Keep a time from other callers for a few minutes."""
    if refused := check_seats(context, arguments.parts[0].seats):
        return refused
    diary, until = context.diary, context.work.now + timedelta(minutes=arguments.minutes)
    if not arguments.moving and (renewed := diary.renew(wants_of(arguments.parts), arguments.start, until)):
        return renewed
    if arguments.moving:
        diary.begin_write()
    else:
        diary.begin_claim(arguments.start)
    moving = own_bookings(context, arguments.moving) if arguments.moving else []
    if isinstance(moving, Refused):
        return moving
    wants = wants_of(arguments.parts, moving)
    if len(diary.holders() - {context.actor.conversation_id}) >= context.business.booking.max_holds:
        # Past the cap a caller can still book; their time is just not kept while they decide.
        diary.release()
        visit = diary.availability(moving).fit(wants, arguments.start)
    else:
        visit = diary.hold(wants, arguments.start, until, moving)
    return Refused(visit.reason) if isinstance(visit, Refusal) else visit


def check_seats(context: ToolContext, seats: int | None) -> Refused | None:
    return Refused("too_many_seats") if context.actor.is_customer and (seats or 1) > MAX_CUSTOMER_SEATS else None


def release_hold(context: ToolContext) -> None:
    context.diary.release()


def wants_of(parts: Sequence[Part], moving: Sequence[Booking] = ()) -> list[Want]:
    """A booking that moves keeps its own length, unless it becomes another service or a colleague needs another."""
    wants = []
    for part, booking in zip(parts, chain(moving, repeat(None)), strict=False):
        want = (
            booking.want(*part.staff) if booking and booking.service == part.service else Want(part.service, part.staff)
        )
        seats = part.seats or (booking.want().seats if booking else None)
        wants.append(replace(want, seats=seats, any_teacher=False, visit=booking.visit_id if booking else None))
    return wants


def _search(calendar: Availability, wants: list[Want], asked: CheckAvailability) -> list[Visit]:
    def unskipped(visits: Sequence[Visit]) -> list[Visit]:
        return [visit for visit in visits if visit[0].start not in asked.skip]

    enough = asked.limit + len(asked.skip)
    if asked.near:
        return unskipped(calendar.nearest(wants, asked.near, asked.days, asked.times, enough))[: asked.limit]
    if asked.order == "earliest":
        return unskipped(calendar.earliest(wants, asked.days, asked.times, enough))[: asked.limit]
    by_day = (
        unskipped(list(calendar.on_day(wants, day, asked.times))) for day in calendar.bookable_days(wants, asked.days)
    )
    days = list(islice(filter(None, by_day), 1 if asked.order == "latest" else asked.limit))
    if asked.order == "latest":
        return days[0][-asked.limit :] if days else []
    if asked.order == "spread" and len(days) == 1:
        step = max(1.0, len(days[0]) / asked.limit)
        return [days[0][int(index * step)] for index in range(min(asked.limit, len(days[0])))]
    if asked.order == "spread":
        return [visits[len(visits) * index // len(days)] for index, visits in enumerate(days)]
    return [visits[0] for visits in days]
