"""The Idempotency-Key header: a repeated request gets the first one's booking."""

from typing import Annotated

from fastapi import Header
from pydantic import BaseModel

from calendar_core.tables import Booking
from receptionist.store import tokens
from receptionist.store.tables import RequestRecord
from receptionist.tools.context import ToolContext
from receptionist.web.api.errors import ApiError

IdempotencyKey = Annotated[str | None, Header(max_length=255)]


def made_earlier(context: ToolContext, key: str | None, body: BaseModel) -> Booking | None:
    context.diary.begin_write()  # so that two copies of a request take turns
    earlier = context.work.session.get(RequestRecord, tokens.digest(key)) if key else None
    if earlier and earlier.fingerprint != _fingerprint(body):
        raise ApiError(422, "key_reused", "This Idempotency-Key was used for a different request.")
    return context.work.session.get_one(Booking, earlier.booking_id) if earlier else None


def remember(context: ToolContext, key: str | None, body: BaseModel, made: Booking) -> None:
    if key:
        work = context.work
        work.session.add(
            RequestRecord(
                key=tokens.digest(key), fingerprint=_fingerprint(body), booking_id=made.id, created_at=work.now
            )
        )


def _fingerprint(body: BaseModel) -> str:
    return tokens.digest(body.model_dump_json(exclude_defaults=True))
