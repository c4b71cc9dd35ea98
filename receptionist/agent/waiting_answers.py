"""What a caller says about the waitlist: asking for it, asking to come off it, and a yes or a no."""

from dataclasses import replace

from receptionist.agent import answers, asides, consent, people, tasks, waiting
from receptionist.agent.hearing import Heard, context_for
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, LeaveWaitlistTask, MoveTask
from receptionist.language import Understanding, When, understand
from receptionist.language.en.waitlist_requests import read_waitlist_request
from receptionist.tools import waitlist
from receptionist.tools.access import trusts_caller_id
from receptionist.tools.context import Refused
from receptionist.tools.proposals import accept

_HARMLESS_INTENTS = (None, "book", "question", "thank_you", "goodbye", "greeting")


def handle(scene: Scene, heard: Heard, words: str, parts_heard: int | None) -> Reply | None:
    state, meaning = scene.state, heard.meaning
    if meaning.intent in ("emergency", "human"):
        return None
    request, rest = read_waitlist_request(words)
    if request:
        meaning = understand(rest, context_for(scene.business, state, scene.tools.work.now))
    is_leaving = isinstance(state.task, LeaveWaitlistTask)
    if state.asked in ("waitlist", "confirm_waitlist") and state.task and not _has_details(meaning):
        is_in_keeping = request in (None, "leave" if is_leaving else "join")
        if is_in_keeping and meaning.answer == "yes" and meaning.intent in _HARMLESS_INTENTS:
            return _on_yes(scene, Heard(meaning, heard.faq), words, parts_heard)
        is_no = request is None and meaning.answer == "no" and meaning.intent in (None, "thank_you")
        if is_no or request == "refuse" or (is_leaving and request == "join"):
            return _on_no(scene)
    if state.asked == "waitlist" and isinstance(state.task, BookTask) and not request and _has_details(meaning):
        if meaning.answer == "yes" or words.lower().startswith("yes"):
            waiting.start(state.task)
        else:
            state.task.waitlist = "declined"
    match request:
        case "join":
            return _on_asking_to_join(scene, meaning, rest)
        case "leave":
            scene.drop_task()
            state.task = LeaveWaitlistTask()
            return tasks.advance(scene)
        case "check":
            return _on_asking_whether(scene)
        case "refuse" if isinstance(state.task, BookTask):
            state.task.waitlist = "declined"
    return None


def _has_details(meaning: Understanding) -> bool:
    people_named = meaning.staff or meaning.not_staff or meaning.name or meaning.for_name or meaning.for_relation
    others = meaning.services or meaning.phone or meaning.change or meaning.party or meaning.repeat
    cues = meaning.cues & {"retraction", "hold_on", "any_time", "any_day", "any_staff", "other_day", "not_me"}
    return bool(meaning.when != When() or people_named or others or cues)


def _on_asking_to_join(scene: Scene, meaning: Understanding, words: str) -> Reply:
    state = scene.state
    if isinstance(state.task, MoveTask):
        return people.get_a_person(scene, about="Wants to be wait-listed for another time.")
    if not isinstance(state.task, BookTask):
        scene.drop_task()
        state.task = BookTask(services=list(state.mentioned))
    waiting.start(state.task, keep_search=state.task.waitlist == "wanted")
    tasks.absorb(scene, replace(meaning, answer=None, choice=None), words)
    return tasks.advance(scene)


def _on_asking_whether(scene: Scene) -> Reply:
    if not trusts_caller_id(scene.tools):
        return people.get_a_person(scene, about="Asks whether they are on the waitlist.")
    wishes = [waiting.describe(scene, waitlist.wish_of(entry)) for entry in waitlist.waiting(scene.tools)]
    scene.say("waiting_for" if wishes else "not_on_waitlist", wishes=wishes)
    return tasks.advance(scene)


def _on_yes(scene: Scene, heard: Heard, words: str, parts_heard: int | None) -> Reply:
    state, task = scene.state, scene.state.task
    if state.asked == "waitlist" and isinstance(task, BookTask):
        waiting.start(task)
        return tasks.advance(scene)
    if state.proposal_id is None or not consent.facts_were_heard(state.last_reply, parts_heard):
        scene.say("hear_it_all")
        return tasks.advance(scene)
    result = accept(scene.tools, state.proposal_id)
    if isinstance(result, Refused) and result.reason in ("out_of_date", "not_found"):
        scene.say("changed_meanwhile")
        return tasks.advance(scene)
    if isinstance(result, Refused):
        scene.say("not_allowed")
        return people.get_a_person(scene, about=f"Could not be put on the waitlist. {result.message}")
    scene.drop_task()
    scene.say("on_waitlist" if isinstance(task, BookTask) else "off_waitlist")
    scene.reach("answered")
    scene.wrote = True
    state.task = task.then if isinstance(task, BookTask) else None
    if heard.meaning.topic:
        answers.answer(scene, heard.meaning, words, heard.faq)
    if heard.meaning.intent == "goodbye" and state.task is None:
        return asides.say_goodbye(scene)
    return tasks.advance(scene)


def _on_no(scene: Scene) -> Reply:
    state, task = scene.state, scene.state.task
    if not isinstance(task, BookTask):
        scene.drop_task()
        scene.say("kept")
    elif state.asked == "confirm_waitlist":
        scene.say("not_wait_listed")
        task.waitlist, task.search.wants_other = "declined", True
        task.search.days = task.search.times = task.search.browse = None
    else:
        task.waitlist = "declined"
    return tasks.advance(scene)
