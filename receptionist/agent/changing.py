"""The specialists for a booking that exists: moving it, cancelling it, looking it up and running late for it."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby

from calendar_core.constraints import ANY_DAY, DayRange, Days, Times
from calendar_core.slots import Visit
from calendar_core.tables import Booking
from receptionist.agent import amending, classes, finding, repeating, variants, wishes
from receptionist.agent.main_menu import ask_what_next
from receptionist.agent.negotiation import Negotiation, parts_for
from receptionist.agent.read_back import ask_consent
from receptionist.agent.reply import Reply
from receptionist.agent.scene import Scene
from receptionist.agent.state import FindTask, MoveTask, Search
from receptionist.agent.transfer import get_a_person
from receptionist.business.prices import total
from receptionist.business.variants import Key, is_part_of
from receptionist.language.meaning import Asked, Meaning, When
from receptionist.language.phrasing import with_window
from receptionist.tools.access import check_change
from receptionist.tools.bookings import CancelBooking, ListBookings, RescheduleBooking, list_bookings
from receptionist.tools.context import Refused
from receptionist.tools.particulars import check_particulars
from receptionist.tools.series import CancelSeries, MoveSeries, plan_move

TOLD_AT_ONCE = 3


def absorb_move(scene: Scene, task: MoveTask, heard: Meaning) -> bool:
    said = heard.details
    when, finder, search = said.when, task.finder, task.search
    points_back = when.from_days or when.from_times
    finder.every_one |= "every_one" in said.cues
    if scene.state.asked in (Asked.WHICH_BOOKING, Asked.REFERENCE, Asked.SCOPE) and not points_back:
        return finding.absorb(scene, finder, heard, when.days, when.times) or "every_one" in said.cues
    told = amending.absorb(task, said) or said.scope not in (None, finder.scope)
    finder.scope = said.scope or finder.scope
    new = [each for each in said.services if not _has_one_for(scene, each, finder.booking_ids)]
    add_ons = {each for service in scene.business.services for each in service.add_ons}
    if new and "also" in said.cues and "instead" not in said.cues and not add_ons & set(new):
        task.also, told, heard = new, True, heard.giving(services=())
        scene.say("will_add_after", service=scene.service_name(new[0]))
    elif len(new) == 1:
        task.service, told = new[0], True
        heard = heard.giving(services=tuple(each for each in said.services if each not in new))
        task.is_replacement = "only" in said.cues
    if not finder.booking_ids or said.for_name:
        # "Move my haircut to James" names the new staff member; "my haircut with James" may name the old one.
        told |= finding.absorb(scene, finder, heard.giving(staff=None), when.from_days, when.from_times)
    if points_back and not when.names_a_target:
        finder.times = finder.times or when.times
        heard = heard.giving(when=When())
    if said.shift and not (when.steps and when.times):
        task.shift = said.shift
        return True
    if when.steps or when.days:
        task.steps = [] if when.days and "earlier" in said.cues else list(when.steps)  # "sooner, like Friday"
        told |= bool(task.steps)
    task.same_time |= "same_time" in said.cues
    if said.change == "date" and when.days is None:
        search.days, told = None, True
    if said.change == "time" and when.times is None:
        search.times, task.same_time, told = None, False, True
    if "sooner" in heard.remarks and not (search.offered or heard.details.when.is_named):
        task.relative = "sooner"
        return True
    if search.held is None and {"earlier", "later", "same_day"} & said.cues:
        task.relative = next(cue for cue in ("earlier", "later", "same_day") if cue in said.cues)
    return wishes.absorb(scene, search, heard) or told or bool({"same_time"} & said.cues or task.relative)


def advance_move(scene: Scene, task: MoveTask) -> Reply:
    newly_found = not task.finder.booking_ids or scene.state.asked == Asked.WHICH_BOOKING
    visit = _find_changeable(scene, task)
    if isinstance(visit, Reply):
        return visit
    search, old = task.search, scene.wall(visit[0].start_at)
    task.changes_address &= any(scene.business.is_away(each.service) for each in visit)
    if task.changes_address and (question := amending.change_the_address(scene, task, visit)):
        return question
    if question := _settle_the_service(scene, task, visit[0]):
        return question
    if newly_found and search == Search(days=Days.on(old.date())) and not (task.relative or task.service or task.shift):
        search.days = None  # it only said which booking
    _fill_from_the_booking(scene, task, visit)
    search.near = search.near or old.date()  # "the following Monday" counts from it
    if newly_found and scene.state.asked != Asked.WHICH_BOOKING:
        _tell(scene, visit)
    services = [task.service or visit[0].service, *(booking.service for booking in visit[1:])]
    parts = parts_for(scene, search, services, [booking.staff for booking in visit])
    ids = tuple(booking.id for booking in visit)
    if classes.is_a_class(scene, services) and len(visit) == 1:
        target = classes.hold_for_a_move(scene, search, services[0], visit[0])
    else:
        target = Negotiation(scene, search, parts, ids).settle()
    if isinstance(target, Reply):
        return target
    scene.phrases[:] = [each for each in scene.phrases if each.key != "have_booking"]  # the read-back names it
    staff = tuple(slot.staff for slot in target)
    if not task.service and target[0].start == old and staff == tuple(booking.staff for booking in visit):
        scene.say("already_then")
        search.days = search.times = None
        task.same_time = False
        return scene.ask(Asked.DATE_TIME, "ask_new_date_time")
    start = scene.wall(target[0].start)
    is_that_day = start.date() == old.date() and not visit[0].window_minutes
    if task.service and task.finder.scope != "one":
        task.finder.scope = "one"
        scene.say("one_date_at_a_time")
    stays = start == old and staff == tuple(booking.staff for booking in visit)
    scene.say(
        ("read_swap_in_place" if stays else "read_swap")
        if task.service
        else "read_new_staff"
        if start == old
        else "read_move_that_day"
        if is_that_day
        else "read_move",
        what=scene.describe(visit),
        old=scene.promised(visit[0]),
        start=scene.promised(target[0]) if task.service else with_window(start, visit[0].window_minutes),
        staff=scene.staff_names(staff),
        service=scene.service_name(services[0]),
    )
    if task.service and (price := total([scene.business.price_of(slot.service, slot.staff) for slot in target])):
        scene.say("read_total", price=price)
    if task.finder.scope != "one":
        return _read_back_series_move(scene, task, visit, target)
    move = RescheduleBooking(booking_id=ids[0], along_with=ids[1:], start=start, staff=staff, service=task.service)
    return ask_consent(scene, move, target, changes=visit)


def absorb_find(scene: Scene, task: FindTask, heard: Meaning) -> bool:
    said = heard.details
    when = said.when
    if task.kind == "cancel" and "every_one" in said.cues:
        task.finder.every_one = True
    if task.kind == "cancel" and said.seats and classes.has_several_seats(scene):
        task.seats, heard = abs(said.seats), heard.giving(for_name=None, for_relation=None)
    told = finding.absorb(scene, task.finder, heard, when.from_days or when.days, when.from_times or when.times)
    return told or bool(said.seats and task.seats) or (task.finder.every_one and "every_one" in said.cues)


def advance_cancel(scene: Scene, task: FindTask) -> Reply:
    visit = _find_changeable(scene, task)
    if isinstance(visit, Reply):
        return visit
    if (scope := task.finder.scope) and scope != "one":
        dates = repeating.dates_in_scope(scene, task.finder, visit)
        first, count = scene.wall(dates[0].start_at), repeating.count_dates(dates)
        scene.say("read_cancel_series", what=scene.describe(visit), count=count, start=first)
        return ask_consent(
            scene, CancelSeries(booking_id=visit[0].id, scope=scope), changes=dates, question="ask_confirm_cancel"
        )
    if task.seats and len(visit) == 1 and task.seats < visit[0].seats:
        return classes.give_up_seats(scene, visit[0], task.seats)
    for _, parts in groupby(visit, key=lambda booking: booking.visit_id or booking.id):
        together = list(parts)
        scene.say("read_cancel", what=scene.describe(together), start=scene.promised(together[0]))
    arguments = CancelBooking(booking_id=visit[0].id, along_with=tuple(booking.id for booking in visit[1:]))
    return ask_consent(scene, arguments, changes=visit, question="ask_confirm_cancel")


def advance_lookup(scene: Scene, task: FindTask) -> Reply:
    visits = finding.candidates(scene, task.finder)
    if isinstance(visits, Reply):
        return visits
    meant = finding.matching(scene, task.finder, visits)
    if not meant:
        scene.say("none_matching")
    told = meant or visits
    for visit in told[:TOLD_AT_ONCE]:
        _tell(scene, visit)
        if task.wants_reference:
            scene.say("reference", reference=visit[0].reference)
    if len(told) > TOLD_AT_ONCE:
        scene.say("have_more", count=len(told) - TOLD_AT_ONCE)
    scene.state.in_mind = [booking.id for booking in told[0]] if len(told) == 1 else []
    scene.reach("answered")
    scene.drop_task()
    return ask_what_next(scene, Asked.OPEN if task.is_a_guess else Asked.ANYTHING_ELSE)


def advance_late(scene: Scene, task: FindTask) -> Reply:
    """Someone who is hurrying is asked nothing: the note carries their words, and today's booking if it is known."""
    today = list_bookings(scene.tools, ListBookings(upcoming=True, last_day=scene.today, limit=1))
    scene.leave_note("running_late", task.words, booking_id=today[0].id if today else None)
    scene.say("late_noted")
    scene.state.in_mind = [booking.id for booking in today]
    scene.reach("message")
    scene.drop_task()
    return ask_what_next(scene)


