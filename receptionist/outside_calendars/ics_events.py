"""A calendar's occurrences within a period. Expanding a rule can take for ever: `ics.events_in` bounds it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo

import icalendar
import recurring_ical_events

from calendar_core.rules import Period
from receptionist.outside_calendars.ics_outline import Component, Line
from receptionist.outside_calendars.ics_zones import UnknownZoneError, Zones
from receptionist.outside_calendars.interface import CalendarError, Doubt, OutsideEvent, only_a_doubt

MOST_OCCURRENCES = 50_000
_DAY = timedelta(days=1)
_MARGIN = 2 * _DAY  # more than any two zones differ
_REPEATING = ("RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
_UNTIL = re.compile(r"UNTIL=(\d{8})", re.IGNORECASE)

Occurrence = tuple[Component, date, date]  # or datetimes, with a zone


def has_rules(calendar: Component) -> bool:
    return any("RRULE" in part.lines for part in calendar.parts) or Zones(calendar, UTC).has_own_rules


def expand(
    calendars: list[Component],
    period: Period,
    zone: tzinfo,
    owners: Collection[str] = (),
    limit: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> list[OutsideEvent]:
    """`owners` are the e-mail addresses of whoever has the calendar. `limit` may stop a series that takes too long."""
    found: list[OutsideEvent] = []
    for calendar in calendars:
        zones = Zones(calendar, zone)
        # Google names a person's main calendar by their address.
        ours = {address.lower() for address in (*owners, calendar.text("X-WR-CALNAME"))}
        for series in _series_in(calendar):
            if _lies_outside(series, period):
                continue
            try:
                with limit():
                    found += list(_within(period, _occurrences(series, zones, period), zone, ours))
            except MemoryError:
                raise
            except Exception as error:  # the libraries raise all sorts, and none may pass for free time
                found += _whole_days(series, error, period, zone, ours, limit)
            if len(found) > MOST_OCCURRENCES:
                raise CalendarError(f"The calendar has more than {MOST_OCCURRENCES:,} coming events.", lasting=True)
    return sorted(found, key=lambda event: (event.start, event.end))


def _whole_days(
    series: list[Component],
    error: Exception,
    period: Period,
    zone: tzinfo,
    owners: set[str],
    limit: Callable[[], AbstractContextManager[object]],
) -> list[OutsideEvent]:
    """What an unreadable event blocks: each of its days, or at least those that it names."""
    if not any(_is_busy(event, owners) and not _is_cancelled(event) for event in series):
        return []
    named = [(event, *span) for event in series if (span := _days_named(event))]
    outcome = "It blocks the whole day" if named else "It blocks nothing"
    days: list[Occurrence] = [(event, first, end) for event, first, end in named]
    for event, first, end in named:
        if "RRULE" in event.lines:
            try:
                with limit():
                    days += _occurrences([_all_day(event, first, end)], Zones(event, zone), period)
            except Exception:
                outcome = "Its repeats are not known, and block nothing"
    which = f"of {named[0][1]}" if named else f"at line {series[0].line_number} of the calendar"
    doubt = Doubt(f"The event {which} cannot be read: {_why(error)}. {outcome}. Correct or delete it.")
    blocked = {replace(event, doubt=doubt) for event in _within(period, iter(days), zone, owners)}
    return [*blocked] or [only_a_doubt(period, doubt.text)]


def _days_named(event: Component) -> tuple[date, date] | None:
    """The first, and the one after the last."""
    days = []
    for name in ("DTSTART", "DTEND"):
        with suppress(ValueError, OverflowError):
            day = date.fromisoformat(event.text(name).replace("-", "")[:8])
            days += [day, day + _DAY] if name == "DTSTART" or "T" in event.text(name) else [day]
    return (min(days), max(days)) if days else None


def _all_day(event: Component, first: date, end: date) -> Component:
    rule = event.text("RRULE").upper()
    if re.search("SECOND|MINUTE|HOUR", rule):
        raise ValueError(rule)
    lines = {"DTSTART": f"{first:%Y%m%d}", "DTEND": f"{end:%Y%m%d}", "RRULE": rule}
    return Component(event.name, event.line_number, {name: [Line({}, value)] for name, value in lines.items()})


def _series_in(calendar: Component) -> Iterator[list[Component]]:
    """An event with its changed occurrences. Events that share a UID all count, unless one is a later version."""
    by_uid = defaultdict(list)
    for part in calendar.parts:
        if part.name == "VFREEBUSY":
            yield [part]
        elif part.name == "VEVENT":
            by_uid[part.text("UID") or part.line_number].append(part)
    for events in by_uid.values():
        changes = [event for event in events if "RECURRENCE-ID" in event.lines]
        originals = [event for event in events if "RECURRENCE-ID" not in event.lines]
        latest = max(map(_sequence, originals), default=0)
        first, *others = [[event] for event in originals if _sequence(event) == latest] or [[]]
        yield first + changes
        yield from others


def _sequence(event: Component) -> int:
    return int(text) if re.fullmatch(r"[0-9]{1,10}", text := event.text("SEQUENCE")) else 0


def _lies_outside(series: list[Component], period: Period) -> bool:
    """Judged by dates alone, so that years of history cost little and a fault in them stops nothing."""
    days: list[date] = []
    try:
        for event in series:
            if "RDATE" in event.lines or any("RANGE" in line.parameters for line in event.all("RECURRENCE-ID")):
                return False
            start = date.fromisoformat(event.text("DTSTART")[:8])
            end = date.fromisoformat(event.text("DTEND")[:8]) if "DTEND" in event.lines else start + _duration(event)
            days += start, end
            for rule in event.all("RRULE"):
                until = _UNTIL.search(rule.value)
                days.append(date.fromisoformat(until[1]) + (end - start) if until else date.max)
    except (ValueError, OverflowError):
        return False
    return max(days) < (period.start - _MARGIN).date() or min(days) > (period.end + _MARGIN).date()


def _occurrences(series: list[Component], zones: Zones, period: Period) -> Iterator[Occurrence]:
    first = series[0]
    if first.name == "VFREEBUSY":
        for line in first.all("FREEBUSY"):
            if line.parameters.get("FBTYPE", "").upper() != "FREE":
                yield from ((first, *_span(each, zones, UTC)) for each in _each(line))
    elif len(series) == 1 and not any(name in first.lines for name in _REPEATING):
        if not _is_cancelled(first):
            yield first, *_times(first, zones)
    else:
        calendar = icalendar.Calendar()
        series_start = _times(first, zones)[0]
        for index, event in enumerate(series):
            calendar.add_component(_for_expansion(event, index, series_start, zones))
        for each in recurring_ical_events.of(calendar).between(period.start - _MARGIN, period.end + _MARGIN):
            if not _is_cancelled(event := series[int(each["X-INDEX"])]):
                yield event, each["DTSTART"].dt, each["DTEND"].dt


def _for_expansion(event: Component, index: int, series_start: date, zones: Zones) -> icalendar.Event:
    built = icalendar.Event({"UID": "series", "X-INDEX": index, "SEQUENCE": _sequence(event)})
    start, end = _times(event, zones)
    built.add("DTSTART", start)
    built.add("DTEND", end)
    own_zone = getattr(series_start, "tzinfo", zones.floating)
    for line in event.all("RRULE"):
        if line.value:
            built.add("RRULE", _rule(line.value.upper(), start, own_zone))
    for name in ("RDATE", "EXDATE", "RECURRENCE-ID"):
        for each in (each for line in event.all(name) for each in _each(line)):
            if "/" in each.value:
                built.add(name, [_span(each, zones, own_zone)])
            else:
                scope = {"RANGE": each.parameters["RANGE"].upper()} if "RANGE" in each.parameters else {}
                built.add(name, _like(series_start, _moment(each, zones, own_zone), name, own_zone), scope)
    return built


def _rule(text: str, start: date, zone: tzinfo) -> icalendar.vRecur:
    parts = dict(part.split("=") for part in text.split(";") if part)
    if parts["FREQ"] in ("SECONDLY", "MINUTELY") or int(parts.get("INTERVAL", 1)) < 1:
        raise CalendarError("it repeats more often than hourly")
    # Feeds often give the end in another form than the start. The library would then lose the last occurrence.
    until = parts.pop("UNTIL", "")
    if until and not until.startswith("9999"):
        last = datetime.fromisoformat(until if "T" in until else f"{until[:8]}T235959")
        if isinstance(start, datetime):
            parts["UNTIL"] = f"{last.replace(tzinfo=last.tzinfo or zone).astimezone(UTC):%Y%m%dT%H%M%SZ}"
        else:
            means_its_date = last.tzinfo is None or last.time() in (time(), time(23, 59, 59))
            parts["UNTIL"] = f"{last if means_its_date else last.astimezone(zone):%Y%m%d}"
    rule: icalendar.vRecur = icalendar.vRecur.from_ical(";".join(map("=".join, parts.items())))
    return rule


def _like(start: date, moment: date, name: str, zone: tzinfo) -> date:
    """Feeds name an all-day occurrence by its midnight, and a timed one by its date."""
    if isinstance(start, datetime):
        if isinstance(moment, datetime):
            return moment.astimezone(zone)
        return moment if name == "EXDATE" else datetime.combine(moment, start.timetz())
    if isinstance(moment, datetime):
        return (moment if moment.time() == time() else moment.astimezone(zone)).date()
    return moment


def _times(event: Component, zones: Zones) -> tuple[date, date]:
    starts = event.all("DTSTART") or event.all("RECURRENCE-ID")
    if len({line.value for line in starts}) != 1:
        raise CalendarError("it has two starts" if starts else "it has no start")
    start = _moment(starts[0], zones, zones.floating)
    if isinstance(start, datetime) and start.tzinfo is UTC and zones.declared:
        start = start.astimezone(zones.declared)  # such a feed means its repeats to keep the local hour
    own_zone = getattr(start, "tzinfo", zones.floating)
    if event.text("DTEND"):
        end = _moment(event.all("DTEND")[0], zones, own_zone)
    elif _duration(event) % _DAY:
        end = _instant(start, own_zone) + _duration(event)
    else:
        end = start + _duration(event)
    if isinstance(start, datetime) or isinstance(end, datetime):
        start, end = (_instant(each, own_zone).astimezone(own_zone) for each in _in_order(start, end, own_zone))
        return start, end
    return (start, start + _DAY) if start == end else _in_order(start, end, own_zone)


def _in_order(start: date, end: date, zone: tzinfo) -> tuple[date, date]:
    return (start, end) if _instant(start, zone) <= _instant(end, zone) else (end, start)


def _duration(event: Component) -> timedelta:
    return _length(event.text("DURATION") or "PT0S")


def _length(text: str) -> timedelta:
    length: timedelta = icalendar.vDuration.from_ical(text.upper())  # type: ignore[no-untyped-call]
    return length


def _each(line: Line) -> list[Line]:
    return [Line(line.parameters, value) for value in line.value.split(",") if value]


def _span(line: Line, zones: Zones, floating: tzinfo) -> tuple[datetime, datetime]:
    first, last = line.value.split("/")
    start = _instant(_moment(Line(line.parameters, first), zones, floating), floating)
    if "P" in last:
        return start, start + _length(last)
    return start, _instant(_moment(Line(line.parameters, last), zones, floating), floating)


def _moment(line: Line, zones: Zones, floating: tzinfo) -> date:
    if not re.fullmatch(r"\d{8}(T\d{6})?Z?", text := line.value.upper()):
        raise CalendarError("a time in it is not written like 20270314T093000")
    if "T" not in text:
        return date.fromisoformat(text[:8])
    moment = datetime.fromisoformat(text)
    if moment.tzinfo:
        return moment
    return moment.replace(tzinfo=zones.named(line.parameters["TZID"]) if "TZID" in line.parameters else floating)


def _instant(moment: date, zone: tzinfo) -> datetime:
    """A date begins at midnight in `zone`. A far end is drawn in, since "for ever" is written as the year 9999."""
    instant = moment if isinstance(moment, datetime) else datetime.combine(moment, time(), zone)
    return (instant.replace(year=9000, day=1) if instant.year > 9000 else instant).astimezone(UTC)


def _within(
    period: Period, occurrences: Iterator[Occurrence], zone: tzinfo, owners: set[str]
) -> Iterator[OutsideEvent]:
    for event, first, last in occurrences:
        start, end = _instant(first, zone), _instant(last, zone)
        if start < end and start < period.end and end > period.start:
            yield OutsideEvent(start, end, event.mirror_id, _is_busy(event, owners))


def _is_cancelled(event: Component) -> bool:
    return event.text("STATUS").upper() == "CANCELLED"


def _is_busy(event: Component, owners: set[str]) -> bool:
    shown_as = (event.text("TRANSP") or event.text("X-MICROSOFT-CDO-BUSYSTATUS")).upper()
    return shown_as not in ("TRANSPARENT", "FREE") and owners.isdisjoint(event.declined_by)


def _why(error: Exception) -> str:
    if isinstance(error, UnknownZoneError):
        return f"its time zone {str(error)[:60]!r} is unknown"
    return str(error) if isinstance(error, CalendarError) else "its dates or its rule for repeats make no sense"
