"""A timetable as staff put it, and its corrections. The callers' grammar reads how often, and for how long."""

import re
from dataclasses import dataclass, field
from datetime import date

from receptionist.language.en.frequencies import DAYS, NTH, UNIT, count_in, find_frequency, weekday_codes
from receptionist.language.en.repeats import VISITS, lasting
from receptionist.language.en.rule_words import names_its_days
from receptionist.language.en.staff.line import DAY, Line, pattern
from receptionist.language.en.staff.when import Days, Span, last_day_of
from receptionist.language.en.when.tokens import MONTH, MONTHS, WEEKDAY
from receptionist.language.meaning import Context
from receptionist.language.phrasing import CODES, rule_parts

_ORDER = ("FREQ", "INTERVAL", "BYMONTH", "BYMONTHDAY", "BYDAY", "BYSETPOS", "COUNT", "UNTIL")
_ENDS = {"COUNT", "UNTIL"}
_WEEKDAYS = (
    rf"(?>{DAYS}(?: n?or {DAYS})*)(?! (?:, )?(?:(?:the )?\d\d?th|{MONTH}|\d+[/-]|\d\d? {MONTH}|(?:this|next) week))"
)
_MONTHS = rf"{MONTH}(?: (?:, |and )+{MONTH})*(?! \d\d?(?:th)?(?!\S))"
_LEAVE_OUT = (
    r"(?:(?:but|and|just) )?(?:not|no|never|except(?: for)?|exclude|but|skip(?:ping)?|without|apart from|other than"
    r"|aside from|besides|minus|bar|save|(?:leave|leaving|take) out|drop|omit(?:ting)?|remove|nothing)(?: (?:on|in))?"
)
_ONE_DAY = r"(?:start(?:ing)?|beginning|from|until|this|next)(?: on)?"
_A_PERIOD = rf"(?:dai|(?:bi)?week|fortnight|month|quarter|year|annual)ly|(?:every|once an?|once per) (?:\S+ )?{UNIT}s?"
# Staff's own ways to say a thing, turned into a way that callers say it.
_REWORDINGS = (
    (r"annual(?! leave)", "yearly"), (r"semiannual(?:ly)?", "every 6 months"), (r"semimonthly", "twice a month"),
    (r"nightly|every night", "daily night"), (r"every lunch time", "daily lunch"), (r"every quarter", "quarterly"),
    (r"(?:every|on) business days?", "every weekday"), (rf"every ({MONTH} \d\S*|christmas|new)", r"yearly \1"),
    (r"(?:every|on) (?:work(?:ing)? ?day|open day)s?", "daily"),
    (r"(?:every day |daily |(?:on )?days )?(?:that |when )?we are open", "daily"),
    (r"(?:at )?the end of every month", "the last day of every month"), (rf"({NTH} {WEEKDAY})s", r"monthly \1"),
    (rf"every (\d\d?th)(?! {WEEKDAY}| {UNIT}| and {NTH} {WEEKDAY})(?: of the month)?", r"monthly the \1"),
    (r"(\d\d?th and (?:the )?\d\d?th) of the month", r"\1 of every month"),
    (rf"(?:for )?(?:the )?(?:next|for) (\d\d?) ({WEEKDAY}s|weekdays)", r"every \2 | \1 times"),
    (rf"(\d\d?) ({WEEKDAY}s) (?:in a row|running)", r"every \2 | \1 times"),
    (r"(?:(?:end|stop)(?:s|ing|ping)? after (\d{1,3})(?! [dwmyt]| \w+s\b)|(\d{1,3}) (?:in )?total)", r"\1\2 times"),
    (rf"(?:end|stop)(?:s|ing|ping)? after (\d{{1,3}} {UNIT}s?)", r"for \1"),
    (rf"({DAYS}) (?:are |is )?(?:excluded|excepted|skipped)", r"not \1"),
)  # fmt: skip


