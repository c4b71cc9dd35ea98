import re

import pytest
from playwright.sync_api import expect

from calendar_core.tables import Block
from receptionist.tools.attendance import MarkAttendance, SetNotes, mark_attendance, set_notes
from receptionist.tools.context import Actor
from tests.support.desk import CALLER, at

NEW = {"name": "Ann Lee", "service": "haircut", "staff": "maria", "day": "2027-01-19", "time": "15:00"}
WEEKLY = NEW | {"repeat": "FREQ=WEEKLY", "until": "2027-02-02"}
AFTERNOON = {"resources": "maria", "day": "2027-01-19", "time": "14:00", "end": "17:00", "title": "Training"}


def button(response, name):
    return {name: re.search(f'name="{name}" value="([^"]+)"', response.text)[1]}


def starts(desk):
    return [booking.start_at for booking in desk.bookings()]


@pytest.mark.parametrize("url", ["/", "/calendar?view=week", "/search?q=ann", "/bookings/{}"])
def test_a_name_stays_text(desk, owner, url):
    booking = desk.book("01-13 15:00", name="<b>Ann</b>")
    text = owner.get(url.format(booking.id)).text
    assert "&lt;b&gt;Ann" in text and "<b>Ann" not in text


def test_a_day_shows_only_its_own_bookings_for_the_chosen_person(desk, owner):
    desk.book("01-19 15:00", name="Shown")
    desk.book("01-19 15:00", name="Colleague", staff="james")
    desk.book("01-20 15:00", name="Tomorrow")
    text = owner.get("/calendar?day=2027-01-19&staff=maria").text
    assert "Shown" in text and "Colleague" not in text and "Tomorrow" not in text


def test_a_booking_under_a_block_is_drawn_beside_it(desk, owner):
    owner.post("/blocks/new", data=AFTERNOON)
    desk.book("01-19 15:00", override=True)
    assert re.findall(r'<foreignObject x="(\d+)%', owner.get("/calendar?day=2027-01-19").text) == ["0", "50"]


def test_hours_are_waived_only_for_the_time_that_was_warned_of(desk, owner):
    late = NEW | {"time": "21:00"}
    yes = button(owner.post("/bookings/new", data=late), "anyway")
    assert owner.post("/bookings/new", data=late | yes | {"time": "22:00"}).status_code == 409
    assert starts(desk) == []
    owner.post("/bookings/new", data=late | yes)
    assert starts(desk) == [at("01-19 21:00")]
    again = owner.post("/bookings/new", data=late | yes | {"name": "Bo"})
    assert "That time is taken" in again.text and "anyway" not in again.text and len(starts(desk)) == 1


def test_a_taken_time_offers_free_ones(desk, owner):
    desk.book("01-19 15:00")
    owner.post("/bookings/new", data=NEW | button(owner.post("/bookings/new", data=NEW), "pick"))
    assert len(starts(desk)) == 2


def test_a_visit_sent_twice_is_booked_and_texted_once(desk, owner):
    for _ in range(2):
        owner.post("/bookings/new", data=NEW | {"staff": "", "second": "color", "phone": CALLER, "notify": "on"})
    assert [booking.service for booking in desk.bookings()] == ["haircut", "color"]
    assert len(desk.texts()) == 1


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"phone": "555"}, "not complete"),
        ({"name": " "}, "Enter a name"),
        ({"day": "0001-01-01"}, "year"),
        ({"day": "2027-03-14", "time": "02:30"}, "clocks skip"),
        ({"until": "2027-03-01"}, "how often"),
    ],
)
def test_a_bad_field_is_named_and_nothing_typed_is_lost(desk, owner, typed, words):
    response = owner.post("/bookings/new", data=NEW | {"notes": "Likes tea"} | typed)
    assert response.status_code == 422 and words in response.text and "Likes tea" in response.text
    assert starts(desk) == []


def test_a_series_skips_its_clashes_then_moves_and_cancels_by_scope(desk, owner):
    other = desk.book("01-26 15:00")
    owner.post("/bookings/new", data=WEEKLY | button(owner.post("/bookings/new", data=WEEKLY), "skip"))
    first, _, last = desk.bookings()
    late = {"day": "2027-01-19", "time": "21:00", "scope": "all"}
    url = f"/bookings/{first.id}/move"
    owner.post(url, data=late | button(owner.post(url, data=late), "anyway"))
    assert starts(desk) == [at("01-19 21:00"), other.start_at, at("02-02 21:00")]
    owner.post(f"/bookings/{last.id}/cancel", data={"scope": "following"})
    assert starts(desk) == [at("01-19 21:00"), other.start_at]


