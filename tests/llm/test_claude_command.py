"""Against a stand-in program that each test writes, never an installed `claude`."""

import json
import sys
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

from receptionist.llm.chain import Chain
from receptionist.llm.interface import Message, ModelError
from receptionist.llm.providers import clients_from
from receptionist.settings import Settings
from tests.llm.vendor import FOR_GUESS, FOR_TOOLS, GOOD, WORDS
from tests.support.scripted_model import ScriptedClient, says

STAND_IN = """
import argparse, json, os, sys
parser = argparse.ArgumentParser(allow_abbrev=False)
for flag in ("-p", "--strict-mcp-config", "--no-session-persistence"):
    parser.add_argument(flag, action="store_true", required=True)
for option in ("--tools", "--model", "--system-prompt"):
    parser.add_argument(option, required=True)
parser.add_argument("--output-format", choices=["json"], required=True)
parser.add_argument("--json-schema", type=json.loads, required=True)
seen = dict(flags=vars(parser.parse_args()), input=sys.stdin.read(), files=os.listdir(), environment=dict(os.environ))
with open(sys.argv[0] + ".seen", "w") as file:
    json.dump(seen, file)
"""


def printing(output, **changes):
    result = {"type": "result", "subtype": "success", "is_error": False, "result": "", "structured_output": output}
    return f"print({json.dumps(result | changes)!r})"


@pytest.fixture
def claude(tmp_path):
    def make(ending, start=f"#!{sys.executable} -S{STAND_IN}"):
        program = tmp_path / "stand-in"
        program.write_text(start + ending)
        program.chmod(0o700)
        return clients_from(Settings(_env_file=None, llm="claude:haiku", claude_command=str(program)))[0]

    return make


@pytest.fixture
def seen(tmp_path):
    return lambda: json.loads((tmp_path / "stand-in.seen").read_text())


def test_it_runs_without_tools_files_or_our_secrets_and_reads_the_words_from_its_input(claude, seen, monkeypatch):
    monkeypatch.setenv("TWILIO_AUTH_TOKEN", "secret")
    assert claude(printing(json.loads(GOOD))).complete(FOR_GUESS, 10).parsed.intent == "book"
    flags = seen()["flags"]
    assert (flags["tools"], flags["model"], seen()["files"]) == ("", "haiku", [])
    assert "intent" in flags["json_schema"]["properties"]
    assert WORDS in seen()["input"] and WORDS not in json.dumps(flags)
    assert "TWILIO_AUTH_TOKEN" not in seen()["environment"]


def test_tool_calls_travel_in_its_schema(claude, seen):
    client = claude(printing({"text": "", "tool_calls": [{"name": "agenda", "arguments": {"day": "Monday"}}]}))
    asked = client.complete(FOR_TOOLS, 10).message
    (call,) = asked.tool_calls
    assert (call.name, call.arguments) == ("agenda", '{"day": "Monday"}')
    client.complete(replace(FOR_TOOLS, messages=(asked, Message("tool", "all free", answers=call.id))), 10)
    given = json.loads(seen()["input"])
    assert given["conversation"][1] == {"role": "tool", "text": "all free", "answers": call.id}
    assert given["tools"][0]["name"] == "agenda" and "agenda" in json.dumps(seen()["flags"]["json_schema"])


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (printing(json.loads(GOOD)) + "; sys.exit(1)", "status 1"),
        (printing(json.loads(GOOD), is_error=True), "no answer"),
        (printing(None, result=GOOD), "no answer"),
        (printing({"intent": "dance"}), "does not fit"),
        ("print('Welcome!')", "could not be read"),
    ],
)
def test_a_failed_run_is_named(claude, ending, cause):
    with pytest.raises(ModelError, match=cause):
        claude(ending).complete(FOR_GUESS, 10)


def test_at_the_deadline_it_is_ended_with_what_it_started(claude, tmp_path):
    with pytest.raises(ModelError, match="no answer in time"):
        claude('sleep 30 & echo $! > "$0.child"; wait', start="#!/bin/sh\n").complete(FOR_GUESS, 0.4)
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(int((tmp_path / "stand-in.child").read_text()))
        psutil.wait_procs([child], 0.3)
        assert child.status() == psutil.STATUS_ZOMBIE


def test_it_is_passed_over_on_a_call(claude, tmp_path, caplog):
    chain = Chain([claude(printing(json.loads(GOOD))), ScriptedClient(says({"intent": "cancel"}))])
    assert chain.complete(replace(FOR_GUESS, on_call=True), 10).parsed.intent == "cancel"
    assert not (tmp_path / "stand-in.seen").exists() and not caplog.records
