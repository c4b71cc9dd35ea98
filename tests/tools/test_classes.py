from datetime import date, timedelta

import pytest
from sqlalchemy.exc import IntegrityError

from calendar_core.constraints import Days
from calendar_core.slots import seat_resource
from calendar_core.tables import Booking, SessionRow, Span
from receptionist.business import BusinessError
from receptionist.data_transfer.importing import run_import
from receptionist.store.waitlist import WaitlistOffer
from receptionist.tools.attendance import MarkAttendance, mark_attendance
from receptionist.tools.availability import HoldSlot, Part, hold_slot
from receptionist.tools.blocks import BlockTime, block_time
from receptionist.tools.bookings import (
    BookAppointment,
    CancelBooking,
    RescheduleBooking,
    book_appointment,
    cancel_booking,
    reschedule_booking,
)
from receptionist.tools.business import SaveBusiness, Stranded, save_business
from receptionist.tools.classes import (
    CancelSession,
    ChangeSeats,
    ChangeSession,
    ListSessions,
    cancel_session,
    change_seats,
    change_session,
    list_sessions,
)
from receptionist.tools.context import Actor, Refused, ToolContext
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.requests import DecideRequest, decide_request
from receptionist.tools.series import BookSeries, book_series
from receptionist.tools.visits import ChangeBooking, change_booking
from receptionist.tools.waitlist import JoinWaitlist, Wish, join_waitlist
from tests.support.desk import CALLER, STAFF, at, studio
from tests.support.imports import preview

THURSDAY, ITS_ID = "01-14 18:00", "vinyasa-20270114-1800"
A_CALLER = Actor("caller", "voice", CALLER, conversation_id="a")


@pytest.fixture
def desk(make_desk):
    return make_desk(studio(seats=3))


def ask(desk, when=THURSDAY, service="vinyasa", name="Pat Lee", phone=None, actor=STAFF, **more):
    asked = BookAppointment(service=service, start=at(when), customer=CustomerDetails(name=name, phone=phone), **more)
    result = desk.run(book_appointment, asked, actor)
    return result.reason if isinstance(result, Refused) else result[0]


def on(desk, day=14):
    found = desk.run(list_sessions, ListSessions(first_day=date(2027, 1, day), last_day=date(2027, 1, day)))
    return [each.session for each in found]


def edited(desk, **of_the_class):
    document = desk.core.business().as_document()
    document["services"][0] |= of_the_class
    return document


def save(desk, document, **more):
    asked = SaveBusiness(document=document, based_on=desk.core.business().version, **more)
    result = desk.run(save_business, asked)
    if isinstance(result, Stranded):
        desk.run(save_business, asked.model_copy(update={"accepted": result.mark}))
        return [reason for _, reason in result.bookings]
    assert not isinstance(result, Refused), result
    return []


def test_seats_are_sold_until_they_run_out_and_no_override_adds_one(desk):
    first = ask(desk, seats=2)
    assert ask(desk, name="Al Roy", seats=2) == "full"
    assert ask(desk, name="Al Roy").seats == 1
    assert ask(desk, name="Cy Fox", override=True) == "full"
    desk.run(cancel_booking, CancelBooking(booking_id=first.id))
    assert on(desk)[0].seats_left == 2


def test_a_class_is_booked_only_in_its_sessions(desk):
    assert ask(desk, "01-14 15:00") == ask(desk, "01-14 15:00", override=True) == "no_session"
    assert ask(desk, staff="ben") == "no_session"
    assert ask(desk, "01-14 15:00", "private", seats=2) == "not_a_class"
    assert ask(desk, actor=A_CALLER, seats=7) == "too_many_seats"


def test_an_empty_session_takes_its_teacher_and_its_room(desk):
    for staff in ("ana", "ben"):
        assert ask(desk, "01-14 17:30", "private", staff=staff, override=True) == "taken"
    assert ask(desk, "01-14 17:00", "private").staff == "ana"


def test_a_held_seat_is_nobody_elses_until_it_expires(desk):
    desk.run(hold_slot, HoldSlot(parts=(Part(service="vinyasa", seats=3),), start=at(THURSDAY)), A_CALLER)
    assert ask(desk) == "full"
    desk.clock.advance(minutes=6)
    assert ask(desk).session_id == ITS_ID


