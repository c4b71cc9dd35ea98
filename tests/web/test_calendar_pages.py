import re
from dataclasses import replace

import lxml.html
import pytest

from calendar_core.tables import Block
from receptionist.tools.attendance import MarkAttendance, SetNotes, mark_attendance, set_notes
from receptionist.tools.availability import HoldSlot, Part, hold_slot
from receptionist.tools.bookings import NextPart
from receptionist.tools.business import SaveBusiness, save_business
from receptionist.tools.context import Actor
from tests.support.desk import CALLER, at, team_salon
from tests.web.forms import form_on
from tests.web.test_customer_page import address

NEW = {"name": "Ann Lee", "service": "haircut", "staff": "maria", "day": "2027-01-19", "time": "15:00"}
WEEKLY = NEW | {"repeat": "FREQ=WEEKLY", "until": "2027-02-02"}
AFTERNOON = {"resources": "maria", "day": "2027-01-19", "time": "14:00", "end": "17:00", "title": "Training"}


@pytest.fixture
def desk(make_desk):
    return make_desk(team_salon(), public_url="https://salon.example")


def words(response):
    return " ".join(lxml.html.document_fromstring(response.text).find(".//main").text_content().split())


def change(owner, booking):
    return form_on(owner, f"/bookings/{booking.id}", button="Save")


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


def test_hours_are_waived_only_for_the_time_that_was_warned_of(desk, owner):
    late = NEW | {"time": "21:00"}
    yes = button(owner.post("/bookings/new", data=late), "anyway")
    assert owner.post("/bookings/new", data=late | yes | {"time": "22:00"}).status_code == 409
    assert starts(desk) == []
    owner.post("/bookings/new", data=late | yes)
    assert starts(desk) == [at("01-19 21:00")]
    again = owner.post("/bookings/new", data=late | yes | {"name": "Bo"})
    assert "Maria is not free then" in again.text and "anyway" not in again.text and len(starts(desk)) == 1


def test_a_taken_time_offers_free_ones(desk, owner):
    desk.book("01-19 15:00")
    owner.post("/bookings/new", data=NEW | button(owner.post("/bookings/new", data=NEW), "pick"))
    assert len(starts(desk)) == 2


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
    assert "Maria is not free then" in refused.text and "anyway" not in refused.text and button(refused, "pick")
    assert starts(desk) == [at("01-19 15:00"), at("01-19 16:00")]


def test_a_no_show_frees_its_time_and_cannot_be_undone_onto_a_walk_in(desk, owner):
    booking = desk.book("01-13 10:00", override=True)
    url = f"/bookings/{booking.id}/attendance"
    for status in ("no_show", "completed", "no_show"):
        owner.post(url, data={"status": status})
        assert desk.bookings()[0].status == status
    desk.book("01-13 10:15", override=True)
    assert "Maria is not free then" in owner.post(url, data={"status": "confirmed"}).text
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


def test_only_a_repeated_request_is_a_repeat(desk, owner):
    form = form_on(owner, "/bookings/new?walk_in=yes")
    assert "Booked Haircut with Maria, 10:00 AM" in words(form.send())
    form.send()
    assert "with James" in words(form_on(owner, "/bookings/new?walk_in=yes").send())
    visit = {"name": "Ann", "phone": CALLER, "time": "14:00", "service": ["haircut", "blowout"]}
    form_on(owner, "/bookings/new").send(**visit | {"service": "haircut"})
    form_on(owner, "/bookings/new").send(**visit)
    assert [booking.name for booking in desk.bookings()] == ["Walk-in"] * 2 + ["Ann"] * 3
    assert len(desk.texts()) == 2


def test_free_times_come_with_each_persons_price_and_length_and_without_callers_notice(desk, owner):
    desk.book("01-13 10:45", staff="james", override=True)
    asked = {"service": "haircut", "staff": "james", "day": "2027-01-13", "time": "10:30"}
    text = owner.get("/bookings/times", params=asked).text
    assert re.findall(r'data-time="(.*?)"', text)[:2] == ["10:00", "11:30"]
    assert "45 min" in text and "$55" in text and "James is not free then." in text
    assert 'data-day="2027-01-18"' in owner.get("/bookings/times", params=asked | {"day": "2027-01-17"}).text


