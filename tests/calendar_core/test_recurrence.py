from datetime import datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given, settings
from hypothesis import strategies as st

from calendar_core.recurrence import Bounds, RuleError, expand

ZONE = ZoneInfo("America/New_York")
BOUNDS = Bounds(dates=30, days=800, endless_days=60)


def times(rule, start="2027-01-19 09:00"):
    found = expand(rule, datetime.fromisoformat(start).replace(tzinfo=ZONE), ZONE, BOUNDS)
    return [f"{instant.astimezone(ZONE):%m-%d %H:%M%z}" for instant in found]


def test_nine_stays_nine_over_a_clock_change():
    assert times("FREQ=WEEKLY;COUNT=2", "2027-03-09 09:00") == ["03-09 09:00-0500", "03-16 09:00-0400"]


def test_a_skipped_time_moves_on_for_that_day_only():
    assert times("FREQ=DAILY;COUNT=3", "2027-03-13 02:30")[1:] == ["03-14 03:30-0400", "03-15 02:30-0400"]


def test_a_doubled_time_is_the_first():
    assert times("FREQ=DAILY;COUNT=3", "2027-11-06 01:30")[1:] == ["11-07 01:30-0400", "11-08 01:30-0500"]


@pytest.mark.parametrize(("until", "count"), [("20270121", 3), ("20270121T135959Z", 2), ("20270121T090000", 3)])
def test_until_is_included(until, count):
    assert len(times(f" rrule:freq=daily; until={until};\n")) == count


def test_an_endless_rule_stops_at_the_nearer_bound():
    assert (len(times("FREQ=DAILY")), len(times("FREQ=WEEKLY"))) == (30, 9)


@pytest.mark.parametrize(
    ("rule", "named"),
    [
        ("FREQ=HOURLY", "HOURLY"),
        ("FREQ=DAILY;BYSECOND=1", "BYSECOND"),
        ("COUNT=3", "FREQ"),
        ("FREQ=DAILY;INTERVAL=0", "INTERVAL"),
        ("FREQ=DAILY;COUNT=2;COUNT=3", "twice"),
        ("FREQ=DAILY;COUNT=2;UNTIL=20270301", "not both"),
        ("FREQ=DAILY;UNTIL=20270230", "UNTIL"),
        ("FREQ=WEEKLY;BYDAY=1MO", "BYDAY"),
        ("FREQ=MONTHLY;BYDAY=1MO,TU", "BYDAY"),
        ("FREQ=MONTHLY;BYWEEKNO=2", "BYWEEKNO"),
        ("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", "no date"),
        ("FREQ=DAILY;UNTIL=20260101", "no date"),
        ("FREQ=DAILY;COUNT=31", "at most 30"),
        ("FREQ=YEARLY;UNTIL=99991231", "800 days"),
    ],
)
def test_a_refusal_names_its_cause(rule, named):
    with pytest.raises(RuleError, match=named):
        times(rule)


@settings(max_examples=60)
@given(
    st.dates(datetime.fromisoformat("1971-01-01").date(), datetime.fromisoformat("2199-01-01").date()),
    st.sampled_from(["WEEKLY;INTERVAL=3;BYDAY=MO,SU", "MONTHLY;BYDAY=-1FR", "YEARLY;BYWEEKNO=1,53", "MONTHLY"]),
)
def test_running_in_twin_years_changes_no_date(day, rule):
    start = datetime.fromisoformat(f"{day} 09:00").replace(tzinfo=ZONE)
    plain = takewhile(lambda each: each <= start + timedelta(days=800), rrulestr(f"FREQ={rule}", dtstart=start))
    assert expand(f"FREQ={rule}", start, ZONE, Bounds(500, 800, 800)) == list(plain)
