"""What the outbox has sent, what it could not, and whom to ring instead."""

from collections import defaultdict
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query
from fastapi.responses import Response
from sqlalchemy import func, or_
from sqlmodel import col, select

from calendar_core.tables import Booking
from receptionist.store.outbox import Attempt, Delivery, OutboxRow
from receptionist.tools import deliveries
from receptionist.tools.context import Refused
from receptionist.web.pages.shell import PageDep, PageError

router = APIRouter()

PAGE_SIZE = 50
_LAST_ID = 2**31 - 1
_STATE = col(OutboxRow.state)
_VIEWS = {
    "recent": or_(_STATE != "pending", col(OutboxRow.attempts) > 0),
    "failed": _STATE.in_(("dead", "not_sent")),
    "waiting": _STATE == "pending",
}
_MESSAGES = col(OutboxRow.kind).in_(("text", "email"))


@router.get("/texts")
def texts(
    page: PageDep,
    view: Literal["recent", "failed", "waiting"] = "recent",
    before: Annotated[int, Query(ge=0, le=_LAST_ID)] = _LAST_ID,
) -> Response:
    query = select(OutboxRow).where(_VIEWS[view], col(OutboxRow.id) < before)
    if view != "failed":  # webhooks and housekeeping matter to staff only when they fail
        query = query.where(_MESSAGES)
    with page.backend.database.read() as work:
        run = work.session.exec
        rows = run(query.order_by(col(OutboxRow.id).desc()).limit(PAGE_SIZE + 1)).all()
        ids, about = [row.id for row in rows], {row.payload.get("booking_id") for row in rows}
        attempts = defaultdict(list)
        for attempt in run(select(Attempt).where(col(Attempt.outbox_id).in_(ids)).order_by(col(Attempt.id))):
            attempts[attempt.outbox_id].append(attempt)
        facts = {
            "deliveries": {d.outbox_id: d for d in run(select(Delivery).where(col(Delivery.outbox_id).in_(ids)))},
            "bookings": {booking.id: booking for booking in run(select(Booking).where(col(Booking.id).in_(about)))},
            "failed_count": run(select(func.count()).select_from(OutboxRow).where(_VIEWS["failed"])).one(),
            "to_ring": deliveries.people_to_ring(work, page.business),
        }
    shown, has_more = rows[:PAGE_SIZE], len(rows) > PAGE_SIZE
    return page.render("texts.html", 200, view=view, rows=shown, has_more=has_more, attempts=attempts, **facts)


@router.post("/texts/{outbox_id}/retry")
def retry(page: PageDep, outbox_id: Annotated[int, Path(ge=0, le=_LAST_ID)]) -> Response:
    with page.backend.writing(page.actor) as context:
        if isinstance(result := deliveries.retry(context, deliveries.Retry(outbox_id=outbox_id)), Refused):
            raise PageError(409, result.message)
    return page.redirect("/texts", "It will be tried again, unless it is out of date.")
