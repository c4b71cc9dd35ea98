from concurrent.futures import ThreadPoolExecutor

import pytest

from receptionist.call.capacity import RESERVATION_SECONDS, StreamPlaces
from receptionist.simulator import converse
from receptionist.simulator.tunnel import new_sid


def test_webhooks_that_race_get_no_more_places_than_there_are():
    with ThreadPoolExecutor(16) as threads:
        assert sum(threads.map(StreamPlaces(8).reserve, map(str, range(200)))) == 8


def test_a_repeated_webhook_takes_no_second_place():
    places = StreamPlaces(2)
    assert places.reserve("a") and places.reserve("a") and places.occupy("a") and places.reserve("a")
    assert places.reserve("b") and not places.reserve("c")


def test_a_reservation_expires_but_a_running_stream_does_not():
    now = [0.0]
    places = StreamPlaces(2, lambda: now[0])
    assert places.reserve("never comes") and places.occupy("running") and not places.reserve("a")
    now[0] += RESERVATION_SECONDS
    places.cancel_reservation("running")
    assert places.reserve("a") and not places.reserve("b") and not places.occupy("never comes")


def test_a_socket_from_another_process_takes_a_free_place_but_never_a_promised_one():
    places = StreamPlaces(2)
    assert places.reserve("promised") and places.occupy("stranger") and not places.occupy("second stranger")
    assert places.occupy("promised")
    places.leave("stranger")
    assert places.occupy("second stranger")


@pytest.mark.speech
def test_a_full_server_answers_by_gather_until_a_place_is_free(serve, phone, bookings_of, monkeypatch):
    with serve(RECEPTIONIST_VOICE_MODE="stream", RECEPTIONIST_MOST_STREAM_CALLS="1") as carrier:
        fields = {"CallSid": new_sid("CA"), "From": phone}
        assert "<Stream" in carrier.tunnel.post(carrier.tunnel.public_url + "/twilio/voice", fields).text
        carrier.tunnel.post(carrier.tunnel.public_url + "/twilio/status", fields | {"CallStatus": "canceled"})
        first = carrier.dial(phone, listen=False)
        assert first.stream.wait_until(lambda: first.stream.reply_seconds > 0, 30) and not first.stream.closed

        second = carrier.dial(phone)
        assert second.stream is None and second.heard.asked == "open"

        with monkeypatch.context() as patch:
            patch.setattr(StreamPlaces, "reserve", lambda *_: True)  # as if an idle process had the webhook
            third = carrier.dial(phone)
        assert third.stream.closed and third.gather is not None and third.heard.text == second.heard.text
        script = {"open": ["A haircut with Maria on Friday at 3 pm"], "name": ["Dana Reed"], "confirm": ["Yes."]}
        converse(third, script, until="anything_else")
        assert len(bookings_of(carrier, phone)) == 1

        first.hang_up()
        last = carrier.dial(phone, listen=False)
        assert last.stream.wait_until(lambda: last.stream.reply_seconds > 0, 30) and not last.stream.closed