def test_a_move_never_lands_on_another_booking(desk, owner):
    desk.book("01-19 15:00")
    booking = desk.book("01-19 16:00")
    refused = owner.post(f"/bookings/{booking.id}/move", data=NEW | {"anyway": ""})
    assert "That time is taken" in refused.text and "anyway" not in refused.text and button(refused, "pick")
    assert starts(desk) == [at("01-19 15:00"), at("01-19 16:00")]


def test_a_block_lists_its_bookings_and_texts_those_ticked(desk, owner):
    ticked = desk.book("01-19 15:00", name="Ann Lee", phone=CALLER, notify=False)
    listed = owner.post("/blocks/new", data=AFTERNOON)
    assert "Ann Lee" in listed.text and "Cannot be texted" in listed.text  # Twilio is not set up
    kept = desk.book("01-19 16:00", name="Booked Meanwhile")
    listed = owner.post("/blocks/new", data=AFTERNOON | button(listed, "cancel") | {"booking": ticked.id})
    assert "Booked Meanwhile" in listed.text and desk.rows(Block) == []
    owner.post("/blocks/new", data=AFTERNOON | button(listed, "cancel") | {"booking": ticked.id})
    assert starts(desk) == [kept.start_at] and len(desk.rows(Block)) == 1
    assert ["cancelled" in text for text in desk.texts()] == [True]


def test_a_block_can_keep_bookings_move_and_go(desk, owner):
    booking = desk.book("01-20 15:00")
    mark = owner.get("/live").text
    assert "Training" in owner.post("/blocks/new", data=AFTERNOON).text
    assert owner.get("/live").text != mark
    url, whole_day = f"/blocks/{desk.rows(Block)[0].id}", {"day": "2027-01-20", "booking": booking.id}
    assert (
        "All day"
        in owner.post(f"{url}/move", data=whole_day | button(owner.post(f"{url}/move", data=whole_day), "keep")).text
    )
    assert "Maria" in owner.get(url).text and len(starts(desk)) == 1
    owner.post(f"{url}/remove")
    assert desk.rows(Block) == []


def test_a_no_show_frees_its_time_and_cannot_be_undone_onto_a_walk_in(desk, owner):
    booking = desk.book("01-13 10:00", override=True)
    url = f"/bookings/{booking.id}/attendance"
    for status in ("no_show", "completed", "no_show"):
        owner.post(url, data={"status": status})
        assert desk.bookings()[0].status == status
    desk.book("01-13 10:15", override=True)
    assert "That time is taken" in owner.post(url, data={"status": "confirmed"}).text
    assert desk.bookings()[0].status == "no_show"


def test_only_staff_mark_and_only_what_has_begun(desk):
    booking = desk.book("01-19 15:00", phone=CALLER)
    assert "not begun" in desk.run(mark_attendance, MarkAttendance(booking_id=booking.id, status="no_show")).message
    caller = Actor("caller", "voice", CALLER)
    assert desk.run(set_notes, SetNotes(booking_id=booking.id, notes="x"), caller).reason == "not_allowed"


def test_a_note_shows_on_the_day_and_keeps_the_confirmation(desk, owner):
    booking = desk.book("01-13 15:00", phone=CALLER, answers={"Allergies": "Latex"})
    assert "Latex" in owner.post(f"/bookings/{booking.id}/notes", data={"notes": "Likes tea"}).text
    assert "Likes tea" in owner.get("/").text and len(desk.texts()) == 1


def test_search_takes_a_name_a_number_or_a_reference(desk, owner):
    booking = desk.book("01-19 15:00", name="Émile O'Neil", phone=CALLER)
    for text in ("émile", "o\u2019neil, ÉMILE", "(202) 555-0134", "0134", booking.reference):
        assert booking.id in owner.get("/search", params={"q": text}).text, text
    assert booking.id not in owner.get("/search", params={"q": "%"}).text


def test_a_call_appears_without_a_reload_and_moves_by_keyboard(desk, page):
    page.goto("/calendar?day=2027-01-19")
    page.evaluate("window.sameDocument = true")
    call = desk.call()
    call.reach_read_back()
    call.say("Yes")
    entry = page.get_by_role("link", name="Jane Doe")
    expect(entry).to_be_visible(timeout=15_000)
    assert page.evaluate("window.sameDocument")
    page.get_by_role("region", name="Appointments").focus()
    page.keyboard.press("Tab")
    expect(entry).to_be_focused()
    page.keyboard.press("Enter")
    page.get_by_label("Time", exact=True).fill("21:00")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Move anyway")).to_be_visible()
    page.get_by_label("Time", exact=True).fill("16:00")
    page.keyboard.press("Enter")
    expect(entry).to_contain_text("4:00")
    assert starts(desk) == [at("01-19 16:00")]
    page.emulate_media(media="print")
    expect(page.get_by_text("555-0134")).to_be_visible()
