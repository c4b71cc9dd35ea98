"""Answering questions from the business's own facts. What is not there is taken down for staff, never guessed."""

import re
from dataclasses import replace
from datetime import date, time
from itertools import groupby

from calendar_core.constraints import Days
from calendar_core.rules import Shift
from receptionist.agent.reply import Phrase, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, MessageTask, State
from receptionist.business.hours import WEEKDAYS
from receptionist.business.parts import Service
from receptionist.language.meaning import Understanding, When

MAX_QUESTIONS_TAKEN_DOWN = 5
LISTED_AT_ONCE = 6
PRICED_AT_ONCE = 4
_FOLLOWS_ON = re.compile(r"\W*(?:(?:ok|okay|oh)\W+)?(?:and|what about|how about)\b", re.IGNORECASE)
_NOW = re.compile(r"\b(?:now|still|at the moment|currently)\b", re.IGNORECASE)


def answer(scene: Scene, heard: Understanding, words: str, faq: int | None) -> None:
    """Says the answer. It leaves `state.topic` set when the question needs a service to go with it."""
    scene.state.topic, scene.state.last_topic = None, heard.topic if scene.state.task is None else None
    if faq is not None:
        scene.say("owner_text", text=scene.business.faq[faq].answer)
    elif not _answer_from_facts(scene, heard, words):
        _take_down(scene, heard.question or words)
        return
    scene.reach("answered")


def with_the_topic_in_hand(state: State, heard: Understanding, words: str) -> Understanding:
    """ "And Saturday?" goes on with the last question, and a lone service answers "for which service?"."""
    topic, state.last_topic = state.last_topic, None
    if state.topic and heard.services and heard.intent in (None, "book"):
        return replace(heard, intent="question", topic=state.topic)
    subject = heard.when.days or heard.staff if topic in ("hours", "staff") else heard.services
    if topic and subject and heard.topic is None and heard.when.times is None and _FOLLOWS_ON.match(words):
        return replace(heard, intent="question", topic=topic)
    return replace(heard, topic=None, intent=None) if heard.topic == "staff" and "any_staff" in heard.cues else heard


def _answer_from_facts(scene: Scene, heard: Understanding, words: str) -> bool:
    business = scene.business
    day = heard.when.days.single if heard.when.days else None
    match heard.topic:
        case "services" | "staff" if heard.staff and heard.services:
            _can_they(scene, heard.staff, heard.services[0])
        case "services" if heard.staff:
            _about_a_person(scene, heard.staff, replace(heard, topic="staff"))
        case "staff" if day and not heard.staff and business.rules.open_shifts(day):
            rules = business.rules
            working = [member.name for member in business.staff if rules.working_shifts(rules.staff[member.id], day)]
            scene.say("staff_in" if working else "day_full", day=day, staff=working[:LISTED_AT_ONCE])
        case "staff" if day and not heard.staff:
            _hours(scene, heard)
        case "hours" if heard.when.days is None and not heard.staff and _NOW.search(words):
            scene.say("open_now" if business.rules.is_open(scene.tools.work.now) else "shut_now")
            _hours(scene, replace(heard, when=When(days=Days.on(scene.today))))
        case "phone" if business.phone:
            scene.say("our_number", phone=business.phone)
        case "phone" if scene.channel != "chat":
            scene.say("this_number")
        case "hours" | "staff" if heard.staff:
            _about_a_person(scene, heard.staff, heard)
        case "hours":
            _hours(scene, heard)
        case "address" if business.address:
            scene.say("address", address=business.address.rstrip("."))
        case "price" | "duration":
            return _about_services(scene, heard)
        case "services":
            offered = heard.services or [service.id for service in business.services[:LISTED_AT_ONCE]]
            scene.say("services", services=[scene.service_name(service) for service in offered])
            scene.state.mentioned = list(heard.services)
        case "staff" if heard.services:
            names = [member.name for member in business.staff_for(heard.services[0])[:LISTED_AT_ONCE]]
            scene.say("staff_for", service=business.service_name(heard.services[0]), staff=names)
        case "staff":
            scene.say("staff", staff=[member.name for member in business.staff[:LISTED_AT_ONCE]])
        case "abilities":
            scene.say("abilities")
        case _:
            return False
    return True


def _about_services(scene: Scene, heard: Understanding) -> bool:
    state, business = scene.state, scene.business
    in_hand = state.task.services if isinstance(state.task, BookTask) else []
    meant = heard.services or in_hand or state.mentioned
    services = [service for service in business.services if not meant or service.id in meant]
    if heard.topic == "price" and not all(service.price for service in services):
        return False
    if len(services) > PRICED_AT_ONCE:
        state.topic = heard.topic
        return True
    in_hand_staff = state.task.search.staff if isinstance(state.task, BookTask) else None
    for service in services:
        _quote(scene, service, heard.staff or in_hand_staff, is_price=heard.topic == "price")
    state.mentioned = list(meant)
    return True


