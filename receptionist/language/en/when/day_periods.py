"""Rules for stretches of days: weeks, weekends, months and their parts."""

from dataclasses import replace
from datetime import date

from dateutil.relativedelta import relativedelta

from receptionist.language.en.when.day_phrase import (
    DAY,
    IMPOSSIBLE,
    DayPhrase,
    day_in_talk,
    monday_of,
    month_of,
    on,
    shifted,
    span,
    week_of,
    weekend_of,
)
from receptionist.language.en.when.day_rules import AMOUNT, DAY_RULES, YEAR, amount, is_a_wish, year_of
from receptionist.language.en.when.holidays import nth_weekday
from receptionist.language.en.when.scanner import Match, follows, precedes
from receptionist.language.en.when.tokens import MONTH, MONTHS, WEEKDAY, WEEKDAYS
from receptionist.language.en.when.vocabulary import ASKING_FOR_OTHER_WORDS, UP_TO
from receptionist.language.meaning import Asked, Context, Step

__all__ = ["DAY_RULES"]

_PART = (
    r"(?:(?:the )?(?P<part>early|earlier|beginning|start|mid|middle|late|later|end|rest|remaining|remainder|"
    r"1th half|2th half) (?:on )?(?:part )?(?:of |in |- )?)?"
)
_WHICH = r"(?P<which>(?:this |the )?(?:coming|next|following|last|current|same)|this|that|the|my)(?: whole| entire)?"
_OF_ANOTHER_DAY = r"(?:of|beginning|starting|commencing|after|before|following) "
# The first and last day of each part, counted from the start of a week and of a month.
_THIRDS = {"early": ((0, 2), (0, 9)), "mid": ((1, 3), (9, 19)), "late": ((3, 6), (19, 30))}
_THIRDS |= {"1th half": ((0, 2), (0, 14)), "2th half": ((3, 6), (15, 30))}
_PART_NAMES = {"earlier": "early", "beginning": "early", "start": "early", "middle": "mid", "end": "late"}


