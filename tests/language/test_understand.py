from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from receptionist.language.meaning import Context, Term, When
from tests.support.reading import understand

OFFERED = (datetime(2027, 3, 2, 10), datetime(2027, 3, 2, 14), datetime(2027, 3, 2, 17, 30))


def hear(text, asked="open", **extra):
    context = Context(
        now=datetime(2027, 3, 1, 8),
        asked=asked,
        services=(Term("haircut", ("Haircut", "cut", "trim")), Term("color", ("Hair color", "dye", "highlights"))),
        staff=(Term("maria", ("Maria",)), Term("james", ("James",))),
        business_name="Maple & Main Salon",
        **extra,
    )
    return understand(text, context)


def table(rows):
    return [(text.strip(), expected) for expected, texts in rows.items() for text in texts.split("|")]


@pytest.mark.parametrize(
    ("text", "intent"),
    table({
        "book": "I'd like an appointment | A haircut | Do you have anything Friday? | Can you fit me in tomorrow?"
        "| Can I get a trim on Friday? | Do you have time for a color today? | When is Maria free? | My usual please"
        "| Hi, how are you? I need a cut | Is it possible to get highlights on Friday? | Can I come in at three?"
        "| I was wondering if I could get a haircut | What's the earliest you have? | Can I see Maria on Friday?"
        "| It's a hair emergency",
        "cancel": "I need to cancel | I can't make it tomorrow | Cancel Leo's haircut | Please cancel my appointment",
        "reschedule": "Move my appointment | Can I push my haircut to Friday? | Don't cancel it, just move it"
        "| I have an appointment on Tuesday and I need to change it | Can I change the time of my booking?",
        "lookup": "When is my appointment? | What time is my haircut? | Am I booked for Friday?",
        "human": "Can I talk to a real person? | Operator | Is Maria there? | I want to speak with James",
        "message": "Can I leave a message? | Have Maria call me back",
        "question": "How much is a color? | Are you open Saturday? | Do I need an appointment? | Is there parking?"
        "| What's your cancellation policy? | Do you do highlights? | Hi, do you take insurance?",
        "abandon": "Never mind | Cancel that | Forget it",
        "repeat": "Sorry? | Say that again | I didn't catch that",
        "change_speed": "Slow down please | Can you talk faster?",
        "are_you_a_bot": "Am I talking to a real person? | Is this a robot?",
        "emergency": "I have chest pain | He can't breathe | She took an overdose | The kitchen is on fire",
        "goodbye": "That's all, bye | Have a nice day",
        "greeting": "Hello | Hi, how are you?",
        None: "Don't cancel it | It's not an emergency | I'm running late | I read a good book",
    }),
)  # fmt: skip
def test_the_intent_is_read(text, intent):
    assert hear(text).intent == intent


@pytest.mark.parametrize(
    ("text", "topic"),
    table({
        "price": "How much is a trim? | Book me a cut on Friday, and what does it cost?",
        "hours": "What time do you close? | Are you open Saturday?",
        "address": "Where are you? | address please",
        "duration": "How long does a color take?",
        "staff": "Who works on Tuesday?",
        "abilities": "What can you do? | help",
        "other": "Can I bring my dog? | I need a cut. Is there parking?",
        None: "When is my appointment? | What about Friday? | Can I book a cut? | Is Friday okay? | What's your name",
    }),
)  # fmt: skip
def test_a_question_has_a_topic(text, topic):
    assert hear(text).topic == topic


@pytest.mark.parametrize(
    ("text", "cue"),
    table({
        "keep": "Don't cancel it | Leave it as it is",
        "earlier": "Anything earlier? | That's too late",
        "earliest": "As soon as possible",
        "other_options": "None of those",
        "any_staff": "Anyone is fine",
        "hold_on": "One second | Let me check",
        "retraction": "No, wait",
        "presence": "Hello? | Are you still there?",
        "not_me": "This isn't Jane",
        "start_over": "Let's start again",
    }),
)  # fmt: skip
def test_a_cue_is_noticed(text, cue):
    assert cue in hear(text).cues


@pytest.mark.parametrize(("asked", "intent"), [("open", "greeting"), ("anything_else", "goodbye")])
def test_a_pleasantry_closes_the_call_only_at_its_end(asked, intent):
    assert hear("oh how good to see you" if asked == "open" else "see you", asked).intent == intent


def test_lateness_is_no_clock_time():
    heard = hear("I'm running ten minutes late")
    assert (heard.meaning.task, heard.when) == ("late", When())


@pytest.mark.parametrize(
    ("text", "services"),
    table({
        ("haircut",): "a hair cut | two haircuts | not a color, a cut | a color, no, a trim | a haircat",
        ("color",): "hair colour | get my hair dyed | a highlight | coloring",
        ("haircut", "color"): "a cut and color",
        (): "you cut out there | I'm a new caller",
    }),
)  # fmt: skip
def test_services_are_found(text, services):
    assert hear(text).services == services


def test_staff_are_wanted_refused_or_unknown():
    assert hear("with Mariah").staff == "maria"
    assert hear("Maria, no, sorry, James").staff == "james"
    assert hear("anyone but James").not_staff == ("james",)
    assert hear("a cut with Roberto").unknown_staff == "Roberto"


@pytest.mark.parametrize(("text", "asked"), [("Hi, this is Maria", "open"), ("James Smith", "name")])
def test_the_callers_name_is_no_colleague(text, asked):
    heard = hear(text, asked)
    assert heard.name and heard.staff is None


