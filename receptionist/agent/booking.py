"""The booking specialist: it takes the details in any order, and asks only for what is missing."""

from datetime import timedelta

from calendar_core.constraints import Days, Times
from calendar_core.slots import Visit
from receptionist.agent import contact, wishes
from receptionist.agent.negotiation import Negotiation, parts_for
from receptionist.agent.people import get_a_person
from receptionist.agent.read_back import ask_consent
from receptionist.agent.reply import Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Option
from receptionist.language.meaning import Understanding
from receptionist.tools.access import check_caps, own_bookings
from receptionist.tools.availability import MAX_VISIT_PARTS
from receptionist.tools.bookings import BookAppointment, ListBookings, NextPart, list_bookings
from receptionist.tools.context import Refused
from receptionist.tools.customers import CustomerDetails, find_customer

SERVICES_AT_ONCE = 6
SERVICES_IN_THE_QUESTION = 3


def absorb(scene: Scene, task: BookTask, heard: Understanding) -> bool:
    asked = scene.state.asked
    told = wishes.absorb(scene, task.search, heard)
    if {"same_day", "same_time", "right_after"} & heard.cues:
        told |= _beside_the_last_one(scene, task, heard)
    if heard.services:
        task.services = list(heard.services[:MAX_VISIT_PARTS])
    elif "usual" in heard.cues:
        _recall_usual(scene, task)
    elif asked == "service" and "other_options" in heard.cues:
        task.page += 1
    if "another" in heard.cues and asked not in ("open", "anything_else"):
        task.then = task.then or BookTask()
    task.for_other |= bool(heard.for_name or heard.for_relation)
    names_the_other = task.for_other and asked in ("name", "spell_name", "confirm", "what_to_change")
    if name := contact.storable_name(heard.for_name or (heard.name if names_the_other else None)):
        task.for_name = contact.merged_name(task.for_name, name, heard.name_spelled)
    told |= contact.absorb(scene, heard, name_is_callers=not names_the_other)
    if _is_given(task.redo, heard):
        task.redo = None
    if heard.change and not _is_given(heard.change, heard):
        _forget(scene, task, heard)
        told = True
    return told or bool(heard.services or name or heard.for_relation or {"usual", "other_options"} & heard.cues)


def further(scene: Scene, first: BookTask, heard: Understanding) -> BookTask:
    """The second of two bookings that were asked for in one breath."""
    task = BookTask()
    absorb(scene, task, heard)
    task.services = task.services or first.services
    return task


def advance(scene: Scene, task: BookTask) -> Reply:
    business = scene.business
    if check_caps(scene.tools, scene.phone):
        scene.say("cannot_book_more")
        return get_a_person(scene, about="Wanted another booking, but has reached the limit.")
    if len(business.services) == 1:
        task.services = task.services or [business.services[0].id]
    task.services = [service for service in task.services if business.service(service)]
    if not task.services:
        return _ask_service(scene, task)
    if task.redo == "staff":
        scene.say("ask_staff", staff=[member.name for member in business.staff_for(task.services[0])[:6]])
        return scene.ask("staff", None)
    visit = Negotiation(scene, task.search, parts_for(scene, task.search, task.services)).settle()
    if isinstance(visit, Reply):
        return visit
    if question := _ask_name(scene, task):
        return question
    if not contact.is_reachable(scene) or task.redo == "phone":
        return contact.ask_for_number(scene, "ask_phone")
    return _read_back(scene, task, visit)


def _is_given(field: str | None, heard: Understanding) -> bool:
    values = {
        "service": heard.services,
        "staff": heard.staff or "any_staff" in heard.cues,
        "date": heard.when.days,
        "time": heard.when.times,
        "name": heard.name or heard.for_name,
        "phone": heard.phone or heard.email,
    }
    return field is not None and bool(values[field])


def _forget(scene: Scene, task: BookTask, heard: Understanding) -> None:
    match heard.change:
        case "service":
            task.services = []
        case "date":
            task.search.days = None
        case "time":
            task.search.times = None
        case _:
            task.redo = heard.change
    scene.state.failures = 0


