"""Rules for single days: weekdays, calendar dates, holidays and "in three days"."""

import re
from dataclasses import replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from receptionist.business.values import MONTH_FIRST_COUNTRIES
from receptionist.language.en.when.day_phrase import (
    DAY,
    IMPOSSIBLE,
    WEEK,
    DayPhrase,
    calendar_date,
    day_in_talk,
    monday_of,
    next_day_of_month,
    on,
    on_or_after,
    shifted,
    span,
    week_of,
)
from receptionist.language.en.when.holidays import HOLIDAYS
from receptionist.language.en.when.scanner import Match, Rules, before, follows, precedes
from receptionist.language.en.when.tokens import MONTH, MONTHS, WEEKDAY, WEEKDAYS
from receptionist.language.en.when.vocabulary import ASKING_FOR_OTHER_WORDS, COUNTED, PART_OF_DAY, PHRASE_END, UP_TO
from receptionist.language.meaning import Asked, Context, Step

DAY_RULES: Rules[DayPhrase] = Rules()

AMOUNT = (
    r"(?P<count>\d{1,3}|an?) (?P<half>and (?:a )?half )?"
    r"(?P<unit>(?:business |working |work )?days?|weeks?|fortnights?|months?|years?) (?P<half_after>and a half )?"
)
YEAR = r"(?:(?:, |of |- )?(?P<year>(?:19|20)\d\d|20 2\d|19 [4-9]\d|this year|next year) (?![ap]m |hours ))?"
_NOT_A_CLOCK = r"(?!pm |oclock |ish |(?:15|30|45) |past |in the (?:morning|afternoon|evening) )"
_WISH = (
    r"(?:(?:enjoy (?:your|the)|have an? (?:\w+ )?(?:good|great|nice|lovely|wonderful|fantastic|happy|blessed|safe)) "
    r"(?:\w+ ){0,3}|happy |merry )"
)


def amount(match: Match) -> float:
    count = int(match["count"]) if match["count"].isdigit() else 1
    return count + (0.5 if match["half"] or match["half_after"] else 0)


def year_of(match: Match, context: Context) -> int | None:
    written = match["year"]
    if written is None:
        return None
    if written.endswith("year"):
        return context.now.year + written.startswith("next")
    return int(written.replace(" ", ""))


def is_a_wish(match: Match) -> bool:
    """As in "have a good weekend"."""
    return follows(match, _WISH) and not follows(match, r"(?:appointment|booking|slot|opening|for|on|at) (?:\w+ ){0,2}")


@DAY_RULES.reads(rf"today |this (?=(?:early |late )?{PART_OF_DAY} |lunch |noon |[ap]m )|(?:this|the current) day ")
@DAY_RULES.reads(r"(?:(?<=come )|(?<=come in )|(?<=come by )|(?<=come over )|(?<=see me ))(?:right )?now (?=$|[.,])")
def _today(match: Match, context: Context) -> DayPhrase | None:
    small_talk = r"(?:how are (?:you|u|things)|hows it going|help(?: me| you)?|calling) (?:doing )?"
    signing_off = (
        r"(?:(?:thats|that is|that was|thatll be|will be|would be) (?:it|everything)|all|nothing else|"
        r"thanks|thank you|(?:im|i am|were) (?:ok|okay|set|done)) (?:(?:that )?i \w+ )?(?:for )?"
    )
    if follows(match, small_talk) or follows(match, signing_off):
        return None
    return on(context.now.date())


@DAY_RULES.reads(r"(?:the )?(?:rest|remainder) of (?:the |my )?day ")
def _rest_of_today(_match: Match, context: Context) -> DayPhrase:
    return on(day_in_talk(context) or context.now.date())


@DAY_RULES.reads(rf"tomorrow |yesterday |last (?=night |evening )|next (?={PART_OF_DAY} (?!slot|appointment|opening))")
def _tomorrow(match: Match, context: Context) -> DayPhrase:
    if match[0] == "next ":
        return on((day_in_talk(context) or context.now.date()) + DAY)
    return on(context.now.date() + (DAY if match[0] == "tomorrow " else -DAY))


