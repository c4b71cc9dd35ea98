"""The real server is killed with no warning, and started again on the same database."""

import time
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import httpx
import pytest

from receptionist.simulator import Carrier, Fault, ServerProcess, converse

LEASE_SECONDS = 1


@pytest.fixture(scope="module")
def carrier():
    with Carrier() as carrier:
        yield carrier


@pytest.fixture(scope="module")
def server(carrier, tmp_path_factory):
    folder = tmp_path_factory.mktemp("restart")
    (folder / "business.toml").write_bytes((files("receptionist") / "templates" / "sample.toml").read_bytes())
    settings = carrier.environment | {
        "RECEPTIONIST_VOICE_MODE": "gather",
        "RECEPTIONIST_OUTBOX_LEASE_SECONDS": str(LEASE_SECONDS),
    }
    # The real clock: a rehearsal's would jump back at each restart, and leases would never run out.
    with ServerProcess(folder, settings) as server:
        carrier.connect(server.url)
        yield server


def free_time(carrier):
    """A day and time, as a caller would say them, that is free and a few days away."""
    for days in range(3, 20):
        day = time.strftime("%Y-%m-%d", time.gmtime(time.time() + days * 86400))
        for slot in carrier.tunnel.api(f"/api/availability?service=haircut&staff=maria&date={day}")["slots"]:
            return time.strftime("on %B %d at %I:%M %p", time.strptime(slot["start"][:16], "%Y-%m-%dT%H:%M"))
    raise AssertionError("the sample salon has no free time")


def read_back(carrier, phone):
    call = carrier.dial(phone, status_callback=False)
    converse(call, {"open": [f"A haircut with Maria {free_time(carrier)}"], "name": ["Dana Reed"]}, until="confirm")
    return call


def bookings(carrier, phone):
    return carrier.tunnel.api(f"/api/bookings?phone=%2B{phone[1:]}")["bookings"]


def settled_texts(carrier, phone, expected):
    carrier.texts.wait_for(phone, expected)
    # Long enough for an abandoned lease to run out and send one too many.
    return carrier.texts.wait_for(phone, expected + 1, timeout_seconds=LEASE_SECONDS + 1)


@pytest.mark.parametrize("delay_ms", [0, 10, 25, 60])
def test_a_kill_after_the_yes_leaves_the_booking_with_its_text_or_neither(carrier, server, delay_ms):
    phone = f"+141555501{delay_ms:02}"
    call = read_back(carrier, phone)
    with ThreadPoolExecutor() as pool:
        yes = pool.submit(call.speak, "Yes.")
        time.sleep(delay_ms / 1000)
        server.kill()
    was_answered = yes.exception() is None
    server.start()

    booked = len(bookings(carrier, phone))
    assert booked in ((1,) if was_answered else (0, 1))
    assert len(settled_texts(carrier, phone, booked)) == booked


@pytest.mark.parametrize("reached_twilio", [False, True])
def test_a_kill_in_mid_send_ends_in_exactly_one_text(carrier, server, reached_twilio):
    phone = f"+1415555017{reached_twilio:d}"
    call = read_back(carrier, phone)
    carrier.texts.faults.append(Fault(status=None, sent_anyway=reached_twilio, delay_seconds=10))
    call.speak("Yes.")
    deadline = time.monotonic() + 20
    while carrier.texts.faults:
        assert time.monotonic() < deadline, "the text was never sent"
        time.sleep(0.005)
    server.kill()
    server.start()

    assert len(bookings(carrier, phone)) == 1
    assert len(settled_texts(carrier, phone, 1)) == 1


def test_a_half_finished_chat_and_call_go_on_after_a_restart(carrier, server):
    def chat(text, **fields):
        headers = {"Authorization": f"Bearer {carrier.tunnel.api_token}"}
        body = {"text": text, "phone": "+14155550180", **fields}
        return httpx.post(server.url + "/api/chat", json=body, headers=headers, trust_env=False).json()

    call = read_back(carrier, "+14155550181")
    reply = chat(f"A haircut with Maria {free_time(carrier)}")
    assert reply["asked"] == "name"
    server.kill()
    server.start()

    assert chat("Dana Reed", conversation_id=reply["conversation_id"])["asked"] == "confirm"
    chat("Yes", conversation_id=reply["conversation_id"])
    call.say("Yes.")
    assert len(bookings(carrier, "+14155550180")) == len(bookings(carrier, "+14155550181")) == 1
