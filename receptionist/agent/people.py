"""Reaching a person: a transfer when one is possible, and otherwise a message."""

import re

from receptionist.agent import contact
from receptionist.agent.reply import Reply
from receptionist.agent.resting import ask_what_next
from receptionist.agent.scene import Scene
from receptionist.agent.state import MessageTask
from receptionist.language.en.phrases import find_phrase
from receptionist.language.meaning import Understanding

MAX_TRANSFERS = 2
_HOLDS_ITS_MESSAGE = re.compile(r"\b(?:tell \w+|let \w+ know|saying|about)(?: [\w']+){3}", re.IGNORECASE)


def get_a_person(scene: Scene, about: str = "", staff: str | None = None) -> Reply:
    business = scene.business
    member = business.member(staff) if staff else None
    is_open = business.rules.is_open(scene.tools.work.now)
    is_in = member is not None and bool(business.rules.working_shifts(business.rules.staff[member.id], scene.today))
    number = (member.phone if member and is_in else None) or business.transfer_to
    task = MessageTask(about=about or (f"For {member.name}." if member else ""))
    if transfer := _start(scene, task, number if is_open else None):
        return transfer
    scene.say("can_take_a_message" if about else "nobody_available" if is_open else "closed_now")
    return advance(scene, task)


def handle_if_urgent(scene: Scene, heard: Understanding, words: str) -> Reply | None:
    """The owner's own phrases get their advice, and the on-call number at any hour. Danger to life comes first."""
    business = scene.business
    if scene.state.urgent or heard.intent == "emergency":
        return None
    urgent = next((each for each in business.urgent if find_phrase(words, each.phrases) is not None), None)
    if urgent is None:
        return None
    scene.state.urgent = True
    scene.say("owner_text", text=urgent.advice)
    scene.leave_note("urgent", words, urgent=True)
    scene.reach("message")
    is_open = business.rules.is_open(scene.tools.work.now)
    number = urgent.transfer_to or business.on_call or (business.transfer_to if is_open else None)
    if transfer := _start(scene, MessageTask(about="Urgent."), number):
        return transfer
    if number and not scene.on_call:
        scene.say("ring_on_call", phone=number)
    task = scene.state.task = MessageTask(taken=True)
    return advance(scene, task)


def _start(scene: Scene, task: MessageTask, number: str | None) -> Reply | None:
    """The transfer, if one can be made. The task takes a message when nobody answers."""
    state = scene.state
    scene.drop_task()
    state.task, state.failures = task, 0
    if number is None or not scene.on_call or scene.tools.actor.rehearsal or state.transfers >= MAX_TRANSFERS:
        return None
    state.transfers += 1
    scene.say("transferring")
    return Reply(phrases=scene.phrases, asked="transfer", follow="transfer", transfer_to=number)


def absorb(scene: Scene, task: MessageTask, heard: Understanding, words: str) -> bool:
    """The message is stored before anything else is asked, so that a hang-up loses nothing."""
    told = contact.absorb(scene, heard)
    is_whole = heard.intent == "message" and not task.taken and _HOLDS_ITS_MESSAGE.search(words)
    if (scene.state.asked == "message" and words.strip()) or is_whole:
        _store(scene, task, words)
        return True
    return told


def advance(scene: Scene, task: MessageTask) -> Reply:
    if not task.taken and not (scene.on_call and scene.state.keypad):
        return scene.ask("message", "ask_message", patient=True)
    unheard = not task.taken
    if not contact.is_reachable(scene):
        return contact.ask_for_number(scene, "ask_callback")
    if question := contact.check_number(scene):
        return question
    if unheard:
        _store(scene, task, "Could not be understood on the phone. Please ring them back.")
        scene.say("asked_to_ring_back" if scene.phone else "message_taken")
    else:
        if not task.is_question:
            scene.say("message_taken")
        if scene.phone:
            scene.say("will_ring_back", phone=scene.phone)
        elif scene.state.caller.email:
            scene.say("will_write_back", email=scene.state.caller.email)
    scene.drop_task()
    return ask_what_next(scene)


def _store(scene: Scene, task: MessageTask, words: str) -> None:
    scene.leave_note("message", f"{words}\n({task.about})" if task.about else words, urgent=scene.state.urgent)
    scene.reach("message")
    task.taken = True