@DAY_RULES.reads(
    rf"(?P<which>(?:this |the )?(?:coming|next|following|last|past) |this |that )?(?P<name>{WEEKDAY}) "
    r"(?P<then>after next |(?:week|fortnight) (?!of |after )|next (?=$|[.,]|at ))?"
)
def _weekday(match: Match, context: Context) -> DayPhrase | None:
    if is_a_wish(match):
        return None
    today, weekday = context.now.date(), WEEKDAYS.index(match["name"])
    which, then = (match["which"] or "").strip(), (match["then"] or "").strip()
    coming = on_or_after(today + DAY, weekday)
    in_next_week = monday_of(today) + WEEK + weekday * DAY
    if then in ("week", "fortnight"):
        return on(shifted(coming, 1, then))
    if then == "after next":
        return on(in_next_week + WEEK)
    if which.endswith("following") or which == "the next":
        return replace(on(in_next_week), step=Step(1, 1, weekday=weekday))
    if which.endswith("next") or then == "next":
        return on(in_next_week)
    if which.endswith(("last", "past")):
        return on(on_or_after(today - WEEK, weekday))
    if which == "this":
        return on(on_or_after(today, weekday))
    if which.endswith("coming"):
        return on(coming)
    return _weekday_in_talk(weekday, context)


def _weekday_in_talk(weekday: int, context: Context) -> DayPhrase:
    """A bare weekday is the coming one, unless the talk is of some later week."""
    today = context.now.date()
    in_talk = [start.date() for start in context.offered] + ([context.pending_date] if context.pending_date else [])
    spans = context.pending_days.ranges if context.pending_days else ()
    fitting = [day for day in in_talk if day.weekday() == weekday]
    for each in spans:
        day = on_or_after(max(each.first or today, today + DAY, *(monday_of(day) for day in in_talk[:1])), weekday)
        fitting += [day] if day <= (each.last or day) else []
    centre = next(iter(in_talk), None) or next((each.first for each in spans), None)
    if centre and centre > today + WEEK:
        fitting.append(on_or_after(centre - 3 * DAY, weekday))
    day = next((day for day in fitting if day >= today), on_or_after(today + DAY, weekday))
    return DayPhrase(day, day, weekdays=(weekday,))


@DAY_RULES.reads(rf"(?:every|any|each) (?P<name>{WEEKDAY}) |(?P<plural>{WEEKDAY})s ")
def _every_weekday(match: Match, context: Context) -> DayPhrase:
    weekday = WEEKDAYS.index(match["name"] or match["plural"])
    if match["plural"] and precedes(match, r"(?:appointment|booking|fine|good|great|ok|okay|perfect|better) "):
        return _weekday_in_talk(weekday, context)  # "Friday's fine"
    return DayPhrase(weekdays=(weekday,))


@DAY_RULES.reads(
    rf"(?P<month>{MONTH}) (?:the )?(?P<day>\d\d?)(?:th | (?:(?=in the )|{_NOT_A_CLOCK})(?!{COUNTED})){YEAR}"
)
@DAY_RULES.reads(rf"(?:the )?(?P<day>\d\d?)(?:th)? (?:day )?(?:of )?(?P<month>{MONTH}) (?!(?:the )?\d\d?th ){YEAR}")
def _month_and_day(match: Match, context: Context) -> DayPhrase | None:
    if match[0].endswith(" may ") and " of " not in match[0] and precedes(match, r"(?:i|we|be|work|not|have|do) "):
        return None
    if match[0][0].isdigit() and follows(match, r"at (?:\d\d? )?") and "th " not in match[0]:
        return None
    return calendar_date(
        context.now.date(), MONTHS.index(match["month"]) + 1, int(match["day"]), year_of(match, context)
    )


@DAY_RULES.reads(
    r"(?:the )?(?P<day>\d\d?)(?:th (?:day )?(?:of |in )?| of | (?=next ))"
    r"(?P<which>this|next|the|the next|the current) month "
)
@DAY_RULES.reads(r"(?P<which>this|next) month (?:, )?(?:on )?(?:the )?(?P<day>\d\d?)th ")
def _day_of_a_month(match: Match, context: Context) -> DayPhrase:
    today = context.now.date()
    if match["which"] == "the":
        return next_day_of_month(today, int(match["day"]))
    month = today + relativedelta(months=match["which"].endswith("next"))
    return calendar_date(today, month.month, int(match["day"]), month.year)


@DAY_RULES.reads(rf"(?:the )?(?P<day>\d\d?)th of the (?P<month>\d\d?)th {YEAR}")
def _ordinal_month(match: Match, context: Context) -> DayPhrase:
    return calendar_date(context.now.date(), int(match["month"]), int(match["day"]), year_of(match, context))


