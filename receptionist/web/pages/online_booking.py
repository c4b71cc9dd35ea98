"""The public page on which a customer books. It needs no login, cookie or JavaScript, so it also works in a frame.

Every word that a customer reads is in its language's `pages.toml`; this module passes only the keys of problems.
"""

import ipaddress
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import lru_cache, partial
from itertools import count
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request
from fastapi.responses import RedirectResponse, Response
from pydantic import ValidationError
from starlette.datastructures import FormData

from calendar_core.classes import ClassSession
from calendar_core.constraints import DayRange, Days
from calendar_core.slots import Visit
from calendar_core.tables import Booking
from receptionist.business import Business
from receptionist.business.parts import Language, Service, StaffMember
from receptionist.business.places import is_in_area, postcode_in
from receptionist.business.values import to_e164
from receptionist.language.addresses import LONGEST_ADDRESS
from receptionist.store import booking_links, tokens
from receptionist.store.tables import OnlineAttempt
from receptionist.tools import online_booking as tools
from receptionist.tools.availability import MAX_CUSTOMER_SEATS, CheckAvailability, Part, check_availability
from receptionist.tools.bookings import BookAppointment
from receptionist.tools.card_numbers import without_cards
from receptionist.tools.classes import ListSessions, list_sessions
from receptionist.tools.context import ONLINE, Refused, ToolContext
from receptionist.tools.customers import CustomerDetails
from receptionist.web.backend import Backend, BackendDep
from receptionist.web.pages.customer_language import for_visitor, other_languages
from receptionist.web.pages.rendering import html
from receptionist.web.pages.shell import FormDep, PageError, field

router = APIRouter(prefix="/book")

REQUESTS_A_MINUTE = 120
_DAYS_OFFERED = 7
_LONGEST_ANSWER = 500
_HEADERS = {"Referrer-Policy": "no-referrer"}


class Unavailable(PageError):
    """Its message is a key, for which the template has the words."""

    template = "book/unavailable.html"


@dataclass(frozen=True)
class Choice:
    """What the address of a page says has been chosen so far."""

    service: Service
    staff: StaffMember | None
    start: datetime | None
    language: str | None
    postcode: str | None = None  # known to be inside the service area

    def url(self, path: str = "", **changes: object) -> str:
        query = {"service": self.service.id, "staff": self.staff and self.staff.id, "postcode": self.postcode} | changes
        return address_of(self.language, path, **query)


@dataclass(frozen=True)
class Visitor:
    backend: Backend
    business: Business  # in their language
    address: str  # hashed
    query: Mapping[str, str]
    path: str

    @property
    def language(self) -> Language | None:
        """None where there is no choice."""
        return self.business.language if len(self.business.languages) > 1 else None

    @property
    def services(self) -> list[Service]:
        return [service for service in self.business.services if not service.staff_only]

    def choice(self) -> Choice | None:
        """None when the service is not one that customers can book."""
        only = self.services[0].id if len(self.services) == 1 else ""
        service = self.business.service(self.query.get("service", only))
        if service is None or service.staff_only:
            return None
        able = self.business.staff_for(service.id)
        staff = next((member for member in able if member.id == self.query.get("staff")), None)
        postcode = postcode_in(self.query.get("postcode", ""), self.business.country)
        is_covered = postcode is not None and is_in_area(postcode, self.business.service_area)
        start = _instant(self.query.get("start", ""))
        return Choice(service, staff, start, self.language, postcode if is_covered else None)

    def render(self, name: str, status: int = 200, /, **values: Any) -> Response:
        usual = {"business": self.business, "problem": "", "minutes": tools.CODE_MINUTES}
        usual["answered_number"] = self.backend.settings.twilio_phone_number
        usual["book"] = partial(address_of, self.language)
        usual["other_languages"] = other_languages(self.business, self.path, self.query)
        response = html(f"book/{name}.html", status, **usual | values)
        # No cookie or login stands behind these pages, so a frame on any site can do no more than a visitor can.
        policy = response.headers["Content-Security-Policy"].replace("frame-ancestors 'none'", "frame-ancestors *")
        response.headers.update(_HEADERS | {"Content-Security-Policy": policy})
        return response


def _visitor(request: Request, backend: BackendDep) -> Visitor:
    business, address = backend.business(), tokens.digest(_network_of(request))
    if not business.online_booking.enabled:
        raise Unavailable(404, "off")
    minute = backend.database.clock().replace(second=0, microsecond=0)
    if next(_requests(id(backend), address, minute)) >= REQUESTS_A_MINUTE:
        raise Unavailable(429, "too_often")
    path = request.url.path.replace("/change", "/code")  # which only takes a form
    return Visitor(backend, for_visitor(business, request), address, request.query_params, path)


