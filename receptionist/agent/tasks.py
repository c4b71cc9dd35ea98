"""Triage: which specialist an utterance is for, and handing it over."""

from datetime import date

from calendar_core.constraints import ANY_DAY, ANY_TIME, Days
from calendar_core.tables import Booking
from receptionist.agent import booking, changing, contact, house_calls, messages, recalls, variants, waitlist
from receptionist.agent.main_menu import ask_what_next
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Finder, FindTask, LeaveWaitlistTask, MessageTask, MoveTask, Search, Task
from receptionist.business.variants import is_part_of
from receptionist.language.meaning import Asked, Details, Meaning, Need, Question, Request
from receptionist.tools.bookings import ListBookings, list_bookings

_BOOKING_CUES = frozenset({"availability", "earliest", "usual", "another"})


def triage(scene: Scene, heard: Meaning) -> bool:
    """Start the task that the words ask for, if it is not the one in hand. True if one was started."""
    task = _task_for(scene, heard)
    if task is None:
        return False
    state = scene.state
    is_detour = task.kind in ("lookup", "late", "message") or (state.asked == Asked.CONFIRM and heard.answer != "no")
    paused = state.task if isinstance(state.task, BookTask) and state.task.search.held and is_detour else state.paused
    if "not_now" in heard.remarks:
        paused = None
    if paused is state.task and paused:
        scene.say("not_booked_yet")
    scene.drop_task()
    state.task, state.paused = task, None if isinstance(task, BookTask) else paused
    return True


def absorb(scene: Scene, heard: Meaning) -> bool:
    """Whether the words told the task anything."""
    gave_particulars = variants.remember(scene, heard.details) | house_calls.remember(scene, heard.details)
    return _absorb(scene, heard) or (gave_particulars and scene.state.task is not None)


def _absorb(scene: Scene, heard: Meaning) -> bool:
    task = scene.state.task
    if isinstance(task, BookTask):
        return booking.absorb(scene, task, heard)
    if isinstance(task, MessageTask):
        return messages.absorb(scene, task, heard)
    about_a_booking = task is not None and scene.state.asked in (Asked.NAME, Asked.SPELL_NAME, Asked.REFERENCE)
    told = contact.absorb(scene, heard.giving(phone=None) if task else heard, name_is_callers=not about_a_booking)
    if isinstance(task, MoveTask):
        return changing.absorb_move(scene, task, heard) or told
    if isinstance(task, FindTask):
        return changing.absorb_find(scene, task, heard) or told
    return told


def advance(scene: Scene) -> Reply:
    """The next question, worked out afresh from the calendar."""
    state = scene.state
    reply = _advance(scene)
    if state.task is not None or state.paused is None or reply.follow != "listen":
        return reply
    scene.phrases[:] = [said for said in scene.phrases if not said.key.startswith(("ask_", "press"))]
    scene.say("back_to_booking")
    state.task, state.paused = state.paused, None
    return _advance(scene)


def _advance(scene: Scene) -> Reply:
    state = scene.state
    state.proposal_id = None
    match state.task:
        case BookTask() as task:
            return booking.advance(scene, task)
        case MoveTask() as task:
            return changing.advance_move(scene, task)
        case MessageTask() as task:
            return messages.advance(scene, task)
        case LeaveWaitlistTask():
            return waitlist.advance_leaving(scene)
        case FindTask(kind="cancel") as task:
            return changing.advance_cancel(scene, task)
        case FindTask(kind="lookup") as task:
            return changing.advance_lookup(scene, task)
        case FindTask() as task:
            return changing.advance_late(scene, task)
    if state.recalls_for:
        return recalls.ask(scene)
    if state.topic:
        return scene.ask(Asked.SERVICE, "ask_which_service")
    return ask_what_next(scene, Asked.ANYTHING_ELSE if state.outcome else Asked.OPEN)


