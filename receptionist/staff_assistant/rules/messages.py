"""Decides whether a message is a new request or continues a draft, and makes one request of the two."""

import re
from typing import Any

from pydantic import ValidationError

from receptionist.language.en.text import tidy
from receptionist.language.meaning import Context
from receptionist.staff_assistant.requests import Action, Draft, Question, StaffRequest
from receptionist.staff_assistant.rules.actions import AWAY, STAFF, take_action, take_switches
from receptionist.staff_assistant.rules.line import WEEKDAY, Line
from receptionist.staff_assistant.rules.people import People, take_phone
from receptionist.staff_assistant.rules.reading import Reading
from receptionist.staff_assistant.rules.series import needs_a_day

_QUOTED = re.compile(
    r"(?:\b(?:called|titled|named) )?(?:[\"\u201c]([^\"\u201c\u201d]{1,100})[\"\u201d]|(?<!\w)'(\w[^']{0,99})'(?!\w))"
)
_CALLED = re.compile(
    r"(?i)\b(?:(?<=ing |ent |ock )(?:called|named)|titled|(?:call|name|rename|title) it(?: to)?) ([^,.;]{1,100}?)"
    r"(?=$|[,.;]| (?:on|at|for|with|every|each|from|tomorrow|today|next|this|and)\b)"
)
_VERBS = (
    r"(?:make|move|change|push|switch|shift|bump|book|put|do|set|start|schedule|block|bring)(?: (?:it|that|them|this))"
)
_CALENDAR_WORDS = (
    "on|in|next|have|got|left|busy|booked|happening|coming|schedule|agenda|calendar|appointments|bookings|day"
)
# The fields that answer each question, in the order in which doubts are asked about.
_ANSWERED_BY: dict[Question, tuple[str, ...]] = {
    "action": ("action",),
    "rule": ("rule", "skip_days"),
    "staff": ("staff",),
    "which": ("choice", "scope", "from_day", "from_time", "from_staff", "customer", "title"),
    "day": ("day", "from_day", "rule", "shift_minutes"),
    "time": ("time", "from_time", "all_day", "shift_minutes"),
    "service": ("service",),
    "customer": ("customer", "title", "phone"),
    "change": tuple(StaffRequest.model_fields),
}


def read_request(text: str, context: Context, draft: Draft | None) -> StaffRequest:
    """What `text` asks for. With a draft it is an answer or feedback, unless it is plainly a new request."""
    request, has_a_verb = _read_new(text, context)
    if draft is None:
        return request
    if draft.request.action is None:
        return request if request.action else draft.request
    if (has_a_verb or _is_complete(request)) and _stands_alone(request, text, draft):
        return request
    return _read_feedback(text, context, draft)


def _prepare(text: str, context: Context) -> tuple[Line, People, dict[str, Any]]:
    fields: dict[str, Any] = {}
    phone, text = take_phone(tidy(text), context)
    if phone:
        fields["phone"] = phone
    if named := _QUOTED.search(text) or _CALLED.search(text):
        fields["title"] = next(filter(None, named.groups()))
        text = f"{text[: named.start()]} , {text[named.end() :]}"
    line = Line.of(text)
    fields |= take_switches(line)
    return line, People(line, context), fields


def _read_new(text: str, context: Context) -> tuple[StaffRequest, bool]:
    line, people, fields = _prepare(text, context)
    action, has_a_verb = take_action(line)
    if action is None:
        action = _guess_action(line, people, context, has_a_verb=has_a_verb or "title" in fields)
    if action is None:
        return StaffRequest(), False
    if action != "block" and "title" in fields:
        fields["customer"] = fields.pop("title")
    is_about_the_calendar = line.find(_CALENDAR_WORDS)
    fields = Reading(line, people, context, None, None).read(action) | fields
    if action == "agenda" and not (fields or line.doubts or is_about_the_calendar):
        return StaffRequest(), False
    return _request({"action": action, **fields}, line.doubts), has_a_verb


def _guess_action(line: Line, people: People, context: Context, *, has_a_verb: bool) -> Action | None:
    """With neither a service nor a known kind of meeting: "add Jane Doe at 3" books, "add pilates at 3" blocks."""
    trial = Line(line.text)
    fields = Reading(trial, people, context, None, None).read("book")
    name = fields.get("customer", "")
    if not has_a_verb:
        return "block" if fields.get("rule") and fields.get("time") else None
    if not fields and not trial.doubts:
        return None
    return "book" if name.istitle() else "block"


def _is_complete(request: StaffRequest) -> bool:
    return bool((request.customer or request.title) and request.time and (request.day or request.rule))


