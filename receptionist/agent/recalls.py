"""Asking a caller whether they may be texted when they are due again. Only a plain yes to that question agrees."""

from collections.abc import Callable, Sequence

from calendar_core.tables import Booking
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.language.meaning import Asked, Meaning, Question
from receptionist.store import customers
from receptionist.tools import recalls
from receptionist.tools.access import trusts_caller_id
from receptionist.tools.bookings import ListBookings, list_bookings
from receptionist.tools.context import Refused


def offer_after(scene: Scene, booked: Sequence[Booking]) -> None:
    """Only at their first such booking with us, so that a no need not be stored for them not to be asked again."""
    business, customer = scene.business, customers.customer_of(scene.tools.work, booked[0])
    if not (business.texts.recalls and customer and any(recalls.falls_due(business, each) for each in booked)):
        return
    if customer.recalls_agreed_at or booked[0].series_id or not _is_their_own(scene, customer.phone):
        return
    earlier = (each for each in list_bookings(scene.tools, ListBookings()) if each not in booked)
    if not any(each.source in ("voice", "sms", "chat") and recalls.falls_due(business, each) for each in earlier):
        scene.state.recalls_for = customer.id


def ask(scene: Scene) -> Reply:
    scene.say("recalls_terms")
    return scene.ask_yes_no(Asked.YES_NO, "ask_recalls")


def handle(scene: Scene, heard: Meaning, advance: Callable[[Scene], Reply]) -> Reply | None:
    """Any other words leave the question behind, and are read as usual."""
    state, cues = scene.state, heard.details.cues
    if state.asked == Asked.YES_NO and state.recalls_for and "repeat" not in heard.moves:
        customer_id, state.recalls_for = state.recalls_for, None
        was_heard = (
            scene.parts_heard is None
            or scene.parts_heard >= len(state.last_reply.phrases if state.last_reply else ()) - 1
        )
        if heard.answer == "yes" and not was_heard:
            state.recalls_for = customer_id
            return ask(scene)
        if heard.answer in ("yes", "no") and "retraction" not in heard.moves:
            _note(scene, customer_id, heard.answer == "yes")
            if "goodbye" in heard.moves:
                return scene.end("goodbye")
            return None if heard.task or heard.details.when.is_named or heard.one(Question) else advance(scene)
    if not {"recalls", "no_recalls"} & cues:
        return None
    phone = scene.tools.actor.phone
    customer = customers.owner_of(scene.tools.work, phone) if phone else None
    if customer and "no_recalls" in cues and trusts_caller_id(scene.tools):
        _note(scene, customer.id, agreed=False)
    elif customer and trusts_caller_id(scene.tools) and _is_their_own(scene, customer.phone):
        state.recalls_for = customer.id
    else:
        scene.leave_note("message", heard.words)
        scene.say("recalls_passed_on")
    return advance(scene)


def _note(scene: Scene, customer_id: str, agreed: bool) -> None:
    done = recalls.agree_to_recalls(scene.tools, recalls.AgreeToRecalls(customer_id=customer_id, agreed=agreed))
    scene.say("cannot_answer" if isinstance(done, Refused) else "recalls_on" if agreed else "recalls_off")
    scene.reach("answered")


def _is_their_own(scene: Scene, phone: str | None) -> bool:
    """Nobody can agree for a number that they only spoke."""
    return phone == scene.tools.actor.phone and scene.can_text(phone)
