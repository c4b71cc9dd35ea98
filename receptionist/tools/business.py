"""Changing the business, and finding the bookings that a change would leave behind."""

import hashlib
from dataclasses import dataclass
from typing import Any, cast

from sqlmodel import col, select

from calendar_core.rules import Rules
from calendar_core.tables import LIVE_STATUSES, Booking
from receptionist.business import Business, BusinessError, validate_business
from receptionist.events import BusinessChanged
from receptionist.store.business_versions import Source, add_version, stored_business
from receptionist.store.database import UnitOfWork
from receptionist.tools.context import Arguments, Refused, ToolContext, tool


@dataclass(frozen=True)
class Stranded:
    """Coming bookings that a change would no longer allow, each with the reason."""

    bookings: list[tuple[Booking, str]]

    @property
    def mark(self) -> str:
        """Stands for exactly this list, so that agreeing to it does not cover a booking made since."""
        return hashlib.sha256(" ".join(booking.id for booking, _ in self.bookings).encode()).hexdigest()[:16]


class SaveBusiness(Arguments):
    document: dict[str, Any]
    based_on: str  # the version that was edited
    accepted: str = ""  # the mark of the stranded bookings that were shown
    source: Source = "dashboard"


class AddFaq(Arguments):
    question: str
    answer: str


@tool
def save_business(context: ToolContext, arguments: SaveBusiness) -> Business | Stranded | Refused:
    """Bookings are never changed: stranded ones stay on the calendar for staff to move."""
    if context.actor.is_customer:
        return Refused("not_allowed")
    before = _locked_business(context)
    if before.version != arguments.based_on:
        return Refused("out_of_date", detail="The settings were changed by someone else meanwhile. Nothing was saved.")
    try:
        after = validate_business(arguments.document)
    except BusinessError as error:
        return Refused("bad_business", detail=str(error))
    stranded = stranded_bookings(context.work, before, after)
    if stranded.bookings and stranded.mark != arguments.accepted:
        return stranded
    if after.version != before.version or arguments.source == "file":
        add_version(context.work, after, arguments.source)
        context.record(BusinessChanged(version=after.version))
    return after


@tool
def add_faq(context: ToolContext, arguments: AddFaq) -> Business | Refused:
    """A question that is already there gets the new answer."""
    business = _locked_business(context)
    document = business.as_document()
    entries = document.setdefault("faq", [])
    same = next((entry for entry in entries if entry["question"].casefold() == arguments.question.casefold()), None)
    if same:
        same["answer"] = arguments.answer
    else:
        entries.append(arguments.model_dump())
    result = save_business(context, SaveBusiness(document=document, based_on=business.version))
    return cast(Business | Refused, result)  # an answer strands nobody


def stranded_bookings(work: UnitOfWork, before: Business, after: Business) -> Stranded:
    """Leaves out those that were against the rules in the same way already, such as one that staff put after hours."""
    if before.rules == after.rules:
        return Stranded([])
    coming = select(Booking).where(Booking.start_at >= work.now, col(Booking.status).in_(LIVE_STATUSES))
    return Stranded(
        [
            (booking, reason)
            for booking in work.session.exec(coming.order_by(col(Booking.start_at), col(Booking.id)))
            if (reason := _misfit(booking, after.rules)) and reason != _misfit(booking, before.rules)
        ]
    )


def _misfit(booking: Booking, rules: Rules) -> str | None:
    day, staff = rules.local_date(booking.start_at), rules.staff.get(booking.staff)
    if staff is None:
        return "Its staff member is removed"
    if booking.service not in rules.services:
        return "Its service is removed"
    if not staff.does(booking.service):
        return "Its staff member no longer does this service"
    if rules.is_closure(day):
        return "Closed that day"
    shifts = rules.periods(day, rules.working_shifts(staff, day))
    if not any(shift.start <= booking.start_at and booking.end_at <= shift.end for shift in shifts):
        return "Outside working hours"
    return None


def _locked_business(context: ToolContext) -> Business:
    context.work.lock("business")
    return stored_business(context.work) or context.business
