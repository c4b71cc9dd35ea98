import re

from tests.support.desk import at

BOOK = "book a haircut for Jane Doe with Maria on Tuesday at 2pm"


def decision_in(shown):
    return re.search(r'action="([^"]+/proposals/[^"]+)"', shown.text)[1]


def test_staff_ask_correct_and_approve_in_a_browser(desk, page):
    page.goto("/assistant")
    page.get_by_role("button", name="Book haircut for Jane Doe").click()
    page.get_by_role("button", name="Send").click()
    page.get_by_label("Or say what to change").fill("make it 3pm")
    page.keyboard.press("Enter")
    page.locator(".dates").get_by_text("3:00 PM to 3:30 PM").wait_for()
    assert desk.bookings() == []
    page.get_by_role("button", name="Approve").click()
    page.get_by_text("Booked: Haircut for Jane Doe").wait_for()
    assert [each.start_at for each in desk.bookings()] == [at("01-19 15:00")]


def test_every_date_is_shown_once_and_a_late_clash_comes_first(desk, employee):
    desk.book("03-23 09:00", name="Pat <b>Lee")
    shown = employee.post("/assistant", data={"text": "team meeting every Tuesday at 9 for 12 weeks"}).text
    days = re.findall(r'href="/calendar\?day=([\d-]+)"', shown)
    assert (len(days), len(set(days)), days[0]) == (12, 12, "2027-03-23")
    assert "Pat &lt;b&gt;Lee" in shown and "the appointments stay" in shown


def test_a_waiting_proposal_is_found_again_until_it_is_rejected(desk, owner):
    shown = owner.post("/assistant", data={"text": BOOK})
    assert shown.url.path in owner.get("/assistant").text
    owner.post(decision_in(shown), data={"approved": "no"})
    assert shown.url.path not in owner.get("/assistant").text and desk.bookings() == []


def test_a_stale_tab_approves_nothing_that_it_did_not_show(desk, owner):
    stale = owner.post("/assistant", data={"text": BOOK})
    owner.post(stale.url.path, data={"text": "make it 3pm", "seen": 1})
    assert "has moved on" in owner.post(stale.url.path, data={"text": "yes", "seen": 1}).text
    assert "already been decided or replaced" in owner.post(decision_in(stale), data={"approved": "yes"}).text
    assert desk.bookings() == []


def test_a_taken_time_has_no_approve_button(desk, owner):
    desk.book("01-19 14:00")
    shown = owner.post("/assistant", data={"text": BOOK}).text
    assert "That time is taken" in shown and "Nearest free" in shown and ">Approve<" not in shown


def test_a_bookings_history_links_only_to_transcripts_that_exist(desk, owner, call):
    owner.post(decision_in(owner.post("/assistant", data={"text": BOOK})), data={"approved": "yes"})
    call.reach_read_back()
    call.say("yes")
    by_staff, by_phone = (owner.get(f"/bookings/{each.id}").text for each in desk.bookings())
    assert "staff, through the assistant" in by_staff and "Transcript" not in by_staff
    assert f"/calls/{call.last.conversation_id}" in by_phone


def test_bad_input_is_explained_and_kept(owner):
    assert owner.get("/assistant/unknown").status_code == 404
    refused = owner.post("/assistant", data={"text": "x" * 1001})
    assert refused.status_code == 422 and "1,000 characters" in refused.text and "x" * 1001 in refused.text


def test_a_customer_is_found_without_their_apostrophe_or_accents(desk, owner):
    desk.book("01-19 14:00", name="José O'Brien")
    for name in ("jose obrien", "Jose O’Brien"):
        assert "José O&#39;Brien" in owner.post("/assistant", data={"text": f"cancel {name} on Tuesday"}).text
