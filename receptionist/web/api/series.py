"""Repeating appointments, meetings and time off."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlmodel import col, select

from calendar_core.tables import Block, Booking
from receptionist.tools import blocks, series
from receptionist.tools.bookings import BookAppointment
from receptionist.tools.context import Id, PersonName, Refused, ToolContext
from receptionist.tools.customers import CustomerDetails
from receptionist.web.api.access import API_ACTOR
from receptionist.web.api.bookings import Move, NewBooking
from receptionist.web.api.errors import ApiError
from receptionist.web.api.idempotency import IdempotencyKey, made_earlier, remember
from receptionist.web.api.shapes import Body, BookingOut, LocalDate, SlotOut, Start, WithOffset, bookings_out, phone_in
from receptionist.web.backend import BackendDep

router = APIRouter()
T = TypeVar("T")

_MALFORMED = ("unknown_service", "unknown_staff", "unknown_resource", "bad_length")
_STATUS_OF_REFUSAL = {"not_found": 404} | dict.fromkeys((*_MALFORMED, "bad_rule", "no_dates", "series_too_long"), 422)


class NewSeries(NewBooking):
    rule: series.Rule
    skip: list[Start] = Field([], max_length=series.STAFF_BOUNDS.dates)


class SeriesMove(Move):
    scope: series.Scope


class _Times(Body):
    start: Start
    end: Start
    cover_bookings: bool = False


class NewBlock(_Times):
    resources: list[Id] = Field(min_length=1, max_length=blocks.MAX_RESOURCES)
    title: PersonName | None = None
    rule: series.Rule | None = None
    skip: list[Start] = Field([], max_length=blocks.BOUNDS.dates)


class BlockMove(_Times):
    scope: series.Scope = "one"


class OccurrenceOut(SlotOut):
    conflict: str | None


class Plan(BaseModel):
    occurrences: list[OccurrenceOut]


class Bookings(BaseModel):
    bookings: list[BookingOut]


class BlockedTimeOut(BaseModel):
    start: WithOffset
    end: WithOffset
    covers: list[BookingOut]


class BlockPlan(BaseModel):
    occurrences: list[BlockedTimeOut]


class BlockOut(BaseModel):
    id: str
    resource: str
    start: WithOffset
    end: WithOffset
    title: str
    source: str
    series_id: str | None


class Blocks(BaseModel):
    blocks: list[BlockOut]


@router.post("/series/plan")
def plan_series(backend: BackendDep, body: NewSeries) -> Plan:
    """Shows which dates of a new series would clash, and writes nothing."""
    with backend.reading(API_ACTOR) as context:
        return _plan_out(context, series.plan_series(context, _series_in(context, body)))


@router.post("/series", status_code=201)
def book_series(backend: BackendDep, body: NewSeries, idempotency_key: IdempotencyKey = None) -> Bookings:
    """Books the dates of `rule`, less the starts in `skip`. A clash gets 409 with the `occurrences`. The horizon binds
    only the first date.
    """
    with backend.writing(API_ACTOR) as context:
        if earlier := made_earlier(context, idempotency_key, body):
            same = Booking.series_id == earlier.series_id
            return _bookings_out(
                context, list(context.work.session.exec(select(Booking).where(same).order_by(col(Booking.start_at))))
            )
        arguments = _series_in(context, body)
        made = series.book_series(context, arguments)
        if isinstance(made, Refused):
            raise _error(made, **_plan_out(context, series.plan_series(context, arguments)).model_dump())
        remember(context, idempotency_key, body, made[0])
        return _bookings_out(context, made)


@router.post("/bookings/{booking_id}/series/plan")
def plan_move(backend: BackendDep, booking_id: Id, body: SeriesMove) -> Plan:
    """Shows which dates of a move would clash, and writes nothing."""
    with backend.reading(API_ACTOR) as context:
        return _plan_out(context, series.plan_move(context, series.MoveSeries(booking_id=booking_id, **dict(body))))


@router.patch("/bookings/{booking_id}/series")
def move_series(backend: BackendDep, booking_id: Id, body: SeriesMove) -> Bookings:
    """Moves dates of its series. The others shift by as many days as this one and take its time of day, but for those
    that have begun or were changed singly.
    """
    arguments = series.MoveSeries(booking_id=booking_id, **dict(body))
    with backend.writing(API_ACTOR) as context:
        moved = series.move_series(context, arguments)
        if isinstance(moved, Refused):
            raise _error(moved, **_plan_out(context, series.plan_move(context, arguments)).model_dump())
        return _bookings_out(context, moved)


@router.delete("/bookings/{booking_id}/series")
def cancel_series(backend: BackendDep, booking_id: Id, scope: series.Scope, notify: bool = True) -> Bookings:
    """Cancels dates of its series."""
    arguments = series.CancelSeries(booking_id=booking_id, scope=scope, notify=notify)
    with backend.writing(API_ACTOR) as context:
        return _bookings_out(context, series.cancel_series(context, arguments))


@router.get("/blocks")
def list_blocks(
    backend: BackendDep,
    first_day: Annotated[LocalDate, Query(alias="from")],
    last_day: Annotated[LocalDate, Query(alias="to")],
) -> Blocks:
    """Lists blocked time. An outside calendar's busy times have its id as `source`."""
    with backend.reading(API_ACTOR) as context:
        return _blocks_out(context, blocks.blocks_in(context, context.business.rules.whole_days(first_day, last_day)))


