"""Variants, house calls, leads and recalls wherever staff, programs and the public page meet them."""

import pytest

from calendar_core.tables import Booking, Span
from receptionist.app import create_app
from receptionist.business import BusinessError
from receptionist.data_transfer.exporting import bookings_csv
from receptionist.jobs.recalls import look_for_recalls
from receptionist.store import accounts, booking_links, erasure
from receptionist.store.tables import Customer
from receptionist.tools.bookings import CancelBooking, NextPart, RescheduleBooking, cancel_booking, reschedule_booking
from receptionist.tools.customer_records import OneCustomer, erase_customer
from receptionist.tools.recalls import AgreeToRecalls, agree_to_recalls
from receptionist.tools.visits import ChangeBooking, change_booking
from tests.support.desk import CALLER, TOKEN, at, studio
from tests.support.imports import imported, preview, verdicts
from tests.support.trades import groomer, plumber
from tests.web.conftest import PASSWORD, Browserless
from tests.web.forms import form_on

HOME = "12 Oak Street, 20001"
JANE = {"name": "Jane Doe", "phone": CALLER}


@pytest.fixture
def open_shop(make_desk):
    def open_it(business):
        desk = make_desk(business)
        accounts.add(desk.database, "owner", PASSWORD, is_owner=True)
        browser = Browserless(create_app(desk.settings, core=desk.core), base_url="https://testserver").sign_in("owner")
        browser.headers["Authorization"] = f"Bearer {TOKEN}"
        return desk, browser

    return open_it


def post(browser, service, when="01-19 10:00", **more):
    body = {"service": service, "start": at(when).isoformat(), "customer": JANE}
    return browser.post("/api/bookings", json=body | more)


@pytest.mark.parametrize(
    ("change", "cure"),
    [
        ({"add_ons": ["nail"]}, 'did you mean "nails"'),
        ({"add_ons": ["groom"]}, "another service"),
        ({"travel_minutes": 20}, "needs at_customer"),
        ({"variants": [{"name": "Big"}, {"name": "big"}]}, "same id or name"),
        ({"variants": [{"name": "Vast", "minutes": 720}]}, "over 12 hours"),
        ({"recall_months": 2}, "not both"),
    ],
)
def test_a_mistake_in_the_business_names_its_cure(change, cure):
    with pytest.raises(BusinessError, match=cure):
        groomer(change)


def test_a_persons_own_length_and_price_count_towards_a_variant():
    business = groomer(staff=[{"id": "jo", "name": "Jo", "minutes": {"groom": 70}, "prices": {"nails": "$20"}}])
    assert business.rules.usual_shape("groom:large+nails", "jo").minutes == 130
    assert business.price_of("groom:large+nails", "jo") == "$115"


def test_the_api_takes_a_variant_and_tells_staff_when_a_program_gives_none(open_shop):
    desk, browser = open_shop(groomer())
    made = post(browser, "groom", variant="large", add_ons=["nails"]).json()
    assert [made[key] for key in ("service", "variant", "add_ons", "price")] == ["groom", "large", ["nails"], "$110"]
    assert made["end"] == at("01-19 12:00").isoformat() and not desk.inbox()
    assert post(browser, "groom", "01-20 10:00", variant="huge").status_code == 422
    assert post(browser, "groom", "01-20 10:00").json()["price"] is None
    assert [item.kind for item in desk.inbox()] == ["incomplete"]
    slot = browser.get("/api/availability?service=groom&variant=medium&date=2027-01-21").json()["slots"][0]
    assert (slot["start"][11:16], slot["end"][11:16]) == ("09:00", "10:15")


