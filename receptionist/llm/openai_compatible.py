"""Any provider that follows OpenAI's Chat Completions, through the `openai` SDK."""

import asyncio
import json
import uuid
from functools import cache
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field

from receptionist.llm.dialects import Dialect, dialect_of
from receptionist.llm.interface import Completion, Message, ModelError, Request, ToolCall
from receptionist.llm.structured import arguments_of, checked, schema_in_words, strict_schema
from receptionist.llm.wire import answering, read_all, shared_wire

# What Gemini takes in place of its signature on a tool call that another model made.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


# The SDK does not validate answers, so these do.
class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] | None = None


class _Call(BaseModel):
    id: str | None = None
    function: _Function
    extra_content: dict[str, Any] | None = None


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None
    reasoning_details: list[Any] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Answer(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class CompatibleClient:
    def __init__(
        self, provider: str, model: str, base_url: str, key: str | None, http: httpx2.AsyncClient | None = None
    ) -> None:
        self.name = f"{provider}:{model}"
        self.base_url = base_url
        self._model = model
        self._dialect = dialect_of(provider, model)
        key = key or "none"  # the SDK insists on one, and would take OPENAI_API_KEY
        self._headers = {"Authorization": f"Bearer {key}"}  # or OPENAI_CUSTOM_HEADERS could replace it
        sdk = openai.AsyncOpenAI(base_url=base_url, api_key=key, max_retries=0, http_client=http or shared_wire().http)
        self._completions = sdk.chat.completions.with_streaming_response

    def complete(self, request: Request, seconds: float) -> Completion:
        return checked(self.name, lambda asked, left: shared_wire().run(self._ask(asked), left), request, seconds)

    async def _ask(self, request: Request) -> Message:
        dialect = self._dialect
        while True:
            try:
                body = self._body(request, dialect)
                async with self._completions.create(**body, extra_headers=self._headers) as response:
                    answer = _Answer.model_validate_json(await read_all(response.iter_bytes()))
            except openai.APIStatusError as error:
                plainer = dialect.after_refusal(error.response.text, request.output is not None)
                if error.status_code not in (400, 404, 422) or plainer is None:
                    raise
                dialect = plainer
            except asyncio.CancelledError:
                self._dialect = dialect  # or every turn would spend its time on the same refusals
                raise
            else:
                self._dialect = dialect
                return self._read(answer.choices[0])

    def _body(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        system = request.system
        body = dialect.options(request.max_tokens)
        if request.tools:
            body["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
        if request.output:
            if dialect.json_mode:
                body["response_format"] = {"type": dialect.json_mode}
            if dialect.json_mode == "json_schema":
                schema = strict_schema(request.output)
                body["response_format"]["json_schema"] = {"name": "answer", "strict": True, "schema": schema}
            if not dialect.shows_schema:
                system += "\n\n" + schema_in_words(request.output)
        messages = [{"role": "system", "content": system}, *(self._written(each) for each in request.messages)]
        return body | {"model": self._model, "messages": messages}

    def _written(self, message: Message) -> dict[str, Any]:
        if message.role == "tool":
            return {"role": "tool", "tool_call_id": message.answers, "content": message.text}
        if not message.tool_calls:
            return {"role": message.role, "content": message.text}
        own = message.native.get(self.name)
        calls = []
        for call in message.tool_calls:
            # Local servers parse earlier arguments for their chat template, and fail on broken ones.
            function = {"name": call.name, "arguments": json.dumps(arguments_of(call))}
            written: dict[str, Any] = {"id": call.id, "type": "function", "function": function}
            if own and own["signatures"].get(call.id):
                written["extra_content"] = own["signatures"][call.id]
            elif not own and self._dialect.signs_tool_calls:
                written["extra_content"] = _UNSIGNED
            calls.append(written)
        reasoning = {"reasoning_details": own["reasoning"]} if own and own["reasoning"] else {}
        return {"role": "assistant", "content": message.text or None, "tool_calls": calls, **reasoning}

    def _read(self, choice: _Choice) -> Message:
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise ModelError("the model declined to answer")
        if choice.finish_reason in ("length", "error"):
            raise ModelError("the answer was cut off")
        calls: list[ToolCall] = []
        signatures: dict[str, Any] = {}
        for call in choice.message.tool_calls or ():
            call_id = call.id if call.id and call.id not in signatures else f"call_{uuid.uuid4().hex[:12]}"
            given = call.function.arguments or {}
            calls.append(ToolCall(call_id, call.function.name, given if isinstance(given, str) else json.dumps(given)))
            signatures[call_id] = call.extra_content
        own = {"signatures": signatures, "reasoning": choice.message.reasoning_details}
        return Message("assistant", choice.message.content or "", tuple(calls), native={self.name: own})


def connect(provider: str, model: str, base_url: str, key: str | None) -> CompatibleClient:
    _rehearse()
    return CompatibleClient(provider, model, base_url, key)


@cache
def _rehearse() -> None:
    http = answering({"choices": [{"message": {"content": "Hello"}}]})
    client = CompatibleClient("openai", "none", "http://rehearsal.invalid", None, http)
    client.complete(Request("", (Message("user", "Hello"),)), 60)
