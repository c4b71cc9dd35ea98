"""The customer's own page for a booking. It needs no login and no JavaScript."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from calendar_core.constraints import DayRange, Days
from calendar_core.slots import Visit
from receptionist.notifications.ics import booking_ics
from receptionist.store import people
from receptionist.tools.access import check_change
from receptionist.tools.availability import CheckAvailability, Part, check_availability
from receptionist.tools.bookings import CancelBooking, RescheduleBooking, cancel_booking, reschedule_booking
from receptionist.tools.context import Refused
from receptionist.tools.own_details import CorrectDetails, correct_details
from receptionist.web.pages.calendar_forms import FormProblem, accepted, in_plain_words, read_day
from receptionist.web.pages.link_access import HEADERS, Link, LinkDep, Opened
from receptionist.web.pages.shell import FormDep, field

router = APIRouter(prefix="/b/{token}")

_DAYS_OFFERED = 6


@router.get("")
def show(link: LinkDep) -> Response:
    return _show(link)


@router.get("/calendar.ics")
def calendar_file(link: LinkDep) -> Response:
    with link.reading() as opened:
        content = booking_ics(opened.context.business, opened.visit)
    saved_as = {"Content-Disposition": 'attachment; filename="appointment.ics"'}
    return Response(content, media_type="text/calendar", headers=HEADERS | saved_as)


@router.get("/move")
def choose_a_time(link: LinkDep, day: str = "", only: str = "") -> Response:
    try:
        wanted = read_day(day) if day else None
    except FormProblem as problem:
        return _show_times(link, None, bool(only), problem.status, str(problem))
    return _show_times(link, wanted, bool(only))


@router.post("/move")
def move(link: LinkDep, form: FormDep, only: str = "") -> Response:
    day = None
    try:
        with in_plain_words(), link.writing() as opened:
            start, staff = _read_choice(field(form, "time"))
            first, *rest = (booking.id for booking in opened.visit)
            arguments = RescheduleBooking(booking_id=first, along_with=tuple(rest), start=start, staff=staff)
            day = opened.context.business.rules.local_date(start)
            is_request = accepted(reschedule_booking(opened.context, arguments))[0].status == "requested"
    except FormProblem as problem:
        return _show_times(link, day, bool(only), problem.status, f"{problem} Your appointment has not moved.")
    return link.back_to_the_booking("You have asked for the new time." if is_request else "Your appointment has moved.")


@router.get("/cancel")
def ask_before_cancelling(link: LinkDep) -> Response:
    with link.reading() as opened:
        if check_change(opened.context, opened.visit):
            return _booking_page(link, opened)
        return link.render("link/cancel.html", opened)


@router.post("/cancel")
def cancel(link: LinkDep, _form: FormDep) -> Response:
    try:
        with link.writing() as opened:
            if opened.visit[0].status != "cancelled":  # a second tap is no error
                first, *rest = (booking.id for booking in opened.visit)
                accepted(cancel_booking(opened.context, CancelBooking(booking_id=first, along_with=tuple(rest))))
    except FormProblem as problem:
        return _show(link, problem.status, message=f"{problem} Nothing was cancelled.")
    return link.back_to_the_booking("Your appointment is cancelled.")


@router.post("/details")
def correct(link: LinkDep, form: FormDep) -> Response:
    typed = {key: field(form, key) for key in ("booking_id", "name", "email") if key in form}
    try:
        with in_plain_words(), link.writing() as opened:
            accepted(correct_details(opened.context, CorrectDetails.model_validate(typed)))
    except FormProblem as problem:
        return _show(link, problem.status, message=str(problem), typed=typed)
    return link.back_to_the_booking("Saved.")


def _show(link: Link, status: int = 200, **values: Any) -> Response:
    with link.reading() as opened:
        return _booking_page(link, opened, status, **values)


def _booking_page(link: Link, opened: Opened, status: int = 200, **values: Any) -> Response:
    work, refusal = opened.context.work, check_change(opened.context, opened.visit)
    customer = people.customer_of(work, opened.visit[0])
    mailbox, _, domain = (customer.email or "" if customer else "").partition("@")
    facts: dict[str, Any] = {
        "obstacle": refusal.reason if refusal else None,
        "is_over": opened.visit[-1].end_at <= work.now,
        "other_dates": opened.other_dates,
        "people": list({booking.customer_id: booking for booking in opened.visit}.values()),
        "email": f"{mailbox[0]}…@{domain}" if mailbox else "",  # links get forwarded
        "customer": customer,
        "typed": {},
    }
    return link.render("link/booking.html", opened, status, **facts | values)


def _show_times(link: Link, day: date | None, only: bool, status: int = 200, message: str = "") -> Response:
    """The first few days with room, from `day` or the booking's own on, and everybody's free times on the first."""
    with link.reading() as opened:
        business, first = opened.context.business, opened.visit[0]
        if check_change(opened.context, opened.visit):
            return _booking_page(link, opened, status, message=message)
        local_date = business.rules.local_date
        today = local_date(opened.context.work.now)
        wanted = max(day or local_date(first.start_at), today)
        colleagues = [member.id for member in business.staff_for(first.service) if member.id != first.staff]
        staff = [(each.staff,) if only else () for each in opened.visit]
        onwards = Days(ranges=(DayRange(wanted, date.max),))
        openings = _free(opened, staff, days=onwards, order="daily", skip=(first.start_at,), limit=_DAYS_OFFERED + 1)
        days = [local_date(visit[0].start) for visit in openings]
        people = [first.staff] if only else [first.staff, *colleagues]
        times = {person: _times_with(opened, person, days[0], only) for person in people} if days else {}
        return link.render(
            "link/move.html",
            opened,
            status,
            message=message,
            wanted=wanted,
            days=days[:_DAYS_OFFERED],
            earlier=max(today, wanted - timedelta(_DAYS_OFFERED)) if wanted > today else None,
            later=days[_DAYS_OFFERED] if len(days) > _DAYS_OFFERED else None,
            times={person: visits for person, visits in times.items() if visits},
            only="yes" if only else "",
            has_choice_of_staff=any(len(business.staff_for(each.service)) > 1 for each in opened.visit),
        )


def _times_with(opened: Opened, person: str, day: date, only: bool) -> list[Visit]:
    """The later parts of a visit stay with their own staff wherever those are free."""
    search = {"days": Days.on(day), "limit": 500}
    rest = opened.visit[1:]
    with_others = _free(opened, [(person,), *(() for _ in rest)], **search) if rest and not only else []
    as_booked = _free(opened, [(person,), *((each.staff,) for each in rest)], **search)
    by_start = {visit[0].start: visit for visit in [*with_others, *as_booked]}
    present = (opened.visit[0].start_at, opened.visit[0].staff)
    return [by_start[start] for start in sorted(by_start) if (start, person) != present]


def _free(opened: Opened, staff: Sequence[tuple[str, ...]], **search: Any) -> list[Visit]:
    """`staff` has, for each part, those who would do; nobody means anyone."""
    parts = tuple(Part(service=each.service, staff=who) for each, who in zip(opened.visit, staff, strict=True))
    moving = tuple(each.id for each in opened.visit)
    found = check_availability(opened.context, CheckAvailability(parts=parts, moving=moving, **search))
    return [] if isinstance(found, Refused) else found


def _read_choice(text: str) -> tuple[datetime, tuple[str, ...]]:
    start, *staff = text.split(" ")
    try:
        return datetime.fromisoformat(start), tuple(staff)
    except ValueError:
        raise FormProblem("Choose one of the times.") from None
