"""Danger outranks everything: the emergency number for a life, on-call staff for the urgent, a question in doubt."""

from dataclasses import replace

from receptionist.agent import contact, messages, tasks, transfer
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import MessageTask, Worry
from receptionist.language.meaning import Asked, Danger, Details, Meaning, Question
from receptionist.tools import inbox

_EMERGENCY_NUMBERS = {"US": "911", "CA": "911", "MX": "911", "PH": "911", "GB": "999", "AU": "000", "NZ": "111"}


def raise_alarm(scene: Scene, heard: Meaning) -> Reply | None:
    state, danger = scene.state, heard.one(Danger)
    if state.asked == Asked.DANGER and state.worry:
        return _take_their_answer(scene, state.worry, heard)
    wants_more = heard.task or heard.one(Details) or heard.one(Question) or "human" in heard.moves
    if danger and (danger.level == "life" or (danger.level == "urgent" and not state.urgent)):
        return _alarm(scene, danger, heard)
    if danger and state.urgent and not heard.task and state.task is None:
        scene.leave_note("urgent", heard.words, urgent=True)
        scene.say("urgent_noted")
        say_emergency_number(scene, "if_in_danger")
        return scene.ask(Asked.ANYTHING_ELSE, "ask_anything_else")
    is_unanswered = any(each.topic == "other" and each.faq is None for each in heard.all(Question))
    if (
        is_unanswered
        and state.advice in range(len(scene.business.urgent))
        and scene.last_said("emergency", "if_in_danger")
    ):
        scene.say("owner_text", text=scene.business.urgent[state.advice or 0].advice)  # "but what do I do with it?"
        scene.leave_note("urgent", heard.words, urgent=True)
        scene.say("urgent_noted")
        return tasks.advance(scene)
    was_told_to_ring = scene.last_said("emergency", "ring_on_call")
    if was_told_to_ring and state.task is None and not wants_more and heard.words and "repeat" not in heard.moves:
        return scene.end("goodbye_emergency") if heard.answer != "no" else tasks.advance(scene)
    return None


def ask_first_if_possible(scene: Scene, heard: Meaning, reply: Reply, opening: int) -> Reply:
    """The turn has been taken as usual. Its reply, but for the `opening` phrases, waits for one short question."""
    state, danger = scene.state, heard.one(Danger)
    if danger is None or state.urgent or state.worry or reply.follow != "listen":
        return reply
    postponed = reply.model_copy(update={"phrases": reply.phrases[opening:], "facts": max(reply.facts - opening, 0)})
    is_of_no_use = scene.wrote or any(
        each.key in ("not_understood", "i_see", "ask_book_or_pass_on") for each in reply.phrases
    )
    state.worry = Worry(words=heard.words, danger=danger, reply=None if is_of_no_use else postponed, menu=state.menu)
    # News of a change cannot wait, in case the call ends here.
    news = [each for each in reply.phrases if not each.key.startswith(("ask_", "press"))]
    scene.phrases[:] = news if scene.wrote else reply.phrases[:opening]
    return _ask(scene, danger)


def raise_if_unanswered(scene: Scene) -> Reply | None:
    """Someone who may be in danger and falls silent is taken to be."""
    worry = scene.state.worry
    return (
        _alarm(scene, worry.danger, Meaning(words=worry.words)) if scene.state.asked == Asked.DANGER and worry else None
    )


def note_last_words(scene: Scene, heard: Meaning) -> None:
    state, danger = scene.state, heard.one(Danger)
    is_unanswered = state.asked == Asked.DANGER and state.worry and heard.answer != "no"
    if danger or is_unanswered:
        words = f"{state.worry.words} {heard.words}".strip() if is_unanswered and state.worry else heard.words
        kind: inbox.Kind = "emergency" if danger and danger.level == "life" else "urgent"
        scene.leave_note(kind, f"{words}\n(Hung up before this could be looked into.)", urgent=True)
        scene.reach("message")


def _ask(scene: Scene, danger: Danger) -> Reply:
    return scene.ask_yes_no(Asked.DANGER, "ask_unsafe_to_drive" if danger.on_the_road else "ask_danger")


def _take_their_answer(scene: Scene, worry: Worry, heard: Meaning) -> Reply | None:
    more = heard.one(Danger)
    is_worse = more is not None and more.level != "possible"
    goes_back_to_business = heard.task in ("cancel", "reschedule")  # "yes, cancel it" answers something else
    if is_worse or (heard.answer in ("yes", "maybe") and not goes_back_to_business):
        danger = (
            replace(more, advice=worry.danger.advice if more.advice is None else more.advice)
            if more and is_worse
            else worry.danger
        )
        return _alarm(scene, danger, replace(heard, words=f"{worry.words}\n{heard.words}".strip()))
    if heard.answer is None and (heard.says_nothing or "repeat" in heard.moves) and not worry.asked_twice:
        worry.asked_twice = True
        return _ask(scene, worry.danger)
    if heard.answer is None:
        scene.leave_note("urgent", f"{worry.words}\n(Did not say whether this can wait.)", urgent=True)
    if (
        heard.task not in (None, "book")
        or heard.one(Details)
        or heard.one(Question)
        or heard.moves & {"human", "goodbye"}
    ):
        return None
    if worry.reply is None:
        return tasks.advance(scene)
    scene.state.menu = worry.menu
    return worry.reply


def _alarm(scene: Scene, danger: Danger, heard: Meaning) -> Reply:
    business, state, is_life = scene.business, scene.state, danger.level == "life"
    entry = dict(enumerate(business.urgent)).get(-1 if danger.advice is None else danger.advice)
    contact.absorb(scene, heard)
    state.urgent = True
    if is_life:
        scene.phrases.clear()
        say_emergency_number(scene, "emergency")
    elif danger.on_the_road and not (entry and entry.advice):
        scene.say("do_not_drive")
    if entry and entry.advice:  # empty if untranslated
        scene.say("owner_text", text=entry.advice)
        state.advice = danger.advice
    if not is_life:
        say_emergency_number(scene, "if_in_danger")
    scene.leave_note("emergency" if is_life else "urgent", heard.words, urgent=True)
    scene.reach("message")
    in_hours = business.transfer_to if not is_life and business.rules.is_open(scene.tools.work.now) else None
    numbers = list(dict.fromkeys(filter(None, (entry.transfer_to if entry else None, *business.on_call_numbers))))
    number = numbers[0] if numbers else in_hours
    task = MessageTask(about="Urgent.", still_to_ring=numbers[1:])
    if reply := transfer.start(scene, task, number, "or_stay_on_the_line" if is_life else "transferring"):
        return reply
    if number and not scene.on_call:
        scene.say("ring_on_call", phone=number)
    if is_life:
        scene.drop_task()
        return scene.ask(Asked.OPEN, None, patient=True)
    scene.say("urgent_noted")
    state.task = MessageTask(taken=True, is_question=True)
    return messages.advance(scene, state.task)


def say_emergency_number(scene: Scene, key: str) -> None:
    business = scene.business
    scene.say(key, number=business.emergency_number or _EMERGENCY_NUMBERS.get(business.country, "112"))