def test_travel_is_kept_free_before_a_job_but_not_between_its_parts(open_shop):
    desk, browser = open_shop(plumber())
    made = post(browser, "repair", address=HOME, then=[{"service": "inspection"}]).json()
    assert made["arrival_window"]["end"] == at("01-19 12:00").isoformat()
    assert [(each.travel_minutes, each.end_at) for each in desk.bookings()] == [
        (30, at("01-19 11:30")),
        (0, at("01-19 12:00")),
    ]
    assert post(browser, "inspection", "01-19 12:15", address=HOME).json()["error"] == "taken"
    assert post(browser, "inspection", "01-19 09:15", address=HOME).json()["error"] == "taken"
    assert post(browser, "inspection", "01-19 12:30", address="1 Far Road, 22201").json()["error"] == "outside_area"
    assert post(browser, "remodel", "01-20 10:00").json()["error"] == "lead_only"
    assert post(browser, "inspection", "01-19 12:30", address=HOME).status_code == 201


def test_staff_must_choose_a_size_and_a_change_is_priced_anew(open_shop):
    desk, browser = open_shop(groomer())
    typed = JANE | {"day": "2027-01-19", "time": "10:00"}
    assert "Small, Medium, Large" in form_on(browser, "/bookings/new").send(**typed).text and not desk.bookings()
    calendar = form_on(browser, "/bookings/new").send(**typed, service="groom:small", add_on="nails")
    assert "Full groom (Small) + Nail trim" in calendar.text
    form_on(browser, f"/bookings/{desk.bookings()[0].id}", ".*/move").send(service="groom:large")
    assert [(b.service, b.shape.minutes, b.price) for b in desk.bookings()] == [("groom:large+nails", 120, "$110")]


def test_the_public_page_asks_for_the_size_first(open_shop):
    desk, browser = open_shop(groomer())
    assert "How big is your dog?" in browser.get("/book?service=groom").text
    assert "$110" in browser.get("/book/options?service=groom&variant=large&add_on=nails&go=yes").text
    details = "/book/details?service=groom:large%2Bnails&start=2027-01-19T15:00Z"
    assert browser.post(details.replace(":large", ""), data=JANE).status_code == 409
    page = form_on(browser, details).send(**JANE)
    form_on(browser, page, button="Book it").send(code=desk.texts()[-1][:6])
    assert [(each.service, each.shape.minutes) for each in desk.bookings()] == [("groom:large+nails", 120)]


def test_the_public_page_checks_the_postcode_before_it_shows_a_time(open_shop):
    desk, browser = open_shop(plumber())
    refused = browser.get("/book/options?service=repair&postcode=22201&go=yes").text
    assert "outside the area" in refused and "/book/enquiry" in refused
    assert "/book/details" not in browser.get("/book?service=repair&postcode=22201").text
    form = form_on(browser, "/book/details?service=repair&postcode=20001&start=2027-01-19T15:00Z")
    assert "outside the area" in form.send(**JANE, address="1 Far Road 22201").text
    page = form.send(**JANE, address="12 Oak Street")
    done = form_on(browser, page, button="Book it").send(code=desk.texts()[-1][:6])
    assert "We arrive 10:00 AM-12:00 PM" in done.text and desk.bookings()[0].address == HOME


def test_a_lead_becomes_a_booking_and_is_erased_with_its_customer(open_shop, tmp_path):
    desk, browser = open_shop(plumber())
    form_on(browser, browser.get("/book?service=remodel"), "/book/enquiry.*").send(**JANE, address=HOME, need="Tiles")
    assert "query=12+Oak+Street" in browser.get("/inbox").text and not desk.bookings()
    form_on(browser, f"/bookings/new?lead={desk.inbox()[0].id}", "/bookings/new").send(day="2027-01-19", time="10:00")
    (booking,) = desk.bookings()
    assert (booking.service, booking.address) == ("remodel", HOME) and desk.inbox()[0].done_at
    assert HOME.encode() in bookings_csv(desk.database, desk.core.business())
    desk.run(erase_customer, OneCustomer(customer_id=booking.customer_id))
    erasure.finish(desk.database, tmp_path)
    assert desk.rows(Booking)[0].address is None and not desk.inbox()


