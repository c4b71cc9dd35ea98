"""Makes an RRULE of what was said about a repeat, and of the rule that it corrects."""

from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr

from receptionist.language.en.rule_words import CODES, rule_parts
from receptionist.language.meaning import Context
from receptionist.staff_assistant.rules.days import Span, resolve_from
from receptionist.staff_assistant.rules.line import Line
from receptionist.staff_assistant.rules.repeats import Repeat, open_days

_ORDER = ("FREQ", "INTERVAL", "BYMONTH", "BYMONTHDAY", "BYDAY", "BYSETPOS", "COUNT", "UNTIL")


def last_day_of(lasting: tuple[int, str], first: date) -> date:
    amount, unit = lasting
    days, months = {"day": (1, 0), "week": (7, 0), "fortnight": (14, 0), "month": (0, 1), "year": (0, 12)}[unit]
    return first + relativedelta(months=months * amount, days=days * amount - 1)


def make_rule(
    repeat: Repeat, earlier: str | None, span: Span | None, start: time | None, line: Line, context: Context
) -> str | None:
    """`span` is the day from which the rule runs, or the days within which it does."""
    parts = _how_often(repeat, rule_parts(earlier or ""))
    if "FREQ" not in parts:
        line.doubt("rule")
        return None
    window = span if span and span.last > span.first else None
    has_an_end = repeat.count or repeat.lasting or repeat.until or window
    if has_an_end or repeat.endless:
        parts = {key: value for key, value in parts.items() if key not in ("COUNT", "UNTIL")}
    _choose_days(parts, repeat, line, context, is_open_ended=not has_an_end and not parts.keys() & {"COUNT", "UNTIL"})
    if repeat.count == 0 or (repeat.lasting and not repeat.lasting[0]):
        line.doubt("rule")
    elif repeat.count:
        parts["COUNT"] = str(repeat.count)
        if repeat.until or repeat.lasting:
            line.doubt("rule")
    elif repeat.until:
        end = resolve_from(repeat.until, span.first if span else None, context)
        if end is None or (span and end.last < span.first):
            line.doubt("rule")
        else:
            parts["UNTIL"] = f"{end.last:%Y%m%d}"
    elif repeat.lasting and "rule" not in line.doubts:
        parts |= _lasting(repeat.lasting, parts, span, start, context)
    elif window:
        parts["UNTIL"] = f"{window.last:%Y%m%d}"
    return _written(parts)


def needs_a_day(rule: str) -> bool:
    """Whether only the first date can say on which days the rule falls."""
    parts = rule_parts(rule)
    return parts.get("FREQ") != "DAILY" and not parts.keys() & {"BYDAY", "BYMONTHDAY"}


def _how_often(repeat: Repeat, parts: dict[str, str]) -> dict[str, str]:
    if repeat.by.get("BYDAY") == list(CODES[:5]) and parts.get("BYDAY", "").count(",") >= 3:
        # "Weekdays only" does not bring back a day that was left out.
        repeat.by["BYDAY"] = [code for code in CODES[:5] if code in parts["BYDAY"]]
    if repeat.frequency:
        keeps_its_days = repeat.frequency == parts.get("FREQ") and not repeat.by
        kept = {key: value for key, value in parts.items() if keeps_its_days or key in ("COUNT", "UNTIL")}
        # "Thursdays instead" leaves a fortnightly series fortnightly.
        is_only_the_days = repeat.by and repeat.interval == 1 and repeat.frequency == parts.get("FREQ")
        interval = (
            parts.get("INTERVAL", "1") if is_only_the_days and not repeat.says_how_often else str(repeat.interval)
        )
        parts = kept | {"FREQ": repeat.frequency, "INTERVAL": interval}
    return parts | {key: ",".join(values) for key, values in repeat.by.items()}


def _choose_days(parts: dict[str, str], repeat: Repeat, line: Line, context: Context, *, is_open_ended: bool) -> None:
    changes_days = repeat.not_weekdays or repeat.more_weekdays
    if parts["FREQ"] == "DAILY" and (changes_days or (is_open_ended and parts.get("INTERVAL", "1") == "1")):
        parts.setdefault("BYDAY", ",".join(open_days(context)))
        if parts.get("INTERVAL", "1") == "1":
            parts["FREQ"] = "WEEKLY"
    if changes_days:
        days = [*parts.get("BYDAY", "").split(","), *repeat.more_weekdays]
        chosen = [code for code in CODES if code in days and code not in repeat.not_weekdays]
        if chosen and set(days) <= set(CODES):
            parts["BYDAY"] = ",".join(chosen)
        else:
            line.doubt("rule")
    if repeat.not_months:
        months = parts["BYMONTH"].split(",") if "BYMONTH" in parts else map(str, range(1, 13))
        parts["BYMONTH"] = ",".join(month for month in months if month not in repeat.not_months)
        if not parts["BYMONTH"] or parts["FREQ"] == "YEARLY":
            line.doubt("rule")


def _lasting(
    lasting: tuple[int, str], parts: dict[str, str], span: Span | None, start: time | None, context: Context
) -> dict[str, str]:
    amount, unit = lasting
    interval = int(parts.get("INTERVAL", 1))
    is_once_a_period = "," not in _written(parts)
    # A number of dates holds wherever the first one lands; a last day does not.
    if parts["FREQ"] == ("DAILY" if unit == "day" else f"{unit.upper()}LY") and is_once_a_period:
        return {"COUNT": str(-(-amount // interval))}
    if unit == "day" and parts.get("BYDAY", "").count(",") >= 3:
        return {"COUNT": str(amount)}
    now = context.now.replace(tzinfo=None)
    first = span.first if span else now.date()
    if first == now.date() and start and start <= now.time():
        first += timedelta(days=1)
    if parts["FREQ"] == "WEEKLY" and "BYDAY" in parts:
        dates = rrulestr(f"FREQ=WEEKLY;BYDAY={parts['BYDAY']}", dtstart=datetime.combine(first, time()))
        first = next(iter(dates)).date()
    return {"UNTIL": f"{last_day_of(lasting, first):%Y%m%d}"}


def _written(parts: dict[str, str]) -> str:
    keys = [*_ORDER, *(key for key in parts if key not in _ORDER)]
    return ";".join(f"{key}={parts[key]}" for key in keys if parts.get(key) and (key, parts[key]) != ("INTERVAL", "1"))
