"""No request makes the API answer 5xx, on either database."""

import json
import random
import re
from collections import Counter

import pytest
import requests
import schemathesis
from fastapi.testclient import TestClient
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from receptionist.app import create_app
from receptionist.web.api.description import document
from tests.support.desk import CALLER, TOKEN, at
from tests.support.fuzzing import EFFORT
from tests.web.conftest import site  # noqa: F401

INSTANTS = ["0001-01-01T00:00:00+23:59", "1971-01-01T00:00:00+23:59", "2199-12-31T23:59:00-23:59"]
INSTANTS += ["9999-12-31T23:59:00-23:59", "2027-03-14T02:30:00-05:00", "2027-01-19T15:00:00+00:00:01"]
DAYS = ["0001-01-01", "1971-01-01", "2199-12-31", "9999-12-31"]
AWKWARD = {
    "start": INSTANTS,
    "end": INSTANTS,
    "skip": INSTANTS,
    "from": DAYS,
    "to": DAYS,
    "date": DAYS,
    "limit": ["9" * 30],
    "cursor": [f"{seconds}_{'f' * 32}" for seconds in ("00000000", "6999999999")],
    "rule": ["FREQ=YEARLY;INTERVAL=1000", "FREQ=DAILY;UNTIL=00010101T000000Z", "FREQ=DAILY;COUNT=\u00b2"],
}
TEXTS = ["a\x00b", "a\ud800b", "\u0130\u00b2\u0663"]


@pytest.fixture
def statuses():
    return Counter()


@pytest.fixture
def app(each_desk, statuses):
    app = create_app(each_desk.settings, core=each_desk.core)

    async def counting(scope, receive, send):
        async def counted(message):
            if message["type"] == "http.response.start":
                statuses[message["status"]] += 1
            await send(message)

        await app(scope, receive, counted)

    return counting


@pytest.fixture
def api(app):
    return TestClient(app, headers={"Authorization": f"Bearer {TOKEN}"}, raise_server_exceptions=False)


@pytest.fixture
def known(each_desk, api):
    """Bookings, series, blocks, proposals and conversations, and values that go with them."""

    def post(path, **body):
        return api.post(f"/api/{path}", json=body).raise_for_status().json()

    rule, customer = "FREQ=WEEKLY;COUNT=4", {"name": "Pat Lee", "phone": CALLER}
    series = post("series", service="haircut", start=at("01-15 12:00").isoformat(), customer=customer, rule=rule)
    singles = [each_desk.book(f"01-26 {hour}:00").id for hour in range(10, 14)]
    lunch = {"start": at("01-14 13:00").isoformat(), "end": at("01-14 14:00").isoformat()}
    blocks = post("blocks", resources=["james"], rule="FREQ=WEEKLY;COUNT=8", **lunch)
    each_desk.core.conversations.start("voice", "CA1", CALLER)
    proposed = post("schedule", text="Block James on Saturday from 2 to 3")
    return {
        "booking_id": [each["id"] for each in series["bookings"]] + singles,
        "block_id": [each["id"] for each in blocks["blocks"]],
        "proposal_id": [proposed["proposal"]["id"]],
        "conversation_id": [None, post("chat", text="hello")["conversation_id"], proposed["conversation_id"]],
        "call_sid": ["CA1"],
        "session_id": ["flow-20270121-1800"],
        "service": ["haircut", "color"],
        "staff": ["maria", "james"],
        "resources": [["maria"], ["maria", "james"]],
        "start": [at(f"02-{day:02} {hour}:00").isoformat() for day in range(1, 8) for hour in (10, 11, 15)],
        "end": [at("02-07 16:00").isoformat()],
        "rule": [rule, "FREQ=DAILY;COUNT=3", "FREQ=MONTHLY;BYDAY=-1FR"],
        "customer": [customer],
        "phone": [CALLER],
        "then": [[]],
        "skip": [[]],
    }


def examples(known):
    """Each operation's method, path, parameters and body, as the document shows them. What removes comes last."""
    operations = [(method, path, each) for path, item in document()["paths"].items() for method, each in item.items()]
    for method, path, operation in sorted(operations, key=lambda each: each[0] == "delete"):
        query = {each["name"]: each.get("example") for each in operation.get("parameters", ()) if each["in"] == "query"}
        body = None
        if "requestBody" in operation:
            name = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            body = document()["components"]["schemas"][name]["examples"][0]
            body = body | {"proposal_id": known["proposal_id"][0]} if "proposal_id" in body else body
        ids = {name: values[0] for name, values in known.items()} | {
            "booking_id": known["booking_id"]["series" in path]
        }
        yield method, path.format(**ids), query, body


