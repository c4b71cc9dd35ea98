import html
import re
from urllib.parse import urlencode

import pytest
from fastapi.testclient import TestClient

from calendar_core.tables import Span
from receptionist.app import build_core, create_app
from receptionist.store.retention import clear_out
from receptionist.store.tables import Customer, OnlineAttempt
from receptionist.tools import online_booking as tools
from receptionist.tools.context import Actor
from receptionist.tools.customer_records import OneCustomer, erase_customer
from receptionist.tools.notifying import record_opt_out
from receptionist.web.pages.online_booking import REQUESTS_A_MINUTE
from tests.support.desk import CALLER, at, salon
from tests.support.listener import eventually
from tests.web.forms import form_on

SERVICES = [
    {"id": "haircut", "name": "Haircut", "minutes": 30, "price": "$40"},
    {"id": "secret", "name": "Model call", "minutes": 30, "staff_only": True},
    {"id": "first", "name": "First visit", "minutes": 30, "customers": "new"},
    {"id": "perm", "name": "Perm", "minutes": 60, "request_only": True},
    {
        "id": "color",
        "name": "Color",
        "minutes": 60,
        "questions": [
            {"label": "Patch test", "ask": "Have you had a patch test?", "yes_no": True},
            {"label": "Shade", "ask": "Which shade?"},
        ],
    },
]
STAFF = [{"id": "maria", "name": "Maria"}, {"id": "james", "name": "James", "prices": {"haircut": "$55"}}]


def shop(limits=(), **changes):
    return salon(services=SERVICES, staff=STAFF, online_booking={"enabled": True, **dict(limits)}, **changes)


@pytest.fixture
def desk(make_desk):
    return make_desk(shop(), public_url="https://salon.example")


def browser_of(desk, address="192.0.2.1", core=None):
    return TestClient(create_app(desk.settings, core=core or desk.core), client=(address, 1))


def words(answer):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", answer.text)).split())


def form(visitor, when="01-19 15:00", service="haircut", staff="maria"):
    url = "/book/details?" + urlencode({"service": service, "staff": staff, "start": at(when).isoformat()})
    return url, form_on(visitor, url).fields


def ask(visitor, when="01-19 15:00", service="haircut", staff="maria", **typed):
    url, hidden = form(visitor, when, service, staff)
    return visitor.post(url, data=hidden | {"name": "Jane Doe", "phone": CALLER} | typed)


def code(desk):
    return [text[:6] for text in desk.texts() if "is your code" in text][-1]


def finish(desk, visitor, asked, **typed):
    return visitor.post(str(asked.url), data={"code": code(desk)} | typed)


def holds(desk):
    return desk.rows(Span, Span.holder.is_not(None), Span.expires_at > desk.clock())


def test_a_customer_books_on_a_phone_inside_another_sites_frame(desk, site, browser):
    tab = browser.new_page(viewport={"width": 320, "height": 640})
    shop_page = site.replace("127.0.0.1", "localhost") + "/healthz"
    tab.goto(shop_page)
    tab.set_content(f'<body style="margin:0"><iframe src="{site}/book" width="320" height="640" frameborder="0">')
    frame = tab.frame_locator("iframe")
    for link in ("Color", "James", "Tue 19 Jan", "3:00 PM"):
        frame.get_by_role("link", name=link).click()
    frame.get_by_label("Name", exact=True).fill("<b>Zoë</b> O'Neil")
    frame.get_by_label("Mobile number").fill("(202) 555-0134")
    frame.get_by_label("Yes").check()
    frame.get_by_label("Which shade?").fill("Copper")
    assert frame.locator("html").evaluate("page => page.scrollWidth") <= 320
    frame.get_by_role("button", name="Text me a code").click()
    frame.get_by_label("Six-digit code").wait_for()
    assert desk.bookings() == []
    eventually(desk.texts)  # the server's own worker may be sending it
    frame.get_by_label("Six-digit code").fill(code(desk))
    frame.get_by_role("button", name="Book it").click()
    frame.get_by_text("<b>Zoë</b> O'Neil").wait_for()
    (booking,) = desk.bookings()
    assert (booking.staff, booking.start_at, booking.status) == ("james", at("01-19 15:00"), "confirmed")
    assert booking.answers == {"Patch test": "yes", "Shade": "Copper"}
    assert booking.reference in desk.texts()[-1]


def test_it_is_off_until_the_owner_opens_it(make_desk):
    visitor = browser_of(make_desk())
    assert [visitor.get("/book").status_code, visitor.post("/book/details").status_code] == [404, 404]