def _read_back_series_move(scene: Scene, task: MoveTask, visit: finding.Booked, target: Visit) -> Reply:
    """If another date of the series has no room, only the one date is put forward."""
    staff = target[0].staff if target[0].staff != visit[0].staff else None
    move = MoveSeries(booking_id=visit[0].id, scope=task.finder.scope or "one", start=target[0].start, staff=staff)
    planned = plan_move(scene.tools, move)
    dates = repeating.dates_in_scope(scene, task.finder, visit)
    if isinstance(planned, Refused) or any(each.conflict for each in planned):
        scene.phrases.pop()
        if isinstance(planned, Refused):
            scene.say("cannot_move_series")
        else:
            repeating.say_clashes(scene, "series_clashes", [each.start for each in planned if each.conflict])
        task.finder.scope = "one"
        return advance_move(scene, task)
    scene.say("read_move_series", count=len(planned) - 1)
    return ask_consent(scene, move, target, changes=dates)


def _settle_the_service(scene: Scene, task: MoveTask, booking: Booking) -> Reply | None:
    """What it should become may be an add-on, another size, or a service that needs more than a time."""
    business, said = scene.business, scene.state.caller.variants
    own = business.service(booking.service)
    joins = own is not None and task.service in own.add_ons and not task.is_replacement
    wanted = [booking.service, task.service or ""] if joins else [task.service or booking.service]
    chosen = Key.of(variants.folded(business, wanted, said)[-1])
    key = str(chosen._replace(add_ons=tuple(each for each in chosen.add_ons if each not in task.dropped)))
    task.service = None if key == booking.service else key
    service = business.service(task.service or "")
    if service and service.variants:
        return variants.ask(scene, service)
    if service and check_particulars(scene.tools, [service.id], booking.address):
        return get_a_person(scene, about=f"Wants their booking changed to {service.name}.")
    return None


