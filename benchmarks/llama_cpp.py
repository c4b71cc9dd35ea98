"""The `compatible` client against a running llama.cpp server, with the product's own schema and tools.

    python -m benchmarks.llama_cpp http://127.0.0.1:8080/v1

It fails if the server refuses a request or breaks the schema. What the model understood is only reported.
"""

import statistics
import sys
import time
from dataclasses import replace
from importlib.resources import files

from receptionist.agent.state import State
from receptionist.business import parse_business
from receptionist.conversations.hosted_reader import ON_CALL_SECONDS, request_for
from receptionist.llm.interface import Client, Completion, Message, ModelError, Request, ToolCall
from receptionist.llm.providers import clients_from
from receptionist.settings import Settings
from receptionist.staff_assistant.model_tools import TOOLS

PATIENCE_SECONDS = 120
INTENTS = {
    "My fringe is in my eyes, can somebody sort it out?": "book",
    "I could do with a tidy-up before the wedding.": "book",
    "Something came up, so scrap my visit.": "cancel",
    "Any chance of pushing mine back a bit?": "reschedule",
    "Remind me when you are expecting me?": "lookup",
    "Is there anywhere to leave the car?": "question",
}
BUSINESS = parse_business((files("receptionist") / "templates" / "sample.toml").read_text(encoding="utf-8"))


def ask(client: Client, request: Request) -> Completion | None:
    """None if the model rambled up to the limit of tokens or time, which is no fault of the server or the client."""
    try:
        return client.complete(request, PATIENCE_SECONDS)
    except ModelError as error:
        if "cut off" not in str(error) and "in time" not in str(error):
            raise
        print(f"  {error}")
        return None


def check_guesses(client: Client) -> None:
    right, seconds = 0, []
    for words, intent in INTENTS.items():
        began = time.monotonic()
        if (completion := ask(client, request_for(words, BUSINESS, State(), on_call=True))) is None:
            continue
        guess = completion.parsed
        seconds.append(time.monotonic() - began)
        right += guess.intent == intent
        print(f"  {seconds[-1]:.1f} s  {words}  {guess.model_dump_json()}")
    print(f"Of {len(INTENTS)} guesses, {len(seconds)} were valid and {right} had the right intent")
    if not seconds:
        sys.exit("No guess was finished, so the schema was not tried.")
    print(f"A valid guess took a median of {statistics.median(seconds):.1f} s")


def check_tools(client: Client) -> None:
    asking = Request("Answer by calling a tool.", (Message("user", "What is on tomorrow?"),), TOOLS, max_tokens=500)
    if completion := ask(client, asking):
        answer = completion.message
        print(f"Offered {len(TOOLS)} tools, it made {len(answer.tool_calls)} calls and wrote {answer.text[:80]!r}")
    call = Message("assistant", tool_calls=(ToolCall("call_1", TOOLS[0].name, "{}"),))
    result = Message("tool", "Nothing is booked.", answers="call_1")
    if completion := ask(client, replace(asking, messages=(*asking.messages, call, result))):
        print(f"Given a call and its result, it wrote {completion.message.text[:80]!r}")


def check_deadline(client: Client) -> None:
    began = time.monotonic()
    try:
        client.complete(request_for("Hello, is that the salon?", BUSINESS, State(), on_call=True), ON_CALL_SECONDS)
        outcome = "answered"
    except ModelError as error:
        outcome = str(error)
    print(f"With a call's {ON_CALL_SECONDS} s, after {time.monotonic() - began:.2f} s: {outcome}")


if __name__ == "__main__":
    (model,) = clients_from(Settings(_env_file=None, llm="compatible:local", compatible_base_url=sys.argv[1]))
    check_guesses(model)
    check_tools(model)
    check_deadline(model)
