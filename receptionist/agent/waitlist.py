"""The waitlist's questions: offering it when nothing suits, and reading back joining or leaving."""

from calendar_core.constraints import ANY_DAY, ANY_TIME
from receptionist.agent import contact, house_calls, intake, party, wish_words
from receptionist.agent.main_menu import ask_what_next
from receptionist.agent.negotiation import parts_for
from receptionist.agent.reply import Phrase, Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask
from receptionist.agent.transfer import get_a_person
from receptionist.language.meaning import Asked
from receptionist.tools import waitlist as entries
from receptionist.tools.access import trusts_caller_id
from receptionist.tools.availability import CheckAvailability, check_availability, release_hold
from receptionist.tools.context import Arguments, Refused
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.proposals import propose


def offer_instead_of(scene: Scene, task: BookTask, question: Reply) -> Reply:
    """Once, when a caller who missed the time that they wanted has turned the others down."""
    search = task.search
    nothing_suits = question.asked == Asked.WAY_OUT or (question.asked == Asked.DATE_TIME and search.wants_other)
    is_possible = scene.business.waitlist.enabled and scene.can_text(scene.phone) and not (task.guests or task.repeat)
    if not (nothing_suits and search.missed and is_possible) or task.waitlist == "declined":
        return question
    scene.phrases[:] = [said for said in scene.phrases if not said.key.startswith(("ask_", "press"))]
    if question.asked == Asked.WAY_OUT and scene.state.asked not in (Asked.WAY_OUT, Asked.WAITLIST):
        scene.say("can_wait")
        return scene.ask_yes_no(Asked.WAY_OUT, "ask_way_out")
    scene.say("offer_waitlist", when=wish_words.describe(*search.missed))
    return scene.ask_yes_no(Asked.WAITLIST, "ask_waitlist")


def start(task: BookTask, keep_search: bool = False) -> None:
    search = task.search
    if search.missed and not keep_search:
        search.days, search.times = search.missed
    task.waitlist, search.offered, search.declined, search.wants_other = "wanted", [], [], False


def advance(scene: Scene, task: BookTask) -> Reply | None:
    """The next question on the way to the list; None when an ordinary booking should go on instead."""
    search = task.search
    if not scene.business.waitlist.enabled or task.guests or task.repeat:
        return _give_up(scene, task, "no_waitlist")
    if search.days is None and search.times is None and search.browse is None and not scene.state.keypad:
        return scene.ask(Asked.DATE_TIME, "ask_waitlist_when")
    days, times = search.days or ANY_DAY, search.times or ANY_TIME
    parts = parts_for(scene, search, task.all_services)
    parts = (parts[0].model_copy(update={"seats": task.seats_if_several}), *parts[1:])
    free = check_availability(scene.tools, CheckAvailability(parts=parts, days=days, times=times, limit=1))
    if not isinstance(free, Refused):
        search.missed = None
        task.waitlist, search.browse = None, "spread"
        scene.say("no_need_to_wait")
        return None
    if free.reason in ("past", "closed", "too_far", "staff_off", "no_session"):
        task.waitlist = None  # the search says why nothing can come free
        return None
    release_hold(scene.tools)
    search.held = None
    if not contact.is_reachable(scene):
        return contact.ask_for_number(scene, "ask_phone")
    if scene.phone is None or not scene.can_text(scene.phone):
        return _give_up(scene, task, "waitlist_needs_texts")
    if question := party.ask_name(scene, task) or intake.ask(scene, task):
        return question
    name = party.people(scene, task)[0].name
    wish = entries.Wish(
        parts=parts,
        days=days,
        times=times,
        answers=task.answers,
        says_returning=task.says_returning,
        dependant=task.for_other,
        address=house_calls.address_of(scene.state.caller) if house_calls.is_at_customer(scene, task) else None,
    )
    scene.say("read_waitlist" if name else "read_waitlist_unnamed", name=name or "", wish=describe(scene, wish))
    house_calls.read_back(scene, task)
    intake.read_back(scene, task)
    if scene.phone != scene.tools.actor.phone:
        scene.say("read_phone", phone=scene.phone)
    customer = CustomerDetails(name=name or scene.words("caller_ending", digits=scene.phone[-4:]), phone=scene.phone)
    return _ask_consent(scene, entries.JoinWaitlist(customer=customer, wish=wish), "ask_confirm")


def advance_leaving(scene: Scene) -> Reply:
    if not trusts_caller_id(scene.tools):
        return get_a_person(scene, about="Wants to come off the waitlist.")
    theirs = entries.waiting(scene.tools)
    if not theirs:
        scene.drop_task()
        scene.say("not_on_waitlist")
        return ask_what_next(scene)
    scene.say("read_leave_waitlist", wishes=[describe(scene, entries.wish_of(entry)) for entry in theirs])
    leaving = entries.LeaveWaitlist(entry_ids=tuple(entry.id for entry in theirs))
    return _ask_consent(scene, leaving, "ask_confirm_cancel")


def describe(scene: Scene, wish: entries.Wish) -> Phrase:
    parts = [
        phrase("some_seats", service=scene.booked_as(part.service), count=part.seats)
        if part.seats
        else phrase("part", service=scene.booked_as(part.service), staff=scene.business.staff_name(part.staff[0]))
        if len(part.staff) == 1
        else phrase("some_service", service=scene.booked_as(part.service))
        for part in wish.parts
    ]
    return phrase("wish", parts=parts, when=wish_words.describe(wish.days, wish.times))


def _ask_consent(scene: Scene, arguments: Arguments, question: str) -> Reply:
    scene.state.proposal_id = propose(scene.tools, arguments).id
    facts = len(scene.phrases)
    return scene.ask_yes_no(Asked.CONFIRM_WAITLIST, question).model_copy(update={"facts": facts})


def _give_up(scene: Scene, task: BookTask, why: str) -> Reply:
    scene.say(why)
    task.waitlist, task.search.days, task.search.times, task.search.browse = "declined", None, None, None
    return scene.ask(Asked.DATE_TIME, "ask_date_time")
