"""How often a caller wants to come, and whether that is a request or only a habit."""

import re
from dataclasses import dataclass, replace

from receptionist.language.en.spoken import CARDINALS, ORDINALS
from receptionist.language.en.text import phrases, plain
from receptionist.language.meaning import Asked
from receptionist.language.phrasing import CODES

_COUNTS = {word: value for word, value in reversed(CARDINALS.items()) if value}
_PLACES = dict(reversed(ORDINALS.items()))
_VALUES = {
    **_COUNTS,
    **_PLACES,
    "other": 2,
    "last": -1,
    "final": -1,
    "a dozen": 12,
    "a couple of": 2,
    "couple of": 2,
    "couple": 2,
}
COUNT = rf"(?:[1-9]\d{{0,2}}|{'|'.join(_COUNTS).replace(' ', '[ -]')}|a dozen|(?:a )?couple of|couple)"
UNIT = "(?:day|week|fortnight|month|year)"
_PLACE = rf"(?:(?:[12]?[1-9]|[123]0|31)(?:st|nd|rd|th)|{'|'.join(_PLACES).replace(' ', '[ -]')})"
NTH = r"(?:(?:first|second|third|fourth|1st|2nd|3rd|[1-5]th)(?:(?: to)? last)?|last|final)"
_DAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?s?|week ?days?|weekends?)\b"
DAYS = rf"{_DAY}(?:(?:(?: ?,)? (?:and|&|to|through|thru) | ?, | ?[/-] ?)(?:every |on )?{_DAY})*"
_AND = r"(?: ?,| and| ?, and) (?:the )?"
_EVERY = rf"(?:(?:once )?every|each)(?: single)?(?: (?P<step>other|second|third|fourth|2nd|3rd|[2-4]th|{COUNT}))?"
_ADVERBS = {
    "daily": ("day", 1), "weekly": ("week", 1), "biweekly": ("week", 2), "fortnightly": ("week", 2),
    "monthly": ("month", 1), "quarterly": ("month", 3), "yearly": ("year", 1), "annually": ("year", 1),
}  # fmt: skip


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{source})\b", re.IGNORECASE)


_PERIOD = _pattern(
    rf"(?:of )?{_EVERY} (?P<unit>{UNIT})s?(?: of the week)?|(?:once (?:an?|per)|(?P<alternate>alternat(?:e|ing))) "
    rf"(?P<per>{UNIT})s?|(?:on a )?(?:(?P<times>{COUNT})-)?(?P<adverb>bi[- ]?weekly|{'|'.join(_ADVERBS)})(?: basis)?"
    r"|(?:every|each) (?=morning|afternoon|evening)|(?P<twice>twice a year|every half year)"
)
_EVERY_DAY = _pattern(rf"(?:{_EVERY}|(?:on )?(?P<alternate>alternat(?:e|ing))) (?P<days>{DAYS})")
_NTH_DAY = _pattern(
    rf"(?:on )?(?:(?P<every>every|each) |the )?(?P<places>{NTH}(?:{_AND}{NTH})*) "
    rf"(?P<day>{_DAY}|(?:business|working|work) day)"
    r"(?P<month> (?:of|in) (?:the|a) month)?"
)
_MONTH_DAY = _pattern(
    rf"(?:on )?the (?P<places>(?:{_PLACE}{_AND})*(?:{_PLACE}(?: day)?|last day))(?: of the month)?(?! of| {_DAY}| one)"
)
_BUT_NOT = _pattern(rf"(?:but not|but|except(?: for)?|apart from|other than|not)(?: on)? (?P<days>{DAYS})")
_ON_DAYS = _pattern(rf"(?<!next )(?<!this )(?<!starting )(?<!from )(?<!until )(?:on )?(?P<days>{DAYS})")
_STANDING = _pattern(r"standing|recurring|repeating|(?:twice|(?:two|three|2|3) times) (?:a|per) week")
_STARTS = re.compile(r"\b(?:start\w*|begin\w*|from)(?: on)? $", re.IGNORECASE)

