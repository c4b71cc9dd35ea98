"""Limits on files, sockets and conversations. docs/operator/limits.md lists them; tests/web has those of requests."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from receptionist.agent.dialogue import MAX_TURNS
from receptionist.business import BusinessError, load_business
from receptionist.call.transport import Closed
from receptionist.cli import app
from receptionist.data_transfer.files import SheetError, read_rows
from receptionist.llm.interface import ModelError
from receptionist.outside_calendars.ics_outline import calendars_in
from receptionist.outside_calendars.interface import CalendarError
from receptionist.telephony.twilio.media import TwilioTransport
from receptionist.tools.access import TRIES_FOR_A_CALLER, UnlockBooking, unlock_booking
from receptionist.web.browser_line import BrowserTransport
from receptionist.web.pages.try_it import conversations_for_call
from tests.business.test_business_file import SALON
from tests.tools.test_access import stranger


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("#" * 1_000_001, "over 1 MB"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("a." * 30_000 + "a = 1", "more than 20 parts"),
        ("[" + "'a' . " * 30_000 + "a]", "more than 20 parts"),
        ("a = " + "9" * 5000, "too many digits"),
        (SALON.replace("monday = [", f'monday = ["9{" " * 50_000}x", ', 1), '"9 x" needs'),
        (SALON.replace("Willow Hair Studio", "a" * 101), "100 characters"),
        (SALON + '[[staff]]\nid = "al"\nname = "Al"\n' * 200, "200 items"),
        (SALON + '[[faq]]\nquestion = "Why?"\nanswer = "So."\n' * 501, "500 items"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_the_business_file(tmp_path, text, named):
    (path := tmp_path / "business.toml").write_text(text)
    with pytest.raises(BusinessError, match=named):
        load_business(path)


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"name" + b"," * 16_384 + b"\nAl", "Line 1 has over 16,384 columns"),
        (b"name\nAl" + b"," * 16_384, "Line 2 has over 16,384 columns"),
        (b"name\n" + b"a" * 131_073, "over 131,072 characters"),
        (b"name\nAl" + b"\n" * 1_100_001, "over 1,100,000 lines"),
    ],
    ids=["header", "row", "cell", "lines"],
)
def test_a_csv_file(data, named):
    with pytest.raises(SheetError, match=named):
        read_rows(data)


def test_a_feeds_nesting():
    with pytest.raises(CalendarError, match="more than 8 deep at line 9"):
        calendars_in(b"BEGIN:VCALENDAR\n" + b"BEGIN:VALARM\n" * 1000)


def socket_giving(**frame):
    async def receive():
        return {"type": "websocket.receive", **frame}

    async def close(code, reason):
        socket.reason = reason

    socket = SimpleNamespace(receive=receive, close=close)
    return socket


@pytest.mark.parametrize(
    ("transport", "frame", "named"),
    [
        (TwilioTransport, {"text": json.dumps({"event": "stop"}).ljust(65_537)}, "65536 bytes"),
        (BrowserTransport, {"bytes": b"\xff" * 8001}, "8,000 bytes"),
        (BrowserTransport, {"text": json.dumps({"key": "1"}).ljust(201)}, "200 characters"),
    ],
)
def test_a_sockets_message(transport, frame, named):
    socket = socket_giving(**frame)
    assert isinstance(asyncio.run(transport(socket).receive()), Closed) and named in socket.reason


def test_the_message_that_brings_a_model_key():
    text = json.dumps({"provider": "", "model": "", "model_key": ""}).ljust(2001)
    with pytest.raises(ModelError, match="2,000 characters"):
        asyncio.run(conversations_for_call(socket_giving(text=text), backend=None))


def test_a_line_for_the_understand_command():
    assert "1,000,000 bytes" in CliRunner().invoke(app, ["understand"], input="a" * 1_000_001 + "\n").output


def test_a_conversation_ends_at_its_last_turn(desk):
    call = desk.call(channel="chat")
    assert not call.say(*["What are your hours?"] * (MAX_TURNS - 2)).ended
    assert call.say("What are your hours?", "What are your hours?").ended


def test_one_caller_cannot_try_references_for_ever(desk):
    reference = desk.book("01-19 15:00").reference
    tries = [*(f"wrong{number}" for number in range(TRIES_FOR_A_CALLER)), reference]
    reasons = [
        desk.run(unlock_booking, UnlockBooking(reference=each, name="Pat Lee"), stranger(1)).reason for each in tries
    ]
    assert reasons == ["not_found"] * TRIES_FOR_A_CALLER + ["too_many_tries"]