@router.post("/blocks/plan")
def plan_block(backend: BackendDep, body: NewBlock) -> BlockPlan:
    """Shows which bookings a block would cover, and writes nothing."""
    with backend.reading(API_ACTOR) as context:
        zone = context.business.zone
        return BlockPlan(
            occurrences=[
                BlockedTimeOut(
                    start=time.start.astimezone(zone),
                    end=time.end.astimezone(zone),
                    covers=bookings_out(context, time.covers) if time.covers else [],
                )
                for time in _unless_refused(blocks.plan_block(context, _block_in(body)))
            ]
        )


@router.post("/blocks", status_code=201)
def block_time(backend: BackendDep, body: NewBlock) -> Blocks:
    """Blocks time. It is refused as `covers_bookings` unless those dates are skipped or `cover_bookings` is set."""
    with backend.writing(API_ACTOR) as context:
        return _blocks_out(context, blocks.block_time(context, _block_in(body)))


@router.patch("/blocks/{block_id}")
def move_block(backend: BackendDep, block_id: Id, body: BlockMove) -> Blocks:
    """Moves a block, or dates of its series."""
    with backend.writing(API_ACTOR) as context:
        return _blocks_out(context, blocks.move_block(context, blocks.MoveBlock(block_id=block_id, **dict(body))))


@router.delete("/blocks/{block_id}")
def remove_block(backend: BackendDep, block_id: Id, scope: series.Scope = "one") -> Blocks:
    """Removes a block, or dates of its series."""
    with backend.writing(API_ACTOR) as context:
        return _blocks_out(context, blocks.remove_block(context, blocks.RemoveBlock(block_id=block_id, scope=scope)))


def _series_in(context: ToolContext, body: NewSeries) -> series.BookSeries:
    phone = phone_in(context.business, body.customer.phone)
    first = BookAppointment(
        **body.model_dump(exclude={"service", "variant", "add_ons", "customer", "then", "rule", "skip"}),
        service=body.key(context.business),
        customer=CustomerDetails(name=body.customer.name, phone=phone, email=body.customer.email),
        then=tuple(part.part(context.business) for part in body.then),
    )
    return series.BookSeries(first=first, rule=body.rule, skip=tuple(body.skip))


def _block_in(body: NewBlock) -> blocks.BlockTime:
    return blocks.BlockTime.model_validate(dict(body) | {"resources": tuple(body.resources), "skip": tuple(body.skip)})


def _plan_out(context: ToolContext, plan: Sequence[series.Occurrence] | Refused) -> Plan:
    zone = context.business.zone
    return Plan(
        occurrences=[
            OccurrenceOut(
                start=one.start.astimezone(zone), end=one.end.astimezone(zone), staff=one.staff, conflict=one.conflict
            )
            for one in _unless_refused(plan)
        ]
    )


def _bookings_out(context: ToolContext, result: Sequence[Booking] | Refused) -> Bookings:
    return Bookings(bookings=bookings_out(context, _unless_refused(result)))


def _blocks_out(context: ToolContext, result: Sequence[Block] | Refused) -> Blocks:
    zone = context.business.zone
    return Blocks(
        blocks=[
            BlockOut(
                **block.model_dump(include={"id", "resource", "title", "source", "series_id"}),
                start=block.start_at.astimezone(zone),
                end=block.end_at.astimezone(zone),
            )
            for block in _unless_refused(result)
        ]
    )


def _unless_refused(result: T | Refused) -> T:
    if isinstance(result, Refused):
        raise _error(result)
    return result


def _error(refused: Refused, **more: object) -> ApiError:
    return ApiError(_STATUS_OF_REFUSAL.get(refused.reason, 409), refused.reason, refused.message, **more)