@dataclass
class Repeat:
    """Only what was said. `make_rule` makes a rule of it."""

    parts: dict[str, str] = field(default_factory=dict)
    not_weekdays: tuple[str, ...] = ()
    more_weekdays: tuple[str, ...] = ()
    not_months: tuple[int, ...] = ()
    skip: list[date] = field(default_factory=list)
    count: int | None = None
    lasting: tuple[int, str] | None = None  # (6, "week")
    until: Span | None = None
    endless: bool = False
    once: bool = False
    says_how_often: bool = False  # "weekly", and not only "on Tuesdays"
    is_meant: bool = False  # "recurring", which does not say how often


def take_repeat(line: Line, context: Context, *, continuing: bool, is_booking: bool) -> tuple[Repeat, Days]:
    """With the days that are left. `continuing` is for words about a series that is already under discussion."""
    repeat = Repeat()
    repeat.once = line.drop(
        r"(?:just|only) (?:the |this )?(?:once|one|1 time)(?! an?| per| every)|^once$|one-(?:off|time)|1 off"
        r"|(?:do )?(?:no|not) (?:repeat(?:ing|s)?|recurring)"
    )
    repeat.endless = line.drop(r"indefinitely|ongoing|forever|(?:with )?no end(?: date)?|until further notice")
    repeat.is_meant = line.drop(r"recurring|reoccurring|repeat(?:ing|s|ed)?|standing|recurs?")
    by_quarter = line.find("(?:of|in) every quarter")
    for source, plainer in _REWORDINGS:
        line.take(source, plainer)
    if not is_booking or repeat.is_meant or continuing:
        line.take(rf"(?<!starting the )({NTH} (?:{WEEKDAY}|weekday|\w+ day)) (?:of|in) (?:the|a) month", r"\1 monthly")
    _take_weekday_changes(line, repeat, continuing=continuing)
    _take_frequency(line, repeat)
    if by_quarter and names_its_days(rule := _written(repeat.parts)):
        repeat.parts |= {"INTERVAL": "1", "BYMONTH": "3,6,9,12" if "=-" in rule else "1,4,7,10"}
    is_series = bool(repeat.parts) or continuing
    count = rf"(?:for |(?:end|stop)\w* after )?(?:the next |a total of )?(?:(\d{{1,3}}) {VISITS}|twice)"
    if is_series and (found := line.take(count)):
        repeat.count = int(found[1] or 2)
    lead = r"(?:for |over )?(?<!in )" if is_series else "(?:for |(?<=off )|(?<=out )|(?<=away ))"
    if found := line.take(
        rf"{lead}(?:the next |the coming )?(\d{{1,3}} |an? |(?<=the next ))(?:straight |consecutive )?({UNIT})s?"
        r"(?: in a row| running| straight)?"
    ) or line.take(r"(?<!in )(?<!next )(\d\d? |a )(day|week)s?(?= (?:off|of|vacation|holiday|leave|starting))"):
        repeat.lasting = (count_in(found[1]), found[2].lower())
    if is_series:
        line.take(r"up (?:to|until)|(?:end|stop|finish)(?:s|es|ing|ping)?(?! of| at)(?: on| in| after| by)?", "until")
        line.take(r"to the end of|(?:for )?the rest of(?! the day| today)", "until the end of")
        for found in line.take_each(rf"{_LEAVE_OUT} ({_MONTHS})"):
            repeat.not_months += _months(found[1])
    days = Days(line, context)
    for found in line.take_each(rf"{_LEAVE_OUT} ({DAY}(?: (?:, |and |or |on )+{DAY})*)(?: either)?"):
        repeat.skip += [day for span in days.named_in(found[1]) for day in span.dates]
    if found := line.take(rf"(?:until|through)(?: and including)? ({DAY})"):
        repeat.until = next(iter(days.named_in(found[1])), None)
    return repeat, days


