"""Blocking time. It takes effect at once, and staff go on to settle any bookings that it covers."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any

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
            resources = tuple(map(str, form.getlist("resources")))
            arguments = tools.BlockTime(
                resources=tuple(page.business.rules.staff) if _EVERYONE in resources else resources,
                start=start,
                end=end,
                title=field(form, "title") or None,
                rule=forms.read_rule(form),
                cover_bookings=True,
            )
            made = accepted(tools.block_time(context, arguments))
            return _on_to_its_bookings(page, context, made, made[0].start_at, "The time is blocked.")
    except FormProblem as problem:
        values = {"form": form, "repeats": forms.REPEATS, **problem.values}
        return page.render("calendar/new_block.html", problem.status, **values)


@router.get("/blocks/{block_id}")
def show(page: PageDep, block_id: Id) -> Response:
    return _show(page, block_id)


@router.post("/blocks/{block_id}/move")
def move(page: PageDep, block_id: Id, form: FormDep) -> Response:
    try:
        with forms.in_plain_words(), page.backend.writing(page.actor) as context:
            (start, end), scope = _read_period(page.business, form), forms.read_scope(form)
            warned = _warned(context)
            arguments = tools.MoveBlock(block_id=block_id, scope=scope, start=start, end=end, cover_bookings=True)
            moved = accepted(tools.move_block(context, arguments))
            return _on_to_its_bookings(page, context, moved, start, f"The block is changed.{_stand_again(warned)}")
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


def _on_to_its_bookings(
    page: Page, context: ToolContext, blocks: Sequence[Block], start: datetime, notice: str
) -> Response:
    ids = {block.id for block in blocks}
    count = sum(not ids.isdisjoint(booking.displaced_by.split()) for booking in displacement.marked(context.work))
    if not count:
        return page.redirect(forms.day_url(page, start), notice)
    return page.redirect(
        "/out", f"{notice} It covers {count} booking{'s' * (count > 1)}, and nobody has been told yet."
    )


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
        "who": sorted({page.business.resource_name(each.resource) for each in series}),
        "scopes": forms.SCOPES if len({each.start_at for each in series}) > 1 else {},
        "whole_days": not typed["time"],
        "last_day": forms.read_day(typed["last_day"] or typed["day"]),
        "form": FormData(typed),
    }
    return page.render("calendar/block.html", status, **facts | values)
