import pytest

from receptionist.tools import series
from receptionist.tools.attendance import MarkAttendance, mark_attendance
from receptionist.tools.blocks import BlockTime, RemoveBlock, block_time, remove_block
from receptionist.tools.bookings import CancelBooking, NextPart, RescheduleBooking, cancel_booking, reschedule_booking
from receptionist.tools.context import Actor
from receptionist.tools.displacement import Settle, settle
from receptionist.tools.undo import keep_quiet, last_change, leave_time_to_undo, undo_change
from receptionist.tools.visits import (
    AddService,
    ChangeBooking,
    add_service,
    change_booking,
)
from tests.support.desk import CALLER, ZONE, at, team_salon
from tests.tools.test_series import weekly

ANNA = Actor("staff", "dashboard", user="anna")
THEN_BLOWOUT = (NextPart(service="blowout", staff="james"),)


@pytest.fixture
def desk(make_desk, database_url):
    return make_desk(team_salon(), url=database_url)


def change(desk, booking, start=None, undoable=False, **more):
    def changing(context, arguments):
        if undoable:
            leave_time_to_undo(context)
        return change_booking(context, arguments)

    return desk.run(changing, ChangeBooking(booking_id=booking.id, start=start and at(start), **more), ANNA)


def places(desk):
    return [f"{b.start_at.astimezone(ZONE):%d %H:%M} {b.shape.minutes} {b.staff}" for b in desk.bookings()]


def block(desk, start="01-19 00:00", end="01-20 00:00"):
    arguments = BlockTime(resources=("maria",), start=at(start), end=at(end), cover_bookings=True)
    return desk.run(block_time, arguments)[0]


def open_items(desk):
    return [item.text for item in desk.inbox() if item.done_at is None]


def test_any_part_changes_hands_alone_and_a_refusal_names_who_is_not_free(desk):
    desk.book("01-19 15:00", then=THEN_BLOWOUT)
    blowout = desk.bookings()[1]
    desk.book("01-19 15:30", staff="priya")
    assert change(desk, blowout, staff="priya").message == "Priya is not free then."
    change(desk, blowout, staff="maria")
    assert places(desk)[0] == "19 15:00 30 maria" and "19 15:30 30 maria" in places(desk)


def test_a_new_time_takes_the_visit_along_unless_the_part_goes_alone(desk):
    haircut = desk.book("01-19 15:00", then=THEN_BLOWOUT)
    change(desk, desk.bookings()[1], "01-19 16:30")
    assert places(desk) == ["19 16:00 30 maria", "19 16:30 30 james"]
    change(desk, haircut, "01-19 11:05", alone=True)
    assert places(desk) == ["19 11:05 30 maria", "19 16:30 30 james"]


def test_a_colleague_takes_their_own_length_unless_staff_set_one(desk):
    booking = desk.book("01-19 15:00", then=THEN_BLOWOUT)
    change(desk, booking, staff="james")
    assert places(desk) == ["19 15:00 45 james", "19 15:45 30 james"]
    change(desk, booking, minutes=20)
    change(desk, booking, staff="maria")
    assert places(desk)[0] == "19 15:00 20 maria"
    change(desk, booking, usual_length=True)
    desk.run(reschedule_booking, RescheduleBooking(booking_id=booking.id, start=at("01-20 09:00"), staff=("james",)))
    assert places(desk)[-1] == "20 09:00 45 james"


def test_a_service_is_changed_and_added_with_one_reminder_for_the_visit(desk):
    booking = desk.book("01-19 14:00", phone=CALLER)
    change(desk, booking, service="color")
    desk.run(add_service, AddService(booking_id=booking.id, service="blowout"), ANNA)
    assert places(desk) == ["19 14:00 90 maria", "19 15:45 30 maria"]
    desk.texts()
    desk.clock.now = at("01-18 14:01")
    assert sum("reminder" in text for text in desk.texts()) == 1


def test_a_booking_under_way_can_run_longer(desk):
    booking = desk.book("01-13 09:30", service="color", override=True)
    change(desk, booking, minutes=120)
    assert places(desk) == ["13 09:30 120 maria"]


def test_a_part_under_way_stays_when_a_later_one_moves(desk):
    desk.book("01-13 09:45", then=THEN_BLOWOUT, override=True)
    change(desk, desk.bookings()[1], "01-13 11:00")
    assert places(desk) == ["13 09:45 30 maria", "13 11:00 30 james"]