def test_on_my_way_is_for_today_and_goes_once(open_shop):
    desk, browser = open_shop(plumber())
    today, later = (
        post(browser, "repair", when, address=HOME, notify=False).json() for when in ("01-13 14:00", "01-19 10:00")
    )
    assert browser.post(f"/api/bookings/{later['id']}/on-my-way", json={}).status_code == 409
    for _ in range(2):
        form_on(browser, f"/bookings/{today['id']}", ".*/on-my-way").send(away="20")
    (text,) = desk.texts()
    assert "Sam is on the way" in text and "20 minutes" in text


def converse(browser, *lines):
    answer = {}
    for text in lines:
        body = {"text": text, "conversation_id": answer.get("conversation_id")}
        answer = browser.post("/api/schedule", json=body).json()
    return answer["reply"]


@pytest.mark.parametrize(
    ("had", "lines", "has", "when"),
    [
        ("groom:small", ["Change Jane Doe's groom to large"], "groom:large", "01-19 10:00"),
        ("groom:small", ["Jane's dog is actually a labrador"], "groom:large", "01-19 10:00"),
        ("groom:small+nails", ["Make Jane's Tuesday appointment a medium"], "groom:medium+nails", "01-19 10:00"),
        ("groom:small", ["Add a nail trim to Jane Doe's groom on Tuesday"], "groom:small+nails", "01-19 10:00"),
        ("groom:small+nails", ["Take the nail trim off Jane's booking"], "groom:small", "01-19 10:00"),
        ("groom:small", ["Move Jane's groom to Friday at 2pm and add nails"], "groom:small+nails", "01-22 14:00"),
        ("groom:small", ["Change Jane's groom to large", "no, medium"], "groom:medium", "01-19 10:00"),
    ],
)
def test_the_assistant_changes_a_size_or_an_add_on(open_shop, had, lines, has, when):
    desk, browser = open_shop(groomer())
    desk.book("01-19 10:00", had, "jo", **JANE)
    assert converse(browser, *lines, "yes").startswith("Changed:")
    assert [(b.service, b.start_at, b.price) for b in desk.bookings()] == [(has, at(when), groomer().price_of(has))]


def test_the_assistant_does_not_grow_a_booking_into_the_next(open_shop):
    desk, browser = open_shop(groomer())
    desk.book("01-19 10:00", "groom:small", "jo", **JANE), desk.book("01-19 11:00", "nails", "jo")
    assert "cannot be approved" in converse(browser, "Change Jane's groom to large", "yes")
    assert desk.bookings()[0].service == "groom:small"


def test_the_assistant_changes_an_address_and_a_count_of_seats(open_shop):
    vinyasa = studio().as_document()["services"][0] | {
        "needs": [],
        "sessions": [{"days": "tue", "at": "2pm", "staff": "sam"}],
    }
    desk, browser = open_shop(plumber(services=[*plumber().as_document()["services"], vinyasa]))
    desk.book("01-19 10:00", "repair", "sam", address=HOME, **JANE), desk.book("01-19 14:00", "vinyasa", "sam")
    converse(browser, "Change the address for Jane's repair visit to 9 Pine Street, 20011", "yes")
    converse(browser, "Change Pat Lee's booking to 3 seats", "yes")
    assert [(each.address, each.seats) for each in desk.bookings()] == [("9 Pine Street, 20011", 1), (None, 3)]


def test_the_assistant_asks_for_a_size_and_an_address(open_shop):
    desk, browser = open_shop(
        groomer(services=[*groomer().as_document()["services"], plumber().as_document()["services"][0]])
    )
    assert "Small, Medium" in converse(browser, "Book Jane Doe a full groom on Tuesday at 10")
    converse(browser, "Book Jane Doe a full groom with nails on Tuesday at 10", "large", "yes")
    converse(browser, "Book Tom Hill a full groom for his pug on Thursday at 10", "yes")
    converse(browser, "Book Ann Lee a repair visit on Friday at 10", HOME, "yes")
    converse(browser, f"Book Bob Ray a repair visit at {HOME} on Friday at 2pm", "yes")
    assert [(each.name, each.service, each.address) for each in desk.bookings()] == [
        ("Tom Hill", "groom:small", None),
        ("Ann Lee", "repair", HOME),
        ("Bob Ray", "repair", HOME),
        ("Jane Doe", "groom:large+nails", None),
    ]


