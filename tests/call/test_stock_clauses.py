import re

import pytest

from receptionist.agent.wording import fixed_spoken_phrases
from receptionist.speech.clauses import split_clauses
from tests.support.desk import salon

WARM = {clause for text in fixed_spoken_phrases(salon()) for clause in split_clauses(text)}


@pytest.mark.parametrize(
    "lines",
    [
        ["I'd like a haircut on Tuesday"],
        ["I'd like a haircut on Tuesday afternoon"],
        ["I'd like a hair color on Friday at two thirty", "Jane Doe"],
    ],
)
def test_only_dates_and_names_wait_for_synthesis_and_never_first(call, lines):
    clauses = split_clauses(call.say(*lines).turn.text)
    cold = [clause for clause in clauses if clause not in WARM]
    assert cold and clauses[0] in WARM
    assert all(re.search("January|Jane", clause) for clause in cold), cold


@pytest.mark.parametrize(
    "line",
    [
        "How much is a haircut?",
        "When are you open on Friday?",
        "Are you open on Sundays?",
        "A haircut on Sunday please",
    ],
)
def test_a_common_answer_begins_with_a_warm_clause(call, line):
    assert split_clauses(call.say(line).turn.text)[0] in WARM


def test_no_date_is_kept_on_disk():
    assert not [clause for clause in WARM if "January" in clause]


def test_the_choice_of_services_is_warm(call):
    reply = call.say("I need an appointment")
    assert reply.asked == "service" and set(split_clauses(reply.turn.text)) <= WARM
