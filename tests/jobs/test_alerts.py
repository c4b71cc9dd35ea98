import pytest

from receptionist.notifications.sms import SmsError
from receptionist.notifications.wording import segments
from receptionist.store.outbox import OutboxRow
from receptionist.tools.bookings import CancelBooking, RescheduleBooking, cancel_booking, reschedule_booking
from receptionist.tools.business import SaveBusiness, save_business
from receptionist.tools.context import Actor
from receptionist.tools.inbox import LeaveForStaff, MarkDone, leave_for_staff, mark_done
from tests.support.desk import CALLER, at, salon
from tests.support.mailbox import running_mailbox

OWNER = "+12025550177"


def alerting(**alerts):
    return salon(alerts={"phones": [OWNER]} | alerts)


def alerts(desk, when=None):
    if when:
        desk.clock.advance(seconds=(at(when) - desk.clock()).total_seconds())
    desk.core.worker.drain()
    return [body for to, body in desk.handset.texts if to == OWNER]


def leave(desk, kind="message", text="Please ring me", **more):
    return desk.run(leave_for_staff, LeaveForStaff(kind=kind, text=text, name="Pat Lee", phone=CALLER, **more))


def test_a_long_message_is_cut_to_two_segments_by_text_and_whole_by_email(make_desk):
    with running_mailbox() as mailbox:
        desk = make_desk(alerting(emails=["owner@example.com"]), public_url="https://desk.example", **mailbox.settings)
        leave(desk, text="word " * 500 + "end")
        (text,) = alerts(desk)
    assert CALLER in text and text.endswith("... https://desk.example/inbox") and segments(text) == 2
    assert "word end" in mailbox.messages[0].get_content()
    assert mailbox.messages[0].get_content().startswith("Left by Pat Lee")


def test_an_alert_waits_for_the_number_that_the_caller_is_about_to_give(make_desk):
    desk = make_desk(alerting())
    call = desk.call(phone=None)
    call.say("I'd like to leave a message", "Please tell Maria that I lost my scarf")
    assert desk.inbox() and alerts(desk) == []
    if call.last.asked == "name":
        call.say("Jane Doe")
    call.say("202 555 0188")
    (text,) = alerts(desk, "01-13 10:01")
    assert "scarf" in text and "+12025550188" in text


def test_only_urgent_alerts_are_texted_in_quiet_hours(make_desk):
    desk = make_desk(alerting())
    alerts(desk, "01-13 23:00")
    leave(desk, text="No hurry")
    desk.run(mark_done, MarkDone(item_id=leave(desk, text="Dealt with overnight").id))
    urgent = leave(desk, "urgent", "Burst pipe", urgent=True)
    assert ["URGENT" in text for text in alerts(desk)] == [True]
    desk.run(mark_done, MarkDone(item_id=urgent.id))
    assert len(alerts(desk, "01-14 07:59")) == 1
    assert ["No hurry" in text for text in alerts(desk, "01-14 08:00")] == [False, True]


def test_staff_choose_their_topics_but_always_get_what_is_urgent(make_desk):
    desk = make_desk(alerting(on=["requests"]))
    desk.book("01-13 15:00")
    for kind in ("message", "request", "emergency"):
        leave(desk, kind)
    assert [text.split(".")[0].split(": ")[1] for text in alerts(desk)] == ["New request", "URGENT emergency call"]


def test_only_changes_that_touch_today_are_alerted(make_desk, database_url):
    desk = make_desk(alerting(), url=database_url)
    booking = desk.book("01-13 15:00")
    assert "Booked for today" in alerts(desk)[0]
    desk.run(reschedule_booking, RescheduleBooking(booking_id=booking.id, start=at("01-19 11:00")))
    desk.run(cancel_booking, CancelBooking(booking_id=booking.id))
    _, moved = alerts(desk)
    assert "January 19 at 11:00 AM, instead of Wednesday, January 13 at 3:00 PM" in moved


