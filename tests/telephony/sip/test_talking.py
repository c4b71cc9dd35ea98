import time

import pytest

from receptionist.conversations import Conversations
from receptionist.simulator.rtp import RtpStream
from receptionist.speech.codec import encode_mulaw
from receptionist.telephony.sip import line, stack
from tests.telephony.sip.conftest import FRONT_DESK, tone, until

HOLDS = "SELECT id FROM span WHERE holder IS NOT NULL"


def test_a_caller_books_in_a_law_and_is_texted_through_twilio(office, phone):
    call = office.at_read_back(phone, codec="PCMA")
    office.hear_out(call)
    assert office.say(call, "Yes, that's right.") == "anything_else"
    assert [booking["customer"]["name"] for booking in office.bookings(phone)] == ["Dana Reed"]
    assert len(office.carrier.texts.wait_for(phone)) == 1


def test_a_key_confirms_a_read_back_and_our_goodbye_ends_the_call(office, phone):
    call = office.at_read_back(phone)
    office.hear_out(call)
    call.stream.press("1")
    until(lambda: office.bookings(phone))
    office.hear_out(call)
    office.say(call, "No, that's all. Goodbye.")
    until(lambda: call.ended)
    assert call.stream.reply_seconds > 0


def test_a_key_may_come_as_sip_info(office, phone):
    trunk, call = office.trunk, office.answered(phone)
    key = "Signal=0\r\nDuration=100\r\n"
    trunk.do(lambda: trunk.client.send_info(call.dialog, key, "application/dtmf-relay", trunk.server))
    assert until(lambda: trunk.referred_to)


def test_speaking_over_a_read_back_stops_it_and_an_early_yes_does_not_count(office, phone):
    office.tones.lengths["Maria"] = 30
    call = office.at_read_back(phone)
    until(lambda: call.stream.reply_seconds > 0.4)
    office.tones.meaning = "Yes, book it."
    call.stream.speak(tone(0.7))
    assert call.stream.wait_until(lambda: call.stream.quiet_seconds > 0.1, 15)
    assert call.stream.wait_until(lambda: call.stream.reply_seconds > 0.2, 15)  # it goes on, to ask properly
    call.stream.press("1")
    until(lambda: len(office.said(call)) == 3)
    assert office.record(call)["asked"] == "confirm" and office.bookings(phone) == []


def test_hanging_up_at_the_read_back_frees_the_time_and_tells_staff(office, phone):
    call = office.at_read_back(phone)
    assert office.rows(HOLDS)
    call.hang_up()
    until(lambda: office.inbox(phone))
    assert office.rows(HOLDS) == [] and office.bookings(phone) == []


@pytest.mark.parametrize("hold", [{"direction": "sendonly"}, {"address": "0.0.0.0"}])  # noqa: S104 - the old way to hold
def test_nothing_counts_as_heard_on_hold_and_the_read_back_is_said_again(office, phone, hold):
    office.tones.lengths["Maria"] = 0.6
    call = office.at_read_back(phone)
    call.reinvite(**hold)
    until(lambda: office.metric("receptionist_live_streams") == 0)
    office.tones.meaning = "Yes."
    call.stream.speak(tone(0.3))  # the music says so
    assert call.stream.reply_seconds == 0
    call.reinvite()
    assert call.stream.wait_until(lambda: call.stream.reply_seconds > 0.6, 15)
    assert len(office.said(call)) == 2 and office.bookings(phone) == []


def test_audio_follows_a_new_address_and_a_new_law(office, phone):
    office.tones.lengths["help"] = 1.5
    call = office.answered(phone)
    until(lambda: call.stream.reply_seconds > 0.3)
    old, call.stream = call.stream, RtpStream("127.0.0.2", "PCMA")
    call.stream.peer = old.peer
    old.peer = None
    call.reinvite(address="127.0.0.2")
    office.hear_out(call)
    old.close()
    assert old.reply_seconds + call.stream.reply_seconds >= 1.5  # none of the greeting was lost in the change
    assert office.say(call, "I'd like a haircut.") != "open"


def test_words_that_the_network_holds_up_are_not_dropped(office, phone):
    call = office.answered(phone)
    office.hear_out(call)
    with call.stream._changed:  # its packets are then sent in one burst
        call.stream._to_say += encode_mulaw(tone(0.4))
        office.tones.meaning = "I'd like a haircut."
        time.sleep(0.5)
    until(lambda: len(office.said(call)) == 2)
    assert office.tones.heard_seconds > 0.35


def test_a_call_that_stays_on_hold_is_ended(office, phone, monkeypatch):
    monkeypatch.setattr(line, "LONGEST_HOLD_SECONDS", 0.2)
    call = office.at_read_back(phone)
    call.reinvite("inactive")
    until(lambda: call.ended and office.is_idle())
    assert office.rows(HOLDS) == []


def test_when_a_turn_keeps_failing_the_caller_is_put_through(office, phone, monkeypatch):
    call = office.answered(phone)
    monkeypatch.setattr(Conversations, "take_turn", lambda *_: 1 / 0)
    deadline = time.monotonic() + 20
    while not office.trunk.referred_to and time.monotonic() < deadline:
        call.stream.press("5")
    assert office.trunk.referred_to[0].startswith(f"sip:{FRONT_DESK}@")
    assert any("gone wrong" in clause for clause in office.tones.spoken)


def test_without_twilio_no_text_is_promised_and_a_dead_stream_frees_its_hold(open_office, phone, monkeypatch):
    monkeypatch.setattr(stack, "DEAD_STREAM_SECONDS", 1)
    office = open_office(TWILIO_AUTH_TOKEN="")
    call = office.at_read_back(phone)
    office.hear_out(call)
    call.stream.press("1")
    until(lambda: office.bookings(phone))
    assert "text" not in " ".join(office.said(call)).lower()
    call.hang_up()

    call = office.at_read_back("+14155550099")
    assert office.rows(HOLDS)
    call.hang_up(send_bye=False)
    until(lambda: call.ended and office.is_idle())
    assert office.rows(HOLDS) == [] and office.inbox("+14155550099")
