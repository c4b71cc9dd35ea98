"""Prices and lengths, as price lists write them."""

import re
from dataclasses import dataclass

NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?:\.\d\d)?|\d{1,3}(?:\.\d{3})+,\d\d|\d{1,6}(?:[.,]\d\d(?!\d))?)(?!\d)"
_CODES = "USD|GBP|EUR|CAD|AUD|NZD|CHF|AED|INR|ZAR|SGD|SEK|NOK|DKK|PLN|PHP|MXN|KES|HKD"
SIGN = (
    rf"(?:(?:\b(?-i:US|CA?|AU?|NZ|SG?|HK))?\$|[£€₹¥₱₦]"
    rf"|\b(?:{_CODES}|Rs\.?|(?-i:RM|(?<!\()R(?![^$£€]*[$£€])))(?= ?\d+\b))"
)
_SIGN_AFTER = rf"(?:[€£$](?! ?\d)|(?:{_CODES}|dollars?|bucks|pounds|quid|euros?|kr)\b)"
_MONEY = rf"(?:{SIGN} ?{NUMBER}(?: (?:{_CODES})\b)?|(?<![\d.,]){NUMBER}(?:[.,]-)? ?{_SIGN_AFTER})"
_TIME_UNIT = r"(?:hours?|hrs?|h|minutes?|mins?|m)\b"
_UPPER_END = rf"{NUMBER}(?![.:/]?\d| ?-? ?(?:\d|{_TIME_UNIT}|[a-z%']))"  # the 35 of $25-35, but not of $25 - 35 min
_RANGE = (
    rf"{_MONEY}(?:(?: ?- ?| to ){_MONEY}(?! (?:deposit|off))|(?:-| to | - ){_UPPER_END})?"
    rf"|(?<![\d.,]){NUMBER}-{NUMBER} ?{_SIGN_AFTER}"
)
_FROM = (
    r"(?P<from>\b(?:(?:prices? )?(?:start(?:s|ing)?|begin(?:s|ning)?)(?: (?:at|from))?|from|fr\.|as low as)"
    r"(?: (?:just|only))?:? ?)?"
)
_TERMS = (
    r"(?: ?\(?(?:\+|plus|ex(?:cl)?\.?) ?(?P<extra>vat|gst|hst|tax|parts|materials)\b\)?"
    r"|(?P<up> ?\+(?! ?[\w$£€])|\+| (?:and|&) up(?:wards?)?\b| upwards?\b| onwards?\b))?"
    r"(?: ?(?:/ ?|per |an? (?=hour|night|day|session|head|visit|month))"
    r"(?P<unit>half[ -]hour|sq\.? ?(?:ft|m)|[a-z]{1,12})\b(?! ?[:-]? ?[$£€\d])| (?P<each>each|pp|p/h|ph|hourly)\b)?"
)
_PRICE = re.compile(rf"{_FROM}(?P<amount>{_RANGE}){_TERMS}", re.IGNORECASE)
_BARE = re.compile(
    rf"{_FROM}(?<![\w.,:/#'-])(?P<amount>{NUMBER}(?: ?- ?{NUMBER})?)(?:[.,]-)?{_TERMS}"
    r"(?=[ *]*(?:$|[|/;(\t]|, |- |\0))",
    re.IGNORECASE,
)
_FREE = r"free(?: of charge)?|complimentary|no charge"
_ON_REQUEST = (
    r"p\.?o\.?[ac]\.?|tb[acd]|(?:price[sd]? |pricing |quoted? )?(?:(?:up)?on|by|at|after) "
    r"(?:request|consult(?:ation)?|application|inspection|quot(?:e|ation)|assessment|[ei]nquiry|site)"
    r"|(?:prices? )?var(?:ies|y|iable)"
    r"|(?:please )?(?:call|ask|contact|ring|[ei]nquire)(?: us)?"
    r"(?: for(?: an?)?(?: free)? (?:pric\w+|quote|estimate|details))?"
    r"|(?:free |custom |get a |request a )?(?:quoted?|estimate)(?: only| required| individually| per job)?"
)
_IN_WORDS = re.compile(rf"(?<![\w-])(?:(?P<free>{_FREE})|{_ON_REQUEST})(?=[ *!.)]*(?:$|[|(\t,]|- |\0))", re.IGNORECASE)
_UNITS = {"hr": "hour", "h": "hour", "p/h": "hour", "ph": "hour", "hourly": "hour", "pp": "person", "mo": "month"}

