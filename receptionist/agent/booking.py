"""The booking specialist: it takes the details in any order, and asks only for what is missing."""

import re
from dataclasses import replace
from datetime import timedelta

from calendar_core.constraints import Days, Times
from calendar_core.slots import Visit
from receptionist.agent import contact, intake, party, repeating, waiting, wishes
from receptionist.agent.negotiation import Negotiation, parts_for
from receptionist.agent.people import get_a_person
from receptionist.agent.read_back import ask_consent
from receptionist.agent.reply import Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Option
from receptionist.language.meaning import Repeat, Understanding, When
from receptionist.tools.access import check_caps, own_bookings, trusts_caller_id
from receptionist.tools.availability import MAX_VISIT_PARTS
from receptionist.tools.bookings import BookAppointment, ListBookings, NextPart, list_bookings
from receptionist.tools.context import Refused
from receptionist.tools.customers import CustomerDetails, find_customer
from receptionist.tools.policy import check_services, is_returning, needs_approval

_ADDS = re.compile(r"\b(?:add|also|as well|too|plus)\b(?! (?:late|early|long|much))", re.IGNORECASE)
SERVICES_AT_ONCE = 6
SERVICES_IN_THE_QUESTION = 3


def absorb(scene: Scene, task: BookTask, heard: Understanding, words: str = "") -> bool:
    asked = scene.state.asked
    if asked == "repeat_until" and heard.repeat is None and heard.when.days and heard.when.days.ranges:
        heard = replace(heard, when=When(), repeat=Repeat("", None, heard.when.days.ranges[-1].last))
    told = wishes.absorb(scene, task.search, heard)
    if {"same_day", "same_time", "right_after"} & heard.cues:
        told |= _beside_the_last_one(scene, task, heard)
    if heard.services:
        kept = [service for service in task.services if service not in heard.services] if _ADDS.search(words) else []
        task.services = [*kept, *heard.services][:MAX_VISIT_PARTS]
    elif asked == "service" and heard.answer == "yes" and len(task.suggested) == 1:
        task.services, told = task.suggested, True
    elif "usual" in heard.cues:
        _recall_usual(scene, task)
    elif asked == "service" and "other_options" in heard.cues:
        task.page += 1
    if "another" in heard.cues and asked not in ("open", "anything_else"):
        task.then = task.then or BookTask()
    told |= party.absorb(scene, task, heard)
    told |= repeating.absorb(scene, task, heard)
    told |= intake.forget_disputed(scene, task, words)
    if asked == "returning" and heard.answer:
        task.says_returning, told = heard.answer == "yes", True
    if _is_given(task.redo, heard):
        task.redo = None
    if heard.change and not _is_given(heard.change, heard):
        _forget(scene, task, heard)
        told = True
    return told or bool(heard.services or {"usual", "other_options"} & heard.cues)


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
    if not task.all_services or not all(map(business.service, task.all_services)):
        return _ask_service(scene, task)
    if question := _check_who_may_book(scene, task):
        return question
    if task.redo == "staff":
        scene.say("ask_staff", staff=[member.name for member in business.staff_for(task.all_services[0])[:6]])
        return scene.ask("staff", None)
    if task.waitlist == "wanted" and (question := waiting.advance(scene, task)):
        return question
    visit = Negotiation(scene, task.search, parts_for(scene, task.search, task.all_services)).settle()
    if isinstance(visit, Reply):
        return waiting.offer_instead_of(scene, task, visit)
    if question := repeating.ask_for_the_end(scene, task) or party.ask_name(scene, task):
        return question
    if not contact.is_reachable(scene) or task.redo == "phone":
        return contact.ask_for_number(scene, "ask_phone")
    return intake.ask(scene, task) or _read_back(scene, task, visit)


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
            task.services, task.guests = [], [replace(guest, services=()) for guest in task.guests]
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
    services = [service for service in scene.business.services if not service.staff_only] or scene.business.services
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


def _check_who_may_book(scene: Scene, task: BookTask) -> Reply | None:
    for service_id, guest in zip(task.all_services, party.people(scene, task), strict=True):
        service = scene.business.service(service_id)
        whose = None if guest.is_caller else guest.name or "?"
        it_matters = service is not None and service.customers != "anyone" and not service.staff_only
        if it_matters and task.says_returning is None and not is_returning(scene.tools, whose):
            return scene.ask_yes_no("returning", "ask_returning" if guest.is_caller else "ask_they_return")
        refused = check_services(scene.tools, [service_id], whose, task.says_returning)
        if refused is None:
            continue
        scene.say(refused.reason, service=scene.service_name(service_id))
        allowed = [
            scene.service_name(other.id)
            for other in scene.business.services
            if other.customers != "anyone" and not check_services(scene.tools, [other.id], whose, task.says_returning)
        ]
        if refused.reason not in ("new_only", "returning_only") or not allowed:
            return get_a_person(scene, about=f"Wants {scene.service_name(service_id)}, which they cannot book alone.")
        task.services, task.guests = [], [replace(guest, services=()) for guest in task.guests]
        task.suggested = [s.id for s in scene.business.services if scene.service_name(s.id) in allowed][:3]
        scene.say("ask_service_from", services=[phrase("some_service", service=name) for name in allowed[:3]])
        return scene.ask("service", None)
    return None


def _read_back(scene: Scene, task: BookTask, visit: Visit) -> Reply:
    caller, business, guests = scene.state.caller, scene.business, party.people(scene, task)
    stand_in = f"Caller ending {scene.phone[-4:]}" if scene.phone else "Unnamed caller"
    customer = CustomerDetails(
        name=guests[0].name or stand_in,
        phone=scene.phone,
        email=caller.email,
        name_unsure=caller.name_unsure or guests[0].name is None,
        dependant=not guests[0].is_caller,
        new_owner=caller.misgreeted,
    )
    is_theirs = trusts_caller_id(scene.tools) and scene.phone == scene.tools.actor.phone
    if is_theirs and (known := find_customer(scene.tools, customer)):
        customer = customer.model_copy(update={"name": known.name, "name_unsure": guests[0].name is None})
    names = [customer.name if guest == guests[0] else guest.name or stand_in for guest in guests]
    parts = [
        phrase(
            "part_for" if task.guests else "part",
            service=scene.booked_as(slot.service),
            staff=business.staff_name(slot.staff),
            name=name,
        )
        for slot, name in zip(visit, names, strict=True)
    ]
    if not task.guests and len({slot.staff for slot in visit}) == 1:
        parts[:-1] = [phrase("some_service", service=scene.booked_as(slot.service)) for slot in visit[:-1]]
    key = "read_booking" if guests[0].name and not task.guests else "read_booking_unnamed"
    scene.say(key, parts=parts, start=scene.wall(visit[0].start), name=customer.name)
    first = BookAppointment(
        service=visit[0].service,
        staff=visit[0].staff,
        start=visit[0].start,
        customer=customer,
        then=tuple(
            NextPart(service=slot.service, staff=slot.staff, name=None if name == customer.name else name)
            for slot, name in zip(visit[1:], names[1:], strict=True)
        ),
        answers=task.answers,
        says_returning=task.says_returning,
    )
    series = repeating.read_back(scene, task, task.repeat, first) if task.repeat else None
    intake.read_back(scene, task)
    if caller.phone and caller.phone != scene.tools.actor.phone:
        scene.say("read_phone", phone=caller.phone)
    elif caller.email:
        scene.say("read_email", email=caller.email)
    if needs_approval(scene.tools, task.all_services):
        scene.say("read_request")
    return ask_consent(scene, series or first, visit)
