"""Taking a message. It runs until the caller has finished, and reaches staff with a name and a number."""

from receptionist.agent import contact, house_calls
from receptionist.agent.main_menu import ask_what_next
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import MessageTask
from receptionist.language.meaning import ASKING_A_NAME, Asked, Chat, Details, Meaning, Message, Question
from receptionist.tools import inbox

_MOST_PARTS = 8
_FALSE_STARTS = 2
_WORDS_THAT_ONLY_ASK = 11  # "hi, could I leave a message for Maria to call me"


def absorb(scene: Scene, task: MessageTask, heard: Meaning) -> bool:
    told = contact.absorb(scene, heard) or (scene.state.asked == Asked.ADDRESS and heard.answer == "no")
    is_an_afterthought = task.item_id and scene.state.asked in ASKING_A_NAME and heard.one(Chat)
    says_what_about = (
        heard.task == "message"
        and len(heard.words.split()) > _WORDS_THAT_ONLY_ASK
        and ("call_me" in heard.remarks or "for_staff" in heard.remarks or heard.details.staff)
    )
    if (heard.one(Message) or is_an_afterthought or says_what_about) and "announces" not in heard.remarks:
        add_words(scene, task, heard)
        return True
    if task.about and "call_me" in heard.remarks and not task.taken:  # we know what it is about
        add_words(scene, task, heard)
        task.listening, task.wants_a_call = False, True
        return True
    return told or (scene.state.asked in ASKING_A_NAME and not heard.one(Question))  # a name is asked for only once


def listen_on(scene: Scene, task: MessageTask, heard: Meaning) -> Reply | None:
    """A turn at "What is the message?" or "Anything to add?". None when it was a remark to us instead."""
    is_over = "goodbye" in heard.moves or (
        (task.taken or not heard.one(Message)) and (heard.answer == "no" or "thank_you" in heard.moves)
    )
    if heard.one(Message) or (task.taken and heard.one(Details) and heard.words):
        add_words(scene, task, heard)
        task.listening = task.parts < _MOST_PARTS and not (is_over or task.lead or _signs_off(scene, task, heard))
    elif task.taken and (is_over or (heard.one(Details) and contact.absorb(scene, heard))):
        task.listening = False
    elif is_over or not heard.words or heard.moves - {"greeting", "backchannel"} or task.parts >= _MOST_PARTS:
        return None
    elif not task.taken and task.parts >= _FALSE_STARTS:
        add_words(scene, task, heard)  # staff may make more of it than we can
    else:
        task.parts += 1
        contact.absorb(scene, heard)
        task.so_far += f"{heard.words} " if heard.one(Details) else ""
        return scene.ask(Asked.MESSAGE, "go_ahead", patient=True)
    return advance(scene, task)


def _signs_off(scene: Scene, task: MessageTask, heard: Meaning) -> bool:
    """ "Just ring me, it's Rich", once they have been asked whether there is more."""
    return task.parts > 1 and "call_me" in heard.remarks and scene.last_said("ask_more")


def add_words(scene: Scene, task: MessageTask, heard: Meaning) -> None:
    """Each part is stored before anything else is asked, so that a hang-up loses nothing."""
    contact.absorb(scene, heard)
    words, task.so_far = f"{task.so_far}{heard.words}", ""
    if not (task.item_id and inbox.add_to_item(scene.tools.work, task.item_id, words)):
        text = f"({task.about})\n{words}" if task.about else words
        item = scene.leave_note("lead" if task.lead else "message", text, urgent=scene.state.urgent)
        task.item_id, item.service = item.id, task.lead
    house_calls.remember(scene, heard.details)
    scene.reach("message")
    task.taken, task.listening, task.parts = True, True, task.parts + 1


def advance(scene: Scene, task: MessageTask) -> Reply:
    can_speak = not (scene.on_call and scene.state.keypad)
    if can_speak and (task.listening or not task.taken):
        if task.taken and scene.state.asked != Asked.MESSAGE and not task.lead:
            scene.say("written_down")
        return scene.ask(Asked.MESSAGE, "ask_more" if task.taken else "ask_message", patient=True)
    if can_speak and task.item_id and scene.state.caller.name is None and not task.asked_name:
        task.asked_name = True
        return scene.ask(Asked.NAME, "ask_who_from")
    if task.lead and (question := house_calls.ask_for_a_lead(scene, task)):
        return question
    if not contact.is_reachable(scene):
        return contact.ask_for_number(scene, "ask_callback")
    if question := contact.check_number(scene):
        return question
    if not task.taken:
        add_words(scene, task, Meaning(words="Could not be understood on the phone. Please ring them back."))
        scene.say("asked_to_ring_back" if scene.phone else "message_taken")
    else:
        if task.lead:
            house_calls.read_back(scene)
            if house_calls.is_outside(scene):
                scene.say("outside_area", postcode=scene.state.caller.postcode or "")
            scene.say("lead_taken")
        elif not (task.is_question or (task.wants_a_call and scene.phone)):
            scene.say("message_taken")
        if scene.phone:
            scene.say("asked_to_ring_on" if task.wants_a_call else "will_ring_back", phone=scene.phone)
        elif scene.state.caller.email:
            scene.say("will_write_back", email=scene.state.caller.email)
    scene.drop_task()
    return ask_what_next(scene)
