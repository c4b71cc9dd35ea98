"""How staff say that something repeats: how often, on which days, what is left out and when it ends."""

import re
from dataclasses import dataclass, field
from datetime import date

from receptionist.language.en.frequencies import weekday_codes
from receptionist.language.en.rule_words import CODES
from receptionist.language.en.when.tokens import MONTHS
from receptionist.language.meaning import Context
from receptionist.staff_assistant.rules.days import AND, ANY_DAYS, CALENDAR_DATE, DATE, THROUGH, take_days
from receptionist.staff_assistant.rules.line import GAP, MONTH, WEEKDAY, Line, pattern
from receptionist.staff_assistant.rules.times import CLOCK

_DAY = rf"(?:{WEEKDAY}s?|weekdays?|weekends?)"
_UNDATED = rf"(?! (?:, )?(?:(?:the )?\d\d?th|{CALENDAR_DATE}|(?:this|next) week)(?!\S))"
_DAYS = rf"{_DAY}(?: (?:(?:{AND}|{THROUGH}) )?(?:every |on )?{_DAY}(?!\S))*+"
_NTH = r"(?:[1-5]th(?:[ -]| - )(?:to[ -])?last|[1-5]th|last|final)"
_MONTH_DAY = rf"(?:\d\d?th(?: day)?|last day)(?! (?:of )?{MONTH}\b| {WEEKDAY})"
_MONTHS = rf"{MONTH}(?: {AND} {MONTH})*(?! \d\d?(?:th)?(?!\S))"
_STEP = r"(?:(other|alternate|[1-9]\d?(?:th)?) )?"
_LEAVE_OUT = (
    r"(?:(?:but|and|just) )?(?:not|no|never|except(?: for)?|exclude|but|skip(?:ping)?|without|apart from|other than"
    r"|aside from|besides|minus|bar|save|(?:leave|leaving|take) out|drop|omit(?:ting)?|remove|nothing)(?: (?:on|in))?"
)
_NOT_A_START = "".join(f"(?<!{word} )" for word in ("starting", "beginning", "from", "until", "this", "next", "start"))
_ADVERBS = {
    "daily": ("DAILY", 1), "nightly": ("DAILY", 1), "weekly": ("WEEKLY", 1), "biweekly": ("WEEKLY", 2),
    "fortnightly": ("WEEKLY", 2), "monthly": ("MONTHLY", 1), "quarterly": ("MONTHLY", 3), "yearly": ("YEARLY", 1),
    "annual": ("YEARLY", 1), "annually": ("YEARLY", 1), "semiannual": ("MONTHLY", 6), "semiannually": ("MONTHLY", 6),
}  # fmt: skip
_UNITS = {"day": "daily", "week": "weekly", "fortnight": "biweekly", "month": "monthly", "quarter": "quarterly"}
_VISITS = r"times?|occurrences?|sessions|visits|appointments|meetings|dates|instances|classes|repeats|of (?:them|those)"


@dataclass
class Repeat:
    """Only what was said. `series.py` makes a rule of it."""

    frequency: str | None = None
    interval: int = 1
    by: dict[str, list[str]] = field(default_factory=dict)  # BYDAY, BYMONTHDAY, BYMONTH and BYSETPOS
    not_weekdays: list[str] = field(default_factory=list)
    more_weekdays: list[str] = field(default_factory=list)
    not_months: list[str] = field(default_factory=list)
    skip: list[date] = field(default_factory=list)
    count: int | None = None
    lasting: tuple[int, str] | None = None  # (6, "week")
    until: str | None = None  # words, as their date depends on the start
    endless: bool = False
    once: bool = False
    says_how_often: bool = False  # "weekly", and not only "on Tuesdays"
    is_meant: bool = False  # "recurring", which does not say how often


def open_days(context: Context) -> list[str]:
    return [code for day, code in enumerate(CODES) if context.hours.get(day)] or list(CODES)


