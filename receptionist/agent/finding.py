"""Working out which booking a caller means, among those that they may hear of."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from calendar_core.constraints import ANY_DAY, ANY_TIME, Days, Times
from calendar_core.tables import Booking
from receptionist.agent.contact import storable_name
from receptionist.agent.main_menu import ask_what_next
from receptionist.agent.reply import Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import Finder, MoveTask, Option
from receptionist.agent.transfer import get_a_person
from receptionist.business.variants import is_part_of
from receptionist.language.meaning import Asked, Meaning
from receptionist.store.name_search import fold
from receptionist.tools.access import UnlockBooking, trusts_caller_id, unlock_booking
from receptionist.tools.availability import MAX_VISIT_PARTS
from receptionist.tools.bookings import ListBookings, list_bookings
from receptionist.tools.context import Refused

REFERENCE_DIGITS = 6
MISSES_IN_A_CALL = 2
LISTED_AT_ONCE = 3

Booked = list[Booking]  # the bookings of one visit, in order


def absorb(scene: Scene, finder: Finder, heard: Meaning, days: Days | None, times: Times | None) -> bool:
    """`days` and `times` are what the caller said of the existing booking."""
    said = heard.details
    asked, before = scene.state.asked, finder.model_copy()
    digits = said.reference or (said.digits if asked == Asked.REFERENCE else None)
    if digits and len(digits) == REFERENCE_DIGITS:
        finder.reference = digits
    elif asked == Asked.REFERENCE and heard.answer in ("no", "maybe"):
        finder.misses = MISSES_IN_A_CALL
    finder.name = storable_name(said.name or said.for_name) or finder.name
    finder.scope = said.scope or finder.scope
    if asked == Asked.SCOPE:
        finder.scope = said.scope or ("all" if "every_one" in said.cues else None)
        if finder.scope:
            return True
    if asked == Asked.WHICH_BOOKING:
        choice = 0 if heard.answer == "yes" and len(finder.listed) == 1 else said.choice
        if choice is not None and -len(finder.listed) <= choice < len(finder.listed):
            finder.booking_ids = finder.listed[choice]
            return True
        if heard.answer == "no" or "other_options" in said.cues:
            finder.page += 1
    if days or times or said.services or said.staff or said.for_name or said.for_relation:
        finder.booking_ids, finder.page = [], 0
        finder.days, finder.times, finder.services, finder.staff = days, times, list(said.services), said.staff
        finder.for_name, finder.for_dependant = said.for_name, bool(said.for_relation)
        return True
    return finder != before


def candidates(scene: Scene, finder: Finder) -> list[Booked] | Reply:
    """The caller's coming visits, after asking for a reference and a name if their number has none."""
    if finder.reference and (question := _unlock(scene, finder)):
        return question
    visits: dict[str, Booked] = {}
    for booking in list_bookings(scene.tools, ListBookings(upcoming=True, limit=200)):
        visits.setdefault(booking.visit_id or booking.id, []).append(booking)
    if visits:
        return list(visits.values())
    if finder.booking_ids:
        return _gone(scene)
    if finder.misses >= MISSES_IN_A_CALL:
        if scene.state.asked == Asked.REFERENCE and not scene.phrases:
            scene.say("cannot_look_up")
        return get_a_person(scene, about="Asked about a booking that could not be found.")
    if trusts_caller_id(scene.tools) and scene.state.asked not in (Asked.REFERENCE, Asked.NAME):
        if scene.state.task and scene.state.task.kind in ("move", "cancel"):
            scene.say(f"to_{scene.state.task.kind}")
        scene.say("none_on_number")
    key = "ask_reference_again" if scene.retrying or scene.state.keypad else "ask_reference"
    return scene.ask(Asked.REFERENCE, key, keypad_digits=REFERENCE_DIGITS)


