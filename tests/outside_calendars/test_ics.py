import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from calendar_core.rules import Period
from receptionist.outside_calendars import ics, ics_events
from receptionist.outside_calendars.ics_outline import calendars_in
from receptionist.outside_calendars.interface import CalendarError, marker

ZONE = ZoneInfo("America/New_York")
MARCH = Period(datetime(2027, 3, 1, tzinfo=ZONE), datetime(2027, 4, 1, tzinfo=ZONE))  # clocks change on the 14th
NINE = "DTSTART:20270308T090000|DTEND:20270308T100000"
WEEKLY = f"UID:w|{NINE}|RRULE:FREQ=WEEKLY;COUNT=3"
DAYS = "UID:d|DTSTART;VALUE=DATE:20270308|RRULE:FREQ=DAILY;COUNT=2"
OWN_ZONE = (
    "BEGIN:VTIMEZONE|TZID:{}|BEGIN:STANDARD|DTSTART:16010101T020000|TZOFFSETFROM:-0500|TZOFFSETTO:-0600|"
    "RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11|END:STANDARD|BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETFROM:-0600|"
    "TZOFFSETTO:-0500|RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3;UNTIL=20400101T000000Z|END:DAYLIGHT|END:VTIMEZONE"
)


def feed(*events, head="VERSION:2.0"):
    parts = ["BEGIN:VCALENDAR", head, *(f"BEGIN:VEVENT|{event}|END:VEVENT" for event in events), "END:VCALENDAR|"]
    return "|".join(parts).replace("|", "\r\n").encode()


def shown(events):
    return [
        f"{each.start.astimezone(ZONE):%d %H:%M} {(each.end - each.start) / timedelta(hours=1):g}h"
        + ("" if each.is_busy else " free")
        for each in events
    ]


def read(data):
    """Without the child process, which is slow to start."""
    return shown(ics_events.expand(calendars_in(data), MARCH, ZONE))