_ASKS = (
    r"book|schedule|reserve|set up|put (?:me|us|him|her)|make (?:it|that|this)|repeat|would (?:like|love|prefer)|lets"
    r"|(?<!not )(?:want|need)s?|(?:can|could) (?:i|we|you|it|that)|(?:how|what) about|possible"
)
_TELLS = (
    r"(?:i|we|he|she|they) (?:\w+ly |always |only |just )?(?:come|comes|came|go|goes|get|gets|have|has|had|work|works"
    r"|teach|take|takes|see|visit|do(?! want| need)|use|used|call|pay|play|am|are|is|can(?! i| we| you))"
    r"|usually|normally|open|closed?|(?:is|are|does|do) (?:you|\w+ (?:in|there|work))|how (?:much|often)|should i"
    r"|cancel\w*|can not|not (?:want|need)|happens|hurts|leaks"
)
_STANCE = phrases(rf"(?P<asks>{_ASKS})", _TELLS)
_NOT_WANTED = re.compile(r"\b(?:not|never|instead of|rather than|than|my|our|your|his|her|almost|nearly)(?: an?)?$")
_ONLY_SUITS = re.compile(r"(?:\w+ )?(?:is|are) (?:bad|busy|out|no good|too)|i (?:work|am|have)\b")
_SUITS = re.compile(r"(?:\w+ )?(?:(?:is|are) (?:fine|good|okay|free)|works)\b")


@dataclass(frozen=True)
class Frequency:
    unit: str
    interval: int = 1
    by_day: tuple[str, ...] = ()
    month_days: tuple[int, ...] = ()
    positions: tuple[int, ...] = ()  # among `by_day`, for "the last business day"

    @property
    def rule(self) -> str:
        parts = {
            "FREQ": "DAILY" if self.unit == "day" else f"{self.unit.upper()}LY",
            "INTERVAL": self.interval if self.interval > 1 else None,
            "BYDAY": ",".join(self.by_day),
            "BYMONTHDAY": ",".join(map(str, self.month_days)),
            "BYSETPOS": ",".join(map(str, self.positions)),
        }
        return ";".join(f"{key}={value}" for key, value in parts.items() if value)


def count_in(words: str | None) -> int:
    """The number that the words give; "a" and nothing at all are one."""
    digits = re.match(r"\d+", words or "")
    return int(digits[0]) if digits else _VALUES.get((words or "").lower().replace("-", " "), 1)


def without(text: str, found: re.Match[str]) -> str:
    return " ".join(f"{text[: found.start()]} {text[found.end() :]}".split())


def find_frequency(text: str, asked: Asked | None) -> tuple[Frequency | None, str]:
    """The frequency that is asked for, and the text without it. With no `asked`, any mention is an order."""
    period, rest = _take(_PERIOD, text, asked)
    frequency = _period(period) if period else None
    nth = _NTH_DAY.search(rest)
    if nth and len(code := weekday_codes(nth["day"]) or CODES[:5]) != 2:
        monthly = frequency is not None and frequency.unit == "month"
        # "Every second Tuesday" is a fortnight apart, unless a month is spoken of.
        every = nth["every"] and (nth["month"] or re.search(r"(?i)first|1st|1th|last|final|and", nth["places"]))
        if monthly or (every and not frequency and _is_requested(rest, nth, asked)):
            places = tuple(map(_place_in_month, re.findall(NTH, nth["places"].lower())))
            by_day, positions = (code, places) if code[1:] else (tuple(f"{place}{code[0]}" for place in places), ())
            return Frequency("month", frequency.interval if frequency else 1, by_day, (), positions), without(rest, nth)
    if frequency and frequency.unit == "month" and (day := _MONTH_DAY.search(rest)):
        lead = rest[: day.start()]
        if not _STARTS.search(lead) and not re.search(r"(?i)(?:until|till|through) $", lead):
            places = tuple(map(count_in, re.findall(f"{_PLACE}|last", day["places"].lower())))
            return replace(frequency, month_days=places), without(rest, day)
    if frequency is None or frequency.unit in ("day", "week"):
        frequency, rest = _on_weekdays(frequency, rest, asked)
    return (frequency, rest) if frequency else (None, text)


