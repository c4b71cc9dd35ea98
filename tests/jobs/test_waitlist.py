import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import time

import pytest

from calendar_core.constraints import Days, Times
from calendar_core.tables import new_id
from receptionist.store.waitlist import WaitlistEntry, WaitlistOffer
from receptionist.tools.availability import Part
from receptionist.tools.bookings import (
    BookAppointment,
    CancelBooking,
    RescheduleBooking,
    book_appointment,
    cancel_booking,
    reschedule_booking,
)
from receptionist.tools.context import Actor, Refused
from receptionist.tools.customer_records import MergeCustomers, OneCustomer, erase_customer, merge_customers
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.waitlist import JoinWaitlist, Wish, join_waitlist
from tests.support.desk import at, salon

ANA, BEN = "+12025550141", "+12025550142"
SLOT = "01-19 15:00"


def wait(desk, name, phone, when=SLOT):
    wish = Wish(
        parts=(Part(service="haircut", staff=("maria",)),),
        days=Days.on(at(when).date()),
        times=Times.at(at(when).time()),
    )
    arguments = JoinWaitlist(customer=CustomerDetails(name=name, phone=phone), wish=wish)
    return desk.run(join_waitlist, arguments, Actor("caller", "voice", phone))[0]


def two_waiting(desk, when=SLOT):
    booking = desk.book(when)
    wait(desk, "Ana Ruiz", ANA, when)
    wait(desk, "Ben Okafor", BEN, when)
    return booking


def cancel(desk, booking):
    desk.run(cancel_booking, CancelBooking(booking_id=booking.id))


def offered(desk):
    desk.texts()
    return [to for to, body in desk.handset.texts if "has come free" in body]


def reply(desk, phone, body):
    return desk.core.conversations.receive_text(phone, body, new_id())


def rival_books(desk):
    arguments = BookAppointment(
        service="haircut", staff="maria", start=at(SLOT), customer=CustomerDetails(name="Rival")
    )
    return desk.run(book_appointment, arguments, Actor("caller", "voice", "+12025550199"))


def names(desk):
    return [booking.name for booking in desk.bookings()]


def test_a_freed_time_is_held_for_the_first_in_line_and_1_books_it(each_desk):
    desk = each_desk
    cancel(desk, two_waiting(desk))
    assert offered(desk) == [ANA]
    assert rival_books(desk).reason == "taken"
    assert "you are booked for Tuesday, January 19 at 3:00 PM" in reply(desk, ANA, "1")
    assert names(desk) == ["Ana Ruiz"] and offered(desk) == [ANA]
    assert [entry.name for entry in desk.rows(WaitlistEntry)] == ["Ben Okafor"]


def test_2_passes_it_on_and_keeps_their_place(desk):
    cancel(desk, two_waiting(desk))
    offered(desk)
    assert "still on the waitlist" in reply(desk, ANA, "2")
    assert offered(desk) == [ANA, BEN] and len(desk.rows(WaitlistEntry)) == 2


def test_silence_passes_it_on_and_in_the_end_frees_it(desk):
    cancel(desk, two_waiting(desk))
    offered(desk)
    desk.clock.now = at("01-13 10:29")
    assert offered(desk) == [ANA]
    desk.clock.now = at("01-13 10:30")
    assert offered(desk) == [ANA, BEN]
    assert "can no longer book" in reply(desk, ANA, "1")
    desk.clock.now = at("01-13 11:00")
    assert offered(desk) == [ANA, BEN] and not isinstance(rival_books(desk), Refused)


def test_a_move_frees_a_time_for_those_whom_it_suits(desk):
    booking = desk.book(SLOT)
    wait(desk, "Ana Ruiz", ANA, "01-19 10:00")
    wait(desk, "Ben Okafor", BEN)
    desk.run(reschedule_booking, RescheduleBooking(booking_id=booking.id, start=at("01-20 15:00")))
    assert offered(desk) == [BEN]


def test_nothing_is_offered_in_quiet_hours(desk):
    booking = two_waiting(desk)
    desk.clock.now = at("01-13 22:00")
    cancel(desk, booking)
    assert offered(desk) == []
    desk.clock.now = at("01-14 08:00")
    assert offered(desk) == [ANA]


@pytest.mark.parametrize(("now", "held_until"), [("01-19 13:45", [time(14)]), ("01-19 13:58", [])])
def test_an_offer_ends_when_the_notice_does(make_desk, now, held_until):
    desk = make_desk(salon(booking={"min_notice_minutes": 60}))
    booking = two_waiting(desk)
    desk.clock.now = at(now)
    cancel(desk, booking)
    offered(desk)
    assert [offer.expires_at.astimezone(at(now).tzinfo).time() for offer in desk.rows(WaitlistOffer)] == held_until


def test_someone_who_opted_out_is_passed_over(desk):
    booking = two_waiting(desk)
    reply(desk, ANA, "STOP")
    cancel(desk, booking)
    assert offered(desk) == [BEN]


def test_a_caller_at_the_read_back_keeps_the_time(desk, call):
    cancel(desk, two_waiting(desk))
    call.reach_read_back("haircut with Maria")
    assert offered(desk) == []
    call.say("Yes")
    assert names(desk) == ["Jane Doe"]


def race(*runners):
    start = threading.Barrier(len(runners))
    with ThreadPoolExecutor(len(runners)) as pool:
        return list(pool.map(lambda run: (start.wait(), run())[1], runners))


def test_an_offer_racing_a_caller_has_one_winner(each_desk):
    desk = each_desk
    cancel(desk, two_waiting(desk))
    offers, rival = race(lambda: offered(desk), lambda: rival_books(desk))
    assert offers == ([ANA] if isinstance(rival, Refused) else [])


def test_a_late_1_racing_a_caller_has_one_winner_and_says_which(each_desk):
    desk = each_desk
    cancel(desk, two_waiting(desk))
    offered(desk)
    desk.clock.now = at("01-13 10:31")
    answer, rival = race(lambda: reply(desk, ANA, "1"), lambda: rival_books(desk))
    assert names(desk) == (["Ana Ruiz"] if "you are booked" in answer else ["Rival"])
    assert isinstance(rival, Refused) == ("you are booked" in answer)


def test_erasing_a_customer_removes_their_entry_and_passes_their_offer_on(desk):
    cancel(desk, two_waiting(desk))
    ana = desk.book("01-21 10:00", name="Ana Ruiz", phone=ANA)
    offered(desk)
    desk.run(erase_customer, OneCustomer(customer_id=ana.customer_id))
    assert [entry.name for entry in desk.rows(WaitlistEntry)] == ["Ben Okafor"]
    assert offered(desk) == [ANA, BEN]


def test_an_entry_follows_a_merge(desk):
    kept, duplicate = desk.book("01-21 10:00", name="Ana Ruiz", phone=BEN), desk.book(SLOT, name="Anna", phone=ANA)
    wait(desk, "Anna", ANA)
    desk.run(merge_customers, MergeCustomers(customer_id=kept.customer_id, duplicate_id=duplicate.customer_id))
    assert [(e.customer_id, e.name, e.phone) for e in desk.rows(WaitlistEntry)] == [(kept.customer_id, "Ana Ruiz", BEN)]
