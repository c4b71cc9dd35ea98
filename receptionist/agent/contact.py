"""Who is calling, and how to reach them."""

from pydantic import TypeAdapter, ValidationError

from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.language.meaning import Asked, Meaning
from receptionist.tools.context import Email, PersonName
from receptionist.tools.inbox import Contact, add_contact

LONGEST_PHONE_NUMBER = 15
_NAME, _EMAIL = TypeAdapter(PersonName), TypeAdapter(Email)


def storable_name(name: str | None) -> str | None:
    return _valid(_NAME, name)


def absorb(scene: Scene, heard: Meaning, name_is_callers: bool = True) -> bool:
    said = heard.details
    caller, asked = scene.state.caller, scene.state.asked
    before = caller.model_copy()
    if "not_me" in said.cues:
        caller.name, caller.misgreeted = None, True
    name = storable_name(said.name) if name_is_callers else None
    if name:
        caller.name, caller.name_unsure = merged_name(caller.name, name, said.name_spelled), said.name_unsure
    if {"new_customer", "returning_customer"} & said.cues:
        caller.says_returning = "returning_customer" in said.cues
    caller.offered_answers = caller.offered_answers | dict(said.intake)
    caller.email = _valid(_EMAIL, said.email) or caller.email
    if said.phone and said.phone != caller.phone:
        caller.phone, caller.phone_checked = said.phone, not scene.on_call or said.phone == scene.tools.actor.phone
    elif asked == Asked.CONFIRM_PHONE and heard.answer in ("yes", "no"):
        caller.phone_checked = heard.answer == "yes"
        caller.phone = caller.phone if caller.phone_checked else None
    elif asked == Asked.PHONE and heard.answer == "no" and not said.digits:
        caller.no_contact = True
    if caller != before and scene.state.notes_left:
        add_contact(scene.tools, Contact(name=caller.name, phone=caller.phone, email=caller.email))
    return caller != before or bool(name)


def merged_name(known: str | None, name: str, spelled: bool) -> str:
    """One word, spelled or repeated, stands for that word of the name that we have, not for all of it."""
    words = (known or "").split()
    if len(words) < 2 or " " in name:
        return name
    if name.casefold() in (word.casefold() for word in words):
        return " ".join(words)
    if not spelled:
        return name
    index = 0 if words[0][0].casefold() == name[0].casefold() != words[-1][0].casefold() else -1
    words[index] = name
    return " ".join(words)


def is_reachable(scene: Scene) -> bool:
    caller = scene.state.caller
    return bool(scene.phone or caller.no_contact or (caller.email and not scene.on_call))


def ask_for_number(scene: Scene, key: str) -> Reply:
    if scene.state.keypad:
        key = "ask_phone_keypad"
    elif scene.retrying or scene.state.asked == Asked.CONFIRM_PHONE:
        key = "ask_phone_again"
    return scene.ask(Asked.PHONE, key, keypad_digits=LONGEST_PHONE_NUMBER)


def check_number(scene: Scene) -> Reply | None:
    """Read a spoken number back, where no other read-back will."""
    caller = scene.state.caller
    if caller.phone is None or caller.phone_checked:
        return None
    scene.say("number_is", phone=caller.phone)
    return scene.ask_yes_no(Asked.CONFIRM_PHONE, "ask_number_right")


def _valid(kind: TypeAdapter[str], value: str | None) -> str | None:
    try:
        return kind.validate_python(value)
    except ValidationError:
        return None
