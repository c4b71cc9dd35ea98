"""Booking an appointment, a visit or a series. Rules can be waived after a warning; another booking cannot."""

from dataclasses import replace
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from sqlmodel import col, select
from starlette.datastructures import FormData

from calendar_core.slots import Refusal, Want
from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.business.values import to_e164
from receptionist.store.tables import Customer, InboxItem
from receptionist.tools.availability import MAX_VISIT_PARTS
from receptionist.tools.bookings import BookAppointment, NextPart, book_appointment, refused_by
from receptionist.tools.context import Refused, ToolContext
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.inbox import close_item
from receptionist.tools.series import BookSeries, book_series, plan_series
from receptionist.web.pages import calendar_forms as forms
from receptionist.web.pages.calendar_forms import FormProblem, accepted
from receptionist.web.pages.change_notices import told, when_in_words
from receptionist.web.pages.shell import FormDep, Page, PageDep, field

router = APIRouter()

_WALK_IN = "Walk-in"


@router.get("/bookings/new")
def blank(page: PageDep, customer: str = "", walk_in: str = "", lead: str = "") -> Response:
    with page.backend.database.read() as work:
        known = work.session.get(Customer, customer) if customer.isalnum() else None
        item = work.session.get(InboxItem, lead) if lead.isalnum() else None
        last = select(Booking.address).where(Booking.customer_id == customer, col(Booking.address).is_not(None))
        address = work.session.exec(last.order_by(col(Booking.start_at).desc())).first() if known else None
    now = work.now.astimezone(page.business.zone)
    typed = {"day": str(now.date()), **page.request.query_params}
    if walk_in:
        typed |= {"day": str(now.date()), "time": f"{now.hour:02}:{now.minute // 5 * 5:02}"}
    else:
        typed["notify"] = "on"
    if known:
        typed |= {"name": known.name, "phone": known.phone or "", "email": known.email or "", "address": address or ""}
    if item:
        given = item.model_dump(include={"name", "phone", "email", "service", "address"}, exclude_none=True)
        typed |= given | {"notes": item.text}
    if able := [each.id for each in page.business.services if _does(page.business, typed.get("staff"), each.id)]:
        typed.setdefault("service", able[0])
    return _show(page, FormData(typed))


@router.post("/bookings/new")
def book(page: PageDep, form: FormDep) -> Response:
    business = page.business
    try:
        with forms.in_plain_words(), page.backend.writing(page.actor) as context:
            arguments, rule = _read(business, form), forms.read_rule(form)
            made = _book_series(context, arguments, rule, form) if rule else _book_visit(context, arguments, form)
            close_item(context.work, field(form, "lead"), "It became a booking.")
            what = forms.dates_in(made) if rule else " and ".join(business.service_name(b.service) for b in made)
            who = " and ".join(dict.fromkeys(business.staff_name(booking.staff) for booking in made))
            start = when_in_words(context, made[0].start_at, with_day=not field(form, "walk_in"))
            is_here = field(form, "walk_in") and not arguments.notify
            telling = "No text was sent." if is_here else told(page, context, made)
    except FormProblem as problem:
        return _show(page, form, problem.status, **problem.values)
    notice = f"Booked {what} with {who}, {'from ' * bool(rule)}{start}. {telling}"
    return page.redirect(forms.day_url(page, made[0].start_at), notice)


def _does(business: Business, staff: str | None, service: str) -> bool:
    member = business.rules.staff.get(staff or "")
    return member is None or member.does(service)


def _show(page: Page, form: FormData, status: int = 200, **values: Any) -> Response:
    usual = {"repeats": forms.REPEATS, "most_parts": MAX_VISIT_PARTS, "can_text": page.backend.texts_are_sent}
    return page.render("calendar/new.html", status, form=form, **usual | values)


def _read(business: Business, form: FormData) -> BookAppointment:
    typed, name = field(form, "phone"), field(form, "name") or (_WALK_IN if field(form, "walk_in") else "")
    phone = to_e164(typed, business.country) if typed else None
    if typed and phone is None:
        raise FormProblem("That phone number is not complete. Include the area code, or leave it empty.")
    if name and not any(map(str.isalpha, name)):
        raise FormProblem("Enter a name. A new customer's number goes under Phone.")
    start, staff = forms.chosen_time(business, form)
    first, *rest = forms.read_parts(business, form)
    return BookAppointment(
        service=first.service,
        start=start,
        staff=staff if field(form, "pick") else first.staff,
        customer=CustomerDetails(name=name, phone=phone, email=field(form, "email") or None),
        seats=forms.read_seats(form),
        then=tuple(rest),
        address=field(form, "address") or None,
        notes=field(form, "notes").replace("\r\n", "\n"),
        notify="notify" in form,
    )


def _book_visit(context: ToolContext, arguments: BookAppointment, form: FormData) -> list[Booking]:
    result = book_appointment(context, arguments)
    if not isinstance(result, Refused):
        return result
    if result.reason in ("variant_required", "address_required"):
        raise FormProblem(result.message)
    parts = [NextPart(service=arguments.service, staff=arguments.staff), *arguments.then]
    wants = [Want(part.service, (part.staff,) if part.staff else ()) for part in parts]
    wants[0] = replace(wants[0], seats=arguments.seats)
    forced = context.diary.availability().fit(wants, arguments.start, override=True)
    alternatives = [(visit[0].start, visit[0].staff) for visit in result.alternatives]
    if isinstance(forced, Refusal):
        raise FormProblem(refused_by(context, forced).message, 409, alternatives=alternatives)
    token = forms.warning_token(wants, arguments.start, result.reason)
    if field(form, "anyway") != token:
        message, whom = result.message, context.business.staff_name(forced[0].staff)
        if not arguments.staff and result.reason in ("taken", "blocked", "staff_off"):
            message = f"Nobody is free then. {whom} has no other booking, but is off or has blocked the time."
        raise FormProblem(message, 409, alternatives=alternatives, anyway=token)
    return accepted(book_appointment(context, arguments.model_copy(update={"override": True})))


def _book_series(context: ToolContext, first: BookAppointment, rule: str, form: FormData) -> list[Booking]:
    plan = accepted(plan_series(context, BookSeries(first=first, rule=rule)))
    if not context.business.rules.services[first.service].seats:
        first = first.model_copy(update={"staff": plan[0].staff})
    skip = clashes = [each for each in plan if each.conflict]
    if clashes:
        forced = first.model_copy(update={"override": True})
        taken = [each for each in accepted(plan_series(context, BookSeries(first=forced, rule=rule))) if each.conflict]
        token = forms.warning_token(plan, taken)
        if field(form, "anyway") == token:
            first, skip = forced, taken
        elif field(form, "skip") != token:
            reasons = {each.start: each.why for each in [*clashes, *taken] if each.conflict}
            raise FormProblem(
                f"{len(clashes)} of the {len(plan)} dates cannot be booked as usual.",
                409,
                clashes=reasons,
                skip=token if len(clashes) < len(plan) else None,
                anyway=token if len(taken) < len(clashes) else None,
                skips_taken=bool(taken),
            )
    return accepted(book_series(context, BookSeries(first=first, rule=rule, skip=tuple(each.start for each in skip))))