VisitorDep = Annotated[Visitor, Depends(_visitor)]


@router.get("")
def choose(visitor: VisitorDep) -> Response:
    if choice := visitor.choice():
        if step := _step_before_the_times(visitor.business, choice):
            return go_to(choice.url(step))
        return _times(visitor, choice, _day(visitor.query.get("day", "")))
    return visitor.render("services", services=visitor.services, problem="gone" * ("service" in visitor.query))


@router.get("/details")
def ask_for_details(visitor: VisitorDep) -> Response:
    choice = visitor.choice()
    if choice is None or choice.start is None or _step_before_the_times(visitor.business, choice):
        return choose(visitor)
    return _details(visitor, choice, {})


@router.post("/details")
def take_details(visitor: VisitorDep, form: FormDep) -> Response:
    choice, secret = visitor.choice(), secrets.token_urlsafe(18)
    if choice is None or choice.start is None or _step_before_the_times(visitor.business, choice):
        return visitor.render("services", 409, services=visitor.services, problem="gone")
    typed = {key: field(form, key) for key in form}
    if isinstance(wanted := _wanted(visitor, choice, choice.start, form), str):
        return _details(visitor, choice, typed, 422, problem=wanted)
    waits = "wait" in visitor.query
    arguments = tools.StartOnline(attempt=tokens.digest(secret), visitor=visitor.address, wanted=wanted, waits=waits)
    with visitor.backend.database.write() as work:
        context = ToolContext(work, visitor.backend.business(), tools.VISITOR)
        start = tools.send_code if _can_prove(visitor, context) else tools.request_unproven
        result = (
            start(context, arguments) if not waits or _may_wait(visitor, context, choice) else Refused("no_waitlist")
        )
        if not isinstance(result, Refused):
            work.commit()
            return go_to(address_of(visitor.language, "/code", attempt=secret))
    nearby = _nearby(visitor, choice, result, wanted.seats)
    return _details(
        visitor, choice, typed, 429 if "too_many" in result.reason else 409, problem=result.reason, nearby=nearby
    )


@router.get("/code")
def ask_for_code(visitor: VisitorDep) -> Response:
    return _progress(visitor)


@router.post("/code")
def take_code(visitor: VisitorDep, form: FormDep) -> Response:
    secret, code = visitor.query.get("attempt", ""), re.sub(r"[^0-9]", "", field(form, "code"))
    start, _, staff = field(form, "time").partition(" ")
    member = visitor.business.member(staff)
    arguments = tools.EnterCode(
        attempt=tokens.digest(secret), code=code, start=_instant(start), staff=member.id if member else None
    )
    with visitor.backend.writing(tools.VISITOR) as context:
        result = tools.enter_code(context, arguments)
    if isinstance(result, Refused):
        is_proven = result.reason not in ("wrong_code", "code_expired")
        return _progress(visitor, 409 if is_proven else 422, result, code if is_proven else "")
    return go_to(address_of(visitor.language, "/code", attempt=secret))


@router.post("/change")
def change_details(visitor: VisitorDep, _form: FormDep) -> Response:
    """Frees the time, and shows the form again as it was filled in."""
    with visitor.backend.writing(tools.VISITOR) as context:
        attempt = context.work.session.get(OnlineAttempt, tokens.digest(visitor.query.get("attempt", "")))
        if attempt and not attempt.booking_id:
            tools.give_up(context, tools.OneAttempt(attempt=attempt.id))
    if attempt is None or attempt.booking_id or (choice := _choice_of(visitor, attempt)) is None:
        return _progress(visitor)
    typed = _as_typed(choice.service, tools.wanted_in(attempt))
    return _details(visitor, choice, typed, waits=tools.wants_to_wait(attempt))


def _step_before_the_times(business: Business, choice: Choice) -> str | None:
    if choice.service.lead_only:
        return "/enquiry"
    lacks_a_postcode = choice.service.at_customer and business.service_area and not choice.postcode
    return "/options" if choice.service.variants or lacks_a_postcode else None


