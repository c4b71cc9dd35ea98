"""Contact cards and calendar files, laid out as tables so that they are imported like any other."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import icalendar
import phonenumbers
import vobject

from calendar_core.rules import Period
from receptionist.business import Business
from receptionist.data_transfer.files import Record, SheetError, clean, limited
from receptionist.data_transfer.matching import Vocabulary
from receptionist.data_transfer.pacing import paced
from receptionist.outside_calendars.ics import events_in
from receptionist.outside_calendars.interface import CalendarError, marker

SEVERAL = " ::: "  # between the values of one cell, as Google writes it
REPEATS_RUN_FOR = timedelta(days=730)
_CARD_HEADINGS = ["Name", "Mobile", "Phone", "Email", "Address", "Notes"]
_EVENT_HEADINGS = ["Name", "Phone", "Email", "Service", "Staff", "Start", "End", "Status", "Notes"]
_TITLE_PARTS = re.compile(r": | [-\u2013\u2014|/@] |[()]| (?:with|w/|for) ", re.IGNORECASE)
_BARE_ENCODING = re.compile(r";(QUOTED-PRINTABLE|BASE64)(?=[;:])", re.IGNORECASE)


def card_records(text: str) -> list[Record]:
    """Each card is read alone, so that it has a line number."""
    return limited(
        [Record(0, _CARD_HEADINGS), *(Record(line, _card(card, line)) for line, card in paced(_cards(text)))]
    )


def event_records(text: str, business: Business, now: datetime) -> list[Record]:
    """A row for each date. An event's line is where it begins."""
    try:
        calendars = icalendar.Calendar.from_ical(_tidied(text).lstrip().encode(), multiple=True)
        if len(calendars) < len(re.findall(r"(?im)^BEGIN:VCALENDAR", text)):
            raise SheetError("The calendar file is cut off before its end.")
        events = [(calendar, event) for calendar in calendars for event in calendar.walk("VEVENT")]
        described = _describe(events, business)
        times = _times(calendars, [event for _, event in events], business, now)
    except CalendarError as error:
        raise SheetError(str(error)) from None
    except SheetError:
        raise
    except Exception as error:  # icalendar raises all sorts
        raise SheetError(f"The calendar file is damaged: {str(error)[:200]}") from None
    lines = [number for number, line in enumerate(text.splitlines(), 1) if line.upper().startswith("BEGIN:VEVENT")]
    records = [
        Record(lines[index] if index < len(lines) else 0, [*cells[:5], start, end, *cells[5:]])
        for index, cells in enumerate(described)
        for start, end in times[index]
    ]
    return limited([Record(0, _EVENT_HEADINGS), *records])


