"""Booking an appointment, a visit or a series. Rules can be waived after a warning; another booking cannot."""

from datetime import datetime

from fastapi import APIRouter
from fastapi.responses import Response
from sqlmodel import col, select
from starlette.datastructures import FormData

from calendar_core.slots import Refusal, Want
from calendar_core.tables import LIVE_STATUSES, Booking
from receptionist.business import Business
from receptionist.business.values import to_e164
from receptionist.store.tables import Customer
from receptionist.tools.bookings import BookAppointment, NextPart, book_appointment
from receptionist.tools.context import Refused, ToolContext
from receptionist.tools.customers import CustomerDetails, find_customer
from receptionist.tools.series import BookSeries, book_series, plan_series
from receptionist.web.pages import calendar_forms as forms
from receptionist.web.pages.calendar_forms import FormProblem, accepted
from receptionist.web.pages.shell import FormDep, PageDep, field

router = APIRouter()


@router.get("/bookings/new")
def blank(page: PageDep, customer: str = "") -> Response:
    with page.backend.database.read() as work:
        known = work.session.get(Customer, customer) if customer.isalnum() else None
    typed = {"day": str(page.business.rules.local_date(work.now)), "notify": "on", **page.request.query_params}
    if known:
        typed |= {"name": known.name, "phone": known.phone or "", "email": known.email or ""}
    return page.render("calendar/new.html", form=typed, repeats=forms.REPEATS)


@router.post("/bookings/new")
def book(page: PageDep, form: FormDep) -> Response:
    try:
        with forms.in_plain_words(), page.backend.writing(page.actor) as context:
            arguments, rule = _read(page.business, form), forms.read_rule(form)
            if (twin := _booked_already(context, arguments)) and not rule:
                return page.redirect(f"/bookings/{twin.id}", "This is already booked.")
            made = _book_series(context, arguments, rule, form) if rule else _book_visit(context, arguments, form)
    except FormProblem as problem:
        return page.render("calendar/new.html", problem.status, form=form, repeats=forms.REPEATS, **problem.values)
    dates = len({booking.visit_id or booking.id for booking in made})
    notice = f"Booked {dates} dates." if dates > 1 else "Booked."
    return page.redirect(forms.day_url(page.business, made[0].start_at), notice)


def chosen_time(business: Business, form: FormData) -> tuple[datetime, str | None]:
    """The start and staff member: of the free time that was picked, or else as typed."""
    if picked := field(form, "pick"):
        day, clock, staff = [*picked.split(" "), "", ""][:3]
    else:
        day, clock, staff = field(form, "day"), field(form, "time"), field(form, "staff")
    return forms.read_instant(business, day, clock), staff or None


def _read(business: Business, form: FormData) -> BookAppointment:
    typed = field(form, "phone")
    phone = to_e164(typed, business.country) if typed else None
    if typed and phone is None:
        raise FormProblem("That phone number is not complete. Include the area code, or leave it empty.")
    start, staff = chosen_time(business, form)
    return BookAppointment(
        service=field(form, "service"),
        start=start,
        staff=staff,
        customer=CustomerDetails(name=field(form, "name"), phone=phone, email=field(form, "email") or None),
        then=tuple(
            NextPart(service=field(form, key), staff=field(form, f"{key}_staff") or None)
            for key in ("second", "third")
            if field(form, key)
        ),
        notes=field(form, "notes"),
        notify="notify" in form,
    )


def _booked_already(context: ToolContext, arguments: BookAppointment) -> Booking | None:
    """With the staff left open, a form that is sent twice would book two people's time."""
    if (customer := find_customer(context, arguments.customer)) is None or arguments.staff:
        return None
    same = select(Booking).where(Booking.customer_id == customer.id, Booking.start_at == arguments.start)
    same = same.where(Booking.service == arguments.service, col(Booking.status).in_(LIVE_STATUSES))
    return context.work.session.exec(same).first()


def _book_visit(context: ToolContext, arguments: BookAppointment, form: FormData) -> list[Booking]:
    result = book_appointment(context, arguments)
    if not isinstance(result, Refused):
        return result
    parts = [NextPart(service=arguments.service, staff=arguments.staff), *arguments.then]
    wants = [Want(part.service, (part.staff,) if part.staff else ()) for part in parts]
    forced = context.diary.availability().fit(wants, arguments.start, override=True)
    if isinstance(forced, Refusal):
        raise FormProblem(Refused(forced.reason).message, 409, alternatives=result.alternatives)
    token = forms.warning_token(wants, arguments.start, result.reason)
    if field(form, "anyway") != token:
        raise FormProblem(result.message, 409, alternatives=result.alternatives, anyway=token)
    return accepted(book_appointment(context, arguments.model_copy(update={"override": True})))


def _book_series(context: ToolContext, first: BookAppointment, rule: str, form: FormData) -> list[Booking]:
    plan = accepted(plan_series(context, BookSeries(first=first, rule=rule)))
    first = first.model_copy(update={"staff": plan[0].staff})
    skip = clashes = [each for each in plan if each.conflict]
    if clashes:
        forced = first.model_copy(update={"override": True})
        taken = [each for each in accepted(plan_series(context, BookSeries(first=forced, rule=rule))) if each.conflict]
        token = forms.warning_token(plan, taken)
        if field(form, "anyway") == token:
            first, skip = forced, taken
        elif field(form, "skip") != token:
            reasons = {each.start: Refused(each.conflict).message for each in [*clashes, *taken] if each.conflict}
            raise FormProblem(
                f"{len(clashes)} of the {len(plan)} dates cannot be booked as usual.",
                409,
                clashes=reasons,
                skip=token if len(clashes) < len(plan) else None,
                anyway=token if len(taken) < len(clashes) else None,
                skips_taken=bool(taken),
            )
    return accepted(book_series(context, BookSeries(first=first, rule=rule, skip=tuple(each.start for each in skip))))