def take_repeat(line: Line, context: Context, *, continuing: bool, is_booking: bool) -> Repeat:
    """`continuing` is for words about a series that is already under discussion."""
    repeat = Repeat()
    line.take(rf"from ({MONTH}) {THROUGH} ({MONTH})", r"starting \1 until \2")
    line.take(rf"(?:starting|beginning|start|from) ({MONTH})(?! (?:the )?\d\d?(?:th)?(?!\S))", r"starting in \1")
    repeat.once = line.drop(
        r"(?:just|only) (?:the |this )?(?:once|one|1 time)(?! an?| per| every)|^once$|one-(?:off|time)|1 off"
        r"|(?:do )?(?:no|not) (?:repeat(?:ing|s)?|recurring)"
    )
    repeat.endless = line.drop(r"indefinitely|ongoing|forever|(?:with )?no end(?: date)?|until further notice")
    repeat.is_meant = line.drop(r"recurring|reoccurring|repeat(?:ing|s|ed)?|standing|recurs?")
    if continuing and (more := line.take(rf"(?:add|include|plus|also)(?: on)? ({_DAYS})|({_DAYS}) (?:too|as well)")):
        if line.find(_LEAVE_OUT):
            repeat.not_weekdays += _codes(more[1] or more[2])
            line.drop(_LEAVE_OUT)
        else:
            repeat.more_weekdays = _codes(more[1] or more[2])
    if continuing or line.find("daily|every (?:day|weekday|morning)|weekdays"):
        line.take(rf"(?<!day )(?<!every )({WEEKDAY}s(?: and {WEEKDAY}s)?) (?:are )?(?:off|out)", r"not \1")
    if continuing:
        line.take(r"(?:do|can) not (?:want|need|do|include|have|make)(?: (?:it|them|one|any))?", "not")
        line.take(rf"({_DAYS}) (?:(?:do|does|will) not work|(?:is|are) (?:no good|not good|bad|out))", r"not \1")
    _take_exceptions(line, repeat, context)
    often = line.take(
        r"(?:(twice)|([2-6]) times) (?:(?:a|per|every) (week|month|year)|(week|month|year)ly)|semimonthly"
    )
    _take_position(line, repeat, context, is_series=not is_booking or repeat.is_meant or continuing)
    _take_frequency(line, repeat)
    if often:
        unit = (often[3] or often[4] or "month").lower()
        repeat.frequency, repeat.interval = ("MONTHLY", 6) if unit == "year" else (f"{unit.upper()}LY", 1)
    _take_month_days(line, repeat)
    if repeat.frequency in (None, "DAILY", "WEEKLY"):
        _take_weekdays(line, repeat, context)
    if often and int(often[2] or 2) != (2 if repeat.interval == 6 else sum(map(len, repeat.by.values()))):
        line.doubt("rule")
    _take_end(line, repeat, is_series=bool(repeat.frequency) or continuing)
    return repeat


def _take_exceptions(line: Line, repeat: Repeat, context: Context) -> None:
    days = rf"{_DAY}(?: (?:(?:{AND}|{THROUGH}|n?or) )?(?:on )?{_DAY})*"
    for found in line.take_each(
        rf"{_LEAVE_OUT} (?:the )?({days}){_UNDATED}(?: either)?|({days}) (?:are |is )?(?:excluded|excepted|skipped)"
    ):
        repeat.not_weekdays += _codes(found[1] or found[2])
    for found in line.take_each(rf"{_LEAVE_OUT} ({ANY_DAYS}(?: (?:{AND}|or) (?:on )?{ANY_DAYS})*)(?: either)?"):
        spans = take_days(Line(found[1], line.doubts), context)
        repeat.skip += [day for span in spans for day in span.dates]
    for found in line.take_each(rf"{_LEAVE_OUT} ({_MONTHS})"):
        repeat.not_months += _months(found[1])


