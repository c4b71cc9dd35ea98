"""One turn of the dialogue: from what the caller did to the reply. The order of `_STEPS` is the policy."""

from collections.abc import Callable
from functools import partial

from receptionist.agent import (
    asides,
    contact,
    danger,
    keypad,
    languages,
    leads,
    recalls,
    recovery,
    requests,
    steering,
    tasks,
    transfer,
    waitlist_replies,
)
from receptionist.agent.inputs import HungUp, Input, Pressed, Said, Silence, TransferFailed
from receptionist.agent.main_menu import ask_what_next
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import MessageTask
from receptionist.language.meaning import Asked, Danger, Meaning, Steer
from receptionist.store import customers
from receptionist.tools.card_numbers import MASK

MAX_TURNS = 80
_IDLE = (Steer("repeat"), Steer("presence"), Steer("greeting"))

# Each step looks at the acts that concern it. The first to give a reply ends the turn.
_STEPS: tuple[Callable[[Scene, Meaning], Reply | None], ...] = (
    danger.raise_alarm,
    partial(leads.after_turning_down, advance=tasks.advance),
    requests.go_on_with_the_message,
    requests.take_intake_answer,
    partial(recalls.handle, advance=tasks.advance),
    waitlist_replies.handle,
    requests.carry_out_if_agreed,
    asides.go_over_the_booking,
    steering.handle,
    asides.promise_a_call_back,
    transfer.hand_on_complaint,
    steering.turn_away,
    recovery.if_misheard_twice,
    requests.pass_on_the_story,
    requests.ask_what_the_story_is_for,
    requests.take_requests_and_questions,
    requests.take_bare_answer,
    steering.return_pleasantry,
    asides.take_the_rest,
)


def greet(scene: Scene) -> None:
    business, phone = scene.business, scene.tools.actor.phone
    if business.greeting and scene.on_call:
        scene.say("owner_text", text=business.greeting)
    else:
        scene.say("greeting", business=business.name)
    scene.say("disclosure")
    if phone and not business.privacy.discreet and (customer := customers.owner_of(scene.tools.work, phone)):
        scene.state.caller.name = customer.name
        scene.say("hello_by_name", name=customer.name.split()[0])


def open_conversation(scene: Scene) -> Reply:
    greet(scene)
    scene.state.last_reply = ask_what_next(scene, Asked.OPEN)
    return scene.state.last_reply


def respond(scene: Scene, did: Input, heard: Meaning) -> Reply:
    state, alarm = scene.state, heard.one(Danger)
    state.turns += 1
    scene.parts_heard = did.heard
    if state.last_reply is None and not (alarm and alarm.level == "life") and not scene.phrases:
        greet(scene)
    if isinstance(did, Said) and MASK in did.text:
        scene.say("no_card_numbers")
    reply = _reply_to(scene, did, heard)
    if reply.follow == "listen" and state.turns >= MAX_TURNS and not scene.wrote:
        scene.phrases.clear()
        recovery.note_unfinished(scene)
        reply = scene.end("too_long")
    state.last_reply = reply
    return reply


def _reply_to(scene: Scene, did: Input, heard: Meaning) -> Reply:
    state = scene.state
    match did:
        case Silence():
            return danger.raise_if_unanswered(scene) or recovery.silence(scene)
        case HungUp():
            danger.note_last_words(scene, heard)
            return recovery.hung_up(scene, heard)
        case TransferFailed():
            scene.say("nobody_answered")
            state.task = state.task or MessageTask()
            if reply := transfer.try_the_next(scene):
                return reply
            return tasks.advance(scene)
        case Pressed() if language := languages.chosen_by(scene, did.digits):
            languages.change_to(scene, language)
            return _on_meaning(scene, Meaning((Steer("repeat"),)))
        case Said() if languages.is_only_asked_for(scene, did.text):
            return _on_meaning(scene, Meaning((Steer("repeat"),)))
        case Pressed():
            return _on_keys(scene, did.digits)
        case Said() if not scene.on_call and did.text.strip(" .)") in state.menu:
            return _on_keys(scene, did.text.strip(" .)"))
        case Said(drowned=True):
            return danger.raise_if_unanswered(scene) or recovery.drowned(scene)
        case Said():
            return _on_meaning(scene, contact.with_doubts(scene, heard, did.doubted))


def _on_keys(scene: Scene, digits: str) -> Reply:
    state = scene.state
    if meaning := keypad.read_keys(state, digits, scene.business.country):
        return _on_meaning(scene, meaning)
    if state.keypad or state.asked == Asked.PHONE:
        return recovery.not_understood(scene, "not_understood" if state.asked == Asked.PHONE else "wrong_key")
    state.keypad, state.silences = True, 0
    return recovery.ask_again(scene)


def _on_meaning(scene: Scene, heard: Meaning) -> Reply:
    asides.sympathise(scene, heard)
    state, opening = scene.state, len(scene.phrases)
    failures, was_waiting = state.failures, state.waiting
    state.failures, state.silences, state.waiting = 0, 0, False
    state.event, state.last_topic = heard.details.when.event or state.event, None
    # "Pardon?" and "hello?" are no progress, so they do not start the way to the keypad and a person afresh.
    is_idle = bool(heard.acts) and all(act in _IDLE for act in heard.acts)
    steps = () if is_idle and failures + 1 >= recovery.FAILURES_BEFORE_A_PERSON else _STEPS
    reply = next((reply for step in steps if (reply := step(scene, heard))), None)
    if not (reply and any(each.key == "ask_book_or_pass_on" for each in reply.phrases)):
        state.story = ""
    if is_idle and reply:
        state.failures = failures + (failures >= recovery.FAILURES_BEFORE_THE_KEYPAD)
    if reply is None and (was_waiting or heard.one(Danger)):
        reply = recovery.ask_again(scene)
    elif reply is None:
        state.failures = failures
        reply = recovery.not_understood(scene, recovery.apology_for(scene, heard))
    return danger.ask_first_if_possible(scene, heard, reply, opening)