@pytest.mark.parametrize(("is_on", "has_agreed"), [(False, True), (True, False), (True, True)])
def test_a_recall_needs_the_owners_switch_and_the_customers_own_agreement(open_shop, is_on, has_agreed):
    desk, browser = open_shop(groomer(texts={"recalls": is_on}))
    last = desk.book("01-14 10:00", "groom:large+nails", "jo", notify=False, **JANE)
    desk.run(agree_to_recalls, AgreeToRecalls(customer_id=last.customer_id, agreed=has_agreed))
    assert "Jane Doe" not in browser.get("/recalls").text
    desk.clock.advance(days=43)
    for _ in range(2):
        look_for_recalls(desk.database, desk.core.business)
    assert len([text for text in desk.texts() if "due again" in text]) == (is_on and has_agreed)
    assert "Jane Doe" in browser.sign_in("owner").get("/recalls").text


@pytest.fixture
def recalled(make_desk):
    desk = make_desk(groomer(texts={"recalls": True}))
    last = desk.book("01-14 10:00", "groom:large+nails", "jo", notify=False, **JANE)
    desk.run(agree_to_recalls, AgreeToRecalls(customer_id=last.customer_id, agreed=True))
    desk.clock.advance(days=43)
    look_for_recalls(desk.database, desk.core.business)
    return desk


def reply(desk, *texts):
    desk.texts()
    return [desk.core.conversations.receive_text(CALLER, text, f"SM{number}") for number, text in enumerate(texts)]


def test_a_reply_to_a_recall_books_the_same_again(recalled):
    reply(recalled, "1", "2")
    assert len(recalled.bookings()) == 1
    recalled.core.conversations.receive_text(CALLER, "yes", "SM9")
    assert [each.service for each in recalled.bookings()] == ["groom:large+nails"] * 2


def test_a_no_ends_recall_texts(recalled):
    reply(recalled, "2")
    assert recalled.rows(Customer)[0].recalls_agreed_at is None


def test_a_recall_is_dropped_once_they_have_booked(recalled):
    recalled.book("03-02 10:00", "groom:small", "jo", notify=False, **JANE)
    assert not [text for text in recalled.texts() if "due again" in text]


def test_the_summary_says_what_the_receptionist_did(make_desk):
    desk = make_desk(plumber(alerts={"phones": ["+12025550100"], "summary_at": "8am", "on": []}))
    desk.call().say("I need a repair visit on Tuesday at 10", HOME, "Jane Doe", "Yes")
    desk.call("+12025550177").say("I'd like a quote for a bathroom remodel")
    desk.call("+12025550178").say("Do you take bitcoin?")
    desk.book("01-20 10:00", "repair", "sam", address=HOME)
    desk.clock.advance(hours=22, minutes=5)
    assert "3 calls, 1 booking worth $129, 1 lead, 1 unanswered question" in desk.texts()[-1]


def test_an_export_is_imported_with_its_variants_and_addresses(make_desk):
    desk = make_desk(plumber(services=[*groomer().as_document()["services"], *plumber().as_document()["services"]]))
    rows = (
        f'Jane Doe,Full groom (Large) + Nail trim,2027-01-19 10:00,\nTom Hill,Repair visit,2027-01-20 10:00,"{HOME}"\n'
    )
    imported(desk, f"name,service,start,job address\n{rows}")
    assert [(b.service, b.shape.minutes, b.address, b.window_minutes) for b in desk.bookings()] == [
        ("groom:large+nails", 120, None, 0),
        ("repair", 90, HOME, 120),
    ]
    assert set(verdicts(preview(desk, bookings_csv(desk.database, desk.core.business())))) == {"duplicate"}