def _take_position(line: Line, repeat: Repeat, context: Context, *, is_series: bool) -> None:
    """ "The last Friday of each month", "every first and third Monday"."""
    source = (
        rf"{_NOT_A_START}(?P<every>every )?(?P<places>{_NTH}(?: {AND} (?:the )?{_NTH})*) "
        rf"(?P<day>{WEEKDAY}|weekday|(?:business|working|work|open) day)(?P<plural>s)?"
        rf"(?: (?:of|in) (?:(?P<month>(?:the|a) month)|(?P<yearly>every )?(?P<months>{_MONTHS})))?"
    )
    if not (found := line.find(source)) or line.find(rf"(?:starting|beginning|from|until)(?: on)? the {found['places']}"
                                                     rf" {found['day']}"):  # fmt: skip
        return
    monthly = line.find(r"monthly|quarterly|(?:every|a|per) (?:\S+ )?(?:months?|quarter)")
    places = pattern(_NTH).findall(found["places"].lower())
    if found["months"]:
        if not (found["every"] or found["yearly"] or line.find(r"yearly|annual(?:ly)?|every year")):
            return
        repeat.frequency, repeat.by["BYMONTH"] = "YEARLY", _months(found["months"])
    elif monthly or (found["month"] and (is_series or found["every"])) or found["plural"]:
        repeat.frequency = "MONTHLY"
    elif found["every"] and places != ["2th"]:  # "every second Tuesday" is a fortnight apart
        repeat.frequency = "MONTHLY"
        if places in (["3th"], ["4th"]):
            line.doubt("rule")
    else:
        return
    line.take(source)
    numbers = [f"{'-' if place[-1] in 'tl' else ''}{place[0] if place[0].isdigit() else 1}" for place in places]
    if found["day"].lower().endswith((" day", "weekday")):
        days = list(CODES[:5]) if found["day"].lower().startswith(("week", "bus")) else open_days(context)
        repeat.by |= {"BYDAY": days, "BYSETPOS": numbers}
    else:
        repeat.by["BYDAY"] = [f"{number}{_codes(found['day'])[0]}" for number in numbers]
    if line.take(r"of (?:every|the) quarter"):
        repeat.by["BYMONTH"] = ["3", "6", "9", "12"] if numbers[0].startswith("-") else ["1", "4", "7", "10"]


def _take_frequency(line: Line, repeat: Repeat) -> None:
    said = []
    units = "day|week|fortnight|month|quarter|year"
    for found in line.take_each(rf"(?:once )?(?:every|once an?|once per|(alternat(?:e|ing))) {_STEP}({units})s?"):
        frequency, interval = _ADVERBS[_UNITS.get(found[3].lower(), "yearly")]
        said.append((frequency, interval * (2 if found[1] else _step(found[2]))))
    if line.take(r"every (morning|afternoon|evening|night|lunchtime)", r"| \1"):
        said.append(("DAILY", 1))
    line.take(r"annual leave", "leave")
    for found in line.take_each(rf"(?:on a )?({'|'.join(_ADVERBS)})(?: basis)?"):
        said.append(_ADVERBS[found[1].lower()])
    if said:
        # In "the weekly meeting, every other week" the adverb is only part of the name.
        repeat.frequency, repeat.interval = said[0]
        repeat.says_how_often = True
        if len({frequency for frequency, _ in said} - {"DAILY"}) > 1:
            line.doubt("rule")
    if repeat.frequency in (None, "YEARLY") and line.take(rf"every ({CALENDAR_DATE}|christmas|new)", r"| \1"):
        repeat.frequency = "YEARLY"


def _take_month_days(line: Line, repeat: Repeat) -> None:
    if line.take(r"(?:at )?the end of (?=[|])[|]", "the last day |") is None and repeat.by:
        return
    places = rf"(?:{_MONTH_DAY}|last(?= [|]))"
    source = (
        rf"(?P<lead>(?:\w+ )?(?:on )?(?:the )?)(?P<days>{places}(?: {AND} (?:the )?{places})*)(?P<of> of the month)?"
    )
    for found in pattern(source).finditer(line.text):
        if re.search(rf"(?i)\b(?:start|begin|from|until|through|to|end|{MONTH}\b|{WEEKDAY})", found["lead"]):
            continue
        days = ["-1" if day == "last" else day for day in re.findall(r"\d+|last", found["days"].lower())]
        is_implied = found["lead"].lower().startswith("every") or (found["of"] and (days[1:] or repeat.is_meant))
        if repeat.frequency == "MONTHLY" or (repeat.frequency is None and is_implied):
            repeat.frequency, repeat.by["BYMONTHDAY"] = "MONTHLY", days
            lead = re.sub(r"(?i)^every ", "", found["lead"])
            line.text = f"{line.text[: found.start()]}{lead}{GAP}{line.text[found.end() :]}"
            if not all(day == "-1" or 1 <= int(day) <= 31 for day in days):
                line.doubt("rule")
        return


