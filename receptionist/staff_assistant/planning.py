"""From a request to a proposal, a question or an answer."""

from collections.abc import Callable

from receptionist.business import Business
from receptionist.language.staff_request import Action, Question, StaffRequest
from receptionist.staff_assistant import blocking, booking, changing, finding, queries
from receptionist.staff_assistant.answer import Ask, Outcome, Told
from receptionist.tools.context import ToolContext

_PLANNERS: dict[Action, Callable[[ToolContext, StaffRequest], Outcome]] = {
    "block": blocking.plan_blocking,
    "book": booking.plan_booking,
    "move": changing.plan_moving,
    "cancel": changing.plan_cancelling,
    "agenda": queries.agenda,
    "free_times": queries.free_times,
}
_NOT_READ: dict[Question, str] = {
    "action": "I can block time, book, move or cancel an appointment, and say what is on or free. What would you like?",
    "service": "I did not recognise that service. Which one?",
    "customer": "I could not tell who it is for. What is the customer's name?",
    "staff": "I could not tell which staff you mean. Who is it?",
    "day": "I could not be sure of the day. Which date do you mean?",
    "time": "I could not be sure of the time. From when to when?",
    "rule": "I could not be sure how it repeats. How often, and until when?",
    "which": "Which one do you mean?",
    "change": "What should I change?",
}


def plan(context: ToolContext, request: StaffRequest) -> Outcome:
    if request.unclear == "which" and request.action in ("move", "cancel"):
        options = finding.existing(context, request.model_copy(update={"choice": None}))
        if isinstance(options, Ask):
            return options
    if request.action is None or request.unclear:
        question = request.unclear or "action"
        return Ask(question, _NOT_READ[question])
    if names_unknown_ids(context.business, request):
        return Told("That names a service or a staff member that the business does not have.")
    return _PLANNERS[request.action](context, request)


def names_unknown_ids(business: Business, request: StaffRequest) -> bool:
    staff = filter(None, (*request.staff, request.from_staff))
    return not all(map(business.member, staff)) or bool(request.service and not business.service(request.service))
