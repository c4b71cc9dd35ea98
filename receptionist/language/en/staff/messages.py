"""Decides whether a message is a new request or continues a draft, and makes one request of the two."""

import re
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from receptionist.language.en.name_words import take_name
from receptionist.language.en.rule_words import names_its_days
from receptionist.language.en.staff.actions import AWAY, take_action, take_switches
from receptionist.language.en.staff.line import STAFF, Line
from receptionist.language.en.staff.people import People, take_phone, words_of
from receptionist.language.en.staff.reading import Reading
from receptionist.language.en.text import tidy
from receptionist.language.meaning import Context
from receptionist.language.staff_request import QUERIES, Action, Draft, Question, StaffRequest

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
_CHOICE = r"^(?:[|] )*(?:(?:the|number|option|no) )*([1-9]\d?)(?:(?:th)? one|(?<![1-9]\d)th)?(?: [|.])*$"
_ASKING = "proposal|move|change|request"
_THE_ENTRY = {"customer", "title", "service", "from_day", "from_time", "from_staff", "choice", "scope", "notify"}
# The fields that answer each question, in the order in which doubts are asked about.
_ANSWERED_BY: dict[Question, tuple[str, ...]] = {
    "action": ("action",),
    "rule": ("rule", "skip_days"),
    "staff": ("staff",),
    "which": ("choice", "scope", "from_day", "from_time", "from_staff", "customer", "title"),
    "day": ("day", "day_words", "from_day", "rule", "shift_minutes"),
    "time": ("time", "from_time", "all_day", "shift_minutes"),
    "service": ("service",),
    "variant": ("variant",),
    "address": ("address",),
    "customer": ("customer", "title", "phone"),
    "change": tuple(StaffRequest.model_fields),
}

_FEW = ("two", "three", "four", "five", "six")
_SEATS = re.compile(
    rf"(?i)(?:,? (?:for|with))? \(?([1-9]\d?|{'|'.join(_FEW)}) (?:seats?|spots?|places?)\)?(?: (?:in|on)(?= the))?"
)
_GIVES = re.compile(r"(?i)(?:give|hand) (.+ to \w+)[.!]?")
_COVERS = re.compile(
    r"(?i)(?:have |let |can )?(\w+(?: \w+)??)(?: is| will| to)? (?:cover(?:s|ing)?|subbing) (.+?)[.!?]?"
)


def read_request(text: str, context: Context, draft: Draft | None) -> StaffRequest:
    """What `text` asks for. With a draft it is an answer or feedback, unless it is plainly a new request."""
    request, has_a_verb = _read_new(text, context)
    if draft is None:
        return request
    earlier = draft.request
    if earlier.action is None:
        return request if request.action else earlier
    is_unnamed = not (request.customer or request.title or request.from_time or request.from_staff or request.from_day)
    if {request.action, earlier.action} == {"move", "cancel"} and is_unnamed and has_a_verb:
        # "Cancel it instead" is about the same appointment.
        said = earlier.model_dump(include=_THE_ENTRY) | request.model_dump(exclude_defaults=True)
        return StaffRequest.model_validate(said)
    if (has_a_verb or _is_complete(request)) and _stands_alone(request, text, draft):
        return request
    return _read_feedback(text, context, draft)


def is_a_withdrawal(text: str) -> bool:
    """ "Cancel that" and "never mind" take back the request. They say nothing of any appointment."""
    line = Line.of(text)
    verbs = (
        "cancel|scrap|scratch|drop|delete|forget|undo|leave|keep|reject|discard|abort|stop|never mind|do not(?: do)?"
    )
    is_said = not take_switches(line) and line.drop(rf"(?:{verbs})(?: about)?(?: that| it| this| the (?:{_ASKING}))?")
    line.drop(r"no|nope|actually|oh|oops|wait|just|sorry|then|on 2th thoughts?")
    return is_said and not words_of(line.text)


