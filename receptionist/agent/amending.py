"""Changing a booking's size, add-ons, seats or address while its time stays."""

from collections.abc import Sequence

from calendar_core.constraints import ANY_DAY, ANY_TIME, Days, Times
from calendar_core.tables import Booking
from receptionist.agent import house_calls
from receptionist.agent.main_menu import ask_what_next
from receptionist.agent.read_back import ask_consent
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Finder, FindTask, MoveTask
from receptionist.agent.transfer import get_a_person
from receptionist.business.variants import Key, base_of
from receptionist.language.meaning import Details, Meaning, Need, Question, Request, When
from receptionist.tools.bookings import ListBookings, list_bookings
from receptionist.tools.house_calls import ChangeAddress


def recognise(scene: Scene, heard: Meaning) -> Meaning:
    """ "Add a nail trim" or "he's actually large" asks for a new booking only where it fits none that they have."""
    state, said = scene.state, heard.details
    if state.task is None and said.seats and "more_seats" not in said.cues and not heard.one(Question):
        return _as_a_change_of_seats(scene, heard, said.seats)
    if state.task is None and (theirs := _to_go_beside(scene, heard)):
        state.in_mind, state.task = [theirs.id], BookTask()
        cues = (said.cues | {"right_after"}) - {"another"} if not theirs.session_id else said.cues
        services = tuple(each for each in said.services if each != base_of(theirs.service))
        is_the_same = not services and (said.for_relation or said.for_name or "likewise" in said.cues)
        heard = heard.without(Request, *([Need] if is_the_same else []))
        return heard.giving(when=When(), cues=cues, services=(base_of(theirs.service),) if is_the_same else services)
    is_for_another = said.party or said.for_name or said.for_relation or "another" in said.cues
    has_a_change = said.services or said.dropped or said.variants or said.address or said.change == "address"
    if state.task is not None or is_for_another or not has_a_change or heard.one(Question):
        return heard
    coming = list_bookings(scene.tools, ListBookings(upcoming=True))
    meant = [each for each in coming if _would_change(scene, each, heard)]
    then = [each for each in meant if _is_then(scene, each, said.when)]
    if not then:
        return heard
    then = [each for each in then if each.id in state.in_mind] or then
    state.task = task = MoveTask(finder=Finder(booking_ids=[then[0].id] if len(then) == 1 else []))
    task.changes_address = bool(said.address) or said.change == "address"
    if task.changes_address:  # it is the whole visit's
        task.finder.booking_ids = []
        task.finder.days, task.finder.times = said.when.days, said.when.times
    own = {Key.of(each.service).service for each in then}
    extras = tuple(each for each in said.services if each not in own and not task.changes_address)
    dropped = said.dropped or (extras if heard.task == "cancel" else ())
    services = tuple(each for each in extras if each not in dropped)
    return heard.without(Request, Need).giving(
        when=When(), services=services, dropped=dropped, cues=said.cues | {"amends"}
    )


def _to_go_beside(scene: Scene, heard: Meaning) -> Booking | None:
    """ "I'm in on Friday, can you do the tires too?" asks for a further booking, straight after theirs."""
    said, when = heard.details, heard.details.when
    if heard.task not in (None, "book") or heard.one(Question) or "instead" in said.cues or said.not_services:
        return None
    coming = list_bookings(scene.tools, ListBookings(upcoming=True))
    is_named = when.from_days or when.from_times or (when.days and said.cues & {"also", "right_after", "likewise"})
    theirs = [each for each in coming if is_named and _is_then(scene, each, when)]
    if "also" in said.cues and not when.is_named:
        theirs = [each for each in coming if scene.wall(each.start_at).date() in when.other_days]
    if not theirs:
        return None
    others = set(said.services) - {base_of(each.service) for each in theirs}
    is_more = others or (said.cues & {"more_seats", "right_after", "likewise"})
    return theirs[-1] if is_more and not _would_change(scene, theirs[-1], heard) else None


