"""Blocking time. It takes effect at once, and staff go on to settle any bookings that it covers."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter
from fastapi.responses import Response
from sqlmodel import select
from starlette.datastructures import FormData

from calendar_core.tables import Block, Booking
from receptionist.business import Business
from receptionist.tools import blocks as tools
from receptionist.tools import displacement
from receptionist.tools.context import Id, ToolContext
from receptionist.web.pages import calendar_forms as forms
from receptionist.web.pages.calendar_forms import FormProblem, accepted
from receptionist.web.pages.change_notices import when_in_words
from receptionist.web.pages.rendering import short_day
from receptionist.web.pages.shell import FormDep, Page, PageDep, PageError, field

router = APIRouter()

_EVERYONE = "*"


@router.get("/blocks/new")
def blank(page: PageDep, day: str = "", staff: str = "", time: str = "") -> Response:
    today = page.business.rules.local_date(page.backend.database.clock())
    form = FormData({"day": day or str(today), "resources": staff, "time": time})
    return page.render("calendar/new_block.html", form=form, repeats=forms.REPEATS)


@router.post("/blocks/new")
def block(page: PageDep, form: FormDep) -> Response:
    try:
        with forms.in_plain_words(), page.backend.writing(page.actor) as context:
            start, end = _read_period(page.business, form)
            ticked = map(str, form.getlist("resources"))
            everyone = page.business.rules.staff
            resources = tuple(
                dict.fromkeys(one for each in ticked for one in (everyone if each == _EVERYONE else [each]))
            )
            arguments = tools.BlockTime(
                resources=resources,
                start=start,
                end=end,
                title=field(form, "title") or None,
                rule=forms.read_rule(form),
                cover_bookings=True,
            )
            made = accepted(tools.block_time(context, arguments))
            notice, covers = _with_what_it_covers(context, made, "The time is blocked.")
            url = f"/out?block={made[0].id}" if covers else forms.day_url(page, made[0].start_at, block=made[0].id)
            return page.redirect(url, notice)
    except FormProblem as problem:
        values = {"form": form, "repeats": forms.REPEATS, **problem.values}
        return page.render("calendar/new_block.html", problem.status, **values)


@router.get("/blocks/{block_id}")
def show(page: PageDep, block_id: Id) -> Response:
    return _show(page, block_id)


@router.post("/blocks/{block_id}/move")
def move(page: PageDep, block_id: Id, form: FormDep) -> Response:
    """From the block's own form; or from a drag or its undo, which name a person and stay on the calendar."""
    try:
        with forms.in_plain_words(), page.backend.writing(page.actor) as context:
            (start, end), scope = _read_period(page.business, form), forms.read_scope(form)
            warned, staff = _warned(context), field(form, "staff") or None
            named = context.work.session.get(Block, block_id)
            was = urlencode(_as_typed(page.business, named) | {"staff": named.resource}) if named else ""
            arguments = tools.MoveBlock(
                block_id=block_id, scope=scope, start=start, end=end, staff=staff, cover_bookings=True
            )
            moved = accepted(tools.move_block(context, arguments))
            done = "Undone." if "undo" in form else _where_it_is(context, moved, block_id)
            notice, covers = _with_what_it_covers(context, moved, done + _stand_again(warned))
            undo = {"block": block_id, "was": was} if staff and "undo" not in form else {}
            return page.redirect("/out" if covers and not staff else forms.day_url(page, start, **undo), notice)
    except FormProblem as problem:
        return _show(page, block_id, problem.status, form=form, **problem.values)


@router.post("/blocks/{block_id}/remove")
def remove(page: PageDep, block_id: Id, form: FormDep) -> Response:
    try:
        with page.backend.writing(page.actor) as context:
            warned = _warned(context)
            arguments = tools.RemoveBlock(block_id=block_id, scope=forms.read_scope(form))
            removed = accepted(tools.remove_block(context, arguments))
            start = next(each.start_at for each in removed if each.id == block_id)
            return page.redirect(forms.day_url(page, start), f"The block is removed.{_stand_again(warned)}")
    except FormProblem as problem:
        return _show(page, block_id, problem.status, **problem.values)


