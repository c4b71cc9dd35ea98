"""A damaged file, rule or message gives a result or the reader's own error, never another exception."""

import asyncio
import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from importlib.resources import files
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from calendar_core.recurrence import RuleError, expand
from receptionist.business import BusinessError, parse_business, validate_business
from receptionist.call.transport import Audio, Closed, Key, Played
from receptionist.data_transfer.files import SheetError
from receptionist.data_transfer.importing import describe
from receptionist.data_transfer.planning import plan_import
from receptionist.outside_calendars import ics_events
from receptionist.outside_calendars.ics_outline import calendars_in
from receptionist.outside_calendars.interface import CalendarError, marker
from receptionist.outside_calendars.webcalendar import WebCalendar
from receptionist.telephony.twilio.media import StreamRefused, TwilioTransport
from receptionist.tools.series import CALLER_BOUNDS
from receptionist.web.browser_line import BrowserTransport
from tests.outside_calendars.test_ics import MARCH, OWN_ZONE, feed
from tests.support.desk import ZONE
from tests.support.fuzzing import EFFORT, NUMBERS, ODD_CHARACTERS

fuzzed = settings(max_examples=80 * EFFORT)
odd_text = st.sampled_from(["", "-1", "9" * 5000, *NUMBERS, *ODD_CHARACTERS])
odd_values = st.recursive(
    odd_text | st.sampled_from([None, True, -1, 0, 10**30, 1.5, 1e308, float("inf"), float("nan"), 99991231]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "from", ""]), inner, max_size=2),
    max_leaves=3,
)
TEMPLATES = [files("receptionist").joinpath(f"templates/{name}.toml").read_text() for name in ("clinic", "repair")]


@st.composite
def damaged_text(draw, *texts):
    """One of `texts` with a few of its words, numbers or marks replaced."""
    tokens = re.findall(r"[A-Za-z]+|[0-9]+|.|\n", draw(st.sampled_from(texts)))
    for _ in range(draw(st.integers(1, 3))):
        tokens[draw(st.sampled_from(range(len(tokens))))] = draw(odd_text | st.sampled_from(tokens))
    return "".join(tokens)


@st.composite
def damaged(draw, tree):
    """`tree` with one branch replaced."""
    if isinstance(tree, dict | list) and tree and draw(st.integers(0, 5)) < 5:
        copy, key = tree.copy(), draw(st.sampled_from(list(tree) if isinstance(tree, dict) else range(len(tree))))
        copy[key] = draw(damaged(tree[key]))
        return copy
    return draw(damaged_text(tree) | odd_values if isinstance(tree, str) and tree else odd_values)


def as_bytes(text):
    return text.encode(errors="surrogatepass")


@fuzzed
@given(
    damaged_text(
        "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,FR;WKST=SU;UNTIL=20270630T120000Z",
        "FREQ=MONTHLY;BYDAY=-1FR,2MO;BYSETPOS=1;COUNT=6",
        "FREQ=YEARLY;BYWEEKNO=1,53;BYYEARDAY=-1;BYMONTH=12;BYHOUR=9;BYMINUTE=30",
        "FREQ=DAILY;BYMONTHDAY=31;UNTIL=99991231",
    ),
    st.sampled_from([datetime(year, 12, 31, 14, tzinfo=UTC) for year in (1971, 2026, 2199)]),
)
def test_a_repeat_rule(rule, start):
    with suppress(RuleError):
        dates = expand(rule, start, ZONE, CALLER_BOUNDS)
        assert start <= dates[0] and len(dates) <= CALLER_BOUNDS.dates


@fuzzed
@given(damaged_text(*(re.sub(r"(?m)^#.*\n", "", text) for text in TEMPLATES)))
def test_the_business_files_text(text):
    with suppress(BusinessError):
        assert parse_business(text).rules


@fuzzed
@given(
    st.sampled_from(TEMPLATES).flatmap(
        lambda text: damaged(parse_business(text).model_dump(mode="json", by_alias=True))
    )
)
def test_the_business_files_values(document):
    with suppress(BusinessError):
        business = validate_business(document if isinstance(document, dict) else {})
        assert business.rules and business.version


