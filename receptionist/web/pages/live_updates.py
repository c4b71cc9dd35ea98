"""A mark that changes whenever a page may have. It comes from the database, so it holds across processes."""

from datetime import timedelta
from typing import Any

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from sqlalchemy import func
from sqlalchemy.orm import Mapped
from sqlmodel import col, select

from receptionist.store.database import UnitOfWork
from receptionist.store.outbox import Attempt
from receptionist.store.outside_calendars import CalendarSync
from receptionist.store.tables import EventRecord, InboxItem, TurnRecord
from receptionist.web.pages.shell import PageDep

router = APIRouter()

# Each column, and how far behind its greatest value a slow transaction's may lie.
_WATCHED = (
    (col(EventRecord.id), 1000),
    (col(Attempt.id), 1000),
    (col(TurnRecord.created_at), timedelta(minutes=1)),
    (col(InboxItem.done_at), timedelta(minutes=1)),
)


@router.get("/live")
def mark(page: PageDep) -> PlainTextResponse:
    with page.backend.database.read() as work:
        latest: list[object] = [_newest(work, column, lately) for column, lately in _WATCHED]
        if page.business.outside_calendars:  # their ages grow by the minute, though nothing happens
            latest += [work.session.exec(select(func.max(CalendarSync.tried_at))).one(), f"{work.now:%H:%M}"]
    return PlainTextResponse(f"{latest} {page.business.version}", headers={"Cache-Control": "no-store"})


def _newest(work: UnitOfWork, column: Mapped[Any], lately: int | timedelta) -> str:
    """Transactions commit out of order, and a straggler leaves the greatest value as it is. So it is counted."""
    if (greatest := work.session.exec(select(func.max(column))).one()) is None:
        return ""
    return f"{greatest}/{work.session.exec(select(func.count()).where(column > greatest - lately)).one()}"
