"""Anthropic, through its own SDK: its layer for OpenAI's clients ignores schemas."""

import asyncio
import json
import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import anthropic
import httpx2
from pydantic import BaseModel

from receptionist.llm.interface import Completion, Message, ModelError, Request, ToolCall
from receptionist.llm.structured import arguments_of, checked, schema_in_words
from receptionist.llm.wire import answering, read_all, shared_wire

_THINKING_TOKENS = 2000  # thinking counts against the limit, and could leave no room for the answer
_BAD_ENDINGS = {
    "refusal": "the model declined to answer",
    "max_tokens": "the answer was cut off",
    "pause_turn": "the answer was cut off",
    "model_context_window_exceeded": "the answer was cut off",
    "schema_enforcement_failed": "the answer does not fit the schema",
}


class _Answer(BaseModel):
    content: list[dict[str, Any]]
    stop_reason: str | None = None


@dataclass(frozen=True)
class _Takes:
    """What this model has not refused so far. Models differ in all three, and new ones keep coming."""

    thinking: tuple[str, ...] = ("disabled", "between_tools")  # the least first
    effort: bool = True
    schemas: bool = True

    def thinking_for(self, request: Request) -> str | None:
        """With thinking off, some models write a tool call as text. So tools get low effort alone."""
        return self.thinking[0] if self.thinking and not request.tools else None

    def after_refusal(self, complaint: str, request: Request) -> "_Takes | None":
        if self.thinking_for(request) and "thinking" in complaint:
            return replace(self, thinking=self.thinking[1:])
        if self.effort and "effort" in complaint:
            return replace(self, effort=False)
        if request.output and self.schemas and re.search(r"output.(config|format)|[Ss]chema", complaint):
            return replace(self, schemas=False)
        return None


class AnthropicClient:
    def __init__(self, model: str, base_url: str, key: str, http: httpx2.AsyncClient | None = None) -> None:
        self.name = f"anthropic:{model}"
        self.base_url = base_url
        self._model = model
        self._takes = _Takes()
        sdk = anthropic.AsyncAnthropic(
            base_url=base_url, api_key=key, max_retries=0, open_telemetry=False, http_client=http or shared_wire().http
        )
        self._headers = {"Authorization": f"Bearer {key}"}  # or ANTHROPIC_CUSTOM_HEADERS could replace it
        self._messages = sdk.messages.with_streaming_response

    def complete(self, request: Request, seconds: float) -> Completion:
        return checked(self.name, lambda asked, left: shared_wire().run(self._ask(asked), left), request, seconds)

    async def _ask(self, request: Request) -> Message:
        takes = self._takes
        while True:
            try:
                message = await self._send(request, takes)
            except anthropic.BadRequestError as error:
                if (plainer := takes.after_refusal(error.message, request)) is None:
                    raise
                takes = plainer
            except asyncio.CancelledError:
                self._takes = takes  # or every turn would spend its time on the same refusals
                raise
            else:
                self._takes = takes
                return message

    async def _send(self, request: Request, takes: _Takes) -> Message:
        body: dict[str, Any] = {"model": self._model, "max_tokens": request.max_tokens, "system": request.system}
        if thinking := takes.thinking_for(request):
            body["thinking"] = {"type": thinking}
        if thinking != "disabled":
            body["max_tokens"] += _THINKING_TOKENS
        if takes.effort:
            body["output_config"] = {"effort": "low"}
        body["messages"] = self._turns(request.messages)
        if request.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in request.tools
            ]
        if request.output and takes.schemas:
            schema = anthropic.transform_schema(request.output)
            body.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": schema}
        elif request.output:
            body["system"] += "\n\n" + schema_in_words(request.output)
        async with self._messages.create(**body, extra_headers=self._headers) as response:
            return self._read(_Answer.model_validate_json(await read_all(response.iter_bytes())))

    def _turns(self, messages: tuple[Message, ...]) -> list[dict[str, Any]]:
        """The results of one turn's calls must come together, as the user's next turn."""
        turns: list[dict[str, Any]] = []
        for message in messages:
            role = "assistant" if message.role == "assistant" else "user"
            blocks = self._blocks(message)
            if turns and turns[-1]["role"] == role:
                turns[-1]["content"] += blocks
            elif blocks:
                turns.append({"role": role, "content": blocks})
        return turns

    def _blocks(self, message: Message) -> list[dict[str, Any]]:
        if message.role == "tool":
            return [{"type": "tool_result", "tool_use_id": _plain_id(message.answers or ""), "content": message.text}]
        if own := message.native.get(self.name):  # its signatures hold only for the blocks as they came, in order
            return [block for block in own if block["type"] != "text" or block["text"].strip()]
        text = [{"type": "text", "text": message.text}] if message.text.strip() else []
        calls = [
            {"type": "tool_use", "id": _plain_id(call.id), "name": call.name, "input": arguments_of(call)}
            for call in message.tool_calls
        ]
        return [*text, *calls]

    def _read(self, answer: _Answer) -> Message:
        if answer.stop_reason in _BAD_ENDINGS:
            raise ModelError(_BAD_ENDINGS[answer.stop_reason])
        text = "".join(block["text"] for block in answer.content if block["type"] == "text")
        calls = tuple(
            ToolCall(str(block["id"]), str(block["name"]), json.dumps(block["input"]))
            for block in answer.content
            if block["type"] == "tool_use"
        )
        return Message("assistant", text, calls, native={self.name: answer.content})


def connect(provider: str, model: str, base_url: str, key: str) -> AnthropicClient:
    _rehearse()
    return AnthropicClient(model, base_url, key)


def _plain_id(call_id: str) -> str:
    """The call may have come from another provider in the chain."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", call_id)


@cache
def _rehearse() -> None:
    http = answering({"content": [{"type": "text", "text": "Hello"}]})
    client = AnthropicClient("none", "http://rehearsal.invalid", "none", http)
    client.complete(Request("", (Message("user", "Hello"),)), 60)