def _take_weekday_changes(line: Line, repeat: Repeat, *, continuing: bool) -> None:
    if continuing:
        line.take(r"(?:do|can) not (?:want|need|do|include|have|make)(?: (?:it|them|one|any))?", "not")
        line.take(rf"({DAYS}) (?:(?:do|does|will) not work|(?:is|are) (?:no good|not good|bad|out))", r"not \1")
    if continuing or line.find("daily|every (?:day|weekday|morning)|weekdays"):
        line.take(rf"(?<!day )(?<!every )({WEEKDAY}s(?: and {WEEKDAY}s)?) (?:are )?(?:off|out)", r"not \1")
    for found in line.take_each(rf"{_LEAVE_OUT} (?:the )?({_WEEKDAYS})(?: either| too| as well)?"):
        repeat.not_weekdays += weekday_codes(found[1])
    if continuing and (more := line.take(rf"(?:add|include|plus|also)(?: on)? ({DAYS})|({DAYS}) (?:too|as well)")):
        repeat.more_weekdays = weekday_codes(more[1] or more[2])


def _take_frequency(line: Line, repeat: Repeat) -> None:
    often = line.take(r"(?:twice|([2-6]) times) (?:(?:a|per|every) (week|month)|(week|month)ly)", r"\2\3ly")
    is_yearly = line.find(rf"yearly|annually|every year|every {NTH} {WEEKDAY} (?:of|in) {MONTH}|of every {MONTH}")
    months = is_yearly and line.take(rf"(?:every )?({NTH} {WEEKDAY}) (?:of|in) (?:every )?({_MONTHS})", r"\1 monthly")
    if months:
        line.drop("yearly|annually|every year")
    if line.find(r"every (?:\S+ )?(?:week|month)s?"):
        line.drop("weekly|monthly")  # in "the weekly meeting, every other week" it is only part of the name
    period = line.find(_A_PERIOD)
    repeat.says_how_often = bool(period)
    may_be_monthly = not period and line.find(rf"every [34]th {WEEKDAY}(?! of)")
    if may_be_monthly or line.find(rf"every (?:\S+ )?(?>{DAYS}) .* every {DAYS}"):
        line.doubt("rule")
    elif not line.find(rf"(?:every|alternat\w+) (?:\S+ )?{DAYS}|{NTH} {DAYS}"):
        _say_every(line, period[0].lower() if period else "", is_meant=repeat.is_meant)
    frequency, rest = find_frequency(line.text, None)
    if frequency:
        line.text, repeat.parts = rest, rule_parts(frequency.rule)
        if frequency.by_day == CODES[:5]:
            line.drop(r"(?:on )?(?:weekdays|monday \S+ friday)")
        if often and int(often[1] or 2) != len(frequency.by_day or frequency.month_days):
            line.doubt("rule")
    if months:
        repeat.parts |= {"FREQ": "YEARLY", "BYMONTH": ",".join(map(str, _months(months[2])))}


def _say_every(line: Line, period: str, *, is_meant: bool) -> None:
    """ "Mon/Wed/Fri at 9" is a timetable, while "off Monday, Tuesday" is one week's."""
    found = next((each for each in pattern(rf"({_ONE_DAY} )?({_WEEKDAYS})").finditer(line.text) if not each[1]), None)
    days = found[2].lower() if found else ""
    is_listed = re.search(r"/|day , ", days) and line.find(r"\d\S*|noon")
    is_a_first_day = ("day" in period or period == "daily") and len(weekday_codes(days)) == 1
    if found and (
        is_listed or re.search("days|weekday|weekends", days) or ((period or is_meant) and not is_a_first_day)
    ):
        line.text = f"{line.text[: found.start()]}every {line.text[found.start() :]}"


def _months(words: str) -> tuple[int, ...]:
    return tuple(MONTHS.index(name) + 1 for name in re.findall(MONTH, words.lower()))


