"""Reaching a person: a transfer when one is possible, and otherwise a message."""

from receptionist.agent import messages
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import MessageTask
from receptionist.language.meaning import Asked, Meaning, Message

MAX_TRANSFERS = 2


def get_a_person(scene: Scene, about: str = "", staff: str | None = None, told: str = "") -> Reply:
    """`told` is the reason that they gave, which goes before any message."""
    member = scene.business.member(staff) if staff else None
    task = MessageTask(about=about or (f"For {member.name}." if member else ""), so_far=told and f"{told}\n")
    if transfer := start(scene, task, _number_in_hours(scene, staff)):
        return transfer
    is_open = scene.business.rules.is_open(scene.tools.work.now)
    scene.say("can_take_a_message" if about else "nobody_available" if is_open else "closed_now")
    return messages.advance(scene, task)


def put_a_returned_call_through(scene: Scene, heard: Meaning) -> Reply:
    """Only staff know why they rang, so there is no message to ask for."""
    task = MessageTask(wants_a_call=True)
    if transfer := start(scene, task, _number_in_hours(scene)):
        return transfer
    messages.add_words(scene, task, heard)
    scene.say("written_down")
    task.listening = False
    return messages.advance(scene, task)


def hand_on_complaint(scene: Scene, heard: Meaning) -> Reply | None:
    """It is written down first, so that it reaches staff whole whether or not anyone picks up."""
    if Message(is_complaint=True) not in heard.acts:
        return None
    current = scene.state.task
    task = current if isinstance(current, MessageTask) else MessageTask(about="A complaint.")
    messages.add_words(scene, task, heard)
    scene.say("sorry_to_hear")
    if heard.task in ("cancel", "reschedule"):
        scene.say("message_taken")
        return None
    if transfer := start(scene, task, _number_in_hours(scene)):
        return transfer
    return messages.advance(scene, task)


def start(scene: Scene, task: MessageTask, number: str | None, saying: str = "transferring") -> Reply | None:
    """The transfer, if one can be made. The task takes a message when nobody answers."""
    state = scene.state
    scene.drop_task()
    state.task, state.failures = task, 0
    if number is None or not scene.on_call or scene.tools.actor.rehearsal or state.transfers >= MAX_TRANSFERS:
        return None
    state.transfers += 1
    scene.say(saying)
    return Reply(phrases=scene.phrases, asked=Asked.TRANSFER, follow="transfer", transfer_to=number)


def try_the_next(scene: Scene) -> Reply | None:
    task = scene.state.task
    if not (isinstance(task, MessageTask) and task.still_to_ring):
        return None
    scene.say("trying_the_next")
    return Reply(phrases=scene.phrases, asked=Asked.TRANSFER, follow="transfer", transfer_to=task.still_to_ring.pop(0))


def _number_in_hours(scene: Scene, staff: str | None = None) -> str | None:
    business, rules = scene.business, scene.business.rules
    member = business.member(staff) if staff else None
    own = member.phone if member and rules.working_shifts(rules.staff[member.id], scene.today) else None
    return (own or business.transfer_to) if rules.is_open(scene.tools.work.now) else None
