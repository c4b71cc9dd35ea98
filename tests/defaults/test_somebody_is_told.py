import shutil
from types import SimpleNamespace

from sqlalchemy import event

from receptionist.simulator import Fault
from receptionist.tools import displacement
from receptionist.tools.blocks import BlockTime, block_time
from tests.jobs.test_waitlist import ANA, BEN, cancel, two_waiting
from tests.support.desk import CALLER, at, salon

FRONT_DESK, FIRST, SECOND = "+12025550100", "+12025550111", "+12025550112"
LEAK = [{"phrases": ["water everywhere"], "advice": "Turn the water off."}]


def untouched(**changes):
    return salon(alerts={}, urgent=LEAK, **changes)


def ring_urgently(desk, staff="no_answer"):
    call = desk.carrier.dial(CALLER, staff=staff)
    call.say("There is water everywhere")
    call.hang_up()
    return call


def test_a_message_reaches_the_phone_for_transfers_until_the_owner_says_otherwise(serve):
    for business, told in ((untouched(), FRONT_DESK), (salon(alerts={"phones": [SECOND]}, on_call=FIRST), SECOND)):
        desk = serve(business)
        call = desk.carrier.dial(CALLER)
        call.say("I'd like to leave a message")
        call.say("I left my scarf on the chair")
        assert desk.sent(told) == []
        call.hang_up()
        desk.clock.advance(seconds=10)
        assert "scarf" in desk.sent(told)[0]
        assert {message.to for message in desk.carrier.texts.messages} == {told}


def test_an_urgent_call_is_raised_with_one_more_person_each_time_until_somebody_takes_it(serve):
    desk = serve(untouched(on_call=[FIRST, SECOND]))
    desk.clock.now = at("01-13 23:00")
    ring_urgently(desk)

    def counts(by):
        return [sum("URGENT" in text for text in desk.sent(phone, by)) for phone in (FIRST, SECOND, FRONT_DESK)]

    assert counts("01-13 23:04") == [1, 0, 0]
    assert counts("01-13 23:05") == [2, 1, 0]
    assert counts("01-13 23:10") == [3, 2, 1]
    assert "It is yours" in desk.text("1", SECOND)
    assert counts("01-14 07:00") == [3, 2, 1]
    assert f"Taken by {SECOND}" in desk.page("/inbox")


def test_an_urgent_call_that_staff_accepted_is_not_raised_again(serve):
    desk = serve(untouched(on_call=FIRST))
    ring_urgently(desk, "accepts")
    assert len(desk.sent(FIRST)) == len(desk.sent(FIRST, by="01-13 12:00")) == 1


def test_an_alert_to_a_landline_goes_to_the_next_phone_and_with_none_left_the_dashboard_says_so(serve):
    desk = serve(untouched(on_call=FIRST))
    desk.text("There is water everywhere")
    desk.sent()
    desk.report(FIRST, "undelivered", 30006)
    assert "water everywhere" in desk.sent(FRONT_DESK)[0]
    assert desk.open_items("text_failed")[0].phone == CALLER
    assert "Nobody is told" not in desk.page("/")
    desk.report(FRONT_DESK, "undelivered", 30006)
    assert "Nobody is told" in desk.page("/")
    assert "Nobody is told" in serve(untouched(transfer_to=None)).page("/")


def test_chatter_has_its_own_budget_and_no_cap_stops_an_urgent_alert(serve):
    desk = serve(untouched(on_call=FIRST, texts={"max_per_day": 2}))
    answers = [desk.text("When are you open?", f"+1415555012{number}") for number in range(4)]
    assert list(map(bool, answers)) == [True, True, False, False]
    desk.book("01-15 15:00", phone=CALLER)
    desk.sent()
    assert len(desk.sent(by="01-14 09:00")) == 1 and desk.text("When is my appointment?")
    for hour in (11, 12, 13):
        desk.book(f"01-14 {hour}:00")  # each is an alert
    assert len(desk.sent(FIRST)) == 2
    ring_urgently(desk)
    assert "URGENT" in desk.sent(FIRST)[2]


def test_a_spell_of_401_pauses_texts_tells_staff_once_and_loses_nothing_current(desk):
    account = desk.carrier.account
    token = account.auth_token
    freed = two_waiting(desk, "01-20 10:00")
    desk.carrier.texts.faults.append(Fault(500, sent_anyway=True))
    desk.book("01-19 10:00", phone="+12025550150", name="Went Already")
    desk.sent()
    object.__setattr__(account, "auth_token", "rotated")
    desk.book("01-19 15:00", phone=CALLER)
    short_lived = desk.book("01-19 16:00", phone=SECOND, name="Kim Cho")
    desk.sent()
    cancel(desk, short_lived)
    cancel(desk, freed)
    for hour in range(11, 20):
        assert desk.sent(by=f"01-13 {hour}:00") == []
    (item,) = desk.inbox()
    assert "TWILIO_AUTH_TOKEN" in item.text and "Texts are not going out" in desk.page("/")
    object.__setattr__(account, "auth_token", token)
    assert len(desk.sent(by="01-13 19:02")) == len(desk.sent("+12025550150")) == 1
    assert ["cancelled" in text for text in desk.sent(SECOND)] == [True]
    assert len(desk.sent(ANA, by="01-13 19:04")) == 1 and desk.sent(BEN) == []
    assert desk.open_items() == [] and "not going out" not in desk.page("/")