CASES = {
    "floating": ([NINE], ["08 09:00 1h"]),
    "duration": (["DTSTART:20270308T140000Z|DURATION:PT90M"], ["08 09:00 1.5h"]),
    "duration over the change": (["DTSTART:20270314T000000|DURATION:PT5H"], ["14 00:00 5h"]),
    "a short day": (["DTSTART;VALUE=DATE:20270314"], ["14 00:00 23h"]),
    "a day that ends as it starts": (["DTSTART:20270308|DTEND:20270308"], ["08 00:00 24h"]),
    "no length": (["DTSTART:20270308T090000", "DTSTART:20270308T090000|DTEND:20270308T090000"], []),
    "backwards": (["DTSTART:20270308T100000|DTEND:20270308T090000"], ["08 09:00 1h"]),
    "begun long before": (["DTSTART:20270101T000000|DURATION:P60D"], ["01 00:00 1440h"]),
    "touching the period": (["DTSTART:20270228|DTEND:20270301", "DTSTART:20270401"], []),
    "cancelled": ([f"{NINE}|STATUS:CANCELLED"], []),
    "tentative": ([f"{NINE}|STATUS:TENTATIVE"], ["08 09:00 1h"]),
    "transparent": ([f"{NINE}|TRANSP:TRANSPARENT"], ["08 09:00 1h free"]),
    "free in Outlook": ([f"{NINE}|X-MICROSOFT-CDO-BUSYSTATUS:FREE"], ["08 09:00 1h free"]),
    "away in Outlook": ([f"{NINE}|X-MICROSOFT-CDO-BUSYSTATUS:OOF"], ["08 09:00 1h"]),
    "an alarm's length": (["DTSTART:20270308|BEGIN:VALARM|DURATION:PT5M|END:VALARM"], ["08 00:00 24h"]),
    "one UID twice": ([f"UID:a|{NINE}", "UID:a|DTSTART:20270309"], ["08 09:00 1h", "09 00:00 24h"]),
    "a later version": ([f"UID:a|{NINE}", "UID:a|SEQUENCE:1|DTSTART:20280309"], []),
    "weekly": ([WEEKLY], ["08 09:00 1h", "15 09:00 1h", "22 09:00 1h"]),
    "weekly in UTC": (
        ["DTSTART:20270308T140000Z|DURATION:PT1H|RRULE:FREQ=WEEKLY;UNTIL=20270315T140000Z"],
        ["08 09:00 1h", "15 10:00 1h"],
    ),
    "until a date": ([f"{NINE}|RRULE:FREQ=DAILY;UNTIL=20270309"], ["08 09:00 1h", "09 09:00 1h"]),
    "until a local time": ([f"{NINE}|RRULE:FREQ=DAILY;UNTIL=20270309T090000;"], ["08 09:00 1h", "09 09:00 1h"]),
    "days until a local evening": (["DTSTART:20270308|RRULE:FREQ=DAILY;UNTIL=20270309T045959Z"], ["08 00:00 24h"]),
    "until for ever": ([f"{NINE}|RRULE:FREQ=MONTHLY;UNTIL=99991231"], ["08 09:00 1h"]),
    "yearly from long ago": (["DTSTART;VALUE=DATE:19700320|RRULE:FREQ=YEARLY"], ["20 00:00 24h"]),
    "exceptions": ([f"{WEEKLY}|EXDATE:20270315T130000Z|EXDATE;VALUE=DATE:20270322"], ["08 09:00 1h"]),
    "added dates": (
        [f"{NINE}|RDATE:20270309T110000|RDATE;VALUE=PERIOD:20270310T140000Z/PT2H"],
        ["08 09:00 1h", "09 11:00 1h", "10 09:00 2h"],
    ),
    "moved and cancelled": (
        [
            "UID:w|RECURRENCE-ID:20270315T090000|DTSTART:20270316T110000|DURATION:PT2H",
            WEEKLY,
            "UID:w|RECURRENCE-ID:20270322T130000Z|STATUS:CANCELLED",
        ],
        ["08 09:00 1h", "16 11:00 2h"],
    ),
    "moved under an older version": (
        [f"{WEEKLY}|SEQUENCE:3", "UID:w|RECURRENCE-ID:20270315T090000|DTSTART:20270316T110000|DURATION:PT2H"],
        ["08 09:00 1h", "16 11:00 2h", "22 09:00 1h"],
    ),
    "moved from here on": (
        [WEEKLY, "UID:w|RECURRENCE-ID;RANGE=THISANDFUTURE:20270315T090000|DTSTART:20270315T110000|DURATION:PT1H"],
        ["08 09:00 1h", "15 11:00 1h", "22 11:00 1h"],
    ),
    "invited to one occurrence": ([f"UID:x|RECURRENCE-ID:20270301T090000|{NINE}"], ["08 09:00 1h"]),
    "a moved day": (
        [DAYS, "UID:d|RECURRENCE-ID;TZID=Tokyo Standard Time:20270309T000000|DTSTART:20270311"],
        ["08 00:00 24h", "11 00:00 24h"],
    ),
    "a fault in the past": (["DTSTART;TZID=Nowhere:20200101T990000", NINE], ["08 09:00 1h"]),
}


@pytest.mark.parametrize(("events", "expected"), CASES.values(), ids=CASES)
def test_events_give_their_times(events, expected):
    assert read(feed(*events)) == expected


@pytest.mark.parametrize(
    ("name", "head", "hour"),
    [
        ("America/Chicago", "", 10),
        ("america/chicago", "", 10),
        ('"Central Standard Time"', "", 10),
        ("/mozilla.org/20070129_1/America/Chicago", "", 10),
        ("Customized Time Zone", "", 9),
        ("(UTC-05:00) Eastern Time (US & Canada)", "", 9),
        ("Customized Time Zone", OWN_ZONE.format("Customized Time Zone"), 10),
        ('"Ours, central"', OWN_ZONE.format("Ours\\, central"), 10),
        ("EST", OWN_ZONE.format("EST"), 10),
    ],
)
def test_a_series_keeps_the_local_hour_of_its_zone(name, head, hour):
    event = f"DTSTART;TZID={name}:20270308T090000|DURATION:PT1H|RRULE:FREQ=WEEKLY;COUNT=3"
    event += f"|EXDATE;TZID={name}:20270315T090000"
    assert read(feed(event, head=head)) == [f"08 {hour:02}:00 1h", f"22 {hour:02}:00 1h"]


def test_a_feed_may_declare_its_zone():
    events = (NINE, "DTSTART:20270309T140000Z|DURATION:PT1H|RRULE:FREQ=WEEKLY;COUNT=2", "DTSTART:20270320")
    expected = ["08 10:00 1h", "09 09:00 1h", "16 09:00 1h", "20 00:00 24h"]
    assert read(feed(*events, head="X-WR-TIMEZONE:America/Chicago")) == expected
    assert read(feed(NINE, head="X-WR-TIMEZONE:Nowhere")) == ["08 09:00 1h"]


