import pytest

from receptionist.store.tables import Customer
from receptionist.store.waitlist import WaitlistEntry
from tests.support.desk import CALLER, salon

TAKEN = "A haircut with Maria on Tuesday at three"


@pytest.fixture
def read_back(desk, call):
    desk.book("01-19 15:00")
    assert call.say(TAKEN, "No").asked == "waitlist"
    reply = call.say("Yes please", "Jane Doe")
    assert reply.asked == "confirm_waitlist" and "with Maria, on Tuesday, January 19, at 3:00 PM" in reply.text
    return call


@pytest.mark.parametrize("yes", ["Yes", "Yes, put me on the waitlist"])
def test_a_yes_to_the_read_back_joins_and_makes_no_customer(desk, read_back, yes):
    assert "Nothing is booked yet" in read_back.say(yes).text
    assert [(entry.name, entry.phone) for entry in desk.rows(WaitlistEntry)] == [("Jane Doe", CALLER)]
    assert desk.rows(Customer, Customer.phone == CALLER) == []


@pytest.mark.parametrize("words", ["No", "Yes, but Wednesday", "How does the waitlist work?", "Maybe"])
def test_nothing_but_a_plain_yes_joins(desk, read_back, words):
    read_back.say(words)
    assert desk.rows(WaitlistEntry) == []


def test_a_yes_before_the_facts_does_not_count(desk, read_back):
    assert read_back.say("Yes", heard=0).asked == "confirm_waitlist"
    assert desk.rows(WaitlistEntry) == []


def test_only_their_own_number_takes_them_off(desk, read_back):
    read_back.say("Yes")
    assert "isn't on the waitlist" in desk.call("+12025550177").say("Take me off the waitlist").text
    assert "off the waitlist" in desk.call().say("Take me off the waiting list", "Yes").text
    assert desk.rows(WaitlistEntry) == []


def test_someone_who_cannot_be_texted_is_not_offered_it(desk):
    desk.book("01-19 15:00")
    desk.core.conversations.receive_text(CALLER, "STOP", "SM1")
    call = desk.call()
    assert call.say(TAKEN, "No").asked == "date_time"
    assert "can't text you" in call.say("Put me on the waitlist").text


def test_it_is_not_offered_when_switched_off(make_desk):
    desk = make_desk(salon(waitlist={"enabled": False}))
    desk.book("01-19 15:00")
    assert desk.call().say(TAKEN, "No").asked == "date_time"
