from receptionist.store.tables import Conversation
from receptionist.tools.bookings import RescheduleBooking, reschedule_booking
from receptionist.web.pages.call_summaries import summarise
from tests.support.desk import CALLER, at, salon


def summary_of(desk, call):
    conversations = desk.rows(Conversation, Conversation.id == call.last.conversation_id)
    with desk.database.read() as work:
        (summary,) = summarise(work, desk.core.business(), conversations).values()
    return summary.line, [words for words, _ in summary.labels]


def test_a_booking_is_told_as_the_call_left_it(desk, call):
    call.reach_read_back()
    call.say("yes")
    (booking,) = desk.bookings()
    as_booked = (f"Booked Haircut with {booking.staff.title()} on Tue, Jan 19 at 3:00 PM.", ["Booked"])
    assert summary_of(desk, call) == as_booked
    desk.run(reschedule_booking, RescheduleBooking(booking_id=booking.id, start=at("01-20 10:00")))
    assert summary_of(desk, call) == as_booked


def test_a_chat_that_booked_moved_and_cancelled_is_not_labelled_booked(desk, owner):
    chat = desk.call(channel="chat")
    chat.reach_read_back()
    chat.say("yes", "Can I move my appointment to Wednesday at two?", "yes", "Please cancel my appointment", "yes")
    assert summary_of(desk, chat) == ("Booked Haircut, moved it, then cancelled it.", ["Booked, then cancelled"])
    for page in ("/calls", f"/calls/{chat.last.conversation_id}"):
        assert "then cancelled it" in owner.get(page).text and ">Booked<" not in owner.get(page).text


def test_a_move_and_a_message_are_both_told(desk, call):
    desk.book("01-19 15:00", phone=CALLER)
    call.say("Can I move my appointment to January 21 at two?", "yes", "Can I leave a message?", "I lost my scarf")
    line, labels = summary_of(desk, call)
    assert line.startswith("Moved Haircut from Tue, Jan 19 at 3:00 PM to Thu, Jan 21 at 2:00 PM, with Maria. Left a")
    assert labels == ["Moved a booking", "Left a message"]


def test_a_read_back_without_a_yes_is_no_booking(desk, call):
    call.reach_read_back()
    call.hang_up()
    line, labels = summary_of(desk, call)
    assert line.startswith("Left while booking") and labels == ["Gave up"]


def test_a_request_is_not_called_booked(make_desk):
    desk = make_desk(salon(services=[{"id": "haircut", "name": "Haircut", "minutes": 30, "request_only": True}]))
    call = desk.call()
    call.reach_read_back()
    call.say("yes")
    assert summary_of(desk, call)[1] == ["Made a request"]