def _times(visitor: Visitor, choice: Choice, wanted: date | None) -> Response:
    """The first few days with room, from `wanted` on, and every free time on one of them."""
    local_date, first = visitor.business.rules.local_date, _day(visitor.query.get("from", "")) or wanted
    with visitor.backend.reading(tools.VISITOR) as context:
        onwards = Days(ranges=(DayRange(first, None),))
        openings = _free(context, choice, days=onwards, order="daily", limit=_DAYS_OFFERED + 1)
        days = [local_date(visit[0].start) for visit in openings]
        day = wanted if wanted in days else next(iter(days), None)
        times = _free(context, choice, days=Days.on(day), limit=500) if day else []
        sessions = _sessions(context, choice, first, days[_DAYS_OFFERED - 1] if days[_DAYS_OFFERED:] else None)
        can_wait = visitor.business.waitlist.enabled and bool(sessions) and _can_prove(visitor, context)
    return visitor.render(
        "times",
        choice=choice,
        has_other_services=len(visitor.services) > 1,
        wanted=wanted,
        day=day,
        days=days[:_DAYS_OFFERED],
        later=days[_DAYS_OFFERED] if len(days) > _DAYS_OFFERED else None,
        is_soonest=first is None or first <= local_date(context.work.now),
        first=first or local_date(context.work.now),
        can_wait=can_wait,
        sessions={each.start: each for each in sessions},
        full=[each.start for each in sessions if not each.seats_left][:_DAYS_OFFERED],
        starts=[visit[0].start.astimezone(visitor.business.zone) for visit in times],
    )


def _sessions(context: ToolContext, choice: Choice, first: date | None, last: date | None) -> list[ClassSession]:
    """Of a class, up to the last day or else the horizon."""
    if not choice.service.seats:
        return []
    today = context.business.rules.local_date(context.work.now)
    first = max(first or today, today)
    horizon = context.business.rules.last_day_for(context.business.rules.services[choice.service.id], context.work.now)
    asked = ListSessions(first_day=first, last_day=min(last or horizon, horizon), service=choice.service.id)
    found = list_sessions(context, asked)
    return [each.session for each in found if not each.obstacle and each.session.start > context.work.now]


def _details(visitor: Visitor, choice: Choice, typed: dict[str, str], status: int = 200, **values: Any) -> Response:
    with visitor.backend.reading(tools.VISITOR) as context:
        can_prove, may_wait = _can_prove(visitor, context), _may_wait(visitor, context, choice)
    usual = {"choice": choice, "typed": typed, "can_prove": can_prove, "nearby": [], "may_wait": may_wait}
    usual["waits"] = may_wait and "wait" in visitor.query
    usual["most_seats"] = min(choice.service.seats or 1, MAX_CUSTOMER_SEATS)
    usual["questions_as_written"] = (context.business.service(choice.service.id) or choice.service).questions
    return visitor.render("details", status, **usual | values)


def _progress(visitor: Visitor, status: int = 200, refused: Refused | None = None, code: str = "") -> Response:
    """The box for the code or, once there is a booking, the booking as it stands now."""
    secret = visitor.query.get("attempt", "")
    with visitor.backend.reading(tools.VISITOR) as context:
        work = context.work
        attempt = work.session.get(OnlineAttempt, tokens.digest(secret))
        booking = work.session.get(Booking, attempt.booking_id) if attempt and attempt.booking_id else None
    if attempt and booking:
        return _done(visitor, booking, tools.wanted_in(attempt))
    if attempt is None or (choice := _choice_of(visitor, attempt)) is None:
        return visitor.render("services", 404, services=visitor.services, problem="lost")
    return visitor.render(
        "waiting" if tools.is_waiting(attempt) else "code",
        status,
        choice=choice,
        attempt=secret,
        waits=tools.wants_to_wait(attempt),
        phone=attempt.phone,
        seats=tools.wanted_in(attempt).seats,
        code=code,
        problem="code_expired" if attempt.expires_at <= work.now else refused.reason if refused else "",
        nearby=[visit[0] for visit in refused.alternatives] if refused else [],
    )


def _done(visitor: Visitor, booking: Booking, wanted: BookAppointment) -> Response:
    """A booking's own page shows what is on file about its customer, so only a proven number is led there."""
    link = ""
    if booking.source == ONLINE:
        with visitor.backend.reading(tools.VISITOR) as context:
            link = f"/b/{booking_links.link_for(context.work, booking.id)}"
    return visitor.render("done", booking=booking, name=wanted.customer.name, link=link)


