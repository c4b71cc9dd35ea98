"""The booking specialist: it takes the details in any order, and asks only for what is missing."""

from dataclasses import replace
from datetime import timedelta

from calendar_core.constraints import Days, Times
from calendar_core.slots import Slot, Visit
from receptionist.agent import (
    classes,
    contact,
    house_calls,
    intake,
    leads,
    messages,
    party,
    quoting,
    repeating,
    variants,
    waitlist,
    wishes,
)
from receptionist.agent.negotiation import Negotiation, parts_for
from receptionist.agent.read_back import ask_consent
from receptionist.agent.reply import Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, MessageTask, Option
from receptionist.agent.transfer import get_a_person
from receptionist.business.variants import base_of
from receptionist.language.meaning import Asked, Chat, Meaning, Need, Question, Repeat, When
from receptionist.store.name_search import fold
from receptionist.tools.access import check_caps, own_bookings, trusts_caller_id
from receptionist.tools.availability import MAX_VISIT_PARTS
from receptionist.tools.bookings import BookAppointment, ListBookings, NextPart, list_bookings
from receptionist.tools.context import Refused
from receptionist.tools.customers import CustomerDetails, find_customer
from receptionist.tools.policy import check_services, is_returning

SERVICES_AT_ONCE = 6
SERVICES_IN_THE_QUESTION = 3
_SHOWS_NOTHING = (
    *(Asked.DATE, Asked.TIME, Asked.DATE_TIME, Asked.OFFER_ALTERNATIVE, Asked.REPEAT_UNTIL),
    *(Asked.ADDRESS, Asked.POSTCODE, Asked.RETURNING, Asked.NAME, Asked.PHONE, Asked.INTAKE),
)


def absorb(scene: Scene, task: BookTask, heard: Meaning) -> bool:
    said = heard.details
    asked = scene.state.asked
    if asked == Asked.REPEAT_UNTIL and said.repeat is None and said.when.days and said.when.days.ranges:
        heard = heard.giving(when=When(), repeat=Repeat("", None, said.when.days.ranges[-1].last))
        said = heard.details
    told = classes.absorb(scene, task, heard)
    told |= wishes.absorb(scene, task.search, heard)
    if heard.task == "late" and not (said.when.is_named or task.search.held):
        task.search.browse, told = "earliest", True
    if {"same_day", "same_time", "right_after"} & said.cues or ("likewise" in said.cues and not said.when.is_named):
        told |= _beside_the_last_one(scene, task, heard)
    task.refused = [each for each in dict.fromkeys([*task.refused, *said.not_services]) if each not in said.services]
    if said.services or said.not_services or heard.one(Need):
        task.opening = heard.words
    if said.services or said.dropped:
        task.services, told = variants.merged(scene.business, task.services, said)[:MAX_VISIT_PARTS], True
    elif asked == Asked.SERVICE and task.suggested and _leaves_it_to_us(task, heard):
        task.services, told = task.suggested[:1], True
    elif asked == Asked.SERVICE and heard.answer == "no" and task.suggested and not heard.one(Need):
        task.refused, task.suggested, told = [*task.refused, *task.suggested], [], True
    elif (need := heard.one(Need)) and (not task.services or asked == Asked.SERVICE):
        _meet_the_need(scene, task, need, heard.words)
        told = True
    elif "usual" in said.cues:
        _recall_usual(scene, task)
    elif asked == Asked.SERVICE and "other_options" in said.cues:
        task.page += 1
    if "another" in said.cues and asked not in (Asked.OPEN, Asked.ANYTHING_ELSE):
        task.then = task.then or BookTask()
    told |= party.absorb(scene, task, heard)
    told |= repeating.absorb(scene, task, heard)
    told |= intake.forget_disputed(task, heard)
    if {"new_customer", "returning_customer"} & said.cues:
        task.says_returning, told = "returning_customer" in said.cues, True
    elif asked == Asked.RETURNING and heard.answer:
        task.says_returning, told = heard.answer == "yes", True
    if _is_given(task.redo, heard):
        task.redo = None
    if said.change and not _is_given(said.change, heard):
        _forget(scene, task, heard)
        if said.not_services and heard.one(Chat) and not heard.one(Question):
            _meet_the_need(scene, task, Need(), heard.words)  # they have said what it is instead, and nothing fits
        told = True
    return told or bool(said.services or {"usual", "other_options"} & said.cues)


def _leaves_it_to_us(task: BookTask, heard: Meaning) -> bool:
    """The likeliest service is taken, and named, for someone who agrees or cannot say which it is."""
    if heard.answer == "yes" and len(task.suggested) == 1:
        return True
    return heard.answer == "maybe" and not (heard.one(Need) or heard.one(Question) or task.listed_services)


