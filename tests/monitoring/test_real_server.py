"""One real server at debug level, through calls, texts, faults and providers that quote what they were sent."""

import json
import socket
import sqlite3
from contextlib import closing
from importlib.resources import files
from types import SimpleNamespace

import httpx
import pytest

from receptionist.simulator import Carrier, converse
from receptionist.simulator.messages import Fault
from receptionist.simulator.server import ServerProcess
from tests.support.listener import eventually, listening, spans_at

PHONE = "+14155550142"
PERSONAL = ["4155550142", "2025550177", "ottoline", "quillfeather", "zebra", "haircut", "scarf"]


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    folder = tmp_path_factory.mktemp("watched")
    salon = (files("receptionist") / "templates" / "sample.toml").read_text(encoding="utf-8")
    (folder / "business.toml").write_text(f'{salon}\n[alerts]\nphones = ["+12025550177"]\n', encoding="utf-8")
    with Carrier() as carrier, listening(500) as broken, listening() as collector, listening() as monitor:
        (folder / ".env").write_text(
            f"OTEL_EXPORTER_OTLP_ENDPOINT={collector.url}/otel\n"
            "OTEL_EXPORTER_OTLP_HEADERS=x-api-key=hush-traces,Langsmith-Project=desk\n"
        )
        settings = carrier.environment | {
            "RECEPTIONIST_VOICE_MODE": "gather",
            "RECEPTIONIST_LOG_LEVEL": "debug",
            "RECEPTIONIST_START_TIME": "2027-03-01T10:00:00-05:00",
            "RECEPTIONIST_OUTBOX_RETRY_SECONDS": "0.1",
            "RECEPTIONIST_LLM": "compatible:small",
            "RECEPTIONIST_COMPATIBLE_BASE_URL": broken.url,
            "RECEPTIONIST_COMPATIBLE_API_KEY": "hush-model",
            "NOTIFICATION_WEBHOOK_URL": f"{broken.url}/hush-webhook",
            "RECEPTIONIST_HEARTBEAT_URL": f"{monitor.url}/hush-heartbeat",
            "RECEPTIONIST_HEARTBEAT_SECONDS": "0.5",
            "OPENAI_LOG": "debug",
        }
        with ServerProcess(folder, settings) as server:
            carrier.connect(server.url)
            carrier.texts.faults.append(Fault())
            script = {
                "open": ["zebra marmalade trombone", "A haircut with Maria tomorrow at three"],
                "name": ["Ottoline Quillfeather"],
                "confirm": ["Yes"],
                "anything_else": ["No thanks, bye."],
            }
            converse(carrier.dial(PHONE), script)
            assert carrier.texts.wait_for(PHONE)
            for words in ("I'd like to leave a message", "Ottoline lost her scarf"):
                assert carrier.text(PHONE, words)
            carrier.tunnel.post(f"{carrier.tunnel.public_url}/twilio/voice?From={PHONE}", {}, signature="wrong")
            with socket.create_connection(("127.0.0.1", server.port)) as garbled:
                garbled.sendall(f"Ottoline {PHONE}\r\n\r\n".encode())
                garbled.recv(100)

            doomed = carrier.dial(PHONE)
            with closing(sqlite3.connect(folder / "data" / "receptionist.db", timeout=20)) as database:
                for table in ("turn", "assistant_turn"):
                    refusal = f"SELECT RAISE(ABORT, 'Quillfeather {PHONE}')"
                    database.execute(f"CREATE TRIGGER no_{table} BEFORE INSERT ON {table} BEGIN {refusal}; END")
            doomed.say("A haircut for Ottoline")
            with httpx.Client(base_url=server.url, trust_env=False, timeout=30) as http:
                http.headers["Authorization"] = f"Bearer {carrier.tunnel.api_token}"
                metrics = http.get("/metrics").text
                assert http.post("/api/schedule", json={"text": "when is Ottoline in?"}).status_code == 500
            eventually(lambda: monitor.requests and "answered 500" in server.log)
            carrier.hang_up_all()
        secrets = ["hush", carrier.account.auth_token.lower(), carrier.tunnel.api_token.lower()]
        assert any(b"zebra" in request.body for request in broken.requests)
    lines = [json.loads(line) for line in server.log.splitlines()]
    return SimpleNamespace(log=server.log, lines=lines, secrets=secrets, metrics=metrics, collector=collector)


def said(day, words):
    found = [line for line in day.lines if words in line["message"]]
    assert found, day.log
    return found


def test_no_number_name_transcript_or_secret_is_in_a_log_a_metric_or_a_trace(day):
    traces = b"".join(request.body for request in day.collector.requests).decode(errors="replace")
    for text in (day.log, day.metrics, traces):
        assert text and [word for word in PERSONAL + day.secrets if word in text.lower()] == []
    for trouble in ("Twilio answered 500", "wrong signature", "Invalid HTTP request"):
        said(day, trouble)
    assert "debug" in {line["level"] for line in day.lines}


def test_a_conversations_id_follows_it_to_the_model_and_the_outbox(day):
    (booked,) = said(day, "changed the calendar")
    for words in ("A language model failed", "(text), try 2: done", "(webhook), try 1"):
        assert said(day, words)[0]["conversation"] == booked["conversation"]


def test_a_failure_has_its_type_frames_and_conversation_whoever_logs_it(day):
    ours, uvicorns = said(day, "/twilio/gather failed")[0], said(day, "Exception in ASGI application")[0]
    for line in (ours, uvicorns):
        assert line["conversation"] and "IntegrityError (SQLITE_CONSTRAINT_TRIGGER)" in str(line["errors"])
    assert any("turns.py" in frame for frame in ours["errors"][0]["frames"])


def test_the_start_up_line_says_what_is_on(day):
    (line,) = said(day, "Listening on")
    assert line["message"].split(". ", 1)[1] == (
        "mode: gather; database: SQLite; Twilio: on; SIP: off; models: compatible:small; calendars: off; e-mail: off; "
        "webhook: on; backups: every 24 h; retention: for ever; metrics: on; heartbeat: every 0.5 s; traces: on"
    )


def test_gather_replies_and_failures_are_counted(day):
    assert 'receptionist_failures_total{place="/twilio/gather"} 1.0' in day.metrics
    assert 'receptionist_model_requests_total{provider="compatible",result="failed"}' in day.metrics
    for stage in ("agent", "reply"):
        assert f'receptionist_reply_seconds_count{{mode="gather",stage="{stage}"}} 6.0' in day.metrics


def test_traces_are_set_up_from_the_env_file_and_sent_before_the_server_ends(day):
    request = day.collector.requests[0]
    assert request.path == "/otel/v1/traces"
    assert (request.headers["x-api-key"], request.headers["Langsmith-Project"]) == ("hush-traces", "desk")
    failed = {(span.name, span.raw.status.message) for span in spans_at(day.collector) if span.raw.status.code}
    assert failed >= {("turn", "IntegrityError"), ("staff turn", "IntegrityError"), ("compatible:small", "ModelError")}
