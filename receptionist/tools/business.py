"""Changing the business, and finding the bookings that a change would leave behind."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, cast

from sqlmodel import col, select

from calendar_core.classes import timetabled_as, timetabled_in
from calendar_core.rules import Period, Rules
from calendar_core.tables import LIVE_STATUSES, Booking, SessionRow
from receptionist.business import Business, BusinessError, validate_business
from receptionist.business.loading import Problem
from receptionist.business.values import Sentence, name_key
from receptionist.events import BusinessChanged
from receptionist.store.business_versions import Source, add_version, stored_business
from receptionist.store.database import UnitOfWork
from receptionist.tools.business_zone import Keep, ZoneQuestion, clock_shift, keep_clock_times, zone_question
from receptionist.tools.context import Arguments, Refused, ToolContext, tool


@dataclass(frozen=True)
class Stranded:
    """Coming bookings that a change would no longer allow, each with the reason."""

    bookings: list[tuple[Booking, str]]

    @property
    def mark(self) -> str:
        """Stands for exactly this list, so that agreeing to it does not cover a booking made since."""
        return hashlib.sha256(" ".join(booking.id for booking, _ in self.bookings).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Invalid(Refused):
    problems: tuple[Problem, ...] = ()


class SaveBusiness(Arguments):
    document: dict[str, Any]
    based_on: str  # the version that was edited
    accepted: str = ""  # the mark of the stranded bookings that were shown
    keep: Keep | None = None  # of coming bookings, if the time zone changes
    source: Source = "dashboard"


class AddFaq(Arguments):
    question: Sentence
    answer: Sentence


@tool
def save_business(context: ToolContext, arguments: SaveBusiness) -> Business | ZoneQuestion | Stranded | Refused:
    """Stranded bookings stay on the calendar for staff to move."""
    if context.actor.is_customer:
        return Refused("not_allowed")
    before = _locked_business(context)
    context.diary.begin_write()  # or a booking could slip into a new session's time unseen
    if before.version != arguments.based_on:
        return Refused("out_of_date", detail="The settings were changed by someone else meanwhile. Nothing was saved.")
    try:
        after = validate_business(arguments.document)
        if arguments.source == "dashboard":
            refuse_new_namesakes(before, after)
    except BusinessError as error:
        return Invalid("bad_business", detail=str(error), problems=error.problems)
    question = zone_question(context.work, before, after)
    if question and arguments.keep is None:
        return question
    stranded = stranded_bookings(context.work, before, after, arguments.keep)
    if stranded.bookings and stranded.mark != arguments.accepted:
        return stranded
    if question and arguments.keep == "clock" and (refused := keep_clock_times(context, before, after)):
        return refused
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


def refuse_new_namesakes(before: Business, after: Business) -> None:
    """Those that a business has already do not stand in the way of its other changes."""
    known = Counter((key, name_key(name)) for (key, _), name in before.namesakes().items())
    for (key, index), name in after.namesakes().items():
        known[key, name_key(name)] -= 1
        if known[key, name_key(name)] < 0:
            cure = f'another is called "{name}" already, and callers could not tell them apart; add a word to one'
            raise BusinessError(f"{key}: {cure}", [Problem((key, index, "name"), cure)])


def stranded_bookings(work: UnitOfWork, before: Business, after: Business, keep: Keep | None = None) -> Stranded:
    """Leaves out those that were against the rules in the same way already, such as one that staff put after hours."""
    if before.rules == after.rules:
        return Stranded([])
    seated: Counter[str | None] = Counter()
    coming = select(Booking).where(Booking.start_at >= work.now, col(Booking.status).in_(LIVE_STATUSES))
    stranded = []
    for booking in work.session.exec(coming.order_by(col(Booking.start_at), col(Booking.id))):
        shift = clock_shift(booking.start_at, before, after) if keep == "clock" else timedelta()
        seated[booking.session_id] += booking.seats
        reason, had = (
            _misfit(booking, rules, by) or _class_misfit(work, booking, rules, seated[booking.session_id], by)
            for rules, by in ((after.rules, shift), (before.rules, timedelta()))
        )
        if reason and reason != had:
            stranded.append((booking, reason))
    return Stranded(stranded)


def _misfit(booking: Booking, rules: Rules, moved_by: timedelta) -> str | None:
    start, end = booking.start_at + moved_by, booking.end_at + moved_by
    day, staff = rules.local_date(start), rules.staff.get(booking.staff)
    if staff is None:
        return "Its staff member is removed"
    if booking.service not in rules.services:
        return "Its service is removed"
    if not staff.does(booking.service):
        return "Its staff member no longer does this service"
    if rules.is_closure(day):
        return "Closed that day"
    shifts = rules.periods(day, rules.working_shifts(staff, day))
    if not any(shift.start <= start and end <= shift.end for shift in shifts):
        return "Outside working hours"
    return None


def _class_misfit(work: UnitOfWork, booking: Booking, rules: Rules, seated: int, moved_by: timedelta) -> str | None:
    """`seated` counts the seats of its session up to its own."""
    seats = rules.services[booking.service].seats
    if booking.session_id is None:
        start, end = booking.start_at + moved_by, booking.end_at + moved_by
        clashing = (
            each.staff == booking.staff and start < each.end and not work.session.get(SessionRow, each.id)
            for each in timetabled_in(rules, Period(start, end))
        )
        return "Its service is now a class" if seats else "A class is then" if any(clashing) else None
    planned = timetabled_as(rules, booking.session_id)
    if planned is None:
        return "Its session is no longer on the timetable"
    if planned.staff != booking.staff:
        return "Its session keeps its teacher until you change that on its page"
    return "Its session has more people than seats" if seated > seats else None


def _locked_business(context: ToolContext) -> Business:
    context.work.lock("business")
    return stored_business(context.work) or context.business
