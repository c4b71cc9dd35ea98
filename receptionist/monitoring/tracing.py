"""Spans for turns, tool calls and model requests. While traces are off, each is one shared object that does nothing."""

from collections.abc import Callable
from typing import Protocol, Self

Value = str | int | float | bool | None


class Span:
    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, frames: object) -> None:
        pass

    def note(self, **facts: Value) -> None:
        """Facts that are about nobody."""

    def given(self, words: Callable[[], object]) -> None:
        """What may be personal. It is asked for only if the owner has opted in."""

    def answered(self, words: Callable[[], object]) -> None:
        """Like `given`."""


class Tracer(Protocol):
    def span(self, name: str, kind: str, attributes: dict[str, str]) -> Span: ...

    def close(self) -> None: ...


NO_SPAN = Span()
_tracers: list[Tracer] = []  # of the running apps; the latest is used


def turn_span(name: str) -> Span:
    return _tracers[-1].span(name, "chain", {"langsmith.trace.name": name}) if _tracers else NO_SPAN


def tool_span(name: str) -> Span:
    return _tracers[-1].span(name, "tool", {"gen_ai.tool.name": name}) if _tracers else NO_SPAN


def model_span(name: str) -> Span:
    if not _tracers:
        return NO_SPAN
    provider, _, model = name.partition(":")
    return _tracers[-1].span(name, "llm", {"gen_ai.system": provider, "gen_ai.request.model": model or provider})


def start(tracer: Tracer) -> None:
    _tracers.append(tracer)


def stop(tracer: Tracer) -> None:
    """Blocks while the last batch is sent."""
    _tracers.remove(tracer)
    tracer.close()
