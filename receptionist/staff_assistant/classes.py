"""Classes, for staff: what is on, and planning to move, cover or cancel a whole session."""

from datetime import date, datetime, timedelta

from calendar_core.classes import ClassSession
from receptionist.language.staff_request import StaffRequest
from receptionist.staff_assistant import words
from receptionist.staff_assistant.answer import Ask, Outcome, Plan, Told
from receptionist.tools import classes
from receptionist.tools.context import ToolContext

_LOOKED_AHEAD = timedelta(days=13)
_OPTIONS = 8


def is_a_class(context: ToolContext, service: str | None) -> bool:
    return any(each.id == service for each in context.business.rules.classes)


def is_about_a_session(context: ToolContext, request: StaffRequest) -> bool:
    """A class with nobody's name is the session itself."""
    named = (request.customer or request.title or "").casefold()
    if named in ("class", "session", "the class") and context.business.rules.classes:
        return request.service is None or is_a_class(context, request.service)
    return is_a_class(context, request.service) and not named


def sessions_of(context: ToolContext, request: StaffRequest, first: date, last: date) -> list[ClassSession]:
    service = request.service if is_a_class(context, request.service) else None
    found = classes.list_sessions(context, classes.ListSessions(first_day=first, last_day=last, service=service))
    return [each.session for each in found if not each.session.is_cancelled]


def only_start_on(context: ToolContext, service: str, moment: datetime) -> datetime | None:
    """Of a class that meets once on that day, so that its time need not be said."""
    if not is_a_class(context, service):
        return None
    day = context.business.rules.local_date(moment)
    found = sessions_of(context, StaffRequest(service=service), day, day)
    return found[0].start if len(found) == 1 else None


def describe(context: ToolContext, session: ClassSession, with_roll: bool = False) -> str:
    business, roll = context.business, classes.roll_of(context, session.id)
    names = ", ".join(each.name + f" +{each.seats - 1}" * (each.seats > 1) for each in roll)
    booked = sum(each.seats for each in roll if each.status != "no_show")
    what = f"{business.service_name(session.service)} with {business.staff_name(session.staff)}"
    return f"{what}, {booked} of {session.seats} seats booked" + (f" ({names})" if with_roll and roll else "")


def line_for(context: ToolContext, session: ClassSession, with_roll: bool = False) -> str:
    return f"- {words.period(context, session.start, session.end)}: {describe(context, session, with_roll)}"


def find(context: ToolContext, request: StaffRequest) -> ClassSession | Ask:
    today, zone = context.business.rules.local_date(context.work.now), context.business.zone
    first, last = (request.from_day, request.from_day) if request.from_day else (today, today + _LOOKED_AHEAD)
    found = [
        each
        for each in sessions_of(context, request, first, last)
        if each.end > context.work.now
        and request.from_time in (None, each.start.astimezone(zone).time())
        and request.from_staff in (None, each.staff)
    ][:_OPTIONS]
    if not found:
        return Ask("day", "I found no such session coming up. Which class, and on which day?")
    if request.choice and request.choice <= len(found):
        return found[request.choice - 1]
    if len(found) == 1 and not request.unclear:
        return found[0]
    return Ask("which", words.numbered("Which session?", [line_for(context, each)[2:] for each in found]))


def plan_cancelling(context: ToolContext, request: StaffRequest) -> Outcome:
    if isinstance(session := _one_session(context, request), Ask | Told):
        return session
    found = [words.occurrence(context, session.start, session.end, session.staff)]
    lines = [f"Cancel the whole session of {describe(context, session)}:", *words.dates(context, found)]
    roll, arguments = (
        classes.roll_of(context, session.id),
        classes.CancelSession(session_id=session.id, notify=request.notify),
    )
    return Plan("\n".join(lines + _telling(request, bool(roll))), arguments, found, roll)


def plan_moving(context: ToolContext, request: StaffRequest, session: ClassSession, start: datetime) -> Outcome:
    staff = next(iter(request.staff), session.staff)
    if request.scope in ("all", "following"):
        return _ONE_AT_A_TIME
    if len(request.staff) > 1:
        return Ask("staff", "A session has one teacher. Who?")
    if (start, staff) == (session.start, session.staff):
        return Ask("time", f"That is now {line_for(context, session)[2:]}. Move it to when, or give it to whom?")
    arguments = classes.ChangeSession(
        session_id=session.id, start=start, staff=staff, override=request.override, notify=request.notify
    )
    refused = classes.obstacle_to_change(context, session, arguments)
    why = words.refusal(refused.reason) if refused else None
    found = [words.occurrence(context, start, start + (session.end - session.start), staff, why)]
    whom = "" if staff == session.staff else f" this time with {context.business.staff_name(staff)}"
    heading = (
        f"Move the whole session of {describe(context, session)}, from {words.moment(context, session.start)} to{whom}:"
    )
    if start == session.start:
        heading = f"Give the whole session of {describe(context, session)}, to {context.business.staff_name(staff)}:"
    roll = classes.roll_of(context, session.id)
    ending = (
        [*words.clashes(context, found), "It cannot be approved as it is."] if why else _telling(request, bool(roll))
    )
    return Plan(
        "\n".join([heading, *words.dates(context, found), *ending]), arguments, found, roll, is_possible=not why
    )


def read_back(context: ToolContext, session_id: str) -> Told:
    session = context.diary.session(session_id)
    if session is None:
        raise RuntimeError("the calendar does not hold what was just written")  # which rolls the change back
    listed = [words.occurrence(context, session.start, session.end, session.staff)]
    name = context.business.service_name(session.service)
    done = f"Cancelled: the session of {name}." if session.is_cancelled else f"It is now: {describe(context, session)}."
    return Told("\n".join([done, *words.dates(context, listed)]), listed)


_ONE_AT_A_TIME = Told("I change one session at a time. The weekly timetable is under Settings.")


def _one_session(context: ToolContext, request: StaffRequest) -> ClassSession | Ask | Told:
    return _ONE_AT_A_TIME if request.scope in ("all", "following") else find(context, request)


def _telling(request: StaffRequest, has_people: bool) -> list[str]:
    return ["Everyone on it will be told." if request.notify else "Nobody will be texted."] * has_people
