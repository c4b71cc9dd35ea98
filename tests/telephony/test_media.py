import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from receptionist.simulator import converse
from receptionist.simulator.stream import start_messages
from receptionist.simulator.tunnel import new_sid
from receptionist.simulator.twiml import CALL_VERBS, read_verbs
from receptionist.telephony.twilio import media, routes

pytestmark = pytest.mark.speech

MEDIA_URL = "wss://desk.example.com/twilio/media"


@pytest.fixture
def carrier(streaming_carrier):
    yield streaming_carrier
    streaming_carrier.hang_up_all()


def ring(carrier, phone):
    call_sid = new_sid("CA")
    response = carrier.tunnel.post(carrier.tunnel.public_url + "/twilio/voice", {"CallSid": call_sid, "From": phone})
    return call_sid, read_verbs(response, CALL_VERBS)[0].find("Stream/Parameter").get("value")


def start(carrier, call_sid, token):
    socket = carrier.tunnel.open_socket(MEDIA_URL)
    for message in start_messages(carrier.account.sid, call_sid, new_sid("MZ"), {"token": token}):
        socket.send(message)
    return socket


def is_greeted(socket):
    return json.loads(socket.recv(30))["event"] == "media"


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            socket.recv(5)
    return closed.value.rcvd.code


@pytest.mark.parametrize("signature", ["", "7PR3qMkpDyEJtMrVOY/LDyNq8J8="])
def test_a_handshake_with_a_wrong_signature_is_refused(carrier, signature):
    with pytest.raises(InvalidStatus, match="403"):
        carrier.tunnel.open_socket(MEDIA_URL, signature)


def test_a_handshake_signed_with_a_trailing_slash_is_let_in(carrier):
    with carrier.tunnel.open_socket(MEDIA_URL, carrier.account.sign(MEDIA_URL + "/", {})) as socket:
        assert socket.response.status_code == 101


def test_a_token_works_once_and_only_for_its_own_call(carrier, phone):
    call_sid, token = ring(carrier, phone)
    other_sid, _ = ring(carrier, phone)
    assert close_code(start(carrier, other_sid, token)) == 1008
    with start(carrier, call_sid, token) as socket:
        assert is_greeted(socket)
    assert close_code(start(carrier, call_sid, token)) == 1008


def test_a_socket_that_never_starts_is_closed(carrier, monkeypatch):
    monkeypatch.setattr(media, "START_TIMEOUT_SECONDS", 0.1)
    assert close_code(carrier.tunnel.open_socket(MEDIA_URL)) == 1008


def test_a_bad_message_closes_its_own_stream_and_other_calls_go_on(carrier, phone):
    bystander = carrier.dial(phone, gaps_in_silence=True, listen=False)
    for frame, code in [
        (b"\xff" * 160, 1008),
        ("not json", 1008),
        ("[" * 50_000, 1008),
        ('{"event": "media", "media": {"payload": "?"}}', 1008),
        ('{"event": "dtmf", "dtmf": {"digit": "12"}}', 1008),
        (json.dumps({"event": "media", "media": {"payload": "/" * 80_000}}), 1009),
    ]:
        for socket in (carrier.tunnel.open_socket(MEDIA_URL), start(carrier, *ring(carrier, "anonymous"))):
            socket.send(frame)
            assert close_code(socket) == code, frame[:50]
    bystander.listen()
    assert bystander.say("I would like to book a haircut, please.").asked in ("staff", "date", "date_time")
    assert bystander.gather is None


def test_a_call_whose_stream_dies_carries_on_by_gather(carrier, phone, bookings_of):
    call = carrier.dial(phone)
    question = call.say("I would like a haircut with Maria on Tuesday at three in the afternoon.")
    # A stream's words are taken from the transcript, which has its numbers in digits.
    spoken = question.text.replace("March 2 at 3:00 PM", "March second, at three PM")
    again = call.lose_stream()
    assert (again.text, again.asked, again.ended) == (spoken, "name", False)
    assert call.gather is not None
    converse(call, {"name": ["Dana Reed"], "confirm": ["Yes."]}, until="anything_else")
    assert [booking["start"] for booking in bookings_of(carrier, phone)] == ["2027-03-02T15:00:00-05:00"]


def test_a_crash_on_the_stream_carries_on_by_gather(carrier, phone, monkeypatch):
    monkeypatch.setattr(routes, "run_call", lambda *arguments: 1 / 0)
    call = carrier.dial(phone)
    assert call.heard.asked == "open" and call.heard.text and call.gather is not None


def test_after_an_unanswered_transfer_from_the_stream_the_caller_can_leave_a_message(carrier, phone):
    call = carrier.dial(phone, staff="voicemail")
    assert call.press("0").asked == "message"
    assert [transfer.bridged for transfer in call.transfers] == [False]
    assert call.stream.cut_off_seconds == 0


def test_a_yes_followed_at_once_by_hanging_up_still_books(carrier, phone, bookings_of):
    call = carrier.dial(phone)
    script = {"open": ["A haircut with Maria on Friday at three in the afternoon."], "name": ["My name is David."]}
    converse(call, script, until="confirm")
    call.speak("Yes, that is right.")
    call.hang_up()
    assert len(carrier.texts.wait_for(phone)) == 1
    assert len(bookings_of(carrier, phone)) == 1
