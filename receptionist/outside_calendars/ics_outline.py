"""Cuts iCalendar text into components, and keeps only the lines that bear on time.

A full parse costs many times as much, and can fail on a title or an attendee that we have no use for.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from receptionist.outside_calendars.interface import CalendarError, mirror_id_in

_KEPT = {
    *("UID", "SEQUENCE", "STATUS", "TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS", "FREEBUSY"),
    *("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"),
    *("TZID", "TZOFFSETFROM", "TZOFFSETTO", "X-WR-TIMEZONE", "X-WR-CALNAME"),
}
_DEEPEST = 8
_DECLINED = re.compile(r';PARTSTAT="?DECLINED', re.IGNORECASE)
_ADDRESS = re.compile(r'(?:;email="?|:mailto:)([^\s";:]+)')  # not that of a delegate, which is in quotes
_NAME = re.compile(r"[A-Za-z-]*")
_PARAMETER = re.compile(r';([\w-]+)=("[^"]*"|[^;]*)')


@dataclass(frozen=True, slots=True)
class Line:
    parameters: dict[str, str]
    value: str


@dataclass(slots=True)
class Component:
    name: str
    line_number: int
    lines: dict[str, list[Line]] = field(default_factory=dict)
    parts: list["Component"] = field(default_factory=list)
    mirror_id: str | None = None
    declined_by: tuple[str, ...] = ()  # e-mail addresses, in lower case

    def all(self, name: str) -> list[Line]:
        return self.lines.get(name, [])

    def text(self, name: str) -> str:
        return self.lines[name][0].value if name in self.lines else ""


def calendars_in(data: bytes) -> list[Component]:
    """Raises unless there is a calendar, and all that begins also ends."""
    calendars: list[Component] = []
    inside: list[Component] = []
    for number, text in _unfolded(data):
        name = found[0].upper() if (found := _NAME.match(text)) else ""
        if name in ("BEGIN", "END") and text[len(name) :].startswith(":"):
            kind = text[len(name) + 1 :].strip().upper()
            if name == "BEGIN" and len(inside) == _DEEPEST:
                raise CalendarError(
                    f"The calendar is damaged: it is nested more than {_DEEPEST} deep at line {number}."
                )
            if name == "BEGIN" and _may_begin(kind, inside):
                begun = Component(kind, number)
                (inside[-1].parts if inside else calendars).append(begun)
                inside.append(begun)
            elif name == "END" and inside and inside[-1].name == kind:
                inside.pop()
            elif calendars:
                raise CalendarError(f"The calendar is cut off or damaged at line {number}.")
        elif inside:
            if name in _KEPT:
                # No time holds a colon, whereas Outlook's unquoted zone names do.
                head, _, value = text.partition(":") if name in ("UID", "TZID") else text.rpartition(":")
                parameters = {key.upper(): given.strip('"') for key, given in _PARAMETER.findall(head)}
                value = value.strip() if name in ("TZID", "X-WR-TIMEZONE") else "".join(value.split())
                inside[-1].lines.setdefault(name, []).append(Line(parameters, value))
            if name == "ATTENDEE" and _DECLINED.search(text):
                inside[-1].declined_by += tuple(_ADDRESS.findall(text.lower()))
            if name in ("UID", "DESCRIPTION"):
                inside[-1].mirror_id = inside[-1].mirror_id or mirror_id_in(text)
    if inside:
        raise CalendarError("The calendar is cut off before its end.")
    if not calendars:
        raise CalendarError(_what_came_instead(data))
    return calendars


def _may_begin(kind: str, inside: list[Component]) -> bool:
    if kind in ("VCALENDAR", "VEVENT"):
        return len(inside) == (kind == "VEVENT")
    return bool(inside)


def _unfolded(data: bytes) -> Iterator[tuple[int, str]]:
    """Times are ASCII, so the encoding of the rest does not matter."""
    first = 0
    pieces: list[bytes] = []
    for number, line in enumerate([*data.splitlines(), b"."], 1):
        if pieces and line.startswith((b" ", b"\t")):
            pieces.append(line[1:])
        elif line.strip():
            if pieces:
                yield first, b"".join(pieces).decode(errors="replace").lstrip("\ufeff \t")
            first, pieces = number, [line]


def _what_came_instead(data: bytes) -> str:
    if re.search(rb"<(!doctype html|html|head|body)", data[:2000], re.IGNORECASE):
        return (
            "The address gives a web page, perhaps a login, and not a calendar. Use the link to its iCal feed (.ics)."
        )
    if not data.strip():
        return "The server's answer is empty."
    return "The answer is not a calendar in UTF-8: it has no line BEGIN:VCALENDAR."
