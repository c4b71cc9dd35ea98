"""When a request begins."""

from datetime import datetime, time

from calendar_core.recurrence import Bounds, RuleError, expand
from receptionist.language.en.rule_words import names_its_days
from receptionist.language.phrasing import rule_parts
from receptionist.language.staff_request import StaffRequest
from receptionist.staff_assistant import words
from receptionist.staff_assistant.answer import Ask
from receptionist.tools.context import ToolContext

_FIRST_FEW = Bounds(dates=2, days=8 * 366, endless_days=8 * 366)


def first_start(context: ToolContext, request: StaffRequest, clock: time) -> datetime | Ask:
    """A series begins on its next date: "every other Tuesday" does not skip the coming one."""
    rules = context.business.rules
    today = rules.local_date(context.work.now)
    if request.day and request.day < today:
        return Ask("day", f"{words.day(context, request.day)} has passed. Which day do you mean?")
    if not request.rule:
        return rules.at(request.day, clock) if request.day else Ask("day", "Which day?")
    parts = rule_parts(request.rule)
    if not request.day and not names_its_days(request.rule):
        return Ask("day", "On which day does it begin?")
    pattern = ";".join(f"{name}={value}" for name, value in parts.items() if name not in ("INTERVAL", "COUNT", "UNTIL"))
    try:
        starts = expand(pattern, rules.at(request.day or today, clock), rules.zone, _FIRST_FEW)
    except RuleError as error:
        return ask_how_often(str(error))
    return starts[0] if request.all_day or starts[0] > context.work.now else starts[-1]


def ask_how_often(problem: str) -> Ask:
    return Ask("rule", f"{problem} How often should it repeat, and until when?")


def is_left_out(context: ToolContext, request: StaffRequest, start: datetime) -> bool:
    return context.business.rules.local_date(start) in request.skip_days
