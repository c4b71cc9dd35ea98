"""Dates and times as spreadsheets write them. What one cell leaves open, the rest of the file may settle."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from functools import lru_cache

from dateutil import parser

from receptionist.business import Business
from receptionist.business.values import MONTH_FIRST_COUNTRIES

_EITHER_ORDER = {"CA"}
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_LONGEST_CELL = 80
_NUMERIC_DATE = re.compile(r"(?<![\d/.-])(\d{1,2})([/. -]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_CLOCK = re.compile(
    r"(?P<hour>\d{1,2})(?:[:.h]?(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)?|h)? ?(?:(?P<half>[ap])\.? ?(?:m\.?)?)?"
    r" ?(?P<offset>z|utc|[+-]\d\d:?\d\d)?"
)
_CLOCK_AFTER_DATE = re.compile(r"(?:,? at |,? |(?<=\d)t)(\d{1,2}(?::\d\d|(?:\.\d\d)? ?[ap]\.?m\b).*|noon)$")
_RANGE_END = re.compile(r"(?: - | ?\u2013 ?| to |(?<=m)-|^(\d{1,2}[:.]\d\d|\d\d?:\d\d:\d\d(?=-.*:.*:))-)(\d.*)$")
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b[.,]*")


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class RowError(Exception):
    """Why one row cannot be imported."""


class Moments:
    def __init__(self, business: Business, cells: Iterable[str], order: DateOrder | None) -> None:
        self._business = business
        self._days: dict[str, date] = {}
        self.assumptions: dict[str, str] = {}
        texts = {_plain(cell) for cell in cells}
        self._order, self._order_because = (order, "as you chose") if order else self._order_of(texts)
        clocks = filter(None, (_CLOCK.fullmatch(_ends(_split(text)[1] or text)[0]) for text in texts))
        self._is_24_hour = any(12 < int(clock["hour"]) < 24 for clock in clocks)
        shifts = [shift for day in business.rules.hours.values() for shift in day]
        self._open_hours = range(min(start for start, _ in shifts) // 60 - 1, max(end for _, end in shifts) // 60 + 1)

    def period(self, date_cell: str, time_cell: str, end_cell: str) -> tuple[datetime, datetime | None]:
        """The start, and the end where the row gives one. Either of the first two cells may hold both parts."""
        (day_text, clock_by_date), (day_by_time, clock_text) = _split(_plain(date_cell)), _split(_plain(time_cell))
        if not clock_text and not re.fullmatch(r"\d{5}|\d+([/-])\d+\1\d+", day_by_time):
            day_by_time, clock_text = "", day_by_time
        if day_text and day_by_time and self._cached_day(day_text) != self._cached_day(day_by_time):
            raise RowError(f'The row has two dates, "{day_text}" and "{day_by_time}". Leave one of their columns out.')
        day_text, clock_text = day_text or day_by_time, clock_text or clock_by_date
        if not day_text:
            raise RowError("The date is missing.")
        day = self._cached_day(day_text)
        if not clock_text:
            raise RowError("The time is missing.")
        clock_text, end_text = _ends(clock_text)
        end_text = end_text or _split(_plain(end_cell))[1] or _plain(end_cell)
        return self._instant(day, clock_text), self._instant(day, end_text) if end_text else None

    def _cached_day(self, text: str) -> date:
        if text not in self._days:
            self._days[text] = self._day(text)
        return self._days[text]

    def _order_of(self, texts: set[str]) -> tuple[DateOrder | None, str]:
        dates = [found for text in texts if (found := _NUMERIC_DATE.search(text))]
        day_first = any(int(found[3]) <= 12 < int(found[1]) for found in dates)
        month_first = any(int(found[1]) <= 12 < int(found[3]) for found in dates)
        if day_first != month_first:
            return DateOrder.DAY_FIRST if day_first else DateOrder.MONTH_FIRST, "like the file's other dates"
        if dates and not day_first and all(found[2] == "." for found in dates):
            return DateOrder.DAY_FIRST, "as is usual with dots"
        if day_first or self._business.country in _EITHER_ORDER:
            return None, ""
        usual = DateOrder.MONTH_FIRST if self._business.country in MONTH_FIRST_COUNTRIES else DateOrder.DAY_FIRST
        return usual, "as is usual in your country"

    def _day(self, text: str) -> date:
        weekday, bare = _WEEKDAY.search(text), _WEEKDAY.sub("", text).strip(" ,()")
        try:
            day = self._date(bare)
        except (ValueError, OverflowError):
            raise RowError(f'"{text}" is not a whole, real date. Write it like 2027-07-25.') from None
        if weekday and f"{day:%a}".lower() != weekday[1]:
            raise RowError(f'"{text}" contradicts itself: {day} is a {day:%A}.')
        if not 1970 < day.year < 2200:
            raise RowError(f'The year of "{text}" is out of range.')
        return day

    def _date(self, text: str) -> date:
        if re.fullmatch(r"\d{5}", text):
            return _SPREADSHEET_EPOCH + timedelta(days=int(text))
        if numeric := _NUMERIC_DATE.fullmatch(text):
            first, second, year = int(numeric[1]), int(numeric[3]), int(numeric[4])
            year += 2000 if year < 100 else 0
            if first == second or max(first, second) > 12:
                return date(year, min(first, second), max(first, second))
            if self._order is None:
                raise RowError(f'"{text}" could be day first or month first. Choose which, or write year-month-day.')
            day = date(year, second, first) if self._order == DateOrder.DAY_FIRST else date(year, first, second)
            reading = f"Dates are read {self._order.replace('-', ' ')}, {self._order_because}"
            self.assumptions.setdefault("order", f"{reading}: {text} is {day.day} {day:%B %Y}.")
            return day
        # Two defaults that share no part show up a part that the cell leaves out.
        defaults = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))
        one, other = (parser.parse(text, default=default, ignoretz=True).date() for default in defaults)
        if one != other:
            raise ValueError
        return one

    def _instant(self, day: date, text: str) -> datetime:
        unreadable = RowError(f'"{text}" is not a time of day. Write it like 3:30 pm or 15:30.')
        if re.fullmatch(r"0[.,]\d+", text):  # a spreadsheet's fraction of a day
            text = "{:02}:{:02}:00".format(*divmod(round(float(text.replace(",", ".")) * 24 * 60), 60))
        if zone := re.search(r" ([a-z]{3,4})$", text):  # "EST" adds nothing where it is our own zone that day
            is_ours = zone[1].upper() == datetime.combine(day, time(12), self._business.zone).tzname()
            text = text[: zone.start()] if is_ours else text
        clock = _CLOCK.fullmatch("12pm" if text in ("noon", "12 noon") else text)
        if clock is None:
            raise unreadable
        hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
        if hour > 23 or minute > 59 or (clock["half"] == "a" and hour > 12):
            raise unreadable
        if clock["half"]:
            hour = hour % 12 + (12 if clock["half"] == "p" else 0)
        elif hour < 12 and not (clock["offset"] or text.startswith("0")):
            hour = self._morning_or_afternoon(hour, text)
        wall = datetime.combine(day, time(hour, minute), self._business.zone)
        if offset := clock["offset"]:
            try:
                return datetime.fromisoformat(f"{day}T{hour:02}:{minute:02}{offset if offset[0] in '+-' else 'Z'}")
            except ValueError:
                raise unreadable from None
        if wall.utcoffset() != wall.replace(fold=1).utcoffset():
            raise RowError(f'The clocks change on {day}, so "{text}" is not one moment. Add an offset, like -05:00.')
        return wall

    def _morning_or_afternoon(self, hour: int, text: str) -> int:
        likely = [each for each in (hour, hour + 12) if each in self._open_hours]
        # Hand-kept books mix 15:00 with 3:00, but among 24-hour times 7:00 is an early start.
        if self._is_24_hour and (hour >= 7 or len(likely) != 1):
            return hour
        if len(likely) != 1 and hour < 10:
            raise RowError(f'"{text}" could be morning or evening. Add am or pm.')
        if likely == [hour + 12]:
            self.assumptions.setdefault("half", f"Times without am or pm follow your opening hours: {text} is pm.")
            return hour + 12
        return hour


@lru_cache(maxsize=4096)
def _ends(text: str) -> tuple[str, str]:
    """Of a range of times. Where it is one time, the second is empty."""
    until = _RANGE_END.search(text)
    return (until[1] or text[: until.start()], until[2]) if until else (text, "")


def _plain(cell: str) -> str:
    return " ".join(cell[:_LONGEST_CELL].lower().split())


@lru_cache(maxsize=4096)
def _split(text: str) -> tuple[str, str]:
    """A date and the time after it. Where there are not both, the second is empty."""
    if serial := re.fullmatch(r"(\d{5})[.,](\d+)", text):
        return serial[1], f"0.{serial[2]}"
    found = _CLOCK_AFTER_DATE.search(text)
    if found and ":" not in text[: found.start()] and len(re.findall(r"\d", text[: found.start()])) > 2:
        return text[: found.start()], found[1]
    return text, ""
