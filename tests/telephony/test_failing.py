"""The database refuses, hangs, loses an answer or runs out of room in the middle of a call."""

import resource
import threading
import time
from contextlib import closing
from importlib.resources import files

import httpx
import psycopg
import pytest

from receptionist.call import patience
from receptionist.conversations import Conversations
from receptionist.language.phrasing import Words
from receptionist.simulator import Carrier, ServerProcess, converse
from receptionist.store.database import UnitOfWork
from receptionist.telephony.twilio import routes
from tests.support.relay import Relay

FRONT_DESK = "+12025550100"


@pytest.fixture
def relay(postgres_url):
    with closing(Relay(postgres_url)) as relay:
        yield relay


@pytest.fixture
def impatient(monkeypatch):
    def hurry():
        monkeypatch.setattr(patience, "LOOK_AFTER_SECONDS", 0.2)
        monkeypatch.setattr(patience, "RETRY_FOR_SECONDS", 0.2)

    return hurry


def read_back(carrier, phone, **options):
    call = carrier.dial(phone, **options)
    converse(call, {"open": ["A haircut with Maria on Friday at 3 pm"], "name": ["Dana Reed"]}, until="confirm")
    return call


def readiness(carrier):
    return httpx.get(carrier.tunnel.server_url + "/readyz", trust_env=False).status_code


def was_put_through(call):
    return call.heard.text == Words("spoken", "US")("trouble") and [transfer.number for transfer in call.transfers] == [
        FRONT_DESK
    ]


@pytest.mark.parametrize("state", ["refusing", "hanging"])
def test_callers_are_put_through_while_the_database_is_down(serve, relay, phone, bookings_of, state):
    with serve(DATABASE_URL=relay.url) as carrier:
        call = read_back(carrier, phone, status_callback=False)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(patience, "LOOK_AFTER_SECONDS", 0.2)
            patch.setattr(patience, "RETRY_FOR_SECONDS", 0.2)
            patch.setattr("receptionist.web.health._DATABASE_SECONDS", 0.2)
            relay.state = state
            try:
                call.say("Yes.")
                assert was_put_through(call)
                assert was_put_through(carrier.dial("+14155550201", status_callback=False))
                assert readiness(carrier) == 503
            finally:
                relay.state = "up"
        assert readiness(carrier) == 200
        later = carrier.dial("+14155550202")
        converse(later, {"open": ["A haircut with Maria on Friday at 4 pm"], "name": ["Lee Fox"]}, until="confirm")
        assert later.say("Yes.").asked == "anything_else"
        assert bookings_of(carrier, phone) == []  # the yes that hung did not go through after its apology


def test_a_commit_whose_answer_is_lost_is_found_and_told_once(serve, relay, phone, bookings_of):
    with serve(DATABASE_URL=relay.url) as carrier:
        call = read_back(carrier, phone)
        relay.lose_commit_after = b"INSERT INTO booking"
        assert "booked" in call.say("Yes.").text
        assert relay.commits_lost == 1
        assert len(bookings_of(carrier, phone)) == len(carrier.texts.wait_for(phone)) == 1


@pytest.fixture
def stall_at_the_commit(monkeypatch):
    """The next commit of a booking stalls, just before or just after, until its webhook has timed out."""
    released, commit = threading.Event(), UnitOfWork.commit

    def stall(is_after):
        def slowly(work):
            if not work.events:
                return commit(work)
            if is_after:
                commit(work)
            released.wait(10)
            return None if is_after else commit(work)

        monkeypatch.setattr(UnitOfWork, "commit", slowly)
        monkeypatch.setattr(routes, "ANSWER_TIMEOUT_SECONDS", 1.0)
        return released

    yield stall
    released.set()