@pytest.mark.parametrize(
    "asked",
    [
        "service=nope&day=2027-01-19",
        "service=haircut&staff=%00&day=2027-01-19",
        "day=x",
        "moving=none",
        "service=haircut",
    ],
)
def test_free_times_answer_a_half_filled_form_in_words(owner, asked):
    answer = owner.get(f"/bookings/times?{asked}")
    assert answer.status_code == 200 and "<p" in answer.text and "data-time" not in answer.text


def test_a_colleagues_move_and_note_survive_a_page_that_was_open(desk, owner, employee):
    booking = desk.book("01-19 15:00")
    annas, annas_notes = change(employee, booking), form_on(employee, f"/bookings/{booking.id}", button="Save notes")
    change(owner, booking).send(time="16:00")
    form_on(owner, f"/bookings/{booking.id}", button="Save notes").send(notes="ALLERGIC to PPD")
    refused = annas_notes.send(notes="Likes tea")
    assert "ALLERGIC to PPD" in refused.text and "Likes tea" in refused.text
    form_on(employee, annas.send(staff="priya"), button="Save").send()
    (now,) = desk.bookings()
    assert (now.start_at, now.staff, now.notes) == (at("01-19 16:00"), "priya", "ALLERGIC to PPD")
    dragged = owner.post(f"/bookings/{booking.id}/move", data=NEW | {"seen": "1"})
    assert dragged.status_code == 409 and starts(desk) == [at("01-19 16:00")]


def test_a_part_is_handed_over_added_and_dropped_and_the_history_explains(desk, owner):
    desk.book("01-19 15:00", phone=CALLER, then=(NextPart(service="blowout", staff="james"),))
    haircut, blowout = desk.bookings()
    assert "Handed to Maria. Pat Lee will get a text." in words(change(owner, blowout).send(staff="maria"))
    desk.clock.advance(seconds=30)
    desk.texts()
    assert "Pat Lee was not told." in words(change(owner, blowout).send(time="16:00", minutes="45", notify=None))
    form_on(owner, f"/bookings/{blowout.id}", button="Add").send(service="haircut")
    form_on(owner, f"/bookings/{haircut.id}", button="Cancel it").send(scope="part")
    assert starts(desk) == [at("01-19 16:00"), at("01-19 16:45")]
    history = words(owner.get(f"/bookings/{blowout.id}")).partition("History")[2]
    assert re.search(
        "Moved from Tue, Jan 19, 3:30 PM to 4:00 PM ?Length changed from 30 to 45 minutes By owner .*"
        "Nothing was sent to the customer. Handed from James to Maria By owner .* The text was sent. "
        "Booked: Blowout with James, Tue, Jan 19, 3:30 PM By the API",
        history,
    ), history


def test_without_a_carrier_every_notice_says_that_no_text_went(desk, app, owner):
    app.state.backend = replace(app.state.backend, texts_are_sent=False)
    answers = [form_on(owner, "/bookings/new").send(**NEW | {"phone": CALLER})]
    (booking,) = desk.bookings()
    assert 'type="checkbox" name="notify"' not in owner.get(f"/bookings/{booking.id}").text
    answers.append(change(owner, booking).send(time="16:00"))
    answers.append(form_on(owner, f"/bookings/{booking.id}", button="Cancel booking").send())
    for answer in answers:
        assert "Ann Lee was not told: texts are not set up. Their number is (202) 555-0134." in words(answer)


def test_a_series_says_which_dates_stayed(desk, owner):
    owner.post("/bookings/new", data=WEEKLY)
    first, second, _ = desk.bookings()
    change(owner, second).send(time="10:00")
    answer = change(owner, first).send(time="16:00", scope="following")
    assert "Moved 2 dates. 1 date that had been changed singly stayed put." in words(answer)
    assert "one date at a time" in change(owner, first).send(service="color", scope="all").text


