"""When a caller is silent, is not understood, or is gone. Each path ends in a new prompt, a person or a note."""

from receptionist.agent import consent, people, tasks
from receptionist.agent.read_back import ask_what_to_change
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, FindTask, MessageTask, MoveTask
from receptionist.language.meaning import Field, Understanding

FAILURES_BEFORE_THE_KEYPAD = 2
FAILURES_BEFORE_A_PERSON = 4
SILENCES_BEFORE_GOODBYE = 3
SILENCES_WHILE_WAITING = 5
_NO_KEYS_FOR = ("name", "spell_name", "message", "staff")


def ask_again(scene: Scene) -> Reply:
    if scene.state.asked == "what_to_change" and scene.state.task:
        return ask_about_change(scene)
    return tasks.advance(scene)


def ask_about_change(scene: Scene) -> Reply:
    scene.state.proposal_id = None
    fields: list[Field] = ["date", "time", "service"] if isinstance(scene.state.task, BookTask) else ["date", "time"]
    return ask_what_to_change(scene, fields)


def not_understood(scene: Scene, apology: str = "not_understood") -> Reply:
    state = scene.state
    state.failures += 1
    if state.failures >= FAILURES_BEFORE_A_PERSON:
        return _give_way(scene)
    if (
        state.failures == FAILURES_BEFORE_THE_KEYPAD
        and state.asked == "spell_name"
        and isinstance(state.task, BookTask)
    ):
        state.caller.name_skipped = scene.on_call
        state.failures *= not scene.on_call
    elif state.failures >= FAILURES_BEFORE_THE_KEYPAD and not state.keypad:
        state.keypad = True
        apology = apology if apology != "not_understood" or state.asked in _NO_KEYS_FOR else "use_keypad"
        if isinstance(state.task, BookTask) and state.task.redo == "staff":
            state.task.redo = None
    scene.say(apology)
    return ask_again(scene)


def unless_going_in_circles(scene: Scene, reply: Reply) -> Reply:
    """Words that are understood but lead to the very same reply are a failure too."""
    state = scene.state
    same = state.task is not None and state.last_reply is not None and reply.phrases == state.last_reply.phrases
    state.stalls = state.stalls + 1 if same else 0
    if state.stalls < FAILURES_BEFORE_THE_KEYPAD or reply.follow != "listen":
        return reply
    scene.phrases.clear()
    state.failures = FAILURES_BEFORE_THE_KEYPAD - 1 + 2 * state.circles
    state.stalls, state.circles = 0, state.circles + 1
    return not_understood(scene, "going_in_circles")


def if_misheard_twice(scene: Scene, heard: Understanding) -> Reply | None:
    """A "no" that seems to ask for the very day that was read back. A day said on its own is heard better."""
    task = scene.state.task
    objects = scene.on_call and scene.state.asked == "confirm" and heard.answer == "no" and not heard.change
    names_a_day = heard.when.days is not None and heard.when.days.single is not None and not heard.cues
    if not (objects and names_a_day and isinstance(task, BookTask | MoveTask) and not (heard.repeat or heard.scope)):
        return None
    if heard.intent not in (None, "book") or not consent.restates_the_proposal(scene, heard):
        return None
    task.search.days = None
    scene.say("not_understood")
    return tasks.advance(scene)


def silence(scene: Scene) -> Reply:
    state = scene.state
    state.silences += 1
    if state.asked == "anything_else" and state.silences > 1 and not state.waiting:
        return scene.end("goodbye")
    if state.silences >= (SILENCES_WHILE_WAITING if state.waiting else SILENCES_BEFORE_GOODBYE):
        note_unfinished(scene)
        return scene.end("silent_goodbye")
    if state.waiting and state.silences % 2:
        return scene.ask(state.asked, "still_waiting", patient=True)
    scene.say("still_there")
    # Someone whose voice does not reach us can still press keys.
    state.keypad |= state.silences > 1 and not state.waiting and state.asked != "message"
    return ask_again(scene).model_copy(update={"patient": state.waiting})


def hung_up(scene: Scene, heard: Understanding, words: str, parts_heard: int | None, agreed: bool) -> Reply:
    """A plain yes still books. Anything unclear frees the hold and goes to the inbox."""
    state = scene.state
    if agreed and consent.facts_were_heard(state.last_reply, parts_heard) and consent.carry_out(scene):
        state.task = None
    elif isinstance(state.task, MessageTask):
        people.absorb(scene, state.task, heard, words)
    elif state.task is None and state.done and state.done.turn == state.turns - 1 and "retraction" in heard.cues:
        text = f'Hung up straight after this change, saying "{words}". They may not have wanted it.'
        scene.leave_note("gave_up", text, booking_id=state.done.booking_ids[0])
    note_unfinished(scene, words)
    scene.drop_task()
    return Reply(phrases=[], asked=state.asked, follow="hang_up")


def note_unfinished(scene: Scene, last_words: str = "") -> None:
    task = scene.state.task or scene.state.paused
    booking_id = None
    if isinstance(task, BookTask) and (task.services or task.search.days):
        doing = "booking " + (" and ".join(map(scene.service_name, task.services)) or "an appointment")
        if task.search.held:
            doing += f" for {scene.wall(task.search.held):%a %d %b at %H:%M}"
    elif isinstance(task, MoveTask) or (isinstance(task, FindTask) and task.kind == "cancel"):
        doing = f"{'moving' if isinstance(task, MoveTask) else 'cancelling'} an appointment"
        booking_id = next(iter(task.finder.booking_ids), None)
    elif isinstance(task, MessageTask) and not task.taken and scene.state.outcome != "transferred":
        doing = "asking for a person"
    else:
        return
    ending = f' Their last words were "{last_words}".' if last_words else ""
    scene.leave_note("gave_up", f"Left while {doing}. Nothing was changed.{ending}", booking_id=booking_id)
    scene.reach("gave_up")


def _give_way(scene: Scene) -> Reply:
    state = scene.state
    scene.say("get_help")
    if isinstance(state.task, MessageTask) or state.gave_way:
        if not (isinstance(state.task, MessageTask) and state.task.taken):
            scene.leave_note("gave_up", "Could not be understood.")
        scene.reach("gave_up")
        return scene.end("goodbye")
    state.gave_way = True
    return people.get_a_person(scene, about="The receptionist could not understand them.")
