"""Spanish, as it is said and written. A time carries its article, since that agrees with the hour: "la una"."""

import re
from collections.abc import Sequence
from datetime import date, time
from pathlib import Path

from receptionist.language.phrasing import CODES, Phrasing, rule_parts

_WEEKDAYS = ("lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo")
_ON_WEEKDAYS = tuple(name if name.endswith("s") else f"{name}s" for name in _WEEKDAYS)
_MONTHS = (
    *("enero", "febrero", "marzo", "abril", "mayo", "junio"),
    *("julio", "agosto", "septiembre", "octubre", "noviembre", "diciembre"),
)
_SMALL = (
    *("cero", "uno", "dos", "tres", "cuatro", "cinco", "seis", "siete", "ocho", "nueve", "diez", "once", "doce"),
    *("trece", "catorce", "quince", "dieciséis", "diecisiete", "dieciocho", "diecinueve", "veinte", "veintiuno"),
    *("veintidós", "veintitrés", "veinticuatro", "veinticinco", "veintiséis", "veintisiete", "veintiocho"),
    "veintinueve",
)
_TENS = ("treinta", "cuarenta", "cincuenta", "sesenta", "setenta", "ochenta", "noventa")
_PLACES = {1: "primer", 2: "segundo", 3: "tercer", 4: "cuarto", 5: "quinto", -1: "último", -2: "penúltimo"}
_UNITS = {"DAILY": ("día", "días"), "WEEKLY": ("semana", "semanas"), "MONTHLY": ("mes", "meses")}
_UNITS["YEARLY"] = ("año", "años")
_CURRENCIES = {"$": ("dólar", "dólares"), "€": ("euro", "euros"), "£": ("libra", "libras")}
_PESOS = ("MX", "AR", "CL", "CO", "CU", "DO", "UY")
_TWENTY_FOUR_HOURS = ("ES", "AR", "CL", "UY", "PY", "BO")
_AMOUNT = r"([0-9]+(?:[.,][0-9]{3})*)(?:[.,]([0-9]{2}))?"


def number(value: int) -> str:
    """Up to 99."""
    tens, ones = divmod(value, 10)
    return _SMALL[value] if value < 30 else _TENS[tens - 3] + (f" y {_SMALL[ones]}" if ones else "")


def spoken_day(day: date, country: str) -> str:
    ordinal = "primero" if day.day == 1 and country != "ES" else number(day.day)
    return f"{_WEEKDAYS[day.weekday()]} {ordinal} de {_MONTHS[day.month - 1]}"


def written_day(day: date, _country: str) -> str:
    return f"{_WEEKDAYS[day.weekday()]} {day.day} de {_MONTHS[day.month - 1]}"


def spoken_time(moment: time) -> str:
    """Minutes are always counted from the hour: countries differ in how they count back to it."""
    hour = moment.hour % 12 or 12
    minutes = {0: "", 15: " y cuarto", 30: " y media"}.get(moment.minute, f" y {number(moment.minute)}")
    parts = (
        (1, "de la noche"),
        (6, "de la madrugada"),
        (12, "de la mañana"),
        (13, "del mediodía"),
        (20, "de la tarde"),
    )
    part = next((words for before, words in parts if moment.hour < before), "de la noche")
    return f"{'la una' if hour == 1 else f'las {number(hour)}'}{minutes} {part}"


def clock(moment: time, country: str) -> str:
    if country in _TWENTY_FOUR_HOURS:
        return f"{moment.hour}:{moment.minute:02}"
    return f"{moment.hour % 12 or 12}:{moment.minute:02} {'PM' if moment.hour >= 12 else 'AM'}"


def written_time(moment: time, country: str) -> str:
    figures = clock(moment, country)
    return f"{'la' if figures.startswith('1:') else 'las'} {figures}"


def spoken_digits(digits: str) -> str:
    groups = re.findall(r"[0-9]{1,3}" if digits.isdigit() else r"[0-9]+", digits)
    return ", ".join(" ".join(_SMALL[int(digit)] for digit in group) for group in groups)


