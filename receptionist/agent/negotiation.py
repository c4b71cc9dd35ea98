"""From a caller's wishes to one held time. Every time that is offered comes from the calendar."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Any

from calendar_core.constraints import ANY_DAY, ANY_TIME, DayRange, Days, Times
from calendar_core.slots import Visit
from receptionist.agent.reply import Phrase, Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import Offer, Option, Search
from receptionist.language.meaning import Asked
from receptionist.tools.availability import (
    CheckAvailability,
    HoldSlot,
    Part,
    check_availability,
    hold_slot,
    release_hold,
)
from receptionist.tools.context import Refused

SPOKEN_OFFERS, WRITTEN_OFFERS, KEYPAD_OFFERS = 3, 5, 4
ROUNDS_BEFORE_A_WAY_OUT = 3
_NOBODY_MEANS_BEFORE_HOUR = 6
CALL_HOLD_MINUTES, TEXT_HOLD_MINUTES = 5, 15


@dataclass(frozen=True)
class Negotiation:
    scene: Scene
    search: Search
    parts: tuple[Part, ...]
    moving: tuple[str, ...] = ()

    def settle(self) -> Visit | Reply:
        """The held visit, or the next question."""
        scene, search = self.scene, self.search
        day = search.days.single if search.days else None
        moment = search.times.single if search.times else None
        if day and moment:
            return self._try_exactly(day, moment)
        if search.held:
            release_hold(scene.tools)
            search.held = None
        if search.days is None and scene.state.keypad:
            return self._day_menu()
        if search.days is None and search.browse is None:
            return self._ask(Asked.DATE if search.times else Asked.DATE_TIME)
        if day and search.times is None and search.browse is None and not scene.state.keypad:
            return self._ask_time_on(day)
        return self._browse()

    def _try_exactly(self, day: date, moment: time) -> Visit | Reply:
        scene, search = self.scene, self.search
        start = scene.business.rules.at(day, moment)
        minutes = CALL_HOLD_MINUTES if scene.on_call else TEXT_HOLD_MINUTES
        held = hold_slot(scene.tools, HoldSlot(parts=self.parts, moving=self.moving, start=start, minutes=minutes))
        if not isinstance(held, Refused):
            search.held, search.offered = start, []
            return held
        was_held, search.held = search.held == start, None
        if day < scene.today:
            scene.say("past_date")
            search.days = None
            return self._ask(Asked.DATE)
        if held.reason in ("taken", "blocked"):
            search.missed = (Days.on(day), Times.at(moment))
        whole_day = self._find(days=Days.on(day), limit=1)
        if isinstance(whole_day, Refused):
            self._explain_day(whole_day.reason, day)
        elif was_held and held.reason in ("taken", "blocked"):
            scene.say("just_taken")
        else:
            self._explain_time(held.reason)
        same_day = not isinstance(whole_day, Refused) and not search.declined
        days = Days.on(day) if same_day else self._from(day)
        if held.reason == "outside_hours" and moment.hour < _NOBODY_MEANS_BEFORE_HOUR:
            start += timedelta(hours=12)  # "a.m." was misheard
        found = self._find(near=start, days=days) if same_day else self._on_other_days(start, days)
        if same_day and search.within:
            suiting = self._find(near=start, days=days, times=search.within)
            found = found if isinstance(suiting, Refused) else suiting
        return self._offer(found, colleague=self._colleague_at(day, moment))

    def _on_other_days(self, start: datetime, later: Days) -> list[Visit] | Refused:
        """The time nearest to the one wanted, on each of the nearest days that have room."""
        visits: list[Visit] = []
        days = later if self.search.declined else ANY_DAY
        while len(visits) < min(self._limit, SPOKEN_OFFERS):
            found = self._find(near=start, days=days, limit=1)
            if isinstance(found, Refused):
                return visits or found
            visits += found
            day = self.scene.wall(found[0][0].start).date()
            days = replace(days, not_ranges=(*days.not_ranges, DayRange(day, day)))
        return visits

    def _ask_time_on(self, day: date) -> Reply:
        if isinstance(self._find(days=Days.on(day), limit=1), Refused):
            return self._browse()
        if not (self.scene.retrying or any(each.key == "open_on" for each in self.scene.phrases)):
            self.scene.say("on_day", day=day)
        return self._ask(Asked.TIME)

    def _browse(self) -> Reply:
        scene, search = self.scene, self.search
        days, times = search.days or ANY_DAY, search.times or ANY_TIME
        if search.browse == "earliest" and search.times is None and not search.declined:
            first = self._find(days=days, limit=1)
            if not isinstance(first, Refused):
                return self._offer(first, is_refusal=False, only="offer_earliest")
        found = self._find(days=days, times=times, order=search.browse or "spread")
        if not isinstance(found, Refused):
            return self._offer(found, is_refusal=bool(search.declined))
        day = days.single
        if day and day < scene.today:
            scene.say("past_date")
            search.days = None
            return self._ask(Asked.DATE)
        if found.reason in ("taken", "blocked") and not search.declined:
            search.missed = (days, times)
        edges = [window.first or window.last for window in times.windows]
        first_day = day or next((span.first for span in days.ranges if span.first), scene.today)
        near = scene.business.rules.at(first_day, next(filter(None, edges), time()))
        other_times = self._find(days=days, near=near)
        if day and isinstance(other_times, Refused) and not search.declined:
            self._explain_day(other_times.reason, day)
        elif days.weekdays and not any(map(scene.business.rules.hours.get, days.weekdays)):
            for weekday in days.weekdays:
                scene.say("closed_weekday", day=date.fromordinal(weekday + 1))
        else:
            is_earlier = search.browse == "latest" and any(each.first is None for each in times.windows)
            scene.say("nothing_else" if search.declined else "nothing_earlier" if is_earlier else "nothing_then")
        if not isinstance(other_times, Refused):
            return self._offer(other_times)
        later = self._from(first_day, days)
        for wider_days, wider_times in ((later, times), (later, ANY_TIME), (ANY_DAY, ANY_TIME)):
            nearest = self._find(days=wider_days, times=wider_times, near=near, limit=1)
            if not isinstance(nearest, Refused):
                free_day = Days.on(scene.wall(nearest[0][0].start).date())
                return self._offer(self._find(days=free_day, times=wider_times, order="spread"))
        return self._offer(found)

    def _from(self, day: date, unwanted: Days = ANY_DAY) -> Days:
        """The days to look at when `day` has nothing: those after it, unless it lies past the horizon."""
        in_reach = day < self._last_day()
        ranges = (DayRange(day, None),) if in_reach else ()
        return Days(ranges, not_ranges=unwanted.not_ranges, not_weekdays=unwanted.not_weekdays)

    def _colleague_at(self, day: date, moment: time) -> Offer | None:
        """Someone else who is free at the very time, when the person asked for is not."""
        if len(self.parts) > 1 or len(self.parts[0].staff) != 1 or self.search.not_staff or self.search.declined:
            return None
        anyone = (Part(service=self.parts[0].service),)
        found = self._find(parts=anyone, days=Days.on(day), times=Times.at(moment), limit=1)
        return None if isinstance(found, Refused) else Offer(start=found[0][0].start, staff=found[0][0].staff)

    def _offer(
        self,
        found: Sequence[Visit] | Refused,
        is_refusal: bool = True,
        colleague: Offer | None = None,
        only: str = "offer_only",
    ) -> Reply:
        scene, search = self.scene, self.search
        offers = [] if isinstance(found, Refused) else [Offer(start=visit[0].start) for visit in found]
        offers = offers[: self._limit - bool(colleague)]
        offers = sorted(offers, key=lambda offer: offer.start) + ([colleague] if colleague else [])
        search.rounds += is_refusal and offers != search.offered and not scene.state.keypad
        search.offered = offers
        if not offers:
            scene.say("nothing_at_all")
        if not offers or search.rounds > ROUNDS_BEFORE_A_WAY_OUT:
            return scene.ask_yes_no(Asked.WAY_OUT, "ask_way_out")
        labels = self._labels(offers)
        if scene.state.keypad:
            choices = [(label, Option(choice=index)) for index, label in enumerate(labels)]
            choices.append((phrase("label_other_day"), Option(cue="other_day")))
            return scene.ask_menu(Asked.OFFER_ALTERNATIVE if is_refusal else Asked.TIME, choices, more=True)
        if len(offers) == 1:
            scene.say(only, slot=labels[0])
            return scene.ask_yes_no(Asked.OFFER_ALTERNATIVE, "ask_that_time")
        scene.list_options(labels)
        reply = scene.ask(Asked.OFFER_ALTERNATIVE, "ask_which_time")
        scene.state.menu = {str(index + 1): Option(choice=index) for index in range(len(offers))}
        return reply

    def _labels(self, offers: Sequence[Offer]) -> list[Phrase]:
        """Aloud, a day is named once for all of its times."""
        labels, last_day = [], None
        for offer in offers:
            start = self.scene.wall(offer.start)
            label = phrase("slot_time" if start.date() == last_day and self.scene.on_call else "slot_full", start=start)
            if label.key == "slot_full" and (start.date() - self.scene.today).days < 2:
                label = phrase("slot_today" if start.date() == self.scene.today else "slot_tomorrow", start=start)
            if offer.staff:
                label = phrase("slot_with", slot=label, staff=self.scene.business.staff_name(offer.staff))
            elif offers[-1].staff and offer == offers[-2] and (asked_for := self._named_staff()):
                label = phrase("slot_with", slot=label, staff=asked_for)
            labels.append(label)
            last_day = start.date()
        return labels

    def _day_menu(self) -> Reply:
        scene, search = self.scene, self.search
        passed = [scene.wall(start).date() for start in search.declined]
        unseen = Days(not_ranges=tuple(DayRange(day, day) for day in passed))
        found = self._find(days=unseen, order="daily")
        if isinstance(found, Refused) and passed:
            search.declined = []
            return self._day_menu()
        if isinstance(found, Refused):
            return self._offer(found)
        search.offered = [Offer(start=visit[0].start) for visit in found]
        days = [scene.wall(offer.start).date() for offer in search.offered]
        scene.say("ask_date")
        return scene.ask_menu(Asked.DATE, [(phrase("label_day", day=day), Option(day=day)) for day in days], more=True)

    def _ask(self, asked: Asked) -> Reply:
        self.search.offered = []
        key = f"ask_{asked}"
        if self.scene.retrying:
            key += "_again"
        elif asked == Asked.DATE_TIME and self.search.wants_other:
            key = "ask_other_date_time"
        elif asked == Asked.DATE_TIME and self.moving:
            key = "ask_new_date_time"
        return self.scene.ask(asked, key)

    def _explain_day(self, reason: str, day: date) -> None:
        scene = self.scene
        closure = next((closure for closure in scene.business.closures if day in closure.days), None)
        if reason == "closed" and closure and closure.reason:
            scene.say("closed_for", day=day, reason=closure.reason)
        elif reason == "closed":
            scene.say("closed", day=day)
        elif reason == "too_soon" and day > scene.today:
            scene.say("too_soon")
        elif reason == "too_far":
            scene.say("too_far", day=self._last_day())
        elif reason == "staff_off" and (staff := self._named_staff()):
            scene.say("staff_off_day", staff=staff, day=day)
        else:
            scene.say("day_full", day=day)

    def _explain_time(self, reason: str) -> None:
        if reason == "staff_off" and (staff := self._named_staff()):
            self.scene.say("staff_off", staff=staff)
        elif reason == "staff_off":
            self.scene.say("nobody_in")
        else:
            self.scene.say(reason if reason in ("past", "too_soon", "outside_hours", "off_grid") else "taken")

    def _named_staff(self) -> str | None:
        staff = self.parts[0].staff
        return self.scene.business.staff_name(staff[0]) if len(staff) == 1 and len(self.parts) == 1 else None

    def _last_day(self) -> date:
        rules, now = self.scene.business.rules, self.scene.tools.work.now
        services = [rules.services[part.service] for part in self.parts if part.service in rules.services]
        return min(rules.last_day_for(service, now) for service in services or rules.services.values())

    @property
    def _limit(self) -> int:
        return KEYPAD_OFFERS if self.scene.state.keypad else SPOKEN_OFFERS if self.scene.on_call else WRITTEN_OFFERS

    def _find(self, **asked: Any) -> list[Visit] | Refused:
        skip = tuple(self.search.declined)
        usual: dict[str, Any] = {"parts": self.parts, "moving": self.moving, "limit": self._limit, "skip": skip}
        return check_availability(self.scene.tools, CheckAvailability(**usual | asked))


def parts_for(
    scene: Scene, search: Search, services: Sequence[str], usual_staff: Sequence[str] = ()
) -> tuple[Part, ...]:
    """Who may do each service. Someone who was asked for but does none of them is dropped, with a word."""
    able = [[member.id for member in scene.business.staff_for(service)] for service in services]
    if search.staff and not any(search.staff in staff for staff in able):
        scene.say(
            "staff_cannot",
            staff=scene.business.staff_name(search.staff),
            service=scene.service_name(services[0]),
            others=scene.staff_names(able[0][:3]),
        )
        search.staff = None
    parts = []
    for index, (service, staff) in enumerate(zip(services, able, strict=True)):
        welcome = [person for person in staff if person not in search.not_staff]
        if search.staff in staff:
            chosen = [search.staff]
        elif usual_staff and usual_staff[index] in welcome and not search.any_staff:
            chosen = [usual_staff[index]]
        else:
            chosen = welcome if search.not_staff else []
        parts.append(Part(service=service, staff=tuple(chosen)))
    return tuple(parts)