def _read_period(business: Business, form: FormData) -> tuple[datetime, datetime]:
    """With no times, whole days. The last day is included, so until 00:00 means the midnight that ends it."""
    last_day, end = field(form, "last_day") or field(form, "day"), field(form, "end")
    start = forms.read_instant(business, field(form, "day"), field(form, "time") or "00:00")
    if end not in ("", "00:00"):
        return start, forms.read_instant(business, last_day, end)
    return start, business.rules.instant(forms.read_day(last_day), 24 * 60)


def _as_typed(business: Business, block: Block) -> dict[str, str]:
    start, end = (instant.astimezone(business.zone) for instant in (block.start_at, block.end_at))
    last_day = (end - timedelta(minutes=1)).date()
    is_whole_days = start.time() == end.time() == time()
    return {
        "day": str(start.date()),
        "last_day": "" if last_day == start.date() else str(last_day),
        "time": "" if is_whole_days else f"{start:%H:%M}",
        "end": "" if is_whole_days else f"{end:%H:%M}",
    }


def _where_it_is(context: ToolContext, moved: Sequence[Block], block_id: str) -> str:
    named = next(each for each in moved if each.id == block_id)
    typed, day = _as_typed(context.business, named), short_day(context.business, named.start_at, context.work.now)
    if typed["time"]:
        until = when_in_words(context, named.end_at, with_day=bool(typed["last_day"]))
        when = f"{when_in_words(context, named.start_at)} to {until}"
    elif typed["last_day"]:
        when = f"{day} through {short_day(context.business, named.end_at - timedelta(minutes=1), context.work.now)}"
    else:
        when = f"{day}, all day"
    is_alone = sum(each.start_at == named.start_at for each in moved) == 1
    whose = f" for {context.business.resource_name(named.resource)}" * is_alone
    return f"The block is changed to {when}{whose}."


def _with_what_it_covers(context: ToolContext, blocks: Sequence[Block], notice: str) -> tuple[str, int]:
    ids = {block.id for block in blocks}
    count = sum(not ids.isdisjoint(booking.displaced_by.split()) for booking in displacement.marked(context.work))
    covers = f" It covers {count} booking{'s' * (count > 1)}, and nobody has been told yet."
    return notice + covers * bool(count), count


def _warned(context: ToolContext) -> Sequence[Booking]:
    return displacement.marked(context.work, ("asked", "rang"))


def _stand_again(warned: Sequence[Booking]) -> str:
    names = ", ".join(dict.fromkeys(booking.name for booking in warned if booking.displacement is None))
    return f" These bookings stand again, but their customers had heard otherwise. Please tell: {names}." * bool(names)


def _show(page: Page, block_id: str, status: int = 200, **values: Any) -> Response:
    with page.backend.database.read() as work:
        if (named := work.session.get(Block, block_id)) is None:
            raise PageError(404, "There is no such block.")
        if named.source != "staff":
            raise PageError(404, "This busy time comes from an outside calendar. Change it in that calendar.")
        same = select(Block).where(Block.series_id == named.series_id)
        series = work.session.exec(same).all() if named.series_id else [named]
    typed = _as_typed(page.business, named)
    facts = {
        "block": named,
        "who": sorted(
            {page.business.resource_name(each.resource) for each in series if each.start_at == named.start_at}
        ),
        "scopes": forms.SCOPES if len({each.start_at for each in series}) > 1 else {},
        "whole_days": not typed["time"],
        "last_day": forms.read_day(typed["last_day"] or typed["day"]),
        "form": FormData(typed),
    }
    return page.render("calendar/block.html", status, **facts | values)
