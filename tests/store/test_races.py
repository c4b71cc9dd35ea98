import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise

import pytest

from receptionist.store.tables import Customer
from receptionist.tools.bookings import BookAppointment, book_appointment
from receptionist.tools.context import Refused
from receptionist.tools.customers import CustomerDetails
from tests.support.desk import Desk, at, salon


def attempt(desk, start, staff="maria"):
    arguments = BookAppointment(service="haircut", start=start, staff=staff, customer=CustomerDetails(name="Pat"))
    return not isinstance(desk.run(book_appointment, arguments), Refused)


def race(url, seed, barrier):
    """A lock error would be raised here, and so in the test."""
    desk = Desk(url)
    starts = [at("01-19 09:00") + timedelta(minutes=15 * index) for index in range(35)]
    random.Random(seed).shuffle(starts)
    barrier.wait(60)
    return sum(attempt(desk, start) for start in starts)


def test_four_processes_racing_for_the_same_slots_leave_no_overlap(database_url, make_desk):
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["receptionist.app"])  # imported once, and not by each process
    with processes.Manager() as manager, ProcessPoolExecutor(4, processes) as pool:
        barrier = manager.Barrier(4)
        wins = sum(pool.map(race, [database_url] * 4, range(4), [barrier] * 4))
    bookings = make_desk(url=database_url).bookings()
    assert len(bookings) == wins >= 12
    assert all(earlier.end_at <= later.start_at for earlier, later in pairwise(bookings))


@pytest.mark.parametrize(("staff", "free"), [("maria", 1), (None, 2)])
def test_ten_requests_for_one_slot_book_as_many_as_there_are_free_staff(each_desk, staff, free):
    with ThreadPoolExecutor(10) as pool:
        wins = sum(pool.map(lambda _: attempt(each_desk, at("01-19 15:00"), staff), range(10)))
    assert wins == len(each_desk.bookings()) == free


def agree_at_once(calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: call.say("yes"), calls))


def test_callers_who_agree_at_once_to_one_time_make_one_booking(database_url, make_desk):
    desk, calls = make_desk(url=database_url), []
    for number in range(6):
        calls.append(desk.call(phone=f"+1202555016{number}"))
        assert calls[-1].say("a haircut with Maria on Tuesday at three", "Pat Lee").asked == "confirm"
        desk.clock.advance(minutes=6)  # the hold runs out
    replies = agree_at_once(calls)
    assert sum("You're booked" in reply.text for reply in replies) == len(desk.bookings()) == 1


def test_one_number_agreeing_at_once_on_several_days_stays_within_its_cap(database_url, make_desk):
    desk = make_desk(salon(booking={"max_bookings_per_number": 2}), url=database_url)
    calls = [desk.call() for _ in range(5)]
    for day, call in enumerate(calls, 18):
        assert call.say(f"a haircut with Maria on January {day} at three", "Pat Lee").asked == "confirm"
    agree_at_once(calls)
    assert len(desk.bookings()) == 2 and len(desk.rows(Customer)) == 1
