from receptionist.tools.access import TRIES_FOR_A_BOOKING, UnlockBooking, unlock_booking
from receptionist.tools.bookings import CancelBooking, ListBookings, cancel_booking, list_bookings
from receptionist.tools.context import Actor, Refused
from tests.support.desk import CALLER, salon


def stranger(number=0):
    return Actor("caller", "voice", phone=f"+120255501{number:02}", conversation_id=f"c{number}")


def test_a_caller_sees_and_changes_only_the_bookings_of_their_number(each_desk):
    booking = each_desk.book("01-19 15:00", phone=CALLER)
    for actor in (stranger(), Actor("caller", "voice")):
        assert each_desk.run(list_bookings, ListBookings(phone=CALLER), actor) == []
        assert each_desk.run(cancel_booking, CancelBooking(booking_id=booking.id), actor) == Refused("not_found")


def test_a_spoken_number_unlocks_nothing(desk):
    desk.book("01-14 09:00", name="Jane Doe", phone=CALLER)
    call = desk.call(phone=None)
    call.say("A haircut on Friday at ten for Jane Doe", "202 555 0134", "Yes")
    assert "January 14" not in call.say("When are my appointments?").text


def test_wrong_names_lock_a_booking_for_everyone_until_tomorrow(each_desk):
    reference = each_desk.book("01-19 15:00", name="Catherine Fox").reference
    for attempt in range(TRIES_FOR_A_BOOKING):
        wrong = UnlockBooking(reference=reference, name="Bob Stone")
        assert each_desk.run(unlock_booking, wrong, stranger(attempt)) == Refused("not_found")
    right = UnlockBooking(reference=reference, name="Kathryn Fox")
    assert each_desk.run(unlock_booking, right, stranger(9)) == Refused("too_many_tries")
    each_desk.clock.advance(days=1)
    assert each_desk.run(unlock_booking, right, stranger(9))[0].reference == reference


def test_one_number_cannot_fill_the_calendar(make_desk):
    desk = make_desk(salon(booking={"max_bookings_per_number": 1}))
    desk.book("01-14 09:00", phone=CALLER)
    assert "can't add another" in desk.call().say("A haircut on Friday at ten").text


def test_withheld_callers_share_one_cap(make_desk):
    desk = make_desk(salon(booking={"max_withheld_bookings": 1}))
    assert desk.call(None).say("A haircut on Friday at ten for Jane Doe", "202 555 0177", "Yes").wrote
    assert "can't add another" in desk.call(None).say("A haircut on Friday at two").text
    assert desk.call().say("A haircut on Friday at two").asked == "name"


def test_past_the_cap_on_holds_a_time_is_not_kept(make_desk):
    desk = make_desk(salon(booking={"max_holds": 1}))
    desk.call("+12025550101").reach_read_back(when="Monday at ten")
    unheld = desk.call("+12025550102")
    unheld.reach_read_back(when="Monday at three")
    desk.book("01-18 15:00")
    assert unheld.say("Yes").asked == "offer_alternative"
