import threading
from dataclasses import replace

import pytest

from receptionist.llm.chain import MOST_REQUESTS_AT_ONCE, Chain
from receptionist.llm.interface import Completion, ModelError
from receptionist.monitoring.circuit_breaker import FAILURES_BEFORE_REST, REST_SECONDS
from tests.llm.vendor import FOR_GUESS, FOR_TOOLS, WORDS
from tests.support.scripted_model import ScriptedClient, says

DOWN = ModelError("down")


@pytest.fixture
def release():
    yield (event := threading.Event())
    event.set()


def waiting_for(event, text="late"):
    return ScriptedClient(lambda _: event.wait(20) and says(text))


def answer(chain, seconds=10, request=FOR_TOOLS):
    return chain.complete(request, seconds).message.text


def test_the_next_provider_is_asked_only_when_needed():
    spare = ScriptedClient(says("third"))
    assert answer(Chain([ScriptedClient(DOWN), ScriptedClient(says("second")), spare])) == "second"
    assert not spare.requests


def test_the_deadline_holds_for_a_client_that_ignores_it(release):
    with pytest.raises(ModelError, match="no answer in time"):
        answer(Chain([waiting_for(release)]), 0.05)


def test_a_slow_provider_may_still_win_after_the_next_was_asked(release):
    second_asked = threading.Event()
    second = ScriptedClient(lambda _: second_asked.set() or (release.wait(20) and says("second")))
    assert answer(Chain([waiting_for(second_asked, "first"), second]), 0.6) == "first"


def test_a_provider_that_keeps_being_overtaken_is_skipped(release):
    first = waiting_for(release)
    chain = Chain([first, ScriptedClient(says("second"))])
    assert {answer(chain, 0.4) for _ in range(FAILURES_BEFORE_REST + 2)} == {"second"}
    assert len(first.requests) == FAILURES_BEFORE_REST


def test_any_exception_becomes_a_model_error_that_quotes_nothing(caplog):
    with pytest.raises(ModelError, match="failed with ValueError") as failure:
        answer(Chain([ScriptedClient(lambda request: int(request.messages[0].text))]))
    assert "ValueError" in caplog.text and WORDS not in caplog.text + str(failure.value)


def test_an_answer_that_was_never_parsed_is_a_failure():
    careless = ScriptedClient()
    careless.complete = lambda *_: Completion(says("Booked!"))
    with pytest.raises(ModelError, match="does not fit"):
        Chain([careless]).complete(FOR_GUESS, 10)


def test_a_failing_provider_rests_and_then_gets_one_try():
    now = [0]
    first = ScriptedClient(*[DOWN] * (FAILURES_BEFORE_REST + 1), says("first"))
    chain = Chain([first, ScriptedClient(says("second"))], lambda: now[0])
    for tries in (FAILURES_BEFORE_REST, FAILURES_BEFORE_REST + 1):
        assert {answer(chain) for _ in range(5)} == {"second"}
        assert len(first.requests) == tries
        now[0] += REST_SECONDS
    assert [answer(chain), answer(chain)] == ["first", "first"]


def test_failing_on_calls_does_not_shut_out_those_who_type():
    first = ScriptedClient(lambda request: 1 / 0 if request.on_call else says("first"))
    chain = Chain([first, ScriptedClient(says("second"))])
    assert {answer(chain, request=replace(FOR_TOOLS, on_call=True)) for _ in range(5)} == {"second"}
    assert answer(chain) == "first"


def test_a_client_that_never_returns_holds_a_bounded_number_of_threads(release):
    stuck = waiting_for(release)
    chain = Chain([stuck], iter(range(0, 10**6, REST_SECONDS)).__next__)
    for _ in range(MOST_REQUESTS_AT_ONCE):
        with pytest.raises(ModelError, match="no answer in time"):
            answer(chain, 0.01)
    with pytest.raises(ModelError, match="too many requests"):
        answer(chain)
