"""Finding the customer, appointment or meeting that a request points to. A doubt becomes a question."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TypeVar

from sqlmodel import col, select

from calendar_core.tables import LIVE_STATUSES, Block, Booking
from receptionist.business.variants import is_part_of
from receptionist.language.en.staff import words_of
from receptionist.language.phrasing import written_phone
from receptionist.language.staff_request import StaffRequest
from receptionist.staff_assistant import words
from receptionist.staff_assistant.answer import Ask
from receptionist.store.name_search import fold, name_has
from receptionist.store.tables import Customer
from receptionist.tools.context import ToolContext
from receptionist.tools.customers import CustomerDetails

_OPTIONS = 8
_ANY_BLOCK = {"block", "meeting", "time", "off", "day", "event", "the"}

Option = TypeVar("Option")


def customers_named(context: ToolContext, name: str) -> list[Customer]:
    """Whole words only, so that Ann is not Joanna. Those with exactly that name hide the rest."""
    wanted = words_of(fold(name))
    query = select(Customer).where(*map(name_has, wanted)).order_by(col(Customer.name), col(Customer.id))
    found = [each for each in context.work.session.exec(query) if set(wanted) <= set(words_of(fold(each.name)))]
    exact = [each for each in found if words_of(fold(each.name)) == wanted]
    return exact if exact and len(wanted) > 1 else found


def customer_for(context: ToolContext, request: StaffRequest) -> tuple[CustomerDetails, bool] | Ask:
    """Their details, and whether they are on file."""
    if not request.customer:
        return Ask("customer", "Who is it for?")
    found = [each for each in customers_named(context, request.customer) if request.phone in (None, each.phone)]
    if not found:
        name = request.customer.title() if request.customer.islower() else request.customer
        return CustomerDetails(name=name, phone=request.phone), False

    def describe(customer: Customer) -> str:
        number = written_phone(customer.phone, context.business.country) if customer.phone else "no number"
        return f"{customer.name}, {number}"

    chosen = _one_of(found, request, "Which customer? For a new one, give the full name and number.", describe)
    if isinstance(chosen, Ask):
        return chosen
    return CustomerDetails(name=chosen.name, phone=chosen.phone, email=chosen.email), True


def existing(context: ToolContext, request: StaffRequest) -> Booking | Block | Ask:
    name = request.customer or request.title
    if not (name or request.from_time or request.from_staff):
        return Ask("customer", "Whose appointment, or which meeting? I change one, or one series, at a time.")
    bookings, blocks = _bookings(context, request), _blocks(context, request)
    found: list[Booking | Block] = [*blocks] if request.title and blocks else [*bookings] or [*blocks]
    if not name:
        found = sorted([*bookings, *blocks], key=lambda each: each.start_at)
    if not found:
        whose = f" for {name}" if name else ""
        when = f" on {words.day(context, request.from_day)}" if request.from_day else ""
        when += " at that time" if request.from_time else ""
        return Ask("customer", f"I found nothing coming up{whose}{when}. Whose appointment, or which meeting?")
    series = {each.series_id or each.id for each in found}
    if request.scope in ("all", "following") and len(series) == 1 and not request.unclear:
        return found[0]
    question = 'Which date? Or say "all of them".' if len(series) == 1 < len(found) else "Which one?"
    return _one_of(found, request, question, lambda each: describe_entry(context, each))


def describe_entry(context: ToolContext, entry: Booking | Block) -> str:
    return f"{what_it_is(context, entry)}, {words.period(context, entry.start_at, entry.end_at)}"


def what_it_is(context: ToolContext, entry: Booking | Block) -> str:
    if isinstance(entry, Block) and entry.source != "staff":
        return "Busy in an outside calendar"
    if isinstance(entry, Block):
        return f'"{entry.title}"' if entry.title else "Blocked time"
    business = context.business
    seats = f" ({entry.seats} seats)" * (entry.seats > 1)
    return f"{business.service_name(entry.service)} for {entry.name}{seats} with {business.staff_name(entry.staff)}"


def _bookings(context: ToolContext, request: StaffRequest) -> list[Booking]:
    query = select(Booking).where(col(Booking.status).in_(LIVE_STATUSES), Booking.end_at > context.work.now)
    if name := request.customer or request.title:
        query = query.where(col(Booking.customer_id).in_([each.id for each in customers_named(context, name)]))
    if request.from_day:
        query = query.where(Booking.start_at < context.business.rules.instant(request.from_day, 24 * 60))
    visits: dict[str, Booking] = {}
    for each in context.work.session.exec(query.order_by(col(Booking.start_at), col(Booking.id))):
        if _is_meant(context, request, each.start_at, each.end_at, each.staff) and (
            request.service is None or is_part_of(each.service, request.service)
        ):
            visits.setdefault(each.visit_id or each.id, each)
    return list(visits.values())


def _blocks(context: ToolContext, request: StaffRequest) -> list[Block]:
    """One for each occurrence, however many people are in it."""
    wanted = set(words_of(request.title or request.customer or "")) - _ANY_BLOCK
    query = select(Block).where(Block.source == "staff", Block.end_at > context.work.now)
    found: dict[tuple[str, datetime], Block] = {}
    for each in context.work.session.exec(query.order_by(col(Block.start_at), col(Block.resource), col(Block.id))):
        if wanted <= set(words_of(each.title)) and _is_meant(
            context, request, each.start_at, each.end_at, each.resource
        ):
            found.setdefault((each.series_id or each.id, each.start_at), each)
    return list(found.values())


def _is_meant(context: ToolContext, request: StaffRequest, start: datetime, end: datetime, staff: str) -> bool:
    rules = context.business.rules
    whole_day = rules.whole_days(request.from_day, request.from_day) if request.from_day else None
    return (
        (whole_day is None or (start < whole_day.end and end > whole_day.start))
        and request.from_time in (None, start.astimezone(rules.zone).time())
        and request.from_staff in (None, staff)
    )


def _one_of(
    found: Sequence[Option], request: StaffRequest, question: str, describe: Callable[[Option], str]
) -> Option | Ask:
    if len(found) == 1 and not request.unclear:
        return found[0]
    if request.choice and request.choice <= min(len(found), _OPTIONS):
        return found[request.choice - 1]
    more = f"\nThere are {len(found) - _OPTIONS} more." if len(found) > _OPTIONS else ""
    return Ask("which", words.numbered(question, [describe(each) for each in found[:_OPTIONS]]) + more)
