"""Triage: which specialist an utterance is for, and handing it over."""

import re
from dataclasses import replace
from itertools import islice

from receptionist.agent import booking, changing, contact, people, waiting
from receptionist.agent.hearing import context_for
from receptionist.agent.reply import Reply
from receptionist.agent.resting import ask_what_next
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Finder, FindTask, LeaveWaitlistTask, MessageTask, MoveTask, Task
from receptionist.language import Understanding, When, understand
from receptionist.language.en.shifts import read_shift

_AND = re.compile(r"\b(?:and|plus|also)\b", re.IGNORECASE)
_INSTEAD = re.compile(r"\b(?:make (?:it|that)|instead|actually|rather)\b", re.IGNORECASE)
_ASKS_TO_HAVE = re.compile(r"\b(?:can|could|may) (?:i|we) (?:please )?have\b", re.IGNORECASE)
_JOINTS_TRIED = 3
_BOOKING_CUES = frozenset({"availability", "earliest", "usual", "another"})


def triage(scene: Scene, heard: Understanding, words: str) -> bool:
    """Start the task that the words ask for, if it is not the one in hand. True if one was started."""
    task = _task_for(scene, heard, words)
    if task is None:
        return False
    state = scene.state
    is_detour = task.kind in ("lookup", "late", "message") or (state.asked == "confirm" and heard.answer != "no")
    paused = state.task if isinstance(state.task, BookTask) and state.task.search.held and is_detour else state.paused
    if paused is state.task and paused:
        scene.say("not_booked_yet")
    scene.drop_task()
    state.task, state.paused = task, None if isinstance(task, BookTask) else paused
    return True


def split_requests(scene: Scene, heard: Understanding, words: str) -> tuple[Understanding, Understanding | None]:
    """ "A cut on Friday and a color on Saturday" is two bookings; "a cut and color on Friday" is one visit."""
    if scene.state.task is not None or heard.repeat or heard.intent not in (None, "book") or heard.when == When():
        return heard, None
    context = context_for(scene.business, scene.state, scene.tools.work.now)
    for joint in islice(_AND.finditer(words), _JOINTS_TRIED):
        first, second = understand(words[: joint.start()], context), understand(words[joint.end() :], context)
        is_new = second.services or second.for_name or second.for_relation or "another" in second.cues
        if first.services and first.when.days and second.when.days and is_new:
            return first, second
    return heard, None


def absorb(scene: Scene, heard: Understanding, words: str) -> bool:
    """Whether the words told the task anything."""
    task = scene.state.task
    if isinstance(task, BookTask):
        return booking.absorb(scene, task, heard, words)
    if isinstance(task, MessageTask):
        return people.absorb(scene, task, heard, words)
    about_a_booking = task is not None and scene.state.asked in ("name", "spell_name", "reference")
    told = contact.absorb(scene, replace(heard, phone=None) if task else heard, name_is_callers=not about_a_booking)
    if isinstance(task, MoveTask):
        return changing.absorb_move(scene, task, heard, words) or told
    if isinstance(task, FindTask):
        return changing.absorb_find(scene, task, heard) or told
    return told


def advance(scene: Scene) -> Reply:
    """The next question, worked out afresh from the calendar."""
    state = scene.state
    reply = _advance(scene)
    if state.task is not None or state.paused is None or reply.follow != "listen":
        return reply
    scene.phrases[:] = [said for said in scene.phrases if not said.key.startswith(("ask_", "press"))]
    scene.say("back_to_booking")
    state.task, state.paused = state.paused, None
    return _advance(scene)


def _advance(scene: Scene) -> Reply:
    state = scene.state
    state.proposal_id = None
    match state.task:
        case BookTask() as task:
            return booking.advance(scene, task)
        case MoveTask() as task:
            return changing.advance_move(scene, task)
        case MessageTask() as task:
            return people.advance(scene, task)
        case LeaveWaitlistTask():
            return waiting.advance_leaving(scene)
        case FindTask(kind="cancel") as task:
            return changing.advance_cancel(scene, task)
        case FindTask(kind="lookup") as task:
            return changing.advance_lookup(scene, task)
        case FindTask() as task:
            return changing.advance_late(scene, task)
    if state.topic:
        return scene.ask("service", "ask_which_service")
    return ask_what_next(scene, "anything_else" if state.outcome else "open")


def _task_for(scene: Scene, heard: Understanding, words: str) -> Task | None:
    state, current = scene.state, scene.state.task
    kind = current.kind if current else None
    # "Move it" means the booking under discussion.
    known = current.finder.booking_ids if isinstance(current, MoveTask | FindTask) else state.in_mind
    points_back = (heard.when.from_days or heard.when.from_times) and not _ASKS_TO_HAVE.search(words)
    points_elsewhere = points_back or heard.for_name
    finder = Finder(booking_ids=[] if points_elsewhere else list(known))
    names_a_time = bool(heard.when.days or heard.when.times)
    if "running_late" in heard.cues and heard.intent not in ("reschedule", "cancel"):
        return FindTask(kind="late", words=words)
    match heard.intent:
        case "reschedule" if kind == "book" and _is_under_way(current) and not points_elsewhere:
            return None  # "change it to Friday" corrects the booking being made
        case "reschedule":
            return None if kind == "move" else MoveTask(finder=finder)
        case "cancel":
            return None if kind == "cancel" else FindTask(kind="cancel", finder=finder)
        case "lookup":
            return None if kind == "lookup" else FindTask(kind="lookup", words=words)
        case "message":
            return None if kind == "message" else MessageTask()
        case "book" if kind == "move" and "another" not in heard.cues:
            return None  # "do you have Friday?" is about the move
        case "book" if kind in ("cancel", "lookup") and state.asked == "which_booking":
            return None
    if current is None and read_shift(words) and heard.intent in (None, "book") and not heard.services:
        return MoveTask(finder=finder if finder.booking_ids else Finder(days=heard.when.days))
    if current is None and points_back and heard.intent in (None, "book"):
        # "I have an appointment on Tuesday" is about that one, whether or not another day follows.
        return MoveTask() if heard.when.names_a_target else FindTask(kind="lookup")
    last_said = {said.key for said in state.last_reply.phrases} if state.last_reply else set()
    if current is None and state.in_mind and last_said & {"have_booking", "now_at"} and _corrects(heard, words):
        return MoveTask(finder=finder, same_time=True)
    wants_a_booking = (
        heard.services
        or heard.staff
        or heard.repeat
        or heard.party
        or names_a_time
        or heard.when.unclear
        or _BOOKING_CUES & heard.cues
    )
    if (heard.intent == "book" and kind != "book") or (current is None and wants_a_booking):
        return BookTask(services=list(state.mentioned))
    return None


def _corrects(heard: Understanding, words: str) -> bool:
    """A new day, time or person straight after a booking was told, with nothing that asks for a second booking."""
    is_new = (
        heard.services or heard.repeat or heard.party or heard.for_name or heard.for_relation or "another" in heard.cues
    )
    is_second_thought = (
        heard.intent is None or heard.answer == "no" or "retraction" in heard.cues or _INSTEAD.search(words)
    )
    return bool(heard.when.days or heard.when.times or heard.staff) and not is_new and bool(is_second_thought)


def _is_under_way(task: Task | None) -> bool:
    return isinstance(task, BookTask) and bool(task.services and (task.search.days or task.search.times))
