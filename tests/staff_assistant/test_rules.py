import random
from datetime import datetime, time

import pytest

from receptionist.evals.staff.cases import load_cases
from receptionist.language.en.staff import read_request
from receptionist.language.meaning import Context, Term
from receptionist.language.staff_request import Draft, StaffRequest

SALON = Context(
    now=datetime.fromisoformat("2027-01-13T10:00"),  # a Wednesday
    hours=dict.fromkeys(range(6), ((time(9), time(18)),)),
    services=(Term("haircut", ("Haircut", "trim")), Term("color", ("Hair color",))),
    staff=(Term("maria", ("Maria",)), Term("james", ("James",))),
)
STANDUP = "daily standup at 9"
HAIRCUT = "book Jane a haircut Friday at 2"


def read(text, context=SALON, draft=None):
    return read_request(text, context, draft).model_dump(mode="json", exclude_defaults=True)


def draft_of(text, asked=None):
    return Draft(request=read_request(text, SALON, None), asked=asked)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (STANDUP, "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR,SA"),
        (f"{STANDUP} for 5 days", "FREQ=DAILY;COUNT=5"),
        (f"{STANDUP}, Fridays off", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,SA"),
        ("payroll at 4 on the last business day of each month", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1"),
        ("review at 9 on the first Monday of every quarter", "FREQ=MONTHLY;BYMONTH=1,4,7,10;BYDAY=1MO"),
        ("sync from 9 to 10 on Mondays in March", "FREQ=WEEKLY;BYDAY=MO;UNTIL=20270331"),
        ("huddle at 9 every day of the week except Friday", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,SA"),
        ("a 9am Friday check-in for four weeks, first one on October 29", "FREQ=WEEKLY;BYDAY=FR;COUNT=4"),
        ("Maria is off Monday, Tuesday and Wednesday", None),
    ],
)
def test_a_repeat_becomes_its_rule(text, rule):
    request = read(text)
    assert (request.get("rule"), request.get("unclear")) == (rule, None)


@pytest.mark.parametrize(
    ("text", "unclear"),
    [
        ("meeting Monday Jan 19 at 2", "day"),
        ("weekly meeting at 9", "day"),
        ("Maria is off Friday, back on Tuesday", "day"),
        ("meeting at 9 for three weeks from Monday", "rule"),
        ("meeting Friday at 2 or 3", "time"),
        ("meeting tomorrow at 25:00", "time"),
        ("meeting Friday at 3 PST", "time"),
        ("bimonthly meeting on the 3rd at 9", "rule"),
        ("meeting every Monday at 9 and Friday at 3", "rule"),
        ("I'm off on Friday", "staff"),
        ("book Jane a haircut with Roberto Friday at 2", "staff"),
        ("book Jane a perm Friday at 2", "service"),
        ("book Jane and Tom haircuts Friday at 2", "customer"),
        ("don't book Jane tomorrow at 3", "action"),
        ("cancel Jane and book Tom at 3", "action"),
    ],
)
def test_what_cannot_be_read_safely_is_unclear(text, unclear):
    assert read(text)["unclear"] == unclear


def test_an_hour_is_read_as_the_opening_hours_suggest():
    bakery = Context(now=SALON.now, hours=dict.fromkeys(range(7), ((time(5), time(13)),)))
    assert read("meeting tomorrow at 5:30")["time"] == "17:30:00"
    assert read("meeting tomorrow at 5:30", bakery)["time"] == "05:30:00"


@pytest.mark.parametrize("name", ["Jan Smith", "August Wilson", "Sun Li", "Ty Long", "Mary-Jane O'Brien", "राम शर्मा"])
def test_a_name_stays_as_it_was_typed(name):
    assert read(f"book {name} a haircut Friday at 2") == read(HAIRCUT) | {"customer": name}


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("Maria is off Feb 10-15", "2027-02-10", "2027-02-15"),
        ("Maria is off between Monday and Wednesday", "2027-01-18", "2027-01-20"),
        ("James is not in until Friday", "2027-01-13", "2027-01-14"),
        ("Christmas party Dec 18 at 7", "2027-12-18", None),
    ],
)
def test_days_become_a_first_and_a_last(text, first, last):
    request = read(text)
    assert (request["day"], request.get("last_day"), request.get("rule")) == (first, last, None)


def test_a_customer_may_share_a_first_name_with_staff():
    request = read("book James Wilson a haircut with Maria tomorrow at 3")
    assert (request["customer"], request["staff"]) == ("James Wilson", ["maria"])


@pytest.mark.parametrize(
    ("first", "asked", "text", "changes"),
    [
        (STANDUP, None, "no, 10am, not 9", {"time": "10:00:00"}),
        (STANDUP, None, "Fridays don't work", {"rule": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,SA"}),
        (STANDUP, None, "move the standup to 10", {"time": "10:00:00"}),
        (STANDUP, None, "make it an hour-long one", {"minutes": 60}),
        (f"{STANDUP}, not Fridays", None, "weekdays only", {"rule": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH"}),
        ("Maria is off every last Friday", None, "make it the first Friday", {"rule": "FREQ=MONTHLY;BYDAY=1FR"}),
        (STANDUP, None, "skip Jan 18", {"skip_days": ["2027-01-18"]}),
        (STANDUP, None, "start next week", {"day": "2027-01-18"}),
        (STANDUP, None, "drop James", {"staff": ["maria"]}),
        (STANDUP, None, "lovely weather", {}),
        (HAIRCUT, None, "book it anyway", {"override": True}),
        (HAIRCUT, None, "don't text her", {"notify": False}),
        (HAIRCUT, None, "push it back an hour", {"time": "15:00:00"}),
        ("book a haircut Friday at 2", "customer", "Mark Weeks", {"customer": "Mark Weeks"}),
        ("cancel Ann", "which", "2", {"choice": 2}),
        ("cancel Ann", "which", "all of them", {"scope": "all"}),
    ],
)
def test_feedback_changes_only_what_it_names(first, asked, text, changes):
    assert read(text, draft=draft_of(first, asked)) == read(first) | changes


@pytest.mark.parametrize("text", ["what's on Friday?", "cancel Tom Baker", "Maria is off tomorrow", STANDUP])
def test_a_new_request_keeps_nothing_of_the_draft(text):
    assert read(text, draft=draft_of(HAIRCUT)) == read(text)


def test_any_jumble_of_words_gives_a_request():
    chance = random.Random(8)
    sentences = [case.say for case in load_cases("everyday")]
    words = [
        *" ".join(sentences).split(),
        "0",
        "999",
        "0th",
        "99:99",
        "9999-12-31",
        "\0",
        '"',
        "@1",
        "$0",
        "|",
        "\u0130",
    ]
    for _ in range(150):
        text = " ".join(chance.choices(words, k=chance.randint(0, 14)))
        draft = chance.choice([None, draft_of(chance.choice(sentences), chance.choice([None, "which", "day", "rule"]))])
        assert isinstance(read_request(text, SALON, draft), StaffRequest)
