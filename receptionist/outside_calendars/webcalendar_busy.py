"""A WebCalendar user's busy times, from two views that each hide something.

The tools give every event's first date exactly, and nothing of its repeats. The feed gives the rules, but by default
only for public events, and it garbles some times. So times come from the tools, and rules from the feed.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from calendar_core.rules import Period
from receptionist.outside_calendars.ics_outline import Component, calendars_in
from receptionist.outside_calendars.interface import CalendarError, Doubt, OutsideEvent, only_a_doubt
from receptionist.outside_calendars.webcalendar_repeats import Rule, days_of

_DAY = timedelta(days=1)
_MOST_GUESSES = 200
_ID_IN_UID = re.compile(r"-(\d{10})$")
# Years of mirrors would make the feed slow to read, and the tools say all there is to know of them.
_A_MIRROR = re.compile(rb"BEGIN:VEVENT\r\n(?:(?!END:VEVENT).*\n)*?DESCRIPTION:receptionist-(?:.*\n)*?END:VEVENT\r\n")
_CLOSED = (
    "WebCalendar's feed is closed to this server, so no event's repeats can be seen. Turn on “Allow remote "
    "subscriptions” in this user's preferences there, and let this server reach publish.php."
)
_HIDDEN = (
    "WebCalendar does not tell whether a private event repeats, or how. To have it tell, set “Allow remote viewing "
    "of” to “All entries” in this user's preferences there, after restricting publish.php to this server."
)


@dataclass(frozen=True)
class Entry:
    """An event's first date. One that takes a whole day has no zone of its own, and is placed in the business's."""

    id: int
    span: Period
    whole_day: date | None = None
    mirror_id: str | None = None


@dataclass(frozen=True)
class BusyTimes:
    period: Period
    business_zone: ZoneInfo
    user_zone: ZoneInfo
    assume_repeats: bool

    def of(self, entries: list[Entry], feed: bytes | None) -> list[OutsideEvent]:
        """`feed` is None when it is closed, and empty when it has no event to show."""
        found = [OutsideEvent(*entry.span, entry.mirror_id) for entry in entries if entry.mirror_id]
        hidden = {entry.id: entry for entry in entries if not entry.mirror_id}
        if feed == b"" and found:
            raise CalendarError("WebCalendar's feed is empty, although our own copies there should be public.")
        for part in calendars_in(_A_MIRROR.sub(b"", feed))[0].parts if feed else ():
            if part.name in ("VEVENT", "VTODO", "VJOURNAL") and not part.mirror_id:
                found += self._published(part, hidden)
        found += self._hidden([entry for entry in hidden.values() if entry.span.start < entry.span.end], feed is None)
        first, last = self.period
        return [event for event in found if event.start < event.end and event.start < last and event.end > first]

    def _published(self, part: Component, unmatched: dict[int, Entry]) -> Iterator[OutsideEvent]:
        try:
            told = self._as_the_feed_has_it(part)
        except (ValueError, KeyError, OverflowError):
            return  # the tools have it too, so it counts as hidden
        entry = unmatched.pop(_match(part, told, unmatched), told)
        if part.name != "VEVENT":
            return  # tasks and journal entries take no time
        yield OutsideEvent(*entry.span)  # the first date shows even when it is excluded
        if entry.span.start == entry.span.end:
            return
        if self._shows_another_zone(part, told, entry):
            text = f"This user's time zone in WebCalendar is not {self.user_zone.key}, so repeats may be misplaced."
            yield only_a_doubt(self.period, f"{text} Connect the calendar again, and give that zone.")
        try:
            yield from [OutsideEvent(*span) for span in self._repeats(entry, self._days(part, entry))]
        except (ValueError, OverflowError):
            text = f"The repeats of the event of {self._when(entry)} cannot be read, so they block nothing."
            yield only_a_doubt(self.period, text)

    def _hidden(self, entries: list[Entry], is_closed: bool) -> Iterator[OutsideEvent]:
        yield from (OutsideEvent(*entry.span) for entry in entries)
        latest = sorted((each for each in entries if each.span.start < self.period.end), key=lambda each: each.span)
        if latest or is_closed:
            yield only_a_doubt(self.period, _CLOSED if is_closed else _HIDDEN)
        for entry in latest[-_MOST_GUESSES:] if self.assume_repeats else ():
            first = self._local(entry.span.start, entry).date()
            weeks = range(max(1, (self.period.start.date() - first).days // 7 - 1), self._weeks_ahead(first))
            guess = Doubt(f"The event of {self._when(entry)} may repeat, so it blocks that time every week.", True)
            if entry.whole_day or entry.span.end - entry.span.start <= _DAY:
                days = (first + timedelta(weeks=week) for week in weeks)
                yield from (OutsideEvent(*span, doubt=guess) for span in self._repeats(entry, days))

    def _weeks_ahead(self, first: date) -> int:
        return (self.period.end.date() - first).days // 7 + 2

    def _days(self, part: Component, entry: Entry) -> set[date]:
        start = self._local(entry.span.start, entry)
        days: set[date] = set()
        if parts := dict(each.split("=") for each in part.text("RRULE").split(";") if each):
            until = self._last_day(parts["UNTIL"], entry) if "UNTIL" in parts else None
            days.update(days_of(Rule.parse(parts), start.date(), until, self.period.end.date()))
        return ((days - _dates(part, "EXDATE")) | _dates(part, "RDATE")) - {start.date()}

    def _last_day(self, until: str, entry: Entry) -> date:
        if entry.whole_day:
            return date.fromisoformat(until[:8])
        last = datetime.fromisoformat(until).replace(tzinfo=UTC).astimezone(self.user_zone)
        return last.date() - _DAY * (last.time() < self._local(entry.span.start, entry).time())

    def _repeats(self, entry: Entry, days: Iterable[date]) -> Iterator[Period]:
        """At the same times on the wall as the first."""
        start, end = (self._local(instant, entry) for instant in entry.span)
        for day in days:
            if self.period.start.date() - (end - start) - 2 * _DAY <= day <= self.period.end.date() + _DAY:
                later = day - start.date()
                yield Period((start + later).astimezone(UTC), (end + later).astimezone(UTC))

    def _as_the_feed_has_it(self, part: Component) -> Entry:
        def moment(name: str) -> datetime:
            line = part.lines[name][0]
            found = datetime.fromisoformat(line.value)
            named = ZoneInfo(line.parameters["TZID"]) if "TZID" in line.parameters else self.user_zone
            return found.replace(tzinfo=found.tzinfo or named)

        start = moment("DTSTART")
        end = moment("DTEND") if "DTEND" in part.lines else start
        is_local_day = start.tzinfo is not UTC and start.time() == end.time() == time() and "DTEND" in part.lines
        if "T" not in part.text("DTSTART") or (is_local_day and end - start <= _DAY):
            return Entry(0, whole_day(start.date(), self.business_zone), start.date())
        return Entry(0, Period(start.astimezone(UTC), end.astimezone(UTC)))

    def _shows_another_zone(self, part: Component, told: Entry, entry: Entry) -> bool:
        """No interface names the user's zone. But the feed moves midnight in GMT to the user's own."""
        if named := part.all("DTSTART")[0].parameters.get("TZID"):
            return told.span.start.astimezone(ZoneInfo(named)).time() != self._local(told.span.start).time()
        return "DTEND" not in part.lines and not entry.whole_day and self._local(told.span.start).time() != time()

    def _local(self, instant: datetime, entry: Entry | None = None) -> datetime:
        return instant.astimezone(self.business_zone if entry and entry.whole_day else self.user_zone)

    def _when(self, entry: Entry) -> str:
        start = entry.span.start.astimezone(self.business_zone)
        return f"{start:%A} {start.day} {start:%B %Y}" + ("" if entry.whole_day else f" at {start:%H:%M}")


def whole_day(day: date, zone: ZoneInfo) -> Period:
    midnight = datetime.combine(day, time(), zone)
    return Period(midnight.astimezone(UTC), (midnight + _DAY).astimezone(UTC))


def _match(part: Component, told: Entry, entries: dict[int, Entry]) -> int:
    """The id that ends its UID or, since an imported event keeps a UID of its own, that of one at the same time."""
    named = _ID_IN_UID.search(part.text("UID"))
    if named and (entry := entries.get(int(named[1]))) and abs(entry.span.start - told.span.start) <= _DAY:
        return entry.id
    for entry in entries.values():
        is_garbled = "DTEND" not in part.lines and entry.span.start.time() == time()
        if entry.span == told.span or (is_garbled and abs(entry.span.start - told.span.start) <= timedelta(hours=14)):
            return entry.id
    return 0


def _dates(part: Component, name: str) -> set[date]:
    return {date.fromisoformat(each[:8]) for line in part.all(name) for each in line.value.split(",")}
