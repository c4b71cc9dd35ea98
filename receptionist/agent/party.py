"""Whom a booking is for: the caller, someone else, or several people back to back."""

from collections.abc import Mapping
from dataclasses import replace

from receptionist.agent import classes, contact, variants
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask
from receptionist.language.audiences import versions
from receptionist.language.meaning import ASKING_A_NAME, Asked, Guest, Meaning, Question
from receptionist.tools.availability import MAX_VISIT_PARTS
from receptionist.tools.vocabulary import language_context


def absorb(scene: Scene, task: BookTask, heard: Meaning) -> bool:
    said = heard.details
    asked = scene.state.asked
    variants.absorb_for_pets(task, said)
    _absorb_age(task, heard)
    if asked == Asked.NAME and "whose_name" in heard.remarks and not task.for_other:
        return False  # a pet's name is not the one to book under
    return _absorb_people(scene, task, heard) or (bool(heard.for_whom) and asked != Asked.CONFIRM)


def _absorb_people(scene: Scene, task: BookTask, heard: Meaning) -> bool:
    said, asked = heard.details, scene.state.asked
    if task.guests and "just_once" in said.cues and not said.party:
        task.services = task.services or list(task.guests[0].services)
        scene.state.caller.name = scene.state.caller.name or task.guests[0].name
        task.guests = []  # "no, it's just me"
        return contact.absorb(scene, heard) or True
    is_a_couple = asked == Asked.NAME and not (
        task.guests or task.for_other or classes.is_a_class(scene, task.services)
    )
    if said.party and is_a_couple and len(said.party) == 2 and all(" " in (each.name or "") for each in said.party):
        return contact.absorb(scene, heard.giving(name=said.party[0].name))  # "Dana and Chris Webb" have one chimney
    if said.party:
        earlier = task.guests if len(task.guests) == len(said.party) else list(said.party)
        if asked == Asked.NAME and said.party[0].is_caller:  # "I'm Rachel, and she's Maya"
            earlier = sorted(earlier, key=lambda guest: not guest.is_caller)
            scene.state.caller.name = contact.storable_name(said.party[0].name) or scene.state.caller.name
        task.guests = [
            replace(
                new,
                name=contact.storable_name(new.name),
                services=new.services or old.services,
                variants=new.variants or old.variants,
                is_young=new.is_young or old.is_young,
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
        name = contact.storable_name(said.for_name or said.name) if asked in ASKING_A_NAME else None
        if name and unnamed is not None and not task.guests[unnamed].is_caller:
            task.guests[unnamed] = replace(task.guests[unnamed], name=name)
            return True
        return contact.absorb(scene, heard)
    is_their_own = "for_me" in heard.remarks or (
        asked == Asked.NAME and "own_name" in heard.remarks and not task.for_a_child and "not_me" not in said.cues
    )
    if task.for_other and is_their_own and not (said.for_name or said.for_relation) and not task.for_name:
        task.for_other = False  # the relative was only part of their story
        return contact.absorb(scene, heard) or True
    task.for_other |= bool(said.for_name or said.for_relation)
    names_the_other = (
        task.for_other
        and not said.for_name
        and asked in (Asked.NAME, Asked.SPELL_NAME, Asked.CONFIRM, Asked.WHAT_TO_CHANGE)
    )
    if name := contact.storable_name(said.for_name or (said.name if names_the_other else None)):
        task.for_name = contact.merged_name(task.for_name, name, said.name_spelled)
    return contact.absorb(scene, heard, name_is_callers=not names_the_other) or bool(name or said.for_relation)


def _absorb_age(task: BookTask, heard: Meaning) -> None:
    if heard.one(Question) and task.services and not heard.details.services:
        return
    if heard.for_whom and (len(heard.for_whom) > 1 or "child" in heard.for_whom or not task.guests):
        task.for_a_child = heard.for_whom == ("child",) or (task.for_a_child and "child" in heard.for_whom)
        task.may_be_a_child = "child" in heard.for_whom and not task.for_a_child and not task.suggested


def fit_services_to_age(scene: Scene, task: BookTask) -> None:
    """Where a service has a child's version, a child gets it. For a child of unknown age, the caller is asked."""
    context = language_context(scene.business, scene.tools.work.now)
    found = {each.id: versions(each.id, ("child",), context) for each in context.services}
    childs = {key: its[0] for key, its in found.items() if len(its) == 1 and its[0] not in task.refused}
    if any(guest.is_young for guest in task.guests) and not task.services:
        task.services = [key for key in task.suggested if childs.get(key) == key][:1]
    theirs = list(dict.fromkeys(childs.get(key, key) for key in task.services))
    if any(childs.get(key) == key for key in task.services) and (task.guests or theirs == task.services):
        task.for_a_child = True  # so that a later "the checkup" is still this one
        task.for_other = not task.guests
    if task.guests and (task.for_a_child or task.may_be_a_child):
        _share_out(task, childs)
    elif task.for_a_child:
        task.services = theirs
    elif task.may_be_a_child and len(theirs) == 1 and theirs != task.services:
        task.services, task.suggested = [], [*theirs, *task.services]
    task.may_be_a_child &= not (task.services or task.suggested)


def _share_out(task: BookTask, childs: Mapping[str, str]) -> None:
    """The children get the child's version, and a caller who comes with them does not."""
    if not any(guest.is_young for guest in task.guests):
        return
    for index, guest in enumerate(task.guests):
        have = list(guest.services or task.services)
        if guest.is_young:
            have = list(dict.fromkeys(childs.get(key, key) for key in have))
        elif guest.is_caller and have:
            grown_up = [key for key, its in childs.items() if its in have and its != key]
            have = [key for key in have if childs.get(key) != key] or (grown_up if len(grown_up) == 1 else [])
            task.suggested = [] if have else grown_up
        task.guests[index] = replace(guest, services=tuple(have))
    if any(guest.services for guest in task.guests) and not all(guest.services for guest in task.guests):
        task.services, task.for_a_child = [], False  # the caller's own is asked for next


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
