"""Reading what a caller hears. It shares no code with the wording that it checks."""

import re
from datetime import datetime
from functools import lru_cache

_SMALL = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
).split()
_NTH = (  # noqa: SIM905
    "- first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
).split()
_DAYS = {word: day for day, word in enumerate(_NTH)} | {"thirtieth": 30, "thirty-first": 31}
_DAYS |= {f"twenty-{_NTH[ones]}": 20 + ones for ones in range(1, 10)}
_MINUTES = {None: "00", "fifteen": "15", "thirty": "30", "forty-five": "45"}

_DAY = re.compile(r"(day, [A-Z][a-z]+) ([a-z-]+(?:st|nd|rd|th))\b(?:,(?= at))?")
_TIME = re.compile(rf"\b({'|'.join(_SMALL[1:13])})(?: (fifteen|thirty|forty-five))? (A-M|PM)")
_REFERENCE = re.compile(r"(?<=reference is )[a-z, ]+")


@lru_cache(maxsize=4096)
def in_digits(text: str) -> str:
    """ "Tuesday, March second, at three thirty PM" as "Tuesday, March 2 at 3:30 PM"."""
    text = _DAY.sub(lambda found: f"{found[1]} {_DAYS[found[2]]}", text)
    text = _TIME.sub(lambda found: f"{_SMALL.index(found[1])}:{_MINUTES[found[2]]} {found[3].replace('-', '')}", text)
    text = _REFERENCE.sub(lambda found: "".join(str(_SMALL.index(w)) for w in re.findall(r"\w+", found[0])), text)
    return re.sub(r"\bnoon\b", "12:00 PM", text)


def day_of(wall: datetime) -> str:
    return f"{wall:%A, %B} {wall.day}"


def time_of(wall: datetime) -> str:
    return f"{wall:%I:%M %p}".lstrip("0")


def names_the_time(text: str, wall: datetime) -> bool:
    """Whether the text has both the date and the time, in the long form or in a text message's short one."""
    days = (day_of(wall), f"{wall:%a} {wall.day} {wall:%b}")
    return f" {time_of(wall)}" in text and any(re.search(rf"{day}\b", text) for day in days)
