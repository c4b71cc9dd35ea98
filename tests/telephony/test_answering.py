from datetime import UTC, datetime, timedelta

import pytest

from receptionist.business import validate_business
from receptionist.conversations import Conversations
from receptionist.simulator import converse
from receptionist.simulator.tunnel import new_sid
from receptionist.store.database import Database
from receptionist.store.dialling import Dialling
from receptionist.store.schema import migrate
from receptionist.telephony.policy import Route, route_call
from tests.telephony.conftest import served, stored

FRONT_DESK, MOBILE, SHOP, PEST = "+12025550100", "+12025550111", "+12025550122", "+14155550666"
FORWARDING = ["forwards_back", "forwards_back_as_itself", "forwards_back_withheld"]


def in_mode(mode):
    return {
        "top": f'phone = "{SHOP}"\nblocked_numbers = ["(415) 555-0666"]',
        "tables": f'[answering]\nmode = "{mode}"\nring = "{MOBILE}"',
        "RECEPTIONIST_VOICE_MODE": "gather",
    }


@pytest.fixture(scope="module")
def ring_first(tmp_path_factory):
    with served(tmp_path_factory.mktemp("ring_first"), **in_mode("ring_first")) as carrier:
        yield carrier


@pytest.fixture(scope="module")
def paused(tmp_path_factory):
    with served(tmp_path_factory.mktemp("paused"), **in_mode("paused")) as carrier:
        yield carrier


def webhook(carrier, path, call_sid, caller_id, **fields):
    fields |= {"CallSid": call_sid, "From": caller_id}
    return carrier.tunnel.post(f"{carrier.tunnel.public_url}/twilio/{path}", fields).text


def test_staff_who_accept_keep_the_call(ring_first, phone):
    call = ring_first.dial(phone, staff="accepts")
    (dial,) = call.transfers
    assert (dial.number, dial.caller_id, dial.bridged) == (MOBILE, phone, True)
    assert "Press 1 to accept" in dial.whisper
    assert call.ended and call.heard.text == ""


@pytest.mark.parametrize("staff", ["no_answer", "busy", "voicemail", "declines", *FORWARDING])
def test_the_receptionist_answers_when_nobody_accepts(ring_first, phone, staff):
    with ring_first.dial(phone, staff=staff) as call:
        assert [dial.bridged for dial in call.transfers] == [False]
        assert call.heard.asked == "open"


@pytest.mark.parametrize(("time", "dials"), [("10:00", 1), ("22:00", 0)])
def test_after_hours_mode_rings_staff_only_while_open(serve, phone, time, dials):
    with serve(**in_mode("after_hours"), RECEPTIONIST_START_TIME=f"2027-03-01T{time}:00-05:00") as carrier:
        call = carrier.dial(phone, staff="no_answer")
        assert (len(call.transfers), call.heard.asked) == (dials, "open")


def test_a_paused_line_forwards_with_no_key_to_press(paused, phone):
    call = paused.dial(phone, staff="voicemail")
    assert [(dial.number, dial.whisper, dial.bridged) for dial in call.transfers] == [(MOBILE, "", True)]
    assert call.ended and call.heard.text == ""


@pytest.mark.parametrize("staff", ["no_answer", "forwards_back"])
def test_a_paused_line_that_reaches_nobody_says_so(paused, phone, staff):
    call = paused.dial(phone, staff=staff)
    assert call.ended and "cannot take your call" in call.heard.text


def test_a_paused_line_with_no_number_to_ring_is_closed():
    business = validate_business(
        {
            "name": "Shop",
            "timezone": "UTC",
            "hours": {"monday": ["9am-5pm"]},
            "services": [{"id": "cut", "name": "Cut", "minutes": 30}],
            "staff": [{"id": "maria", "name": "Maria"}],
            "answering": {"mode": "paused"},
        }
    )
    assert route_call(business, PEST, True, [], datetime(2027, 3, 1, 10, tzinfo=UTC)) is Route.CLOSED


def test_a_blocked_number_rings_nobody_and_its_texts_get_no_reply(ring_first, phone):
    call = ring_first.dial(PEST)
    assert (call.rejected, call.transfers, call.heard.text) == ("rejected", [], "")
    assert ring_first.text(PEST, "When are you open?") == []
    assert ring_first.text(phone, "When are you open?") != []


@pytest.mark.parametrize("withheld", [False, True])
@pytest.mark.parametrize("staff", FORWARDING)
def test_a_transfer_that_comes_back_ends_in_a_message(carrier, phone, staff, withheld):
    with carrier.dial("anonymous" if withheld else phone, staff=staff) as call:
        assert call.say("A person, please.").asked == "message"
        (echo,) = call.came_back
        assert echo.rejected == (None if staff == "forwards_back_withheld" else "busy")
        assert echo.transfers == []


def test_while_staff_ring_only_the_same_caller_is_turned_away_and_only_until_they_hang_up(ring_first, phone):
    first = new_sid("CA")
    dial = webhook(ring_first, "voice", first, phone)
    assert webhook(ring_first, "voice", first, phone) == dial
    assert ring_first.dial(phone).rejected == "busy"
    assert ring_first.dial("+14155550777").transfers[0].bridged
    assert ring_first.dial(SHOP).heard.asked == "open"
    webhook(ring_first, "status", first, phone, CallStatus="completed")
    assert ring_first.dial(phone).transfers[0].bridged


