"""A loopback server that refuses what each vendor is known to refuse."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal

from pydantic import BaseModel, Field

from receptionist.llm.interface import Message, Request, Tool

KEY = "sk-secret-key"
WORDS = "my hair is a disaster"
SIGNATURE = {"google": {"thought_signature": "signed"}}
THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "signed"}
GOOD = '{"intent": "book", "title": null, "days": [{"phrase": "Friday"}]}'
# Models that think unless told otherwise, with the efforts that each takes. Others refuse any effort.
THINKERS = {
    "gpt-6-luna": ("none", "low"),
    "gpt-6.2-sol": ("low",),
    "gemini-3-flash": ("minimal", "low"),
    "gemini-3-pro": ("low",),
    "openai/gpt-oss-20b": ("low",),
    "qwen/qwen3.6-27b": ("none", "default"),
    "deepseek/r1": ("minimal", "low"),
    "qwen3:8b": ("none", "low"),
    "gpt-oss:20b": ("low",),
    "claude-haiku-5-5": ("disabled", "low"),
    "claude-sonnet-5-5": ("between_tools", "low"),
    "claude-opus-5-5": ("low",),
}
_THINKING_TOKENS = {"none": 0, "disabled": 0, "between_tools": 0, "minimal": 500, "low": 800}


class Day(BaseModel):
    phrase: str = "today"


class Guess(BaseModel):
    intent: Literal["book", "cancel"]
    title: str | None = None  # also a keyword of JSON schemas
    days: list[Day] = Field(default_factory=list)


AGENDA = Tool("agenda", "Lists a day.", {"type": "object", "properties": {"day": {"type": "string"}}})
FOR_GUESS = Request("Be brief.", (Message("user", WORDS),), output=Guess)
FOR_TOOLS = Request("Be brief.", (Message("user", WORDS),), tools=(AGENDA,))


@dataclass
class Says:
    text: str | None = None
    days: tuple = ()  # a call of the agenda for each
    ending: str | None = None


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


class Vendor(ThreadingHTTPServer):
    """Gives its `answers` in order and repeats the last: `Says`, `Raw`, "hang" or "trickle"."""

    def __init__(self, provider):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.provider = provider
        self.answers = [Says(GOOD)]
        self.key = KEY
        self.bodies, self.headers, self.ports = [], [], set()
        self.efforts, self.refused_efforts = [], 0  # a request that is refused for its effort is not kept
        self.closing, self.dropped = threading.Event(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}" + ("" if provider == "anthropic" else "/v1")
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        vendor = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        refusal, effort = _effort_in(body, vendor.provider)
        if refusal:
            vendor.refused_efforts += 1
            return self._send(refusal)
        answer = vendor.answers[min(len(vendor.bodies), len(vendor.answers) - 1)]
        vendor.efforts.append(effort)
        vendor.bodies.append(body)
        vendor.headers.append(self.headers)
        vendor.ports.add(self.client_address[1])
        anthropic = vendor.provider == "anthropic"
        try:
            assert self.path == ("/v1/messages" if anthropic else "/v1/chat/completions")
            _check_messages(body, self.headers) if anthropic else _check_chat(body, vendor.provider)
        except (AssertionError, KeyError, ValueError) as fault:
            print("The vendor refuses:", repr(fault))
            answer = Raw(418, {})
        thinking = _THINKING_TOKENS.get(effort, 5000) if body["model"] in THINKERS else 0
        if isinstance(answer, Says) and thinking + 100 > (body.get("max_tokens") or body["max_completion_tokens"]):
            answer = Says(ending="cut")
        if self.headers["authorization"] != f"Bearer {vendor.key}":
            answer = Raw(401, {"error": {"message": f"Incorrect key: {self.headers['authorization']}"}})
        if isinstance(answer, Says):
            answer = Raw(200, _message(answer) if anthropic else _completion(answer, vendor.provider))
        with suppress(OSError):
            self._send(answer) if isinstance(answer, Raw) else self._stall(answer)

    def _send(self, answer):
        content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        usual = {"content-type": "application/json", "content-length": len(content), "set-cookie": "user=one"}
        for name, value in (usual | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def _stall(self, how):
        self.close_connection = True
        with suppress(OSError):
            if how == "hang":
                self.rfile.read(1)
            else:
                self.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: 99999\r\n\r\n")
                while not self.server.closing.wait(0.01):
                    self.wfile.write(b" ")
        self.server.dropped.set()


def filled_in(form):
    """The emptiest answer that fits a form of lists, optional fields and choices."""

    def emptiest(schema):
        if "null" in [part.get("type") for part in schema.get("anyOf", ())]:
            return None
        return schema["enum"][0] if "enum" in schema else {"array": [], "boolean": False, "string": ""}[schema["type"]]

    return json.dumps({name: emptiest(part) for name, part in form.model_json_schema()["properties"].items()})


def _effort_in(body, provider):
    """A refusal, or else the effort that counts."""
    takes = THINKERS.get(body["model"], ())
    asked = {
        "reasoning_effort": body.get("reasoning_effort") if provider != "openrouter" else None,
        "reasoning": body.get("reasoning", {}).get("effort"),
        "effort": body.get("output_config", {}).get("effort"),
        "thinking.type": body.get("thinking", {}).get("type"),
    }
    effort = None
    for name, value in asked.items():
        is_ignored = provider in ("ollama", "lmstudio", "compatible") and value in ("none", "low")
        if value in takes:
            effort = value
        elif value and not is_ignored and not (value == "disabled" and not takes):
            return _refusal(provider, name, value, takes), None
    return None, effort


def _refusal(provider, name, value, takes):
    if provider == "openrouter" and not takes:
        return Raw(404, {"error": {"message": "No endpoints found that can handle the requested parameters."}})
    message = {
        "openrouter": "Reasoning is mandatory for this endpoint and cannot be disabled.",
        "gemini": f"Thinking level {value.upper()} is not supported for this model.",
        "anthropic": "This model does not support the effort parameter."
        if name == "effort"
        else f'"thinking.type.{value}" is not supported for this model. Use "thinking.type.adaptive" and '
        '"output_config.effort" to control thinking behavior.',
    }.get(provider, f"`{name}` must be one of {takes}" if takes else f"`{name}` is not supported with this model")
    return Raw(400, {"error": {"message": message}})


def _check_strict(schema, every_property_required=True):
    assert "default" not in schema and "allOf" not in schema
    if schema.get("type") == "object":
        assert schema["additionalProperties"] is False
        assert not every_property_required or set(schema["required"]) == set(schema["properties"])
    parts = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", ())]
    for part in parts + ([schema["items"]] if "items" in schema else []):
        _check_strict(part, every_property_required)


def _check_chat(body, provider):
    kind = body.get("response_format", {}).get("type")
    assert body["model"] and not {"temperature", "stop", "tool_choice"} & set(body)
    assert not (kind and "tools" in body)
    assert ("store" in body, "provider" in body) == (provider == "openai", provider == "openrouter")
    assert ("max_completion_tokens" if provider in ("openai", "groq") else "max_tokens") in body
    if kind == "json_schema":
        assert provider != "groq" or "gpt-oss" in body["model"]
        assert body["response_format"]["json_schema"]["strict"] and body["response_format"]["json_schema"]["name"]
        _check_strict(body["response_format"]["json_schema"]["schema"])
    if kind == "json_object":
        assert "JSON" in json.dumps(body["messages"])
    for tool in body.get("tools", ()):
        assert tool["type"] == "function" and set(tool["function"]) == {"name", "description", "parameters"}
        assert body["model"] != "gpt-6-luna" or body["reasoning_effort"] == "none"
    unanswered = set()
    for message in body["messages"]:
        if message["role"] == "tool":
            unanswered.remove(message["tool_call_id"])
            continue
        assert not unanswered
        for call in message.get("tool_calls", ()):
            assert isinstance(json.loads(call["function"]["arguments"]), dict)
            assert ("extra_content" in call) == (provider == "gemini")
            unanswered.add(call["id"])
    assert not unanswered


def _check_messages(body, headers):
    assert headers["anthropic-version"] and body["model"] and body["max_tokens"] and "temperature" not in body
    if "format" in body.get("output_config", ()):
        assert body["output_config"]["format"]["type"] == "json_schema"
        _check_strict(body["output_config"]["format"]["schema"], every_property_required=False)
    assert all(set(tool) == {"name", "description", "input_schema"} for tool in body.get("tools", ()))
    unanswered = set()
    for index, turn in enumerate(body["messages"]):
        assert turn["role"] == ("user", "assistant")[index % 2]
        assert all(block["text"].strip() for block in turn["content"] if block["type"] == "text")
        assert {block["tool_use_id"] for block in turn["content"] if block["type"] == "tool_result"} == unanswered
        calls = [block for block in turn["content"] if block["type"] == "tool_use"]
        assert all(re.fullmatch(r"[\w-]+", call["id"]) and isinstance(call["input"], dict) for call in calls)
        unanswered = {call["id"] for call in calls}
        if THINKING in turn["content"] and len(calls) > 1:  # a turn of its own must come back as it was sent
            assert turn["content"][-2:] == [THINKING, calls[-1]]


def _completion(says, provider):
    calls = [
        {"id": f"call_{day}", "type": "function", "function": {"name": "agenda", "arguments": json.dumps({"day": day})}}
        | ({"extra_content": SIGNATURE} if provider == "gemini" else {})
        for day in says.days
    ]
    message = {"role": "assistant", "content": says.text, "tool_calls": calls or None}
    if says.ending == "refusal":
        message["refusal"] = "No."
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if says.ending == "cut" else "stop"}]
    }


def _message(says):
    text = [{"type": "text", "text": says.text}] if says.text else []
    calls = [{"type": "tool_use", "id": f"toolu_{day}", "name": "agenda", "input": {"day": day}} for day in says.days]
    ending = {"cut": "max_tokens", "refusal": "refusal", None: "tool_use" if calls else "end_turn"}[says.ending]
    return {
        "type": "message",
        "role": "assistant",
        "content": [THINKING, *text, *calls[:-1], *[THINKING] * (len(calls) > 1), *calls[-1:]],
        "stop_reason": ending,
    }
