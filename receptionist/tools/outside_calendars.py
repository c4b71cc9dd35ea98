"""Asking for a booking's mirror to be written, and what staff do about one that was changed outside."""

from sqlmodel import col, select

from calendar_core.tables import new_id
from receptionist.store import outbox
from receptionist.store.database import UnitOfWork
from receptionist.store.outside_calendars import MIRROR, CalendarSync, MirrorRecord, lane_of
from receptionist.tools import inbox
from receptionist.tools.context import Arguments, Id, Refused, ToolContext, tool

_MOST_WRONG_GUESSES = 1000


class RestoreMirror(Arguments):
    booking_id: Id | None = None
    item_id: Id | None = None  # in the inbox, which is all that points to a session's copy


@tool
def restore_mirror(context: ToolContext, arguments: RestoreMirror) -> Refused | None:
    """Agrees to replace the outside version that staff were told of. A later edit is disputed anew."""
    if context.actor.is_customer:
        return Refused("not_allowed")
    by_item = MirrorRecord.item_id == (arguments.item_id or "")
    meant = MirrorRecord.booking_id == arguments.booking_id if arguments.booking_id else by_item
    query = select(MirrorRecord).where(meant).with_for_update()
    mirrored = [key for key, (_, calendar) in context.business.outside_calendars.items() if calendar.is_mirrored]
    restored = False
    for record in context.work.session.exec(query.where(col(MirrorRecord.calendar_id).in_(mirrored))).all():
        if record.disputed is not None:
            inbox.close_item(context.work, record.item_id)
            record.ours, record.disputed, record.item_id = [record.disputed], None, None
            queue_mirror(context.work, record.calendar_id, record.booking_id)
            restored = True
    return None if restored else Refused("not_found", detail="No outside calendar differs from this booking any more.")


class DropGuesses(Arguments):
    calendar_id: Id
    guesses: list[str]


@tool
def drop_guesses(context: ToolContext, arguments: DropGuesses) -> Refused | None:
    """Staff know that these events do not repeat. The calendar's next read frees their later times."""
    if context.actor.is_customer:
        return Refused("not_allowed")
    context.work.lock(f"calendar:{arguments.calendar_id}")
    sync = context.work.session.get(CalendarSync, arguments.calendar_id)
    if sync is None or not (wrong := [guess for guess in sync.guesses if guess in arguments.guesses]):
        return Refused("not_found", detail="That event is no longer taken to repeat.")
    sync.wrong_guesses = (sync.wrong_guesses + wrong)[-_MOST_WRONG_GUESSES:]
    sync.guesses, sync.due_at = [guess for guess in sync.guesses if guess not in wrong], None
    if not sync.guesses:
        inbox.close_item(context.work, sync.doubt_item_id)
    return None


def queue_mirror(work: UnitOfWork, calendar_id: str, booking_id: str) -> None:
    payload = {"calendar_id": calendar_id, "booking_id": booking_id}
    outbox.enqueue(work, MIRROR, f"{MIRROR}:{new_id()}", payload, lane=lane_of(calendar_id, booking_id))
