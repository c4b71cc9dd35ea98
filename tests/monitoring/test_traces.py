import json
import sys
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient

from receptionist.app import build_core, create_app
from receptionist.extras import EXTRAS
from receptionist.monitoring import tracing
from receptionist.settings import SettingsError
from tests.support.desk import salon
from tests.support.listener import eventually, listening, spans_at
from tests.support.scripted_model import ScriptedClient, calls

KIND, CONVERSATION = "langsmith.span.kind", "langsmith.metadata.conversation_id"


@pytest.fixture
def collector():
    with listening() as collector:
        yield collector


@pytest.fixture
def traced(make_desk, collector):
    @contextmanager
    def run(**settings):
        desk = make_desk(otlp_endpoint=collector.url, **settings)
        with TestClient(create_app(desk.settings, core=desk.core)):
            yield desk

    return run


def book(desk):
    call = desk.call()
    call.reach_read_back()
    return call.say("yes")


def test_each_turn_is_a_trace_with_its_tool_calls_inside(traced, collector):
    with traced() as desk:
        desk.book("01-20 15:00")  # a tool, but no turn
        last = book(desk)
    spans = spans_at(collector)
    turns = [span for span in spans if not span.raw.parent_span_id]
    assert [(span.facts[KIND], span.facts["langsmith.metadata.turn"]) for span in turns] == [
        ("chain", number) for number in (1, 2, 3)
    ]
    (booking,) = [span for span in spans if span.facts.get("gen_ai.tool.name") == "book_appointment"]
    assert booking.raw.trace_id == turns[-1].raw.trace_id and booking.facts[KIND] == "tool"
    assert {span.facts[CONVERSATION] for span in spans} == {last.conversation_id}
    assert booking.of["service.name"] == "receptionist"
    assert not any(b"Jane" in request.body for request in collector.requests)
    assert tracing.turn_span("turn") is tracing.NO_SPAN


def test_words_are_traced_once_the_owner_opts_in(traced, collector):
    with traced(trace_content=True) as desk:
        last = book(desk)
        desk.call().say("caf\ud800")
    spans = spans_at(collector)
    turn = next(span for span in spans if span.facts.get("langsmith.metadata.wrote"))
    assert json.loads(turn.facts["gen_ai.prompt"]) == {"input": "yes"}
    assert json.loads(turn.facts["gen_ai.completion"]) == {"output": last.turn.text}
    assert "Jane Doe" in next(span for span in spans if span.name == "book_appointment").facts["gen_ai.prompt"]


def test_the_staff_assistants_model_requests_and_approval_are_traced(make_desk, collector):
    desk = make_desk(otlp_endpoint=collector.url)
    core = build_core(desk.settings, desk.clock, salon(), desk.handset, ScriptedClient(calls("unknown", {})))
    with TestClient(app := create_app(desk.settings, core=core)):
        answer = app.state.backend.assistant.ask("book Pat Lee a haircut with Maria on Tuesday at 3pm")
        app.state.backend.assistant.decide(answer.proposal.id, approved=True)
    named = {span.name: span for span in spans_at(collector)}
    assert named["scripted"].raw.parent_span_id == named["staff turn"].raw.span_id
    assert (named["scripted"].facts[KIND], named["scripted"].facts["gen_ai.system"]) == ("llm", "scripted")
    assert named["book_appointment"].raw.trace_id == named["staff decision"].raw.trace_id
    assert {span.facts[CONVERSATION] for span in named.values()} == {answer.conversation_id}
    assert not any(b"Pat Lee" in request.body for request in collector.requests)


def test_a_collector_that_hangs_holds_up_no_turn(traced, collector, monkeypatch):
    monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "10")
    collector.is_open.clear()
    with traced() as desk:
        desk.call().say("hello")
        eventually(lambda: collector.requests)
        assert book(desk).wrote and len(collector.requests) == 1
        collector.is_open.set()
    assert "book_appointment" in {span.name for span in spans_at(collector)}


def test_the_extra_is_needed_only_when_traces_are_on(make_desk, collector, monkeypatch):
    monkeypatch.setitem(sys.modules, EXTRAS["tracing"], None)
    switched_off = make_desk(otlp_endpoint=collector.url, otel_disabled=True)
    create_app(switched_off.settings, core=switched_off.core)
    with pytest.raises(SettingsError, match=r"pip install .*\[tracing\]"):
        create_app(make_desk(otlp_endpoint=collector.url).settings)


def test_grpc_is_refused_by_name(make_desk, collector, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
    with pytest.raises(SettingsError, match="OTEL_EXPORTER_OTLP_PROTOCOL"):
        create_app(make_desk(otlp_endpoint=collector.url).settings)
