from receptionist.jobs.worker import MAX_ATTEMPTS
from receptionist.notifications.sms import SmsError
from receptionist.store.outbox import OutboxRow
from receptionist.tools.notifying import enqueue_notice
from tests.support.desk import CALLER


def fail_with(desk, error, after_sending=False):
    send = desk.handset.send

    def failing(*arguments):
        if after_sending:
            send(*arguments)
        raise error

    desk.handset.send = failing


def test_a_confirmation_names_the_business_the_time_and_the_reference(each_desk):
    booking = each_desk.book("01-19 15:00", phone=CALLER)
    with each_desk.database.write() as work:
        enqueue_notice(work, "text", booking, "confirmation")
        work.commit()
    (text,) = each_desk.texts()
    assert all(words in text for words in ("Willow Hair Studio", "January 19 at 3:00 PM", booking.reference))


def test_a_text_whose_outcome_is_unknown_is_looked_up_and_not_resent(desk):
    fail_with(desk, SmsError("timed out"), after_sending=True)
    desk.book("01-19 15:00", phone=CALLER)
    desk.texts()
    desk.clock.advance(minutes=1)
    assert len(desk.texts()) == 1
    assert [(row.state, row.attempts) for row in desk.rows(OutboxRow, OutboxRow.key.startswith("text:"))] == [
        ("done", 2)
    ]


def test_a_text_that_keeps_failing_goes_to_staff_and_the_booking_stays(desk):
    fail_with(desk, SmsError("Twilio answered 503"))
    desk.book("01-19 15:00", phone=CALLER)
    for _ in range(MAX_ATTEMPTS):
        assert desk.inbox() == []
        desk.texts()
        desk.clock.advance(hours=1)
    assert [item.kind for item in desk.inbox()] == ["text_failed"] and len(desk.bookings()) == 1