def _take_weekdays(line: Line, repeat: Repeat, context: Context) -> None:
    days: list[str] = []
    if found := line.take(
        rf"(?:the )?(?:next|for) (\d\d?) ({WEEKDAY}s|weekdays)|(\d\d?) ({WEEKDAY}s) (?:in a row|running)"
    ):
        days = _codes(found[2] or found[4])
        repeat.count = int(found[1] or found[3])
    elif line.take(r"(?:every|on) (?:work(?:ing)? ?day|open day)s?|(?:days? )?(?:that |when )?we are open"):
        days = open_days(context)
    elif line.take(r"(?:every |on )?business days?"):
        days = list(CODES[:5])
    elif found := line.take(rf"(?:every|(alternat(?:e|ing))) {_STEP}({_DAYS})"):
        days = _codes(found[3])
        repeat.interval = max(repeat.interval, 2 if found[1] else _step(found[2]))
    elif found := line.find(rf"{_NOT_A_START}(?<!starting on )(?<!beginning on )({_DAYS}){_UNDATED}"):
        # "Mon/Wed/Fri at 9" is a timetable, while "off Monday, Tuesday" is one week's.
        is_a_timetable = re.search(r"/|day \w+day|day , ", found[1]) and line.find(CLOCK)
        is_plural = is_a_timetable or re.search(r"(?i)days|weekday|weekends", found[1])
        is_plural = is_plural or line.find(rf"{WEEKDAY} (?:morning|afternoon|evening)s")
        is_one_start = repeat.frequency == "DAILY" and len(_codes(found[1])) == 1
        if is_plural or ((repeat.frequency or repeat.is_meant) and not is_one_start):
            days = _codes(found[1])
            line.text = f"{line.text[: found.start()]}{GAP}{line.text[found.end() :]}"
    if days:
        if repeat.frequency == "DAILY" and repeat.interval > 1:
            line.doubt("rule")
        repeat.frequency, repeat.by["BYDAY"] = "WEEKLY", days
        line.take(rf"(?:on )?(?:weekdays|{WEEKDAY} {THROUGH} {WEEKDAY})" if days == list(CODES[:5]) else "(?!)")


def _take_end(line: Line, repeat: Repeat, *, is_series: bool) -> None:
    stops = r"(?:end|stop)(?:s|ing|ping)? after"
    if is_series and (
        found := line.take(
            rf"(?:(?:for|{stops}) )?(?:the next |a total of )?(?:(\d{{1,3}}) (?:{_VISITS})|twice)"
            rf"(?: in (?:all|total)| total)?|{stops} (\d{{1,3}})(?! [dwmy])|(\d{{1,3}}) (?:in )?total"
        )
    ):
        repeat.count = int(found[1] or found[2] or found[3] or 2)
    lead = r"(?:(?:for|over|after) )?(?<!in )" if is_series else "(?:for|(?<=off)|(?<=out)|(?<=away)) ?"
    if found := line.take(
        rf"{lead}(?:the next |the coming )?(\d{{1,3}}|an?|(?<=the next )) ?(?:straight |consecutive )?"
        r"(day|week|fortnight|month|year)s?(?: in a row| running| straight)?"
    ) or line.take(r"(?<!in )(?<!next )(\d\d?|a) (day|week)s?(?= (?:off|of|vacation|holiday|leave|starting))"):
        repeat.lasting = (int(found[1]) if found[1].isdigit() else 1, found[2].lower())
    if not is_series or line.find(rf"(?:from|between) {DATE} (?:and|{THROUGH}) {DATE}"):
        return
    ending = r"(?:(?:up )?until|through(?: to)?|up to|(?:end|stop|finish)(?:s|es|ing|ping)?(?: (?:on|in|after|by|at))?)"
    if found := line.take(
        rf"(?:(?:{ending}|to) (?:the )?end of|(?:for )?the rest of) ((?:the |this |next )?(?:year|month|week)"
        rf"|{MONTH}(?: 20\d\d)?|20\d\d)|{ending} (?:and including )?({DATE}|{MONTH}(?: 20\d\d)?|next (?:week|month))"
    ):
        repeat.until = re.sub(r"(?i)^(?:the )?(?=year|month|week)", "this ", found[1] or found[2])


def _step(words: str | None) -> int:
    return 1 if not words else int(words.removesuffix("th")) if words[0].isdigit() else 2


def _codes(days: str) -> list[str]:
    return list(weekday_codes(re.sub(rf"(?i) {THROUGH} ", " to ", days)))


def _months(words: str) -> list[str]:
    starts = [month[:3] for month in MONTHS]
    return [str(starts.index(word[:3].lower()) + 1) for word in pattern(MONTH).findall(words)]
