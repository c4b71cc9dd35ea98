"""One turn of the dialogue: from what the caller did to the reply. The order of the checks is the policy."""

from dataclasses import replace

from receptionist.agent import (
    answers,
    asides,
    booking,
    consent,
    intake,
    keypad,
    people,
    recovery,
    tasks,
    waiting_answers,
)
from receptionist.agent.hearing import Heard
from receptionist.agent.inputs import HungUp, Input, Pressed, Said, Silence, TransferFailed
from receptionist.agent.reply import Reply
from receptionist.agent.resting import ask_what_next
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, FindTask, MessageTask, MoveTask
from receptionist.language.meaning import Understanding, When
from receptionist.store import people as customers

MAX_TURNS = 80
_DETAIL_CUES = frozenset({"retraction", "earlier", "later", "other_options", "other_day", "not_me", "hold_on", "keep"})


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
    scene.state.last_reply = ask_what_next(scene, "open")
    return scene.state.last_reply


def respond(scene: Scene, did: Input, heard: Heard) -> Reply:
    state = scene.state
    state.turns += 1
    if state.last_reply is None and heard.meaning.intent != "emergency" and not scene.phrases:
        greet(scene)
    reply = _reply_to(scene, did, heard)
    if reply.follow == "listen" and state.turns >= MAX_TURNS and not scene.wrote:
        scene.phrases.clear()
        recovery.note_unfinished(scene)
        reply = scene.end("too_long")
    state.last_reply = reply
    return reply


def _reply_to(scene: Scene, did: Input, heard: Heard) -> Reply:
    state = scene.state
    match did:
        case Silence():
            return recovery.silence(scene)
        case HungUp():
            return recovery.hung_up(scene, heard.meaning, did.text, did.heard, _is_plain_consent(scene, heard.meaning))
        case TransferFailed():
            scene.say("nobody_answered")
            state.task = state.task or MessageTask()
            return tasks.advance(scene)
        case Pressed():
            return _on_keys(scene, did.digits, did.heard)
        case Said() if not scene.on_call and did.text.strip(" .)") in state.menu:
            return _on_keys(scene, did.text.strip(" .)"), did.heard)
        case Said():
            return _on_meaning(scene, heard, did.text, did.heard)


def _on_keys(scene: Scene, digits: str, parts_heard: int | None) -> Reply:
    state = scene.state
    if meaning := keypad.read_keys(state, digits, scene.business.country):
        return _on_meaning(scene, Heard(meaning), "", parts_heard)
    if state.keypad or state.asked == "phone":
        return recovery.not_understood(scene, "not_understood" if state.asked == "phone" else "wrong_key")
    state.keypad, state.silences = True, 0
    return recovery.ask_again(scene)


def _on_meaning(scene: Scene, heard: Heard, words: str, parts_heard: int | None) -> Reply:
    state, meaning = scene.state, heard.meaning
    failures, was_waiting = state.failures, state.waiting
    state.failures, state.silences, state.waiting = 0, 0, False
    if state.asked == "message" and asides.is_a_message(meaning, words):
        tasks.absorb(scene, meaning, words)
        return tasks.advance(scene)
    if reply := people.handle_if_urgent(scene, meaning, words):
        return reply
    if state.asked == "intake" and isinstance(state.task, BookTask):
        is_answer = meaning.answer in ("yes", "no", "maybe") or asides.is_a_message(meaning, words)
        is_aside = meaning.intent == "emergency" or (meaning.topic not in (None, "other") and "?" in words)
        if is_answer and not is_aside and intake.take_answer(scene, state.task, meaning, words):
            return tasks.advance(scene)
    if reply := waiting_answers.handle(scene, heard, words, parts_heard):
        return reply
    if _is_plain_consent(scene, meaning):
        return _on_consent(scene, heard, words, parts_heard)
    if reply := asides.handle(scene, meaning, words):
        return reply
    if reply := recovery.if_misheard_twice(scene, meaning):
        return reply
    meaning = answers.with_the_topic_in_hand(state, meaning, words)
    if meaning.topic == "other" and heard.faq is None and meaning.services and meaning.when.days:
        meaning = replace(meaning, intent="book", topic=None)  # "can I bring it in for a service tomorrow?"
    asked_something = meaning.topic is not None or heard.faq is not None
    details = _without_the_question(meaning) if meaning.intent == "question" else meaning
    if state.task is None and meaning.intent is None and heard.faq is not None:
        details = _without_the_question(meaning)
    if meaning.intent == "book" and meaning.question and len(meaning.services) > 1:
        details = replace(details, services=meaning.services[:1])  # "book a cut, and how much is a color?"
    details, second = tasks.split_requests(scene, details, words)
    started = tasks.triage(scene, details, words)
    told = tasks.absorb(scene, _with_the_one_just_heard(scene, details, words, parts_heard), words)
    if second and isinstance(state.task, BookTask):
        state.task.then = booking.further(scene, state.task, second)
    is_stray = (
        meaning.topic == "other"
        and heard.faq is None
        and (started or told or meaning.intent != "question")
        and "?" not in words
    )
    if asked_something and not is_stray:
        answers.answer(scene, meaning, words, heard.faq)
    if state.task is None and told and not asked_something:
        _acknowledge_name(scene, meaning)
    if started or told or asked_something:
        state.keypad &= not (words and (started or told or state.task is None))  # they can be understood after all
        return recovery.unless_going_in_circles(scene, tasks.advance(scene))
    if reply := _on_bare_answer(scene, meaning):
        return reply
    if was_waiting:
        return recovery.ask_again(scene)
    state.failures = failures
    return recovery.not_understood(scene)


