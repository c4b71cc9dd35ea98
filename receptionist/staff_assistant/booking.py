"""Planning an appointment, or a series of them."""

from collections.abc import Sequence
from datetime import UTC, datetime

from calendar_core.slots import Want
from calendar_core.tables import Booking
from receptionist.language.staff_request import StaffRequest
from receptionist.staff_assistant import classes, finding, particulars, timing, words
from receptionist.staff_assistant.answer import Ask, Occurrence, Outcome, Plan, Told
from receptionist.tools import series
from receptionist.tools.bookings import BookAppointment
from receptionist.tools.context import Refused, ToolContext

_OVERRIDABLE = {"too_soon", "too_far", "closed", "outside_hours", "staff_off", "off_grid", "blocked"}
OVERRIDING = "This ignores opening hours, notice and blocked time."


def service_for(context: ToolContext, request: StaffRequest) -> str | Ask:
    services = context.business.services
    if request.service or len(services) == 1:
        return particulars.service_key(context.business, request.service or services[0].id, request)
    return Ask("service", f"Which service: {words.joined((each.name for each in services), 'or')}?")


def plan_booking(context: ToolContext, request: StaffRequest) -> Outcome:
    service, customer = service_for(context, request), finding.customer_for(context, request)
    if isinstance(customer, Ask):
        return customer
    if isinstance(service, Ask):
        return service
    if len(request.staff) > 1:
        return Ask("staff", "An appointment is with one person. With whom?")
    if request.time is None and request.day:
        only = classes.only_start_on(context, service, context.business.rules.instant(request.day))
        request = request.model_copy(update={"time": only and only.astimezone(context.business.zone).time()})
    if request.time is None:
        return Ask("time", "At what time?" if request.day or request.rule else "Which day, and at what time?")
    start = timing.first_start(context, request, request.time)
    if isinstance(start, Ask):
        return start
    if question := particulars.still_to_ask(context.business, service, request):
        return question
    details, is_on_file = customer
    first = BookAppointment(
        service=service,
        start=start,
        staff=next(iter(request.staff), None),
        seats=request.seats or 1,
        customer=details,
        address=request.address if context.business.is_away(service) else None,
        override=request.override,
        notify=request.notify,
    )
    planned = series.plan_series(context, series.BookSeries(first=first, rule=request.rule or "FREQ=DAILY;COUNT=1"))
    if isinstance(planned, Refused):
        return _refused(context, request, service, planned)
    if not classes.is_a_class(context, service):
        first = first.model_copy(update={"staff": planned[0].staff})
    wanted = [each for each in planned if not timing.is_left_out(context, request, each.start)]
    free = [each for each in wanted if not each.conflict]
    if not wanted:
        return Ask("day", "That leaves no dates. Which day do you mean?")
    found = shown(context, free if request.skip_clashes and free else wanted)
    what = f"{context.business.service_name(service)} for {details.name}" + f" ({first.seats} seats)" * (
        first.seats > 1
    )
    what += f" with {words.people(context, [found[0].staff])}" if found[0].staff else ""
    lines = [f"Book {what}{words.how_often(request.rule)}:", *words.dates(context, found)]
    lines += words.clashes(context, found)
    if not free:
        lines += ways_out(context, wanted[0], Want(service, request.staff, seats=request.seats))
    else:
        if len(free) < len(found):
            lines.append(f"Approving books the other {words.count(len(free), 'date')}.")
        if not is_on_file:
            lines.append(
                f"{details.name} is a new customer{'' if details.phone else ' with no number, so gets no text'}."
            )
        lines += [f"At {first.address}."] * bool(first.address) + special_terms(request)
    skip = tuple(each.start.astimezone(UTC) for each in planned if each not in free)
    arguments = series.BookSeries(first=first, rule=request.rule, skip=skip) if request.rule else first
    return Plan("\n".join(lines), arguments, found, is_possible=bool(free))


def shown(context: ToolContext, planned: Sequence[series.Occurrence]) -> list[Occurrence]:
    return [words.occurrence(context, o.start, o.end, o.staff, words.refusal(o.conflict)) for o in planned]


def special_terms(request: StaffRequest) -> list[str]:
    return [OVERRIDING] * request.override + ["The customer will not be texted."] * (not request.notify)


def ways_out(context: ToolContext, clash: series.Occurrence, want: Want, moving: Sequence[Booking] = ()) -> list[str]:
    nearest = context.diary.availability(moving).nearest([want], clash.start)
    lines = ["It cannot be approved as it is."]
    if nearest:
        lines.append(f"Nearest free: {'; '.join(_offer(context, v[0].start, v[0].staff) for v in nearest)}.")
    if clash.conflict in _OVERRIDABLE:
        lines.append('To make an exception, say "do it anyway".')
    return lines


def _offer(context: ToolContext, start: datetime, staff: str) -> str:
    return f"{words.moment(context, start)} with {context.business.staff_name(staff)}"


def _refused(context: ToolContext, request: StaffRequest, service: str, refused: Refused) -> Ask | Told:
    if refused.reason == "not_offered" and (able := context.business.staff_for(service)):
        return Ask("staff", f"{refused.message} With {words.joined((each.name for each in able), 'or')}?")
    return timing.ask_how_often(refused.message) if request.rule else Told(refused.message)