_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "1/2": 0.5}
_LENGTH = re.compile(
    r"(?:\b(?:approx(?:\.|imately)?|about|around|allow|up to|takes|lasts|duration|time|length):? |~ ?){0,3}"
    r"(?<![\w.,$£€:/])(?:"
    r"(?:\d(?:\.\d+)? ?(?:-|to) ?)?(?P<hours>\d{1,2}(?:[.,]\d\d?)?) ?(?P<part>[½¼¾]|1/2)?"
    r"[ -]?(?:hours?|hrs?|h)(?![a-z])\.?"
    r"(?:,? ?(?:and |& )?(?P<more>[0-5]?\d) ?(?:minutes?|mins?|m)\b"
    r"|(?P<joined>[0-5]\d)\b| (?P<loose>15|30|45)(?= ?(?:[-|)\t]|[$£€]\d)))?"
    r"|(?:\d{1,3} ?(?:-|to) ?)?(?P<minutes>\d{1,3})[ -]?(?:(?:minutes?|mins?|mn|m)\b\.?|'(?!\w))"
    r"|(?P<words>half(?: an|-| )? ?hour|(?:an|one)[ -]hour(?: and a half)?|(?:two|three|four)[ -]hours?))",
    re.IGNORECASE,
)
_WORDED = {"half": 30, "an": 60, "one": 60, "two": 120, "three": 180, "four": 240}


@dataclass(frozen=True)
class Price:
    start: int
    end: int
    text: str | None  # as it is to be read out; None for "on request"
    is_money: bool = True


@dataclass(frozen=True)
class Length:
    start: int
    end: int
    minutes: int


def prices_in(text: str) -> list[Price]:
    """Amounts with a currency."""
    return [Price(*found.span(), _spoken(found)) for found in _PRICE.finditer(text)]


def bare_prices_in(text: str, sign: str) -> list[Price]:
    """Numbers that end their part of a line, for a list that writes no currency."""
    return [Price(*found.span(), _spoken(found, sign)) for found in _BARE.finditer(_without_lengths(text))]


def price_in_words(text: str) -> Price | None:
    """Such as "free" or "on request", where that ends a part of the line."""
    found = list(_IN_WORDS.finditer(_without_lengths(text)))
    return Price(*found[-1].span(), "free" if found[-1]["free"] else None, is_money=False) if found else None


def _spoken(found: re.Match[str], sign: str = "") -> str:
    ends = [re.sub(r"[.,]00(?!\d)|[.,]-", "", end).strip() for end in re.split(r"(?<![.,])-| to ", found["amount"])]
    if own := re.match(SIGN, ends[0], re.IGNORECASE):
        sign = own[0]
    words = " to ".join(sign + end if re.fullmatch(NUMBER, end) else end for end in ends)
    if (found["from"] or found["up"]) and len(ends) == 1:
        words = f"from {words}"
    if unit := (found["unit"] or found["each"] or "").lower():
        words += " each" if unit in ("each", "ea") else f" per {_UNITS.get(unit, unit)}"
    if extra := (found["extra"] or "").lower():
        words += f" plus {extra.upper() if extra in ('vat', 'gst', 'hst') else extra}"
    return re.sub(r"(?<=[$£€]) (?=\d)", "", words)


def _without_lengths(text: str) -> str:
    """Of the same length, with NULs in their place."""
    for length in lengths_in(text):
        text = text[: length.start] + "\0" * (length.end - length.start) + text[length.end :]
    return text


def lengths_in(text: str) -> list[Length]:
    """Of a range, the longer end: a booking must cover it."""
    lengths = []
    for found in _LENGTH.finditer(text):
        if words := (found["words"] or "").lower():
            minutes = _WORDED[re.split("[ -]", words.replace("halfhour", "half"))[0]] + 30 * words.endswith("half")
        elif found["hours"]:
            hours = float(found["hours"].replace(",", ".")) + _FRACTIONS.get(found["part"], 0)
            minutes = round(hours * 60) + int(found["more"] or found["joined"] or found["loose"] or 0)
        else:
            minutes = int(found["minutes"])
        if 5 <= minutes <= 720:
            lengths.append(Length(*found.span(), minutes))
    return lengths
