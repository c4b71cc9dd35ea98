"""A service's own questions: asked in order, read back, and stored on the booking."""

from receptionist.agent import variants
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask
from receptionist.language.meaning import Asked, Meaning

_NOT_GIVEN = "not given"


def ask(scene: Scene, task: BookTask) -> Reply | None:
    """Someone who cannot be understood, or cannot be asked in their language, still gets their booking."""
    offered, scene.state.caller.offered_answers = scene.state.caller.offered_answers, {}
    labels = {question.label for question in task.questions(scene.business)}
    task.answers |= {label: answer for label, answer in offered.items() if label in labels}
    _recall(scene, task)
    while question := task.open_question(scene.business):
        if not question.ask or (not question.yes_no and scene.on_call and scene.state.keypad):
            task.answers[question.label] = _NOT_GIVEN
            continue
        scene.say("owner_text", text=question.ask)
        return scene.ask_yes_no(Asked.INTAKE, None) if question.yes_no else scene.ask(Asked.INTAKE, None)
    return None


def take_answer(scene: Scene, task: BookTask, heard: Meaning) -> bool:
    question = task.open_question(scene.business)
    if question is None:
        return False
    if question.yes_no:
        answer = {"yes": "yes", "no": "no", "maybe": _NOT_GIVEN, None: ""}[heard.answer]
    else:
        answer = dict(heard.details.intake).get(question.label, "")
    if answer:
        task.answers[question.label] = answer
    return bool(answer)


def forget_disputed(task: BookTask, heard: Meaning) -> bool:
    """ "The address is wrong" has that question asked again."""
    forgotten = [task.answers.pop(label) for label in heard.details.disputed if label in task.answers]
    task.recalled |= bool(forgotten)
    return bool(forgotten)


def _recall(scene: Scene, task: BookTask) -> None:
    """Their pet or vehicle is put to them in the read-back, unless they have brought more than one."""
    lasting = [each.label for each in task.questions(scene.business) if each.lasts and each.label not in task.answers]
    visits = variants.earlier_visits(scene, task) if lasting and not task.recalled else []
    for label in lasting:
        given = {
            answer.casefold(): answer
            for each in visits
            if (answer := each.answers.get(label, _NOT_GIVEN)) != _NOT_GIVEN
        }
        if len(given) == 1:
            task.answers[label] = given.popitem()[1]
    if set(lasting) & set(task.answers):
        scene.say("same_as_last_time")


def read_back(scene: Scene, task: BookTask) -> None:
    headings = {each.label: each.heading(scene.business.language) for each in task.questions(scene.business)}
    for label, answer in task.answers.items():
        if answer != _NOT_GIVEN:
            key = {"yes": "read_ticked", "no": "read_unticked"}.get(answer, "read_answer")
            scene.say(key, label=headings.get(label, label), answer=answer)
