"""The request form as a model's tools, and the checks on what it puts there."""

import json

from pydantic import ValidationError

from receptionist.language.en.staff import words_of
from receptionist.language.staff_request import Action, StaffRequest
from receptionist.llm.interface import Tool, ToolCall

_EXISTING = "customer title from_day from_time from_staff scope choice notify"
_TOOLS: dict[Action, tuple[str, str]] = {
    "block": (
        "Propose a meeting, a break or time off for staff, once or repeating.",
        "title staff day last_day time end_time minutes all_day rule skip_days skip_clashes",
    ),
    "book": (
        "Propose a customer's appointment, once or repeating.",
        "customer phone service staff day time rule skip_days skip_clashes choice override notify",
    ),
    "move": (
        "Propose moving a customer's appointment, or a meeting by its title. What is left out stays as it is.",
        f"{_EXISTING} day time end_time staff shift_minutes override",
    ),
    "cancel": ("Propose cancelling a customer's appointment, or a meeting by its title.", _EXISTING),
    "agenda": ("List the appointments and meetings on some days.", "day last_day staff customer"),
    "free_times": ("List the free start times for a service.", "service day last_day staff"),
}


class BadCall(Exception):
    """The message is for the model, never for staff."""


def _tool(action: Action) -> Tool:
    description, fields = _TOOLS[action]
    properties = {}
    for name in fields.split():
        schema = StaffRequest.model_json_schema()["properties"][name]
        # Providers limit unions and formats, and every value is checked here in any case.
        merged = schema.get("anyOf", [{}])[0] | schema
        properties[name] = {key: merged[key] for key in ("type", "description", "enum") if key in merged}
        if "items" in merged:
            properties[name]["items"] = {"type": "string"}
    return Tool(action, description, {"type": "object", "properties": properties, "additionalProperties": False})


TOOLS = tuple(map(_tool, _TOOLS))


def request_from(call: ToolCall, offered: tuple[Tool, ...], known_text: str) -> StaffRequest:
    """Names and numbers must come from `known_text`, so a model can neither invent a customer nor speak in a title."""
    tool = next((each for each in offered if each.name == call.name), None)
    if tool is None:
        raise BadCall(f"The tools are {', '.join(each.name for each in offered)}.")
    try:
        given = json.loads(call.arguments or "{}")
    except (ValueError, RecursionError):
        raise BadCall("The arguments are not JSON.") from None
    if not isinstance(given, dict) or not given.keys() <= tool.parameters["properties"].keys():
        raise BadCall(f"Give an object with any of: {', '.join(tool.parameters['properties'])}.")
    try:
        request = StaffRequest(action=tool.name, **{k: v for k, v in given.items() if v not in (None, "")})
    except ValidationError as error:
        raise BadCall(" ".join(f"{each['loc'][0]}: {each['msg']}." for each in error.errors())) from None
    if not _words(request.customer or "") <= _words(known_text):
        raise BadCall("customer: staff did not give that name. Leave it out, and they will be asked.")
    if request.phone and request.phone[-7:] not in "".join(filter(str.isdigit, known_text)):
        raise BadCall("phone: staff did not give that number. Leave it out.")
    if not _words(request.title or "") <= _words(known_text):
        raise BadCall("title: use staff's own words, or leave it out.")
    return request


def _words(text: str) -> set[str]:
    return set(words_of(text))