def test_a_caller_who_was_booked_before_the_webhook_timed_out_is_told_so(
    carrier, phone, bookings_of, stall_at_the_commit, monkeypatch
):
    call = read_back(carrier, phone)
    released = stall_at_the_commit(is_after=True)
    heard = call.say("Yes.")
    released.set()
    monkeypatch.undo()
    assert "booked" in heard.text and "wrong" not in heard.text and not call.transfers
    assert len(bookings_of(carrier, phone)) == 1
    assert "park" in call.say("Is there parking?").text


def test_so_is_a_customer_who_booked_by_text(carrier, phone, stall_at_the_commit):
    carrier.text(phone, "I'm Dana Reed. A haircut with Maria on Thursday at 11 am please")
    stall_at_the_commit(is_after=True)
    assert "booked" in carrier.text(phone, "Yes")[0]


def test_while_a_commit_is_under_way_the_apology_claims_nothing(carrier, phone, stall_at_the_commit):
    carrier.text(phone, "I'm Dana Reed. A haircut with Maria on Thursday at 1 pm please")
    stall_at_the_commit(is_after=False)
    assert "cannot tell whether that change went through" in carrier.text(phone, "Yes")[0]


def test_slow_turns_are_waited_for_and_hold_up_nobody(carrier, monkeypatch):
    calls = [carrier.dial(f"+14155550{number}") for number in range(310, 322)]
    all_waiting, take_turn = threading.Barrier(len(calls), timeout=8), Conversations.take_turn

    def slow_turn(*arguments):
        all_waiting.wait()
        time.sleep(0.3)
        return take_turn(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Conversations, "take_turn", slow_turn)
        threads = [threading.Thread(target=call.say, args=("Is there parking?",)) for call in calls]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert all("park" in call.heard.text for call in calls)


@pytest.mark.speech
def test_a_stream_apologises_once_and_is_put_through(serve, relay, postgres_url, phone, impatient, monkeypatch):
    with serve(DATABASE_URL=relay.url, RECEPTIONIST_VOICE_MODE="stream") as carrier:
        call = carrier.dial(phone, status_callback=False, listen=False)
        assert call.stream.wait_until(lambda: call.stream.reply_seconds > 0, 30)
        impatient()
        relay.state = "hanging"
        try:
            call.stream.press("1")
            call.stream.wait_until(lambda: False, 30)
            assert call.stream.closed and call.stream.reply_seconds > 1
            monkeypatch.setattr(call, "_new_replies", list)  # it reads them from the API, which hangs
            assert call.listen().text == ""  # Twilio's voice adds no second apology
            assert [transfer.number for transfer in call.transfers] == [FRONT_DESK]
        finally:
            relay.state = "up"
    with psycopg.connect(postgres_url) as connection:
        assert connection.execute(
            "SELECT max(number) FROM turn WHERE reply_text <> %s", [Words("spoken", "US")("trouble")]
        ).fetchone() == (0,)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux to limit another process's files")
def test_with_no_room_on_disk_the_caller_is_put_through_and_nothing_is_booked(tmp_path, sqlite_url, bookings_of):
    salon = (files("receptionist") / "templates" / "sample.toml").read_text(encoding="utf-8")
    (tmp_path / "business.toml").write_text(salon.replace("# transfer_to =", "transfer_to ="), encoding="utf-8")
    settings = {"RECEPTIONIST_VOICE_MODE": "gather", "RECEPTIONIST_START_TIME": "2027-03-01T10:00:00-05:00"}
    settings["DATABASE_URL"] = sqlite_url
    with Carrier() as carrier, ServerProcess(tmp_path, carrier.environment | settings) as server:
        carrier.connect(server.url)
        call = read_back(carrier, "+14155550210", status_callback=False)
        usual = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, usual[1]))  # its log cannot be written either
        call.say("Yes.")
        assert was_put_through(call) and was_put_through(carrier.dial("+14155550211"))
        assert readiness(carrier) == 503
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, usual)
        assert readiness(carrier) == 200
        assert bookings_of(carrier, "+14155550210") == []
        call.send_status_callback()
        assert "booked" in read_back(carrier, "+14155550212").say("Yes.").text
