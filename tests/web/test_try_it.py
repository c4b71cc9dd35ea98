import pytest
from playwright.sync_api import expect
from starlette.websockets import WebSocketDisconnect

from receptionist.store.tables import Conversation, TurnRecord
from tests.support.desk import at


def test_a_chat_books_beside_the_calendar_resumes_from_its_address_and_texts_nobody(desk, page):
    page.goto("/try")
    page.get_by_role("button", name="Haircut on Tuesday").click()
    replies = page.locator(".said:not(.mine)")
    for count, line in enumerate(["David Miller", "202 555 0134", "yes"], 1):
        expect(replies).to_have_count(count)
        page.get_by_label("Your message").fill(line)
        page.keyboard.press("Enter")
    expect(page.locator("#day .changed")).to_contain_text("3:00 PM David Miller")
    expect(page.locator("#tool-calls")).to_contain_text("Book appointment")
    expect(page.locator("#tool-calls")).to_contain_text("Tue, Jan 19 at 3:00 PM")
    assert [booking.start_at for booking in desk.bookings()] == [at("01-19 15:00")]
    assert desk.texts() == []
    page.reload()
    expect(replies).to_have_count(4)
    page.get_by_role("link", name="New conversation").click()
    expect(replies).to_have_count(0)


def test_a_lost_answer_is_not_called_unsent_and_the_next_message_is_heard(desk, page):
    def say(line):
        page.get_by_label("Your message").fill(line)
        page.keyboard.press("Enter")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.goto("/try")
    replies = page.locator(".said:not(.mine)")
    for count, line in enumerate(["Haircut on Tuesday at 2 pm", "David Miller", "202 555 0134"], 1):
        say(line)
        expect(replies).to_have_count(count)
    page.route("**/try", lose_the_answer)
    say("yes")
    expect(page.get_by_label("Your message")).to_have_value("", timeout=20_000)
    expect(page.locator("#chat-problem")).to_be_hidden()
    assert len(desk.bookings()) == 1
    page.unroute("**/try")
    say("no wait, make it 3pm")
    expect(page.locator(".said.mine")).to_have_count(5)
    expect(page.locator(".said.mine").last).to_contain_text("no wait, make it 3pm")


def test_a_message_sent_twice_is_one_turn_and_stays_text(desk, owner):
    conversation = owner.post("/try", data={"text": "hello"}).url.params["conversation"]
    for _ in range(2):
        shown = owner.post("/try", data={"conversation": conversation, "text": "<b>hi</b>", "request_key": "k"})
    assert shown.text.count("&lt;b&gt;hi") >= 1
    assert "<b>hi" not in shown.text
    assert len(desk.rows(TurnRecord)) == 2


def test_a_real_conversation_cannot_be_taken_over(desk, owner):
    real = desk.core.conversations.start("chat").conversation_id
    assert owner.get(f"/try?conversation={real}").status_code == 404
    assert owner.post("/try", data={"conversation": real, "text": "hello"}).status_code == 404


def test_an_empty_or_overlong_message_starts_nothing(desk, owner):
    assert owner.post("/try", data={"text": " "}).status_code == 200
    assert "at most 2000" in owner.post("/try", data={"text": "a" * 2001}).text
    assert desk.rows(Conversation) == []


def test_gather_mode_says_why_the_microphone_is_off(owner):
    assert "gather mode" in owner.get("/try").text
    with owner.websocket_connect("wss://testserver/try/call") as socket:
        assert "gather mode" in socket.receive()["reason"]


def test_a_call_needs_a_login_and_our_own_origin(owner, visitor):
    for client, origin in ((visitor, "https://testserver"), (owner, "https://elsewhere.example")):
        with (
            pytest.raises(WebSocketDisconnect),
            client.websocket_connect("wss://testserver/try/call", headers={"Origin": origin}),
        ):
            pass