def test_free_busy_lists_and_further_calendars_count():
    listed = "BEGIN:VFREEBUSY|FREEBUSY:20270309T140000Z/PT2H|FREEBUSY;FBTYPE=FREE:20270310T140000Z/PT1H|END:VFREEBUSY"
    assert read(feed(NINE) + feed(head=listed)) == ["08 09:00 1h", "09 09:00 2h"]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\r\n", b"\n").rstrip(),
        lambda data: data.replace(b"\r\n", b"\r"),
        lambda data: data.replace(b"\r\n", b" \r\r\n"),
        lambda data: data.replace(b"Lunch", b"Caf\xe9\r\nspilt line\r\nATTENDEE;;="),
        lambda data: data.replace(b"T09", b"T \r\n\t09"),
        bytes.lower,
    ],
)
def test_the_way_that_a_feed_was_saved_makes_no_difference(save):
    assert read(save(feed(f"SUMMARY:Lunch|{NINE}"))) == ["08 09:00 1h"]


def test_a_feed_that_is_cut_off_anywhere_is_refused():
    whole = feed(NINE, NINE).rstrip()
    for length in range(len(whole)):
        with pytest.raises(CalendarError):
            read(whole[:length])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<!DOCTYPE html><title>Sign in</title>", "web page"),
        (feed(NINE, NINE).replace(b"END:VEVENT\r\n", b"", 1), "damaged at line 6"),
    ],
)
def test_a_feed_that_cannot_be_read_is_never_free(data, cause):
    with pytest.raises(CalendarError, match=cause):
        read(data)


@pytest.mark.parametrize(
    ("event", "blocked", "cause"),
    [
        ("SUMMARY:Dentist", [], "line 7.*no start"),
        ("DTSTART:20270309T250000", ["09 00:00 24h"], "2027-03-09"),
        ("DTSTART:20270309T090000|DTEND:tomorrow", ["09 00:00 24h"], "not written like"),
        ("DTSTART:20270309T090000|DURATION:an hour", ["09 00:00 24h"], "make no sense"),
        ("DTSTART;TZID=Atlantis:20270309T090000|DTEND:20270310T090000Z", ["09 00:00 48h"], "Atlantis"),
        ("DTSTART;TZID=(UTC+01:00) Rome:20270309T090000", ["09 00:00 24h"], "Rome"),
        ("DTSTART;TZID=Atlantis:20270223T090000|RRULE:FREQ=WEEKLY;COUNT=3", ["02 00:00 24h", "09 00:00 24h"], "Atl"),
        ("DTSTART:20270309T090000|RRULE:FREQ=OFTEN", ["09 00:00 24h"], "repeats are not known"),
        ("DTSTART:20270109T090000|RRULE:weekly", [], "repeats are not known"),
        ("DTSTART:20270309T090000|RRULE:FREQ=SECONDLY", ["09 00:00 24h"], "more often"),
    ],
)
def test_an_unreadable_event_blocks_its_day_is_reported_and_costs_no_other(event, blocked, cause):
    events = ics_events.expand(calendars_in(feed(NINE, event)), MARCH, ZONE)
    assert shown(each for each in events if each.is_busy) == sorted(["08 09:00 1h", *blocked])
    (doubt,) = {each.doubt for each in events if each.doubt}
    assert re.search(cause, doubt.text)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        *(("GMT-0400", "10:00"), ("GMT-0700", "13:00"), ('"GMT+05:30"', "00:30"), ("UTC-7", "13:00")),
        *(("Central Standard Time 1", "11:00"), ("US-Pacific", "13:00"), ("Etc/GMT+7", "13:00")),
    ],
)
def test_zones_that_a_feed_names_without_defining_them(name, start):
    event = f"DTSTART;TZID={name}:20270316T100000|DURATION:PT1H|RRULE:FREQ=DAILY;COUNT=2"
    assert read(feed(event)) == [f"16 {start} 1h", f"17 {start} 1h"]


