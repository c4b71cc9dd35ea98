"""A service's own questions: asked in order, read back, and stored on the booking."""

import re

from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask
from receptionist.business.parts import Question
from receptionist.language.meaning import Understanding

_LONGEST_ANSWER = 500
_NOT_GIVEN = "not given"
# Also keeps a word of consent out of the read-back.
_LEAD_IN = re.compile(r"^(?:(?:yes|yeah|yep|sure|ok|okay|so|well|oh|u+[mh]+|it'?s|it is)\b[,. ]*)+", re.IGNORECASE)
_DISPUTES = re.compile(r"\b(?:no|not|wrong|change|incorrect|fix|actually)\b", re.IGNORECASE)


def open_question(scene: Scene, task: BookTask) -> Question | None:
    services = filter(None, map(scene.business.service, task.all_services))
    return next((q for service in services for q in service.questions if q.label not in task.answers), None)


def ask(scene: Scene, task: BookTask) -> Reply | None:
    """Someone who cannot be understood still gets their booking; staff see what is missing."""
    while question := open_question(scene, task):
        if not question.yes_no and scene.on_call and scene.state.keypad:
            task.answers[question.label] = _NOT_GIVEN
            continue
        scene.say("owner_text", text=question.ask)
        return scene.ask_yes_no("intake", None) if question.yes_no else scene.ask("intake", None)
    return None


def take_answer(scene: Scene, task: BookTask, heard: Understanding, words: str) -> bool:
    question = open_question(scene, task)
    if question is None:
        return False
    if question.yes_no:
        answer = {"yes": "yes", "no": "no", "maybe": _NOT_GIVEN, None: ""}[heard.answer]
    else:
        answer = " ".join((_LEAD_IN.sub("", words.strip()) or words).split()).rstrip(".")[:_LONGEST_ANSWER]
    if answer:
        task.answers[question.label] = answer
    return bool(answer)


def forget_disputed(scene: Scene, task: BookTask, words: str) -> bool:
    """ "The address is wrong" has that question asked again."""
    asked = scene.state.asked
    if asked != "what_to_change" and not (asked == "confirm" and _DISPUTES.search(words)):
        return False
    said = set(re.findall(r"\w{4,}", words.lower())) - {"what", "your", "time", "name", "wrong"}
    disputed = [label for label in task.answers if said & set(label.lower().split())]
    for label in disputed:
        del task.answers[label]
    return bool(disputed)


def read_back(scene: Scene, task: BookTask) -> None:
    for label, answer in task.answers.items():
        if answer != _NOT_GIVEN:
            key = {"yes": "read_ticked", "no": "read_unticked"}.get(answer, "read_answer")
            scene.say(key, label=label, answer=answer)
