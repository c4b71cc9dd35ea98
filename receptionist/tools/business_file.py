"""Which is in force: the business file, what the database holds, or the changes of both."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import inspect
from sqlalchemy.exc import DBAPIError
from sqlmodel import select

from receptionist.business import Business, BusinessError, load_business, validate_business
from receptionist.business.merging import Conflict, Merge, Place
from receptionist.business.translations import gaps
from receptionist.store.business_versions import (
    BusinessVersion,
    MergedFile,
    add_version,
    latest_version,
    note_merged_file,
    stored_business,
)
from receptionist.store.database import Database, DatabaseError, UnitOfWork
from receptionist.tools.business import stranded_bookings
from receptionist.tools.business_zone import zone_question

log = logging.getLogger(__name__)

_ZONE: Place = ("timezone",)


@dataclass(frozen=True)
class FileChanges:
    """What following the file would put in force, and what the owner has to decide."""

    business: Business
    conflicts: tuple[Conflict, ...] = ()
    mistake: str = ""  # why the two sides' changes, each valid, cannot stand together


def settle_business(database: Database, path: Path, given: Business | None = None) -> Business:
    """A business that is given always wins, and the file is then not read."""
    if given and not given.is_set_up:
        return given
    with database.write() as work:
        work.lock("business")
        if given is None:
            business = _follow_file(work, path)
        else:
            business, latest = given, latest_version(work)
            if latest is None or latest.document != given.as_document():
                add_version(work, given, "code")
        work.commit()
    for (key, _), name in business.namesakes().items():
        log.warning('Two of the %s are called "%s". Callers cannot tell them apart, so rename one.', key, name)
    if untranslated := [gap for language in business.languages for gap in gaps(business, language)]:
        log.warning("Translations are missing (%s). The Settings page and `doctor` list them.", len(untranslated))
    return business


def business_at_next_start(database: Database, path: Path) -> Business:
    """What `settle_business` would choose, without creating, migrating or writing to the database."""
    if (stored := stored_before_start(database)) is None:
        return load_business(path)
    with database.read() as work:
        return file_changes(work, stored, load_business(path)).business if path.exists() else stored


def stored_before_start(database: Database) -> Business | None:
    """The database may be missing, empty or of an earlier release."""
    if not (database.is_postgres or Path(str(database.url.database)).exists()):
        return None
    try:
        with database.read() as work:
            return stored_business(work) if _has_table(work, BusinessVersion) else None
    except DBAPIError as error:
        raise DatabaseError(f"The database at DATABASE_URL cannot be used: {error.orig}") from None


def file_changes(
    work: UnitOfWork, stored: Business, on_file: Business, from_file: Collection[Place] = ()
) -> FileChanges:
    merged = work.session.exec(select(MergedFile)).first() if _has_table(work, MergedFile) else None
    agreed = validate_business(merged.document) if merged else stored_business(work, "file")
    latest = latest_version(work)
    if latest and latest.source == "code" and on_file != agreed:
        return FileChanges(on_file)
    unsettled = {tuple(place) for place in merged.unsettled} if merged else set()
    if agreed and on_file.timezone != agreed.timezone and zone_question(work, stored, on_file):
        unsettled.add(_ZONE)  # a file cannot say what is to become of the bookings
    merge = Merge(unsettled, from_file)
    document = merge.of(agreed, stored, on_file)
    try:
        return FileChanges(validate_business(document), tuple(merge.conflicts))
    except BusinessError as error:
        return FileChanges(stored, tuple(merge.conflicts), str(error))


def _follow_file(work: UnitOfWork, path: Path) -> Business:
    stored = stored_business(work)
    if stored and not path.exists():
        log.info("%s does not exist, so the stored business is used.", path)
        return stored
    on_file = load_business(path)
    if stored is None:
        add_version(work, on_file, "file")
        return on_file
    changes = file_changes(work, stored, on_file)
    if changes.mistake:
        log.warning(
            "%s is NOT applied, since its changes and the dashboard's do not fit together: %s. See Settings.",
            path,
            changes.mistake,
        )
        return stored
    for conflict in changes.conflicts:
        log.warning("%s: %s is NOT applied until you decide about it under Settings.", path, ".".join(conflict.place))
    business = changes.business
    for booking, reason in stranded_bookings(work, stored, business).bookings:
        log.warning("The booking on %s no longer fits %s: %s.", booking.start_at.astimezone(stored.zone), path, reason)
    if business != stored:
        add_version(work, business, "file" if business == on_file else "merge")
    note_merged_file(work, on_file, [conflict.place for conflict in changes.conflicts])
    return business


def _has_table(work: UnitOfWork, table: type[BusinessVersion | MergedFile]) -> bool:
    return inspect(work.session.connection()).has_table(str(table.__tablename__))
