"""Questions that are about the booking in hand, and that only the conversation so far can answer."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from calendar_core.constraints import ANY_DAY, ANY_TIME
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, MoveTask, Search
from receptionist.business.variants import Key
from receptionist.language.meaning import (
    Asked,
    Details,
    Meaning,
    Need,
    Question,
    When,
)


def taken_in_context(scene: Scene, heard: Meaning) -> Meaning:
    """The turn without the questions that are answered here, and with the details that they give."""
    for step in (_confirm_what_they_check, _tell_their_number, _about_the_day_in_hand, _with_the_work_asked_for):
        heard = step(scene, heard)
    return _without_the_questions_day(scene, heard)


def _confirm_what_they_check(scene: Scene, heard: Meaning) -> Meaning:
    """ "That's both, right?" is answered before the booking goes on, and is no question for staff."""
    task, read = scene.state.task, scene.state.read_back if scene.state.proposal_id else None
    if not isinstance(task, BookTask | MoveTask) or not ("checks" in heard.remarks or "also" in heard.details.cues):
        return heard
    services = read.services if read else task.all_services if isinstance(task, BookTask) else []
    staff = read.staff if read else [task.search.staff or ""]
    if "checks" not in heard.remarks:  # "and the cut too", when it is there already
        if not (heard.details.services and agrees(scene, heard, task.search.held, services, staff)):
            return heard
    elif not agrees(scene, heard, task.search.held, services, staff):
        return heard
    scene.say("as_noted")
    return heard.without(Question).plus(*(each for each in heard.all(Question) if each.topic in ("price", "duration")))


def agrees(scene: Scene, heard: Meaning, start: datetime | None, services: Sequence[str], staff: Sequence[str]) -> bool:
    """Whether the turn names some detail, and none but these."""
    said, asked = heard.details, heard.all(Question)
    told = [said, *(each.about for each in asked)]
    is_about_more = said.party or said.repeat or said.seats or said.shift or said.for_name or said.for_relation
    if is_about_more or said.variants or said.address or heard.one(Need) or heard.answer == "no":
        return False
    have = {each for key in map(Key.of, services) for each in (key.service, *key.add_ons)}

    search = scene.state.task.search if isinstance(scene.state.task, BookTask | MoveTask) else None
    if said.unknown_staff or set(said.not_staff) & set(staff) or set(said.not_services) & have:
        return False

    def fits(each: Details) -> bool:
        wall, when = scene.wall(start) if start else None, each.when
        if wall:
            is_then = wall.date() in (when.days or ANY_DAY) and wall.time() in (when.times or ANY_TIME)
        else:
            is_then = search is not None and when.days in (None, search.days) and when.times in (None, search.times)
        return is_then and not when.unclear and set(each.services) <= have and each.staff in (None, *staff)

    names_one = any(each.services or each.staff or (start and each.when.is_named) for each in told)
    return names_one and all(map(fits, told)) and all(each.faq is None for each in asked)


def _tell_their_number(scene: Scene, heard: Meaning) -> Meaning:
    if "my_number" not in heard.remarks or not heard.one(Question) or heard.details.phone or not scene.phone:
        return heard
    scene.say("number_is", phone=scene.phone)
    return heard.without(Question)


def _about_the_day_in_hand(scene: Scene, heard: Meaning) -> Meaning:
    """ "When do you open?", once a day is chosen, is about that day."""
    task, question = scene.state.task, heard.one(Question)
    days = task.search.days if isinstance(task, BookTask | MoveTask) else None
    if not (days and question and question.topic == "hours") or question.about.when.days:
        return heard
    if "asks_for_times" in heard.remarks:
        return heard.without(Question).giving(cues=heard.details.cues | {"availability"})
    if (times := question.about.when.times) and times.single and not heard.details.when.is_named:
        heard = heard.giving(when=When(times=times))  # "are you open at eight?"
    if not days.single:
        return heard
    about_it = replace(question, about=replace(question.about, when=When(days)))
    return replace(heard, acts=tuple(about_it if act is question else act for act in heard.acts))


def _without_the_questions_day(scene: Scene, heard: Meaning) -> Meaning:
    """ "Can she eat that morning?" asks for no morning."""
    asked = [each for each in heard.all(Question) if each.faq is not None or not (scene.state.task or each.unlisted)]
    is_theirs = heard.task is None and any(each.about.when == heard.details.when for each in asked)
    return heard.giving(when=When()) if is_theirs and not heard.details.services else heard


def _with_the_work_asked_for(scene: Scene, heard: Meaning) -> Meaning:
    """ "And can you check the brakes?", beside a booking, is part of it."""
    question, said = heard.one(Question), heard.details
    if (
        question
        and question.about.staff
        and question.faq is None
        and scene.state.asked == Asked.OFFER_ALTERNATIVE
        and question.topic == "other"
    ):
        return heard.without(Question).giving(staff=question.about.staff)  # "are any of those with Imani?"
    is_booking = heard.task == "book" or isinstance(scene.state.task, BookTask)
    if not (is_booking and question and question.about.services and "asks_for_work" in heard.remarks):
        return heard
    if question.topic not in ("other", "services") or question.faq is not None or question.unlisted:
        return heard
    services = tuple(dict.fromkeys((*said.services, *question.about.services)))
    return heard.without(Question).plus(*heard.all(Question)[1:]).giving(services=services, cues=said.cues | {"also"})


def asked_about(scene: Scene, heard: Meaning) -> Search | None:
    """After "is Theo in on Saturday?", a booking is with Theo and on Saturday unless they say otherwise."""
    about = next((each.about for each in heard.all(Question) if each.topic in ("staff", "hours")), None)
    if about is None or scene.state.task is not None:
        return None
    day = about.when.days.single if about.when.days else None
    is_open = day and not any(each.key in ("closed", "closed_for", "staff_off_day") for each in scene.phrases)
    return Search(staff=about.staff, days=about.when.days if is_open else None)