def find(scene: Scene, finder: Finder) -> Booked | Reply:
    visits = candidates(scene, finder)
    if isinstance(visits, Reply):
        return visits
    if finder.booking_ids:
        return [booking for visit in visits for booking in visit if booking.id in finder.booking_ids] or _gone(scene)
    matches = matching(scene, finder, visits)
    if not matches and len(visits) == 1 and isinstance(scene.state.task, MoveTask) and not finder.for_name:
        matches = visits  # a move speaks of many days, and they hear which booking it is
    meant = [booking for visit in matches for booking in visit]
    if meant and meant[0].series_id and all(booking.series_id == meant[0].series_id for booking in meant):
        matches, meant = matches[:1], matches[0]
        finder.scope = finder.scope or ("all" if finder.every_one else None)
    if isinstance(task := scene.state.task, MoveTask) and finder.every_one and len(matches) > 1:
        task.others = [[booking.id for booking in visit] for visit in matches[1:]]
        matches, meant = matches[:1], matches[0]
        scene.say("one_at_a_time")
    if not finder.page and (len(matches) == 1 or (finder.every_one and 0 < len(meant) <= MAX_VISIT_PARTS)):
        finder.booking_ids = [booking.id for booking in meant]
        return meant
    if not matches and not finder.page:
        scene.say("none_matching")
    return _ask_which(scene, finder, matches or visits)


def matching(scene: Scene, finder: Finder, visits: Sequence[Booked]) -> list[Booked]:
    """Naming one service or one person of a visit picks out that part alone."""
    caller = fold(scene.state.caller.name or "")

    def is_meant(booking: Booking) -> bool:
        name = fold(booking.name)
        return (
            (not finder.services or any(is_part_of(booking.service, each) for each in finder.services))
            and (finder.for_name is None or _has_name(name, fold(finder.for_name)))
            and (finder.for_name is not None or not finder.for_dependant or name != caller)
        )

    def is_then(booking: Booking) -> bool:
        start = scene.wall(booking.start_at)
        right_staff = finder.staff in (None, booking.staff)
        return right_staff and start.date() in (finder.days or ANY_DAY) and start.time() in (finder.times or ANY_TIME)

    parts = ([booking for booking in visit if is_meant(booking)] for visit in visits if any(map(is_then, visit)))
    found = [part for part in parts if part]
    # Their word for the service, or a pet's name, is no reason to doubt the only booking, on the day that they say.
    return found or [visit for visit in visits if len(visits) == 1 and finder.days and any(map(is_then, visit))]


def _has_name(on_file: str, said: str) -> bool:
    return all(any(fuzz.ratio(word, other) >= 75 for other in on_file.split()) for word in said.split())


def _unlock(scene: Scene, finder: Finder) -> Reply | None:
    own = list_bookings(scene.tools, ListBookings(upcoming=True, limit=200))
    found: Booked | Refused = [booking for booking in own if booking.reference == finder.reference]
    if not found:
        if finder.name is None:
            return (
                scene.ask(Asked.SPELL_NAME, "ask_spelling")
                if scene.retrying
                else scene.ask(Asked.NAME, "ask_booking_name")
            )
        found = unlock_booking(scene.tools, UnlockBooking(reference=finder.reference or "", name=finder.name))
    finder.reference = None
    if not isinstance(found, Refused):
        scene.unlock(found)
        finder.booking_ids = [] if found[0].series_id else [booking.id for booking in found]
        return None
    scene.say("no_such_booking")
    finder.name = None
    finder.misses = MISSES_IN_A_CALL if found.reason == "too_many_tries" else finder.misses + 1
    return None


def _ask_which(scene: Scene, finder: Finder, visits: Sequence[Booked]) -> Reply:
    page = visits[finder.page * LISTED_AT_ONCE :][:LISTED_AT_ONCE]
    if not page and finder.misses >= MISSES_IN_A_CALL:
        return get_a_person(scene, about="Asked about a booking that could not be found.")
    if not page:
        return scene.ask(Asked.REFERENCE, "ask_reference", keypad_digits=REFERENCE_DIGITS)
    finder.listed = [[booking.id for booking in visit] for visit in page]
    finder.listed_starts = [visit[0].start_at for visit in page]
    labels = [phrase("booking_option", what=scene.describe(v), start=scene.promised(v[0])) for v in page]
    if scene.state.keypad:
        choices = [(label, Option(choice=index)) for index, label in enumerate(labels)]
        return scene.ask_menu(Asked.WHICH_BOOKING, choices, more=len(visits) > len(page))
    if len(page) == 1:
        scene.say("offer_only", slot=labels[0])
        return scene.ask_yes_no(Asked.WHICH_BOOKING, "ask_that_booking")
    scene.list_options(labels)
    reply = scene.ask(Asked.WHICH_BOOKING, "ask_which_booking")
    scene.state.menu = {str(index + 1): Option(choice=index) for index in range(len(page))}
    return reply


def _gone(scene: Scene) -> Reply:
    scene.say("none_left")
    scene.drop_task()
    return ask_what_next(scene)