def _quote(scene: Scene, service: Service, staff: str | None, is_price: bool) -> None:
    """The usual figure and whoever differs from it, or just the figure of the person who was named."""
    usual = service.price or "" if is_price else _length(service.minutes)
    own = {
        member.id: member.prices.get(service.id, usual)
        if is_price
        else _length(member.minutes.get(service.id, service.minutes))
        for member in scene.business.staff_for(service.id)
    }
    figure = own.get(staff or "", usual)
    scene.say("price" if is_price else "duration", service=scene.service_name(service.id), price=figure, length=figure)
    differing = [] if staff in own else [(person, value) for person, value in own.items() if value != usual]
    for person, value in differing[:PRICED_AT_ONCE]:
        scene.say("with_staff", staff=scene.business.staff_name(person), figure=value)


def _length(total_minutes: int) -> str:
    hours, minutes = divmod(total_minutes, 60)
    parts = [f"{hours} hour{'s' * (hours > 1)}"] * bool(hours) + [f"{minutes} minutes"] * bool(minutes)
    return " and ".join(parts)


def _hours(scene: Scene, heard: Understanding) -> None:
    business, days = scene.business, heard.when.days
    if day := days.single if days else None:
        closure = next((closure for closure in business.closures if day in closure.days), None)
        if shifts := business.rules.open_shifts(day):
            scene.say("open_on", day=day, shifts=_shifts(shifts))
        else:
            reason = closure.reason if closure else ""
            scene.say("closed_for" if reason else "closed", day=day, reason=reason)
        return
    if days and days.weekdays:
        for weekday in days.weekdays:
            shifts, example = business.rules.hours.get(weekday, ()), date.fromordinal(weekday + 1)
            scene.say("open_weekday" if shifts else "closed_weekday", day=example, shifts=_shifts(shifts))
        return
    spells = []
    for shifts, run in groupby(WEEKDAYS, key=lambda weekday: business.hours.get(weekday, ())):
        names = [weekday.title() for weekday in run]
        if shifts:
            label = phrase("days_from_to", first=names[0], last=names[-1]) if len(names) > 1 else names[0]
            spells.append(phrase("spell", days=label, shifts=_shifts(shifts)))
    scene.say("open_weekly", spells=spells)


def _can_they(scene: Scene, staff_id: str, service_id: str) -> None:
    business, service = scene.business, scene.service_name(service_id)
    able = business.staff_for(service_id)
    scene.state.mentioned = [service_id]
    if any(member.id == staff_id for member in able):
        scene.say("staff_does", staff=business.staff_name(staff_id), services=[service])
    else:
        others = [member.name for member in able[:LISTED_AT_ONCE]]
        scene.say("staff_cannot", staff=business.staff_name(staff_id), service=service, others=others)


def _about_a_person(scene: Scene, staff_id: str, heard: Understanding) -> None:
    business, rules = scene.business, scene.business.rules
    staff, name = rules.staff[staff_id], business.staff_name(staff_id)
    if day := heard.when.days.single if heard.when.days else None:
        shifts = rules.working_shifts(staff, day)
        scene.say("staff_on" if shifts else "staff_off_day", staff=name, day=day, shifts=_shifts(shifts))
        return
    if heard.topic == "staff":
        does = [scene.service_name(service.id) for service in business.services if staff.does(service.id)]
        scene.say("staff_does", staff=name, services=does[:LISTED_AT_ONCE])
    weekly = rules.hours if staff.hours is None else staff.hours
    if days := [WEEKDAYS[index].title() for index in range(7) if weekly.get(index) and rules.hours.get(index)]:
        scene.say("staff_days", staff=name, days=days)


def _shifts(shifts: tuple[Shift, ...]) -> list[Phrase]:
    def clock(minute: int) -> time:
        return time(minute // 60 % 24, minute % 60)

    return [phrase("shift", start=clock(start), end=clock(end)) for start, end in shifts]


def _take_down(scene: Scene, question: str) -> None:
    state = scene.state
    if state.notes_left >= MAX_QUESTIONS_TAKEN_DOWN:
        scene.say("cannot_answer")
        return
    scene.leave_note("question", question)
    scene.say("question_noted")
    scene.reach("message")
    if state.task is None and scene.phone is None and state.caller.email is None and not state.caller.no_contact:
        state.task = MessageTask(taken=True, is_question=True)
