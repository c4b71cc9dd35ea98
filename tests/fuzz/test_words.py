"""Whatever is said or typed gets a reading, never an exception."""

import re
from dataclasses import replace
from datetime import date, datetime, time
from importlib.resources import files
from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st

from receptionist.language.en.repeats import describe_rule
from receptionist.language.en.staff import read_request
from receptionist.language.meaning import Context, Term
from receptionist.language.staff_request import Draft, Question, StaffRequest
from tests.support.fuzzing import EFFORT, NUMBERS, ODD_CHARACTERS
from tests.support.reading import understand

ASKED = """open service staff date time date_time offer_alternative name spell_name phone confirm_phone which_booking
reference confirm what_to_change intake returning repeat_until scope way_out transfer message anything_else email"""
SALON = Context(
    now=datetime(2027, 1, 13, 10),
    hours=dict.fromkeys(range(6), ((time(9), time(18)),)),
    services=(Term("haircut", ("Haircut", "trim")), Term("color", ("Hair color",))),
    staff=(Term("maria", ("Maria",)), Term("james", ("James",))),
)
SHAPES = """in N days|in N weeks|N months from now|in N years|in N hours|N minutes later|N weeks earlier|at N
|at N:N|N pm
|the Nth|N/N|N/N/N|N-N-N|February N|December 31 N|N February N|from N to N|for N minutes|for N hours|for N days
|N times|every N days|every N weeks|every N months|every N years|the Nth Friday of each month
|on the Nth of every month|N.N
|until N|until March N|for N weeks|for N years|option N|N people|half past N|N to N|the week of the Nth|N days after
|N days before|every weekday|daily|monthly|every other Tuesday|except|but not|next|last|this|tomorrow|Friday|weekend
|morning|midnight|book Jane a haircut|block Maria|move it|cancel|standup|my name is|my number is N|yes|no|and|or"""
CONVERSATIONS = "".join(each.read_text() for each in files("receptionist.evals").joinpath("conversations").iterdir())
WORDS = sorted(set(re.findall(r"[a-z']+", CONVERSATIONS)))


@st.composite
def phrases(draw):
    shape = draw(st.sampled_from(SHAPES.replace("\n", "").split("|")))
    return re.sub("N", lambda _: draw(st.sampled_from([*NUMBERS, "a hundred", "twenty", "a thousand", "oh"])), shape)


pieces = st.one_of(phrases(), phrases().map(str.upper), st.sampled_from(WORDS), st.sampled_from(ODD_CHARACTERS))
talk = st.lists(phrases(), min_size=1, max_size=4).map(" ".join) | st.lists(pieces, max_size=8).map(" ".join)
nows = st.sampled_from([SALON.now, datetime(2028, 2, 29, 23, 59), datetime(2027, 12, 31)])


@settings(max_examples=40 * EFFORT)
@given(talk, nows, st.booleans())
def test_anything_is_understood_whatever_was_asked(text, now, has_pending):
    context = replace(SALON, now=now)
    if has_pending:
        offered = (datetime(2028, 3, 1, 9), datetime(2028, 3, 1, 23, 30))
        context = replace(context, pending_date=date(2028, 3, 1), pending_time=time(23, 30), offered=offered)
    for asked in ASKED.split():
        meaning = understand(text, replace(context, asked=asked))
        assert meaning.choice is None or 0 <= meaning.choice < max(len(context.offered), 10)
        assert not (meaning.repeat and meaning.repeat.rule) or describe_rule(meaning.repeat.rule)


@settings(max_examples=100 * EFFORT)
@given(talk, talk, nows, st.sampled_from([None, *get_args(Question)]))
def test_anything_that_staff_type_is_a_request(first, second, now, asked):
    context = replace(SALON, now=now)
    request = read_request(first, context, None)
    corrected = read_request(second, context, Draft(request=request, asked=asked))
    assert StaffRequest.model_validate_json(corrected.model_dump_json()) == corrected