@DAY_RULES.reads(r"(?P<the>the )?(?P<day>\d\d?)th ")
def _ordinal(match: Match, context: Context) -> DayPhrase | None:
    day = int(match["day"])
    beside_weekday = follows(match, rf"{WEEKDAY} (?:, )?")
    if not precedes(match, rf"{PHRASE_END}|(?!1 )\d|{WEEKDAY} |(?:quarter|half) (?:past|to) "):
        return None
    in_a_pair = precedes(match, rf"(?:{UP_TO}|or|and) (?:the )?(?:[4-9]|\d\d)th ") or follows(
        match, rf"{MONTH} (?:the )?\d\d?(?:th)? (?:or|and|,) "
    )
    if not beside_weekday and not in_a_pair and not follows(match, "on "):
        if context.asked in ASKING_FOR_OTHER_WORDS or follows(match, r"(?:my|your|his|her|their|our|an?) "):
            return None
        if day <= len(context.offered) or (day <= 3 and not _low_ordinal_is_a_date(match, context)):
            return None
    return _offered_or_next(day, context)


def _low_ordinal_is_a_date(match: Match, context: Context) -> bool:
    """First, second and third mostly rank things: "the first available", "I need to check first"."""
    if precedes(match, r"(?:available|free|open|appointment|booking|slot|possible|that|i|we|in) "):
        return False
    return bool(match["the"]) or (context.asked in (Asked.DATE, Asked.DATE_TIME) and follows(match, r"^ |for |about "))


def _offered_or_next(day: int, context: Context) -> DayPhrase:
    offered = next((start.date() for start in context.offered if start.day == day), None)
    # After "March 3rd", "no, the 4th" is in March too.
    near_pending = context.pending_date - timedelta(days=15) if context.pending_date else date.min
    return next_day_of_month(offered or max(near_pending, context.now.date()), day)


@DAY_RULES.reads(rf"(?:the )?(?P<day>\d\d?) {_NOT_A_CLOCK}(?!am |{UP_TO} \d)(?={PHRASE_END}|\d\d?(?::\d\d| [ap]m) )")
def _bare_day_number(match: Match, context: Context) -> DayPhrase | None:
    day = int(match["day"])
    if not 1 <= day <= 31 or (day <= 12 and precedes(match, r"\d\d [ap]m ")):
        return None
    if day > 1 and match[0].startswith("the ") and follows(match, rf"{WEEKDAY} (?:, )?|on "):
        return _offered_or_next(day, context)
    after_weekday = follows(match, rf"{WEEKDAY} (?:, )?") and (day > 18 or precedes(match, r"(?:at|from) \d|\d\d?:"))
    as_answer = context.asked == Asked.DATE and follows(
        match, r"(?:^ |^ (?:yes|no|ok|okay|maybe) (?:, )?|(?:how|what) about |the |on )"
    )
    if after_weekday or (as_answer and not (day == 1 and (match[0].startswith("the ") or follows(match, "the ")))):
        return _offered_or_next(day, context)
    return _offered_or_next(day, context) if day > 12 and follows(match, "on ") else None


@DAY_RULES.reads(r"(?P<a>\d{1,4})(?P<mark>[-/.])(?P<b>\d\d?)(?:(?P=mark)(?P<c>\d{1,4}))? ")
def _numeric(match: Match, context: Context) -> DayPhrase | None:
    a, b, today = int(match["a"]), int(match["b"]), context.now.date()
    if context.asked in (Asked.PHONE, Asked.REFERENCE) or precedes(match, COUNTED):
        return None
    if len(match["a"]) == 4:
        return calendar_date(today, b, int(match["c"]), a) if match["c"] else None
    if len(match["a"]) == 3 or len(match["c"] or "00") not in (2, 4):
        return None
    if match["mark"] == "." and not match["c"]:
        said_as_date = follows(match, "on |in ") or context.asked == Asked.DATE or a > 23
        if precedes(match, "[ap]m ") or follows(match, r"at |[$£€] "):
            return None
        if not (said_as_date or (len(match["b"]) == 1 and follows(match, f"{WEEKDAY} "))) or b > 31 or b == 0:
            return None
    year = int(match["c"]) if match["c"] else None
    if year is not None and year < 100:
        year += 2000 if year < 70 else 1900
    return _in_local_order(a, b, year, context)


@DAY_RULES.reads(rf"(?P<name>{'|'.join(HOLIDAYS)}) (?P<weekend>weekend )?(?P<week>week )?{YEAR}")
def _holiday(match: Match, context: Context) -> DayPhrase | None:
    if is_a_wish(match):
        return None
    date_in = next(rule for name, rule in HOLIDAYS.items() if re.fullmatch(name, match["name"]))
    day = date_in(year_of(match, context) or context.now.year, context.country)
    if day < context.now.date() and not match["year"]:
        day = date_in(day.year + 1, context.country)
    if match["week"]:
        return week_of(day)
    if match["weekend"]:
        saturday = on_or_after(day - 3 * DAY, 5)
        return span(min(day, saturday), max(day, saturday + DAY))
    return on(day)


