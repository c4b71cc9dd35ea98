"""The Undo button after a cancellation, after "someone is out", and after a block is made."""

import pytest

from calendar_core.tables import Block
from receptionist.store.outbox import OutboxRow
from receptionist.tools import series
from receptionist.tools.bookings import CancelBooking, NextPart, cancel_booking
from receptionist.tools.context import Actor
from receptionist.tools.inbox import LeaveForStaff, leave_for_staff
from tests.support.desk import CALLER, studio, team_salon
from tests.tools.test_series import weekly
from tests.tools.test_visits import places
from tests.web.forms import form_on

MARIA_IS_OUT = {"resources": "maria", "day": "2027-01-19"}


@pytest.fixture
def desk(make_desk):
    return make_desk(team_salon())


def cancel(owner, booking, **typed):
    return form_on(owner, f"/bookings/{booking.id}", ".*/cancel").send(**typed)


def undo(owner, page, button="Undo"):
    return form_on(owner, page, button=button).send()


def texts_after_a_minute(desk):
    before = len(desk.handset.texts)
    desk.clock.advance(minutes=1)
    return desk.texts()[before:]


def test_a_visit_whose_cancellation_is_undone_is_as_it_was_and_nobody_hears(desk, owner):
    booking = desk.book("01-19 15:00", phone=CALLER, then=(NextPart(service="blowout", staff="james"),))
    desk.run(leave_for_staff, LeaveForStaff(kind="unsure_name", text="Check it.", booking_id=booking.id))
    desk.texts()
    cancelled = cancel(owner, booking)
    assert (places(desk), len(desk.texts())) == ([], 1) and desk.inbox()[0].done_at
    assert "Undone. Nothing was sent." in undo(owner, cancelled).text
    assert (places(desk), texts_after_a_minute(desk)) == (["19 15:00 30 maria", "19 15:30 30 james"], [])
    assert desk.inbox()[0].done_at is None
    assert [row.payload["notice"] for row in desk.rows(OutboxRow, OutboxRow.state == "pending")] == ["reminder"]
    assert "Cancellation undone" in owner.get(f"/bookings/{booking.id}").text


@pytest.mark.parametrize("by", ["staff", "the customer"])
def test_a_customer_who_knows_of_the_cancellation_hears_that_it_stands_again(desk, owner, by):
    booking = desk.book("01-19 15:00", phone=CALLER)
    if by == "staff":
        cancel(owner, booking)
    else:
        desk.run(cancel_booking, CancelBooking(booking_id=booking.id), Actor("caller", "voice", CALLER))
    assert "cancelled" in texts_after_a_minute(desk)[-1]
    assert "Pat Lee will get a text." in undo(owner, f"/bookings/{booking.id}", "Undo the cancellation").text
    (text,) = texts_after_a_minute(desk)
    assert "3:00" in text and "cancelled" not in text


def test_a_series_comes_back_whole_or_not_at_all(desk, owner):
    first, second, _ = desk.run(series.book_series, weekly())
    cancel(owner, first, scope="all")
    other = desk.book("01-26 15:00", name="Bo Diddley")
    refused = undo(owner, f"/bookings/{second.id}", "Undo the cancellation")
    assert "Maria is not free then. Nothing was undone." in refused.text and len(places(desk)) == 1
    cancel(owner, other)
    undo(owner, f"/bookings/{second.id}", "Undo the cancellation")
    assert places(desk) == ["19 15:00 30 maria", "26 15:00 30 maria", "02 15:00 30 maria"]


def test_a_booking_that_comes_back_under_a_new_block_is_marked(desk, owner):
    booking = desk.book("01-19 15:00")
    cancel(owner, booking)
    form_on(owner, "/blocks/new").send(**MARIA_IS_OUT)
    undo(owner, f"/bookings/{booking.id}", "Undo the cancellation")
    assert desk.bookings()[0].displacement == "open"


def test_all_that_was_done_about_someone_who_is_out_is_undone_together(desk, owner):
    choices = ("asked", "rang", "cancel", "kept", None)
    bookings = [desk.book(f"01-19 {10 + n}:00", phone=f"+1202555014{n}", name=f"Pat {'ABCDE'[n]}") for n in range(5)]
    before, _ = places(desk), desk.texts()
    typed = {f"for-{each.id}": choice for each, choice in zip(bookings, choices, strict=True) if choice}
    done = form_on(owner, form_on(owner, "/blocks/new").send(**MARIA_IS_OUT), "/out").send(**typed)
    assert places(desk) != before and len(desk.texts()) == 5
    undone = undo(owner, done)
    assert (undone.url.path, places(desk), texts_after_a_minute(desk)) == ("/out", before, [])
    assert {each.displacement for each in desk.bookings()} == {"open"}
    assert [item.text[:10] for item in desk.inbox() if not item.done_at] == ["5 bookings"]

    done = form_on(owner, "/out", "/out").send(**typed)
    assert len(texts_after_a_minute(desk)) == 3
    late = undo(owner, done).text
    assert "2 customers had heard of it" in late and "Already asked to choose again: Pat A." in late
    assert len(texts_after_a_minute(desk)) == 2


def test_blocking_the_wrong_person_is_undone(desk, owner):
    desk.book("01-19 15:00")
    undo(owner, form_on(owner, "/blocks/new").send(**MARIA_IS_OUT))
    assert (desk.rows(Block), desk.bookings()[0].displacement) == ([], None)


class TestAClass:
    @pytest.fixture
    def desk(self, make_desk):
        return make_desk(studio(seats=2))

    def test_seats_come_back_only_while_the_session_has_them(self, desk, owner):
        booking = desk.book("01-19 18:00", "vinyasa", None, seats=2)
        undo(owner, cancel(owner, booking))
        assert [each.seats for each in desk.bookings()] == [2]
        cancelled = cancel(owner, booking)
        desk.book("01-19 18:00", "vinyasa", None, name="Bo Diddley")
        assert "enough seats left. Nothing was undone." in undo(owner, cancelled).text
