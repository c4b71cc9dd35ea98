import asyncio

import pytest
from baresip import Runtime

from receptionist.store.dialling import Dialling
from receptionist.telephony import policy
from tests.telephony.sip.conftest import FRONT_DESK, tone, until

PEST = "+14155550066"
RING_FIRST = {"top": f'blocked_numbers = ["{PEST}"]', "tables": '[answering]\nmode = "ring_first"'}


def asking_for_a_person(office, phone, **options):
    call = office.answered(phone, **options)
    call.stream.press("0")
    return call


def staff_phone(office):
    """Once whoever picked up has begun to hear the offer."""
    [staff] = until(lambda: office.trunk.dialled)
    until(lambda: staff.stream.reply_seconds > 0)
    return staff


def hear_each_other(*calls):
    for speaker, listener in (calls, calls[::-1]):
        listener.stream.wait_until(lambda stream=listener.stream: stream.quiet_seconds > 0.1, 15)
        listener.stream.expect_reply()
        speaker.stream.speak(tone(0.3))
        until(lambda stream=listener.stream: stream.reply_seconds > 0.1)
    return True


def test_a_transfer_is_a_refer_to_the_trunk_whatever_the_headers_name(office, phone):
    elsewhere = "<sip:+19005550123@127.0.0.9>"
    call = asking_for_a_person(office, phone, headers={"Diversion": elsewhere, "Refer-To": elsewhere})
    until(lambda: call.ended and office.is_idle())
    assert office.trunk.referred_to == [f"sip:{FRONT_DESK}@127.0.0.1:{office.trunk.port};transport=udp"]
    assert office.record(call)["outcome"] == "transferred" and office.trunk.dialled == []


def test_when_nobody_answers_a_refer_the_caller_comes_back_to_leave_a_message(office, phone):
    office.trunk.referrals_end_in = 480
    call = asking_for_a_person(office, phone)
    until(lambda: office.record(call)["asked"] == "message")
    office.hear_out(call)
    office.say(call, "Please ring me back about my hair.")
    assert office.trunk.dialled == [] and until(lambda: office.inbox(phone))


def test_where_refer_is_refused_a_second_leg_is_joined_once_staff_accept(office, phone):
    office.trunk.referrals_end_in = None
    call = asking_for_a_person(office, phone)
    staff = staff_phone(office)
    assert staff.invite.uri.startswith(f"sip:{FRONT_DESK}@") and phone in staff.invite.get_header("P-Asserted-Identity")
    staff.stream.press("1")
    until(lambda: office.record(call)["outcome"] == "transferred")
    assert hear_each_other(call, staff)
    staff.hang_up()
    until(lambda: call.ended)


@pytest.mark.parametrize("staff", [486, "no_answer", "declines"])
def test_when_a_second_leg_is_not_taken_the_caller_comes_back(office, phone, monkeypatch, staff):
    monkeypatch.setattr(policy, "TRANSFER_RING_SECONDS", 0.5 if staff == "no_answer" else 20)
    office.trunk.referrals_end_in, office.trunk.staff = None, 200 if staff == "declines" else staff
    call = asking_for_a_person(office, phone)
    if staff == "declines":
        staff_phone(office).stream.press("2")
    until(lambda: office.record(call)["asked"] == "message")
    assert until(lambda: office.trunk.dialled[0].ended) and not call.ended


def test_a_caller_who_gives_up_stops_the_ringing(office, phone):
    office.trunk.referrals_end_in, office.trunk.staff = None, "no_answer"
    call = asking_for_a_person(office, phone)
    [staff] = until(lambda: office.trunk.dialled)
    call.stream.expect_reply()
    until(lambda: call.stream.reply_seconds > 0.2)  # the ringing tone
    call.hang_up()
    assert staff.wait_for_answer() == 487


def test_with_the_database_failing_a_new_call_goes_to_staff(office, phone, monkeypatch):
    monkeypatch.setattr(Dialling, "ringing_for_others", lambda *_: 1 / 0)
    call = office.answered(phone)
    until(lambda: call.ended)
    assert office.trunk.referred_to[0].startswith(f"sip:{FRONT_DESK}@")


def test_staff_who_are_rung_first_take_the_call_with_a_key(open_office, phone):
    office = open_office(**RING_FIRST)
    call = office.ring(phone)
    staff = staff_phone(office)
    assert call.status is None
    staff.stream.press("1")
    assert call.wait_for_answer() == 200 and hear_each_other(call, staff)
    call.hang_up()
    until(lambda: staff.ended and office.is_idle())
    assert office.record(call)["outcome"] == "taken_by_staff"


def test_our_own_dial_coming_back_is_refused_and_the_receptionist_answers(open_office, phone):
    office = open_office(**RING_FIRST)
    office.trunk.staff = "no_answer"
    call = office.ring(phone)
    until(lambda: office.trunk.dialled)
    assert office.ring(phone).wait_for_answer() == 486
    assert office.ring(FRONT_DESK).wait_for_answer() == 486
    office.trunk.do(lambda: office.trunk.dialled[0].incoming.reject(486))
    assert call.wait_for_answer() == 200 and len(office.trunk.dialled) == 1
    assert office.record(call)["asked"] == "open"


def test_a_blocked_number_is_refused_however_the_line_writes_it(open_office):
    office = open_office(**RING_FIRST)
    assert {office.ring(written).wait_for_answer() for written in (PEST, PEST[1:], PEST[2:])} == {486}
    assert office.trunk.dialled == []


def test_a_redirect_to_another_number_is_not_followed(open_office, phone):
    office = open_office(**RING_FIRST)
    office.trunk.staff = "no_answer"
    call = office.ring(phone)
    [staff] = until(lambda: office.trunk.dialled)
    contact = f"<sip:+19005550123@127.0.0.1:{office.trunk.port}>"
    moved = staff.dialog.create_response(staff.invite, 302, "Moved Temporarily", contact=contact)
    office.trunk.do(lambda: office.trunk.client.transport.send_reply(moved))
    assert call.wait_for_answer() == 200
    assert [each.invite.uri for each in office.trunk.dialled] == [staff.invite.uri]


def test_when_we_are_full_a_call_goes_to_staff_or_gets_a_busy_signal(open_office, phone, monkeypatch):
    async def on_a_busy_server(*arguments, command=Runtime.cmd, **options):
        result = await command(*arguments, **options)
        await asyncio.sleep(0.05)  # staff have picked up before we know that we have dialled
        return result

    monkeypatch.setattr(Runtime, "cmd", on_a_busy_server)
    office = open_office(RECEPTIONIST_MOST_STREAM_CALLS="1", RECEPTIONIST_SIP_DIAL_FORMAT="national")
    first = office.answered("+14155550098")
    second = office.ring("+14155550097")
    assert second.wait_for_answer() == 200 and hear_each_other(second, office.trunk.dialled[0])
    assert office.trunk.dialled[0].invite.uri.startswith(f"sip:{FRONT_DESK[2:]}@")

    office.trunk.staff = 486
    assert office.ring(phone).wait_for_answer() == 486
    assert until(lambda: office.inbox(phone)) == ["missed_call"]

    first.hang_up()
    second.hang_up()
    until(office.is_idle)
    assert office.record(office.answered(phone))["asked"] == "open"
