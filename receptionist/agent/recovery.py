"""When a caller is silent, is not understood, or is gone. Each path ends in a new prompt, a person or a note."""

from receptionist.agent import consent, messages, tasks, transfer
from receptionist.agent.read_back import ask_what_to_change
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, FindTask, MessageTask, MoveTask
from receptionist.language.meaning import Asked, Chat, Field, Meaning, NotForUs

FAILURES_BEFORE_THE_KEYPAD = 2
FAILURES_BEFORE_A_PERSON = 4
SILENCES_BEFORE_GOODBYE = 3
SILENCES_WHILE_WAITING = 5
_WORDS_THAT_MAY_BE_NOISE = 5
_NO_KEYS_FOR = (Asked.NAME, Asked.SPELL_NAME, Asked.MESSAGE, Asked.STAFF, Asked.ADDRESS)


def ask_again(scene: Scene) -> Reply:
    if scene.state.asked == Asked.WHAT_TO_CHANGE and scene.state.task:
        return ask_about_change(scene)
    return tasks.advance(scene)


def ask_about_change(scene: Scene) -> Reply:
    scene.state.proposal_id = None
    fields: list[Field] = ["date", "time", "service"] if isinstance(scene.state.task, BookTask) else ["date", "time"]
    return ask_what_to_change(scene, fields)


def apology_for(scene: Scene, heard: Meaning) -> str:
    """Words that were heard well, but ask for nothing that we can do, are not met with "I didn't catch that"."""
    if heard.one(NotForUs) and scene.state.task is None and not scene.state.failures:
        return "cannot_help_with_that"
    state, length = scene.state, len(heard.words.split())
    is_talk = heard.one(Chat) or (
        length > _WORDS_THAT_MAY_BE_NOISE if state.task else state.asked == Asked.ANYTHING_ELSE and length > 2
    )
    return "i_see" if is_talk and not heard.one(NotForUs) and not scene.state.failures else "not_understood"


def not_understood(scene: Scene, apology: str = "not_understood") -> Reply:
    state = scene.state
    state.failures += 1
    if state.failures >= FAILURES_BEFORE_A_PERSON:
        return _give_way(scene)
    if (
        state.failures == FAILURES_BEFORE_THE_KEYPAD
        and state.asked == Asked.SPELL_NAME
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
    if apology != "i_see":
        return ask_again(scene)
    failures, state.failures = state.failures, 0  # they understood the question, so it needs no explaining
    reply = ask_again(scene)
    state.failures = failures
    return reply


def drowned(scene: Scene) -> Reply:
    """Asking again would not make the room quieter, so the keypad comes at once."""
    state = scene.state
    if state.keypad or state.asked == Asked.MESSAGE:
        return not_understood(scene)
    state.failures = max(state.failures, FAILURES_BEFORE_THE_KEYPAD - 1)
    return not_understood(scene, "not_understood" if state.asked in _NO_KEYS_FOR else "too_noisy")


def unless_going_in_circles(scene: Scene, reply: Reply) -> Reply:
    """Words that are understood but lead to the very same reply are a failure too."""
    state = scene.state
    last = state.last_reply.phrases if state.last_reply else []
    now, before = ([each for each in said if each.key != "all_right"] for said in (reply.phrases, last))
    same = state.task is not None and now == before
    state.stalls = state.stalls + 1 if same else 0
    if state.stalls < FAILURES_BEFORE_THE_KEYPAD or reply.follow != "listen":
        return reply
    scene.phrases.clear()
    state.failures = FAILURES_BEFORE_THE_KEYPAD - 1 + 2 * state.circles
    state.stalls, state.circles = 0, state.circles + 1
    return not_understood(scene, "going_in_circles")


def if_misheard_twice(scene: Scene, heard: Meaning) -> Reply | None:
    """A "no" that seems to ask for the very day that was read back. A day said on its own is heard better."""
    said = heard.details
    task = scene.state.task
    objects = scene.on_call and scene.state.asked == Asked.CONFIRM and heard.answer == "no" and not said.change
    names_a_day = said.when.days is not None and said.when.days.single is not None and not said.cues - {"instead"}
    if not (objects and names_a_day and isinstance(task, BookTask | MoveTask) and not (said.repeat or said.scope)):
        return None
    if heard.task not in (None, "book") or not consent.restates_the_proposal(scene, said):
        return None
    task.search.days = None
    scene.say("not_understood")
    return tasks.advance(scene)


def silence(scene: Scene) -> Reply:
    state = scene.state
    if isinstance(state.task, MessageTask) and state.task.taken and state.asked in (Asked.MESSAGE, Asked.NAME):
        state.task.listening = False  # they have finished
        return tasks.advance(scene)
    state.silences += 1
    if state.asked == Asked.ANYTHING_ELSE and state.silences > 1 and not state.waiting:
        return scene.end("goodbye")
    if state.silences >= (SILENCES_WHILE_WAITING if state.waiting else SILENCES_BEFORE_GOODBYE):
        note_unfinished(scene)
        return scene.end("silent_goodbye")
    if state.waiting and state.silences % 2:
        return scene.ask(state.asked, "still_waiting", patient=True)
    scene.say("still_there")
    # Someone whose voice does not reach us can still press keys.
    state.keypad |= state.silences > 1 and not state.waiting and state.asked != Asked.MESSAGE
    return ask_again(scene).model_copy(update={"patient": state.waiting})


def hung_up(scene: Scene, heard: Meaning) -> Reply:
    """A plain yes still books. Anything unclear frees the hold and goes to the inbox."""
    state, words = scene.state, heard.words
    if (
        consent.is_given(scene, heard)
        and consent.facts_were_heard(state.last_reply, scene.parts_heard)
        and consent.carry_out(scene)
    ):
        state.task = None
    elif isinstance(state.task, MessageTask):
        messages.absorb(scene, state.task, heard)
    elif state.task is None and state.done and state.done.turn == state.turns - 1 and "retraction" in heard.moves:
        text = f'Hung up straight after this change, saying "{words}". They may not have wanted it.'
        scene.leave_note("gave_up", text, booking_id=state.done.booking_ids[0])
    note_unfinished(scene, words)
    scene.drop_task()
    return Reply(phrases=[], asked=state.asked, follow="hang_up")


def note_unfinished(scene: Scene, last_words: str = "") -> None:
    task = scene.state.task or scene.state.paused
    booking_id = None
    if isinstance(task, BookTask) and (task.services or task.search.days) and not task.is_asking:
        doing = "booking " + (" and ".join(map(scene.service_name, task.services)) or "an appointment")
        if task.search.held:
            doing += f" for {scene.wall(task.search.held):%a %d %b at %H:%M}"
    elif isinstance(task, MoveTask) or (isinstance(task, FindTask) and task.kind == "cancel"):
        doing = f"{'moving' if isinstance(task, MoveTask) else 'cancelling'} an appointment"
        booking_id = next(iter(task.finder.booking_ids), None)
    elif isinstance(task, MessageTask) and task.turned_down:
        return
    elif isinstance(task, MessageTask) and not task.taken and scene.state.outcome != "transferred":
        doing, last_words = "asking for a person", f"{task.so_far}{last_words}".strip()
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
    return transfer.get_a_person(scene, about="The receptionist could not understand them.")