def test_the_database_itself_refuses_a_seat_too_many(make_desk, database_url):
    desk = make_desk(studio(seats=3), url=database_url)
    booking = ask(desk, seats=3)

    def seat(number, session=ITS_ID, later=timedelta()):
        times = {"start_at": booking.start_at + later, "end_at": booking.end_at + later}
        return lambda db: db.add(Span(resource=seat_resource(session, number), booking_id=booking.id, **times))

    def session(**values):
        return lambda db: db.get(SessionRow, ITS_ID).sqlmodel_update(values)

    extras = (seat(4), seat(0), seat(3), seat(1, "no-such"), seat(1, later=timedelta(hours=2)))
    for write in (*extras, session(seats=2), session(is_cancelled=True)):
        with pytest.raises(IntegrityError, match=r"seat_is_in_session|span_no_overlap"), desk.database.write() as work:
            write(work.session)
            work.session.flush()


def test_a_moved_session_takes_everyone_along_and_tells_them(make_desk, database_url):
    desk = make_desk(studio(seats=3), url=database_url)
    ask(desk, phone=CALLER, seats=2, notify=False), ask(desk, name="Al Roy", phone="+12025550135", notify=False)
    desk.run(change_session, ChangeSession(session_id=ITS_ID, start=at("01-14 18:30"), staff="ben"))
    assert {(each.start_at, each.staff) for each in desk.bookings()} == {(at("01-14 18:30"), "ben")}
    assert [("6:30" in text and "Ben" in text) for text in desk.texts()] == [True, True]
    assert ask(desk, name="Cy Fox") == "no_session" and ask(desk, "01-14 18:30", name="Cy Fox") == "full"
    assert ask(desk, "01-14 17:30", "private").staff == "ana"


def test_a_session_cannot_move_onto_a_booking(desk):
    ask(desk), ask(desk, "01-14 19:00", "private", staff="ben")
    refused = desk.run(change_session, ChangeSession(session_id=ITS_ID, start=at("01-14 18:30"), override=True))
    assert refused.reason == "taken" and on(desk)[0].start == at(THURSDAY) and on(desk)[0].seats_left == 2


def test_a_cancelled_session_tells_everyone_frees_its_time_and_can_come_back(desk):
    ask(desk, phone=CALLER, notify=False)
    desk.run(cancel_session, CancelSession(session_id=ITS_ID))
    assert desk.bookings() == [] and "cancelled" in desk.texts()[0] and ask(desk) == "no_session"
    lesson = ask(desk, service="private")
    assert desk.run(change_session, ChangeSession(session_id=ITS_ID)).reason == "taken"
    desk.run(cancel_booking, CancelBooking(booking_id=lesson.id))
    desk.run(change_session, ChangeSession(session_id=ITS_ID))
    assert ask(desk, seats=3).session_id == ITS_ID


def test_only_staff_change_a_session(desk):
    assert desk.run(cancel_session, CancelSession(session_id=ITS_ID), A_CALLER).reason == "not_allowed"


def test_a_booking_moves_with_all_its_seats_to_whoever_teaches(desk):
    booking = ask(desk, seats=2)
    desk.run(change_session, ChangeSession(session_id="vinyasa-20270116-0900", staff="ben"))
    (moved,) = desk.run(reschedule_booking, RescheduleBooking(booking_id=booking.id, start=at("01-16 09:00")))
    assert (moved.staff, moved.seats, on(desk)[0].seats_left, on(desk, 16)[0].seats_left) == ("ben", 2, 3, 1)
    changes = {
        "not_a_class": {"service": "private"},
        "not_allowed": {"minutes": 30},
        "no_session": {"start": at("01-16 11:00")},
    }
    for reason, change in changes.items():
        assert desk.run(change_booking, ChangeBooking(booking_id=booking.id, override=True, **change)).reason == reason


