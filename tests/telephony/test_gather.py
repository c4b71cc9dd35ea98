from datetime import timedelta
from urllib.parse import urlsplit

import pytest

from receptionist.conversations import Conversations
from receptionist.language.phrasing import Words
from receptionist.simulator import converse
from receptionist.simulator.tunnel import new_sid
from receptionist.telephony.twilio import webhooks

FRONT_DESK = "+12025550100"


def read_back(carrier, phone, when, **options):
    call = carrier.dial(phone, **options)
    script = {"open": [f"A haircut with Maria {when}"], "name": ["Dana Reed"], "phone": ["415 555 0199"]}
    converse(call, script, until="confirm")
    return call


def fail(*arguments):
    raise RuntimeError(f"could not handle {arguments}")


def test_a_call_books_and_texts(carrier, phone, bookings_of):
    call = read_back(carrier, phone, "on Tuesday at 3 pm")
    assert bookings_of(carrier, phone) == []
    call.say("Yes.")
    assert call.say("No, that's all. Bye.").ended
    assert [booking["start"] for booking in bookings_of(carrier, phone)] == ["2027-03-02T15:00:00-05:00"]
    assert len(carrier.texts.wait_for(phone)) == 1


def test_the_facts_of_a_read_back_play_before_the_gather(carrier, phone):
    call = read_back(carrier, phone, "on Tuesday at 10 am")
    assert "Tuesday" in call.heard.text
    assert "Tuesday" not in "".join(call.gather.itertext())


def test_a_key_can_confirm(carrier, phone, bookings_of):
    read_back(carrier, phone, "on Tuesday at 11 am").press("1")
    assert len(bookings_of(carrier, phone)) == 1


def test_a_repeated_webhook_repeats_the_answer_and_not_the_write(carrier, phone, bookings_of):
    call = read_back(carrier, phone, "on Wednesday at 10 am")
    first = call.say("Yes.")
    assert call.repeat_last_webhook() == first
    assert len(bookings_of(carrier, phone)) == 1


def test_a_yes_to_another_turn_is_not_consent(carrier, phone, bookings_of):
    call = read_back(carrier, phone, "on Wednesday at 11 am")
    other_turn = urlsplit(call.gather.get("action"))._replace(query="turn=-1").geturl()
    assert carrier.tunnel.post(other_turn, {"CallSid": call.sid, "SpeechResult": "Yes."}).status_code == 200
    assert bookings_of(carrier, phone) == []


def test_a_silent_caller_is_asked_again_and_then_let_go(carrier, phone):
    call = carrier.dial(phone)
    replies = [call.stay_silent() for _ in range(10) if not call.ended]
    assert replies[0].text and not replies[0].ended
    assert call.ended


def test_hanging_up_at_the_read_back_frees_the_slot_once_and_for_all(carrier, phone, bookings_of):
    def is_free():
        slots = carrier.tunnel.api("/api/availability?service=haircut&date=2027-03-04&staff=maria")["slots"]
        return "2027-03-04T10:00:00-05:00" in [slot["start"] for slot in slots]

    call = read_back(carrier, phone, "on Thursday at 10 am")
    assert not is_free()
    call.hang_up()
    record = carrier.tunnel.api(f"/api/calls/{call.sid}")
    call.send_status_callback()
    assert is_free() and bookings_of(carrier, phone) == []
    assert carrier.tunnel.api(f"/api/calls/{call.sid}") == record


def test_the_status_of_an_unknown_call_is_accepted(carrier):
    fields = {"CallSid": new_sid("CA"), "CallStatus": "completed"}
    assert carrier.tunnel.post(carrier.tunnel.public_url + "/twilio/status", fields).is_success


@pytest.mark.parametrize(("caller_id", "hour"), [("Anonymous", 1), ("+266696687", 2), ("client:desk", 3), ("", 4)])
def test_a_withheld_caller_is_asked_for_a_number(carrier, caller_id, hour):
    with carrier.dial(caller_id) as call:
        converse(call, {"open": [f"A haircut with Maria on Friday at {hour} pm"], "name": ["Dana Reed"]}, until="phone")
        assert call.heard.asked == "phone"
        assert int(call.gather.get("numDigits")) >= 10


def test_staff_take_a_transfer_by_pressing_one(carrier, phone):
    call = carrier.dial(phone, staff="accepts")
    assert call.say("A person, please.").ended
    (transfer,) = call.transfers
    assert (transfer.number, transfer.caller_id, transfer.bridged) == (FRONT_DESK, phone, True)
    assert "Press 1" in transfer.whisper


def test_a_withheld_caller_is_transferred_under_our_number(carrier):
    call = carrier.dial("anonymous")
    call.say("A person, please.")
    assert call.transfers[0].caller_id == carrier.account.phone_number


@pytest.mark.parametrize("staff", ["no_answer", "busy", "voicemail", "declines"])
def test_when_nobody_accepts_the_caller_comes_back_and_can_leave_a_message(carrier, phone, staff):
    call = carrier.dial(phone, staff=staff)
    assert call.say("A person, please.").asked == "message"
    assert [transfer.bridged for transfer in call.transfers] == [False]
    script = {"message": ["I left my scarf there."], "name": ["Dana Reed"], "anything_else": ["No thanks, bye."]}
    converse(call, script)
    assert carrier.tunnel.api(f"/api/calls/{call.sid}")["outcome"] == "message"


def test_a_failure_puts_the_caller_through_and_logs_none_of_their_words(carrier, phone, monkeypatch, caplog):
    call = carrier.dial(phone)
    monkeypatch.setattr(Conversations, "take_turn", fail)
    assert call.say("A haircut for Dana, please.").text == Words("spoken", "US")("trouble")
    assert [transfer.number for transfer in call.transfers] == [FRONT_DESK]
    assert "RuntimeError" in caplog.text and "Dana" not in caplog.text


def test_the_caller_hears_an_apology_even_when_the_business_cannot_be_read(carrier, phone, monkeypatch):
    # Each instance has its own `business`; a property on the class overrides it.
    monkeypatch.setattr(Conversations, "business", property(fail), raising=False)
    call = carrier.dial(phone, status_callback=False)
    assert (call.ended, call.transfers) == (True, [])
    assert (
        call.heard.text.startswith(Words("spoken", "US")("trouble"))
        and "ring again in a few minutes" in call.heard.text
    )


def test_a_call_that_runs_too_long_is_ended_but_first_hears_of_its_booking(carrier, phone, bookings_of, monkeypatch):
    call = read_back(carrier, phone, "on Thursday at 2 pm", status_callback=False)
    monkeypatch.setattr(webhooks, "LONGEST_CALL", timedelta(0))
    assert call.say("Yes.").asked == "anything_else"
    assert call.say("And a haircut with Maria on Thursday at 4 pm").text == Words("spoken", "US")("too_long")
    assert call.ended and len(bookings_of(carrier, phone)) == 1
    slots = carrier.tunnel.api("/api/availability?service=haircut&date=2027-03-04&staff=maria")["slots"]
    assert "2027-03-04T16:00:00-05:00" in [slot["start"] for slot in slots]