def test_only_what_a_caller_could_book_is_offered(desk, visitor):
    desk.book("01-19 15:00")
    assert "Model call" not in visitor.get("/book").text
    assert "$40 or $55" in words(visitor.get("/book"))
    assert "cannot be booked here" in words(visitor.get("/book?service=secret"))
    marias = words(visitor.get("/book?service=haircut&staff=maria&day=2027-01-19"))
    assert ("2:30 PM" in marias, "3:00 PM" in marias, "Pat" in marias) == (True, False, False)
    assert "3:00 PM" in words(visitor.get("/book?service=haircut&day=2027-01-19"))
    for when in ("01-13 10:15", "01-17 12:00", "01-19 15:00", "01-19 11:07", "12-14 11:00"):
        assert "no longer free" in words(ask(visitor, when))
    assert desk.texts()[1:] == holds(desk) == []


def test_the_time_is_held_and_everything_sent_twice_happens_once(database_url, make_desk):
    desk = make_desk(shop(), url=database_url)
    visitor, (url, hidden) = browser_of(desk), form(browser_of(desk), staff="")
    asked = [visitor.post(url, data=hidden | {"name": "Jane Doe", "phone": CALLER}) for _ in range(2)]
    assert "no longer free" in words(ask(browser_of(desk, "192.0.2.2"), phone="2025550177"))
    assert all("You are booked" in words(finish(desk, visitor, each)) for each in asked)
    assert (len(desk.bookings()), len(desk.texts()), holds(desk)) == (1, 2, [])


def test_a_mistyped_number_can_be_corrected_by_the_button_or_by_going_back(desk, visitor):
    wrong = ask(visitor, phone="2025550177")
    assert 'value="Jane Doe"' in visitor.post(str(wrong.url).replace("/code", "/change")).text
    assert holds(desk) == []
    url, hidden = form(visitor)
    visitor.post(url, data=hidden | {"name": "Jane Doe", "phone": "2025550178"})
    visitor.post(url, data=hidden | {"name": "Jane Doe", "phone": "2025550179"})
    assert "You are booked" in words(finish(desk, visitor, ask(visitor)))
    assert [customer.phone for customer in desk.rows(Customer)] == [CALLER]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"phone": "555"}, "phone number is not complete"),
        ({"phone": "+18765550123"}, "that country"),
        ({"name": "..."}, "Enter a name"),
        ({"email": "jane@"}, "email address is not complete"),
        ({"service": "color", "answer0": "yes"}, "answer each question"),
        ({"service": "first", "returning": "yes"}, "new customers only"),
    ],
)
def test_a_mistake_is_named_and_the_typing_is_kept(desk, visitor, typed, cause):
    answer = ask(visitor, **{"email": "jane@example.com"} | typed)
    assert cause in words(answer)
    assert 'value="jane@' in answer.text
    assert desk.texts() == holds(desk) == []


def test_a_code_ends_after_a_few_wrong_tries_or_ten_minutes(desk, visitor):
    guessed = ask(visitor)
    right = code(desk)
    for _ in range(tools.TRIES_AT_A_CODE):
        assert finish(desk, visitor, guessed, code="x").status_code == 422
    assert "no longer works" in words(finish(desk, visitor, guessed, code=right))
    late = ask(visitor)
    desk.texts()
    desk.clock.advance(minutes=tools.CODE_MINUTES)
    assert "no longer works" in words(finish(desk, visitor, late))
    assert desk.bookings() == holds(desk) == []


def test_someone_whose_time_went_meanwhile_picks_another_with_the_same_code(desk, visitor):
    asked = ask(visitor, "01-13 11:00")
    desk.clock.advance(minutes=1)  # now inside the hour of notice
    other = re.search(r'name="time" value="([^"]+)"', finish(desk, visitor, asked).text)[1]
    assert "You are booked" in words(finish(desk, visitor, asked, time=other))
    assert [booking.start_at for booking in desk.bookings()] == [at("01-13 11:15")]


def test_before_the_code_every_number_gets_the_same_answer(make_desk):
    known, silent, blocked, stranger = (f"+1202555017{digit}" for digit in range(4))
    desk = make_desk(shop(booking={"max_bookings_per_number": 1}, blocked_numbers=[blocked]))
    desk.book("01-20 11:00", name="Pat Lee", phone=known)
    desk.run(lambda context, _: record_opt_out(context.work, silent), None)
    visitor, answers = browser_of(desk), {}
    for phone in (stranger, silent, blocked, known):
        answers[phone] = ask(visitor, service="first", phone=phone, returning="no")
    assert len({words(answer).replace(phone[-4:], "") for phone, answer in answers.items()}) == 1
    assert "as many bookings" in words(finish(desk, visitor, answers[known]))
    assert {to for to, text in desk.handset.texts if "code" in text} == {known, stranger}
    assert desk.inbox() == []