def _tidied(text: str) -> str:
    """A space at the end of a line matters only where the line is folded."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    is_folded = (following[:1] in (" ", "\t") and bool(following.strip()) for following in [*lines[1:], ""])
    return "\n".join(line if folded else line.rstrip() for line, folded in zip(lines, is_folded, strict=True))


def _cards(text: str) -> Iterator[tuple[int, str]]:
    line = 1
    for card in re.split(r"(?im)^(?=BEGIN:VCARD)", _tidied(text)):
        if card.strip():
            yield line, card
        line += card.count("\n")


def _card(text: str, line: int) -> list[str]:
    # Pictures are most of a file, and of no use here.
    text = re.sub(r"(?im)^(?:PHOTO|LOGO|SOUND)[;:].*\n(?:[ \t].*\n|[\w+/=]*\n)*", "", text)
    try:
        card = vobject.readOne(_BARE_ENCODING.sub(r";ENCODING=\1", text), allowQP="VERSION:2.1" in text)
        return _cells_of(card.contents)
    except Exception:  # vobject raises all sorts
        raise SheetError(f"The card at line {line} is damaged. Export the contacts again.") from None


def _cells_of(contents: dict[str, list[Any]]) -> list[str]:
    def values(name: str) -> list[Any]:
        return [each.value for each in contents.get(name, [])]

    names = [*values("fn"), *(f"{each.given} {each.family}" for each in values("n"))]
    phones: dict[bool, list[str]] = {True: [], False: []}
    for each in contents.get("tel", []):
        kinds = ",".join([*each.params.get("TYPE", []), *each.singletonparams]).lower()
        if "fax" not in kinds:
            phones[bool(re.search("cell|iphone|mobile", kinds))].append(each.value.removeprefix("tel:"))
    address = next((", ".join(filter(str.strip, str(each).splitlines())).strip(", ") for each in values("adr")), "")
    cells = [next(filter(str.strip, names), ""), SEVERAL.join(phones[True]), SEVERAL.join(phones[False])]
    return [clean(cell) for cell in (*cells, SEVERAL.join(values("email")), address, "\n".join(values("note")))]


def _describe(events: list[tuple[Any, Any]], business: Business) -> list[list[str]]:
    """Name, phone, email, service, staff, status and notes."""
    vocabulary = Vocabulary(business)
    titles = [_title(clean(str(event.get("SUMMARY", ""))), vocabulary) for _, event in paced(events)]
    repeats = Counter(part for _, _, rest in titles for part in rest)
    rows = []
    for (calendar, event), (service, staff, rest) in paced(zip(events, titles, strict=True)):
        guest, email = _guest(event, vocabulary)
        if guest and not staff and rest and rest[-1] not in guest and vocabulary.staff.candidates(rest[-1]):
            *rest, staff = rest
        if not service and len(rest) > 1:  # a service's name comes up more often than a customer's
            service = max(reversed(rest), key=lambda part: (part != guest, repeats[part]))
            rest = [part for part in rest if part != service]
        name = guest if guest and not any(guest.split()[0] in part for part in rest) else next(iter(rest), "")
        if not service and guest and name == guest and rest and rest[0] != guest:
            service = rest[0]
        owner = str(calendar.get("X-WR-CALNAME", "")).partition(" at ")[0]
        staff = staff or (owner if vocabulary.staff.candidates(owner) else "")
        notes = re.sub(r"receptionist-[0-9a-f]{32}", "", clean(str(event.get("DESCRIPTION", "")))).strip()
        numbers = phonenumbers.PhoneNumberMatcher(f"{event.get('SUMMARY', '')}\n{notes[:2000]}", business.country)
        phones = {found.raw_string for found in numbers if not _is_ours(found.number, business)}
        for phone in phones:
            name = name.replace(phone, "").strip(" ,")
        further = [part for part in rest[1:] if part not in phones]
        phone = phones.pop() if len(phones) == 1 else ""
        status = str(event.get("STATUS", "")).capitalize()
        rows.append([name, phone, email, service, staff, status, "\n".join([*further, notes]).strip()[:4000]])
    return rows


def _is_ours(number: phonenumbers.PhoneNumber, business: Business) -> bool:
    ours = (business.phone, business.transfer_to, *(member.phone for member in business.staff))
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) in ours


def _title(title: str, vocabulary: Vocabulary) -> tuple[str, str, list[str]]:
    """The service and the staff member that it names, and its other parts."""
    parts = [part.strip() for part in _TITLE_PARTS.split(title[:300]) if part.strip()]
    service = next(filter(vocabulary.services.candidates, parts), "")
    parts = [part for part in parts if part != service]
    if not service and len(parts) == 1:  # "Jane Doe haircut"
        words = parts[0].split()[:12]
        cuts = [(" ".join(words[:at]), " ".join(words[at:])) for at in range(1, len(words))]
        fits = [pair for cut in cuts for pair in (cut, cut[::-1]) if vocabulary.services.candidates(pair[0])]
        if fits:
            service, name = max(fits, key=lambda pair: len(pair[0]))
            parts = [name.strip(",")]
    staff = next(filter(vocabulary.staff.candidates, reversed(parts)), "") if len(parts) > 1 else ""
    if staff:
        del parts[len(parts) - 1 - parts[::-1].index(staff)]
    return service, staff, parts


def _guest(event: Any, vocabulary: Vocabulary) -> tuple[str, str]:
    """The one attendee who is neither the organizer nor on the staff."""
    attendees = event.get("ATTENDEE", [])
    guests = [
        (clean(each.params.get("CN", "")), re.sub("(?i)^mailto:", "", str(each)))
        for each in (attendees if isinstance(attendees, list) else [attendees])
        if each != event.get("ORGANIZER") and not vocabulary.staff.candidates(each.params.get("CN", ""))
    ]
    name, email = guests[0] if len(guests) == 1 else ("", "")
    return "" if "@" in name else name, email if "@" in email else ""


def _times(calendars: list[Any], events: list[Any], business: Business, now: datetime) -> list[list[tuple[str, str]]]:
    """The reader of outside calendars knows their zones and repeats, and bounds the work. Markers tell events apart."""
    series: dict[str, int] = {}
    for index, event in enumerate(events):
        event["UID"] = str(series.setdefault(str(event.get("UID", index)), index))
        event["DESCRIPTION"] = marker(f"{index:032x}")
        event.pop("STATUS", None)
    period = Period(datetime(1971, 1, 3, tzinfo=UTC), now + REPEATS_RUN_FOR)
    found: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for each in events_in(b"".join(calendar.to_ical() for calendar in calendars), period, business.zone):
        if each.doubt:  # its first sentence names the event and the fault; the rest is about blocking time
            raise SheetError(f"{each.doubt.text.partition('. ')[0]}. Correct or delete it.")
        start, end = (instant.astimezone(business.zone) for instant in (each.start, each.end))
        is_all_day = end - start >= timedelta(hours=23)
        written = (f"{start:%Y-%m-%d}", "") if is_all_day else (f"{start:%Y-%m-%d %H:%M:%S%z}", f"{end:%H:%M:%S%z}")
        found[int(each.mirror_id or "0", 16)].append(written)
    return [found[index] or _only_date(event, business) for index, event in enumerate(events)]


def _only_date(event: Any, business: Business) -> list[tuple[str, str]]:
    """For an event that has no length or is further off than repeats run. Others are listed as having no date."""
    start = getattr(event.get("DTSTART"), "dt", None)
    if not isinstance(start, datetime) or "RRULE" in event:
        return [("", "")]
    return [(f"{start.replace(tzinfo=start.tzinfo or business.zone):%Y-%m-%d %H:%M:%S%z}", "")]
