"""Backups on a schedule. A row in the database says when the next is due, so one process makes each."""

import logging
import shutil
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from sqlmodel import col, select

from receptionist.store import backups, limits
from receptionist.store.database import Database, DatabaseError, UnitOfWork
from receptionist.store.limits import Tally
from receptionist.store.tables import InboxItem
from receptionist.tools import inbox

log = logging.getLogger(__name__)

_OCCASION = "scheduled"
_TRY_AGAIN_AFTER = timedelta(hours=1)  # a failure, or a process that died halfway
_ABANDONED_AFTER_SECONDS = 24 * 3600


@dataclass(frozen=True)
class ScheduledBackups:
    database: Database
    folder: Path | None
    hours: float
    keep: int

    def run_if_due(self) -> None:
        if not self._claim():
            return
        folder = backups.backup_folder(self.database, self.folder)
        try:
            path = backups.back_up(self.database, backups.new_path(folder, _OCCASION))
        except DatabaseError as error:
            log.error("THE BACKUP FAILED. %s", error)
            self._tell_staff(str(error))
            return
        log.info("Backed up to %s", path)
        with self.database.write() as work:
            work.lock(f"tally:{self._key}")
            work.session.merge(Tally(key=self._key, count=1, expires_at=work.now + timedelta(hours=self.hours)))
            for item in _open_complaints(work):
                inbox.close_item(work, item.id)
            work.commit()
        self._remove_old(folder, path)

    @property
    def _key(self) -> str:
        """It names the interval, so that a new one applies at once."""
        return f"backup-every:{self.hours:g}h"

    def _claim(self) -> bool:
        with self.database.read() as work:
            if limits.used(work, self._key):
                return False
        with self.database.write() as work:
            is_ours = limits.spend(work, self._key, 1, min(_TRY_AGAIN_AFTER, timedelta(hours=self.hours)))
            work.commit()
        return is_ours

    def _tell_staff(self, cause: str) -> None:
        with self.database.write() as work:
            if not _open_complaints(work):
                text = f"The backup failed, and will be tried again. Tell whoever looks after the server. {cause[:500]}"
                inbox.add_item(work, inbox.LeaveForStaff(kind="backup_failed", text=text))
                work.commit()

    def _remove_old(self, folder: Path, newest: Path) -> None:
        earlier = [path for path in folder.glob(f"{_OCCASION}-*.db") if path != newest]
        for path in sorted(earlier, key=lambda path: path.stem, reverse=True)[self.keep - 1 :]:
            path.unlink(missing_ok=True)
        for scratch in folder.glob(f"{backups.UNFINISHED}*"):
            if scratch.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(scratch)


def _open_complaints(work: UnitOfWork) -> list[InboxItem]:
    complaints = select(InboxItem).where(InboxItem.kind == "backup_failed", col(InboxItem.done_at).is_(None))
    return list(work.session.exec(complaints))
