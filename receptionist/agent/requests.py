"""The steps of a turn that serve the caller's business: answers to what was asked, consent, requests and questions."""

from receptionist.agent import (
    amending,
    asides,
    booking,
    consent,
    contact,
    intake,
    messages,
    questions,
    recovery,
    side_questions,
    steering,
    tasks,
    transfer,
)
from receptionist.agent.main_menu import ask_what_next
from receptionist.agent.reply import Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, FindTask, MessageTask, MoveTask
from receptionist.language.meaning import (
    Answer,
    Asked,
    Chat,
    Details,
    Meaning,
    Message,
    NotForUs,
    Question,
    Request,
    When,
)


def go_on_with_the_message(scene: Scene, heard: Meaning) -> Reply | None:
    task = scene.state.task
    if scene.state.asked != Asked.MESSAGE or not isinstance(task, MessageTask):
        return None
    return messages.listen_on(scene, task, heard)


def take_intake_answer(scene: Scene, heard: Meaning) -> Reply | None:
    task = scene.state.task
    if scene.state.asked != Asked.INTAKE or not isinstance(task, BookTask) or "human" in heard.moves:
        return None
    if not intake.take_answer(scene, task, heard):
        return None
    questions.answer_all(scene, heard)
    return tasks.advance(scene)


def carry_out_if_agreed(scene: Scene, heard: Meaning) -> Reply | None:
    task = scene.state.task
    if not consent.is_given(scene, heard):
        return None
    if not consent.facts_were_heard(scene.state.last_reply, scene.parts_heard):
        scene.say("hear_it_all")
        return tasks.advance(scene)
    request = heard.one(Request)
    further = Meaning((request.then,)) if request and request.then else None
    if further and isinstance(task, BookTask):
        task.then = booking.further(scene, task, further)
    done = consent.carry_out(scene)
    if done and further and isinstance(task, BookTask) and not further.details.when.is_named:
        scene.state.task = booking.further(scene, task, further)  # "right after" counts from what is now booked
    if done and isinstance(task, MoveTask) and isinstance(scene.state.task, BookTask):
        tasks.absorb(scene, Meaning((Details(cues=frozenset({"right_after"})),)))
    if done and ("for_staff" in heard.remarks or heard.one(Message)):
        asides.leave_note(scene, heard)
    questions.answer_all(scene, heard, in_hand=task.services if isinstance(task, BookTask) else [])
    if done and "goodbye" in heard.moves and scene.state.task is None:
        return steering.say_goodbye(scene)
    return tasks.advance(scene)


def ask_what_the_story_is_for(scene: Scene, heard: Meaning) -> Reply | None:
    """Nobody rings only to tell a story, so the caller is asked once which of the two likely things they want."""
    state, chat = scene.state, heard.one(Chat)
    if not (chat and chat.may_be_business) or heard.one(NotForUs) or state.task or state.story or state.outcome:
        return None
    state.story = heard.words
    contact.absorb(scene, heard)
    return scene.ask(Asked.OPEN, "ask_book_or_pass_on")


def pass_on_the_story(scene: Scene, heard: Meaning) -> Reply | None:
    if not scene.state.story or not (heard.task == "message" or heard.one(Message)):
        return None
    task = scene.state.task = MessageTask(so_far=f"{scene.state.story}\n")
    messages.add_words(scene, task, heard)
    return messages.advance(scene, task)


def take_requests_and_questions(scene: Scene, heard: Meaning) -> Reply | None:
    state = scene.state
    heard = _with_the_offer_just_heard(scene, questions.with_the_service_asked_for(state, heard))
    heard = asides.note_for_staff(scene, heard)
    if state.asked == Asked.CONFIRM and heard.answer == "maybe" and not heard.one(Question):
        return None  # they may have repeated a detail, but they have changed none
    heard = amending.recognise(scene, side_questions.taken_in_context(scene, heard))
    if _only_wanted_to_ask(scene, heard):
        scene.drop_task()
    started = tasks.triage(scene, heard)
    told = tasks.absorb(scene, heard)
    request, asks = heard.one(Request), heard.one(Question) is not None
    if request and request.then and isinstance(state.task, BookTask):
        state.task.then = booking.further(scene, state.task, Meaning((request.then,)))
    questions.answer_all(scene, heard)
    state.asked_about = side_questions.asked_about(scene, heard)
    if state.task is None and told and not asks:
        _acknowledge_caller(scene, heard.details)
    if not (started or told or asks):
        return None
    state.keypad &= not (heard.words and (started or told or state.task is None))  # they can be understood after all
    reply = tasks.advance(scene)
    if len(reply.phrases) == 1 and reply.asked == state.asked and state.task and not started and heard.words:
        reply.phrases.insert(0, phrase("all_right"))  # they answered another question than the one that is open
    return recovery.unless_going_in_circles(scene, reply)


