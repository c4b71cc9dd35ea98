from datetime import date, time

import pytest

from receptionist.language.en.repeats import describe_rule
from receptionist.language.meaning import Repeat, When
from tests.language.test_understand import hear, table

WEEKDAYS = "BYDAY=MO,TU,WE,TH,FR"


@pytest.mark.parametrize(
    ("text", "rule"),
    table({
        "FREQ=WEEKLY;INTERVAL=4": "A haircut every four weeks | Can I get a trim every 4 weeks? | every fourth week"
        "| I usually come on Fridays and I'd like a cut every four weeks | every three weeks, no, every four weeks",
        "FREQ=WEEKLY;INTERVAL=2": "fortnightly | every other week | every couple of weeks | a bi-weekly trim",
        "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU": "every other Tuesday | every second Tuesday | alternate Tuesdays"
        "| every two weeks on Tuesdays",
        "FREQ=WEEKLY": "weekly | once a week | I'd like to come every week",
        "FREQ=MONTHLY": "monthly | Can I have a color once a month? | every month starting on the 5th",
        "FREQ=MONTHLY;BYDAY=1MO": "the first Monday of each month | every first Monday",
        "FREQ=MONTHLY;BYDAY=-1FR": "last Friday of the month every month",
        "FREQ=MONTHLY;BYMONTHDAY=15": "on the 15th of every month",
        f"FREQ=WEEKLY;{WEEKDAYS}": "every weekday | every Monday to Friday",
        "FREQ=WEEKLY;BYDAY=MO,WE": "Mondays and Wednesdays each week | every Monday and Wednesday"
        "| twice a week, Monday and Wednesday",
        "FREQ=DAILY;BYDAY=MO,TU,WE,TH,SA,SU": "daily but not Fridays",
        "FREQ=YEARLY": "every year",
    }),
)  # fmt: skip
def test_a_frequency_becomes_a_rule_and_asks_for_a_booking(text, rule):
    heard = hear(text)
    assert (heard.repeat, heard.intent, heard.when.times) == (Repeat(rule), "book", None)


@pytest.mark.parametrize(
    "text",
    ["I'm free every Tuesday", "I come every month", "Are you open every Saturday?", "Cancel my weekly haircut",
     "I need a cut, I work every Monday", "Not every week", "How much is a weekly trim?", "The first Monday in April",
     "I get a color every six weeks and I'd like one on Friday"],
)  # fmt: skip
def test_a_habit_or_a_question_is_no_request(text):
    assert hear(text).repeat is None


@pytest.mark.parametrize(
    ("text", "asked", "count", "until"),
    [
        ("every other Tuesday until June", "open", None, date(2027, 6, 30)),
        ("weekly through May 15th at 3", "open", None, date(2027, 5, 15)),
        ("every week for six weeks", "open", 6, None),
        ("every four weeks, six times", "open", 6, None),
        ("weekly for two months starting April 6th", "open", None, date(2027, 6, 5)),
        ("for three months", "repeat_until", None, date(2027, 5, 31)),
        ("three months", "repeat_until", None, date(2027, 5, 31)),
        ("June", "repeat_until", None, date(2027, 6, 30)),
        ("until the end of May", "repeat_until", None, date(2027, 5, 31)),
        ("the rest of the year", "repeat_until", None, date(2027, 12, 31)),
        ("Let's do six.", "repeat_until", 6, None),
        ("just keep it going", "repeat_until", None, None),
        ("Yes, but only until June", "confirm", None, date(2027, 6, 30)),
    ],
)
def test_the_end_of_a_series_is_read(text, asked, count, until):
    heard = hear(text, asked)
    assert (heard.repeat.count, heard.repeat.until, heard.answer) == (count, until, None)
    assert heard.repeat.rule or heard.when == When()


@pytest.mark.parametrize("text", ["No, I'm away until June", "Not until April", "No, I work until five"])
def test_being_busy_ends_no_series(text):
    assert hear(text, "confirm").repeat is None


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("every other Tuesday at 3 pm until June", date(2027, 3, 2)),
        ("every four weeks starting Friday at 3 pm", date(2027, 3, 5)),
        ("every Tuesday at 3 pm starting next week", date(2027, 3, 9)),
        ("every Tuesday at 3 pm from March 10th", date(2027, 3, 16)),
        ("the last Friday of every month at 3 pm", date(2027, 3, 26)),
    ],
)
def test_the_first_visit_keeps_its_day_and_time(text, first):
    when = hear(text).when
    assert next(day for number in range(1, 32) if (day := date(2027, 3, number)) in when.days) == first
    assert when.times.single == time(15)


def test_a_repeat_beside_a_yes_is_a_correction():
    heard = hear("Yes, and make it every four weeks", "confirm")
    assert (heard.answer, heard.repeat) == (None, Repeat("FREQ=WEEKLY;INTERVAL=4"))


@pytest.mark.parametrize("text", ["just the one", "no repeat", "just once", "one"])
def test_a_series_can_be_turned_down(text):
    heard = hear(text, "repeat_until")
    assert ("just_once" in heard.cues, heard.repeat, heard.when) == (True, None, When())


@pytest.mark.parametrize(
    ("text", "scope"),
    table({
        "one": "just this one | only that one | Just this one, not all of them | this one, and keep the rest",
        "following": "this and the rest | from then on | this one and all the later ones | all future ones",
        "all": "the whole series | all of them | all | not just this one, all of them",
    }),
)  # fmt: skip
def test_the_scope_of_a_change_is_read(text, scope):
    heard = hear(text, "scope")
    assert (heard.scope, heard.when) == (scope, When())


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=TU", "every other Tuesday"),
        ("RRULE:FREQ=WEEKLY;INTERVAL=4;COUNT=3", "every four weeks"),
        ("FREQ=WEEKLY;INTERVAL=3;BYDAY=MO,WE", "every three weeks on Mondays and Wednesdays"),
        (f"FREQ=DAILY;{WEEKDAYS}", "every weekday"),
        ("FREQ=DAILY;BYDAY=MO,TU,WE,TH,SA,SU", "every day but Friday"),
        ("FREQ=MONTHLY;BYDAY=-1FR", "on the last Friday of every month"),
        (f"FREQ=MONTHLY;{WEEKDAYS};BYSETPOS=-2", "every month on the second to last weekday"),
        ("FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=15", "every year on the fifteenth in March"),
    ],
)
def test_a_rule_is_put_into_words(rule, words):
    assert describe_rule(rule) == words
