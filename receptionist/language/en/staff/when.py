"""What the days and times that the callers' rules find mean in a calendar: a run of dates, a start and an end."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from receptionist.language.en.shifts import read_shift
from receptionist.language.en.staff.actions import MEETING, OCCASION
from receptionist.language.en.staff.line import CLOCK, DAY, Line, pattern
from receptionist.language.en.when.day_mentions import find_days
from receptionist.language.en.when.day_phrase import WEEK, on_or_after
from receptionist.language.en.when.scanner import after, before
from receptionist.language.en.when.time_mentions import TimeMention
from receptionist.language.en.when.time_phrase import Half, TimePhrase, settle
from receptionist.language.en.when.time_rules import TIME_RULES
from receptionist.language.en.when.tokens import MONTH, WEEKDAY, WEEKDAYS
from receptionist.language.en.when.vocabulary import PART_OF_DAY, UP_TO
from receptionist.language.meaning import Context

_WHEN_WORD = rf"(?:{WEEKDAY}|{MONTH}|today|tomorrow|noon|\d\S*|[ap]m|oclock)"
A_WHEN = (
    rf"(?:(?:the|this|next|at|on) )*{_WHEN_WORD}(?: (?:(?:the|at|of) )*{_WHEN_WORD})*"  # where it ends, not its value
)
_WAY = r"later|earlier|sooner|back|forward|up|out"
_ALSO_IN_NAMES = ("august", "christmas", "easter", "halloween", "thanksgiving")
_LONGEST_RUN = timedelta(days=5 * 366)
_LAST_MINUTE = time(23, 59)


@dataclass(frozen=True)
class Span:
    first: date
    last: date
    words: str = ""

    @property
    def dates(self) -> list[date]:
        return [self.first + timedelta(days) for days in range((self.last - self.first).days + 1)]

    @property
    def is_a_weekday(self) -> bool:
        """Named as "Tuesday", which says nothing of the week."""
        return self.words in WEEKDAYS


class Days:
    """Puts a mark in the line for each day or run of days. One that cannot be read is a doubt."""

    def __init__(self, line: Line, context: Context) -> None:
        line.take(r"(?:all|my|the)(?<!of the) week(?! of| after| before| start| begin| commenc)", "this week")
        line.take(rf"({MONTH} \d\d?(?:th)? and \d\d?)(?! [ap]m| {MONTH})", r"\1th")
        line.take(r"(?<!the )(?<!week )(?:start|beginning)(?! of)", "starting")
        line.take(r"(\d+th) (?=off|out|\$)(\S+)", r"\1 , \2")
        self._line, self._spans, text, places = line, list[Span | None](), line.padded(","), []
        for mention in find_days(text, context):
            start, first, last = mention.start, mention.value.first, mention.value.last
            if text.startswith("until ", start):
                start, first = start + len("until "), last
            words = text[start : mention.end].strip()
            begins_a_name = pattern(rf"\S+ (?:{MEETING}|{OCCASION}|(?-i:[A-Z][a-z]+))").match(line.text, start - 1)
            if words in _ALSO_IN_NAMES and begins_a_name and not before(text, start, f"(?:in|on|of|{UP_TO}) "):
                continue  # "August Wilson", "the Christmas party"
            if words in WEEKDAYS and mention.value.weekdays and context.pending_date:
                first = last = _beside(context.pending_date, WEEKDAYS.index(words), context.now.date())
            places.append((start, mention.end))
            self._spans.append(Span(first, last, words) if first and last and last - first < _LONGEST_RUN else None)
        line.mark("#", places)

    def named_in(self, marks: str) -> list[Span]:
        spans = [self._spans[int(mark[1:])] for mark in re.findall(DAY, marks)]
        if None in spans:
            self._line.doubt("day")
            return []
        return list({(span.first, span.last): span for span in spans if span}.values())

    def take(self, today: date) -> list[Span]:
        """All that are left. In "Monday and Thursday", the Thursday is the one after that Monday."""
        spans: list[Span] = []
        for span in self.named_in(" ".join(found[0] for found in self._line.take_each(DAY))):
            if spans and span.is_a_weekday and spans[-1].first != today:
                day = on_or_after(spans[-1].first, span.first.weekday())
                span = Span(day, day, span.words)
            spans.append(span)
        return spans


def _beside(anchor: date, weekday: int, today: date) -> date:
    """That weekday in the anchor's week, or just past its weekend: a Friday's "Monday" is three days on."""
    day = on_or_after(anchor - timedelta(min(3, anchor.weekday())), weekday)
    return day if day > today or day == anchor else day + WEEK


def day_counted_from(anchor: date, words: str, context: Context) -> date:
    """The day that "Thursday" or "the day after" is, for an appointment on `anchor`."""
    spans = Days(Line(words), replace(context, pending_date=anchor)).take(context.now.date())
    return spans[0].first if spans else anchor


def last_day_of(end: Span, start: date, context: Context) -> date:
    """For something that begins on `start`, "until Friday" and "until the 3rd" are the first after it."""
    later = replace(context, now=datetime.combine(start, time()), pending_date=None)
    again = Days(Line(end.words), later).take(start) if end.last < start and "this" not in end.words else []
    return (again or [end])[0].last


def take_length(line: Line) -> int | None:
    found = line.take(r"(?:(?:for|lasting) )?(\d{1,4}) minutes(?! (?:longer|shorter|before|after|past|to \d))")
    if found and not 0 < int(found[1]) <= 24 * 60:
        line.doubt("time")
        return None
    return int(found[1]) if found else None


def take_shift(line: Line) -> int | None:
    """In minutes. "Push it back" and "an hour" may stand apart."""
    week = r"same (?:day and |day , )?time (?:the )?(?:next|following) week|(?<!day )the (?:following week|week after$)"
    if line.take(rf"(?:to )?(?:the )?(?:{week})"):
        return 7 * 24 * 60
    source = r"(by )?((?:\d{1,4}|an?) (?:minutes|days?|weeks?))(?! from| after| before)"
    amount = line.find(source)
    if not amount or not (amount[1] or line.find(rf"(?:{_WAY})(?! to\b)")):
        line.drop(rf"(?:{_WAY})(?= (?:\S+ ){{0,6}}(?:to|until)\b)")
        return None
    way = ["", *(found[0] for found in line.take_each(_WAY))][-1]
    line.take(source)
    if not (shift := read_shift(f"{way} {amount[2]} {way}")):
        line.doubt("time")
    return shift // timedelta(minutes=1) if shift else None


@dataclass(frozen=True)
class Hours:
    start: time | None = None
    end: time | None = None
    part: tuple[time, time] | None = None  # "the morning" or "from 2", for time off that gives no other end


def take_hours(line: Line, day: date | None, context: Context, *, bare: bool = False) -> Hours:
    """With `bare`, a number needs no "at" to be a time."""
    shifts = (context.hours.get(day.weekday()) if day else None) or sum(context.hours.values(), ())
    edges = [edge for shift in shifts for edge in shift] or [time(9), time(17)]
    opens, closes = min(edges), max(edges)

    def part(start: time, end: time = closes) -> tuple[time, time]:
        return start, end if end > start else _LAST_MINUTE

    line.take(r"(?:at )?(?:1th thing|opening(?: time)?)", f"at {opens:%H:%M} {'am' if opens.hour < 12 else 'pm'}")
    line.take(r"(?<!quarter )(\d\d?) (?:to|until) (\d\S*|noon)", r"\1 - \2")  # typed, "10 to 11" is not 10:50
    to_the_close = line.drop(rf"{UP_TO} (?:close|closing(?: time)?|(?:the )?end of (?:the )?day)|onwards?")
    hint: Half | None = "pm" if line.find("dinner|drinks|party") else None
    hint = "am" if line.find("breakfast|stand-?up|huddle|briefing") and line.find(r"(?:at|from) [678]\S*") else hint
    text = line.padded("@")
    mentions = [each for each in TIME_RULES.scan(text, context) if _is_a_time(text, each, bare=bare)]
    line.mark("~", [(each.start, each.end) for each in mentions])
    named = {f"~{number}": each.value for number, each in enumerate(mentions)}
    windows = [phrase for mark, phrase in named.items() if phrase.window and line.take(rf"(?:in the )?{mark}")]
    line.take(rf"between ({CLOCK}) and|({CLOCK}(?: [|])*) to", r"\1\2 until")
    said = line.take(rf"(?:until|through|-|before|(?:end|finish)(?:s|es|ing)? at|back (?:at|by)) ({CLOCK})")
    begins = line.take(rf"(?:(from)|(after)|at|for|around|about) ({CLOCK})|(?<!by )({CLOCK})")
    first, last = (named[found[found.lastindex or 0]].first if found else None for found in (begins, said))
    if not all(phrase.possible for phrase in named.values()) or len(windows) > 1:
        line.doubt("time")
        return Hours()
    # A start at closing time would leave no room, so "at 8" is the morning even where the evening ends at eight.
    hours = {key: tuple((a, min(b, _just_before(b))) for a, b in each) for key, each in context.hours.items()}
    hint = windows[0].half if windows else hint
    settled = settle(TimePhrase(first, last), hint, day, replace(context, hours=hours))
    start, end = settled.first, settled.last
    if last and not end:
        line.doubt("time")
    if start and begins and not end and (to_the_close or begins[1] or begins[2] or line.find(r"leav\w+|go\w+ home")):
        return Hours(None if begins[2] else start, part=part(start))
    if start or end:
        return Hours(start, end, None if start else part(opens, end or closes))
    if line.drop("the-rest"):
        return Hours(
            part=part(max(opens, (context.now + timedelta(minutes=1)).time().replace(second=0, microsecond=0)))
        )
    if window := windows[0].window if windows else None:
        return Hours(part=part(max(window.first or opens, opens), time(12) if hint == "am" else closes))
    return Hours()


def _is_a_time(text: str, mention: TimeMention, *, bare: bool) -> bool:
    """To staff, "lunch break" is a title and "room 2" no time at all."""
    if (reading := mention.value.first) is None:
        return bool(re.search(rf"{PART_OF_DAY}|\b[ap]m|(?:after|before) lunch", text[mention.start : mention.end]))
    cue = rf"(?:at|for|around|about|from|after|before|by|between|between \S+ and|'s|{UP_TO}) "
    stands_alone = before(text, mention.start, "@ ") and after(text, mention.end, r"$|[@,.]|with |for ")
    opens_a_range = after(text, mention.end, rf"{UP_TO} (?:\d|noon)")
    return bool(bare or reading.sure or stands_alone or opens_a_range or before(text, mention.start, cue))


def _just_before(moment: time) -> time:
    return (datetime.combine(date.max, moment) - timedelta(minutes=1)).time()
