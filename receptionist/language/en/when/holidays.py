"""The dates of the days that people call by name."""

from collections.abc import Callable
from datetime import date, timedelta

from dateutil.easter import easter


def nth_weekday(year: int, month: int, weekday: int, nth: int) -> date:
    """`nth` counts from 1, and -1 is the last. A fifth may fall in the next month."""
    if nth < 0:
        return nth_weekday(year + month // 12, month % 12 + 1, weekday, 1) - timedelta(weeks=1)
    first = date(year, month, 1)
    return first + timedelta(days=(weekday - first.weekday()) % 7, weeks=nth - 1)


def _fixed(month: int, day: int) -> Callable[[int, str], date]:
    return lambda year, _country: date(year, month, day)


def _floating(month: int, weekday: int, nth: int) -> Callable[[int, str], date]:
    return lambda year, _country: nth_weekday(year, month, weekday, nth)


def _from_easter(days: int) -> Callable[[int, str], date]:
    return lambda year, _country: easter(year) + timedelta(days=days)


def _thanksgiving(year: int, country: str) -> date:
    return nth_weekday(year, 10, 0, 2) if country == "CA" else nth_weekday(year, 11, 3, 4)


def _mothers_day(year: int, country: str) -> date:
    return easter(year) - timedelta(weeks=3) if country in ("GB", "IE") else nth_weekday(year, 5, 6, 2)


def _fathers_day(year: int, country: str) -> date:
    return nth_weekday(year, 9, 6, 1) if country in ("AU", "NZ") else nth_weekday(year, 6, 6, 3)


# A pattern over tokens, and the date for a year and a country.
HOLIDAYS: dict[str, Callable[[int, str], date]] = {
    "christmas eve": _fixed(12, 24),
    "christmas(?: day)?": _fixed(12, 25),
    "boxing day": _fixed(12, 26),
    "new years? eve": _fixed(12, 31),
    "new years?(?: day)?": _fixed(1, 1),
    "groundhog day": _fixed(2, 2),
    "(?:international )?womens day": _fixed(3, 8),
    "cinco de mayo": _fixed(5, 5),
    "australia day": _fixed(1, 26),
    "bonfire night|guy fawkes (?:day|night)": _fixed(11, 5),
    "all saints day": _fixed(11, 1),
    "(?:st |saint )?valentines(?: day)?|valentine day": _fixed(2, 14),
    "(?:st |saint )(?:\\. )?(?:patricks?|paddys)(?: day)?": _fixed(3, 17),
    "april fools(?: day)?": _fixed(4, 1),
    "earth day": _fixed(4, 22),
    "anzac day": _fixed(4, 25),
    "(?:international )?workers day|may day": _fixed(5, 1),
    "juneteenth": _fixed(6, 19),
    "canada day": _fixed(7, 1),
    "independence day": _fixed(7, 4),
    "halloween": _fixed(10, 31),
    "(?:veterans|remembrance) day": _fixed(11, 11),
    "(?:mlk|martin luther king(?: jr)?) day": _floating(1, 0, 3),
    "presidents day": _floating(2, 0, 3),
    "memorial day": _floating(5, 0, -1),
    "labou?r day": _floating(9, 0, 1),
    "(?:columbus|indigenous peoples) day": _floating(10, 0, 2),
    "thanksgiving(?: day)?": _thanksgiving,
    "black friday": lambda year, _country: _thanksgiving(year, "US") + timedelta(days=1),
    "cyber monday": lambda year, _country: _thanksgiving(year, "US") + timedelta(days=4),
    "mothers day": _mothers_day,
    "fathers day": _fathers_day,
    "ash wednesday": _from_easter(-46),
    "good friday": _from_easter(-2),
    "easter monday": _from_easter(1),
    "easter(?: sunday| day)?": _from_easter(0),
}
