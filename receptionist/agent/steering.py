"""What a caller may say at any point, whatever the task, and callers whom no task can help."""

from receptionist.agent import consent, danger, messages, recovery, tasks, transfer
from receptionist.agent.main_menu import ask_what_next
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, MessageTask
from receptionist.business.parts import LANGUAGE_NAMES
from receptionist.language.meaning import Asked, Chat, Meaning, Message, Need, NotForUs, Question, Request
from receptionist.tools.online_booking import TextBookingLink, can_text_booking_link, text_booking_link

_SAID_ONCE = ("greeting", "disclosure", "hello_by_name", "not_understood", "use_keypad", "slower", "faster")


def handle(scene: Scene, heard: Meaning) -> Reply | None:
    state, moves = scene.state, heard.moves
    is_bare = not (_has_details(heard) or heard.task or heard.one(Question))
    said_bye, state.said_bye = state.said_bye, False
    asks_for_their_time = (
        isinstance(state.task, BookTask) and heard.details.staff and "availability" in heard.details.cues
    )
    if "returns_a_call" in heard.remarks and state.task is None and not (heard.task or heard.one(Question)):
        return transfer.put_a_returned_call_through(scene, heard)
    if "human" in moves and not asks_for_their_time and Message(is_complaint=True) not in heard.acts:
        if "are_you_a_bot" in moves:
            scene.say("am_automated")
        return transfer.get_a_person(scene, staff=heard.details.staff, told=heard.words if heard.one(Chat) else "")
    if is_bare and _takes_back_a_change(scene, heard) and state.done:
        if consent.start_undoing(scene, state.done):
            return tasks.advance(scene)
        scene.say("cannot_undo")
        return transfer.get_a_person(scene, about="Wants to take back a change to a series.")
    if moves & {"slower", "faster"}:
        state.slow = "faster" not in moves
        scene.say("slower" if state.slow else "faster")
        return _repeat(scene) if is_bare else None
    if "repeat" in moves and is_bare and "are_you_a_bot" not in moves:
        # Noise is often taken for "pardon?". It must count as a failure, or its caller never reaches a person.
        return None if heard.doubtful and heard.unfinished else _repeat(scene)
    if "booking_link" in moves and scene.business.online_booking.enabled:
        return _text_the_link(scene)
    if "start_over" in moves:
        was_booking = isinstance(state.task, BookTask)
        scene.drop_task()
        scene.say("starting_over")
        state.task, state.mentioned, state.paused = BookTask() if was_booking else None, [], None
        return (tasks.advance(scene) if was_booking else ask_what_next(scene, Asked.OPEN)) if is_bare else None
    if "are_you_a_bot" in moves:
        scene.say("am_automated")
        return recovery.ask_again(scene) if is_bare else None
    if "hold_on" in moves and is_bare and heard.answer != "no":
        return _wait(scene)
    if _puts_it_off(scene, heard):
        scene.say("dropped" if state.task and not state.done else "all_right")
        scene.drop_task()
        state.paused = None
        if heard.task == "message" or heard.one(Question):
            return None
        return say_goodbye(scene) if "goodbye" in moves else ask_what_next(scene)
    if _lets_it_go(scene, heard):
        if state.task and not (isinstance(state.task, MessageTask) and state.task.taken):
            nothing_changed = "all_right" if state.done else "dropped"
            scene.say(nothing_changed if state.task.kind in ("book", "message") else "kept")
        scene.drop_task()
        state.topic = None
        if "goodbye" in moves:
            return say_goodbye(scene)
        return tasks.advance(scene) if state.paused else ask_what_next(scene)
    # "Friday at two, lovely, that's all" only goes over what is settled.
    is_leaving = is_bare or (
        state.task is None
        and state.outcome
        and (state.done or not heard.details.services)
        and not heard.one(Question)
        and (heard.task is None or (heard.task == "book" and not _has_details(heard)))
    )
    return _on_goodbye(scene, heard, said_bye) if "goodbye" in moves and is_leaving else None


def turn_away(scene: Scene, heard: Meaning) -> Reply | None:
    """One fitting sentence, and a way out. Whoever goes on gets a person, a message or a goodbye."""
    state, stray = scene.state, heard.one(NotForUs)
    if stray is None or stray.why == "off_topic" or (state.task and stray.why != "other_language"):
        return None
    again, state.turned_away = state.turned_away == stray.why, stray.why
    if stray.why == "wrong_number":
        scene.say("this_is", business=scene.business.name)
        return scene.end("goodbye") if again or "goodbye" in heard.moves else scene.ask(Asked.OPEN, "ask_if_for_us")
    if stray.why == "sales":
        scene.say("not_for_sales")
        state.task = MessageTask(about="A sales call.", so_far=f"{heard.words} ")
        return messages.advance(scene, state.task)
    if again:
        spoken = " or ".join(LANGUAGE_NAMES[each] for each in scene.business.languages)
        return transfer.get_a_person(scene, about=f"Does not speak {spoken}.")
    scene.leave_note("message", f"(In another language.)\n{heard.words}")
    scene.reach("message")
    scene.say("only_english" if len(scene.business.languages) == 1 else "other_language")
    danger.say_emergency_number(scene, "if_in_danger")  # we cannot tell whether they are
    return scene.ask(state.asked, None)


