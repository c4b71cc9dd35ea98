"""What one mention of days says, and the calendar arithmetic behind it."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

from receptionist.language.meaning import Context, Step, Unclear

DAY = timedelta(days=1)
WEEK = timedelta(weeks=1)


@dataclass(frozen=True)
class DayPhrase:
    first: date | None = None
    last: date | None = None
    # Set when only weekdays were named. A bare "Friday" has its next date as well; "Fridays" has none.
    weekdays: tuple[int, ...] = ()
    # "The 21st" takes its month from a neighbour, if that has one.
    day_of_month: int | None = None
    unit: Literal["day", "week", "month", "span"] = "day"
    unclear: Unclear | None = None
    # "The week after" counts from `base`. While that is unknown, `first` and `last` are only a guess, or are missing.
    step: Step | None = None
    base: date | None = None

    @property
    def single(self) -> date | None:
        return self.first if self.first == self.last else None


IMPOSSIBLE = DayPhrase(unclear="impossible_date")


def on(day: date) -> DayPhrase:
    return DayPhrase(day, day)


def span(first: date | None, last: date | None) -> DayPhrase:
    return DayPhrase(first, last, unit="span")


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def week_of(day: date) -> DayPhrase:
    return DayPhrase(monday_of(day), monday_of(day) + 6 * DAY, unit="week")


def weekend_of(day: date) -> DayPhrase:
    return span(monday_of(day) + 5 * DAY, monday_of(day) + 6 * DAY)


def month_of(day: date) -> DayPhrase:
    return DayPhrase(day.replace(day=1), day + relativedelta(day=31), unit="month")


def on_or_after(day: date, weekday: int) -> date:
    return day + timedelta(days=(weekday - day.weekday()) % 7)


def real_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if 1900 <= year < 2200 else None
    except ValueError:
        return None


def calendar_date(today: date, month: int, day: int, year: int | None = None) -> DayPhrase:
    """Without a year, the next such date."""
    if year is not None:
        found = real_date(year, month, day)
        return on(found) if found else IMPOSSIBLE
    for candidate in (real_date(today.year, month, day), real_date(today.year + 1, month, day)):
        if candidate and candidate >= today:
            return on(candidate)
    return IMPOSSIBLE


def next_day_of_month(earliest: date, day: int) -> DayPhrase:
    for months in range(3):
        month = earliest + relativedelta(months=months)
        found = real_date(month.year, month.month, day)
        if found and found >= earliest:
            return DayPhrase(found, found, day_of_month=day)
    return IMPOSSIBLE


def shifted(day: date, count: float, unit: str) -> date:
    if unit.startswith(("business", "working", "work")):
        for _ in range(int(abs(count))):
            step = DAY if count > 0 else -DAY
            day += step
            while day.weekday() > 4:
                day += step
        return day
    if unit.startswith(("month", "year")):
        months = count * (12 if unit.startswith("year") else 1)
        return day + relativedelta(months=int(months), days=int((months - int(months)) * 30))
    return day + timedelta(days=int(count * {"d": 1, "w": 7, "f": 14}[unit[0]]))


def day_in_talk(context: Context) -> date | None:
    """The day that "the day after" or "that week" counts from."""
    return context.pending_date or (context.offered[0].date() if context.offered else None)
