import pytest

from tests.support.desk import salon


def test_a_callers_words_are_shown_as_text_and_can_be_marked_done(desk, owner):
    desk.call().say("Can I leave a message?", "Please ring me about <script>alert(1)</script> today")
    assert "&lt;script&gt;" in owner.get("/inbox").text
    assert "Nothing needs you" in owner.post(f"/inbox/{desk.inbox()[0].id}", data={"done": "yes"}).text
    assert "Please ring me" in owner.get("/inbox?done=true").text


def test_an_unanswered_question_becomes_an_answer(desk, owner):
    desk.call().say("Do you sell shampoo?")
    owner.post(f"/inbox/{desk.inbox()[0].id}/faq", data={"question": "Do you sell shampoo?", "answer": "Three kinds."})
    assert "Three kinds" in desk.call().say("Do you sell shampoo?").text
    assert desk.inbox()[0].done_at


def test_an_empty_answer_is_refused_in_plain_words(desk, owner):
    desk.call().say("Do you sell shampoo?")
    refused = owner.post(f"/inbox/{desk.inbox()[0].id}/faq", data={"question": "Do you sell shampoo?", "answer": " "})
    assert "Fill in a question and an answer" in refused.text and not desk.inbox()[0].done_at


class TestRequests:
    @pytest.fixture
    def desk(self, make_desk):
        return make_desk(salon(services=[{"id": "haircut", "name": "Haircut", "minutes": 30, "request_only": True}]))

    @pytest.mark.parametrize(("approved", "statuses", "words"), [("yes", ["confirmed"], "booked"), ("no", [], "sorry")])
    def test_the_decision_is_texted(self, desk, owner, approved, statuses, words):
        call = desk.call()
        call.reach_read_back()
        call.say("Yes")
        assert "requested" in desk.texts()[0]
        owner.post(f"/inbox/{desk.inbox()[0].id}/decision", data={"approved": approved})
        assert [booking.status for booking in desk.bookings()] == statuses
        assert words in desk.texts()[1]