def _wanted(visitor: Visitor, choice: Choice, start: datetime, form: FormData) -> BookAppointment | str:
    """Or else the field that is wrong."""
    service, returning = choice.service, field(form, "returning")
    answers = {each.label: without_cards(field(form, f"answer{index}")) for index, each in enumerate(service.questions)}
    if (phone := to_e164(field(form, "phone"), visitor.business.country)) is None:
        return "phone"
    seats = (field(form, "seats") if service.seats else "") or "1"
    if seats not in map(str, range(1, MAX_CUSTOMER_SEATS + 1)):
        return "seats"
    if service.customers != "anyone" and returning not in ("yes", "no"):
        return "returning"
    if any(not answers[q.label] or (q.yes_no and answers[q.label] not in ("yes", "no")) for q in service.questions):
        return "answers"
    if any(len(answer) > _LONGEST_ANSWER for answer in answers.values()):
        return "long_answer"
    street = " ".join(field(form, "address").split()) if service.at_customer else ""
    address = (
        street if postcode_in(street, visitor.business.country) else ", ".join(filter(None, (street, choice.postcode)))
    )
    if service.at_customer and not (0 < len(street) <= LONGEST_ADDRESS and street.isprintable()):
        return "address"
    try:
        name, email = field(form, "name"), field(form, "email") or None
        customer = CustomerDetails(
            name=name, phone=phone, email=email, dependant="for_another" in form, language=visitor.language
        )
    except ValidationError as error:
        return str(error.errors()[0]["loc"][0])
    return BookAppointment(
        service=service.id,
        staff=choice.staff.id if choice.staff else None,
        start=start,
        seats=int(seats),
        customer=customer,
        answers=answers,
        address=address or None,
        says_returning=returning == "yes" if returning else None,
    )


def _as_typed(service: Service, wanted: BookAppointment) -> dict[str, str]:
    customer = wanted.customer
    typed = {f"answer{index}": wanted.answers.get(each.label, "") for index, each in enumerate(service.questions)}
    typed |= {"name": customer.name, "phone": customer.phone or "", "email": customer.email or ""}
    typed["address"] = wanted.address or ""
    typed["returning"] = {True: "yes", False: "no", None: ""}[wanted.says_returning]
    return typed | {"seats": str(wanted.seats), "for_another": "on" * customer.dependant}


def _choice_of(visitor: Visitor, attempt: OnlineAttempt) -> Choice | None:
    wanted = tools.wanted_in(attempt)
    query = {"service": wanted.service, "staff": wanted.staff or "", "start": wanted.start.isoformat()}
    query["postcode"] = wanted.address or ""
    return replace(visitor, query=query).choice()


def _can_prove(visitor: Visitor, context: ToolContext) -> bool:
    return visitor.backend.texts_are_sent and tools.codes_can_go(context)


def _may_wait(visitor: Visitor, context: ToolContext, choice: Choice) -> bool:
    """Only for a session that is on, and only with a proven number, since offers go by text."""
    if not (choice.service.seats and choice.start and visitor.business.waitlist.enabled):
        return False
    day = visitor.business.rules.local_date(choice.start)
    return _can_prove(visitor, context) and any(
        each.start == choice.start for each in _sessions(context, choice, day, day)
    )


def _free(context: ToolContext, choice: Choice, seats: int = 1, **search: Any) -> list[Visit]:
    part = Part(service=choice.service.id, staff=(choice.staff.id,) if choice.staff else (), seats=seats)
    found = check_availability(context, CheckAvailability(parts=(part,), **search))
    return [] if isinstance(found, Refused) else found


def _nearby(visitor: Visitor, choice: Choice, refused: Refused, seats: int) -> list[datetime]:
    if refused.reason.startswith("too_many") or refused.reason.endswith(
        ("_only", "_required", "_area", "not_textable")
    ):
        return []
    with visitor.backend.reading(tools.VISITOR) as context:
        return sorted(visit[0].start for visit in _free(context, choice, seats, near=choice.start, limit=6))


def _instant(text: str) -> datetime | None:
    try:
        instant = datetime.fromisoformat(text)
    except ValueError:
        return None
    return instant if instant.tzinfo and 1971 < instant.year < 2199 else None


def _day(text: str) -> date | None:
    instant = _instant(f"{text}T00:00Z")
    return instant.date() if instant else None


def address_of(language: str | None, path: str = "", **query: object) -> str:
    given = {key: value for key, value in (query | {"lang": language}).items() if value}
    return f"/book{path}?{urlencode(given)}".removesuffix("?")


def go_to(url: str) -> Response:
    return RedirectResponse(url, 303, _HEADERS)


def _network_of(request: Request) -> str:
    """One household or phone has a whole /64 of IPv6 addresses."""
    host = request.client.host if request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


@lru_cache(maxsize=4096)
def _requests(_server: int, _address: str, _minute: datetime) -> "count[int]":
    """Counted in memory, so that looking at times never queues with the calls for the database's writer."""
    return count()