@pytest.mark.parametrize(("cell", "price"), [("$55", "$55"), ("55.00", "$55"), ("from $5", "from $5"), ("0", None)])
def test_an_import_keeps_the_price_that_was_quoted(make_desk, cell, price):
    desk = make_desk(groomer())
    imported(desk, f"name,service,date,time,price\nAl Roy,Full groom (Small),2027-01-19,10:00,{cell}")
    assert [each.price for each in desk.bookings()] == [price]


@pytest.fixture
def two_parts(make_desk):
    desk = make_desk(plumber())
    desk.book("01-19 10:00", "repair", "sam", address=HOME, then=(NextPart(service="inspection"),))
    assert travels(desk) == [30, 0]
    return desk, *desk.bookings()


def travels(desk):
    live = [each for each in desk.bookings() if each.is_live]
    assert {each.sets_out for each in live} == {span.start_at for span in desk.rows(Span)}
    return [each.travel_minutes for each in sorted(live, key=lambda each: each.service != "repair")]


def test_a_part_of_a_house_call_has_travel_whenever_it_stands_alone(two_parts):
    desk, first, second = two_parts

    def move(part, when):
        return desk.run(reschedule_booking, RescheduleBooking(booking_id=part.id, start=at(when)))

    desk.book("01-20 09:00", "inspection", "sam", "Al Roy", address=HOME)
    assert move(second, "01-20 09:30").reason == "taken"
    assert move(second, "01-20 10:00")[0].travel_minutes == 30
    assert move(second, "01-19 11:30")[0].travel_minutes == 0
    desk.run(cancel_booking, CancelBooking(booking_id=desk.rows(Booking, Booking.name == "Al Roy")[0].id))
    move(first, "01-21 10:00")
    assert travels(desk) == [30, 30]
    move(first, "01-19 10:00")
    assert travels(desk) == [30, 0]
    desk.run(cancel_booking, CancelBooking(booking_id=first.id))
    assert travels(desk) == [30]


def test_staff_move_a_house_call_whole_or_in_part_and_change_its_later_part(two_parts):
    desk, first, second = two_parts
    assert len(desk.run(change_booking, ChangeBooking(booking_id=first.id, start=at("01-20 10:00")))) == 2
    assert travels(desk) == [30, 0]
    assert desk.run(change_booking, ChangeBooking(booking_id=second.id, service="repair"))[0].travel_minutes == 0
    desk.run(change_booking, ChangeBooking(booking_id=second.id, start=at("01-20 14:00"), alone=True))
    assert travels(desk) == [30, 30]


def test_a_program_changes_the_size_and_the_customer_is_not_told_of_a_move(open_shop):
    desk, browser = open_shop(groomer())
    url = f"/api/bookings/{post(browser, 'groom', variant='small').json()['id']}/options"
    desk.texts()
    changed = browser.put(url, json={"variant": "large", "add_ons": ["nails"]}).json()
    assert (changed["price"], changed["end"]) == ("$110", at("01-19 12:00").isoformat())
    assert "is now full groom (large)" in desk.texts()[-1].lower() and "moved" not in desk.texts()[-1]
    assert browser.put(url, json={"variant": "vast"}).status_code == 422


def test_the_address_is_changed_by_a_program_and_on_the_customers_page(open_shop):
    desk, browser = open_shop(plumber())
    made = post(browser, "repair").json()
    assert browser.put(f"/api/bookings/{made['id']}/address", json={"address": HOME}).json()["address"] == HOME
    with desk.database.write() as work:
        page = f"/b/{booking_links.link_for(work, made['id'])}"
        work.commit()
    assert "outside the area" in form_on(browser, page, ".*/address").send(address="9 Elm Road, 22201").text
    assert desk.bookings()[0].address == HOME
    form_on(browser, page, ".*/address").send(address="9 Elm Road, 20011")
    assert desk.bookings()[0].address == "9 Elm Road, 20011"
    assert any(f"from {HOME} to 9 Elm Road" in item.text for item in desk.inbox())