def return_pleasantry(scene: Scene, heard: Meaning) -> Reply | None:
    is_content = "assents" in heard.remarks and not heard.one(Chat) and scene.state.asked == Asked.ANYTHING_ELSE
    if "thank_you" in heard.moves or is_content:
        if scene.state.asked == Asked.ANYTHING_ELSE and scene.state.thanked and "thank_you" in heard.moves:
            return say_goodbye(scene)
        scene.state.thanked = "thank_you" in heard.moves
        scene.say("welcome" if scene.state.thanked else "all_right")
    elif "presence" in heard.moves and not scene.phrases:
        scene.say("still_here")
    elif heard.moves & {"greeting", "presence"}:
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


def _has_details(heard: Meaning) -> bool:
    said = heard.details
    is_easy = said.cues & {"any_day", "any_time", "any_staff"}  # "I don't care" may sound like giving up
    gives_one = said.when.is_named or said.services or said.staff or said.name or said.phone or said.reference
    return bool(gives_one or said.shift or said.choice is not None or heard.one(Need) or is_easy)


def _takes_back_a_change(scene: Scene, heard: Meaning) -> bool:
    state = scene.state
    if state.task is not None or state.done is None or state.done.turn != state.turns - 1:
        return False
    if heard.moves & {"goodbye", "thank_you"}:
        return False
    return "retraction" in heard.moves or ("keep" in heard.moves and state.done.kind != "book")


def _puts_it_off(scene: Scene, heard: Meaning) -> bool:
    """ "I'll think about it and ring back", beside no time or service that they would take."""
    said, task = heard.details, scene.state.task
    days, times = said.when.days, said.when.times
    names_one = (
        said.choice is not None or (days and days.single and days.single != scene.today) or (times and times.single)
    )
    is_open = task is None or task.kind in ("book", "move")
    has_cancelled = scene.state.done is not None and scene.state.done.kind == "cancel"
    put_off = (None, "book", "message", "reschedule" if has_cancelled else None)
    has_business = heard.task not in put_off or (
        task is None and (said.services or heard.one(Need) or heard.one(Message))
    )
    is_an_opening = task is None and not scene.state.outcome
    return "not_now" in heard.remarks and is_open and not (names_one or has_business or is_an_opening)


def _lets_it_go(scene: Scene, heard: Meaning) -> bool:
    task, asked, request = scene.state.task, scene.state.asked, heard.one(Request)
    if {"abandon", "goodbye"} <= heard.moves and request is None:
        return True  # "I don't need to book, see you Wednesday"
    if "keep" in heard.moves and heard.answer == "no" and task and task.kind == "cancel" and request is None:
        return True
    if heard.one(Question) or (
        _has_details(heard) and ("keep" not in heard.moves or heard.details.when.names_a_target)
    ):
        return False
    if request is None and ("abandon" in heard.moves or (asked == Asked.MESSAGE and heard.answer == "no")):
        return True
    if request is None:
        return "keep" in heard.moves and (task is None or task.kind in ("move", "cancel"))
    # "Cancel it", at the read-back of a new booking, is about that booking.
    is_about_ours = isinstance(task, BookTask) and asked in (Asked.CONFIRM, Asked.WHAT_TO_CHANGE)
    return request.task == "cancel" and is_about_ours and not request.about_theirs


def _on_goodbye(scene: Scene, heard: Meaning, said_before: bool) -> Reply:
    state = scene.state
    if state.task is None or (isinstance(state.task, MessageTask) and state.task.taken):
        return say_goodbye(scene)
    # A recogniser hears "five", or a key's tone, as "Bye".
    if scene.on_call and heard.may_be_misheard and not said_before:
        state.said_bye = True
        return recovery.not_understood(scene)
    recovery.note_unfinished(scene, heard.words)
    return scene.end("goodbye_unchanged" if state.done is None else "goodbye")


def _text_the_link(scene: Scene) -> Reply:
    if not (scene.texts_are_sent and can_text_booking_link(scene.tools)):
        scene.say("cannot_text_link")
        return recovery.ask_again(scene)
    text_booking_link(scene.tools, TextBookingLink())
    scene.drop_task()
    scene.say("will_text_link")
    scene.reach("answered")
    return ask_what_next(scene)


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