def _task_for(scene: Scene, heard: Meaning) -> Task | None:
    said = heard.details
    state, current, request = scene.state, scene.state.task, heard.one(Request)
    kind = current.kind if current else None
    # "Move it" means the booking under discussion.
    known = current.finder.booking_ids if isinstance(current, MoveTask | FindTask) else state.in_mind
    points_back = said.when.from_days or said.when.from_times
    points_elsewhere = points_back or said.for_name
    finder = Finder(booking_ids=[] if points_elsewhere else list(known))
    names_a_time = bool(said.when.days or said.when.times)
    match heard.task:
        case "late" if kind == "book" and not _like_theirs(scene, said):
            return None  # "I'm on my way" asks for the first time that is free
        case "late":
            return FindTask(kind="late", words=heard.words)
        case "reschedule" | "book" | None if isinstance(current, BookTask) and _is_in_place_of_theirs(scene, heard):
            search = current.search.model_copy(update={"held": None})
            return MoveTask(finder=Finder(services=current.services[:1]), search=search)
        case "reschedule" if kind == "book" and _is_under_way(current) and not points_elsewhere:
            return None  # "change it to Friday" corrects the booking being made
        case "reschedule":
            return None if kind == "move" else MoveTask(finder=finder)
        case "cancel" if current is None and len(said.services) == 2 and "instead" in said.cues:
            return MoveTask(finder=finder)
        case "cancel":
            return None if kind == "cancel" else FindTask(kind="cancel", finder=finder)
        case "lookup":
            return (
                None
                if kind == "lookup"
                else FindTask(kind="lookup", wants_reference=bool(request and request.wants_reference))
            )
        case "message":
            about = f'Had said: "{current.opening}"' if isinstance(current, BookTask) and current.opening else ""
            return None if kind == "message" else MessageTask(about=about)
        case "book" if kind == "message" and not (said.services or names_a_time):
            return None
        case "book" if kind == "move" and "another" not in said.cues:
            return None  # "do you have Friday?" is about the move
        case "book" if kind in ("cancel", "lookup") and state.asked == Asked.WHICH_BOOKING:
            return None
        case "book" if kind == "cancel" and known and not (said.services or said.for_name or said.for_relation):
            return MoveTask(finder=finder)  # "and I'd like to come on Friday instead"
        case "book" if current is None and request and request.about_theirs and _has_it_then(scene, said):
            return FindTask(kind="lookup", is_a_guess=True)  # "about my filling next week"
    if current is None and said.shift and heard.task in (None, "book") and not said.services:
        return MoveTask(finder=finder if finder.booking_ids else Finder(days=said.when.days))
    if current is None and points_back and heard.task in (None, "book") and not heard.one(Question):
        # "I have an appointment on Tuesday" is about that one, whether or not another day follows.
        adds_to_it = "also" in said.cues and (said.services or said.seats)
        is_a_move = said.when.names_a_target or adds_to_it or "cannot_come" in heard.remarks
        return MoveTask() if is_a_move else FindTask(kind="lookup", is_a_guess=True)
    if (
        current is None
        and heard.task in (None, "book")
        and ({"earlier", "later"} & said.cues or (said.when.steps and "instead" in said.cues))
        and _like_theirs(scene, said)
    ):
        return MoveTask(finder=finder)  # "could you get us in sooner for the trim?"
    if current is None and heard.task in (None, "book") and (clashing := _on_a_day_that_is_ruled_out(scene, said)):
        return MoveTask(finder=Finder(days=Days.on(clashing)))
    if (
        current is None
        and state.in_mind
        and scene.last_said("have_booking", "now_at")
        and "checks" in heard.remarks
        and names_a_time
    ):
        return FindTask(kind="lookup")
    if current is None and state.in_mind and scene.last_said("have_booking", "now_at") and _corrects(heard):
        return MoveTask(finder=finder, same_time=True)
    wants_a_booking = (
        said.services
        or said.staff
        or said.repeat
        or said.party
        or said.seats
        or ((said.variants or said.address) and not heard.one(Question))
        or heard.one(Need)
        or names_a_time
        or said.when.unclear
        or _BOOKING_CUES & said.cues
        or (state.mentioned and "goes_ahead" in heard.remarks and not heard.one(Question))
    )
    if (heard.task == "book" and kind != "book") or (current is None and wants_a_booking):
        asked_about = [service for question in heard.all(Question) for service in question.about.services]
        services = [] if heard.one(Need) else asked_about[:1] or list(state.mentioned)
        is_the_same = "likewise" in said.cues or ("also" in said.cues and names_a_time and not heard.one(Need))
        services = services or (booking.services_to_repeat(scene) if is_the_same and not said.services else [])
        return BookTask(services=services, search=state.asked_about or Search())
    return None


def _like_theirs(scene: Scene, said: Details) -> list[Booking]:
    """The coming bookings that the words may be about."""
    is_new = "another" in said.cues or said.party or said.repeat
    coming = [] if is_new else list_bookings(scene.tools, ListBookings(upcoming=True))
    return [each for each in coming if not said.services or any(is_part_of(each.service, s) for s in said.services)]


def _has_it_then(scene: Scene, said: Details) -> bool:
    days = said.when.days
    if not (days and said.services) or said.cues or said.for_name or said.for_relation or said.when.from_days:
        return False
    starts = (scene.wall(each.start_at) for each in _like_theirs(scene, said))
    return any(start.date() in days and start.time() in (said.when.times or ANY_TIME) for start in starts)


def _on_a_day_that_is_ruled_out(scene: Scene, said: Details) -> date | None:
    """ "I'm away on the 21st, what have you the week after?" is a move for someone who is booked on the 21st."""
    wanted = said.when.days
    if not (wanted or said.cues & _BOOKING_CUES) or said.for_name or said.for_relation:
        return None
    allowed = Days(not_ranges=wanted.not_ranges, not_weekdays=wanted.not_weekdays) if wanted else ANY_DAY
    days = (scene.wall(booking.start_at).date() for booking in _like_theirs(scene, said))
    return next((day for day in days if day not in allowed or day in said.when.other_days), None)


def _is_in_place_of_theirs(scene: Scene, heard: Meaning) -> bool:
    """What was taken for a new booking turns out to be a move: "no, instead of the one that I have"."""
    said, request, was_warned = heard.details, heard.one(Request), scene.last_said("read_beside")
    days, times = said.when.days, said.when.times
    wants_another_time = said.when.names_a_target and bool((days and days.ranges) or (times and times.windows))
    if was_warned and not (wants_another_time or said.services or said.staff or said.shift):
        return heard.task == "reschedule" or "instead" in said.cues
    means_theirs = request is not None and request.task == "reschedule" and request.about_theirs
    return means_theirs and not said.when.is_named and bool(_like_theirs(scene, said))


def _corrects(heard: Meaning) -> bool:
    """A new day, time or person straight after a booking was told, with nothing that asks for a second booking."""
    said = heard.details
    if said.services and said.not_services and not (said.for_name or said.for_relation):
        return True  # "a checkup instead of the cleaning"
    is_new = (
        said.seats
        or said.services
        or said.repeat
        or said.party
        or said.for_name
        or said.for_relation
        or "another" in said.cues
    )
    is_second_thought = (
        heard.task is None or heard.answer == "no" or "retraction" in heard.moves or "instead" in said.cues
    )
    return (
        bool(said.when.days or said.when.times or said.staff or said.variants)
        and not is_new
        and bool(is_second_thought)
    )


def _is_under_way(task: Task | None) -> bool:
    return isinstance(task, BookTask) and bool(task.services and (task.search.days or task.search.times))
