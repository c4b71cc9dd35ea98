from receptionist.conversations import Conversations
from receptionist.simulator.tunnel import new_sid
from receptionist.telephony.webhooks import TEXT_TROUBLE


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
    assert carrier.text(phone, "Hello") == [TEXT_TROUBLE]
