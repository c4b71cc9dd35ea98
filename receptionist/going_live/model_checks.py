"""Each language model gets the requests that it will really get, under the real deadlines."""

import time
from collections.abc import Iterator
from importlib.resources import files

from receptionist.agent.state import State
from receptionist.business import Business, parse_business
from receptionist.conversations.hosted_reader import IN_WRITING_SECONDS, ON_CALL_SECONDS, request_for
from receptionist.going_live.findings import Finding, failed, ok, skipped, warning
from receptionist.llm.interface import Client, Message, ModelError, Request
from receptionist.llm.providers import clients_from
from receptionist.settings import Settings, SettingsError
from receptionist.staff_assistant.model_loop import DEADLINE_SECONDS
from receptionist.staff_assistant.model_tools import TOOLS, BadCall, request_from

FIRST_REQUEST_SECONDS = 30.0  # it connects, finds out what the model takes, and perhaps waits for it to load
_CALLERS_WORDS = (
    "Hello, um, I was hoping somebody could fit me in, maybe Friday after lunch",
    "Something's come up at work, so I don't think I can make it in tomorrow after all",
    "My sister told me about you, and I wondered roughly what it would set me back",
    "Is there any chance of coming a bit later than we said, like next week some time",
)
_STAFF_WORDS = "What is in the diary tomorrow?"
_CURE = "Check its key, credit, address and model name, or take it out of RECEPTIONIST_LLM."


def check_language_models(settings: Settings, business: Business | None) -> Iterator[Finding]:
    # One entry at a time, so that a missing key does not hide the entries after it.
    for entry in (settings.llm or "").split(","):
        try:
            clients = clients_from(settings.model_copy(update={"llm": entry}))
        except SettingsError as error:
            yield failed(f"{error}.", "Correct that setting; docs/operator/models.md lists the providers.")
            continue
        for client in clients:
            yield from _check(client, business or _sample_business())


def _check(client: Client, business: Business) -> Iterator[Finding]:
    first, *others = (_callers_request(words, business) for words in _CALLERS_WORDS)
    try:
        seconds = _timed(client, first, FIRST_REQUEST_SECONDS)
    except ModelError as error:
        yield failed(f"{error}.", _CURE)
        return
    if getattr(client, "slow_to_start", False):
        yield skipped(f"{client.name} answered in {seconds:.1f} s. It is passed over on calls.")
    else:
        yield _speed(client, others, seconds)
    yield _tool_call(client)


def _callers_request(words: str, business: Business) -> Request:
    return request_for(words, business, State(), on_call=True)


def _speed(client: Client, requests: list[Request], first_seconds: float) -> Finding:
    times, faults = [], []
    for request in requests:
        try:
            times.append(_timed(client, request, ON_CALL_SECONDS))
        except ModelError as error:
            faults.append(str(error))
    limit = f"the {ON_CALL_SECONDS:g} s that a call allows"
    if not faults:
        return ok(f"{client.name} is quick enough for a phone: at most {max(times):.1f} s of {limit}.")
    if other := next((fault for fault in faults if "in time" not in fault), None):
        return failed(f"{other}, on {len(faults)} of {len(requests)} callers' turns.", _CURE)
    typed = "It can still help" if first_seconds < IN_WRITING_SECONDS else "It may be too slow even"
    return warning(
        f"{client.name} is too slow for a phone: {len(faults)} of {len(requests)} answers missed {limit}, and its "
        f"first took {first_seconds:.1f} s. {typed} with texts and chats.",
        "Put a smaller model, or one that need not think, first in RECEPTIONIST_LLM.",
    )


def _tool_call(client: Client) -> Finding:
    system = f"Turn a request from a business's staff into one tool call. Today is {time.strftime('%A %Y-%m-%d')}."
    began, cure = time.monotonic(), "The staff assistant goes on without it. Choose a model that can call tools."
    try:
        message = client.complete(Request(system, (Message("user", _STAFF_WORDS),), TOOLS), DEADLINE_SECONDS).message
        if not [request_from(call, TOOLS, _STAFF_WORDS) for call in message.tool_calls]:
            return warning(f"{client.name} answered the staff assistant's request without calling a tool.", cure)
    except BadCall:
        return warning(f"{client.name} called one of the staff assistant's tools wrongly.", cure)
    except ModelError as error:
        return warning(f"{error}, when it was given the staff assistant's tools.", cure)
    return ok(f"{client.name} called one of the staff assistant's tools in {time.monotonic() - began:.1f} s.")


def _timed(client: Client, request: Request, seconds: float) -> float:
    began = time.monotonic()
    client.complete(request, seconds)
    return time.monotonic() - began


def _sample_business() -> Business:
    return parse_business(files("receptionist").joinpath("templates/sample.toml").read_text(encoding="utf-8"))
