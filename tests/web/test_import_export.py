import re

import pytest
from icalendar import Calendar

from receptionist.store.form_receipts import FormReceipt
from receptionist.tools.bookings import CancelBooking, cancel_booking
from tests.support.desk import at, salon

BOOK = b"name,service,date,time\n<b>Jane</b>,Haircut,2027-01-19,3pm\nAl,Perm,2027-01-19,4pm\n"


def test_an_owner_previews_a_file_and_then_imports_it(desk, page):
    page.goto("/import")
    padded = BOOK + b",,,\n" * 200_000  # several form fields, and far over the other routes' limit
    page.get_by_label("File").set_input_files({"name": "book.csv", "mimeType": "text/csv", "buffer": padded})
    page.get_by_role("button", name="Preview").click()
    page.get_by_text('no service called "Perm"').wait_for()
    assert "<b>Jane</b>" in page.inner_text("main")
    assert desk.bookings() == []
    page.get_by_role("button", name="Import 1 appointment").click()
    page.get_by_text("Imported 1 appointment").wait_for()
    assert [booking.start_at for booking in desk.bookings()] == [at("01-19 15:00")]


def test_an_owner_corrects_the_guesses_on_a_phone_and_later_undoes_it(desk, page):
    book = 'Kunde,Service,Staff,Start,Status\nAl,"Gents ""trim""",Mo,2027-01-19 10:00,Rung up\n'
    book += "Bo,Perm,Mo,2027-01-19 11:00,\n"
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto("/import")
    page.get_by_label("File").set_input_files({"name": "book.csv", "mimeType": "text/csv", "buffer": book.encode()})
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Kunde").select_option(label="Name")
    page.get_by_role("button", name="Update the preview").click()
    for word, ours in (('Gents "trim" Check', "Haircut"), ("Mo Check", "Maria"), ("Rung up Check", "Confirmed")):
        page.get_by_role("combobox", name=word).select_option(label=ours)
    page.get_by_role("button", name="Update the preview").click()
    page.get_by_role("combobox", name="Perm Check").select_option(label="Add as a new service")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.get_by_role("button", name="Import 1 appointment").click()
    page.get_by_text("so nothing was imported").wait_for()
    assert desk.bookings() == []
    assert len(desk.rows(FormReceipt)) <= 1  # the login's: no preview is stored
    page.get_by_role("button", name="Import 2 appointments").click()
    page.get_by_role("link", name="undo this").click()
    assert [(each.service, each.staff) for each in desk.bookings()] == [("haircut", "maria"), ("perm", "maria")]
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo").click()
    page.get_by_text("Removed 2 appointments and 2 customers.").wait_for()
    assert desk.bookings() == []


def test_only_the_import_takes_a_large_body(owner):
    assert "over 10 MB" in owner.post("/import", files={"file": b"x" * 10_000_001}).text
    assert owner.post("/import", files={"file": b"x" * 20_000_001}).status_code == 413
    assert owner.post("/feeds", files={"file": b"x" * 100_000}).status_code == 413


def test_only_an_owner_moves_data(desk, owner, employee):
    desk.book("01-19 15:00")
    for path in ("/export/customers.csv", "/export/bookings.csv"):
        assert "Pat Lee" in owner.get(path).text
        assert employee.get(path).status_code == 403
    assert employee.post("/import", files={"file": BOOK}).status_code == 403
    assert employee.post("/feeds", data={"staff": "maria"}).status_code == 403


def new_link(owner):
    return re.search(r"/feeds/[\w-]+\.ics", owner.post("/feeds", data={"staff": "maria"}).text)[0]


def test_a_feed_holds_one_persons_standing_appointments(desk, owner, visitor):
    desk.book("01-19 15:00", name="Lee; Pat", phone="+12025550134", notes="private")
    desk.book("01-19 15:00", staff="james")
    desk.run(cancel_booking, CancelBooking(booking_id=desk.book("01-20 15:00").id))
    feed = visitor.get(new_link(owner)).text
    (event,) = Calendar.from_ical(feed).events
    assert (event["summary"], event.start, event.end) == ("Haircut: Lee; Pat", at("01-19 15:00"), at("01-19 15:30"))
    assert "2025550134" not in feed
    assert "private" not in feed


def test_a_replaced_or_stopped_link_is_dead(owner, visitor):
    old, new = new_link(owner), new_link(owner)
    assert (visitor.get(old).status_code, visitor.get(new).status_code) == (404, 200)
    owner.post("/feeds/stop", data={"staff": "maria"})
    assert visitor.get(new).status_code == 404


class TestDiscreetBusiness:
    @pytest.fixture
    def desk(self, make_desk):
        return make_desk(salon(privacy={"discreet": True}))

    def test_its_feeds_name_no_service(self, desk, owner, visitor):
        desk.book("01-19 15:00")
        (event,) = Calendar.from_ical(visitor.get(new_link(owner)).text).events
        assert event["summary"] == "Appointment: Pat Lee"
