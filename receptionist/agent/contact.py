"""Who is calling, and how to reach them."""

from pydantic import TypeAdapter, ValidationError
from rapidfuzz import fuzz

from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.language.meaning import Asked, Meaning
from receptionist.tools.context import Email, PersonName
from receptionist.tools.inbox import Contact, add_contact

LONGEST_PHONE_NUMBER = 15
_NAME, _EMAIL = TypeAdapter(PersonName), TypeAdapter(Email)


def storable_name(name: str | None) -> str | None:
    return _valid(_NAME, name)


def with_doubts(scene: Scene, heard: Meaning, doubted: frozenset[str]) -> Meaning:
    """Marks a name that the recogniser was unsure of. What answers "could you spell it?" counts as spelled."""
    said = heard.details
    if not (said.name and scene.on_call):
        return heard
    is_spelled = said.name_spelled or scene.state.asked == Asked.SPELL_NAME
    unsure = {word.casefold() for word in doubted}
    words = [word for word in said.name.split() if word.casefold() in unsure]
    if not is_spelled:
        scene.state.caller.doubted_words = words
    has_unsure_letter = said.name_spelled and any(letter in unsure for letter in said.name.casefold())
    return heard.giving(name_spelled=is_spelled, name_unsure=said.name_unsure or bool(words) or has_unsure_letter)


def ask_spelling_if_in_doubt(scene: Scene) -> Reply | None:
    """Once, and only for the part in doubt. If no spelling comes, the name stays marked for staff."""
    caller = scene.state.caller
    words, doubted, caller.doubted_words = (caller.name or "").split(), caller.doubted_words, []
    doubted = [word for word in words if word in doubted]
    if not doubted or scene.state.keypad:
        return None
    if len(words) == 1 or len(doubted) > 1 or doubted[0] not in (words[0], words[-1]):
        return scene.ask(Asked.SPELL_NAME, "ask_spelling")
    return scene.ask(Asked.SPELL_NAME, "ask_spelling_last" if doubted[0] == words[-1] else "ask_spelling_first")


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
    likeness = [_likeness(name, word) for word in words]
    if len(name) > 3 and _likeness(name, "".join(words)) > max(likeness) + 10:  # all of it, in one run of letters
        rest = "".join(words[1:])
        cut = max(range(2, len(name) - 1), key=lambda at: _likeness(name[:at], words[0]) + _likeness(name[at:], rest))
        return f"{name[:cut]} {name[cut:].capitalize()}"
    words[0 if likeness[0] > max(likeness[-1], 45) else -1] = name  # like neither, it is the surname
    return " ".join(words)


def _likeness(one: str, other: str) -> float:
    return fuzz.ratio(one.casefold(), other.casefold()) + 10 * (one[0].casefold() == other[0].casefold())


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
