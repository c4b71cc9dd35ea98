"""Saying what an approval did, from the rows as the database now has them."""

from collections.abc import Sequence
from typing import Literal

from sqlmodel import col, select

from calendar_core.tables import Block, Booking
from receptionist.language.staff_request import Action
from receptionist.staff_assistant import finding, queries, words
from receptionist.staff_assistant.outcomes import Told
from receptionist.tools.context import ToolContext

_DONE = {"amend": "Changed", "block": "Blocked", "book": "Booked", "move": "Moved", "cancel": "Cancelled"}


def read_back(context: ToolContext, action: Action | Literal["amend"], written: Sequence[Booking | Block]) -> Told:
    session, table = context.work.session, type(written[0])
    session.flush()
    query = select(table).where(col(table.id).in_([each.id for each in written])).order_by(col(table.start_at))
    stored: Sequence[Booking | Block] = session.exec(query.execution_options(populate_existing=True)).all()  # type: ignore[assignment]
    live = [each for each in stored if isinstance(each, Block) or each.is_live]
    if len(live) != (0 if action == "cancel" else len(written)):
        raise RuntimeError("the calendar does not hold what was just written")  # which rolls the change back
    entries = stored or written
    listed = [words.occurrence(context, each.start_at, each.end_at, queries.person_of(each)) for each in entries]
    what = words.joined(finding.what_it_is(context, each) for each in entries)
    if table is Block:
        what += f" for {words.people(context, (each.staff for each in listed))}"
    done = what if what.startswith(_DONE[action]) and table is Block else f"{_DONE[action]}: {what}"
    return Told("\n".join([f"{done}.", *words.dates(context, listed)]), listed)