def _only_wanted_to_ask(scene: Scene, heard: Meaning) -> bool:
    """ "No, I just want to know if it's done", after a question was taken for a request."""
    state, question = scene.state, heard.one(Question)
    is_just_begun = isinstance(state.task, BookTask) and state.asked in (Asked.SERVICE, Asked.DATE_TIME)
    asks_about_the_booking = question is None or question.topic not in ("other", "services")
    gives_nothing = not (heard.task or heard.details.services or heard.details.when.is_named)
    declines = heard.answer == "no" or "only_asks" in heard.remarks
    return is_just_begun and declines and gives_nothing and not asks_about_the_booking


def take_bare_answer(scene: Scene, heard: Meaning) -> Reply | None:
    """A yes or a no, with nothing else in it."""
    state, task, answer = scene.state, scene.state.task, heard.answer
    if state.asked == Asked.WAY_OUT and isinstance(task, BookTask | MoveTask) and answer in ("yes", "no"):
        if answer == "yes":
            return transfer.get_a_person(scene, about="Could not find a time that suits.")
        task.search.rounds = 0
        return tasks.advance(scene)
    if state.asked == Asked.CONFIRM and (answer == "no" or "retraction" in heard.moves):
        if not isinstance(task, FindTask):
            return recovery.ask_about_change(scene)
        scene.drop_task()
        scene.say("kept")
        return tasks.advance(scene) if state.paused else ask_what_next(scene)
    if state.asked == Asked.CONFIRM and answer == "maybe":
        return _ask_whether_that_was_a_yes(scene, heard) or recovery.not_understood(scene, "need_a_clear_answer")
    if state.asked in (Asked.WHAT_TO_CHANGE, Asked.CONFIRM) and answer in ("yes", "no"):
        return tasks.advance(scene)
    if state.asked in (Asked.OFFER_ALTERNATIVE, Asked.WHICH_BOOKING) and answer == "yes" and state.last_reply:
        if state.asked == Asked.OFFER_ALTERNATIVE and len(state.last_reply.phrases) == 1:
            tasks.absorb(scene, Meaning((Details(choice=0),)))  # a second yes: any of them will do
            return tasks.advance(scene)
        if len(state.last_reply.phrases) == 1:
            return None
        menu, is_a_time = state.menu, state.asked == Asked.OFFER_ALTERNATIVE
        reply = scene.ask(state.asked, "ask_which_time" if is_a_time else "ask_which_booking")
        state.menu = menu
        return reply
    if answer == "yes" and _follows_an_acknowledgement(scene):
        return tasks.advance(scene)
    if task is None and answer == "no" and not heard.one(Details):
        is_only_a_grumble = heard.words and "declines" not in heard.remarks and len(heard.words.split()) > 3
        return None if is_only_a_grumble else steering.say_goodbye(scene)
    if isinstance(task, MoveTask) and answer == "no" and scene.last_said("ask_new_date_time"):
        scene.drop_task()
        scene.say("kept")
        return ask_what_next(scene)
    if task is None and answer == "yes" and not heard.moves:
        return ask_what_next(scene, Asked.OPEN)
    return tasks.advance(scene) if task is not None and heard.task == consent.REQUEST_FOR.get(task.kind, "") else None


def _follows_an_acknowledgement(scene: Scene) -> bool:
    """A yes to "That's for a haircut. What day?" agrees with its first half, and is no failure to understand."""
    return scene.last_said("understood", "understood_with", "offer_only", "on_day", "have_booking")


def _ask_whether_that_was_a_yes(scene: Scene, heard: Meaning) -> Reply | None:
    """Once, and only of someone who has heard the facts, since the question does not repeat them."""
    last, answer = scene.state.last_reply, heard.one(Answer)
    if not (answer and answer.leans_to_yes and last and last.facts and scene.state.proposal_id):
        return None
    return (
        scene.ask_yes_no(Asked.CONFIRM, "was_that_a_yes") if consent.facts_were_heard(last, scene.parts_heard) else None
    )


def _with_the_offer_just_heard(scene: Scene, heard: Meaning) -> Meaning:
    """ "That one", in the middle of a list, is the last one heard."""
    last, said = scene.state.last_reply, heard.details
    points = heard.answer == "yes" or "that_one" in said.cues
    if not (last and last.asked == Asked.OFFER_ALTERNATIVE and scene.parts_heard is not None and points):
        return heard
    listed = [index for index, each in enumerate(last.phrases) if each.key.startswith("offer_")]
    played = [index for index in listed if index < scene.parts_heard]
    is_mid_list = 0 < len(played) < len(listed) and said.choice is None and said.when == When()
    return heard.giving(choice=len(played) - 1) if is_mid_list else heard


def _acknowledge_caller(scene: Scene, said: Details) -> None:
    if "not_me" in said.cues:
        scene.say("sorry_wrong_person")
    if said.name and scene.state.caller.name:
        scene.phrases[:] = [each for each in scene.phrases if each.key != "hello_by_name"]
        scene.say("thanks_by_name", name=scene.state.caller.name.split()[0])
