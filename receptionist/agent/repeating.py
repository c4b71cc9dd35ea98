"""A booking that repeats: how long for, which dates clash, and which dates of a series a change is for."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from calendar_core.constraints import Days
from calendar_core.tables import Booking
from receptionist.agent.reply import Reply, phrase
from receptionist.agent.scene import Scene
from receptionist.agent.state import BookTask, Finder, Option
from receptionist.language.meaning import Asked, Meaning, Repeat
from receptionist.language.phrasing import CODES, rule_parts
from receptionist.tools.bookings import BookAppointment
from receptionist.tools.context import Refused
from receptionist.tools.series import BookSeries, in_scope, plan_series

CLASHES_NAMED = 4
DATES_WHEN_NOT_SAID = 6


def absorb(scene: Scene, task: BookTask, heard: Meaning) -> bool:
    said = heard.details
    repeat, known = said.repeat, task.repeat
    if "just_once" in said.cues and known:
        task.repeat = None
    elif repeat and (repeat.rule or (known and (repeat.count or repeat.until))):
        end = repeat if repeat.count or repeat.until or known is None else known
        task.repeat = Repeat(repeat.rule or (known.rule if known else ""), end.count, end.until)
    elif known and scene.state.asked == Asked.REPEAT_UNTIL and (repeat or heard.answer or "any_day" in said.cues):
        task.repeat = Repeat(known.rule, DATES_WHEN_NOT_SAID, None)
    else:
        return False
    days, times = task.search.days, task.search.times
    if task.repeat and days and not days.single and times and times.single:
        # "Every other Tuesday at ten" starts on the coming one, unless the caller corrects it.
        coming = (scene.today + timedelta(days=count) for count in range(1, 367))
        task.search.days = next((Days.on(day) for day in coming if day in days), days)
    return True


def ask_for_the_end(scene: Scene, task: BookTask) -> Reply | None:
    if task.repeat is None or task.repeat.count or task.repeat.until:
        return None
    if scene.state.keypad:
        task.repeat = Repeat(task.repeat.rule, DATES_WHEN_NOT_SAID, None)
        return None
    return scene.ask(Asked.REPEAT_UNTIL, "ask_repeat_until")


def read_back(scene: Scene, task: BookTask, repeat: Repeat, first: BookAppointment) -> BookSeries | None:
    """Says the rest of the series. Dates that clash are named, so that a yes agrees to leave them out."""
    # A weekly repeat follows its first date, if the caller has moved that to another weekday.
    weekday = f"{scene.wall(first.start):%a}"[:2].upper()
    parts = rule_parts(repeat.rule)
    if parts.get("FREQ") == "WEEKLY" and parts.get("BYDAY") in CODES:
        repeat = replace(repeat, rule=repeat.rule.replace(f"BYDAY={parts['BYDAY']}", f"BYDAY={weekday}"))
    end = f"COUNT={repeat.count}" if repeat.count else f"UNTIL={repeat.until:%Y%m%d}"
    series = BookSeries(first=first, rule=f"{repeat.rule};{end}")
    dates = plan_series(scene.tools, series)
    free = [] if isinstance(dates, Refused) else [each.start for each in dates if each.conflict is None]
    if isinstance(dates, Refused) or len(free) < 2 or free[0] != first.start:
        task.repeat = None
        scene.say("cannot_repeat")
        return None
    clashes = [each.start for each in dates if each.conflict]
    scene.say(
        "read_series", rule=scene.words.phrasing.describe_rule(repeat.rule), count=len(free), last=scene.wall(free[-1])
    )
    say_clashes(scene, "read_left_out", clashes)
    return series.model_copy(update={"skip": tuple(clashes)})


def say_clashes(scene: Scene, key: str, clashes: Sequence[datetime]) -> None:
    if clashes:
        named = [phrase("label_day", day=scene.wall(start)) for start in clashes[:CLASHES_NAMED]]
        more = [phrase("other_dates", count=len(clashes) - len(named))] if len(clashes) > len(named) else []
        scene.say(key, days=named + more)


def settle_scope(scene: Scene, finder: Finder, visit: Sequence[Booking]) -> Reply | None:
    """Asks only about a booking whose series has other dates to come."""
    others = [b for b in in_scope(scene.tools, visit[0], "all") if b not in visit] if visit[0].series_id else []
    if not others:
        finder.scope = "one"
    if finder.scope:
        return None
    scene.say("is_a_series", what=scene.describe(visit), start=scene.wall(visit[0].start_at))
    choices = [(phrase(f"label_{scope}"), Option(scope=scope)) for scope in ("one", "following", "all")]
    return scene.ask_menu(Asked.SCOPE, choices) if scene.state.keypad else scene.ask(Asked.SCOPE, "ask_scope")


def dates_in_scope(scene: Scene, finder: Finder, visit: Sequence[Booking]) -> list[Booking]:
    return in_scope(scene.tools, visit[0], finder.scope or "one")


def count_dates(bookings: Sequence[Booking]) -> int:
    return len({booking.visit_id or booking.id for booking in bookings})
