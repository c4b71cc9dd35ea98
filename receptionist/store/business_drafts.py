"""The first run's progress. There is a row from the owner's first login until they say that they have finished."""

from typing import Any

from receptionist.store.business_tables import BusinessDraft
from receptionist.store.database import UnitOfWork

_ONLY = 1


def stored_draft(work: UnitOfWork) -> BusinessDraft | None:
    return work.session.get(BusinessDraft, _ONLY)


def store_draft(work: UnitOfWork, contents: dict[str, Any]) -> BusinessDraft:
    work.lock("business")
    row = stored_draft(work) or BusinessDraft(id=_ONLY, contents={}, revision=0)
    row.contents, row.revision = contents, row.revision + 1
    work.session.add(row)
    return row