def further(scene: Scene, first: BookTask, heard: Meaning) -> BookTask:
    """The second of two bookings that were asked for in one breath."""
    task, said = BookTask(), heard.details
    absorb(scene, task, heard)
    if (said.when.is_named or "likewise" in said.cues) and not first.for_a_child:
        task.services = task.services or first.services
    return task


def services_to_repeat(scene: Scene) -> list[str]:
    """Of the booking just spoken of, for "and one on Saturday too"."""
    visit = own_bookings(scene.tools, scene.state.in_mind)
    return [] if isinstance(visit, Refused) else [base_of(each.service) for each in visit[:1]]


def advance(scene: Scene, task: BookTask) -> Reply:
    """A question that would not show a misreading is led by a few words on what was understood."""
    said_before, held_before = len(scene.phrases), task.search.held
    reply = _next_question(scene, task)
    services = list(dict.fromkeys(task.all_services))
    if reply.asked not in _SHOWS_NOTHING or scene.state.keypad or scene.state.task is not task:
        return reply
    if task.is_asking or (classes.is_a_class(scene, services) and not task.search.held):
        return reply  # its offers name the class
    understood = []
    if services != task.acknowledged and len(scene.business.services) > 1:
        named = [phrase("some_service", service=scene.booked_as(service)) for service in services]
        staff = scene.business.staff_name(task.search.staff) if task.search.staff else ""
        understood.append(phrase("understood_with" if staff else "understood", services=named, staff=staff))
    if task.search.held and task.search.held != held_before:
        understood.append(phrase("offer_only", slot=phrase("slot_full", start=scene.wall(task.search.held))))
    if services != task.acknowledged or scene.state.asked in (Asked.ADDRESS, Asked.POSTCODE):
        understood += house_calls.explain_the_window(scene, task, reply)
    if house_calls.is_at_customer(scene, task) and scene.phrases[-1].key == "ask_date_time":
        scene.phrases[-1] = phrase("ask_when_to_come")
    task.acknowledged, scene.phrases[said_before:said_before] = services, understood
    return reply.model_copy(update={"phrases": list(scene.phrases)})


def _next_question(scene: Scene, task: BookTask) -> Reply:
    business = scene.business
    if check_caps(scene.tools, scene.phone):
        scene.say("cannot_book_more")
        return get_a_person(scene, about="Wanted another booking, but has reached the limit.")
    if len(business.services) == 1:
        task.services = task.services or [business.services[0].id]
    task.services = [service for service in task.services if business.service(service)]
    party.fit_services_to_age(scene, task)
    if question := classes.settle(scene, task):
        return question
    if not task.all_services or not all(map(business.service, task.all_services)):
        left = [each for each in business.services if not (each.id in task.refused or each.lead_only)]
        task.need = task.need or (task.opening if task.refused and not (left or task.suggested) else None)
        return _pass_on_the_need(scene, task.need) if task.need else _ask_service(scene, task)
    if question := leads.take_lead(scene, task) or _check_who_may_book(scene, task) or _ask_particulars(scene, task):
        return question
    if task.redo == "staff":
        scene.say("ask_staff", staff=[member.name for member in business.staff_for(task.all_services[0])[:6]])
        return scene.ask(Asked.STAFF, None)
    if task.waitlist == "wanted" and (question := waitlist.advance(scene, task)):
        return question
    if classes.is_a_class(scene, task.services):
        visit = classes.hold_seats(scene, task)
    else:
        visit = Negotiation(scene, task.search, parts_for(scene, task.search, task.all_services)).settle()
    if isinstance(visit, Reply):
        return waitlist.offer_instead_of(scene, task, visit)
    if question := repeating.ask_for_the_end(scene, task) or party.ask_name(scene, task):
        return question
    if not contact.is_reachable(scene) or task.redo == "phone":
        return contact.ask_for_number(scene, "ask_phone")
    return intake.ask(scene, task) or _read_back(scene, task, visit)


def _ask_particulars(scene: Scene, task: BookTask) -> Reply | None:
    """They come before any time is offered: the length hangs on the variant, and the job itself on the address."""
    if not house_calls.is_at_customer(scene, task):
        return variants.settle(scene, task)
    question = None if house_calls.is_outside(scene) and task.redo != "address" else house_calls.ask(scene, task)
    if question is None and house_calls.is_outside(scene):
        return leads.turn_down(scene, task)
    return question or variants.settle(scene, task)


