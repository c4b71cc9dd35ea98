"""Providers in order of preference, under one deadline."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextvars import copy_context

from receptionist.llm.interface import Client, Completion, ModelError, Request
from receptionist.monitoring import metrics
from receptionist.monitoring.circuit_breaker import CircuitBreaker
from receptionist.monitoring.tracing import model_span

log = logging.getLogger(__name__)
MOST_REQUESTS_AT_ONCE = 16  # for each provider; a client that never returns keeps its thread


class _Link:
    def __init__(self, client: Client, seconds_now: Callable[[], float]) -> None:
        self.client = client
        # By `on_call`: a model that is too slow for callers may still serve those who type.
        self.records = {True: CircuitBreaker(seconds_now), False: CircuitBreaker(seconds_now)}
        self._places = threading.BoundedSemaphore(MOST_REQUESTS_AT_ONCE)

    def start(self, request: Request, seconds: float) -> Future[Completion]:
        if request.on_call and getattr(self.client, "slow_to_start", False):
            raise ModelError(f"{self.client.name}: starts too slowly for a call")
        if not self.records[request.on_call].allows_a_try():
            raise ModelError(f"{self.client.name}: skipped for now, since it keeps failing")
        if not self._places.acquire(blocking=False):
            raise ModelError(f"{self.client.name}: too many requests are waiting for it")
        answer: Future[Completion] = Future()
        # Not a pool, whose threads would keep the process from ending.
        asking = (self._ask, request, seconds, answer)
        threading.Thread(target=copy_context().run, args=asking, name="model", daemon=True).start()
        return answer

    def _ask(self, request: Request, seconds: float, answer: Future[Completion]) -> None:
        try:
            answer.set_result(self._complete(request, seconds))
        except ModelError as error:
            answer.set_exception(error)
        except Exception as error:
            # Not the error's message, which may quote the caller or the key.
            answer.set_exception(ModelError(f"{self.client.name}: failed with {type(error).__name__}"))
        finally:
            self._places.release()

    def _complete(self, request: Request, seconds: float) -> Completion:
        began = time.monotonic()
        with model_span(self.client.name) as span:
            span.given(lambda: [("system", request.system), *((each.role, each.text) for each in request.messages)])
            completion = self.client.complete(request, seconds)
            span.answered(lambda: {"text": completion.message.text, "tool_calls": completion.message.tool_calls})
            if request.output and not isinstance(completion.parsed, request.output):
                raise ModelError(f"{self.client.name}: the answer does not fit the schema")
        metrics.MODEL_SECONDS.labels(metrics.provider_of(self.client.name)).observe(time.monotonic() - began)
        return completion

    def note(self, request: Request, answered: bool) -> None:
        self.records[request.on_call].note(answered)
        metrics.note_model_request(self.client.name, answered)


class Chain:
    """Keeps the deadline whatever its clients do, and raises nothing but `ModelError`.

    Each provider has an equal share of the remaining time to itself. Then the next is asked as well, and the first
    good answer wins: one that hangs leaves the others a chance, and one that is merely slow is not thrown away.
    """

    def __init__(self, clients: Sequence[Client], seconds_now: Callable[[], float] = time.monotonic) -> None:
        """`seconds_now` times the rests. Deadlines are in real time."""
        self._links = [_Link(client, seconds_now) for client in clients]

    @property
    def name(self) -> str:
        return ",".join(link.client.name for link in self._links)

    def complete(self, request: Request, seconds: float) -> Completion:
        deadline = time.monotonic() + seconds
        waiting = list(self._links)
        asked: dict[Future[Completion], _Link] = {}
        causes: list[str] = []

        def give_up_on(answer: Future[Completion], cause: BaseException | None = None) -> None:
            link = asked.pop(answer)
            link.note(request, answered=False)
            causes.append(str(cause or f"{link.client.name}: no answer in time"))
            log.warning("A language model failed. %s", causes[-1])

        while (waiting or asked) and (left := deadline - time.monotonic()) > 0:
            if waiting:
                link = waiting.pop(0)
                try:
                    asked[link.start(request, left)] = link
                except ModelError as passed_over:
                    causes.append(str(passed_over))
                    continue
            done, _ = wait(asked, left / (len(waiting) + 1), FIRST_COMPLETED)
            for answer in [each for each in asked if each in done]:
                if error := answer.exception():
                    give_up_on(answer, error)
                    continue
                for overtaken in list(asked)[: list(asked).index(answer)]:
                    give_up_on(overtaken)
                asked[answer].note(request, answered=True)
                return answer.result()
        for answer in list(asked):
            give_up_on(answer)
        raise ModelError("; ".join(causes) or "no model could be asked in time")
