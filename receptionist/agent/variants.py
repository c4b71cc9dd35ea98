"""Sizes, kinds and add-ons. A size is asked for only when neither the caller nor their last visit gives it."""

from collections.abc import Sequence
from dataclasses import replace

from calendar_core.tables import Booking
from receptionist.agent.reply import Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Option
from receptionist.business import Business
from receptionist.business.parts import Service
from receptionist.business.variants import Key, base_of
from receptionist.language.meaning import Asked, Details, Guest
from receptionist.tools.access import trusts_caller_id
from receptionist.tools.bookings import ListBookings, list_bookings

_VISITS_RECALLED = 20
_KEYS_TO_PRESS = 8


def remember(scene: Scene, said: Details) -> bool:
    """It may be said before the service is, or in a question about the price."""
    caller = scene.state.caller
    named = {base_of(key) for key in said.variants}
    caller.variants = [*(key for key in caller.variants if base_of(key) not in named), *said.variants]
    return bool(said.variants)


def merged(business: Business, have: Sequence[str], said: Details) -> list[str]:
    """The services after this turn. An add-on joins what it goes with, and naming a service again loses nothing."""
    keys = [Key.of(key) for key in have if key not in said.dropped]
    keys = [key._replace(add_ons=tuple(each for each in key.add_ons if each not in said.dropped)) for key in keys]
    fits = {add_on for key in keys if (service := business.service(key.service)) for add_on in service.add_ons}
    if "only" in said.cues:
        return list(said.services)
    if "also" in said.cues or (set(said.services) <= fits):
        return [*(str(key) for key in keys if str(key) not in said.services), *said.services]
    return [next((str(key) for key in keys if key.service == each), each) for each in said.services]


def folded(business: Business, services: Sequence[str], variants: Sequence[str]) -> list[str]:
    """Each add-on inside the appointment that it goes with, and each service in the one variant that was said."""
    keys = [Key.of(key) for key in services]
    taken: set[int] = set()
    for index, key in enumerate(keys):
        if (service := business.service(key.service)) is None or index in taken:
            continue
        extras = {
            at: each.service for at, each in enumerate(keys) if each.service in service.add_ons and at not in taken
        }
        said = [Key.of(each).variant for each in variants if base_of(each) == key.service]
        variant = said[0] if len(said) == 1 else None if said else key.variant
        chosen = Key(key.service, variant, (*key.add_ons, *extras.values()))
        if not extras or business.staff_for(str(chosen)):  # else they are done one after the other
            keys[index], taken = chosen, taken | set(extras)
        else:
            keys[index] = key._replace(variant=variant)
    return list(dict.fromkeys(str(key) for index, key in enumerate(keys) if index not in taken))


def settle(scene: Scene, task: BookTask) -> Reply | None:
    """The question, while a variant is unknown."""
    business, caller = scene.business, scene.state.caller
    if task.redo == "variant":
        task.redo, task.recalled, caller.variants = None, True, []
        task.services = [str(Key.of(key)._replace(variant=None)) for key in task.services]
        task.guests = [replace(guest, variants=()) for guest in task.guests]
    for _ in range(len(task.all_services) + 1):
        task.services = folded(business, task.services, [] if has_pets(task) else caller.variants)
        task.guests = [_in_its_size(scene, task, guest) for guest in task.guests]
        unsettled = next((each for each in map(business.service, task.all_services) if each and each.variants), None)
        if unsettled is None:
            return None
        if has_pets(task) and not scene.state.keypad:
            scene.say("ask_variant_of_each", variants=[each.name for each in unsettled.variants])
            return scene.ask(Asked.VARIANT, None)
        was_said = any(base_of(key) == base_of(unsettled.id) for key in caller.variants)
        if was_said or task.recalled or not _recall(scene, task, unsettled):
            return ask(scene, unsettled)
    return None


def has_pets(task: BookTask) -> bool:
    return sum(guest.is_caller for guest in task.guests) > 1


def absorb_for_pets(task: BookTask, said: Details) -> None:
    """One size is for all that have none yet. Once they differ, it is not known which one a correction means."""
    if (said.services or said.dropped) and not said.party:  # it is not known for which, so it is for all
        task.guests = [replace(guest, wants=()) for guest in task.guests]
    open_ones = [guest for guest in task.guests if not guest.variants]
    is_one_size = len({base_of(key) for key in said.variants}) == len(said.variants)
    are_alike = len({guest.variants for guest in task.guests}) == 1
    if said.variants and not said.party and has_pets(task):
        sizes = said.variants if is_one_size and (open_ones or are_alike) else ()
        task.guests = [
            guest if open_ones and guest.variants else replace(guest, variants=sizes) for guest in task.guests
        ]


def _in_its_size(scene: Scene, task: BookTask, guest: Guest) -> Guest:
    """Pets all have the services that were asked for, unless each was given its own."""
    if not has_pets(task):
        return replace(guest, services=tuple(folded(scene.business, guest.services, scene.state.caller.variants)))
    bare = [str(Key.of(key)._replace(variant=None)) for key in guest.wants or task.services]
    return replace(guest, services=tuple(folded(scene.business, bare, guest.variants)))


def ask(scene: Scene, service: Service) -> Reply:
    base = base_of(service.id)
    if scene.state.keypad:
        scene.say("ask_variant")
        choices = [(phrase("label", text=each.name), Option(variant=f"{base}:{each.id}")) for each in service.variants]
        return scene.ask_menu(Asked.VARIANT, choices[:_KEYS_TO_PRESS])
    if service.ask_variant and scene.state.asked != Asked.VARIANT:
        scene.say("owner_text", text=service.ask_variant)
    else:
        scene.say("ask_variant_from", variants=[each.name for each in service.variants])
    return scene.ask(Asked.VARIANT, None)


def earlier_visits(scene: Scene, task: BookTask) -> list[Booking]:
    """Latest first. None once this conversation has booked, since a second booking is likely for another pet."""
    if not trusts_caller_id(scene.tools) or scene.state.caller.misgreeted or task.guests or scene.state.caller.unlocked:
        return []
    asked = ListBookings(statuses=("confirmed", "completed"), latest_first=True, limit=_VISITS_RECALLED)
    whose = (task.for_name or scene.state.caller.name or "").casefold().split()[:1]
    visits = list_bookings(scene.tools, asked) if whose and (task.for_name or not task.for_other) else []
    return [each for each in visits if each.name.casefold().split()[:1] == whose]


def _recall(scene: Scene, task: BookTask, service: Service) -> bool:
    """Only when every visit was for the same one."""
    base = base_of(service.id)
    had = {key.variant for each in earlier_visits(scene, task) if (key := Key.of(each.service)).service == base}
    known = [each for each in service.variants if each.id in had]
    if len(known) != 1:
        return False
    scene.state.caller.variants = [*scene.state.caller.variants, f"{base}:{known[0].id}"]
    scene.say("as_last_time", what=known[0].name)
    return True
