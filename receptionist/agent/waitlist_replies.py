"""What a caller says about the waitlist: asking for it, asking to come off it, and a yes or a no."""

from receptionist.agent import consent, questions, steering, tasks, transfer, waitlist
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, LeaveWaitlistTask, MoveTask
from receptionist.language.meaning import Answer, Asked, Meaning, Waitlist
from receptionist.tools.access import trusts_caller_id
from receptionist.tools.context import Refused
from receptionist.tools.proposals import accept
from receptionist.tools.waitlist import waiting, wish_of


def handle(scene: Scene, heard: Meaning) -> Reply | None:
    state, wish = scene.state, act.wish if (act := heard.one(Waitlist)) else None
    if "human" in heard.moves:
        return None
    is_leaving = isinstance(state.task, LeaveWaitlistTask)
    if state.asked in (Asked.WAITLIST, Asked.CONFIRM_WAITLIST) and state.task and not _has_details(heard):
        is_in_keeping = wish in (None, "leave" if is_leaving else "join") and heard.task in (None, "book")
        if is_in_keeping and heard.answer == "yes":
            return _on_yes(scene, heard)
        is_no = wish is None and heard.answer == "no" and heard.task is None and "goodbye" not in heard.moves
        if is_no or wish == "refuse" or (is_leaving and wish == "join"):
            return _on_no(scene)
    if state.asked == Asked.WAITLIST and isinstance(state.task, BookTask) and not wish and _has_details(heard):
        if heard.answer == "yes" or "agrees_in_part" in heard.details.cues:
            waitlist.start(state.task)
        else:
            state.task.waitlist = "declined"
    match wish:
        case "join":
            return _on_asking_to_join(scene, heard)
        case "leave":
            scene.drop_task()
            state.task = LeaveWaitlistTask()
            return tasks.advance(scene)
        case "check":
            return _on_asking_whether(scene)
        case "refuse" if isinstance(state.task, BookTask):
            state.task.waitlist = "declined"
    return None


def _has_details(heard: Meaning) -> bool:
    said = heard.details
    people_named = said.staff or said.not_staff or said.name or said.for_name or said.for_relation
    others = said.services or said.phone or said.change or said.party or said.repeat or said.seats
    cues = said.cues & {"any_time", "any_day", "any_staff", "other_day", "not_me"}
    return bool(said.when.is_named or people_named or others or cues or heard.moves & {"retraction", "hold_on"})


def _on_asking_to_join(scene: Scene, heard: Meaning) -> Reply:
    state = scene.state
    if isinstance(state.task, MoveTask):
        return transfer.get_a_person(scene, about="Wants to be wait-listed for another time.")
    if not isinstance(state.task, BookTask):
        scene.drop_task()
        state.task = BookTask(services=list(state.mentioned))
    waitlist.start(state.task, keep_search=state.task.waitlist == "wanted")
    tasks.absorb(scene, heard.without(Answer).giving(choice=None))
    return tasks.advance(scene)


def _on_asking_whether(scene: Scene) -> Reply:
    if not trusts_caller_id(scene.tools):
        return transfer.get_a_person(scene, about="Asks whether they are on the waitlist.")
    wishes = [waitlist.describe(scene, wish_of(entry)) for entry in waiting(scene.tools)]
    scene.say("waiting_for" if wishes else "not_on_waitlist", wishes=wishes)
    return tasks.advance(scene)


def _on_yes(scene: Scene, heard: Meaning) -> Reply:
    state, task = scene.state, scene.state.task
    if state.asked == Asked.WAITLIST and isinstance(task, BookTask):
        waitlist.start(task)
        return tasks.advance(scene)
    if state.proposal_id is None or not consent.facts_were_heard(state.last_reply, scene.parts_heard):
        scene.say("hear_it_all")
        return tasks.advance(scene)
    result = accept(scene.tools, state.proposal_id)
    if isinstance(result, Refused) and result.reason in ("out_of_date", "not_found"):
        scene.say("changed_meanwhile")
        return tasks.advance(scene)
    if isinstance(result, Refused):
        scene.say("not_allowed")
        return transfer.get_a_person(scene, about=f"Could not be put on the waitlist. {result.message}")
    scene.drop_task()
    scene.say("on_waitlist" if isinstance(task, BookTask) else "off_waitlist")
    scene.reach("answered")
    scene.wrote = True
    state.task = task.then if isinstance(task, BookTask) else None
    questions.answer_all(scene, heard)
    if "goodbye" in heard.moves and state.task is None:
        return steering.say_goodbye(scene)
    return tasks.advance(scene)


def _on_no(scene: Scene) -> Reply:
    state, task = scene.state, scene.state.task
    if not isinstance(task, BookTask):
        scene.drop_task()
        scene.say("kept")
    elif state.asked == Asked.CONFIRM_WAITLIST:
        scene.say("not_wait_listed")
        task.waitlist, task.search.wants_other = "declined", True
        task.search.days = task.search.times = task.search.browse = None
    else:
        task.waitlist = "declined"
    return tasks.advance(scene)