def absorb(task: MoveTask, said: Details) -> bool:
    task.dropped = [each for each in (*task.dropped, *said.dropped) if each not in said.services]
    task.changes_address |= bool(said.address) or said.change == "address"
    task.asks_address |= said.change == "address" and not (said.address or said.postcode)
    return bool(said.dropped or said.change == "address" or "amends" in said.cues)


def change_the_address(scene: Scene, task: MoveTask, visit: Sequence[Booking]) -> Reply | None:
    """None if they only named the address that it has."""
    caller, old = scene.state.caller, visit[0].address
    if task.asks_address:
        task.asks_address, caller.street, caller.postcode = False, None, None
    if caller.postcode and caller.street is None and old and not house_calls.is_outside(scene):
        caller.street = house_calls.street_in(scene, old)  # only the postcode was wrong
    if (said := house_calls.address_of(caller)) and (old or "").casefold().startswith(said.casefold()):
        task.changes_address = False
        if task.search.days or task.search.times:
            return None
        scene.say("read_address", street=old or "")
        scene.say("kept")
        scene.drop_task()
        return ask_what_next(scene)
    if house_calls.is_outside(scene):
        scene.say("outside_area", postcode=caller.postcode or "")
        scene.say("kept")
        where = house_calls.address_of(caller) or caller.postcode
        caller.street = caller.postcode = None
        return get_a_person(scene, about=f"Wants their job moved to {where}, which is outside the service area.")
    if question := house_calls.ask_what_is_missing(scene):
        return question
    scene.say("read_new_address", what=scene.describe(visit), start=scene.promised(visit[0]))
    if task.finder.scope not in (None, "one"):
        scene.say("read_later_dates_too")
    address = house_calls.read_back(scene) or ""
    change = ChangeAddress(booking_id=visit[0].id, address=address, scope=task.finder.scope or "one")
    return ask_consent(scene, change, changes=visit)


def _as_a_change_of_seats(scene: Scene, heard: Meaning, seats: int) -> Meaning:
    """A new total for a session that they are on: more are booked beside theirs, and fewer are given up."""
    said = heard.details
    coming = [each for each in list_bookings(scene.tools, ListBookings(upcoming=True)) if each.session_id]
    theirs = [each for each in coming if _is_then(scene, each, said.when)]
    if heard.task == "cancel" or len({each.session_id for each in theirs}) != 1:
        return heard
    largest, has = max(theirs, key=lambda each: each.seats), sum(each.seats for each in theirs)
    if seats < has and heard.task == "reschedule":
        scene.state.task = FindTask(kind="cancel", finder=Finder(booking_ids=[largest.id]), seats=has - seats)
        return heard.without(Request, Details).plus(Details(seats=has - seats))
    if seats > has and heard.task == "reschedule":
        start = scene.wall(largest.start_at)
        when = When(Days.on(start.date()), Times.at(start.time()))
        return heard.without(Request).plus(Request("book")).giving(when=when, services=(largest.service,))
    return heard


def _would_change(scene: Scene, booking: Booking, heard: Meaning) -> bool:
    said, key = heard.details, Key.of(booking.service)
    service = scene.business.service(key.service)
    if service is None or heard.task in ("late", "message"):
        return False
    amends = "amends" in said.cues or heard.task == "reschedule"
    if said.address or said.change == "address":
        return service.at_customer and (heard.task == "reschedule" or (amends and not heard.one(Need)))
    named = set(said.services) - {key.service}
    if said.dropped or heard.task == "cancel":
        going = set(said.dropped) or set(said.services)
        return bool(going) and going <= set(key.add_ons) and (heard.task != "book" or amends)
    is_meant = booking.id in scene.state.in_mind or said.when.days
    if named:
        return bool(amends or (is_meant and "also" in said.cues) or said.when.from_days) and named <= set(
            service.add_ons
        ) - set(key.add_ons)
    return amends and any(
        each.service == key.service and each.variant != key.variant for each in map(Key.of, said.variants)
    )


def _is_then(scene: Scene, booking: Booking, when: When) -> bool:
    """Any other day or time makes it a move, or a booking of its own."""
    start = scene.wall(booking.start_at)
    return start.date() in (when.days or ANY_DAY) and start.time() in (when.times or ANY_TIME)
