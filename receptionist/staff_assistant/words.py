"""Dates, people and clashes in writing."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta

from receptionist.language.en.rule_words import describe_rule
from receptionist.language.en.spoken import written_day, written_time
from receptionist.staff_assistant.answer import Occurrence
from receptionist.tools.context import Refused, ToolContext

_DATES_SHOWN = 5
_CLASHES_SHOWN = 8


def occurrence(
    context: ToolContext, start: datetime, end: datetime, staff: str, clash: str | None = None
) -> Occurrence:
    zone = context.business.zone
    return Occurrence(
        start=start.astimezone(zone), end=end.astimezone(zone), staff=staff, conflict=bool(clash), reason=clash
    )


def refusal(reason: str | None) -> str | None:
    return Refused(reason).message if reason else None


def day(context: ToolContext, value: date) -> str:
    this_year = context.business.rules.local_date(context.work.now).year
    return written_day(value, context.business.country) + ("" if value.year == this_year else f", {value.year}")


def moment(context: ToolContext, instant: datetime) -> str:
    local = instant.astimezone(context.business.zone)
    return f"{day(context, local.date())} at {written_time(local.time())}"


def period(context: ToolContext, start: datetime, end: datetime) -> str:
    first, last = start.astimezone(context.business.zone), end.astimezone(context.business.zone)
    if first.time() == last.time() == time():
        final = last.date() - timedelta(days=1)
        return day(context, first.date()) + (", all day" if final == first.date() else f" to {day(context, final)}")
    if first.date() != last.date():
        return f"{moment(context, start)} to {moment(context, end)}"
    return f"{day(context, first.date())}, {written_time(first.time())} to {written_time(last.time())}"


def joined(items: Iterable[str], last: str = "and") -> str:
    *others, final = dict.fromkeys(items)
    return f"{', '.join(others)} {last} {final}" if others else final


def people(context: ToolContext, staff: Iterable[str]) -> str:
    return joined(map(context.business.staff_name, staff))


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def how_often(rule: str | None) -> str:
    return f", {describe_rule(rule)}" if rule else ""


def dates(context: ToolContext, occurrences: Sequence[Occurrence]) -> list[str]:
    times = list(dict.fromkeys((each.start.astimezone(UTC), each.end) for each in occurrences))
    lines = [f"- {period(context, *each)}" for each in times[:_DATES_SHOWN]]
    if more := times[_DATES_SHOWN:]:
        last = context.business.rules.local_date(more[-1][0])
        lines.append(f"- and {len(more)} more, the last on {day(context, last)}")
    return lines


def clashes(context: ToolContext, occurrences: Sequence[Occurrence]) -> list[str]:
    found = [each for each in occurrences if each.conflict]

    def when(start: datetime) -> str:
        return day(context, start.date()) if start.time() == time() else moment(context, start)

    lines = [
        f"- {when(each.start)}, {context.business.staff_name(each.staff)}: {each.reason}"
        for each in found[:_CLASHES_SHOWN]
    ]
    if more := found[_CLASHES_SHOWN:]:
        lines.append(f"- and {len(more)} more")
    return ["Clashes:", *lines] if found else ["No clashes."]


def numbered(question: str, options: Sequence[str]) -> str:
    return "\n".join([question, *(f"{number}. {option}" for number, option in enumerate(options, 1))])