def _is_about_the_draft(request: StaffRequest, earlier: StaffRequest) -> bool:
    """While a standup is only proposed, "move the standup to 10" corrects the proposal."""
    said, known = (set((each.customer or each.title or "").lower().split()) for each in (request, earlier))
    corrects = request.action == earlier.action or (request.action == "move" and earlier.action != "cancel")
    return bool(said) and said <= known and corrects and not (_is_complete(request) and request.action != "move")


def _stands_alone(request: StaffRequest, text: str, draft: Draft) -> bool:
    line = Line.of(text)
    if _is_about_the_draft(request, draft.request):
        return False
    if line.find(rf"{_VERBS}|instead|too|as well|either") and not (request.customer and request.day):
        return False
    if request.action in ("agenda", "free_times"):
        return len(line.text.split()) > 1 and not line.find(r"^(?:any|anyone|is fine)(?! (?:\w+ )?(?:free|open))\b.*")
    if request.action == "block" and line.find(AWAY + "|block"):
        return bool(request.day or request.rule) and bool(request.staff or line.find("block|closed?"))
    if draft.asked == "customer" and request.action == draft.request.action and not (request.day or request.time):
        return False
    subject = request.customer or request.title
    is_a_colleague = subject and request.action == "cancel" and line.find(r"^(?:remove|drop) \S+$")
    return bool(subject or (request.service and (request.day or request.time))) and not (
        is_a_colleague and draft.request.action == "block"
    )


def _read_feedback(text: str, context: Context, draft: Draft) -> StaffRequest:
    earlier, action = draft.request, draft.request.action or "agenda"
    if draft.asked == "customer" and action == "book" and _is_a_full_name(text):
        doubt = None if earlier.unclear == "customer" else earlier.unclear
        return earlier.model_copy(update={"customer": tidy(text), "choice": None, "unclear": doubt})
    line, people, fields = _prepare(text, context)
    line.drop(
        rf"{_VERBS}(?: to(?= \d))?|(?:how|what) about|^(?:change|switch|move|push)(?: the (?:time|day|date))?(?: to)?"
    )
    line.take(rf"^(?:give (?:it|her|him) )?to (?={STAFF})(\S+)", r"\1")
    if draft.asked == "which" and (
        choice := line.take(
            r"^(?:[|] )*(?:(?:the|number|option|no) )*([1-9]\d?)(?:(?:th)? one|(?<![1-9]\d)th)?(?: [|.])*$"
        )
    ):
        fields["choice"] = int(choice[1])
    fields = Reading(line, people, context, earlier, draft.asked).read(action) | fields
    doubts: list[Question] = [doubt for doubt in line.doubts if doubt != "action" or fields]
    if not fields and (not doubts or draft.asked == "which"):
        return earlier
    if "action" in doubts:  # a "not" that no rule read may turn the rest around
        return earlier.model_copy(update={"unclear": earlier.unclear or "change"})
    if earlier.unclear and not fields.keys() & set(_ANSWERED_BY[earlier.unclear]):
        doubts.append(earlier.unclear)
    if fields.keys() & {"customer", "title", "from_day", "from_time", "from_staff"}:
        fields.setdefault("choice", None)  # it counted in another list
    if "customer" in fields and earlier.customer:
        fields.setdefault("phone", None)
    return _request(earlier.model_dump() | fields, doubts, fallback=earlier)


def _is_a_full_name(text: str) -> bool:
    """As the answer to "who is it for?", even "Mark Weeks" is a name."""
    is_two_names = re.fullmatch(r"[A-Z][a-z]{1,40} [A-Z][a-z]{1,40}", tidy(text))
    return bool(is_two_names) and not Line.of(text).find(rf"{WEEKDAY}|today|tomorrow|for|with|never|next")


def _request(fields: dict[str, Any], doubts: list[Question], fallback: StaffRequest | None = None) -> StaffRequest:
    if fields.get("rule") and not fields.get("day") and needs_a_day(fields["rule"]):
        doubts = [*doubts, "day"]
    ordered = [question for question in _ANSWERED_BY if question in doubts]
    # A request holds one doubt. The others are asked for by leaving their fields empty, which these two do not allow.
    if "action" in ordered or ({"rule", "staff"} <= set(ordered) and not fallback):
        return StaffRequest(unclear="action")
    if "time" in ordered[1:]:
        fields = fields | {"time": None, "end_time": None, "all_day": False}
    if "day" in ordered[1:]:
        fields = fields | {"day": None, "last_day": None}
    try:
        return StaffRequest.model_validate(fields | {"unclear": ordered[0] if ordered else None})
    except ValidationError:  # a name, a number or a date past the form's limits
        return fallback or StaffRequest(unclear="action")