def _prepare(text: str, context: Context) -> tuple[Line, People, dict[str, Any]]:
    fields: dict[str, Any] = {}
    phone, text = take_phone(tidy(text), context)
    if phone:
        fields["phone"] = phone
    if named := _QUOTED.search(text) or _CALLED.search(text):
        fields["title"] = next(filter(None, named.groups()))
        text = f"{text[: named.start()]} , {text[named.end() :]}"
    if seats := _SEATS.search(text):
        fields["seats"] = int(seats[1]) if seats[1].isdecimal() else _FEW.index(seats[1].lower()) + 2
        text = f"{text[: seats.start()]} {text[seats.end() :]}"
    if (cover := _COVERS.fullmatch(text)) and any(
        cover[1].lower() in map(str.lower, each.names) for each in context.staff
    ):
        text = f"move {cover[2]} to {cover[1]}"
    elif (handed := _GIVES.fullmatch(text)) and any(
        name.lower() in handed[1].lower()
        for each in context.services
        if each.is_a_class
        for name in (*each.names, *each.names[0].split())
    ):
        text = f"move {handed[1]}"
    line = Line.of(text)
    fields |= take_switches(line)
    return line, People(line, context), fields


def _read_new(text: str, context: Context) -> tuple[StaffRequest, bool]:
    line, people, fields = _prepare(text, context)
    action, has_a_verb = take_action(line, is_a_question=text.endswith("?"))
    if action is None:
        action = _guess_action(line, people, context, has_a_verb=has_a_verb or "title" in fields)
    if action is None:
        return StaffRequest(), False
    if action != "block" and "title" in fields:
        fields["customer"] = fields.pop("title")
    is_about_the_calendar = line.find(_CALENDAR_WORDS)
    context = context if action in QUERIES else replace(context, pending_date=None)
    fields = Reading(line, people, context).read(action) | fields
    if action == "agenda" and not (fields or line.doubts or is_about_the_calendar):
        return StaffRequest(), False
    return _request({"action": action, **fields}, line.doubts), has_a_verb


def _guess_action(line: Line, people: People, context: Context, *, has_a_verb: bool) -> Action | None:
    """With neither a service nor a known kind of meeting: "add Jane Doe at 3" books, "add pilates at 3" blocks."""
    trial = Line(line.text)
    fields = Reading(trial, people, context).read("book")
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
    said, known = (set(words_of(each.customer or each.title or "")) for each in (request, earlier))
    corrects = request.action == earlier.action or (request.action == "move" and earlier.action != "cancel")
    return bool(said) and said <= known and corrects and not (_is_complete(request) and request.action != "move")


def _stands_alone(request: StaffRequest, text: str, draft: Draft) -> bool:
    line = Line.of(text)
    if request.action in QUERIES:
        return len(line.text.split()) > 1 and not line.find(r"^(?:any|anyone|is fine)(?! (?:\w+ )?(?:free|open))\b.*")
    is_another = request.customer and (request.day or request.action not in ("move", draft.request.action))
    corrects = line.find(rf"{_VERBS}|instead|too|as well|either|meant") and not is_another
    if corrects or _is_about_the_draft(request, draft.request):
        return False
    if request.action == "block" and line.find(AWAY + "|block"):
        return bool(request.day or request.rule) and bool(request.staff or line.find("block|closed?"))
    if draft.asked == "customer" and request.action == draft.request.action and not (request.day or request.time):
        return False
    subject = request.customer or request.title
    is_a_colleague = draft.request.action == "block" and line.find(r"^(?:remove|drop) \S+$")
    return bool(subject or (request.service and (request.day or request.time))) and not is_a_colleague


def _read_feedback(text: str, context: Context, draft: Draft) -> StaffRequest:
    earlier, action = draft.request, draft.request.action or "agenda"
    if draft.asked == "customer" and action == "book" and take_name(tidy(text), 0, context)[1] == len(tidy(text)) > 0:
        doubt = None if earlier.unclear == "customer" else earlier.unclear  # here even "Mark Weeks" is a name
        return _request(
            earlier.model_dump() | {"customer": tidy(text), "choice": None}, [doubt] if doubt else [], earlier
        )
    line, people, fields = _prepare(text, context)
    line.drop(rf"{_VERBS}(?: to(?= \d))?|(?:how|what) about")
    line.take("^(?:change|switch|move|push|cancel)(?: the (?:time|day|date))?(?: to)?")
    line.take(rf"^(?:give (?:it|her|him) )?to (?={STAFF})(\S+)", r"\1")
    context = replace(context, pending_date=context.pending_date or earlier.day)
    if draft.asked == "which" and (choice := line.take(_CHOICE)):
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
    if fields.get("customer") and earlier.customer:
        fields.setdefault("phone", None)
    return _request(earlier.model_dump() | fields, doubts, fallback=earlier)


def _request(fields: dict[str, Any], doubts: list[Question], fallback: StaffRequest | None = None) -> StaffRequest:
    if fields.get("rule") and not fields.get("day") and not names_its_days(fields["rule"]):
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