def _has_one_for(scene: Scene, service: str, among: list[str]) -> bool:
    """Whether a service that is named points to a booking, rather than to what one should become."""
    coming = list_bookings(scene.tools, ListBookings(upcoming=True))
    meant = [booking for booking in coming if not among or booking.id in among]
    return not meant or any(is_part_of(booking.service, service) for booking in meant)


def _find_changeable(scene: Scene, task: MoveTask | FindTask) -> finding.Booked | Reply:
    visit = finding.find(scene, task.finder)
    if isinstance(visit, Reply):
        return visit
    refused = check_change(scene.tools, visit)
    if refused is None:
        return repeating.settle_scope(scene, task.finder, visit) or visit
    hours = f"{scene.business.booking.cancel_cutoff_hours:g}"
    scene.say("cut_off" if refused.reason == "cut_off" else "already_started", hours=hours)
    return get_a_person(scene, about=f"Wanted to {task.kind} a booking that can no longer be changed by phone.")


def _fill_from_the_booking(scene: Scene, task: MoveTask, visit: finding.Booked) -> None:
    """ "Make it four" keeps the day, "the same time on Friday" keeps the time, and "with James" keeps both."""
    search, start = task.search, scene.wall(visit[0].start_at)
    if task.steps:
        ranges = tuple(step.counted_from(start.date(), scene.today) for step in task.steps)
        search.days, task.steps = replace(search.days or ANY_DAY, ranges=ranges), []
    untouched = (
        search.days is None and not search.wants_other and scene.state.asked not in (Asked.DATE, Asked.WHAT_TO_CHANGE)
    )
    is_swap = task.service or search.staff not in (None, visit[0].staff)
    if task.shift:
        target = scene.wall(search.held or start) + task.shift
        search.days, search.times = Days.on(target.date()), Times.at(target.time())
        task.shift = task.relative = search.browse = None
        return
    if task.relative == "sooner" and start.date() > scene.today:
        search.days, search.browse = Days((DayRange(None, start.date() - timedelta(days=1)),)), "earliest"
    elif task.relative == "same_day" and search.days and start.date() not in search.days and not search.days.single:
        search.days = _on_its_weekday(search.days, start.date())
    elif (
        task.relative in ("earlier", "later", "sooner")
        and search.times is None
        and search.days in (None, Days.on(start.date()))
    ):
        wishes.shift(scene, search, [start], earlier=task.relative != "later", keep_days=False)
    elif task.relative == "same_day" or (untouched and search.times and search.times.single and not search.browse):
        search.days = Days.on(start.date())
    elif untouched and search.times and not search.browse and not search.held:
        search.days = Days.on(start.date())  # "move it to the afternoon"
    elif untouched and search.times is None and is_swap and not search.browse:
        search.days, search.times = Days.on(start.date()), Times.at(start.time())
    if task.same_time and search.times is None:
        weeks = [span for span in (search.days.ranges if search.days else ()) if span.first and span.last]
        if weeks and search.days and not search.days.single and not search.days.weekdays:
            # "The same time next week" keeps the weekday too.
            search.days = _on_its_weekday(search.days, start.date())
        search.times = Times.at(start.time())
    task.relative = None


def _on_its_weekday(days: Days, old: date) -> Days:
    like_days = (old + timedelta(weeks=count) for count in range(-8, 53) if count)
    return next((Days.on(day) for day in like_days if day in days), days)


def _tell(scene: Scene, visit: finding.Booked) -> None:
    staff = scene.staff_names([booking.staff for booking in visit])
    key = "have_request" if visit[0].status == "requested" else "have_booking"
    scene.say(key, what=scene.describe(visit), staff=staff, start=scene.promised(visit[0]))
    if visit[0].address and scene.business.is_away(visit[0].service) and isinstance(scene.state.task, FindTask):
        scene.say("read_address", street=visit[0].address)