@pytest.mark.parametrize(
    ("attendees", "head", "is_free"),
    [
        ("ATTENDEE;CN=M;PARTSTAT=DECLINED:mailto:Maria@example.com", "", True),
        ('ATTENDEE;EMAIL="maria@example.com";PARTSTAT=DECLINED:/aB1/principal/', "", True),
        ("ATTENDEE;PARTSTAT=DECLINED;CN=M:mailto:m@gmail.example", "X-WR-CALNAME:m@gmail.example", True),
        ("ATTENDEE;PARTSTAT=DECLINED:mailto:sam@example.com|ATTENDEE:mailto:maria@example.com", "", False),
        ("ATTENDEE;PARTSTAT=DECLINED:mailto:annamaria@example.com", "", False),
        ("ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:maria@example.com", "", False),
    ],
)
def test_an_invitation_is_free_only_when_the_calendars_owner_declined_it(attendees, head, is_free):
    (event,) = ics.events_in(feed(f"{NINE}|{attendees}", head=head), MARCH, ZONE, ("maria@example.com",))
    assert event.is_busy != is_free


def test_one_occurrence_can_be_declined(children):
    declined = "UID:w|RECURRENCE-ID:20270315T090000|DTSTART:20270315T090000|DURATION:PT1H"
    data = feed(WEEKLY, f"{declined}|ATTENDEE;PARTSTAT=DECLINED:mailto:maria@example.com")
    assert [event.is_busy for event in ics.events_in(data, MARCH, ZONE, ("maria@example.com",))] == [True, False, True]


def test_mirrors_are_known_by_their_uid_or_description():
    text = marker("a" * 32)
    data = feed(f"UID:{text}|{NINE}", f"DESCRIPTION:See\\n{text[:20]}| {text[20:]}|{NINE}", NINE)
    assert [event.mirror_id for event in ics.events_in(data, MARCH, ZONE)] == ["a" * 32, "a" * 32, None]


def test_occurrences_are_limited(monkeypatch):
    monkeypatch.setattr(ics_events, "MOST_OCCURRENCES", 2)
    with pytest.raises(CalendarError, match="more than 2"):
        read(feed(WEEKLY))


@pytest.fixture
def children(monkeypatch):
    started, run = [], ics.subprocess.run
    monkeypatch.setattr(ics, "_remembered", ics.OrderedDict())
    monkeypatch.setattr(ics.subprocess, "run", lambda *given, **named: started.append(named) or run(*given, **named))
    return started


def test_repeats_are_expanded_in_a_child_once_until_the_feed_changes(children, monkeypatch):
    monkeypatch.setenv("CALENDAR_MARIA", "secret")
    day = "DTSTART:20270310|TRANSP:TRANSPARENT|DTSTAMP:20270101T00000"
    first = ics.events_in(feed(WEEKLY, day + "1Z"), MARCH, ZONE)
    assert shown(first) == ["08 09:00 1h", "10 00:00 24h free", "15 09:00 1h", "22 09:00 1h"]
    a_little_later = Period(MARCH.start + timedelta(minutes=2), MARCH.end + timedelta(minutes=2))
    assert ics.events_in(feed(day + "2Z", WEEKLY), a_little_later, ZONE) == first
    assert len(children) == 1 and "CALENDAR_MARIA" not in children[0]["env"]
    assert len(ics.events_in(feed(WEEKLY.replace("=3", "=2"), day + "1Z"), MARCH, ZONE)) == 3


def test_the_childs_refusal_reaches_staff(children):
    with pytest.raises(CalendarError, match="cut off") as raised:
        ics.events_in(feed(*[NINE] * 1000)[:-20], MARCH, ZONE)
    assert children and not raised.value.lasting


def test_an_endless_rule_is_stopped_and_costs_no_other_event(children, monkeypatch):
    monkeypatch.setattr(ics, "MOST_CPU_SECONDS", 4)
    sixty = ",".join(map(str, range(60)))
    data = feed(f"DTSTART:19000101T090000|DURATION:PT1H|RRULE:FREQ=HOURLY;BYMINUTE={sixty};COUNT=999999999", NINE)
    for _ in range(2):
        events = ics.events_in(data, MARCH, ZONE)
        assert shown(event for event in events if event.is_busy) == ["08 09:00 1h"]
        assert ["takes too long" in event.doubt.text for event in events if event.doubt] == [True]
    assert len(children) == 1


def test_a_feed_of_many_slow_rules_is_stopped_and_not_tried_again(children, monkeypatch):
    monkeypatch.setattr(ics, "MOST_CPU_SECONDS", 1)
    data = feed(*["DTSTART:10000101T090000|DURATION:PT1H|RRULE:FREQ=HOURLY;COUNT=999999999"] * 50)
    for _ in range(2):
        with pytest.raises(CalendarError, match=r"too long .* seconds"):
            ics.events_in(data, MARCH, ZONE)
    assert len(children) == 1
