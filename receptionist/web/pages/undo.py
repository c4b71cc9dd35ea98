"""The Undo button: what a page needs to offer it, and the route behind it."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl

from fastapi import APIRouter
from fastapi.responses import Response

from calendar_core.tables import Block, Booking
from receptionist.tools import undo as tools
from receptionist.tools.context import ToolContext
from receptionist.tools.notifying import told_together
from receptionist.tools.undo import LastChange
from receptionist.web.pages import change_notices
from receptionist.web.pages.calendar_forms import FormProblem, accepted, day_url
from receptionist.web.pages.shell import FormDep, Page, PageDep, PageError, field

router = APIRouter()

_CHANGE = re.compile(r"([1-9][0-9]{0,8})-([1-9][0-9]{0,8})")
_PLACE_OF_A_BLOCK = ("day", "last_day", "time", "end", "staff")


def name_of(change: LastChange | None) -> str:
    return f"{change.first_event}-{change.last_event}" if change else ""


def query_for(page: Page, context: ToolContext, bookings: Sequence[Booking]) -> dict[str, str]:
    """For the address that a change leads to. Call it in the transaction that changed them."""
    if (change := tools.last_change(context, bookings)) is None:
        return {}
    return {"changed": name_of(change)} | (
        {"telling": "yes"} if change_notices.is_being_told(page, context, bookings) else {}
    )


def offer(page: Page, context: ToolContext) -> dict[str, Any]:
    """What `calendar/undo.html` needs, from the page's address.

    That names a change to bookings; or a `block` that has just been made, or dragged from where it `was`.
    """
    query = page.request.query_params
    change, block_id = _named(query.get("changed", "")), query.get("block", "")
    return {
        "changed": name_of(change),
        "undoable": [booking for booking, _ in tools.changed_by(context, change)] if change else [],
        "telling": "telling" in query,
        "new_block": context.work.session.get(Block, block_id) if block_id.isalnum() else None,
        "was": {name: value for name, value in parse_qsl(query.get("was", "")) if name in _PLACE_OF_A_BLOCK},
    }


@router.post("/calendar/undo")
def undo(page: PageDep, form: FormDep) -> Response:
    """Or, with `quiet`, keep the change and drop its text."""
    try:
        with page.backend.writing(page.actor) as context:
            if (change := _named(field(form, "changed"))) is None:
                raise FormProblem("There is no change to undo.")
            if "quiet" in form:
                bookings = accepted(tools.keep_quiet(context, change))
                notice = f"The change stands, and {bookings[0].name} will get no message about it."
            else:
                bookings = accepted(tools.undo_change(context, change))
                notice = f"Undone. {_who_hears(page, context, bookings)}"
    except FormProblem as problem:
        raise PageError(problem.status, f"{problem} Nothing was undone.") from None
    return page.redirect("/out" if "out" in form else day_url(page, bookings[0].start_at), notice)


def _named(text: str) -> LastChange | None:
    found = _CHANGE.fullmatch(text)
    return LastChange(first_event=int(found[1]), last_event=int(found[2])) if found else None


def _who_hears(page: Page, context: ToolContext, bookings: Sequence[Booking]) -> str:
    firsts = {told_together(booking): booking for booking in reversed(bookings)}.values()
    told = [each for each in firsts if change_notices.is_being_told(page, context, [each])]
    asked = [each.name for each in firsts if each.displacement == "asked"]
    words = [change_notices.told(page, context, told)] if len(told) == 1 else []
    words += [f"{len(told)} customers had heard of it, and will get another message."] * (len(told) > 1)
    words += [f"Already asked to choose again: {', '.join(asked)}."] * bool(asked)
    return " ".join(words) or "Nothing was sent."
