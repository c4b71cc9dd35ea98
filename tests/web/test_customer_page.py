import html
import re
from datetime import datetime

import pytest
from sqlmodel import SQLModel

from receptionist.store import booking_links
from receptionist.store.tables import Customer
from receptionist.tools.bookings import BookAppointment, NextPart, RescheduleBooking, reschedule_booking
from receptionist.tools.customer_records import OneCustomer, erase_customer
from receptionist.tools.customers import CustomerDetails
from receptionist.tools.series import BookSeries, book_series
from receptionist.web.pages.customer_page_access import CHANGES_A_DAY, REQUESTS_A_MINUTE
from tests.support.desk import CALLER, at, salon
from tests.web.forms import form_on


def address(desk, booking):
    with desk.database.write() as work:
        token = booking_links.link_for(work, booking.id)
        work.commit()
    return f"/b/{token}"


def values(answer, name):
    return [html.unescape(value) for value in re.findall(rf'name="{name}" value="([^"]*)"', answer.text)]


def cancel(visitor, link, query=""):
    return form_on(visitor, f"{link}/cancel{query}").send()


def starts(desk):
    return [booking.start_at for booking in desk.bookings()]


@pytest.fixture
def booking(desk):
    return desk.book("01-19 15:00", phone=CALLER)


@pytest.fixture
def link(desk, booking):
    return address(desk, booking)


def test_a_get_changes_nothing_and_leaks_no_address(desk, visitor, link):
    def everything():
        with desk.database.read() as work:
            return [work.session.exec(table.select()).all() for table in SQLModel.metadata.tables.values()]

    before = everything()
    for path, status in {"": 200, "/move": 200, "/cancel": 200, "/calendar.ics": 200, "x": 404, "%00": 404}.items():
        answer = visitor.get(link + path)
        assert answer.status_code == status
        assert (answer.headers["referrer-policy"], answer.headers["x-robots-tag"]) == ("no-referrer", "noindex")
    assert everything() == before


def test_only_free_times_are_offered_and_one_lost_meanwhile_keeps_the_old(desk, visitor, link):
    offered = values(visitor.get(f"{link}/move?day=2027-01-20"), "time")
    desk.book("01-20 09:00")
    answer = visitor.post(f"{link}/move", data={"time": offered[0]})
    assert answer.status_code == 409
    assert "That time is taken. Your appointment has not moved." in answer.text
    assert set() < set(values(answer, "time")) <= set(offered[1:])
    assert starts(desk) == [at("01-19 15:00"), at("01-20 09:00")]


@pytest.mark.parametrize("time", ["", "soon", "2027-01-20T10:00", "0001-01-01T00:00Z", "2027-01-20T03:00-05:00 maria"])
def test_a_time_that_was_not_offered_is_refused(desk, visitor, link, time):
    assert "has not moved" in visitor.post(f"{link}/move", data={"time": time}).text
    assert starts(desk) == [at("01-19 15:00")]


def test_a_cancellation_is_of_the_time_that_was_shown(desk, visitor, booking, link):
    form = form_on(visitor, f"{link}/cancel")
    desk.run(reschedule_booking, RescheduleBooking(booking_id=booking.id, start=at("01-20 10:00")))
    assert "has changed since you opened the page" in form.send().text and len(desk.bookings()) == 1
    assert "is cancelled" in cancel(visitor, link).text
    assert visitor.post(f"{link}/cancel").status_code == 200
    assert starts(desk) == []
    assert sum("is cancelled" in text for text in desk.texts()) == 1


def test_the_move_page_opens_on_the_bookings_day_with_everyone_who_is_free(visitor, link):
    offered = values(visitor.get(f"{link}/move"), "time")
    assert {each[:10] for each in offered} == {"2027-01-19"}
    same_time = [each.split()[1] for each in offered if datetime.fromisoformat(each.split()[0]) == at("01-19 15:00")]
    earlier = [each.split()[1] for each in offered if datetime.fromisoformat(each.split()[0]) == at("01-19 14:00")]
    assert (same_time, earlier) == (["james"], ["maria", "james"])
    assert {each.split()[1] for each in values(visitor.get(f"{link}/move?only=yes"), "time")} == {"maria"}


def test_a_visit_moves_whole(desk, visitor):
    link = address(desk, desk.book("01-19 14:00", then=(NextPart(service="haircut", name="Kim Lee"),)))
    offered = values(visitor.get(f"{link}/move?day=2027-01-20"), "time")
    assert "Kim Lee" in visitor.post(f"{link}/move", data={"time": offered[0]}).text
    assert [start.day for start in starts(desk)] == [20, 20]


def test_a_link_opens_its_own_series_and_nothing_else(desk, visitor, booking):
    first = BookAppointment(
        service="haircut", start=at("01-20 10:00"), customer=CustomerDetails(name="Al", phone=CALLER)
    )
    desk.run(book_series, BookSeries(first=first, rule="FREQ=WEEKLY;COUNT=3"))
    _, one, two, _ = desk.bookings()
    link = address(desk, one)
    assert f"on={two.id}" in visitor.get(link).text
    cancel(visitor, link, f"?on={two.id}")
    assert visitor.get(f"{link}?on={booking.id}").status_code == 404
    assert visitor.post(f"{link}/details", data={"booking_id": booking.id, "name": "X"}).status_code == 409
    assert starts(desk) == [at("01-19 15:00"), at("01-20 10:00"), at("02-03 10:00")]


