"""Requests for a series: "every four weeks", "every other Tuesday until June"."""

import math
import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr

from calendar_core.constraints import DayRange, Days
from receptionist.language.en.frequencies import COUNT, UNIT, Frequency, count_in, find_frequency, without
from receptionist.language.en.rule_words import describe_rule
from receptionist.language.en.text import MONTHS, WEEKDAYS, phrases, plain
from receptionist.language.en.when import read_when
from receptionist.language.en.when.day_phrase import shifted
from receptionist.language.meaning import Asked, Context, Repeat, When
from receptionist.language.phrasing import CODES, rule_parts

__all__ = ["VISITS", "describe_rule", "fit_first_visit", "lasting", "read_repeat"]

VISITS = (
    r"(?:times|visits?|sessions?|appointments?|dates|bookings?|treatments?|lessons?|meetings|classes|occurrences?"
    r"|instances|of (?:them|those))"
)
_TIMES = re.compile(
    rf"\b(?:for )?(?:the next |a total of )?(?:({COUNT}) (?:more )?{VISITS}|twice)(?: in (?:all|total))?\b"
    r"(?! (?:a|per|each) (?:day|week|month|year))",
    re.IGNORECASE,
)
_SPAN = re.compile(
    rf"\b(?:for|over) (?:about |the next |the coming )?(?:(half a|an?|{COUNT}) )?({UNIT})s?\b(?! (?:from|after|of))",
    re.IGNORECASE,
)
_REST_OF = re.compile(
    r"\b(?:(?:for )?the rest of|(?:until|till?|through|to) (?:the )?end of) (?:the|this) (year|month)\b", re.IGNORECASE
)
_UNTIL = re.compile(
    r"\b(?:(?:up )?(?:until|till?)|through(?: to)?|thru|up to|(?:ending|stopping|finishing)(?: in| on)?) "
    r"(.+?(?:, \d{4})?)(?=$|[,;!?]|\.(?! ?\d)| (?:at|starting|beginning|from|with|for|please|and|but|if|every|after"
    r"|before|around|in the|on \w+days?|mornings?|afternoons?|evenings?)\b)",
    re.IGNORECASE,
)
_ENDLESS = phrases(
    r"indefinite(?:ly)?|ongoing|for ?ever|no end|open ended|further notice|keep (?:it |them )?going|for good",
    r"as (?:long|far|many) (?:\w+ )?as|until i (?:say|cancel|tell)|foreseeable|permanently|not (?:know|sure|mind)",
)
_LEADS_TO_AN_END = re.compile(
    r"(?:(?:yes|yeah|no|okay|sure|oh|well|actually|sorry|but|and|only|just|please|make|do|it|that|is|can|could|you|we"
    r"|lets|say|keep|going|run|book|fine|i|would|like|want|said|meant|maybe|about)(?: |$))*"
)
_NEXT_FEW = re.compile(rf"\b(?<!of )(?:for |on )?the next ({COUNT}) ({'|'.join(sorted(WEEKDAYS))})s\b", re.IGNORECASE)
_STARTING = re.compile(r"\b(?:starting|beginning|commencing)(?: from| on| with)?\b", re.IGNORECASE)
_POSITIONS_OFFERED = 3
_PERIODS = {
    ("WEEKLY", "day"): 1 / 7, ("WEEKLY", "week"): 1, ("WEEKLY", "fortnight"): 2,
    ("MONTHLY", "month"): 1, ("MONTHLY", "year"): 12, ("YEARLY", "year"): 1,
}  # fmt: skip


def read_repeat(text: str, context: Context) -> tuple[Repeat | None, str]:
    """The series that is asked for, and the text without its words."""
    text = _NEXT_FEW.sub(r"every \2 \1 times", text)
    frequency, rest = find_frequency(text, context.asked)
    if frequency is None and context.asked not in (Asked.REPEAT_UNTIL, Asked.CONFIRM):
        return None, text
    repeat, rest = _read_end(rest, frequency, context)
    if frequency:
        return repeat or Repeat(frequency.rule), _STARTING.sub(" ", rest).strip()
    if repeat is None and context.asked == Asked.REPEAT_UNTIL:
        return _read_bare_end(text, context)
    return repeat, rest


