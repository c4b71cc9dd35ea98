from calendar_core.tables import Span
from receptionist.store.tables import EventRecord
from receptionist.tools import series
from receptionist.tools.blocks import BlockTime, block_time
from receptionist.tools.bookings import BookAppointment, NextPart, place_visit
from receptionist.tools.context import Actor, Refused
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.series import BookSeries, CancelSeries, MoveSeries
from tests.support.desk import CALLER, ZONE, at

JANE = Actor("caller", "voice", CALLER)


def weekly(rule="FREQ=WEEKLY;COUNT=3", skip=(), staff="maria", **more):
    customer = CustomerDetails(name="Jane Doe", phone=CALLER)
    first = BookAppointment(service="haircut", start=at("01-19 15:00"), staff=staff, customer=customer, **more)
    return BookSeries(first=first, rule=rule, skip=tuple(map(at, skip)))


def times(desk):
    return [f"{b.start_at.astimezone(ZONE):%m-%d %H:%M}" for b in desk.bookings() if b.series_id]


def test_a_clash_stops_a_series_until_its_date_is_skipped(desk):
    desk.book("01-26 15:00")
    assert [each.conflict for each in desk.run(series.plan_series, weekly())] == [None, "taken", None]
    assert desk.run(series.book_series, weekly()).reason == "taken"
    desk.run(series.book_series, weekly(skip=["01-26 15:00"]))
    assert times(desk) == ["01-19 15:00", "02-02 15:00"]
    assert len(desk.texts()) == 1


def test_a_refusal_part_way_leaves_nothing(each_desk, monkeypatch):
    def refuse_the_last(context, first, start, **how):
        return Refused("taken") if start == at("02-02 15:00") else place_visit(context, first, start, **how)

    monkeypatch.setattr(series, "place_visit", refuse_the_last)
    assert each_desk.run(series.book_series, weekly()).reason == "taken"
    assert each_desk.bookings() == each_desk.rows(Span) == each_desk.rows(EventRecord) == each_desk.texts() == []


def test_left_open_the_series_goes_to_one_person_who_is_free_throughout(desk):
    busy = desk.run(series.plan_series, weekly(staff=None))[0].staff
    desk.book("01-26 15:00", staff=busy)
    (chosen,) = {booking.staff for booking in desk.run(series.book_series, weekly(staff=None))}
    assert chosen != busy


def test_a_caller_gets_at_most_26_dates_which_may_pass_the_horizon(desk):
    assert desk.run(series.book_series, weekly("FREQ=WEEKLY;COUNT=27"), JANE).reason == "series_too_long"
    assert len(desk.run(series.book_series, weekly("FREQ=WEEKLY"), JANE)) == 26


def test_a_series_can_move_onto_its_own_dates(each_desk):
    first = each_desk.run(series.book_series, weekly())[0]
    each_desk.run(series.move_series, MoveSeries(booking_id=first.id, scope="all", start=at("01-26 15:00")))
    assert times(each_desk) == ["01-26 15:00", "02-02 15:00", "02-09 15:00"]


def test_following_moves_whole_or_not_at_all(desk):
    second = desk.run(series.book_series, weekly())[1]
    desk.book("02-03 11:00")
    move = MoveSeries(booking_id=second.id, scope="following", start=at("01-27 11:00"))
    assert desk.run(series.move_series, move).reason == "taken"
    assert times(desk) == ["01-19 15:00", "01-26 15:00", "02-02 15:00"]
    desk.run(series.move_series, move.model_copy(update={"start": at("01-27 14:00")}))
    assert times(desk) == ["01-19 15:00", "01-27 14:00", "02-03 14:00"]


def test_cancelling_takes_whole_visits_and_spares_the_past(desk):
    made = desk.run(series.book_series, weekly("FREQ=WEEKLY;COUNT=4", then=(NextPart(service="haircut", name="Leo"),)))
    assert len(desk.run(series.cancel_series, CancelSeries(booking_id=made[3].id, scope="one"))) == 2
    desk.clock.now = at("01-20 09:00")
    assert len(desk.run(series.cancel_series, CancelSeries(booking_id=made[6].id, scope="all"), JANE)) == 4
    assert {time[:5] for time in times(desk)} == {"01-19"}


def test_a_caller_can_neither_touch_anothers_series_nor_block_time(desk):
    first = desk.run(series.book_series, weekly())[0]
    stranger = Actor("caller", "voice", "+12025550177")
    assert (
        desk.run(series.cancel_series, CancelSeries(booking_id=first.id, scope="all"), stranger).reason == "not_found"
    )
    block = BlockTime(resources=("maria",), start=at("01-20 09:00"), end=at("01-20 10:00"))
    assert desk.run(block_time, block, JANE).reason == "not_allowed"
