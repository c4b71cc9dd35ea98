"""What a caller may say at any point, whatever the task."""

from receptionist.agent import consent, people, recovery, tasks
from receptionist.agent.reply import Reply
from receptionist.agent.resting import ask_what_next
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, MessageTask
from receptionist.language.meaning import Understanding, When

_EMERGENCY_NUMBERS = {"US": "911", "CA": "911", "MX": "911", "PH": "911", "GB": "999", "AU": "000", "NZ": "111"}
_SAID_ONCE = ("greeting", "disclosure", "hello_by_name", "not_understood", "use_keypad", "slower", "faster")
_SHORT_REMARK_WORDS = 5


def handle(scene: Scene, meaning: Understanding, words: str) -> Reply | None:
    state, cues = scene.state, meaning.cues
    is_bare = not _has_details(meaning)
    said_bye, state.said_bye = state.said_bye, False
    if meaning.intent == "emergency":
        return _emergency(scene, words)
    if meaning.intent == "human":
        return people.get_a_person(scene, staff=meaning.staff)
    if _takes_back_a_change(scene, meaning) and state.done:
        if consent.start_undoing(scene, state.done):
            return tasks.advance(scene)
        scene.say("cannot_undo")
        return people.get_a_person(scene, about="Wants to take back a change to a series.")
    if meaning.intent == "change_speed" or {"slower", "faster"} & cues:
        state.slow = "faster" not in cues
        scene.say("slower" if state.slow else "faster")
        return _repeat(scene)
    if meaning.intent == "repeat" and is_bare:
        return _repeat(scene)
    if "start_over" in cues:
        was_booking = isinstance(state.task, BookTask)
        scene.drop_task()
        scene.say("starting_over")
        state.task, state.mentioned, state.paused = BookTask() if was_booking else None, [], None
        return (tasks.advance(scene) if was_booking else ask_what_next(scene, "open")) if is_bare else None
    if meaning.intent == "are_you_a_bot":
        scene.say("am_automated")
        return recovery.ask_again(scene)
    if "hold_on" in cues and is_bare and meaning.intent is None and meaning.answer != "no":
        return _wait(scene)
    if _lets_it_go(scene, meaning, words):
        if state.task and not (isinstance(state.task, MessageTask) and state.task.taken):
            scene.say("dropped" if state.task.kind in ("book", "message") else "kept")
        scene.drop_task()
        state.topic = None
        if words.lower().rstrip(" .!").endswith("bye"):
            return say_goodbye(scene)
        return tasks.advance(scene) if state.paused else ask_what_next(scene)
    if meaning.intent == "goodbye" and is_bare:
        return _on_goodbye(scene, words, said_bye)
    return None


def is_a_message(meaning: Understanding, words: str) -> bool:
    """When a message was asked for, anything but a short remark to us is the message."""
    if meaning.intent == "emergency" or not words.strip():
        return False
    to_us = meaning.intent in ("abandon", "repeat", "goodbye", "change_speed", "human", "greeting", "message")
    is_remark = to_us or meaning.answer is not None or {"hold_on", "presence", "backchannel"} & meaning.cues
    return len(words.split()) > _SHORT_REMARK_WORDS or not is_remark


def pleasantry(scene: Scene, meaning: Understanding) -> Reply | None:
    if meaning.intent == "thank_you":
        if scene.state.asked == "anything_else" and scene.state.thanked:
            return say_goodbye(scene)
        scene.state.thanked = True
        scene.say("welcome")
    elif "presence" in meaning.cues and not scene.phrases:
        scene.say("still_here")
    elif meaning.intent == "greeting" or "presence" in meaning.cues:
        if not scene.phrases:
            scene.say("hello")
    else:
        return None
    return recovery.ask_again(scene)


def say_goodbye(scene: Scene) -> Reply:
    done = scene.state.done
    return scene.end(
        "goodbye_booked" if done and done.kind != "cancel" and scene.state.outcome != "requested" else "goodbye"
    )


def _has_details(meaning: Understanding) -> bool:
    return bool(meaning.when != When() or meaning.services or meaning.staff or meaning.name or meaning.phone)


def _emergency(scene: Scene, words: str) -> Reply:
    business = scene.business
    scene.drop_task()
    scene.say("emergency", number=business.emergency_number or _EMERGENCY_NUMBERS.get(business.country, "112"))
    scene.leave_note("emergency", words, urgent=True)
    scene.reach("message")
    return scene.ask("open", None, patient=True)


def _takes_back_a_change(scene: Scene, meaning: Understanding) -> bool:
    state = scene.state
    if state.task is not None or state.done is None or state.done.turn != state.turns - 1 or _has_details(meaning):
        return False
    if meaning.intent in ("goodbye", "thank_you", "question", "reschedule", "book", "lookup", "cancel"):
        return False
    return "retraction" in meaning.cues or ("keep" in meaning.cues and state.done.kind != "book")


def _lets_it_go(scene: Scene, meaning: Understanding, words: str) -> bool:
    task, asked = scene.state.task, scene.state.asked
    if _has_details(meaning) or meaning.topic:
        return False
    if meaning.intent == "abandon" or (asked == "message" and meaning.answer == "no"):
        return True
    if "keep" in meaning.cues and meaning.intent is None:
        return task is None or task.kind in ("move", "cancel")
    # "Cancel it", at the read-back of a new booking, is about that booking.
    is_about_ours = isinstance(task, BookTask) and asked in ("confirm", "what_to_change")
    return meaning.intent == "cancel" and is_about_ours and "my" not in words.lower().split()


def _on_goodbye(scene: Scene, words: str, said_before: bool) -> Reply:
    state = scene.state
    if state.task is None or (isinstance(state.task, MessageTask) and state.task.taken):
        return say_goodbye(scene)
    # A recogniser hears "five", or a key's tone, as "Bye".
    if scene.on_call and len(words.split()) == 1 and not said_before:
        state.said_bye = True
        return recovery.not_understood(scene)
    recovery.note_unfinished(scene, words)
    return scene.end("goodbye_unchanged" if state.done is None else "goodbye")


def _repeat(scene: Scene) -> Reply:
    """A read-back or an offer is worked out again, since its time may have gone."""
    last = scene.state.last_reply
    if last is None or scene.state.task is not None:
        return recovery.ask_again(scene)
    scene.phrases += [said for said in last.phrases if said.key not in _SAID_ONCE]
    return last.model_copy(update={"phrases": scene.phrases})


def _wait(scene: Scene) -> Reply:
    """The question stays open. An unheard read-back stays unheard, because its proposal is dropped."""
    state, menu = scene.state, scene.state.menu
    state.waiting, state.proposal_id = True, None
    reply = scene.ask(state.asked, "take_your_time", patient=True)
    state.menu = menu
    return reply