@DAY_RULES.reads(rf"(?:in|after) (?:about |around |exactly |another )?{AMOUNT}(?:time |from now )?(?!from |after )")
@DAY_RULES.reads(rf"{AMOUNT}(?:time|from now|away|out|ahead|hence) ")
def _from_now(match: Match, context: Context) -> DayPhrase | None:
    if follows(match, r"(?:hasnt|havent|hadnt|(?:has|have) not|first time) (?:\w+ ){0,6}"):
        return None  # "it hasn't been swept in five years"
    day = shifted(context.now.date(), amount(match), match["unit"])
    if follows(match, "(?:less than|within) "):
        return span(context.now.date(), day)
    return span(day, None) if follows(match, "(?:more than|at least) ") else on(day)


@DAY_RULES.reads(rf"{AMOUNT}(?=$|[.,]|please )")
def _wait_as_answer(match: Match, context: Context) -> DayPhrase | None:
    is_answer = context.asked in (Asked.DATE, Asked.DATE_TIME) and follows(match, r"^ |(?:about|maybe|say) ")
    return _from_now(match, context) if is_answer else None


@DAY_RULES.reads(rf"{AMOUNT}ago ")
def _ago(match: Match, context: Context) -> DayPhrase:
    return on(shifted(context.now.date(), -amount(match), match["unit"]))


@DAY_RULES.reads(rf"(?P<count>\d) (?P<name>{WEEKDAY})s? (?:from now|from today|later|time) ")
def _weekdays_ahead(match: Match, context: Context) -> DayPhrase:
    coming = on_or_after(context.now.date() + DAY, WEEKDAYS.index(match["name"]))
    return on(coming + (int(match["count"]) - 1) * WEEK)


@DAY_RULES.reads(
    rf"(?P<month>{MONTH}) (?:from |between )?(?P<a>\d\d?)(?:th)? (?:{UP_TO}|(?P<and>and)) (?:the )?(?P<b>\d\d?)(?:th)? "
    rf"(?![ap]m |oclock |(?:of )?{MONTH} ){YEAR}"
)
@DAY_RULES.reads(
    rf"(?:the )?(?P<a>\d\d?)(?:th)? (?:{UP_TO}|(?P<and>and)) (?:the )?(?P<b>\d\d?)(?:th)? (?:of |in )?"
    rf"(?P<month>{MONTH}|this month|next month) (?!\d\d?(?:th)? ){YEAR}"
)
def _days_of_one_month(match: Match, context: Context) -> DayPhrase | None:
    today, year = context.now.date(), year_of(match, context)
    if match.groupdict().get("and") and not follows(match, "between ") and " between " not in match[0]:
        return None
    if int(match["a"]) >= int(match["b"]) or (" to " in match[0] and follows(match, r"(?:move|change|resch)\w* .*")):
        return None
    if match["month"] in MONTHS:
        last = calendar_date(today, MONTHS.index(match["month"]) + 1, int(match["b"]), year)
    else:
        month = today + relativedelta(months=match["month"] == "next month")
        last = calendar_date(today, month.month, int(match["b"]), month.year)
    if last.first is None or int(match["a"]) == 0:
        return IMPOSSIBLE
    return replace(last, first=last.first.replace(day=int(match["a"])), unit="span")


@DAY_RULES.reads(r"(?P<a>\d\d?) - (?P<b>\d\d?) (?![ap]m |oclock |- |in the |\d)")
def _dashed(match: Match, context: Context) -> DayPhrase | None:
    """Without "on" before it, "4-6" is more likely a span of hours."""
    if context.asked in ASKING_FOR_OTHER_WORDS:
        return None
    if (weekday := before(match.string, match.start(), rf"({WEEKDAY}) (?:, )?")) and int(match["a"]) > int(match["b"]):
        # "Friday 9-5" gives hours, unless that very Friday is the 5th of September.
        dated = _in_local_order(int(match["a"]), int(match["b"]), None, context)
        day = dated.single
        if day and WEEKDAYS[day.weekday()] == weekday[1] and day - context.now.date() <= WEEK:
            return dated
    is_no_span = (
        int(match["a"]) <= 12
        and int(match["b"]) > 20
        and int(match["b"]) != 30
        and not follows(match, r"from |between |- ")
    )
    if not (follows(match, "on ") or context.asked == Asked.DATE or is_no_span) or precedes(match, COUNTED):
        return None
    return _in_local_order(int(match["a"]), int(match["b"]), None, context)


def _in_local_order(a: int, b: int, year: int | None, context: Context) -> DayPhrase:
    month, day = (a, b) if context.country in MONTH_FIRST_COUNTRIES else (b, a)
    if month > 12:
        month, day = day, month
    return calendar_date(context.now.date(), month, day, year)