def _place_in_month(words: str) -> int:
    place, _, from_the_end = words.partition(" ")
    return -count_in(place) if from_the_end else count_in(place)


def _on_weekdays(frequency: Frequency | None, text: str, asked: Asked | None) -> tuple[Frequency | None, str]:
    every, text = _take(_EVERY_DAY, text, asked)
    if every:
        step = 2 if every["alternate"] else count_in(every["step"])
        frequency = Frequency("week", max(step, frequency.interval if frequency else 1), weekday_codes(every["days"]))
    elif frequency is None and re.search(r"(?i)days\b|day and \w+day\b", text):
        standing, text = _take(_STANDING, text, asked)
        frequency = Frequency("week") if standing else None
    if frequency is None:
        return None, text
    refused: tuple[str, ...] = ()
    if but := _BUT_NOT.search(text):
        if frequency.unit == "day" or len(frequency.by_day) > 1:
            refused, text = weekday_codes(but["days"]), without(text, but)
    elif not frequency.by_day and (on := _ON_DAYS.search(text)) and not _STARTS.search(text[: on.start()]):
        # One day in the singular, or a choice of days, is only the first visit's.
        is_choice = re.match(r"(?i),? or\b", text[on.end() :])
        if (len(weekday_codes(on["days"])) > 1 or on["days"].lower().endswith("days")) and not is_choice:
            is_any_of = frequency.unit == "week" and on["days"].lower().startswith("week")
            if not is_any_of and _is_requested(text, on, asked):
                frequency, text = replace(frequency, by_day=weekday_codes(on["days"])), without(text, on)
    if refused:
        frequency = replace(frequency, by_day=tuple(code for code in frequency.by_day or CODES if code not in refused))
    return frequency, text


def _take(pattern: re.Pattern[str], text: str, asked: Asked | None) -> tuple[re.Match[str] | None, str]:
    """The last mention that is a request. Those that it corrects leave the text with it."""
    mentions = list(pattern.finditer(text))
    wanted = [found for found in mentions if _is_requested(text, found, asked)]
    if not wanted:
        return None, text
    for found in reversed(mentions):
        text = f"{text[: found.start()]} {text[found.end() :]}"
    return wanted[-1], " ".join(text.split())


def _is_requested(text: str, found: re.Match[str], asked: Asked | None) -> bool:
    """The nearest verb before it decides: "I'd like to come every month" asks, "I come every month" tells."""
    if asked is None:
        return True
    before = plain(re.split(r"[.!?;] ", text[: found.start()])[-1])
    after = plain(re.split(r"[,.!?;]", text[found.end() :])[0])
    if _NOT_WANTED.search(before) or _ONLY_SUITS.match(after):
        return False
    if asked in (Asked.DATE, Asked.DATE_TIME, Asked.TIME) and _SUITS.match(after) and re.search(r"(?i)day", found[0]):
        return False
    stances = list(_STANCE.finditer(before))
    return not stances or bool(stances[-1]["asks"])


def _period(found: re.Match[str]) -> Frequency:
    if found["twice"]:
        return Frequency("month", 6)
    if found["adverb"]:
        unit, step = _ADVERBS[re.sub("[- ]", "", found["adverb"].lower())]
        return Frequency(unit, step * count_in(found["times"]))
    unit = (found["unit"] or found["per"] or "day").lower()
    step = 2 if found["alternate"] else count_in(found["step"])
    return Frequency("week", 2 * step) if unit == "fortnight" else Frequency(unit, step)


def weekday_codes(days: str) -> tuple[str, ...]:
    chosen: list[int] = []
    for found in re.finditer(rf"(to |through |thru |- ?)?\b({_DAY})", days.lower()):
        if found[2].startswith("week"):
            chosen += (5, 6) if "end" in found[2] else range(5)
            continue
        day = CODES.index(found[2][:2].upper())
        first = chosen[-1] if found[1] and chosen else day
        chosen += [(first + offset) % 7 for offset in range((day - first) % 7 + 1)]
    return tuple(CODES[day] for day in sorted(set(chosen)))