def send(api, method, path, query, body):
    filled = {name: value for name, value in query.items() if value is not None}
    content = body and json.dumps(body)  # which escapes a lone surrogate
    return api.request(method, path, params=filled, content=content, headers={"Content-Type": "application/json"})


def spoilt(value, name=""):
    """Copies of `value` with one awkward part each."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from (value | {key: each} for each in spoilt(inner, key))
        if name == "answers":
            yield from ({text: "Yes"} for text in TEXTS)
    elif isinstance(value, list):
        yield from ([each] for each in spoilt(value[0] if value else "", name))
    elif not isinstance(value, bool):
        yield from AWKWARD.get(name, TEXTS)


def test_the_document_needs_no_token_and_shows_only_the_api(desk):
    visitor = TestClient(create_app(desk.settings, core=desk.core))
    answer = visitor.get("/openapi.json")
    assert {path.split("/")[1] for path in answer.json()["paths"]} == {"api"}
    assert desk.core.business().name not in answer.text and "HTTPValidationError" not in answer.text
    assert visitor.get("/docs").status_code == visitor.get("/redoc").status_code == 404


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_the_examples_work(api, known):
    answers = {(method, path): send(api, method, path, *rest) for method, path, *rest in examples(known)}
    refused = {
        (method, re.sub("[0-9a-f]{32}", "ID", path)): answer.json()["error"]
        for (method, path), answer in answers.items()
        if answer.is_error
    }
    # The sample salon has no request waiting, no class and no house call.
    assert refused == {
        ("post", "/api/bookings/ID/decision"): "not_requested",
        ("post", "/api/bookings/ID/on-my-way"): "not_allowed",
        ("put", "/api/bookings/ID/address"): "not_allowed",
        ("put", "/api/bookings/ID/seats"): "not_a_class",
        **{(method, "/api/sessions/flow-20270121-1800"): "not_found" for method in ("get", "patch", "delete")},
    }


def test_nul_bytes_surrogates_and_extreme_dates_are_taken_or_refused(api, known):
    failed = []
    for method, path, query, body in examples(known):
        changed = [
            (each, body) for each in spoilt(query) if TEXTS[1] not in each.values()
        ]  # an address cannot hold one
        changed += [(query, each) for each in spoilt(body or {})]
        if body and "start" in body and "end" not in body:
            changed += [(query, body | {"start": start, "override": True}) for start in INSTANTS[1:3]]
        failed += [(method, path, *each) for each in changed if send(api, method, path, *each).is_server_error]
    assert failed == []


class Wrapped(requests.adapters.BaseAdapter):
    """Schemathesis looks into an HTTPAdapter's pools, which urllib3-future (installed by caldav) keeps differently."""

    def __init__(self):
        inner = requests.adapters.HTTPAdapter()
        self.send, self.close = inner.send, inner.close


def steer(case, known, chance):
    """Made-up ids and dates are refused at the door, so most are swapped for ones that exist."""
    for values in (case.path_parameters, case.query, case.body):
        for name in sorted(values.keys() & known.keys()) if isinstance(values, dict) else ():
            if chance.random() < 0.85:
                values[name] = chance.choice(known[name])


def test_schemathesis_finds_no_server_error_and_no_answer_that_breaks_the_document(site, known, statuses):  # noqa: F811
    operations = [each.ok() for each in schemathesis.openapi.from_dict(document()).get_all_operations()]
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    chance = random.Random(1)
    statuses.clear()
    with requests.Session() as session:
        session.trust_env = False
        session.adapters = {site: Wrapped()}
        for operation in sorted(operations, key=lambda each: each.method.lower() == "delete"):

            @settings(max_examples=5 * EFFORT, phases=[Phase.generate])
            @given(st.one_of(operation.as_strategy(mode) for mode in schemathesis.GenerationMode))
            def send_one(case):
                steer(case, known, chance)
                case.call_and_validate(site, session, {"Authorization": f"Bearer {TOKEN}"}, checks=checks)

            send_one()
    print(statuses.total(), "requests:", sorted(statuses.items()))
    assert statuses[200] + statuses[201] >= statuses.total() / 10, "the requests do not get past validation"
