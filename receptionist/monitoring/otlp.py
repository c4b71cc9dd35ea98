"""Traces over OTLP. It needs the `tracing` extra, so it is imported only when they are on."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Self

from dotenv import dotenv_values
from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from pydantic_core import to_json

from receptionist.monitoring.logs import current_conversation
from receptionist.monitoring.tracing import NO_SPAN, Span, Value
from receptionist.settings import Settings, SettingsError

_PROTOCOL_NAMES = ("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL")
_parent: ContextVar[trace.Span | None] = ContextVar("span", default=None)


class OtlpTracer:
    """The provider is never made global: FastAPI would then send its own spans, with addresses and errors' messages."""

    def __init__(self, settings: Settings) -> None:
        self._with_content = settings.trace_content
        endpoint = settings.otlp_traces_endpoint or f"{settings.otlp_endpoint}/v1/traces"
        with _variables_from_dotenv():
            _require_http()
            resource = Resource.create()
            if str(resource.attributes["service.name"]).startswith("unknown_service"):
                resource = resource.merge(Resource({"service.name": "receptionist"}))
            self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
            self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint)))
        self._tracer = self._provider.get_tracer("receptionist")

    def span(self, name: str, kind: str, attributes: dict[str, str]) -> Span:
        parent = _parent.get()
        if parent is None and kind != "chain":
            return NO_SPAN  # pages and jobs call tools too
        context = trace.set_span_in_context(parent, Context()) if parent else Context()
        started = self._tracer.start_span(name, context, attributes=attributes | {"langsmith.span.kind": kind})
        span = _Recording(started, self._with_content)
        span.note(conversation_id=current_conversation())
        return span

    def close(self) -> None:
        self._provider.shutdown()


class _Recording(Span):
    def __init__(self, span: trace.Span, with_content: bool) -> None:
        self._span = span
        self._with_content = with_content

    def __enter__(self) -> Self:
        self._token = _parent.set(self._span)
        return self

    def __exit__(self, kind: object, error: BaseException | None, frames: object) -> None:
        _parent.reset(self._token)
        if error is not None:
            self._span.set_status(trace.StatusCode.ERROR, type(error).__name__)
            self._span.add_event("exception", {"exception.type": type(error).__name__})
        self._span.end()

    def note(self, **facts: Value) -> None:
        for name, value in facts.items():
            if value is not None:
                self._span.set_attribute(f"langsmith.metadata.{name}", value)

    def given(self, words: Callable[[], object]) -> None:
        self._keep("gen_ai.prompt", "input", words)

    def answered(self, words: Callable[[], object]) -> None:
        self._keep("gen_ai.completion", "output", words)

    def _keep(self, attribute: str, key: str, words: Callable[[], object]) -> None:
        if self._with_content:
            try:
                self._span.set_attribute(attribute, to_json({key: words()}, serialize_unknown=True).decode())
            except ValueError:  # a trace must never cost a caller their turn
                self.note(unwritable=key)


def _require_http() -> None:
    name = next((name for name in _PROTOCOL_NAMES if os.environ.get(name)), None)
    if name and os.environ[name].strip().lower() != "http/protobuf":
        raise SettingsError(f"{name}: only http/protobuf is supported")


@contextmanager
def _variables_from_dotenv() -> Iterator[None]:
    """The SDK reads only the environment, and only while it is being set up."""
    saved = dotenv_values(".env", encoding="utf-8-sig").items()
    added = {name: value for name, value in saved if name.startswith("OTEL_") and value and not os.environ.get(name)}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]
