"""Words that ask for no task of their own: going over what is settled, a note for staff, a wish to be rung back."""

from receptionist.agent import messages, questions, recovery, side_questions, steering, tasks
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, MessageTask, MoveTask
from receptionist.language.meaning import (
    ASKING_A_NAME,
    Asked,
    Chat,
    Details,
    Meaning,
    Message,
    Need,
    NotForUs,
    Question,
    Request,
    When,
)
from receptionist.tools.access import own_bookings
from receptionist.tools.context import Refused

_MOST_IDLE_NOTES = 3  # so that small talk leaves room for real questions


def sympathise(scene: Scene, heard: Meaning) -> None:
    if "bereaved" in heard.remarks and not scene.state.condoled:
        scene.state.condoled = True
        scene.say("condolence")


def go_over_the_booking(scene: Scene, heard: Meaning) -> Reply | None:
    """ "Wednesday at two, thank you" only repeats the booking that they have just been told of."""
    state, said = scene.state, heard.details
    is_an_echo = "checks" in heard.remarks or (scene.last_said("have_booking", "now_at") and not heard.one(Question))
    if state.task or not (state.in_mind and is_an_echo) or heard.task not in (None, "book", "lookup") or said.cues:
        return None
    visit = own_bookings(scene.tools, state.in_mind)
    if isinstance(visit, Refused) or not visit or not visit[0].is_live or visit[0].status == "requested":
        return None
    booked = [each.service for each in visit], [each.staff for each in visit]
    if not (said.when.is_named or "checks" in heard.remarks) or not side_questions.agrees(
        scene, heard, visit[0].start_at, *booked
    ):
        return None
    scene.say("as_noted")
    return steering.say_goodbye(scene) if "goodbye" in heard.moves else tasks.advance(scene)


def promise_a_call_back(scene: Scene, heard: Meaning) -> Reply | None:
    """ "So somebody will ring me?" is about what staff have already, so no message is asked for."""
    state, said = scene.state, heard.details
    if "call_me" not in heard.remarks or state.last_note is None or state.urgent or isinstance(state.task, MessageTask):
        return None
    if heard.task not in (None, "message") or said.when.is_named or (state.task and heard.task is None):
        return None
    tasks.triage(scene, heard.without(Request).plus(Request("message")))
    task = state.task = MessageTask(item_id=state.last_note, wants_a_call=True)
    messages.add_words(scene, task, heard)
    task.listening = False
    return tasks.advance(scene)


def note_for_staff(scene: Scene, heard: Meaning) -> Meaning:
    """An instruction in the midst of a booking goes to staff, and the booking goes on."""
    task, state = scene.state.task, scene.state
    is_under_way = isinstance(task, BookTask | MoveTask) and task.search.held and state.asked != Asked.INTAKE
    is_under_way = is_under_way or (_has_booked(scene) and heard.task in (None, "message"))
    when = heard.details.when
    if (
        task is None
        and when.from_days
        and not when.names_a_target
        and heard.task != "cancel"
        and "for_staff" in heard.remarks
    ):
        scene.leave_note("message", heard.words)  # "about Friday's visit: ring first" may mean any of theirs
        scene.say("aside_noted")
        scene.reach("message")
        return heard.without(Message, Request).giving(when=When(), services=(), staff=None)
    is_for_staff = "for_staff" in heard.remarks or (Message() in heard.acts and "call_me" not in heard.remarks)
    need = heard.one(Need)
    if need and need.is_a_guess and _has_booked(scene) and scene.last_said("now_at") and not heard.one(Details):
        leave_note(scene, heard)  # "he nips when you do his feet" is about the visit just booked
        return heard.without(Need, Request)
    if not (is_under_way and is_for_staff) or "not_now" in heard.remarks:
        return heard
    leave_note(scene, heard)
    heard = heard.without(Message, *([Request] if heard.task == "message" else []))
    return heard.giving(phone=None) if scene.phone else heard  # "ring Maria on arrival, she's at ..."


def take_the_rest(scene: Scene, heard: Meaning) -> Reply | None:
    """The last step: words that were understood, though they give nothing that was asked for."""
    state = scene.state
    if state.asked in ASKING_A_NAME and "whose_name" in heard.remarks and isinstance(state.task, BookTask):
        return scene.ask(Asked.NAME, "their_own_name" if state.task.for_other else "your_own_name")
    if state.task is None and "asks" in heard.remarks and not (heard.one(NotForUs) or scene.phrases):
        questions.answer_all(scene, heard.plus(Question("other", heard.words)))
        return tasks.advance(scene)
    is_news = heard.one(Chat) or heard.details.intake or "for_staff" in heard.remarks
    is_answered = any(each.key in ("as_noted", "aside_noted", "number_is") for each in scene.phrases)
    if _has_booked(scene) and is_news and not (heard.moves or is_answered) and state.notes_left < _MOST_IDLE_NOTES:
        leave_note(scene, heard)
        is_answered = True
    return recovery.ask_again(scene) if is_answered else None


def _has_booked(scene: Scene) -> bool:
    return scene.state.task is None and scene.state.done is not None and scene.state.done.kind != "cancel"


def leave_note(scene: Scene, heard: Meaning) -> None:
    done = scene.state.done if scene.state.task is None else None
    scene.leave_note("message", heard.words, booking_id=done.booking_ids[0] if done else None)
    scene.say("aside_noted")
