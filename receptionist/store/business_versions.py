"""Every version of the business, the first run's draft, and a snapshot of the latest that is cheap to ask for."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, delete, func
from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import Field, SQLModel, col, select

from calendar_core.rules import Service
from receptionist.business import Business, validate_business
from receptionist.events import BusinessChanged
from receptionist.store import tokens
from receptionist.store.database import Database, UnitOfWork

log = logging.getLogger(__name__)

Source = Literal["file", "dashboard", "import", "merge", "code"]

_TRUSTED_SECONDS = 0.5  # how long another process's change can go unseen
_RETRY_SECONDS = 5.0

_ONLY_DRAFT = 1


class BusinessVersion(SQLModel, table=True):
    """The row with the highest id is in force."""

    id: int | None = Field(default=None, primary_key=True)
    document: dict[str, Any] = Field(sa_type=JSON)
    source: str  # "file" when the business file says the same; else dashboard, import, merge or code
    created_at: datetime


class MergedFile(SQLModel, table=True):
    """The business file as it was when last merged with the dashboard's changes. One row, until the two agree again."""

    __tablename__ = "merged_file"

    id: int | None = Field(default=None, primary_key=True)
    document: dict[str, Any] = Field(sa_type=JSON)
    unsettled: list[list[str]] = Field(sa_type=JSON)  # the places about which the owner has still to choose


class BusinessDraft(SQLModel, table=True):
    """The first run's progress. One row; nothing in it is in force."""

    __tablename__ = "business_draft"

    id: int | None = Field(default=None, primary_key=True)
    contents: dict[str, Any] = Field(sa_type=JSON)
    revision: int


def latest_version(work: UnitOfWork, source: Source | None = None) -> BusinessVersion | None:
    query = select(BusinessVersion).order_by(col(BusinessVersion.id).desc()).limit(1)
    return work.session.exec(query.where(BusinessVersion.source == source) if source else query).first()


def stored_business(work: UnitOfWork, source: Source | None = None) -> Business | None:
    row = latest_version(work, source)
    return validate_business(row.document) if row else None


def classes_saved_since(work: UnitOfWork, business: Business) -> Sequence[Service]:
    """The classes as they are stored, where they may differ from this snapshot's."""
    newest = select(BusinessVersion.document).order_by(col(BusinessVersion.id).desc()).limit(1)
    document = work.session.exec(newest).first()
    if not document or not any(each.get("seats") for each in document["services"]):
        return ()
    return () if document == business.as_document() else validate_business(document).rules.classes


def add_version(work: UnitOfWork, business: Business, source: Source) -> None:
    """Hold the lock "business" from before reading the version that this one replaces."""
    earlier = latest_version(work)
    staying = {member["id"] for member in earlier.document["staff"]} if earlier else set()
    tokens.end_feeds_except(work, staying & {member.id for member in business.staff})
    work.session.add(BusinessVersion(document=business.as_document(), source=source, created_at=work.now))
    if source == "file":
        work.session.exec(delete(MergedFile))


def note_merged_file(work: UnitOfWork, on_file: Business, unsettled: Sequence[Sequence[str]]) -> None:
    """The file's later changes count from here."""
    work.session.exec(delete(MergedFile))
    if unsettled or on_file != stored_business(work, "file"):
        work.session.add(MergedFile(document=on_file.as_document(), unsettled=[list(each) for each in unsettled]))


def stored_draft(work: UnitOfWork) -> BusinessDraft | None:
    return work.session.get(BusinessDraft, _ONLY_DRAFT)


def store_draft(work: UnitOfWork, contents: dict[str, Any]) -> BusinessDraft:
    work.lock("business")
    row = stored_draft(work) or BusinessDraft(id=_ONLY_DRAFT, contents={}, revision=0)
    row.contents, row.revision = contents, row.revision + 1
    work.session.add(row)
    return row


class CurrentBusiness:
    """Call it for the business in force. It follows this process's changes at once."""

    def __init__(self, database: Database, business: Business) -> None:
        self.listeners: list[Callable[[Business], None]] = []  # told of a change, perhaps twice; must not block
        self._database = database
        self._held = (0, business)
        self._commits = 0
        self._trusted = (0, -math.inf)  # for which count of commits, and until when
        database.commit_listeners.append(self._note_commit)

    def __call__(self) -> Business:
        commits, now = self._commits, time.monotonic()
        if self._trusted[0] != commits or now >= self._trusted[1]:
            # A second connection could wait for ever on a lock that this thread's own transaction holds.
            if work := self._database.open_work():
                if not any(isinstance(event, BusinessChanged) for event in work.events):  # it may yet roll back
                    self._catch_up(work)
                    self._trusted = (commits, now + _TRUSTED_SECONDS)
            else:
                self._trusted = (commits, self._catch_up_alone() + time.monotonic())
        return self._held[1]

    @property
    def last_known(self) -> Business:
        """Never waits for the database."""
        return self._held[1]

    def look_again(self) -> None:
        """Make the next call see what any process has saved by now."""
        self._trusted = (self._commits, -math.inf)

    def _note_commit(self) -> None:
        self._commits += 1

    def _catch_up_alone(self) -> float:
        """Calls must still be answered while the database is down."""
        try:
            with self._database.read() as work:
                self._catch_up(work)
        except SQLAlchemyError as error:
            log.warning("Could not check for changed settings: %s", type(error).__name__)
            return _RETRY_SECONDS
        return _TRUSTED_SECONDS

    def _catch_up(self, work: UnitOfWork) -> None:
        with work.session.no_autoflush:
            newest = work.session.exec(select(func.max(BusinessVersion.id))).one() or 0
            row = work.session.get(BusinessVersion, newest) if newest > self._held[0] else None
        if row is None:
            return
        business = validate_business(row.document)
        number, before = self._held
        if newest > number:
            self._held = (newest, business)
            if business.version != before.version:
                for listener in self.listeners:
                    listener(business)