def _part_of(period: DayPhrase, part: str | None, today: date) -> DayPhrase:
    first, last = period.first, period.last
    if part is None or first is None or last is None:
        return period
    if part.startswith(("rest", "rem")) or (part == "later" and first <= today <= last):
        return span(max(first, min(today + DAY, last) if part == "later" else today), last)
    in_week, in_month = _THIRDS["late" if part == "later" else _PART_NAMES.get(part, part)]
    if (last - first).days > 31 and part.endswith("half"):
        middle = first + relativedelta(months=6)
        return span(first, middle - DAY) if part == "1th half" else span(middle, last)
    if (last - first).days > 31:
        months = relativedelta(months=4 * (in_month[0] // 9))
        return span(first + months, min(last, first + months + relativedelta(months=4, days=-1)))
    start, end = in_month if period.unit == "month" else in_week
    return span(min(last, first + start * DAY), min(last, first + end * DAY))


def _period(unit: str, day: date) -> DayPhrase:
    if unit == "year":
        return span(date(day.year, 1, 1), date(day.year, 12, 31))
    if unit.startswith(("work", "business")):
        return DayPhrase(monday_of(day), monday_of(day) + 4 * DAY, unit="week")
    if unit == "fortnight":
        return span(monday_of(day), monday_of(day) + 13 * DAY)
    return {"week": week_of, "weekend": weekend_of, "month": month_of}[unit](day)


@DAY_RULES.reads(
    rf"{_PART}(?:{_WHICH} )?(?P<unit>weekend|(?:work |working |business )?week|month|year|fortnight) "
    r"(?P<then>after next |after that |(?:after|before) (?=$|[.,]|(?:instead|please|then|at) ))?"
)
def _named_period(match: Match, context: Context) -> DayPhrase | None:
    today, unit, part = context.now.date(), match["unit"], match["part"]
    which, then = (match["which"] or "").rpartition(" ")[2], (match["then"] or "").strip()
    if is_a_wish(match) or precedes(match, r"(?:of|beginning|starting|commencing|after|before) (?:on )?(?:the )?\d+th"):
        return None
    if which in ("", "the", "my") and not (part or then or unit == "weekend"):
        if which != "the" or not follows(match, "for |during |in |over |within ") or precedes(match, _OF_ANOTHER_DAY):
            return None
    elif unit == "year" and not part and follows(match, r"(?:\d+(?:th)?|times|once|twice) "):
        return None
    step = unit if unit in ("month", "year", "fortnight") else "week"
    is_relative = then != "after next" and bool(then or which in ("following", "that", "same"))
    in_talk = today if step == "week" else day_in_talk(context) or today
    if then == "after next":
        day = shifted(today, 2, step)
    elif then or which == "following":
        day = shifted(in_talk, -1 if then == "before" else 1, step)
    elif which in ("that", "same"):
        day = in_talk
    else:
        day = shifted(today, {"next": 1, "coming": int(unit != "weekend"), "last": -1}.get(which, 0), step)
    phrase = _part_of(_period(unit, day), part, today)
    if is_relative and step == "week" and phrase.first and phrase.last:
        first, last = ((end - monday_of(today)).days for end in (phrase.first, phrase.last))
        return replace(phrase if first >= 0 else DayPhrase(), step=Step(first, last, from_monday=True))
    if which in ("", "the") and phrase.last and phrase.last < today and not then:
        return _part_of(_period(unit, shifted(day, 1, step)), part, today)  # "early in the week", said on a Friday
    return phrase


@DAY_RULES.reads(r"(?:a |any )?(?:weekdays?|week days?|workdays?) |during the week |weekends |(?:a|any) weekend ")
def _kind_of_day(match: Match, _context: Context) -> DayPhrase:
    return DayPhrase(weekdays=(5, 6) if "weekend" in match[0] else (0, 1, 2, 3, 4))


def _month_start(match: Match, context: Context) -> date:
    today, name = context.now.date(), match["month"]
    if name.endswith("year") or name.isdigit():
        year = int(name) if name.isdigit() else today.year + ("next" in name)
        return date(year, 12 if match["nth"] == "last" else 1, 1)
    if name not in MONTHS:
        return today.replace(day=1) + relativedelta(months="next" in name)
    month = MONTHS.index(name) + 1
    passed = month < today.month or (month == today.month and follows(match, "next "))
    return date(year_of(match, context) or today.year + passed, month, 1)


@DAY_RULES.reads(rf"{_PART}(?P<month>{MONTH}) {YEAR}")
def _month(match: Match, context: Context) -> DayPhrase | None:
    if match["part"] and precedes(match, r"(?:the )?\d\d?(?:th)? (?![ap]m |oclock )"):
        return None  # "the week beginning March 4"
    # April, May and June are also people, and "may" is mostly a verb.
    cue = r"(?:in|during|until|through|next|this|before|after|between|by|month of|starting) "
    cue += rf"|{MONTH} (?:or|and|{UP_TO}) "
    if not (match["part"] or match["year"] or follows(match, cue)):
        if context.asked in ASKING_FOR_OTHER_WORDS or follows(match, r"(?:with|is|im|its|see|names?|i|you|we) "):
            return None
        as_answer = context.asked in (Asked.DATE, Asked.DATE_TIME) and precedes(match, r"$|[.,]|please ")
        if match["month"] in ("april", "may", "june") and not (as_answer or precedes(match, rf"\S+ {MONTH} ")):
            return None
    if match["month"] == "may" and precedes(match, r"(?:i|we|be|have|not|need|take|sound|seem) "):
        return None
    return _part_of(month_of(_month_start(match, context)), match["part"], context.now.date())


@DAY_RULES.reads(
    rf"(?:the )?(?P<nth>[1-5]th|last) (?P<unit>{WEEKDAY}|week|weekend|day) (?:of |in )?"
    rf"(?P<month>{MONTH}|(?:this|next|the) (?:month|year)|20\d\d) (?!\d\d?(?:th)? ){YEAR}"
)
def _nth_in_month(match: Match, context: Context) -> DayPhrase:
    start = _month_start(match, context)
    found = _nth(match, start)
    is_fixed = match["year"] or match["month"].startswith(("this", "20"))
    if found.last and found.last < context.now.date() and not is_fixed:
        return _nth(match, start + relativedelta(months=1 if match["month"] == "the month" else 12))
    return found


def _nth(match: Match, start: date) -> DayPhrase:
    nth, unit = -1 if match["nth"] == "last" else int(match["nth"][0]), match["unit"]
    if unit == "day":
        return on(start + relativedelta(day=31 if nth < 0 else nth))
    # A week belongs to the month that has its Thursday.
    weekday = WEEKDAYS.index({"week": "thursday", "weekend": "saturday"}.get(unit, unit))
    day = nth_weekday(start.year, start.month, weekday, nth)
    if day.month != start.month:
        return IMPOSSIBLE
    return on(day) if unit in WEEKDAYS else _period(unit, day)


@DAY_RULES.reads(rf"(?:within|in less than|in under) (?:the next )?{AMOUNT}")
@DAY_RULES.reads(rf"(?:next|coming|following) {AMOUNT}")
def _within(match: Match, context: Context) -> DayPhrase:
    today = context.now.date()
    return span(today, shifted(today, amount(match), match["unit"]))


@DAY_RULES.reads(r"(?:next|coming|in a) (?P<count>few|several) (?P<unit>days|weeks|months) ")
@DAY_RULES.reads(r"(?P<count>\d\d?) (?:next|coming) (?P<unit>days|weeks|months) ")
@DAY_RULES.reads(r"in (?:a|the next) (?P<unit>day|week|month) or (?P<count>2|so) ")
def _within_a_few(match: Match, context: Context) -> DayPhrase:
    today = context.now.date()
    count = int(match["count"]) if match["count"].isdigit() else 2 if match["count"] == "so" else 4
    first = shifted(today, 1, match["unit"]) if match[0].startswith("in a ") else today
    return span(first, shifted(today, count, match["unit"]))


@DAY_RULES.reads(r"in (?P<low>\d\d?) (?:or|to|-) (?P<high>\d\d?) (?P<unit>days|weeks|months) ")
def _roughly_ahead(match: Match, context: Context) -> DayPhrase:
    low, high = sorted(shifted(context.now.date(), int(match[end]), match["unit"]) for end in ("low", "high"))
    return span(low, high)


@DAY_RULES.reads(r"week (?:number )?(?P<number>[1-4]?\d|5[0-2]) (?![ap]m |oclock |in the |\d\d )")
def _numbered_week(match: Match, context: Context) -> DayPhrase | None:
    if int(match["number"]) == 0 or not follows(match, r"^ |(?:in|on|for|of|during|about|calendar) "):
        return None
    year, this_week, _ = context.now.isocalendar()
    return week_of(date.fromisocalendar(year + (int(match["number"]) < this_week), int(match["number"]), 1))


@DAY_RULES.reads(
    rf"(?:q (?P<number>[1-4])|(?:the )?(?P<nth>[1-4])th quarter(?! past| to| after)) (?:of the year )?{YEAR}"
)
@DAY_RULES.reads(r"(?P<which>this|next) quarter (?!past |to )")
def _quarter_of_year(match: Match, context: Context) -> DayPhrase:
    today = context.now.date()
    current = (today.month - 1) // 3
    if which := match.groupdict().get("which"):
        year, quarter = today.year, current + (which == "next")
    else:
        quarter = int(match["number"] or match["nth"]) - 1
        year = year_of(match, context) or today.year + (quarter < current)
    first = date(year, 1, 1) + relativedelta(months=3 * quarter)
    return span(first, first + relativedelta(months=3, days=-1))


@DAY_RULES.reads(r"(?:this|next|in the|over the|during the) (?P<season>spring|summer|fall|autumn|winter) ")
def _season(match: Match, context: Context) -> DayPhrase:
    today = context.now.date()
    month = {"spring": 3, "summer": 6, "winter": 12}.get(match["season"], 9)
    first = date(today.year - 2, month, 1) + relativedelta(months=6 * (context.country in ("AU", "NZ", "ZA")))
    while first + relativedelta(months=0 if match[0].startswith("next") else 3) <= today:
        first += relativedelta(years=1)
    return span(first, first + relativedelta(months=3, days=-1))


@DAY_RULES.reads(
    r"(?:the )?(?P<nth>1th|last) (?P<count>[2-9]|1\d) (?P<unit>days|weeks|months) (?:of |in )"
    rf"(?P<month>{MONTH}|(?:this|next|the) (?:month|week|year)|20\d\d) {YEAR}"
)
def _end_of_period(match: Match, context: Context) -> DayPhrase:
    if match["month"].endswith("week"):
        first = monday_of(shifted(context.now.date(), "next" in match["month"], "week"))
        last = first + 6 * DAY
    else:
        first = _month_start(match, context)
        last = first + relativedelta(day=31)
        if match["month"].endswith("year") or match["month"].isdigit():
            first, last = date(first.year, 1, 1), date(first.year, 12, 31)
    count = int(match["count"])
    if match["nth"] == "1th":
        return span(first, shifted(first, count, match["unit"]) - DAY)
    return span(shifted(last + DAY, -count, match["unit"]), last)
