"""A model that follows a script, for tests of anything that uses one."""

import json
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from receptionist.llm.interface import Completion, Message, ModelError, Request, ToolCall

Step = Message | ModelError | Callable[[Request], Message]


def says(text: str | dict[str, Any]) -> Message:
    return Message("assistant", text if isinstance(text, str) else json.dumps(text))


def calls(name: str, arguments: str | dict[str, Any]) -> Message:
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return Message("assistant", tool_calls=(ToolCall(f"call_{name}", name, written),))


class ScriptedClient:
    """Takes its steps in order, and then repeats the last."""

    name = "scripted"

    def __init__(self, *steps: Step) -> None:
        self.requests: list[Request] = []
        self._steps = steps

    def complete(self, request: Request, seconds: float) -> Completion:
        step = self._steps[min(len(self.requests), len(self._steps) - 1)]
        self.requests.append(request)
        if isinstance(step, ModelError):
            raise step
        message = step if isinstance(step, Message) else step(request)
        if request.output is None:
            return Completion(message)
        try:
            return Completion(message, request.output.model_validate_json(message.text))
        except ValidationError:
            raise ModelError("scripted: the answer does not fit the schema") from None