def test_a_typed_name_stays_text_and_settles_the_doubt(desk, visitor):
    customer = CustomerDetails(name="Shivon", phone=CALLER, name_unsure=True)
    first = BookAppointment(service="haircut", start=at("01-20 10:00"), customer=customer)
    desk.run(book_series, BookSeries(first=first, rule="FREQ=WEEKLY;COUNT=2"))
    booking = desk.bookings()[0]
    url, whose = f"{address(desk, booking)}/details", {"booking_id": booking.id}
    assert "Enter a name" in visitor.post(url, data=whose | {"name": " "}).text
    assert 'value="pat@"' in visitor.post(url, data=whose | {"email": "pat@"}).text
    assert "Siobhán &lt;b&gt;" in visitor.post(url, data=whose | {"name": "Siobhán <b>"}).text
    assert {each.name for each in desk.bookings()} == {"Siobhán <b>"}
    assert [item.done_at for item in desk.inbox()] == [desk.clock()]


def test_a_link_dies_with_erasure(desk, visitor, booking, link):
    desk.run(erase_customer, OneCustomer(customer_id=booking.customer_id))
    assert visitor.get(link).status_code == 404


def test_requests_and_changes_are_limited(desk, visitor, booking, link):
    def rename():
        return visitor.post(f"{link}/details", data={"booking_id": booking.id, "name": "Al"}, follow_redirects=False)

    assert [rename().status_code for _ in range(CHANGES_A_DAY + 1)] == [303] * CHANGES_A_DAY + [429]
    desk.clock.advance(minutes=1)
    assert [visitor.get(link).status_code for _ in range(REQUESTS_A_MINUTE + 1)] == [200] * REQUESTS_A_MINUTE + [429]
    assert "60 times a minute" in visitor.get(link).text
    desk.clock.advance(minutes=1)
    assert "20 times a day" in rename().text


class TestOnBothDatabases:
    @pytest.fixture
    def desk(self, make_desk, database_url):
        return make_desk(url=database_url, public_url="https://testserver")

    def test_the_link_in_a_text_moves_and_cancels_its_booking(self, desk, visitor, booking):
        [link] = re.findall(r"https://\S+", desk.texts()[0])
        offered = values(visitor.get(f"{link}/move?day=2027-01-20"), "time")
        assert "Your appointment has moved" in visitor.post(f"{link}/move", data={"time": offered[0]}).text
        assert starts(desk) == [at("01-20 09:00")]
        assert link in desk.texts()[1]
        cancel(visitor, link)
        assert starts(desk) == []


class TestAStrictBusiness:
    @pytest.fixture
    def desk(self, make_desk):
        return make_desk(salon(privacy={"discreet": True}, booking={"cancel_cutoff_hours": 24}))

    def test_the_service_is_never_named(self, visitor, link):
        for path in ("", "/move", "/cancel", "/calendar.ics"):
            assert "haircut" not in visitor.get(link + path).raise_for_status().text.lower()

    def test_the_cut_off_holds_for_forms_opened_earlier(self, desk, visitor, link):
        form = {"time": "2027-01-21T10:00-05:00 maria"}
        desk.clock.advance(days=6)
        assert "too late" in visitor.get(link).text
        assert [visitor.post(link + path, data=form).status_code for path in ("/move", "/cancel")] == [409, 409]
        assert starts(desk) == [at("01-19 15:00")]


def test_a_customer_does_it_all_on_a_phone(desk, site, browser, link, tmp_path):
    phone = browser.new_page(base_url=site, viewport={"width": 360, "height": 740})
    faults = []
    phone.on("console", lambda line: faults.append(line.text))

    def tap(text):
        phone.get_by_text(text, exact=True).click()
        phone.wait_for_load_state()
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360

    phone.goto(link)
    tap("Did we get the name wrong?")
    phone.get_by_label("Name").fill("Pat Leigh")
    tap("Save the name")
    tap("Add an email address")
    phone.get_by_label("Email address").fill("pat@example.com")
    tap("Save the address")
    assert [(each.name, each.email) for each in desk.rows(Customer)] == [("Pat Leigh", "pat@example.com")]
    assert "pat@example.com" not in phone.content()
    phone.screenshot(path=tmp_path / "booking.png", full_page=True)
    tap("Move it")
    tap("Earlier")
    tap("15 Jan")
    phone.get_by_role("group", name="With Maria").get_by_role("radio", name=re.compile("^10:30")).check()
    phone.screenshot(path=tmp_path / "move.png", full_page=True)
    tap("Confirm the new time")
    assert starts(desk) == [at("01-15 10:30")]
    with phone.expect_download() as download:
        phone.get_by_text("Add to my calendar").click()
    assert "DTSTART:20270115T153000Z" in download.value.path().read_text()
    tap("Cancel it")
    tap("Yes, cancel it")
    assert phone.get_by_role("status").inner_text() == "Your appointment is cancelled."
    assert (starts(desk), faults) == ([], [])
