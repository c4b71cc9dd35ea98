"""Meetings and time off, single or recurring. They stop new bookings, and leave those that they cover in place."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import Field
from sqlmodel import col, select

from calendar_core.class_rows import bookings_that_need
from calendar_core.recurrence import Bounds, RuleError, expand, follow, on_the_clock
from calendar_core.rules import LONGEST_CLAIM, Period
from calendar_core.tables import Block, Booking, Span, new_id
from receptionist.events import BlocksChanged
from receptionist.tools import displacement
from receptionist.tools.context import Arguments, Id, Instant, PersonName, Refused, ToolContext, tool
from receptionist.tools.series import Rule, Scope

BOUNDS = Bounds(dates=750, days=10 * 366, endless_days=2 * 365)
LONGEST_BLOCK = timedelta(days=366)
MAX_RESOURCES = 50


class BlockTime(Arguments):
    resources: tuple[Id, ...] = Field(min_length=1, max_length=MAX_RESOURCES)  # staff, or every one of a kind of room
    start: Instant
    end: Instant
    title: PersonName | None = None
    rule: Rule | None = None
    skip: tuple[Instant, ...] = Field((), max_length=BOUNDS.dates)
    cover_bookings: bool = False  # agreed, although it covers some


class RemoveBlock(Arguments):
    block_id: Id
    scope: Scope = "one"


class MoveBlock(RemoveBlock):
    start: Instant
    end: Instant
    staff: Id | None = None  # takes the place of the named block's person, on that date
    cover_bookings: bool = False


@dataclass(frozen=True)
class BlockedTime:
    start: datetime
    end: datetime
    covers: list[Booking]


@tool
def plan_block(context: ToolContext, arguments: BlockTime) -> list[BlockedTime] | Refused:
    """Each occurrence, and the bookings that it would cover. Writes nothing."""
    plan = _plan(context, arguments)
    return plan if isinstance(plan, Refused) else plan[1]


@tool
def block_time(context: ToolContext, arguments: BlockTime) -> list[Block] | Refused:
    """One row for each resource and occurrence, all under one series id."""
    context.diary.begin_write()
    plan = _plan(context, arguments)
    if isinstance(plan, Refused):
        return plan
    resources, times = plan
    if not arguments.cover_bookings and any(time.covers for time in times):
        return Refused("covers_bookings")
    series_id, title = new_id(), arguments.title or ""
    blocks = [
        Block(resource=resource, start_at=time.start, end_at=time.end, title=title, series_id=series_id)
        for time in times
        for resource in resources
    ]
    context.work.session.add_all(blocks)
    _changed(context)
    return blocks


@tool
def move_block(context: ToolContext, arguments: MoveBlock) -> list[Block] | Refused:
    """Moves it for everyone in it. The others in scope shift by as many days, and take the new times."""
    found = _in_scope(context, arguments)
    if isinstance(found, Refused):
        return found
    named, blocks = found
    if refused := _check_length(arguments.start, arguments.end):
        return refused
    if arguments.staff and arguments.staff not in context.business.rules.staff:
        return Refused("unknown_staff")
    times = new_times(context, named, blocks, arguments)
    if not arguments.cover_bookings and any(time.covers for time in times.values()):
        return Refused("covers_bookings")
    named.resource = _resource_after(named, blocks, arguments)
    for block in blocks:
        block.start_at, block.end_at = times[block.start_at].start, times[block.start_at].end
    _changed(context)
    return blocks


@tool
def remove_block(context: ToolContext, arguments: RemoveBlock) -> list[Block] | Refused:
    found = _in_scope(context, arguments)
    if isinstance(found, Refused):
        return found
    for block in found[1]:
        context.work.session.delete(block)
    _changed(context)
    return found[1]


def blocks_in(context: ToolContext, period: Period) -> list[Block]:
    query = select(Block).where(Block.end_at > period.start, Block.start_at < period.end)
    return list(context.work.session.exec(query.order_by(col(Block.start_at), col(Block.resource))))


def in_scope(context: ToolContext, named: Block, scope: Scope) -> list[Block]:
    """All that change with the block that is named. Other occurrences that are over stay as a record."""
    if named.series_id is None:
        return [named]

    def is_in_scope(block: Block) -> bool:
        if scope == "one" or block.start_at == named.start_at:
            return block.start_at == named.start_at
        return block.end_at > context.work.now and (scope == "all" or block.start_at > named.start_at)

    series = select(Block).where(Block.series_id == named.series_id).order_by(col(Block.start_at), col(Block.resource))
    return list(filter(is_in_scope, context.work.session.exec(series)))


def new_times(
    context: ToolContext, named: Block, blocks: Sequence[Block], move: MoveBlock
) -> dict[datetime, BlockedTime]:
    """Where each occurrence would go, by its present start."""
    resources = [_resource_after(named, blocks, move) if block is named else block.resource for block in blocks]
    periods = {
        old: _period(context, follow(old, named.start_at, move.start, context.business.zone), move)
        for old in sorted({block.start_at for block in blocks})
    }
    return {old: BlockedTime(*period, _covered(context, resources, period)) for old, period in periods.items()}


def _resource_after(named: Block, blocks: Sequence[Block], move: MoveBlock) -> str:
    """It is not handed to someone who is in it already."""
    present = {block.resource for block in blocks if block.start_at == named.start_at}
    return move.staff if move.staff and move.staff not in present else named.resource


def _changed(context: ToolContext) -> None:
    context.record(BlocksChanged())
    displacement.review_all(context.work, context.business)


def _plan(context: ToolContext, arguments: BlockTime) -> tuple[list[str], list[BlockedTime]] | Refused:
    business = context.business
    if context.actor.is_customer:
        return Refused("not_allowed")
    if refused := _check_length(arguments.start, arguments.end):
        return refused
    resources: list[str] = []
    for name in dict.fromkeys(arguments.resources):
        ids = (name,) if name in business.rules.staff else business.resource_ids(name)
        if not ids:
            return Refused("unknown_resource", detail=f"There is no staff member or resource with the id {name}.")
        resources += ids
    starts = [arguments.start.astimezone(UTC)]
    if arguments.rule:
        try:
            starts = expand(arguments.rule, arguments.start, business.zone, BOUNDS)
        except RuleError as error:
            return Refused(error.reason, detail=str(error))
    skip = {instant.astimezone(UTC) for instant in arguments.skip}
    if not skip <= set(starts):
        return Refused("bad_rule", detail="A time to skip is not one of the rule's times.")
    periods = [_period(context, start, arguments) for start in starts if start not in skip]
    times = [BlockedTime(*period, _covered(context, resources, period)) for period in periods]
    return (resources, times) if times else Refused("no_dates")


def _check_length(start: datetime, end: datetime) -> Refused | None:
    return None if timedelta() < end.astimezone(UTC) - start <= LONGEST_BLOCK else Refused("bad_length")


def _period(context: ToolContext, start: datetime, like: BlockTime | MoveBlock) -> Period:
    """As long on the wall clock as `like`, so that a day off ends at midnight when the clocks change too."""
    zone = context.business.zone

    def wall(instant: datetime) -> datetime:
        return instant.astimezone(zone).replace(tzinfo=None)

    end = on_the_clock(wall(start) + (wall(like.end) - wall(like.start)), zone)
    if end <= start or start == like.start.astimezone(UTC):
        end = start + (like.end.astimezone(UTC) - like.start)
    return Period(start, end)


def _covered(context: ToolContext, resources: Sequence[str], period: Period) -> list[Booking]:
    is_covered = bookings_that_need(
        col(Span.resource).in_(set(resources)),
        Span.end_at > max(period.start, context.work.now),
        Span.end_at < period.end + LONGEST_CLAIM,
        Span.start_at < period.end,
    )
    query = select(Booking).where(is_covered).order_by(col(Booking.start_at))
    return list(context.work.session.exec(query))


def _in_scope(context: ToolContext, arguments: RemoveBlock) -> tuple[Block, list[Block]] | Refused:
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.diary.begin_write()
    named = context.work.session.get(Block, arguments.block_id)
    if named is None or named.source != "staff":
        return Refused("not_found", detail="There is no such block, or it belongs to an outside calendar.")
    return named, in_scope(context, named, arguments.scope)