@fuzzed
@given(
    damaged_text(
        "name,phone,service,staff,date,time,minutes\nJane Doe,202-555-0134,Haircut,Maria,2027-01-19,15:00,30\n",
        'Client;Email;Service;Start;End;Status\n"Doe, J";j@example.com;trim;1/19/27 3:00 PM;3:45 PM;no show\n',
        "name,service,start,duration\nAl,trim,2027-01-19T15:00:00-05:00,1h 30m\nBo,trim,19 Jan 2027 3pm,1:30\n",
        "name,service,date,time\nAl,trim,46406,0.625\nBo,trim,31.12.9999,23:59\nCy,trim,0001-01-01,9-10\n",
        "BEGIN:VCARD\nVERSION:3.0\nN:Doe;Jane;;;\nTEL;type=CELL:2025550134\nADR:;;1 Elm St;Fairview;;;\nEND:VCARD\n",
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Al: trim (Maria)\nATTENDEE;CN=Al Bo:mailto:al@example.com\n"
        "DTSTART:20270119T190000Z\nDURATION:PT1H\nEND:VEVENT\nEND:VCALENDAR\n",
    )
)
def test_a_file_to_import(desk, text):
    business = desk.core.business()
    with suppress(SheetError):
        for line in plan_import(desk.database, business, as_bytes(text)).lines:
            assert line.remark if line.verdict == "refused" else describe(line, business)


@fuzzed
@given(
    damaged_text(
        *(
            feed(*events, head=head).decode()
            for head in ("X-WR-TIMEZONE:Europe/Paris", OWN_ZONE)
            for events in (
                ["DTSTART;TZID=Europe/London:20270308T090000|DURATION:PT1H|SEQUENCE:1"],
                [
                    "UID:w|DTSTART;VALUE=DATE:20270308|RRULE:FREQ=WEEKLY;UNTIL=20270330|EXDATE:20270315",
                    "UID:w|RECURRENCE-ID:20270322|DTSTART:20270323T090000Z|DTEND:20270323T100000Z",
                ],
            )
        )
    )
)
def test_a_calendar_feed(text):
    with suppress(CalendarError):
        calendars = calendars_in(as_bytes(text))
        assert {ics_events.has_rules(calendar) for calendar in calendars} <= {True, False}
        assert all(event.start < event.end for event in ics_events.expand(calendars, MARCH, ZONE))


ROW = {"id": 1, "name": "Dentist", "date": 20270308, "time": 90000, "duration": 30, "description": marker("a" * 32)}


SERIES = "UID:X-0000000002|DTSTART:20270308T090000Z|DTEND:20270308T093000Z|EXDATE;VALUE=DATE:20270310|RRULE:FREQ="
RULES = ("WEEKLY;INTERVAL=2;BYDAY=MO,WE;COUNT=9", "YEARLY;BYMONTH=3;BYDAY=-1FR;BYSETPOS=1;UNTIL=20280101T000000Z")


@fuzzed
@given(
    damaged({"result": {"events": [ROW], "busy": [ROW], "all_day": [ROW | {"id": 2}], "timezone": "GMT"}}),
    damaged_text(*(feed(SERIES + rule).decode() for rule in RULES)),
)
def test_webcalendars_replies(reply, published):
    def request(method, url, **sent):
        if method == "GET":
            body = published.encode(errors="replace")
            return SimpleNamespace(status=200, body=body, headers={"Content-Type": "text/calendar"})
        answer = {"id": sent["json"]["id"]} | reply if isinstance(reply, dict) else reply
        return SimpleNamespace(status=200, body=json.dumps(answer).encode())

    config = SimpleNamespace(url="mcp.php", feed_url="publish.php", timezone=None, assume_repeats=True)
    calendar = WebCalendar(SimpleNamespace(request=request), config, "token", ZONE)
    with suppress(CalendarError):
        assert all(event.start < event.end for event in calendar.events(MARCH))
    with suppress(CalendarError):
        calendar.find("a" * 32)


class Socket:
    """Gives one message, and hangs up."""

    def __init__(self, text):
        self.frames = [{"type": "websocket.disconnect"}, {"type": "websocket.receive", "text": text}]

    async def receive(self):
        return self.frames.pop()

    async def close(self, code, reason):
        assert len(reason.encode()) <= 123  # all that a close frame holds


MESSAGES = [
    {"event": "start", "start": {"streamSid": "MZ1", "callSid": "CA1", "customParameters": {"token": "t"}}},
    {"event": "media", "media": {"payload": "////"}},
    {"event": "dtmf", "dtmf": {"digit": "1"}},
    {"event": "mark", "mark": {"name": "1"}},
    {"key": "1"},
    {"mark": "1"},
]


@fuzzed
@given(st.sampled_from(MESSAGES).flatmap(damaged).map(json.dumps) | damaged_text(*map(json.dumps, MESSAGES)))
def test_a_streams_messages(text):
    for transport in (TwilioTransport, BrowserTransport):
        assert isinstance(asyncio.run(transport(Socket(text)).receive()), Audio | Closed | Key | Played)
    with suppress(StreamRefused):
        assert asyncio.run(TwilioTransport(Socket(text)).wait_for_start()).token.isascii()