def test_a_cancellation_that_cannot_wait_for_quiet_hours_to_end_goes_at_once(make_desk):
    desk = make_desk(salon(alerts={"phones": [OWNER]}, texts={"quiet_hours": "9pm-10am"}))
    early, late = desk.book("01-14 10:00"), desk.book("01-14 15:00")
    alerts(desk, "01-14 07:00")
    for booking in (early, late):
        desk.run(cancel_booking, CancelBooking(booking_id=booking.id))
    assert ["10:00 AM" in text for text in alerts(desk)] == [True]
    assert len(alerts(desk, "01-14 10:00")) == 2


def test_a_rehearsal_alerts_nobody(make_desk):
    desk = make_desk(alerting())
    turn = desk.core.conversations.start("chat", phone=CALLER, rehearsal=True)
    actor = Actor("caller", "chat", conversation_id=turn.conversation_id, rehearsal=True)
    desk.run(leave_for_staff, LeaveForStaff(kind="urgent", text="Only a test", urgent=True), actor)
    assert alerts(desk) == []


def test_discreet_mode_keeps_the_message_and_the_service_out(make_desk):
    desk = make_desk(salon(alerts={"phones": [OWNER]}, privacy={"discreet": True}))
    leave(desk, text="About my rash", booking_id=desk.book("01-19 15:00").id)
    (text,) = alerts(desk)
    assert "rash" not in text and "haircut" not in text.lower()


def test_an_alert_that_fails_raises_no_further_alert(make_desk):
    desk = make_desk(alerting())

    def refuse(*_):
        raise SmsError("Twilio answered 400", permanent=True)

    desk.handset.send = refuse
    leave(desk)
    alerts(desk)
    assert sorted(item.kind for item in desk.inbox()) == ["message", "text_failed"]
    assert [row.state for row in desk.rows(OutboxRow, OutboxRow.kind == "text")] == ["dead"]


def test_the_summary_goes_once_a_day_across_processes_and_restarts(make_desk, database_url):
    business = alerting(summary_at="7:30am", on=[])
    one, other = make_desk(business, url=database_url), make_desk(business, url=database_url)
    assert alerts(one) == []
    for when in ("01-14 11:00", "01-14 15:00", "01-15 12:00"):
        one.book(when)
    assert alerts(one, "01-14 07:29") == []
    (text,) = alerts(one, "01-14 07:30")
    assert "2 appointments, the first at 11:00 AM" in text
    assert alerts(other, "01-14 07:31") == alerts(make_desk(business, url=database_url), "01-14 07:32") == []
    (text,) = alerts(other, "01-15 07:30")
    assert "1 appointment," in text


@pytest.mark.parametrize(("back_at", "sent"), [("01-16 09:00", 1), ("01-16 14:00", 0)])
def test_downtime_brings_no_stale_summaries(make_desk, back_at, sent):
    desk = make_desk(alerting(summary_at="7:30am", on=[]))
    leave(desk)
    assert len(alerts(desk, back_at)) == sent
    assert len(alerts(desk, "01-17 07:30")) == sent + 1


def test_the_summary_keeps_its_local_time_across_a_clock_change(make_desk):
    desk = make_desk(alerting(summary_at="7:30am", on=[]))
    leave(desk)
    assert len(alerts(desk, "03-13 07:30")) == len(alerts(desk, "03-14 07:29")) == 1
    assert len(alerts(desk, "03-14 07:30")) == 2


def test_the_summary_follows_a_new_time_without_a_restart(make_desk):
    before = alerting(summary_at="7:30am", on=[])
    desk = make_desk(before)
    leave(desk)
    assert len(alerts(desk)) == 1
    desk.run(
        save_business, SaveBusiness(document=alerting(summary_at="8am", on=[]).as_document(), based_on=before.version)
    )
    assert len(alerts(desk, "01-14 07:45")) == 1
    assert len(alerts(desk, "01-14 08:00")) == 2


@pytest.mark.parametrize("kind", ["calendar_stale", "calendar_collision", "backup_failed"])
def test_trouble_is_told_whatever_the_topics_and_a_burst_is_one_alert(make_desk, kind):
    desk = make_desk(alerting(on=["requests"]))
    for _ in range(3):
        leave(desk, kind, "Here is the cause")
    (text,) = alerts(desk)
    assert "Here is the cause" in text and "Left by" not in text
