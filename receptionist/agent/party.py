"""Whom a booking is for: the caller, someone else, or several people back to back."""

from dataclasses import replace

from receptionist.agent import contact, variants
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask
from receptionist.language.meaning import Asked, Guest, Meaning
from receptionist.tools.availability import MAX_VISIT_PARTS


def absorb(scene: Scene, task: BookTask, heard: Meaning) -> bool:
    said = heard.details
    asked = scene.state.asked
    variants.absorb_for_pets(task, said)
    if task.guests and "just_once" in said.cues and not said.party:
        task.guests = []  # "no, it's just me"
        return contact.absorb(scene, heard) or True
    if said.party:
        earlier = task.guests if len(task.guests) == len(said.party) else list(said.party)
        task.guests = [
            replace(
                new,
                name=contact.storable_name(new.name),
                services=new.services or old.services,
                variants=new.variants or old.variants,
            )
            for new, old in zip(said.party[:MAX_VISIT_PARTS], earlier, strict=False)
        ]
        if variants.has_pets(task) and not any(guest.variants for guest in task.guests):
            known = tuple(scene.state.caller.variants)
            task.guests = [replace(guest, variants=known) for guest in task.guests]
        task.for_name, task.for_other = None, False
        contact.absorb(scene, heard)
        return True
    if task.guests:
        unnamed = _first_unnamed(scene, task)
        name = contact.storable_name(said.for_name or said.name) if asked in (Asked.NAME, Asked.SPELL_NAME) else None
        if name and unnamed is not None and not task.guests[unnamed].is_caller:
            task.guests[unnamed] = replace(task.guests[unnamed], name=name)
            return True
        return contact.absorb(scene, heard)
    task.for_other |= bool(said.for_name or said.for_relation)
    names_the_other = (
        task.for_other
        and not said.for_name
        and asked in (Asked.NAME, Asked.SPELL_NAME, Asked.CONFIRM, Asked.WHAT_TO_CHANGE)
    )
    if name := contact.storable_name(said.for_name or (said.name if names_the_other else None)):
        task.for_name = contact.merged_name(task.for_name, name, said.name_spelled)
    return contact.absorb(scene, heard, name_is_callers=not names_the_other) or bool(name or said.for_relation)


def people(scene: Scene, task: BookTask) -> list[Guest]:
    """Who has each appointment of the visit, in order."""
    guests = task.guests or [Guest(task.for_name, not task.for_other, ())]
    named = [replace(guest, name=scene.state.caller.name) if guest.is_caller else guest for guest in guests]
    return [guest for guest in named for _ in guest.services or task.services][:MAX_VISIT_PARTS]


def ask_name(scene: Scene, task: BookTask) -> Reply | None:
    """A name that cannot be made out holds nobody up: staff are asked to check it."""
    state = scene.state
    if task.redo == "name" and task.guests:
        task.guests, task.redo = [replace(guest, name=None) for guest in task.guests], None
    unnamed = next((guest for guest in people(scene, task) if guest.name is None), None)
    if unnamed is None and task.redo != "name":
        return contact.ask_spelling_if_in_doubt(scene)
    if state.caller.name_skipped or (scene.on_call and state.keypad):
        task.redo, state.caller.name_unsure = None, True
        if state.asked in (Asked.NAME, Asked.SPELL_NAME):
            scene.say("name_later")
        return None
    if scene.retrying or (unnamed is None and scene.on_call):
        return scene.ask(Asked.SPELL_NAME, "ask_spelling")
    others = [guest for guest in task.guests if not guest.is_caller]
    if len(others) > 1 and unnamed and not unnamed.is_caller:
        return scene.ask(Asked.NAME, "ask_next_name" if others[0].name else "ask_their_names")
    is_callers = unnamed.is_caller if unnamed else not task.for_other
    return scene.ask(Asked.NAME, "ask_name" if is_callers else "ask_their_name")


def _first_unnamed(scene: Scene, task: BookTask) -> int | None:
    names = (scene.state.caller.name if guest.is_caller else guest.name for guest in task.guests)
    return next((index for index, name in enumerate(names) if name is None), None)
