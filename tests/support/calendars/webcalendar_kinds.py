"""Kinds of event, as WebCalendar's form sends them, and how our busy times compare with its day page."""

from datetime import UTC, date, datetime, time, timedelta

from calendar_core.rules import Period
from tests.support.calendars.connected import connected

ZONES = ("America/New_York", "Europe/London", "Australia/Sydney")
_DAY = timedelta(days=1)
_MIDNIGHT_IN_GMT = "whatever hour that is in the user's zone"


def _at(day, hour, minutes=60, minute=0, **more):
    return {"_YMD": day, "entry_hour": hour, "entry_minute": minute, "duration_m": minutes, **more}


def _ticked(*days):
    return {"rpt_type": "weekly", "bydayAll[]": list(days)}


def _until(day):
    return {"rpt_end_use": "u", "rpt__YMD": day}


def _times(count):
    return {"rpt_end_use": "c", "rpt_count": count}


TUESDAY = "2027-03-02"
KINDS = {
    "single": _at(TUESDAY, 9),
    "single, late": _at(TUESDAY, 23, 30),
    "single, just after midnight": _at(TUESDAY, 0, 45, 15),
    "single, at midnight in GMT": _at(TUESDAY, _MIDNIGHT_IN_GMT),
    "single, overnight": _at(TUESDAY, 22, 240),
    "single, three days": _at(TUESDAY, 15, 3000),
    "single, private": _at(TUESDAY, 9, access="R"),
    "no length": _at(TUESDAY, 9, 0),
    "all day": {"_YMD": TUESDAY, "timetype": "A"},
    "all day, as the clocks change": {"_YMD": "2027-03-14", "timetype": "A"},
    "untimed": {"_YMD": TUESDAY, "timetype": "U"},
    "a journal entry": {"_YMD": TUESDAY, "timetype": "U", "eType": "journal"},
    "daily": _at(TUESDAY, 12, rpt_type="daily"),
    "every third day, five times": _at("2027-03-08", 8, rpt_type="daily", rpt_freq=3, **_times(5)),
    "daily until a date": _at("2027-03-10", 21, rpt_type="daily", **_until("2027-03-17")),
    "weekdays": _at(TUESDAY, 7, rpt_type="daily", weekdays_only="y"),
    "weekdays, six times": _at(TUESDAY, 21, rpt_type="daily", weekdays_only="y", **_times(6)),
    "weekly": _at(TUESDAY, 9, rpt_type="weekly"),
    "weekly, at midnight in GMT": _at(TUESDAY, _MIDNIGHT_IN_GMT, rpt_type="weekly"),
    "weekly, since two years ago": _at("2025-07-01", 9, rpt_type="weekly"),
    "weekly, four times": _at(TUESDAY, 16, 90, 30, rpt_type="weekly", **_times(4)),
    "weekly until the day before": _at("2027-03-04", 10, rpt_type="weekly", **_until("2027-03-17")),
    "weekly, overnight": _at("2027-03-05", 22, 240, rpt_type="weekly"),
    "weekly, all day": {"_YMD": TUESDAY, "timetype": "A", "rpt_type": "weekly"},
    "weekly, untimed, until a date": {"_YMD": TUESDAY, "timetype": "U", **_ticked("TU"), **_until("2027-03-23")},
    "weekly, private": _at(TUESDAY, 9, rpt_type="weekly", access="R"),
    "weekly, confidential": _at(TUESDAY, 21, rpt_type="weekly", access="C"),
    "weekly, one left out, one added": _at(
        TUESDAY, 21, rpt_type="weekly", **{"exceptions[]": ["-20270316", "+20270318"]}
    ),
    "Tuesday ticked, in the evening": _at(TUESDAY, 21, **_ticked("TU")),
    "Tuesday ticked, in the morning": _at(TUESDAY, 6, **_ticked("TU")),
    "three days ticked, seven times": _at("2027-03-03", 20, **_ticked("MO", "WE", "FR"), **_times(7)),
    "another day ticked": _at(TUESDAY, 9, **_ticked("TH"), **_until("2027-04-02")),
    "fortnightly": _at(TUESDAY, 9, rpt_type="weekly", rpt_freq=2),
    "fortnightly, from a Sunday": _at("2027-03-07", 11, rpt_freq=2, **_ticked("SU", "WE")),
    "monthly by date": _at("2027-01-15", 21, rpt_type="monthlyByDate"),
    "monthly on the 31st": _at("2027-01-31", 9, rpt_type="monthlyByDate"),
    "monthly on two dates": _at("2027-02-01", 8, rpt_type="monthlyByDate", rptmode="y", bymonthdayList="1,15"),
    "first Tuesday": _at("2027-02-02", 21, rpt_type="monthlyByDay"),
    "first Tuesday, twice": _at("2027-02-02", 9, rpt_type="monthlyByDay", **_times(2)),
    "last Friday": _at("2027-01-29", 17, rpt_type="monthlyByDay", rptmode="y", bydayList="-1FR"),
    "last weekday": _at(
        "2027-01-29",
        17,
        rpt_type="monthlyBySetPos",
        rptmode="y",
        bysetposList="-1",
        **{"bydayAll[]": ["MO", "TU", "WE", "TH", "FR"]},
    ),
    "yearly": _at("2025-03-20", 21, rpt_type="yearly"),
    "yearly, all day": {"_YMD": "2020-04-01", "timetype": "A", "rpt_type": "yearly"},
    "chosen dates": _at(TUESDAY, 9, rpt_type="manual", **{"exceptions[]": ["+20270311", "+20270406"]}),
}
# WebCalendar does not tell whether a private event repeats, so its time is blocked every week until staff say.
BLOCKS_MORE = {"single, private"}


def compare(server, first, last):
    """By kind: the minutes that only the day page has as busy, and those that only we have."""
    ids = {kind: server.fill_in(name=kind, **_in_zone(fields, server.zone)) for kind, fields in KINDS.items()}
    shown = {event_id: set() for event_id in ids.values()}
    for day in (first + _DAY * number for number in range((last - first).days)):
        for event_id, label in server.day_page(day):
            shown[event_id] |= {(day, minute) for minute in _minutes_in(label)}
    period = Period(*(datetime.combine(day, time(), server.zone).astimezone(UTC) for day in (first, last)))
    differences = {}
    with connected(server, zone=server.zone) as calendar:
        for kind, event_id in ids.items():
            server.show_only(event_id)
            spans = [(event.start, event.end) for event in calendar.events(period) if event.is_busy]
            ours = {(day, minute) for day, minute in _minutes_of(spans, server.zone) if first <= day < last}
            differences[kind] = (shown[event_id] - ours, ours - shown[event_id])
    return differences


def _in_zone(fields, zone):
    if fields.get("entry_hour") != _MIDNIGHT_IN_GMT:
        return fields
    return fields | {"entry_hour": datetime.combine(date.fromisoformat(TUESDAY), time(), UTC).astimezone(zone).hour}


def _minutes_in(label):
    if label in ("", "All day event"):
        return range(1440)
    start, *end = (int(clock[:2]) * 60 + int(clock[3:]) for clock in label.split("-"))
    return range(start, 1440 if end[0] in (0, 1439) else end[0]) if end else ()


def _minutes_of(spans, zone):
    for span in spans:
        moment, end = (instant.astimezone(zone).replace(tzinfo=None) for instant in span)
        while moment < end:
            yield moment.date(), moment.hour * 60 + moment.minute
            moment += timedelta(minutes=1)