def _is_given(field: str | None, heard: Meaning) -> bool:
    said = heard.details
    values = {
        "service": said.services,
        "staff": said.staff or "any_staff" in said.cues,
        "date": said.when.days,
        "time": said.when.times,
        "name": said.name or said.for_name,
        "phone": said.phone or said.email,
        "variant": said.variants,
        "address": said.address or said.postcode,
    }
    return field is not None and bool(values[field])


def _forget(scene: Scene, task: BookTask, heard: Meaning) -> None:
    said = heard.details
    match said.change:
        case "service":
            task.services, task.guests = [], [replace(guest, services=()) for guest in task.guests]
        case "date":
            task.search.days = None
        case "time":
            task.search.times = None
        case _:
            task.redo = said.change
    scene.state.failures = 0


def _beside_the_last_one(scene: Scene, task: BookTask, heard: Meaning) -> bool:
    said = heard.details
    visit = own_bookings(scene.tools, scene.state.in_mind)
    if isinstance(visit, Refused) or not visit:
        return False
    start = scene.wall(visit[0].start_at)
    if {"right_after", "likewise"} & said.cues and "same_time" not in said.cues:
        start = scene.wall(visit[-1].end_at + timedelta(minutes=visit[-1].buffer_minutes))
    task.search.days = said.when.days or Days.on(start.date())
    if {"same_time", "right_after", "likewise"} & said.cues and said.when.times is None:
        task.search.times, task.search.browse = Times.at(start.time()), None
    return True


def _meet_the_need(scene: Scene, task: BookTask, need: Need, words: str) -> None:
    fallback = [
        service.id for service in scene.business.services if service.fallback and service.id not in task.refused
    ][:1]
    fitting = [each for each in need.services if each not in task.refused]
    fitting = fallback if fallback and (need.is_a_guess or not fitting) else fitting
    is_settled = len(fitting) == 1 and (fitting == fallback or not need.is_a_guess)
    task.services, task.suggested = (fitting, []) if is_settled else ([], fitting)
    task.need = None if fitting else words


def _pass_on_the_need(scene: Scene, words: str) -> Reply:
    scene.drop_task()
    message = scene.state.task = MessageTask(about="No service fits what they need.")
    messages.add_words(scene, message, Meaning(words=words))
    message.listening, message.is_question = False, True
    scene.say("no_service_fits")
    return messages.advance(scene, message)


def _recall_usual(scene: Scene, task: BookTask) -> None:
    statuses = ("confirmed", "completed")
    history = list_bookings(scene.tools, ListBookings(statuses=statuses, latest_first=True, limit=20))
    whose = fold(task.for_name or scene.state.caller.name or "")
    theirs = [booking for booking in history if fold(booking.name).startswith(whose)] or history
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
    on_offer = [service for service in scene.business.services if not service.staff_only] or scene.business.services
    services = [service for service in on_offer if service.id not in task.refused] or on_offer
    first = task.page * SERVICES_AT_ONCE
    if first >= len(services):
        task.page = first = 0
    page = services[first : first + SERVICES_AT_ONCE]
    if scene.state.keypad:
        scene.say("ask_service")
        choices = [(phrase("label", text=scene.service_name(s.id)), Option(service=s.id)) for s in page]
        return scene.ask_menu(Asked.SERVICE, choices, more=len(services) > len(page))
    for_newcomers = [service.id for service in services if service.customers == "new"]
    if not task.suggested and False in (task.says_returning, scene.state.caller.says_returning) and not scene.retrying:
        task.suggested = for_newcomers[:SERVICES_IN_THE_QUESTION] if scene.state.asked != Asked.SERVICE else []
    is_again = scene.retrying or (scene.state.asked == Asked.SERVICE and not scene.phrases)
    if task.suggested and any(guest.services for guest in task.guests):
        scene.say(
            "childs_is_settled", service=scene.service_name(next(g.services[0] for g in task.guests if g.services))
        )
    if task.suggested and (not is_again or (len(task.suggested) > 1 and not scene.retrying)):
        return _ask_between(scene, task.suggested)
    if task.listed_services and not task.page and is_again:
        return scene.ask(Asked.SERVICE, "ask_need")
    if task.page or is_again:
        task.listed_services = True
        scene.say("ask_service_again", services=[scene.service_name(service.id) for service in page])
        return scene.ask(Asked.SERVICE, None)
    if len(services) <= SERVICES_IN_THE_QUESTION and not task.listed_services:
        task.listed_services = True
        return _ask_between(scene, [service.id for service in page])
    return scene.ask(Asked.SERVICE, "ask_service")


def _ask_between(scene: Scene, services: list[str]) -> Reply:
    scene.say("ask_service_from", services=[phrase("some_service", service=scene.service_name(s)) for s in services])
    return scene.ask(Asked.SERVICE, None)


