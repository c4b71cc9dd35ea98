"""How the providers that follow OpenAI's Chat Completions differ. No one request suits them all."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal

_EFFORTS = ("none", "minimal", "low")
_ABOUT_EFFORT = re.compile(r"reasoning|think", re.IGNORECASE)
_NO_EFFORT_AT_ALL = re.compile(
    r"unsupported parameter|unrecognized request|not supported with this model", re.IGNORECASE
)
_NO_BACKEND = "requested parameters"  # OpenRouter does not say which


@dataclass(frozen=True)
class Dialect:
    json_mode: Literal["json_schema", "json_object"] | None = "json_schema"
    shows_schema: bool = False  # to the model; other servers only constrain its tokens, so the prompt must say it
    length_field: str = "max_tokens"
    efforts: tuple[str, ...] = _EFFORTS  # the first is asked for; the others are for a model that refuses it
    efforts_set_aside: tuple[str, ...] = ()  # while we find out whether they are why no backend would do
    nests_effort: bool = False
    obeys_effort: bool = True  # a local server may accept "none", and its model think all the same
    thinking_tokens: int = 2000
    signs_tool_calls: bool = False
    extra: dict[str, Any] = field(default_factory=dict)

    def options(self, answer_tokens: int) -> dict[str, Any]:
        """Hidden thinking counts against the limit, and could leave no room for the answer."""
        may_think = self.efforts[:1] != ("none",) or not self.obeys_effort
        options: dict[str, Any] = {self.length_field: answer_tokens + self.thinking_tokens * may_think}
        if self.efforts and self.nests_effort:
            return options | {"extra_body": self.extra | {"reasoning": {"effort": self.efforts[0]}}}
        return options | {"extra_body": self.extra} | ({"reasoning_effort": self.efforts[0]} if self.efforts else {})

    def after_refusal(self, complaint: str, wanted_json: bool) -> "Dialect | None":
        """A plainer dialect without what the complaint names, since support varies from model to model."""
        if self.efforts and _ABOUT_EFFORT.search(complaint):
            return replace(self, efforts=() if _NO_EFFORT_AT_ALL.search(complaint) else self.efforts[1:])
        if self.efforts and _NO_BACKEND in complaint:
            return replace(self, efforts=(), efforts_set_aside=self.efforts)
        signs = ("response_format", "json_schema", "json_object", _NO_BACKEND)
        if wanted_json and self.json_mode and any(sign in complaint for sign in signs):
            plainer: Literal["json_object"] | None = "json_object" if self.json_mode == "json_schema" else None
            return replace(self, json_mode=plainer, shows_schema=False, efforts=self.efforts or self.efforts_set_aside)
        return None


def dialect_of(provider: str, model: str) -> Dialect:
    is_gpt_oss = "gpt-oss" in model  # which cannot stop thinking, and on some servers ignores being asked to
    efforts = ("low",) if is_gpt_oss else _EFFORTS
    match provider:
        case "openai":
            return Dialect("json_schema", True, "max_completion_tokens", efforts, extra={"store": False})
        case "groq":
            # Its lower tiers allow few tokens a minute, so there is less room.
            mode: Literal["json_schema", "json_object"] = "json_schema" if is_gpt_oss else "json_object"
            return Dialect(mode, is_gpt_oss, "max_completion_tokens", efforts, thinking_tokens=1000)
        case "gemini":
            return Dialect(shows_schema=True, efforts=efforts if "2.5" in model else efforts[1:], signs_tool_calls=True)
        case "openrouter":
            routing = {"provider": {"require_parameters": True}}
            return Dialect(efforts=efforts, nests_effort=True, obeys_effort=False, extra=routing)
        case _:
            return Dialect(efforts=("low",) if is_gpt_oss else ("none", "low"), obeys_effort=False)
