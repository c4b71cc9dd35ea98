"""Finds the words that name days. `read_when` gives them their dates."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from receptionist.language.en.when import read_when
from receptionist.language.en.when.holidays import HOLIDAYS
from receptionist.language.en.when.tokens import WEEKDAYS
from receptionist.language.meaning import Context
from receptionist.staff_assistant.rules.line import MONTH, WEEKDAY, Line, pattern

THROUGH = "(?:-|to|through(?: to)?|until)"
AND = "(?:, and|,|and|/)"
_NOT_A_COUNT = r"(?! (?:[ap]m|oclock|minutes|hours|times)\b)"
_NUMBER = rf"\d\d?(?:th)?{_NOT_A_COUNT}"
_YEAR = r"(?: (?:, )?20\d\d| (?:this|next) year)?"
_WEEK = r"(?:(?:this|next|the coming|this coming) week|(?:the )?week after next)"
_A_MONTH = rf"(?:{MONTH}{_YEAR}|(?:this|next) month)"
CALENDAR_DATE = (
    rf"(?:\d{{4}}-\d\d-\d\d|\d\d?/\d\d?(?:/\d+)?|(?:the )?\d\d?(?:th)? (?:of )?{MONTH}(?! \d\d?th){_YEAR}"
    rf"|{MONTH} (?:the )?{_NUMBER}{_YEAR})"
)
DATE = (
    rf"(?:(?:the )?(?:\dth|last) (?:{WEEKDAY}|day) (?:of|in) (?:{_A_MONTH}|the month)"
    rf"|(?:(?:(?:this|next) )?{WEEKDAY} (?:, )?)?(?:{CALENDAR_DATE}|(?:the )?\d\d?th(?: (?:of )?(?:this|next) month)?)"
    rf"|(?:\d\d?|a) (?:days?|weeks?) (?:from|on) (?:now|today|tomorrow|(?:this |next )?{WEEKDAY})"
    rf"|(?:{WEEKDAY} )?in (?:\d\d?|a) (?:days?|weeks?|fortnight)(?: time)?|{_WEEK} (?:, )?(?:on )?{WEEKDAY}"
    rf"|(?:the )?(?:(?:this coming|this|next|coming) )?{WEEKDAY}(?: (?:of )?{_WEEK}| after next)?"
    rf"|(?:the )?day after tomorrow|today|tomorrow|yesterday"
    rf"|{'|'.join(HOLIDAYS).replace('years?', 'years?(?: .s)?').replace('valentines', 'valentine(?:s| .s)')})"
)
PERIOD = (
    rf"(?:(?:the )?week (?:of|starting|beginning|commencing) {DATE}"
    rf"|(?:the )?(?:\dth|last) week (?:of|in) {_A_MONTH}|(?:the )?rest of (?:the|this) (?:week|month|year)"
    rf"|(?:the )?(?:next|coming) \d\d? (?:days|weeks)|{_WEEK}|(?:this|next|the) (?:weekend|month)|(?:the|all|my) week"
    rf"|(?:this|next) year|(?:in|during|throughout|all of|all|month of) {MONTH}(?! \d\d?(?:th)?(?!\S)){_YEAR})"
)
_RANGE = (
    rf"(?:(?P<month>{MONTH}) (?P<a>\d\d?(?:th)?) {THROUGH} (?:the )?(?P<b>{_NUMBER})(?! {MONTH})(?P<year>{_YEAR})"
    rf"|(?:the )?(?P<c>\d\d?)(?:th)? {THROUGH} (?:the )?(?P<d>\d\d?)(?:th)? (?:of )?(?P<of>{MONTH}{_YEAR})(?! \d\d?th)"
    rf"|(?P<between>between )?(?P<first>{DATE}) (?(between)and|{THROUGH}) (?P<last>{DATE}))"
)
ANY_DAYS = rf"(?:{re.sub(r'[(][?]P<[a-z]+>', '(?:', _RANGE).replace('(?(between)', '(?:')}|{DATE}|{PERIOD})"


@dataclass(frozen=True)
class Span:
    first: date
    last: date
    words: str

    @property
    def dates(self) -> list[date]:
        return [self.first + timedelta(days) for days in range((self.last - self.first).days + 1)]

    @property
    def is_a_weekday(self) -> bool:
        """Named as "Tuesday", which says nothing of the week."""
        return self.words in WEEKDAYS


def take_days(line: Line, context: Context) -> list[Span]:
    """Every day or run of days that is named. One that cannot be read is a doubt."""
    line.take(r"this (morning|afternoon|evening)", r"today \1")
    # In "Tuesday at 3 next week" and "Monday and Tuesday next week", the week belongs to each weekday.
    if line.find(WEEKDAY) and (week := line.take(rf"(?:of )?({_WEEK})")):
        line.text = pattern(WEEKDAY).sub(rf"\g<0> {week[1]}", line.text)
    line.take(rf"({MONTH}) ({_NUMBER}) and ({_NUMBER})(?! {MONTH})", r"\1 \2 and \1 \3")
    line.take(rf"(\d\d?th) and ((?:the )?\d\d?th (?:of )?({MONTH}))", r"\1 \3 and \2")
    spans: list[Span | None] = []
    for found in line.take_each(rf"(?={DATE} and |(?!between)){_RANGE}|{PERIOD}(?! (?:, )?(?:on )?{WEEKDAY})|{DATE}"):
        previous = spans[-1] if spans else None
        span = _range(found, context) if found["a"] or found["c"] or found["first"] else resolve(found[0], context)
        if span and previous and span.is_a_weekday and previous.first != context.now.date():
            span = _following(span.words, previous.first, context)
        spans.append(span)
    if None in spans:
        line.doubt("day")
        return []
    return [span for span in spans if span]


def resolve(words: str, context: Context) -> Span | None:
    words = words.lower().replace(" 's", "s").removeprefix("the ") if "'s" in words else words.lower()
    today = context.now.date()
    if words == "yesterday":
        return Span(today - timedelta(1), today - timedelta(1), words)
    words = re.sub(r"^(?:the|all|my) week$", "this week", words)
    words = re.sub(rf"^(?:(?:during|throughout|all of|all|month of) )?(?={MONTH}(?: 20\d\d)?$)", "in ", words)
    when = read_when(
        f"the {words}" if re.match(r"\d+th", words) else words, Context(context.now, country=context.country)
    )
    if when.unclear or not when.days or len(when.days.ranges) != 1:
        return None
    first, last = when.days.ranges[0].first or today, when.days.ranges[0].last
    return Span(first, last, words) if last and first <= last <= today + relativedelta(years=100) else None


def resolve_from(words: str, start: date | None, context: Context) -> Span | None:
    """The end of something that begins on `start`: "Friday" and "the 3rd" are the first after it."""
    if start and start > context.now.date() and not re.search(r"(?i)this|next|tomorrow|week|\bin\b|from", words):
        return _following(words, start, context)
    return resolve(words, context)


def _following(words: str, start: date, context: Context) -> Span | None:
    return resolve(words, replace(context, now=datetime.combine(start, time())))


def _range(found: re.Match[str], context: Context) -> Span | None:
    if found["a"]:
        ends = [f"{found['month']} {found[end]}{found['year']}" for end in "ab"]
    elif found["c"]:
        ends = [f"{found[end]}th {found['of']}" for end in "cd"]
    else:
        ends = [found["first"], found["last"]]
    first = resolve(ends[0], context)
    last = first and resolve_from(ends[1], first.first, context)
    if not first or not last or not 0 <= (last.last - first.first).days <= (31 if not found["first"] else 5 * 366):
        return None
    return Span(first.first, last.last, found[0])
