"""Taking what a caller says about days, times and staff into their search. A correction changes only its field."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from calendar_core.constraints import ANY_DAY, ANY_TIME, DayRange, Days, Times, TimeWindow
from receptionist.agent.negotiation import ROUNDS_BEFORE_A_WAY_OUT
from receptionist.agent.scene import Scene
from receptionist.agent.state import Offer, Search
from receptionist.language.meaning import Asked, Meaning, Question

_MINUTE, _DAY = timedelta(minutes=1), timedelta(days=1)


def absorb(scene: Scene, search: Search, heard: Meaning) -> bool:
    """Whether the words had anything to say about the search."""
    said = heard.details
    offers = search.offered if scene.state.asked in (Asked.OFFER_ALTERNATIVE, Asked.TIME, Asked.WAY_OUT) else []
    named_staff = _absorb_staff(scene, search, heard)
    if search.times and not search.times.single and search.browse not in ("earliest", "latest"):
        search.within = search.times
    if (times := said.when.times) and not (times.single and times.single in (search.within or ANY_TIME)):
        search.within = None
    if chosen := _chosen(scene, offers, heard) or _asked_again(search, offers, heard):
        start = scene.wall(chosen.start)
        search.days, search.times, search.browse = Days.on(start.date()), Times.at(start.time()), None
        search.staff, search.service = chosen.staff or search.staff, chosen.service
        return True
    new_day = said.when.days not in (None, search.days)
    named_when = _absorb_when(scene, search, heard, offers)
    cued = _absorb_cues(scene, search, heard, offers, new_day)
    wanted = said.when.days
    if (
        heard.answer == "no"
        and scene.last_said("closed_weekday")
        and not (wanted and (wanted.ranges or wanted.weekdays))
    ):
        search.rounds += ROUNDS_BEFORE_A_WAY_OUT  # they can come on no day that we are open
    if offers and heard.answer == "no" and not (named_when or named_staff or cued):
        search.days = search.times = search.browse = None
        search.wants_other = True
        return True
    return named_staff or named_when or cued


def _absorb_staff(scene: Scene, search: Search, heard: Meaning) -> bool:
    said = heard.details
    if said.unknown_staff and not said.staff:
        scene.say("no_such_staff", staff=[member.name for member in scene.business.staff[:6]])
    if said.not_staff:
        search.not_staff = sorted({*search.not_staff, *said.not_staff})
        search.staff = None if search.staff in said.not_staff else search.staff
    if said.staff:
        search.staff, search.any_staff = said.staff, False
        search.not_staff = [staff for staff in search.not_staff if staff != said.staff]
    elif "any_staff" in said.cues:
        search.staff, search.any_staff = None, True
    return bool(said.staff or said.not_staff or said.unknown_staff or "any_staff" in said.cues)


def _chosen(scene: Scene, offers: list[Offer], heard: Meaning) -> Offer | None:
    said = heard.details
    if said.choice is not None and -len(offers) <= said.choice < len(offers):
        return offers[said.choice]
    days, times = said.when.days, said.when.times
    if said.when.unclear or not offers:
        return None
    if days is None and times is None:
        if said.staff or "any_staff" in said.cues:
            return next((offer for offer in offers if offer.staff and said.staff in (None, offer.staff)), None)
        any_will_do = {"any_time", "earliest"} & said.cues or (heard.answer == "maybe" and not heard.one(Question))
        if (
            any_will_do
            and heard.answer != "no"
            and not {"later", "latest"} & said.cues
            and scene.state.asked == Asked.OFFER_ALTERNATIVE
        ):
            return offers[0]
        return offers[0] if heard.answer == "yes" and len(offers) == 1 else None
    starts = [(offer, scene.wall(offer.start)) for offer in offers]
    matching = [o for o, start in starts if start.date() in (days or ANY_DAY) and start.time() in (times or ANY_TIME)]
    is_exact = (days is None or days.single) and (times is None or times.single)
    return matching[0] if is_exact and len(matching) == 1 and (times or len(offers) > 1) else None


def _asked_again(search: Search, offers: list[Offer], heard: Meaning) -> Offer | None:
    """Someone who answers the offers with the same stretch of time is happy with its first."""
    said = heard.details
    days, times = said.when.days, said.when.times
    is_same = times is not None and not times.single and times == search.times and days in (None, search.days)
    return offers[0] if offers and is_same and heard.answer != "no" and search.rounds == 0 else None


def _absorb_when(scene: Scene, search: Search, heard: Meaning, offers: list[Offer]) -> bool:
    said = heard.details
    when = replace(said.when, times=None) if said.when.unclear == "other_time_zone" else said.when
    if when.unclear:
        scene.say(when.unclear)
        if when.unclear in ("impossible_time", "other_time_zone"):
            search.times = None
        else:
            search.days, search.near = None, when.near
    if when.days:
        only_excludes = not when.days.ranges and not when.days.weekdays
        if only_excludes and search.days and not search.days.single:
            search.days = replace(
                search.days,
                not_ranges=search.days.not_ranges + when.days.not_ranges,
                not_weekdays=search.days.not_weekdays + when.days.not_weekdays,
            )
        elif search.days and when.days.ranges and not (when.days.single or when.days.weekdays):
            # "I can't do Fridays" still holds for the week that they name next.
            search.days = replace(when.days, not_weekdays=when.days.not_weekdays or search.days.not_weekdays)
        else:
            search.days = when.days
    if when.times:
        only_excludes = not when.times.windows
        if only_excludes and search.times and not search.times.single:
            search.times = replace(search.times, not_windows=search.times.not_windows + when.times.not_windows)
        else:
            search.times = when.times
        offered_days = {scene.wall(offer.start).date() for offer in offers}
        if when.days is None and not when.unclear and len(offered_days) == 1:
            search.days = Days.on(offered_days.pop())
    if when.days or when.times:
        search.declined, search.wants_other = [], False
        if search.browse == "latest" or (search.browse and when.times and when.times.single):
            search.browse = None
    return bool(when.days or when.times or when.unclear)


def _absorb_cues(scene: Scene, search: Search, heard: Meaning, offers: list[Offer], new_day: bool) -> bool:
    said = heard.details
    cues, when = said.cues, said.when
    starts = [offer.start for offer in search.offered] or ([search.held] if search.held else [])
    first_day = scene.wall(min(starts)).date() if starts else scene.today
    if "sooner" in heard.remarks and first_day > scene.today + _DAY and not when.is_named:
        search.days, search.browse = Days((DayRange(None, first_day - _DAY),)), "earliest"
        search.times = None if search.times and search.times.single else search.times
    elif "further_off" in heard.remarks and starts and not when.is_named:
        search.days, search.browse = Days((DayRange(scene.wall(max(starts)).date() + _DAY, None),)), "spread"
    elif {"earlier", "later"} & cues and starts and when.times is None and not new_day:
        shift(scene, search, starts, earlier="earlier" in cues, keep_days=when.days is not None)
    elif {"earlier", "later"} & cues and not when.is_named and scene.state.asked in _WHEN_QUESTIONS:
        # "The later the better", with nothing offered yet.
        search.times = Times((TimeWindow(None, time(11)) if "earlier" in cues else TimeWindow(time(14), None),))
    elif "other_day" in cues and when.days is None:
        search.days, search.browse, search.declined = None, None, []
    elif "other_options" in cues and starts:
        search.declined += starts
        if search.times and search.times.single and not offers:
            search.times, search.browse = None, "spread"
    elif {"earliest", "latest"} & cues and not (when.times and when.times.single):
        search.browse = "earliest" if "earliest" in cues else "latest"
        search.times = None if search.times and search.times.single else search.times
    elif {"any_day", "any_time"} & cues or (heard.answer == "maybe" and scene.state.asked in _WHEN_QUESTIONS):
        search.browse = "spread"
        search.times = when.times or (None if "any_time" in cues else search.times)
        search.days = when.days or (None if "any_day" in cues else search.days)
    elif "availability" in cues and not (when.times and when.times.single):
        search.browse = "spread"
        search.times = None if search.times and search.times.single and when.days is None else search.times
    else:
        return False
    return True


_WHEN_QUESTIONS = (Asked.DATE, Asked.TIME, Asked.DATE_TIME)


def shift(scene: Scene, search: Search, starts: list[datetime], earlier: bool, keep_days: bool) -> None:
    edge = scene.wall(min(starts) - _MINUTE if earlier else max(starts) + _MINUTE)
    search.times = Times((TimeWindow(None, edge.time()) if earlier else TimeWindow(edge.time(), None),))
    search.browse = "latest" if earlier else "earliest"
    if not keep_days:
        search.days = Days.on(edge.date())