@pytest.mark.parametrize(
    ("text", "name"),
    table({
        "Jane Doe": "Jane Doe here, I need a cut | it's for Jane Doe | hi my name is jane doe and i need a trim"
        "| This is Jane Doe calling | A cut on Friday at two, name's Jane Doe | I'm Jane Doe",
        "Smith": "a haircut under Smith",
        None: "I'm looking for a cut | I'm free on Friday | this is absurd | Hi, is this Maple and Main Salon?"
        "| I'm new here | call me back | It's Tuesday | hi i'm interested in a color",
    }),
)  # fmt: skip
def test_a_name_is_found_in_an_opening(text, name):
    assert hear(text).name == name


@pytest.mark.parametrize(
    ("text", "name"),
    table({
        "Jane Smyth": "jane smyth | It's Jane Smyth. | Jane Smyth, that's S M Y T H | Jane Smith, S-M-Y-T-H",
        "Smith": "s, m, i, t, h. | S-M-I-T-H | S as in Sam, M, I, T, H | sierra mike india tango hotel",
        "Bell": "B E double L",
        "Sean O'Brien-McDonald": "Sean O'Brien-McDonald",
        "Ann McDonald": "ann mcdonald",
        "April Day": "April Day",
        "王芳": "王芳",
        "प्रिया शर्मा": "प्रिया शर्मा",
        None: "yes | hold on | I'm looking for a cut | I'm free on Friday | Why do you need it? | make it Friday"
        "| with Maria please | parking?",
    }),
)  # fmt: skip
def test_a_name_is_read_when_asked(text, name):
    heard = hear(text, "name")
    assert heard.name == name
    assert name is None or heard.when == When()


def test_a_booking_can_be_for_someone_else():
    heard = hear("A haircut for my son Leo on Friday")
    assert (heard.for_name, heard.for_relation, heard.name) == ("Leo", "son", None)
    assert hear("Cancel Leo's haircut").for_name == "Leo"


@pytest.mark.parametrize(
    "text",
    [
        "(202) 555-0134",
        "two oh two 5:55 oh one three four",
        "two oh two, five double five, zero one thirty four",
        "to oh to five five five oh won three for",
        "Oh, it's +1 202 555 0134.",
    ],
)
def test_a_phone_number_is_read(text):
    heard = hear(text, "phone")
    assert (heard.phone, heard.when, heard.unfinished) == ("+12025550134", When(), False)


def test_a_number_follows_the_business_country():
    assert hear("oh seven seven double oh nine hundred one two three", "phone", country="GB").phone == "+447700900123"


def test_a_reference_has_six_digits():
    assert hear("four eight two, nine one ate", "reference").reference == "482918"
    assert hear("cancel it, the reference is 482 918").reference == "482918"
    assert hear("482", "reference").reference is None


@pytest.mark.parametrize("text", ["Jane.Doe@gmail.com", "it's jane dot doe at gmail dot com", "Jane.doe at gmail.com."])
def test_an_email_address_is_read(text):
    assert hear(text, "email").email == "jane.doe@gmail.com"


@pytest.mark.parametrize(
    ("text", "choice"),
    table({
        0: "the first | option 1 | 1 | the morning one | the earlier one",
        1: "the second | number two | the middle one | the first, no, the second one",
        2: "the last one | the later one | I'll take the third one please",
    }),
)  # fmt: skip
def test_an_offered_time_is_chosen_without_becoming_a_date(text, choice):
    heard = hear(text, "offer_alternative", offered=OFFERED)
    assert (heard.choice, heard.when) == (choice, When())


@pytest.mark.parametrize(
    "text", ["2", "that one", "March second", "not the first one", "anything later?", "one second"]
)
def test_other_words_choose_nothing(text):
    assert hear(text, "offer_alternative", offered=OFFERED).choice is None


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        *table({"open": "Um. | Tuesday at. | My name is. | I'd like to. | Next. | Half past. | Friday... | A cut and"}),
        ("202 555.", "phone"),
        ("S, M.", "spell_name"),
    ],
)
def test_a_broken_off_sentence_is_unfinished(text, asked):
    assert hear(text, asked).unfinished


@pytest.mark.parametrize("text", ["Yes.", "Tuesday at three.", "Hold on.", "Can I come in?", "Mm-hmm.", "I'd love to."])
def test_a_whole_answer_is_finished(text):
    assert not hear(text).unfinished


def test_nonsense_is_unsure():
    assert hear("purple monkey dishwasher").meaning.doubtful
    assert not hear("a haircut").meaning.doubtful


PIECES = (
    "yes no my name is for son 's at dot com @ + oh double hundred 5 2025550134 S M - , . ? the second with ß İ ٣ ²"
)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    st.text(st.characters(), max_size=200) | st.lists(st.sampled_from(PIECES.split()), max_size=12).map(" ".join),
    st.sampled_from(["open", "confirm", "name", "spell_name", "phone", "reference", "email", "offer_alternative"]),
)
def test_any_text_is_understood_without_raising(text, asked):
    assert hear(text, asked, offered=OFFERED).choice in (None, 0, 1, 2)


@pytest.mark.parametrize("text", ["It is all a mess because", "It's all tangled", "That is all very confusing"])
def test_a_complaint_that_begins_like_a_goodbye_is_none(text):
    assert hear(text).intent != "goodbye"