def _check_who_may_book(scene: Scene, task: BookTask) -> Reply | None:
    for service_id, guest in zip(task.all_services, party.people(scene, task), strict=True):
        service = scene.business.service(service_id)
        whose = None if guest.is_caller else guest.name or "?"
        if task.says_returning is None and guest.is_caller:
            task.says_returning = scene.state.caller.says_returning
        it_matters = service is not None and service.customers != "anyone" and not service.staff_only
        if it_matters and task.says_returning is None and not is_returning(scene.tools, whose):
            return scene.ask_yes_no(Asked.RETURNING, "ask_returning" if guest.is_caller else "ask_they_return")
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
        return _ask_between(scene, task.suggested)
    return None


def _read_back(scene: Scene, task: BookTask, visit: Visit) -> Reply:
    caller, business, guests = scene.state.caller, scene.business, party.people(scene, task)
    stand_in = scene.words("caller_ending", digits=scene.phone[-4:]) if scene.phone else "Unnamed caller"
    customer = CustomerDetails(
        name=guests[0].name or stand_in,
        phone=scene.phone,
        email=caller.email,
        name_unsure=caller.name_unsure or guests[0].name is None,
        dependant=not guests[0].is_caller,
        new_owner=caller.misgreeted,
        language=business.language if len(business.languages) > 1 else None,
    )
    is_theirs = trusts_caller_id(scene.tools) and scene.phone == scene.tools.actor.phone
    if is_theirs and (known := find_customer(scene.tools, customer)):
        customer = customer.model_copy(update={"name": known.name, "name_unsure": guests[0].name is None})
    names = [
        customer.name
        if (guest.name, guest.is_caller) == (guests[0].name, guests[0].is_caller)
        else guest.name or stand_in
        for guest in guests
    ]
    parts = [
        phrase(
            "part_for" if task.guests and not variants.has_pets(task) else "part",
            service=scene.booked_as(slot.service),
            staff=business.staff_name(slot.staff),
            name=name,
        )
        for slot, name in zip(visit, names, strict=True)
    ]
    if (not task.guests or variants.has_pets(task)) and len({slot.staff for slot in visit}) == 1:
        parts[:-1] = [phrase("some_service", service=scene.booked_as(slot.service)) for slot in visit[:-1]]
    if variants.has_pets(task) and len({(slot.service, slot.staff) for slot in visit}) == 1:
        parts = [phrase("part_each", part=parts[-1], count=len(visit))]
    if len(visit) == 1 and visit[0].session:
        parts = [classes.describe(scene, task, visit[0])]
    key = "read_booking" if guests[0].name and (not task.guests or variants.has_pets(task)) else "read_booking_unnamed"
    scene.say(key, parts=parts, start=scene.promised(visit[0]), name=customer.name)
    if task.guests:
        scene.say("read_in_turn")
    address = house_calls.read_back(scene, task)
    first = BookAppointment(
        service=visit[0].service,
        staff=visit[0].staff,
        start=visit[0].start,
        seats=len(visit[0].seats) or 1,
        customer=customer,
        then=tuple(
            NextPart(service=slot.service, staff=slot.staff, name=None if name == customer.name else name)
            for slot, name in zip(visit[1:], names[1:], strict=True)
        ),
        answers=task.answers,
        says_returning=task.says_returning,
        address=address,
        quoted=quoting.read_back(scene, visit, repeats=task.repeat is not None),
    )
    series = repeating.read_back(scene, task, task.repeat, first) if task.repeat else None
    intake.read_back(scene, task)
    _mention_one_like_it(scene, visit[0], customer.name)
    if caller.phone and caller.phone != scene.tools.actor.phone:
        scene.say("read_phone", phone=caller.phone)
    elif caller.email:
        scene.say("read_email", email=caller.email)
    return ask_consent(scene, series or first, visit)


def _mention_one_like_it(scene: Scene, slot: Slot, name: str) -> None:
    """Someone who meant to move their appointment, and was taken to want another, finds out before it is booked."""
    coming = list_bookings(scene.tools, ListBookings(upcoming=True))
    theirs = [each for each in coming if fold(each.name) == fold(name) and not each.session_id]
    at_that_time = [each for each in theirs if each.start_at == slot.start]
    from_before = [each for each in theirs if each.id not in scene.state.caller.unlocked]
    if alike := at_that_time or [each for each in from_before if base_of(each.service) == base_of(slot.service)]:
        scene.say("read_beside", what=scene.describe(alike[:1]), day=scene.wall(alike[0].start_at))