def _beside_the_last_one(scene: Scene, task: BookTask, heard: Understanding) -> bool:
    visit = own_bookings(scene.tools, scene.state.in_mind)
    if isinstance(visit, Refused) or not visit:
        return False
    start = scene.wall(visit[0].start_at)
    if "right_after" in heard.cues:
        start = scene.wall(visit[-1].end_at + timedelta(minutes=visit[-1].buffer_minutes))
    task.search.days = heard.when.days or Days.on(start.date())
    if {"same_time", "right_after"} & heard.cues and heard.when.times is None:
        task.search.times, task.search.browse = Times.at(start.time()), None
    return True


def _recall_usual(scene: Scene, task: BookTask) -> None:
    statuses = ("confirmed", "completed")
    history = list_bookings(scene.tools, ListBookings(statuses=statuses, latest_first=True, limit=20))
    whose = (task.for_name or scene.state.caller.name or "").casefold()
    theirs = [booking for booking in history if booking.name.casefold().startswith(whose)] or history
    last = next((booking for booking in theirs if scene.business.service(booking.service)), None)
    if last is None:
        scene.say("no_usual")
        return
    visit = [booking for booking in reversed(theirs) if last.visit_id and booking.visit_id == last.visit_id] or [last]
    task.services = [booking.service for booking in visit]
    if scene.business.member(last.staff):
        task.search.staff = task.search.staff or last.staff
    scene.say("usual", service=scene.service_name(last.service), staff=scene.business.staff_name(last.staff))


def _ask_service(scene: Scene, task: BookTask) -> Reply:
    services = scene.business.services
    first = task.page * SERVICES_AT_ONCE
    if first >= len(services):
        task.page = first = 0
    page = services[first : first + SERVICES_AT_ONCE]
    if scene.state.keypad:
        scene.say("ask_service")
        choices = [(phrase("label", text=scene.service_name(s.id)), Option(service=s.id)) for s in page]
        return scene.ask_menu("service", choices, more=len(services) > len(page))
    if scene.retrying or task.page or (scene.state.asked == "service" and not scene.phrases):
        scene.say("ask_service_again", services=[scene.service_name(service.id) for service in page])
        return scene.ask("service", None)
    if len(services) <= SERVICES_IN_THE_QUESTION:
        scene.say("ask_service_from", services=[phrase("some_service", service=scene.service_name(s.id)) for s in page])
        return scene.ask("service", None)
    return scene.ask("service", "ask_service")


def _ask_name(scene: Scene, task: BookTask) -> Reply | None:
    """A name that cannot be made out holds nobody up: staff are asked to check it."""
    state = scene.state
    name = task.for_name if task.for_other else state.caller.name
    if name and task.redo != "name":
        return None
    if state.caller.name_skipped or (scene.on_call and state.keypad):
        task.redo, state.caller.name_unsure = None, True
        if state.asked in ("name", "spell_name"):
            scene.say("name_later")
        return None
    if scene.retrying or (name and scene.on_call):
        return scene.ask("spell_name", "ask_spelling")
    return scene.ask("name", "ask_their_name" if task.for_other else "ask_name")


def _read_back(scene: Scene, task: BookTask, visit: Visit) -> Reply:
    caller, business = scene.state.caller, scene.business
    name = task.for_name if task.for_other else caller.name
    customer = CustomerDetails(
        name=name or (f"Caller ending {scene.phone[-4:]}" if scene.phone else "Unnamed caller"),
        phone=scene.phone,
        email=caller.email,
        name_unsure=caller.name_unsure or name is None,
        dependant=task.for_other,
        new_owner=caller.misgreeted,
    )
    if scene.phone == scene.tools.actor.phone and (known := find_customer(scene.tools, customer)):
        customer = customer.model_copy(update={"name": known.name, "name_unsure": name is None})
    parts = [phrase("part", service=scene.service_name(s.service), staff=business.staff_name(s.staff)) for s in visit]
    start = scene.wall(visit[0].start)
    scene.say("read_booking" if name else "read_booking_unnamed", parts=parts, start=start, name=customer.name)
    if caller.phone and caller.phone != scene.tools.actor.phone:
        scene.say("read_phone", phone=caller.phone)
    elif caller.email:
        scene.say("read_email", email=caller.email)
    arguments = BookAppointment(
        service=visit[0].service,
        staff=visit[0].staff,
        start=visit[0].start,
        customer=customer,
        then=tuple(NextPart(service=slot.service, staff=slot.staff) for slot in visit[1:]),
    )
    return ask_consent(scene, arguments, visit)
