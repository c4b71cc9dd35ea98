"""Wiring for scheduled backups, retention, missed texts and unfinished erasures."""

from collections.abc import Callable
from functools import partial
from itertools import count

from receptionist.business import Business
from receptionist.jobs.backing_up import ScheduledBackups
from receptionist.jobs.missed_texts import MissedTexts
from receptionist.jobs.periodic import Periodic
from receptionist.jobs.recalling import look_for_recalls
from receptionist.jobs.worker import Outcome
from receptionist.settings import Settings
from receptionist.store import erasure
from receptionist.store.backups import backup_folder
from receptionist.store.database import Database
from receptionist.store.outbox import OutboxRow
from receptionist.store.retention import clear_out

_MINUTE = 60


def housekeeping(
    settings: Settings,
    database: Database,
    missed: MissedTexts | None = None,
    business: Callable[[], Business] | None = None,
) -> list[Periodic]:
    """`business` is given only where texts can be sent."""
    jobs = [_every(60, "retention", partial(clear_out, database, settings.transcript_days))]
    if settings.backup_hours:
        backups = ScheduledBackups(database, settings.backup_folder, settings.backup_hours, settings.backups_kept)
        jobs.append(_every(1, "backup", backups.run_if_due))
    if business:
        jobs.append(_every(60, "recalls", partial(look_for_recalls, database, business)))
    if missed:
        jobs.append(_every(10, "missed-texts", missed.catch_up))
    return jobs


def _every(minutes: int, name: str, work: Callable[[], None]) -> Periodic:
    """The first run is a minute after the start, which has enough to do."""
    minutes_since_first = count(-1)

    def tick() -> None:
        if (minute := next(minutes_since_first)) >= 0 and minute % minutes == 0:
            work()

    return Periodic(name, _MINUTE, tick)


def finish_erasures(settings: Settings, database: Database, _row: OutboxRow) -> Outcome:
    """For one whose process died halfway."""
    erasure.finish(database, backup_folder(database, settings.backup_folder))
    return Outcome("done")