def make_rule(repeat: Repeat, earlier: str | None, span: Span | None, first: date, context: Context) -> str | None:
    """None if it makes no sense. `span` holds the days within which it runs, and `first` is its first possible day."""
    parts = _how_often(repeat, rule_parts(earlier or ""))
    window = span if span and span.last > span.first else None
    ends = [end for end in (repeat.count, repeat.lasting, repeat.until) if end is not None]
    if "FREQ" not in parts or len(ends) > 1 or repeat.count == 0 or (repeat.lasting and not repeat.lasting[0]):
        return None
    if ends or window or repeat.endless:
        parts = {key: value for key, value in parts.items() if key not in _ENDS}
    if not _choose_days(parts, repeat, context, is_open_ended=not (ends or window or parts.keys() & _ENDS)):
        return None
    count, last = repeat.count, last_day_of(repeat.until, first, context) if repeat.until else window and window.last
    if repeat.lasting:
        # With several days a week, a number of dates would outlast a later "not Fridays".
        end = lasting(*repeat.lasting, "" if "," in parts.get("BYDAY", "") else _written(parts), first)
        is_so_many_days = repeat.lasting[1] == "day" and (_written(parts) == "FREQ=DAILY" or _is_most_days(parts))
        count, last = (repeat.lasting[0], None) if is_so_many_days else (end.count, end.until)
    if count or last:
        parts |= {"COUNT": str(count)} if count else {"UNTIL": f"{last:%Y%m%d}"}
    return None if last and last < first else _written(parts)


def _is_most_days(parts: dict[str, str]) -> bool:
    return parts.get("BYDAY", "").count(",") >= 3


def _how_often(repeat: Repeat, old: dict[str, str]) -> dict[str, str]:
    new = dict(repeat.parts)
    if new.get("BYDAY") == ",".join(CODES[:5]) and _is_most_days(old):
        # "Weekdays only" does not bring back a day that was left out.
        new["BYDAY"] = ",".join(code for code in CODES[:5] if code in old["BYDAY"])
    kept = set(_ENDS if new else old)
    if new and new["FREQ"] == old.get("FREQ"):
        # "Every other week" keeps its days, and "Thursdays instead" leaves a fortnightly series fortnightly.
        kept |= set() if repeat.says_how_often else {"INTERVAL"}
        kept |= set() if new.keys() & {"BYDAY", "BYMONTHDAY"} else old.keys() - {"INTERVAL"}
    return {key: value for key, value in old.items() if key in kept} | new


def _choose_days(parts: dict[str, str], repeat: Repeat, context: Context, *, is_open_ended: bool) -> bool:
    changes_days, is_daily = repeat.not_weekdays or repeat.more_weekdays, parts.get("INTERVAL", "1") == "1"
    if parts["FREQ"] == "DAILY" and (changes_days or (is_open_ended and is_daily)):
        parts.setdefault("BYDAY", ",".join([code for day, code in enumerate(CODES) if context.hours.get(day)] or CODES))
        parts["FREQ"] = "WEEKLY" if is_daily else "DAILY"
    if changes_days:
        days = {*parts.get("BYDAY", "").split(","), *repeat.more_weekdays}
        parts["BYDAY"] = ",".join(code for code in CODES if code in days and code not in repeat.not_weekdays)
        if not parts["BYDAY"] or not days <= set(CODES):
            return False
    if repeat.not_months:
        months = map(int, parts["BYMONTH"].split(",")) if "BYMONTH" in parts else range(1, 13)
        parts["BYMONTH"] = ",".join(str(month) for month in months if month not in repeat.not_months)
        return bool(parts["BYMONTH"]) and parts["FREQ"] != "YEARLY"
    return True


def _written(parts: dict[str, str]) -> str:
    keys = dict.fromkeys([*_ORDER, *parts])
    return ";".join(f"{key}={parts[key]}" for key in keys if parts.get(key) and (key, parts[key]) != ("INTERVAL", "1"))
