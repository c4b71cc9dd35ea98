from dataclasses import replace
from datetime import date, datetime, time

import pytest

from receptionist.language.meaning import Context, Term
from tests.support.reading import understand

OPEN = Context(
    now=datetime(2027, 3, 1, 8),
    services=(Term("haircut", ("Haircut", "trim")), Term("color", ("Hair color",))),
    staff=(Term("maria", ("Maria",)), Term("james", ("James",))),
)
BARE = replace(OPEN, asked="confirm", pending_date=date(2027, 3, 2), pending_time=time(15))
READ_BACK = replace(BARE, pending_services=("haircut",), pending_staff="maria", pending_name="Jane Doe")


def lines(block):
    return [line.strip() for row in block.strip().splitlines() for line in row.split("|")]


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("Yes, with Maria", "staff", "maria"),
        ("Yes, a haircut", "services", ("haircut",)),
        ("Yes, that's Jane Doe", "name", "Jane Doe"),
        ("yes a trim with maria on tuesday at three for jane doe", "staff", "maria"),
    ],
)
def test_a_yes_may_restate_only_what_is_known_to_be_pending(text, field, value):
    heard = understand(text, READ_BACK)
    assert (heard.answer, getattr(heard, field)) == ("yes", value)
    assert understand(text, BARE).answer != "yes"


@pytest.mark.parametrize(
    "text",
    lines("""
    Yes, with James | Yes, a color | Yes, a haircut and a color | Yes, that's Jane Smith | Yes, Jane Doe Smith
    Yes, not with Maria | Yes, if it's with Maria | Yes, Maria or James | Okay, is that with Maria? | With Maria
    Yes, two haircuts | Yes, Jane Smith. Where are you? | Yes. Can it be at the downtown location?
    That's right, but the phone number is wrong | That's right, but can you change the number? | Yes, but where are you?
    Yes. I have a meeting then. What's your number? | Yes. Use my work number. | Yes, my number ends in 44
    Yes, that's almost right | Yes. Where are you? If it's far I won't come. | Yes, thanks for nothing, forget it
    Yes, you have my old address | Sure, that clashes with school. Where are you? | Yes, send it to my wife's phone
    yes and put it under my wife | yes and please use my cell | okay that's a lot of money | right i'll talk to my wife
    okay i'll have to see about a ride | yes my husband will need to agree | yes tell me the price first
    yes it has to be ready by wednesday | that's right isn't it | yes once i get paid
    yes massage for jane | okay i'm all set | yes i can't make it | yes sorry about that it's wrong
    Yes, a different service | Yes, the downtown location | Yes. I can't come. What's your number?
    """),
)
def test_a_new_detail_or_a_doubt_spoils_a_yes(text):
    assert understand(text, READ_BACK).answer != "yes"


@pytest.mark.parametrize(
    "text",
    lines("""
    Yes. I don't know where you are, what's the address? | That's all fine, but where are you located?
    Perfect. I lost your business card. What's your phone number? | Yes, thanks for squeezing me into the diary
    Correct. How do I reach you in case I get lost? | Yes, I can make that | yes haircut for jane okay
    Yes, no issues there | Yes. I have a couple of questions. Where are you?
    yes and call when you get there | yes and the gate code is 4412 | yes do it quick before someone takes it
    """),
)
def test_an_enquiry_its_reason_or_thanks_leave_a_yes_standing(text):
    assert understand(text, READ_BACK).answer == "yes"


@pytest.mark.parametrize(
    ("text", "agrees"),
    [
        ("yes please i'll call back when things settle down", True),
        ("yes unfortunately i just can't make it", True),
        ("yes i don't need it anymore", True),
        ("yes please i'll call back when i decide", False),
        ("okay i'll call back", False),
    ],
)
def test_a_reason_for_not_coming_agrees_only_to_a_cancellation(text, agrees):
    assert (understand(text, replace(READ_BACK, pending_change="cancel")).answer == "yes") is agrees
    assert understand(text, replace(READ_BACK, pending_change="book")).answer != "yes"


def test_a_yes_may_shorten_the_name_of_the_service():
    context = replace(READ_BACK, services=(*OPEN.services, Term("kids", ("Kids haircut",))), pending_services=("kids",))
    assert understand("yes haircut for jane okay", context).answer == "yes"
    assert understand("yes a regular haircut", context).answer != "yes"


@pytest.mark.parametrize("text", ["Can I get a massage?", "do you do eyebrows?", "I'd like to book a pedicure"])
def test_an_unknown_service_is_a_question(text):
    heard = understand(text, OPEN)
    assert (heard.intent, heard.topic) == ("question", "services")


@pytest.mark.parametrize("text", ["Can I get an appointment?", "Can I get a trim?", "I need a stylist"])
def test_a_known_wish_is_still_a_booking(text):
    assert understand(text, OPEN).intent == "book"


CHATTER = "We had such a lovely walk along the river with the dog. " * 15


def test_the_request_in_the_middle_of_a_ramble_is_found():
    heard = understand(f"{CHATTER}Anyway, I'd like a haircut on Friday at two. {CHATTER}", OPEN)
    assert (heard.intent, heard.services, heard.when.days.single) == ("book", ("haircut",), date(2027, 3, 5))


def test_an_emergency_is_heard_anywhere_in_a_ramble():
    assert understand(f"{CHATTER}He is unconscious. {CHATTER}", OPEN).intent == "emergency"


def test_a_text_that_was_not_read_in_full_is_no_consent():
    assert understand("Yes. " * 100 + "Or rather not. " + "Yes. " * 200, READ_BACK).answer != "yes"
