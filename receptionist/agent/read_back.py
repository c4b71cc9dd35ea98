"""The question that comes before every change."""

from collections.abc import Sequence

from calendar_core.slots import Slot, Visit
from calendar_core.tables import Booking
from receptionist.agent.reply import Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import Option, ReadBack
from receptionist.language.meaning import Asked, Field
from receptionist.tools.bookings import BookAppointment
from receptionist.tools.context import Arguments
from receptionist.tools.proposals import propose
from receptionist.tools.series import BookSeries, would_be_a_request


def ask_consent(
    scene: Scene,
    arguments: Arguments,
    visit: Visit = (),
    changes: Sequence[Booking] = (),
    question: str = "ask_confirm",
) -> Reply:
    """The facts must have been said already: a yes counts only from someone who heard them all."""
    scene.state.proposal_id = propose(scene.tools, arguments, changes).id
    places: Sequence[Slot | Booking] = visit or changes
    new = arguments.first if isinstance(arguments, BookSeries) else arguments
    customer = new.customer if isinstance(new, BookAppointment) else None
    scene.state.read_back = ReadBack(
        start=visit[0].start if visit else changes[0].start_at,
        services=[place.service for place in places],
        staff=[place.staff for place in places],
        names=[customer.name] if customer else [booking.name for booking in changes],
        seats=(len(visit[0].seats) or 1) if visit else changes[0].seats,
        customer=customer,
    )
    if visit and would_be_a_request(scene.tools, visit, arguments if isinstance(arguments, BookSeries) else None):
        scene.say("read_request")
    facts = len(scene.phrases)
    question = "ask_confirm_keypad" if scene.state.keypad and scene.on_call else question
    return scene.ask_yes_no(Asked.CONFIRM, question).model_copy(update={"facts": facts})


def ask_what_to_change(scene: Scene, fields: Sequence[Field]) -> Reply:
    if scene.state.keypad:
        scene.say("ask_what_to_change")
        return scene.ask_menu(
            Asked.WHAT_TO_CHANGE, [(phrase(f"label_{field}"), Option(change=field)) for field in fields]
        )
    return scene.ask(Asked.WHAT_TO_CHANGE, "ask_what_to_change_again" if scene.retrying else "ask_what_to_change")