def test_a_fault_that_is_only_reported_later_is_probed_with_one_text_at_a_time(desk, caplog):
    desk.book("01-19 15:00", phone=CALLER)
    desk.sent()
    desk.report(CALLER, "undelivered", 30034)
    assert "TEXTS ARE FAILING" in caplog.text and "A2P 10DLC" in desk.page("/texts")
    desk.book("01-19 16:00", phone=SECOND, name="Kim Cho")
    desk.sent()
    assert (len(desk.sent(by="01-13 10:15")), desk.sent(SECOND)) == (2, [])
    desk.report(CALLER, "undelivered", 30034)
    assert (len(desk.sent(by="01-13 10:30")), desk.sent(SECOND)) == (3, [])
    desk.report(CALLER, "delivered")
    assert len(desk.sent(SECOND)) == 1
    assert [bool(item.done_at) for item in desk.inbox()] == [True]


def test_staff_are_told_to_ring_somebody_whose_cancellation_cannot_be_texted(desk):
    booking = desk.book("01-19 15:00", phone=CALLER)
    desk.text("STOP")
    desk.sent()
    desk.web.delete(f"/api/bookings/{booking.id}").raise_for_status()
    assert desk.sent() == []
    assert [(item.name, item.phone, item.booking_id) for item in desk.inbox()] == [("Pat Lee", CALLER, booking.id)]


def test_a_reminder_for_blocked_time_waits_and_staff_are_told_whom_to_ring(desk):
    booking = desk.book("01-15 15:00", phone=CALLER)
    day = {"start": at("01-15 09:00"), "end": at("01-15 18:00")}
    desk.run(block_time, BlockTime(resources=("maria",), cover_bookings=True, **day))
    assert len(desk.sent(by="01-14 15:00")) == len(desk.sent(by="01-14 18:00")) == 1
    assert [(item.name, item.phone) for item in desk.open_items("reminder_held")] == [("Pat Lee", CALLER)]
    desk.run(displacement.settle, displacement.Settle(booking_ids=(booking.id,), displacement="kept"))
    assert "Reply 1" in desk.sent()[1] and desk.open_items() == []


def test_a_reminder_for_a_day_that_the_business_file_closed_waits_too(serve):
    before = serve()
    before.book("01-15 15:00", phone=CALLER)
    before.sent()
    desk = serve(salon(closures=[{"from": "2027-01-15"}]))
    assert desk.sent(by="01-14 15:00") == [] and desk.open_items("reminder_held")


def test_readiness_needs_a_write_and_room_on_the_disk(desk, monkeypatch):
    def refuse(connection, _cursor, statement, *_):
        if statement.startswith(("INSERT", "UPDATE")):
            connection.connection.driver_connection.execute("PRAGMA query_only = ON")

    assert desk.web.get("/readyz").status_code == 200
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
        assert desk.web.get("/readyz").status_code == 503
    event.listen(desk.database.engine, "before_cursor_execute", refuse)
    assert desk.web.get("/readyz").status_code == 503


def test_the_on_call_numbers_are_rung_in_order_and_then_a_message_is_taken(serve):
    third = "+12025550113"
    call = serve(untouched(on_call=[FIRST, SECOND, third])).carrier.dial(CALLER, staff="no_answer")
    assert call.say("There is water everywhere").asked == "message"
    assert [transfer.number for transfer in call.transfers] == [FIRST, SECOND, third]


def test_an_urgent_text_that_may_not_be_answered_still_raises_the_alarm(serve):
    desk = serve(untouched())
    desk.text("STOP")
    assert desk.text("There is water everywhere") == ""
    assert "URGENT" in desk.sent(FRONT_DESK)[0]


def test_while_a_cap_is_reached_the_reference_is_read_out_in_place_of_a_promise(serve):
    desk = serve(salon(texts={"max_per_day": 1}))
    assert "text" in desk.at_the_read_back(phone=ANA).say("Yes").text
    desk.sent()
    said = desk.at_the_read_back("A haircut with Maria on Tuesday at 4 pm").say("Yes").text
    assert "reference" in said and "text" not in said