def test_a_declined_move_goes_back_to_its_seats_even_if_that_session_has_moved(desk):
    save(desk, edited(desk, request_only=True))
    booking = ask(desk, phone=CALLER, seats=2)
    desk.run(reschedule_booking, RescheduleBooking(booking_id=booking.id, start=at("01-16 09:00")), A_CALLER)
    desk.run(change_session, ChangeSession(session_id=ITS_ID, start=at("01-14 19:00")))
    assert on(desk)[0].seats_left == 1
    (back,) = desk.run(decide_request, DecideRequest(booking_id=booking.id, approved=False))
    assert (back.status, back.start_at, back.seats, on(desk, 16)[0].seats_left) == (
        "confirmed",
        at("01-14 19:00"),
        2,
        3,
    )


def test_seats_can_be_added_and_given_up(desk):
    booking = ask(desk)
    assert desk.run(change_seats, ChangeSeats(booking_id=booking.id, seats=4)).reason == "full"
    assert desk.run(change_seats, ChangeSeats(booking_id=booking.id, seats=3))[0].seats == 3
    assert on(desk)[0].seats_left == 0


def test_a_no_show_frees_the_seat_but_not_the_teacher(desk):
    booking = ask(desk, seats=3)
    desk.clock.advance(seconds=(at(THURSDAY) - desk.clock()).total_seconds())
    desk.run(mark_attendance, MarkAttendance(booking_id=booking.id, status="no_show"))
    assert ask(desk, service="private", override=True) == "taken"
    assert ask(desk, name="Al Roy", override=True).seats == 1
    assert desk.run(mark_attendance, MarkAttendance(booking_id=booking.id, status="confirmed")).reason == "full"


def test_a_series_takes_a_seat_each_week_whoever_teaches(desk):
    desk.run(change_session, ChangeSession(session_id="vinyasa-20270121-1800", staff="ben"))
    first = BookAppointment(service="vinyasa", start=at(THURSDAY), seats=2, customer=CustomerDetails(name="Pat Lee"))
    made = desk.run(book_series, BookSeries(first=first, rule="FREQ=WEEKLY;COUNT=3"))
    assert [(each.staff, each.seats) for each in made] == [("ana", 2), ("ben", 2), ("ana", 2)]


def test_time_off_stops_sales_and_marks_the_roll_until_it_is_covered(desk):
    ask(desk)
    desk.run(
        block_time, BlockTime(resources=("ana",), start=at("01-14 12:00"), end=at("01-14 21:00"), cover_bookings=True)
    )
    assert ask(desk, name="Al Roy") == "blocked" and desk.bookings()[0].displacement == "open"
    desk.run(change_session, ChangeSession(session_id=ITS_ID, staff="ben"))
    assert ask(desk, name="Al Roy").staff == "ben" and desk.bookings()[0].displacement is None


def test_a_block_over_a_booked_session_is_warned_of(desk):
    ask(desk)
    for resource in ("ana", "room"):
        block = BlockTime(resources=(resource,), start=at("01-14 18:30"), end=at("01-14 20:00"))
        assert desk.run(block_time, block).reason == "covers_bookings"


def test_each_freed_seat_is_offered_to_someone_who_waits(desk):
    booking = ask(desk, seats=3)
    for number, seats in enumerate((2, 2, 1)):
        wish = Wish(parts=(Part(service="vinyasa", seats=seats),))
        desk.run(
            join_waitlist,
            JoinWaitlist(customer=CustomerDetails(name="Al Roy", phone=f"+1202555014{number}"), wish=wish),
        )
    desk.run(cancel_booking, CancelBooking(booking_id=booking.id))
    desk.texts()
    assert [to[-1] for to, _ in desk.handset.texts] == ["0", "2"] and len(desk.rows(WaitlistOffer)) == 2
    assert ask(desk) == "full"


def test_fewer_seats_in_settings_keep_who_is_booked_and_sell_no_more(desk):
    first, _, _ = (ask(desk, name=name) for name in ("Al Roy", "Bo Kim", "Cy Fox"))
    assert save(desk, edited(desk, seats=2)) == ["Its session has more people than seats"]
    desk.run(cancel_booking, CancelBooking(booking_id=first.id))
    assert ask(desk) == "full"
    save(desk, edited(desk, seats=5))
    assert ask(desk, seats=3).seats == 3