def test_a_stranger_can_neither_run_up_the_bill_nor_hold_the_diary_shut(make_desk):
    desk = make_desk(shop({"max_codes_per_day": 20, "max_unproven_requests": 2}))
    times = (f"01-{day} {hour}:00" for day in (19, 20, 21, 22, 26, 27) for hour in range(10, 17))
    one, app = browser_of(desk), create_app(desk.settings, core=desk.core)
    same_number = [ask(one, next(times)).status_code for _ in range(6)]
    same_visitor = [ask(one, next(times), phone=f"202555016{n}").status_code for n in range(6)]
    assert same_number == same_visitor == [200] * 5 + [429]
    assert len(holds(desk)) == 6
    for n in range(15):
        last = ask(TestClient(app, client=(f"2001:db8:{n}::1", 1)), next(times), phone=f"20255501{n:02}")
    assert "cannot take more requests" in words(last)
    assert sum("is your code" in text for text in desk.texts()) == 20
    assert len(holds(desk)) == tools.HOLDS_AT_ONCE
    assert [booking.status for booking in desk.bookings()] == ["requested"] * 2


def test_with_no_carrier_it_takes_a_request_and_shows_nothing_on_file(make_desk):
    desk = make_desk(shop(booking={"max_bookings_per_number": 1}))
    desk.book("01-20 11:00", name="Jane Doe", phone=CALLER)
    visitor = browser_of(desk, core=build_core(desk.settings, desk.clock, shop(booking={"max_bookings_per_number": 1})))
    url, hidden = form(visitor)
    for _ in range(2):
        answer = visitor.post(url, data=hidden | {"name": "jane doe", "phone": CALLER, "email": "x@example.com"})
        assert "not confirmed yet" in words(answer)
        assert "/b/" not in answer.text
        assert "Jane Doe" not in answer.text
    assert [booking.status for booking in desk.bookings()] == ["requested", "confirmed"]
    assert [item.kind for item in desk.inbox()] == ["request"]
    assert [customer.email for customer in desk.rows(Customer)] == [None]
    assert [ask(visitor, f"01-21 1{hour}:00").status_code for hour in range(3)] == [200, 200, 429]


def test_no_code_is_promised_once_the_days_texts_are_used_up(make_desk):
    desk = make_desk(shop(texts={"max_per_day": 1}))
    visitor = browser_of(desk)
    assert "We are texting a code" in words(ask(visitor))
    desk.texts()
    assert "Your request is in" in words(ask(visitor, "01-20 11:00", phone="2025550177"))


def test_a_service_that_needs_approval_is_not_called_booked(desk, visitor):
    assert "Your request is in" in words(finish(desk, visitor, ask(visitor, service="perm")))


def test_what_a_visitor_typed_goes_with_an_erasure_or_after_a_day(desk, visitor):
    finish(desk, visitor, ask(visitor))
    ask(visitor, "01-20 11:00", phone="2025550177", name="Never Finished")
    desk.run(erase_customer, OneCustomer(customer_id=desk.rows(Customer)[0].id))
    assert [attempt.phone for attempt in desk.rows(OnlineAttempt)] == ["+12025550177"]
    desk.clock.advance(hours=25)
    clear_out(desk.database, None)
    assert desk.rows(OnlineAttempt) == []


@pytest.mark.parametrize(
    "path",
    ["?service=haircut&day=0001-01-01&from=x", "/details?service=haircut&start=9999-01-01T00:00Z", "/code?attempt=%00"],
)
def test_a_broken_address_gets_a_page(visitor, path):
    assert "<h1>" in visitor.get(f"/book{path}").text


def test_one_address_cannot_keep_the_server_busy(visitor):
    assert [visitor.get("/book").status_code for _ in range(REQUESTS_A_MINUTE + 1)][-2:] == [200, 429]


def test_a_caller_is_texted_the_link_once_and_only_at_their_own_number(desk):
    caller = Actor("caller", "voice", CALLER, conversation_id=desk.call().last.conversation_id)
    withheld = Actor("caller", "voice", conversation_id=desk.call(phone=None).last.conversation_id)
    results = [desk.run(tools.text_booking_link, tools.TextBookingLink(), who) for who in (caller, caller, withheld)]
    assert [result and result.reason for result in results] == [None, None, "not_textable"]
    (text,) = desk.texts()
    assert "https://salon.example/book " in text


@pytest.mark.parametrize("path", ["/book", "/b/expired"])
@pytest.mark.parametrize(("own", "shown"), [("+12025550111", "+12025550111"), (None, "+12025550188")])
def test_a_customers_page_gives_the_business_number_or_else_the_one_that_we_answer(make_desk, path, own, shown):
    desk = make_desk(shop(phone=own), twilio_phone_number="+12025550188")
    assert f'href="tel:{shown}"' in TestClient(create_app(desk.settings, core=desk.core)).get(path).text
