"""Work at the customer's address, and leads: taking the address, and telling a caller who is outside the area."""

from receptionist.agent import quoting, variants
from receptionist.agent.reply import Phrase, Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Caller, MessageTask
from receptionist.business.places import is_in_area, postcode_in, postcode_pattern
from receptionist.language.meaning import Asked, Details
from receptionist.tools import inbox

_LONGEST_POSTCODE = 10
_TRIES_FOR_A_LEAD = 2
_AREAS_LISTED = 6


def remember(scene: Scene, said: Details) -> bool:
    """A new street does not keep the postcode of an address that was recalled or read back."""
    caller, before = scene.state.caller, address_of(scene.state.caller)
    if said.address and caller.street and _name_of(said.address) != _name_of(caller.street):
        caller.postcode = None
    caller.street, caller.postcode = said.address or caller.street, said.postcode or caller.postcode
    return address_of(caller) != before or bool(said.address or said.postcode)


def address_of(caller: Caller) -> str | None:
    return ", ".join(filter(None, (caller.street, caller.postcode))) if caller.street else None


def is_at_customer(scene: Scene, task: BookTask) -> bool:
    return any(each.at_customer for each in filter(None, map(scene.business.service, task.all_services)))


def is_outside(scene: Scene) -> bool:
    postcode = scene.state.caller.postcode
    return postcode is not None and not is_in_area(postcode, scene.business.service_area)


def ask(scene: Scene, task: BookTask) -> Reply | None:
    """The question, while the address or a postcode that matters is unknown."""
    caller = scene.state.caller
    if task.redo == "address":
        task.redo, task.recalled, caller.street, caller.postcode = None, True, None, None
    if caller.street is None and caller.postcode is None and not task.recalled:
        _recall(scene, task)
    return ask_what_is_missing(scene)


def ask_what_is_missing(scene: Scene) -> Reply | None:
    caller = scene.state.caller
    if caller.street is None:
        return ask_address(scene)
    if caller.postcode is None and scene.business.service_area:
        key = (
            "ask_postcode_keypad" if scene.state.keypad else "ask_postcode_again" if scene.retrying else "ask_postcode"
        )
        scene.say(key, code=_code_word(scene))
        return scene.ask(Asked.POSTCODE, None, keypad_digits=_LONGEST_POSTCODE)
    return None


def ask_address(scene: Scene) -> Reply:
    needs_a_code = scene.state.caller.postcode is None
    key = "ask_address_again" if scene.retrying else "ask_address_and_code" if needs_a_code else "ask_address"
    scene.say(key, code=_code_word(scene))
    return scene.ask(Asked.ADDRESS, None)


def explain_the_window(scene: Scene, task: BookTask, question: Reply) -> list[Phrase]:
    """Before a time is chosen, so that the read-back's window is no surprise."""
    service = scene.business.service(task.all_services[0]) if task.all_services else None
    is_about_times = question.asked in (Asked.DATE, Asked.TIME, Asked.DATE_TIME, Asked.OFFER_ALTERNATIVE)
    if not (service and service.arrival_window_minutes and is_about_times):
        return []
    return [phrase("arrival_window", length=quoting.length(service.arrival_window_minutes))]


def read_back(scene: Scene, task: BookTask | None = None) -> str | None:
    """Says the address, and gives it."""
    caller = scene.state.caller
    if caller.street is None or (task and not is_at_customer(scene, task)):
        return None
    key = "read_address_and_code" if caller.postcode else "read_address"
    scene.say(key, street=caller.street, postcode=caller.postcode or "")
    return address_of(caller)


def ask_for_a_lead(scene: Scene, task: MessageTask) -> Reply | None:
    """Staff can ring for an address that could not be made out, so it is asked for only twice."""
    caller = scene.state.caller
    if task.item_id and (caller.street or caller.postcode):
        inbox.note_address(scene.tools.work, task.item_id, address_of(caller) or caller.postcode)
    can_speak = not (scene.on_call and scene.state.keypad)
    if caller.street or not can_speak or task.asked_address >= _TRIES_FOR_A_LEAD:
        return None
    task.asked_address += 1
    return ask_address(scene)


def tell_the_area(scene: Scene) -> None:
    """A long list would be no use to hear."""
    area = scene.business.service_area
    if len(area) > _AREAS_LISTED:
        scene.say("area_by_code", code=_code_word(scene))
        return
    named = [phrase("codes_from" if each.endswith("*") else "one_code", postcode=each.rstrip("*")) for each in area]
    scene.say("service_area", code=_code_word(scene), areas=named)


def street_in(scene: Scene, address: str) -> str | None:
    country = scene.business.country
    found = list(postcode_pattern(country).finditer(address))
    return (address[: found[-1].start()].strip(" ,") if postcode_in(address, country) else address) or None


def _recall(scene: Scene, task: BookTask) -> None:
    known = {each.address for each in variants.earlier_visits(scene, task) if each.address}
    if len(known) != 1:
        return
    address, caller = known.pop(), scene.state.caller
    caller.street, caller.postcode = street_in(scene, address), postcode_in(address, scene.business.country)
    if caller.street:
        scene.say("as_last_time", what=caller.street)


def _code_word(scene: Scene) -> Phrase:
    return phrase("zip_code" if scene.business.country == "US" else "postcode")


def _name_of(street: str) -> list[str]:
    return [word for word in street.casefold().replace(",", " ").split() if word.isalpha()][:1]
