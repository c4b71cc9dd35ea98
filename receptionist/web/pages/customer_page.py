"""The customer's own page for a booking. It needs no login and no JavaScript."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from typing import Any, TypeVar

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import ValidationError

from calendar_core.constraints import DayRange, Days
from calendar_core.slots import Visit
from receptionist.language.phrasing import words_of
from receptionist.notifications.ics import booking_ics
from receptionist.store import customers
from receptionist.tools.access import check_change
from receptionist.tools.availability import CheckAvailability, Part, check_availability
from receptionist.tools.bookings import CancelBooking, RescheduleBooking, cancel_booking, reschedule_booking
from receptionist.tools.context import Refused
from receptionist.tools.customer_corrections import CorrectDetails, correct_details
from receptionist.tools.house_calls import ChangeAddress, change_address
from receptionist.tools.recalls import AgreeToRecalls, agree_to_recalls
from receptionist.web.pages.calendar_forms import FormProblem, read_day
from receptionist.web.pages.customer_language import explained
from receptionist.web.pages.customer_page_access import HEADERS, Link, LinkDep, Opened
from receptionist.web.pages.shell import FormDep, field

router = APIRouter(prefix="/b/{token}")

_DAYS_OFFERED = 6
T = TypeVar("T")


class _Problem(Exception):
    """Rolls the change back. The reason is a key of the table `refused` in `pages.toml`."""

    def __init__(self, reason: str, status: int = 422) -> None:
        self.reason, self.status = reason, status

    def told(self, opened: Opened, within: str = "") -> str:
        words = explained(opened.business, "refused", self.reason)
        return words_of(opened.business)(within, problem=words) if within else words


@router.get("")
def show(link: LinkDep) -> Response:
    return _show(link)


@router.get("/calendar.ics")
def calendar_file(link: LinkDep) -> Response:
    with link.reading() as opened:
        content = booking_ics(opened.business, opened.visit)
    saved_as = {"Content-Disposition": 'attachment; filename="appointment.ics"'}
    return Response(content, media_type="text/calendar", headers=HEADERS | saved_as)


@router.get("/move")
def choose_a_time(link: LinkDep, day: str = "", only: str = "") -> Response:
    try:
        wanted = read_day(day) if day else None
    except FormProblem:
        return _show_times(link, None, bool(only), _Problem("day"))
    return _show_times(link, wanted, bool(only))


@router.post("/move")
def move(link: LinkDep, form: FormDep, only: str = "") -> Response:
    day = None
    try:
        with _naming_the_field(), link.writing() as opened:
            start, staff = _read_choice(field(form, "time"))
            first, *rest = (booking.id for booking in opened.visit)
            arguments = RescheduleBooking(booking_id=first, along_with=tuple(rest), start=start, staff=staff)
            day = opened.context.business.rules.local_date(start)
            is_request = _accepted(reschedule_booking(opened.context, arguments))[0].status == "requested"
    except _Problem as problem:
        return _show_times(link, day, bool(only), problem, "page.not_moved")
    return link.back_to_the_booking(opened, "page.asked_to_move" if is_request else "page.moved")


@router.get("/cancel")
def ask_before_cancelling(link: LinkDep) -> Response:
    with link.reading() as opened:
        if check_change(opened.context, opened.visit):
            return _booking_page(link, opened)
        return link.render("customer_page/cancel.html", opened)


@router.post("/cancel")
def cancel(link: LinkDep, _form: FormDep) -> Response:
    try:
        with link.writing() as opened:
            if opened.visit[0].status != "cancelled":  # a second tap is no error
                first, *rest = (booking.id for booking in opened.visit)
                _accepted(cancel_booking(opened.context, CancelBooking(booking_id=first, along_with=tuple(rest))))
    except _Problem as problem:
        return _show(link, problem, "page.not_cancelled")
    return link.back_to_the_booking(opened, "page.now_cancelled")


@router.post("/details")
def correct(link: LinkDep, form: FormDep) -> Response:
    typed = {key: field(form, key) for key in ("booking_id", "name", "email") if key in form}
    try:
        with _naming_the_field(), link.writing() as opened:
            _accepted(correct_details(opened.context, CorrectDetails.model_validate(typed)))
    except _Problem as problem:
        return _show(link, problem, typed=typed)
    return link.back_to_the_booking(opened, "page.saved")


@router.post("/address")
def correct_the_address(link: LinkDep, form: FormDep) -> Response:
    typed = {"address": field(form, "address")}
    try:
        with _naming_the_field(), link.writing() as opened:
            _accepted(
                change_address(opened.context, ChangeAddress(booking_id=opened.visit[0].id, address=typed["address"]))
            )
    except _Problem as problem:
        return _show(link, problem, typed=typed)
    return link.back_to_the_booking(opened, "page.saved")


@router.post("/recalls")
def agree_to_hear_when_due(link: LinkDep, form: FormDep) -> Response:
    try:
        with link.writing() as opened:
            asked = AgreeToRecalls(
                customer_id=opened.visit[0].customer_id or "none", agreed=field(form, "agreed") == "yes"
            )
            _accepted(agree_to_recalls(opened.context, asked))
    except _Problem as problem:
        return _show(link, problem)
    return link.back_to_the_booking(opened, "page.saved")


@contextmanager
def _naming_the_field() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        raise _Problem("time" if name in ("start", "staff") else name) from None


def _accepted(result: T | Refused) -> T:
    if isinstance(result, Refused):
        raise _Problem(result.reason, 409)
    return result


def _show(link: Link, problem: _Problem | None = None, within: str = "", **values: Any) -> Response:
    with link.reading() as opened:
        status, values["message"] = (problem.status, problem.told(opened, within)) if problem else (200, "")
        return _booking_page(link, opened, status, **values)


def _booking_page(link: Link, opened: Opened, status: int = 200, **values: Any) -> Response:
    work, refusal = opened.context.work, check_change(opened.context, opened.visit)
    customer = customers.customer_of(work, opened.visit[0])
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
    return link.render("customer_page/booking.html", opened, status, **facts | values)


def _show_times(
    link: Link, day: date | None, only: bool, problem: _Problem | None = None, within: str = ""
) -> Response:
    """The first few days with room, from `day` or the booking's own on, and everybody's free times on the first."""
    with link.reading() as opened:
        business, first = opened.context.business, opened.visit[0]
        status, message = (problem.status, problem.told(opened, within)) if problem else (200, "")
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
            "customer_page/move.html",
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
        raise _Problem("time") from None
