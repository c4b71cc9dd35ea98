"""Answering questions from the business's own facts. What is not there is taken down for staff, never guessed."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, time
from itertools import groupby

from calendar_core.constraints import Days
from calendar_core.rules import Shift
from receptionist.agent import house_calls, quoting
from receptionist.agent.reply import Phrase, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, MessageTask, State
from receptionist.business.hours import WEEKDAYS
from receptionist.business.places import is_in_area
from receptionist.language.meaning import Details, Meaning, Question, Request

MAX_QUESTIONS_TAKEN_DOWN = 5
LISTED_AT_ONCE = 6


def answer_all(scene: Scene, heard: Meaning, in_hand: Sequence[str] = ()) -> None:
    """It leaves `state.topic` set when a question needs a service to go with it."""
    state, unanswered = scene.state, []
    postcode = heard.details.postcode if scene.business.service_area else None
    if isinstance(state.task, BookTask):
        in_hand = state.task.services
    for question in dict.fromkeys(heard.all(Question)):
        state.topic, state.last_topic = None, question.topic if state.task is None else None
        said_before = len(scene.phrases)
        if question.faq is not None and (answer := scene.business.faq[question.faq].answer):  # empty if untranslated
            if question.is_reworded:
                scene.say("often_asked", question=scene.business.faq[question.faq].question)
            scene.say("owner_text", text=answer)
        elif postcode and question.topic not in ("price", "duration", "hours"):
            is_covered = is_in_area(postcode, scene.business.service_area)
            scene.say("inside_area" if is_covered else "outside_area", postcode=postcode)
        elif question.is_about_the_area and scene.business.service_area:
            house_calls.tell_the_area(scene)
        elif (
            question.faq is not None
            or question.unlisted
            or (question.topic == "services" and question.related is not None and not question.about.services)
            or not _answer_from_facts(scene, question, in_hand, "together" in heard.details.cues)
        ):
            unanswered.append(question)
            continue
        scene.phrases[said_before:] = [
            each for each in scene.phrases[said_before:] if each not in scene.phrases[:said_before]
        ]
        scene.reach("answered")
    if unanswered:
        _take_down(scene, heard.words, unanswered[0])


def with_the_service_asked_for(state: State, heard: Meaning) -> Meaning:
    """A lone service answers "for which service?"."""
    if state.topic and heard.details.services and heard.task in (None, "book") and not heard.details.when.is_named:
        return (heard if isinstance(state.task, BookTask) else heard.without(Details, Request)).plus(
            Question(state.topic, heard.words, heard.details)
        )
    return heard


def _answer_from_facts(scene: Scene, question: Question, in_hand: Sequence[str], together: bool) -> bool:
    business, about = scene.business, question.about
    day = about.when.days.single if about.when.days else None
    match question.topic:
        case "services" | "staff" if about.staff and about.services:
            _can_they(scene, about.staff, about.services[0])
        case "services" if about.staff:
            _about_a_person(scene, about.staff, replace(question, topic="staff"))
        case "staff" if day and not about.staff and business.rules.open_shifts(day):
            rules = business.rules
            working = [member.name for member in business.staff if rules.working_shifts(rules.staff[member.id], day)]
            scene.say("staff_in" if working else "day_full", day=day, staff=working[:LISTED_AT_ONCE])
        case "staff" if day and not about.staff:
            _hours(scene, about.when.days)
        case "hours" if about.when.days is None and not about.staff and question.right_now:
            scene.say("open_now" if business.rules.is_open(scene.tools.work.now) else "shut_now")
            _hours(scene, Days.on(scene.today))
        case "phone" if business.phone:
            scene.say("our_number", phone=business.phone)
        case "phone" if scene.channel != "chat":
            scene.say("this_number")
        case "hours" | "staff" if about.staff:
            _about_a_person(scene, about.staff, question)
        case "hours":
            _hours(scene, about.when.days)
        case "address" if business.address:
            scene.say("address", address=business.address.rstrip("."))
        case "price" | "duration":
            return quoting.answer(scene, question, in_hand, together)
        case "services":
            offered = about.services or [service.id for service in business.services[:LISTED_AT_ONCE]]
            scene.say("services", services=[scene.service_name(service) for service in offered])
            scene.state.mentioned = list(about.services)
        case "staff" if about.services:
            names = [member.name for member in business.staff_for(about.services[0])[:LISTED_AT_ONCE]]
            scene.say("staff_for", service=business.service_name(about.services[0]), staff=names)
        case "staff":
            scene.say("staff", staff=[member.name for member in business.staff[:LISTED_AT_ONCE]])
        case "abilities":
            scene.say("abilities")
        case _:
            return False
    return True


def _hours(scene: Scene, days: Days | None) -> None:
    business = scene.business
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
        names = [_weekday(WEEKDAYS.index(weekday)) for weekday in run]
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


def _about_a_person(scene: Scene, staff_id: str, question: Question) -> None:
    business, rules, about = scene.business, scene.business.rules, question.about
    staff, name = rules.staff[staff_id], business.staff_name(staff_id)
    if day := about.when.days.single if about.when.days else None:
        shifts = rules.working_shifts(staff, day)
        scene.say("staff_on" if shifts else "staff_off_day", staff=name, day=day, shifts=_shifts(shifts))
        return
    if question.topic == "staff":
        does = [scene.service_name(service.id) for service in business.services if staff.does(service.id)]
        scene.say("staff_does", staff=name, services=does[:LISTED_AT_ONCE])
    weekly = rules.hours if staff.hours is None else staff.hours
    if days := [_weekday(index) for index in range(7) if weekly.get(index) and rules.hours.get(index)]:
        scene.say("staff_days", staff=name, days=days)


def _weekday(index: int) -> Phrase:
    return phrase("weekday", day=date.fromordinal(index + 1))


def _shifts(shifts: tuple[Shift, ...]) -> list[Phrase]:
    def clock(minute: int) -> time:
        return time(minute // 60 % 24, minute % 60)

    return [phrase("shift", start=clock(start), end=clock(end)) for start, end in shifts]


def _take_down(scene: Scene, words: str, question: Question) -> None:
    """Staff get the whole turn, since a question often rests on what was said around it."""
    state = scene.state
    if state.notes_left >= MAX_QUESTIONS_TAKEN_DOWN:
        scene.say("cannot_answer")
        return
    scene.leave_note("question", words)
    related = None if question.related is None else scene.business.faq[question.related]
    if related and related.answer:
        scene.say("related_answer", question=related.question, answer=related.answer)
    else:
        _say_it_is_not_known(scene, question)
    scene.reach("message")
    if state.task is None and scene.phone is None and state.caller.email is None and not state.caller.no_contact:
        state.task = MessageTask(taken=True, is_question=True)


def _say_it_is_not_known(scene: Scene, question: Question) -> None:
    scene.say("not_on_the_list" if question.unlisted else "question_noted")
    if question.unlisted and question.about.services:
        scene.say("nearest_service", service=scene.service_name(question.about.services[0]))
        if question.topic in ("price", "duration"):
            quoting.answer(scene, question, (), together=False)
    elif question.unlisted:
        listed = [service.id for service in scene.business.services if not service.staff_only][:LISTED_AT_ONCE]
        scene.say("services", services=[scene.service_name(service) for service in listed])
