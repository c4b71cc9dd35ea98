import pytest

from receptionist.store.outbox import Delivery
from receptionist.tools.attendance import MarkAttendance, mark_attendance
from receptionist.tools.bookings import CancelBooking, cancel_booking
from receptionist.tools.business import AddFaq, add_faq
from receptionist.tools.customer_records import EditCustomer, edit_customer
from receptionist.tools.deliveries import Retry, note_status, retry
from receptionist.tools.inbox import LeaveForStaff, leave_for_staff
from tests.support.desk import CALLER, salon


def states(desk):
    return [item.closed_because if item.done_at else "open" for item in desk.inbox()]


def leave(desk, kind, booking=None, text="Something"):
    about = {"booking_id": booking.id, "name": booking.name} if booking else {}
    desk.run(leave_for_staff, LeaveForStaff(kind=kind, text=text, phone=CALLER, **about))


def fail_the_text(desk):
    desk.texts()
    (delivery,) = desk.rows(Delivery)
    with desk.database.write() as work:
        note_status(work, delivery.callback_key, "undelivered", 30007)
        work.commit()
    return Retry(outbox_id=delivery.outbox_id)


def test_a_failed_text_has_one_open_item_until_it_is_sent(desk):
    desk.book("01-19 15:00", phone=CALLER)
    desk.run(retry, fail_the_text(desk))
    assert states(desk) == ["open"]
    desk.run(retry, fail_the_text(desk))  # the carrier took it, which closed the first item, and then it failed
    assert states(desk).count("open") == 1
    desk.texts()
    assert states(desk) == ["It was sent after all."] * 2


class TestRequests:
    @pytest.fixture
    def desk(self, make_desk):
        return make_desk(salon(services=[{"id": "haircut", "name": "Haircut", "minutes": 30, "request_only": True}]))

    def test_one_that_is_withdrawn_closes(self, desk, call):
        call.reach_read_back()
        call.say("yes")
        assert states(desk) == ["open"]
        desk.call().say("Please cancel my appointment", "yes")
        assert states(desk) == ["The request was withdrawn."]

    def test_a_series_waits_while_any_date_does(self, desk, call):
        call.reach_read_back(when="Tuesday at three, every week for three weeks")
        call.say("yes")
        first, second, _ = desk.bookings()
        desk.run(cancel_booking, CancelBooking(booking_id=first.id))
        assert [(item.done_at, item.booking_id) for item in desk.inbox()] == [(None, second.id)]


def test_every_question_that_the_faq_now_answers_closes(desk):
    for question in ("Do you sell shampoo?", "do you sell shampoo", "Can I bring my iguana?"):
        leave(desk, "question", text=question)
    desk.run(add_faq, AddFaq(question="Do you sell shampoo?", answer="Three kinds."))
    desk.core.worker.drain()
    assert [item.text for item in desk.inbox() if not item.done_at] == ["Can I bring my iguana?"]


def test_a_caller_who_gave_up_and_then_booked_needs_no_call_but_their_message_does(desk, call):
    call.reach_read_back()
    call.hang_up()
    leave(desk, "message")
    desk.book("01-20 15:00", phone="+12025550177")
    assert states(desk) == ["open", "open"]
    desk.book("01-19 15:00", phone=CALLER)
    assert states(desk) == ["They have booked since.", "open"]


def test_a_name_that_staff_correct_is_no_longer_in_doubt(desk):
    booking = desk.book("01-19 15:00", phone=CALLER)
    leave(desk, "unsure_name", booking)
    for name, wanted in (("Pat Lee", "open"), ("Pat Leigh", "The name has been corrected.")):
        desk.run(edit_customer, EditCustomer(customer_id=booking.customer_id, name=name, phone=CALLER, notes="Tea"))
        assert states(desk) == [wanted]


def test_running_late_closes_once_they_have_been(desk):
    booking = desk.book("01-13 15:00", phone=CALLER)
    leave(desk, "running_late", booking)
    desk.clock.advance(hours=6)
    desk.run(mark_attendance, MarkAttendance(booking_id=booking.id, status="completed"))
    assert states(desk) == ["Their attendance has been marked."]
