import pytest

from receptionist.conversations import Conversations
from receptionist.conversations.inbound_texts import note_reply
from receptionist.simulator.tunnel import new_sid
from receptionist.tools.deliveries import note_status
from tests.support.desk import CALLER
from tests.telephony.conftest import stored


def propose(carrier, phone, when):
    (read_back,) = carrier.text(phone, f"Hi, my name is Dana Reed. I'd like a haircut with Maria {when}")
    return read_back


def test_a_booking_can_be_made_by_text(carrier, phone, bookings_of):
    assert "3" in propose(carrier, phone, "on Tuesday at 3pm")
    assert bookings_of(carrier, phone) == []
    assert carrier.text(phone, "YES")
    assert [booking["start"] for booking in bookings_of(carrier, phone)] == ["2027-03-02T15:00:00-05:00"]


def test_a_text_delivered_twice_is_acted_on_once(carrier, phone, bookings_of):
    propose(carrier, phone, "on Tuesday at 4pm")
    sid = new_sid("SM")
    assert carrier.text(phone, "yes please", sid) == carrier.text(phone, "yes please", sid)
    assert len(bookings_of(carrier, phone)) == 1


def test_a_bare_cancel_opts_out_and_leaves_the_booking(carrier, phone, bookings_of):
    propose(carrier, phone, "on Wednesday at 3pm")
    carrier.text(phone, "yes please")
    fields = {"MessageSid": new_sid("SM"), "From": phone, "Body": "Cancel"}
    assert "<Message" not in carrier.tunnel.post(carrier.tunnel.public_url + "/twilio/sms", fields).text
    assert [booking["status"] for booking in bookings_of(carrier, phone)] == ["confirmed"]


def test_start_undoes_stop(carrier, phone):
    carrier.text(phone, "STOP")
    assert carrier.text(phone, "When are you open?") == []
    carrier.text(phone, "START")
    assert carrier.text(phone, "When are you open?")


def test_a_short_code_gets_no_answer(carrier):
    assert carrier.text("22395", "Your code is 1234") == []


def test_a_failure_gets_an_apology(carrier, phone, monkeypatch):
    monkeypatch.setattr(Conversations, "receive_text", lambda *arguments: 1 / 0)
    assert carrier.text(phone, "Hello") == [
        "Sorry, something went wrong on our side. Please try again in a moment, or call us. Reply STOP to opt out."
    ]


def test_only_the_first_text_to_a_number_says_how_to_opt_out(carrier, phone):
    sid = new_sid("SM")
    (first,) = carrier.text(phone, "When are you open?", sid)
    assert first.endswith("Reply STOP to opt out.") and carrier.text(phone, "When are you open?", sid) == [first]
    assert "STOP" not in carrier.text(phone, "Where are you?")[0]


def test_a_reply_that_does_not_arrive_goes_to_the_inbox(serve, phone, tmp_path):
    with serve(RECEPTIONIST_VOICE_MODE="gather") as carrier:
        carrier.texts.undeliverable[phone] = 30007
        assert carrier.text(phone, "When are you open?") == []
        ((kind, number, text),) = stored(tmp_path, "SELECT kind, phone, text FROM inbox_item")
        assert (kind, number) == ("text_failed", phone) and "reply" in text and "spam" in text
        del carrier.texts.undeliverable[phone]
        assert "STOP" in carrier.text(phone, "Hello?")[0]


@pytest.mark.parametrize("code", [30032, 30002, 20403])
def test_a_reply_can_be_what_shows_a_fault_of_the_account(desk, code):
    _, key = note_reply(desk.database, desk.core.business(), CALLER, "We open at nine.", "SM1")
    report(desk, key, code)
    assert [item.kind for item in desk.inbox()] == ["account_fault"] and str(code) in desk.inbox()[0].text
    desk.clock.advance(minutes=16)
    assert desk.texts() == ["We open at nine. Reply STOP to opt out."]


def test_a_reply_is_not_sent_again_once_it_is_overtaken_or_old(desk):
    for number, words in enumerate(("Tuesday at three?", "Wednesday at four?")):
        report(desk, note_reply(desk.database, desk.core.business(), CALLER, words, f"SM{number}")[1], 30034)
    desk.clock.advance(hours=2)
    assert desk.texts() == []
    assert [(item.kind, item.phone) for item in desk.inbox()] == [("account_fault", None), ("text_failed", CALLER)]


def report(desk, key, code):
    with desk.database.write() as work:
        note_status(work, key, "undelivered", code)
        work.commit()
