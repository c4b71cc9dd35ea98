"""Past a limit, the answer names it and nothing is done. docs/operator/limits.md lists them."""

import json

import httpx
import pytest

from receptionist.store import accounts
from receptionist.store.accounts import TRIES_FOR_A_NAME, TRIES_FOR_AN_ADDRESS
from receptionist.store.tables import Conversation
from tests.support.desk import TOKEN, at

JSON = {"Content-Type": "application/json"}
START = at("01-19 15:00").isoformat()
BOOKING = {"service": "haircut", "start": START, "customer": {"name": "Al"}}
BLOCK = {"resources": ["maria"], "start": START, "end": at("01-19 16:00").isoformat()}


def test_a_declared_length_is_refused_before_a_route_acts(desk, api):
    answer = api.request("DELETE", f"/api/bookings/{desk.book('01-19 15:00').id}", content=b" " * 65_537)
    assert (answer.status_code, answer.json()["error"]) == (413, "too_large") and "65,536 bytes" in answer.text
    assert len(desk.bookings()) == 1


def test_a_body_of_exactly_the_limit_is_taken(api):
    assert api.post("/api/bookings", content=json.dumps(BOOKING).ljust(65_536), headers=JSON).status_code == 201


@pytest.mark.parametrize(
    ("path", "kind"), [("/api/chat", "application/json"), ("/login", "application/x-www-form-urlencoded")]
)
def test_a_body_without_a_length_is_counted_as_it_arrives(site, path, kind):
    headers = {"Content-Type": kind, "Authorization": f"Bearer {TOKEN}"}
    answer = httpx.post(site + path, content=(b"a" * 1000 for _ in range(70)), headers=headers, trust_env=False)
    assert answer.request.headers["Transfer-Encoding"] == "chunked"
    assert answer.status_code == 413 and "65,536 bytes" in answer.text


def test_an_upload_has_its_own_limits(owner):
    assert "over 10 MB" in owner.post("/import", files={"file": b"x" * 10_000_001}).text
    assert "20,000,000 bytes" in owner.post("/import", headers={"Content-Length": "20000001"}).text


@pytest.mark.parametrize(
    ("body", "named"),
    [(b"[" * 60_000, "nested too deeply"), (b"9" * 5000, "too many digits"), (b'"\xff"', "UTF-8")],
    ids=["nesting", "number", "encoding"],
)
def test_json_that_cannot_be_read_is_explained(api, body, named):
    answer = api.post("/api/chat", content=body, headers=JSON)
    assert (answer.status_code, answer.json()["error"]) == (400, "malformed") and named in answer.json()["message"]


def test_json_just_shallow_enough_to_be_parsed_is_refused_too(api):
    for depth in (4, 300, *range(900, 1000, 7)):
        body = f'{{"text": {"[" * depth}{"]" * depth}}}'
        assert api.post("/api/chat", content=body, headers=JSON).json()["error"] == "malformed"


def test_each_limit_on_a_field_is_named(desk, api):
    for path, body, named in [
        ("chat", {"text": "a" * 2001}, "2000 characters"),
        ("chat", {"text": "a", "conversation_id": "a" * 65}, "64 characters"),
        ("chat", {"text": "a", "phone": "1" * 41}, "40 characters"),
        ("schedule", {"text": "a" * 1001}, "1000 characters"),
        ("approve", {"proposal_id": "a", "approved": False, "feedback": "a" * 1001}, "1000 characters"),
        ("bookings", BOOKING | {"customer": {"name": "a" * 101}}, "100 characters"),
        ("bookings", BOOKING | {"customer": {"name": "Al", "email": "a" * 250 + "@b.co"}}, "254 characters"),
        ("bookings", BOOKING | {"then": [{"service": "haircut"}] * 6}, "5 items"),
        ("bookings", BOOKING | {"answers": {"Why": "a" * 4001}}, "4000 characters"),
        ("bookings", BOOKING | {"answers": {f"q{number}": "" for number in range(51)}}, "50 items"),
        ("bookings", BOOKING | {"start": "2200-01-01T00:00:00Z"}, "1971 to 2199"),
        ("series", BOOKING | {"rule": "FREQ=DAILY" + ";" * 491}, "500 characters"),
        ("series", BOOKING | {"rule": "FREQ=MONTHLY;BYDAY=MO;BYSETPOS=1" + ",1" * 12}, "12 positions"),
        ("series", BOOKING | {"rule": "FREQ=DAILY;COUNT=261"}, "260 dates"),
        ("blocks", BLOCK | {"rule": "FREQ=DAILY;COUNT=751"}, "750 dates"),
        ("blocks", BLOCK | {"resources": ["maria"] * 51}, "50 items"),
        ("blocks", BLOCK | {"end": "2028-01-21T00:00:00Z"}, "366 days"),
    ]:
        answer = api.post(f"/api/{path}", json=body)
        assert answer.status_code == 422 and named in answer.json()["message"], (named, answer.text)
    assert "500" in api.get("/api/bookings?limit=501").json()["message"]
    assert "255 characters" in api.post("/api/bookings", json=BOOKING, headers={"Idempotency-Key": "k" * 256}).text
    assert desk.bookings() == desk.rows(Conversation) == []


@pytest.mark.parametrize(
    ("names", "named"),
    [
        (["al"] * (TRIES_FOR_A_NAME + 1), "5 for one user name"),
        ([f"user{number}" for number in range(TRIES_FOR_AN_ADDRESS + 1)], "30 from one address"),
    ],
)
def test_a_login_past_the_limit_hashes_no_password(visitor, monkeypatch, names, named):
    hashed = []
    monkeypatch.setattr(accounts, "sign_in", lambda database, name, password: hashed.append(name))
    *_, last = (visitor.post("/login", data={"name": name, "password": "wrong"}) for name in names)
    assert last.status_code == 429 and named in last.text
    assert hashed == names[:-1]
