"""Classes: telling what is on, and getting from a caller's wishes to held seats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import islice

from calendar_core.classes import ClassSession
from calendar_core.constraints import ANY_DAY, ANY_TIME, DayRange, Days, Times
from calendar_core.slots import Refusal, Slot, Visit, Want
from calendar_core.tables import Booking
from receptionist.agent.main_menu import ask_what_next
from receptionist.agent.negotiation import CALL_HOLD_MINUTES, TEXT_HOLD_MINUTES
from receptionist.agent.read_back import ask_consent
from receptionist.agent.reply import Phrase, Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Offer, Option, Search
from receptionist.agent.transfer import get_a_person
from receptionist.language.meaning import Asked, Guest, Meaning
from receptionist.tools.availability import (
    MAX_CUSTOMER_SEATS,
    MAX_VISIT_PARTS,
    HoldSlot,
    Part,
    hold_slot,
    release_hold,
)
from receptionist.tools.bookings import ListBookings, list_bookings
from receptionist.tools.classes import ChangeSeats
from receptionist.tools.context import Refused

_SPOKEN, _WRITTEN, _ON_A_DAY = 3, 5, 6
_FEW_SEATS = 3  # from here down, an offer says how many are left


def absorb(scene: Scene, task: BookTask, heard: Meaning) -> bool:
    """Call it before the other details are taken."""
    said, search = heard.details, task.search
    if "timetable" in said.cues:
        is_follow_up = said.seats and not said.when.is_named and not said.services
        task.is_asking = not (is_follow_up and search.held)
        if not is_follow_up and (said.when.is_named or not search.held):
            search.days, search.times, search.offered = None, None, []
        if not (said.services or is_follow_up or search.held):
            task.services = []
    elif (
        heard.answer == "yes"
        or said.choice is not None
        or heard.task == "book"
        or said.when.times
        or said.services
        or said.seats
        or said.for_name
        or said.for_relation
        or any(scene.wall(each.start).date() in said.when.days for each in search.offered if said.when.days)
    ):
        task.is_asking = False
    task.any_class |= bool({"timetable", "any_class"} & said.cues or (said.seats and not task.services))
    if "any_class" in said.cues and not is_a_class(scene, task.services):
        task.services = []
    if (
        said.seats
        and len(search.offered) == 1
        and not said.when.is_named
        and heard.answer != "no"
        and not task.is_asking
    ):
        _aim_at(scene, search, search.offered[0].start)  # "I'll take two"
        search.service = search.offered[0].service
    if said.seats and "more_seats" in said.cues:
        theirs = [each for each in _theirs(scene) if each.id in scene.state.in_mind]
        theirs = theirs or (_theirs(scene) if not (search.days or said.when.days or task.services) else [])
        if len(theirs) == 1 and not (search.days or said.when.days):
            task.services = [theirs[0].service]
            _aim_at(scene, search, theirs[0].start_at)
        task.more_seats += said.seats
    elif said.seats:
        task.seats, task.more_seats, task.guests = said.seats, 0, []
        task.for_name, task.for_other = (None, False) if said.seats > 1 else (task.for_name, task.for_other)
    if (search.held or search.missed) and said.when.days and not said.when.times and is_a_class(scene, task.services):
        search.times = None  # on another day, the class has its own time
    return bool(said.seats or {"timetable", "any_class"} & said.cues)


def is_a_class(scene: Scene, services: Sequence[str]) -> bool:
    return len(set(services)) == 1 and any(each.id == services[0] for each in scene.business.rules.classes)


def settle(scene: Scene, task: BookTask) -> Reply | None:
    """Until it is known which class and session they mean. Several people at a class are seats, and else guests."""
    open_to_all = [each.id for each in scene.business.services if each.seats and not each.staff_only]
    named = task.all_services or task.services
    if task.search.service:
        named = [task.search.service]
    task.search.service = None
    has_only_classes = len(open_to_all) == sum(not each.staff_only for each in scene.business.services)
    if not (is_a_class(scene, named) or (not named and open_to_all and (task.any_class or has_only_classes))):
        if named and (count := min((task.seats or 1) + task.more_seats, MAX_VISIT_PARTS)) > 1:
            task.guests = [Guest(is_caller=index == 0) for index in range(count)]
        if named:
            task.seats, task.more_seats, task.is_asking = None, 0, False
        return None
    if task.guests:
        if scene.state.asked == Asked.NAME and not scene.state.caller.name:
            scene.state.caller.name = task.guests[0].name
        task.seats, task.guests = len(task.guests), []
    task.services = named[:1] or (open_to_all if len(open_to_all) == 1 else [])
    if task.seat_count > MAX_CUSTOMER_SEATS:
        scene.say("too_many_seats", count=MAX_CUSTOMER_SEATS)
        return get_a_person(scene, about=f"Wants {task.seat_count} seats in a class.")
    if task.is_asking and task.search.wants_other:
        scene.drop_task()
        return ask_what_next(scene)
    if task.services and not task.is_asking:
        return None
    found = _Choosing(scene, task.search, task.services or open_to_all, task.seat_count, task=task).settle()
    if isinstance(found, Reply):
        return found
    task.services = [found[0].service]
    return None


def hold_seats(scene: Scene, task: BookTask) -> Visit | Reply:
    return _Choosing(scene, task.search, task.services, task.seat_count, task=task).settle()


def hold_for_a_move(scene: Scene, search: Search, service: str, booking: Booking) -> Visit | Reply:
    return _Choosing(scene, search, [service], booking.seats, moving=booking).settle()


def has_several_seats(scene: Scene) -> bool:
    return any(each.seats > 1 for each in _theirs(scene))


def give_up_seats(scene: Scene, booking: Booking, count: int) -> Reply:
    left, start = booking.seats - count, scene.wall(booking.start_at)
    scene.say("read_fewer_seats", count=count, what=scene.describe([booking]), start=start, left=left)
    arguments = ChangeSeats(booking_id=booking.id, seats=left)
    return ask_consent(scene, arguments, changes=[booking], question="ask_confirm_cancel")


def describe(scene: Scene, task: BookTask, slot: Slot) -> Phrase:
    service, staff = scene.booked_as(slot.service), scene.business.staff_name(slot.staff)
    is_more = not task.for_other and any(each.session_id == slot.session for each in _theirs(scene))
    key = (
        ("part_more_seats" if is_more else "part_seats")
        if len(slot.seats) > 1
        else "part_one_more"
        if is_more
        else "part"
    )
    return phrase(key, service=service, staff=staff, count=len(slot.seats))


def _theirs(scene: Scene) -> list[Booking]:
    return [each for each in list_bookings(scene.tools, ListBookings(upcoming=True)) if each.session_id]


def _aim_at(scene: Scene, search: Search, start: datetime) -> None:
    wall = scene.wall(start)
    search.days, search.times = Days.on(wall.date()), Times.at(wall.time())


@dataclass(frozen=True)
class _Choosing:
    scene: Scene
    search: Search
    services: Sequence[str]
    seats: int
    task: BookTask | None = None
    moving: Booking | None = None

    def settle(self) -> Visit | Reply:
        scene, search = self.scene, self.search
        days, times, is_asking = search.days or ANY_DAY, search.times or ANY_TIME, self._is_asking
        if not (search.days or search.times):
            self._let_go()
            if search.wants_other and not scene.state.keypad:
                search.offered = []
                return scene.ask(Asked.DATE_TIME, "ask_other_class")
            offered = {offer.start for offer in search.offered} - set(search.declined)
            again = [each for each in self._open(self._from(min(offered))) if each.start in offered] if offered else []
            return self._offer(again or self._open(ANY_DAY))
        found = list(islice(self._sessions(days, times), _ON_A_DAY if days.single else self._limit))
        is_one_weekday = len(days.weekdays) == 1 and not days.ranges  # "Thursday's class"
        if found and (is_one_weekday or (self.task and self.task.repeat)):
            found = [each for each in found if scene.wall(each.start).date() == scene.wall(found[0].start).date()]
        if not found and (moment := times.single) and days.single and moment.hour < 12:  # "at six"
            found = list(self._sessions(days, Times.at(moment.replace(hour=moment.hour + 12))))
        if is_asking:
            scene.reach("answered")
        elif len(found) == 1 and search.days and (held := self._hold(found[0])):
            return held
        self._let_go()
        if any(self._has_room(each) for each in found):
            return self._offer(found)
        return self._when_full(found) if found else self._when_none(days)

    def _hold(self, session: ClassSession) -> Visit | Reply | None:
        scene, search, seats = self.scene, self.search, self.seats
        if self.task and not self.task.for_other:
            name = (scene.state.caller.name or "").casefold()
            has = sum(b.seats for b in _theirs(scene) if b.session_id == session.id and b.name.casefold() == name)
            seats = self.task.more_seats if has and self.task.seats is None else seats - has
            if seats < 1:
                scene.say("have_a_seat" if has == 1 else "have_seats", count=has, session=self._name(session))
                scene.state.in_mind = [each.id for each in _theirs(scene) if each.session_id == session.id][:1]
                scene.reach("answered")
                scene.drop_task()
                return ask_what_next(scene)
        part, moving = Part(service=session.service, seats=seats), (self.moving.id,) if self.moving else ()
        minutes = CALL_HOLD_MINUTES if scene.on_call else TEXT_HOLD_MINUTES
        held = hold_slot(scene.tools, HoldSlot(parts=(part,), moving=moving, start=session.start, minutes=minutes))
        if isinstance(held, Refused):
            return None
        _aim_at(scene, search, session.start)
        search.held, search.offered = session.start, []
        return held

    def _when_full(self, found: Sequence[ClassSession]) -> Reply:
        scene, search, task, first = self.scene, self.search, self.task, found[0]
        was_told = (
            scene.state.asked in (Asked.WAITLIST, Asked.CONFIRM_WAITLIST) and task and task.waitlist == "declined"
        )
        is_too_soon = self._refusal(first) == Refusal("too_soon")
        if len(found) > 1 and not was_told:
            scene.say("classes_full")
        elif not was_told:
            few = "class_has_one" if first.seats_left == 1 else "class_has_only"
            key = "class_too_soon" if is_too_soon else few if first.seats_left else "class_full"
            scene.say(key, session=self._name(first), count=first.seats_left)
        if len(found) == 1 and not is_too_soon:
            _aim_at(scene, search, first.start)
            search.missed = (search.days or ANY_DAY, search.times or ANY_TIME)
            can_wait = scene.business.waitlist.enabled and scene.can_text(scene.phone)
            if task and can_wait and task.waitlist != "declined" and not task.repeat:
                task.services, task.is_asking, search.offered = [first.service], False, []
                scene.say("offer_class_waitlist")
                return scene.ask_yes_no(Asked.WAITLIST, "ask_waitlist")
        search.days = search.times = None
        return self._offer(self._open(self._from(first.start)) or self._open(ANY_DAY))

    def _when_none(self, days: Days) -> Reply:
        scene, search, day = self.scene, self.search, days.single
        name = scene.service_name(self.services[0]) if len(self.services) == 1 else None
        is_about_the_day = day is not None and not self._open(days) and not search.declined
        if day and day < scene.today:
            scene.say("past_date")
        elif day and day > self._last_day:
            scene.say("too_far", day=self._last_day)
        elif search.declined:
            scene.say("nothing_else")
        elif search.staff and any(replace(self, search=Search())._sessions(days, search.times or ANY_TIME)):
            scene.say("not_teaching", staff=scene.business.staff_name(search.staff))
        elif day and is_about_the_day and day != scene.today and not any(self._sessions(days, ANY_TIME)):
            scene.say("no_such_class_on" if name else "no_class_on", service=name or "", day=day)
        else:
            scene.say("no_such_class_then" if name else "no_class_then", service=name or "")
        search.days = search.times = search.staff = None
        first = day or next((each.first for each in days.ranges if each.first), scene.today)
        return self._offer(self._open(days) or self._open(Days((DayRange(first, None),))) or self._open(ANY_DAY))

    def _offer(self, sessions: Sequence[ClassSession]) -> Reply:
        """Those that are full are told of too, but are not among the choices."""
        scene, search = self.scene, self.search
        for full in (each for each in sessions if not self._has_room(each) and each.seats_left < self.seats):
            key = "class_full" if not full.seats_left else "class_has_one" if full.seats_left == 1 else "class_has_only"
            scene.say(key, session=self._name(full), count=full.seats_left)
        sessions = [each for each in sessions if self._has_room(each)]
        search.offered = [Offer(start=each.start, service=each.service) for each in sessions]
        if self._is_asking:
            scene.reach("answered")
        if not sessions:
            scene.say("no_class_has_room")
            return scene.ask_yes_no(Asked.WAY_OUT, "ask_way_out")
        labels = [self._label(each, before) for each, before in zip(sessions, [None, *sessions], strict=False)]
        if scene.state.keypad:
            choices = [(label, Option(choice=index)) for index, label in enumerate(labels)]
            return scene.ask_menu(Asked.OFFER_ALTERNATIVE, choices, more=True)
        if len(labels) == 1:
            scene.say("offer_only", slot=labels[0])
            return scene.ask_yes_no(Asked.OFFER_ALTERNATIVE, "ask_to_join" if self._is_asking else "ask_that_time")
        scene.list_options(labels)
        reply = scene.ask(Asked.OFFER_ALTERNATIVE, "ask_to_join_one" if self._is_asking else "ask_which_time")
        scene.state.menu = {str(index + 1): Option(choice=index) for index in range(len(labels))}
        return reply

    def _label(self, session: ClassSession, before: ClassSession | None) -> Phrase:
        """Aloud, what is the same as in the one before goes unsaid."""
        scene, start = self.scene, self.scene.wall(session.start)
        before = before if scene.on_call and not scene.state.keypad else None
        is_same_day = before and scene.wall(before.start).date() == start.date()
        label = phrase(
            "class_at" if is_same_day else "class_today" if start.date() == scene.today else "class_on", start=start
        )
        if before is None or (before.service, before.staff) != (session.service, session.staff):
            teacher = scene.business.staff_name(session.staff)
            label = phrase("class_with", service=scene.service_name(session.service), staff=teacher, when=label)
        is_worth_saying = session.seats_left <= _FEW_SEATS or (self._is_asking and self._is_about_one_day)
        left = "with_one_seat" if session.seats_left == 1 else "with_seats"
        return phrase(left, slot=label, count=session.seats_left) if is_worth_saying else label

    def _name(self, session: ClassSession) -> Phrase:
        return phrase(
            "the_class", service=self.scene.service_name(session.service), start=self.scene.wall(session.start)
        )

    def _sessions(self, days: Days, times: Times) -> Iterator[ClassSession]:
        """Those to come that will be held, with room or not."""
        scene, calendar = self.scene, self.scene.tools.diary.availability([self.moving] if self.moving else [])
        for day in (scene.today + timedelta(days=n) for n in range((self._last_day - scene.today).days + 1)):
            for each in calendar.sessions_on(day) if day in days else ():
                if (
                    each.service in self.services
                    and scene.wall(each.start).time() in times
                    and each.start > scene.tools.work.now
                    and each.start not in self.search.declined
                    and self.search.staff in (None, each.staff)
                    and each.staff not in self.search.not_staff
                    and not (self.moving and self.moving.session_id == each.id and not times.single)
                    and not calendar.obstacle_to(each)
                ):
                    yield each

    def _open(self, days: Days) -> list[ClassSession]:
        return list(islice(filter(self._has_room, self._sessions(days, ANY_TIME)), self._limit))

    def _has_room(self, session: ClassSession) -> bool:
        return session.seats_left >= self.seats and self._refusal(session) is None

    def _refusal(self, session: ClassSession) -> Refusal | None:
        calendar = self.scene.tools.diary.availability([self.moving] if self.moving else [])
        fit = calendar.fit([Want(session.service, seats=self.seats)], session.start)
        return fit if isinstance(fit, Refusal) else None

    def _let_go(self) -> None:
        if self.search.held:
            release_hold(self.scene.tools)
            self.search.held = None

    def _from(self, start: datetime) -> Days:
        return Days((DayRange(self.scene.wall(start).date(), None),))

    @property
    def _is_asking(self) -> bool:
        return bool(self.task and self.task.is_asking)

    @property
    def _is_about_one_day(self) -> bool:
        return self.search.days is not None and len({self.scene.wall(o.start).date() for o in self.search.offered}) == 1

    @property
    def _last_day(self) -> date:
        rules = self.scene.business.rules
        return max(rules.last_day_for(rules.services[each], self.scene.tools.work.now) for each in self.services)

    @property
    def _limit(self) -> int:
        return _SPOKEN if self.scene.on_call else _WRITTEN