def test_through_includes_its_day(desk, owner):
    form_on(owner, "/blocks/new?staff=maria&day=2027-01-21").send()
    url = f"/blocks/{desk.rows(Block)[0].id}"
    assert form_on(owner, url, button="Change").fields["last_day"] == ""
    for end in ("", "00:00"):
        form_on(owner, url, button="Change").send(last_day="2027-01-23", end=end)
        assert desk.rows(Block)[0].end_at == at("01-24 00:00")
    assert "<dt>Through</dt><dd>Saturday, January 23</dd>" in owner.get(url).text
    form_on(owner, url, button="Change").send()
    assert desk.rows(Block)[0].end_at == at("01-24 00:00")


def test_clean_up_gaps_and_holds_are_drawn(desk, owner):
    desk.book("01-19 09:00", service="color", name="Jane Doe", phone=CALLER)
    caller = Actor("caller", "voice", CALLER, conversation_id=desk.call().last.conversation_id)
    desk.run(hold_slot, HoldSlot(parts=(Part(service="haircut"),), start=at("01-19 15:00")), caller)
    day = words(owner.get("/calendar?day=2027-01-19"))
    assert "30 min free" in day and "Clean-up" in day and "Held for Jane Doe until 10:05 AM, on the phone" in day
    desk.clock.advance(minutes=6)
    assert "Held for" not in owner.get("/calendar?day=2027-01-19").text


def test_choices_survive_a_colleagues_change_and_a_link_lets_the_customer_choose_again(desk, owner, visitor):
    keep, ask = desk.book("01-19 15:00", name="Keep Me"), desk.book("01-19 16:00", phone=CALLER, notify=False)
    listed = form_on(owner, owner.post("/blocks/new", data=AFTERNOON), "/out")
    assert "Sort them out" in owner.get("/inbox").text and "To move" in owner.get("/calendar?day=2027-01-19").text
    form_on(owner, f"/bookings/{keep.id}", button="Save notes").send(notes="Meanwhile")
    refused = listed.send(**{f"for-{keep.id}": "kept", f"for-{ask.id}": "asked"})
    assert refused.status_code == 409 and desk.texts() == []
    assert "1 asked to choose again, 1 kept." in words(form_on(owner, refused, "/out").send())
    assert starts(desk) == [keep.start_at, ask.start_at]
    desk.clock.advance(minutes=1)
    assert "Please choose a new time or call us. https://salon.example/b/" in desk.texts()[0]
    assert "We can no longer keep this time" in visitor.get(address(desk, ask)).text
    visitor.post(f"{address(desk, ask)}/move", data={"time": f"{at('01-20 16:00').isoformat()} maria"})
    assert "Nothing needs you" in owner.get("/inbox").text


def test_a_proposal_that_was_taken_meanwhile_changes_nothing(desk, owner):
    desk.book("01-19 14:00"), desk.book("01-19 16:00")
    listed = form_on(owner, owner.post("/blocks/new", data=AFTERNOON), "/out")
    desk.book("01-19 16:00", staff="priya", name="Quicker")
    assert "Priya is not free then. Nothing was changed." in words(listed.send())
    assert [booking.staff for booking in desk.bookings()].count("maria") == 2


def test_a_closure_marks_its_bookings_and_proposes_a_different_time_for_each(desk, owner):
    for staff in ("maria", "james", "priya"):
        desk.book("01-19 15:00", staff=staff)
    closed = team_salon(closures=[{"from": "2027-01-19"}]).as_document()
    asked = SaveBusiness(document=closed, based_on=desk.core.business().version)
    desk.run(save_business, asked.model_copy(update={"accepted": desk.run(save_business, asked).mark}))
    assert "3 moved." in words(form_on(owner, "/out", "/out").send())
    assert {start.date() for start in starts(desk)} == {at("01-20 12:00").date()}
