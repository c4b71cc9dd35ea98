"""Danger is noticed in a caller's own words, at any point, and whether or not the owner has listed it."""

import pytest

from receptionist.language.meaning import Danger, Details, Meaning, Request
from tests.support.desk import salon

ON_CALL = "+12025550111"
GAS = {"phrases": ["smell gas"], "advice": "Open the windows and leave the house."}


def kinds(desk):
    return [(item.kind, item.urgent) for item in desk.inbox()]


def test_danger_to_life_gets_the_emergency_number_first_then_the_advice_and_on_call(make_desk):
    desk = make_desk(salon(on_call=ON_CALL, urgent=[GAS]))
    reply = desk.call().say("I smell gas in the kitchen")
    assert reply.text.index("911") < reply.text.index("Open the windows")
    assert (reply.transfer_to, kinds(desk)) == (ON_CALL, [("emergency", True)])


def test_unsafe_brakes_are_not_offered_a_time(make_desk):
    desk = make_desk(salon(on_call=ON_CALL))
    reply = desk.call().say("My brake pedal's going all the way to the floor, I was gonna drive it over this afternoon")
    assert reply.transfer_to == ON_CALL and "PM" not in reply.text and desk.inbox()[0].urgent


@pytest.mark.parametrize("before", [(), ("Can I leave a message?",), ("A haircut on Friday at two",)])
def test_it_is_heard_whatever_was_asked(desk, call, before):
    reply = call.say(*before, "My husband has collapsed and his lips are going blue")
    assert "911" in reply.text and kinds(desk) == [("emergency", True)]


def test_someone_who_is_ringing_for_help_is_let_go(call):
    assert call.say("He can't breathe", "Okay, I'm calling them now").follow == "hang_up"


@pytest.mark.parametrize("words", ["No bleeding, just a chip", "I'm dying for a haircut"])
def test_a_look_alike_raises_nothing(desk, call, words):
    assert call.say(words).asked != "danger" and not any(item.urgent for item in desk.inbox())


class TestInDoubt:
    """The reader's doubt is set here, so that the dialogue is tested whatever the model has learned."""

    @pytest.fixture(autouse=True)
    def _asked(self, call, monkeypatch):
        heard = Meaning((Danger("possible"), Request("book"), Details(services=("haircut",))), "my scalp feels odd")
        with monkeypatch.context() as patch:
            patch.setattr("receptionist.conversations.turns.read", lambda *_: heard)
            assert call.say(heard.words).asked == "danger"

    def test_a_no_goes_on_with_what_was_asked_for(self, desk, call):
        reply = call.say("No")
        assert (reply.asked, desk.inbox()) == ("date_time", []) and "haircut" in reply.text

    def test_a_yes_raises_the_alarm_with_the_first_words(self, desk, call):
        assert "911" in call.say("Yes").text
        assert kinds(desk) == [("urgent", True)] and "scalp" in desk.inbox()[0].text

    @pytest.mark.parametrize("how", ["stay_silent", "hang_up"])
    def test_no_answer_is_not_taken_for_a_no(self, desk, call, how):
        getattr(call, how)()
        assert ("urgent", True) in kinds(desk)
