"""Reaching a person: a transfer when one is possible, and otherwise a message."""

import re

from receptionist.agent import contact
from receptionist.agent.reply import Reply
from receptionist.agent.resting import ask_what_next
from receptionist.agent.scene import Scene
from receptionist.agent.state import MessageTask
from receptionist.language.meaning import Understanding

MAX_TRANSFERS = 2
_HOLDS_ITS_MESSAGE = re.compile(r"\b(?:tell \w+|let \w+ know|saying|about)(?: [\w']+){3}", re.IGNORECASE)


def get_a_person(scene: Scene, about: str = "") -> Reply:
    business, state = scene.business, scene.state
    scene.drop_task()
    task = state.task = MessageTask(about=about)
    state.failures = 0
    is_open = business.rules.is_open(scene.tools.work.now)
    can_dial = scene.on_call and not scene.tools.actor.rehearsal and state.transfers < MAX_TRANSFERS
    if can_dial and is_open and business.transfer_to:
        state.transfers += 1
        scene.say("transferring")
        return Reply(phrases=scene.phrases, asked="transfer", follow="transfer", transfer_to=business.transfer_to)
    scene.say("can_take_a_message" if about else "nobody_available" if is_open else "closed_now")
    return advance(scene, task)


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
    scene.leave_note("message", f"{words}\n({task.about})" if task.about else words)
    scene.reach("message")
    task.taken = True