def _is_plain_consent(scene: Scene, meaning: Understanding) -> bool:
    """A yes to the read-back, in which every detail that is mentioned is the one that was read."""
    state, task = scene.state, scene.state.task
    if state.asked != "confirm" or meaning.answer != "yes" or state.proposal_id is None or task is None:
        return False
    own_intent = {"book": "book", "move": "reschedule", "cancel": "cancel"}.get(task.kind)
    harmless = (None, own_intent, "question", "thank_you", "goodbye", "greeting", *(("book",) * (task.kind == "move")))
    if meaning.intent not in harmless or meaning.change or meaning.when.unclear or _DETAIL_CUES & meaning.cues:
        return False
    if meaning.repeat or meaning.party or "just_once" in meaning.cues:
        return False
    if meaning.scope and isinstance(task, MoveTask | FindTask) and meaning.scope != task.finder.scope:
        return False
    details = _without_the_question(meaning) if meaning.intent == "question" else meaning
    return consent.restates_the_proposal(scene, details)


def _on_consent(scene: Scene, heard: Heard, words: str, parts_heard: int | None) -> Reply:
    meaning, task = heard.meaning, scene.state.task
    if not consent.facts_were_heard(scene.state.last_reply, parts_heard):
        scene.say("hear_it_all")
        return tasks.advance(scene)
    if isinstance(task, BookTask) and "another" in meaning.cues:
        task.then = task.then or BookTask()
    done = consent.carry_out(scene)
    if meaning.topic:
        answers.answer(scene, meaning, words, heard.faq)
    if done and meaning.intent == "goodbye" and scene.state.task is None:
        return asides.say_goodbye(scene)
    return tasks.advance(scene)


def _on_bare_answer(scene: Scene, meaning: Understanding) -> Reply | None:
    """A yes, a no or a pleasantry, with nothing else in it."""
    state, task, answer = scene.state, scene.state.task, meaning.answer
    if state.asked == "way_out" and isinstance(task, BookTask | MoveTask) and answer in ("yes", "no"):
        if answer == "yes":
            return people.get_a_person(scene, about="Could not find a time that suits.")
        task.search.rounds = 0
        return tasks.advance(scene)
    if state.asked == "confirm" and (answer == "no" or "retraction" in meaning.cues):
        if not isinstance(task, FindTask):
            return recovery.ask_about_change(scene)
        scene.drop_task()
        scene.say("kept")
        return tasks.advance(scene) if state.paused else ask_what_next(scene)
    if state.asked == "confirm" and answer == "maybe":
        return recovery.not_understood(scene, "need_a_clear_answer")
    if state.asked in ("what_to_change", "confirm") and answer in ("yes", "no"):
        return tasks.advance(scene)
    if state.asked in ("offer_alternative", "which_booking") and answer == "yes" and state.last_reply:
        if state.asked == "offer_alternative" and len(state.last_reply.phrases) == 1:
            tasks.absorb(scene, Understanding(choice=0), "")  # a second yes: any of them will do
            return tasks.advance(scene)
        menu, question = state.menu, "ask_which_time" if state.asked == "offer_alternative" else "ask_which_booking"
        reply = scene.ask(state.asked, question)
        state.menu = menu
        return reply
    if task is None and answer == "no":
        return asides.say_goodbye(scene)
    if task is None and answer == "yes" and meaning.intent is None:
        return ask_what_next(scene, "open")
    if task is not None and meaning.intent == {"book": "book", "move": "reschedule", "cancel": "cancel"}.get(task.kind):
        return tasks.advance(scene) if meaning.intent else None
    return asides.pleasantry(scene, meaning)


def _without_the_question(meaning: Understanding) -> Understanding:
    """The service, person or day in "how much is a color?" is not a choice."""
    return replace(
        meaning, intent=None, services=(), staff=None, when=When(), cues=frozenset(), choice=None, repeat=None, party=()
    )


def _with_the_one_just_heard(
    scene: Scene, meaning: Understanding, words: str, parts_heard: int | None
) -> Understanding:
    """ "That one", in the middle of a list, is the last one heard."""
    last = scene.state.last_reply
    points = meaning.answer == "yes" or "that one" in words.lower()
    if not (last and last.asked == "offer_alternative" and parts_heard is not None and points):
        return meaning
    listed = [index for index, said in enumerate(last.phrases) if said.key.startswith("offer_")]
    played = [index for index in listed if index < parts_heard]
    is_mid_list = 0 < len(played) < len(listed) and meaning.choice is None and meaning.when == When()
    return replace(meaning, choice=len(played) - 1) if is_mid_list else meaning


def _acknowledge_name(scene: Scene, meaning: Understanding) -> None:
    if "not_me" in meaning.cues:
        scene.say("sorry_wrong_person")
    if meaning.name and scene.state.caller.name:
        scene.phrases[:] = [said for said in scene.phrases if said.key != "hello_by_name"]
        scene.say("thanks_by_name", name=scene.state.caller.name.split()[0])
