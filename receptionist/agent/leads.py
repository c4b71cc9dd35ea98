"""Callers who cannot simply be booked: their work must be quoted first, or they are outside the service area."""

from collections.abc import Callable

from receptionist.agent import house_calls, messages
from receptionist.agent.main_menu import ask_what_next
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, MessageTask
from receptionist.business.places import is_in_area
from receptionist.language.meaning import Asked, Chat, Meaning, Message

_WORDS_THAT_TELL_ENOUGH = 14


def take_lead(scene: Scene, task: BookTask) -> Reply | None:
    """It is stored before anything is asked, so that a hang-up loses nothing. Other services wait their turn."""
    business = scene.business
    service = next((each for each in map(business.service, task.all_services) if each and each.lead_only), None)
    if service is None:
        return None
    task.services = [each for each in task.services if each != service.id]
    scene.drop_task()
    scene.state.paused = task if task.services and not task.guests else None
    lead = scene.state.task = MessageTask(lead=service.id)
    messages.add_words(scene, lead, Meaning(words=task.opening or service.name))
    scene.say("lead_only", service=scene.service_name(service.id))
    lead.listening = len(task.opening.split()) < _WORDS_THAT_TELL_ENOUGH and not scene.state.keypad
    return (
        scene.ask(Asked.MESSAGE, "ask_about_the_work", patient=True)
        if lead.listening
        else messages.advance(scene, lead)
    )


def turn_down(scene: Scene, task: BookTask) -> Reply:
    caller = scene.state.caller
    scene.say("outside_area", postcode=caller.postcode or "")
    wanted = " and ".join(map(scene.business.service_name, task.all_services))
    about = (
        f"Wanted {wanted} at {house_calls.address_of(caller) or caller.postcode}, which is outside the service area."
    )
    scene.drop_task()
    message = scene.state.task = MessageTask(about=about, turned_down=task)
    return (
        messages.advance(scene, message)
        if scene.state.keypad
        else scene.ask(Asked.MESSAGE, "ask_message_instead", patient=True)
    )


def after_turning_down(scene: Scene, heard: Meaning, advance: Callable[[Scene], Reply]) -> Reply | None:
    """A postcode that was misheard can be put right, and a message need not be left."""
    message, said = scene.state.task, heard.details
    if not isinstance(message, MessageTask) or message.turned_down is None or message.taken:
        return None
    if said.postcode and is_in_area(said.postcode, scene.business.service_area):
        house_calls.remember(scene, said)
        scene.state.task = message.turned_down
        return advance(scene)
    declines = "not_now" in heard.remarks or (heard.answer == "no" and (heard.one(Chat) or not heard.one(Message)))
    if declines and "goodbye" not in heard.moves and "call_me" not in heard.remarks:
        scene.drop_task()
        scene.reach("answered")
        return ask_what_next(scene)
    return None