def test_nobody_hears_of_a_move_that_is_undone_in_time(desk):
    booking = desk.book("01-19 15:00", phone=CALLER)
    desk.texts()
    changed = change(desk, booking, "01-19 16:00", staff="james", undoable=True)
    desk.clock.advance(seconds=15)
    assert len(desk.texts()) == 1
    move = desk.run(last_change, changed)
    desk.run(undo_change, move, ANNA)
    desk.clock.advance(seconds=60)
    assert places(desk) == ["19 15:00 30 maria"] and len(desk.texts()) == 1
    assert desk.run(undo_change, move, ANNA).reason == "out_of_date"


@pytest.mark.parametrize("then", ["resize", "move and undo", "late undo", "keep quiet"])
def test_the_last_text_always_has_the_time_that_stands(desk, then):
    booking = desk.book("01-19 15:00", phone=CALLER)
    desk.texts()
    changed = change(desk, booking, "01-19 16:00", undoable=True)
    if then == "resize":
        change(desk, booking, minutes=60, undoable=True)
    elif then == "move and undo":
        desk.run(undo_change, desk.run(last_change, change(desk, booking, "01-19 17:00", undoable=True)), ANNA)
    elif then == "keep quiet":
        desk.run(keep_quiet, desk.run(last_change, changed), ANNA)
    else:
        desk.clock.advance(seconds=60)
        desk.texts()
        desk.run(undo_change, desk.run(last_change, changed), ANNA)
    desk.clock.advance(seconds=60)
    told = ["4:00" if "4:00" in text else "3:00" for text in desk.texts()[1:]]
    assert told == {"late undo": ["4:00", "3:00"], "keep quiet": []}.get(then, ["4:00"])


def test_a_series_moves_around_the_dates_that_were_changed_singly(desk):
    first, second, _ = desk.run(series.book_series, weekly())
    change(desk, second, "01-27 10:00")
    move = series.MoveSeries(booking_id=first.id, scope="following", start=at("01-19 16:00"))
    desk.run(series.move_series, move)
    assert places(desk) == ["19 16:00 30 maria", "27 10:00 30 maria", "02 16:00 30 maria"]
    desk.run(series.move_series, move.model_copy(update={"changed_too": True}))
    assert places(desk)[1] == "26 16:00 30 maria"
    change(desk, second, "01-27 10:00")
    desk.run(series.move_series, series.MoveSeries(booking_id=second.id, scope="following", start=at("01-28 11:00")))
    assert places(desk)[1:] == ["28 11:00 30 maria", "04 11:00 30 maria"]


def test_a_no_show_frees_the_whole_visit_and_its_undo_takes_it_all_back(desk):
    booking = desk.book("01-13 10:00", then=THEN_BLOWOUT, override=True)
    desk.run(mark_attendance, MarkAttendance(booking_id=booking.id, status="no_show"))
    walk_in = desk.book("01-13 10:30", staff="james", override=True)
    back = MarkAttendance(booking_id=booking.id, status="confirmed")
    assert desk.run(mark_attendance, back, ANNA).message == "James is not free then."
    desk.run(cancel_booking, CancelBooking(booking_id=walk_in.id))
    desk.run(mark_attendance, back)
    assert [booking.status for booking in desk.bookings()] == ["confirmed"] * 2


def test_a_booking_under_a_block_stays_marked_until_it_is_settled(desk):
    moved, asked, rung = (desk.book(f"01-19 {hour}:00", phone=CALLER, notify=False) for hour in (10, 11, 12))
    made = block(desk)
    assert open_items(desk)[0].startswith("3 bookings with Maria")
    changed = change(desk, moved, staff="priya", notify=False)
    desk.run(settle, Settle(booking_ids=(asked.id,), displacement="asked"))
    desk.run(settle, Settle(booking_ids=(rung.id,), displacement="rang"))
    assert open_items(desk)[0].startswith("1 booking with") and "choose a new time" in desk.texts()[0]
    desk.run(undo_change, desk.run(last_change, changed), ANNA)
    assert [booking.displacement for booking in desk.bookings()] == ["open", "asked", "rang"]
    assert open_items(desk)[0].startswith("2 bookings")
    desk.run(remove_block, RemoveBlock(block_id=made.id))
    assert open_items(desk) == [] and not any(booking.displacement for booking in desk.bookings())


def test_a_booking_put_into_a_block_is_kept_until_another_covers_it(desk):
    block(desk, "01-19 12:00", "01-19 13:00")
    desk.book("01-19 12:00", override=True)
    desk.book("01-19 21:00", override=True)
    desk.book("01-20 10:30", service="color")
    block(desk, "01-20 12:00", "01-20 13:00")  # over its clean-up only
    assert open_items(desk) == []
    block(desk)
    assert open_items(desk)[0].startswith("2 bookings")