def test_a_caller_who_gave_up_during_the_ringing_is_not_greeted(ring_first, phone):
    call_sid = new_sid("CA")
    webhook(ring_first, "voice", call_sid, phone)
    assert "<Say" not in webhook(ring_first, "after-ring", call_sid, phone, CallStatus="completed")


@pytest.mark.parametrize("caller_id", [SHOP, FRONT_DESK, MOBILE, "+12025550199"])
def test_our_own_number_as_caller_id_counts_as_none(ring_first, caller_id):
    with ring_first.dial(caller_id, staff="no_answer") as call:
        assert call.transfers[0].caller_id == ring_first.account.phone_number
        converse(call, {"open": ["A haircut with Maria on Friday at 2 pm"], "name": ["Dana Reed"]}, until="phone")
        assert call.heard.asked == "phone"


@pytest.mark.parametrize("staff", FORWARDING)
def test_a_transfer_does_not_loop_while_the_database_is_down(carrier, phone, monkeypatch, staff):
    def fail(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr(Dialling, "ringing_for_others", fail)
    monkeypatch.setattr(Conversations, "start", fail)
    call = carrier.dial(phone, staff=staff)
    assert call.ended and len(call.came_back) == 1


def test_another_process_sees_a_dial_until_it_is_accepted_or_runs_out(database_url):
    now = datetime(2027, 3, 1, 10, tzinfo=UTC)
    databases = [Database(database_url, lambda: now) for _ in range(2)]
    migrate(databases[0])
    here, there = map(Dialling, databases)
    here.begin("accepted", MOBILE, PEST, 20)
    here.begin("lost", MOBILE, SHOP, 20)
    there.stop("accepted", accepted=True)
    assert [dial.shown_caller_id for dial in there.ringing_for_others("new")] == [SHOP]
    now += timedelta(minutes=1)
    assert there.ringing_for_others("new") == []
    assert (here.stop("accepted"), here.stop("lost")) == (True, False)
    for database in databases:
        database.close()


@pytest.mark.speech
def test_a_call_that_staff_miss_still_gets_its_stream(serve, phone):
    with serve(**in_mode("ring_first") | {"RECEPTIONIST_VOICE_MODE": "stream"}) as carrier:
        call = carrier.dial(phone, staff="forwards_back")
        assert call.stream.reply_seconds > 0 and call.heard.asked == "open"


def test_one_bad_gateway_on_each_webhook_ends_no_call(ring_first, phone, monkeypatch):
    asked = []

    def every_other_request(path):
        asked.append(path)
        return path not in ("/twilio/voice", "/twilio/status") and asked.count(path) % 2 == 1

    monkeypatch.setattr(ring_first.tunnel, "proxy_fails", every_other_request)
    call = ring_first.dial(phone, staff="declines")
    assert call.heard.asked == "open"
    assert not call.press("0").ended and len(call.transfers) == 2
    assert {"ring/offer", "ring/answer", "after-ring", "gather", "after-transfer"} <= {path[8:] for path in asked}


def outcome_of(carrier, call_sid):
    return carrier.tunnel.api(f"/api/calls/{call_sid}")["outcome"]


def missed_calls(folder):
    return stored(folder, "SELECT phone FROM inbox_item WHERE kind = 'missed_call' AND done_at IS NULL")


@pytest.mark.parametrize("mode", ["ring_first", "paused"])
def test_a_call_that_staff_take_is_logged_and_needs_nothing_more(serve, phone, tmp_path, mode):
    with serve(**in_mode(mode)) as carrier:
        call = carrier.dial(phone, staff="accepts")
        assert outcome_of(carrier, call.sid) == "taken_by_staff"
    assert stored(tmp_path, "SELECT phone, ended_at IS NOT NULL FROM conversation") == [(phone, 1)]
    assert missed_calls(tmp_path) == []


def test_calls_that_ring_out_while_paused_are_one_inbox_item_for_each_caller(serve, phone, tmp_path):
    with serve(**in_mode("paused")) as carrier:
        calls = [carrier.dial(phone, staff=staff) for staff in ("no_answer", "busy", "forwards_back")]
        calls.append(carrier.dial("anonymous", staff="forwards_back_withheld"))
        carrier.dial(PEST)
        assert [outcome_of(carrier, call.sid) for call in calls] == ["missed"] * 4
    assert missed_calls(tmp_path) == [(phone,), (None,)] and len(stored(tmp_path, "SELECT id FROM conversation")) == 4


@pytest.mark.parametrize("ending", ["after-ring", "status"])
def test_a_caller_who_gives_up_while_staff_ring_is_a_missed_call(serve, phone, tmp_path, ending):
    with serve(**in_mode("ring_first")) as carrier:
        webhook(carrier, "voice", sid := new_sid("CA"), phone)
        for _ in range(2):
            webhook(carrier, ending, sid, phone, CallStatus="completed")
        assert outcome_of(carrier, sid) == "missed"
    assert missed_calls(tmp_path) == [(phone,)]


def test_a_forwarded_call_whose_end_is_reported_first_still_counts_as_taken(serve, phone, tmp_path):
    with serve(**in_mode("paused")) as carrier:
        webhook(carrier, "voice", sid := new_sid("CA"), phone)
        webhook(carrier, "status", sid, phone, CallStatus="completed", CallDuration="95")
        webhook(carrier, "after-forward", sid, phone, CallStatus="completed", DialCallStatus="completed")
        assert outcome_of(carrier, sid) == "taken_by_staff"
    assert missed_calls(tmp_path) == []