def spoken_text(text: str, country: str) -> str:
    def price(sign: str, whole: str, cents: str | None) -> str:
        one, many = ("peso", "pesos") if sign == "$" and country in _PESOS else _CURRENCIES[sign]
        words = f"{'una' if sign == '£' else 'un'} {one}" if whole == "1" else f"{re.sub('[.,]', '', whole)} {many}"
        return f"{words} con {int(cents)}" if cents and int(cents) else words

    def at(match: re.Match[str]) -> str:
        hour = int(match[1]) % 12 + (12 if match[3].lower() == "p" else 0)
        return spoken_time(time(hour, int(match[2] or 0)))

    article = r"\b(?:las? )?"
    text = re.sub(r"(?<=[0-9mM€])\s?[-\u2013]\s?(?=[$£€]|[0-9]{1,2}(?::[0-9]{2})?\s?[apAP]\.? ?[mM]\b)", " a ", text)
    text = re.sub(rf"([$£€]) ?{_AMOUNT}", lambda found: price(found[1], found[2], found[3]), text)
    text = re.sub(rf"{_AMOUNT} ?([$€])", lambda found: price(found[3], found[1], found[2]), text)
    text = re.sub(rf"{article}(1[0-2]|0?[1-9])(?::([0-5][0-9]))?\s?([ap])\.? ?m\b", at, text, flags=re.IGNORECASE)
    text = re.sub(
        rf"{article}([01]?[0-9]|2[0-3]):([0-5][0-9])\b(?! de la)",
        lambda found: spoken_time(time(int(found[1]), int(found[2]))),
        text,
    )
    text = re.sub(r"\+?\(?[0-9](?:[-. ()]{0,2}[0-9]){6,}", lambda found: spoken_digits(found[0]), text)
    return text.replace(" & ", " y ")


def listed(items: Sequence[str], last: str = "and") -> str:
    """ "Ana e Isabel", "siete u ocho"."""
    if len(items) < 2:
        return "".join(items)
    if last == "and":
        word = "e" if re.match(r"h?[ií](?![aeo])", items[-1], re.IGNORECASE) else "y"
    else:
        word = "u" if re.match(r"h?[oó]", items[-1], re.IGNORECASE) else "o"
    return f"{', '.join(items[:-1])} {word} {items[-1]}"


def describe_rule(rule: str) -> str:
    """How often a rule that a caller can ask for repeats. Its COUNT and UNTIL are left to the caller."""
    parts = rule_parts(rule)
    interval, (one, many) = int(parts.get("INTERVAL", 1)), _UNITS[parts["FREQ"]]
    period = f"cada {one}" if interval == 1 else f"cada {interval} {many}"
    codes = parts["BYDAY"].split(",") if "BYDAY" in parts else []
    if "BYSETPOS" in parts:
        among = "día entre semana" if set(codes) == set(CODES[:5]) else listed(list(map(_weekday, codes)), "or")
        places = listed([_place(int(each)) for each in parts["BYSETPOS"].split(",")])
        words = f"{period}, el {places} {among or 'día'}"
    elif "BYMONTHDAY" in parts:
        dates = map(int, parts["BYMONTHDAY"].split(","))
        words = f"{period}, {listed([f'el día {day}' if day > 0 else f'el {_place(day)} día' for day in dates])}"
    elif any(code not in CODES for code in codes):
        words = f"{listed([f'el {_weekday(code)}' for code in codes])} de {period}"
    elif codes:
        names = listed([_ON_WEEKDAYS[CODES.index(code)] for code in codes])
        days = "de lunes a viernes" if set(codes) == set(CODES[:5]) else f"los {names}"
        words = f"{period}, {days}" if interval > 1 or one in ("mes", "año") else days.replace("los", "todos los", 1)
    else:
        words = period
    months = [_MONTHS[int(month) - 1] for month in parts.get("BYMONTH", "").split(",") if month]
    return f"{words}, en {listed(months)}" if months else words


def _weekday(code: str) -> str:
    name = _WEEKDAYS[CODES.index(code[-2:])]
    return f"{_place(int(code[:-2]))} {name}" if code[:-2] else name


def _place(position: int) -> str:
    return _PLACES.get(position) or (f"{position}.º" if position > 0 else f"{-position}.º último")


def _in_mid_sentence(name: str) -> str:
    return " ".join(word.lower() if word[1:].islower() else word for word in name.split())


PHRASING = Phrasing(
    folder=Path(__file__).parent,
    weekdays=_WEEKDAYS,
    on_weekdays=_ON_WEEKDAYS,
    short_weekdays=[name[:3] for name in _WEEKDAYS],
    short_months=[name[:3] for name in _MONTHS],
    at="a",
    spoken_day=spoken_day,
    written_day=written_day,
    spoken_time=spoken_time,
    written_time=written_time,
    clock=clock,
    spoken_digits=spoken_digits,
    spoken_text=spoken_text,
    listed=listed,
    with_article=str,  # a service's gender cannot be told from its name, so the wordings need no article for it
    in_mid_sentence=_in_mid_sentence,
    describe_rule=describe_rule,
    carrier_voices={"": ("es-US", "Polly.Lupe"), "MX": ("es-MX", "Polly.Mia"), "ES": ("es-ES", "Polly.Lucia")},
    spare_accents=str.maketrans("áíóúÁÍÓÚ", "aiouAIOU"),
)