def test_a_new_timetable_keeps_booked_sessions_and_drops_empty_ones(desk):
    ask(desk), desk.run(cancel_booking, CancelBooking(booking_id=ask(desk, "01-21 18:00").id))
    sessions = [{"days": ["thursday"], "at": "6:30pm", "staff": "ana"}]
    assert save(desk, edited(desk, sessions=sessions)) == ["Its session is no longer on the timetable"]
    assert [each.start for each in on(desk, 21)] == [at("01-21 18:30")]
    assert ask(desk, "01-14 18:30") == "taken"
    desk.run(change_session, ChangeSession(session_id=ITS_ID, start=at("01-14 18:30")))
    assert ask(desk, "01-14 18:30", name="Al Roy").session_id == ITS_ID


def test_a_corrected_time_zone_keeps_a_sessions_clock_time_and_its_seats(desk):
    ask(desk, seats=2)
    save(desk, edited(desk) | {"timezone": "America/Chicago"}, keep="clock")
    (session,), (booking,) = on(desk), desk.rows(Booking)
    assert (session.start, session.seats_left) == (at("01-14 19:00"), 1) and booking.start_at == session.start


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sessions": []}, "needs sessions"),
        ({"seats": None}, "needs seats"),
        ({"sessions": [{"days": "monday", "at": "6pm", "staff": "ana"}]}, "Monday at 6pm does not fit"),
        ({"sessions": [{"days": "tue", "at": "6", "staff": "ana"}]}, "morning or evening"),
        ({"sessions": [{"days": "tue", "at": "6pm", "staff": "anna"}]}, 'did you mean "ana"'),
        ({"sessions": [{"days": "tue", "at": t, "staff": "ana"} for t in ("6pm", "18:30")]}, "overlaps"),
        ({"sessions": [{"days": "tue", "at": t, "staff": s} for t, s in (("6pm", "ana"), ("6:30pm", "ben"))]}, "room"),
        ({"at_customer": True}, "a class cannot have"),
    ],
)
def test_a_timetable_that_cannot_be_taught_names_the_cause(change, cause):
    services = studio().as_document()["services"]
    with pytest.raises(BusinessError, match=cause):
        studio(services=[services[0] | change, services[1]])


def test_more_seats_are_offered_to_those_who_wait(desk):
    ask(desk, seats=3)
    for number in range(3):
        wish = Wish(parts=(Part(service="vinyasa"),), days=Days.on(date(2027, 1, 14)))
        details = CustomerDetails(name="Al Roy", phone=f"+1202555014{number}")
        desk.run(join_waitlist, JoinWaitlist(customer=details, wish=wish))
    save(desk, edited(desk, price="$25"))
    assert desk.texts() == []
    save(desk, edited(desk, seats=5))
    desk.texts()
    assert sorted(to[-1] for to, _ in desk.handset.texts) == ["0", "1"] and ask(desk) == "full"


@pytest.mark.parametrize("staff", ["ana", "ben"])
def test_no_override_takes_the_teacher_or_the_room_of_an_empty_session(desk, staff):
    assert ask(desk, "01-14 18:30", "private", staff=staff, override=True) == "taken"


def test_an_import_that_was_previewed_before_a_session_was_added_does_not_take_its_time(desk):
    rows = "name,service,staff,date,time\nAl Roy,Private lesson,Ana,2027-01-14,12:00\n"
    plan = preview(desk, rows + "Bo Kim,Private lesson,Ana,2027-01-14,14:00")
    save(desk, edited(desk, sessions=[{"days": ["thursday"], "at": "12pm", "staff": "ana"}]))
    run_import(desk.database, plan)
    assert [each.name for each in desk.bookings()] == ["Bo Kim"]


def test_a_writer_who_has_not_yet_seen_a_new_timetable_does_not_take_its_time(desk):
    earlier = desk.core.business()
    save(desk, edited(desk, sessions=[{"days": ["thursday"], "at": "12pm", "staff": "ana"}]))
    asked = BookAppointment(service="private", start=at("01-14 12:00"), customer=CustomerDetails(name="Al Roy"))
    with desk.database.write() as work:
        assert book_appointment(ToolContext(work, earlier, STAFF), asked).reason == "taken"
