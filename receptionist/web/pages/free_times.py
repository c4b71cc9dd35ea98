"""What the booking forms ask for while staff fill them in: customers, and free times with price and length."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response
from sqlmodel import col, select
from starlette.datastructures import FormData

from calendar_core.availability import Availability
from calendar_core.constraints import DayRange, Days
from calendar_core.slots import Refusal, Want
from calendar_core.tables import Booking
from receptionist.language.phrasing import written_phone
from receptionist.store import customer_history
from receptionist.tools.bookings import refused_by
from receptionist.tools.context import Refused, ToolContext
from receptionist.tools.visits import free_starts
from receptionist.web.pages import calendar_forms as forms
from receptionist.web.pages.calendar_forms import FormProblem
from receptionist.web.pages.rendering import html
from receptionist.web.pages.shell import PageDep, field

router = APIRouter()

_SUGGESTED = 6
_LONGEST_SEARCH = 100
_DAYS_LOOKED_AHEAD = 60


@router.get("/bookings/customers")
def suggest_customers(page: PageDep, q: str = "") -> Response:
    typed, found = q.replace("\x00", "").strip()[:_LONGEST_SEARCH], []
    with page.backend.database.read() as work:
        for customer in customer_history.search(work, typed, _SUGGESTED) if typed else ():
            theirs = select(Booking).where(Booking.customer_id == customer.id, Booking.status != "cancelled")
            last = work.session.exec(theirs.order_by(col(Booking.start_at).desc()).limit(1)).first()
            phone = written_phone(customer.phone, page.business.country) if customer.phone else ""
            details = {"name": customer.name, "phone": phone, "email": customer.email or "", "notes": customer.notes}
            details |= {"address": last.address} if last and last.address else {}
            found.append(details | ({"service": last.service.partition("+")[0], "staff": last.staff} if last else {}))
    return JSONResponse(found, headers={"Cache-Control": "no-store"})


@router.get("/bookings/times")
def times(page: PageDep) -> Response:
    """Takes the fields of the new booking's form or, with `moving`, those of a booking's own."""
    asked = FormData(list(page.request.query_params.multi_items()))
    facts: dict[str, Any] = {"parts": [], "starts": [], "obstacle": "", "next_day": None, "nothing": ""}
    try:
        with forms.in_plain_words(), page.backend.reading(page.actor) as context:
            facts |= (_for_a_change if "moving" in asked else _for_a_new_visit)(context, asked)
    except FormProblem as problem:
        facts["nothing"] = str(problem)
    return html("calendar/free_times.html", business=page.business, **facts)


def _for_a_new_visit(context: ToolContext, asked: FormData) -> dict[str, Any]:
    calendar = context.diary.availability()
    wants = [
        Want(part.service, (part.staff,) if part.staff else ()) for part in forms.read_parts(context.business, asked)
    ]
    wants[0] = replace(wants[0], seats=forms.read_seats(asked))
    if refusal := calendar.check_wants(wants):
        raise FormProblem(refused_by(context, refusal).message)
    day = forms.read_day(field(asked, "day"))
    facts: dict[str, Any] = {"starts": [visit[0].start for visit in calendar.on_day(wants, day)]}
    people = [want.staff[0] if want.staff else "" for want in wants]
    if field(asked, "time"):
        fit = calendar.fit(wants, forms.read_instant(context.business, str(day), field(asked, "time")))
        if isinstance(fit, Refusal):
            facts["obstacle"] = refused_by(context, fit).message
        else:
            people = [slot.staff for slot in fit]
    parts = zip(wants, people, strict=True)
    facts["parts"] = [(want.service, staff, calendar.shape_for(want, staff).minutes) for want, staff in parts]
    if not facts["starts"]:
        reason = calendar.why_empty(wants, day)
        words = {"taken": "No time is free on this day.", "past": "No time is left on this day."}
        facts |= {"nothing": words.get(reason) or Refused(reason).message, "next_day": _next(calendar, wants, day)}
    return facts


def _next(calendar: Availability, wants: list[Want], day: date) -> datetime | None:
    found = calendar.earliest(wants, Days(ranges=(DayRange(day, day + timedelta(_DAYS_LOOKED_AHEAD)),)), limit=1)
    return found[0][0].start if found else None


def _for_a_change(context: ToolContext, asked: FormData) -> dict[str, Any]:
    booking = context.work.session.get(Booking, field(asked, "moving"))
    if booking is None or not booking.is_live:
        raise FormProblem(Refused("not_live").message)
    change = forms.read_change(context.business, booking, asked)
    starts = [start for start, _ in free_starts(context, booking, change)]
    return {"starts": starts, "nothing": "" if starts else "No time is free on this day."}
