import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from receptionist.agent.inputs import Said
from receptionist.call.capacity import StreamPlaces
from receptionist.conversations.hosted_reader import Guess
from receptionist.store.tables import Conversation, TurnRecord
from receptionist.web.browser_line import Voice

KEY = "sk-mine-0123456789abcdef"
OWN = {"provider": "openai", "model": "small", "model_key": KEY}
PUZZLE = "zebra marmalade trombone"
HAIRCUT = json.dumps(dict.fromkeys(Guess.model_fields) | {"intent": "book", "service_ids": ["haircut"]})


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.keys.append(self.headers["Authorization"].removeprefix("Bearer "))
        known = asked["model"] == "small"
        refusal = {"error": {"message": f"Incorrect API key provided: {KEY}"}}
        self.send_response_only(200 if known else 401)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": HAIRCUT}}]} if known else refusal).encode())


@pytest.fixture
def provider():
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        server.keys = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def desk(make_desk, provider):
    return make_desk(openai_base_url=f"http://127.0.0.1:{provider.server_port}/v1")


def test_a_key_serves_one_request_and_is_in_no_address_log_error_cookie_or_table(desk, owner, provider, caplog):
    caplog.set_level(logging.DEBUG)
    changes = [{}, {"model": "refused"}, {"model": KEY}, {"provider": KEY}, {"model_key": f"{KEY} x"}]
    answers = [owner.post("/try", data={"text": PUZZLE} | OWN | change) for change in changes]
    assert [answer.status_code for answer in answers] == [200, 200, 422, 422, 422]
    assert "Ask model" in answers[0].text and "no answer" in answers[1].text
    assert "Ask model" not in owner.post("/try", data={"text": PUZZLE}).text
    assert provider.keys == [KEY, KEY]

    hops = [hop for answer in answers for hop in (*answer.history, answer)]
    assert KEY not in str([(hop.url, hop.headers.raw, hop.text) for hop in hops]) + str(owner.cookies) + caplog.text
    database = Path(desk.settings.database_url.removeprefix("sqlite:///"))
    stored = b"".join(file.read_bytes() for file in database.parent.glob(f"{database.name}*"))
    assert b"openai:small" in stored and KEY.encode() not in stored


@pytest.mark.parametrize("unlisted", ["compatible", "ollama", "claude"])
def test_only_listed_providers_take_a_key(desk, owner, unlisted):
    assert "must be one of" in owner.post("/try", data={"text": PUZZLE} | OWN | {"provider": unlisted}).text
    assert desk.rows(Conversation) == []


def test_a_call_takes_the_key_from_its_first_frame(desk, app, owner, provider, monkeypatch):
    async def one_turn(transport, greeting, conversations, speech):
        conversations.take_turn(greeting.conversation_id, Said(PUZZLE), "first")

    monkeypatch.setattr("receptionist.web.pages.try_it.run_call", one_turn)
    app.state.voice = Voice(SimpleNamespace(speaking=lambda _language: True), StreamPlaces(1))
    with owner.websocket_connect("wss://testserver/try/call?own_key=true") as socket:
        socket.send_text(KEY)
        assert socket.receive()["reason"].startswith("The first message must give the provider, the model and the key")
    with owner.websocket_connect("wss://testserver/try/call?own_key=true") as socket:
        socket.send_json(OWN)
        socket.receive_json()
        assert socket.receive()["code"] == 1000
    assert provider.keys == [KEY]
    (turn,) = desk.rows(TurnRecord, TurnRecord.request_key == "first")
    assert turn.reply["asked"] == "date_time", turn.tool_calls


def test_the_page_keeps_the_key_in_its_tab_until_it_is_forgotten(page, provider):
    def say(text):
        page.get_by_label("Your message").fill(text)
        page.keyboard.press("Enter")

    page.goto("/try")
    page.get_by_text("Use your own model key").click()
    page.get_by_label("API key").fill(KEY)
    say(PUZZLE)
    expect(page.locator("#chat-problem")).to_contain_text("Give the model's name")
    page.get_by_label("Model", exact=True).fill("small")
    page.reload()
    say(PUZZLE)
    expect(page.locator("#tool-calls")).to_contain_text("Ask model")
    assert provider.keys == [KEY]
    assert KEY not in page.url + str(page.context.storage_state())  # cookies, and storage that other tabs share
    page.get_by_text("Use your own model key").click()
    page.get_by_role("button", name="Forget the key").click()
    assert page.evaluate("sessionStorage.length") == 0
