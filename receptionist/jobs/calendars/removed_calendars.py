"""Clearing up after a calendar that was removed, or that no longer gets mirrors. Nothing outside is touched."""

from sqlalchemy import delete
from sqlmodel import col, select

from calendar_core.tables import Block
from receptionist.business import Business
from receptionist.events import BlocksChanged
from receptionist.jobs.calendars import mirror_queue
from receptionist.jobs.calendars.refreshing import forget_collision
from receptionist.store.business_versions import stored_business
from receptionist.store.database import Database, UnitOfWork
from receptionist.store.outbox import OutboxRow
from receptionist.store.outside_calendars import MIRROR, CalendarSync, Collision, MirrorRecord
from receptionist.tools import inbox


def clear_up(database: Database) -> bool:
    """False while a calendar must stay because its replacement has not been tried yet."""
    with database.write() as work:
        work.lock("business")  # another process's snapshot may be newer than ours
        if (business := stored_business(work)) is None:
            return True
        syncs = {sync.id: sync for sync in work.session.exec(select(CalendarSync))}
        untried = {
            member.id
            for key, (member, _) in business.outside_calendars.items()
            if key not in syncs or syncs[key].tried_at is None
        }
        removed = [sync for key, sync in syncs.items() if key not in business.outside_calendars]
        _stop_mirroring(work, business, syncs)
        for sync in removed:
            if sync.staff not in untried:
                _remove(work, sync)
        work.commit()
    return not any(sync.staff in untried for sync in removed)


def _stop_mirroring(work: UnitOfWork, business: Business, syncs: dict[str, CalendarSync]) -> None:
    """The records stay, so that the mirrors are still known as ours if the calendar comes back."""
    mirrored = mirror_queue.mirrored_staff(business)
    unfinished = (OutboxRow.kind == MIRROR, col(OutboxRow.state).in_(("pending", "dead")))
    with_rows = {payload["calendar_id"] for payload in work.session.exec(select(OutboxRow.payload).where(*unfinished))}
    for calendar_id in (with_rows | syncs.keys()) - mirrored.keys():
        mirror_queue.delete_rows(work, calendar_id)
        if sync := syncs.get(calendar_id):
            inbox.close_item(work, sync.unwritten_item_id)
            sync.unwritten_item_id = None
    disputes = (col(MirrorRecord.item_id).is_not(None), col(MirrorRecord.calendar_id).not_in(mirrored))
    for record in work.session.exec(select(MirrorRecord).where(*disputes)).all():
        inbox.close_item(work, record.item_id)
        record.disputed, record.item_id, record.settled = None, None, "unknown"  # looked at again if it comes back


def _remove(work: UnitOfWork, sync: CalendarSync) -> None:
    work.lock(f"calendar:{sync.id}")
    work.session.refresh(sync)
    work.session.exec(delete(Block).where(col(Block.source) == sync.id))
    for collision in work.session.exec(select(Collision).where(Collision.calendar_id == sync.id)).all():
        forget_collision(work, collision)
    inbox.close_item(work, sync.stale_item_id)
    inbox.close_item(work, sync.doubt_item_id)
    work.session.delete(sync)
    work.record(BlocksChanged(), "system")
