"""Opening hours in running text: "Mon-Fri 9-5, Sat 10am-2pm", or each day on a line of its own."""

import re
from contextlib import suppress

from receptionist.business.hours import WEEKDAYS, parse_shifts, written_shifts

DAY = r"\b(?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?\b\.?"
_SHORT_DAY = (
    r"\b(?-i:Mo|Tu|We|Th|Fr|Sa|Su)\b(?=[-, :]+(?:\d|(?-i:[MTWFS][ouehra])\b))"
    r"|(?<=[-,])(?-i:Tu|We|Th|Fr|Sa|Su)\b|\b(?-i:M(?= ?- ?(?:F|Th|Sa))|(?<=M-)F|(?<=M - )F)\b"
)
_ONE_DAY = rf"(?:{DAY}|{_SHORT_DAY})"
_THROUGH = r" ?(?:-|\bto\b|\bthrough\b|\bthru\b|\buntil\b|\btill?\b) ?"
_CLOCK = r"(?:\d{1,2}(?:[:.h]\d\d)?(?::00)?(?: ?[ap]\.?m\b\.?|[ap]\b)?|noon|midday|midnight)"
_TOKEN = re.compile(
    rf"(?P<span>{_ONE_DAY}{_THROUGH}{_ONE_DAY})|(?P<day>{_ONE_DAY})"
    r"|\b(?P<group>weekdays?|weekends?|daily|every ?day|(?:7|seven) days)\b"
    rf"|(?<![\w$£€.:/-])(?P<times>{_CLOCK}{_THROUGH}{_CLOCK})(?![\w/-]| ?(?:min|hours|hrs|years|yrs|lbs|kg))"
    r"|\b(?P<closed>closed)\b(?! for lunch| \d)",
    re.IGNORECASE,
)
_GROUPS = {"weekd": range(5), "weeke": range(5, 7)}
_CLOSED_FIRST = re.compile(
    rf"(closed(?: on)? {DAY}(?:(?:(?<!\.)[ ,&/-]|and|to){{1,5}}{DAY})*+)(?![ :,-]*\d)", re.IGNORECASE
)
_BREAK = re.compile(r"(?:lunch|closed|break)\W*(?:from|between|daily)?\W*$", re.IGNORECASE)


def mentions_hours(line: str) -> bool:
    kinds = {found.lastgroup for found in _TOKEN.finditer(line)}
    has_clock = re.search(r"\d ?[ap]\.?m\b|\d:\d\d ?-", line, re.IGNORECASE)
    return bool(kinds & {"times", "closed"} and (has_clock or kinds & {"span", "day", "group"}))


def hours_in(lines: list[str]) -> dict[str, str]:
    """The first hours given for a day count. Hours that could mean two things are left for the owner."""
    hours: dict[int, str] = {}
    waiting: list[int] = []  # days whose times are on the next line
    for line in (each for whole in lines for each in _CLOSED_FIRST.split(whole) if each):
        if re.search(r"[$£€]|emergenc|holiday hours", line, re.IGNORECASE) and not re.match(
            rf"\W*{DAY}[^$£€]*$", line, re.IGNORECASE
        ):
            continue
        runs = _runs(line)
        if waiting and runs and isinstance(runs[0][0], str):
            runs.insert(0, list(waiting))
        waiting = []
        while len(runs) > 1:
            one, other, *runs = runs
            days, times = (one, other) if isinstance(one[0], int) else (other, one)
            with suppress(ValueError):
                shifts = written_shifts(parse_shifts([str(each) for each in times]))
                hours = dict.fromkeys(map(int, days), shifts) | hours
        if runs and isinstance(runs[0][0], int) and len(line) < 40:
            waiting = [int(day) for day in runs[0]]
    return {WEEKDAYS[day]: shifts for day, shifts in sorted(hours.items()) if shifts}


def _runs(line: str) -> list[list[int | str]]:
    """Days, as numbers, and times, as text, in turns."""
    runs: list[list[int | str]] = []
    for found in _TOKEN.finditer(line):
        values: list[int | str]
        if found["times"] and _BREAK.search(line[: found.start()]):
            continue
        if found["times"] or found["closed"]:
            values = [re.sub(_THROUGH, "-", found[0].lower())]
        elif found["group"]:
            values = list(_GROUPS.get(found[0].lower()[:5], range(7)))
        else:
            ends = [_weekday(word) for word in re.split(_THROUGH, found[0].lower())]
            values = [(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)]
        if runs and type(runs[-1][0]) is type(values[0]):
            runs[-1] += values
        else:
            runs.append(values)
    return runs


def _weekday(word: str) -> int:
    return next(number for number, day in enumerate(WEEKDAYS) if day.startswith(word.strip()[:2]))