def fit_first_visit(when: When, repeat: Repeat, context: Context) -> When:
    """`when`, narrowed to the days on which the series can begin."""
    parts = rule_parts(repeat.rule)
    if when.unclear or not parts.keys() & {"BYDAY", "BYMONTHDAY"}:
        return when
    days = when.days or Days()
    first = _first_day(when) or context.now.date()
    # The interval counts from the first visit, so any week or month may hold that one.
    rule = re.sub(r";INTERVAL=\d+", "", repeat.rule)
    dates = [start.date() for start in rrulestr(f"{rule};COUNT=7", dtstart=datetime.combine(first, time()))]
    fitting = [day for day in dates if day in days]
    if parts["FREQ"] != "MONTHLY" and not days.single and fitting:
        weekdays = tuple(CODES.index(code) for code in parts["BYDAY"].split(","))
        narrowed = tuple(day for day in weekdays if day in days.weekdays) or weekdays
        return replace(when, days=replace(days, weekdays=narrowed))
    chosen = fitting[:_POSITIONS_OFFERED] or dates[:1]
    return replace(when, days=Days(ranges=tuple(DayRange(day, day) for day in chosen)))


def _first_day(when: When) -> date | None:
    return min((each.first for each in when.days.ranges if each.first), default=None) if when.days else None


def _read_end(text: str, frequency: Frequency | None, context: Context) -> tuple[Repeat | None, str]:
    rule = frequency.rule if frequency else ""
    sure = frequency is not None or context.asked == Asked.REPEAT_UNTIL

    def meant(pattern: re.Pattern[str]) -> list[re.Match[str]]:
        """Last first, as a later end corrects an earlier. "I'm away until June" ends nothing."""
        leads = [(found, plain(text[: found.start()])) for found in pattern.finditer(text)]
        return [
            found
            for found, lead in reversed(leads)
            if _LEADS_TO_AN_END.fullmatch(lead)
            or (sure and not re.search(r"\b(?:not|away|busy|wait|off|out|vacation|holiday)(?: start| begin)?$", lead))
        ]

    for found in meant(_TIMES):
        return Repeat(rule, count=count_in(found[1] or "2")), without(text, found)
    for found in meant(_REST_OF):
        month = 12 if found[1].lower() == "year" else None
        return Repeat(rule, until=context.now.date() + relativedelta(month=month, day=31)), without(text, found)
    for found in meant(_UNTIL):
        when = _read_date(found[1], context)
        last = _last_day(when)
        # At a read-back, "until Friday" is about this one visit.
        if (last or when.unclear) and (sure or (last and last > context.now.date() + timedelta(weeks=1))):
            return Repeat(rule, until=last), without(text, found)
    for found in meant(_SPAN):
        if found[1] or "next" in found[0].lower():
            rest = without(text, found)
            first = _first_day(read_when(rest, context)) or context.pending_date or context.now.date()
            amount = 0.5 if (found[1] or "").lower() == "half a" else count_in(found[1])
            return lasting(amount, found[2].lower(), rule, first), rest
    return None, text


def lasting(amount: float, unit: str, rule: str, first: date) -> Repeat:
    """The end of a series that runs for so long. A number of visits holds wherever the first one lands."""
    parts = rule_parts(rule)
    periods = amount * _PERIODS.get((parts.get("FREQ", ""), unit), 0)
    if periods and periods == int(periods) and "BYMONTH" not in parts:
        in_each = parts.get("BYSETPOS") or parts.get("BYDAY") or parts.get("BYMONTHDAY", "")
        return Repeat(rule, count=math.ceil(periods / int(parts.get("INTERVAL", 1))) * len(in_each.split(",")))
    return Repeat(rule, until=shifted(first, amount, unit) - timedelta(days=1))


def _read_date(words: str, context: Context) -> When:
    month = re.sub(r"^(?:about |around )?(?:the )?(?:end of )?", "", plain(words))
    today = Context(now=context.now, country=context.country)
    return read_when(f"in {month}" if month.partition(" ")[0] in MONTHS and month.isalpha() else words, today)


def _last_day(when: When) -> date | None:
    return max((each.last for each in when.days.ranges if each.last), default=None) if when.days else None


def _read_bare_end(text: str, context: Context) -> tuple[Repeat | None, str]:
    """Answers to "until when?" that lack the preposition: "June", "three months", "six"."""
    words = plain(text)
    if _ENDLESS.search(words):
        return Repeat(""), ""
    lead = _LEADS_TO_AN_END.match(words)
    words = re.sub(
        r" (?:please|thanks|or so|i think|is fine|should do(?: it)?)$", "", words[lead.end() if lead else 0 :]
    )
    if re.fullmatch(COUNT, words):
        return (Repeat("", count=count_in(words)), "") if count_in(words) > 1 else (None, text)
    for guess in (f"for {words}", f"until {words}"):
        repeat, rest = _read_end(guess, None, context)
        if repeat and not plain(rest) and not re.search(r"\b(?:make|change|start\w*|instead|\w+day)\b", plain(text)):
            return repeat, ""
    return None, text
