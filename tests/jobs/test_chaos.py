"""The delivery benchmark, small and seeded."""

from benchmarks.text_delivery import run_chaos


def test_each_booking_gets_one_text_through_an_outage_and_a_crash():
    tally = run_chaos(bookings=14, kills=1, seed=2)  # this seed draws every kind of fault in its first 12 requests
    assert (tally.confirmed, tally.repeats, tally.false_alarms, tally.unsettled) == (14, 0, 0, 0), tally
    assert tally.requests.keys() == {"answered", "429", "503", "500 after accepting", "time-out after accepting"}
    assert tally.look_ups
